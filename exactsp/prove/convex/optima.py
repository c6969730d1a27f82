"""The optima as a polyhedron, and how far some rivals must lead an output on it."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from exactsp.kernel.base import Rational
from exactsp.kernel.forms import Form
from exactsp.kernel.spaces import Structure
from exactsp.prove.convex.forms import Logarithms, Vector, add, moved, rate
from exactsp.prove.convex.model import OptionPair, RiskModel
from exactsp.prove.convex.slopes import ROOMY, AllSlopes, difference
from exactsp.prove.solvers.lp import Infeasible, Program


class Bound(NamedTuple):
    """sign · (the pair's difference − its tangent) is at most 0 at every optimum."""

    pair: OptionPair
    sign: int
    form: Form
    constant: Fraction | None  # None if the difference is −∞


class Lead(NamedTuple):
    """The least lead of the rivals, a point that has it, and the reason why none has less."""

    size: Fraction
    point: Vector
    rivals: dict[Structure, Fraction]
    steps: list[tuple[Bound, Fraction]]
    direction: Vector | None = None  # one in which the lead falls without end


class Optima:
    """The points at which the terms have these slopes.

    With a `trial` point the slopes are only close, and the polyhedron is moved to hold that point.
    """

    def __init__(self, model: RiskModel, slopes: AllSlopes, trial: Vector | None = None) -> None:
        self.model, self.slopes, self.trial = model, slopes, trial
        equal, below = self._pairs()
        self.equal = sorted(equal, key=lambda pair: abs(slopes[pair[0]]) < ROOMY)
        self._tangents = [
            term.atom.tangent(slopes[span.start : span.stop])
            for term, span in zip(model.terms, model.spans, strict=True)
        ]
        signed = [(pair, sign) for pair in model.independent(self.equal) for sign in (1, -1)]
        signed += [(pair, 1) for pair in below]
        gaps = [self._gap(pair) for pair, _ in signed]
        self.logs = Logarithms([*model.forms, *filter(None, gaps)])
        distinct: dict[object, Bound] = {}
        for (pair, sign), gap in zip(signed, gaps, strict=True):
            form = add((sign, difference(model, pair) if gap is None else gap))
            constant = None if gap is None else self.logs.value(form, {})
            if trial is not None and constant is not None:
                touching = -rate(form, trial)
                constant = touching if self._touches(pair[0]) else min(constant, touching)
            key = (frozenset(model.column(form).items()), constant)
            distinct.setdefault(key, Bound(pair, sign, form, constant))
        self.bounds = list(distinct.values())
        self.finite = [bound for bound in self.bounds if bound.constant is not None]

    def _touches(self, j: int) -> bool:
        return bool(self.slopes[j]) or self.model.terms[self.model.term_of[j]].atom.signed

    def _pairs(self) -> tuple[list[OptionPair], list[OptionPair]]:
        equal, below = list[OptionPair](), list[OptionPair]()
        for term, span in zip(self.model.terms, self.model.spans, strict=True):
            anchor = max(span, key=self.slopes.__getitem__) if term.atom.shifts else None
            for j in span:
                if j != anchor:
                    (equal if self._touches(j) else below).append((j, anchor))
        return equal, below

    def _gap(self, pair: OptionPair) -> Form | None:
        j, i = pair
        k = self.model.term_of[j]
        tangent, start = self._tangents[k], self.model.spans[k].start
        own, anchor = tangent[j - start], None if i is None else tangent[i - start]
        if own is None:
            return None
        return add((1, difference(self.model, pair)), (-1, own), (1, anchor or {}))


class Contest:
    """A linear program for the least lead of some rivals, over the points within some bounds.

    `far` asks about directions instead, in which the options at −∞ fall at a rate of 1 or more.
    """

    def __init__(
        self, optima: Optima, rivals: Sequence[Structure], bounds: Sequence[Bound], far: bool
    ) -> None:
        self.optima, self.rivals, self.bounds, self.far = optima, rivals, bounds, far
        self.model = model = optima.model
        last = len(model.names)
        columns = [model.column(model.scores[y]) | {last: 1} for y in rivals]
        columns += [model.column(bound.form) for bound in bounds]
        self.program = Program(last + 1, columns, model.work)
        self.cost: list[Rational] = [self.score(y, {}) for y in rivals]
        self.cost += [int(b.constant is None) if far else b.constant or 0 for b in bounds]

    def score(self, z: Structure, point: Vector) -> Fraction:
        form = self.model.scores[z]
        return rate(form, point) if self.far else self.optima.logs.value(form, point)

    def lead(self, z: Structure) -> Lead:
        model, count = self.model, len(self.rivals)
        found = self.program.solve(
            self.cost, [model.scores[z].get(n, 0) for n in model.names] + [1]
        )
        point = {name: -x for name, x in zip(model.names, found.dual, strict=False) if x}
        if isinstance(found, Infeasible):
            return self._overtake(z, point)
        rivals = {self.rivals[n]: x for n, x in found.x.items() if n < count}
        steps = [(self.bounds[n - count], x) for n, x in found.x.items() if n >= count]
        return Lead(found.value - self.score(z, {}), point, rivals, steps)

    def _overtake(self, z: Structure, direction: Vector) -> Lead:
        """A point so far in that direction that z is ahead."""
        start, scores = self.lead(self.rivals[0]).point, self.model.scores
        behind = max(self.score(y, start) for y in self.rivals) - self.score(z, start)
        speed = rate(scores[z], direction) - max(rate(scores[y], direction) for y in self.rivals)
        point = moved(start, max(0, behind // speed + 1), direction)
        return Lead(Fraction(-1), point, {}, [], direction)


class Race:
    """How some rivals fare against an output: far along a ray first, and then at its start."""

    def __init__(self, optima: Optima, rivals: Sequence[Structure]) -> None:
        self.near = Contest(optima, rivals, optima.finite, far=False)
        unbounded = len(optima.finite) < len(optima.bounds)
        self.far = Contest(optima, rivals, optima.bounds, far=True) if unbounded else None

    def run(self, z: Structure) -> tuple[Lead, Vector]:
        """The least lead, with the direction of an optimum that has it."""
        if self.far is None:
            return self.near.lead(z), {}
        far = self.far.lead(z)
        if far.size > 0:
            return far, {}
        if far.size < 0:
            return far._replace(point=self.near.lead(self.near.rivals[0]).point), far.point
        return self.near.lead(z), far.point

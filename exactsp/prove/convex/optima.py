"""The optima as a polyhedron, and how far some rivals must lead an output on it."""

import random
from collections.abc import Sequence
from functools import cache, cached_property
from math import lcm
from typing import NamedTuple

from exactsp.kernel.base import Rational, scaled
from exactsp.kernel.forms import Form
from exactsp.kernel.spaces import Structure
from exactsp.prove.convex.forms import Logarithms, Vector, add, moved, plain, rate
from exactsp.prove.convex.model import OptionGap, OptionPair, RiskModel
from exactsp.prove.convex.slopes import ROOMY, AllSlopes
from exactsp.prove.solvers.lp import Infeasible, Program

StepSum = Sequence[tuple[OptionGap, Rational]]
ORIGIN: Vector = {}


class Lead(NamedTuple):
    """At every optimum, a mixture of the rivals leads some output by `size` or more."""

    size: Rational
    rivals: dict[Structure, Rational]
    steps: StepSum  # they add up to the output less the mixture
    point: Vector = ORIGIN  # with `d`, an optimum that has no greater lead, if one was sought
    d: Vector = ORIGIN
    flat: Vector = ORIGIN  # a direction in which the lead falls without end


class OptimalSet:
    """The points at which the terms have these slopes, and one of them.

    With some `noise` the slopes are only close, and the polyhedron is moved to hold the point.
    """

    def __init__(
        self, model: RiskModel, slopes: AllSlopes, point: Vector | None = None, noise: Rational = 0
    ) -> None:
        self.model, self.slopes, self.noise = model, slopes, noise
        self.equal, self.below = list[OptionPair](), list[OptionPair]()
        self._tangents: dict[int | None, Form | None] = {None: {}}
        # At every optimum, options are equal or below their anchor once these are added.
        self.offsets: dict[int | None, Rational] = {}
        for (_, atom, _), span in zip(model.terms, model.spans, strict=True):
            touching = [j for j in span if slopes[j] or atom.signed]
            anchor = max(touching, key=slopes.__getitem__) if atom.shifts else None
            self.offsets[anchor] = 0
            self.equal += [(j, anchor) for j in touching if j != anchor]
            self.below += [(j, anchor) for j in span if not (slopes[j] or atom.signed)]
            self._tangents.update(
                zip(span, atom.tangent(slopes[span.start : span.stop]), strict=True)
            )
        self.room, self.spanning = cache(self._room), self.equal
        if not model.piecewise:
            self.equal.sort(key=lambda pair: -min(self.room(pair[0]), ROOMY))
            self.spanning = model.independent(self.equal)
        self.dropped = {j for j, tangent in self._tangents.items() if tangent is None}  # at −∞
        self.finite = [pair for pair in self.below if pair[0] not in self.dropped]
        self.d = model.d if self.dropped or noise else {}

        exact = self.finite + (self.spanning if point is None else [])
        tangents = [self._tangents[j] or {} for pair in exact for j in pair]
        self.logs = Logarithms([*model.forms, *tangents]) if any(tangents) else model.logs
        self.offsets |= {j: self._offset(j) - self._offset(i) for j, i in exact}
        if point is None:
            first = next(iter(model.scores))
            point = Contest(self, [first], self.halfspaces(far=False), far=False).lead(first).point
        self.point, self.units = point, lcm(*[x.denominator for x in point.values()])
        for j, i in self.equal:
            self.offsets[j] = -rate(model.difference((j, i)), point)
        for j, i in self.finite if noise else ():
            self.offsets[j] = min(self.offsets[j], -rate(model.difference((j, i)), point))

    def _room(self, j: int) -> Rational:
        """About how large a step may be taken from this option. It can gain no more."""
        weight, atom, _ = self.model.terms[self.model.term_of[j]]
        return weight if atom.signed else weight * self.slopes[j]

    def _offset(self, j: int | None) -> Rational:
        return self.logs.constant(self.model.option(j)) - self.logs.constant(
            self._tangents[j] or {}
        )

    def gap(self, pair: OptionPair) -> Form:
        """The difference of two options, less that of their tangents."""
        own, anchor = (self._tangents[j] or {} for j in pair)
        return add((1, self.model.difference(pair)), (-1, own), (1, anchor))

    @cached_property
    def _weights(self) -> Vector:
        generator = random.Random(0)
        return {name: generator.getrandbits(64) for name in self.model.names}

    @cached_property
    def option_keys(self) -> dict[int | None, Rational]:
        """Values at a random point. A collision only gives evidence that the kernel rejects."""
        return {None: 0} | {j: rate(t, self._weights) for j, t in enumerate(self.model.options)}

    @cached_property
    def output_keys(self) -> dict[Structure, Rational]:
        return {z: rate(score, self._weights) for z, score in self.model.scores.items()}

    def halfspaces(self, *, far: bool) -> StepSum:
        """Differences, each with a constant that leaves it at most 0 at every optimum.

        `far` asks about directions instead, in which the options at −∞ fall at a rate of 1 or more.
        """
        keys, offsets = self.option_keys, self.offsets
        pairs = [*self.spanning, *((i, j) for j, i in self.spanning)]
        tightest: dict[Rational, tuple[OptionGap, Rational]] = {}
        for j, i in [*pairs, *(self.below if far else self.finite)]:
            constant = int(j in self.dropped) if far else offsets[j] - offsets[i]
            if (key := keys[j] - keys[i]) not in tightest or constant > tightest[key][1]:
                tightest[key] = (j, i), constant
        return list(tightest.values())

    @cached_property
    def places(self) -> dict[Structure, tuple[Rational, Rational]]:
        """Of each output: how fast its score rises along d, and that at the point in `units`."""
        point = {name: scaled(x, self.units) for name, x in self.point.items()}
        constant = self.logs.constant
        return {
            z: (rate(score, self.d), rate(score, point) + self.units * constant(score))
            for z, score in self.model.scores.items()
        }


class Contest:
    """A linear program for the least lead of some rivals, over points or `far` directions."""

    def __init__(
        self, optima: OptimalSet, rivals: Sequence[Structure], halfspaces: StepSum, *, far: bool
    ) -> None:
        self.logs, self.rivals, self.halfspaces, self.far = optima.logs, rivals, halfspaces, far
        self.model = model = optima.model
        last = len(model.names)
        columns = [model.column(model.scores[y]) | {last: 1} for y in rivals]
        columns += [model.column(model.difference(pair)) for pair, _ in halfspaces]
        self.program = Program(last + 1, columns, model.work)
        self.cost = [self.score(y, {}) for y in rivals] + [x for _, x in halfspaces]

    def score(self, z: Structure, point: Vector) -> Rational:
        form = self.model.scores[z]
        return rate(form, point) if self.far else self.logs.value(form, point)

    def lead(self, z: Structure) -> Lead:
        model, count = self.model, len(self.rivals)
        rhs = [model.scores[z].get(name, 0) for name in model.names]
        found = self.program.solve(self.cost, [*rhs, 1])
        point = model.point(found.dual)
        if isinstance(found, Infeasible):
            return self._overtake(z, point)
        amounts = {n: plain(x) for n, x in found.x.items()}
        rivals = {self.rivals[n]: x for n, x in amounts.items() if n < count}
        steps = [(self.halfspaces[n - count][0], x) for n, x in amounts.items() if n >= count]
        return Lead(plain(found.value - self.score(z, {})), rivals, steps, point)

    def _overtake(self, z: Structure, direction: Vector) -> Lead:
        """A point so far in that direction that z is ahead."""
        start, scores = self.lead(self.rivals[0]).point, self.model.scores
        behind = max(self.score(y, start) for y in self.rivals) - self.score(z, start)
        speed = rate(scores[z], direction) - max(rate(scores[y], direction) for y in self.rivals)
        point = moved(start, max(0, behind // speed + 1), direction)
        return Lead(-1, {}, [], point, flat=direction)

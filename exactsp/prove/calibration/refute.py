"""A distribution and a point at which a stated bound fails."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import ROUND_CEILING
from fractions import Fraction

from exactsp.kernel.base import InputError, Json, Meter
from exactsp.kernel.claim import Bound, Setting
from exactsp.kernel.given import value_at
from exactsp.kernel.rules.descent.bounds import read_example
from exactsp.kernel.rules.descent.refutation import BelowBound
from exactsp.kernel.verify import Theorem
from exactsp.notation import decimal, write_distribution
from exactsp.progress import report
from exactsp.prove import Undecided
from exactsp.prove.calibration import points, trials, vertices
from exactsp.prove.calibration.excess import Excess
from exactsp.prove.calibration.linked import LinkedExcess
from exactsp.prove.calibration.regions import Dot, RegretRegion, regions
from exactsp.prove.descent.model import DescentModel, giving_up
from exactsp.prove.descent.predicting import near_optimum, points_along, where_first
from exactsp.prove.descent.restore import restored_example
from exactsp.prove.every import accept
from exactsp.prove.solvers.algebra import primitive
from exactsp.prove.solvers.polytope import Vertex, centre

# Parts of the greatest regret. A smooth loss has its least ratio at either end.
LEVELS = [Fraction(1, n) for n in (1, 2, 5, 20, 100, 1000, 10**4, 10**6)] + [Fraction(3, 4)]
MARGINS = (0, Fraction(1, 10**3), Fraction(1, 10**9))  # a tie may be at an irrational point
INWARDS = [10**n for n in (1, 2, 3, 5, 8, 12, 20)]  # the weight of a limit, against an inner point


def refute(setting: Setting, stated: Bound, effort: int | None = None) -> Theorem:
    """Raises `Undecided`, with the least ratio that it saw."""
    report("looking for scores that break the bound")
    with giving_up():
        model = DescentModel(setting, effort)
        points.require_small(model)
        search = Refuter(model, points.in_units(model, stated))
        if found := search.run():
            p, evidence = found
            spelled = write_distribution(setting.space, model.distribution(p))
            whole = {"rule": BelowBound.name, **restored_example(model, evidence)}
            return accept(setting, spelled, whole, stated)
    if search.least is None:
        raise Undecided("no prediction with regret was tried")
    ratio = search.least * stated.constant / search.bound.constant
    raise Undecided(f"the least ratio seen is {decimal(ratio, 6, ROUND_CEILING)}")


class Refuter:
    def __init__(self, model: DescentModel, bound: Bound) -> None:
        self.model, self.problem, self.bound = model, model.problem, bound
        self.excess = (LinkedExcess if self.problem.link else Excess)(model)
        self.regions = list(regions(model))
        self.least: Fraction | None = None  # of the excess risk, over the power of the regret

    def run(self) -> tuple[Vertex, Json] | None:
        with suppress(Undecided):  # out of work
            for dot in self._dots():
                ratio = dot.excess / dot.regret**self.bound.power
                self.least = ratio if self.least is None else min(ratio, self.least)
                for p in self._given_near(dot.p) if ratio < self.bound.constant else ():
                    if evidence := self._example(p, dot):
                        return p, evidence
        return None

    def _dots(self) -> Iterator[Dot]:
        most = sorted({x.most_regret for x in self.regions if x.most_regret}, reverse=True)
        levels = [most[0] * part for part in LEVELS] + most[1:] if most else []
        tracks, breadth = trials.tracks_of(self.regions), points.breadth(self.excess)
        for level in levels:
            yield from (x.sample for x in trials.explore(self.excess, tracks, level, breadth))
        if self.excess.exact and levels:
            nothing = Bound(Fraction(0), 1, False)  # is known to hold
            yield from vertices.samples(self.excess.exact, self.regions, sorted(levels), nothing)

    def _given_near(self, p: Vertex) -> Iterator[Vertex]:
        """A region holds the limits of what is given too, so step from those towards its middle."""
        if self._is_given(p):
            yield p
            return
        for inner in filter(None, (_middle(x) for x in self.regions if self._holds(x, p))):
            for weight in INWARDS:
                mixed = [
                    weight * a * sum(inner) + b * sum(p) for a, b in zip(p, inner, strict=True)
                ]
                if self._is_given(near := tuple(primitive(mixed))):
                    yield near

    def _is_given(self, p: Vertex) -> bool:
        return self.problem.setting.given.holds(self.model.distribution(p), Meter())

    def _holds(self, region: RegretRegion, p: Vertex) -> bool:
        space, distribution = self.problem.space, self.model.distribution(p)
        forms = [fact.form for fact in region.facts.values()]
        return all(value_at(space, form, distribution, Meter()) >= 0 for form in forms)

    def _example(self, p: Vertex, dot: Dot) -> Json | None:
        distribution, predicted = self.model.distribution(p), self.problem.outputs.spell(dot.output)
        with suppress(Undecided):
            for point, slopes in self._attempts(p, dot):
                evidence = {"w": point, "predicted": predicted, "slopes": slopes}
                with suppress(InputError):
                    if read_example(self.problem, distribution, evidence, self.bound)[1] > 0:
                        return evidence
        return None

    def _attempts(self, p: Vertex, dot: Dot) -> Iterator[tuple[Json, Sequence[object]]]:
        model, problem = self.model, self.problem
        risk = problem.expansion.risk(model.distribution(p), Meter())
        if self.excess.exact:
            yield model.point(self.excess.exact.at(p, dot.output).point), model.stationary(risk)
            return
        slopes = near_optimum(risk)["slopes"]
        if isinstance(self.excess, LinkedExcess):
            yield from ((point, slopes) for point in points_along(self.excess.ray(p, dot.output)))
            return
        for margin in MARGINS:
            ray = near_optimum(where_first(problem, risk, dot.output, margin))
            yield from ((point, slopes) for point in points_along(ray))


def _middle(region: RegretRegion) -> Vertex:
    """A mean of corners at half the greatest regret, where each strict condition has room."""
    model, level = region.model, region.most_regret / 2
    objectives = [
        tuple(-Fraction(x) for x in model.values(fact.form)) for fact in region.facts.values()
    ]
    return centre(filter(None, (region.corner(level, objective) for objective in objectives)))

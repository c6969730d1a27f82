"""The points of a bound's picture: found by a search, and then enclosed by the kernel."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from exactsp.kernel.base import Meter
from exactsp.kernel.claim import Bound, Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.facts import Fact
from exactsp.kernel.given import value_at
from exactsp.kernel.rules.descent.problem import Problem
from exactsp.progress import report
from exactsp.prove import Undecided
from exactsp.prove.calibration import trials, vertices
from exactsp.prove.calibration.excess import Excess
from exactsp.prove.calibration.regions import Dot, regions
from exactsp.prove.descent.model import DescentModel, giving_up
from exactsp.prove.work import Work
from exactsp.records import Calibration, CalibrationPoint

LEVELS = 12  # it has many divisors, so that kinks tend to fall on points
MAX_OPTIONS, MAX_REGIONS = 400, 200
EFFORT, MIN_BREADTH, MAX_BREADTH = 300, 3, 16
KINKED = 6  # how much longer Newton's method takes on a loss with maxima or constraints
WORK_ON_VERTICES, WORK = 1_000_000, 3_000_000
WIDEST = Fraction(1, 10**6)  # an enclosure, as a part of its value


def calibration(setting: Setting, bound: Bound) -> Calibration:
    """Raises `Undecided`, with the reason."""
    report("drawing the calibration function")
    with giving_up():
        model = DescentModel(setting)
        model.work, bound = Work(WORK), in_units(model, bound)
        if model.problem.link:
            raise Undecided("no points are sought where the prediction reads probabilities")
        require_small(model)
        pieces = list(regions(model))
        most = max((region.most_regret for region in pieces), default=0)
        if not most:
            raise Undecided("no prediction has any regret")
        levels = [most * Fraction(k, LEVELS) for k in range(1, LEVELS + 1)]
        excess, found = Excess(model), []
        if excess.exact:
            model.work.limit = model.work.spent + WORK_ON_VERTICES
            with suppress(Undecided):  # there are too many
                found = list(vertices.samples(excess.exact, pieces, levels, bound))
            model.work.limit = model.work.spent + WORK
        exhaustive = bool(found)
        found = found or trials.samples(excess, pieces, levels, breadth(excess))
        points = [point for level in levels if (point := _point(excess, found, level))]
    if not points:
        raise Undecided("the solver enclosed none of its points")
    return Calibration(points, exhaustive)


def in_units(model: DescentModel, bound: Bound) -> Bound:
    units = model.units
    return bound._replace(constant=bound.constant * units.cost**bound.power / units.risk)


def _options(problem: Problem) -> int:
    """In the largest risk that will be minimised."""
    return len(problem.scores) + sum(len(term.options) for term in problem.terms)


def breadth(excess: Excess) -> int:
    """How many distributions to compare at once: fewer, if each takes long."""
    problem = excess.problem
    kinked = not excess.exact and any(term.atom.piecewise_linear for term in problem.terms)
    cost = _options(problem) * (KINKED if kinked else 1)
    return min(max(EFFORT // cost, MIN_BREADTH), MAX_BREADTH)


def require_small(model: DescentModel) -> None:
    problem = model.problem
    if _options(problem) > MAX_OPTIONS:
        raise Undecided(f"there are more than {MAX_OPTIONS} options and outputs")
    if len(model.orbits[0]) * len(problem.setting.given.alternatives()) > MAX_REGIONS:
        raise Undecided(f"there are more than {MAX_REGIONS} cases, up to symmetry")


def _point(excess: Excess, found: Sequence[Dot], level: Fraction) -> CalibrationPoint | None:
    """The best sample with so much regret, if the kernel agrees with the search."""
    best = min((sample for sample in found if sample.regret >= level), default=None)
    if best is None:
        return None
    p = excess.model.distribution(best.p)
    bayes = excess.problem.setting.target.bayes(p, Meter())
    low, high = excess.checked(best.p, best.output)
    if Fraction(bayes.excess(best.output), bayes.scale) < level or high - low > WIDEST * high:
        return None
    if not _is_limit_of_given(excess.problem.setting, p):
        return None
    units = excess.model.units
    return CalibrationPoint(level * units.cost, low * units.risk, high * units.risk, p, best.output)


def _is_limit_of_given(setting: Setting, p: Distribution) -> bool:
    def nearly_holds(fact: Fact) -> bool:
        value = value_at(setting.space, fact.form, p, Meter())
        return value == 0 or fact.allows(value)

    return any(all(map(nearly_holds, facts.values())) for facts in setting.given.alternatives())

"""Regret bounds: the excess risk is at least constant · regret ^ power."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from ...atoms.exp import Exp
from ...base import InputError, Json, Meter, Rational, fields, quote, require
from ...base.bounds import Bracket, exp_bounds
from ...claim import Bound, Claim, Setting
from ...distribution import Distribution, read_distribution
from ...facts import ABOVE, Fact
from ...forms import ONE, Form, compare, enclose, linear, minus, sign, substitute, unknowns
from ...given import value_at
from ...risk import Risk
from ...spaces import Structure
from ..convex.duality import Path, floor, read_slopes
from ..rule import Proved
from .cases import BITS, Cases, Example, Exps
from .identity import check_descent, check_identity
from .problem import Pair, Polynomial, Problem, slope_name
from .rule import ByCases

EXAMPLE = ("w", "predicted", "slopes")


def stated(claim: Claim, power: int = 1) -> Bound:
    if claim.bound is None or claim.bound.power < power:
        raise InputError(f"it proves a bound of the power {power}")
    return claim.bound


class QuadraticBound(ByCases):
    """A step along −λ lowers the risk by (gain · regret)² / (2 · curvature)."""

    name, kind, optional = "quadratic-bound", "bound", ("exps",)

    def admit(self, setting: Setting) -> None:
        """Its argument is about one point, so the scores may be forms in the slopes there."""
        if not (setting.loss.expands and setting.reads_probabilities):
            super().admit(setting)

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        bound, problem = stated(claim, 2), Problem(claim.setting, meter)
        require(not bound.sharp, "it does not show that a bound is sharp")
        cases = Cases(problem, evidence)
        cases.exps = read_exps(problem, evidence["exps"]) if "exps" in evidence else None
        for leaf in cases.leaves:
            gain, most = check_descent(problem, leaf), cases.most_of_exps(leaf)
            enough = 2 * curvature(problem, leaf.direction, most) * bound.constant <= gain**2
            require(enough, "a direction has too much curvature for this constant")
        return Proved("consistent", parsed=cases)


def lightened(risk: Risk, share: Rational) -> Risk:
    """Without a share of the weight of its exps."""
    terms = [
        term._replace(weight=term.weight * (1 - share)) if isinstance(term.atom, Exp) else term
        for term in risk.terms
    ]
    return risk._replace(terms=terms)


def read_exps(problem: Problem, value: object) -> Exps:
    """Where the risk is at most that of an anchor, its exps sum to at most `most`."""
    given, meter = fields.record(value, "exps", Exps._fields), problem.meter
    share, most = (fields.positive(given[key], key) for key in ("share", "most"))
    require(share <= 1, "the share of the exps is above 1")
    listed, floors = fields.table(given["anchors"], "anchors"), {}
    pairs = zip(problem.outputs.parse_all(listed, meter), listed.values(), strict=True)
    anchors = {z: read_predicting(problem, w, z) for z, w in pairs}
    rows = fields.array(given["floors"], "floors", len(problem.risks))
    for (y, risk), slopes in zip(problem.risks.items(), rows, strict=True):
        floors[y] = read_slopes(risk, slopes, meter)
        least = floor(lightened(risk, share), floors[y], meter)
        for anchor in anchors.values():
            needed: Form = {ONE: anchor.ceiling(risk, BITS) - share * most}
            require(compare(least, needed, meter) >= 0, "the exps may sum to more than is stated")
    return Exps(share, floors, anchors, most)


def curvature(problem: Problem, direction: Mapping[str, Rational], most: Rational = 0) -> Fraction:
    """A bound on the second derivative of the risk along the direction.

    An exp may move only if `most` is given, and the bound then holds where they sum to no more.
    """
    meter, steepest = problem.meter, Fraction(0)
    steps, scale = meter.integers(direction.values())
    bounds: dict[int, Rational] = {}
    for k in {k for weights in problem.weights.values() for k in weights}:
        _, atom, options = problem.terms[k]
        rates = [meter.inner([t.get(name, 0) for name in direction], steps) for t in options]
        meter.additions(rates)  # atoms compare them
        bound = atom.curvature(rates)
        if most and isinstance(atom, Exp) and max(rates) == min(rates):
            bound, steepest = 0, max(steepest, Fraction(rates[0]) ** 2)
        if bound is None:
            raise InputError(f"term {k} has no bounded curvature along a direction")
        bounds[k] = bound
    totals = [
        linear([(alpha, {ONE: bounds[k]}) for k, alpha in weights.items()], meter).get(ONE, 0)
        for weights in problem.weights.values()
    ]
    return Fraction(max(totals) + most * steepest, scale**2)


class LinearBound(ByCases):
    """In each case that is not empty, R(w) − R(v) ≥ gain · regret for one trial point v."""

    name, kind, optional = "linear-bound", "bound", ("sharp",)

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        bound, problem = stated(claim), Problem(claim.setting, meter)
        require(("sharp" in evidence) == bound.sharp, "just a sharp bound has the key 'sharp'")
        values, cases = losses(problem), Cases(problem, evidence)
        for leaf in cases.leaves:
            if leaf.trial is None:
                check_descent(problem, leaf)
                require(not leaf.direction, "a case without a trial point must be empty")
                continue
            excess = {
                y: minus(values[y], {ONE: leaf.trial.ceiling(risk, BITS)}, meter)
                for y, risk in problem.risks.items()
            }
            gain = check_identity(problem, leaf, excess)
            greatest = greatest_regret(problem, leaf.case.pair)
            gain = Fraction(gain, greatest if bound.power == 2 and greatest > 0 else 1)
            require(gain >= bound.constant, f"a case proves only the constant {quote(gain)}")
        if bound.sharp:
            cases.sharp = _read_sharp(problem, bound, evidence["sharp"])
        return Proved("consistent", parsed=cases)


def greatest_regret(problem: Problem, pair: Pair) -> Rational:
    return max(problem.excess_cost(*pair).values(), default=0)


def losses(problem: Problem) -> Polynomial:
    """A piecewise-linear loss for each structure, as a form in the unknowns and the tops."""
    linear_only = all(term.atom.piecewise_linear for term in problem.terms)
    require(linear_only, "it needs a piecewise-linear loss")
    values = {}
    for y, weights in problem.weights.items():
        tops = [(alpha, problem.sites[k].peak()) for k, alpha in weights.items()]
        values[y] = linear([(1, problem.rests[y]), *tops], problem.meter)
    return values


def _read_sharp(problem: Problem, bound: Bound, value: object) -> Example:
    meter, space = problem.meter, problem.space
    given = fields.record(value, "sharp", ("distribution", *EXAMPLE))
    p = read_distribution(space, given["distribution"], meter)

    def is_limit(fact: Fact) -> bool:
        at_p = value_at(space, fact.form, p, meter)
        return fact.allows(at_p) or (fact.relation == ABOVE and at_p == 0)

    near = any(all(map(is_limit, facts.values())) for facts in problem.setting.given.alternatives())
    require(near, "the distribution is not a limit of those that are given")
    example, room = read_example(problem, p, given, bound)
    require(room >= 0, "the example allows a larger constant")
    return example


def read_example(
    problem: Problem, p: Distribution, given: Json, bound: Bound
) -> tuple[Example, int]:
    """With the sign of the bound, less an upper bound on the point's excess risk."""
    meter = problem.meter
    (z,) = problem.outputs.parse_all([fields.text(given["predicted"], "an output")], meter)
    point = read_predicting(problem, given["w"], z)
    bayes = problem.setting.target.bayes(p, meter)
    regret = Fraction(bayes.excess(z), bayes.scale)
    require(regret > 0, "the output has no regret")
    risk = problem.expansion.risk(p, meter)
    slopes = read_slopes(risk, given["slopes"], meter)
    needed: Form = {ONE: point.ceiling(risk, BITS) - bound.constant * regret**bound.power}
    room = compare(floor(risk, slopes, meter), needed, meter)
    return Example(problem, p, point, z, regret, slopes), room


def read_predicting(problem: Problem, value: object, z: Structure) -> Path:
    point, meter = Path({"w": value}, problem.meter), problem.meter
    places = problem.link.places(problem.terms, meter).values() if problem.link else ()
    softmax = {slope_name(k, j): _softmax(point, problem.terms[k].options, j) for k, j in places}
    for rival in problem.outputs.structures:
        lead = problem.lead(z, rival)
        if problem.link:  # each probability is at its worst
            ends: dict[str, Form] = {g: {ONE: softmax[g][lead[g] < 0]} for g in unknowns(lead)}
            lead = substitute(lead, ends, meter)
        require(sign(point.value(lead), meter) >= 0, "the point does not predict the output")
    return point


def _softmax(point: Path, options: Sequence[Form], j: int) -> Bracket:
    """1 / Σ exp(t − t_j)."""
    meter = point.meter
    gaps = [enclose(point.value(minus(t, options[j], meter)), BITS, meter) for t in options]
    least, most = (meter.total([exp_bounds(x[i], BITS, meter)[i] for x in gaps]) for i in (0, 1))
    return Fraction(1, most), Fraction(1, least)

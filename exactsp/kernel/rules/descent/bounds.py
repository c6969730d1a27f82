"""Regret bounds: the excess risk is at least constant · regret ^ power."""

from collections.abc import Mapping
from fractions import Fraction

from ...base import InputError, Json, Meter, Rational, fields, quote, require
from ...claim import Bound, Claim
from ...distribution import read_distribution
from ...facts import ABOVE, Fact
from ...forms import ONE, Form, compare, linear, minus, sign
from ...given import value_at
from ..convex.duality import Path, floor, read_slopes
from ..rule import Proved
from .cases import BITS, Cases, Sharp
from .identity import check_descent, check_identity
from .problem import Polynomial, Problem
from .rule import ByCases


def _stated(claim: Claim, power: int) -> Bound:
    if claim.bound is None or claim.bound.power != power:
        raise InputError(f"it proves a bound of the power {power}")
    return claim.bound


class QuadraticBound(ByCases):
    """A step along −λ lowers the risk by (gain · regret)² / (2 · curvature)."""

    name, kind = "quadratic-bound", "bound"

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        bound, problem = _stated(claim, 2), Problem(claim.setting, meter)
        require(not bound.sharp, "it does not show that a bound is sharp")
        cases = Cases(problem, evidence)
        for leaf in cases.leaves:
            gain = check_descent(problem, leaf)
            enough = 2 * curvature(problem, leaf.direction) * bound.constant <= gain**2
            require(enough, "a direction has too much curvature for this constant")
        return Proved("consistent", parsed=cases)


def curvature(problem: Problem, direction: Mapping[str, Rational]) -> Fraction:
    """A bound on the second derivative of every structure's loss along the direction."""
    meter = problem.meter
    steps, scale = meter.integers(direction.values())
    bounds: dict[int, Rational] = {}
    for k in {k for weights in problem.weights.values() for k in weights}:
        _, atom, options = problem.terms[k]
        rates = [meter.inner([t.get(name, 0) for name in direction], steps) for t in options]
        meter.additions(rates)  # atoms compare them
        if (bound := atom.curvature(rates)) is None:
            raise InputError(f"term {k} has no bounded curvature along a direction")
        bounds[k] = bound
    totals = [
        linear([(alpha, {ONE: bounds[k]}) for k, alpha in weights.items()], meter).get(ONE, 0)
        for weights in problem.weights.values()
    ]
    return Fraction(max(totals), scale**2)


class LinearBound(ByCases):
    """In each case that is not empty, R(w) − R(v) ≥ constant · regret for one trial point v."""

    name, kind, optional = "linear-bound", "bound", ("sharp",)

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        bound, problem = _stated(claim, 1), Problem(claim.setting, meter)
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
            require(gain >= bound.constant, f"a case proves only the constant {quote(gain)}")
        if bound.sharp:
            cases.sharp = _read_sharp(problem, bound.constant, evidence["sharp"])
        return Proved("consistent", parsed=cases)


def losses(problem: Problem) -> Polynomial:
    """A piecewise-linear loss for each structure, as a form in the unknowns and the tops."""
    linear_only = all(term.atom.piecewise_linear for term in problem.terms)
    require(linear_only, "it needs a piecewise-linear loss")
    values = {}
    for y, weights in problem.weights.items():
        tops = [(alpha, problem.sites[k].peak()) for k, alpha in weights.items()]
        values[y] = linear([(1, problem.rests[y]), *tops], problem.meter)
    return values


def _read_sharp(problem: Problem, constant: Fraction, value: object) -> Sharp:
    """At p, the point w predicts z, and its excess risk is at most constant · regret > 0."""
    meter, space = problem.meter, problem.space
    given = fields.record(value, "sharp", ("distribution", "w", "predicted", "slopes"))
    p = read_distribution(space, given["distribution"], meter)

    def is_limit(fact: Fact) -> bool:
        at_p = value_at(space, fact.form, p, meter)
        return fact.allows(at_p) or (fact.relation == ABOVE and at_p == 0)

    near = any(all(map(is_limit, facts.values())) for facts in problem.setting.given.alternatives())
    require(near, "the distribution is not a limit of those that are given")
    (z,) = problem.outputs.parse_all([fields.text(given["predicted"], "an output")], meter)
    point = Path({"w": given["w"]}, meter)
    for rival in problem.outputs.structures:
        first = sign(point.value(problem.lead(z, rival)), meter) >= 0
        require(first, "the point does not predict the output")
    bayes = problem.setting.target.bayes(p, meter)
    regret = Fraction(bayes.excess(z), bayes.scale)
    require(regret > 0, "the output has no regret")
    risk = problem.expansion.risk(p, meter)
    slopes = read_slopes(risk, given["slopes"], meter)
    needed: Form = {ONE: point.ceiling(risk, BITS) - constant * regret}
    attained = compare(floor(risk, slopes, meter), needed, meter) >= 0
    require(attained, "the example allows a larger constant")
    return Sharp(p, point, z, regret, slopes)

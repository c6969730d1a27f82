"""The excess risk is at least constant · regret², where the constant may be a formula."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from ...base import Json, Meter, fields, require
from ...claim import Claim, Setting
from ...formulas.derivative import derivative
from ...formulas.expanding import vanishes
from ...formulas.formula import Formula, bottom_up
from ...formulas.intervals import ZERO
from ...formulas.lower import least, lower
from ...quantifiers import X, read_defined
from ..descent.bounds import stated
from ..rule import Proved, Rule, apply
from .family import EverySize
from .rule import Exchanged
from .signs import FREE, SIGMOIDS, SOFTMAX, SUM_ZERO, Signs, Totals


class Rate(NamedTuple):
    exchange: Exchanged | EverySize
    numbers: dict[str, Formula]  # alpha and beta, or the fall and the curvature


class ExchangeBound(Rule):
    name, kind, quantifies = "exchange-bound", "bound", True
    keys = ("exchange", "numbers", "signs", "enough")

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules

    def admit(self, setting: Setting) -> None:
        require(any(rule.applies(setting) for rule in self.rules), "it needs a proof by exchange")

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        inner = apply(self.rules, Claim("all", claim.setting, ()), evidence["exchange"], meter)
        exchange = cast(Exchanged | EverySize, inner.parsed)
        signs, outer = exchange.signs, exchange.signs.outer
        require(exchange.totals, "it needs a loss whose rests are constants")
        names = ("alpha", "beta") if signs.over is SOFTMAX else ("fall", "curvature")
        given = fields.record(evidence["numbers"], "numbers", names)
        numbers = {name: read_defined(outer, given[name]) for name in names}
        if signs.over is SOFTMAX:
            _require_logs(signs, evidence["signs"], **numbers)
        else:
            _require_curvature(signs, evidence["signs"], **numbers)
        constant = constant_of(claim, signs) * exchange.slots
        slacks = dict.fromkeys(slack(row, constant, numbers) for row in exchange.totals)
        proofs = fields.array(evidence["enough"], "enough", len(slacks))
        for formula, proof in zip(slacks, proofs, strict=True):
            require(lower(formula, outer, {}, proof).low >= ZERO, "the constant may be too large")
        return Proved("consistent", parsed=Rate(exchange, numbers))


def constant_of(claim: Claim, signs: Signs) -> Formula:
    outer = signs.outer
    if claim.formula_bound:
        moved = bottom_up(
            lambda x, rest: outer.unknown(x.name) if x.name else outer.algebra.like(x, rest)
        )
        return moved(claim.formula_bound)
    bound = stated(claim, 2)
    require(not bound.sharp, "it does not show that a bound is sharp")
    return outer.algebra.constant(bound.constant)


def slack(row: Totals, constant: Formula, numbers: dict[str, Formula]) -> Formula:
    """It is not negative if a contest's excess risk is at least constant · regret²."""
    two, four = map(constant.algebra.constant, (2, 4))
    if "alpha" in numbers:
        alpha, beta = numbers["alpha"], numbers["beta"]
        return (row.scale * (alpha - beta)) ** 2 - two * constant * (row.f * alpha + row.g * beta)
    fall, curvature = numbers["fall"], numbers["curvature"]
    return (row.scale * fall) ** 2 - four * constant * row.mass * curvature


def _require_logs(signs: Signs, proofs: object, alpha: Formula, beta: Formula) -> None:
    """Up to constants, f is −α log x and g is −β log x."""
    fields.record(proofs, "signs", ())
    for function, weight in ((signs.f, alpha), (signs.g, beta)):
        same = vanishes(signs.x * derivative(function, X) + weight, signs.box)
        require(same, "f and g must be multiples of log x")


def rate(signs: Signs, function: Formula) -> Formula:
    """The derivative in the score, which under a sigmoid is not x."""
    x, slope = signs.x, derivative(function, X)
    return slope * x * (x.algebra.one - x) if signs.over is SIGMOIDS else slope


def _require_curvature(signs: Signs, proofs: object, fall: Formula, curvature: Formula) -> None:
    """Second derivatives lie from 0 to `curvature`, and −h′ is at least `fall` on T."""
    require(signs.over in (FREE, SIGMOIDS, SUM_ZERO), "pairs have no such bound")
    given = fields.record(proofs, "signs", ("smooth", "fall", "f", "g"))
    require(least(fall, signs.outer) > ZERO, "the fall must be positive")
    signs.require_smooth(signs.over.each, given["smooth"])
    steep = rate(signs, signs.g - signs.f) - fall
    signs.require(steep, signs.ties, ZERO, given["fall"], "h may fall more slowly")
    for name, function in signs.functions.items():
        second = rate(signs, rate(signs, function))
        convex, flat = fields.array(given[name], name, 2)
        signs.require(second, signs.over.each, ZERO, convex, f"{name} may not be convex")
        signs.require(curvature - second, signs.over.each, ZERO, flat, f"{name} may curve more")

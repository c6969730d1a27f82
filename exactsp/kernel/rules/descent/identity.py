"""The identity at a leaf:  left side = Σ multiplier · (fact about p) · (fact about w and g)."""

from fractions import Fraction
from typing import NamedTuple

from ...base import InputError, Rational, fields, quote, require
from ...facts import ABOVE, named, read_multiplier
from ...forms import Form, linear, read_unknowns
from .cases import Leaf
from .problem import REGRET, UNIT, Polynomial, Problem


class Proved(NamedTuple):
    """The left side is at least gain · regret. If `strict`, it stays away from 0 along a ray."""

    gain: Fraction
    strict: bool


def check_identity(problem: Problem, leaf: Leaf, left: Polynomial) -> Proved:
    """Both sides are affine in p, so they are equal if they are at each point mass."""
    meter, products, gains, strict = problem.meter, [], [], False
    for value in fields.array(leaf.evidence["products"], "products"):
        multiplier, first, second = fields.array(value, "a product", 3)
        about_p, about_w = named(leaf.case.about_p, first), named(leaf.case.about_w, second)
        x = read_multiplier(multiplier, about_p, about_w)
        products.append((about_p.form, linear([(x, about_w.form)], meter)))
        strict = strict or about_p.relation == about_w.relation == ABOVE
        if (first, second) == (REGRET, UNIT):
            gains.append(x)
    for y, form in left.items():
        summands: list[tuple[Rational, Form]] = [(-1, form)]
        summands += [(problem.at(about_p, y), about_w) for about_p, about_w in products]
        if difference := linear(summands, meter):
            key, excess = next(iter(difference.items()))
            where = quote(key) if isinstance(key, str) else "a constant"
            raise InputError(
                f"the identity fails at {quote(problem.spelled[y])}: "
                f"its sides differ by {quote(excess)} times {where}"
            )
    return Proved(meter.total(gains), strict)


def check_descent(problem: Problem, leaf: Leaf) -> tuple[dict[str, Rational], Fraction]:
    """A direction λ with ⟨λ, ∇R⟩ above 0 throughout the case, and its gain."""
    given = fields.record(leaf.evidence, "a leaf", ("direction", "lemmas", "products"))
    direction = read_unknowns(given["direction"], "a direction")
    proved = check_identity(problem, leaf, problem.derivative(direction))
    require(proved.strict, "the identity has no product of strict facts")
    return direction, proved.gain

"""The identity at a leaf:  left side = Σ multiplier · (fact about p) · (fact about w and g)."""

from fractions import Fraction

from ...base import InputError, Rational, quote, require
from ...facts import ABOVE
from ...forms import Form, linear
from .cases import Leaf
from .problem import REGRET, UNIT, Polynomial, Problem


def check_identity(problem: Problem, leaf: Leaf, left: Polynomial) -> Fraction:
    """The gain: the left side is at least gain · regret.

    Both sides are affine in p, so they are equal if they are at each point mass.
    """
    meter, case = problem.meter, leaf.case
    products = [
        (case.about_p[first].form, linear([(x, case.about_w[second].form)], meter))
        for x, first, second in leaf.products
    ]
    for y, form in left.items():
        summands: list[tuple[Rational, Form]] = [(-1, form)]
        summands += [(problem.at(about_p, y), about_w) for about_p, about_w in products]
        if difference := linear(summands, meter):
            key, excess = next(iter(difference.items()))
            where = quote(key) if isinstance(key, str) else "a constant"
            raise InputError(
                f"the identity fails at {quote(problem.spelled[y])}: "
                f"its sides differ by {quote(Fraction(excess))} times {where}"
            )
    return meter.total([x for x, *names in leaf.products if names == [REGRET, UNIT]])


def check_descent(problem: Problem, leaf: Leaf) -> Fraction:
    """The gain of a direction λ with ⟨λ, ∇R⟩ above 0 throughout the case."""
    require(leaf.trial is None, "a leaf needs a direction")
    gain = check_identity(problem, leaf, problem.derivative(leaf.direction))
    about_p, about_w = leaf.case.about_p, leaf.case.about_w
    strict = any(about_p[a].relation == about_w[b].relation == ABOVE for _, a, b in leaf.products)
    require(strict, "the identity has no product of strict facts")
    return gain

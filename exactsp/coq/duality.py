"""Slopes and points for `Duality.v`, and the numbers that it computes from them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from exactsp.coq.convex import Convex, write_form
from exactsp.coq.numbers import exp_above, ln_above, ln_below
from exactsp.coq.text import listed, rational
from exactsp.kernel.atoms.atom import Slopes
from exactsp.kernel.base import Meter, Rational
from exactsp.kernel.forms import ONE, Form, as_rational, substitute
from exactsp.kernel.losses.expansion import Gold

Point = Mapping[str, Form]  # a number for each unknown, which is 0 by default


def write_slopes(convex: Convex, slopes: Mapping[int, Slopes]) -> str:
    """From the rows of some terms, by their numbers in `convex.terms`."""
    return listed(listed(map(rational, slopes.get(k, []))) for k in range(len(convex.terms)))


def write_point(convex: Convex, point: Point) -> str:
    return listed(write_form(point.get(name, {}), {}) for name in convex.numbers)


def lower(bits: int, number: Form) -> Fraction:
    total = Fraction(number.get(ONE, 0))
    for n, x in number.items():
        if n != ONE:
            total += x * (ln_below if x > 0 else ln_above)(bits, int(n))
    return total


def upper(bits: int, number: Form) -> Fraction:
    return -lower(bits, {key: -x for key, x in number.items()})


def is_nonnegative(bits: int, number: Form, meter: Meter) -> bool:
    exact = as_rational(number, meter)
    return (lower(bits, number) if exact is None else exact) >= 0


def _atom_above(bits: int, name: str, options: Sequence[Form]) -> Rational:
    tops = [upper(bits, option) for option in options]
    top = max(tops)
    if name == "log-sum-exp":
        return top + ln_above(bits, sum(exp_above(bits, t - top) for t in tops))
    if name == "exp":
        return exp_above(bits, top)
    if name == "square":
        return max(top, -lower(bits, options[0])) ** 2
    if name == "squared-hinge":
        return max(top, Fraction(0)) ** 2
    return top if name == "max" else 0


def ceiling(bits: int, convex: Convex, gold: Gold, point: Point) -> Fraction:
    weights, rest = gold
    meter = convex.posed.meter
    total = upper(bits, substitute(rest, point, meter))
    for k, weight in weights.items():
        _, atom, options = convex.terms[k]
        total += weight * _atom_above(
            bits, atom.name, [substitute(t, point, meter) for t in options]
        )
    return total

"""The signs of exchange, with parameters among the unknowns and for any number of outputs."""

from fractions import Fraction

import pytest

from exactsp.kernel.base import Meter
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.formula import EXP, LOG, MAX, Algebra
from exactsp.kernel.formulas.intervals import ABOVE_ZERO, TOP, UNIT, ZERO, End, Interval
from exactsp.kernel.quantifiers import X
from exactsp.kernel.rules.exchange.signs import ARRANGEMENTS, Signs
from exactsp.prove.exchange import Unmet
from exactsp.prove.exchange.signs import prove_signs

NATURAL, POSITIVE = Interval(ZERO, TOP), Interval(ABOVE_ZERO, TOP)
BELOW_ONE, UP_TO_ONE = Interval(ZERO, End(0, 1, -1)), Interval(ZERO, End(0, 1))
FROM_TWO, FROM_MINUS_ONE = Interval(End(0, 2), TOP), Interval(End(0, -1), TOP)


def log(x):
    return x.algebra.apply(LOG, x)


def exp(x):
    return x.algebra.apply(EXP, x)


def one(x):
    return x.algebra.one


def focal(x, gamma):
    return -exp(gamma * log(one(x) - x)) * log(x)


def smoothed(x, e, k):
    return -(one(x) - e + e * k**-1) * log(x), -e * k**-1 * log(x)


def hinge(t):
    return t.algebra.apply(MAX, t.algebra.zero, t)


def proved(over, functions, most=None, **ranges):
    """The kernel's reading of what the prover found."""
    algebra, over = Algebra(Meter()), ARRANGEMENTS[over]
    outer, x = Box(algebra, ranges), algebra.unknown(X, positive=over.each is UNIT)
    f, g = functions(x, *map(outer.unknown, ranges))
    signs = prove_signs(f, g, x, over, outer, most)
    return Signs(over, f, g, x, signs, outer, most)


TRUE = {
    "focal": ("softmax", lambda x, c: (focal(x, c), x - x), {"gamma": NATURAL}),
    "generalised": (
        "softmax",
        lambda x, a: ((one(x) - exp(a * log(x))) * a**-1, x - x),
        {"a": POSITIVE},
    ),
    "smoothing": ("softmax", smoothed, {"e": BELOW_ONE, "k": FROM_TWO}),
    "poly-1": ("softmax", lambda x, e: (e * (one(x) - x) - log(x), x - x), {"e": FROM_MINUS_ONE}),
    "penalty": (
        "softmax",
        lambda x, b: ((b * x - one(x)) * log(x), b * x * log(x)),
        {"b": NATURAL},
    ),
    "symmetric": ("softmax", lambda x, a, b: (-a * log(x), b * x), {"a": POSITIVE, "b": NATURAL}),
    "smoothed focal": (
        "softmax",
        lambda x, c, e: ((one(x) - e + e * e) * focal(x, c), e * e * focal(x, c)),
        {"gamma": NATURAL, "e": BELOW_ONE},
    ),
    "poly-1 focal": (
        "softmax",
        lambda x, c, e: (focal(x, c) + e * exp((c + one(x)) * log(one(x) - x)), x - x),
        {"gamma": NATURAL, "e": FROM_MINUS_ONE},
    ),
    "weighted one-vs-all": (
        "sigmoids",
        lambda x, a: (-a * log(x), -(one(x) - a) * log(one(x) - x)),
        {"a": UNIT},
    ),
    "one-vs-all focal": (
        "sigmoids",
        lambda x, c: (focal(x, c), focal(one(x) - x, c)),
        {"gamma": NATURAL},
    ),
    "one-vs-all exp": ("reals", lambda x, a: (exp(-a * x), exp(a * x)), {"a": POSITIVE}),
    "margin": ("sum-zero", lambda x, m: (x - x, hinge(m + x) ** 2), {"m": POSITIVE}),
    "sigmoid pairs": ("pairs", lambda x, a: ((one(x) + exp(a * x)) ** -1, x - x), {"a": POSITIVE}),
}


QUICK = ("focal", "generalised", "smoothing")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in QUICK else pytest.mark.slow) for name in TRUE]
)
def test_for_every_value_of_the_parameters(name):
    over, functions, ranges = TRUE[name]
    assert proved(over, functions, **ranges).strictly.low > ZERO


@pytest.mark.slow
@pytest.mark.parametrize(
    "name, wider",
    [
        ("smoothing", {"e": UP_TO_ONE}),
        ("symmetric", {"a": NATURAL}),
        ("poly-1", {"e": Interval(End(0, Fraction(-11, 10)), TOP)}),
        ("weighted one-vs-all", {"a": BELOW_ONE}),
        ("margin", {"m": NATURAL}),
        ("sigmoid pairs", {"a": NATURAL}),
    ],
)
def test_not_on_a_wider_range(name, wider):
    over, functions, ranges = TRUE[name]
    with pytest.raises(Unmet):
        proved(over, functions, **ranges | wider)


def test_a_clamp_holds_only_while_the_outputs_are_few():
    def clamped(x):
        return -log(x.algebra.apply(MAX, x, x.algebra.constant(Fraction(1, 100)))), x - x

    assert proved("softmax", clamped, most=99).strictly.low > ZERO
    for most in (100, None):
        with pytest.raises(Unmet, match="kink at x = 1/100"):
            proved("softmax", clamped, most)


def test_a_sign_that_intervals_miss_is_one_factored_form():
    signs = proved("softmax", lambda x: (x * log(x) - x, x - x))
    assert len(signs.falls.cells) == len(signs.strictly.cells) == 1

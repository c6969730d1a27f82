"""Short numbers inside the sides of a box."""

from fractions import Fraction
from math import floor, inf, log2, sqrt

from exactsp.kernel.formulas.intervals import End, Interval


def value(end: End) -> float:
    return end.infinite * inf if end.infinite else float(end.value)


def ends(side: Interval) -> tuple[float, float]:
    return value(side.low), value(side.high)


def short(x: float, step: float) -> Fraction:
    """A number within half a step of x, whose denominator is a power of 2."""
    unit = Fraction(2) ** floor(log2(step))
    return round(Fraction(x) / unit) * unit


def cut(side: Interval) -> Fraction:
    """Where to split. Towards an infinite end, and towards 0, the steps grow."""
    low, high = ends(side)
    if low < 0 < high and inf in (-low, high):
        return Fraction(0)
    if high == inf:
        return Fraction(max(1, floor(low * max(2, low / 4))))
    if low == -inf:
        return -cut(-side)
    if low == 0 and high < 1 / 8:
        return short(high**1.5, high**1.5 / 2)
    if 0 < 8 * low < high:
        return short(sqrt(low * high), sqrt(low * high) / 2)
    return Fraction(side.low.value + side.high.value, 2)

"""Short numbers inside the sides of a box."""

from fractions import Fraction
from math import atan, copysign, floor, inf, log2, sqrt

from exactsp.kernel.base import Rational
from exactsp.kernel.formulas.intervals import End, Interval
from exactsp.prove.formulas import Array

INSET = 2**-20  # of a centre from an open end, as a share of the side
FAR = 1000  # an infinite side is sampled about so far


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


def extent(side: Interval) -> float:
    """A width that is finite for every side, and that makes more of what is near 0."""
    low, high = (copysign(atan(sqrt(abs(x))), x) for x in ends(side))
    return high - low


def centre_of(side: Interval, slope: Interval) -> Rational | None:
    """Where the mean value form loses least, or None if it has no lower bound anywhere."""
    (low, high), (fall, rise) = ends(side), ends(slope)
    inset = min(high - low, 1) * INSET
    if not inset:
        return None
    if (low == -inf and rise > 0) or (high == inf and fall < 0) or (fall, rise) == (-inf, inf):
        return None
    if rise <= 0 or fall == -inf:
        if side.high.infinite or (side.high.nudge and fall == -inf):
            return None
        return side.high.value + side.high.nudge * short(inset, inset)
    if fall >= 0 or rise == inf:
        if side.low.infinite or (not low and side.low.nudge and rise == inf):
            return None
        # The kernel closes an open low end for a centre, but at 0 a formula may have no value.
        return side.low.value or side.low.nudge * short(inset, inset)
    share = min(max(fall / (fall - rise), 1 / 32), 31 / 32)
    x = short(low + (high - low) * share, (high - low) / 32)
    return x if side.holds(x) else None


def spread(side: Interval, shares: Array) -> Array:
    """Floats in the side, for shares between 0 and 1."""
    low, high = ends(side)
    if high - low < inf:
        return low + (high - low) * shares
    if low == -inf and high == inf:
        return (2 * shares - 1) / (shares * (1 - shares) + 1 / FAR)
    if high == inf:
        return low + max(1, abs(low)) * shares / (1 - shares + 1 / FAR)
    return -spread(-side, 1 - shares)

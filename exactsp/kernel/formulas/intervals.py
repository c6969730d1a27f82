"""Intervals whose ends may be open or infinite. Each result holds every value that can arise."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from typing import NamedTuple

from ..base import Meter, Rational
from ..base.bounds import Bracket, exp_bounds, log_bounds
from .formula import Undefined

BITS = 64  # of an exp or a log
LONG, GRID, HUGE = 2**192, 2**96, 2**256  # a long denominator is rounded to the grid
MAX_WHOLE_POWER, MAX_EXPONENT = 32, 170


class End(NamedTuple):
    """Ends compare as tuples. An open low end is nudged up by 1, and an open high end down."""

    infinite: int  # −1, 0 or 1
    value: Rational = 0
    nudge: int = 0

    def __neg__(self) -> "End":
        return End(-self.infinite, -self.value, -self.nudge)


ZERO, ABOVE_ZERO, BOTTOM, TOP = End(0), End(0, 0, 1), End(-1, 0, 1), End(1, 0, -1)


def _end(inwards: int, infinite: int, x: Rational, is_open: int) -> End:
    """A low end (1) or a high end (−1), moved outwards to a short number. No sign is lost."""
    top, bottom = x.as_integer_ratio()
    if infinite or inwards * top < -HUGE * bottom:
        return End(-inwards, 0, inwards)
    if inwards * top > HUGE * bottom:
        return End(0, inwards * HUGE, inwards)
    if bottom > LONG:
        return End(0, Fraction(inwards * (inwards * top * GRID // bottom), GRID), inwards)
    return End(0, x, inwards if is_open else 0)


_low, _high = partial(_end, 1), partial(_end, -1)


class Interval(NamedTuple):
    """It is never empty."""

    low: End
    high: End

    @staticmethod
    def point(x: Rational) -> "Interval":
        return Interval(_low(0, x, 0), _high(0, x, 0))

    def holds(self, x: Rational) -> bool:
        return self.low <= End(0, x) <= self.high

    def __neg__(self) -> "Interval":
        return Interval(-self.high, -self.low)

    def plus(self, other: "Interval") -> "Interval":
        (a, b), (c, d) = self, other
        low = _low(a.infinite or c.infinite, a.value + c.value, a.nudge or c.nudge)
        return Interval(low, _high(b.infinite or d.infinite, b.value + d.value, b.nudge or d.nudge))

    def scaled(self, factor: Rational) -> "Interval":
        """For a factor that is not 0."""
        a, b = self if factor > 0 else (self.high, self.low)
        low = _low(a.infinite, factor * a.value, a.nudge)
        return Interval(low, _high(b.infinite, factor * b.value, b.nudge))

    def times(self, other: "Interval") -> "Interval":
        corners = [_corner(a, b) for a in self for b in other]
        high = max([(infinite, x, -nudge) for infinite, x, nudge in corners])
        return Interval(_low(*min(corners)), _high(*high))

    def power(self, exponent: Rational) -> "Interval":
        if exponent == 1:
            return self
        if exponent < 0:
            return self.reciprocal().power(-exponent)
        if self.low >= ZERO:
            return self.positive_power(exponent)
        if exponent.denominator != 1:
            raise Undefined("a fractional power may be taken of a negative number")
        left = Interval(max(-self.high, ZERO), -self.low).positive_power(exponent)
        left = -left if exponent % 2 else left
        return hull(left, Interval(ZERO, self.high).power(exponent)) if self.high > ZERO else left

    def positive_power(self, exponent: Rational) -> "Interval":
        """For an interval of no negative number, and an exponent above 0."""
        if self.high == ZERO:
            return self
        if exponent.denominator == 1 and exponent <= MAX_WHOLE_POWER:
            return self.rising(lambda x: (Fraction(x) ** int(exponent),) * 2)
        log = Interval(max(self.low, ABOVE_ZERO), self.high).log()
        low, high = log.scaled(exponent).exp()
        return Interval(ZERO if self.low == ZERO else low, high)

    def reciprocal(self) -> "Interval":
        if self.high < ZERO:
            return -(-self).reciprocal()
        if self.low <= ZERO:
            raise Undefined("a divisor may be 0")
        (_, a, a_nudge), (infinite, b, b_nudge) = self
        low = ABOVE_ZERO if infinite else _low(0, Fraction(1, b), b_nudge)
        return Interval(low, _high(0, Fraction(1, a), a_nudge) if a else TOP)

    def exp(self) -> "Interval":
        """Past the greatest exponent, it gives up on the outer end."""
        least, most = End(0, -MAX_EXPONENT), End(0, MAX_EXPONENT)
        low, high = Interval(*(min(max(end, least), most) for end in self)).rising(_exp)
        low = ABOVE_ZERO if self.low < least else max(low, ABOVE_ZERO)
        return Interval(low, TOP if self.high > most else high)

    def log(self) -> "Interval":
        if self.low <= ZERO:
            raise Undefined("a logarithm may be taken of what is not positive")
        return Interval(self.low if self.low.value else BOTTOM, self.high).rising(_log)

    def rising(self, bracket: Callable[[Rational], Bracket]) -> "Interval":
        """The image under a strictly rising function. An infinite end stays so."""
        a, b = self
        low = BOTTOM if a.infinite else _low(0, bracket(a.value)[0], a.nudge)
        return Interval(low, TOP if b.infinite else _high(0, bracket(b.value)[1], b.nudge))


REALS, UNIT = Interval(BOTTOM, TOP), Interval(ABOVE_ZERO, End(0, 1, -1))


def hull(*intervals: Interval) -> Interval:
    return Interval(min(x.low for x in intervals), max(x.high for x in intervals))


def _corner(a: End, b: End) -> tuple[int, Rational, int]:
    """The product of two ends, with the nudge 1 unless it is attained. Here 0 · ∞ is 0."""
    if not (a.nudge or a.value) or not (b.nudge or b.value):  # a closed 0
        return ZERO
    if a.infinite or b.infinite:
        sign = (a.infinite or a.value) * (b.infinite or b.value)
        return (sign > 0) - (sign < 0), 0, 1
    return 0, a.value * b.value, abs(a.nudge or b.nudge)


@lru_cache(maxsize=4096)
def _exp(x: Rational) -> Bracket:
    low, high = exp_bounds(max(x, -x), BITS, Meter()) if x else (Fraction(1), Fraction(1))
    return (low, high) if x > 0 else (Fraction(1, high), Fraction(1, low))


@lru_cache(maxsize=4096)
def _log(x: Rational) -> Bracket:
    if x == 1:
        return Fraction(0), Fraction(0)
    top, bottom = (log_bounds(n, BITS, Meter()) for n in x.as_integer_ratio())
    return top[0] - bottom[1], top[1] - bottom[0]

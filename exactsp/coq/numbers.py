"""The very numbers that `Numbers.v` computes, so that what passes here passes in Coq."""

from fractions import Fraction
from functools import lru_cache
from math import floor

from exactsp.kernel.base import Rational


def round_down(bits: int, x: Rational) -> Fraction:
    return Fraction(floor(x * 2**bits), 2**bits)


def round_up(bits: int, x: Rational) -> Fraction:
    return -round_down(bits, -x)


def _squared(bits: int, x: Rational, *, upwards: bool) -> Fraction:
    magnitude = abs(floor(x)) + 1
    k = bits + 2 * magnitude.bit_length()
    m = 4**k + floor(x * 2**k)
    m = m + 1 + 2 * magnitude**2 if upwards else max(0, m)
    for _ in range(k):
        m = (m * m >> 2 * k) + upwards
    return Fraction(m, 4**k)


def exp_below(bits: int, x: Rational) -> Fraction:
    return round_down(bits, _squared(bits, x, upwards=False))


def exp_above(bits: int, x: Rational) -> Fraction:
    return round_up(bits, _squared(bits, x, upwards=True)) if x else Fraction(1)


def _step_below(bits: int, q: Rational, y: Fraction) -> Fraction:
    return round_down(bits, y + 1 - exp_above(bits, y) / q)


def _step_above(bits: int, q: Rational, y: Fraction) -> Fraction:
    e = exp_below(bits, y)
    return round_up(bits, y - 1 + q / e) if e > 0 else Fraction(q)


def _guess(bits: int, q: Rational) -> Fraction:
    if bits == 1:
        return Fraction(355 * (floor(q).bit_length() - 1) + 177, 512)
    return _step_below(bits // 2 + 4, q, _guess(bits // 2, q))


@lru_cache(maxsize=4096)
def ln_below(bits: int, q: Rational) -> Fraction:
    if q == 1:
        return Fraction(0)
    if q > 1:
        return _step_below(bits, q, _guess(bits, q))
    inverse = 1 / Fraction(q)
    return -_step_above(bits, inverse, _guess(bits, inverse))


def ln_above(bits: int, q: Rational) -> Fraction:
    return -ln_below(bits, 1 / Fraction(q))

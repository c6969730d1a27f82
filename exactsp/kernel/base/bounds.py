"""Rational bounds on exp and log: a series with its remainder, rounded outwards."""

from fractions import Fraction
from functools import lru_cache

from . import limits
from .errors import at_most
from .meter import Meter, Rational

Bracket = tuple[Fraction, Fraction]
GUARD = 24  # more bits, for the rounding errors to stay below the last one asked for


def exp_bounds(x: Rational, bits: int, meter: Meter) -> Bracket:
    """low ≤ exp x ≤ high, apart by at most 2^-bits times max(1, exp x)."""
    if not x:
        return Fraction(1), Fraction(1)
    if x < -bits:  # as e > 2
        return Fraction(0), Fraction(1, 2**bits)
    at_most(x.numerator // x.denominator, limits.MAX_EXPONENT, "powers of e")
    whole = abs(x.numerator) // x.denominator
    halvings = whole.bit_length() + 4
    places = bits + halvings + GUARD
    meter.charge(places // 8, places + 2 * whole)
    one = 1 << places
    # exp |x| is exp(t) squared so many times, for a t in [t_low, t_low + 1] / one that is ≤ 1/16.
    t_low = (abs(x.numerator) << places) // (x.denominator << halvings)
    low, terms, term = 0, 0, one
    while term:
        low, terms = low + term, terms + 1
        term = (term * t_low >> places) // terms
    # Each term lost under 2 by rounding; the tail is under 3, and the rest of t adds under 2.
    high = low + 2 * terms + 5
    for _ in range(halvings):
        low, high = low * low >> places, (high * high >> places) + 1
    if x < 0:
        low, high = one * one // high, one * one // low + 1
    return Fraction(low, one), Fraction(high, one)


def log_bounds(n: int, bits: int, meter: Meter) -> Bracket:
    """low ≤ log n ≤ high for a positive integer, apart by less than 2^-bits."""
    k = n.bit_length() - 1
    places = bits + k.bit_length() + GUARD
    meter.charge(places // 8, places, sums=k // 64)
    # log n = k log 2 + log m, with m = n / 2^k in [1, 2).
    low_2, high_2 = _log_ratio(2, 1, places)
    low_m, high_m = _log_ratio(n, 1 << k, places)
    return Fraction(k * low_2 + low_m, 1 << places), Fraction(k * high_2 + high_m, 1 << places)


@lru_cache(maxsize=4096)
def _log_ratio(a: int, b: int, places: int) -> tuple[int, int]:
    """Bounds on 2^places · log(a / b), b ≤ a ≤ 2b. It is 2 Σ z^i / i over odd i, with z ≤ 1/3."""
    z = ((a - b) << places) // (a + b)
    z_squared = z * z >> places
    total, i, power = 0, 1, z
    while power:
        total += power // i
        power, i = power * z_squared >> places, i + 2
    # Each power is too small by under 2, so each term by under 3; the tail is under 3.
    return 2 * total, 2 * (total + 3 * (i // 2) + 3)

"""What a float stands for: a short decimal, a simple fraction, the logarithm of one, or none."""

import math
from collections.abc import Collection, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

ROUNDINGS = 4  # what a few operations leave, in units of the float's precision


class Reading(NamedTuple):
    """A number as it is read."""

    value: Fraction
    """The rational that it stands for, or else its shortest decimal."""
    error: Fraction = Fraction(0)
    """0, or how far `value` may be from the number that was meant."""
    log_of: Fraction | None = None
    epsilon: Fraction = Fraction(0)
    """The precision of the float that it was."""


class _Format(NamedTuple):
    epsilon: Fraction
    short: int  # the most digits of a decimal that means itself
    chance: Fraction  # a fraction is simple if at most this share of floats is as near to one


DOUBLE = _Format(Fraction(1, 2**52), 12, Fraction(1, 10**5))
SINGLE = _Format(Fraction(1, 2**23), 5, Fraction(1, 200))
HALF = _Format(Fraction(1, 2**10), 3, Fraction(1, 20))
FORMATS = {2: HALF, 4: SINGLE}  # by the bytes of a NumPy float


class _Guess(NamedTuple):
    chance: Fraction  # that a float lies this near to so simple a number by accident
    value: Fraction
    is_log: bool = False


@lru_cache(maxsize=4096, typed=True)
def read_float(x: Any) -> Reading:
    """A finite float of Python or NumPy."""
    if x < 0:
        size = read_float(-x)
        return size._replace(value=-size.value, log_of=size.log_of and 1 / size.log_of)
    kind = FORMATS.get(getattr(x, "itemsize", 8), DOUBLE)
    decimal = Decimal(repr(float(x)) if kind is DOUBLE else str(x))
    reading = _read(float(x), decimal, kind, computed=True)
    if kind is not DOUBLE or reading.log_of or _digits(decimal) <= kind.short:
        return reading
    # Every float32 is some fraction over a power of 2, so only a plain one tells us anything.
    if reading.error or reading.value.numerator >= 2**12:
        return _widened(float(x), reading)
    return reading


def row_error(row: Collection[Reading]) -> Fraction:
    """By how much rounding may keep a row of probabilities from summing to 1."""
    epsilon = max(x.epsilon for x in row)
    return min(epsilon * (64 + len(row)), Fraction(1, 200))  # a softmax of large scores loses some


def _digits(decimal: Decimal) -> int:
    return len(decimal.normalize().as_tuple().digits)


def _widened(x: float, double: Reading) -> Reading:
    """A float32 that has become a Python float, as by `item()` or `tolist()`."""
    import numpy as np

    with np.errstate(over="ignore"):
        single = np.float32(x)
    if float(single) != x:
        return double
    # It must be the nearest float32, since somebody may mean the Python float 1 + 2**-22.
    reading = _read(x, Decimal(str(single)), SINGLE, computed=False)
    if not reading.error:
        return reading
    return reading._replace(value=Fraction(repr(x)), error=max(reading.error, double.error))


def _read(x: float, decimal: Decimal, kind: _Format, *, computed: bool) -> Reading:
    """A `computed` float may have been rounded several times."""
    if not x:
        return Reading(Fraction(0))
    exactly = Fraction(x)
    half_step = Fraction(2) ** math.frexp(x)[1] * kind.epsilon / 4
    # A difference such as 1 - 0.9999 has the error of its terms, and its last bits show that.
    last_bit = Fraction(exactly.numerator & -exactly.numerator, exactly.denominator)
    is_difference = last_bit >= kind.epsilon / 256
    error = kind.epsilon * (ROUNDINGS * exactly + is_difference)

    guesses = list(_fraction_near(exactly, half_step, kind))
    is_short = _digits(decimal) <= kind.short
    if is_short:
        last_digit = Fraction(10) ** (decimal.adjusted() + 1 - _digits(decimal))
        guesses.append(_Guess(2 * half_step / last_digit, Fraction(decimal)))
    if not guesses and computed:
        guesses += _fraction_near(exactly, error, kind)
    if not is_short and x < 700:  # past that, exp overflows
        power = Fraction(math.exp(x))
        for guess in _fraction_near(power, power * (error + 2 * kind.epsilon), kind):
            if guess.value != 1:
                guesses.append(guess._replace(is_log=True))
    best = min(guesses, default=None)
    if best is None or best.is_log:
        return Reading(Fraction(decimal), error, best.value if best else None, kind.epsilon)
    return Reading(best.value, epsilon=kind.epsilon)


def _fraction_near(x: Fraction, distance: Fraction, kind: _Format) -> Iterator[_Guess]:
    """The simplest positive fraction within that distance, if it is simple."""
    if x > distance:
        nearby = _simplest(x - distance, x + distance)
        # A unit interval holds fewer than n² fractions with a denominator up to n.
        chance = 2 * distance * nearby.denominator**2
        if chance <= kind.chance:
            yield _Guess(chance, nearby)


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of least denominator between two positive ones, by continued fractions."""
    if math.ceil(low) <= high:
        return Fraction(math.ceil(low))
    whole = math.floor(low)
    return whole + 1 / _simplest(1 / (high - whole), 1 / (low - whole))

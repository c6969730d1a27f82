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
    is_guess: bool = False
    """Whether it may well lie near `value`, or near that logarithm, by accident."""


class _Format(NamedTuple):
    epsilon: Fraction
    short: int  # the most digits of a decimal that means itself
    chance: Fraction  # a fraction is simple if at most this share of floats is as near to one
    sure: Fraction  # above this share, the reading is a guess


DOUBLE = _Format(Fraction(1, 2**52), 12, Fraction(1, 1000), Fraction(1, 10**5))
SINGLE = _Format(Fraction(1, 2**23), 5, Fraction(1, 200), Fraction(1, 10**4))
HALF = _Format(Fraction(1, 2**10), 3, Fraction(1, 20), Fraction(1, 10**4))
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
    reading = _read(float(x), decimal, kind)
    if (
        kind is not DOUBLE
        or (reading.log_of and not reading.is_guess)
        or _digits(decimal) <= kind.short
    ):
        return reading
    # Every float32 is some fraction over a power of 2, so only a plain one tells us anything.
    if reading.error or reading.value.numerator >= 2**12:
        return _widened(float(x), reading)
    return reading


def row_error(row: Collection[Reading]) -> Fraction:
    """By how much rounding may keep a row of probabilities from summing to 1."""
    epsilon = max(x.epsilon for x in row)
    return min(epsilon * (64 + len(row)), Fraction(1, 200))  # a softmax of large scores loses some


def as_single(number: Reading) -> Reading | None:
    """The float32 that would be printed as this float, if there is one."""
    import numpy as np

    if not number.epsilon or not 0 <= number.value <= 1:
        return None
    single = np.float32(number.value)
    return read_float(single) if Fraction(str(single)) == number.value else None


def _digits(decimal: Decimal) -> int:
    return len(decimal.normalize().as_tuple().digits)


def _widened(x: float, double: Reading) -> Reading:
    """A float32 that has become a Python float, as by `item()`, or by `float32 * score`."""
    import numpy as np

    with np.errstate(over="ignore"):
        single = np.float32(x)
    if float(single) != x:
        return double
    reading = _read(x, Decimal(str(single)), SINGLE)
    if reading.value != x and reading.value == float(np.float32(reading.value)):
        # Somebody may mean the Python float 1 + 2**-22, and not 1.
        reading = Reading(reading.value, abs(reading.value - Fraction(x)), None, SINGLE.epsilon)
    if not reading.error or (reading.is_guess and not reading.log_of):
        return reading
    return reading._replace(value=Fraction(repr(x)), error=max(reading.error, double.error))


def _read(x: float, decimal: Decimal, kind: _Format) -> Reading:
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
    for distance in (3 * half_step, error):  # as from several roundings
        guesses = guesses or list(_fraction_near(exactly, distance, kind))
    if not is_short and x < 700:  # past that, exp overflows
        power = Fraction(math.exp(x))
        for guess in _fraction_near(power, power * (error + 2 * kind.epsilon), kind):
            if guess.value != 1:
                guesses.append(guess._replace(is_log=True))
    best = min(guesses, default=None)
    if best is None:
        return Reading(Fraction(decimal), error, None, kind.epsilon)
    is_guess = best.chance > kind.sure and not (is_short and kind is DOUBLE)
    if best.is_log:
        return Reading(Fraction(decimal), error, best.value, kind.epsilon, is_guess)
    return Reading(best.value, error * is_guess, None, kind.epsilon, is_guess)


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

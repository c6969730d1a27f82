"""Numbers as people write them, read exactly."""

import re
import sys
import unicodedata
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Rational, Real

from exactsp.kernel.base import InputError, TooLarge, quote, require
from exactsp.model.floats import Reading, read_float
from exactsp.model.rounding import posed

Numeric = int | float | Fraction | Decimal | str
MAX_DIGITS = 500
MAX_EXPONENT = 500
REACH = 1e-5  # a probability is seldom computed from a small difference

_DECIMAL = r"([0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE]([+-]?[0-9]+))?"
_NUMBER = re.compile(rf"([+-]?){_DECIMAL}(?: ?/ ?([0-9]+))? ?(%?)")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3})+")


class Bare(str):
    """A decimal that stands in a file without quotes, where a program may have printed a float."""


def read_number(value: object, what: str, *, count: bool = False) -> Reading:
    """In a `count`, a comma may group thousands."""
    written = _as_written(value, what, count)
    if isinstance(value, Bare) and abs(written) <= sys.float_info.max:
        is_printed_float = Fraction(repr(float(written))) == written
        value = float(written) if is_printed_float else value
    is_float = isinstance(value, Real) and not isinstance(value, Rational)
    return read_float(value) if is_float else Reading(written)


def read_weight(value: object, what: str, *, count: bool = False) -> Reading:
    """A probability or a count."""
    weight = read_number(value, what, count=count)
    if weight.error and not weight.is_guess and abs(weight.value) <= weight.error:
        weight = Reading(Fraction(0), epsilon=weight.epsilon)  # as for 1 - 0.9 - 0.1
    require(weight.value >= 0, f"{what} is negative; use 0 or more")
    return weight


def exact(value: object, what: str, *, count: bool = False) -> Fraction:
    """Without the screen for rounding: a rounded float is its shortest decimal."""
    return read_number(value, what, count=count).value


def _as_written(value: object, what: str, count: bool) -> Fraction:
    if isinstance(value, Rational) and not isinstance(value, bool):
        number = Fraction(int(value.numerator), int(value.denominator))
        if max(abs(number.numerator), number.denominator).bit_length() > 7 * MAX_DIGITS:
            raise TooLarge(f"{what} has too many digits: the limit is {2 * MAX_DIGITS}")
        return number
    if value is None:
        raise InputError(f'{what} has no value; write a number such as 0.3 or "3/10"')
    if isinstance(value, bool) or not isinstance(value, Real | Decimal | str):
        raise InputError(f'{what} must be a number such as 0.3 or "3/10", not {quote(value)}')
    if len(str(value)) > 3 * MAX_DIGITS:
        raise TooLarge(f"{what} has too many digits: the limit is {MAX_DIGITS}")
    text = " ".join(str(value).replace("−", "-").replace("％", "%").split())
    text = "".join(str(unicodedata.decimal(c, c)) for c in text)
    if count and _GROUPED.fullmatch(text):
        raise InputError(
            f"{what} is {quote(text)}, which is ambiguous; "
            f"write {text.replace(',', '')}, or use a decimal point"
        )
    match = _NUMBER.fullmatch(text.replace(",", "."))
    if match is None:
        infinite = text.lower().lstrip("+-") in ("inf", "infinity", "nan")
        kind = "a finite number" if infinite else "a number"
        raise InputError(f'{what} is {quote(text)}; write {kind} such as 0.3, "3/10" or "30%"')
    sign, digits, exponent, denominator, percent = match.groups()
    if max(len(digits.replace(".", "")), len(denominator or "")) > MAX_DIGITS:
        raise TooLarge(f"{what} has too many digits: the limit is {MAX_DIGITS}")
    if abs(int(exponent or 0)) > MAX_EXPONENT:
        raise TooLarge(f"the exponent of {what} is past the limit of ±{MAX_EXPONENT}")
    if not int(denominator or 1):
        raise InputError(f"{what} is {quote(text)}, which divides by zero")
    scale = Fraction(10) ** (int(exponent or 0) - 2 * len(percent))
    return Fraction(sign + digits) * scale / int(denominator or 1)


def coefficient(value: object, what: str) -> int | Fraction:
    """A number in a loss, where a truth value such as `z != y` counts as 0 or 1."""
    number = constant(value, what)
    return rational(number) if isinstance(number, Reading) else number


def rational(number: Reading, reach: float = 1) -> Fraction:
    """For a place in a question that takes no logarithm."""
    return posed(number._replace(is_guess=False) if number.log_of else number, reach)


def constant(value: object, what: str) -> int | Fraction | Reading:
    """The same, but a float that stands for no rational is left to the caller."""
    try:
        return _coefficient(value, what)
    except TypeError:  # the cache cannot hold a list or an array, and neither is a number
        raise InputError(f"{what} must be a single number, not {quote(value)}") from None


@lru_cache(maxsize=4096, typed=True)  # a loss uses the same few numbers millions of times
def _coefficient(value: object, what: str) -> int | Fraction | Reading:
    import numpy as np

    if isinstance(value, bool | np.bool_):
        return int(value)
    if hasattr(value, "free_symbols") and not isinstance(value, Rational):
        cause = "holds a SymPy symbol" if value.free_symbols else "is not a SymPy Rational"
        raise InputError(
            f"{what}, {quote(str(value))}, {cause}; a loss needs rational numbers, "
            "such as 2 or Fraction(1, 10)"
        )
    number = read_number(value, what)
    if number.error:
        return number
    return number.value.numerator if number.value.denominator == 1 else number.value

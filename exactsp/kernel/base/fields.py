"""Strict readers for JSON. Whatever is not exactly as docs/certificates.md says is refused."""

import re
from collections.abc import Collection
from fractions import Fraction
from functools import lru_cache
from typing import Any

from .errors import InputError, at_most, quote
from .limits import MAX_DIGITS

Json = dict[str, Any]

_RATIONAL = re.compile(r"(-?[0-9]+)(?:/([1-9][0-9]*))?")


def table(value: object, what: str) -> Json:
    if type(value) is not dict or any(type(key) is not str for key in value):
        raise InputError(f"{what} must be an object")
    return value


def record(value: object, what: str, keys: Collection[str], optional: Collection[str] = ()) -> Json:
    """An object with all of `keys`, some of `optional`, and nothing else."""
    found = table(value, what)
    for key in found:
        if key not in keys and key not in optional:
            raise InputError(f"unknown key in {what}: {quote(key)}")
    for key in keys:
        if key not in found:
            raise InputError(f"{what} lacks the key {quote(key)}")
    return found


def array(value: object, what: str, length: int | None = None) -> list[Any]:
    if type(value) is not list:
        raise InputError(f"{what} must be a list")
    if length is not None and len(value) != length:
        raise InputError(f"{what} must have {length} entries, not {len(value)}")
    return value


def text(value: object, what: str) -> str:
    if type(value) is not str:
        raise InputError(f"{what} must be a string")
    return value


def choice(value: object, what: str, names: Collection[str]) -> str:
    if text(value, what) not in names:
        raise InputError(f"unknown {what} {quote(value)}; choose from {', '.join(names)}")
    return str(value)


def index(value: object, what: str, start: int, stop: int) -> int:
    if type(value) is not int or not start <= value < stop:
        raise InputError(f"{what} must be an integer from {start} to {stop - 1}")
    return value


def rational(value: object, what: str) -> Fraction:
    if type(value) is not str or (number := _parse(value)) is None:
        raise InputError(f'{what} must be a rational such as "3/10", not {quote(value)}')
    return number


@lru_cache(maxsize=256)  # a certificate repeats a few numbers many times
def _parse(value: str) -> Fraction | None:
    if (match := _RATIONAL.fullmatch(value)) is None:
        return None
    top, bottom = match[1], match[2] or "1"
    at_most(max(len(top.lstrip("-")), len(bottom)), MAX_DIGITS, "digits in a number")
    return Fraction(int(top), int(bottom))


def positive(value: object, what: str) -> Fraction:
    number = rational(value, what)
    if number <= 0:
        raise InputError(f"{what} must be positive, not {quote(number)}")
    return number


def integer(value: object, what: str) -> int:
    number = rational(value, what)
    if number.denominator != 1:
        raise InputError(f"{what} must be an integer, not {quote(number)}")
    return number.numerator

"""Calls into a user's functions. Whatever goes wrong there becomes one message."""

import linecache
from collections.abc import Callable, Iterable
from pathlib import Path
from traceback import extract_tb
from typing import Any

from exactsp.kernel.base import InputError, quote, require
from exactsp.model.expression import NO_VALUE, Condition, Sum, lift
from exactsp.model.values import NeverEqual

PACKAGE = Path(__file__).parent.parent


def call(where: str, function: Callable[..., object], *arguments: Any) -> object:
    try:
        result = function(*arguments)
    except InputError as error:
        kind = NeverEqual if isinstance(error, NeverEqual) else InputError
        raise kind(f"{_offending_term(error)}{error}") from None
    except SystemExit:
        raise InputError(f"{where} calls sys.exit") from None
    except Exception as error:
        if isinstance(error, TypeError) and "ufunc" in str(error) and "Expression" in str(error):
            raise InputError(f"{_offending_term(error)}{NO_VALUE}") from None  # as from numpy.exp
        raise InputError(f"{where} raises {type(error).__name__}: {error}") from error
    require(result is not None, f"{where} returns None; is a return statement missing?")
    return result


def probe(function: Callable[..., object], *arguments: Any) -> None:
    """A call on values that hash as their look-alikes, to meet a look-up that can never succeed.

    It comes after the calls that count, since the function may keep what it is handed.
    """
    try:
        call("it", function, *arguments)
    except NeverEqual:
        raise
    except InputError:
        pass  # a look-up that is right fails on such values


def _offending_term(error: Exception) -> str:
    """The innermost expression of the user's source that was being worked out."""
    frames = [f for f in extract_tb(error.__traceback__) if PACKAGE not in Path(f.filename).parents]
    if not frames or not frames[-1].line:
        return ""
    frame = frames[-1]
    end = frame.end_colno if frame.end_lineno == frame.lineno else None
    line = linecache.getline(frame.filename, frame.lineno or 0).encode()  # columns count bytes
    return f"in `{line[frame.colno : end].decode(errors='replace').strip()[:120]}`, "


def expression(where: str, function: Callable[..., object], *arguments: Any) -> Sum:
    result = call(where, function, *arguments)
    try:
        return lift(result).expand()
    except InputError as error:
        if isinstance(result, Iterable):
            raise InputError(
                f"{where} returns {quote(result)}, not one expression in the scores"
            ) from None
        raise InputError(f"{where} returns no usable value: {error}") from None


def items(where: str, function: Callable[..., object], *arguments: Any) -> list[object]:
    """What a function returns: one thing, or any iterable of them."""
    result = call(where, function, *arguments)
    if isinstance(result, Iterable) and not isinstance(result, str):
        result = call(where, list, result)  # a generator runs only now
    return result if isinstance(result, list) else [result]


def conditions(function: Callable[..., object], *arguments: Any) -> list[Condition]:
    found = []
    for item in items("subject_to", function, *arguments):
        require(item is not False, "the domain is empty: subject_to lists a false condition")
        if isinstance(item, Condition):
            found.append(item)
        elif item is not True:
            raise InputError("subject_to must list conditions, each written with ==, <= or >=")
    return found

"""Calls into a user's functions. Whatever goes wrong there becomes one message."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from exactsp.kernel.base import InputError, quote, require
from exactsp.model.expression import NO_VALUE, NoValue, lift
from exactsp.model.graph import Origin, Sum, source
from exactsp.model.values import NeverEqual

PACKAGE = Path(__file__).parent.parent
FROM_TORCH = "; pass a function of logits and target as exactsp.from_torch(function)"


def call(where: str, function: Callable[..., object], *arguments: Any) -> object:
    try:
        result = function(*arguments)
    except InputError as error:
        kind = type(error) if isinstance(error, NeverEqual | NoValue) else InputError
        raise kind(f"{_offending_term(error)}{error}") from None
    except SystemExit:
        raise InputError(f"{where} calls sys.exit") from None
    except Exception as error:
        if isinstance(error, TypeError) and "ufunc" in str(error) and "Expression" in str(error):
            raise NoValue(f"{_offending_term(error)}{NO_VALUE}") from None  # as from numpy.exp
        cure = FROM_TORCH if "Tensor, not Scores" in str(error) else ""
        raise InputError(f"{where} raises {type(error).__name__}: {error}{cure}") from error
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


@contextmanager
def naming(whose: str) -> Iterator[None]:
    """Say which of the user's functions a message is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{whose}: {error}") from error.__cause__


def _offending_term(error: Exception) -> str:
    """The innermost expression of the user's source that was being worked out."""
    origin: Origin | None = None
    step = error.__traceback__
    while step:
        if PACKAGE not in Path(step.tb_frame.f_code.co_filename).parents:
            origin = step.tb_frame.f_code, step.tb_lasti
        step = step.tb_next
    return f"in `{text}`, " if (text := source(origin)) else ""


def formula(where: str, function: Callable[..., object], *arguments: Any) -> Sum:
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

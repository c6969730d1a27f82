"""A certificate as text: strict JSON, of a size that is safe to parse."""

import json
import re
from typing import NoReturn

from exactsp.kernel.base import InputError, Json, Rejected, TooLarge, at_most, quote
from exactsp.kernel.verify import Theorem

MAX_BYTES = 32 * 2**20
MAX_DENSE = 16 * 2**20  # bytes, spacing aside
MAX_NODES = 3_000_000  # lists, objects and keys

_STRING_OR_NODE = re.compile(r'"(?:[^"\\]|\\.)*+"?|(?P<node>[\[{:])')


def load(data: bytes | str) -> object:
    at_most(len(data), MAX_BYTES, "bytes")
    try:
        if isinstance(data, bytes):
            data = data.decode(json.detect_encoding(data), "surrogatepass")
        require_small(data)
        return json.loads(
            data, object_pairs_hook=no_repeats, parse_float=_inexact, parse_constant=_inexact
        )
    except RecursionError:
        raise InputError("not a certificate: nested too deeply") from None
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from None


def dump(value: object) -> str:
    """Someone else's object as dense text, which `load` would take."""
    try:
        text = json.dumps(value, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError):
        raise InputError("not a certificate: it cannot be written as JSON") from None
    require_small(text)
    return text


def require_small(source: str) -> None:
    """Count before parsing: two bytes of JSON can become a hundred in memory."""
    spacing = sum(map(source.count, " \t\r\n"))
    at_most(len(source) - spacing, MAX_DENSE, "bytes, spacing aside")
    if len(source) > MAX_NODES:
        nodes = sum(1 for token in _STRING_OR_NODE.finditer(source) if token["node"])
        at_most(nodes, MAX_NODES, "lists, objects and keys")


def checked(certificate: object, *, fill: bool = False) -> Theorem:
    """The kernel's theorem, unless its text is too large to be read back."""
    theorem = Theorem(certificate, fill=fill)
    try:
        require_small(theorem.text)
    except TooLarge as error:
        raise Rejected(str(error)) from error
    return theorem


def no_repeats(pairs: list[tuple[str, object]]) -> Json:
    found: Json = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"the key {quote(key)} is given twice")
        found[key] = value
    return found


def _inexact(text: str) -> NoReturn:
    raise InputError(f'{quote(text)} is not exact; write rationals as strings such as "3/10"')

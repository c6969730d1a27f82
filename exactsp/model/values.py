"""The values that a user's function is handed. They refuse a comparison that can never hold.

The class `"1"` is not the number 1, and a structure is not an output's name. Python would call them
unequal in silence, and the theorem would be about another loss than the one that was meant.
"""

import operator
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from numbers import Number
from typing import Any, NoReturn

from exactsp.kernel.base import InputError

KINDS: dict[str, Any] = {
    "a string": str,
    "a number": Number,
    "a tuple": tuple,
    "a list": list,
    "a structure": dict,
}
_INTEGER = re.compile("-?[0-9]{1,18}")


class NeverEqual(InputError):
    """A comparison of two kinds of value."""


def _kind(value: object) -> str | None:
    return next((name for name, kind in KINDS.items() if isinstance(value, kind)), None)


def _never_equal(value: object, other: object) -> NeverEqual:
    cure = f"compare it with {_kind(value)}"
    if isinstance(value, dict) or isinstance(other, dict):
        cure = "compare the value of one slot, such as y[1]"
    elif isinstance(value, Numeral) and isinstance(other, Number):
        cure = "put the label in quotes, or take int() of the value"
    return NeverEqual(
        f"{value!r} is {_kind(value)} and {other!r} is {_kind(other)}, so they are never equal; "
        + cure
    )


class _Value:
    """Mixed into the type `plain`."""

    plain: Any
    as_key = False
    kinds: Collection[str | None] = ()  # those that its space has, with which it may be compared

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if isinstance(other, self.plain):
            return bool(self.plain.__eq__(self, other))
        if (kind := _kind(other)) is None:
            return NotImplemented
        if kind == _kind(self):  # an integer and another number
            return bool(other == self.plain(self))
        if isinstance(other, _Value) and (self.as_key or other.as_key):
            return False  # they met in a user's cache
        if kind not in self.kinds or str(other) == str(self):
            raise _never_equal(self, other)
        return False

    def __ne__(self, other: object) -> bool:
        if self is other:  # a loss may compare millions of values, so the usual case is short
            return False
        if isinstance(other, self.plain):
            return bool(self.plain.__ne__(self, other))
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else not equal


class Word(_Value, str):
    plain, __hash__ = str, str.__hash__


class Integer(_Value, int):
    plain, __hash__ = int, int.__hash__


class Tuple(_Value, tuple[Any, ...]):
    plain, __hash__ = tuple, tuple.__hash__


def _by_number(compare: Callable[[Any, Any], bool]) -> Callable[[str, Any], bool]:
    def ordered(word: str, other: Any) -> bool:
        if isinstance(other, str) and _INTEGER.fullmatch(other):
            return compare(int(word), int(other))
        return compare(str(word), other)

    return ordered


class Numeral(Word):
    """A label that looks like an integer. As plain strings, "10" < "9" and 2 * "1" == "11"."""

    __lt__, __le__ = _by_number(operator.lt), _by_number(operator.le)
    __gt__, __ge__ = _by_number(operator.gt), _by_number(operator.ge)

    def _no_number(self) -> NoReturn:
        raise NeverEqual(f"{self!r} is a string, not a number; take int() of the value")

    def __bool__(self) -> bool:
        return bool(int(self)) or self._no_number()

    def __mul__(self, other: Any) -> str:
        if isinstance(other, Number):
            self._no_number()
        return NotImplemented

    __rmul__ = __mul__


# A dict or a set compares only keys that hash alike. These two hash as their look-alikes do, and so
# meet the key 1 that was meant for "1", and the reverse.


class _NumeralAsKey(Numeral):
    as_key = True

    def __hash__(self) -> int:
        return hash(int(self))


class _IntegerAsKey(Integer):
    as_key = True

    def __hash__(self) -> int:
        return hash(str(self))


class Assignment(dict[Any, Any]):
    """A structure, from slot to value."""

    __slots__ = ()

    def copy(self) -> "Assignment":
        return Assignment(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, dict):
            if _kind(other):
                raise _never_equal(self, other)
            return NotImplemented
        if dict.__eq__(self, other):
            return True
        if self.keys() != other.keys():
            raise NeverEqual(
                f"{self!r} and {other!r} have different slots, so they are never equal; "
                "compare the values of the slots that they share"
            )
        return False

    def __ne__(self, other: object) -> bool:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else not equal


def _announced(change: Callable[..., Any]) -> Any:
    def announced(self: "Watched", /, *arguments: Any, **named: Any) -> Any:
        self.on_change()
        return change(self, *arguments, **named)

    return announced


class Watched(Assignment):
    """A structure that calls of a loss may share, since it says when one of them changes it."""

    on_change: Callable[[], None] = staticmethod(lambda: None)
    __setitem__, __delitem__ = _announced(dict.__setitem__), _announced(dict.__delitem__)
    __ior__, update = _announced(dict.__ior__), _announced(dict.update)
    pop, popitem = _announced(dict.pop), _announced(dict.popitem)
    clear, setdefault = _announced(dict.clear), _announced(dict.setdefault)

    def __reduce__(self) -> tuple[Any, ...]:
        return Assignment, (dict(self),)


def has_look_alike(value: object) -> bool:
    return isinstance(value, Numeral | Integer)


def guard(
    values: Iterable[Hashable], beside: Iterable[Hashable] = (), *, as_keys: bool = False
) -> list[Any]:
    """The values as a user's function gets them. They may be compared with those `beside` too."""
    listed = list(values)
    everything = [*listed, *beside]
    inner = {_kind(x) for value in everything for x in _inside(value)}
    numeral, integer = (_NumeralAsKey, _IntegerAsKey) if as_keys else (Numeral, Integer)

    def guarded(value: Any, kinds: Collection[str | None]) -> Any:
        made: _Value
        if type(value) is str:
            made = numeral(value) if _INTEGER.fullmatch(value) else Word(value)
        elif type(value) is int:
            made = integer(value)
        elif type(value) is tuple:
            made = Tuple(guarded(x, inner) for x in value)
        else:
            return value
        made.kinds = kinds
        return made

    outer = set(map(_kind, everything))
    return [guarded(value, outer) for value in listed]


def _inside(value: object) -> Iterator[object]:
    for x in value if isinstance(value, tuple) else ():
        yield x
        yield from _inside(x)

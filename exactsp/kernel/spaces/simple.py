"""Classes, permutations, and spaces that are listed in full."""

import re
from collections.abc import Iterator, Sequence

from ..base import InputError, Meter, at_most, limits, quote, require
from .space import Allowed, Space, Structure

_SLOT_NAME = re.compile(r"[^\s\[=\ud800-\udfff]{1,500}")


class Multiclass(Space):
    slot_word, allows_spaces = "slot", True
    always_free = one_slot = True

    def __init__(self, name: str, size: int, labels: Sequence[str]) -> None:
        super().__init__(name, size, labels)
        require(len(labels) in (0, size), f"multiclass of size {size} needs {size} labels, or none")
        self.define(1, labels or map(str, range(1, size + 1)))
        self.fault_price = 1


class Permutations(Space):
    slot_word = "position"

    def __init__(self, name: str, size: int, labels: Sequence[str]) -> None:
        require(not labels, "permutation takes no labels")
        super().__init__(name, size, ())
        self.define(size, map(str, range(1, size + 1)))

    def clash(self, y: Sequence[int], slot: int) -> str | None:
        return f"repeats {self.names[y[slot]]}" if y.index(y[slot]) < slot else None


class Explicit(Space):
    slot_word, list_key, allows_spaces = "slot", "structures", True

    def __init__(
        self, name: str, size: int, listed: Sequence[str], slot_names: Sequence[str] = ()
    ) -> None:
        super().__init__(name, size, ())
        self.slot_names = tuple(slot_names)
        require(
            len(set(slot_names)) == len(slot_names) in (0, size), "each slot needs its own name"
        )
        for entry in slot_names:  # a part is slot=value, and a bracket starts a free unknown
            if not _SLOT_NAME.fullmatch(entry):
                raise InputError(
                    f"the name {quote(entry)} of a slot is empty, long, or has [, = or a space"
                )
        require(listed, "explicit needs the key 'structures', a list of the whole space")
        at_most(len(listed), limits.MAX_STRUCTURES, "structures")
        at_most(len(listed) * size, 20 * limits.MAX_STRUCTURES, "values in the listed structures")
        self.define(size, dict.fromkeys(name for y in listed for name in y.split(" ")))
        at_most(max(map(len, self.names)), limits.MAX_NAME, "characters in a value")
        self.fault_price = size
        self.listed = dict.fromkeys(self.read(spelling) for spelling in listed)
        require(len(self.listed) == len(listed), "'structures' lists a structure twice")
        self._values = [set(column) for column in zip(*self.listed, strict=True)]

    def slot_name(self, slot: int) -> str:
        return self.slot_names[slot] if self.slot_names else super().slot_name(slot)

    def takes(self, slot: int, value: int) -> bool:
        return value in self._values[slot]

    def values(self, slot: int) -> Sequence[int]:
        return sorted(self._values[slot])

    def fault(self, y: Structure) -> str | None:
        return None if y in self.listed else "it is not in the list 'structures'"

    def search(self, allowed: Allowed, meter: Meter) -> Iterator[Structure]:
        meter.charge(len(self.listed) * self.slots)
        sets = [set(values) for values in allowed]
        return (y for y in self.listed if all(v in s for v, s in zip(y, sets, strict=True)))

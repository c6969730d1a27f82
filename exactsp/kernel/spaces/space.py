"""A space: slots, the values of each, and a rule that says which assignments are well formed."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from ..base import InputError, Meter, at_most, fields, limits, quote, require
from ..base.limits import MAX_STRUCTURES

Structure = tuple[int, ...]  # the value of each slot
Part = tuple[int, int]  # (slot, value)
Allowed = Sequence[Sequence[int]]  # some values of each slot
T = TypeVar("T")
UNSET = -1


class Space:
    """A subclass calls `define`, and gives `clash`."""

    slot_word = "word"
    list_key = "labels"  # the key of the claim that holds its list of names
    allows_spaces = False  # in those names
    always_free = False  # at every size, each assignment is well formed
    one_slot = False  # at every size. It has that many values; otherwise the size counts the slots

    def __init__(self, name: str, size: int, labels: Sequence[str]) -> None:
        at_most(len(labels), limits.MAX_SIZE, "labels")
        at_most(max(map(len, labels), default=0), limits.MAX_NAME, "characters in a label")
        require(len(set(labels)) == len(labels), "a label is given twice")
        self.name, self.size, self.labels = name, size, tuple(labels)

    def define(self, slots: int, names: Iterable[str]) -> None:
        """Give the number of slots, and the name of each value."""
        self.slots, self.names = slots, tuple(names)
        self.numbers = {name: value for value, name in enumerate(self.names)}
        require(len(self.numbers) == len(self.names), "the labels make two values look alike")
        self.fault_price = slots + self.size**2 // 32  # a clash may look at every word
        self.clash_price = 4 + slots // 32

    def takes(self, slot: int, value: int) -> bool:
        """Whether the value makes a part with this slot. If not, it must be a fault there."""
        return True

    def values(self, slot: int) -> Sequence[int]:
        return [value for value in range(len(self.names)) if self.takes(slot, value)]

    def all_values(self, meter: Meter) -> Iterator[Sequence[int]]:
        for values in map(self.values, range(self.slots)):
            meter.charge(8 * len(values))
            yield values

    def clash(self, y: Sequence[int], slot: int) -> str | None:
        """Why the value of `slot` cannot stand with the other slots that are set, if it cannot.

        Setting more slots never cures a clash, so enumeration may stop at the first.
        """
        return None

    def fault(self, y: Structure) -> str | None:
        """Why `y` is ill formed, or None. This is the definition of the space."""
        for slot in range(self.slots):
            if reason := self.clash(y, slot):
                return f"{self.slot_word} {self.slot_name(slot)} {reason}"
        return None

    def search(self, allowed: Allowed, meter: Meter) -> Iterator[Structure]:
        """Every well-formed structure that takes its values from `allowed`, once each."""
        y = [values[0] if len(values) == 1 else UNSET for values in allowed]
        free = [slot for slot, values in enumerate(allowed) if len(values) != 1]
        pending: list[Iterator[int]] = []  # for each free slot that is set, its values left
        while True:
            if len(pending) < len(free):
                pending.append(iter(allowed[free[len(pending)]]))
            else:
                meter.charge(self.fault_price)
                if self.fault(whole := tuple(y)) is None:
                    yield whole
            while pending:
                slot = free[len(pending) - 1]
                meter.charge(self.clash_price)
                y[slot] = next(pending[-1], UNSET)
                if y[slot] == UNSET:
                    pending.pop()
                elif self.clash(y, slot) is None:
                    break
            else:
                return

    def restrict(
        self, allowed: Allowed, meter: Meter, most: int = MAX_STRUCTURES
    ) -> list[Structure]:
        found = []
        for y in self.search(allowed, meter):
            found.append(y)
            at_most(len(found), most, "structures to enumerate")
        return sorted(found)

    @cached_property
    def structures(self) -> tuple[Structure, ...]:
        """The whole of Y."""
        meter, most = Meter(), min(MAX_STRUCTURES, limits.MAX_CELLS // self.slots)
        return tuple(self.restrict(list(self.all_values(meter)), meter, most))

    def items(self, y: Structure) -> frozenset[object]:
        """What F1 counts in a structure."""
        raise InputError(
            f"the target f1 counts mentions, ones, arcs or spans; {self.name} has none"
        )

    def slot_name(self, slot: int) -> str:
        return str(slot + 1)

    @cached_property
    def _slot_numbers(self) -> dict[str, int]:
        return {self.slot_name(slot): slot for slot in range(self.slots)}

    def part_name(self, part: Part) -> str:
        return f"{self.slot_name(part[0])}={self.names[part[1]]}"

    def part(self, name: str) -> Part:
        slot_name, _, value_name = name.partition("=")
        slot, value = self._slot_numbers.get(slot_name), self.numbers.get(value_name)
        if slot is None or value is None or not self.takes(slot, value):
            raise InputError(f"{quote(name)} is not a part of the space")
        return slot, value

    def vector(self, value: object, what: str, read: Callable[[object, str], T]) -> dict[Part, T]:
        """An object with a number for some parts."""
        entries = fields.table(value, what).items()
        return {self.part(name): read(x, f"an entry of {what}") for name, x in entries}

    def spell(self, y: Structure) -> str:
        return " ".join([self.names[value] for value in y])

    def read(self, spelling: str) -> Structure:
        """The inverse of `spell`, well formed or not."""
        names = spelling.split(" ") if self.slots > 1 else [spelling]
        if len(names) != self.slots:
            raise InputError(f"its length is {len(names)}, not {self.slots}")
        try:
            return tuple(map(self.numbers.__getitem__, names))
        except KeyError as error:
            (name,) = error.args
            place = f"{self.slot_word} {names.index(name) + 1}"
            raise InputError(f"{place} has the unknown value {quote(name)}") from None

    def parse(self, spelling: str) -> Structure:
        """A well-formed structure. Each has one spelling, so none can be listed twice unseen."""
        try:
            y = self.read(spelling)
            if reason := self.fault(y):
                raise InputError(reason)
        except InputError as error:
            raise InputError(f"{quote(spelling)} is ill formed in {self.name}: {error}") from None
        return y

    def parse_all(self, spellings: Collection[str], meter: Meter, bits: int = 0) -> list[Structure]:
        """This also pays for arithmetic at each of their slots, on numbers of so many bits."""
        meter.charge(len(spellings) * self.fault_price, bits)
        return [self.parse(spelling) for spelling in spellings]

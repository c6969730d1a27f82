"""Classes, bits, permutations, and spaces that are listed in full."""

import re
import unicodedata
from collections.abc import Hashable, Mapping, Sequence
from copy import copy
from math import factorial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from exactsp.families.base import Escape, Family
from exactsp.kernel.base import limits, require
from exactsp.kernel.spaces import Part, Space
from exactsp.kernel.spaces.chains import Multilabel
from exactsp.kernel.spaces.simple import Explicit, Multiclass, Permutations


class Classes(Family):
    space = Multiclass
    labels_count = free_names = pads = True

    def unit(self, space: Multiclass) -> str:
        return "class"

    def count(self, space: Multiclass) -> int:
        return space.size

    def canonical(self, text: str) -> str:
        return text

    def infer(
        self, seen: Sequence[str], size: int | None, labels: list[str] | None
    ) -> tuple[int | None, list[str] | None]:
        if labels is None:
            labels = _classes(seen, size)
        return size or len(labels) or len(set(seen)), labels

    def pad(self, space: Multiclass, spelled: str, word: int) -> str:
        return spelled

    def subscript(self, space: Multiclass, part: Part, escape: Escape) -> str:
        return escape(space.names[part[1]])


def _natural(label: str) -> tuple[int, str]:
    return (len(label) if label.isdecimal() else limits.MAX_SIZE), label


def _classes(seen: Sequence[str], size: int | None) -> list[str]:
    """No labels if the classes are 1, 2, ...; otherwise those seen, and numbers for the rest."""
    classes = sorted(set(seen), key=_natural)
    numbers = [str(i) for i in range(1, (size or len(classes)) + 1)]
    if set(classes) <= set(numbers):
        return []
    require(len(classes) <= len(numbers), f"size is {size}, but {len(classes)} classes are named")
    return (classes + [x for x in numbers if x not in classes])[: len(numbers)]


class Bits(Family):
    space = Multilabel
    labels_count = pads = True

    def count(self, space: Multilabel) -> int:
        return 1 << space.size

    def value_key(self, space: Multilabel, value: int) -> int:
        return value

    def pad(self, space: Multilabel, spelled: str, word: int) -> str:
        return f"{spelled} 0"


class Orders(Family):
    space = Permutations
    pads = True

    def count(self, space: Permutations) -> int:
        return factorial(space.size)

    def value_key(self, space: Permutations, value: int) -> int:
        return value + 1

    def pad(self, space: Permutations, spelled: str, word: int) -> str:
        return f"{spelled} {word}"


class Originals(NamedTuple):
    """The objects with which a user named the slots and values. A claim has only their words."""

    slots: Sequence[Hashable]
    values: Sequence[Mapping[str, Hashable]]  # for each slot, by their words


ORIGINALS: WeakKeyDictionary[Space, Originals] = WeakKeyDictionary()


def with_originals(space: Space, originals: Originals) -> Space:
    own = copy(space)  # the kernel shares one object among all spaces that are spelled alike
    ORIGINALS[own] = originals
    return own


def word_for(value: object) -> str:
    """A slot or a value as one word: (1, "obj") is 1:obj, and "New York" is New_York."""
    if isinstance(value, tuple | list):
        return ":".join(map(word_for, value)) or "()"
    return re.sub(r"[\s,]+", "_", unicodedata.normalize("NFC", str(value)).strip())


class Enumerated(Family):
    space = Explicit
    free_names = True

    def flatten(self, values: Sequence[object]) -> str:
        return " ".join(map(word_for, values))

    def slot_names(self, space: Explicit) -> Sequence[str]:
        return space.slot_names

    def slot_keys(self, space: Explicit) -> Sequence[Hashable]:
        if space in ORIGINALS:
            return ORIGINALS[space].slots
        return space.slot_names or super().slot_keys(space)

    def value_keys(self, space: Explicit, slot: int) -> Sequence[Hashable]:
        words = [space.names[value] for value in space.values(slot)]
        return [ORIGINALS[space].values[slot][x] for x in words] if space in ORIGINALS else words

    def subscript(self, space: Explicit, part: Part, escape: Escape) -> str:
        if not space.slot_names:
            return super().subscript(space, part, escape)
        slot, value = part
        return f"{escape(space.slot_names[slot])},{escape(space.names[value])}"

    def count(self, space: Explicit) -> int:
        return len(space.listed)

    def listed(self, space: Explicit) -> list[str]:
        return [space.spell(y) for y in space.listed]

    def infer(
        self, seen: Sequence[str], size: int | None, labels: list[str] | None
    ) -> tuple[int | None, list[str] | None]:
        require(seen or size, "explicit needs 'structures', a list of the whole space")
        return super().infer(seen, size, labels)

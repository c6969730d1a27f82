"""How a kind of space is written, counted, padded, relabelled and drawn. Every default is safe."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from exactsp.kernel.base import InputError, quote, require
from exactsp.kernel.spaces import Part, Space, Structure

Relabelling = tuple[Sequence[int], Sequence[int]]  # a permutation of slots, and one of values
Escape = Callable[[str], str]  # how a name is written
MAX_SWAPPED = 100  # slots or values


class Arcs(NamedTuple):
    heads: Sequence[int]


class Grid(NamedTuple):
    rows: Sequence[str]
    marks: Sequence[int]  # the row of each column


def swaps(n: int) -> list[list[int]]:
    """The exchanges of two neighbours, which generate all permutations."""
    return [[*range(i), i + 1, i, *range(i + 2, n)] for i in range(n - 1)]


class Family:
    space: type[Space] = Space
    labels_count = False  # the labels name the classes or slots, so `size` counts them
    free_names = False  # its structures are spelled with any words that the user chooses
    annotates: str | None = None  # what a corpus holds for it: "tags" or "trees"

    def unit(self, space: Any) -> str:
        """What `size` counts."""
        return str(space.slot_word)

    def count(self, space: Any) -> int:
        return len(space.structures)

    def listed(self, space: Any) -> list[str]:
        """The list of names that a claim gives for the space."""
        return list(space.labels)

    def slot_names(self, space: Any) -> Sequence[str]:
        """The names that the user gave to the slots, if any."""
        return ()

    # Reading what people write, before there is a space.

    def flatten(self, values: Sequence[object]) -> str:
        return " ".join(map(str, values))

    def canonical(self, text: str) -> str:
        return " ".join(text.replace(",", " ").split())

    def length(self, spelled: str) -> int:
        return len(spelled.split())

    def labels_in(self, values: Iterable[str]) -> list[str]:
        """The labels that some values use."""
        return []

    def infer(
        self, seen: Sequence[str], size: int | None, labels: list[str] | None
    ) -> tuple[int | None, list[str] | None]:
        """The size and labels, read off the structures `seen` where they are not given."""
        if labels is None:
            labels = self.labels_in({value for y in seen for value in y.split()}) or None
        if not seen:
            return size or (len(labels or ()) if self.labels_count else None), labels
        first = self.length(seen[0])
        require(first, "a structure is empty")
        for y in seen:
            if self.length(y) != (size or first):
                other = f"size is {size}" if size else f"{quote(seen[0])} has {first}"
                raise InputError(
                    f"{quote(y)} has length {self.length(y)}, but {other}; "
                    "give all structures the same length"
                )
        return first, labels

    # As a user's loss sees it.

    def slot_keys(self, space: Any) -> Sequence[Hashable]:
        return range(1, space.slots + 1)

    def value_key(self, space: Any, value: int) -> Hashable:
        return str(space.names[value])

    def value_keys(self, space: Any, slot: int) -> Sequence[Hashable]:
        return [self.value_key(space, value) for value in space.values(slot)]

    # For the search, which checks each guess.

    pads = False  # whether `pad` is given

    def pad(self, space: Any, spelled: str, word: int) -> str:
        """A structure with one more word, which is the same in every structure."""
        raise NotImplementedError

    def relabellings(self, space: Any) -> Iterator[Relabelling]:
        """Guesses at maps of Y onto itself."""
        slots, values = range(space.slots), range(len(space.names))
        if max(len(slots), len(values)) <= MAX_SWAPPED:
            yield from ((swap, values) for swap in swaps(len(slots)))
            yield from ((slots, swap) for swap in swaps(len(values)))

    # For the renderers.

    def diagram(self, space: Any, y: Structure) -> Arcs | Grid | None:
        return None

    def subscript(self, space: Any, part: Part, escape: Escape) -> str:
        """A part, as the index of a score in LaTeX."""
        slot, value = part
        return f"{space.slot_name(slot).replace('-', '{:}')},{escape(space.names[value])}"

"""Dependency trees."""

from collections.abc import Iterable, Iterator
from math import comb

from exactsp.families.base import Arcs, Escape, Family, Relabelling, swaps
from exactsp.kernel.spaces import Part, Structure
from exactsp.kernel.spaces.trees import Trees


class Dependencies(Family):
    space = Trees
    annotates, pads = "trees", True

    def count(self, space: Trees) -> int:
        n = space.size
        if not space.projective:
            trees: int = (n if space.single_root else n + 1) ** (n - 1)
        elif space.single_root:
            trees = comb(3 * n - 2, n - 1) // n
        else:
            trees = comb(3 * n, n) // (2 * n + 1)
        return int(trees * space.width**n)

    def labels_in(self, values: Iterable[str]) -> list[str]:
        return sorted({value.partition(":")[2] for value in values} - {""})

    def value_key(self, space: Trees, value: int) -> int | tuple[int, str]:
        head, label = divmod(value, space.width)
        return (head, space.labels[label]) if space.labels else head

    def pad(self, space: Trees, spelled: str, word: int) -> str:
        return f"{spelled} {space.names[(word - 1) * space.width]}"

    def relabellings(self, space: Trees) -> Iterator[Relabelling]:
        slots, values, width = range(space.slots), range(len(space.names)), space.width
        for words in (*swaps(space.slots), slots[::-1]):
            heads = [0, *(slot + 1 for slot in words)]
            yield words, [heads[v // width] * width + v % width for v in values]
        for labels in swaps(width):
            yield slots, [v - v % width + labels[v % width] for v in values]

    def diagram(self, space: Trees, y: Structure) -> Arcs:
        return Arcs([value // space.width for value in y])

    def subscript(self, space: Trees, part: Part, escape: Escape) -> str:
        slot, (head, label) = part[0], divmod(part[1], space.width)
        suffix = f",{escape(space.labels[label])}" if space.labels else ""
        return rf"{head}\to {slot + 1}{suffix}"

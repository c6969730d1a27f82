"""Tags that mark mentions, scored one at a time or in pairs."""

from collections.abc import Iterable, Iterator

from exactsp.families.base import Family, Grid, Relabelling, swaps
from exactsp.kernel.spaces import Space, Structure
from exactsp.kernel.spaces.chains import Bigrams, Tags


class _Tagged(Family):
    annotates, pads = "tags", True

    def count(self, space: Space) -> int:
        # Whatever the scheme, a structure is a row of mentions and of words outside them.
        types = len(space.labels) or 1
        outside, inside = 1, 0
        for _ in range(space.size):
            outside, inside = outside + inside, types * (outside + inside) + inside
        return outside + inside

    def canonical(self, text: str) -> str:
        return " ".join(tag[0].upper() + tag[1:] for tag in text.replace(",", " ").split())

    def labels_in(self, values: Iterable[str]) -> list[str]:
        return sorted({tag[2:] for tag in values if tag[1:2] == "-"} - {""})

    def pad(self, space: Space, spelled: str, word: int) -> str:
        return f"O {spelled}"  # in front, where a bigram's context is constant


class Mentions(_Tagged):
    space = Tags

    def relabellings(self, space: Tags) -> Iterator[Relabelling]:
        slots, values, width = range(space.slots), range(len(space.names)), len(space.prefixes)
        for types in swaps(len(space.labels)):
            yield slots, [*(types[v // width] * width + v % width for v in values[:-1]), values[-1]]
        mirror = {"B": "E", "E": "B"} if space.closed else {}
        yield slots[::-1], [space.numbers[mirror.get(x[0], x[0]) + x[1:]] for x in space.names]

    def diagram(self, space: Tags, y: Structure) -> Grid:
        return Grid(space.names, y)


class TagPairs(_Tagged):
    space = Bigrams

    def value_key(self, space: Bigrams, value: int) -> tuple[str, ...]:
        names = dict(enumerate(space.unigrams.names))
        return tuple(names.get(tag, "^") for tag in space.pairs[value])

    def relabellings(self, space: Bigrams) -> Iterator[Relabelling]:
        return iter(())

    def diagram(self, space: Bigrams, y: Structure) -> Grid:
        return Grid(space.unigrams.names, [space.pairs[value][1] for value in y])

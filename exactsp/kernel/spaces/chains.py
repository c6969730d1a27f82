"""Sequences in which only neighbours constrain each other: bits and tags."""

from collections.abc import Iterator, Mapping, Sequence

from ..base import InputError, Meter, at_most, limits, require
from .factored import Factored, Link, S, ring, total
from .space import UNSET, Allowed, Structure

EDGE = -2  # stands before the first slot and after the last
Mention = tuple[str, int, int]  # its type, first word and last word


class Chain(Factored):
    def follows(self, before: int, value: int) -> bool:
        raise NotImplementedError

    def takes(self, slot: int, value: int) -> bool:
        may_start = slot > 0 or self.follows(EDGE, value)
        may_end = slot < self.slots - 1 or self.follows(value, EDGE)
        return may_start and may_end

    def clash(self, y: Sequence[int], slot: int) -> str | None:
        value = y[slot]
        before = y[slot - 1] if slot else EDGE
        if before != UNSET and not self.follows(before, value):
            place = f"follow {self.names[before]}" if slot else "come first"
            return f"is {self.names[value]}, which cannot {place}"
        if slot == self.slots - 1 and not self.follows(value, EDGE):
            return f"is {self.names[value]}, which cannot come last"
        return None

    def fault(self, y: Structure) -> str | None:
        legal = all(map(self.follows, (EDGE, *y), (*y, EDGE)))
        return None if legal else super().fault(y)

    def links(self, allowed: Allowed, meter: Meter) -> Iterator[Link]:
        for slot in range(1, self.slots):
            meter.charge(len(allowed[slot - 1]) * len(allowed[slot]))
            if not all(self.follows(a, b) for a in allowed[slot - 1] for b in allowed[slot]):
                yield from ring([slot - 1, slot])

    def inside(self, items: Sequence[Mapping[int, S]], one: S, bits: int, meter: Meter) -> list[S]:
        """Viterbi's recurrence."""
        row = {EDGE: one}
        for options in items:
            meter.charge(len(row) * len(options), bits)
            ways = {v: [x for old, x in row.items() if self.follows(old, v)] for v in options}
            row = {v: total(some) * options[v] for v, some in ways.items() if some}
        return [x for value, x in row.items() if self.follows(value, EDGE)]


class Multilabel(Chain):
    slot_word, allows_spaces = "label", True
    always_free = True

    def __init__(self, name: str, size: int, labels: Sequence[str]) -> None:
        super().__init__(name, size, labels)
        require(len(labels) in (0, size), f"multilabel of size {size} needs {size} labels, or none")
        self.define(size, "01")

    def follows(self, before: int, value: int) -> bool:
        return True

    def items(self, y: Structure) -> frozenset[object]:
        return frozenset(slot for slot, bit in enumerate(y) if bit)


class Tagging(Chain):
    """Each value stands for a tag, and the tags mark mentions."""

    def tag(self, value: int) -> tuple[str, str]:
        """Its prefix and its type."""
        raise NotImplementedError

    def items(self, y: Structure) -> frozenset[Mention]:
        mentions: list[Mention] = []
        for slot, (prefix, label) in enumerate(map(self.tag, y)):
            if prefix in "BS":
                mentions.append((label, slot, slot))
            elif prefix in "IE":
                mentions[-1] = label, mentions[-1][1], slot
        return frozenset(mentions)


class Tags(Tagging):
    """`bio` and `bioes`. The edges of the sentence behave as O."""

    def __init__(self, name: str, size: int, labels: Sequence[str]) -> None:
        super().__init__(name, size, labels)
        self.closed = name == "bioes"  # a mention must be closed by E
        self.prefixes = "BIES" if self.closed else "BI"
        tags = [(prefix, label) for label in labels or [""] for prefix in self.prefixes]
        tags.append(("O", ""))
        self.tags = dict(enumerate(tags)) | {EDGE: ("O", "")}
        self.define(size, [f"{prefix}-{label}" if label else prefix for prefix, label in tags])

    def follows(self, before: int, value: int) -> bool:
        (old, old_label), (new, new_label) = self.tags[before], self.tags[value]
        if new in "IE":
            return old in "BI" and old_label == new_label
        return not (self.closed and old in "BI")

    def tag(self, value: int) -> tuple[str, str]:
        return self.tags[value]


class Bigrams(Tagging):
    """BIO tags, where a word's value is (previous tag, tag), named `B>I`; `^` is the start."""

    def __init__(self, name: str, size: int, labels: Sequence[str]) -> None:
        super().__init__(name, size, labels)
        self.unigrams = bio = Tags("bio", size, labels)
        tags = range(len(bio.names))
        at_most(len(tags) ** 2, limits.MAX_VALUES, "pairs of tags")
        self.pairs = [(old, new) for old in (EDGE, *tags) for new in tags if bio.follows(old, new)]
        self._pair_numbers = {pair: value for value, pair in enumerate(self.pairs)}
        names = [f"{'^' if a == EDGE else bio.names[a]}>{bio.names[b]}" for a, b in self.pairs]
        self.define(size, names)

    def follows(self, before: int, value: int) -> bool:
        previous = EDGE if before == EDGE else self.pairs[before][1]
        return value == EDGE or self.pairs[value][0] == previous

    def takes(self, slot: int, value: int) -> bool:
        previous = self.pairs[value][0]
        if slot == 0 or previous == EDGE:
            return slot == 0 and previous == EDGE
        return self.unigrams.takes(slot - 1, previous)

    def tag(self, value: int) -> tuple[str, str]:
        return self.unigrams.tag(self.pairs[value][1])

    def spell(self, y: Structure) -> str:
        if self.fault(y):  # a greedy decoder's pairs need not agree
            return super().spell(y)
        return self.unigrams.spell(tuple(self.pairs[value][1] for value in y))

    def read(self, spelling: str) -> Structure:
        tags = self.unigrams.read(spelling)
        if reason := self.unigrams.fault(tags):
            raise InputError(reason)
        return tuple(self._pair_numbers[pair] for pair in zip((EDGE, *tags), tags, strict=False))

"""The dual of the best-tree problem, and a count of the trees that meet its bound.

A tree enters every set of words at least once. So if each arc is boosted by a factor above 1 for
every listed set that it enters, a tree's score times all the factors is at most the product of
each word's best boosted arc. It is equal just if the tree uses only such *tight* arcs and enters
each set once. A single-root tree has one root arc, so those arcs may take any common factor.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from ...base import Meter, Rational, bit_size, fields, require
from ...spaces import Structure
from ...spaces.trees import Trees
from .weights import NEUTRAL, Choices, Score, times

Leading = tuple[int, Rational]  # the term count · ε^entries of least degree
TightArcs = Sequence[Mapping[int, Leading]]  # for each word, by head


class Dual(NamedTuple):
    sets: Sequence[tuple[Sequence[int], Score]]
    root: Score


def _score(value: object) -> Score:
    product, total = fields.array(value, "a factor", 2)
    return fields.positive(product, "a factor"), fields.integer(total, "a factor")


def read_dual(space: Trees, evidence: fields.Json, meter: Meter) -> Dual:
    sets: list[tuple[Sequence[int], Score]] = []
    for entry in fields.array(evidence.get("sets", []), "sets"):
        item = fields.record(entry, "a set", ("words", "factor"))
        listed = fields.array(item["words"], "words")
        meter.charge(8 + len(listed), len(sets))  # for setting the words' bits
        words = [fields.index(x, "a word", 1, space.size + 1) for x in listed]
        factor = _score(item["factor"])
        require(words and factor > NEUTRAL, "a set needs a word, and a factor above 1")
        sets.append((words, factor))
    require(space.single_root or "root" not in evidence, "only a single root may take a factor")
    return Dual(sets, _score(evidence["root"]) if "root" in evidence else NEUTRAL)


def tight_arcs(space: Trees, choices: Choices, dual: Dual, meter: Meter) -> list[dict[int, int]]:
    """For each word its tight heads with their entries.

    An arc's entries count the sets that it enters; a single root's arc has one more.
    """
    inside = [0] * (space.size + 1)  # bit i: the word is in set i
    for i, (words, _) in enumerate(dual.sets):
        for word in words:
            inside[word] |= 1 << i
    boosts = {0: NEUTRAL}

    def boost(entered: int) -> Score:
        """The product of the factors of these sets, built up from the products already known."""
        missing = []
        while entered not in boosts:
            missing.append(entered)
            entered ^= 1 << (entered.bit_length() - 1)
        for mask in reversed(missing):
            boosts[mask] = times(boosts[entered], dual.sets[mask.bit_length() - 1][1])
            meter.charge(4, bit_size(boosts[mask]) + len(dual.sets))
            entered = mask
        return boosts[entered]

    tight = []
    for word, row in enumerate(choices, 1):
        meter.charge(4 * len(row), len(dual.sets))
        boosted = {}
        for head, (score, _) in row.items():
            entered = inside[word] & ~inside[head]
            entries = entered.bit_count()
            if head == 0 and space.single_root:
                score, entries = times(score, dual.root), entries + 1
            if entries:
                score = times(score, boost(entered))
                meter.charge(6, bit_size(score) + len(dual.sets))
            boosted[head] = score, entries
        best = max(boosted.values())[0]
        tight.append({head: entries for head, (score, entries) in boosted.items() if score == best})
    return tight


def tight_tree(space: Trees, choices: Choices, dual: Dual, y: Structure, meter: Meter) -> TightArcs:
    """Check that y meets the dual's bound. Returns the tight arcs, ready to be counted."""
    tight = tight_arcs(space, choices, dual, meter)
    fewest = len(dual.sets) + (1 if space.single_root else 0)
    entries = 0
    for value, row, heads in zip(y, choices, tight, strict=True):
        head = value // space.width
        require(head in heads and value in row[head].values, "an arc of the tree is not tight")
        entries += heads[head]
    require(entries == fewest, "the tree enters a set more than once")
    return [
        {head: (entered, len(row[head].values)) for head, entered in heads.items()}
        for row, heads in zip(choices, tight, strict=True)
    ]


def _add(a: Leading, b: Leading) -> Leading:
    return (a[0], a[1] + b[1]) if a[0] == b[0] else min(a, b)


def count_trees(arcs: TightArcs, meter: Meter) -> Rational:
    """How many trees have the fewest entries: the leading term of the Laplacian's determinant.

    Eliminating a word reroutes its arcs and never subtracts, so leading terms are enough.
    """
    heads = {word: dict(row) for word, row in enumerate(arcs, 1)}
    dependents: dict[int, set[int]] = {head: set() for head in range(len(arcs) + 1)}
    for word, row in heads.items():
        for head in row:
            dependents[head].add(word)
    count: Rational = 1
    for word in sorted(heads, key=lambda word: len(heads[word])):
        row = heads.pop(word)
        pivot = reduce(_add, row.values())
        count *= pivot[1]
        below = dependents[word] & heads.keys()
        bits = bit_size([count, *(ways for _, ways in row.values())])
        meter.charge(8 * (1 + len(below)) * len(row), bits)
        for dependent in below:
            entries, ways = heads[dependent].pop(word)
            for head, (more, share) in row.items():
                if head != dependent:
                    arc: Leading = entries + more - pivot[0], Fraction(ways * share, pivot[1])
                    old = heads[dependent].get(head)
                    heads[dependent][head] = arc if old is None else _add(old, arc)
                    dependents[head].add(dependent)
    return count

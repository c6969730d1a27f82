"""Exact scores without logarithms."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...base import Meter, Rational, bit_size
from ...distribution import Distribution
from ...spaces import Structure
from ...spaces.factored import Factored

Score = tuple[Rational, int]  # (product, sum), compared in that order; product > 0
NEUTRAL: Score = (1, 0)


def times(a: Score, b: Score) -> Score:
    return a[0] * b[0], a[1] + b[1]


class Best(NamedTuple):
    """The best way to use one head, or one tag: its score and the values that reach it."""

    score: Score
    values: Sequence[int]


Choices = Sequence[Mapping[int, Best]]  # for each slot, by `value // width`


class Weights:
    """A score for some values of each slot. The others score `default`, or are forbidden."""

    def __init__(self, table: Sequence[Mapping[int, Score]], default: Score | None = None) -> None:
        self.table = table
        self.default = default  # below every score in the table
        distinct = set().union(*(row.values() for row in table))
        products = bit_size({product for product, _ in distinct})
        sums = bit_size({total for _, total in distinct})
        self.bits = len(table) * (products - 2) // 4 + sums  # about those of a structure's score

    def scores(self, structures: Sequence[Structure], meter: Meter) -> list[Score | None]:
        """None for a structure that has a forbidden part."""
        meter.charge(len(structures) * len(self.table), self.bits)
        return [self.score(y) for y in structures]

    def score(self, y: Structure) -> Score | None:
        product: Rational = 1
        total = 0
        for row, value in zip(self.table, y, strict=True):
            score = row.get(value, self.default)
            if score is None:
                return None
            product, total = product * score[0], total + score[1]
        return product, total

    def slotwise(self) -> list[list[int]]:
        """Each slot's best values. No structure beats one that takes them all."""
        rows = []
        for row in self.table:
            if len(row) == 1:
                rows.append(list(row))
                continue
            top = max(row.values())
            rows.append([value for value, score in row.items() if score == top])
        return rows

    def choices(self, space: Factored, meter: Meter) -> Choices:
        width, rows = space.width, []
        for slot, row in enumerate(self.table):
            best: dict[int, Best] = {}
            if self.default is not None:
                meter.charge(4 * len(space.names) // width)
                for first in range(0, len(space.names), width):
                    if space.takes(slot, first):
                        best[first // width] = Best(self.default, range(first, first + width))
            for value, score in row.items():
                old = best.get(value // width)
                if old is None or score > old.score:
                    best[value // width] = Best(score, [value])
                elif score == old.score:
                    best[value // width] = Best(score, [*old.values, value])
            rows.append(best)
        return rows


def marginal_sums(p: Distribution) -> Weights:
    """⟨μ, y⟩, over all parts."""
    return Weights([{v: (1, n) for v, n in seen.items()} for seen in p.part_counts], NEUTRAL)

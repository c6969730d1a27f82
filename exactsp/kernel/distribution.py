"""Rational distributions over structures, held as integer counts."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import gcd

from .base import InputError, Meter, Rational, at_most, fields, limits, quote, require, scaled
from .base.meter import K
from .spaces import Space, Structure


class Distribution:
    def __init__(self, counts: Mapping[Structure, int]) -> None:
        divisor = gcd(*counts.values())
        self.counts = {y: counts[y] // divisor for y in sorted(counts) if counts[y]}
        self.total = sum(self.counts.values())

    def __getitem__(self, y: Structure) -> Fraction:
        return Fraction(self.counts.get(y, 0), self.total)

    @cached_property
    def modes(self) -> list[Structure]:
        top = max(self.counts.values())
        return [y for y, count in self.counts.items() if count == top]

    @cached_property
    def part_counts(self) -> list[dict[int, int]]:
        """For each slot, the observed values with their marginals times `total`."""
        slots: list[dict[int, int]] = []
        for column in zip(*self.counts, strict=True):
            if column.count(column[0]) == len(column):  # most slots are undisputed
                slots.append({column[0]: self.total})
                continue
            slots.append(dict.fromkeys(column, 0))
            for value, count in zip(column, self.counts.values(), strict=True):
                slots[-1][value] += count
        return slots

    def agreement(self, y: Iterable[int]) -> int:
        """⟨μ, y⟩, times `total`."""
        return sum([seen.get(value, 0) for seen, value in zip(self.part_counts, y, strict=True)])

    def agreements(self, structures: Collection[Structure], meter: Meter) -> dict[Structure, int]:
        meter.charge(bits=self.total.bit_length(), sums=len(structures) * len(self.part_counts))
        return {y: self.agreement(y) for y in structures}

    def mean(self, rows: Sequence[Mapping[K, Rational]], meter: Meter) -> tuple[dict[K, int], int]:
        """Σ_y p(y) · (the row of y): its non-zero numerators, and their denominator."""
        common = meter.denominator([x for row in rows for x in row.values()])
        vectors = ([(key, scaled(x, common)) for key, x in row.items()] for row in rows)
        sums = meter.combine(zip(self.counts.values(), vectors, strict=True), common.bit_length())
        return sums, common * self.total


def read_distribution(space: Space, value: object, meter: Meter) -> Distribution:
    table = fields.table(value, "the distribution")
    at_most(len(table), limits.MAX_STRUCTURES, "structures in the distribution")
    counts, common = meter.integers([fields.rational(x, "a probability") for x in table.values()])
    at_most(common.bit_length(), 4 * limits.MAX_DIGITS, "bits in the common denominator")
    require(min(counts, default=0) >= 0, "a probability is negative")
    if sum(counts) != common:
        raise InputError(f"the probabilities sum to {quote(Fraction(sum(counts), common))}, not 1")
    structures = space.parse_all(table, meter, common.bit_length())
    return Distribution(dict(zip(structures, counts, strict=True)))


def by_structure(space: Space, value: object, what: str, meter: Meter) -> dict[Structure, object]:
    """An entry for each structure, in the order of the space."""
    table = fields.table(value, what)
    require(len(table) == len(space.structures), f"{what} must have an entry for each")
    entries = dict(zip(space.parse_all(table, meter), table.values(), strict=True))
    return {y: entries[y] for y in space.structures}

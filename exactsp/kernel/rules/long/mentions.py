"""Span F1 at any length.

The expected F1 of k ≥ 1 predicted mentions is a sum over them, of

    Σ_y p(y) · 2 · [the mention is in y] / (|y| + k).

So for each k, one chart over (position, mentions left) finds its extremes on a lattice.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from fractions import Fraction
from itertools import islice
from math import lcm

from ...base import InputError, Meter
from ...distribution import Distribution
from ...outcome import Bayes, Listing
from ...product import LISTED
from ...spaces import Space, Structure
from ...spaces.chains import EDGE, Mention, Tagging
from .lattice import Lattice, maximisers
from .weights import NEUTRAL, Weights

Gains = Mapping[Mention, int]  # of each observed mention
Ways = list[tuple["Ways", int]]  # to a cell: each is a way to an earlier cell, and one value more
Open = tuple[str, int] | None  # the type and first word of a mention that may go on
Cell = tuple[Hashable, Open, int]  # a state, what is open, and the mentions still to start
Row = dict[Cell, tuple[int, Ways]]  # the best gain so far, and the ways to it


class SpanF1:
    def __init__(self, space: Space, p: Distribution, meter: Meter) -> None:
        if not isinstance(space, Tagging):
            raise InputError("it knows F1 only for tags")
        self.space, self.p, self.meter = space, p, meter
        self.sizes: Counter[int] = Counter()  # the count of truths with so many mentions
        self.holders: dict[Mention, Counter[int]] = defaultdict(
            Counter
        )  # likewise, of each mention
        meter.charge(len(p.counts) * space.slots)
        for y, count in p.counts.items():
            mentions = space.items(y)
            self.sizes[len(mentions)] += count
            for mention in mentions:
                self.holders[mention][len(mentions)] += count
        self._gains: dict[int, tuple[Gains, int]] = {}

    def gains(self, k: int) -> tuple[Gains, int]:
        """For k ≥ 1 predicted mentions, with their common denominator."""
        if k not in self._gains:
            common = lcm(*(size + k for size in self.sizes))
            bits = common.bit_length() + self.p.total.bit_length()
            self.meter.charge(len(self.sizes) + 2 * sum(map(len, self.holders.values())), bits)
            gains = {
                mention: sum(2 * count * (common // (size + k)) for size, count in held.items())
                for mention, held in self.holders.items()
            }
            self._gains[k] = gains, common * self.p.total
        return self._gains[k]

    def expected(self, z: Structure) -> Fraction:
        self.meter.charge(self.space.slots, self.p.total.bit_length())
        if not (mentions := self.space.items(z)):
            return Fraction(self.sizes[0], self.p.total)
        gains, denominator = self.gains(len(mentions))
        return Fraction(sum(gains.get(mention, 0) for mention in mentions), denominator)

    def bayes(self) -> Bayes:
        """A mention that nobody saw only lowers F1, so observed tags and O are enough."""
        space = self.space
        allowed = []
        for values, seen in zip(space.all_values(self.meter), self.p.part_counts, strict=True):
            tags = {("O", ""), *map(space.tag, seen)}
            allowed.append({value: NEUTRAL for value in values if space.tag(value) in tags})
        chart = Chart(self, maximisers(space, Weights(allowed), self.meter))
        bounds = {k: self._at_most(k) for k in chart.totals}
        best, members = Fraction(0), list[Structure]()
        for k in sorted(bounds, key=bounds.__getitem__, reverse=True):
            if bounds[k] < best:
                break
            found = chart.best(k, 1, LISTED + 1)
            if (value := self.expected(found[0])) > best:
                best, members = value, []
            if value == best:
                members += found
        listing = Listing(sorted(members)[:LISTED], len(members) <= LISTED)
        return Bayes(listing, lambda z: best - self.expected(z), 1)

    def _at_most(self, k: int) -> Fraction:
        """The F1 of the k best mentions that start at different words, even if they overlap."""
        if k == 0:
            return Fraction(self.sizes[0], self.p.total)
        gains, denominator = self.gains(k)
        by_start: dict[int, int] = {}
        for (_, first, _), gain in gains.items():
            by_start[first] = max(gain, by_start.get(first, 0))
        return Fraction(sum(sorted(by_start.values(), reverse=True)[:k]), denominator)

    def extremes(self, lattice: Lattice) -> list[Structure]:
        """Paths that include one of greatest and one of least expected F1, if there is a path."""
        chart = Chart(self, lattice)
        return [z for k in chart.totals for sign in (1, -1) for z in chart.best(k, sign, 1)]

    def extremes_of_best(self, weights: Weights) -> list[Structure]:
        return self.extremes(maximisers(self.space, weights, self.meter))


class Chart:
    """The paths of a lattice, by their number of mentions."""

    def __init__(self, f1: SpanF1, lattice: Lattice) -> None:
        self.f1, self.lattice, self.meter = f1, lattice, f1.meter
        # Bit k is set if some path from this slot and state starts k more mentions.
        self.remaining: list[Mapping[Hashable, int]] = [defaultdict(lambda: 1)]
        for layer in reversed(lattice):
            self.meter.charge(sum(map(len, layer.values())))
            row: dict[Hashable, int] = defaultdict(int)
            for state, edges in layer.items():
                for value, after in edges:
                    starts = f1.space.tag(value)[0] in "BS"
                    row[state] |= self.remaining[-1][after] << starts
            self.remaining.append(row)
        self.remaining.reverse()
        self.totals = [k for k in range(len(lattice) + 1) if self.remaining[0][EDGE] >> k & 1]

    def best(self, k: int, sign: int, most: int) -> list[Structure]:
        """Of the paths with k mentions, up to `most` that have the greatest sign · F1."""
        gains, denominator = self.f1.gains(k) if k else ({}, 1)

        def gain(mention: Open, last: int) -> int:
            return sign * gains.get((*mention, last), 0) if mention else 0

        row: Row = {(EDGE, None, k): (0, [])}
        for slot, layer in enumerate(self.lattice):
            edges = sum(len(layer[state]) for state, _, _ in row)
            self.meter.charge(8 + 3 * edges, denominator.bit_length())
            following: Row = {}
            remaining = self.remaining[slot + 1]
            for (state, mention, left), (score, ways) in row.items():
                closed = score + gain(mention, slot - 1)
                for value, after in layer[state]:
                    prefix, label = self.f1.space.tag(value)
                    if prefix in "IE":
                        cell, total = (after, mention, left), score
                    elif prefix == "O":
                        cell, total = (after, None, left), closed
                    else:
                        cell, total = (after, (label, slot), left - 1), closed
                    if cell[2] >= 0 and remaining[after] >> cell[2] & 1:
                        _offer(following, cell, total, [(ways, value)])
            row = following
        end: Row = {}
        for (_, mention, _), (score, ways) in row.items():
            _offer(end, (EDGE, None, 0), score + gain(mention, len(self.lattice) - 1), ways)
        ((_, ways),) = end.values()
        found = list(islice(_paths(ways), most))
        self.meter.charge(2 * len(found) * len(self.lattice))
        return found


def _offer(row: Row, cell: Cell, score: int, ways: Ways) -> None:
    old = row.get(cell)
    if old is None or score > old[0]:
        row[cell] = score, ways
    elif score == old[0]:
        old[1].extend(ways)


def _paths(last: Ways) -> Iterator[Structure]:
    """Depth first, from the last value. `values` holds the path so far."""
    values: list[int] = []
    pending = [(way, 0) for way in last]
    while pending:
        (earlier, value), depth = pending.pop()
        values[depth:] = [value]
        if not earlier:
            yield tuple(reversed(values))
        pending += [(way, depth + 1) for way in earlier]

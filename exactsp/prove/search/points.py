"""Where to try a quantified question: one size, a value of each parameter, and one cost."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import floor, inf
from typing import NamedTuple

from exactsp.kernel.formulas.intervals import End, Interval
from exactsp.kernel.quantifiers import Quantifiers, Sizes
from exactsp.records import Point

COSTS = 6  # the tables of `cost_table`
FURTHER = (4, 5, 10, 30)  # sizes
HALF = Fraction(1, 2)


class Region(NamedTuple):
    """What a quantified claim speaks of."""

    sizes: Sizes | None
    ranges: Mapping[str, Interval]

    @classmethod
    def of(cls, quantifiers: Quantifiers | None) -> "Region":
        return cls(quantifiers.sizes, quantifiers.parameters) if quantifiers else cls(None, {})

    def has_size(self, size: int) -> bool:
        return not self.sizes or self.sizes.least <= size <= (self.sizes.most or size)

    def holds(self, point: Point) -> bool:
        ranges = {name: Interval(End(0, x), End(0, x)) for name, x in point.values.items()}
        return self.covers(Region(Sizes(point.size, point.size), ranges))

    def covers(self, other: "Region") -> bool:
        if other.sizes and self.sizes:
            least, most = other.sizes
            if least < self.sizes.least or (most or inf) > (self.sizes.most or inf):
                return False
        return self.ranges.keys() == other.ranges.keys() and all(
            side.low <= other.ranges[name].low and other.ranges[name].high <= side.high
            for name, side in self.ranges.items()
        )


def simplest(low: End, high: End) -> Fraction:
    """The rational of least denominator, and then nearest to 0, strictly between two ends."""
    if not high.infinite and high.value <= 0:
        return -simplest(-high, -low)
    if low.infinite or low.value < 0:
        return Fraction(0)
    whole = floor(low.value)
    if high.infinite or whole + 1 < high.value:
        return Fraction(whole + 1)
    top = End(1) if low.value == whole else End(0, 1 / Fraction(low.value - whole))
    return whole + 1 / simplest(End(0, 1 / Fraction(high.value - whole)), top)


def _between(low: End, high: End, depth: int) -> list[Fraction]:
    """Those of one level of the Stern-Brocot tree."""
    middle = End(0, simplest(low, high))
    if not depth:
        return [Fraction(middle.value)]
    return _between(low, middle, depth - 1) + _between(middle, high, depth - 1)


def _towards(side: Interval, digits: int) -> list[Fraction]:
    """A value near each end, or far along where there is none."""
    low, high = side
    width = 1 if low.infinite or high.infinite else min(1, high.value - low.value)
    step, centre = Fraction(width, 10**digits), simplest(low, high)
    far = 10**digits * max(1, floor(abs(centre)))
    first = Fraction(-far) if low.infinite else low.value + step
    return [first, Fraction(far) if high.infinite else high.value - step]


def values_in(side: Interval) -> list[Fraction]:
    """In the order in which to try them."""
    ends = [Fraction(end.value) for end in side if not end.nudge]
    if len(ends) == 2 and ends[0] == ends[1]:
        return ends[:1]
    found = _between(*side, 0) + ends + _between(*side, 1)
    for digits in (1, 2, 3):
        found += _towards(side, digits) + (_between(*side, digits + 1) if digits < 3 else [])
    return list(dict.fromkeys(found))


def small_sizes(sizes: Sizes) -> list[int]:
    least, most = sizes
    wanted = [least, least + 1, least + 2, *(size for size in FURTHER if size > least + 2)]
    return [size for size in wanted if size <= (most or size)]


def cost_table(which: int, size: int) -> list[list[Fraction]]:
    """Costs in [0, 1], a row for each truth. The first table is the 0-1 cost."""

    def cost(y: int, z: int) -> Fraction | int:
        wrong, last = int(y != z), size - 1
        return (
            wrong,
            wrong * HALF if y else wrong,  # one class matters more
            Fraction(abs(y - z), max(1, last)),  # ordered classes
            Fraction(1, 3) if z == last else wrong,  # an output that rejects
            1 - wrong,
            Fraction((y + 1) * (z + 2) % 5, 4),  # no pattern
        )[which]

    return [[Fraction(cost(y, z)) for z in range(size)] for y in range(size)]


def points(sizes: Sequence[int], ranges: Mapping[str, Interval], any_cost: bool) -> Iterator[Point]:
    """All combinations, the simplest first. A step in size counts as several in a value."""
    values = [values_in(side) for side in ranges.values()]
    tables = range(COSTS) if any_cost else [None]
    lengths = [len(tables), *map(len, values)]
    ranks = [3 * i * (i + 1) // 2 for i in range(len(sizes))]
    for total in range(sum(lengths) + max(ranks, default=0)):
        for size, rank in zip(sizes, ranks, strict=True):
            for table, *places in _summing_to(total - rank, lengths):
                chosen = [listed[i] for listed, i in zip(values, places, strict=True)]
                yield Point(size, dict(zip(ranges, chosen, strict=True)), tables[table])


def _summing_to(total: int, lengths: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """A place in each of some lists."""
    if not lengths:
        yield from [()] if total == 0 else []
        return
    for first in range(min(total + 1, lengths[0])):
        yield from ((first, *rest) for rest in _summing_to(total - first, lengths[1:]))

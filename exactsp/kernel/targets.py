"""Targets: the cost of predicting z when the truth is y."""

from collections.abc import Callable, Collection
from fractions import Fraction
from functools import cache, partial
from typing import Generic, TypeVar

from .base import InputError, Meter, Rational, fields, quote
from .distribution import Distribution
from .formulas.formula import Formula
from .outcome import Bayes, Listing
from .spaces import Space, Structure, read_space

T = TypeVar("T")


class Target:
    """A subclass gives `cost`. Rules rely on a fact below only where a subclass declares it."""

    name: str
    exact_match = False  # the cost is 1 for any wrong structure, and 0 for the right one
    counts_slots = False  # the cost is the number of slots that differ
    counts_items = False  # the cost is 1 − F1, over the items of the space
    stands_for_all = False  # it is any finite set of outcomes, with any costs in [0, 1]
    symmetric = False  # a relabelling of slots and values that maps Y onto Y changes no cost

    def __init__(self, space: Space) -> None:
        self.space = space
        self.outputs = space  # what may be predicted

    def cost(self, y: Structure, z: Structure) -> Rational:
        raise InputError(f"the costs of the target {self.name} are not numbers")

    def costs(self, truths: Collection[Structure], meter: Meter) -> list[dict[int, Rational]]:
        """For each truth, the cost of each output, by its place."""
        outputs = self.outputs.structures
        meter.charge(sums=len(truths) * len(outputs) * (4 + self.space.slots))
        return [{i: self.cost(y, z) for i, z in enumerate(outputs)} for y in truths]

    def bayes(self, p: Distribution, meter: Meter) -> Bayes:
        """The outputs of least expected cost. A subclass may know a shorter way."""
        sums, scale = p.mean(self.costs(p.counts, meter), meter)
        return _least({z: sums.get(i, 0) for i, z in enumerate(self.outputs.structures)}, scale)


def _least(expected: dict[Structure, int], scale: int) -> Bayes:
    """From each structure's expected cost, times `scale` and up to a constant."""
    least = min(expected.values())
    members = [z for z, cost in expected.items() if cost == least]
    return Bayes(Listing(members), lambda z: expected[z] - least, scale)


class ZeroOne(Target):
    name = "zero-one"
    exact_match = symmetric = True

    def cost(self, y: Structure, z: Structure) -> int:
        return int(y != z)

    def bayes(self, p: Distribution, meter: Meter) -> Bayes:
        """The expected cost of z is 1 − p(z)."""
        top = p.counts[p.modes[0]]
        return Bayes(Listing(p.modes), lambda z: top - p.counts.get(z, 0), p.total)


class Hamming(Target):
    name = "hamming"
    counts_slots = symmetric = True

    def cost(self, y: Structure, z: Structure) -> int:
        return sum([a != b for a, b in zip(y, z, strict=True)])

    def bayes(self, p: Distribution, meter: Meter) -> Bayes:
        """The expected cost of z is the number of slots less ⟨μ, z⟩."""
        agreements = p.agreements(self.space.structures, meter)
        return _least({z: -x for z, x in agreements.items()}, p.total)


class F1(Target):
    """1 − F1, over the items that the space says a structure holds."""

    name, counts_items = "f1", True

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        self._items, self._ratio = cache(space.items), cache(Fraction)  # few costs are distinct

    def cost(self, y: Structure, z: Structure) -> Rational:
        gold, predicted = self._items(y), self._items(z)
        size = len(gold) + len(predicted)
        return self._ratio(size - 2 * len(gold & predicted), size) if size else 0


class Table(Target, Generic[T]):
    """A table that the claim carries. With `outputs`, it has a column for each of them.

    Otherwise the outputs are the structures, and a diagonal that is left out is 0.
    """

    name = "cost"

    def __init__(
        self,
        read: Callable[[object], T],
        space: Space,
        value: object,
        outputs: object,
        label: object,
    ) -> None:
        super().__init__(space)
        self.label = None if label is None else fields.text(label, "the name of the target")
        if outputs is not None:
            size = len(fields.array(outputs, "outputs"))
            self.outputs = read_space({"space": "multiclass", "size": size, "labels": outputs})
        truths = {space.spell(y): y for y in space.structures}
        known = {self.outputs.spell(z): z for z in self.outputs.structures}
        table = fields.record(value, "cost", (), truths)
        self.rows: dict[Structure, dict[Structure, T]] = {}
        for truth, y in truths.items():
            what = f"the cost for {quote(truth)}"
            diagonal = {truth: "0"} if outputs is None else {}
            row = fields.record(diagonal | fields.table(table.get(truth, {}), what), what, known)
            self.rows[y] = {z: read(row[key]) for key, z in known.items()}


class CostTable(Table[Fraction]):
    def __init__(
        self, space: Space, value: object, outputs: object = None, label: object = None
    ) -> None:
        super().__init__(partial(fields.rational, what="a cost"), space, value, outputs, label)

    def cost(self, y: Structure, z: Structure) -> Fraction:
        return self.rows[y][z]


class CostFormulas(Table[Formula]):
    """In a claim with parameters, a cost is a formula in them."""


class AnyCost(Target):
    name, stands_for_all = "any", True


TARGETS: dict[str, type[Target]] = {kind.name: kind for kind in (ZeroOne, Hamming, F1, CostTable)}

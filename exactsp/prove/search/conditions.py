"""The distributions that meet some linear conditions, as a cone of integer counts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import chain, combinations, islice

from exactsp import families, notation
from exactsp.kernel.base import Meter
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.facts import ABOVE, EQUAL, Fact
from exactsp.kernel.forms import ONE, unknowns
from exactsp.kernel.given import Conditions
from exactsp.kernel.spaces import Space, Structure
from exactsp.prove import Undecided
from exactsp.prove.search import padding
from exactsp.prove.search.candidates import roundings
from exactsp.prove.solvers.lp import MAX_ROWS, Program

Signature = tuple[tuple[int, int], ...]  # (condition, coefficient), without zeros
UNNAMED: Signature = ()
MAX_PAIRS = 100  # of structures that are tried as modes


class CountCone:
    """Structures with the same coefficients are alike, so counts are kept by column.

    All those that no condition names share one column, so the space is not enumerated.
    """

    def __init__(self, space: Space, facts: Sequence[Fact]) -> None:
        self.space, self.facts = space, facts
        self.constants: list[int] = []
        entries: dict[Structure, list[tuple[int, int]]] = defaultdict(list)
        for row, fact in enumerate(facts):
            named = [y for y in unknowns(fact.form) if fact.form[y]]
            numbers = [fact.form.get(ONE, 0), *(fact.form[y] for y in named)]
            constant, *coefficients = Meter().integers(numbers)[0]
            self.constants.append(constant)
            for y, x in zip(named, coefficients, strict=True):
                entries[space.read(y)].append((row, x))
        self.named = {y: tuple(entries[y]) for y in sorted(entries)}
        self.columns = list(dict.fromkeys(self.named.values()))
        if families.larger_than(space, len(self.named)):
            self.columns.append(UNNAMED)

    def column(self, y: Structure) -> Signature:
        return self.named.get(y, UNNAMED)

    def meets(self, counts: Collection[tuple[Signature, int]]) -> bool:
        total = sum([n for _, n in counts])
        values = [constant * total for constant in self.constants]
        for column, n in counts:
            for row, x in column:
                values[row] += n * x
        return all(map(Fact.allows, self.facts, values))

    @cached_property
    def _program(self) -> Program:
        """The unknowns are the counts, their total, and the slack of each inequality."""
        last = len(self.facts)  # this row says that the counts sum to the total
        counts = [{**dict(column), last: 1} for column in self.columns]
        total = {row: x for row, x in enumerate([*self.constants, -1]) if x} | {last + 1: 1}
        slacks = [{row: -1} for row, fact in enumerate(self.facts) if fact.relation != EQUAL]
        return Program(last + 2, [*counts, total, *slacks, {last + 1: -1}])

    def _cheapest(
        self, prices: Sequence[int], margins: Sequence[int]
    ) -> dict[Signature, int] | None:
        """Among counts of total 1 or more, at which each condition has its margin to spare."""
        cost = [-x for x in prices] + [0] * (len(self._program.columns) - len(prices))
        if (best := self._program.maximise(cost, [*margins, 0, 1])) is None:
            return None
        shares: dict[Signature, Fraction] = {
            self.columns[j]: x for j, x in sorted(best.x.items()) if j < len(self.columns)
        }
        return dict(zip(shares, Meter().integers(shares.values())[0], strict=True))

    def corner(self, prices: Sequence[int]) -> dict[Signature, int] | None:
        """The cheapest point of the closure, at a positive price for each column."""
        return self._cheapest(prices, [0] * len(self.facts))

    def _point(self) -> dict[Signature, int] | None:
        even = dict.fromkeys(self.columns, 1)
        if len(self.facts) + 2 > MAX_ROWS:  # too many for a linear program, but a guess may do
            for guess in chain([even], ({column: 1} for column in self.columns)):
                if self.meets(guess.items()):
                    return guess
        # Counts can be multiplied, so what can be above 0 can be 1 or more.
        margins = [int(fact.relation == ABOVE) for fact in self.facts]
        return self._cheapest(list(even.values()), margins)

    def example(self) -> Distribution | None:
        """A distribution with small counts that meets the conditions, unless there is none."""
        if (point := self._point()) is None:
            return None
        point = next((near for near in roundings(point) if self.meets(near.items())), point)
        members = {column: y for y, column in reversed(self.named.items())}
        if UNNAMED in point:
            members[UNNAMED] = next(y for y in _lazily(self.space) if y not in self.named)
        return Distribution({members[column]: n for column, n in point.items()})


def _lazily(space: Space) -> Iterator[Structure]:
    """All of Y, with repeats. Padded ones come first, since a search may meet dead ends."""
    for seed in padding.seeds(space):
        yield from (padding.pad_structure(y, seed, space) for y in seed.structures)
    meter = Meter()
    yield from space.search(list(space.all_values(meter)), meter)


def with_example(space: Space, facts: Sequence[Fact]) -> Conditions | None:
    """The conditions as a claim carries them; None if no distribution meets them."""
    if (example := CountCone(space, facts).example()) is None:
        return None
    listed = [{"form": notation.write_form_in_p(x.form), "relation": x.relation} for x in facts]
    source = {"conditions": listed, "example": notation.write_distribution(space, example)}
    return Conditions(space, source, Meter())


def with_two_modes(given: Conditions) -> Distribution | None:
    """A given distribution on which two structures tie for first, if one is found."""
    space, cone = given.space, CountCone(given.space, given.facts)
    alike: dict[Signature, list[str]] = defaultdict(list)
    for y in space.structures:
        alike[cone.column(y)].append(space.spell(y))
    spelled = [y for members in alike.values() for y in members]
    modes = [y for members in alike.values() for y in members[:2]]
    with suppress(Undecided):
        for first, second in islice(combinations(modes, 2), MAX_PAIRS):
            leads = [Fact({first: 1, y: -1}) for y in spelled if y not in (first, second)]
            level = Fact({first: 1, second: -1}, EQUAL)
            if p := CountCone(space, [*given.facts, level, *leads]).example():
                return p
    return None


def restricted(given: Conditions, seed: Space) -> Conditions | None:
    """What a distribution on the seed must meet, for it to meet `given` once it is padded."""
    space = given.space
    short: dict[object, str | int] = {ONE: ONE}
    for y in seed.structures:
        short[space.spell(padding.pad_structure(y, seed, space))] = seed.spell(y)
    facts = [
        Fact({short[key]: x for key, x in fact.form.items() if key in short}, fact.relation)
        for fact in given.facts
    ]
    return with_example(seed, facts)

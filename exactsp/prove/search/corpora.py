"""Candidates that meet what is given. Each stream ends, rather than run on and offer nothing."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, product
from math import gcd
from typing import TYPE_CHECKING

from exactsp.kernel.given import Conditions, FullSupport, Given
from exactsp.prove import Undecided
from exactsp.prove.search import candidates
from exactsp.prove.search.candidates import Candidate, Counts, Permutation, corpus_of, roundings

if TYPE_CHECKING:
    from exactsp.prove.search.conditions import Signature

PATIENCE, PATIENCE_FOR_SMALLEST = 20_000, 400_000  # corpora passed over, beyond those earned
EARNED = 4  # by each corpus that is offered
MAX_REPEATS = 300  # random draws in a row that give nothing new
CORNERS = 100
MAX_LOWERED = 12  # structures in a corpus whose counts are lowered in pairs


class Corpora:
    """All of them. A subclass says which are given, and how to draw one."""

    def __init__(self, given: Given, unique_mode: bool) -> None:
        self.size, self.unique_mode = len(given.space.structures), unique_mode
        self.generator = random.Random(0)  # so that every run tries the same

    def meets(self, corpus: Candidate) -> bool:
        return True

    def admits(self, corpus: Candidate) -> bool:
        counts = corpus[1]
        return not (self.unique_mode and counts[1:2] == counts[:1]) and self.meets(corpus)

    def lead(self, budget: int, smallest: bool) -> int:
        """How many to try in order, before any at random."""
        return budget if smallest or self.size <= 4 else max(250, budget // 10)

    def by_total(self, group: Sequence[Permutation]) -> Iterator[Candidate]:
        """At least those that are given. `group` need not keep what is given."""
        return candidates.by_total(self.size, group, self.unique_mode)

    def in_order(self, group: Sequence[Permutation], smallest: bool) -> Iterator[Candidate]:
        """By rising total and with no gaps."""
        return self.by_total(group)

    def draw(self) -> Counts:
        """Larger counts than exhaustion reaches."""
        pick = self.generator
        chosen = pick.sample(range(self.size), pick.randint(min(self.size, 3), min(self.size, 7)))
        counts = sorted((pick.randint(1, 9) for _ in chosen), reverse=True)
        counts[0] += self.unique_mode and counts[1:2] == counts[:1]
        return dict(zip(chosen, counts, strict=True))

    def at_random(self) -> Iterator[Candidate]:
        seen: set[int] = set()
        repeats = 0
        while repeats < MAX_REPEATS:
            corpus = corpus_of(self.draw())
            repeats += 1
            if hash(corpus) not in seen and self.admits(corpus):
                seen.add(hash(corpus))
                repeats = 0
                yield corpus

    def nearby(self, counts: Counts) -> Iterator[Counts]:
        """Halved, or with all counts lowered, or one or two."""
        yield {i: n // 2 for i, n in counts.items()}
        yield {i: n - 1 for i, n in counts.items()}
        for pair in dict.fromkeys(map(frozenset, product(counts, counts))):
            yield {i: n - (i in pair) for i, n in counts.items()}

    def smaller(self, corpus: Candidate) -> Iterator[Candidate]:
        """Near a failing corpus, and of a smaller total."""
        for other in map(corpus_of, self.nearby(dict(zip(*corpus, strict=True)))):
            if other[0][1:] and sum(other[1]) < sum(corpus[1]) and self.admits(other):
                yield other


class _Restricted(Corpora):
    def lead(self, budget: int, smallest: bool) -> int:
        """Small corpora may be rare or all alike, so even `smallest` wants an answer in hand."""
        return min(250, budget // 4)

    def in_order(self, group: Sequence[Permutation], smallest: bool) -> Iterator[Candidate]:
        """Until too few are admitted."""
        patience = PATIENCE_FOR_SMALLEST if smallest else PATIENCE
        for corpus in self.by_total(group):
            if self.admits(corpus):
                patience += EARNED
                yield corpus
            elif (patience := patience - 1) < 0:
                return

    def nearby(self, counts: Counts) -> Iterator[Counts]:
        halved = {i: (n + 1) // 2 for i, n in counts.items()}  # it keeps every structure
        lowered = super().nearby(counts) if len(counts) <= MAX_LOWERED else ()
        return chain(roundings(counts), [halved], lowered)

    def _few(self) -> dict[int, int]:
        """Some structures with small counts, and now and then larger ones."""
        pick = self.generator
        chosen = pick.sample(range(self.size), min(self.size, pick.randint(2, 7)))
        most = pick.choice((9, 9, 40))
        return {i: pick.randint(1, most) for i in chosen}


class WithMajority(_Restricted):
    def meets(self, corpus: Candidate) -> bool:
        return 2 * corpus[1][0] > sum(corpus[1])

    def by_total(self, group: Sequence[Permutation]) -> Iterator[Candidate]:
        def keep(counts: tuple[int, ...]) -> bool:
            return gcd(*counts) == 1 and self.meets(((), counts))

        return candidates.with_counts(self.size, group, keep)

    def draw(self) -> Counts:
        counts = self._few()
        first, *others = counts
        counts[first] = sum(counts[i] for i in others) + self.generator.choice((1, counts[first]))
        return counts


class WithFullSupport(_Restricted):
    def meets(self, corpus: Candidate) -> bool:
        return len(corpus[0]) == self.size

    def _filled(self, extra: Counts) -> Counts:
        return {i: 1 + extra.get(i, 0) for i in range(self.size)}

    def by_total(self, group: Sequence[Permutation]) -> Iterator[Candidate]:
        yield corpus_of(self._filled({}))
        for extra in candidates.with_counts(self.size, group, lambda counts: True):
            counts = self._filled(dict(zip(*extra, strict=True)))
            if gcd(*counts.values()) == 1:
                yield corpus_of(counts)

    def draw(self) -> Counts:
        # The more weight a few structures have, the less the others hide how they fail.
        weight = self.generator.choice((1, self.size, 10 * self.size))
        return self._filled({i: weight * n - 1 for i, n in self._few().items()})


class WithConditions(_Restricted):
    def __init__(self, given: Conditions, unique_mode: bool) -> None:
        from exactsp.prove.search.conditions import CountCone

        super().__init__(given, unique_mode)
        structures = given.space.structures
        self.cone = CountCone(given.space, given.facts)
        self.columns = [self.cone.column(y) for y in structures]
        self.members: dict[Signature, list[int]] = defaultdict(list)
        for i, column in enumerate(self.columns):
            self.members[column].append(i)
        known = given.example.counts
        self.example = {i: known[y] for i, y in enumerate(structures) if y in known}
        self.corners: list[dict[Signature, int]] = []
        self.draws = count()

    def meets(self, corpus: Candidate) -> bool:
        return self.cone.meets([(self.columns[i], n) for i, n in zip(*corpus, strict=True)])

    def by_total(self, group: Sequence[Permutation]) -> Iterator[Candidate]:
        rows: list[dict[int, int]] = [{} for _ in self.cone.facts]
        for i, column in enumerate(self.columns):
            for row, x in column:
                rows[row][i] = x
        sides = zip(self.cone.facts, self.cone.constants, rows, strict=True)
        conditions = {(fact.relation, x, frozenset(row.items())) for fact, x, row in sides}

        def keeps(g: Permutation) -> bool:
            return all(
                (relation, constant, frozenset((g[i], x) for i, x in row)) in conditions
                for relation, constant, row in conditions
            )

        return super().by_total(list(filter(keeps, group)))

    def _add_corner(self) -> None:
        prices = [self.generator.randint(1, 1000) for _ in self.cone.columns]
        with suppress(Undecided):  # past the limits of linear programs, those in hand must do
            if (corner := self.cone.corner(prices)) and corner not in self.corners:
                self.corners.append(corner)

    def draw(self) -> Counts:
        """A mixture of corners, which stays in the cone even if that is thin or flat."""
        pick = self.generator
        if next(self.draws) < CORNERS:
            self._add_corner()
        counts = Counter(self._mixture() if self.corners else self._few())
        if not self.meets(corpus_of(counts)):
            # On a strict boundary, any share of the example brings it inside.
            share = pick.choice((1, 10, 100)) * sum(self.example.values())
            times = max(1, share // counts.total())
            counts = Counter({i: times * n for i, n in counts.items()}) + Counter(self.example)
        return counts

    def _mixture(self) -> Counts:
        pick = self.generator
        corners = pick.choices(self.corners, k=pick.randint(1, 7))
        largest = max(sum(corner.values()) for corner in corners)
        counts: Counter[int] = Counter()
        for corner in corners:
            weight = pick.randint(1, 9) * (largest // sum(corner.values()))
            for column, n in corner.items():
                counts[pick.choice(self.members[column])] += weight * n
        return counts


def corpora_of(given: Given, unique_mode: bool) -> Corpora:
    if isinstance(given, Conditions):
        return WithConditions(given, unique_mode)
    if isinstance(given, FullSupport):
        return WithFullSupport(given, unique_mode)
    return (Corpora if given.source is None else WithMajority)(given, unique_mode)

"""Small corpora on a space, by rising total count and up to symmetry."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count
from math import gcd, lcm
from typing import TypeVar

from exactsp.families import family
from exactsp.kernel.spaces import Space, Structure

Permutation = tuple[int, ...]  # of the positions of structures in Y
Candidate = tuple[tuple[int, ...], tuple[int, ...]]  # positions in Y, and their falling counts
Counts = Mapping[int, int]  # by position in Y
K = TypeVar("K")
MAX_GROUP_CELLS = 400_000
MAX_ROUNDED = 100  # the largest total to which counts are rounded
TOTALS = (3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30, 50, 100, 1000)  # to which floats are rounded


def corpus_of(counts: Counts) -> Candidate:
    chosen = sorted((i for i in counts if counts[i]), key=lambda i: (-counts[i], i))
    divisor = gcd(*counts.values())
    return tuple(chosen), tuple(counts[i] // divisor for i in chosen)


def roundings(counts: Mapping[K, int]) -> Iterator[dict[K, int]]:
    """Counts in nearly the same proportions, by rising total."""
    total = sum(counts.values())
    for smaller in range(1, min(total, MAX_ROUNDED + 1)):
        rounded = {key: n * smaller // total for key, n in counts.items()}
        remainders = {key: n * smaller % total for key, n in counts.items()}
        largest_first = sorted(counts, key=remainders.__getitem__, reverse=True)
        for key in largest_first[: smaller - sum(rounded.values())]:
            rounded[key] += 1
        yield {key: n for key, n in rounded.items() if n}


def near(p: Sequence[float]) -> list[Candidate]:
    """The smallest first. One is the distribution itself, if its denominator is small."""
    shares = [Fraction(max(0, x)).limit_denominator(10_000) for x in p]
    exact = lcm(*(x.denominator for x in shares))
    rounded = [[round(x * total) for x in shares] for total in (*TOTALS, exact)]
    corpora = [corpus_of(dict(enumerate(counts))) for counts in sorted(rounded) if any(counts)]
    return sorted(dict.fromkeys(corpora), key=lambda corpus: sum(corpus[1]))


def symmetries(space: Space) -> list[Permutation]:
    """Relabellings that map Y onto itself: the whole group they generate, or a part of it."""
    position = {y: i for i, y in enumerate(space.structures)}

    def image(y: Structure, slots: Sequence[int], values: Sequence[int]) -> int:
        moved = sorted(zip(slots, y, strict=True))
        return position.get(tuple(values[value] for _, value in moved), -1)

    relabellings = family(space).relabellings(space)
    guesses = (tuple(image(y, *guess) for y in position) for guess in relabellings)
    generators = [g for g in guesses if -1 not in g]
    group = [tuple(position.values())]
    known = set(group)
    for element in group:
        for generator in generators:
            new = tuple([generator[i] for i in element])
            if new not in known and len(group) * len(position) < MAX_GROUP_CELLS:
                known.add(new)
                group.append(new)
    return group[1:]


def _partitions(total: int, parts: int, largest: int) -> Iterator[tuple[int, ...]]:
    if parts == 1:
        if total <= largest:
            yield (total,)
        return
    for first in range(min(largest, total - parts + 1), (total - 1) // parts, -1):
        yield from ((first, *rest) for rest in _partitions(total - first, parts - 1, first))


def _choices(
    size: int, counts: Sequence[int], chosen: tuple[int, ...], group: Sequence[Permutation]
) -> Iterator[tuple[int, ...]]:
    """The least corpus of an orbit has each structure least under the maps that fix the earlier."""
    depth = len(chosen)
    start = chosen[-1] + 1 if depth and counts[depth] == counts[depth - 1] else 0
    for i in range(start, size):
        if i not in chosen and all(g[i] >= i for g in group):
            if depth + 1 == len(counts):
                yield (*chosen, i)
            else:
                yield from _choices(size, counts, (*chosen, i), [g for g in group if g[i] == i])


def with_counts(
    size: int, group: Sequence[Permutation], keep: Callable[[tuple[int, ...]], bool]
) -> Iterator[Candidate]:
    """The corpora whose counts are kept, by rising total. Endless, if `size` > 1."""
    for total in count(1) if size > 1 else [1]:
        for parts in range(1, min(total, size) + 1):
            for counts in _partitions(total, parts, total):
                if keep(counts):
                    yield from ((chosen, counts) for chosen in _choices(size, counts, (), group))


def by_total(size: int, group: Sequence[Permutation], unique_mode: bool) -> Iterator[Candidate]:
    """A multiple of an earlier corpus is the same distribution, and is skipped."""

    def keep(counts: tuple[int, ...]) -> bool:
        return gcd(*counts) == 1 and not (unique_mode and counts[1:2] == counts[:1])

    return with_counts(size, group, keep)

"""What the prover knows of some losses, to save time. Any other gets the general methods."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import prod
from operator import getitem

from exactsp.kernel.forms import Key
from exactsp.kernel.losses import Loss
from exactsp.kernel.losses.built_in import Nll, OneVsAll, OneVsEach, Separable
from exactsp.kernel.risk import Block, Risk
from exactsp.kernel.spaces import Structure


def products(factors: Sequence[Mapping[int, int]], structures: Iterable[Structure]) -> list[int]:
    """For each structure, the product of the factors of its values. Each slot has its own."""
    return [prod(map(getitem, factors, y)) for y in structures]


def marginals(block: Block) -> dict[Key, Fraction]:
    """Of the observed parts, by name."""
    return {
        names[value]: Fraction(count, block.p.total)
        for names, seen in zip(block.parts, block.p.part_counts, strict=True)
        for value, count in seen.items()
    }


class Hints:
    normalised = False  # a shift of the scores can make each normaliser 1
    one_softmax = False  # over all of Y

    def guess(self, block: Block) -> dict[Key, Fraction] | None:
        """A u on the observed parts that may be stationary."""
        return None

    def gold_options(self, block: Block, risk: Risk) -> list[bool] | None:
        """The support of the stationary dual that p itself gives."""
        return None


class _Separable(Hints):
    normalised = True

    def guess(self, block: Block) -> dict[Key, Fraction]:
        return marginals(block)

    def gold_options(self, block: Block, risk: Risk) -> list[bool]:
        return [part in risk.rest for term in risk.terms for x in term.options for part in x]


class _Nll(Hints):
    normalised = one_softmax = True

    def guess(self, block: Block) -> dict[Key, Fraction] | None:
        # The guess is seldom right, and the first slot shows that far sooner than the full check.
        counts = [Counter(seen) for seen in block.p.part_counts]
        masses: Counter[int] = Counter()
        for y, mass in zip(block.structures, products(counts, block.structures), strict=True):
            masses[y[0]] += mass
        z = masses.total()
        fits = all(masses[value] * block.p.total == n * z for value, n in counts[0].items())
        return marginals(block) if fits else None

    def gold_options(self, block: Block, risk: Risk) -> list[bool]:
        return [y in block.p.counts for y in block.structures]


class _OneVsAll(Hints):
    def guess(self, block: Block) -> dict[Key, Fraction] | None:
        if len(block.slots) > 1 or len(marginals(block)) == 1:
            return None
        return {part: x / (1 - x) for part, x in marginals(block).items()}

    def gold_options(self, block: Block, risk: Risk) -> list[bool]:
        return [flag for y in block.structures for flag in (block.p[y] < 1, y in block.p.counts)]


class _OneVsEach(Hints):
    def guess(self, block: Block) -> dict[Key, Fraction]:
        return marginals(block)

    def gold_options(self, block: Block, risk: Risk) -> list[bool]:
        duels = OneVsEach.formula.pairings(block)
        return [x in block.p.counts for _, y, (z,) in duels for x in (y, z)]


_HINTS: dict[type[Loss], Hints] = {
    Separable: _Separable(),
    Nll: _Nll(),
    OneVsAll: _OneVsAll(),
    OneVsEach: _OneVsEach(),
}


def hints(loss: Loss) -> Hints:
    return _HINTS.get(type(loss), Hints())

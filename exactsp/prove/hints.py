"""What the formula of a built-in loss suggests about its optimum, to save time."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from operator import getitem

from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.kernel.forms import Key
from exactsp.kernel.losses import BuiltIn, Loss
from exactsp.kernel.losses.schema import Option, Schema, Shape
from exactsp.kernel.risk import Block
from exactsp.kernel.spaces import Structure

ONE_SOFTMAX = Schema(Shape.POOLED, LOG_SUM_EXP, [Option(rival=1)])
# In each term of these, the gold chooses one option, and its choices cancel −⟨w, y⟩.
CROSS_ENTROPIES = (
    ONE_SOFTMAX,
    Schema(Shape.SUMMED, LOG_SUM_EXP, [Option(), Option(rival=1)]),
    Schema(Shape.RIVALS, LOG_SUM_EXP, [Option(gold=1), Option(rival=1)]),
)


def is_one_softmax(loss: Loss) -> bool:
    """Whether it is log Σ_z exp ⟨w, z⟩ − ⟨w, y⟩."""
    return isinstance(loss, BuiltIn) and loss.formula == ONE_SOFTMAX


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


def guess(loss: Loss, block: Block) -> dict[Key, Fraction] | None:
    """A u on the observed parts that may be stationary: their marginals, or else their odds."""
    if not isinstance(loss, BuiltIn) or (is_one_softmax(loss) and not _fits_first_slot(block)):
        return None
    u = marginals(block)
    if loss.formula.shape is not Shape.SUMMED:
        return u
    return {part: x / (1 - x) for part, x in u.items()} if len(block.slots) == 1 < len(u) else None


def _fits_first_slot(block: Block) -> bool:
    """The guess is seldom right for one softmax, and this shows it sooner than the full check."""
    counts = [Counter(seen) for seen in block.p.part_counts]
    masses: Counter[int] = Counter()
    for y, mass in zip(block.structures, products(counts, block.structures), strict=True):
        masses[y[0]] += mass
    return all(
        masses[value] * block.p.total == n * masses.total() for value, n in counts[0].items()
    )


def gold_options(loss: Loss, block: Block) -> list[bool] | None:
    """The support of the stationary dual that p itself gives."""
    if not isinstance(loss, BuiltIn) or loss.formula not in CROSS_ENTROPIES:
        return None
    golds, chosen = block.p.counts, []
    for _, y, rivals in loss.formula.pairings(block):
        for z, option in product(rivals, loss.formula.options):
            scored = z if option.rival else y if option.gold else None
            chosen.append(golds.keys() != {z} if scored is None else scored in golds)
    return chosen

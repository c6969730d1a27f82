"""The losses that are made of log-sum-exps."""

from collections.abc import Iterator
from fractions import Fraction

from ..atoms import LOG_SUM_EXP
from ..base import Meter, at_most, limits
from ..distribution import Distribution
from ..risk import Block, Risk, Term
from ..spaces import Structure
from ..targets import Target
from .loss import Loss


class Separable(Loss):
    """Σ_i log Σ_v exp w_iv − ⟨w, y⟩."""

    name, atom = "separable", LOG_SUM_EXP
    fits_marginals = softmaxes_rank = ranks_by_product = token_wise = splits = True
    learns_classes = symmetric = expands = True

    def risk(self, block: Block, target: Target, meter: Meter) -> Risk:
        # A value that occurs in no structure has marginal 0 and is dropped by every optimum.
        columns = zip(*block.vectors.values(), strict=True)
        terms = [Term(Fraction(1), [(unit,) for unit in sorted(set(c))]) for c in columns]
        return Risk(terms, block.marginals)

    def masses(self, p: Distribution, meter: Meter) -> list[dict[int, int]]:
        return p.part_counts


class Nll(Loss):
    """log Σ_z exp⟨w, z⟩ − ⟨w, y⟩."""

    name, atom, readout = "nll", LOG_SUM_EXP, "probability"
    fits_marginals = softmaxes_rank = splits = True
    learns_independent = learns_classes = symmetric = expands = True

    def risk(self, block: Block, target: Target, meter: Meter) -> Risk:
        return Risk([Term(Fraction(1), list(block.vectors.values()))], block.marginals)

    def readouts(self, block: Block) -> dict[Structure, tuple[int, int]]:
        return {y: (0, j) for j, y in enumerate(block.structures)}


class OneVsAll(Loss):
    """Σ_z log(1 + exp⟨w, z⟩) − ⟨w, y⟩."""

    name, atom, readout = "one-vs-all", LOG_SUM_EXP, "probability"
    fits_marginals = softmaxes_rank = True
    learns_independent = learns_classes = symmetric = expands = True

    def risk(self, block: Block, target: Target, meter: Meter) -> Risk:
        return Risk([Term(Fraction(1), [(), z]) for z in block.vectors.values()], block.marginals)

    def readouts(self, block: Block) -> dict[Structure, tuple[int, int]]:
        return {y: (k, 1) for k, y in enumerate(block.structures)}


class OneVsEach(Loss):
    """Σ_{z ≠ y} log(exp⟨w, y⟩ + exp⟨w, z⟩) − ⟨w, y⟩."""

    name, atom, readout = "one-vs-each", LOG_SUM_EXP, "duel"
    softmaxes_rank = learns_independent = learns_classes = symmetric = expands = True

    def risk(self, block: Block, target: Target, meter: Meter) -> Risk:
        counts, vectors = block.p.counts, block.vectors
        seen, unseen = len(counts), len(vectors) - len(counts)
        at_most(
            seen * (seen - 1 + 2 * unseen),
            limits.MAX_OPTIONS,
            "options in the risk",
        )
        pairs = list(duels(block))
        weights = meter.quotients([counts[y] + counts.get(z, 0) for y, z in pairs], block.p.total)
        options = ([vectors[y], vectors[z]] for y, z in pairs)
        linear = {part: (len(vectors) - 1) * x for part, x in block.marginals.items()}
        return Risk(list(map(Term, weights, options)), linear)

    def readouts(self, block: Block) -> dict[Structure, tuple[int, int] | Fraction]:
        """Each structure's duel with the first mode."""
        mode = block.p.modes[0]
        places: dict[Structure, tuple[int, int] | Fraction] = {mode: Fraction(1, 2)}
        for k, (y, z) in enumerate(duels(block)):
            if y == mode:
                places[z] = (k, 1)
            elif z == mode:
                places[y] = (k, 0)
        return places


def duels(block: Block) -> Iterator[tuple[Structure, Structure]]:
    """Each pair {y, z} with p(y) + p(z) > 0, once."""
    seen = block.p.counts
    return ((y, z) for y in seen for z in block.structures if z > y or z not in seen)

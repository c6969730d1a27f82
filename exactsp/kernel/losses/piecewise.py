"""The losses whose minimisers are those of a sum of maxima."""

from fractions import Fraction

from ..atoms import MAXIMUM, SQUARE
from ..base import Meter, at_most, limits
from ..distribution import Distribution
from ..facts import minus
from ..forms import ONE, Form, Key, linear
from ..risk import Block, Risk, Term
from ..targets import Target
from . import expansion
from .loss import Loss


class Hinge(Loss):
    """max_z cost(y, z) + ⟨w, z⟩ − ⟨w, y⟩."""

    name, atom = "hinge", MAXIMUM
    learns_two_classes = symmetric = expands = True

    def risk(self, block: Block, target: Target, meter: Meter) -> Risk:
        p, options = block.p, list(block.vectors.values())
        at_most(len(p.counts) * len(options), limits.MAX_OPTIONS, "options in the risk")
        rows = zip(p.counts, target.costs(p.counts, meter), strict=True)
        return Risk([Term(p[y], options, [*row.values()]) for y, row in rows], block.marginals)


class WestonWatkins(Loss):
    """Σ_{z ≠ y} max(0, 1 + ⟨w, z − y⟩)."""

    name, atom = "weston-watkins", MAXIMUM
    learns_two_classes = symmetric = expands = True

    def risk(self, block: Block, target: Target, meter: Meter) -> Risk:
        p, vectors = block.p, block.vectors
        options = 2 * len(p.counts) * len(vectors)
        at_most(options, limits.MAX_OPTIONS, "options in the risk")
        terms = []
        for y in p.counts:
            weight = p[y]
            for z in vectors:
                if z != y:
                    difference = meter.combine([(1, vectors[z]), (-1, vectors[y])])
                    terms.append(Term(weight, [(), tuple(difference.items())], [0, 1]))
        return Risk(terms, {})


class Sparsemap(Loss):
    """max_{m ∈ conv Y} (⟨w, m⟩ − ‖m‖²/2) + ‖y‖²/2 − ⟨w, y⟩."""

    name, atom = "sparsemap", MAXIMUM
    fits_marginals = learns_classes = symmetric = expands = True

    def risk(self, block: Block, target: Target, meter: Meter) -> Risk:
        """w projects onto μ just if it minimises max_z ⟨w − μ, z⟩ − ⟨w, μ⟩."""
        agreements = block.p.agreements(block.structures, meter)
        offsets = meter.quotients(agreements.values(), -block.p.total)
        return Risk([Term(Fraction(1), list(block.vectors.values()), offsets)], block.marginals)

    def expansion(self, target: Target, meter: Meter) -> expansion.Expansion:
        """The first maximum is the least, over more unknowns v, of max_z ⟨w − v, z⟩ + ‖v‖²/2."""
        scores = expansion.default_scores(target.space)
        parts = dict.fromkeys(part for score in scores.values() for part in score)
        inner = [f"v{i}" for i in range(len(parts))]  # no part has such a name
        v: dict[Key, Form] = {part: {name: 1} for part, name in zip(parts, inner, strict=True)}
        options = [linear([(1, z), *((-1, v[part]) for part in z)], meter) for z in scores.values()]
        terms = [expansion.Term(1, MAXIMUM, options)]
        terms += [expansion.Term(1, SQUARE, [unknown]) for unknown in v.values()]
        weights = {k: Fraction(1, 2) if k else 1 for k in range(len(terms))}
        half_norm: Form = {ONE: Fraction(target.space.slots, 2)}
        gold = {y: (weights, minus(half_norm, score, meter)) for y, score in scores.items()}
        return expansion.Expansion(terms, [], gold, scores, inner)

    def least_risk(self, p: Distribution) -> Fraction:
        """(E‖y‖² − ‖μ‖²) / 2, as for any Fenchel-Young loss."""
        squares = sum(count**2 for seen in p.part_counts for count in seen.values())
        return Fraction(len(p.part_counts) - Fraction(squares, p.total**2), 2)

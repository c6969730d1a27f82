"""Each built-in loss: its formula, and the facts that it declares."""

from fractions import Fraction

from ..atoms import LOG_SUM_EXP, MAXIMUM, SQUARE
from ..base import Meter
from ..distribution import Distribution
from ..forms import ONE, Form, Key, linear, minus
from ..risk import Block, Risk, Term, default_scores
from ..spaces import Structure
from ..targets import Target
from .expansion import Expansion
from .schema import BuiltIn, Option, Schema, Shape


class Separable(BuiltIn):
    name, formula = "separable", Schema(Shape.SLOTS, LOG_SUM_EXP)
    fits_marginals = softmaxes_rank = ranks_by_product = token_wise = splits = True
    learns_classes = symmetric = True

    def masses(self, p: Distribution, meter: Meter) -> list[dict[int, int]]:
        return p.part_counts


class Nll(BuiltIn):
    name, formula = "nll", Schema(Shape.POOLED, LOG_SUM_EXP, [Option(rival=1)])
    readout = "probability"
    fits_marginals = fits_softmax = softmaxes_rank = splits = True
    learns_independent = learns_classes = symmetric = True

    def readouts(self, block: Block) -> dict[Structure, tuple[int, int]]:
        return {y: (0, j) for j, y in enumerate(block.structures)}


class OneVsAll(BuiltIn):
    name, formula = "one-vs-all", Schema(Shape.SUMMED, LOG_SUM_EXP, [Option(), Option(rival=1)])
    readout = "probability"
    fits_marginals = softmaxes_rank = learns_independent = learns_classes = symmetric = True

    def readouts(self, block: Block) -> dict[Structure, tuple[int, int]]:
        return {y: (k, 1) for k, y in enumerate(block.structures)}


class OneVsEach(BuiltIn):
    name, readout = "one-vs-each", "duel"
    formula = Schema(Shape.RIVALS, LOG_SUM_EXP, [Option(gold=1), Option(rival=1)])
    softmaxes_rank = learns_independent = learns_classes = symmetric = True

    def readouts(self, block: Block) -> dict[Structure, tuple[int, int] | Fraction]:
        """Each structure's duel with the first mode."""
        mode = block.p.modes[0]
        places: dict[Structure, tuple[int, int] | Fraction] = {mode: Fraction(1, 2)}
        for k, (_, y, (z,)) in enumerate(self.formula.pairings(block)):
            if y == mode:
                places[z] = (k, 1)
            elif z == mode:
                places[y] = (k, 0)
        return places


class Hinge(BuiltIn):
    name, formula = "hinge", Schema(Shape.POOLED, MAXIMUM, [Option(rival=1, cost=1)])
    learns_two_classes = symmetric = True


class WestonWatkins(BuiltIn):
    name = "weston-watkins"
    formula = Schema(Shape.RIVALS, MAXIMUM, [Option(), Option(1, -1, constant=1)], gold=0)
    learns_two_classes = symmetric = True


class Sparsemap(BuiltIn):
    """The perceptron's formula, with ⟨w, m⟩ − ‖m‖²/2 maximised over conv Y, and ‖y‖²/2 added."""

    name, formula = "sparsemap", Schema(Shape.POOLED, MAXIMUM, [Option(rival=1)])
    fits_marginals = learns_classes = symmetric = True

    def risk(self, block: Block, target: Target, meter: Meter) -> Risk:
        """w projects onto μ just if it minimises max_z ⟨w − μ, z⟩ − ⟨w, μ⟩."""
        agreements = block.p.agreements(block.structures, meter)
        offsets = zip(agreements, meter.quotients(agreements.values(), -block.p.total), strict=True)
        term = Term(1, MAXIMUM, [{**block.scores[z], ONE: offset} for z, offset in offsets])
        return super().risk(block, target, meter)._replace(terms=[term])

    def expansion(self, target: Target, meter: Meter) -> Expansion:
        """The maximum is the least, over more unknowns v, of max_z ⟨w − v, z⟩ + ‖v‖²/2."""
        scores = default_scores(target.space)
        parts = dict.fromkeys(part for score in scores.values() for part in score)
        inner = [f"v{i}" for i in range(len(parts))]  # no part has such a name
        v: dict[Key, Form] = {part: {name: 1} for part, name in zip(parts, inner, strict=True)}
        options = [linear([(1, z), *((-1, v[part]) for part in z)], meter) for z in scores.values()]
        terms = [Term(1, MAXIMUM, options), *(Term(1, SQUARE, [x]) for x in v.values())]
        weights = {k: Fraction(1, 2) if k else 1 for k in range(len(terms))}
        half_norm: Form = {ONE: Fraction(target.space.slots, 2)}
        gold = {y: (weights, minus(half_norm, score, meter)) for y, score in scores.items()}
        return Expansion(terms, [], gold, scores, inner)

    def least_risk(self, p: Distribution) -> Fraction:
        """(E‖y‖² − ‖μ‖²) / 2, as for any Fenchel-Young loss."""
        squares = sum(count**2 for seen in p.part_counts for count in seen.values())
        return Fraction(len(p.part_counts) - Fraction(squares, p.total**2), 2)


ALL = (Separable, Nll, OneVsAll, OneVsEach, Hinge, WestonWatkins, Sparsemap)

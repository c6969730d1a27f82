"""A loss: its risk, and what is known to be true of it. See docs/rules/declared-facts.md."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from ..atoms import MAXIMUM, Atom
from ..base import InputError, Json, Meter, fields, require
from ..distribution import Distribution
from ..risk import Block, Risk
from ..spaces import Structure
from ..targets import Target
from .expansion import Expansion, from_risks


class Loss:
    """A subclass gives `atom` and `risk`. Rules rely on a fact only where it is declared."""

    name: str
    atom: Atom | None = None
    scores_outputs = False  # it gives a score to each output of its target, whatever they are
    by_loss = False  # with `map`, the model predicts the structure of least loss
    expands = False  # `expansion` is the loss itself, and not just one with its minimisers

    fits_marginals = False  # the model has marginals, and they are μ at every optimum
    softmaxes_rank = False  # the softmaxes of an optimum determine which structures score highest
    readout: str | None = None  # one softmax for each rises with its score; this names it
    ranks_by_product = False  # every optimum puts first the structures of greatest Π μ
    token_wise = False  # every optimum puts first those of greatest Π `masses`, if one is positive
    # No optimum predicts a part of marginal 0, and on a product of blocks the risks add up.
    splits = False
    # Every optimum puts only modes first, for a target that is a multiple of exact match ...
    learns_independent = False  # ... if Y is linearly independent
    learns_classes = False  # ... if each part lies in one structure or in all
    learns_two_classes = False  # ... if Y has two members
    symmetric = False  # it treats alike what a symmetric target treats alike

    def risk(self, block: Block, target: Target, meter: Meter) -> Risk:
        """The expected loss. If `least_risk` is given, any risk with the same minimisers."""
        raise NotImplementedError

    def normal_form(self, block: Block, target: Target, meter: Meter) -> Risk:
        """`risk`, as every rule takes it: checked to have the shape that their arguments assume."""
        risk = self.risk(block, target, meter)
        for weight, options, offsets in risk.terms:
            require(weight > 0 and options, "a term needs a positive weight and an option")
            if self.atom is MAXIMUM:
                require(len(offsets) == len(options), "a maximum needs an offset for each option")
            else:
                require(not any(offsets), "a log-sum-exp takes no offsets")
        return risk

    def expansion(self, target: Target, meter: Meter) -> Expansion:
        """For a loss that `expands`. By default, its risk at each point mass."""
        if self.atom is None:
            raise InputError("the loss has no atom")
        space = target.space
        blocks = {y: Block.whole(space, Distribution({y: 1})) for y in space.structures}
        risks = {y: self.normal_form(block, target, meter) for y, block in blocks.items()}
        return from_risks(space, self.atom, risks)

    def masses(self, p: Distribution, meter: Meter) -> Sequence[Mapping[int, int]]:
        """For `token_wise`: each slot's optimal softmax up to a factor, without its zeros."""
        raise NotImplementedError

    def readouts(self, block: Block) -> Mapping[Structure, tuple[int, int] | Fraction]:
        """For `readout`: each structure's (term, option), or its softmax if that is a constant."""
        raise NotImplementedError

    def least_risk(self, p: Distribution) -> Fraction | None:
        """The infimum of the risk, if it is known in closed form."""
        return None


class AnyMarginal(Loss):
    """Every loss of the form Ω(w) − ⟨w, y⟩ at once. Only twins speak of it."""

    name = "any-marginal"


class CarriedLoss(Loss):
    """A user's loss. The claim holds all of it, and its name is only a label."""

    source: Json


def read_weights(value: object, terms: int) -> dict[int, Fraction]:
    """The terms that the loss for one structure uses, by number, with their weights."""
    weights: dict[int, Fraction] = {}
    for pair in fields.array(value, "terms"):
        number, weight = fields.array(pair, "a weighted term", 2)
        k = fields.index(number, "the number of a term", 0, terms)
        require(k not in weights, f"term {k} is listed twice for one structure")
        weights[k] = fields.positive(weight, "the weight of a term")
    return weights

"""A loss: its risk, and what is known to be true of it. See docs/rules/declared-facts.md."""

from collections.abc import Mapping, Sequence, Set
from fractions import Fraction

from ..atoms import Atom
from ..base import Json, Meter
from ..distribution import Distribution
from ..link import Link
from ..risk import Block, Risk
from ..spaces import Structure
from ..targets import Target
from .expansion import Expansion


class Loss:
    """Rules rely on a fact only where it is declared."""

    name: str
    atoms: Set[Atom] = frozenset()  # those that it is written in
    by_loss = False  # with `map`, the model predicts the structure of least loss
    link: Link | None = None  # with `map`, it predicts by this, and not by affine scores
    expands = False  # it has a `risk` and an `expansion`

    fits_marginals = False  # the model has marginals, and they are μ at every optimum
    fits_softmax = False  # those are the marginals of the softmax of the structures' scores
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

    def expansion(self, target: Target, meter: Meter) -> Expansion:
        raise NotImplementedError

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
    noise: Mapping[Structure, Distribution] | None = None  # what is trained on, for each truth

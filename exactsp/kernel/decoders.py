"""Decoders: what a model predicts from an optimum."""

from collections.abc import Callable
from typing import NamedTuple

from .base import Meter
from .distribution import Distribution
from .outcome import Prediction, Ranking
from .product import Product
from .spaces import Space

Decode = Callable[[Space, Distribution, Meter], Prediction]


class Decoder(NamedTuple):
    """Rules rely on a fact below only where a decoder declares it."""

    name: str
    by_score: bool = False  # it predicts the structures of highest score
    by_loss: bool = False  # it predicts those that would have the least loss as gold
    by_risk: bool = False  # it predicts the outputs of least cost under the softmax of the scores
    by_link: bool = False  # it predicts the outputs of highest score under the loss's `link`
    by_marginal_sum: bool = False  # it predicts those with the largest sum of marginals
    by_slot: bool = False  # it predicts each assignment that has a likeliest value in every slot
    symmetric: bool = False  # it treats relabelled structures alike
    # If it reads only the model's marginals: its prediction when those are a distribution's.
    decode: Decode | None = None


def _largest_sum(space: Space, p: Distribution, meter: Meter) -> Prediction:
    sums = p.agreements(space.structures, meter)
    ranking = Ranking("marginal-sum", range(space.slots), sums, sums, p.total)
    return Prediction(ranking.contenders(), rankings=[ranking])


def _slot_by_slot(space: Space, p: Distribution, meter: Meter) -> Prediction:
    """What has a likeliest value in every slot has the largest sum too."""
    outputs, best = slotwise_product(p), _largest_sum(space, p, meter)
    well_formed = [y for y in best.candidates if y in outputs]
    if len(well_formed) == outputs.count:
        return best
    return best._replace(candidates=well_formed, listing=outputs.listing(), ill_formed=True)


def slotwise_product(p: Distribution) -> Product:
    """The assignments that have a value of greatest marginal in every slot."""
    groups = []
    for slot, seen in enumerate(p.part_counts):
        top = max(seen.values())
        groups.append(([slot], [(value,) for value in sorted(seen) if seen[value] == top]))
    return Product(groups)


LEAST_LOSS = Decoder("map", by_loss=True)  # what `map` means for a loss that says so
BY_LINK = Decoder("map", by_link=True)  # likewise
DECODERS = {
    "map": Decoder("map", by_score=True, symmetric=True),
    "marginal": Decoder("marginal", by_marginal_sum=True, symmetric=True, decode=_largest_sum),
    "greedy": Decoder("greedy", by_slot=True, symmetric=True, decode=_slot_by_slot),
    "minimum-risk": Decoder("minimum-risk", by_risk=True, symmetric=True),
}
# What `minimum-risk` comes to under exact match, and where the softmax's marginals decide.
LIKELIEST = DECODERS["map"]._replace(name="minimum-risk")
CENTRAL = DECODERS["marginal"]._replace(name="minimum-risk", by_risk=True)

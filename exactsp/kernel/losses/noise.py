"""Label noise: for each true structure, the distribution of the one that is trained on."""

from ..base import Json, Meter
from ..distribution import Distribution, by_structure, read_distribution
from ..spaces import Space, Structure


def read_noise(space: Space, loss: Json, meter: Meter) -> dict[Structure, Distribution] | None:
    if "noise" not in loss:
        return None
    rows = by_structure(space, loss["noise"], "noise", meter)
    return {y: read_distribution(space, row, meter) for y, row in rows.items()}

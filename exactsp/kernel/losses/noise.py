"""Label noise: for each true structure, the distribution of the one that is trained on."""

from ..base import Json, Meter, fields, require
from ..distribution import Distribution, by_structure, read_distribution
from ..formulas.box import Box
from ..formulas.expanding import vanishes
from ..formulas.formula import Formula
from ..formulas.intervals import ZERO
from ..formulas.lower import least
from ..quantifiers import read_defined
from ..spaces import Space, Structure


def read_noise(space: Space, loss: Json, meter: Meter) -> dict[Structure, Distribution] | None:
    if "noise" not in loss:
        return None
    rows = by_structure(space, loss["noise"], "noise", meter)
    return {y: read_distribution(space, row, meter) for y, row in rows.items()}


def read_channel(space: Space, loss: Json, box: Box) -> dict[Structure, dict[Structure, Formula]]:
    """The same, with probabilities that may be formulas in the parameters. Empty without noise."""
    algebra, channel = box.algebra, {}
    rows = by_structure(space, loss["noise"], "noise", algebra.meter) if "noise" in loss else {}
    for y, row in rows.items():
        listed = fields.table(row, "a row of noise")
        chances = [read_defined(box, x) for x in listed.values()]
        require(all(least(x, box) >= ZERO for x in chances), "a probability may be negative")
        total = algebra.sum([(x, 1) for x in chances])
        require(vanishes(total - algebra.one, box), "the probabilities do not sum to 1")
        channel[y] = dict(zip(space.parse_all(listed, algebra.meter), chances, strict=True))
    return channel

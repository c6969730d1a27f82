"""What else a claim may speak of all at once: sizes, and real parameters in their ranges."""

import re
from typing import NamedTuple

from .base import Json, Meter, at_most, bit_size, fields, limits, quote, require
from .formulas.box import Box
from .formulas.formula import Algebra, Formula
from .formulas.intervals import BOTTOM, TOP, ZERO, End, Interval
from .formulas.reading import IN_CLAIMS, Parser

K, X, COST = "k", "x", "cost"  # the size, and the arguments of a loss for every size
RESERVED = re.compile(f"{K}|{X}|{COST}|r[0-9]+")
LOWS, HIGHS = {"above": 1, "at-least": 0}, {"below": -1, "at-most": 0}  # with their nudges


class Sizes(NamedTuple):
    least: int
    most: int | None


class Quantifiers:
    def __init__(self, claim: Json, meter: Meter) -> None:
        self.source = {key: claim[key] for key in ("size", "parameters") if key in claim}
        self.sizes = _read_sizes(claim["size"]) if type(claim["size"]) is dict else None
        listed = fields.table(claim.get("parameters", {}), "parameters")
        at_most(len(listed), limits.MAX_PARAMETERS, "parameters")
        self.parameters = {name: _read_range(name, value) for name, value in listed.items()}
        self.box = self.box_in(Algebra(meter))

    def box_in(self, algebra: Algebra) -> Box:
        """The size is taken for a real number, which claims more."""
        sides = dict(self.parameters)
        if self.sizes:
            least, most = self.sizes
            sides[K] = Interval(End(0, least), End(0, most) if most else TOP)
        for name, side in sides.items():
            algebra.unknown(name, positive=side.low > ZERO)
        return Box(algebra, sides)


def _read_sizes(value: Json) -> Sizes:
    given = fields.record(value, "the sizes", ["from"], ["to"])
    least = fields.index(given["from"], "the least size", 1, limits.MAX_SIZE + 1)
    most = fields.index(given["to"], "the last size", least, 2**63) if "to" in given else None
    return Sizes(least, most)


def _read_range(name: str, value: object) -> Interval:
    plain = name.isidentifier() and len(name) <= limits.MAX_NAME and not RESERVED.fullmatch(name)
    require(plain, f"a parameter cannot be named {quote(name)}")
    given = fields.record(value, "a range", (), LOWS | HIGHS)
    ends = {key: End(0, fields.rational(x, key), (LOWS | HIGHS)[key]) for key, x in given.items()}
    at_most(bit_size(end.value for end in ends.values()), limits.MAX_COORDINATE, "bits in a range")
    low = max([ends[key] for key in LOWS if key in ends], default=BOTTOM)
    high = min([ends[key] for key in HIGHS if key in ends], default=TOP)
    require(low <= high, f"the range of {quote(name)} is empty")
    return Interval(low, high)


def read_defined(box: Box, value: object) -> Formula:
    """A formula of the claim in the unknowns of the box, which must be defined on all of it."""
    read = Parser(box.algebra, IN_CLAIMS, box.unknown)
    formula = read(value)
    for each in (*read.partial, formula):
        box.enclose(each)
    return formula

"""A loss for every size:  gold(x_t) + Σ_{j≠t} rival(x_j) + Σ_j each(x_j, cost(t, j)).

On `multilabel` it is the sum of that over the labels. docs/rules/family.md says what the x_j are.
"""

from ..base import fields, require
from ..formulas.intervals import REALS, UNIT, ZERO, End, Interval
from ..formulas.lower import least
from ..quantifiers import COST, Quantifiers, X, read_defined
from .loss import CarriedLoss

FORM = "family"
SIDES = {"softmax": UNIT, "sigmoids": UNIT, "reals": REALS, "sum-zero": REALS, "pairs": REALS}


class FamilyLoss(CarriedLoss):
    def __init__(self, quantifiers: Quantifiers, value: object) -> None:
        keys = ("name", "form", "over", "scale", "gold", "rival", "each")
        self.source = source = fields.record(value, "the loss", keys, ("noise", "compared"))
        self.name = fields.text(source["name"], "the name of the loss")
        listed = fields.array(source.get("compared", []), "compared")  # a label, as the name is
        self.compared = [fields.index(size, "a size", 1, 2**63) for size in listed]
        self.over = fields.choice(source["over"], "over", SIDES)
        outer, side = quantifiers.box, SIDES[self.over]
        self.scale = read_defined(outer, source["scale"])  # of the scores
        require(least(self.scale, outer) > ZERO, "the scale of the scores must be positive")
        outer.algebra.unknown(X, positive=side is UNIT)
        box = outer.within({X: side})
        self.gold, self.rival = (read_defined(box, source[key]) for key in ("gold", "rival"))
        self.box = box.within({COST: Interval(ZERO, End(0, 1))})
        self.each = read_defined(self.box, source["each"])
        self.flip = None  # the probability of a wrong label, which is then any other alike
        if "noise" in source:
            self.flip = flip = read_defined(outer, source["noise"])
            chances = (least(x, outer) for x in (flip, outer.algebra.one - flip))
            require(min(chances) >= ZERO, "the rate of noise is not seen to lie in [0, 1]")

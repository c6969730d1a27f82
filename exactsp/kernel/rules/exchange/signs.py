"""What exchange asks of f, g and the link. Each is the sign of a formula in one unknown, x."""

from fractions import Fraction
from typing import NamedTuple

from ...base import fields, require
from ...formulas.box import Box
from ...formulas.derivative import derivative
from ...formulas.formula import LOG, MAX, Formula, nodes_in
from ...formulas.intervals import ABOVE_ZERO, BOTTOM, REALS, TOP, UNIT, ZERO, End, Interval
from ...formulas.lower import Lower, cover, lower
from ...quantifiers import X

HALF = End(0, Fraction(1, 2))
KEYS = ("floors", "limits", "falls", "strictly", "smooth", "link")


class Arrangement(NamedTuple):
    """What the x_j range over."""

    name: str
    each: Interval
    ties: Interval  # T: it holds any value at which the two greatest can meet
    limits: tuple[str, ...] = ()  # g must rise without bound as x rises, and f as x falls

    def box(self, outer: Box) -> Box:
        outer.algebra.unknown(X, positive=self.each is UNIT)
        return outer.within({X: self.each})

    def ties_among(self, most: int | None) -> Interval:
        """T, for at most so many x_j. The greatest of k probabilities is at least 1/k."""
        return Interval(End(0, Fraction(1, most)), HALF) if self is SOFTMAX and most else self.ties


SOFTMAX = Arrangement("softmax", UNIT, Interval(ABOVE_ZERO, HALF))
SIGMOIDS = Arrangement("sigmoids", UNIT, UNIT, ("f", "g"))
FREE = Arrangement("reals", REALS, REALS, ("f", "g"))
SUM_ZERO = Arrangement("sum-zero", REALS, Interval(ZERO, TOP), ("g",))
PAIRS = Arrangement("pairs", REALS, Interval(ZERO, ZERO))
ARRANGEMENTS = {each.name: each for each in (SOFTMAX, SIGMOIDS, FREE, SUM_ZERO, PAIRS)}


class Totals(NamedTuple):
    """For one truth in one contest: κ, a + b, and the sums of the a and of the b."""

    scale: Formula
    mass: Formula
    f: Formula
    g: Formula


class Signs:
    """`outer` has the unknowns that f and g may hold beside x. There are at most `most` x_j."""

    def __init__(
        self,
        over: Arrangement,
        f: Formula,
        g: Formula,
        link: Formula,
        value: object,
        outer: Box,
        most: int | None,
    ) -> None:
        self.over, self.f, self.g, self.outer = over, f, g, outer
        self.box, self.ties = over.box(outer), over.ties_among(most)
        self.x, self.functions = self.box.unknown(X), {"f": f, "g": g}
        require(over is not PAIRS or g is outer.algebra.zero, "pairs have no g")
        given = fields.record(value, "signs", KEYS)
        for formula in (f, g, link):
            self.box.require_lipschitz(formula)
        self.link, rise = link, derivative(link, X)
        self.require(rise, over.each, ABOVE_ZERO, given["link"], "the link may not rise")
        for name, floor in fields.record(given["floors"], "floors", self.functions).items():
            self._floor(name, floor)
        for name, limit in fields.record(given["limits"], "limits", over.limits).items():
            self._limit(name, limit)
        self.fall = derivative(g - f, X)  # −h′
        self.falls = self.require(self.fall, over.each, ZERO, given["falls"], "h may rise")
        failure = "h may be level where two outputs tie"
        self.strictly = self.require(self.fall, self.ties, ABOVE_ZERO, given["strictly"], failure)
        self.require_smooth(over.each if over is PAIRS else self.ties, given["smooth"])

    def require(
        self, formula: Formula, side: Interval, least: End, proof: object, no: str
    ) -> Lower:
        found = lower(formula, self.outer.within({X: side}), {}, proof)
        require(found.low >= least, no)
        return found

    def require_smooth(self, side: Interval, proof: object) -> None:
        for piece, leaf in cover(self.outer.within({X: side}), {}, proof):
            fields.record(leaf, "a leaf", ())
            for name, formula in self.functions.items():
                require(is_smooth(formula, piece), f"{name} may have a kink where outputs tie")

    def _floor(self, name: str, value: object) -> None:
        given = fields.record(value, "a floor", ("offset", "proof"))
        self.outer.enclose(offset := self.outer.read(given["offset"]))
        failure = f"{name} is not seen to be bounded below"
        self.require(self.functions[name] - offset, self.over.each, ZERO, given["proof"], failure)

    def _limit(self, name: str, value: object) -> None:
        """Towards its end, the function is at least offset + slope · what rises without bound."""
        given = fields.record(value, "a limit", ("offset", "slope", "proof"))
        offset, slope = (self.outer.read(given[key]) for key in ("offset", "slope"))
        self.outer.enclose(offset)
        require(self.outer.enclose(slope).low > ZERO, "the slope of a limit must be positive")
        tail, growth = tail_of(self.x, self.over.each, upper=name == "g")
        above, failure = self.functions[name] - offset - slope * growth, f"{name} may level off"
        self.require(above, tail, ZERO, given["proof"], failure)


def tail_of(x: Formula, side: Interval, upper: bool) -> tuple[Interval, Formula]:
    """One end of the range of x, and a logarithm that tends to +∞ there."""
    algebra = x.algebra
    if side is UNIT and upper:
        return Interval(HALF, UNIT.high), -algebra.apply(LOG, algebra.one - x)
    if side is UNIT:
        return Interval(UNIT.low, HALF), -algebra.apply(LOG, x)
    if upper:
        return Interval(End(0, 1), TOP), algebra.apply(LOG, x)
    return Interval(BOTTOM, End(0, -1)), algebra.apply(LOG, -x)


def is_smooth(formula: Formula, box: Box) -> bool:
    """Whether each maximum has one strict winner, or is 0 on its kink and has a power above 1."""
    nodes = nodes_in(formula)
    uses = [(formula, 1), *((x, n.factors.get(x, 1)) for n in nodes for x in n.arguments)]
    for node, exponent in uses:
        if node.operation == MAX and X in node.unknowns:
            *others, best = sorted(map(box.enclose, node.arguments))
            decided = all(best.low > other.high for other in others)
            if not decided and not (exponent > 1 and _is_zero_on_its_kink(node)):
                return False
    return True


def _is_zero_on_its_kink(maximum: Formula) -> bool:
    """As are max(0, t) and max(t, −t)."""
    a, b, *more = maximum.arguments
    return not more and maximum.algebra.zero in (a, b, a + b)

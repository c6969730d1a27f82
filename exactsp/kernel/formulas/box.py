"""A box gives each unknown an interval, and so each formula."""

from collections.abc import Mapping, Sequence
from functools import reduce

from ..base import InputError, Rational, at_most, bit_size, fields, limits, quote, require
from ..forms import coefficient
from .formula import (
    EXP,
    GAP,
    LOG,
    MAX,
    PRODUCT,
    SLOPE,
    SUM,
    UNKNOWN,
    Algebra,
    Formula,
    Undefined,
    nodes_in,
)
from .intervals import ABOVE_ZERO, TOP, ZERO, End, Interval, hull
from .reading import IN_EVIDENCE, Parser

PRICE, PRICE_OF_A_SERIES = 40, 160  # of an operation on intervals, whose numbers are short


class Box:
    def __init__(self, algebra: Algebra, sides: Mapping[str, Interval]) -> None:
        algebra.meter.charge(PRICE + len(sides))
        self.algebra, self.sides, self._known = algebra, sides, dict[Formula, Interval]()

    def within(self, sides: Mapping[str, Interval]) -> "Box":
        """With these sides added or replaced."""
        box = Box(self.algebra, {**self.sides, **sides})
        self.algebra.meter.charge(len(self._known), sums=len(self._known) * len(sides))
        box._known = {f: x for f, x in self._known.items() if f.unknowns.isdisjoint(sides)}
        return box

    def inside(self, name: str, value: object) -> Rational:
        """A short number in the side of this unknown."""
        x = coefficient(value, "a coordinate")
        at_most(bit_size([x]), limits.MAX_COORDINATE, "bits in a coordinate")
        require(self.sides[self.unknown(name).name].holds(x), f"{quote(name)} is outside its box")
        return x

    def halves(self, name: str, value: object) -> tuple["Box", "Box"]:
        """Up to a number, and above it."""
        x, (low, high) = self.inside(name, value), self.sides[name]
        require(End(0, x) < high, "a split must leave something above it")
        below, above = Interval(low, End(0, x)), Interval(End(0, x, 1), high)
        return self.within({name: below}), self.within({name: above})

    def unknown(self, name: str) -> Formula:
        require(name in self.sides, f"{quote(name)} is no unknown of the box")
        return self.algebra.unknown(name)

    def read(self, value: object) -> Formula:
        """A formula of the evidence."""
        return Parser(self.algebra, IN_EVIDENCE, self.unknown)(value)

    def read_point(self, value: object) -> dict[str, Rational]:
        return {name: self.inside(name, x) for name, x in fields.table(value, "a point").items()}

    def closed_at(self, value: object) -> "Box":
        """With each open low end closed, if the point lies on it. A split leaves such an end."""
        sides = {}
        for name, x in fields.table(value, "a point").items():
            low, high = self.sides[self.unknown(name).name]
            if low == End(0, coefficient(x, "a coordinate"), 1):
                sides[name] = Interval(End(0, low.value), high)
        return self.within(sides) if sides else self

    def at(self, point: Mapping[str, Rational]) -> "Box":
        return self.within({name: Interval.point(x) for name, x in point.items()})

    def enclose(self, formula: Formula) -> Interval:
        """Raises `Undefined` unless the formula is seen to be defined on the whole box."""
        if formula not in self._known:
            values = [self.enclose(x) for x in formula.arguments]
            exponents = formula.factors.values()
            series = formula.operation in (EXP, LOG) or any(abs(e) != 1 for e in exponents)
            price = PRICE_OF_A_SERIES if series else PRICE
            self.algebra.meter.charge(price * len(values), bit_size(formula.terms.values()))
            self._known[formula] = self._evaluate(formula, values)
        return self._known[formula]

    def _evaluate(self, formula: Formula, values: list[Interval]) -> Interval:
        operation = formula.operation
        if operation == UNKNOWN:
            return self.sides[self.unknown(formula.name).name]
        if operation == SUM:
            weighted = zip(values, formula.terms.values(), strict=True)
            terms = [x if n == 1 else x.scaled(n) for x, n in weighted]
            return reduce(Interval.plus, terms) if terms else Interval.point(0)
        if operation == PRODUCT:
            powers = list(map(Interval.power, values, formula.factors.values()))
            return reduce(Interval.times, powers) if powers else Interval.point(1)
        if operation in (EXP, LOG):
            return values[0].exp() if operation == EXP else values[0].log()
        if operation == GAP:
            return Interval(ZERO if values[0].log().holds(0) else ABOVE_ZERO, TOP)
        if operation == MAX:
            return Interval(max(x.low for x in values), max(x.high for x in values))
        if operation == SLOPE:
            n = len(values) // 2
            return hull(*(values[n + i] for i in self.contenders(formula.arguments[:n])))
        raise InputError(f"{operation} has no interval")

    def contenders(self, options: Sequence[Formula]) -> list[int]:
        """Options whose maximum is that of all, on this box."""
        self.algebra.meter.charge(PRICE // 4 * len(options))
        values = [self.enclose(x) for x in options]
        best = max(range(len(values)), key=lambda i: values[i])
        return [i for i, x in enumerate(values) if i == best or x.high > values[best].low]

    def require_lipschitz(self, formula: Formula) -> None:
        """Near each point. Of what is defined, only a root of 0 is not, and a slope that jumps."""
        self.enclose(formula)
        for node in nodes_in(formula):
            require(node.operation != SLOPE, "the derivative of a maximum may jump")
            for base, exponent in node.factors.items():
                if 0 < exponent < 1 and self.enclose(base).low <= ZERO:
                    raise Undefined("a root may be taken of 0, where it has no derivative")

"""Formulas in real unknowns. Building one collects like terms and like factors, and no more.

So a formula that is built equals what was written, wherever that is defined.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache

from ..base import InputError, Meter, Rational, at_most, bit_size, limits

UNKNOWN, SUM, PRODUCT, EXP, LOG, MAX = "unknown", "sum", "product", "exp", "log", "max"
LOG_SUM_EXP, SOFTMAX = "log-sum-exp", "softmax"  # of an option, and a log-sum-exp that has it
GAP = "gap"  # t − 1 − log t
SLOPE = "slope"  # of n options and their n derivatives: the derivative of a greatest one
Parts = Mapping["Formula", Rational]


class Undefined(InputError):
    """A formula may have no value somewhere."""


class Formula:
    """A sum has a weight for each argument, and a product an exponent. 1 is the empty product."""

    def __init__(
        self, algebra: "Algebra", operation: str, arguments: Sequence["Formula"], parts: Parts
    ) -> None:
        self.algebra, self.operation, self.arguments, self.name = algebra, operation, arguments, ""
        self.factors: Parts = parts if operation == PRODUCT else {self: 1}
        self.terms: Parts = parts if operation == SUM else {self: 1}
        self.unknowns: frozenset[str] = frozenset().union(*[x.unknowns for x in arguments])
        self.depth: int = 1 + max([x.depth for x in arguments], default=0)
        self.derivatives: dict[str, Formula] = {}
        self.positive: bool = operation == EXP  # at a glance
        if operation == PRODUCT or (operation == SUM and parts and min(parts.values()) > 0):
            self.positive = all(x.positive for x in arguments)

    @property
    def number(self) -> Rational | None:
        one = self.algebra.one
        return self.terms.get(one, 0) if self.terms.keys() <= {one} else None

    def __add__(self, other: "Formula") -> "Formula":
        return self.algebra.sum([(self, 1), (other, 1)])

    def __sub__(self, other: "Formula") -> "Formula":
        return self.algebra.sum([(self, 1), (other, -1)])

    def __neg__(self) -> "Formula":
        return self.algebra.sum([(self, -1)])

    def __mul__(self, other: "Formula") -> "Formula":
        return self.algebra.product([(self, 1), (other, 1)])

    def __pow__(self, exponent: Rational) -> "Formula":
        return self.algebra.product([(self, exponent)])


class Algebra:
    """It makes formulas, and those that are written alike are one object."""

    def __init__(self, meter: Meter) -> None:
        self.meter, self._made = meter, dict[object, Formula]()
        self.one, self.zero = self._make(PRODUCT, (), {}), self._make(SUM, (), {})

    def _make(self, operation: str, arguments: Sequence[Formula], parts: Parts) -> Formula:
        key = operation, frozenset(parts.items()) or arguments
        self.meter.charge(6 + 2 * len(arguments), bit_size(parts.values()))
        if key not in self._made:
            self.meter.charge(20, sums=sum([len(x.unknowns) for x in arguments]))
            self._made[key] = Formula(self, operation, arguments, parts)
            self.meter.charge(len(self._made[key].unknowns))  # for the memory
            at_most(self._made[key].depth, limits.MAX_DEPTH, "levels in a formula")
        return self._made[key]

    def unknown(self, name: str, positive: bool = False) -> Formula:
        if name not in self._made:
            x = self._made[name] = Formula(self, UNKNOWN, (), {})
            x.name, x.unknowns, x.positive = name, frozenset([name]), positive
        return self._made[name]

    def constant(self, x: Rational) -> Formula:
        return self.sum([(self.one, x)])

    def sum(self, summands: Iterable[tuple[Formula, Rational]]) -> Formula:
        terms: dict[Formula, Rational] = {}
        for formula, factor in summands:
            self.meter.charge(3 * len(formula.terms), bit_size([factor]))
            for term, weight in formula.terms.items():
                terms[term] = x = terms.get(term, 0) + factor * weight
                self.meter.charge(1, x.numerator.bit_length() + x.denominator.bit_length())
        return self._collected(SUM, terms)

    def product(self, powers: Iterable[tuple[Formula, Rational]]) -> Formula:
        weight, factors = Fraction(1), dict[Formula, Rational]()
        for base, exponent in powers:
            inner: Parts = {base: 1}
            if base is self.zero and exponent < 0:
                raise Undefined("a formula divides by 0")
            if base is self.one or (exponent.denominator == 1 and len(base.terms) <= 1):
                ((term, x),) = base.terms.items() or [(self.one, 0)]
                if x != 1:
                    self.meter.charge(6, bit_size([weight]) + abs(int(exponent)) * bit_size([x]))
                    weight *= Fraction(x) ** int(exponent)
                inner = term.factors
            self.meter.charge(3 * len(inner), bit_size([exponent, *inner.values()]))
            for factor, n in inner.items():
                factors[factor] = factors.get(factor, 0) + n * exponent
                self.meter.charge(1, factors[factor].denominator.bit_length())
        return self.sum([(self._collected(PRODUCT, factors), weight)])

    def _collected(self, operation: str, numbers: Parts) -> Formula:
        parts = {x: n.numerator if n.denominator == 1 else n for x, n in numbers.items() if n}
        if list(parts.values()) == [1]:
            return next(iter(parts))
        return self._make(operation, tuple(parts), parts)

    def apply(self, operation: str, *arguments: Formula) -> Formula:
        if operation == MAX and len(set(arguments)) == 1:
            return arguments[0]
        return self._make(operation, arguments, {})

    def like(self, formula: Formula, arguments: Sequence[Formula]) -> Formula:
        """The same operation, on other arguments."""
        if formula.operation == SUM:
            return self.sum(zip(arguments, formula.terms.values(), strict=True))
        if formula.operation == PRODUCT:
            return self.product(zip(arguments, formula.factors.values(), strict=True))
        return self.apply(formula.operation, *arguments) if arguments else formula


def bottom_up(rule: Callable[[Formula, list[Formula]], Formula]) -> Callable[[Formula], Formula]:
    """Replace each node by the rule's answer for it and its arguments' replacements."""

    @cache
    def image(formula: Formula) -> Formula:
        return rule(formula, [image(x) for x in formula.arguments])

    return image


def replacing(values: Mapping[str, Formula]) -> Callable[[Formula], Formula]:
    return bottom_up(lambda x, arguments: values.get(x.name) or x.algebra.like(x, arguments))


def nodes_in(formula: Formula) -> list[Formula]:
    found, seen = [formula], {formula}
    for node in found:
        formula.algebra.meter.charge(1 + len(node.arguments))
        found += [x for x in dict.fromkeys(node.arguments) if x not in seen]
        seen.update(node.arguments)
    return found

"""Identities, to see that two formulas are equal. Each holds wherever its left side is defined."""

from collections.abc import Sequence

from ..base import Rational
from .box import Box
from .formula import EXP, GAP, LOG, MAX, PRODUCT, SLOPE, SUM, Algebra, Formula, bottom_up


def _split(formula: Formula) -> list[tuple[Formula, Rational]]:
    """As a product of positive factors, and of one more with the exponent 1."""
    algebra = formula.algebra
    if len(formula.terms) != 1:
        return [(formula, 1)]
    ((term, weight),) = formula.terms.items()
    found = [(base, exponent) for base, exponent in term.factors.items() if base.positive]
    found.append((algebra.constant(abs(weight.numerator)), 1))
    found.append((algebra.constant(weight.denominator), -1))
    rest = algebra.product([pair for pair in term.factors.items() if not pair[0].positive])
    found.append((rest if weight > 0 else -rest, 1))
    return [pair for pair in found if pair[0] is not algebra.one]


def power(base: Formula, exponent: Rational) -> Formula:
    if exponent.denominator == 1:
        return base**exponent
    return base.algebra.product([(x, n * exponent) for x, n in _split(base)])


def exp(formula: Formula) -> Formula:
    algebra, factors = formula.algebra, []
    for term, weight in formula.terms.items():
        base = term.arguments[0] if term.operation == LOG else algebra.apply(EXP, term)
        factors.append((power(base, weight), 1))
    return algebra.product(factors)


def log(formula: Formula) -> Formula:
    algebra = formula.algebra
    return algebra.sum(
        (base.arguments[0] if base.operation == EXP else algebra.apply(LOG, base), exponent)
        for base, exponent in _split(formula)
    )


def normal(algebra: Algebra, formula: Formula, arguments: Sequence[Formula]) -> Formula:
    """The same operation on other arguments, with exps, logs and roots taken apart."""
    if formula.operation in (EXP, LOG):
        return exp(*arguments) if formula.operation == EXP else log(*arguments)
    if formula.operation == PRODUCT:
        powers = map(power, arguments, formula.factors.values())
        return algebra.product([(x, 1) for x in powers])
    return algebra.like(formula, arguments)


def least_powers(formula: Formula) -> dict[Formula, Rational]:
    """The least exponent of each factor over the terms, where one that is absent has 0."""
    rows = [term.factors for term in formula.terms]
    bases = dict.fromkeys(base for row in rows for base in row)
    formula.algebra.meter.charge(sums=len(rows) * len(bases))
    return {base: min([row.get(base, 0) for row in rows]) for base in bases}


def each_times(formula: Formula, factor: Formula) -> Formula:
    return formula.algebra.sum([(term * factor, n) for term, n in formula.terms.items()])


def factored(formula: Formula) -> tuple[Formula, Formula]:
    """A positive product, and the sum that it multiplies."""
    least = least_powers(formula).items()
    common = formula.algebra.product([pair for pair in least if pair[0].positive])
    return common, each_times(formula, common**-1)


def multiplied_out(formula: Formula) -> Formula:
    """No sum is left as a factor with an exponent of 1 or more."""
    algebra, earlier = formula.algebra, None
    while formula is not earlier:
        earlier = formula
        formula = algebra.sum([(_opened(term), n) for term, n in formula.terms.items()])
    return formula


def _opened(term: Formula) -> Formula:
    for base, exponent in term.factors.items():
        if base.operation == SUM and exponent >= 1:
            lowered = {**term.factors, base: exponent - 1}
            return each_times(base, term.algebra.product(lowered.items()))
    return term


def expanded(formula: Formula, box: Box) -> Formula:
    """It is the same on the box, where a maximum may be known to be one of its options."""

    def rule(node: Formula, arguments: list[Formula]) -> Formula:
        if node.operation in (MAX, SLOPE):
            n = len(arguments) // (2 if node.operation == SLOPE else 1)
            if len(kept := box.contenders(node.arguments[:n])) == 1:
                return arguments[-n:][kept[0]]
        if node.operation in (LOG, GAP):
            common, rest = factored(arguments[0])
            value = log(common) + log(multiplied_out(rest))
            return value if node.operation == LOG else arguments[0] - node.algebra.one - value
        return multiplied_out(normal(box.algebra, node, arguments))

    return bottom_up(rule)(formula)


def vanishes(formula: Formula, box: Box) -> bool:
    """Whether it is seen to be 0 wherever it is defined in the box."""
    rest = expanded(formula, box)
    while divisors := [(x, e) for x, e in least_powers(rest).items() if _divides(x, e)]:
        cleared = formula.algebra.product([(x, -(e // 1)) for x, e in divisors])
        rest = multiplied_out(each_times(rest, cleared))
    return rest is formula.algebra.zero


def _divides(base: Formula, exponent: Rational) -> bool:
    return base.operation == SUM and exponent < 0

"""Write a formula so that intervals see its sign: a factor, times a sum of products of facts.

A fact is a formula that intervals see to be at least 0. One linear program finds the sum.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import islice
from math import ceil, floor
from typing import NamedTuple

from exactsp.kernel.base import Rational
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.expanding import each_times, expanded, least_powers, multiplied_out
from exactsp.kernel.formulas.formula import (
    EXP,
    GAP,
    LOG,
    MAX,
    SLOPE,
    SUM,
    Formula,
    Undefined,
    bottom_up,
    nodes_in,
)
from exactsp.kernel.formulas.intervals import REALS, ZERO, Interval
from exactsp.kernel.quantifiers import X
from exactsp.prove.exchange.ratios import tidy
from exactsp.prove.work import Work

MAX_FACTORS, MAX_PRODUCTS, MAX_TERMS = 4, 1500, 60
PRICE_OF_A_TERM = 8
GOAL, STRICT = "goal", "strict"  # a column and a row of the program


class Product(NamedTuple):
    written: Formula
    opened: Formula  # the same, expanded
    strict: bool  # it is above 0
    size: int  # how hard it is to read


def factored_form(formula: Formula, box: Box, strict: bool, work: Work) -> Formula | None:
    """An equal formula that is plainly at least 0 on the box, or above 0 if `strict`."""
    formula = settled(formula, box)
    if any(node.operation == SLOPE for node in nodes_in(formula)):
        return None  # evidence cannot spell it
    common, written = _pull_out(formula, box, strict)
    factor, goal = _cleared(written, box, strict)
    common *= factor
    low = _enclosed(common * goal, box).low
    if low > ZERO or (low == ZERO and not strict):
        return common * goal
    if len(goal.terms) > MAX_TERMS:
        return None
    signed, left = _signed_factors(goal, box, strict)
    if signed.unknowns:
        rest = factored_form(left, box, strict, work)
        return rest and common * signed * rest
    facts = [fact for fact in _facts([written, goal], box) if _bears_on(fact, goal)]
    for products in _products(facts, goal, work):
        if weights := _combination(products, goal, strict, work):
            return common * box.algebra.sum((products[i].written, x) for i, x in weights.items())
    return None


def _enclosed(formula: Formula, box: Box) -> Interval:
    """Once it is multiplied out, intervals may no longer see that it is defined."""
    try:
        return box.enclose(formula)
    except Undefined:
        return REALS


def _signed_factors(goal: Formula, box: Box, strict: bool) -> tuple[Formula, Formula]:
    """As a polynomial: its factors that are plainly of the sign that is wanted, and the others."""
    whole = tidy(goal, box)
    if len(whole.terms) != 1:
        return box.algebra.one, goal
    signed = []
    for base, exponent in next(iter(whole.terms)).factors.items():
        low = _enclosed(base**exponent, box).low
        if low > ZERO or (low == ZERO and not strict):
            signed.append((base, exponent))
    common = box.algebra.product(signed)
    return common, whole * common**-1


def settled(formula: Formula, box: Box) -> Formula:
    """Each maximum that has one winner on the box, and its slope, gives way to that option's."""

    def rule(node: Formula, arguments: list[Formula]) -> Formula:
        if node.operation in (MAX, SLOPE):
            count = len(arguments) // (2 if node.operation == SLOPE else 1)
            if len(kept := box.contenders(node.arguments[:count])) == 1:
                return arguments[-count:][kept[0]]
        return box.algebra.like(node, arguments)

    return bottom_up(rule)(formula)


def _pull_out(formula: Formula, box: Box, strict: bool) -> tuple[Formula, Formula]:
    """The positive factor that all terms share, denominators included, and what it multiplies."""
    algebra, shared = box.algebra, []
    for base, exponent in least_powers(formula).items():
        low, high = _enclosed(base, box)
        if low > ZERO or high < ZERO or (low == ZERO and exponent > 0 and not strict):
            shared.append((base, exponent))
    common = algebra.product(shared)
    rest = each_times(formula, common**-1)
    return (-common, -rest) if box.enclose(common).high <= ZERO else (common, rest)


def _cleared(formula: Formula, box: Box, strict: bool) -> tuple[Formula, Formula]:
    """Expanded, without its denominators and common factors. Those come first."""
    common, rest = box.algebra.one, expanded(formula, box)
    while True:
        factor, left = _pull_out(rest, box, strict)
        if factor is box.algebra.one:
            return common, rest
        common, rest = common * factor, multiplied_out(left)


def _facts(formulas: list[Formula], box: Box) -> list[Product]:
    found: dict[Formula, Product] = {}
    for formula in formulas:
        for node in nodes_in(formula):
            for fact in _facts_about(node, box):
                try:
                    factor, opened = _cleared(fact, box, strict=True)
                    whole = expanded(fact, box)
                    pairs = [(fact, whole), (fact * factor**-1, opened)]
                    lows = [box.enclose(written).low for written, _ in pairs]
                except Undefined:
                    continue
                for (written, opened), low in zip(pairs, lows, strict=True):
                    if low >= ZERO and opened.number is None:
                        size = len(nodes_in(written))
                        found.setdefault(opened, Product(written, opened, low > ZERO, size))
    return list(found.values())


def _bears_on(fact: Product, goal: Formula) -> bool:
    """A log, an exp or a root that the goal lacks would only have to cancel."""
    present = least_powers(goal)
    only_exps = all(base.operation == EXP for base in present)  # then so would an unknown
    lacking = [base for base in least_powers(fact.opened) if base.unknowns and base not in present]
    return all(base.name and not only_exps for base in lacking)


def _facts_about(node: Formula, box: Box) -> Iterator[Formula]:
    """Candidates. Those that are not plainly at least 0 are dropped later."""
    algebra = box.algebra
    if node.operation == SUM:
        return
    for base, exponent in node.factors.items():
        if base.operation == SUM:
            yield from (base, -base)
        power = base**exponent
        low, high = _enclosed(power, box)
        if not low.infinite:
            yield power - algebra.constant(short(low.value, up=False))
        if not high.infinite:
            yield algebra.constant(short(high.value, up=True)) - power
        if low > ZERO and low.value:
            yield power
        if high < ZERO and high.value:
            yield -power
    if node.operation == EXP and node.unknowns:
        yield from (algebra.apply(GAP, node), algebra.apply(GAP, node**-1))
        for rate, moving, least in exponents(node, box):
            yield algebra.apply(EXP, rate * (moving - least)) - algebra.one
    if node.operation == LOG and node.unknowns:
        (inner,) = node.arguments
        yield from (algebra.apply(GAP, inner), algebra.apply(GAP, inner**-1))
        low, high = _enclosed(inner, box)
        if not high.infinite and high.value < 1:  # the tangent at 1 is far off, so take a nearer
            near = algebra.constant(short(high.value, up=True))
            yield algebra.apply(GAP, near * inner**-1)
            yield from _facts_about(algebra.apply(LOG, near), box)
        for term, weight in inner.terms.items():  # log(a + b) is above log a
            if inner.positive:
                yield algebra.apply(LOG, each_times(inner, term**-1))
            elif term.positive and term.unknowns and weight > 0:
                a = algebra.sum([(term, weight)])
                yield algebra.apply(LOG, algebra.one + (inner - a) * a**-1)


def exponents(node: Formula, box: Box) -> Iterator[tuple[Formula, Formula, Formula]]:
    """If it is exp(rate · moving), with x only in `moving`: those two, and a floor of that."""
    algebra, (exponent,) = box.algebra, node.arguments
    if len(exponent.terms) == 1:
        ((term, weight),) = exponent.terms.items()
        rate = algebra.product(pair for pair in term.factors.items() if X not in pair[0].unknowns)
        moving = algebra.sum([(term * rate**-1, weight)])
        low = box.enclose(moving).low
        if rate.unknowns and moving.unknowns and not low.infinite:
            yield rate, moving, algebra.constant(floor(low.value))


def short(x: Rational, up: bool, steps: int = 4) -> Rational:
    """A number of few digits on that side of x, and of its sign."""
    if x.denominator <= 1000:
        return x
    grid = steps * 2 ** max(0, x.denominator.bit_length() - x.numerator.bit_length())
    return Fraction((ceil if up else floor)(x * grid), grid)


def _products(facts: list[Product], goal: Formula, work: Work) -> Iterator[list[Product]]:
    """Those of one fact, then of two, and so on. None has much higher powers than the goal."""
    algebra, spans = goal.algebra, dict[Formula, Rational]()
    for term in [*goal.terms, *(term for fact in facts for term in fact.opened.terms)]:
        for base, exponent in term.factors.items():
            spare = int(base.operation != LOG and X in base.unknowns and term in goal.terms)
            spans[base] = max(spans.get(base, 0), max(exponent, -exponent) + spare)

    @cache
    def times(a: Formula, b: Formula) -> Formula | None:
        product = multiplied_out(a * b)
        powers = [pair for term in product.terms for pair in term.factors.items()]
        return product if all(max(n, -n) <= spans.get(x, 1) for x, n in powers) else None

    def extended(newest: list[tuple[int, Product]]) -> Iterator[tuple[int, Product]]:
        for start, a in newest:
            for i, b in enumerate(facts[start:], start):
                work.charge(PRICE_OF_A_TERM * len(a.opened.terms) * len(b.opened.terms))
                if not all(times(s, t) for s in a.opened.terms for t in b.opened.terms):
                    continue
                pairs = [(s, t) for s in a.opened.terms.items() for t in b.opened.terms.items()]
                opened = algebra.sum((times(s, t) or s, m * n) for (s, m), (t, n) in pairs)
                if opened not in found:
                    written, strict = a.written * b.written, a.strict and b.strict
                    found[opened] = Product(written, opened, strict, a.size + b.size)
                    yield i, found[opened]

    found = {algebra.one: Product(algebra.one, algebra.one, True, 1)}
    newest = [(0, found[algebra.one])]
    for _ in range(MAX_FACTORS):
        if newest := list(islice(extended(newest), MAX_PRODUCTS - len(found))):
            yield list(found.values())


def _combination(
    products: list[Product], goal: Formula, strict: bool, work: Work
) -> dict[int, Fraction] | None:
    """The weights of a short sum that is the goal. If `strict`, one of its products is."""
    from exactsp.prove.solvers.combination import Column, Cone

    columns: dict[object, Column] = {}
    for i, product in enumerate(products):
        columns[i] = Column(product.opened.terms, size=product.size)
    found = Cone(columns, work).cheapest(goal.terms)
    if found and strict and not any(products[i].strict for i in found.multipliers):
        # The strict products have a weight of 1, and make some multiple of the goal.
        for i, product in enumerate(products):
            entries = {STRICT: int(product.strict)} | dict(columns[i].entries)
            columns[i] = columns[i]._replace(entries=entries)
        columns[GOAL] = Column((-goal).terms)
        found = Cone(columns, work).cheapest({STRICT: 1})
    if found is None:
        return None
    multiple = found.multipliers.pop(GOAL, 1)
    return {i: x / multiple for i, x in found.multipliers.items()}

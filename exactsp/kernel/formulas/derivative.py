"""Derivatives. On a kink, that of a maximum is the derivative of one of its greatest options."""

from ..base import InputError
from .formula import EXP, LOG, MAX, PRODUCT, SLOPE, SUM, UNKNOWN, Formula


def derivative(formula: Formula, name: str) -> Formula:
    if name not in formula.unknowns:
        return formula.algebra.zero
    if name not in formula.derivatives:
        rates = [derivative(x, name) for x in formula.arguments]
        formula.derivatives[name] = _chain_rule(formula, rates)
    return formula.derivatives[name]


def _chain_rule(formula: Formula, rates: list[Formula]) -> Formula:
    algebra, operation = formula.algebra, formula.operation
    if operation == UNKNOWN:
        return algebra.one
    if operation == SUM:
        return algebra.like(formula, rates)
    if operation == PRODUCT:
        summands = []
        for (base, exponent), rate in zip(formula.factors.items(), rates, strict=True):
            if rate is not algebra.zero:
                lowered = {**formula.factors, base: exponent - 1}
                summands.append((algebra.product([*lowered.items(), (rate, 1)]), exponent))
        return algebra.sum(summands)
    if operation == EXP:
        return formula * rates[0]
    if operation == LOG:
        return formula.arguments[0] ** -1 * rates[0]
    if operation == MAX:
        return algebra.apply(SLOPE, *formula.arguments, *rates)
    if operation == SLOPE:  # between its jumps
        n = len(rates) // 2
        return algebra.apply(SLOPE, *formula.arguments[:n], *rates[n:])
    raise InputError(f"{operation} is not differentiated")

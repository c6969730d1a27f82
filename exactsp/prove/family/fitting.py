"""One formula in k from its values at several sizes: each number becomes a rational function."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq_mat, fmpz_poly

from exactsp.kernel.base import Rational
from exactsp.kernel.formulas.formula import EXP, LOG, SUM, UNKNOWN, Formula
from exactsp.prove.solvers.algebra import to_fmpq

Outline = tuple[str, list[Rational]]  # a formula with its numbers left out, and those numbers
Weighted = tuple[Rational, Formula]  # a rational times a product of polynomials in k


class NoFit(Exception):
    """More sizes are needed."""


def outline(formula: Formula) -> Outline:
    return _joined("+", [_weighted(*pair) for pair in formula.terms.items()])


def _weighted(term: Formula, weight: Rational) -> Outline:
    shape, numbers = _joined("*", [_raised(*pair) for pair in term.factors.items()])
    return shape, [*numbers, weight]


def _raised(base: Formula, exponent: Rational) -> Outline:
    inside = [outline(x) for x in _operands(base)]
    shape = f"{base.operation} {base.name}({','.join(x for x, _ in inside)})"
    return shape, [*(n for _, numbers in inside for n in numbers), exponent]


def _operands(base: Formula) -> Sequence[Formula]:
    return [base] if base.operation == SUM else base.arguments


def _joined(sign: str, parts: list[Outline]) -> Outline:
    parts.sort()
    return f"[{sign.join(x for x, _ in parts)}]", [n for _, numbers in parts for n in numbers]


class Interpolation:
    """Each number must be right at `spare` sizes more than it takes to determine it."""

    def __init__(self, k: Formula, sizes: Sequence[int], spare: int) -> None:
        self.k, self.algebra, self.sizes, self.spare = k, k.algebra, sizes, spare

    def formula(self, values: Sequence[Formula]) -> Formula:
        """They have one shape. Terms and factors keep the order of the first."""
        rows = [sorted(x.terms.items(), key=lambda pair: _weighted(*pair)) for x in values]
        found = {}
        for column in zip(*rows, strict=True):
            terms, weights = zip(*column, strict=True)
            weight, factor = self._number(weights)
            found[terms[0]] = factor * self._product(terms), weight
        return self.algebra.sum(found[term] for term in values[0].terms)

    def _product(self, terms: Sequence[Formula]) -> Formula:
        rows = [sorted(x.factors.items(), key=lambda pair: _raised(*pair)) for x in terms]
        algebra, found = self.algebra, {}
        for column in zip(*rows, strict=True):
            bases, exponents = zip(*column, strict=True)
            base, (weight, factor) = self._base(bases), self._number(exponents)
            exponent = algebra.sum([(factor, weight)])
            if exponent.number is None:
                power = exponent * algebra.apply(LOG, base)
                found[bases[0]] = algebra.apply(EXP, power)
            else:
                found[bases[0]] = base**exponent.number
        return algebra.product((found[base], 1) for base in terms[0].factors)

    def _base(self, bases: Sequence[Formula]) -> Formula:
        operation = bases[0].operation
        if operation == UNKNOWN:
            return self.algebra.unknown(bases[0].name)
        inside = [self.formula(x) for x in zip(*map(_operands, bases), strict=True)]
        return inside[0] if operation == SUM else self.algebra.apply(operation, *inside)

    def _number(self, values: Sequence[Rational]) -> Weighted:
        """The quotient of two polynomials whose degrees have the least sum."""
        for degrees in range(len(values) - self.spare):
            for below in range(degrees + 1):
                if found := self._quotient(values, degrees - below, below):
                    return found
        raise NoFit

    def _quotient(self, values: Sequence[Rational], above: int, below: int) -> Weighted | None:
        rows = [
            [k**n for n in range(above + 1)] + [-to_fmpq(x) * k**n for n in range(below + 1)]
            for k, x in zip(self.sizes, values, strict=True)
        ]
        kernel, dimension = fmpq_mat(rows).numer_denom()[0].nullspace()
        coefficients = [kernel[n, 0] for n in range(above + below + 2)]
        top, bottom = fmpz_poly(coefficients[: above + 1]), fmpz_poly(coefficients[above + 1 :])
        if not dimension or not all(bottom(k) for k in self.sizes):
            return None
        (above_all, ups), (below_all, downs) = top.factor(), bottom.factor()
        powers = [(self._polynomial(x), n) for x, n in ups]
        powers += [(self._polynomial(x), -n) for x, n in downs]
        return Fraction(int(above_all), int(below_all)), self.algebra.product(powers)

    def _polynomial(self, polynomial: Any) -> Formula:
        terms = [(self.k**n, int(x)) for n, x in enumerate(polynomial.coeffs())]
        return self.algebra.sum(reversed(terms))

"""Expressions as rational functions of their atoms: the unknowns, exps, logs, maxima and roots."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from sympy.polys.fields import field

from exactsp.coq import NotCovered
from exactsp.coq.signs.expressions import Expr, Region, add, apply, multiply, whole

ARITHMETIC = ("Num", "Add", "Mul", "Neg", "Inv", "Pow")
MAX_TERMS = 200
Factors = list[tuple[Expr, Fraction]]


def _nodes(e: Expr) -> Iterator[Expr]:
    """Down to the atoms."""
    if e.head in ARITHMETIC:
        for argument in e.arguments:
            yield from _nodes(argument)
    yield e


def has_no_pole(e: Expr, region: Region) -> bool:
    return not any(region.enclose(x.arguments[0]).holds(0) for x in _nodes(e) if x.head == "Inv")


def _fraction(x: Any) -> Fraction:
    return Fraction(int(x.numerator), int(x.denominator))


def _short(value: Any) -> Any:
    if len(value.numer) + len(value.denom) > MAX_TERMS:
        raise NotCovered(f"an exp or a logarithm is taken of more than {MAX_TERMS} terms")
    return value


class Field:
    """For expressions that have no pole."""

    def __init__(self, expressions: Sequence[Expr]) -> None:
        nodes = dict.fromkeys(x for e in expressions for x in _nodes(e))
        self.atoms = [x for x in nodes if x.head not in ARITHMETIC]
        self.field, *unknowns = field(sympy.symbols(f"t:{len(self.atoms) + 1}"), sympy.QQ)
        self.known: dict[Expr, Any] = dict(zip(self.atoms, unknowns, strict=False))

    def __call__(self, e: Expr) -> Any:
        if e not in self.known:
            self.known[e] = _short(self._evaluate(e))
        return self.known[e]

    def _evaluate(self, e: Expr) -> Any:
        match e.head, list(map(self, e.arguments)):
            case "Add" | "Mul", [a, b]:
                return a + b if e.head == "Add" else a * b
            case "Neg" | "Inv", [a]:
                return -a if e.head == "Neg" else 1 / a
            case "Pow", [a]:
                return reduce(lambda x, y: _short(x * y), [a] * int(e.number), self.field.one)
        return self.field(int(e.number))

    def factors(self, e: Expr) -> tuple[Fraction, Factors]:
        """A number, and irreducible polynomials with their exponents."""
        value, number, found = self(e), Fraction(1), []
        for polynomial, sign in ((value.numer, 1), (value.denom, -1)):
            content, listed = polynomial.factor_list()
            number *= _fraction(content) ** sign
            found += [(self._written(x), Fraction(sign * n)) for x, n in listed]
        return number, found

    def _written(self, polynomial: Any) -> Expr:
        terms = []
        for monomial, weight in polynomial.terms():
            powers = zip(self.atoms, monomial, strict=False)
            factors = [x if n == 1 else apply("Pow", x, number=n) for x, n in powers if n]
            terms.append(
                reduce(multiply, [whole(int(weight))] * (weight != 1 or not factors) + factors)
            )
        return reduce(add, terms)


def combination(e: Expr, basis: Sequence[Expr]) -> list[Fraction] | None:
    """Rational weights with which the basis adds up to the expression."""
    values = list(map(Field([*basis, e]), [*basis, e]))
    common = reduce(lambda a, b: a.lcm(b), [x.denom for x in values])
    columns = [x.numer * common.exquo(x.denom) for x in values]
    monomials = sorted({monomial for column in columns for monomial in column})
    reduced, pivots = sympy.Matrix([[x.get(m, 0) for x in columns] for m in monomials]).rref()
    if len(basis) in pivots:
        return None
    weights = {pivot: _fraction(reduced[row, -1]) for row, pivot in enumerate(pivots)}
    return [weights.get(i, Fraction(0)) for i in range(len(basis))]

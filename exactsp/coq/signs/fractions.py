"""Expressions as rational functions of their atoms: the unknowns, exps, logs, maxima and roots."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from math import lcm
from typing import Any

import sympy
from sympy.polys.fields import field

from exactsp.coq import NotCovered
from exactsp.coq.signs.expressions import Expr, Region, add, apply, multiply, subtract, whole
from exactsp.kernel.formulas.intervals import ZERO

ARITHMETIC = ("Num", "Add", "Mul", "Neg", "Inv", "Pow")
MAX_TERMS = 400
Factors = list[tuple[Expr, Fraction]]


def _nodes(e: Expr) -> Iterator[Expr]:
    """Down to the atoms, and into the base of a root. The inner come first."""
    if e.head in (*ARITHMETIC, "Power"):
        for argument in e.arguments:
            yield from _nodes(argument)
    yield e


def _fraction(x: Any) -> Fraction:
    return Fraction(int(x.numerator), int(x.denominator))


class Field:
    """All powers of one base are whole powers of one root."""

    def __init__(self, expressions: Sequence[Expr]) -> None:
        nodes = dict.fromkeys(x for e in expressions for x in _nodes(e))
        degrees: dict[Expr, int] = {}
        for x in nodes:
            if x.head == "Power":
                (base,) = x.arguments
                degrees[base] = lcm(degrees.get(base, 1), x.number.denominator)
        self.roots = {x: apply("Power", x, number=Fraction(1, n)) for x, n in degrees.items()}
        self.atoms = [x for x in nodes if x.head not in (*ARITHMETIC, "Power")]
        self.atoms += self.roots.values()
        self.field, *unknowns = field(sympy.symbols(f"t:{len(self.atoms) + 1}"), sympy.QQ)
        self.known: dict[Expr, Any] = dict(zip(self.atoms, unknowns, strict=False))

    def __call__(self, e: Expr) -> Any:
        if e not in self.known:
            value = self.known[e] = self._evaluate(e)
            if len(value.numer) + len(value.denom) > MAX_TERMS:
                raise NotCovered(f"a formula has over {MAX_TERMS} terms once it is multiplied out")
        return self.known[e]

    def _evaluate(self, e: Expr) -> Any:
        if e.head == "Power":
            root = self.roots[e.arguments[0]]
            return self(root) ** int(e.number / root.number)
        match e.head, list(map(self, e.arguments)):
            case "Add" | "Mul", [a, b]:
                return a + b if e.head == "Add" else a * b
            case "Neg" | "Inv", [a]:
                return -a if e.head == "Neg" else 1 / a
            case "Pow", _ if e.number:  # one factor at a time, so as to stop at the limit
                return self(multiply(e.arguments[0], e._replace(number=e.number - 1)))
            case "Pow", _:
                return self.field.one
        return self.field(int(e.number))

    def is_zero(self, e: Expr) -> bool:
        """Given that a root, to its degree, is its base."""
        value = self(e)
        for base, root in reversed(self.roots.items()):
            i, degree, above = self.atoms.index(root), root.number.denominator, value.numer
            value = self.field.zero
            for n in {monomial[i] for monomial in above}:
                times, left = divmod(n, degree)
                value += above.coeff_wrt(i, n) * self(root) ** left * self(base) ** times
        return not value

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


def is_defined(e: Expr, region: Region) -> bool:
    """Whether intervals show that no divisor is 0, and that no base of a root is negative."""
    nodes = list(_nodes(e))
    divisors = [region.enclose(x.arguments[0]) for x in nodes if x.head == "Inv"]
    bases = [region.enclose(x.arguments[0]) for x in nodes if x.head == "Power"]
    return not any(x.holds(0) for x in divisors) and all(x.low >= ZERO for x in bases)


def same(a: Expr, b: Expr, region: Region) -> bool:
    """It implies `same` of Identities.v."""
    difference = subtract(a, b)
    return a == b or (is_defined(difference, region) and Field([difference]).is_zero(difference))

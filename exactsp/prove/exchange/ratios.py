"""Numbers that depend on the parameters: rational functions of them, in lowest terms."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from math import ceil, prod
from typing import Any

from exactsp.kernel.base import Rational
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.expanding import expanded
from exactsp.kernel.formulas.formula import PRODUCT, SUM, Formula, Undefined
from exactsp.kernel.formulas.intervals import ZERO
from exactsp.prove.exchange.samples import grid, refuted, values


def tidy(formula: Formula, box: Box) -> Formula:
    """Factored and in lowest terms, as a rational function of its unknowns, logs, exps and roots.

    A factor that has one sign on the box is written so that it is positive.
    """
    formula = expanded(formula, box)
    if len(formula.terms) <= 1 and all(x.operation != SUM for x in _bases(formula)):
        return formula
    from exactsp.prove.solvers.algebra import polynomial_ring, to_fraction

    algebra, atoms = box.algebra, list(dict.fromkeys(_atoms(formula)))
    top, bottom = _quotient(formula, atoms, polynomial_ring(len(atoms)))
    shared, powers = top.gcd(bottom), list[tuple[Formula, Rational]]()
    for polynomial, side in ((top / shared, 1), (bottom / shared, -1)):
        content, factors = polynomial.factor()
        powers.append((algebra.constant(to_fraction(content)), side))
        for factor, exponent in factors:
            written = algebra.sum(
                (algebra.product(zip(atoms, map(int, degrees), strict=True)), to_fraction(weight))
                for degrees, weight in factor.to_dict().items()
            )
            if len(written.terms) > 1 and _is_negative(written, box):
                written = -written
                powers.append((-algebra.one, int(exponent)))
            powers.append((written, side * int(exponent)))
    return algebra.product(powers)


def _bases(formula: Formula) -> list[Formula]:
    return [base for term in formula.terms for base in term.factors]


def _atoms(formula: Formula) -> Iterable[Formula]:
    if formula.operation not in (SUM, PRODUCT):
        yield formula
    for term in formula.terms if formula.operation in (SUM, PRODUCT) else ():
        for base, exponent in term.factors.items():
            yield from _atoms(base)
            if exponent % 1:
                yield base ** (exponent % 1)


def _quotient(formula: Formula, atoms: list[Formula], ring: Any) -> tuple[Any, Any]:
    """Its numerator and its denominator, as polynomials in the atoms."""
    from exactsp.prove.solvers.algebra import to_fmpq

    one, variables = ring.constant(1), dict(zip(atoms, ring.gens(), strict=True))
    if formula in variables:
        return variables[formula], one
    top, bottom = ring.constant(0), one
    for term, weight in formula.terms.items():
        above, below = [one * to_fmpq(weight)], [one]
        for base, exponent in term.factors.items():
            whole, (a, b) = int(exponent // 1), _quotient(base, atoms, ring)
            if a.is_zero() and whole < 0:
                raise Undefined("a formula divides by 0")
            above.append(a**whole if whole >= 0 else b**-whole)
            below.append(b**whole if whole >= 0 else a**-whole)
            if exponent % 1:
                above.append(variables[base ** (exponent % 1)])
        a, b = prod(above), prod(below)
        shared = bottom.gcd(b)
        top, bottom = top * (b / shared) + a * (bottom / shared), bottom * (b / shared)
    return top, bottom


def _is_negative(formula: Formula, box: Box) -> bool:
    """At the first sample where it is not 0."""
    return next((x.high < ZERO for _, x in values(formula, box) if not x.holds(0)), False)


@dataclass(frozen=True)
class Ratio:
    """A tidy formula that is no rational. It is ordered by its value at one point of the box."""

    formula: Formula
    scalars: "Scalars" = field(compare=False)

    def __add__(self, other: "Scalar") -> "Scalar":
        return self.scalars.of(self.formula + self.scalars.formula(other))

    def __mul__(self, other: "Scalar") -> "Scalar":
        return self.scalars.of(self.formula * self.scalars.formula(other))

    def __radd__(self, other: Rational) -> "Scalar":
        return self + other

    def __rmul__(self, other: Rational) -> "Scalar":
        return self * other

    def __neg__(self) -> "Scalar":
        return self * -1

    def __sub__(self, other: "Scalar") -> "Scalar":
        return self + -other

    def __rsub__(self, other: Rational) -> "Scalar":
        return -self + other

    def __lt__(self, other: "Scalar") -> bool:
        return _is_negative(self.formula - self.scalars.formula(other), self.scalars.box)

    def __gt__(self, other: "Scalar") -> bool:
        return _is_negative(self.scalars.formula(other) - self.formula, self.scalars.box)


Scalar = Rational | Ratio


def divided(a: Scalar, b: Scalar) -> Scalar:
    return a * (b.scalars.of(b.formula**-1) if isinstance(b, Ratio) else 1 / Fraction(b))


class Scalars:
    """Of one box of parameters, and functions of other unknowns that have them as coefficients."""

    def __init__(self, box: Box) -> None:
        self.box, self.algebra = box, box.algebra
        self.of, self.parts = cache(self._of), cache(self._parts)

    def _of(self, formula: Formula) -> Scalar:
        formula = tidy(formula, self.box)
        return Ratio(formula, self) if formula.number is None else formula.number

    def formula(self, x: Scalar) -> Formula:
        return x.formula if isinstance(x, Ratio) else self.algebra.constant(x)

    def _parts(self, function: Formula) -> dict[Formula, Scalar]:
        """The coefficient of each term, where those that differ only in it count as one."""
        outer = self.box.sides.keys()
        if outer.isdisjoint(function.unknowns):
            return dict(function.terms)
        found = defaultdict[Formula, list[tuple[Formula, Rational]]](list)
        for term, weight in function.terms.items():
            own = [(x, n) for x, n in term.factors.items() if x.unknowns and x.unknowns <= outer]
            coefficient = self.algebra.product(own)
            rest = term * coefficient**-1
            for part, inner in self.parts(rest).items() if rest.operation == SUM else [(rest, 1)]:
                found[part].append((coefficient * self.formula(inner), weight))
        totals = {part: self.of(self.algebra.sum(some)) for part, some in found.items()}
        return {part: x for part, x in totals.items() if x}

    def sum(self, summands: Iterable[tuple[Formula, Scalar]]) -> Formula:
        """As `Algebra.sum`, with like terms collected."""
        if not self.box.sides:
            return self._joined(summands)
        return self._joined(self.parts(self._joined(summands)).items())

    def _joined(self, summands: Iterable[tuple[Formula, Scalar]]) -> Formula:
        pairs = ((x * n.formula, 1) if isinstance(n, Ratio) else (x, n) for x, n in summands)
        return self.algebra.sum(pairs)

    def ceiling(self, numbers: Iterable[Scalar]) -> Scalar | None:
        """The one that is greatest at every sample, or else a simple bound on all."""
        distinct = dict.fromkeys(numbers)
        rationals = [x for x in distinct if not isinstance(x, Ratio)]
        kept: list[Scalar] = [max(rationals)] if rationals else []
        kept += [x for x in distinct if isinstance(x, Ratio)]
        if len(kept) > 1:
            kept = self._greatest(kept)
        formulas = list(map(self.formula, kept))
        if len(kept) == 1 or all(refuted(x, self.box, ZERO) is None for x in formulas):
            return sum(kept)
        high = max(self.box.enclose(x).high for x in formulas)
        return None if high.infinite else ceil(high.value)

    def _greatest(self, numbers: list[Scalar]) -> list[Scalar]:
        """A few, of which some one is greatest at each sample."""
        formulas, winners = {x: self.formula(x) for x in numbers}, []
        for point in grid(set().union(*(x.unknowns for x in formulas.values())), self.box, 64):
            with suppress(Undefined):
                at_point = self.box.at(point)
                seen = {x: at_point.enclose(formula) for x, formula in formulas.items()}
                best = max(each.low for each in seen.values())
                winners.append([x for x in numbers if seen[x].high >= best])
        kept = []
        while winners:
            kept.append(Counter(x for some in winners for x in some).most_common(1)[0][0])
            winners = [some for some in winners if kept[-1] not in some]
        return [x for x in numbers if x in kept]

"""`same` of Identities.v, computed as it is there, so that its answer and its cost are known."""

from fractions import Fraction

from exactsp.coq.signs.expressions import Expr, Region, apply, multiply, subtract, whole
from exactsp.coq.signs.work import TO_INSERT
from exactsp.kernel.base import Rational
from exactsp.kernel.formulas.intervals import ZERO

FUEL = 1000
Monomial = tuple[Expr, ...]  # sorted, since tuples compare as expressions do in Coq
Polynomial = dict[Monomial, Rational]


def _product(m: Monomial, n: Monomial) -> Monomial:
    factors: list[Expr] = []
    for x in sorted(m + n):
        if x.head == "Power" and factors and factors[-1][:2] == x[:2]:
            x = x._replace(number=x.number + factors.pop().number)
        factors.append(x)
    return tuple(factors)


def _is_reducible(x: Expr) -> bool:
    return x.head == "Inv" or (x.head == "Power" and x.number >= 1)


class _Expansion:
    def __init__(self, region: Region) -> None:
        self.region = region

    def add_multiple(
        self, c: Rational, m: Monomial, p: Polynomial, total: Polynomial
    ) -> Polynomial:
        for n, d in p.items():
            monomial = _product(m, n)
            self.region.work.charge(TO_INSERT + len(total) * (1 + len(monomial)) // 2)
            if weight := total.pop(monomial, 0) + c * d:
                total[monomial] = weight
        return total

    def times(self, p: Polynomial, q: Polynomial) -> Polynomial:
        total: Polynomial = {}
        for m, c in p.items():
            self.add_multiple(c, m, q, total)
        return total

    def expand(self, e: Expr, inverted: bool = False) -> Polynomial:
        match e.head, e.arguments:
            case "Num", _:
                return {(): Fraction(e.number) ** (-1 if inverted else 1)} if e.number else {}
            case "Add", [a, b] if not inverted:
                return self.add_multiple(1, (), self.expand(b), self.expand(a))
            case "Mul", [a, b]:
                return self.times(self.expand(a, inverted), self.expand(b, inverted))
            case "Neg", [a]:
                return self.add_multiple(-1, (), self.expand(a, inverted), {})
            case "Inv", [a]:
                return self.expand(a, not inverted)
            case "Pow", [a]:
                base, power = self.expand(a, inverted), self.expand(whole(1))
                for _ in range(int(e.number)):
                    power = self.times(base, power)
                return power
        return {(apply("Inv", e) if inverted else e,): 1}

    def as_fraction(self, x: Expr) -> tuple[Expr, Expr] | None:
        (base,), one = x.arguments, whole(1)
        if x.head == "Inv":
            return None if self.region.enclose(base).holds(0) else (one, base)
        if x.number == 1:
            return (base, one) if self.region.enclose(base).low >= ZERO else None
        return multiply(x._replace(number=x.number - 1), base), one

    def is_null(self, p: Polynomial) -> bool:
        for _ in range(FUEL):
            x = next((x for m in sorted(p) for x in m if _is_reducible(x)), None)
            if x is None or not (fraction := self.as_fraction(x)):
                break
            above, below = map(self.expand, fraction)
            cleared: Polynomial = {}
            for m, c in p.items():
                if x in m:
                    self.add_multiple(c, m[: m.index(x)] + m[m.index(x) + 1 :], above, cleared)
                else:
                    self.add_multiple(c, m, below, cleared)
            p = cleared
        return not p


def same(a: Expr, b: Expr, region: Region) -> bool:
    expansion = _Expansion(region)
    return expansion.is_null(expansion.expand(subtract(a, b)))

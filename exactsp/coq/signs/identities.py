"""The steps of Identities.v that give two equal expressions the same atoms."""

from fractions import Fraction
from functools import reduce

import sympy

from exactsp.coq import NotCovered
from exactsp.coq.signs.expressions import (
    MAX_POWER,
    Expr,
    Region,
    add,
    apply,
    multiply,
    ratio,
    subtract,
    whole,
)
from exactsp.coq.signs.fractions import ARITHMETIC, Factors, Field, combination, has_no_pole
from exactsp.coq.signs.polynomials import same
from exactsp.coq.signs.work import Work
from exactsp.coq.text import listed, rational

LARGEST_PRIME = 2**12  # that is sought in a number under a logarithm


def _to_the(base: Expr, exponent: Fraction) -> Expr:
    power = apply("Pow" if exponent.denominator == 1 else "Power", base, number=abs(exponent))
    return apply("Inv", power) if exponent < 0 else power


def _log_of(base: Expr) -> Expr:
    return base.arguments[0] if base.head == "Exp" else apply("Ln", base)


def _product_of(factors: Factors) -> Expr:
    return reduce(lambda rest, x: multiply(_to_the(*x), rest), reversed(factors), whole(1))


def _logs_of(factors: Factors) -> Expr:
    terms = [multiply(ratio(exponent), _log_of(base)) for base, exponent in factors]
    return reduce(lambda rest, term: add(term, rest), reversed(terms), whole(0))


def _by_factors(factors: Factors) -> str:
    return f"Factors {listed(f'({base}, {rational(n)})' for base, n in factors)}"


class Steps:
    """An atom is kept unless it can be written in those that were kept before it."""

    def __init__(self, region: Region) -> None:
        self.region, self.steps = region, list[str]()
        self.kept: list[Expr] = []
        self.known: dict[Expr, Expr] = {}

    def normal(self, e: Expr) -> Expr:
        e = e._replace(arguments=tuple(map(self.normal, e.arguments)))
        if e.head in (*ARITHMETIC, "Var"):
            return e
        if e not in self.known:
            step, outcome = self._step(e) or self._like(e)
            self.known[e] = self.normal(outcome)
            if outcome != e:
                self.steps.insert(0, f"({e}, {step})")
        return self.known[e]

    def _step(self, e: Expr) -> tuple[str, Expr] | None:
        region = self.region
        match e.head, e.arguments:
            case "Gap", [a]:
                return "Unfold", subtract(subtract(a, whole(1)), apply("Ln", a))
            case "Power", [a] if region.is_positive(a):
                self.normal(log := apply("Ln", a))
                if a not in self._bases():  # or else its root is kept
                    return "Unfold", apply("Exp", multiply(ratio(e.number), log))
            case "Max", [a, b] if region.never_below(b, a):
                return "Unfold", b
            case "Max", [a, b] if region.never_below(a, b) or same(a, b, region):
                return "Unfold", a
            case "Exp", [a] if (factors := self._of_exp(a)) is not None:
                return _by_factors(factors), _product_of(factors)
            case "Ln", [a] if (factors := self._of_argument(a)) is not None:
                return _by_factors(factors), _logs_of(factors)
        return None

    def _like(self, e: Expr) -> tuple[str, Expr]:
        """The kept atom with equal arguments. If there is none, this one is kept."""
        orders = [e.arguments, e.arguments[::-1]] if e.head == "Max" else [e.arguments]
        for other in self.kept:
            if other.head == e.head and any(self._all_same(x, other.arguments) for x in orders):
                e = other._replace(number=e.number)
                break
        else:
            self.kept.append(e)
        self.known[e] = e
        return f"Like {e}", e

    def _all_same(self, some: tuple[Expr, ...], others: tuple[Expr, ...]) -> bool:
        return all(same(a, b, self.region) for a, b in zip(some, others, strict=True))

    def _bases(self) -> list[Expr]:
        """The kept exps, and the arguments of the kept logarithms."""
        bases = [
            x.arguments[0] if x.head == "Ln" else x for x in self.kept if x.head in ("Exp", "Ln")
        ]
        region = self.region
        return [x for x in bases if region.is_positive(x) and has_no_pole(_log_of(x), region)]

    def _of_exp(self, argument: Expr) -> Factors | None:
        if not has_no_pole(argument, self.region):
            return None
        bases = self._bases()
        weights = combination(argument, list(map(_log_of, bases)))
        if weights is None or any(abs(x) > MAX_POWER for x in weights):
            return None
        factors = [(base, x) for base, x in zip(bases, weights, strict=True) if x]
        return factors if same(argument, _logs_of(factors), self.region) else None

    def _of_argument(self, argument: Expr) -> Factors | None:
        """Its primes, its factors that have a sign, and what is left. None if that is itself."""
        if not (self.region.is_positive(argument) and has_no_pole(argument, self.region)):
            return None
        number, polynomials = Field([argument]).factors(argument)
        primes = sympy.factorrat(sympy.Rational(abs(number)), limit=LARGEST_PRIME)
        factors = [(whole(int(prime)), Fraction(int(n))) for prime, n in primes.items()]
        signed = [(x, n) for polynomial, n in polynomials if (x := self._size(polynomial))]
        factors += [
            (x.arguments[0], n * x.number) if x.head == "Power" else (x, n) for x, n in signed
        ]
        if len(signed) < len(polynomials):
            left = multiply(argument, apply("Inv", _product_of(factors)))
            factors.append((self.normal(left), Fraction(1)))
        alone = [n for _, n in factors] == [1] and factors[0][0].head != "Exp"
        if alone or any(abs(n) > MAX_POWER for _, n in factors):
            return None
        factors = [(self._kept_base(base), n) for base, n in factors]
        seen = all(self.region.is_positive(base) for base, _ in factors)
        return factors if seen and same(argument, _product_of(factors), self.region) else None

    def _size(self, e: Expr) -> Expr | None:
        """The expression or its negative, if that is seen to be positive."""
        signs = (e, apply("Neg", e))
        kept = [base for base in self._bases() if any(same(x, base, self.region) for x in signs)]
        return next(filter(self.region.is_positive, [*kept, *signs]), None)

    def _kept_base(self, base: Expr) -> Expr:
        if base.head == "Exp":
            return base
        (kept,) = self._like(apply("Ln", base))[1].arguments
        return kept if self.region.is_positive(kept) else base


def steps_between(a: Expr, b: Expr, region: Region) -> str:
    """With which `equal` of Identities.v holds."""
    search = Region(region.sides, region.names, Work())  # Coq repeats little of it
    found = Steps(search)
    if not same(a, b, search):
        a, b = found.normal(a), found.normal(b)
    if not same(a, b, region):
        raise NotCovered("two forms are not seen to be equal")
    return listed(found.steps)

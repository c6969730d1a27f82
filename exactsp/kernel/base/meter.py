"""Exact arithmetic that counts its own work, and refuses what would take too long."""

from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from math import lcm
from typing import TypeVar, cast

from . import limits
from .errors import TooLarge

K = TypeVar("K")
Rational = Fraction | int
N = TypeVar("N", int, Rational)


def bit_size(numbers: Iterable[Rational]) -> int:
    """The length of the longest number."""
    return max((x.numerator.bit_length() + x.denominator.bit_length() for x in numbers), default=0)


def scaled(x: Rational, common: int) -> int:
    """x · common, for a multiple `common` of its denominator."""
    return x.numerator * (common // x.denominator)


class Meter:
    def __init__(self, allowance: int = 1) -> None:
        self.spent, self.limit = 0, allowance * limits.MAX_WORK
        self.running = True

    def charge(self, products: int = 0, bits: int = 0, sums: int = 0) -> None:
        """Count products and sums of numbers of so many bits, before they are computed."""
        self.spent += products * (1 + bits // 512 + (bits // 1024) ** 2)
        self.spent += sums * (1 + bits // 4096) // 4
        if self.spent > self.limit and self.running:
            raise TooLarge(f"the arithmetic is past the limit of {self.limit:,} operations")

    def denominator(self, numbers: Collection[Rational]) -> int:
        """The least common denominator. This pays for scaling each number by it, too."""
        common = 1
        for denominator in {x.denominator for x in numbers} - {1}:
            common = lcm(common, denominator)
            self.charge(1, common.bit_length())
        self.charge(len(numbers) if common > 2**64 else 0, common.bit_length(), sums=len(numbers))
        return common

    def integers(self, numbers: Collection[Rational]) -> tuple[list[int], int]:
        """The numerators over a common denominator, and that denominator."""
        if set(map(type, numbers)) <= {int}:
            self.charge(sums=len(numbers))
            return cast("list[int]", list(numbers)), 1
        common = self.denominator(numbers)
        return [x.numerator * (common // x.denominator) for x in numbers], common

    def total(self, numbers: Collection[Rational]) -> Fraction:
        numerators, common = self.integers(numbers)
        return Fraction(sum(numerators), common)

    def quotients(self, numbers: Collection[Rational], divisor: Rational) -> list[Fraction]:
        self.charge(4 * len(numbers), bit_size([divisor]))
        return [Fraction(x, divisor) for x in numbers]

    def inner(self, factors: Collection[Rational], amounts: Collection[int]) -> Fraction:
        """Σ factor · amount."""
        numerators, common = self.integers(factors)
        self.charge(len(amounts), bit_size(numerators) + bit_size(amounts))
        return Fraction(sum(x * y for x, y in zip(numerators, amounts, strict=True)), common)

    def combine(
        self, summands: Iterable[tuple[int, Collection[tuple[K, N]]]], bits: int = 0
    ) -> dict[K, N]:
        """Σ factor · vector of integers, without its zeros. Give `bits` if those may be long."""
        total: dict[K, N] = {}
        for factor, vector in summands:
            if factor:
                self.charge(1, factor.bit_length() + bits, sums=len(vector))
                for key, x in vector:
                    total[key] = total.get(key, 0) + factor * x
        return {key: x for key, x in total.items() if x}

    def monomials(
        self, u: Mapping[K, Rational], vectors: Collection[Mapping[K, Rational]]
    ) -> list[Fraction]:
        """u^a for each vector a of integers. An entry that u lacks is 1."""
        self.charge(sums=2 * sum(map(len, vectors)))
        ratios = {key: u.get(key, 1).as_integer_ratio() for key in set().union(*vectors)}
        sizes = {key: bit_size([u[key]]) if key in u else 0 for key in ratios}
        longest = max([sum([abs(n.numerator) * sizes[k] for k, n in a.items()]) for a in vectors])
        self.charge(4 * len(vectors), longest // 2)
        products = []
        for a in vectors:
            top = bottom = 1
            for key, power in a.items():
                (up, down), n = ratios[key], power.numerator
                top *= up**n if n > 0 else down**-n
                bottom *= down**n if n > 0 else up**-n
            products.append(Fraction(top, bottom))
        return products

    def additions(self, numbers: Collection[Rational]) -> None:
        """Pay for adding the numbers up one by one, as fractions."""
        self.charge(3 * len(numbers), self.denominator(numbers).bit_length())

    def comparisons(self, numbers: Collection[Rational]) -> None:
        """Pay for comparing each number with the longest."""
        lengths = sum(1 + bit_size([x]) // 128 for x in numbers)
        self.charge(lengths * (1 + bit_size(numbers) // 4096))

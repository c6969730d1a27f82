"""Conversions and small pieces of exact linear algebra, on FLINT."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import Any

from flint import fmpq, fmpq_mat, fmpz_mat


def to_fmpq(x: Fraction | int) -> Any:
    return fmpq(x.numerator, x.denominator)


def to_fraction(x: Any) -> Fraction:
    return Fraction(int(x.p), int(x.q))


def primitive(numbers: Iterable[Fraction | int]) -> list[int]:
    """The shortest integer vector in the same direction."""
    fractions = list(numbers)
    common = lcm(*(x.denominator for x in fractions))
    integers = [x.numerator * (common // x.denominator) for x in fractions]
    divisor = gcd(*integers) or 1
    return [x // divisor for x in integers]


def pivot_columns(rows: Sequence[Sequence[int]]) -> list[int]:
    """The first columns that span them all."""
    if not rows:
        return []
    echelon, _, rank = fmpz_mat(rows).rref()
    return [next(j for j, x in enumerate(row) if x) for row in echelon.tolist()[:rank]]


def null_space(rows: Sequence[Sequence[int]], width: int) -> list[list[int]]:
    """A basis of the vectors that are orthogonal to `rows`."""
    basis, nullity = fmpz_mat(rows or [[0] * width]).nullspace()
    return [primitive(map(int, row)) for row in basis.transpose().tolist()[:nullity]]


def solve(
    matrix: Sequence[Sequence[int]], right: Sequence[Sequence[Fraction | int]]
) -> list[list[Fraction]]:
    """X with matrix · X = right, for a regular matrix."""
    answer = fmpq_mat(matrix).solve(fmpq_mat([[to_fmpq(x) for x in row] for row in right]))
    return [[to_fraction(x) for x in row] for row in answer.tolist()]

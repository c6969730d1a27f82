"""Conversions and small pieces of exact linear algebra, on FLINT."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import gcd
from typing import Any

from flint import fmpq, fmpq_mat, fmpq_mpoly_ctx, fmpz_mat

from exactsp.kernel.base import Meter
from exactsp.prove.solvers.apart import apart

Rows = Sequence[Sequence[Fraction | int]]


def to_fmpq(x: Fraction | int) -> Any:
    return fmpq(x.numerator, x.denominator)


def to_fraction(x: Any) -> Fraction:
    return Fraction(int(x.p), int(x.q))


def polynomial_ring(unknowns: int) -> Any:
    return fmpq_mpoly_ctx.get(("t", unknowns), "lex")


def primitive(numbers: Iterable[Fraction | int]) -> list[int]:
    """The shortest integer vector in the same direction."""
    integers, _ = Meter().integers(list(numbers))
    divisor = gcd(*integers) or 1
    return [x // divisor for x in integers]


def _size(rows: Rows, right: Rows = ()) -> int:
    """Of an elimination: its products, times the bits of the longest entry."""
    height, width = len(rows), len(rows[0])
    entries = {x for row in (*rows, *right) for x in row}
    bits = max(((x.numerator * x.denominator).bit_length() for x in entries), default=1)
    return height * width * min(height, width) * bits


def pivot_columns(rows: Sequence[Sequence[int]]) -> list[int]:
    """The first columns that span them all."""

    def eliminate() -> list[int]:
        echelon, _, rank = fmpz_mat(rows).rref()
        return [next(j for j, x in enumerate(row) if x) for row in echelon.tolist()[:rank]]

    return apart(eliminate, _size(rows)) if rows else []


def reduced_rows(rows: Rows) -> list[list[tuple[int, Fraction]]]:
    """The reduced echelon form without its zeros: each row as its columns and their entries."""

    def eliminate() -> list[list[tuple[int, Fraction]]]:
        echelon, rank = fmpq_mat([[to_fmpq(x) for x in row] for row in rows]).rref()
        kept = echelon.tolist()[:rank]
        return [[(j, to_fraction(x)) for j, x in enumerate(row) if x] for row in kept]

    return apart(eliminate, _size(rows)) if rows else []


def null_space(rows: Sequence[Sequence[int]], width: int) -> list[list[int]]:
    """A basis of the vectors that are orthogonal to `rows`."""
    rows = rows or [[0] * width]

    def eliminate() -> list[list[int]]:
        basis, nullity = fmpz_mat(rows).nullspace()
        return [primitive(map(int, row)) for row in basis.transpose().tolist()[:nullity]]

    return apart(eliminate, _size(rows))


def solve(matrix: Sequence[Sequence[int]], right: Rows) -> list[list[Fraction]]:
    """X with matrix · X = right, for a regular matrix."""

    def eliminate() -> list[list[Fraction]]:
        answer = fmpq_mat(matrix).solve(fmpq_mat([[to_fmpq(x) for x in row] for row in right]))
        return [[to_fraction(x) for x in row] for row in answer.tolist()]

    return apart(eliminate, _size(matrix, right))

"""Exact linear programming: HiGHS proposes a basis, and exact pivots go on from it if needed."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from exactsp.kernel.base import Meter, Rational
from exactsp.prove import Undecided
from exactsp.prove.solvers.algebra import to_fmpq, to_fraction
from exactsp.prove.solvers.apart import apart
from exactsp.prove.solvers.highs import Entries, Failed, Highs
from exactsp.prove.work import Work

Sparse = Mapping[int, Rational]
MAX_ROWS = 1200
MAX_PIVOTS = 3000
FITS_INT64 = 2**62


class Unending(Undecided):
    """The objective has no maximum."""


class Solution(NamedTuple):
    value: Fraction
    x: dict[int, Fraction]  # the positive variables
    dual: list[Fraction]


class Infeasible(NamedTuple):
    """Farkas's proof: the dual is negative on the right side, and on no column."""

    dual: list[Fraction]


def _largest(numbers: Iterable[int]) -> int:
    return max(map(abs, numbers), default=0)


def _floats(integers: Sequence[int]) -> Any:
    scale = _largest(integers) or 1
    return np.array([x / scale for x in integers], dtype=float)


def _integer_array(integers: Sequence[int]) -> Any:
    return np.array(integers, dtype=np.int64 if _largest(integers) < FITS_INT64 else object)


class _Cost:
    """An objective, in the forms that HiGHS and the exact pricing take."""

    def __init__(self, numbers: Sequence[Rational]) -> None:
        self.numbers = list(numbers)
        integers, self.denominator = Meter().integers(numbers)
        self.integers, self.largest = _integer_array(integers), _largest(integers)
        self.floats = _floats(integers)


class Program:
    """Maximise cost·x subject to Ax = rhs and x ≥ 0, for one A and any cost and rhs."""

    def __init__(self, rows: int, columns: Sequence[Sparse], work: Work | None = None) -> None:
        if rows > MAX_ROWS:
            raise Undecided(f"a linear program has {rows:,} rows; the limit is {MAX_ROWS:,}")
        self.rows, self.columns, self.work = rows, columns, work or Work()
        cells = [x for column in columns for x in column.values()]
        integers, self._denominator = Meter().integers(cells)
        self.work.charge(len(cells), self._denominator.bit_length())
        self._matrix = Entries(
            np.array([i for column in columns for i in column], dtype=np.intp),
            np.repeat(np.arange(len(columns)), list(map(len, columns))),
            _integer_array(integers),
        )
        self._norm = _largest(integers) * max(map(len, columns), default=0)  # above any column's
        self._cost = _Cost([])

        self._iteration_work = 10 + rows // 4 + len(cells) // 400
        cap = 10**12 * self._denominator
        if self._norm > cap:
            integers = [max(-cap, min(cap, x)) for x in integers]
        floats = np.array([x / self._denominator for x in integers], dtype=float)
        self._highs = Highs(
            self._matrix._replace(values=floats),
            (np.zeros(len(columns)), np.full(len(columns), np.inf)),
            (np.zeros(rows), np.zeros(rows)),
            pause=700_000 // self._iteration_work,
        )

    def _proposal(self, cost: _Cost, rhs: Sequence[Rational]) -> list[int]:
        """Basic columns. Column n + i is the artificial variable of row i, held at zero."""
        highs, n = self._highs, len(self.columns)
        try:
            for row, value in enumerate(_floats(Meter().integers(rhs)[0])):
                highs.fix_row(row, value)
            for iterations in highs.run(-cost.floats):
                self.work.charge((20 + iterations) * self._iteration_work)
            return [j if j >= 0 else n - 1 - j for j in highs.basis()]
        except Failed:  # the exact pivots can start anywhere
            return list(range(n, n + self.rows))

    def gains(self, cost: _Cost, dual: Sequence[Fraction]) -> Any:
        """A positive multiple of cost − dual·A, in integers."""
        prices, common = Meter().integers(dual)
        prices = [x * cost.denominator for x in prices]
        scale = common * self._denominator
        bound = (1 + cost.largest) * scale + (1 + _largest(prices)) * (1 + self._norm)
        kind = np.int64 if bound < FITS_INT64 else object
        per_unit = 5 if kind is object else 100
        rows, columns, cells = self._matrix
        self.work.charge(20 + len(cells) // per_unit, bound.bit_length())
        gains = cost.integers[: len(self.columns)].astype(kind) * scale
        np.subtract.at(gains, columns, np.array(prices, kind)[rows] * cells.astype(kind))
        return gains

    def solve(self, cost: Sequence[Rational], rhs: Sequence[Rational]) -> Solution | Infeasible:
        if cost != self._cost.numbers:
            self._cost = _Cost(cost)
            self.work.charge(len(cost) // 2, self._cost.largest.bit_length())
        simplex = _Simplex(self, self._proposal(self._cost, rhs), rhs)
        return simplex.make_feasible() or simplex.optimise(self._cost)

    def maximise(self, cost: Sequence[Rational], rhs: Sequence[Rational]) -> Solution | None:
        """As `solve`, but None if the program is infeasible."""
        solution = self.solve(cost, rhs)
        return solution if isinstance(solution, Solution) else None


Line = dict[int, Any]  # the non-zero entries of a row or of a column, as FLINT's rationals
Submatrix = tuple[list[int], list[int]]  # as many rows as columns


def _transpose(columns: Sequence[Line]) -> list[Line]:
    rows: list[Line] = [{} for _ in columns]
    for j, column in enumerate(columns):
        for i, x in column.items():
            rows[i][j] = x
    return rows


def _peel(
    lines: Sequence[Line], crossing: Sequence[Line], left: set[int], crossing_left: set[int]
) -> list[tuple[int, int]]:
    """Remove each line that has one entry left, with the line that crosses it there."""
    entries = {i: crossing_left.intersection(lines[i]) for i in sorted(left)}
    single = [i for i, places in entries.items() if len(places) == 1]
    peeled = []
    for i in single:  # it grows
        if not entries[i]:
            raise ZeroDivisionError("the matrix is singular")
        j = entries[i].pop()
        peeled.append((i, j))
        left.remove(i)
        crossing_left.remove(j)
        for other in left.intersection(crossing[j]):
            entries[other].remove(j)
            if len(entries[other]) == 1:
                single.append(other)
    return peeled


def _solve(core: Any, right: list[Any]) -> Any:
    return core.solve(fmpq_mat(len(right), 1, right)).entries()


class _Basis:
    """A square matrix. Most of it is triangular, so FLINT need solve only a small core."""

    def __init__(self, columns: Sequence[Sparse], work: Work) -> None:
        self.work = work
        self.columns = [{i: to_fmpq(x) for i, x in column.items() if x} for column in columns]
        self.rows = _transpose(self.columns)
        self.bits = max((x.height_bits() for c in self.columns for x in c.values()), default=0)
        rows, others = set(range(len(columns))), set(range(len(columns)))
        first = _peel(self.rows, self.columns, rows, others)
        last = _peel(self.columns, self.rows, others, rows)
        # In this order, the rows of each block mention no column of a later one.
        self.blocks: list[Submatrix] = [([i], [j]) for i, j in first]
        if rows:
            self.blocks.append((sorted(rows), sorted(others)))
        self.blocks += [([i], [j]) for j, i in reversed(last)]
        core = len(rows)
        self.effort = (
            8 * len(columns) + 2 * sum(map(len, self.rows)) + core**2 // 2 + core**3 // 999
        )

    def solve(self, right: Sequence[Rational]) -> list[Fraction]:
        return self._substitute(self.rows, self.blocks, right)

    def solve_transposed(self, right: Sequence[Rational]) -> list[Fraction]:
        blocks = [(columns, rows) for rows, columns in reversed(self.blocks)]
        return self._substitute(self.columns, blocks, right)

    def _substitute(
        self, rows: Sequence[Line], blocks: Sequence[Submatrix], right: Sequence[Rational]
    ) -> list[Fraction]:
        sides = [to_fmpq(x) for x in right]
        bits = self.bits + max((x.height_bits() for x in sides), default=0)
        self.work.charge(self.effort, bits)
        x = [fmpq(0)] * len(sides)
        for equations, unknowns in blocks:
            rest = [sides[i] - sum([a * x[j] for j, a in rows[i].items()]) for i in equations]
            size = len(rest)
            if size == 1:
                x[unknowns[0]] = rest[0] / rows[equations[0]].get(unknowns[0], 0)
                continue
            core = fmpq_mat(size, size, [rows[i].get(j, 0) for i in equations for j in unknowns])
            values = apart(partial(_solve, core, rest), size**3 * bits)
            for j, value in zip(unknowns, values, strict=True):
                x[j] = value
        return [to_fraction(value) for value in x]


class _Simplex:
    def __init__(self, program: Program, basis: list[int], rhs: Sequence[Rational]) -> None:
        self.program, self.rhs = program, rhs
        self.n, self.rows = len(program.columns), program.rows
        self.columns = [*program.columns, *({i: 1} for i in range(self.rows))]
        self.basis = basis
        try:
            self._factor()
        except ZeroDivisionError:  # regular in floats, singular in fact
            self.basis = list(range(self.n, self.n + self.rows))
            self._factor()

    def _factor(self) -> None:
        self.matrix = _Basis([self.columns[j] for j in self.basis], self.program.work)
        self.x = self.matrix.solve(self.rhs)

    def make_feasible(self) -> Infeasible | None:
        """Gather all violations in one more column, and drive that column to zero."""
        wrong = [i for i, x in enumerate(self.x) if x < 0 or (x and self.basis[i] >= self.n)]
        if not wrong:
            return None
        violation: dict[int, Rational] = {}
        for position in wrong:
            for i, x in self.columns[self.basis[position]].items():
                violation[i] = violation.get(i, 0) + x * self.x[position]
        self.basis[wrong[0]] = len(self.columns)
        self.columns.append(violation)
        self._factor()
        least = self.optimise(_Cost([0] * (len(self.columns) - 1) + [-1]))
        return Infeasible(least.dual) if least.value else None

    def optimise(self, cost: _Cost) -> Solution:
        stalled, priced = 0, len(cost.numbers)
        for _ in range(MAX_PIVOTS):
            costs = [cost.numbers[j] if j < priced else 0 for j in self.basis]
            dual = self.matrix.solve_transposed(costs)
            gains = self.program.gains(cost, dual)
            gainful = np.flatnonzero(gains > 0)
            if not len(gainful):
                value = sum((c * x for c, x in zip(costs, self.x, strict=True) if c), Fraction(0))
                point = {j: x for j, x in zip(self.basis, self.x, strict=True) if x}
                return Solution(value, point, dual)
            # Bland's rule once the pivots stall: it cannot cycle.
            entering = gainful[0] if stalled > 9 else gains.argmax()
            stalled = 0 if self._pivot(int(entering), priced) else stalled + 1
        raise Undecided(f"a linear program needs more than {MAX_PIVOTS:,} exact pivots")

    def _pivot(self, entering: int, priced: int) -> Fraction:
        column = self.columns[entering]
        change = self.matrix.solve([column.get(i, 0) for i in range(self.rows)])
        last = len(self.columns) - 1
        blocks = [
            (x / step, j, position)
            for position, (j, x, step) in enumerate(zip(self.basis, self.x, change, strict=True))
            if step > 0 or (step and j >= self.n and not (j == last and priced > self.n))
        ]
        if not blocks:
            raise Unending("a linear program is unbounded")
        length, _, position = min(blocks)
        self.basis[position] = entering
        self._factor()
        return length

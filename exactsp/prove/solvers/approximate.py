"""Linear programs in floating point. They steer a search, and decide nothing."""

from typing import Any, NamedTuple

import highspy
import numpy as np

from exactsp.prove.solvers.lp import Work


class Entries(NamedTuple):
    """A sparse matrix, as three arrays."""

    rows: Any
    columns: Any
    values: Any

    @classmethod
    def of(cls, dense: Any) -> "Entries":
        rows, columns = np.nonzero(dense)
        return cls(rows, columns, dense[rows, columns])

    def only(self, kept: Any) -> "Entries":
        """The rows that are marked, numbered anew."""
        cells = kept[self.rows]
        return Entries(
            (np.cumsum(kept) - 1)[self.rows[cells]], self.columns[cells], self.values[cells]
        )


class Approximate:
    """Minimise cost · x, with bounds on x and on Ax. Each solve starts from the last basis."""

    def __init__(
        self, matrix: Entries, x: tuple[Any, Any], rows: tuple[Any, Any], work: Work
    ) -> None:
        self.work, self.size = work, len(x[0])
        self._highs = highs = highspy.Highs()
        for option, value in (("output_flag", False), ("presolve", "off"), ("solver", "simplex")):
            highs.setOptionValue(option, value)
        self._iteration_work = 4 + len(rows[0]) // 20 + len(matrix.values) // 1500
        # Python sees Ctrl-C only between calls, so HiGHS must pause now and then.
        highs.setOptionValue("simplex_iteration_limit", max(50, 200_000 // self._iteration_work))
        work.charge(400 + len(matrix.values) // 4)
        none = np.array([], dtype=np.int32)
        highs.addRows(len(rows[0]), *rows, 0, none, none, np.array([]))
        order = np.argsort(matrix.columns, kind="stable")
        starts = np.searchsorted(matrix.columns[order], np.arange(self.size)).astype(np.int32)
        places, cells = matrix.rows[order].astype(np.int32), matrix.values[order]
        highs.addCols(self.size, np.zeros(self.size), *x, len(cells), starts, places, cells)

    def bound(self, column: int, low: float, high: float) -> None:
        self._highs.changeColBounds(column, low, high)

    def add_row(self, row: Any, low: float) -> None:
        columns = np.flatnonzero(row).astype(np.int32)
        self._highs.addRow(low, np.inf, len(columns), columns, row[columns])

    def minimise(self, cost: Any) -> Any:
        """The optimal x, or None if there is none."""
        highs = self._highs
        highs.changeColsCost(self.size, np.arange(self.size, dtype=np.int32), cost)
        while True:
            highs.run()
            iterations = max(0, highs.getInfo().simplex_iteration_count)
            self.work.charge(150 + (10 + iterations) * self._iteration_work)
            if (status := highs.getModelStatus()) != highspy.HighsModelStatus.kIterationLimit:
                break
        solved = status == highspy.HighsModelStatus.kOptimal
        return np.array(highs.getSolution().col_value) if solved else None

    def duals(self) -> Any:
        return np.array(self._highs.getSolution().row_dual)


class Equations:
    """Ax = b, with x ≥ 0 unless it is free. A free x is a difference, so that |x| is linear."""

    def __init__(self, matrix: Entries, free: Any, right: Any, work: Work) -> None:
        self.free, self.count = np.flatnonzero(free), len(free)
        twin, mirrored = np.cumsum(free) - 1 + self.count, free[matrix.columns]
        both = Entries(
            np.concatenate([matrix.rows, matrix.rows[mirrored]]),
            np.concatenate([matrix.columns, twin[matrix.columns[mirrored]]]),
            np.concatenate([matrix.values, -matrix.values[mirrored]]),
        )
        size = self.count + len(self.free)
        program = Approximate(both, (np.zeros(size), np.full(size, np.inf)), (right, right), work)
        self._program, self.bound, self.duals = program, program.bound, program.duals

    def require_non_negative(self, row: Any) -> None:
        self._program.add_row(np.concatenate([row, -row[self.free]]), 0)

    def minimise(self, cost: Any, size: Any) -> Any:
        """An x of least cost · x + size · |x|, or None."""
        both = self._program.minimise(np.concatenate([size + cost, (size - cost)[self.free]]))
        if both is None:
            return None
        x = both[: self.count]
        x[self.free] -= both[self.count :]
        return x

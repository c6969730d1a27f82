"""Every call into HiGHS. It reports an error by a status and goes on, so each one is checked."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import highspy
import numpy as np
from highspy import HighsModelStatus, HighsStatus

from exactsp.prove import Undecided

WITHOUT_OPTIMUM = (
    HighsModelStatus.kInfeasible,
    HighsModelStatus.kUnbounded,
    HighsModelStatus.kUnboundedOrInfeasible,
)


class Failed(Undecided):
    """HiGHS gave no answer. That says nothing about whether the program has a solution."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"a linear program failed in floating point (HiGHS: {cause})")


def _check(status: Any, what: str) -> None:
    """A warning is for a pause, or for an entry so small that it was dropped."""
    if status == HighsStatus.kError:
        raise Failed(f"an error in {what}")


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


class Highs:
    """Minimise cost · x, with bounds on x and on Ax. Each solve starts from the last basis."""

    def __init__(
        self, matrix: Entries, x: tuple[Any, Any], rows: tuple[Any, Any], pause: int
    ) -> None:
        """Python sees Ctrl-C only between calls, so a solve pauses after so many iterations."""
        self._highs = highs = highspy.Highs()
        options = {"output_flag": False, "presolve": "off", "solver": "simplex"}
        for option, value in (options | {"simplex_iteration_limit": max(50, pause)}).items():
            _check(highs.setOptionValue(option, value), f"the option {option}")
        none = np.array([], dtype=np.int32)
        _check(highs.addRows(len(rows[0]), *rows, 0, none, none, np.array([])), "the rows")
        count, order = len(x[0]), np.argsort(matrix.columns, kind="stable")
        starts = np.searchsorted(matrix.columns[order], np.arange(count))
        cells = starts.astype(np.int32), matrix.rows[order].astype(np.int32), matrix.values[order]
        _check(highs.addCols(count, np.zeros(count), *x, len(order), *cells), "the columns")

    def add_row(self, row: Any, low: float) -> None:
        columns = np.flatnonzero(row).astype(np.int32)
        _check(self._highs.addRow(low, np.inf, len(columns), columns, row[columns]), "a row")

    def bound_column(self, column: int, low: float, high: float) -> None:
        _check(self._highs.changeColBounds(column, low, high), "the bounds of a column")

    def fix_row(self, row: int, value: float) -> None:
        _check(self._highs.changeRowBounds(row, value, value), "the bounds of a row")

    def run(self, cost: Any) -> Iterator[int]:
        """Solve, and yield the number of iterations at each pause and at the end."""
        highs, columns = self._highs, np.arange(len(cost), dtype=np.int32)
        _check(highs.changeColsCost(len(cost), columns, cost), "the costs")
        while True:
            status = highs.run()
            yield max(0, highs.getInfo().simplex_iteration_count)
            _check(status, "the simplex method")
            if highs.getModelStatus() != HighsModelStatus.kIterationLimit:
                return

    def optimum(self) -> Any:
        """The optimal x, or None if HiGHS found that there is none."""
        status = self._highs.getModelStatus()
        if status in WITHOUT_OPTIMUM:
            return None
        if status != HighsModelStatus.kOptimal:
            raise Failed(self._highs.modelStatusToString(status).lower())
        return np.array(self._highs.getSolution().col_value)

    def duals(self) -> Any:
        solution = self._highs.getSolution()
        if not solution.dual_valid:
            raise Failed("no duals")
        return np.array(solution.row_dual)

    def basis(self) -> list[int]:
        """The last one, optimal or not. Row i stands in it as −1 − i."""
        if not self._highs.getBasis().valid or not self._highs.getNumNz():
            raise Failed("no basis")
        status, basic = self._highs.getBasicVariables()
        _check(status, "the basis")
        return list(map(int, basic))

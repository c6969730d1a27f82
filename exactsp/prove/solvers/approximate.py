"""Linear programs in floating point. They steer a search, and decide nothing."""

from typing import Any

import numpy as np

from exactsp.prove.solvers.highs import Entries, Highs
from exactsp.prove.work import Work


class Approximate(Highs):
    """A program whose work is counted."""

    def __init__(
        self, matrix: Entries, x: tuple[Any, Any], rows: tuple[Any, Any], work: Work
    ) -> None:
        self.work = work
        self._iteration_work = 4 + len(rows[0]) // 20 + len(matrix.values) // 1500
        work.charge(400 + len(matrix.values) // 4)
        super().__init__(matrix, x, rows, pause=200_000 // self._iteration_work)

    def minimise(self, cost: Any) -> Any:
        """The optimal x, or None if there is none. Raises `Failed` if HiGHS cannot tell."""
        for iterations in self.run(cost):
            self.work.charge(150 + (10 + iterations) * self._iteration_work)
        return self.optimum()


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
        self._program, self.bound, self.duals = program, program.bound_column, program.duals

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

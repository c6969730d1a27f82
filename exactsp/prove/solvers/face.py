"""Which options the optima keep, and a direction d that drops the others."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from exactsp.kernel.forms import Form, Key
from exactsp.kernel.risk import Risk
from exactsp.prove import Undecided
from exactsp.prove.solvers.algebra import null_space, primitive

MAX_CELLS = 30_000_000


def dense(vectors: Sequence[Form], parts: Sequence[Key], kind: type = np.int64) -> Any:
    if len(vectors) * len(parts) > MAX_CELLS:
        raise Undecided(f"options times parts exceed the solver's limit of {MAX_CELLS:,}")
    column = {part: j for j, part in enumerate(parts)}
    matrix: Any = np.zeros((len(vectors), len(parts)), dtype=kind)
    rows = np.repeat(np.arange(len(vectors)), [len(vector) for vector in vectors])
    columns = np.fromiter(map(column.__getitem__, chain.from_iterable(vectors)), np.intp)
    matrix[rows, columns] = [x for vector in vectors for x in vector.values()]
    return matrix


def independent_rows(matrix: Any) -> list[int]:
    """The first rows that span them all. Floats only propose: exact steps follow."""
    chosen: list[int] = []
    basis = np.zeros((0, matrix.shape[1]))
    for start in range(0, len(matrix), 256):
        rest = matrix[start : start + 256].astype(float)
        rest -= rest @ basis.T @ basis
        while len(new := np.flatnonzero((rest * rest).sum(axis=1) > 1e-12)):
            unit = rest[new[0]] / np.linalg.norm(rest[new[0]])
            rest -= np.outer(rest @ unit, unit)
            basis = np.vstack([basis, unit])
            chosen.append(start + int(new[0]))
    return chosen


class Face:
    """The options of a risk as one matrix, each less a kept option (the anchor) of its term."""

    def __init__(self, risk: Risk, parts: Sequence[Key], known: Sequence[bool]) -> None:
        self.parts = parts
        options = dense([a for term in risk.terms for a in term.options], self.parts)
        sizes = [len(term.options) for term in risk.terms]
        self.term_of = np.repeat(np.arange(len(sizes)), np.array(sizes, dtype=np.int64))
        self.kept = np.array(known, dtype=bool)
        firsts = np.unique(self.term_of[self.kept], return_index=True)[1]
        self.anchors = options[np.flatnonzero(self.kept)[firsts]]
        self.options = options - self.anchors[self.term_of]
        self.d = dict(zip(self.parts, self._widen(), strict=False))

    def _widen(self) -> list[int]:
        """Keep all that must be kept. Each round raises the dimension of the face, or finds d."""
        while not self.kept.all():
            rows = self.options[self.kept]
            free = null_space(rows[independent_rows(rows)].tolist(), len(self.parts))
            small = all(abs(x) < 2**32 for row in free for x in row)
            basis = np.array(free, dtype=np.int64 if small else object)
            basis = basis.reshape(len(free), len(self.parts))  # either may be 0
            others = np.flatnonzero(~self.kept)
            slopes = self.options[others] @ basis.T
            level = (slopes == 0).all(axis=1)
            self.kept[others[level]] = True
            others, slopes = others[~level], slopes[~level]
            if not len(others):
                break
            from exactsp.prove.solvers.lp import Program

            # By Gordan's theorem, some options balance each other or one d drops them all.
            distinct = dict(zip(map(tuple, slopes.tolist()), others.tolist(), strict=True))
            last = len(free)
            columns = [{i: -x for i, x in enumerate(row) if x} | {last: 1} for row in distinct]
            solution = Program(last + 1, [*columns, {last: 1}]).maximise(
                [1] * len(columns) + [0], [0] * last + [1]
            )
            if solution is None:
                raise Undecided("the face of the optimum was not found")
            if not solution.value:
                weights = np.array(primitive(solution.dual[:last]), dtype=object)
                return primitive((weights @ basis.astype(object)).tolist())
            balanced = list(distinct.values())
            self.kept[[balanced[j] for j in solution.x]] = True
        return []

"""A search for linear maps that permute the kept structures and fix the marginals."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from math import log
from typing import Any

import numpy as np

from exactsp.kernel.base import InputError, Meter, fields
from exactsp.kernel.optima import Optima
from exactsp.kernel.risk import Block
from exactsp.kernel.spaces import Structure
from exactsp.kernel.symmetry import Orbits
from exactsp.notation import write
from exactsp.prove.solvers.algebra import pivot_columns, solve
from exactsp.prove.solvers.face import dense, independent_rows

MAX_MAPS = 40
MAX_NODES = 3000
MAX_TRIED = 20  # candidates for one map, in each search
TOLERANCE = 1e-7


class Symmetries:
    """In coordinates where Σ y yᵀ is the identity, such a map is a rotation: it keeps angles."""

    def __init__(self, block: Block, colours: Mapping[Structure, Sequence[float]]) -> None:
        """`colours` holds, for each kept structure, numbers that any symmetry preserves."""
        self.block, self.index = block, {y: i for i, y in enumerate(colours)}
        vectors = [block.scores[y] for y in colours]
        self.parts = list(dict.fromkeys(chain(*vectors)))
        self.matrix = dense(vectors, self.parts)
        self.pivots = pivot_columns(self.matrix[independent_rows(self.matrix)].tolist())
        self.points, _ = np.linalg.qr(self.matrix[:, self.pivots].astype(float))
        mean = np.array([float(block.p[y]) for y in colours]) @ self.points
        lengths = (self.points * self.points).sum(axis=1)
        self.colours = np.column_stack([list(colours.values()), lengths, self.points @ mean])

    def _alike(self, row: int) -> Any:
        return np.flatnonzero((abs(self.colours - self.colours[row]) < TOLERANCE).all(axis=1))

    def sending(self, y: Structure, z: Structure) -> Iterator[fields.Json]:
        """Candidate maps from y to z. The kernel judges them."""
        first, target = self.index[y], self.index[z]
        if target not in self._alike(first):
            return
        # A basis of rare colours leaves few choices.
        _, kind, sizes = np.unique(
            self.colours.round(6), axis=0, return_inverse=True, return_counts=True
        )
        order = np.array([first, *np.argsort(sizes[kind.ravel()], kind="stable")])
        basis = order[independent_rows(self.matrix[order])]
        choices = [self._alike(row) for row in basis]
        angles = self.points[basis] @ self.points[basis].T
        pending = [[target]]
        for _ in range(MAX_NODES):
            if not pending:
                return
            images = pending.pop()
            depth = len(images)
            if depth == len(basis):
                yield self._map(basis, images)
                continue
            seen = self.points[choices[depth]] @ self.points[images].T
            fits = (abs(seen - angles[depth, :depth]) < TOLERANCE).all(axis=1)
            pending += [[*images, row] for row in choices[depth][fits]]

    def _map(self, basis: Any, images: list[int]) -> fields.Json:
        rows = solve(self.matrix[basis][:, self.pivots].tolist(), self.matrix[images].tolist())
        return {
            str(self.parts[j]): {
                "scores": {part: write(x) for part, x in zip(self.parts, row, strict=True) if x}
            }
            for j, row in zip(self.pivots, rows, strict=True)
        }


def tying(optima: Optima, structures: Sequence[Structure]) -> list[fields.Json]:
    """Symmetries that put all of `structures` in one orbit, or none."""
    block, leaders = optima.block, optima.leaders
    logs = {part: log(x.numerator) - log(x.denominator) for part, x in optima.ray.u.items()}
    scores = {y: sum(logs.get(part, 0) for part in block.scores[y]) for y in leaders}
    # Maps that fix p are few. A risk that sees only the marginals may have others.
    searches = [
        Symmetries(block, {y: [scores[y], float(block.p[y])] for y in leaders}),
        Symmetries(block, {y: [scores[y]] for y in leaders}),
    ]
    first, tied = structures[0], {structures[0]}
    maps: list[fields.Json] = []
    for z in structures:
        if z in tied:
            continue
        if len(maps) == MAX_MAPS:
            return []
        for candidate in chain(*(islice(x.sending(first, z), MAX_TRIED) for x in searches)):
            try:
                orbits = Orbits(optima.limit, [*maps, candidate], Meter())
            except InputError:
                continue
            maps.append(candidate)
            tied = {y for y in structures if orbits.join([first, y])}
            break
        else:
            return []
    return maps

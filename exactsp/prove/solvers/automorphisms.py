"""Automorphisms of a labelled graph, by refining colours and then trying what is left.

A colour is a hash, so a result is only very likely right. The kernel checks it.
"""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from exactsp.kernel.base import Json
from exactsp.kernel.forms import Form
from exactsp.kernel.risk import Term
from exactsp.prove.work import Work


def scrambled(x: Any) -> Any:
    """The hash of SplitMix64, for each entry."""
    x = np.asarray(x, dtype=np.uint64) + 0x9E3779B97F4A7C15
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9
    x = (x ^ x >> 27) * 0x94D049BB133111EB
    return x ^ x >> 31


class Graph:
    """Nodes for ± each of these unknowns, and for all that a symmetry must keep.

    The images of the first `tracked` nodes are found, and must determine those of the rest.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self.work = Work()
        self.moves_much = False  # whether to prefer long cycles, few of which generate a group
        self.labels: list[int] = []
        self._edges: list[tuple[int, int, int]] = []
        self._numbers: dict[Hashable, int] = {}
        self._literals = {(name, sign): self.node("unknown") for name in names for sign in (1, -1)}
        self.tracked = len(self.labels)
        for node in range(0, self.tracked, 2):
            self.join(node, node + 1, "opposite")

    def node(self, label: Hashable) -> int:
        self.labels.append(self._numbers.setdefault(label, len(self._numbers)))
        return len(self.labels) - 1

    def join(self, a: int, b: int, label: Hashable) -> None:
        kind = self._numbers.setdefault(label, len(self._numbers))
        self._edges += [(a, b, kind), (b, a, kind)]

    def form(self, role: Hashable, form: Form) -> int:
        """Its node, which is joined to those of its unknowns that have nodes."""
        node = self.node((role, frozenset(x for x in form.items() if isinstance(x[0], int))))
        for name, x in form.items() if self._literals else ():
            if isinstance(name, str):
                self.join(node, self._literals[name, 1 if x > 0 else -1], max(x, -x))
        return node

    def term(self, term: Term) -> int:
        node = self.node((term.weight, term.atom.name))
        for option in term.options:
            self.join(node, self.form("option", option), "holds")
        return node

    @cached_property
    def _arrays(self) -> tuple[Any, Any, Any]:
        heads, tails, kinds = np.array(self._edges, dtype=np.intp).reshape(-1, 3).T
        return heads, tails, scrambled(kinds)

    def surroundings(self, colours: Any) -> Any:
        """For each node, a hash of what it sees of the others."""
        heads, tails, kinds = self._arrays
        sums = np.zeros_like(colours)
        np.add.at(sums, heads, scrambled(colours[tails] + kinds))
        return sums

    def _refine(self, colours: Any) -> Any:
        count = 0
        while count < (count := len(set(colours.tolist()))):
            self.work.charge((len(self._edges) + len(colours)) // 2)
            colours = scrambled(scrambled(colours) + self.surroundings(colours))
        return colours

    @cached_property
    def _stable(self) -> Any:
        return self._refine(scrambled(self.labels))

    def colours(self) -> list[int]:
        """Nodes of different colours lie in different orbits."""
        return list(self._stable.tolist())

    def _extend(self, both: Sequence[Any], pairs: Sequence[tuple[int, int]]) -> list[int] | None:
        """Where each tracked node goes, under some automorphism with these pairs."""
        refined = []
        for colours, nodes in zip(both, zip(*pairs, strict=True), strict=True):
            marks = np.zeros_like(colours)
            marks[list(nodes)] = scrambled(range(len(nodes)))
            refined.append(self._refine(colours + marks))
        if not np.array_equal(*np.sort(refined)):
            return None
        left, right = (side[: self.tracked] for side in refined)
        _, cell, sizes = np.unique(left, return_inverse=True, return_counts=True)
        open_nodes = np.flatnonzero(sizes[cell] > 1)
        if not len(open_nodes):
            return list(np.argsort(right)[cell].tolist())
        # Most symmetries move little, so first try to leave in place all that can stay.
        still = [(n, n) for n in open_nodes if left[n] == right[n]]
        first, last = open_nodes[[0, -1]]
        alike = [np.flatnonzero(side == left[last]) for side in (left, right)]
        in_order = list(zip(*alike, strict=True)) if self.moves_much else []
        images = [[(first, n)] for n in np.flatnonzero(right == left[first])]
        for guess in filter(None, [in_order, still, *images]):
            if found := self._extend(refined, guess):
                return found
        return None

    def automorphism(self, pairs: Sequence[tuple[int, int]]) -> list[int] | None:
        """The images of the tracked nodes, with the second of each pair that of the first."""
        return self._extend([self._stable] * 2, pairs)

    def unknowns(self, images: Sequence[int]) -> Json:
        """Its map of the unknowns, as evidence."""
        literals, moves = list(self._literals), {}
        for (name, sign), node in self._literals.items():
            if sign > 0:
                image, side = literals[images[node]]
                moves[name] = {"scores": {image: str(side)}}
        return moves

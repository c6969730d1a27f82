"""A risk:  R(w) = Σ_k α_k F_k(options of term k) + rest,  with α_k > 0 and convex atoms F_k.

An unknown is just a name. Only the default scores ⟨w, y⟩ give a meaning to those that name parts.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import getitem
from typing import NamedTuple

from .atoms import Atom
from .base import Rational
from .distribution import Distribution
from .forms import Form
from .spaces import Space, Structure


class Term(NamedTuple):
    weight: Rational
    atom: Atom
    options: Sequence[Form]


class Risk(NamedTuple):
    terms: Sequence[Term]  # any constraints come last
    rest: Form
    scores: Mapping[Structure, Form]  # of each output


@dataclass(frozen=True)
class Block:
    """Structures over some slots of a space. Often the whole of Y."""

    space: Space
    slots: Sequence[int]
    structures: Sequence[Structure]
    p: Distribution

    @classmethod
    def whole(cls, space: Space, p: Distribution) -> "Block":
        return cls(space, range(space.slots), space.structures, p)

    @cached_property
    def parts(self) -> list[dict[int, str]]:
        """For each slot, the name of each value that it has in some structure."""
        columns = zip(self.slots, zip(*self.structures, strict=True), strict=True)
        return [
            {value: self.space.part_name((slot, value)) for value in sorted(set(column))}
            for slot, column in columns
        ]

    @cached_property
    def scores(self) -> dict[Structure, Form]:
        """⟨w, y⟩."""
        return {y: dict.fromkeys(map(getitem, self.parts, y), 1) for y in self.structures}


def default_scores(space: Space) -> dict[Structure, Form]:
    return Block.whole(space, Distribution({space.structures[0]: 1})).scores

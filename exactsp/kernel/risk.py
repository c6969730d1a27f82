"""The normal form of a risk:  R(w) = Σ_k α_k · F_j(⟨w, a_kj⟩ + c_kj) − ⟨w, b⟩ + constant.

The atom F is log-sum-exp, and then there are no offsets c, or it is the maximum.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from operator import getitem
from typing import NamedTuple

from .base import InputError, Meter, Rational, fields, quote, require
from .distribution import Distribution
from .spaces import Part, Space, Structure

Vector = tuple[tuple[Part, int], ...]  # the non-zero coefficients of an option
Shares = Sequence[Sequence[int]]  # for each term a distribution over its options, unnormalised


class Term(NamedTuple):
    weight: Fraction  # α, which is positive
    options: Sequence[Vector]
    offsets: Sequence[Rational] = ()


class Risk(NamedTuple):
    terms: Sequence[Term]
    linear: Mapping[Part, Fraction]
    constant: Fraction = Fraction(0)


@dataclass(frozen=True)
class Block:
    """Structures over some slots of a space, with their distribution. Often the whole of Y."""

    space: Space
    slots: Sequence[int]
    structures: Sequence[Structure]
    p: Distribution

    @classmethod
    def whole(cls, space: Space, p: Distribution) -> "Block":
        return cls(space, range(space.slots), space.structures, p)

    @cached_property
    def vectors(self) -> dict[Structure, Vector]:
        units = [  # shared by all the structures that hold the part
            {value: ((slot, value), 1) for value in set(column)}
            for slot, column in zip(self.slots, zip(*self.structures, strict=True), strict=True)
        ]
        return {y: tuple(map(getitem, units, y)) for y in self.structures}

    @cached_property
    def marginals(self) -> dict[Part, Fraction]:
        return {
            (slot, value): Fraction(count, self.p.total)
            for slot, seen in zip(self.slots, self.p.part_counts, strict=True)
            for value, count in seen.items()
        }


def read_shares(risk: Risk, value: object) -> Shares:
    shares = []
    for term, row in zip(risk.terms, fields.array(value, "dual", len(risk.terms)), strict=True):
        listed = fields.array(row, "a row of dual", len(term.options))
        numbers = [fields.integer(x, "an entry of dual") for x in listed]
        require(min(numbers) >= 0 and max(numbers) > 0, "a row of dual is not a distribution")
        shares.append(numbers)
    return shares


def expectation(risk: Risk, shares: Shares, meter: Meter) -> dict[Part, Fraction]:
    """Σ_k α_k · E[a_k], each expectation under its row of `shares`."""
    pairs = list(zip(risk.terms, shares, strict=True))
    scales, common = meter.integers([Fraction(term.weight, sum(row)) for term, row in pairs])
    total = meter.combine(
        (scale * share, option)
        for scale, (term, row) in zip(scales, pairs, strict=True)
        for share, option in zip(row, term.options, strict=True)
    )
    meter.charge(len(total), common.bit_length())
    return {part: Fraction(x, common) for part, x in total.items()}


def require_stationary(space: Space, risk: Risk, shares: Shares, meter: Meter) -> None:
    """Σ_k α_k · E[a_k] = b."""
    fitted, zero = expectation(risk, shares, meter), Fraction(0)
    for part in sorted({*fitted, *risk.linear}):
        left, right = fitted.get(part, zero), risk.linear.get(part, zero)
        if left != right:
            sides = f"{quote(left)} is not {quote(right)}"
            raise InputError(f"stationarity fails at part {space.part_name(part)}: {sides}")

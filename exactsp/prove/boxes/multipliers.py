"""Multipliers for the facts on a box, from a linear program over sampled points.

The formula less multiples of the facts falls into parts that share no unknown. The program mixes
the samples of each part so that the facts hold on average. Its duals are the multipliers.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache
from math import inf
from typing import NamedTuple

import numpy as np

from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.formula import Formula
from exactsp.kernel.formulas.lower import Known
from exactsp.prove.formulas import Array, Floats, as_float
from exactsp.prove.sides import short, spread
from exactsp.prove.solvers.highs import Entries, Failed, Highs
from exactsp.prove.work import Work

SAMPLES, CLOSER, ROUNDS = 96, 32, 5
EDGE = 1e-9  # of a side: samples keep off its ends, which may be open
LARGEST = 1e4  # of a multiplier, and of a sample's values, in their units
PRICE, PRICE_OF_A_PROGRAM = 6, 1500  # of a step on all samples


class Estimate(NamedTuple):
    multipliers: dict[str, Fraction]
    parts: list[list[str]]
    least: list[float]  # of each part; the first holds the constant
    scatter: dict[str, float]  # how far apart the mixed samples lie, as a share of the side


def components(formulas: Iterable[Formula]) -> list[list[str]]:
    """The unknowns, in the smallest groups that keep each term within one."""
    groups: list[frozenset[str]] = []
    for names in {term.unknowns for formula in formulas for term in formula.terms if term.unknowns}:
        apart = [group for group in groups if group.isdisjoint(names)]
        groups = [*apart, names.union(*(group for group in groups if group not in apart))]
    return sorted(map(sorted, groups))


@cache
def _pattern(unknowns: int) -> Array:
    """Shares of the sides. Many are at an end or near one, where the least often is."""
    random = np.random.default_rng(0)
    near = 0.25 ** np.arange(3, 11)
    shares = np.concatenate([np.linspace(0, 1, SAMPLES - 2 * len(near) - 20), near, 1 - near])
    shares = np.clip(np.concatenate([shares, [0, 1] * 10]), EDGE, 1 - EDGE)
    return np.array([random.permutation(shares) for _ in range(unknowns)])


class Sampler:
    def __init__(self, formula: Formula, facts: Known, work: Work) -> None:
        self.rows, self.facts, self.work = [formula, *facts.values()], list(facts), work
        self.terms = list(dict.fromkeys(term for row in self.rows for term in row.terms))
        self.weights = np.array(
            [[as_float(row.terms.get(term, 0)) for term in self.terms] for row in self.rows]
        )
        self.names = sorted(set().union(*(row.unknowns for row in self.rows)))
        self.floats = Floats(self.terms)
        self._layouts: dict[tuple[int, ...], tuple[list[list[str]], list[Array]]] = {}
        # A fact whose negation is one too is an equation, which no sample meets by chance.
        linear = [x for x in facts.values() if _is_total(x)]
        self.equations = [x for i, x in enumerate(linear) if -x in linear[:i]]
        met = {*self.equations, *(-x for x in self.equations)}
        self.inequalities = [i for i, x in enumerate(self.rows) if i and x not in met]

    def _points(self, box: Box, shares: Array) -> dict[str, Array]:
        rows = zip(self.names, shares, strict=True)
        return {name: spread(box.sides[name], row) for name, row in rows}

    def _values(self, points: dict[str, Array]) -> Array:
        self.work.charge(PRICE * (self.floats.size + 5 * len(points)))
        return self.floats(points)

    def lowest(self, box: Box) -> tuple[float, dict[str, float]]:
        """The least value at a sample that meets the facts, and that sample."""
        points = self._points(box, _pattern(len(self.names)))
        with np.errstate(all="ignore"):
            for equation in self.equations:
                factor = 1 / sum(points[name] for name in sorted(equation.unknowns))
                points |= {name: points[name] * factor for name in equation.unknowns}
            values = self.weights @ self._values(points)
        inside = np.isfinite(values).all(axis=0) & (values[self.inequalities] >= 0).all(axis=0)
        for name in set().union(*(x.unknowns for x in self.equations)):
            low, high = spread(box.sides[name], np.array([0, 1]))
            inside &= (low < points[name]) & (points[name] < high)
        risks = np.where(inside, values[0], inf)
        best = risks.argmin()
        return risks[best], {name: row[best] for name, row in points.items()}

    def _layout(self, rows: tuple[int, ...]) -> tuple[list[list[str]], list[Array]]:
        """The parts, and the places of their terms."""
        if rows not in self._layouts:
            parts = components(self.rows[i] for i in rows)
            left, places = np.flatnonzero(self.weights[list(rows)].any(axis=0)).tolist(), []
            for part in parts:
                places.append([i for i in left if self.terms[i].unknowns <= set(part)])
                left = [i for i in left if i not in places[-1]]
            self._layouts[rows] = parts, places
        return self._layouts[rows]

    def estimate(self, box: Box, facts: Sequence[str], goal: float) -> Estimate | None:
        """With several parts, it samples ever closer to the least until the margin is steady."""
        rows = (0, *(1 + self.facts.index(name) for name in facts))
        parts, places = self._layout(rows)
        weights, shares = self.weights[list(rows)], _pattern(len(self.names))
        values, earlier = self._values(self._points(box, shares)), inf
        for closeness in range(1, ROUNDS + 1):
            with np.errstate(all="ignore"):
                pieces = np.array([weights[:, own] @ values[own] for own in places])
            if not (solved := self._mix(pieces)):
                return None
            multipliers, mixture, lagrangian = solved
            margin = lagrangian.min(axis=1).sum() - goal
            if margin < 0 or len(parts) == 1 or earlier - margin < margin / 8:
                break
            earlier, closer = margin, self._closer(parts, shares, lagrangian, closeness)
            shares = np.hstack([shares, closer])
            values = np.hstack([values, self._values(self._points(box, closer))])
        scatter = {}
        for part, chances in zip(parts, mixture, strict=True):
            for name in part:
                row = shares[self.names.index(name), : len(chances)]
                scatter[name] = chances @ abs(row - chances @ row)
        # Rounding a multiplier costs less than a small share of the margin.
        sizes = np.median(abs(np.nan_to_num(pieces[:, 1:])), axis=2).sum(axis=0) + 1
        steps = max(abs(margin), abs(goal) * 1e-13, 1e-200) / 64 / sizes
        rounded = list(map(_rounded, multipliers, steps))
        least = _lagrangian(pieces, np.array(rounded, dtype=float)).min(axis=1)
        chosen = {name: x for name, x in zip(facts, rounded, strict=True) if x}
        return Estimate(chosen, parts, least.tolist(), scatter)

    def _closer(self, parts: list[list[str]], shares: Array, values: Array, level: int) -> Array:
        closer = (_pattern(len(self.names))[:, :CLOSER] - 1 / 2) / 8**level
        for part, row in zip(parts, values, strict=True):
            own = [self.names.index(name) for name in part]
            closer[own] = closer[own] * len(part) + shares[own, row.argmin(), None]
        return np.clip(closer, EDGE, 1 - EDGE)

    def _mix(self, pieces: Array) -> tuple[Array, Array, Array] | None:
        """From each part's rows at each sample: multipliers, the mixture, and what is left."""
        parts, rows, samples = pieces.shape
        finite = np.isfinite(pieces).all(axis=1)
        if not finite.any(axis=1).all():
            return None
        multipliers, mixture = np.zeros(rows - 1), np.zeros((parts, samples))
        if rows > 1:
            columns = pieces.transpose(1, 0, 2)[:, finite]
            units = np.median(abs(columns), axis=1) + abs(columns).mean(axis=1).clip(0, 1) + 1e-30
            columns = (columns / units[:, None]).clip(-LARGEST, LARGEST)
            owners = np.nonzero(finite)[0] == np.arange(parts)[:, None]
            self.work.charge(PRICE_OF_A_PROGRAM + (rows + 8) * columns.shape[1] // 4)
            try:
                duals, mixture[finite] = _program(columns, owners)
            except Failed:
                return None
            multipliers = duals * units[0] / units[1:]
        return multipliers, mixture, _lagrangian(pieces, multipliers)


def _rounded(x: float, step: float) -> Fraction:
    return short(x, min(step, x / 16)) if x > step / 64 else Fraction(0)


def _is_total(fact: Formula) -> bool:
    """Whether it compares a sum of unknowns with 1."""
    algebra = fact.algebra
    excess = algebra.sum([(algebra.unknown(name), 1) for name in fact.unknowns]) - algebra.one
    return len(fact.unknowns) > 1 and fact in (excess, -excess)


def _lagrangian(pieces: Array, multipliers: Array) -> Array:
    with np.errstate(all="ignore"):
        values = np.array([1, *-multipliers]) @ pieces
    return np.where(np.isfinite(values), values, inf)


def _program(columns: Array, owners: Array) -> tuple[Array, Array]:
    """A fact may be broken at a price, which caps its multiplier."""
    facts, parts = len(columns) - 1, len(owners)
    matrix = np.block([[columns[1:], np.eye(facts)], [owners, np.zeros((parts, facts))]])
    x = np.zeros(matrix.shape[1]), np.full(matrix.shape[1], inf)
    rows = np.repeat([0.0, 1.0], [facts, parts]), np.repeat([inf, 1.0], [facts, parts])
    highs = Highs(Entries.of(matrix), x, rows, pause=1000)
    next(highs.run(np.concatenate([columns[0], np.full(facts, LARGEST / 10)])))
    if (mixture := highs.optimum()) is None:
        raise Failed("no optimum")
    return highs.duals()[:facts], mixture[:-facts]

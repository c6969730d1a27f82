"""The linear program for an identity:

    Σ multiplier · (fact about p) · (fact about w) + extras = goal.

A row is the coefficient of one variable at one point mass. The extras are the left side, negated.
"""

from collections.abc import Hashable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from exactsp.kernel.base import Rational
from exactsp.kernel.facts import ABOVE, EQUAL, Fact, Facts
from exactsp.kernel.forms import Key
from exactsp.kernel.rules.descent.problem import REGRET, UNIT, Polynomial
from exactsp.prove import Undecided
from exactsp.prove.descent.model import Model, has_logs
from exactsp.prove.solvers.approximate import Approximate, Entries
from exactsp.prove.solvers.combination import Column, Cone, Vector

MAX_CELLS = 1_500_000
GAIN, SCALE = (REGRET, UNIT), "scale"


class Monomial(NamedTuple):
    truth: int
    key: Key


def coefficients(polynomial: Polynomial, factor: Rational = 1) -> dict[Any, Rational]:
    forms = enumerate(polynomial.values())
    return {Monomial(i, key): factor * x for i, form in forms for key, x in form.items()}


def _distinct(facts: Facts) -> dict[str, Fact]:
    """Without those that say nothing, hold logarithms, or repeat another."""
    seen, kept = set(), {}
    for name, fact in facts.items():
        key = frozenset(fact.form.items()), fact.relation
        trivial = not fact.form and fact.relation != ABOVE
        if name == REGRET or not (key in seen or trivial or has_logs(fact.form)):
            seen.add(key)
            kept[name] = fact
    return kept


class Products:
    """The row `SCALE` sums the multipliers of the strict products, or with `gain` is the gain."""

    def __init__(
        self,
        model: Model,
        about_p: Facts,
        about_w: Facts,
        extras: Mapping[Any, Column],
        goal: Vector,
        gain: bool,
    ) -> None:
        self.model, self.extras, self.goal, self.gain = model, extras, goal, gain
        self.about_p, self.about_w = _distinct(about_p), _distinct(about_w)
        self.values = {name: model.values(fact.form) for name, fact in self.about_p.items()}
        self.n, self.width = len(model.problem.spelled), len(model.keys)
        self._side: dict[Hashable, int] = {SCALE: 0}
        vectors = [goal, *(column.entries for column in extras.values())]
        cells = [
            (self._row(key), j, float(x)) for j, v in enumerate(vectors) for key, x in v.items()
        ]
        dense = np.zeros((self.n * self.width + len(self._side), len(vectors)))
        for row, j, x in cells:
            dense[row, j] = x
        w = model.rows(fact.form for fact in self.about_w.values())
        self.coupled = self._couple(w, dense[: self.n * self.width])
        matrix, free, sizes = self._matrix(w, dense[:, 1:])
        kept = np.ones(len(dense), dtype=bool)
        kept[self.width : self.n * self.width] = np.tile(self.coupled, self.n - 1)
        self.kept, renumbered = kept, np.cumsum(kept) - 1
        rows, columns, numbers = (x[kept[matrix.rows]] for x in matrix)
        # A free multiplier is the difference of two, so that its size can be minimised.
        self.free, self.count = np.flatnonzero(free), len(free)
        twin = np.cumsum(free) - 1 + self.count
        mirrored = free[columns]
        matrix = Entries(
            renumbered[np.concatenate([rows, rows[mirrored]])],
            np.concatenate([columns, twin[columns[mirrored]]]),
            np.concatenate([numbers, -numbers[mirrored]]),
        )
        self.sizes = np.concatenate([sizes, sizes[self.free]])
        bounds = np.zeros(len(self.sizes)), np.full(len(self.sizes), np.inf)
        self.program = Approximate(matrix, bounds, (dense[kept, 0],) * 2, model.work)
        self.place = {name: j for j, name in enumerate(extras)}

    def _row(self, key: Hashable) -> int:
        if isinstance(key, Monomial):
            return key.truth * self.width + self.model.column[key.key]
        return self.n * self.width + self._side.setdefault(key, len(self._side))

    def _couple(self, w: Any, left: Any) -> Any:
        """The variables that p multiplies, and those that facts tie to them. No others need it."""
        by_truth = left.reshape(self.n, self.width, -1)
        coupled, holds = (by_truth != by_truth[0]).any(axis=(0, 2)), w != 0
        coupled[0] = holds[:, 0] = False
        while (
            wider := coupled | holds[holds[:, coupled].any(axis=1)].any(axis=0)
        ).sum() > coupled.sum():
            coupled = wider
        coupled[0] = True
        return coupled

    def _matrix(self, w: Any, extras: Any) -> tuple[Entries, Any, Any]:
        """The columns of the extras and of the products; which are free, and their sizes."""
        p = np.array(list(self.values.values()), dtype=float)
        names = list(self.about_p), list(self.about_w)
        relations = [
            np.array([x.relation for x in facts.values()]) for facts in (self.about_p, self.about_w)
        ]
        is_unit = [np.array(some) == UNIT for some in names]
        used = is_unit[0][:, None] | ~(w[:, ~self.coupled] != 0).any(axis=1)[None, :]
        self.pairs = [(names[0][i], names[1][j]) for i, j in zip(*np.nonzero(used), strict=True)]
        number = np.cumsum(used).reshape(used.shape) - 1 + len(self.extras)
        left, right = Entries.of(p), Entries.of(w)
        if len(left.values) * len(right.values) > MAX_CELLS:
            raise Undecided("its linear programs are too large")
        i, j = np.nonzero(used[left.rows[:, None], right.rows[None, :]])
        products = Entries(
            left.columns[i] * self.width + right.columns[j],
            number[left.rows[i], right.rows[j]],
            left.values[i] * right.values[j],
        )
        strict = (relations[0] == ABOVE)[:, None] & (relations[1] == ABOVE)[None, :] & used
        scaled = np.array(
            [j for j in number[strict] if self._scales(self.pairs[j - len(self.extras)])], dtype=int
        )
        scale = Entries(np.full(len(scaled), self._row(SCALE)), scaled, np.ones(len(scaled)))
        matrix = Entries(
            *map(np.concatenate, zip(Entries.of(extras), products, scale, strict=True))
        )
        free = ((relations[0] == EQUAL)[:, None] | (relations[1] == EQUAL)[None, :])[used]
        sizes = (2 + (~is_unit[0][:, None] & ~is_unit[1][None, :]))[used]
        own = self.extras.values()
        return (
            matrix,
            np.concatenate([np.array([x.free for x in own], dtype=bool), free]),
            np.concatenate([[float(x.size) for x in own], sizes]),
        )

    def _scales(self, pair: tuple[str, str]) -> bool:
        strict = self.about_p[pair[0]].relation == self.about_w[pair[1]].relation == ABOVE
        return pair == GAIN if self.gain else strict and UNIT in pair

    def columns_of(self, name: Hashable) -> list[tuple[int, int]]:
        """The columns whose signed sum is the multiplier of an extra."""
        j = self.place[name]
        twin = self.count + int(np.searchsorted(self.free, j))
        return [(j, 1), (twin, -1)] if self.extras[name].free else [(j, 1)]

    def minimise(self, name: Hashable, sign: int = 1) -> dict[Any, float] | None:
        """The multipliers of the extras, where this one is least, or greatest."""
        cost = np.zeros(len(self.sizes))
        for j, side in self.columns_of(name):
            cost[j] = sign * side
        self.last = x = self.program.minimise(cost)
        if x is None:
            return None
        return {key: sum(side * x[j] for j, side in self.columns_of(key)) for key in self.extras}

    def require_non_negative(self, weights: Mapping[Any, float]) -> None:
        """A cut: a weighted sum of the multipliers of some extras."""
        cells = [(j, side * x) for name, x in weights.items() for j, side in self.columns_of(name)]
        columns, values = zip(*cells, strict=True)
        self.program.require_non_negative(columns, np.array(values, dtype=float))

    def moments(self) -> Any:
        """If no identity exists: the values of p(y) · variable that no product refutes."""
        duals = np.zeros(len(self.kept))
        duals[self.kept] = self.program.duals()
        moments = -duals[: self.n * self.width].reshape(self.n, self.width)
        moments /= moments[:, 0].sum() or 1
        moments[:, ~self.coupled] = np.outer(moments[:, 0], moments[0, ~self.coupled])
        return moments

    def sparsest(self, fixed: Hashable, low: float, high: float) -> None:
        """Move to small multipliers, with one extra that is not free held between bounds."""
        self.program.bound(self.place[fixed], low, high)
        x = self.program.minimise(self.sizes)
        self.last = self.last if x is None else x

    def exactly(
        self, extras: Mapping[Any, Column], goal: Vector, sparse: bool = True
    ) -> dict[Any, Fraction] | None:
        """An identity with these extras, and with the products of the last solution."""
        sizes = self.last[: self.count].copy()
        sizes[self.free] += self.last[self.count :]
        columns = dict(extras)
        for j in np.flatnonzero(sizes[len(self.extras) :] > 1e-10):
            first, second = pair = self.pairs[j]
            about_w = self.about_w[second]
            entries: dict[Any, Rational] = {
                Monomial(i, key): a * x
                for i, a in enumerate(self.values[first])
                for key, x in about_w.form.items()
                if a
            }
            entries[SCALE] = int(self._scales(pair))
            free = EQUAL in (about_w.relation, self.about_p[first].relation)
            size = int(self.sizes[len(self.extras) + j]) if sparse else 0
            columns[pair] = Column(entries, free, size)
        found = Cone(columns, self.model.work).cheapest(goal)
        return found and found.multipliers

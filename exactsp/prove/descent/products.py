"""The linear program for an identity:

    Σ multiplier · (fact about p) · (fact about w) + extras = goal.

A row is the coefficient of one variable at one point mass. The extras are the left side, negated.
"""

from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from itertools import compress, product
from typing import Any, NamedTuple

import numpy as np

from exactsp.kernel.base import Rational
from exactsp.kernel.facts import ABOVE, EQUAL, Fact, Facts
from exactsp.kernel.forms import ONE, Key
from exactsp.kernel.rules.descent.problem import REGRET, UNIT, Polynomial
from exactsp.prove import Undecided
from exactsp.prove.descent.coupling import Coupling
from exactsp.prove.descent.model import DescentModel, has_logs
from exactsp.prove.solvers.approximate import Equations
from exactsp.prove.solvers.combination import ByRow, Column, Cone, rounded_combination
from exactsp.prove.solvers.highs import Entries

MAX_CELLS, TOO_LARGE = 600_000, "its linear programs are too large"
TOO_CLOSE = "a case is too close for floating point"
GAIN, SCALE, SHORTFALL = (REGRET, UNIT), "scale", "shortfall"


class Monomial(NamedTuple):
    truth: int
    key: Key


def coefficients(polynomial: Polynomial, factor: Rational = 1) -> dict[Any, Rational]:
    forms = enumerate(polynomial.values())
    return {
        Monomial(i, key): factor * x
        for i, form in forms
        for key, x in DescentModel.plain(form).items()
    }


def shortfall(model: DescentModel) -> dict[Any, Column]:
    """An extra: a constant that is added to the left side. A case is closed if none is needed."""
    return {SHORTFALL: Column({Monomial(i, ONE): -1 for i in range(len(model.problem.spelled))})}


def _distinct(facts: Facts) -> dict[str, Fact]:
    """Without those that say nothing, hold logarithms, or repeat another."""
    seen, kept = set(), {}
    for name, fact in facts.items():
        key = frozenset(fact.form.items()), fact.relation
        trivial = not fact.form and fact.relation != ABOVE
        if name in (UNIT, REGRET) or not (key in seen or trivial or has_logs(fact.form)):
            seen.add(key)
            kept[name] = fact
    return kept


def _size(values: Sequence[Rational]) -> Rational:
    """What a fact about p costs a reader. 1 is easier than Σ p, and p than a difference."""
    terms = [max(x, -x) for x in values if x]
    return (sum(terms) or 1) * (9 if len(set(values)) == 1 else 10 if len(terms) == 1 else 12)


class Products:
    """The row `SCALE` sums the multipliers of the strict products, or with `gain` is the gain."""

    def __init__(
        self,
        model: DescentModel,
        about_p: Facts,
        about_w: Facts,
        extras: Mapping[Any, Column],
        goal: ByRow | None = None,
        gain: bool = False,
    ) -> None:
        self.model, self.extras, self.gain = model, extras, gain
        self.goal = goal = {SCALE: 1} if goal is None else goal
        self.about_p, self.about_w = _distinct(about_p), _distinct(about_w)
        self.values = {name: model.values(fact.form) for name, fact in self.about_p.items()}
        self.weight = {name: _size(values) for name, values in self.values.items()}
        self.n, self.width = len(model.problem.spelled), len(model.keys)
        self._side: dict[Hashable, int] = {SCALE: 0}
        self.place = {name: j for j, name in enumerate(extras)}
        dense = self._dense([goal, *(column.entries for column in extras.values())])
        p = np.array(list(self.values.values()), dtype=float)
        w = model.rows(fact.form for fact in self.about_w.values())
        left = dense[: self.n * self.width].reshape(self.n, self.width, -1)
        self.coupling = Coupling(w, left, model.affine)
        used = self.coupling.products(p)
        self.pairs = list(compress(product(self.about_p, self.about_w), used.flat))
        parts = Entries.of(dense[:, 1:]), self._expanded(p, w, used), self._scale()
        matrix = Entries(*map(np.concatenate, zip(*parts, strict=True)))
        self.kept = np.concatenate([self.coupling.rows().flat, [True] * len(self._side)])
        free = [column.free for column in extras.values()] + list(map(self._free, self.pairs))
        sizes = [column.size for column in extras.values()] + [
            self.weight[x] for x, _ in self.pairs
        ]
        self.sizes = np.array(sizes, dtype=float)
        self.program = Equations(
            matrix.only(self.kept), np.array(free), dense[self.kept, 0], model.work
        )

    def _row(self, key: Hashable) -> int:
        if isinstance(key, Monomial):
            return key.truth * self.width + self.model.column[key.key]
        return self.n * self.width + self._side.setdefault(key, len(self._side))

    def _dense(self, vectors: Sequence[ByRow]) -> Any:
        cells = [(self._row(key), j, x) for j, v in enumerate(vectors) for key, x in v.items()]
        height = self.n * self.width + len(self._side)
        if height * len(vectors) > 10 * MAX_CELLS:
            raise Undecided(TOO_LARGE)
        dense = np.zeros((height, len(vectors)))
        for row, j, x in cells:
            dense[row, j] = x
        return dense

    def _expanded(self, p: Any, w: Any, used: Any) -> Entries:
        """A column for each product that is used."""
        number = np.cumsum(used).reshape(used.shape) - 1 + len(self.extras)
        first, second = Entries.of(p), Entries.of(w)
        if len(first.values) * len(second.values) > 10 * MAX_CELLS:
            raise Undecided(TOO_LARGE)
        i, j = np.nonzero(used[first.rows[:, None], second.rows[None, :]])
        if len(i) > MAX_CELLS:
            raise Undecided(TOO_LARGE)
        return Entries(
            first.columns[i] * self.width + second.columns[j],
            number[first.rows[i], second.rows[j]],
            first.values[i] * second.values[j],
        )

    def _scale(self) -> Entries:
        columns = len(self.extras) + np.flatnonzero([self._scales(pair) for pair in self.pairs])
        return Entries(np.full(len(columns), self._row(SCALE)), columns, np.ones(len(columns)))

    def _free(self, pair: tuple[str, str]) -> bool:
        return EQUAL in (self.about_p[pair[0]].relation, self.about_w[pair[1]].relation)

    def _scales(self, pair: tuple[str, str]) -> bool:
        strict = self.about_p[pair[0]].relation == self.about_w[pair[1]].relation == ABOVE
        return pair == GAIN if self.gain else strict and UNIT in pair

    def _vector(self, weights: Mapping[Any, float]) -> Any:
        vector = np.zeros(len(self.sizes))
        vector[[self.place[name] for name in weights]] = list(weights.values())
        return vector

    def minimise(self, name: Hashable, sign: int = 1) -> dict[Any, float] | None:
        """The multipliers of the extras, where this one is least, or greatest."""
        self.last = x = self.program.minimise(self._vector({name: sign}), 0)
        return None if x is None else dict(zip(self.extras, x, strict=False))

    def require_non_negative(self, weights: Mapping[Any, float]) -> None:
        """A cut: a weighted sum of the multipliers of some extras."""
        self.program.require_non_negative(self._vector(weights))

    def moments(self) -> Any:
        """If no identity exists: values of p(y) · variable that no product refutes."""
        duals = np.zeros(len(self.kept))
        duals[self.kept] = self.program.duals()
        moments = -duals[: self.n * self.width].reshape(self.n, self.width)
        return self.coupling.complete(moments / (moments[:, 0].sum() or 1))

    def sparsest(self, fixed: Hashable, low: float, high: float) -> None:
        """Move to small multipliers, with one extra that is not free held between bounds."""
        self.program.bound(self.place[fixed], low, high)
        x = self.program.minimise(self._vector({}), self.sizes)
        self.last = self.last if x is None else x

    def exactly(self, sparse: bool = True) -> dict[Any, Fraction] | None:
        """An identity with the products of the last solution, and no shortfall."""
        columns = {name: column for name, column in self.extras.items() if name != SHORTFALL}
        for pair in compress(self.pairs, np.abs(self.last[len(self.extras) :]) > 1e-10):
            about_w = self.model.plain(self.about_w[pair[1]].form)
            entries: dict[Any, Rational] = {
                Monomial(i, key): a * x
                for i, a in enumerate(self.values[pair[0]])
                for key, x in about_w.items()
                if a
            }
            entries[SCALE] = int(self._scales(pair))
            columns[pair] = Column(entries, self._free(pair), self.weight[pair[0]] if sparse else 0)
        guess = dict(zip([*self.extras, *self.pairs], self.last, strict=True))
        if sparse and (rounded := rounded_combination(columns, guess, self.goal)):
            return rounded
        found = Cone(columns, self.model.work).cheapest(self.goal)
        return found and found.multipliers

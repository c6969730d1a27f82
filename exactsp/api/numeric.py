"""Scores that are floats, and the value of a stated loss at them. Nothing here is a proof."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from exactsp import families
from exactsp.api.setting import AnyLoss, resolve_target
from exactsp.api.target import AnyTarget
from exactsp.kernel.atoms import ATOMS, LOG_SUM_EXP, ZERO
from exactsp.kernel.base import InputError, at_most, quote, require
from exactsp.kernel.spaces import Space, Structure
from exactsp.model import calls
from exactsp.model.expression import FREE, LOG, Affine, Atom, Sum, Symbol
from exactsp.model.loss import MAX_STRUCTURES, Loss
from exactsp.model.names import name_of
from exactsp.model.outer import curve
from exactsp.model.scores import Assignment, Scores, Unknowns, spelled_free
from exactsp.notation import parts_of
from exactsp.prove.solvers.projection import into_polyhedron, onto_hull

Point = Mapping[Symbol, float]
SLACK = 1e-9  # by which rounding may break a constraint


def free_symbol(unknowns: Unknowns, key: tuple[Any, ...]) -> Symbol:
    return Scores(unknowns).free(*key).expand().scores[0][0]


def table(space: Space, point: Point) -> Any:
    """The scores of the parts, with a row for each slot and a column for each value."""
    scores = np.full((space.slots, len(space.names)), -np.inf)
    for part in parts_of(space):
        scores[part] = point[part]
    return scores


class FloatScores:
    """What `compare` hands to a function: it reads like `Scores`, and gives floats."""

    def __init__(self, space: Space, unknowns: Unknowns, point: Point) -> None:
        self._space, self._unknowns, self._point = space, unknowns, point
        self.slots = list(unknowns.slots)
        self.read: set[Symbol] = set()  # the free unknowns that were asked for

    @cached_property
    def structures(self) -> list[Assignment]:
        return [y.copy() for y in self._unknowns.structures]

    @cached_property
    def array(self) -> Any:
        """A row for each slot and a column for each value; −∞ where a slot cannot take it."""
        return table(self._space, self._point)

    def columns(self, y: Assignment) -> list[int]:
        """For each slot, the column of its value in y."""
        return [self._unknowns.part(slot, y[slot])[1] for slot in self._unknowns.slots]

    def values(self, slot: Any) -> list[Any]:
        return self._unknowns.values(slot)

    def __getitem__(self, key: tuple[Any, Any]) -> float:
        pair = isinstance(key, tuple) and len(key) == 2
        require(pair, "w takes a slot and a value; for an array, use w.array")
        return self._point[self._unknowns.part(*key)]

    def free(self, *key: str | int) -> float:
        symbol = free_symbol(self._unknowns, key)
        require(symbol in self._point, f"the stated loss has no {spelled_free(symbol)}")
        self.read.add(symbol)
        return self._point[symbol]

    def score(self, y: Assignment) -> float:
        return sum(self[pair] for pair in y.items())


class Stated:
    """A loss on a space, as a function of floats."""

    def __init__(self, space: Space, name: str) -> None:
        self.space, self.name = space, name
        self.structures = families.structures(space)
        self.unknowns = Unknowns(space)

    def assignment(self, y: Structure) -> Assignment:
        return self.unknowns.structures[self.structures.index(y)].copy()

    def value(self, point: Point, y: Structure) -> float:
        raise NotImplementedError

    def free(self, y: Structure) -> set[Symbol]:
        """The free unknowns on which the value depends."""
        return set()

    def feasible(self, point: Point) -> Point:
        """A point nearby that meets the constraints."""
        return point


def state(space: Space, loss: AnyLoss, target: AnyTarget | None) -> Stated:
    return Own(space, loss) if callable(loss) else BuiltIn(space, loss, target)


class BuiltIn(Stated):
    """The formulas of docs/losses.md. The kernel's risks only share their minimisers."""

    def __init__(self, space: Space, name: str, target: AnyTarget | None) -> None:
        self._formulas: dict[str, Callable[[Any, Structure], Any]] = {
            "separable": self._separable,
            "nll": self._nll,
            "one-vs-all": self._one_vs_all,
            "one-vs-each": self._one_vs_each,
            "hinge": self._hinge,
            "weston-watkins": self._weston_watkins,
            "sparsemap": self._sparsemap,
        }
        super().__init__(space, name_of(name, "loss", self._formulas))
        self._target = resolve_target(space, target, None).target
        require(self._target.outputs is space, "a built-in loss scores only the structures")
        self._rows, self._columns = np.arange(space.slots), np.array(self.structures)
        self._costs: dict[Structure, Any] = {}

    def value(self, point: Point, y: Structure) -> float:
        return float(self._formulas[self.name](table(self.space, point), y))

    def _score(self, w: Any, y: Structure) -> Any:
        return w[self._rows, y].sum()

    def _scores(self, w: Any) -> Any:
        return w[self._rows, self._columns].sum(axis=1)

    def _leads(self, w: Any, y: Structure) -> Any:
        """⟨w, z − y⟩ for each z ≠ y."""
        return self._scores(w)[(self._columns != y).any(axis=1)] - self._score(w, y)

    def _separable(self, w: Any, y: Structure) -> Any:
        return np.logaddexp.reduce(w, axis=1).sum() - self._score(w, y)

    def _nll(self, w: Any, y: Structure) -> Any:
        return np.logaddexp.reduce(self._scores(w)) - self._score(w, y)

    def _one_vs_all(self, w: Any, y: Structure) -> Any:
        return np.logaddexp(0, self._scores(w)).sum() - self._score(w, y)

    def _one_vs_each(self, w: Any, y: Structure) -> Any:
        return np.logaddexp(0, self._leads(w, y)).sum()

    def _hinge(self, w: Any, y: Structure) -> Any:
        if y not in self._costs:
            self._costs[y] = np.array([float(self._target.cost(y, z)) for z in self.structures])
        return (self._costs[y] + self._scores(w)).max() - self._score(w, y)

    def _weston_watkins(self, w: Any, y: Structure) -> Any:
        return np.maximum(0, 1 + self._leads(w, y)).sum()

    def _sparsemap(self, w: Any, y: Structure) -> Any:
        slots, values = np.nonzero(np.isfinite(w))
        scores = w[slots, values]
        m = onto_hull(scores, (self._columns[:, slots] == values).astype(float))
        return scores @ m - m @ m / 2 + len(y) / 2 - self._score(w, y)


class Own(Stated):
    def __init__(self, space: Space, loss: Any) -> None:
        at_most(families.count(space), MAX_STRUCTURES, "structures for a loss of your own")
        marked = isinstance(loss, Loss)
        super().__init__(space, loss.name if marked else getattr(loss, "__name__", "loss"))
        self._function = loss
        self._sums: dict[Structure, Sum] = {}
        self._conditions: list[tuple[bool, Affine]] = []  # whether it is an equation, and its left
        if marked and loss.subject_to:
            for condition in calls.conditions(loss.subject_to, Scores(self.unknowns)):
                left = condition.left.expand()
                require(not left.atoms, "a condition of subject_to must be affine")
                self._conditions.append((condition.relation == ZERO.name, left.affine()))

    def _sum(self, y: Structure) -> Sum:
        if y not in self._sums:
            where = f"for {self.space.spell(y)} the loss {self.name}"
            w = Scores(self.unknowns)
            self._sums[y] = calls.expression(where, self._function, w, self.assignment(y))
        return self._sums[y]

    def _forms(self, y: Structure) -> Iterator[Affine]:
        x = self._sum(y)
        yield x.affine()
        for atom, _ in x.atoms:
            yield from atom.options
        for _, left in self._conditions:
            yield left

    def free(self, y: Structure) -> set[Symbol]:
        return {symbol for form in self._forms(y) for symbol, _ in form.scores if symbol[0] == FREE}

    def value(self, point: Point, y: Structure) -> float:
        for equation, form in self._conditions:
            left = _affine(form, point)
            size = sum(abs(a * point.get(symbol, 0)) for symbol, a in form.scores)
            if (abs(left) if equation else left) > SLACK * (1 + size):
                return math.inf
        x = self._sum(y)
        return _affine(x.affine(), point) + sum(x.value(n) * _atom(a, point) for a, n in x.atoms)

    def feasible(self, point: Point) -> Point:
        if not self._conditions:
            return point
        equal, forms = zip(*self._conditions, strict=True)
        origin = dict.fromkeys(point, 0.0)
        found = into_polyhedron(
            np.array(list(point.values())),
            np.array(
                [[float(row.get(s, 0)) for s in point] for row in (dict(f[0]) for f in forms)]
            ),
            np.array([_affine(form, origin) for form in forms]),
            np.array(equal),
        )
        if found is None:
            raise InputError(
                f"no scores were found that meet subject_to of {quote(self.name)}; "
                "its domain may be empty"
            )
        return dict(zip(point, found.tolist(), strict=True))


def _affine(form: Affine, point: Point) -> float:
    total = float(form.constant)
    for symbol, a in form.scores:
        total += a * (math.log(symbol[1]) if symbol[0] == LOG else point[symbol])
    return total


def _atom(atom: Atom, point: Point) -> float:
    options = [_affine(form, point) for form in atom.options]
    top = max(options)
    if atom.form == LOG_SUM_EXP.name:
        return top + math.log(sum(math.exp(t - top) for t in options))
    if atom.form == "squared-hinge":
        top = max(0.0, top)
    try:
        curved = curve(ATOMS[atom.form], top, math.exp)
    except OverflowError:
        return math.inf
    return top if curved is None else float(curved[0])

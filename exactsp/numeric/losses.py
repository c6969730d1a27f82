"""The value of a loss at scores that are floats: from its `Schema`, or from a user's graph."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, Overflow, localcontext
from typing import Any

import numpy as np

from exactsp import families
from exactsp.kernel.atoms import ZERO
from exactsp.kernel.base import InputError, at_most, quote, require
from exactsp.kernel.losses import BuiltIn
from exactsp.kernel.losses.built_in import Sparsemap
from exactsp.kernel.losses.schema import Shape
from exactsp.kernel.spaces import Space, Structure
from exactsp.model import graph
from exactsp.model.graph import FREE, LOG_OF, BadPart, Node, Sum, Symbol, nodes_of, symbols_in
from exactsp.model.loss import Loss
from exactsp.model.parameters import Parameters
from exactsp.model.reader import Reader
from exactsp.model.rewrite import rewritten
from exactsp.model.scores import MAX_STRUCTURES, Outputs, Unknowns
from exactsp.notation import parts_of
from exactsp.numeric.projection import into_polyhedron, onto_hull

Point = Mapping[Symbol, float]
SLACK = 1e-9  # by which rounding may break a constraint

# Each takes an array, whose first axis runs over the arguments.
OPERATIONS: dict[str, Callable[[Any], Any]] = {
    graph.LOG_SUM_EXP: np.logaddexp.reduce,
    graph.MAX: np.maximum.reduce,
    graph.EXP: lambda t: np.exp(t.max(axis=0)),
    graph.SQUARE: lambda t: t[0] ** 2,
    graph.SQUARED_HINGE: lambda t: t.max(axis=0, initial=0) ** 2,
    graph.LOG: lambda t: np.log(t[0]),
    graph.PRODUCT: np.multiply.reduce,
    graph.POWER: lambda t: t[0] ** t[1],
}
DIGITS = 600  # enough to tell 1 from the sigmoid of 1000
IN_DECIMALS: dict[str, Callable[[list[Decimal]], Decimal]] = {
    graph.LOG_SUM_EXP: lambda t: max(t) + sum(((x - max(t)).exp() for x in t), Decimal(0)).ln(),
    graph.MAX: max,
    graph.EXP: lambda t: max(t).exp(),
    graph.SQUARE: lambda t: t[0] ** 2,
    graph.SQUARED_HINGE: lambda t: max(*t, Decimal(0)) ** 2,
    graph.LOG: lambda t: t[0].ln(),
    graph.PRODUCT: lambda t: t[0] * t[1],
    graph.POWER: lambda t: t[0] ** t[1] if t[1] else Decimal(1),
}


def table(space: Space, point: Point) -> Any:
    """The scores of the parts, with a row for each slot and a column for each value."""
    scores = np.full((space.slots, len(space.names)), -np.inf)
    for part in parts_of(space):
        scores[part] = point[part]
    return scores


def value_of(x: Sum, point: Point) -> float:
    """Where floats fail, as for the log of a probability that rounds to 0, decimals take over."""
    with suppress(FloatingPointError):
        if math.isfinite(value := _in_floats(x, point)):
            return value
    return _in_decimals(x, point)


def _in_floats(x: Sum, point: Point) -> float:
    values: dict[Node, float] = {}

    def added(y: Sum) -> float:
        result = float(y.constant)
        for symbol, n in y.scores:
            result += n * (math.log(symbol[1]) if symbol[0] == LOG_OF else point[symbol])
        return result + sum(n * values[node] for node, n in y.nodes)

    with np.errstate(all="ignore", divide="raise", invalid="raise"):
        for node in nodes_of(x):
            arguments = np.array([added(y) for y in node.arguments])
            values[node] = float(OPERATIONS[node.operation](arguments))
    return added(x)


def _in_decimals(x: Sum, point: Point) -> float:
    values: dict[Node, Decimal] = {}

    def added(y: Sum) -> Decimal:
        terms = [(Decimal(1), y.constant), *((values[node], n) for node, n in y.nodes)]
        for symbol, n in y.scores:
            value = Decimal(symbol[1]).ln() if symbol[0] == LOG_OF else Decimal(point[symbol])
            terms.append((value, n))
        return sum((value * n.numerator / n.denominator for value, n in terms), Decimal(0))

    with localcontext(Context(DIGITS, Emin=MIN_EMIN, Emax=MAX_EMAX, traps=[Overflow])):
        for node in nodes_of(x):
            try:
                values[node] = IN_DECIMALS[node.operation]([added(y) for y in node.arguments])
            except Overflow:
                raise InputError("it overflows a float at these scores") from None
            if not values[node].is_finite():
                raise BadPart(node, "the value is undefined at these scores")
        return float(added(x))


class Stated:
    """A loss on a space, as a function of floats."""

    def __init__(self, goal: Outputs, name: str) -> None:
        self.space, self.name = goal.target.space, name
        self.structures = families.structures(self.space)
        self.unknowns = Unknowns(self.space, goal)

    def value(self, point: Point, y: Structure) -> float:
        raise NotImplementedError

    def free(self, y: Structure) -> set[Symbol]:
        """The free unknowns on which the value depends."""
        return set()

    def feasible(self, point: Point) -> Point:
        """A point nearby that meets the constraints."""
        return point


class ByFormula(Stated):
    def __init__(self, loss: BuiltIn, goal: Outputs) -> None:
        super().__init__(goal, loss.name)
        require(goal.target.outputs is self.space, "a built-in loss scores only the structures")
        self._loss, self._target = loss, goal.target
        self._rows, self._columns = np.arange(self.space.slots), np.array(self.structures)
        self._costs: dict[Structure, Any] = {}

    def value(self, point: Point, y: Structure) -> float:
        w, formula = table(self.space, point), self._loss.formula
        own = w[self._rows, y].sum()
        alone = np.array([a * own + b for a, b in formula.own])
        first = OPERATIONS[formula.atom.name](alone) if formula.own else 0
        return float(first) + self._over_rivals(w, y, own)

    def _over_rivals(self, w: Any, y: Structure, own: Any) -> float:
        shape, atom, options, gold, _ = self._loss.formula
        apply = OPERATIONS[atom.name]
        if isinstance(self._loss, Sparsemap):
            return float(self._regularised_maximum(w) + len(y) / 2 + gold * own)
        if shape is Shape.SLOTS:
            return float(apply(w.T).sum() + gold * own)
        if y not in self._costs and any(option.cost for option in options):
            self._costs[y] = np.array([float(self._target.cost(y, z)) for z in self.structures])
        scores, costs = w[self._rows, self._columns].sum(axis=1), self._costs.get(y, 0)
        t = np.array(
            [x.rival * scores + x.gold * own + x.cost * costs + x.constant for x in options]
        )
        if shape is Shape.RIVALS:
            return float((apply(t) + gold * own)[(self._columns != y).any(axis=1)].sum())
        return float(apply(t.ravel() if shape is Shape.POOLED else t).sum() + gold * own)

    def _regularised_maximum(self, w: Any) -> Any:
        slots, values = np.nonzero(np.isfinite(w))
        scores = w[slots, values]
        m = onto_hull(scores, (self._columns[:, slots] == values).astype(float))
        return scores @ m - m @ m / 2


class ByGraph(Stated):
    def __init__(self, own: Loss, goal: Outputs) -> None:
        at_most(
            families.count(goal.target.space), MAX_STRUCTURES, "structures for a loss of your own"
        )
        super().__init__(goal, own.name)
        self._reader = Reader(own, self.unknowns, Parameters())
        self._graphs: dict[Structure, Sum] = {}
        with self._reader.naming():
            constraints = self._reader.constraints()
        self._lefts = [left for _, left in constraints]
        self._equal = [relation == ZERO.name for relation, _ in constraints]

    def _graph(self, y: Structure) -> Sum:
        if y not in self._graphs:
            self._graphs[y] = self._reader.graph(y)
            # Rewritten, the log of a softmax cannot overflow. What may be undefined stays as it is.
            with suppress(InputError):
                self._graphs[y] = rewritten(self._graphs[y])
        return self._graphs[y]

    def free(self, y: Structure) -> set[Symbol]:
        with self._reader.naming():
            x = self._graph(y)
        return {
            symbol for each in (x, *self._lefts) for symbol in symbols_in(each) if symbol[0] == FREE
        }

    def value(self, point: Point, y: Structure) -> float:
        for is_equation, form in zip(self._equal, self._lefts, strict=True):
            left = value_of(form, point)
            size = sum(abs(n * point.get(symbol, 0)) for symbol, n in form.scores)
            if (abs(left) if is_equation else left) > SLACK * (1 + size):
                return math.inf
        with self._reader.naming():
            return value_of(self._graph(y), point)

    def feasible(self, point: Point) -> Point:
        if not self._lefts:
            return point
        rows = [dict(form.scores) for form in self._lefts]
        origin = dict.fromkeys(point, 0.0)
        found = into_polyhedron(
            np.array(list(point.values())),
            np.array([[float(row.get(symbol, 0)) for symbol in point] for row in rows]),
            np.array([value_of(form, origin) for form in self._lefts]),
            np.array(self._equal),
        )
        if found is None:
            raise InputError(
                f"no scores were found that meet subject_to of {quote(self.name)}; "
                "its domain may be empty"
            )
        return dict(zip(point, found.tolist(), strict=True))

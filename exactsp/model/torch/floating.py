"""A formula and its gradient in floats, at many points at once. It tests, and proves nothing."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from exactsp.kernel.base import Rational
from exactsp.model.graph import (
    EXP,
    LOG,
    LOG_OF,
    LOG_SUM_EXP,
    MAX,
    PRODUCT,
    SQUARE,
    Node,
    Sum,
    Symbol,
    nodes_of,
)

Floats = Any  # an array, with an entry for each point


class Evaluation:
    """`rounding` is, for each point, the relative size of a random error in every step."""

    def __init__(
        self, sums: Sequence[Sum], point: dict[Symbol, Floats], rounding: Floats, seed: int = 0
    ) -> None:
        self._sums, self._point, self._rounding = sums, point, rounding
        self._random = np.random.default_rng(seed)
        self._values: dict[Node, Floats] = {}
        self._slopes: dict[Node, Sequence[Floats]] = {}
        for node in nodes_of(Sum(nodes=tuple(pair for x in sums for pair in x.nodes))):
            value, self._slopes[node] = _step(node, [self._sum(x) for x in node.arguments])
            self._values[node] = value + self._error(abs(value) + (node.operation == LOG_SUM_EXP))
        self.values = [self._sum(x) for x in sums]

    def _error(self, size: Floats) -> Floats:
        return size * self._rounding * self._random.uniform(-1, 1, self._rounding.shape)

    def _sum(self, x: Sum) -> Floats:
        terms = [float(n) * self._values[node] for node, n in x.nodes if n]
        for symbol, n in x.scores:
            value = math.log(symbol[1]) if symbol[0] == LOG_OF else self._point[symbol]
            terms.append(float(n) * value)
        terms.append(float(x.constant))
        return sum(terms) + self._error(sum(map(abs, terms)))

    def stays_within(self, bound: float) -> Floats:
        """Whether each step gives 0, or a size between 1 / bound and bound."""
        sizes = np.abs([np.ones_like(self._rounding), *self._values.values()])
        return ((sizes == 0) | ((1 / bound < sizes) & (sizes < bound))).all(axis=0)

    def gradient(self, weights: Iterable[Floats]) -> Floats:
        """Of the weighted total of the sums, with a row for each symbol of the point."""
        pulls: dict[Node | Symbol, Floats] = {}

        def pull(x: Sum, weight: Floats) -> None:
            terms: list[tuple[Node | Symbol, Rational]] = [*x.scores, *x.nodes]
            for term, n in terms:
                if n:
                    share = float(n) * weight
                    pulls[term] = pulls.get(term, 0) + share + self._error(share)

        for x, weight in zip(self._sums, weights, strict=True):
            pull(x, weight)
        for node in reversed(self._values):
            if node in pulls:
                for x, slope in zip(node.arguments, self._slopes[node], strict=True):
                    pull(x, np.where(pulls[node] == 0, 0, pulls[node] * slope))
        zero = np.zeros_like(self._rounding)
        return np.array([pulls.get(x, zero) for x in self._point]).reshape(-1, *zero.shape)


def _step(node: Node, arguments: list[Floats]) -> tuple[Floats, Sequence[Floats]]:
    """The value, and its derivative in each argument."""
    first = arguments[0]
    if node.operation == LOG_SUM_EXP:
        value = np.logaddexp.reduce(arguments)
        return value, np.exp(arguments - value)
    if node.operation == MAX:
        value = np.max(arguments, axis=0)
        reached = np.equal(arguments, value)
        return value, reached / reached.sum(axis=0)
    if node.operation == EXP:
        return np.exp(first), [np.exp(first)]
    if node.operation == LOG:
        return np.log(first), [1 / first]
    if node.operation == PRODUCT:
        return first * arguments[1], arguments[::-1]
    if node.operation == SQUARE:
        return first**2, [2 * first]
    exponent = float(node.arguments[1].constant)
    return first**exponent, [exponent * first ** (exponent - 1), 0]

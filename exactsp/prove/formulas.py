"""The kernel's formulas, evaluated in floats."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from exactsp.kernel.base import Rational
from exactsp.kernel.formulas.formula import EXP, GAP, LOG, MAX, PRODUCT, SUM, UNKNOWN, Formula
from exactsp.kernel.formulas.intervals import MAX_EXPONENT
from exactsp.prove import Undecided

Array = Any


def as_float(number: Rational) -> float:
    try:
        return float(number)
    except OverflowError:
        raise Undecided("the numbers of this loss are too large for the solver") from None


class Floats:
    """Formulas in a chart's unknowns, at many points at once. What is undefined is not finite."""

    def __init__(self, formulas: Sequence[Formula]) -> None:
        self._places: dict[Formula, int] = {}
        self._steps: list[tuple[Formula, list[int], list[float]]] = []
        self._wanted = list(map(self._place, formulas))
        self.size = sum(1 + len(arguments) for _, arguments, _ in self._steps)

    def _place(self, node: Formula) -> int:
        if node not in self._places:
            arguments = list(map(self._place, node.arguments))
            numbers = node.terms if node.operation == SUM else node.factors
            self._places[node] = len(self._steps)
            self._steps.append((node, arguments, list(map(as_float, numbers.values()))))
        return self._places[node]

    def __call__(self, point: Mapping[str, Array]) -> Array:
        """A row for each formula. The unknowns are numbers, or arrays of one shape."""
        values: list[Array] = []
        with np.errstate(all="ignore"):
            for node, arguments, numbers in self._steps:
                if node.operation == UNKNOWN:
                    values.append(np.asarray(point[node.name], dtype=float))
                else:
                    values.append(_apply(node.operation, [values[i] for i in arguments], numbers))
        rows = np.empty((len(self._wanted), *np.shape(next(iter(point.values()), 0))))
        for row, place in enumerate(self._wanted):
            rows[row] = values[place]
        return rows


def _apply(operation: str, values: list[Array], numbers: list[float]) -> Array:
    if operation == SUM:
        terms = [x if n == 1 else x * n for x, n in zip(values, numbers, strict=True)]
        return reduce(np.add, terms) if terms else np.float64(0)
    if operation == PRODUCT:
        powers = [x if n == 1 else x**n for x, n in zip(values, numbers, strict=True)]
        return reduce(np.multiply, powers) if powers else np.float64(1)
    if operation == EXP:
        # Further out a product of exps may overflow, and then look finite again.
        return np.exp(np.where(abs(values[0]) < MAX_EXPONENT, values[0], np.nan))
    if operation == LOG:
        return np.log(values[0])
    if operation == GAP:
        return values[0] - 1 - np.log(values[0])
    if operation == MAX:
        return reduce(np.maximum, values)
    n = len(values) // 2  # a slope: options, and then their derivatives
    top, slope = values[0], values[n]
    for option, rate in zip(values[1:n], values[n + 1 :], strict=True):
        top, slope = np.maximum(top, option), np.where(option > top, rate, slope)
    return slope

"""Take a loss apart: for each truth, the function of x_j that each output j contributes."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from exactsp.kernel.base import Rational
from exactsp.kernel.coordinates import Coordinates
from exactsp.kernel.formulas.expanding import expanded, normal
from exactsp.kernel.formulas.formula import SUM, Formula, bottom_up
from exactsp.kernel.formulas.intervals import UNIT
from exactsp.kernel.quantifiers import X
from exactsp.kernel.rules.exchange.signs import PAIRS, SOFTMAX, SUM_ZERO, Arrangement
from exactsp.prove import Undecided
from exactsp.prove.exchange.ratios import Scalar, Scalars

Row = Sequence[Formula]


class Misfit(Undecided):
    """The loss is not of the form that was tried."""


class Shares(NamedTuple):
    """The loss for one truth is the sum of these functions at their x_j, and of the rest."""

    functions: list[list[Formula]]  # for each contest, and each j
    rest: Formula
    summed: bool  # that holds only because probabilities sum to 1


def summing(rows: Sequence[Row]) -> Callable[[Formula], Formula]:
    """Where a sum has all of a softmax's probabilities, or all but one, use that they sum to 1."""
    places = {q: i for i, row in enumerate(rows) for q in row if len(row) > 2}

    def rule(node: Formula, arguments: list[Formula]) -> Formula:
        algebra, node = node.algebra, node.algebra.like(node, arguments)
        if node.operation != SUM or len(node.unknowns) < 2:
            return node
        groups: dict[tuple[int, Formula, Rational], dict[Formula, Formula]] = {}
        for term, weight in node.terms.items():
            for q, exponent in term.factors.items():
                if exponent == 1 and q in places:
                    groups.setdefault((places[q], term * q**-1, weight), {})[q] = term
        left, summands = dict(node.terms), []
        for (i, factor, weight), members in groups.items():
            missing = [(q, 1) for q in rows[i] if q not in members]
            if len(missing) <= 1 and all(term in left for term in members.values()):
                for term in members.values():
                    del left[term]
                summands.append((factor * (algebra.one - algebra.sum(missing)), weight))
        return algebra.sum([*left.items(), *summands])

    return bottom_up(rule)


class Splitter:
    """Each term goes to the x_j that it reads. If two outputs share one unknown, to the second."""

    def __init__(
        self, chart: Coordinates, over: Arrangement, xs: Sequence[Row], scalars: Scalars
    ) -> None:
        self.chart, self.over, self.xs, self.scalars = chart, over, xs, scalars
        self.x = chart.algebra.unknown(X, positive=over.each is UNIT)
        self.summed = summing(xs if over is SOFTMAX else [])
        self.places = {x.unknowns: (i, j) for i, row in enumerate(xs) for j, x in enumerate(row)}
        self._in_x = cache(self._term_in_x)

    def __call__(self, loss: Formula) -> Shares:
        scalars, summed = self.scalars, False
        found: list[list[list[tuple[Formula, Scalar]]]] = [[[] for _ in row] for row in self.xs]

        def placed(formula: Formula) -> Formula:
            """Returns the terms that belong to no one output."""
            mixed = []
            for term, weight in scalars.parts(formula).items():
                if place := self.places.get(self.unknowns_of(term)):
                    found[place[0]][place[1]].append((self._in_x(term), weight))
                else:
                    mixed.append((term, weight))
            return scalars.sum(mixed)

        rest = placed(loss)
        for opening in (False, True):
            rest = placed(expanded(rest, self.chart.box)) if opening else rest
            summed |= self.summed(rest) is not rest
            rest = placed(self.summed(rest))
        return Shares([list(map(scalars.sum, row)) for row in found], rest, summed)

    def unknowns_of(self, formula: Formula) -> frozenset[str]:
        """But for the parameters."""
        return formula.unknowns.difference(self.chart.outer.sides)

    def _term_in_x(self, term: Formula) -> Formula:
        """The first x of a sum-zero is minus the sum of the others."""
        _, j = self.places[self.unknowns_of(term)]
        first, *others = sorted(self.unknowns_of(term))
        value = -self.x if self.over is SUM_ZERO and j == 0 else self.x
        return substituted(term, {first: value} | dict.fromkeys(others, self.x.algebra.zero))


def substituted(formula: Formula, values: Mapping[str, Formula]) -> Formula:
    """With its exps and logs taken apart again, so that like terms meet."""
    return bottom_up(lambda x, inner: values.get(x.name) or normal(x.algebra, x, inner))(formula)


def at(function: Formula, x: Formula) -> Formula:
    return substituted(function, {X: x})


def folded(over: Arrangement, whole: Formula, x: Formula, first: Rational) -> list[Formula]:
    """Of two outputs either x gives the other, so the first may take any part of the whole."""
    algebra = whole.algebra
    if over is PAIRS:  # its functions read the difference
        whole = at(whole, x * algebra.constant(Fraction(1, 2)))
    mirrored = at(whole, algebra.one - x if over is SOFTMAX else -x)
    return [algebra.sum([(mirrored, first)]), algebra.sum([(whole, 1 - first)])]

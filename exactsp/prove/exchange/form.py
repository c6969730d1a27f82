"""The ways in which a loss has the form of exchange, in one layout."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple

from exactsp.kernel.base import Rational
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.expanding import expanded, log
from exactsp.kernel.formulas.formula import MAX, Formula, Undefined, nodes_in
from exactsp.kernel.formulas.intervals import ZERO, End, Interval
from exactsp.kernel.losses.general import Formulation
from exactsp.kernel.quantifiers import X
from exactsp.kernel.rules.exchange.rule import Contest, arranged
from exactsp.kernel.rules.exchange.signs import (
    FREE,
    PAIRS,
    SIGMOIDS,
    SOFTMAX,
    SUM_ZERO,
    Arrangement,
    tail_of,
)
from exactsp.kernel.spaces import Structure
from exactsp.prove.coordinates import form_of
from exactsp.prove.exchange.fit import Fit, Line, Vector, fit, in_span
from exactsp.prove.exchange.layouts import Layout, rivals
from exactsp.prove.exchange.ratios import Scalar, Scalars, divided
from exactsp.prove.exchange.shares import Misfit, Shares, Splitter, at, folded, substituted

# Of two outputs with one unknown: the part of the loss that goes to the better one, or None
# to part it by its poles.
HALF = Fraction(1, 2)
FOLDS: dict[Arrangement, tuple[Rational | None, ...]] = {
    SOFTMAX: (1, HALF, None),
    SUM_ZERO: (HALF, 0),
    PAIRS: (1,),
}


class Form(NamedTuple):
    f: Formula
    g: Formula
    scales: list[Scalar]  # for each contest
    rows: list[list[tuple[Scalar, Scalar]]]  # for each contest and each truth
    rests: list[Formula]  # for each truth, and likewise `without`
    without: list[list[str]]


class Fitter:
    def __init__(self, layout: Layout, contests: Sequence[Contest]) -> None:
        self.layout, self.over, self.contests = layout, layout.over, contests
        self.chart = chart = layout.chart.coordinates
        self.algebra = chart.algebra
        self.xs = arranged(chart, self.over, [each.size for each in contests])
        self.scalars = Scalars(chart.outer)
        self.costs = [self._costs(contest) for contest in contests]
        self.split = Splitter(chart, self.over, self.xs, self.scalars)
        self.x, self.box = self.split.x, self.over.box(chart.outer)
        self.expanded = cache(lambda x: self.scalars.sum([(expanded(x, self.box), 1)]))
        self.exact = self._vector(lambda term: X not in term.unknowns)
        self._at, self._folded = cache(at), cache(folded)

    def _costs(self, contest: Contest) -> dict[Structure, tuple[Scalar, ...]]:
        def scalar(cost: Rational | Formula) -> Scalar:
            return self.scalars.of(self.chart.image(cost)) if isinstance(cost, Formula) else cost

        return {t: tuple(map(scalar, row)) for t, row in contest.costs.items()}

    def link(self, loss: Formulation) -> Formula:
        x, scores = self.x, rivals(loss, self.contests[0], self.contests)
        if all(form_of(score) is not None for score in scores):
            if self.over not in (SOFTMAX, SIGMOIDS):
                return x
            odds = log(x) if self.over is SOFTMAX else log(x) - log(self.algebra.one - x)
            return self.algebra.sum([(odds, 1 / Fraction(self.layout.factor))])
        link = self.split(self.chart.image(scores[1]) - self.chart.image(scores[0])).functions[0][1]
        return self.algebra.sum([(link, HALF if self._is_folded(0) else 1)])

    def forms(self) -> Iterator[Form]:
        """Raises `Misfit` at the first truth whose loss does not come apart."""
        shares = {t: self._shares(t) for t in self.chart.gold}
        folds = FOLDS[self.over] if any(map(self._is_folded, range(len(self.xs)))) else (1,)
        for fold in folds:
            lines = {t: self._lines(t, each, fold) for t, each in shares.items()}
            distinct = list(dict.fromkeys(line for row in lines.values() for line in row))
            for loose in self._vectors():
                with suppress(Misfit):
                    found = fit(distinct, self.scalars, self.exact, loose, self.over is PAIRS)
                    for tilted in self._tilts(found):
                        yield self._form(tilted, lines, shares)

    def _tilts(self, found: Fit) -> Iterator[Fit]:
        """Where the x_j sum to 0, f and g are known only up to one multiple of x."""
        yield found
        for function in (found.g, found.f) if self.over is SUM_ZERO else ():
            if rate := self.scalars.parts(function).get(self.x):
                f, g = (self.scalars.sum([(x, 1), (self.x, -rate)]) for x in (found.f, found.g))
                yield found._replace(f=f, g=g)

    def _is_folded(self, i: int) -> bool:
        return len(self.xs[i]) == 2 and self.over not in (SIGMOIDS, FREE)

    def _shares(self, t: Structure) -> Shares:
        if self.over is PAIRS and max(map(len, self.xs)) > 2:
            found = [self._pair_shares(t, i) for i in range(len(self.xs))]
            return Shares(found, self.algebra.zero, False)
        shares = self.split(self.chart.gold[t])
        allowed = {q.name for row in self.xs for q in row if self.over is SOFTMAX}
        if not self.split.unknowns_of(shares.rest) <= allowed:
            raise Misfit
        return shares

    def _lines(self, t: Structure, shares: Shares, fold: Rational | None) -> list[Line]:
        lines = []
        for i, functions in enumerate(shares.functions):
            costs = self.costs[i][t]
            if self._is_folded(i) and fold is None:
                functions = self._by_poles(functions[1])
            elif self._is_folded(i) and fold is not None:
                first = HALF if costs[0] == costs[1] else fold if costs[0] < costs[1] else 1 - fold
                functions = self._folded(self.over, functions[1], self.x, first)
            lines.append(Line(i, tuple(functions), costs))
        return lines

    def _by_poles(self, whole: Formula) -> list[Formula]:
        """Of two probabilities, each takes the terms that are unbounded where it vanishes."""
        upper = self.box.within({X: tail_of(self.x, self.over.each, upper=True)[0]})
        parts = self.scalars.parts(whole).items()
        first = self.scalars.sum(x for x in parts if any(e.infinite for e in upper.enclose(x[0])))
        return [at(first, self.algebra.one - self.x), self.scalars.sum([(whole, 1), (first, -1)])]

    def _vector(self, ignored: Callable[[Formula], bool]) -> Vector:
        @cache
        def vector(function: Formula) -> Formula:
            terms = self.scalars.parts(self.expanded(function)).items()
            return self.scalars.sum(pair for pair in terms if not ignored(pair[0]))

        return vector

    def _vectors(self) -> Iterator[Vector]:
        """A rest takes what all outputs share: a constant, then x too, then all that is smooth."""
        yield self.exact
        if self.over in (SOFTMAX, SUM_ZERO):
            yield self._vector(lambda term: term is self.x or X not in term.unknowns)
        if self.over is SOFTMAX:
            yield self._vector(partial(_is_smooth_on_the_closure, self.box))

    def _form(
        self, found: Fit, lines: dict[Structure, list[Line]], shares: dict[Structure, Shares]
    ) -> Form:
        scalars, (f, g, scales, rows) = self.scalars, found
        if self.over is PAIRS:
            rests = [self._pair_rest(t, found, lines[t]) for t in lines]
            without: list[list[str]] = [[] for _ in lines]
        else:

            @cache
            def left_by(line: Line) -> Formula:
                (mass, offset), scale = rows[line], scales[line.contest]
                left = {}
                for function, cost in set(zip(line.functions, line.costs, strict=True)):
                    b = scale * cost + offset
                    difference = scalars.sum([(function, 1), (f, b - mass), (g, -b)])
                    left[function, cost] = self.expanded(difference)
                parts = zip(line.functions, line.costs, self.xs[line.contest], strict=True)
                return scalars.sum((self._at(left[a, b], x), 1) for a, b, x in parts)

            rests, without = [], []
            for t, row in lines.items():
                rest = scalars.sum([(shares[t].rest, 1), *((left_by(line), 1) for line in row)])
                rests.append(self.split.summed(rest))
                summed = shares[t].summed or rests[-1] is not rest
                without.append(self._worst(t) if summed else [])
        by_contest = [[rows[row[i]] for row in lines.values()] for i in range(len(self.xs))]
        return Form(f, g, [scales[i] for i in range(len(self.xs))], by_contest, rests, without)

    def _worst(self, t: Structure) -> list[str]:
        """Of each softmax, the probability that the loss is least likely to divide by."""
        costs = [table[t] for table in self.costs]
        rows = zip(self.xs, costs, strict=True)
        return [row[cost.index(max(cost))].name for row, cost in rows if len(row) > 2]

    def _along(self, loss: Formula, i: int, j: int, x: Formula) -> Formula:
        """For pairs: the loss where this one x_j leads the others of its contest by x."""
        size = len(self.xs[i])
        values = dict.fromkeys(self.split.unknowns_of(loss), self.algebra.zero)
        for place, real in enumerate(self.xs[i][1:], 1):
            values[real.name] = self.algebra.sum([(x, (place == j) - Fraction(1, size))])
        return substituted(loss, values)

    def _pair_shares(self, t: Structure, i: int) -> list[Formula]:
        """Each a_j · f. Along x_j the loss is (k − 1) · a_j · f(x) + (Σ a − a_j) · f(−x)."""
        algebra, x, loss = self.algebra, self.x, self.chart.gold[t]
        costs, k = self.costs[i][t], len(self.xs[i])
        if k == 2:
            return [algebra.zero, self._along(loss, i, 1, x + x)]
        best, worst = costs.index(min(costs)), costs.index(max(costs))
        if best == worst:
            raise Misfit
        lead = self._along(loss, i, best, x)
        change = lead - self._along(loss, i, worst, x)
        f = algebra.sum([(change, k - 1), (at(change, -x), 1)])
        parts = self.scalars.parts(f).items()
        f = self.scalars.sum((y, divided(n, k * (k - 2))) for y, n in parts if X in y.unknowns)
        weights = in_span(self.exact(lead), [self.exact(f), self.exact(at(f, -x))], self.scalars)
        if weights is None:
            raise Misfit
        drops = [divided(cost - costs[best], costs[worst] - costs[best]) for cost in costs]
        return [self.scalars.sum([(f, divided(weights[0], k - 1) - drop)]) for drop in drops]

    def _pair_rest(self, t: Structure, found: Fit, lines: list[Line]) -> Formula:
        """What is left of the loss where all scores are level."""
        zero = self.algebra.zero
        count: Scalar = 0
        for line in lines:
            (mass, offset), scale = found.rows[line], found.scales[line.contest]
            count += (len(line.costs) - 1) * sum(mass - offset - scale * c for c in line.costs)
        level = self._along(self.chart.gold[t], 0, 0, zero)
        return self.expanded(self.scalars.sum([(level, 1), (at(found.f, zero), -count)]))


def _is_smooth_on_the_closure(box: Box, term: Formula) -> bool:
    try:
        box.within({X: Interval(ZERO, End(0, 1))}).require_lipschitz(term)
    except Undefined:
        return False
    return all(node.operation != MAX for node in nodes_in(term))

"""The search for a proof that the kernel's `lower` takes: branch and bound.

Floats suggest multipliers and splits. Each leaf is closed by the kernel's own intervals.
"""

import heapq
from contextlib import suppress
from fractions import Fraction
from itertools import count
from math import inf

from exactsp.kernel.base import Json
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.derivative import derivative
from exactsp.kernel.formulas.formula import Formula, Undefined
from exactsp.kernel.formulas.intervals import BOTTOM, HUGE, TOP, ZERO, End, Interval
from exactsp.kernel.formulas.lower import Known, lower
from exactsp.notation import write
from exactsp.prove import Undecided
from exactsp.prove.boxes.multipliers import Estimate, Sampler, components
from exactsp.prove.sides import centre_of, cut, ends, extent, value
from exactsp.prove.work import Work

FINITE = End(0, -HUGE // 2)  # the goal for any lower bound at all
MAX_DEPTH, NARROWEST = 100, 1e-9
NOISE = 1e-12  # of floats, relative to the goal
PRICE_OF_A_BOX = 200


class Stuck(Undecided):
    """Splitting further would not help."""


class Below(Stuck):
    """In floats, the formula is below the goal at a point that meets the facts."""

    def __init__(self, point: dict[str, float]) -> None:
        super().__init__("the bound seems not to hold")
        self.point = point


def at_least(formula: Formula, box: Box, facts: Known, goal: End, work: Work) -> Json:
    """A proof with which `lower(formula, box, facts, proof).low >= goal`, or `Undecided`."""
    return _Search(formula, facts, goal, work).run(box)[0]


class _Search:
    def __init__(self, formula: Formula, facts: Known, goal: End, work: Work) -> None:
        self.formula, self.facts, self.goal, self.work = formula, facts, goal, work
        self.sampler = Sampler(formula, facts, work)
        self.meter = formula.algebra.meter
        self._paid = self.meter.spent

    def run(self, whole: Box) -> tuple[Json, End]:
        """The proof, and its bound. The worst box goes first, so a search that fails does soon."""
        tree: Json = {}
        order, reached = count(), TOP
        pending = [(0.0, 0, next(order), whole, tree)]
        while pending:
            _, height, _, box, node = heapq.heappop(pending)
            proof, low, urges = self._close(box)
            self._pay()
            if proof is not None:
                node |= proof
                reached = min(reached, low)
                continue
            name = _to_split(box, urges)
            if name is None or height == -MAX_DEPTH:
                raise Stuck("intervals do not show the bound, however small the box")
            node |= {"split": name, "at": write(cut(box.sides[name])), "below": {}, "above": {}}
            for half, key in zip(box.halves(name, node["at"]), ("below", "above"), strict=True):
                heapq.heappush(pending, (value(low), height - 1, next(order), half, node[key]))
        return tree, reached

    def _pay(self) -> None:
        spent, self._paid = self.meter.spent - self._paid, self.meter.spent
        self.work.charge(PRICE_OF_A_BOX + spent)

    def _close(self, box: Box) -> tuple[Json | None, End, dict[str, float]]:
        """A leaf and its bound. Without a leaf, how much a split of each unknown promises."""
        low = _enclosed(box, self.formula).low
        if low >= self.goal:
            return {}, low, {}
        usable, urges = [], {name: extent(box.sides[name]) for name in self.formula.unknowns}
        for name, fact in self.facts.items():
            least, most = _enclosed(box, fact)
            if most < ZERO:
                return {"empty": name}, TOP, {}
            if least < ZERO:
                urges |= {x: extent(box.sides[x]) for x in fact.unknowns}
                usable += [] if most.infinite else [name]
        if not urges:
            return None, low, urges
        goal = value(self.goal)
        lowest, point = self.sampler.lowest(box)
        if lowest < goal - NOISE * abs(goal):
            raise Below(point)
        estimate = None
        if len(components([self.formula])) > 1 or (usable and self.formula.unknowns):
            estimate = self.sampler.estimate(box, usable, goal)
        if estimate and sum(estimate.least) < goal:
            urges = {x: n * (1 + 16 * estimate.scatter.get(x, 0)) for x, n in urges.items()}
            return None, low, urges
        return self._bounded(box, estimate, low, urges)

    def _bounded(
        self, box: Box, estimate: Estimate | None, plain: End, urges: dict[str, float]
    ) -> tuple[Json | None, End, dict[str, float]]:
        """With the multipliers: by plain intervals, by parts, or by the mean value."""
        less = estimate.multipliers if estimate else {}
        multiples = [(self.facts[name], -x) for name, x in less.items()]
        formula = box.algebra.sum([(self.formula, 1), *multiples])
        proof: Json = {"less": {name: write(x) for name, x in less.items()}} if less else {}
        if (low := _enclosed(box, formula).low) >= self.goal:
            return proof, low, {}
        if estimate and len(estimate.parts) > 1:
            with suppress(Stuck):
                parts, total = self._by_parts(formula, box, estimate)
                if total >= self.goal:
                    return proof | {"parts": parts}, total, {}
        with suppress(Undefined):
            box.require_lipschitz(formula)
            slopes = {x: box.enclose(derivative(formula, x)) for x in sorted(formula.unknowns)}
            centres = {x: centre_of(box.sides[x], slope) for x, slope in slopes.items()}
            centre = {name: write(x) for name, x in centres.items() if x is not None}
            low = lower(formula, box, {}, {"centre": centre}).low
            if low >= self.goal:
                return proof | {"centre": centre}, low, {}
            urges = _smeared(urges, {x: _width(slopes[x]) * _width(box.sides[x]) for x in slopes})
        return None, max(low, plain), urges

    def _by_parts(self, formula: Formula, box: Box, estimate: Estimate) -> tuple[list[object], End]:
        """The parts share the margin, and each leaves what it does not use to the next."""
        left, total, parts = dict(formula.terms), Interval.point(0), list[object]()
        for i, names in enumerate(estimate.parts):
            own = [(term, left.pop(term)) for term in list(left) if term.unknowns <= set(names)]
            goal = FINITE
            if self.goal != FINITE:
                margin = value(total.low) + sum(estimate.least[i:]) - value(self.goal)
                share = margin / (len(estimate.parts) - i)
                goal = End(0, Fraction(estimate.least[i] - share * 0.99))
            self._pay()
            try:
                proof, low = _Search(box.algebra.sum(own), {}, goal, self.work).run(box)
            finally:
                self._paid = self.meter.spent
            total = total.plus(Interval(low, TOP))
            parts.append([names, proof])
        return parts, total.low


def _enclosed(box: Box, formula: Formula) -> Interval:
    try:
        return box.enclose(formula)
    except Undefined:
        return Interval(BOTTOM, TOP)


def _width(interval: Interval) -> float:
    low, high = ends(interval)
    return high - low


def _smeared(urges: dict[str, float], smears: dict[str, float]) -> dict[str, float]:
    """Favour the unknowns along which the mean value loses most, if each loss is finite."""
    top = max(smears.values(), default=0)
    if not top or not all(x < inf for x in smears.values()):
        return urges
    return {x: n / 16 + max(urges.values()) * smears.get(x, 0) / top for x, n in urges.items()}


def _to_split(box: Box, urges: dict[str, float]) -> str | None:
    wide = [name for name in sorted(urges) if extent(box.sides[name]) > NARROWEST]
    return max(wide, key=urges.__getitem__, default=None)

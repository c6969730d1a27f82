"""Whether a formula for all sizes is the user's loss at one size. A theorem's meaning rests on it.

The formula is read from the claim and written out in the scores, by its definition. Only the
difference from the loss is then simplified, by the kernel's identities.
"""

import random
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache

from flint import fmpz

from exactsp.kernel.atoms import ZERO as EQUATION
from exactsp.kernel.base import InputError
from exactsp.kernel.coordinates import Coordinates
from exactsp.kernel.formulas import expanding
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.derivative import derivative
from exactsp.kernel.formulas.formula import (
    EXP,
    LOG,
    LOG_SUM_EXP,
    MAX,
    SOFTMAX,
    Algebra,
    Formula,
    Undefined,
    bottom_up,
    replacing,
)
from exactsp.kernel.formulas.intervals import REALS, ZERO
from exactsp.kernel.formulas.lower import least
from exactsp.kernel.losses import FamilyLoss
from exactsp.kernel.quantifiers import COST, K, X
from exactsp.kernel.spaces import Structure
from exactsp.prove.family.samples import Sample

VALUE = "its value"
SHIFT_FREE = ("softmax", "sum-zero", "pairs")  # one number added to all scores moves no x_j


def difference(family: FamilyLoss, sample: Sample) -> str | None:
    """What is not seen to be the same, if anything is."""
    expansion, spell = Expansion(family, sample), sample.space.spell
    if not _domain_agrees(family, sample):
        return "its scores are not free, nor merely shifted to sum to 0"
    for y, loss in sample.loss.gold.items():
        if not expansion.equals(loss - expansion.loss(y), y[0]):
            shown = spell(y) if len(y) <= 12 else f"{spell(y[:12])} ..."
            truth = "an outcome" if sample.costs else f"the gold {shown}"
            return f"{VALUE} for {truth} is not what other sizes suggest"
    for y, row in sample.noise.items():
        gaps = dict.fromkeys(chance - expansion.chance(y, seen) for seen, chance in row.items())
        if not all(map(expansion.equals, gaps)):
            return "its noise is not uniform, at the rate that other sizes suggest"
    return None if ranks_alike(sample) else "its score is not seen to rise with the class's own"


class Expansion:
    """The definition in docs/rules/family.md, in the sample's unknowns."""

    def __init__(self, family: FamilyLoss, sample: Sample) -> None:
        self.family, self.sample, self.algebra = family, sample, sample.loss.algebra
        self.scale = self._at(family.scale)
        self.rows = [[self.scale * u for u in row] for row in sample.unknowns]
        self._shared, self._chance = cache(self._shared_by), cache(self._chance_of)

    def _at(self, formula: Formula, **values: Formula) -> Formula:
        algebra = self.algebra
        values[K] = algebra.constant(self.sample.space.size)

        def rule(node: Formula, arguments: list[Formula]) -> Formula:
            if node.name:
                return values.get(node.name) or algebra.unknown(node.name)
            if node.number is not None:
                return algebra.constant(node.number)
            return algebra.like(node, arguments)

        return bottom_up(rule)(formula)

    def _shared_by(self, slot: int) -> Formula:
        row = self.rows[slot]
        if self.family.over == "softmax":
            return self.algebra.apply(LOG_SUM_EXP, *row)
        mean = self.algebra.sum((v, Fraction(1, len(row))) for v in row)
        return self.algebra.zero if self.sample.loss.constraints else mean

    def _x(self, slot: int, j: int, gold: int) -> Formula:
        algebra, v = self.algebra, self.rows[slot][j]
        match self.family.over:
            case "softmax":
                return algebra.apply(SOFTMAX, v, self._shared(slot))
            case "sigmoids":
                return algebra.apply(SOFTMAX, v, algebra.apply(LOG_SUM_EXP, algebra.zero, v))
            case "sum-zero":
                return v - self._shared(slot)
            case "pairs":
                return self.rows[slot][gold] - v
        return v

    def loss(self, y: Structure) -> Formula:
        family, algebra, summands = self.family, self.algebra, []
        for slot, gold in enumerate(y):
            for j in range(len(self.rows[slot])):
                for function in (family.gold if j == gold else family.rival, family.each):
                    if not function.terms:
                        continue
                    costs = self.sample.costs
                    cost = costs[y][j,] if costs else algebra.constant(int(j != gold))
                    values = {X: self._x(slot, j, gold), COST: cost}
                    summands.append((self._at(function, **values), 1))
        return algebra.sum(summands)

    def chance(self, y: Structure, seen: Structure) -> Formula:
        return self._chance(sum(a != b for a, b in zip(y, seen, strict=True)))

    def _chance_of(self, wrong: int) -> Formula:
        """Each slot is replaced by itself."""
        assert self.family.flip
        algebra, rate = self.algebra, self._at(self.family.flip)
        other = algebra.sum([(rate, Fraction(1, len(self.rows[0]) - 1))])
        return other**wrong * (algebra.one - rate) ** (len(self.rows) - wrong)

    def equals(self, gap: Formula, gold: int = 0) -> bool:
        """Whether the gap is seen to be 0."""
        if gap is self.algebra.zero:
            return True
        chart = self.sample.charted(gap, self.family.over, self.scale)
        same = _vanishes(chart.gold[()], chart, gold)
        self.algebra.meter.spent += chart.algebra.meter.spent  # to tell what a larger size costs
        return same


def _vanishes(gap: Formula, chart: Coordinates, gold: int) -> bool:
    def opened(formula: Formula) -> Formula:
        return _canonical(expanding.expanded(formula, chart.box))

    gap = opened(gap)
    if gap is chart.algebra.zero or _is_apart(gap, chart):
        return gap is chart.algebra.zero
    # Probabilities sum to 1. A rival's is written by the others, since the gold's may divide.
    rivals = [row[gold - 1].name for row in chart.softmaxes if len(row) > 2]
    return expanding.vanishes(opened(chart.without(rivals)(gap)), chart.box)


def _is_apart(gap: Formula, chart: Coordinates) -> bool:
    """Whether it is not 0 at one point. To multiply out what is not 0 may take very long."""
    generator, point = random.Random(0), dict[str, Fraction]()
    for name, side in chart.box.sides.items():
        x = Fraction(generator.randrange(1, 64), 64)
        point |= {name: x} if side.holds(x) else {}
    for row in [row for row in chart.softmaxes if len(row) > 2]:
        total = sum(point[q.name] for q in row)
        point |= {q.name: point[q.name] / total for q in row}
    try:
        return not chart.box.at(point).enclose(gap).holds(0)
    except Undefined:
        return False


def _canonical(formula: Formula) -> Formula:
    """The options of a maximum in one order, and the logarithms of integers as those of primes."""
    algebra, places = formula.algebra, dict[Formula, int]()

    def rule(node: Formula, arguments: list[Formula]) -> Formula:
        if node.operation == MAX:
            arguments.sort(key=lambda x: places.setdefault(x, len(places)))
        if node.operation == LOG and type(n := arguments[0].number) is int and 0 < n < 2**64:
            primes = [(algebra.constant(int(p)), power) for p, power in fmpz(n).factor()]
            return algebra.sum((algebra.apply(LOG, p), power) for p, power in primes)
        return algebra.like(node, arguments)

    return bottom_up(rule)(formula)


def _domain_agrees(family: FamilyLoss, sample: Sample) -> bool:
    """The family's scores are free. One logit, or a sum of 0, only fixes a shift in each slot."""
    rows, constraints = sample.unknowns, sample.loss.constraints
    fixed = [row for row in rows if not all(u.name for u in row)]
    if not constraints:
        return not fixed or family.over in SHIFT_FREE
    summed = set()
    for _, atom, (form, *_) in constraints:
        weights = {key: n for key, n in form.items() if n}
        if atom is not EQUATION or len(set(weights.values())) != 1:
            return False
        summed.add(frozenset(weights))
    slots = {frozenset(u.name for u in row) for row in rows}
    return family.over in SHIFT_FREE and summed == slots


def ranks_alike(sample: Sample) -> bool:
    """Whether, but for what they share, the scores are Σ h(u) over the slots, for a rising h."""
    algebra, rows = sample.loss.algebra, sample.unknowns
    names = {u.name for row in rows for u in row if u.name}
    opened = _opening(algebra, names if len(rows) == 1 else None)
    scores = {z: opened(x) for z, x in sample.loss.scores.items()}
    first = (0,) * len(rows)
    x, lead = algebra.unknown(X), scores[1, *first[1:]] - scores[first]
    h = replacing(dict.fromkeys(names, algebra.zero) | {rows[0][1].name: x})(lead)
    h_of = cache(lambda u: replacing({X: u})(h))

    def total(z: Sequence[int]) -> Formula:
        return algebra.sum((h_of(row[value]), 1) for row, value in zip(rows, z, strict=True))

    sides = {name: REALS for formula in (h, *scores.values()) for name in formula.unknowns}
    ranges = sample.quantifiers.parameters if sample.quantifiers else {}
    box = Box(algebra, sides | dict.fromkeys(names, REALS) | ranges)
    base = scores[first] - total(first)
    try:
        alike = all(expanding.vanishes(s - total(z) - base, box) for z, s in scores.items())
        box.require_lipschitz(slope := derivative(h, X))  # so a maximum is refused
        return alike and least(slope, box) > ZERO
    except InputError:
        return False


def _opening(algebra: Algebra, everyone: set[str] | None) -> Callable[[Formula], Formula]:
    """Softmaxes in exps. A normaliser over all classes is one more real, the same for each."""
    normalisers: dict[Formula, Formula] = {}

    def rule(node: Formula, arguments: list[Formula]) -> Formula:
        if node.operation == SOFTMAX:
            option, pool = arguments
            if pool.name:
                return algebra.apply(EXP, option - pool)
            leads = [opened(x) - option for x in node.arguments[1].arguments]
            return algebra.sum((expanding.exp(x), 1) for x in leads) ** -1
        if node.operation != LOG_SUM_EXP:
            return algebra.like(node, arguments)
        if everyone and everyone <= node.unknowns:
            return normalisers.setdefault(node, algebra.unknown(f"pool {len(normalisers)}"))
        return algebra.apply(LOG, algebra.sum((algebra.apply(EXP, x), 1) for x in arguments))

    opened = bottom_up(rule)
    return opened

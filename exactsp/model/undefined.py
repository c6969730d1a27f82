"""A search for scores and parameters at which a formula has no value.

What it finds, it has shown exactly.
"""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from exactsp.kernel import atoms
from exactsp.kernel.base import InputError, Rational
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.formula import (
    EXP,
    LOG,
    LOG_SUM_EXP,
    SOFTMAX,
    Formula,
    Undefined,
    nodes_in,
    replacing,
)
from exactsp.kernel.formulas.intervals import REALS, UNIT, ZERO, Interval
from exactsp.model.general import Builder, inside_abs
from exactsp.model.graph import POWER, BadPart, Node, Symbol
from exactsp.notation import brief, decimal

MAX_STEPS = 20_000  # of interval arithmetic, in the whole search
RANDOM_POINTS, FAR = 24, 20
Point = dict[str, Rational]


class _Scores(Box):
    """A box in the scores themselves, where a softmax is not yet an unknown."""

    def _evaluate(self, formula: Formula, values: list[Interval]) -> Interval:
        if formula.operation == LOG_SUM_EXP:
            return self._total(formula).log()
        if formula.operation != SOFTMAX:
            return super()._evaluate(formula, values)
        option, pool = formula.arguments
        low, high = self.enclose(option).exp().times(self._total(pool).reciprocal())
        return Interval(max(low, UNIT.low), min(high, UNIT.high))

    def _total(self, pool: Formula) -> Interval:
        exps = [self.algebra.apply(EXP, option) for option in pool.arguments]
        return self.enclose(self.algebra.sum([(x, 1) for x in exps]))


def require_defined(
    build: Builder, spell: Callable[[Symbol], str], constraints: Sequence[tuple[str, Formula]]
) -> None:
    """Raises `BadPart` for a log or a power that is shown to have no value at allowed scores."""
    build.algebra.meter.running = False  # the search has a limit of its own
    search = _Search(build, spell, constraints)
    for partial, node in build.partial.items():
        search.examine(partial, node)


def negative_at(build: Builder, x: Formula) -> str | None:
    """Values of the parameters at which a formula in them is negative, if some are found."""
    return _Search(build, str, []).negative_at(x)


class _Search:
    def __init__(
        self,
        build: Builder,
        spell: Callable[[Symbol], str],
        constraints: Sequence[tuple[str, Formula]],
    ) -> None:
        self.algebra, self.symbols, self.spell = build.algebra, build.symbols, spell
        self.sides = build.sides
        self.solved: dict[str, Formula] = {}
        self.is_empty = False
        for equation in (x for relation, x in constraints if relation == atoms.ZERO.name):
            self._solve(replacing(self.solved)(equation))
        self.reduced = replacing(self.solved)
        self.limits = [
            self.reduced(x) for relation, x in constraints if relation != atoms.ZERO.name
        ]
        self.everywhere = _Scores(self.algebra, dict.fromkeys(self.symbols, REALS) | self.sides)
        self.steps = 0

    def _solve(self, zero: Formula) -> None:
        if not zero.unknowns:
            self.is_empty = self.is_empty or zero is not self.algebra.zero
            return
        name = max(zero.unknowns, key=self.symbols.__getitem__)
        x = self.algebra.unknown(name)
        value = self.algebra.sum([(x, 1), (zero, -1 / Fraction(zero.terms[x]))])
        replaced = replacing({name: value})
        self.solved = {key: replaced(old) for key, old in self.solved.items()} | {name: value}

    def examine(self, partial: Formula, node: Node) -> None:
        """`partial` is a log or a power, and `node` is where it was written."""
        with suppress(Undefined):
            self.everywhere.enclose(partial)
            return
        if self.is_empty or self.steps > MAX_STEPS:
            return
        if partial.operation == LOG:
            (base,), doing = partial.arguments, "takes the log of"
            if node.operation == POWER:
                doing = "has a parameter as an exponent, which needs a positive base and gets"
            bars_negative = bars_zero = True
        else:
            ((base, n),) = partial.factors.items()
            bars_negative, bars_zero = n.denominator > 1, n < 0
            doing = "takes a root of" if bars_negative else "divides by"
            doing = "divides by a root of" if bars_negative and bars_zero else doing
        signs: dict[tuple[Formula, int], _Scores] = {}
        vanishing = _vanishing(base) if bars_zero else []
        for box in self._boxes(self.reduced(base)):
            if bars_negative and self._sign(box, base) == -1:
                raise self._fault(node, base, f"it {doing} a negative number", box)
            for factor in vanishing:
                if (sign := self._sign(box, factor)) == 0:
                    raise self._fault(node, base, f"it {doing} 0", box)
                if sign and (factor, -sign) in signs:  # the domain is convex
                    raise self._fault(node, base, f"it {doing} 0", signs[factor, -sign], box)
                signs.setdefault((factor, sign or 0), box)

    def negative_at(self, x: Formula) -> str | None:
        if self.everywhere.enclose(x).low < ZERO:
            for box in self._boxes(x):
                if self._sign(box, x) == -1:
                    return self._spelled(sorted(x.unknowns), box)
        return None

    def _sign(self, box: _Scores, x: Formula) -> int | None:
        """None if the interval leaves it open."""
        try:
            low, high = box.enclose(self.reduced(x))
        except Undefined:
            return None
        if low > ZERO or high < ZERO:
            return 1 if low > ZERO else -1
        return 0 if low == high else None

    def _boxes(self, x: Formula) -> Iterator[_Scores]:
        """Points of the domain: simple ones, and the same moved to where an affine part is 0."""
        nodes = nodes_in(x)
        limits = [limit for limit in self.limits if limit.unknowns]
        names = sorted(x.unknowns.union(*(limit.unknowns for limit in limits)))
        affine = [form for form in (*nodes, *limits) if _is_affine(form)]
        ranged = {name: self.sides[name] for name in names if name in self.sides}
        settings, scores = sample_points(ranged), [name for name in names if name not in ranged]
        for start in (point | values for point in _starts(scores) for values in settings):
            for point in (start, *(_onto(form, start) for form in affine[:8] + limits[:8])):
                self.steps += sum(len(node.arguments) for node in (*nodes, *self.limits)) + 1
                if self.steps > MAX_STEPS:
                    return
                if not all(side.holds(point[name]) for name, side in ranged.items()):
                    continue
                sides = {name: Interval.point(point.get(name, 0)) for name in self.symbols}
                box = _Scores(self.algebra, sides)
                if all(box.enclose(limit).high <= ZERO for limit in self.limits):
                    yield box

    def _fault(self, node: Node, base: Formula, what: str, *boxes: _Scores) -> InputError:
        names = sorted(base.unknowns, key=self.symbols.__getitem__)
        points = [self._spelled(names, box) for box in boxes]
        where = f"at {points[0]}" if len(points) == 1 else "between ({}) and ({})".format(*points)
        fault = f"{what} {where}" if names else what
        cure = "a loss and its scores need a value wherever subject_to allows"
        if names and base.unknowns <= self.sides.keys():
            cure = "it needs a value on the whole range, and above= and below= leave an end out"
        return BadPart(node, f"the formula is undefined: {fault}; {cure}")

    def _spelled(self, names: Sequence[str], box: _Scores) -> str:
        shown = []
        for name in names:
            low, high = box.enclose(self.reduced(self.algebra.unknown(name)))
            value = brief(low.value) if low == high else decimal(low.value)
            if name in self.sides:
                shown.append(f"{name} = {value}")
            elif value != "0" or len(names) <= 4:
                shown.append(f"{self.spell(self.symbols[name])} = {value}")
        rest = "every other score 0" if shown else "every score 0"
        return ", ".join(shown + [rest] * (len(shown) < len(names)))


def _is_affine(x: Formula) -> bool:
    return bool(x.unknowns) and all(term.name or term is x.algebra.one for term in x.terms)


def _vanishing(x: Formula) -> list[Formula]:
    """Where one of these is 0, so is x. They may change sign though x does not."""
    if d := inside_abs(x):
        return _vanishing(d)
    if len(x.terms) != 1 or not x.unknowns:
        return [x]
    ((term, _),) = x.terms.items()
    inner = [base for base, n in term.factors.items() if n > 0 and base is not x]
    return [factor for base in inner for factor in _vanishing(base)] or [x]


def sample_points(sides: Mapping[str, Interval]) -> list[Point]:
    """Each parameter at its samples, with the others well inside their ranges."""
    samples = {name: _samples(side) for name, side in sides.items()}
    inside = {name: some[-1] for name, some in samples.items()}
    return [inside | {name: x} for name, some in samples.items() for x in some] or [{}]


def _samples(side: Interval) -> list[Rational]:
    """Numbers in a range: 0, its closed ends, some near its ends, and last one well inside."""
    low, high = side
    a = low.value if not low.infinite else min(high.value, 0) - FAR
    b = high.value if not high.infinite else max(low.value, 0) + FAR
    near = Fraction(b - a, 1000)
    middle = a + min(Fraction(b - a, 2), Fraction(1))
    return [x for x in (0, a, b, a + near, b - near, middle) if side.holds(x)]


def _starts(names: Sequence[str]) -> Iterator[Point]:
    for x in (0, 1, -1):
        yield dict.fromkeys(names, x)
    for x in (1, -1, FAR, -FAR):
        for name in names[:6]:
            yield {name: x}
    generator = random.Random(0)
    for i in range(RANDOM_POINTS):
        scale = Fraction(4) ** (i % 4 - 2)
        yield {name: scale * generator.randint(-8, 8) for name in names}


def _onto(form: Formula, point: Mapping[str, Rational]) -> Point:
    """The point, with one coordinate changed so that the form is 0."""
    weights = {term.name: n for term, n in form.terms.items() if term.name}
    value = form.terms.get(form.algebra.one, 0)
    value += sum(n * point.get(name, 0) for name, n in weights.items())
    name = min(weights)
    return {**point, name: point.get(name, 0) - Fraction(value, weights[name])}

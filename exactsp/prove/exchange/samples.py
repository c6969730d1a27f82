"""Points of a box: they show that a sign fails, and suggest what to prove."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product

from exactsp.kernel.base import Rational
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.formula import Formula, Undefined
from exactsp.kernel.formulas.intervals import End, Interval
from exactsp.kernel.quantifiers import K
from exactsp.notation import write

Point = dict[str, Rational]
MAX_SAMPLES = 200
STEPS = (Fraction(1, 10**4), Fraction(1, 10**9))
SIZES = (3, 1000, 10, 10**9, 100, 5, 10**6)


def middle(side: Interval) -> Rational:
    low, high = side
    if low.infinite and high.infinite:
        return 0
    if low.infinite:
        return high.value - 1 - abs(Fraction(high.value))
    if high.infinite:
        return low.value + 1 + abs(Fraction(low.value))
    return Fraction(low.value + high.value, 2)


def samples(name: str, side: Interval) -> list[Rational]:
    """Its middle first, then its closed ends, then points ever nearer to each end."""
    ends = [end.value for end in side if not end.nudge]
    if name == K and (whole := [k for k in (*ends, *SIZES) if side.holds(k) and not k % 1]):
        return list(dict.fromkeys(whole))
    left = right = middle(side)
    found = [left, *ends]
    for _ in range(7):
        left = middle(Interval(side.low, End(0, left)))
        right = middle(Interval(End(0, right), side.high))
        found += [left, right]
    return list(dict.fromkeys(found))


def grid(names: Collection[str], box: Box, most: int = MAX_SAMPLES) -> Iterator[Point]:
    each = max(2, round(most ** (1 / max(1, len(names)))))
    rows = product(*(samples(name, box.sides[name])[:each] for name in sorted(names)))
    return (dict(zip(sorted(names), row, strict=True)) for row in islice(rows, most))


def typical(box: Box) -> Point:
    return {name: samples(name, side)[0] for name, side in box.sides.items()}


def values(formula: Formula, box: Box) -> Iterator[tuple[Point, Interval]]:
    """At points spread over the box."""
    for point in grid(formula.unknowns, box):
        with suppress(Undefined):  # far out, an exp is rounded to 0
            yield point, box.at(point).enclose(formula)


def refuted(formula: Formula, box: Box, least: End) -> Point | None:
    """A point at which the formula is below `least`."""
    return next((point for point, x in values(formula, box) if x.high < least), None)


def refuted_near_an_end(formula: Formula, box: Box, least: End) -> Point | None:
    """Likewise, with one unknown at a time much nearer to an open end than the samples go."""
    for name, step in product(sorted(formula.unknowns), STEPS):
        side = box.sides[name]
        near = [end.value + end.nudge * step for end in side if end.nudge and not end.infinite]
        for x, others in product(near, grid(formula.unknowns - {name}, box, most=16)):
            with suppress(Undefined):
                if side.holds(x) and box.at(others | {name: x}).enclose(formula).high < least:
                    return others | {name: x}
    return None


def on_few_classes(point: Point, formula: Formula, box: Box, least: End) -> Point:
    """The same refutation, with as small a k as halving finds."""
    if K not in point:
        return point

    def fails(k: int) -> bool:
        return box.at(point | {K: k}).enclose(formula).high < least

    sizes = range(int(box.sides[K].low.value), int(point[K]))
    with suppress(Undefined):
        return point | {K: sizes.start + bisect_left(sizes, True, key=fails)}
    return point


def spelled(point: Point) -> str:
    return ", ".join(f"{name} = {write(x)}" for name, x in point.items()) or "every x"

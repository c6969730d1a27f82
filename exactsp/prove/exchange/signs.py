"""Proofs of what exchange asks of f, g and the link, for each value of the outer unknowns."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, product
from math import ceil, floor

from exactsp.kernel.base import Json, Rational
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.derivative import derivative
from exactsp.kernel.formulas.expanding import expanded
from exactsp.kernel.formulas.formula import EXP, MAX, SLOPE, Formula, Undefined, nodes_in, replacing
from exactsp.kernel.formulas.intervals import ABOVE_ZERO, ZERO, End
from exactsp.kernel.formulas.lower import lower
from exactsp.kernel.quantifiers import K, X
from exactsp.kernel.rules.exchange.signs import (
    HALF,
    PAIRS,
    Arrangement,
    is_smooth,
    tail_of,
)
from exactsp.notation import write, write_formula
from exactsp.prove import Undecided
from exactsp.prove.exchange import Unmet
from exactsp.prove.exchange.factoring import exponents, factored_form, settled
from exactsp.prove.exchange.samples import (
    Point,
    grid,
    middle,
    on_few_classes,
    refuted,
    refuted_near_an_end,
    spelled,
    typical,
    values,
)
from exactsp.prove.work import Work

MAX_HALVINGS = 3
FAR = 2**150
MAX_WORK, MEAN_VALUE_WORK = 3_000_000, 300_000
# How far an offset lies below the least value that was seen, and the slope of a limit.
MARGINS = ((1, Fraction(1)), (4, Fraction(1, 64)), (8, Fraction(1, 4096)))
LIMITS = {"f": "f must tend to infinity as x falls", "g": "g must tend to infinity as x rises"}


def prove_signs(
    f: Formula, g: Formula, link: Formula, over: Arrangement, outer: Box, most: int | None
) -> Json:
    """The evidence's `signs`, for at most `most` outputs. Raises `Unmet`."""
    ties = over.ties_among(most)
    whole, tied = outer.within({X: over.each}), outer.within({X: ties})
    functions, work = {"f": f, "g": g}, Work(MAX_WORK)
    for name, formula in (functions | {"the link": link}).items():
        try:
            whole.require_lipschitz(formula)
        except Undefined as error:
            raise Unmet(f"in {name}, {error}") from None
    for name in over.limits:
        tail, _ = tail_of(whole.unknown(X), over.each, upper=name == "g")
        _require_unbounded(name, functions[name], outer.within({X: tail}))
    fall, rise = derivative(g - f, X), derivative(link, X)
    rises, level = "f - g must never rise", "f - g must fall where outputs can tie"
    return {
        "smooth": prove_smooth(functions, whole if over is PAIRS else tied),
        "falls": require_sign(fall, whole, ZERO, work, rises),
        "strictly": require_sign(fall, tied, ABOVE_ZERO, work, level),
        "link": require_sign(rise, whole, ABOVE_ZERO, work, "the score must rise with x"),
        "floors": {name: _floor(name, x, whole, work) for name, x in functions.items()},
        "limits": {name: _limit(name, functions[name], whole, work) for name in over.limits},
    }


def _require_unbounded(name: str, formula: Formula, tail: Box) -> None:
    for point in grid(formula.unknowns - {X}, tail, most=30):
        if not tail.at(point).enclose(formula).high.infinite:
            where = f" at {spelled(point)}" if point else ""
            raise Unmet(f"{LIMITS[name]}, and it is bounded{where}", typical(tail) | point)


def require_sign(formula: Formula, box: Box, least: End, work: Work, hypothesis: str) -> Json:
    """The proof of `prove_sign`. Raises `Unmet`."""
    if box.enclose(formula).low >= least:
        return {}
    point = refuted(formula, box, least)
    if point is None:
        proof = _prove_sampled(formula, box.algebra.zero, box, least, work, MAX_HALVINGS)
        if proof is not None:
            return proof
        point = refuted_near_an_end(formula, box, least)
    if point is None:
        raise Unmet(f"{hypothesis}, and that could not be shown")
    point = on_few_classes(point, formula, box, least)
    where = spelled(point) if point or X in box.sides else "every value"
    raise Unmet(f"{hypothesis}, and that fails at {where}", typical(box) | point)


def prove_sign(
    formula: Formula, aside: Formula, box: Box, least: End, work: Work, halvings: int
) -> Json | None:
    """A proof with which `lower` bounds the sum of the two by `least`, which is 0 or just above.

    What is set aside is plainly at least 0, and only the formula is factored.
    """
    whole = formula + aside
    if box.enclose(whole).low >= least:
        return {}
    if refuted(whole, box, least) is not None:
        return None
    return _prove_sampled(formula, aside, box, least, work, halvings)


def _prove_sampled(
    formula: Formula, aside: Formula, box: Box, least: End, work: Work, halvings: int
) -> Json | None:
    """Once plain intervals have failed, and samples have not."""
    whole = formula + aside
    if X in box.sides and _falls_short_at_an_end(whole, box):
        return None
    if not (cut := _inner_kink(formula, box)):
        with suppress(Undefined, Undecided):
            if other := factored_form(formula, box, least > ZERO, work):
                proof = {"as": write_formula(other + aside)}
                if lower(whole, box, {}, proof).low >= least:
                    return proof
        wide = [x for x in sorted(whole.unknowns) if box.sides[x].low != box.sides[x].high]
        if not halvings or not wide:
            return _by_mean_values(whole, box, least, work)
        name = X if X in wide else wide[halvings % len(wide)]
        cut, halvings = (name, middle(box.sides[name])), halvings - 1
    name, at = cut[0], write(cut[1])
    split: Json = {"split": name, "at": at}
    for side, half in zip(("below", "above"), box.halves(name, at), strict=True):
        split[side] = prove_sign(formula, aside, half, least, work, halvings)
        if split[side] is None:
            return None
    return split


def _by_mean_values(formula: Formula, box: Box, least: End, work: Work) -> Json | None:
    if any(node.operation == SLOPE for node in nodes_in(formula)):
        return None  # it has no derivative
    from exactsp.prove.boxes.lower import at_least

    allowed = Work(min(MEAN_VALUE_WORK, max(1, work.limit - work.spent)))
    try:
        return at_least(formula, box, {}, least, allowed)
    except Undecided:
        return None
    finally:
        work.spent += allowed.spent


def kinks(formula: Formula, box: Box) -> Iterator[tuple[str, Rational]]:
    """Each unknown with a value in its side at which two options of a maximum cross."""
    for node in nodes_in(formula):
        options = node.arguments if node.operation == MAX else ()
        if node.operation == SLOPE:
            options = node.arguments[: len(node.arguments) // 2]
        for a, b in combinations(options, 2):
            gap = settled(a - b, box)
            for name in sorted(gap.unknowns):
                x = box.unknown(name)
                if gap.terms.keys() <= {x, box.algebra.one}:
                    root = -Fraction(gap.terms.get(box.algebra.one, 0), gap.terms[x])
                    if box.sides[name].holds(root):
                        yield name, root


def _inner_kink(formula: Formula, box: Box) -> tuple[str, Rational] | None:
    return next((x for x in kinks(formula, box) if End(0, x[1]) not in box.sides[x[0]]), None)


def _falls_short_at_an_end(formula: Formula, box: Box) -> bool:
    """Samples do not go far enough to see a logarithm fall."""
    for end in box.sides[X]:
        x = end.infinite * FAR if end.infinite else end.value + Fraction(end.nudge, FAR)
        with suppress(Undefined):
            far = box.at(typical(box) | {X: x})
            if box.sides[X].holds(x) and far.enclose(formula).high < ZERO:
                return True
    return False


def prove_smooth(functions: dict[str, Formula], box: Box, halvings: int = 8) -> Json:
    rough = next((name for name, x in functions.items() if not is_smooth(x, box)), None)
    if not rough:
        return {}
    formula, side = functions[rough], box.sides[X]
    if (point := _corner(formula, box)) is not None:
        message = f"{rough} must be smooth, and may have a kink at {spelled(point)}"
        point = typical(box) | point
        if K in point and side.high == HALF and side.low < HALF:  # so many can tie there
            point[K] = max(point[K], ceil(1 / Fraction(point[X])))
        raise Unmet(message, point)
    if not halvings or side.low == side.high:
        raise Unmet(f"{rough} must be smooth, and that could not be shown")
    at = write(middle(side))
    below, above = (prove_smooth(functions, half, halvings - 1) for half in box.halves(X, at))
    return {"split": X, "at": at, "below": below, "above": above}


def _corner(formula: Formula, box: Box) -> Point | None:
    """A point at which two options of a maximum meet, and no power smooths that."""
    for outer in grid(formula.unknowns - {X}, box, most=4):
        line = box.at(outer)
        along = replacing({name: box.algebra.constant(x) for name, x in outer.items()})(formula)
        for _, x in kinks(along, line):
            if not is_smooth(along, line.at({X: x})):
                return outer | {X: x}
    return None


def _sizes(formula: Formula, box: Box) -> list[Formula]:
    """The terms' factors in the outer unknowns alone, each made to be at least 0."""
    found: dict[Formula, None] = {}
    for term in (*formula.terms, *expanded(formula, box).terms):
        size = box.algebra.product(p for p in term.factors.items() if X not in p[0].unknowns)
        if size.unknowns:
            low, high = box.enclose(size)
            found[size if low >= ZERO else -size if high <= ZERO else size**2] = None
    return list(found)


def _offset(formula: Formula, box: Box, margin: int, work: Work) -> Json | None:
    """An offset that the formula is never below, with the proof."""
    algebra, low = box.algebra, box.enclose(formula).low
    if not low.infinite:
        return {"offset": write(floor(low.value)), "proof": {}}
    bounded = algebra.sum(
        (term, weight)
        for term, weight in formula.terms.items()
        if term.unknowns and not any(end.infinite for end in box.enclose(term))
    )
    aside = bounded - algebra.constant(floor(box.enclose(bounded).low.value))
    formula -= aside
    sizes = algebra.sum((size, margin) for size in _sizes(formula, box))
    lows = [x.low.value for _, x in values(formula + sizes, box) if not x.low.infinite]
    least = floor(min(lows, default=0))
    offset = algebra.constant(least - margin * max(1, -least)) - sizes
    for tried in [algebra.zero, offset] if least >= 0 and margin == 1 else [offset]:
        if (proof := prove_sign(formula - tried, aside, box, ZERO, work, halvings=1)) is not None:
            return {"offset": write_formula(tried), "proof": proof}
    return None


def _floor(name: str, formula: Formula, box: Box, work: Work) -> Json:
    for margin, _ in MARGINS:
        if found := _offset(formula, box, margin, work):
            return found
    raise Unmet(f"{name} must be bounded below, and that could not be shown")


def _rates(formula: Formula, box: Box) -> list[Formula]:
    """Positive formulas in the outer unknowns, with which its growth may go."""
    algebra = box.algebra
    least = algebra.product(
        (algebra.apply(EXP, rate * low), 1)
        for node in nodes_in(formula)
        if node.operation == EXP
        for rate, _, low in exponents(node, box)
        if box.enclose(rate * low).high <= ZERO
    )
    sizes = dict.fromkeys([*_sizes(formula, box), *_sizes(derivative(formula, X), box)])
    small = [x for x in sizes if ZERO < box.enclose(x).low < End(0, 1)]
    return [x * least for x in (*small, algebra.one)]


def _limit(name: str, formula: Formula, whole: Box, work: Work) -> Json:
    algebra = whole.algebra
    tail, growth = tail_of(whole.unknown(X), whole.sides[X], upper=name == "g")
    box = whole.within({X: tail})
    for (margin, share), unit in product(MARGINS, _rates(formula, box)):
        slope = unit * algebra.constant(share)
        if found := _offset(formula - slope * growth, box, margin, work):
            return found | {"slope": write_formula(slope)}
    raise Unmet(f"{LIMITS[name]}, and that could not be shown")

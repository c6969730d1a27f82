"""The kernel's proof of a lower bound, as the evidence of Lower.v."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from exactsp.coq import NotCovered
from exactsp.coq.signs.derivatives import derive, is_smooth, require_tame
from exactsp.coq.signs.expressions import Expr, Region, add
from exactsp.coq.signs.identities import steps_between
from exactsp.coq.text import rational
from exactsp.kernel.base import Json
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.derivative import derivative
from exactsp.kernel.formulas.expanding import expanded
from exactsp.kernel.formulas.formula import Formula
from exactsp.kernel.formulas.intervals import TOP, End, Interval, hull

Goal = Callable[[Region], Expr]  # a derivative depends on which maxima are settled on the piece


class Bounded(NamedTuple):
    evidence: str
    low: End


def _box(formula: Formula, region: Region) -> Box:
    return Box(formula.algebra, {name: region.side(name) for name in region.names})


def _halves(region: Region, split: Json) -> tuple[str, list[tuple[Region, Json]]]:
    name, at = split["split"], Fraction(split["at"])
    low, high = region.side(name)
    sides = {"below": Interval(low, End(0, at)), "above": Interval(End(0, at, 1), high)}
    halves = [(region.within(name, side), split[key]) for key, side in sides.items()]
    return f"Split {region.unknown(name).number} {rational(at)}", halves


def smooth_cover(functions: Sequence[Expr], region: Region, proof: Json) -> str:
    """Splits into pieces on which none of them has a kink."""
    if "split" in proof:
        head, halves = _halves(region, proof)
        return f"({head} {' '.join(smooth_cover(functions, *half) for half in halves)})"
    if not all(is_smooth(e, region) for e in functions):
        raise NotCovered("its intervals do not rule out a kink")
    return "Plain"


def lower(goal: Goal, formula: Formula, region: Region, proof: Json, enough: End = TOP) -> Bounded:
    """The goal equals the formula that the kernel bounded. What is plainly enough is left plain."""
    if "split" in proof:
        head, halves = _halves(region, proof)
        below, above = (lower(goal, formula, *half, enough) for half in halves)
        return Bounded(f"({head} {below.evidence} {above.evidence})", min(below.low, above.low))
    e = goal(region)
    if (found := plain(e, region)).low >= enough:
        return found
    if "as" in proof:
        formula = _box(formula, region).read(proof["as"])
    if "parts" in proof:
        return _as(e, *_parts(formula, region, proof["parts"]), region)
    other = region.embed(formula)
    ways = [plain(other, region), _centred(other, formula, region, proof.get("centre", {}))]
    return _as(e, other, max(ways, key=lambda way: way.low), region)


def least(formula: Formula, region: Region, enough: End) -> Bounded:
    """As the kernel's `least`: the formula as it stands, or else multiplied out."""
    e, other = region.embed(formula), expanded(formula, _box(formula, region))
    return lower(lambda _: e, other, region, {}, enough)


def plain(e: Expr, region: Region) -> Bounded:
    return Bounded("Plain", region.enclose(e).low)


def _as(e: Expr, other: Expr, found: Bounded, region: Region) -> Bounded:
    if e == other:
        return found
    return Bounded(f"(As {other} {steps_between(e, other, region)} {found.evidence})", found.low)


def _sum(a: End, b: End) -> End:
    return Interval(a, TOP).plus(Interval(b, TOP)).low


def _parts(
    formula: Formula, region: Region, parts: list[tuple[list[str], Json]]
) -> tuple[Expr, Bounded]:
    """The formula with its terms in groups, and a bound on that."""
    (names, proof), *others = parts
    own = formula.algebra.sum(x for x in formula.terms.items() if x[0].unknowns <= set(names))
    e = region.embed(own)
    first = lower(lambda _: e, own, region, proof)
    if not others:
        return e, first
    rest, second = _parts(formula - own, region, others)
    evidence = f"(Parts {first.evidence} {second.evidence})"
    return add(e, rest), Bounded(evidence, _sum(first.low, second.low))


def _centred(e: Expr, formula: Formula, region: Region, centre: Mapping[str, str]) -> Bounded:
    """By the mean value theorem, in one unknown after another."""
    if not centre:
        return plain(e, region)
    (name, value), *others = centre.items()
    at, unknown, side = Fraction(value), region.unknown(name), region.side(name)
    wider = region.within(name, hull(side, Interval.point(at)))
    rate = wider.embed(derivative(formula, name))
    require_tame(e, wider, unknown)
    steps = steps_between(derive(e, wider, unknown), rate, wider)
    there = _centred(e, formula, region.within(name, Interval.point(at)), dict(others))
    change = wider.enclose(rate).times(side.plus(Interval.point(-at)))
    evidence = f"(Centre {unknown.number} {rational(at)} {rate} {steps} {there.evidence})"
    return Bounded(evidence, _sum(there.low, change.low))

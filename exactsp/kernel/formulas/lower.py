"""Lower bounds on a formula, over the points of a box at which some facts are at least 0."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..base import Json, Rational, at_most, fields, limits, require
from .box import Box
from .derivative import derivative
from .expanding import expanded, vanishes
from .formula import Formula
from .intervals import TOP, ZERO, End, Interval

Known = Mapping[str, Formula]  # by name, formulas that are at least 0


class Cell(NamedTuple):
    """A leaf of a proof, with the bound that holds there."""

    box: Box
    formula: Formula  # as it was bounded: with its multipliers, or in its other form
    low: End
    parts: list["Lower"]


class Lower(NamedTuple):
    low: End  # `TOP` if there is no point
    cells: list[Cell]


def cover(box: Box, facts: Known, value: object, depth: int = 0) -> Iterator[tuple[Box, Json]]:
    """The leaves of a tree of splits, but for those that a fact shows to be empty."""
    pending = [(box, value, depth)]
    while pending:
        box, value, depth = pending.pop()
        at_most(depth, limits.MAX_SPLITS, "nested splits")
        node = fields.table(value, "a proof")
        if "split" in node:
            fields.record(node, "a split", ("split", "at", "below", "above"))
            below, above = box.halves(fields.text(node["split"], "an unknown"), node["at"])
            pending += [(above, node["above"], depth + 1), (below, node["below"], depth + 1)]
        elif "empty" in node:
            name = fields.choice(fields.record(node, "a leaf", ["empty"])["empty"], "fact", facts)
            require(box.enclose(facts[name]).high < ZERO, "a box is not seen to be empty")
        else:
            yield box, node


def lower(formula: Formula, box: Box, facts: Known, value: object, depth: int = 0) -> Lower:
    cells = [_cell(formula, *leaf, facts, depth) for leaf in cover(box, facts, value, depth)]
    return Lower(min([cell.low for cell in cells], default=TOP), cells)


def least(formula: Formula, box: Box) -> End:
    """A sign that needs no proof: of the formula as it stands, or else multiplied out."""
    low = box.enclose(formula).low
    return low if low > ZERO else max(low, box.enclose(expanded(formula, box)).low)


def _cell(formula: Formula, box: Box, node: Json, facts: Known, depth: int) -> Cell:
    way = "parts" if "parts" in node else "centre"
    fields.record(node, "a leaf", (), ("less", "as", way))
    summands: list[tuple[Formula, Rational]] = [(formula, 1)]
    for name, x in fields.table(node.get("less", {}), "less").items():
        fact = facts[fields.choice(name, "fact", facts)]
        summands.append((fact, -fields.positive(x, "a multiplier")))
    formula = box.algebra.sum(summands)
    if "as" in node:
        box.enclose(formula)
        box.enclose(other := box.read(node["as"]))
        require(vanishes(formula - other, box), "the two forms are not seen to be equal")
        formula = other
    if "parts" in node:
        parts = _parts(formula, box, facts, node["parts"], depth + limits.MAX_SPLITS // 4)
        total = Interval.point(0)
        for part in parts:
            total = total.plus(Interval(part.low, TOP))
        return Cell(box, formula, TOP if TOP in [x.low for x in parts] else total.low, parts)
    low = box.enclose(formula).low
    if "centre" in node:
        wider = box.closed_at(node["centre"])
        low = max(low, mean_value(formula, wider, wider.read_point(node["centre"])).low)
    return Cell(box, formula, low, [])


def _parts(formula: Formula, box: Box, facts: Known, value: object, depth: int) -> list[Lower]:
    """Each part takes the terms that are left and have no unknowns but those that it lists."""
    left, found = dict(formula.terms), []
    for part in fields.array(value, "parts"):
        listed, proof = fields.array(part, "a part", 2)
        names = {fields.text(x, "an unknown") for x in fields.array(listed, "unknowns")}
        box.algebra.meter.charge(len(left))
        own = [(term, left.pop(term)) for term in list(left) if term.unknowns <= names]
        found.append(lower(box.algebra.sum(own), box, facts, proof, depth))
    require(not left, "the parts leave out a term")
    return found


def mean_value(formula: Formula, box: Box, centre: Mapping[str, Rational]) -> Interval:
    """F(c) + Σ ∂F(box) · (box − c), for a centre c in the box."""
    box.require_lipschitz(formula)
    total = box.at(centre).enclose(formula)
    for name, x in centre.items():
        step = box.sides[name].plus(Interval.point(-x))
        total = total.plus(box.enclose(derivative(formula, name)).times(step))
    return total

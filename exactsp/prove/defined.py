"""Splits on whose leaves a loss is seen to be defined."""

from collections import deque
from collections.abc import Sequence

from exactsp.kernel.base import Json
from exactsp.kernel.coordinates import Coordinates
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.formula import Formula, Undefined
from exactsp.kernel.formulas.intervals import REALS, ZERO
from exactsp.notation import write
from exactsp.prove import Undecided
from exactsp.prove.sides import cut

MAX_BOXES, MAX_DEPTH = 400, 40


def where_defined(coordinates: Coordinates, partial: Sequence[Formula]) -> Json:
    names = sorted(set().union(*(x.unknowns for x in partial)) - coordinates.box.sides.keys())
    whole = coordinates.box.within(dict.fromkeys(names, REALS))
    tree: Json = {}
    pending = deque([(whole, tree, 0)])
    for _ in range(MAX_BOXES):
        box, node, depth = pending.popleft()
        if fault := _fault(box, partial):
            formula, reason = fault
            empty = [name for name, x in coordinates.facts.items() if box.enclose(x).high < ZERO]
            if empty:
                node["empty"] = empty[0]
            elif depth == MAX_DEPTH or not formula.unknowns:
                break
            else:
                name = sorted(formula.unknowns)[depth % len(formula.unknowns)]
                node |= {"split": name, "at": write(cut(box.sides[name])), "below": {}, "above": {}}
                below, above = box.halves(name, node["at"])
                pending += [(below, node["below"], depth + 1), (above, node["above"], depth + 1)]
        if not pending:
            return tree
    raise Undecided(f"the loss is not seen to be defined for all scores: {reason}")


def _fault(box: Box, partial: Sequence[Formula]) -> tuple[Formula, str] | None:
    for formula in partial:
        try:
            box.enclose(formula)
        except Undefined as error:
            return formula, str(error)
    return None

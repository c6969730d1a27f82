"""Splits on whose leaves a loss is seen to be defined, or a sign that somewhere it is not."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from random import Random

from exactsp.kernel.base import Json, Rational
from exactsp.kernel.coordinates import Coordinates
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.formula import LOG, Formula, Undefined, nodes_in
from exactsp.kernel.formulas.intervals import REALS, ZERO
from exactsp.notation import write
from exactsp.prove import Undecided
from exactsp.prove.boxes.sides import cut

MAX_BOXES, MAX_DEPTH, POINTS = 400, 40, 40


def where_defined(coordinates: Coordinates, partial: Sequence[Formula]) -> Json:
    names = sorted(set().union(*(x.unknowns for x in partial)) - coordinates.box.sides.keys())
    whole = coordinates.box.within(dict.fromkeys(names, REALS))
    _refuse_undefined(coordinates, whole, partial)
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


def _refuse_undefined(coordinates: Coordinates, whole: Box, partial: Sequence[Formula]) -> None:
    """The domain is connected, so a divisor that takes both signs is 0 somewhere."""
    nodes = dict.fromkeys(node for formula in partial for node in nodes_in(formula))
    signs: dict[Formula, set[int]] = {}
    for box in _points(coordinates, whole):
        for x in dict.fromkeys(x for node in nodes for x in node.arguments):
            with suppress(Undefined):
                low, high = box.enclose(x)
                if low > ZERO or high < ZERO or low == high:
                    signs.setdefault(x, set()).add((low > ZERO) - (high < ZERO))
    for node in nodes:
        if node.operation == LOG and signs.get(node.arguments[0], set()) & {-1, 0}:
            raise _undefined("takes the logarithm of a number that is not positive")
        for base, exponent in node.factors.items():
            seen = signs.get(base, set())
            if exponent.denominator != 1 and -1 in seen:
                raise _undefined("takes a fractional power of a negative number")
            if exponent < 0 and (0 in seen or len(seen) > 1):
                raise _undefined("divides by 0")


def _undefined(fault: str) -> Undefined:
    return Undefined(f"the loss or a score is undefined at some values of the unknowns: it {fault}")


def _points(coordinates: Coordinates, whole: Box) -> Iterator[Box]:
    """Points of the domain, ever further from its middle."""
    random = Random(0)
    for reach in range(POINTS):
        point: dict[str, Rational] = {
            name: Fraction(random.randint(-(reach**2), reach**2), 4) for name in whole.sides
        }
        for row in coordinates.softmaxes:
            weights = [2 ** random.randint(0, reach) for _ in row]
            shares = zip(row, weights, strict=True)
            point |= {q.name: Fraction(n, sum(weights)) for q, n in shares if q.name}
        box = whole.at(point)
        if all(box.enclose(fact).low >= ZERO for fact in coordinates.facts.values()):
            yield box

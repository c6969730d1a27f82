"""A curve in the domain along which the risk is shown to fall without bound."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from exactsp.kernel.base import Rational
from exactsp.kernel.coordinates import Coordinates
from exactsp.kernel.formulas import expanding
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.derivative import derivative
from exactsp.kernel.formulas.formula import Formula, Undefined, bottom_up, nodes_in
from exactsp.kernel.formulas.intervals import TOP, ZERO, End, Interval
from exactsp.prove.boxes.landscape import LOGIT, Landscape
from exactsp.prove.formulas import Array

T = "t"
FAR = 2**90  # where the tail starts
MAX_DEGREE = 12  # of a product that is multiplied out


def is_unbounded(
    risk: Formula, coordinates: Coordinates, landscape: Landscape, place: Array
) -> bool:
    """Whether it tends to −∞ as t grows, on a curve in the domain that leaves by the place."""
    t = risk.algebra.unknown(T, positive=True)
    tail = Box(risk.algebra, {T: Interval(End(0, FAR), TOP)})
    for along in map(_along, _curves(t, landscape, place)):
        with suppress(Undefined):
            allowed = all(tail.enclose(along(x)).low >= ZERO for x in coordinates.facts.values())
            if allowed and any(
                tail.enclose(x).high < End(0, 0, -1) for x in _rates(along(risk), t, tail)
            ):
                return True
    return False


def _along(curve: dict[str, Formula]) -> Callable[[Formula], Formula]:
    return bottom_up(lambda x, parts: curve.get(x.name) or expanding.normal(x.algebra, x, parts))


def _rates(risk: Formula, t: Formula, tail: Box) -> Iterator[Formula]:
    """If one of these stays below a negative number, the risk falls without bound."""
    tail.require_lipschitz(risk)
    yield expanding.each_times(derivative(risk, T), t)
    if max(_degree(node) for node in nodes_in(risk)) <= MAX_DEGREE:
        risk = expanding.multiplied_out(risk)
        for growth in (t, expanding.log(t)):
            if (top := max([x.factors.get(growth, 0) for x in risk.terms], default=0)) > 0:
                yield expanding.each_times(risk, growth**-top)


def _degree(node: Formula) -> Rational:
    return sum(max(n, -n) for n in node.factors.values())


def _curves(t: Formula, landscape: Landscape, place: Array) -> Iterator[dict[str, Formula]]:
    """Probabilities that have all but vanished go as 1/t, and reals that are far out as t."""
    algebra, reals = t.algebra, place[landscape.logits :]
    furthest = max(abs(reals), default=0)
    for fineness in (1, 12):
        curve, start = {}, 0
        for name, x in zip(landscape.reals, reals, strict=True):
            rate = round(fineness * x / furthest) if furthest > LOGIT else 0
            held = Fraction(x).limit_denominator(100)
            curve[name] = algebra.sum([(t, rate)]) if rate else algebra.constant(held)
        for row in landscape.rows:
            logits, start = place[start : start + len(row)], start + len(row)
            shares = [
                t**-1 if x < max(logits) - LOGIT else algebra.constant(Fraction(1, len(row)))
                for x in logits
            ]
            shares[logits.argmax()] = algebra.zero
            shares[logits.argmax()] = algebra.one - algebra.sum([(q, 1) for q in shares])
            curve |= {name: q for name, q in zip(row, shares, strict=True) if name}
        yield curve

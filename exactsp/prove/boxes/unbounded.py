"""A curve in the domain along which the risk is shown to fall without bound."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from exactsp.kernel.coordinates import Coordinates
from exactsp.kernel.formulas import expanding
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.derivative import derivative
from exactsp.kernel.formulas.formula import Formula, Undefined, bottom_up
from exactsp.kernel.formulas.intervals import TOP, ZERO, End, Interval
from exactsp.prove.boxes.landscape import LOGIT, Landscape
from exactsp.prove.formulas import Array

T = "t"
MAX_SIZE = 400  # terms, of a risk that is multiplied out


def is_unbounded(
    risk: Formula, coordinates: Coordinates, landscape: Landscape, place: Array
) -> bool:
    """Whether t · dR/dt stays below a negative number, on a curve that leaves by the place."""
    algebra = risk.algebra
    t = algebra.unknown(T, positive=True)
    for curve in _curves(t, landscape, place):

        def along(
            node: Formula, arguments: list[Formula], curve: dict[str, Formula] = curve
        ) -> Formula:
            return curve.get(node.name) or expanding.normal(algebra, node, arguments)

        with suppress(Undefined):
            moved = bottom_up(along)
            for start in (2**8, 2**40):
                tail = Box(algebra, {T: Interval(End(0, start), TOP)})
                facts = map(moved, coordinates.facts.values())
                if all(tail.enclose(x).low >= ZERO for x in facts) and _falls(moved(risk), t, tail):
                    return True
    return False


def _falls(risk: Formula, t: Formula, tail: Box) -> bool:
    tail.require_lipschitz(risk)
    rate = expanding.each_times(derivative(risk, T), t)
    if tail.enclose(rate).high < End(0, 0, -1):
        return True
    if len(rate.terms) > MAX_SIZE:
        return False
    rate = expanding.expanded(rate, tail)
    top = max([term.factors.get(t, 0) for term in rate.terms], default=0)
    rates = (rate, expanding.each_times(rate, t ** -max(top, 0)))
    return any(tail.enclose(x).high < End(0, 0, -1) for x in rates)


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

"""Find f, g and their weights, from the function that each output contributes for each truth.

Those functions are m_t · (base + θ_tj · step), where the step goes with the cost. Then f and g are
taken at the least and the greatest θ: if any choice is bounded below, or has its limits, this does.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from exactsp.kernel.base import Rational
from exactsp.kernel.formulas.formula import Formula
from exactsp.prove.exchange.shares import Misfit

Vector = Callable[[Formula], Formula]  # a function expanded, less the terms that a rest can take


class Line(NamedTuple):
    """What the outputs of one contest contribute for one truth."""

    contest: int
    functions: tuple[Formula, ...]
    costs: tuple[Rational, ...]


class Fit(NamedTuple):
    f: Formula
    g: Formula
    scales: dict[int, Rational]  # of each contest
    rows: Mapping[Line, tuple[Rational, Rational]]  # the mass and the offset


def fit(lines: Sequence[Line], exact: Vector, loose: Vector, without_g: bool) -> Fit:
    """The step must fit in `exact` vectors, and the base in `loose` ones. Raises `Misfit`."""
    step, rates = _step(lines, exact)
    algebra, along = step.algebra, loose(step)
    starts = {}  # the function of an output of cost 0
    for line in lines:
        first = min(range(len(line.costs)), key=line.costs.__getitem__)
        rise = rates[line.contest] * line.costs[first]
        starts[line] = algebra.sum([(line.functions[first], 1), (step, -rise)])
    off_line = (x for x in starts.values() if in_span(loose(x), [along]) is None)
    base = algebra.zero if without_g else next(off_line, algebra.zero)

    places, thetas = {}, [Fraction(0)] * without_g
    for line, start in starts.items():
        if (found := in_span(loose(start), [along, loose(base)])) is None:
            raise Misfit
        rises = [rates[line.contest] * cost for cost in (min(line.costs), max(line.costs))]
        shift = -rises[1] if along is algebra.zero else found[0]
        mass = 1 if base is algebra.zero else found[1]
        if mass < 0 or (not mass and (shift + rises[0] or shift + rises[1])):
            raise Misfit
        places[line] = mass, shift
        thetas += [Fraction(shift + rise, mass) for rise in rises if mass]
    least, most = min(thetas), max(thetas)
    if without_g and most:
        raise Misfit
    f, g = (algebra.sum([(base, 1), (step, theta)]) for theta in (least, most))
    width = most - least
    rows = {line: (m, (shift - m * least) / width) for line, (m, shift) in places.items()}
    return Fit(f, g, {i: rate / width for i, rate in rates.items()}, rows)


def _step(lines: Sequence[Line], exact: Vector) -> tuple[Formula, Mapping[int, Rational]]:
    """The function by which a unit of cost changes a share, and its multiple in each contest."""
    step, rates = None, dict[int, Rational]()
    for line in lines:
        (first, level), *others = dict.fromkeys(zip(line.functions, line.costs, strict=True))
        for function, cost in others:
            change = function - first
            if cost == level:
                if exact(change).terms:
                    raise Misfit
                continue
            change = change.algebra.sum([(change, 1 / Fraction(cost - level))])
            step = step or change
            (rate,) = in_span(exact(change), [exact(step)]) or [Fraction(0)]
            if rate <= 0 or rates.setdefault(line.contest, rate) != rate:
                raise Misfit
    if step is None or any(line.contest not in rates for line in lines):
        raise Misfit
    return step, rates


def in_span(vector: Formula, basis: Sequence[Formula]) -> list[Fraction] | None:
    """Its weight on each of the basis. One that the earlier ones span gets 0."""
    if not basis:
        return None if vector.terms else []
    first, *others = basis
    pivot = next(iter(first.terms), None)

    def share(x: Formula) -> Fraction:
        return Fraction(x.terms.get(pivot, 0), first.terms[pivot]) if pivot else Fraction(0)

    def reduced(x: Formula) -> Formula:
        return x.algebra.sum([(x, 1), (first, -share(x))])

    weights = in_span(reduced(vector), list(map(reduced, others)))
    if weights is None:
        return None
    taken = sum(n * share(x) for n, x in zip(weights, others, strict=True))
    return [share(vector) - taken, *weights]

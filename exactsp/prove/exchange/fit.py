"""Find f, g and their weights, from the function that each output contributes for each truth.

Those functions are m_t · (base + θ_tj · step), where the step goes with the cost. Then f and g are
taken at the least and the greatest θ: if any choice is bounded below, or has its limits, this does.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from exactsp.kernel.formulas.formula import Formula, Undefined, nodes_in
from exactsp.kernel.formulas.intervals import ZERO
from exactsp.kernel.formulas.lower import least
from exactsp.prove.exchange.ratios import Scalar, Scalars, divided
from exactsp.prove.exchange.shares import Misfit

Vector = Callable[[Formula], Formula]  # a function expanded, less the terms that a rest can take


class Line(NamedTuple):
    """What the outputs of one contest contribute for one truth."""

    contest: int
    functions: tuple[Formula, ...]
    costs: tuple[Scalar, ...]


class Fit(NamedTuple):
    f: Formula
    g: Formula
    scales: dict[int, Scalar]  # of each contest
    rows: Mapping[Line, tuple[Scalar, Scalar]]  # the mass and the offset


def fit(
    lines: Sequence[Line], scalars: Scalars, exact: Vector, loose: Vector, without_g: bool
) -> Fit:
    """The step must fit in `exact` vectors, and the base in `loose` ones. Raises `Misfit`."""
    step, rates = _step(lines, scalars, exact)
    zero, along = scalars.algebra.zero, loose(step)
    starts = {}  # the function of an output of cost 0
    for line in lines:
        first = line.costs.index(min(dict.fromkeys(line.costs)))
        rise = rates[line.contest] * line.costs[first]
        starts[line] = scalars.sum([(line.functions[first], 1), (step, -rise)])
    off_line = (x for x in starts.values() if in_span(loose(x), [along], scalars) is None)
    base = zero if without_g else next(off_line, zero)

    places = {}
    thetas: list[Scalar] = [0] * without_g
    for line, start in starts.items():
        if (found := in_span(loose(start), [along, loose(base)], scalars)) is None:
            raise Misfit
        rises = [rates[line.contest] * cost for cost in dict.fromkeys(line.costs)]
        shift = -_ceiling(rises, scalars) if along is zero else found[0]
        mass = 1 if base is zero else found[1]
        if mass < 0 or (not mass and any(shift + rise for rise in rises)):
            raise Misfit
        places[line] = mass, shift
        thetas += [divided(shift + rise, mass) for rise in rises if mass]
    low, high = -_ceiling([-x for x in thetas], scalars), _ceiling(thetas, scalars)
    if without_g and high:
        raise Misfit
    f, g = (scalars.sum([(base, 1), (step, theta)]) for theta in (low, high))
    width = high - low
    rows = {line: (m, divided(shift - m * low, width)) for line, (m, shift) in places.items()}
    whole = Fit(f, g, {i: divided(rate, width) for i, rate in rates.items()}, rows)
    return _simplest(whole, scalars) if scalars.box.sides else whole


def _ceiling(numbers: list[Scalar], scalars: Scalars) -> Scalar:
    if (found := scalars.ceiling(numbers)) is None:
        raise Misfit
    return found


def _simplest(found: Fit, scalars: Scalars) -> Fit:
    """With parameters, the signs of the weights are seen in some forms and not in others."""

    def size(each: Fit) -> int:
        numbers = {*each.scales.values(), *(x for row in each.rows.values() for x in row)}
        return sum(len(nodes_in(x)) for x in (each.f, each.g, *map(scalars.formula, numbers)))

    for each in sorted(_alike(found, scalars), key=size):
        if _has_signs(each, scalars):
            return each
    raise Misfit


def _alike(found: Fit, scalars: Scalars) -> Iterator[Fit]:
    """A factor can move from the weights to f and g, and a g that is 0 can have any weight."""
    for unit in dict.fromkeys([1, found.scales[0]]):
        f, g = (scalars.sum([(x, unit)]) for x in (found.f, found.g))
        scales = {i: divided(x, unit) for i, x in found.scales.items()}
        rows = {line: (divided(m, unit), divided(d, unit)) for line, (m, d) in found.rows.items()}
        yield Fit(f, g, scales, rows)
        if g is scalars.algebra.zero:
            yield Fit(f, g, scales, {line: (m - d, 0) for line, (m, d) in rows.items()})


def _has_signs(found: Fit, scalars: Scalars) -> bool:
    formula, weights = scalars.formula, []
    for line, (mass, offset) in found.rows.items():
        for cost in set(line.costs):
            b = formula(found.scales[line.contest]) * formula(cost) + formula(offset)
            weights += [b, formula(mass) - b]
    try:
        scales = [least(formula(x), scalars.box) for x in found.scales.values()]
        return min(scales) > ZERO and all(least(x, scalars.box) >= ZERO for x in set(weights))
    except Undefined:
        return False


def _step(
    lines: Sequence[Line], scalars: Scalars, exact: Vector
) -> tuple[Formula, Mapping[int, Scalar]]:
    """The function by which a unit of cost changes a share, and its multiple in each contest."""
    step, rates = None, dict[int, Scalar]()
    for line in lines:
        (first, level), *others = dict.fromkeys(zip(line.functions, line.costs, strict=True))
        for function, cost in others:
            change = function - first
            if cost == level:
                if exact(change).terms:
                    raise Misfit
                continue
            change = scalars.sum([(change, divided(1, cost - level))])
            step = step or change
            (rate,) = in_span(exact(change), [exact(step)], scalars) or [0]
            if not rate > 0 or rates.setdefault(line.contest, rate) != rate:
                raise Misfit
    if step is None or any(line.contest not in rates for line in lines):
        raise Misfit
    return step, rates


def in_span(vector: Formula, basis: Sequence[Formula], scalars: Scalars) -> list[Scalar] | None:
    """Its weight on each of the basis. One that the earlier ones span gets 0."""
    if not basis:
        return None if vector.terms else []
    first, *others = basis
    pivot, unit = next(iter(scalars.parts(first).items()), (None, 1))

    def share(x: Formula) -> Scalar:
        return divided(scalars.parts(x).get(pivot, 0), unit) if pivot else 0

    def reduced(x: Formula) -> Formula:
        return scalars.sum([(x, 1), (first, -share(x))])

    weights = in_span(reduced(vector), list(map(reduced, others)), scalars)
    if weights is None:
        return None
    taken = sum(n * share(x) for n, x in zip(weights, others, strict=True))
    return [share(vector) - taken, *weights]

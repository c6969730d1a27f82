"""Slopes that are exactly stationary: those of the optimum if they are rational, or close ones."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.kernel.atoms.square import Quadratic
from exactsp.kernel.base import Meter, Rational
from exactsp.kernel.forms import ONE, Form, linear
from exactsp.prove.convex.forms import Vector, add, moved, rate, solve
from exactsp.prove.convex.model import OptionPair, RiskModel, is_constraint, is_curved
from exactsp.prove.convex.newton import Estimate

AllSlopes = list[Rational]  # one for each option
Numbers = Mapping[int, Rational]
SMALLEST = 1e-200
ROOMY = 1e-6  # a slope that a repair or a step will not take below 0


def linear_program(model: RiskModel) -> tuple[AllSlopes, Vector]:
    """For a risk with no curved term, both sides of one program. For any other, some slopes."""
    amounts, point = model.bounding()
    return _unweighted(model, amounts, {}), point


def quadratic_program(model: RiskModel, near: Estimate) -> AllSlopes | None:
    """For a risk whose curved terms are squares: the stationary point on the active set."""
    atoms = [model.terms[k].atom for k in near.totals]
    if near.slopes or model.logs.near or not all(isinstance(atom, Quadratic) for atom in atoms):
        return None
    # Multipliers are unknowns too, under names that no other has.
    pulls: list[tuple[Form, Form]] = [(model.rest, {ONE: 1})]
    ties = [model.difference(pair) for pair in near.ties]
    pulls += [(tie, {f" {n}": 1}) for n, tie in enumerate(ties)]
    for (weight, atom, _), active in zip(model.terms, near.active, strict=True):
        if active and not is_constraint(atom):
            option = model.options[active[0]]
            pulls.append((option, add((2 * weight, option)) if is_curved(atom) else {ONE: weight}))
    gradient = [add(*[(a[name], size) for a, size in pulls if name in a]) for name in model.names]
    solution = solve([*gradient, *ties], {})
    if solution is None:
        return None
    w = {name: value.get(ONE, 0) for name, value in solution.items()}
    totals = {k: 2 * model.logs.value(model.options[near.active[k][0]], w) for k in near.totals}
    return _complete(model, near, {}, totals, repair=False)


def recognised(model: RiskModel, near: Estimate) -> AllSlopes | None:
    """The slopes, if the floats are all close to simple fractions."""
    guesses: list[dict[int, Fraction]] = [{}, {}]
    for guess, floats in zip(guesses, (near.slopes, near.totals), strict=True):
        for key, x in floats.items():
            guess[key] = Fraction(x).limit_denominator(10**6)
            if abs(guess[key] - x) > 1e-13 * (1 + abs(x)):
                return None
    shares, totals = guesses
    for active in near.active:
        if active and active[0] in shares and sum(shares[j] for j in active) != 1:
            return None
    return _complete(model, near, shares, totals, repair=False)


def rounded(model: RiskModel, near: Estimate) -> AllSlopes | None:
    shares = {j: _decimal(max(x, SMALLEST)) for j, x in near.slopes.items()}
    for active in near.active:
        if active and active[0] in shares:
            shares[max(active, key=near.slopes.__getitem__)] += 1 - sum(shares[j] for j in active)
    totals = {k: _decimal(x) for k, x in near.totals.items()}
    return _complete(model, near, shares, totals, repair=True)


def _decimal(x: float) -> Fraction:
    return Fraction(f"{x:.16e}")


def _complete(
    model: RiskModel, near: Estimate, shares: Numbers, totals: Numbers, *, repair: bool
) -> AllSlopes | None:
    """Given what all optima share, slopes for the other active options."""
    fixed, sums = dict(shares), dict[int, Rational]()
    allowed, pairs = list[int](), list[OptionPair]()
    for k, ((weight, atom, _), active) in enumerate(zip(model.terms, near.active, strict=True)):
        if atom is LOG_SUM_EXP:
            anchor = max(active, key=near.slopes.__getitem__)
            pairs += [(j, anchor) for j in active if j != anchor]
        elif is_constraint(atom):
            allowed += active
        elif len(active) == 1:
            fixed[active[0]] = totals.get(k, Fraction(1))
            pairs += [(active[0], None)] if k in totals else []
        elif active:
            allowed += active
            sums[k] = weight * totals.get(k, 1)
    weights = {j: model.terms[model.term_of[j]].weight for j in fixed}
    summands = [(weights[j] * x, model.options[j]) for j, x in fixed.items()]
    rest = linear([(1, model.rest), *summands], Meter())
    # Repairs go to the large slopes, which they change the least.
    pairs.sort(key=lambda pair: -abs(float(weights[pair[0]]) * float(fixed[pair[0]])))
    pairs = model.independent(pairs) if repair else []
    repairs: list[tuple[Form, int | None]] = [(model.difference(pair), None) for pair in pairs]
    repairs += [({}, k) for k in sums if repair and k in totals]
    found = model.stationary(allowed, sums, rest, repairs=repairs)
    if found is None:
        return None
    slopes = _unweighted(model, found[0], fixed)
    for (j, i), amount in zip(pairs, found[1], strict=False):
        slopes[j] += amount / weights[j]
        if i is not None:
            slopes[i] -= amount / weights[j]
    negative = any(slopes[j] < 0 and not model.terms[model.term_of[j]].atom.signed for j in fixed)
    return None if negative or not all(slopes[j] for j in shares) else slopes


def _unweighted(model: RiskModel, amounts: Numbers, shares: Numbers) -> AllSlopes:
    slopes = [shares.get(j, 0) for j in range(len(model.options))]
    for j, x in amounts.items():
        slopes[j] = Fraction(x, model.terms[model.term_of[j]].weight)
    return slopes


def are_forced(model: RiskModel, slopes: AllSlopes, ties: Sequence[OptionPair]) -> bool:
    """Whether stationarity alone fixes the slopes, so that close ones are the true ones."""
    pairs = list(ties)
    for (_, atom, _), span in zip(model.terms, model.spans, strict=True):
        active = [j for j in span if slopes[j] or atom.signed]
        if atom is LOG_SUM_EXP:
            pairs += [(j, active[0]) for j in active[1:]]
        elif is_curved(atom):
            pairs += [(j, None) for j in active[:1]]
    return len(pairs) <= len(model.names) and len(model.independent(pairs)) == len(pairs)


def trial_point(model: RiskModel, near: Estimate) -> Vector:
    """A rational point on the active set, at which the dropped options are well behind."""
    w: Vector = {name: Fraction(f"{x:.17f}") for name, x in zip(model.names, near.w, strict=True)}
    values = solve([model.logs.reduced(model.difference(pair)) for pair in near.ties], w) or {}
    w = {name: rate(value, model.logs.near | {ONE: 1}) for name, value in values.items()}
    d = [model.d.get(name, 0) for name in model.names]
    t, rates = model.matrix @ [*near.w, 1], model.matrix @ [*d, 0]
    length = 0
    for term, span, active in zip(model.terms, model.spans, near.active, strict=True):
        level = t[active[0]] if active else 0
        speed = rates[active[0]] if active else 0
        for j in span:
            if not model.kept[j] and term.atom is not LOG_SUM_EXP:
                length = max(length, int((t[j] - level) / (speed - rates[j])) + 1)
    return moved(w, length, model.d)

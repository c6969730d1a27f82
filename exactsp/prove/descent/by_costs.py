"""All the cases of a link at once, where one direction for each output serves them.

If the risk's slope along λ_z is the cost of z plus its score, then along λ_z − λ_y it is the
regret plus the lead. That takes one linear system for each output, and no program for each pair.
"""

from typing import Any

from exactsp.kernel.base import Json, Rational
from exactsp.kernel.facts import EQUAL
from exactsp.kernel.forms import ONE, linear
from exactsp.kernel.rules.descent.problem import UNIT
from exactsp.kernel.spaces import Structure
from exactsp.prove.descent.cases import written_products
from exactsp.prove.descent.model import DescentModel, written
from exactsp.prove.descent.products import GAIN, coefficients
from exactsp.prove.descent.search import direction_in
from exactsp.prove.solvers.combination import ByRow, Column, Cone

FEW = 20  # structures; up to there a program for each pair is quick, and may find a better constant
CHECK = 3  # units of work to check a case, for each pair of structures


def by_costs(model: DescentModel, moves: dict[Any, Column]) -> Json | None:
    """As `by_cases` gives it, or None if this way does not serve."""
    problem = model.problem
    if problem.link is None or len(problem.spelled) <= FEW:
        return None
    if (model.weights != model.weights[0]).any():
        return None
    premises, alternatives = model.premises, len(problem.setting.given.alternatives())
    model.work.charge(CHECK * len(model.orbits[0]) * alternatives * len(problem.spelled) ** 2)
    if (solutions := _solutions(model, moves)) is None:
        return None
    listed = []
    for z, y in model.orbits[0]:
        predicted, better = map(problem.outputs.spell, (z, y))
        multipliers: dict[Any, Rational] = {GAIN: 1, (UNIT, f"first {better}"): 1}
        for key in dict.fromkeys([*solutions[z], *solutions[y]]):
            if x := solutions[z].get(key, 0) - solutions[y].get(key, 0):
                multipliers[key] = x
        leaf: Json = {"direction": written(direction_in(multipliers)), "lemmas": {}}
        leaf["products"] = written_products(multipliers)
        listed.append({"predicted": predicted, "better": better, "proofs": [leaf] * alternatives})
    return premises | {"cases": listed}


def _solutions(model: DescentModel, moves: dict[Any, Column]) -> dict[Structure, Any] | None:
    """For each output against the first: a direction, and multipliers of the equations."""
    problem, columns = model.problem, dict(moves)
    for name, (form, relation) in problem.always.items():
        if relation == EQUAL:
            entries = coefficients(dict.fromkeys(problem.spelled, form))
            columns[UNIT, name] = Column(entries, free=True)
    needed = {key: x._replace(entries=_once(x.entries)) for key, x in columns.items()}
    cone, solutions = Cone(needed, model.work), {}
    for z in problem.outputs.structures:
        model.pause()
        pair = z, problem.outputs.structures[0]
        regret, lead = problem.excess_cost(*pair), problem.lead(*pair)
        slope = {
            y: linear([(problem.at(regret, y), {ONE: 1}), (1, lead)], problem.meter)
            for y in problem.spelled
        }
        if (found := cone.cheapest(_once(coefficients(slope, -1)))) is None:
            return None
        solutions[z] = found.multipliers
    return solutions


def _once(entries: ByRow) -> ByRow:
    """All structures weigh the terms alike, so only the constants differ between point masses."""
    return {row: x for row, x in entries.items() if row.truth == 0 or row.key == ONE}

"""Where to split a case that no identity closes.

The moments of the failed program stand for a p and some slopes. They meet every fact, and so they
are a counterexample unless they break a lemma that holds on part of the case.
"""

from typing import Any

import numpy as np

from exactsp.kernel.facts import ABOVE, EQUAL
from exactsp.kernel.forms import Form, minus
from exactsp.kernel.rules.descent.problem import Case, slope_name
from exactsp.prove.descent.implications import BOX, TOLERANCE, Implications
from exactsp.prove.descent.model import DescentModel, has_logs
from exactsp.prove.solvers.approximate import Approximate
from exactsp.prove.solvers.highs import Entries


def _fitting_point(model: DescentModel, case: Case, mean: Any, cost: Any) -> Any:
    """A point of the case with the mean's slopes, and of least cost."""
    rows = model.rows(fact.form for fact in case.about_w.values())
    relations = np.array([fact.relation for fact in case.about_w.values()])
    about_point = rows[:, 1 : model.affine].any(axis=1)
    # The mean meets only the facts that products can use.
    met = np.array([not has_logs(fact.form) for fact in case.about_w.values()])
    margin = (rows @ mean)[about_point & met & (relations == ABOVE)].min(initial=1) / 2
    rows, relations = rows[about_point], relations[about_point]
    low, high = np.full(len(mean), -BOX), np.full(len(mean), BOX)
    for bound in (low, high):
        bound[0], bound[model.affine :] = 1, mean[model.affine :]
    sides = margin * (relations == ABOVE), np.where(relations == EQUAL, 0, np.inf)
    cost = np.concatenate([cost, np.zeros(len(mean) - model.affine)])
    point = Approximate(Entries.of(rows), (low, high), sides, model.work).minimise(cost)
    return (mean if point is None else point)[: model.affine]


def split(model: DescentModel, case: Case, implied: Implications, moments: Any) -> Form | None:
    """A form on whose sign the most violated lemma depends."""
    lemmas = implied.lemmas
    breaks = np.zeros(len(lemmas.written))  # how much each conclusion is violated
    cost = np.zeros(model.affine)
    known = set(implied.known.values())
    for n, (written, lemma) in enumerate(zip(lemmas.written, lemmas.lemmas, strict=True)):
        if n in known:
            continue
        if "behind" in written:
            k, j = written["behind"]  # its slope, times the weight of its term in the risk
            breaks[n] = model.weights[:, k] @ moments[:, model.column[slope_name(k, j)]]
            cost += max(0, breaks[n]) * lemmas.rows[lemmas.needs[n][0]]
        elif "tied" in written:
            excess = moments[:, 0] @ np.array(model.values(lemma.conclusion.form), dtype=float)
            breaks[n] = 2 * TOLERANCE * (excess < TOLERANCE)  # the last resort
        elif lemma.premises[0].relation != ABOVE:  # at a kink, `behind` says as much
            breaks[n] = -np.minimum(0, moments @ model.row(lemma.conclusion.form)).sum()
    point = _fitting_point(model, case, moments.sum(axis=0), cost)
    holding, values = lemmas.holding(point[None]), lemmas.rows @ point
    violated = map(int, np.flatnonzero(breaks > TOLERANCE))
    broken = [n for n in violated if holding[lemmas.needs[n]].all()]
    if not broken:
        return None

    def urgency(n: int) -> float:
        gap = values[lemmas.needs[n][0]] if "behind" in lemmas.written[n] else 1
        return round(float(breaks[n] * gap), 9)

    undecided = [i for i in lemmas.needs[max(broken, key=urgency)] if i not in implied.premises]
    form, relation = lemmas.premises[undecided[0]]
    return form if relation == ABOVE else minus({}, form, model.problem.meter)

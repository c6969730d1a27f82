"""Comparisons of slopes at the thresholds of a case, where those are logarithms.

If no score is above log 3, the odds of a logistic term are at most 3. No term shows that number.
"""

from collections.abc import Iterator, Sequence
from decimal import ROUND_FLOOR
from fractions import Fraction
from math import exp, isclose

import numpy as np

from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.kernel.atoms.exp import Exp
from exactsp.kernel.base import Json
from exactsp.kernel.facts import EQUAL
from exactsp.kernel.rules.descent.lemmas import read_lemma
from exactsp.kernel.rules.descent.problem import Case, Problem
from exactsp.notation import decimal, write
from exactsp.prove.descent.implications import BOX
from exactsp.prove.descent.model import DescentModel
from exactsp.prove.solvers.approximate import Approximate
from exactsp.prove.solvers.highs import Entries

FAR = 30  # a least value past this is taken for none
DENOMINATOR, SAME = 10**4, 1e-11


def at_thresholds(model: DescentModel, case: Case, known: Sequence[Json]) -> Iterator[Json]:
    """The known comparisons whose factor is an exp, each with the greatest that the case allows."""
    problem = model.problem
    if not model.has_log_thresholds:
        return
    facts = model.without_slopes(case.about_w).values()
    rows = model.rows(fact.form for fact in facts)[:, : model.affine]
    high = np.array([0 if fact.relation == EQUAL else np.inf for fact in facts])
    low, top = np.full(model.affine, -BOX), np.full(model.affine, BOX)
    low[0] = top[0] = 1
    program = Approximate(Entries.of(rows), (low, top), (np.zeros(len(high)), high), model.work)
    pairs = {repr(x["compare"]): x["compare"] for x in known if _by_ratio(problem, x)}
    for sides in pairs.values():
        lemma = read_lemma(problem, case, {"compare": sides, "factor": "1", "because": []})
        gaps = model.rows(premise.form for premise in lemma.premises)[:, : model.affine]
        points = [program.minimise(gap) for gap in gaps]
        if any(point is None for point in points):  # the case is empty, so let the lemmas clash
            yield {"compare": sides, "factor": "2"}
            continue
        least = min(gap @ point for gap, point in zip(gaps, points, strict=True))
        if abs(least) < FAR:
            yield {"compare": sides, "factor": write(_at_most_exp(least))}


def _by_ratio(problem: Problem, lemma: Json) -> bool:
    terms = {side[0] for side in lemma.get("compare", ()) if side}
    atoms = [problem.terms[k].atom for k in terms]
    return atoms == [LOG_SUM_EXP] or any(isinstance(atom, Exp) for atom in atoms)


def _at_most_exp(x: float) -> Fraction:
    """The fraction that exp x seems to be, or else one a little below it."""
    size = Fraction(exp(abs(x))).limit_denominator(DENOMINATOR)
    near = size if x > 0 else 1 / size
    below = Fraction(decimal(Fraction(exp(x)), 3, ROUND_FLOOR))
    return near if isclose(near, exp(x), rel_tol=SAME) else below

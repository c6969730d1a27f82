"""Whether a risk is bounded below, for the one rule whose evidence does not show it.

It is, just if some x_kj = α_k r_kj ≥ 0 are stationary. Those are linear equations, each held as
Σ coefficient · x = the constant, and solved by the simplex method with Bland's rule.
"""

from collections import defaultdict
from fractions import Fraction

from ..base import Meter, Rational, require
from ..forms import ONE, Form, Key, linear, unknowns
from ..risk import Risk

UNBOUNDED = "the risk is unbounded below, so it has no optimum"


def require_bounded(risk: Risk, meter: Meter) -> None:
    rows = _equations(risk)
    basis: dict[int, str] = {}  # each row's own unknown equals its constant; all others are 0
    for i in range(len(rows)):
        if rows[i]:
            basis[i] = _pivot(rows, i, unknowns(rows[i]), meter)
    while negative := [i for i in basis if rows[i].get(ONE, 0) < 0]:
        i = min(negative, key=basis.__getitem__)
        basis[i] = _pivot(rows, i, [x for x in unknowns(rows[i]) if rows[i][x] < 0], meter)


def _equations(risk: Risk) -> list[Form]:
    """Σ_j x_kj = α_k for each term, and Σ x_kj a_kj = b for each part."""
    rows: dict[object, dict[Key, Rational]] = defaultdict(dict)
    for k, term in enumerate(risk.terms):
        rows[k][ONE] = term.weight
        for j, option in enumerate(term.options):
            for row, coefficient in ((k, 1), *option):
                rows[row][f"{k}.{j}"] = coefficient
    for part, b in risk.linear.items():
        if b:
            rows[part][ONE] = b
    return list(rows.values())


def _pivot(rows: list[Form], i: int, candidates: list[str], meter: Meter) -> str:
    """Solve row i for the first candidate. Without one, no x ≥ 0 meets the row."""
    require(candidates, UNBOUNDED)
    name = min(candidates)
    column = [row.get(name, 0) for row in rows]
    meter.comparisons(column)
    rows[i] = linear([(Fraction(1, column[i]), rows[i])], meter)
    for other, coefficient in enumerate(column):
        if coefficient and other != i:
            rows[other] = linear([(1, rows[other]), (-coefficient, rows[i])], meter)
    return name

"""Guesses at the cost for which a loss is consistent, from its slopes where all outputs tie.

Raising the score of z changes the loss of each truth at some rate. A model that minimises the risk
raises the output whose mean rate is least, so those rates act as a cost. Nothing here is a proof.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from math import prod
from typing import Any

import numpy as np
from flint import arb, arb_mat

from exactsp.kernel.atoms import ZERO
from exactsp.kernel.base import InputError
from exactsp.kernel.claim import Setting
from exactsp.kernel.formulas import formula as nodes
from exactsp.kernel.formulas.formula import Formula
from exactsp.kernel.formulas.reading import of_form
from exactsp.kernel.losses.general import Formulation
from exactsp.prove.coordinates import unmetered
from exactsp.prove.solvers.algebra import null_space, primitive, to_fmpq
from exactsp.prove.solvers.precision import working_precision

Matrix = list[list[Fraction]]  # a row for each truth, and a column for each prediction
BITS, STEP = 1200, Fraction(1, 2**400)
MAX_DENOMINATOR, NOISE = 2**150, Fraction(1, 2**350)
NEWTON_STEPS = 20


def slopes(setting: Setting) -> Matrix | None:
    """The rates, less that of the right answer, with the largest at ±1. None if all are 0."""
    if not setting.has_formulas:
        return None
    try:
        loss, structures = setting.formulation(unmetered()), setting.space.structures
    except InputError:  # a built-in loss may have inner unknowns
        return None
    golds, scores = ([table[y] for y in structures] for table in (loss.gold, loss.scores))
    with working_precision(BITS):
        point = _level_point(loss)
        rates = (_jacobian(golds, point) * _jacobian(scores, point).transpose()).tolist()
        if not all(x.is_finite() for row in rates for x in row):
            return None
        table = [[(x - row[t]).mid() for x in row] for t, row in enumerate(rates)]
        top = max(abs(x) for row in table for x in row)
        if not top > to_fmpq(NOISE):
            return None
        return [[_fraction(x / top) for x in row] for row in table]


def in_fractions(table: Matrix) -> Matrix | None:
    """The table of fractions that it approximates, with its least positive cost at 1."""
    near = [[x.limit_denominator(MAX_DENOMINATOR) for x in row] for row in table]
    error = max(abs(x) for x in (np.array(table) - np.array(near)).flat)
    unit = min((x for row in near for x in row if x > 0), default=None)
    return [[x / unit for x in row] for row in near] if unit and error < NOISE else None


def weighted_error(table: Matrix) -> Matrix | None:
    """The error, with the class weights under which all outputs tie where they do under `table`."""
    columns = [primitive(column) for column in (np.array(table).T[1:] - np.array(table).T[0])]
    level = null_space(columns, len(table))
    if len(level) != 1 or not all(x * level[0][0] > 0 for x in level[0]):
        return None
    p = [abs(x) for x in level[0]]
    return [[Fraction(max(p), x) * (t != z) for z in range(len(p))] for t, x in enumerate(p)]


def _level_point(loss: Formulation) -> dict[str, Any]:
    """Near zero, where all scores are equal and the equations among the constraints hold."""
    first, *others = loss.scores.values()
    gaps = [score - first for score in others]
    for _, relation, options in loss.constraints:
        gaps += [of_form(loss.algebra, x) for x in options if relation is ZERO]
    names = sorted(set().union(*(x.unknowns for x in (*loss.gold.values(), *gaps, first))))
    point = dict.fromkeys(names, arb(0))
    for _ in range(NEWTON_STEPS):
        left = np.array([float(x) for x in _values(gaps, point)])
        if not left.any():
            break
        rates = np.array(_jacobian(gaps, point).tolist(), dtype=float)
        if not np.isfinite([*left, *rates.flat]).all():
            break
        moves = np.linalg.lstsq(rates, left, rcond=None)[0]
        point = {name: point[name] - float(x) for name, x in zip(names, moves, strict=True)}
    return point


def _jacobian(formulas: Sequence[Formula], point: Mapping[str, Any]) -> Any:
    """By central differences, which take the mean slope on a kink."""
    step, columns = arb(to_fmpq(STEP)), []
    for name, x in point.items():
        above, below = (_values(formulas, {**point, name: x + h}) for h in (step, -step))
        columns.append([(a - b) / (2 * step) for a, b in zip(above, below, strict=True)])
    return arb_mat(len(point), len(formulas), [x for row in columns for x in row]).transpose()


def _values(formulas: Sequence[Formula], point: Mapping[str, Any]) -> list[Any]:
    @cache
    def value(x: Formula) -> Any:
        if x.operation == nodes.UNKNOWN:
            return point[x.name]
        if x.operation == nodes.SUM:
            return sum((value(y) * to_fmpq(n) for y, n in x.terms.items()), arb(0)).mid()
        if x.operation == nodes.PRODUCT:
            return prod((value(y) ** to_fmpq(n) for y, n in x.factors.items()), start=arb(1)).mid()
        return OPERATIONS[x.operation](list(map(value, x.arguments))).mid()

    return list(map(value, formulas))


OPERATIONS: dict[str, Any] = {
    nodes.EXP: lambda t: t[0].exp(),
    nodes.LOG: lambda t: t[0].log(),
    nodes.MAX: max,
    nodes.LOG_SUM_EXP: lambda t: sum((x.exp() for x in t), arb(0)).log(),
    nodes.SOFTMAX: lambda t: (t[0] - t[1]).exp(),
}


def _fraction(x: Any) -> Fraction:
    """Rounded to a multiple of 2^−BITS, so that a tiny number stays short."""
    return Fraction(int((x * 2**BITS).mid().floor().mid().unique_fmpz()), 2**BITS)

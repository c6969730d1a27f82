"""A minimiser in floats: Newton's method as the kinks sharpen, then along those that it sits on."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, compress, count
from typing import Any, NamedTuple

import numpy as np

from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.prove import Undecided
from exactsp.prove.convex.model import OptionPair, RiskModel, is_constraint, is_curved
from exactsp.prove.solvers.newton import Smoothed, curve

WIDTHS = [5.0**-n for n in range(14)]  # to which the kinks are softened in turn
KINK = 1e-7  # options this close at the end are tied
MAX_STEPS = 200


class Estimate(NamedTuple):
    w: Any
    slopes: dict[int, float]  # of the log-sum-exps' options
    totals: dict[int, float]  # the sum of the slopes, for the other curved terms
    active: list[list[int]]  # for each term, the options that may have a slope
    ties: list[OptionPair]  # what is 0 at w


def estimate(model: RiskModel) -> Estimate:
    with np.errstate(all="ignore"), suppress(ArithmeticError, np.linalg.LinAlgError):
        found = _estimate(model)
        if np.isfinite([*found.w, *found.slopes.values(), *found.totals.values()]).all():
            return found
    raise Undecided("the numbers of this loss are too large or too small for the solver")


def _smoothed(model: RiskModel, chosen: Sequence[Sequence[int]], start: Any, axes: Any) -> Smoothed:
    """The risk on some options of each term, in the coordinates x of start + axes · x."""
    terms = list(compress(model.terms, chosen))
    rows, rest = model.matrix[list(chain(*chosen))], model.floats([model.rest])[0, :-1]
    sizes = np.array([len(options) for options in chosen if options])
    atoms, weights = [term.atom for term in terms], np.array([float(x.weight) for x in terms])
    return Smoothed(atoms, sizes, weights, rows[:, :-1] @ axes, rows @ [*start, 1], rest @ axes)


def _estimate(model: RiskModel) -> Estimate:
    kept = [[j for j in span if model.kept[j]] for span in model.spans]
    w, axes = np.zeros(len(model.names)), np.eye(len(model.names))
    if any(kept):
        risk = _smoothed(model, kept, w, axes)
        kinks = any(
            is_constraint(term.atom) or (len(options) > 1 and term.atom is not LOG_SUM_EXP)
            for term, options in zip(model.terms, kept, strict=True)
        )
        for width in WIDTHS if kinks else WIDTHS[:1]:
            w, _ = risk.minimise(w, MAX_STEPS, width=width)
    active, ties, smooth = _active_set(model, kept, w)
    if not any(smooth):
        return Estimate(w, {}, {}, active, ties)
    if ties:
        rows = model.differences(ties)
        w = w - np.linalg.lstsq(rows[:, :-1], rows @ [*w, 1], rcond=None)[0]
        axes = np.linalg.svd(rows[:, :-1])[2][len(ties) :].T

    # Along the kinks the risk is smooth, and without its flat directions strictly convex.
    _, hessian = _smoothed(model, smooth, w, np.eye(len(w))).derivatives(0 * w)
    curvatures, directions = np.linalg.eigh(axes.T @ hessian @ axes)
    axes = axes @ directions[:, curvatures > 1e-13 * (1 + np.trace(hessian))]
    risk = _smoothed(model, smooth, w, axes)
    x, _ = risk.minimise(np.zeros(axes.shape[1]), 8, digits=16)
    _, shares, (_, first, _) = risk.parts(x)
    soft = compress(zip(chain(*smooth), shares, strict=True), risk.soft[risk.term])
    used = zip(compress(count(), smooth), first, strict=True)
    totals = {k: total for k, total in used if not model.terms[k].atom.shifts}
    return Estimate(w + axes @ x, dict(soft), totals, active, ties)


def _active_set(
    model: RiskModel, kept: Sequence[list[int]], w: Any
) -> tuple[list[list[int]], list[OptionPair], list[list[int]]]:
    """The active options, their ties, and enough options for the risk where those hold."""
    t = model.matrix @ [*w, 1]
    active, ties, smooth = [], list[OptionPair](), []
    for (_, atom, _), options in zip(model.terms, kept, strict=True):
        if atom is LOG_SUM_EXP:
            active.append(options)
            smooth.append(options)
            continue
        top = max([t[j] for j in options], default=0.0)
        chosen = [j for j in options if t[j] >= top - KINK]
        if is_constraint(atom):
            chosen = chosen if atom.signed or top > -KINK else []
            ties += [(j, None) for j in chosen]
        else:
            if is_curved(atom) and not atom.signed and curve(atom, top + KINK)[1] < 0:
                chosen = []
            ties += [(j, chosen[0]) for j in chosen[1:]]
        active.append(chosen)
        smooth.append([] if is_constraint(atom) else chosen[:1])
    return active, model.independent(ties), smooth

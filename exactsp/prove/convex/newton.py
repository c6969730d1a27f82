"""A minimiser in floats: Newton's method as the kinks sharpen, then along those that it sits on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.model.outer import curve
from exactsp.prove import Undecided
from exactsp.prove.convex.model import OptionPair, RiskModel, is_constraint, is_curved

SHARPEST = 1e-9
MAX_STEPS = 200


class Estimate(NamedTuple):
    w: Any
    slopes: dict[int, float]  # of the log-sum-exps' options
    totals: dict[int, float]  # the sum of the slopes, for the other curved terms
    active: list[list[int]]  # for each term, the options that may have a slope
    ties: list[OptionPair]  # what is 0 at w


class Smoothed:
    """The risk on some options. Maxima are softened, and constraints are penalties."""

    def __init__(self, model: RiskModel, chosen: Sequence[Sequence[int]]) -> None:
        self.used = [k for k, options in enumerate(chosen) if options]
        self.options = [j for options in chosen for j in options]
        sizes = np.array([len(chosen[k]) for k in self.used], dtype=np.intp)
        self.starts, self.term = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
        self.matrix, self.offsets = model.matrix[self.options, :-1], model.matrix[self.options, -1]
        self.rest = model.floats([model.rest])[0, :-1]
        self.weights = np.array([float(model.terms[k].weight) for k in self.used])
        atoms = [model.terms[k].atom for k in self.used]
        self.groups = {a: np.array([a is b for b in atoms]) for a in dict.fromkeys(atoms)}
        self.soft = np.array([atom is LOG_SUM_EXP for atom in atoms], dtype=bool)

    def parts(self, w: Any, width: float) -> tuple[Any, Any, Any]:
        """Each term's temperature, the softmax over its options, and φ, φ′ and φ″ of their pool."""
        t, heat = self.matrix @ w + self.offsets, np.where(self.soft, 1.0, width)
        top = np.maximum.reduceat(t, self.starts)
        shares = np.exp((t - top[self.term]) / heat[self.term])
        sums = np.add.reduceat(shares, self.starts)
        pooled, outer = top + heat * np.log(sums), np.zeros((3, len(top)))
        for atom, where in self.groups.items():
            x = pooled[where]
            if is_constraint(atom):
                derivatives = (x * x / (2 * width), x / width, 1 / width)
            else:
                derivatives = curve(atom, x, np.exp) or (x, 1, 0)
            rises = atom.signed | (derivatives[1] >= 0)
            outer[:, where] = [np.where(rises, each, 0 * x) for each in derivatives]
        return heat, shares / sums[self.term], outer

    def value(self, w: Any, width: float) -> float:
        return float(self.weights @ self.parts(w, width)[2][0] + self.rest @ w)

    def derivatives(self, w: Any, width: float) -> tuple[Any, Any]:
        heat, shares, (_, first, second) = self.parts(w, width)
        means = np.add.reduceat(shares[:, None] * self.matrix, self.starts)
        centred = self.matrix - means[self.term]
        spread = (self.weights * first / heat)[self.term] * shares
        hessian = centred.T * spread @ centred + means.T * (self.weights * second) @ means
        return (self.weights * first) @ means + self.rest, hessian

    def descend(self, w: Any, width: float) -> Any:
        value = self.value(w, width)
        for _ in range(MAX_STEPS):
            gradient, hessian = self.derivatives(w, width)
            damping = 1e-3 * np.linalg.norm(gradient) + 1e-14 * (1 + np.trace(hessian))
            step = -np.linalg.solve(hessian + damping * np.eye(len(w)), gradient)
            promised, length = -gradient @ step, 1.0
            if not promised > 1e-15 * (1 + abs(value)):
                break
            while (
                not (new := self.value(w + length * step, width)) <= value - length * promised / 9
            ):
                length /= 4
                if length < 1e-18:
                    return w
            while length >= 1 and (further := self.value(w + 2 * length * step, width)) < new:
                if new - further < promised / 9:
                    break
                length, new = 2 * length, further
            w, value = w + length * step, new
        return w

    def polish(self, w: Any, basis: Any) -> Any:
        """Full steps within `basis`, which leave its flat directions alone."""
        for _ in range(8):
            gradient, hessian = self.derivatives(w, 1.0)
            curvatures, axes = np.linalg.eigh(basis.T @ hessian @ basis)
            curved = curvatures > 1e-13 * (1 + np.trace(hessian))
            axes = basis @ axes[:, curved]
            step = axes @ (axes.T @ gradient / curvatures[curved])
            w = w - step
            if np.abs(step).max(initial=0) < 1e-10 * np.abs(w).max(initial=0):
                break  # the error is now about its square
        return w


def estimate(model: RiskModel) -> Estimate:
    try:
        with np.errstate(all="ignore"):
            found = _estimate(model)
    except np.linalg.LinAlgError:
        found = None
    if (
        not found
        or not np.isfinite([*found.w, *found.slopes.values(), *found.totals.values()]).all()
    ):
        raise Undecided("the numbers of this loss are too large or too small for the solver")
    return found


def _estimate(model: RiskModel) -> Estimate:
    kept = [[j for j in span if model.kept[j]] for span in model.spans]
    w, width = np.zeros(len(model.names)), 1.0
    if any(kept):
        risk = Smoothed(model, kept)
        w = risk.descend(w, width)
        pairs = zip(model.terms, kept, strict=True)
        kinks = any(
            is_constraint(term.atom) or (len(options) > 1 and term.atom is not LOG_SUM_EXP)
            for term, options in pairs
        )
        while kinks and width > SHARPEST:
            width /= 5
            w = risk.descend(w, width)
    active, ties, smooth = _active_set(model, kept, w)
    if not any(smooth):
        return Estimate(w, {}, {}, active, ties)
    rows, basis = model.differences(ties), np.eye(len(w))
    if ties:
        w = w - np.linalg.lstsq(rows[:, :-1], rows @ [*w, 1], rcond=None)[0]
        basis = np.linalg.svd(rows[:, :-1])[2][len(ties) :].T
    risk = Smoothed(model, smooth)
    w = risk.polish(w, basis)
    _, shares, (_, first, _) = risk.parts(w, 1.0)
    soft = risk.soft[risk.term]
    slopes = {j: x for j, x, own in zip(risk.options, shares, soft, strict=True) if own}
    totals = {k: x for k, x in zip(risk.used, first, strict=True) if not model.terms[k].atom.shifts}
    return Estimate(w, slopes, totals, active, ties)


def _active_set(
    model: RiskModel, kept: Sequence[list[int]], w: Any
) -> tuple[list[list[int]], list[OptionPair], list[list[int]]]:
    """The active options, their ties, and enough options for the risk where those hold."""
    t, tolerance = model.matrix @ [*w, 1], 100 * SHARPEST
    active, ties, smooth = [], list[OptionPair](), []
    for (_, atom, _), options in zip(model.terms, kept, strict=True):
        if atom is LOG_SUM_EXP:
            active.append(options)
            smooth.append(options)
            continue
        top = max([t[j] for j in options], default=0.0)
        chosen = [j for j in options if t[j] >= top - tolerance]
        if is_constraint(atom):
            chosen = chosen if atom.signed or top > -tolerance else []
            ties += [(j, None) for j in chosen]
        else:
            outer = curve(atom, top + tolerance, np.exp) if is_curved(atom) else None
            chosen = [] if outer and outer[1] < 0 and not atom.signed else chosen
            ties += [(j, chosen[0]) for j in chosen[1:]]
        active.append(chosen)
        smooth.append([] if is_constraint(atom) else chosen[:1])
    return active, model.independent(ties), smooth

"""Newton's method on a risk. The same code runs on floats and on FLINT's midpoints."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import arb, arb_mat

from exactsp.kernel.atoms import LOG_SUM_EXP, NON_POSITIVE, ZERO, Atom
from exactsp.kernel.atoms.square import Quadratic

midpoints = np.frompyfunc(lambda x: arb(x).mid(), 1, 1)


def curve(atom: Atom, x: Any) -> tuple[Any, Any, Any]:
    """φ(x), φ′(x) and φ″(x), for an atom φ(max t) that is a square or an exponential."""
    return (x * x, 2 * x, 2) if isinstance(atom, Quadratic) else (np.exp(x),) * 3


class Smoothed:
    """A risk whose options are the rows of matrix · w + offsets, so many for each term.

    Maxima are softened to some `width`, and constraints are penalties that grow as it shrinks.
    """

    def __init__(
        self, atoms: Sequence[Atom], sizes: Any, weights: Any, matrix: Any, offsets: Any, rest: Any
    ) -> None:
        self.weights, self.matrix, self.offsets, self.rest = weights, matrix, offsets, rest
        self.starts, self.term = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
        self.soft = np.array([atom is LOG_SUM_EXP for atom in atoms])
        curved = dict.fromkeys(atom for atom in atoms if not atom.shifts)
        self.curved = {a: np.array([a is b for b in atoms]) for a in curved}

    def parts(self, w: Any, width: float = 1) -> tuple[Any, Any, Any]:
        """Each term's temperature, the softmax over its options, and φ, φ′ and φ″ of their pool."""
        t, heat = self.matrix @ w + self.offsets, np.where(self.soft, 1, width)
        top = np.maximum.reduceat(t, self.starts)
        shares = np.exp((t - top[self.term]) / heat[self.term])
        sums = np.add.reduceat(shares, self.starts)
        outer = np.array([top + heat * np.log(sums), np.ones_like(top), np.zeros_like(top)])
        for atom, where in self.curved.items():
            x = outer[0, where]
            penalty = (x * x / (2 * width), x / width, 1 / width)
            derivatives = penalty if atom in (NON_POSITIVE, ZERO) else curve(atom, x)
            rises = atom.signed | (derivatives[1] >= 0)
            outer[:, where] = [np.where(rises, each, 0 * x) for each in derivatives]
        return heat, shares / sums[self.term], outer

    def value(self, w: Any, width: float) -> float:
        return float(self.weights @ self.parts(w, width)[2][0] + self.rest @ w)

    def derivatives(self, w: Any, width: float = 1) -> tuple[Any, Any]:
        heat, shares, (_, first, second) = self.parts(w, width)
        means = np.add.reduceat(shares[:, None] * self.matrix, self.starts)
        hessian = _gram(
            self.matrix - means[self.term], (self.weights * first / heat)[self.term] * shares
        )
        if self.curved:
            hessian += _gram(means, self.weights * second)
        return (self.weights * first) @ means + self.rest, hessian

    def minimise(self, w: Any, steps: int, digits: int = 0, width: float = 1) -> tuple[Any, bool]:
        """The last point, and whether it is the minimiser.

        With `digits`, which the options then have, the risk must be strictly convex and have no
        kinks. Without, it may be flat, and the point is as good as floats can tell by its risk.
        """
        for _ in range(steps):
            gradient, hessian = self.derivatives(w, width)
            if digits:
                step, done = self._bounded(_solve(hessian, -gradient), digits)
            else:
                damping = 1e-3 * np.linalg.norm(gradient) + 1e-14 * (1 + np.trace(hessian))
                step = _solve(hessian + damping * np.eye(len(w)), -gradient)
                step, done = self._searched(w, step, -gradient @ step, width)
            w = midpoints(w + step) if w.dtype == object else w + step
            if done:
                return w, True
        return w, False

    def _bounded(self, step: Any, digits: int) -> tuple[Any, bool]:
        """A length that always descends on such a risk, and needs none of its values."""
        change = self.matrix @ step
        spread = change.max(initial=0) - change.min(initial=0)
        if spread > 1 / 4:
            return step * (np.log(1 + spread) / spread), False
        return step, spread * 10 ** (digits // 2 + 2) < 1  # the error squares with each step

    def _searched(self, w: Any, step: Any, promised: float, width: float) -> tuple[Any, bool]:
        """A length that gains a fair part of what the gradient promises."""
        value, length = self.value(w, width), 1.0
        if not promised > 1e-15 * (1 + abs(value)):
            return 0 * step, True
        while not (new := self.value(w + length * step, width)) <= value - length * promised / 9:
            length /= 4
            if length < 1e-18:
                return 0 * step, True
        while length >= 1:
            further = self.value(w + 2 * length * step, width)
            if not further <= new - promised / 9:
                break
            length, new = 2 * length, further
        return length * step, False


def _gram(rows: Any, masses: Any) -> Any:
    """Σ mass · row rowᵀ."""
    if masses.dtype != object:
        return rows.T * masses @ rows
    return arb_mat(rows.T.tolist()) * arb_mat((rows * masses[:, None]).tolist())


def _solve(matrix: Any, right: Any) -> Any:
    """It raises `ArithmeticError` or `LinAlgError` if the solution is lost to rounding."""
    if right.dtype == object:
        return midpoints(matrix.solve(arb_mat(len(right), 1, right), algorithm="approx").entries())
    solution = np.linalg.solve(matrix, right)
    if not np.isfinite(solution).all():
        raise ArithmeticError
    return solution

"""Ever closer optima of a sum of log-sum-exps: Newton's method, rounding, and one exact repair."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import floor, log, log10
from typing import Any

import numpy as np
from flint import arb

from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.kernel.base import Meter, bit_size
from exactsp.kernel.forms import unknowns
from exactsp.kernel.ray import Ray, Shares, expectation
from exactsp.kernel.risk import Risk
from exactsp.prove.solvers.algebra import pivot_columns, primitive, solve, to_fmpq
from exactsp.prove.solvers.apart import apart
from exactsp.prove.solvers.face import Face, independent_rows
from exactsp.prove.solvers.newton import Smoothed
from exactsp.prove.solvers.precision import working_precision

FLOAT_DIGITS = 12
LARGE = 2000  # options; past this, precision is raised only as far as the input's digits ask


def _ball(x: Fraction) -> Any:
    return arb(to_fmpq(x))


def _fraction(x: Any) -> Fraction:
    mantissa, exponent = x.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def _significant(x: Fraction, digits: int) -> Fraction:
    unit = Fraction(10) ** (floor(log10(x.numerator) - log10(x.denominator)) + 1 - digits)
    return round(x / unit) * unit


class Solver:
    """The risk on its face, in a gauge where it is strictly convex: other scores are 0."""

    def __init__(
        self, risk: Risk, face: Face, softmaxes: Callable[[Ray], Shares] | None = None
    ) -> None:
        """`softmaxes` may be a faster way to those of `Ray`."""
        self.risk, self.face = risk, face
        self.softmaxes = softmaxes or (lambda ray: ray.softmaxes(risk, Meter()))
        rows = face.options[face.kept]
        pivots = pivot_columns(rows[independent_rows(rows)].tolist())
        self.parts = [face.parts[j] for j in pivots]
        self.x = rows[:, pivots]
        self.term_of = face.term_of[face.kept]
        self.weights = [Fraction(term.weight) for term in risk.terms]
        anchored = np.array(self.weights, dtype=object) @ face.anchors[:, pivots].astype(object)
        self.b = [-risk.rest.get(part, 0) - x for part, x in zip(self.parts, anchored, strict=True)]
        self.input_digits = bit_size([*self.weights, *risk.rest.values()]) // 6
        self.w = [Fraction(0)] * len(pivots)

    def precisions(self) -> list[int]:
        enough = 3 * self.input_digits + (0 if len(self.x) > LARGE else 100)
        levels = [FLOAT_DIGITS, 40]
        while levels[-1] < min(enough, 3000):
            levels.append(3 * levels[-1])
        return levels

    def optima(self) -> Iterator[tuple[Ray, Shares | None]]:
        """Rays, each with a stationary dual close to it; or with None, if it is stationary."""
        for digits in self.precisions():
            u = self._minimise(digits)
            if u is None:
                continue
            if exact := self._recognise(u, digits):
                yield exact, None
                return
            ray = self._ray([_significant(x, digits) for x in u])
            if dual := self._repair(ray, digits):
                yield ray, dual

    def _ray(self, u: list[Fraction]) -> Ray:
        return Ray({p: x for p, x in zip(self.parts, u, strict=True) if x != 1}, self.face.d)

    def _minimise(self, digits: int) -> list[Fraction] | None:
        """The weights u, starting from the last ones."""
        bits = 4 * (digits + 2 * self.input_digits) + 64
        size = self.x.size * len(self.w) * bits // 64  # FLINT multiplies whole words
        with working_precision(bits), np.errstate(all="ignore"):
            w = apart(lambda: self._newton(digits), size if digits > FLOAT_DIGITS else 0)
            if w is None:
                return None
            self.w = w
            return [_fraction(_ball(x).exp()) for x in w]

    def _newton(self, digits: int) -> list[Fraction] | None:
        if not self.parts:
            return []
        precise = digits > FLOAT_DIGITS
        number, sizes = _ball if precise else float, np.bincount(self.term_of)
        try:
            w, weights, b = (np.array([*map(number, x)]) for x in (self.w, self.weights, self.b))
            matrix = self.x.astype(w.dtype)
            risk = Smoothed([LOG_SUM_EXP] * len(sizes), sizes, weights, matrix, 0, -b)
            w, done = risk.minimise(w, 100 + 10 * self.input_digits * precise, digits)
        except (ArithmeticError, np.linalg.LinAlgError):
            return None
        return [_fraction(arb(x)) for x in w] if done else None

    def _recognise(self, u: list[Fraction], digits: int) -> Ray | None:
        """The rational optimum that `u` approximates, if there is one."""
        guesses = []
        for x in u:
            small = min(x, 1 / x)
            bound = 10 ** (digits // 2 - 1)
            guess = small.limit_denominator(bound * floor(1 / small))
            if abs(guess - small) * 10 ** (digits - 1) > small:
                return None
            guesses.append(guess if x < 1 else 1 / guess)
        ray = self._ray(guesses)
        return None if unknowns(expectation(self.risk, self.softmaxes(ray), Meter())) else ray

    def _repair(self, ray: Ray, digits: int) -> Shares | None:
        """Round the softmaxes, then move mass between large options until they are stationary."""
        fitted = self.softmaxes(ray)
        rarest = max(sum(row) // min(filter(None, row)) for row in fitted)
        scale = 10 ** (digits + 1 + floor(log10(rarest)))
        rows: list[list[Any]] = []
        for row in fitted:
            total = sum(row)
            shares = [mass * scale // total for mass in row]
            shares[row.index(max(row))] += scale - sum(shares)
            rows.append(shares)
        places = [(k, j) for k, row in enumerate(rows) for j, share in enumerate(row) if share]
        gap = [[x] for x in self._gap([rows[k][j] for k, j in places], scale)]

        logs = [log(a.numerator) - log(a.denominator) for a in self.weights]
        heavy = np.argsort([-logs[k] - log(rows[k][j]) for k, j in places], kind="stable")
        heaviest = heavy[np.unique(self.term_of[heavy], return_index=True)[1]]
        moves = (self.x - self.x[heaviest][self.term_of])[heavy]
        basis = independent_rows(moves)
        amounts = solve(moves[basis].T.tolist(), gap) if basis else []
        for option, (amount,) in zip(heavy[basis], amounts, strict=True):
            k, j = places[option]
            rows[k][j] += amount * scale / self.weights[k]
            rows[k][places[heaviest[k]][1]] -= amount * scale / self.weights[k]
        if any(rows[k][j] <= 0 for k, j in places):
            return None
        return [primitive(row) for row in rows]

    def _gap(self, shares: list[int], scale: int) -> list[Fraction]:
        """b − Σ α_k E[a_k], where the kept options have these shares of `scale`."""
        weights, common = Meter().integers(self.weights)
        masses = np.array(weights, dtype=object)[self.term_of] * np.array(shares, dtype=object)
        gap = []
        for wanted, column in zip(self.b, self.x.T, strict=True):
            used = np.flatnonzero(column)
            reached = masses[used] @ column[used].astype(object)
            gap.append(wanted - Fraction(reached, common * scale))
        return gap

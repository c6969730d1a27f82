"""An oracle in floating point: SciPy finds the minimisers of a risk, and what they all predict.

A risk is a list of terms (weight, options); an option is a vector over parts, with an offset.
"""

import numpy as np
from scipy.optimize import linprog, minimize
from scipy.special import logsumexp, softmax


def vectors(Y):
    parts = sorted({part for held in Y.values() for part in held})
    return {y: np.array([float(part in held) for part in parts]) for y, held in Y.items()}


def verdict_over(v, bayes, rows, bounds):
    """The verdict on the polyhedron rows · x ≤ bounds, whose first coordinates are w."""
    rows = np.array(rows)

    def lead(z, rivals):
        """The most by which z can beat all of `rivals` while it wins, up to 1."""
        extra = np.zeros((len(v), rows.shape[1] + 1))
        for row, y in zip(extra, v, strict=True):
            row[: len(v[y])], row[-1] = v[y] - v[z], y in rivals
        matrix = np.vstack([np.pad(rows, ((0, 0), (0, 1))), extra])
        box = [(None, None)] * rows.shape[1] + [(0, 1)]
        found = linprog([0] * rows.shape[1] + [-1], matrix, [*bounds, *[0] * len(v)], bounds=box)
        assert found.status in (0, 2), found.message
        return -found.fun if found.status == 0 else -1

    most = max((lead(z, bayes) for z in v if z not in bayes), default=-1)
    return "inconsistent" if most > 1e-5 else "tie" if most > -0.5 else "consistent"


def by_lp(v, bayes, terms):
    """The verdict and least risk of Σ weight · max(⟨w, a⟩ + c), from its epigraph."""
    unit = np.eye(len(terms))
    rows = [[*a, *-unit[k]] for k, (_, options) in enumerate(terms) for a, _ in options]
    bounds = [-float(c) for _, options in terms for _, c in options]
    goal = [0] * (len(rows[0]) - len(terms)) + [float(weight) for weight, _ in terms]
    found = linprog(goal, rows, bounds, bounds=(None, None))
    if found.status in (2, 3):
        return "unbounded", None
    return verdict_over(v, bayes, [*rows, goal], [*bounds, found.fun + 1e-11]), found.fun


def minimiser(terms):
    """Of Σ weight · log Σ exp⟨w, a⟩."""
    arrays = [(float(weight), np.array([a for a, _ in options])) for weight, options in terms]

    def risk(w):
        value = sum(weight * logsumexp(a @ w) for weight, a in arrays)
        return value, sum(weight * softmax(a @ w) @ a for weight, a in arrays)

    start = np.zeros(arrays[0][1].shape[1])
    return minimize(risk, start, jac=True, method="BFGS", options={"gtol": 1e-10}).x


def by_descent(v, bayes, terms):
    """The verdict over all minimisers, which agree on each difference of a term's options."""
    w = minimiser(terms)
    rows = [s * (a - options[0][0]) for _, options in terms for a, _ in options for s in (1, -1)]
    return verdict_over(v, bayes, rows, [row @ w + 1e-9 for row in rows])

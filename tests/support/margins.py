"""Random problems with a margin loss, and what SciPy makes of them."""

import numpy as np
from scipy.optimize import nnls

from support import brute
from support.optimise import by_lp, vectors, verdict_over

LOSSES = ("hinge", "weston-watkins", "sparsemap")
SPACES = [
    ("multiclass", 2),
    ("multiclass", 4),
    ("multilabel", 2),
    ("bio", 2),
    ("bio-bigram", 2),
    ("bioes", 2),
    ("multi-root", 2),
    ("single-root", 3),
    ("bracketing", 4),
    ("permutation", 3),
]


def project(v, w):
    """The nearest point of the hull, by least squares with a heavy row for Σ λ = 1."""
    corners = np.array(list(v.values())).T
    return corners @ nnls(np.vstack([corners, np.full(len(v), 1e5)]), [*w, 1e5])[0]


def sparsemap_risk(v, p, w):
    m = project(v, w)
    return sum(float(x) * (w @ (m - v[y]) + (v[y] @ v[y] - m @ m) / 2) for y, x in p.items())


def oracle(Y, p, loss, target, cost):
    v, p, bayes = vectors(Y), brute.normalise(p), brute.bayes(Y, p, target, cost)
    if loss == "sparsemap":  # w projects onto μ just if ⟨w − μ, z − μ⟩ ≤ 0 for all z
        mu = sum(float(x) * v[y] for y, x in p.items())
        rows = [v[z] - mu for z in v]
        verdict = verdict_over(v, bayes, rows, [row @ mu + 1e-11 for row in rows])
        return verdict, sparsemap_risk(v, p, mu)
    if loss == "hinge":
        prices = {y: brute.expected_costs(Y, {y: 1}, target, cost) for y in p}
        return by_lp(v, bayes, [(p[y], [(v[z] - v[y], prices[y][z]) for z in v]) for y in p])
    terms = [(p[y], [(0 * v[y], 0), (v[z] - v[y], 1)]) for y in p for z in v if z != y]
    return by_lp(v, bayes, terms)


def draw(rng, Y):
    """Small counts, so that most problems are degenerate."""
    support = rng.sample(sorted(Y), rng.randint(1, len(Y)))
    return {y: rng.randint(1, rng.choice([1, 3, 9])) for y in support}

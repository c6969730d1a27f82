"""Random losses from all the atoms. SciPy minimises them as they were drawn, sharing no code."""

import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp

import exactsp
from support.atoms import ATOMS

SINGLE = ("exp", "square", "abs")
OUTER = {"exp": np.exp, "exp of max": np.exp, "square": np.square, "squared hinge": np.square}
BOX = 40


class Drawn:
    """A loss, a link and a cost. A form is (coefficients, constant, the argument of a log)."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.size, self.classes = rng.randint(1, 3), "abcd"[: rng.randint(2, 4)]
        self.counts = {y: rng.choice([0, *range(1, 12)]) for y in self.classes}
        self.counts["a"] += 1
        self.terms = {y: [self.term() for _ in range(rng.randint(1, 3))] for y in self.classes}
        self.scores = {z: self.form() for z in self.classes}
        self.limits = [self.form()[0] for _ in range(rng.choice([0, 0, 1, 2]))]  # each ≤ 1

    def form(self):
        rng = self.rng
        a = [Fraction(rng.randint(-4, 4), rng.choice([1, 1, 2, 3])) for _ in range(self.size)]
        return a, Fraction(rng.randint(-6, 6), 4), rng.choice([1, 1, 1, 1, 2, Fraction(2, 3)])

    def term(self):
        atom = self.rng.choice(list(ATOMS))
        options = [self.form() for _ in range(1 if atom in SINGLE else self.rng.randint(2, 3))]
        return Fraction(self.rng.randint(1, 4), 2), atom, options

    def check(self):
        def affine(w, a, constant=0, factor=1):
            return sum(x * w.free(i) for i, x in enumerate(a)) + constant + exactsp.log(factor)

        @exactsp.loss(
            score=lambda w, z: affine(w, *self.scores[z[1]]),
            subject_to=lambda w: [affine(w, a) <= 1 for a in self.limits],
        )
        def drawn(w, y):
            terms = self.terms[y[1]]
            return sum(x * ATOMS[f]([affine(w, *t) for t in ts]) for x, f, ts in terms)

        space = exactsp.space("multiclass", labels=list(self.classes))
        return exactsp.check(space.counts(self.counts), drawn)

    def value(self, form, v):
        a, constant, factor = form
        return np.array(a, dtype=float) @ v[: self.size] + float(constant) + np.log(float(factor))

    def least(self, conditions=(), box=BOX):
        """The least risk within a box, with one more variable above the options of each kink."""
        total = sum(self.counts.values())
        terms = [
            (float(x) * n / total, atom, options)
            for y, n in self.counts.items()
            for x, atom, options in self.terms[y]
            if n
        ]
        limits = [lambda v, a=a: 1 - self.value((a, 0, 1), v) for a in self.limits]
        for k, (_, atom, options) in enumerate(terms, self.size):
            for t in () if atom == "log-sum-exp" else options:
                for sign in (1, -1) if atom in ("abs", "square") else (1,):
                    limits.append(lambda v, k=k, t=t, s=sign: v[k] - s * self.value(t, v))

        def risk(v):
            total = 0
            for top, (x, atom, options) in zip(v[self.size :], terms, strict=True):
                if atom == "log-sum-exp":
                    top = logsumexp([self.value(t, v) for t in options])
                total += x * OUTER.get(atom, float)(top)
            return total

        constraints = [{"type": "ineq", "fun": f} for f in (*limits, *conditions)]
        found = minimize(
            risk,
            np.zeros(self.size + len(terms)),
            method="SLSQP",
            bounds=[(-box, box)] * self.size + [(None, None)] * len(terms),
            constraints=constraints,
            options={"ftol": 1e-13, "maxiter": 500},
        )
        feasible = all(c["fun"](found.x) > -1e-7 for c in constraints)
        return (found.fun if feasible else np.inf), found.x


def agrees(seed):
    """The verdict, once SciPy has failed to contradict it."""
    drawn = Drawn(seed)
    try:
        theorem = drawn.check()
    except exactsp.Undecided:
        return "undecided"
    except exactsp.InputError as error:
        assert "unbounded" in str(error)
        assert drawn.least(box=10 * BOX)[0] < drawn.least()[0] - 1e-3, seed
        return "unbounded"
    least, w = drawn.least()
    low, high = theorem.kernel.outcome.risk_bounds or (theorem.risk, theorem.risk)
    if low is not None:
        assert float(low) - 1e-6 < least < float(high) + 1e-2, seed
    scores = {z: drawn.value(form, w) for z, form in drawn.scores.items()}
    lead = max(scores[y] for y in theorem.bayes) - max(scores.values())
    if theorem.verdict != "inconsistent":
        assert lead > -1e-3, seed
        return theorem.verdict

    def ahead(z):
        own = drawn.scores[z]
        return [
            lambda v, y=y: drawn.value(own, v) - drawn.value(drawn.scores[y], v) - 1e-7
            for y in theorem.bayes
        ]

    others = [z for z in drawn.classes if z not in theorem.bayes]
    assert lead < -1e-6 or min(drawn.least(ahead(z))[0] for z in others) < least + 1e-2, seed
    return theorem.verdict


@pytest.mark.parametrize("seeds", [20, pytest.param(500, marks=pytest.mark.slow)])
def test_verdicts_agree_with_scipy_and_few_are_undecided(seeds):
    verdicts = Counter(map(agrees, range(seeds)))
    assert verdicts["undecided"] < 0.02 * (seeds - verdicts["unbounded"])
    assert min(verdicts["consistent"], verdicts["inconsistent"]) > seeds // 5

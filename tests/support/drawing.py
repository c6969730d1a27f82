"""Random losses."""

import random
from fractions import Fraction
from itertools import product
from math import log

import numpy as np
from scipy.optimize import linprog, minimize

import exactsp
from support.atoms import ATOMS

HALF = Fraction(1, 2)
KINKED = ("max", "abs")
OUTER = {  # a function of the top, and its derivative
    "max": (float, lambda x: 1),
    "abs": (float, lambda x: 1),
    "exp": (np.exp, np.exp),
    "exp of max": (np.exp, np.exp),
    "square": (np.square, lambda x: 2 * x),
    "squared hinge": (np.square, lambda x: 2 * x),
}
BOX, STEPS = 25, 150


class Drawn:
    """A form is a vector: its coefficients, then those of 1 and of log 2."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.classes = "abc"[: rng.choice([2, 2, 3])]
        self.size = n = len(self.classes)
        *self.u, self.one, self.log_2 = np.eye(n + 2, dtype=int).astype(object)
        self.scores = dict(zip(self.classes, self.u, strict=True))
        self.costs = {z: [int(y != z) for y in self.classes] for z in self.classes}
        self.limits, self.levels, self.given = [], [], None  # forms ≤ 0, forms = 0, and a condition
        self.atoms = KINKED if rng.random() < 0.35 else list(ATOMS)
        shapes = [self.pairwise, self.one_vs_all, self.sum_zero, self.pooled, self.wild]
        self.terms = rng.choice(shapes)()
        for _ in range(rng.choice([0, 1, 1, 2, 2, 3])):
            self.disturb()
        self.kinked = all(atom in KINKED for terms in self.terms for _, atom, _ in terms)

    def margin(self):
        """A convex function of one form, as a list of terms."""
        rng, parts = self.rng, []
        for _ in range(rng.choice([1, 1, 1, 2])):
            offset = rng.choice([1, 1, 1, HALF, 2, 0, -1]) * rng.choice(
                [self.one] * 5 + [self.log_2]
            )
            parts.append((rng.choice([1, 1, 2, HALF]), rng.choice(self.atoms), offset))
        floor = 0 * self.one
        single = ("exp", "square", "abs", "squared hinge")
        return lambda t: [(x, f, [t + c] if f in single else [t + c, floor]) for x, f, c in parts]

    def over_rivals(self, f):
        n = range(self.size)
        return [[term for z in n if z != y for term in f(y, z)] for y in n]

    def pairwise(self):
        f = self.margin()
        return self.over_rivals(lambda y, z: f(self.u[z] - self.u[y]))

    def one_vs_all(self):
        f = self.margin()
        rivals = self.over_rivals(lambda y, z: f(self.u[z]))
        return [f(-u) + terms for u, terms in zip(self.u, rivals, strict=True)]

    def sum_zero(self):
        f = self.margin()
        self.levels.append(sum(self.u))
        return self.over_rivals(lambda y, z: f(self.u[z]))

    def pooled(self):
        several = ("max", "log-sum-exp", "log-sum-exp", "exp of max", "squared hinge")
        atom = self.rng.choice([atom for atom in several if atom in self.atoms])
        gap = self.rng.choice([0, 1, 1]) * self.one
        return [[(1, atom, [v - u + (v is not u) * gap for v in self.u])] for u in self.u]

    def wild(self):
        return [self.margin()(self.form()) for _ in self.classes]

    def form(self):
        return sum(self.rng.randint(-2, 2) * x for x in (*self.u, self.one))

    def disturb(self):
        rng, n = self.rng, self.size
        y, z = rng.randrange(n), rng.choice(self.classes)
        match rng.choice(["weight", "term", "link", "limit", "cost", "output", "given", "both"]):
            case "weight":
                self.terms[y] = [(2 * x, f, ts) for x, f, ts in self.terms[y]]
            case "term":
                self.terms[y] = self.terms[y] + self.margin()(self.form())
            case "link":
                shift = rng.choice([self.one * HALF, self.log_2, self.u[y], -self.u[y]])
                self.scores[z] = self.scores[z] + shift
            case "limit":
                reach = rng.choice([0 * self.one, self.one, self.log_2])
                self.limits += [u - reach for u in rng.choice([self.u, [self.u[y]], [-self.u[y]]])]
            case "cost":
                self.costs[z][y] += rng.choice([1, HALF, -HALF])
            case "output":
                self.scores["?"] = (
                    sum(self.u) * Fraction(1, n) + rng.choice([0, HALF, -1]) * self.one
                )
                self.costs["?"] = [rng.choice([HALF, HALF, Fraction(1, 3), 1])] * n
            case "given":
                least = rng.choice([Fraction(1, 3), HALF, Fraction(2, 3)])
                self.given = rng.choice(
                    ["majority", "full-support", (y, least, rng.random() < 0.5)]
                )
            case "both":  # a class weighs more, in the loss and in the cost
                self.terms[y] = [(2 * x, f, ts) for x, f, ts in self.terms[y]]
                for row in self.costs.values():
                    row[y] *= 2

    def question(self):
        def affine(w, t):
            scores = sum(x * w.free(i) for i, x in enumerate(t[:-2]))
            return scores + t[-2] + t[-1] * exactsp.log(2)

        @exactsp.loss(
            score=lambda w, z: affine(w, self.scores[z]),
            subject_to=lambda w: (
                [affine(w, t) <= 0 for t in self.limits] + [affine(w, t) == 0 for t in self.levels]
            ),
        )
        def drawn(w, y):
            terms = self.terms[self.classes.index(y[1])]
            return sum(x * ATOMS[f]([affine(w, t) for t in ts]) for x, f, ts in terms)

        def condition(p):
            y, least, strict = self.given
            return [p[self.classes[y]] > least if strict else p[self.classes[y]] >= least]

        target = exactsp.target(lambda y, z: self.costs[z][self.classes.index(y[1])], self.scores)
        given = condition if isinstance(self.given, tuple) else self.given
        return exactsp.space("multiclass", labels=list(self.classes)), drawn, target, given

    def allows(self, counts):
        if isinstance(self.given, tuple):
            y, least, strict = self.given
            return counts[y] > least * sum(counts) or (
                counts[y] == least * sum(counts) and not strict
            )
        holds = {None: True, "majority": 2 * max(counts) > sum(counts), "full-support": all(counts)}
        return holds[self.given]

    def grid(self, total):
        """It includes the faces of the simplex."""
        points = product(range(total + 1), repeat=self.size)
        return [counts for counts in points if sum(counts) == total and self.allows(counts)]

    def regrets(self, counts):
        costs = {z: Fraction(np.dot(row, counts)) / sum(counts) for z, row in self.costs.items()}
        return {z: cost - min(costs.values()) for z, cost in costs.items()}

    def floats(self, forms):
        """Rows that multiply (w, 1)."""
        rows = np.array(forms, dtype=float).reshape(-1, self.size + 2)
        return np.column_stack([rows[:, :-2], rows[:, -2] + log(2) * rows[:, -1]])

    def weighted(self, counts):
        return [
            (float(x * n / sum(counts)), f, self.floats(ts + [-ts[0]] * (f in ("abs", "square"))))
            for n, terms in zip(counts, self.terms, strict=True)
            for x, f, ts in terms
            if n
        ]

    def risk(self, counts, w):
        total = 0
        for x, f, rows in self.weighted(counts):
            t = rows @ [*w, 1]
            top = max(t.max(), 0) if f == "squared hinge" else t.max()
            total += x * (np.logaddexp.reduce(t) if f == "log-sum-exp" else OUTER[f][0](top))
        return total

    def least(self, counts, more=()):
        """The least risk where `more` are at most 0, with a variable for the top of each term."""
        terms, n = self.weighted(counts), self.size
        walls = self.floats([*self.limits, *self.levels, *(-t for t in self.levels), *more])
        blocks = [(walls, np.zeros(len(terms)))]
        unit = np.eye(len(terms))
        blocks += [(t, -unit[k]) for k, (_, f, t) in enumerate(terms) if f != "log-sum-exp"]
        a = np.vstack([np.hstack([t[:, :-1], np.tile(top, (len(t), 1))]) for t, top in blocks])
        b = np.concatenate([-t[:, -1] for t, _ in blocks])
        box = [(-BOX, BOX)] * n + [(None, None)] * len(terms)
        goal = [0] * n + [x * self.kinked for x, _, _ in terms]
        found = linprog(goal, a, b, bounds=box)
        if found.status == 2:
            return np.inf
        if self.kinked:
            return found.fun

        def risk(v):
            value, gradient = 0, np.zeros(len(v))
            for k, (x, f, rows) in enumerate(terms, n):
                if f == "log-sum-exp":
                    t = rows @ [*v[:n], 1]
                    value += x * np.logaddexp.reduce(t)
                    gradient[:n] += x * np.exp(t - np.logaddexp.reduce(t)) @ rows[:, :-1]
                else:
                    value += x * OUTER[f][0](min(v[k], 100))
                    gradient[k] = x * OUTER[f][1](min(v[k], 100))
            return value, gradient

        inside = {"type": "ineq", "fun": lambda v: b - a @ v + 1e-10, "jac": lambda v: -a}
        options = {"ftol": 1e-13, "maxiter": 300}
        start = np.zeros(len(box))
        v = minimize(risk, start, jac=True, bounds=box, constraints=inside, options=options).x
        return self.risk(counts, v[:n]) if (a @ v - b).max(initial=0) < 1e-6 else np.inf

    def first(self, z, beaten=()):
        """z scores most, and clearly more than some others."""
        own = self.scores[z]
        return [
            t - own + (x in beaten) * Fraction(1, 20) * self.one for x, t in self.scores.items()
        ]


def value(form, point):
    return sum(float(x) * (point[key] if key != 1 else 1) for key, x in form.items())

"""Random losses, proved for every distribution and then minimised by SciPy, sharing no code.

Losses drawn from nothing are almost never consistent, so most start from a classical shape, with
random atoms, and are then disturbed.
"""

import random
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import product
from math import log

import brute
import numpy as np
import pytest
from optimise import vectors
from scipy.optimize import linprog, minimize
from test_convex_random import ATOMS

import exactsp
from exactsp.api.setting import make_setting
from exactsp.kernel.base import Meter
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.losses import LOSSES
from exactsp.prove import instance
from exactsp.prove.descent import bound
from exactsp.prove.descent.attempt import Attempt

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
FEW, MANY = range(70, 80), range(150)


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


def setting_of(drawn):
    space, loss, target, given = drawn.question()
    return make_setting(space.kernel, loss, target, "map", None, given)


def distribution(setting, counts):
    return Distribution(dict(zip(setting.space.structures, counts, strict=True)))


@cache
def proved(seed):
    """The verdict for every distribution, if descent proves one."""
    drawn = Drawn(seed)
    try:
        attempt = Attempt(setting := setting_of(drawn))
    except exactsp.InputError as error:  # a drawn loss may leave a score untrained
        assert "does not depend" in str(error)
        return None
    for _ in range(STEPS):
        if not attempt.finished:
            attempt.step()
    if attempt.theorem:
        return attempt.theorem.verdict
    near = [p for p in attempt.suspects if setting.given.holds(p, Meter())]
    for p in (
        [*(distribution(setting, x) for x in drawn.grid(6)), *near] if attempt.no_worse else ()
    ):
        with suppress(exactsp.Undecided):
            if (tie := instance.prove(setting, p)).verdict == "tie":
                return attempt.with_witness(tie).verdict
    return None


def confirm(seed, verdict, total):
    drawn = Drawn(seed)
    setting = setting_of(drawn)
    for counts in drawn.grid(total):
        with suppress(exactsp.Undecided):
            found = instance.verdict(setting, distribution(setting, counts))
            assert found in ("consistent", verdict), (seed, counts)
        regrets, least = drawn.regrets(counts), drawn.least(counts)
        bayes = [z for z, regret in regrets.items() if not regret]
        for z in regrets.keys() - bayes:
            wrong = drawn.least(counts, drawn.first(z, bayes if verdict == "tie" else ()))
            assert wrong > least + 1e-7, (seed, counts, z)


def confirm_bound(seed):
    """The power of the bound and whether it is sharp, once SciPy has failed to contradict it."""
    drawn, rng = Drawn(seed), random.Random(seed)
    try:
        theorem = bound.prove(setting_of(drawn))
    except exactsp.Undecided:
        return None
    constant, power, sharp = theorem.claim.bound
    for counts in rng.sample(drawn.grid(23), 3):
        regrets, least = drawn.regrets(counts), drawn.least(counts)
        for z, regret in regrets.items():  # at the w of least risk, so at all that predict z
            if regret:
                excess = drawn.least(counts, drawn.first(z)) - least
                assert excess > constant * regret**power - 1e-6, (seed, counts, z)
    if sharp:
        example = exactsp.Theorem(theorem).certificate["evidence"]["sharp"]
        counts = [Fraction(example["distribution"].get(y, 0)) for y in drawn.classes]
        z = example["predicted"]
        excess = drawn.least(counts, drawn.first(z)) - drawn.least(counts)
        assert excess / drawn.regrets(counts)[z] == pytest.approx(constant, abs=1e-6), seed
    return power, sharp


@pytest.mark.parametrize(
    ("seeds", "total"), [(FEW, 3), pytest.param(MANY, 4, marks=pytest.mark.slow)]
)
def test_what_is_proved_holds_on_a_grid(seeds, total):
    for seed in filter(proved, seeds):
        confirm(seed, proved(seed), total)
    verdicts = Counter(map(proved, seeds))
    assert verdicts[None] > len(seeds) / 2
    assert verdicts["consistent"] >= len(seeds) / 6
    assert verdicts["tie"] >= len(seeds) / 20


@pytest.mark.parametrize("seeds", [FEW, pytest.param(MANY, marks=pytest.mark.slow)])
def test_bounds_hold_and_sharp_ones_are_met(seeds):
    kinds = Counter(confirm_bound(seed) for seed in seeds if proved(seed) == "consistent")
    assert min(kinds[1, True], kinds[2, False]) >= len(seeds) / 30


@pytest.mark.slow
def test_the_brute_force_would_notice_a_false_theorem():
    unproved = [Drawn(seed) for seed in FEW if not proved(seed)]
    noticed = sum(
        any(
            drawn.least(counts, drawn.first(z)) < drawn.least(counts) + 1e-7
            for counts in drawn.grid(7)
            for z, regret in drawn.regrets(counts).items()
            if regret
        )
        for drawn in unproved
    )
    assert noticed > len(unproved) / 2


def projection_value(rows, w):
    """The greatest ⟨w, m⟩ − ‖m‖²/2 over the hull of the rows."""

    def negated(q):
        m = q @ rows
        return m @ m / 2 - w @ m, rows @ (m - w)

    simplex = {"type": "eq", "fun": lambda q: q.sum() - 1, "jac": np.ones_like}
    start, box = np.ones(len(rows)) / len(rows), [(0, 1)] * len(rows)
    options = {"ftol": 1e-14}
    found = minimize(negated, start, jac=True, bounds=box, constraints=simplex, options=options)
    return -found.fun, found.x @ rows


def defined(name, Y, w, y, target):
    """A built-in loss, from its definition. The entries of w follow the sorted parts."""
    v, parts = vectors(Y), sorted({part for held in Y.values() for part in held})
    s = {z: w @ v[z] for z in Y}
    lse, rivals = np.logaddexp.reduce, [s[z] - s[y] for z in Y if z != y]
    if name == "separable":
        slots = [set(column) for column in zip(*Y.values(), strict=True)]
        return sum(lse([w[parts.index(part)] for part in slot]) for slot in slots) - s[y]
    if name == "sparsemap":
        return projection_value(np.array([*v.values()]), w)[0] + v[y] @ v[y] / 2 - s[y]
    costs = brute.expected_costs(Y, {y: 1}, target)
    return {
        "nll": lse([0, *rivals]),
        "one-vs-all": np.logaddexp(0, [*s.values()]).sum() - s[y],
        "one-vs-each": np.logaddexp(0, rivals).sum(),
        "hinge": max(costs[z] + s[z] for z in Y) - s[y],
        "weston-watkins": sum(max(0, 1 + t) for t in rivals),
    }[name]


def value(form, point):
    return sum(float(x) * (point[key] if key != 1 else 1) for key, x in form.items())


@pytest.mark.parametrize("name", [name for name, loss in LOSSES.items() if loss.expands])
@pytest.mark.parametrize("shape", [("multiclass", 3), ("bio", 2), ("single-root", 3)], ids=str)
def test_a_built_in_loss_expands_to_its_definition(name, shape):
    Y, space = brute.space(*shape), exactsp.space(*shape).kernel
    parts, rng = sorted({part for held in Y.values() for part in held}), np.random.default_rng(0)
    setting = make_setting(space, name, "hamming", "map")
    expansion = setting.loss.expansion(setting.target, Meter())
    w = rng.normal(size=len(parts))
    point = dict(zip(parts, w, strict=True))
    if expansion.inner:  # they are least at the projection, and follow the order of the scores
        m = dict(zip(parts, projection_value(np.array([*vectors(Y).values()]), w)[1], strict=True))
        order = dict.fromkeys(part for score in expansion.scores.values() for part in score)
        point |= {inner: m[part] for inner, part in zip(expansion.inner, order, strict=True)}
    atoms = {"max": max, "log-sum-exp": np.logaddexp.reduce, "square": lambda t: t[0] ** 2}
    terms = [atoms[f.name]([value(t, point) for t in ts]) for _, f, ts in expansion.terms]
    for y, (weights, rest) in expansion.gold.items():
        total = value(rest, point) + sum(x * terms[k] for k, x in weights.items())
        assert total == pytest.approx(defined(name, Y, w, space.spell(y), "hamming"), abs=1e-6)
        assert value(expansion.scores[y], point) == pytest.approx(w @ vectors(Y)[space.spell(y)])


@pytest.mark.parametrize(
    ("name", "shape", "target"),
    [
        ("sparsemap", ("multiclass", 2), "zero-one"),
        *(
            pytest.param(*row, marks=pytest.mark.slow)
            for row in [
                ("sparsemap", ("multiclass", 3), "zero-one"),
                ("sparsemap", ("multi-root", 2), "hamming"),
                ("separable", ("multi-root", 2), "hamming"),
                ("nll", ("multiclass", 3), "zero-one"),
                ("one-vs-all", ("multiclass", 3), "zero-one"),
            ]
        ),
    ],
    ids=str,
)
def test_the_bound_of_a_built_in_loss_holds_at_random_points(name, shape, target):
    Y, rng = brute.space(*shape), np.random.default_rng(0)
    v = vectors(Y)
    setting = make_setting(exactsp.space(*shape).kernel, name, target, "map")
    constant, power, _ = bound.prove(setting).claim.bound
    ratios = []
    for _ in range(4):
        p = dict(zip(Y, rng.multinomial(29, rng.dirichlet([1] * len(Y))) / 29, strict=True))
        mu, costs = sum(p[y] * v[y] for y in Y), brute.expected_costs(Y, p, target)

        def risk(w, p=p):
            return sum(p[y] * defined(name, Y, w, y, target) for y in Y)

        best = mu if name == "sparsemap" else minimize(risk, 0 * mu).x
        for scale in rng.uniform(0, 1, size=15):
            w = scale * best + rng.normal(size=len(mu)) * (1 - scale) / 2
            if regret := costs[max(Y, key=lambda z, w=w: w @ v[z])] - min(costs.values()):
                ratios.append((risk(w) - risk(best)) / regret**power)
    assert constant - 1e-6 < min(ratios) < 4 * constant

"""Random losses, proved for every distribution and then minimised by SciPy, sharing no code.

Losses drawn from nothing are almost never consistent, so most start from a classical shape, with
random atoms, and are then disturbed.
"""

import random
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import count

import numpy as np
import pytest
from scipy.optimize import minimize

import exactsp
from exactsp.api.setting import make_setting
from exactsp.kernel.base import Meter
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.losses import LOSSES
from exactsp.prove import every, instance
from exactsp.prove.descent import bound
from exactsp.prove.descent.model import DescentModel, giving_up
from exactsp.prove.descent.search import OpenCase, evidence
from exactsp.prove.search.candidates import near
from exactsp.prove.search.judge import Judge
from support import brute
from support.drawing import STEPS, Drawn, value
from support.optimise import vectors

FEW, MANY = range(70, 80), range(150)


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
        setting = setting_of(drawn)
    except exactsp.InputError as error:  # a drawn loss may leave a score untrained
        assert "does not depend" in str(error)
        return None
    steps = count()

    def turn(work):
        if next(steps) > STEPS:
            raise exactsp.Undecided("it takes too long for a test")

    try:
        with giving_up():
            model = DescentModel(setting, turn=turn)
            try:
                return every.accept(setting, "all", evidence(model, tie=False)).verdict
            except OpenCase as error:
                suspects = map(Judge(setting).distribution, near(error.p))
            no_worse = evidence(model, tie=True)
    except exactsp.Undecided:
        return None
    given = [p for p in suspects if setting.given.holds(p, Meter())]
    for p in [*(distribution(setting, x) for x in drawn.grid(6)), *given]:
        with suppress(exactsp.Undecided):
            if (tie := instance.prove(setting, p)).verdict == "tie":
                return every.with_witness(no_worse, tie).verdict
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

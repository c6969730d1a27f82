"""Random formulas, whose verdicts must agree with a fine grid in NumPy."""

from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

import exactsp

EXACT = SimpleNamespace(
    log=exactsp.log, exp=exactsp.exp, most=exactsp.maximum, number=lambda *x: Fraction(*x)
)
FLOATS = SimpleNamespace(log=np.log, exp=np.exp, most=np.maximum, number=lambda a, b: a / b)
# Each is bounded below, for probabilities x and y.
SHAPES = [
    lambda m, x, y, a: -((1 - x) ** 2) * m.log(x),
    lambda m, x, y, a: x * (x - a) ** 2 * 8,
    lambda m, x, y, a: x * m.log(x),
    lambda m, x, y, a: -(x**a),
    lambda m, x, y, a: (x - a) * (y - a),
    lambda m, x, y, a: -x / (a + x + y),
    lambda m, x, y, a: m.exp(-4 * (x - a) ** 2),
    lambda m, x, y, a: -m.most(x, a),
    lambda m, x, y, a: m.most(x - y, a - x),
    lambda m, x, y, a: m.log(a + x * y),
]
SPACES = [("multiclass", 2, 4000), ("multiclass", 3, 240), ("multilabel", 2, 240), ("bio", 2, 48)]
NEAR_A_FACE, CLEAR = 1e-13, 1 / 100


def simplex(size, steps):
    rows = [(*x, steps - sum(x)) for x in product(range(steps + 1), repeat=size - 1)]
    counts = np.array([row for row in rows if row[-1] >= 0]).clip(NEAR_A_FACE)
    return counts / counts.sum(axis=1, keepdims=True)


def grid(structures, steps):
    """For each slot and value, its probability at every point."""
    values = [sorted(set(column)) for column in zip(*map(str.split, structures), strict=True)]
    simplices = [simplex(len(row), steps) for row in values]
    picks = np.indices([len(x) for x in simplices]).reshape(len(values), -1)
    return {
        (slot, value): simplices[slot][picks[slot], j]
        for slot, row in enumerate(values)
        for j, value in enumerate(row)
    }


def draw_loss(random, structures, parts):
    terms = {
        y: [
            (random.choice(SHAPES), *random.choices(parts, k=2), random.randint(1, 7))
            for _ in range(random.randint(2, 4))
        ]
        for y in structures
    }
    return lambda m, q, y: sum(f(m, q[x], q[z], m.number(a, 8)) for f, x, z, a in terms[y])


def compare(seed):
    random = Random(seed)
    name, size, steps = SPACES[seed % len(SPACES)]
    space, target = exactsp.space(name, size), random.choice(["zero-one", "hamming"])
    q = grid(space.structures, steps)
    loss = draw_loss(random, space.structures, list(q))
    counts = {y: random.randint(1, 9) for y in space.structures}

    def cost(y, z):
        wrong = sum(a != b for a, b in zip(y.split(), z.split(), strict=True))
        return wrong if target == "hamming" else min(wrong, 1)

    costs = {z: sum(n * cost(y, z) for y, n in counts.items()) for z in counts}
    risk = sum(n * loss(FLOATS, q, y) for y, n in counts.items()) / sum(counts.values())
    scores = {z: sum(np.log(q[part]) for part in enumerate(z.split())) for z in counts}
    top = np.max(list(scores.values()), axis=0)
    lows = {z: risk[score >= top - 1e-12].min() for z, score in scores.items()}
    right = min(low for z, low in lows.items() if costs[z] == min(costs.values()))
    wrong = min([low for z, low in lows.items() if costs[z] > min(costs.values())], default=np.inf)

    def own(w, y):
        rows = enumerate(map(w.softmax, w.slots))
        chances = {(slot, str(value)): x for slot, row in rows for value, x in row.items()}
        return loss(EXACT, chances, " ".join(str(y[slot]) for slot in w.slots))

    try:
        theorem = exactsp.check(space.counts(counts), own, target=target)
    except exactsp.Undecided:
        return "missed" if abs(right - wrong) > CLEAR else "close"
    # Where the sides differ by less than the grid's error, it cannot tell them apart.
    error = 1 / steps**2
    assert theorem.verdict != "tie", seed
    assert (wrong - right if theorem.verdict == "consistent" else right - wrong) > -error, seed
    if theorem.predicted:
        assert lows[theorem.predicted[0]] < min(lows.values()) + error, seed
    return theorem.verdict


def test_a_few_random_formulas():
    assert "missed" not in [compare(seed) for seed in (0, 1, 2)]


@pytest.mark.slow
@pytest.mark.parametrize("start", [100, 200, 300])
def test_random_formulas(start):
    seen = Counter(compare(seed) for seed in range(start, start + 14))
    assert seen["inconsistent"] >= 5
    assert seen["missed"] <= 1


REAL_SHAPES = [
    lambda m, u: m.log(1 + u**2),
    lambda m, u: -m.exp(-(u**2)),
    lambda m, u: 1 / (1 + m.exp(u)),
    lambda m, u: -m.most(-1, -m.most(0, u)),
    lambda m, u: -1 / (1 + u**2),
    lambda m, u: m.most(0, u) ** 2 / 4,
]


def compare_on_reals(seed):
    """Two classes with free scores. The grid reaches far out."""
    random = Random(seed)
    terms = {
        y: [
            (random.choice(REAL_SHAPES), c, random.choice([-2, -1, 1, 2]), random.randint(-3, 3))
            for c in "1212"
        ]
        for y in "12"
    }

    def loss(m, u, y):
        return sum(f(m, a * u[c] + b) for f, c, a, b in terms[y])

    axis = np.concatenate([np.arange(-600, 601) / 100, [-300, -30, -10, 10, 30, 300]])
    u = dict(zip("12", np.meshgrid(axis, axis, sparse=True), strict=True))
    risk = 3 * loss(FLOATS, u, "1") + 2 * loss(FLOATS, u, "2")
    margin = risk[u["2"] >= u["1"]].min() - risk[u["1"] >= u["2"]].min()
    p = exactsp.space("multiclass", 2).counts({"1": 3, "2": 2})
    try:
        verdict = exactsp.check(p, lambda w, y: loss(EXACT, {c: w[1, c] for c in u}, y[1])).verdict
    except exactsp.Undecided:
        return "missed" if abs(margin) > CLEAR else "close"
    assert (margin if verdict == "consistent" else -margin) > -1e-3, seed
    return verdict


@pytest.mark.slow
def test_random_formulas_of_free_scores():
    seen = Counter(map(compare_on_reals, range(30)))
    assert min(seen["consistent"], seen["inconsistent"]) >= 5
    assert seen["missed"] <= 3

"""Whenever a random family is proved, boxes and a numerical optimiser agree, at its ends too."""

from collections import Counter
from fractions import Fraction
from random import Random
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, softmax

import exactsp
from exactsp import notation
from exactsp.api.setting import make_setting
from exactsp.kernel.base import Meter
from exactsp.kernel.verify import Theorem
from exactsp.prove.boxes.evidence import Prover
from exactsp.prove.work import Work

EXACT = SimpleNamespace(log=exactsp.log, exp=exactsp.exp, most=exactsp.maximum)
FLOATS = SimpleNamespace(log=np.log, exp=np.exp, most=np.maximum)
ENDS = [Fraction(n, 4) for n in (0, 1, 2, 3, 4, 6, 8)]
LINKS = {
    "softmax": softmax,
    "sigmoids": expit,
    "reals": lambda u: u,
    "sum-zero": lambda u: u - u.mean(),
}
NO_GAIN, PRECISE = 1e-10, {"method": "TNC", "options": {"ftol": 0, "gtol": 1e-8, "maxfun": 40}}
BOX_WORK = 1_000_000


def nothing(m, x, a, k):
    return 0 * x


# What the x_j are, and then f and g. All but the first fail for some a in [0, 2] and some k.
SHAPES = {
    "focal": ("softmax", lambda m, x, a, k: -((1 - x) ** a) * m.log(x), nothing),
    "power": ("softmax", lambda m, x, a, k: 1 - x**a, nothing),
    "poly": ("softmax", lambda m, x, a, k: -m.log(x) - 2 * a * (1 - x), nothing),
    "smoothing": (
        "softmax",
        lambda m, x, a, k: -(1 - a + a / k) * m.log(x),
        lambda m, x, a, k: -a / k * m.log(x),
    ),
    "crowded": (
        "softmax",
        lambda m, x, a, k: -m.log(x),
        lambda m, x, a, k: -a * k / 30 * m.log(x),
    ),
    "weighted bits": (
        "sigmoids",
        lambda m, x, a, k: -a * m.log(x),
        lambda m, x, a, k: -m.log(1 - x),
    ),
    "squares": ("reals", lambda m, x, a, k: (1 - x) ** 2, lambda m, x, a, k: (x + 1 - a) ** 2),
    "margins": (
        "reals",
        lambda m, x, a, k: m.most(0, a - x) ** 2,
        lambda m, x, a, k: m.most(0, a + x) ** 2,
    ),
    "rivals": ("sum-zero", nothing, lambda m, x, a, k: m.most(0, 1 - a + x) ** 2),
    "duels": ("pairs", lambda m, x, a, k: m.log(1 + m.exp((a - 1) * x)), nothing),
}


class Family(NamedTuple):
    shape: str
    ends: dict[str, Fraction]
    most: int | None
    target: str

    def function(self, a):
        """The loss as a user writes it, for a parameter or a number."""
        over, f, g = SHAPES[self.shape]

        def own(w, y):
            classes, q, k = w.structures, w.softmax(1), len(w.structures)
            if over == "pairs":
                return sum(f(EXACT, w.score(y) - w.score(z), a, k) for z in classes if z != y)
            xs = [q[z[1]] if over == "softmax" else w.score(z) for z in classes]
            xs = list(map(exactsp.sigmoid, xs)) if over == "sigmoids" else xs
            pairs = zip(xs, (w.cost(y, z) for z in classes), strict=True)
            return sum((1 - c) * f(EXACT, x, a, k) + c * g(EXACT, x, a, k) for x, c in pairs)

        def level(w):
            return [sum(map(w.score, w.structures)) == 0]

        return exactsp.loss(own, subject_to=level if over == "sum-zero" else None)

    def risk(self, a, p, costs):
        over, f, g = SHAPES[self.shape]
        k, expected = costs.shape[1], p @ costs

        def risk(u):
            if over == "pairs":
                return p @ (costs * f(FLOATS, u[:, None] - u, a, k)).sum(axis=1)
            x = LINKS[over](u)
            return (1 - expected) @ f(FLOATS, x, a, k) + expected @ g(FLOATS, x, a, k)

        return risk

    def values(self, rng):
        """Each closed end, and one value between."""
        low, high = self.ends.values()
        closed = [x for key, x in self.ends.items() if key.startswith("at_")]
        return [*closed, low + (high - low) * Fraction(rng.randint(1, 7), 8)]

    def draw_case(self, k, rng):
        """Counts of the outcomes, and costs under which one output is worse than another."""
        counts = np.array([rng.randint(1, 9) for _ in range(k)])
        counts[rng.randrange(k)] = 10
        if self.target == "zero-one":
            return counts, 1 - np.eye(k)
        costs = np.array([[rng.randint(0, 3) / 4 for _ in range(k)] for _ in range(k)])
        costs[:, rng.randrange(k)] = 1
        return counts, costs


def draw(rng, shape):
    low, high = sorted(rng.sample(ENDS, 2))
    ends = {rng.choice(["above", "at_least"]): low, rng.choice(["below", "at_most"]): high}
    target = rng.choice(["zero-one"] if shape == "duels" else ["zero-one", "zero-one", "any"])
    return Family(shape, ends, rng.choice([None, None, 12, 40]), target)


def gain(risk, k, wrong, right):
    """By how much the risk can fall from its least value where `wrong` is first."""

    def scores(point):
        return point[wrong] + point * (np.arange(k) != wrong)

    bounds = [(-9, 9) if j == wrong else (-9, 0) for j in range(k)]
    first = minimize(lambda x: risk(scores(x)), np.zeros(k), bounds=bounds, **PRECISE)
    start = scores(first.x)
    start[[wrong, right]] = start[[right, wrong]]
    return first.fun - minimize(risk, start, bounds=[(-18, 18)] * k, **PRECISE).fun


def gain_and_regret(family, a, k, rng):
    """For the output that is wrong by the least."""
    counts, costs = family.draw_case(k, rng)
    p = counts / counts.sum()
    regrets = p @ costs - (p @ costs).min()
    wrong = np.where(regrets > NO_GAIN, regrets, np.inf).argmin()
    return gain(family.risk(float(a), p, costs), k, wrong, regrets.argmin()), regrets[wrong]


def by_boxes(family, a, k, rng):
    """The verdict on one distribution, if boxes reach one."""
    space, (counts, costs) = exactsp.space("multiclass", k), family.draw_case(k, rng)
    names = space.structures
    table = {
        y: {z: Fraction(costs[t, j]) for j, z in enumerate(names)} for t, y in enumerate(names)
    }
    setting = make_setting(space.kernel, family.function(a), None, "map", table, None)
    p = {y: str(Fraction(int(n), int(counts.sum()))) for y, n in zip(names, counts, strict=True)}
    try:
        evidence = Prover(setting).evidence(setting.read_distribution(p, Meter()), Work(BOX_WORK))
    except exactsp.Undecided:
        return None
    return Theorem(notation.certificate(setting, p, evidence), fill=True).verdict


def ask(question, family):
    """A theorem about the whole family, if there is one."""
    space = exactsp.space("multiclass", range(2, family.most + 1) if family.most else "any")
    own = family.function(exactsp.parameter("a", **family.ends))
    try:
        theorem = question(space, own, target=family.target, budget=1)
    except (exactsp.Undecided, exactsp.InputError):
        return None
    return theorem if theorem.kernel.claim.setting.sizes else None


def value_of(constant, **values):
    if isinstance(constant, Fraction):
        return float(constant)
    return float(constant.subs({x: values[x.name] for x in constant.free_symbols}))


def compare(seed):
    rng = Random(seed)
    family = draw(rng, list(SHAPES)[seed % len(SHAPES)])
    if not ask(exactsp.decide, family):
        return ["not proved"]
    bound, most, seen = ask(exactsp.bound, family), family.most or 50, ["proved"]
    for a in family.values(rng):
        for k in (rng.randint(2, 9), most):
            found, regret = gain_and_regret(family, a, k, rng)
            assert found > NO_GAIN, (family, a, k)
            if bound:
                constant = value_of(bound.constant, a=a, k=k)
                assert found > constant * regret**2 * 0.99, (family, a, k)
        verdict = by_boxes(family, a, rng.randint(2, 4), rng)
        assert verdict in ("consistent", None), (family, a)
        seen.append("boxes" if verdict else "no boxes")
    return [*seen, "bound"] if bound else seen


@pytest.mark.slow
def test_a_random_family_that_is_proved_is_consistent():
    seen = Counter(found for seed in range(9) for found in compare(seed))
    assert min(seen[key] for key in ("proved", "not proved", "boxes", "bound")) >= 2, seen


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "low", "end", "most"),
    [("smoothing", 0, 1, 50), ("crowded", 0, 1, 30), ("margins", 1, 0, 50)],
)
def test_an_end_at_which_the_optimiser_gains_nothing_is_not_proved(shape, low, end, most):
    sides = ("at_least", "below", "at_most") if low < end else ("at_most", "above", "at_least")
    without, with_it = (Family(shape, {sides[0]: low, x: end}, most, "zero-one") for x in sides[1:])
    assert gain_and_regret(with_it, end, most, Random(0))[0] < NO_GAIN
    assert ask(exactsp.decide, without)
    assert not ask(exactsp.decide, with_it)

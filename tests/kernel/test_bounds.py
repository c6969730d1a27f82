"""Each bound that the kernel computes satisfies its inequality, and is no looser than it says."""

import random
from fractions import Fraction
from math import ceil

import exactsp
from exactsp import logsumexp
from exactsp.api.setting import make_setting
from exactsp.kernel.base import Meter
from exactsp.kernel.optima import Optima, chi_squared, radius
from exactsp.kernel.risk import Block
from exactsp.kernel.rules.softmax import LeastLoss

CLASSES = exactsp.space("multiclass", 3)


def normalised(row):
    return [Fraction(x, sum(row)) for x in row]


def divergence(r, f):
    return sum((a - b) ** 2 / b for a, b in zip(normalised(r), normalised(f), strict=True) if b)


def near(rng, size):
    """Two rows with one support, from far apart to very close."""
    scale = 10 ** rng.randint(0, 6)
    f = [rng.randint(0, 9) * scale for _ in range(size - 1)] + [scale]
    return [x and x + rng.randint(0, 9) for x in f], f


def test_chi_squared_is_rounded_up_by_less_than_one_for_each_option():
    rng = random.Random(0)
    for _ in range(300):
        (r, f), times = near(rng, 4), Fraction(rng.randint(1, 10**15), rng.randint(1, 9))
        exact = times * divergence(r, f)
        assert ceil(exact) <= chi_squared(r, f, times) < exact + 4


def test_the_radius_is_the_least_power_of_ten_that_pinsker_allows():
    rng, seen = random.Random(1), set()
    for _ in range(1000):
        weights = [Fraction(rng.randint(1, 20), 7) for _ in range(rng.randint(1, 3))]
        dual, fitted = zip(*(near(rng, 3) for _ in weights), strict=True)
        epsilon = sum(a * divergence(r, f) for a, r, f in zip(weights, dual, fitted, strict=True))
        delta = radius(weights, dual, fitted, Meter())
        assert delta == 1 or epsilon <= 2 * delta**2 * min(weights)
        assert (delta == 0) if epsilon == 0 else epsilon > 2 * (delta / 10) ** 2 * min(weights)
        seen.add(delta)
    assert {0, 1, Fraction(1, 10), Fraction(1, 10**5)} <= seen


def nll(w, y):
    return logsumexp(map(w.score, w.structures)) - w.score(y)


def blurred(rng, loss):
    """Cross-entropy on classes, where q* = p, seen from a ray that is somewhat off."""
    counts = [rng.randint(1, 50) for _ in range(3)]
    p = CLASSES.counts(dict(zip("123", counts, strict=True))).kernel
    setting, block = make_setting(CLASSES.kernel, loss, None, "map"), Block.whole(CLASSES.kernel, p)
    error = 10 ** rng.randint(1, 4)
    u = {
        f"1={y}": str(n * (error + rng.randint(-5, 5))) for y, n in zip("123", counts, strict=True)
    }
    evidence = {"u": u, "d": {}, "dual": [[*map(str, counts)]]}
    risk = setting.loss.risk(block, setting.target, Meter())
    return normalised(counts), setting, Optima(block, risk, evidence, Meter())


def test_the_bounds_hold_the_optimum_when_the_dual_is_not_it():
    """On two bits the NLL's optimum is the product of the marginals, and p is a stationary dual."""
    bits, rng, tight = exactsp.space("multilabel", 2), random.Random(2), 0
    for _ in range(300):
        a, b, scale = rng.randint(1, 9), rng.randint(1, 9), 10 ** rng.randint(0, 3)
        optimum = [(10 - a) * (10 - b), (10 - a) * b, a * (10 - b), a * b]
        shift = rng.randint(0, min(optimum[1:3]) * scale - 1) // 10 ** rng.randint(0, 2)
        counts = [x * scale + sign * shift for x, sign in zip(optimum, (1, -1, -1, 1), strict=True)]
        p = bits.counts(dict(zip(bits.structures, counts, strict=True))).kernel
        setting, block = make_setting(bits.kernel, "nll", None, "map"), Block.whole(bits.kernel, p)
        u = {"1=1": f"{a}/{10 - a}", "2=1": f"{b}/{10 - b}"}
        evidence = {"u": u, "d": {}, "dual": [[*map(str, counts)]]}
        optima = Optima(block, setting.loss.risk(block, setting.target, Meter()), evidence, Meter())
        for j, q in enumerate(normalised(optimum)):
            (low, high), centre = optima.bounds(0, j), normalised(counts)[j]
            assert low <= q <= high
            assert (low, high) == (max(centre - optima.radius, 0), centre + optima.radius)
            tight += abs(q - centre) * 5 > optima.radius
    assert tight > 20


def test_the_likelihoods_are_bounded_by_the_powers_of_their_softmaxes():
    @exactsp.loss(predicts="least-loss")
    def scaled(w, y):
        return Fraction(2, 3) * nll(w, y)

    rng, factors = random.Random(4), [[list(row)] for row in ("100", "010", "001")]
    for _ in range(50):
        p, setting, optima = blurred(rng, scaled)
        (ranking,) = LeastLoss().predict(setting, optima, {"factors": factors}, Meter()).rankings
        for j, q in enumerate(p):  # the cube of q^(2/3)
            assert (ranking.low[j,], ranking.high[j,]) == tuple(x**2 for x in optima.bounds(0, j))
            assert ranking.low[j,] <= q**2 <= ranking.high[j,]

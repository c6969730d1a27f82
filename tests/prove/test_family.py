"""One formula for all sizes: its shape, its values at other sizes, and functions that have none."""

import math
import random
from fractions import Fraction
from functools import partial
from types import SimpleNamespace

import pytest

import exactsp
from exactsp import exp, log, logsumexp, maximum, sigmoid, softplus
from exactsp.api.setting import make_setting
from exactsp.kernel.base import InputError
from exactsp.kernel.quantifiers import Sizes
from exactsp.prove.family.samples import NoFamily
from exactsp.prove.family.setting import family_setting

GAMMA = exactsp.parameter("gamma", at_least=0)
EPSILON = exactsp.parameter("epsilon", at_least=0, below=1)
A = exactsp.parameter("a", above=0)
slow = partial(pytest.param, marks=pytest.mark.slow)


def family(loss, space="multiclass", target=None, least=None, most=None):
    target = target or ("hamming" if space == "multilabel" else None)

    def pose(size):
        return make_setting(exactsp.space(space, size).kernel, loss, target, "map")

    return family_setting(pose, Sizes(least or 1 + (space == "multiclass"), most), loss).loss


def value(formula, at):
    """A formula of the claim, in floats."""
    if isinstance(formula, str):
        return float(Fraction(formula))
    head, *rest = formula
    if head == "unknown":
        return at[rest[0]]
    xs = [value(x, at) for x in rest]
    if head in ("sum", "product", "max"):
        return {"sum": sum, "product": math.prod, "max": max}[head](xs)
    return {"power": math.pow, "exp": math.exp, "log": math.log}[head](*xs)


def size(w):
    return len(w.values(1))


def own(w, y):
    return w.softmax(1)[y[1]]


def leads(w, y):
    return [w.score(y) - w.score(z) for z in w.structures if z != y]


def rivals(w, y):
    return [w.score(z) for z in w.structures if z != y]


def entropy(w, y):
    return -log(own(w, y))


def smoothed(epsilon):
    def loss(w, y):
        q = w.softmax(1)
        return -(1 - epsilon) * log(q[y[1]]) - epsilon / len(q) * sum(map(log, q.values()))

    return loss


def by_costs(phi):
    def loss(w, y):
        q = w.softmax(1)
        return sum((1 - w.cost(y, z)) * phi(q[z[1]]) for z in w.structures)

    return loss


def centred(w, y):
    mean = sum(map(w.score, w.structures)) / size(w)
    return sum(exp(u - mean) for u in rivals(w, y))


def tempered(w, y):
    return logsumexp(w.score(z) / A for z in w.structures) - w.score(y) / A


def sums_to_zero(w):
    return [sum(map(w.score, w.structures)) == 0]


def binary(w, y):
    return sum(softplus(-w[i, 1] if y[i] else w[i, 1]) for i in w.slots) / len(w.slots)


def lee(w, y):
    margin = 1 / (size(w) - 1)
    return sum(maximum(0, margin + u) ** 2 for u in rivals(w, y))


AT = {"x": 0.3, "k": 17, "cost": 0.6, "gamma": 1.7, "epsilon": 0.2, "a": 0.4}
LOG = math.log(0.3)
SHAPES = [
    (lambda w, y: (1 - own(w, y)) ** GAMMA * entropy(w, y), "softmax", {"gold": -(0.7**1.7) * LOG}),
    (smoothed(EPSILON), "softmax", {"gold": -0.8 * LOG, "each": -0.2 / 17 * LOG}),
    ("one-vs-all", "sigmoids", {"gold": -LOG, "rival": -math.log(0.7)}),
    slow("nll", "softmax", {"gold": -LOG}),
    slow("separable", "softmax", {"gold": -LOG}),
    slow("one-vs-each", "pairs", {"rival": math.log(1 + math.exp(-0.3))}),
    slow(smoothed(0.1), "softmax", {"gold": -0.9 * LOG, "each": -0.1 / 17 * LOG}),
    slow(lambda w, y: (1 - own(w, y) ** A) / A, "softmax", {"gold": (1 - 0.3**0.4) / 0.4}),
    slow(lambda w, y: entropy(w, y) / log(size(w)), "softmax", {"gold": -LOG / math.log(17)}),
    slow(
        lambda w, y: 1 - own(w, y) ** Fraction(1, size(w)), "softmax", {"gold": 1 - 0.3 ** (1 / 17)}
    ),
    slow(tempered, "softmax", {"gold": -LOG, "scale": 2.5}),
    slow(
        lambda w, y: (entropy(w, y) + sum(exp(-x) for x in leads(w, y))) / 2,
        "softmax",
        {"gold": (0.7 / 0.3 - LOG) / 2},
    ),
    slow(
        lambda w, y: log(1 + sum(exp(2 * (1 - x)) for x in leads(w, y))),
        "softmax",
        {"gold": math.log(1 + math.exp(2) * 0.7 / 0.3), "scale": 2},
    ),
    slow(
        lambda w, y: sum(sigmoid(-x) for x in leads(w, y)),
        "pairs",
        {"rival": 1 / (1 + math.exp(0.3))},
    ),
    slow(lambda w, y: sum(maximum(0, 1 - x) ** 2 for x in leads(w, y)), "pairs", {"rival": 0.49}),
    slow(exactsp.loss(lee, subject_to=sums_to_zero), "sum-zero", {"rival": (0.3 + 1 / 16) ** 2}),
    slow(centred, "sum-zero", {"rival": math.exp(0.3)}),
    slow(
        lambda w, y: exp(-w.score(y)) + sum(map(exp, rivals(w, y))),
        "reals",
        {"gold": math.exp(-0.3), "rival": math.exp(0.3)},
    ),
]


def assert_shape(found, over, functions):
    assert found.over == over
    for key, expected in ({"gold": 0, "rival": 0, "each": 0, "scale": 1} | functions).items():
        assert value(found.source[key], AT) == pytest.approx(expected), key


@pytest.mark.parametrize(("loss", "over", "functions"), SHAPES)
def test_a_loss_keeps_its_authors_shape(loss, over, functions):
    assert_shape(family(loss), over, functions)


@pytest.mark.slow
def test_every_cost():
    assert_shape(family(by_costs(lambda q: -log(q)), target="any"), "softmax", {"each": -0.4 * LOG})
    found = family(by_costs(lambda q: (1 - q**A) / A), target="any")
    assert_shape(found, "softmax", {"each": 1 - 0.3**0.4})


@pytest.mark.slow
def test_labels_with_one_logit_or_two():
    assert_shape(family(binary, "multilabel"), "softmax", {"gold": -LOG / 17})
    found = family(lambda w, y: sum(1 - w.softmax(i)[y[i]] for i in w.slots), "multilabel", most=20)
    assert_shape(found, "softmax", {"gold": 0.7})
    assert found.compared[-1] == 20


def flips(rate_of):
    def noise(y, seen):
        return math.prod(1 - rate_of(i) if y[i] == seen[i] else rate_of(i) for i in y)

    return noise


@pytest.mark.slow
def test_noise_must_be_the_same_for_each_label():
    found = family(exactsp.loss(binary, noise=flips(lambda _: EPSILON)), "multilabel", most=4)
    assert found.source["noise"] == ["unknown", "epsilon"]
    uneven = exactsp.loss(binary, noise=flips(lambda i: Fraction(1 + (i == 3), 10)))
    with pytest.raises(NoFamily, match="size 3, its noise"):
        family(uneven, "multilabel")


def test_the_last_size_of_a_range_is_compared_and_no_size_past_it():
    def loss(w, y):
        return entropy(w, y) * min(size(w), 20)

    found = family(loss, most=20)
    assert found.compared[0] == 2 and found.compared[-1] == 20
    assert value(found.source["gold"], AT) == pytest.approx(-17 * LOG)
    with pytest.raises(NoFamily) as refusal:
        family(loss, most=21)
    assert refusal.value.size == 21


LIMIT = 437


class Switched:
    def __init__(self, limit):
        self.limit = limit

    def __call__(self, w, y):
        return entropy(w, y) * (2 if size(w) == self.limit else 1)


def weighted(weight):
    return lambda w, y: entropy(w, y) * weight(size(w), y[1])


def ranged(w, y):
    return entropy(w, y) * exactsp.parameter("b", above=0, below=size(w))


TRAPS = [
    (weighted(lambda k, _: -1 if k >= 30 else 1), 30, "its value"),
    (weighted(lambda k, _: 1 + k % 7), 7, "its value"),
    (weighted(lambda k, _: 1 / (k - 2)), 2, "ZeroDivisionError"),
    (weighted(lambda k, _: 1 / (k - 9)), 9, "ZeroDivisionError"),
    (weighted(lambda k, _: 2 if k == 2 else 1), 2, "its value"),
    (weighted(lambda _, c: 2 if c == "37" else 1), 37, "the gold 37"),
    (weighted(lambda k, c: 2 if c == "3" and k > 14 else 1), 15, "the gold 3 "),
    (weighted(lambda k, _: 2 if k > 5000 else 1), None, "compare the size with 5000"),
    (weighted(lambda k, _: 2**k), None, "no quotients"),
    (ranged, 2, "parameters"),
    slow(weighted(lambda k, _: 2 if k == LIMIT else 1), LIMIT, "its value"),
    slow(Switched(64), 64, "its value"),
    slow(weighted(lambda k, _: 2 if math.log2(k) > 9 else 1), 1000, "its value"),
    slow(lambda w, y: -log(maximum(own(w, y), 1e-9 * (size(w) > 50))), None, None),
    (
        exactsp.loss(entropy, score=lambda w, z: w.score(z) * (1 if size(w) < 30 else -1)),
        30,
        "its score",
    ),
    (
        exactsp.loss(lee, subject_to=lambda w: sums_to_zero(w) if size(w) < 30 else []),
        30,
        "its value",
    ),
    (exactsp.loss(entropy, subject_to=lambda w: [w[1, "1"] <= 0]), None, "not free"),
    (exactsp.loss(entropy, score=lambda w, z: -w.score(z)), None, "its score"),
    (exactsp.loss(entropy, score=lambda w, z: w.score(z) ** 2), None, "its score"),
    (exactsp.loss(entropy, score=lambda w, z: maximum(0, w.score(z))), None, "its score"),
    (exactsp.loss(entropy, score=lambda w, z: w.score(z) + int(z[1])), None, "its score"),
    (lambda w, y: entropy(w, y) / sum(map(log, w.softmax(1).values())), None, "treats each class"),
    ("hinge", None, "treats each class"),
]


@pytest.mark.parametrize(("loss", "where", "why"), TRAPS)
@pytest.mark.slow
def test_a_function_without_one_formula_is_refused(loss, where, why):
    with pytest.raises(NoFamily, match=why) as refusal:
        family(loss)
    assert where is None or refusal.value.size == where


def test_a_range_from_one_class_has_no_formula():
    with pytest.raises(NoFamily, match="two classes or more"):
        family(weighted(lambda _, c: 1), least=1, most=4)


def test_a_special_class_below_the_least_size():
    with pytest.raises(NoFamily):
        family(weighted(lambda _, c: 1 + (len(c) == 1)), least=10, most=12)


def test_a_fault_at_every_size_is_the_functions_own():
    with pytest.raises(InputError, match="KeyError") as refusal:
        family(lambda w, y: y[2])
    assert not isinstance(refusal.value, NoFamily)


@pytest.mark.slow
@pytest.mark.parametrize(
    "score",
    [
        own,
        lambda w, z: -entropy(w, z),
        lambda w, z: sigmoid(w.score(z)),
        lambda w, z: A * w.score(z) - sum(map(w.score, w.structures)),
    ],
)
def test_a_score_may_be_any_that_ranks_alike(score):
    assert family(exactsp.loss(entropy, score=score), most=6).over == "softmax"


NUMBERS = [
    lambda k, a: 2,
    lambda k, a: 0.1 / k,
    lambda k, a: 1 / (k - 1),
    lambda k, a: a * (k - 1) / (k + 2),
    lambda k, a: 1 + a / k**2,
]
ON_PROBABILITIES = [
    lambda m, x, c: -m.log(x),
    lambda m, x, c: (x - c) ** 2,
    lambda m, x, c: (1 - x) ** c,
    lambda m, x, c: m.log(x + c) * x,
]
ON_REALS = [
    lambda m, x, c: m.exp(c * x),
    lambda m, x, c: m.maximum(0, c - x) ** 2,
    lambda m, x, c: m.log(1 + m.exp(c - x)),
]
FLOATS = SimpleNamespace(log=math.log, exp=math.exp, maximum=max)


def arranged(over, m, u, t):
    if over == "softmax":
        total = sum(map(m.exp, u))
        return [m.exp(x) / total for x in u]
    if over == "sigmoids":
        return [1 / (1 + m.exp(-x)) for x in u]
    shift = sum(u) / len(u) if over == "sum-zero" else 0
    return [u[t] - x if over == "pairs" else x - shift for x in u]


def random_loss(generator, over):
    """As a function of any library's numbers."""
    shapes = ON_PROBABILITIES if over in ("softmax", "sigmoids") else ON_REALS
    places = ["rival"] if over == "pairs" else generator.sample(["gold", "rival", "each"], 2)
    parts = [(x, generator.choice(shapes), *generator.choices(NUMBERS, k=2)) for x in places]

    def loss(m, u, t, a):
        k, xs = len(u), arranged(over, m, u, t)
        return sum(
            weight(k, a) * shape(m, x, inner(k, a))
            for place, shape, weight, inner in parts
            for j, x in enumerate(xs)
            if place in ("each", "gold" if j == t else "rival")
        )

    return loss


def expanded(source, u, t, a):
    at = {"k": len(u), "a": a}
    xs = arranged(source["over"], FLOATS, [value(source["scale"], at) * x for x in u], t)
    return sum(
        value(source[key], at | {"x": x})
        for j, x in enumerate(xs)
        for key in ("each", "gold" if j == t else "rival")
    )


def assert_random_family(over, seed):
    generator = random.Random(f"{over} {seed}")
    loss = random_loss(generator, over)
    found = family(
        lambda w, y: loss(exactsp, list(map(w.score, w.structures)), int(y[1]) - 1, A), most=12
    )
    for k in (2, 3, 23, 58):
        u, t = [generator.gauss(0, 1) for _ in range(k)], generator.randrange(k)
        a = generator.uniform(0.1, 2)
        assert expanded(found.source, u, t, a) == pytest.approx(loss(FLOATS, u, t, a))


@pytest.mark.slow
@pytest.mark.parametrize("over", ["softmax", "sigmoids", "reals", "sum-zero", "pairs"])
@pytest.mark.parametrize("seed", [1])
def test_a_random_family_has_the_functions_values_at_other_sizes(over, seed):
    assert_random_family(over, seed)


@pytest.mark.slow
def test_a_size_whose_floats_cannot_be_read_is_not_called_compared():
    def weight(k, _):
        return 1 - 1 / k + 0.3 / (k - 1)

    assert family(weighted(weight), most=1999).compared[-1] == 101
    assert family(weighted(lambda k, _: 0.1 / k + 1), most=1999).compared[-1] == 1999
    with pytest.raises(NoFamily, match="Fraction"):
        family(weighted(lambda k, c: weight(k, c) if k > 0 else 1), most=1999)

"""Proofs by exchange: the usual losses get one, and no loss gets one that a grid contradicts."""

from fractions import Fraction
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

import exactsp
from exactsp import exp, log, maximum, sigmoid, softplus
from exactsp.api.setting import make_setting
from exactsp.prove import Undecided
from exactsp.prove.exchange.evidence import prove
from support import usual_losses as usual
from support.usual_losses import HALF, focal, on_scores, on_softmax, pairwise, sum_zero

THREE = exactsp.space("multiclass", 3)
QUICK = ("focal 2", "confidence penalty", "pairwise sigmoid", "rejection, generalised")


def exchanged(space, loss, target=None, decoder="map"):
    return prove(make_setting(space.kernel, loss, target, decoder, None, None))


def slow_unless(names, quick):
    return [pytest.param(name, marks=() if name in quick else pytest.mark.slow) for name in names]


@pytest.mark.parametrize("name", slow_unless(usual.on_classes(3), QUICK))
def test_decide_proves_a_usual_loss(name):
    loss, keywords = usual.on_classes(3)[name]
    assert exactsp.decide(THREE, loss, **keywords).verdict == "consistent"


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, 5])
def test_on_other_numbers_of_classes(classes):
    losses = usual.on_classes(classes)
    if classes == 2:
        del losses["the same under noise"]  # it flips more than half
    for loss, keywords in losses.values():
        theorem = exchanged(exactsp.space("multiclass", classes), loss, **keywords)
        assert theorem.verdict == "consistent"


@pytest.mark.parametrize("name", slow_unless(usual.ON_LABELS, ["sigmoid focal"]))
def test_hamming_goes_slot_by_slot(name):
    theorem = exchanged(exactsp.space("multilabel", 3), usual.ON_LABELS[name], "hamming")
    assert [contest.size for contest in theorem.parsed.contests] == [2, 2, 2]


def test_structures_need_scores_that_are_free():
    assert exchanged(exactsp.space("multi-root", 2), usual.focal_on_structures).rule == "exchange"
    with pytest.raises(Undecided):
        exchanged(exactsp.space("bio", 2), usual.focal_on_structures)


@pytest.mark.slow
def test_a_convex_loss_takes_descent_while_that_serves():
    def rule(classes, loss):
        return exactsp.decide(exactsp.space("multiclass", classes), loss).kernel.rule

    assert rule(3, usual.cross_entropy) == "descent"
    assert rule(3, usual.with_margin) == rule(130, usual.cross_entropy) == "exchange"


@pytest.mark.slow
@pytest.mark.parametrize(
    "loss",
    [
        on_softmax(lambda q: -((1 + q) ** 3) * log(q)),
        on_softmax(lambda q: focal(HALF)(q) - (1 - q) ** Fraction(3, 2)),
        sum_zero(lambda u: softplus(-u), lambda u: exp(u) + sigmoid(u)),
        on_scores(lambda u: softplus(1 - u), lambda u: softplus(1 + u)),
        lambda w, y: -log(w.softmax(1)[y[1]]) + sum(q * q for q in w.softmax(1).values()) ** 2,
        exactsp.loss(on_softmax(focal(2)), score=lambda w, z: w.softmax(1)[z[1]] ** 2),
        usual.noisy(pairwise(lambda t: softplus(2 - 3 * t)), Fraction(1, 5)),
    ],
)
def test_less_usual_forms_and_signs(loss):
    assert exchanged(THREE, loss).verdict == "consistent"


def normalised(w, y):
    return log(w.softmax(1)[y[1]]) / sum(map(log, w.softmax(1).values()))


def pairs_by_distance(w, y):
    return sum(usual.distance(y, z) * exp(w.score(z) - w.score(y)) for z in w.structures)


@pytest.mark.parametrize(
    "loss, target, reason",
    [
        (on_scores(lambda u: sigmoid(-u), sigmoid), None, "must tend to infinity"),
        (on_scores(lambda u: exp(-u), lambda u: 0), None, "g must tend to infinity"),
        (sum_zero(lambda u: exp(-u), lambda u: 0), None, "g must tend to infinity"),
        (on_scores(lambda u: maximum(0, 1 - u), lambda u: maximum(0, 1 + u)), None, "kink"),
        (on_softmax(lambda q: 1 - q + abs(q - HALF), lambda q: abs(q - HALF)), None, "x = 1/2"),
        (pairwise(lambda t: maximum(0, 1 - t) - maximum(0, -t)), None, "kink at x = [01]$"),
        (pairwise(lambda t: exactsp.minimum(1, maximum(0, 1 - t))), None, "kink at x = [01]$"),
        (normalised, None, "not a sum over the outputs"),
        (on_softmax(lambda q: -log(q) - 3 * (1 - q)), None, "must never rise, and that fails"),
        (on_softmax(lambda q: 0, log), None, "g must be bounded below"),
        (usual.noisy(on_softmax(lambda q: 1 - q), Fraction(7, 10)), None, "must never rise"),
        (usual.noisy(on_softmax(lambda q: 1 - q), Fraction(2, 3)), None, "not a sum over"),
        (pairs_by_distance, usual.distance, "not a sum over the outputs"),
        (on_softmax(focal(2)), usual.weighted_cost, "weights that follow the cost"),
    ],
)
def test_the_hypothesis_that_fails_is_named(loss, target, reason):
    with pytest.raises(Undecided, match=reason):
        exchanged(THREE, loss, target)


@pytest.mark.slow
def test_an_undecided_question_says_why():
    with pytest.raises(exactsp.Undecided, match=r"by exchange.*must never rise.*fails at x = "):
        exactsp.decide(THREE, on_softmax(lambda q: -((1 + q) ** 5) * log(q)), budget=2)


FLOATS = SimpleNamespace(log=np.log, exp=np.exp, maximum=np.maximum, number=float)
EXACT = SimpleNamespace(log=log, exp=exp, maximum=maximum, number=Fraction)
OF_A_PROBABILITY = [
    lambda m, x: -m.log(x),
    lambda m, x: 1 - x,
    lambda m, x: (1 - x) ** 2,
    lambda m, x: x * m.log(x),
    lambda m, x: -((1 - x) ** 2) * m.log(x),
    lambda m, x: 1 - x ** m.number(HALF),
    lambda m, x: m.exp(-3 * x),
    lambda m, x: m.maximum(0, 2 - 5 * x),
    lambda m, x: m.maximum(0, 4 * x - 3),
]
OF_A_SCORE = [
    lambda m, x: m.exp(-x),
    lambda m, x: m.log(1 + m.exp(-x)),
    lambda m, x: 1 / (1 + m.exp(x)),
    lambda m, x: 1 / (1 + m.exp(-2 * x)),
    lambda m, x: m.maximum(0, 1 - x) ** 2,
    lambda m, x: m.maximum(0, 1 - x),
    lambda m, x: (1 - x) ** 2,
]


def drawn(random, pieces, weights):
    terms = [
        (random.choice(weights), piece) for piece in random.sample(pieces, random.randint(1, 2))
    ]
    return lambda m, sign=1: lambda x: sum(n * piece(m, sign * x) for n, piece in terms)


def grid(free):
    """Scores, with every tie among them. Far out they stand for the faces of the simplex."""
    fine = np.arange(1, 17) / 8 if free else np.arange(1, 129) / 32
    half = np.array([*fine, 5, 6, 8, 12, 18, 30])
    axis = np.array([*-half, 0, *half])
    return np.array(np.meshgrid(axis if free else [0], axis, axis)).reshape(3, -1)


def random_loss(random, over):
    """The loss, the grid of scores, and the loss on it for each truth, in floats."""
    u = grid(over == "reals")
    if over == "softmax":
        f, g = (drawn(random, OF_A_PROBABILITY, n) for n in ([1, 2, 3, -1], [0, 0, 1, -1]))
        loss, x, g = on_softmax(f(EXACT), g(EXACT)), np.exp(u) / np.exp(u).sum(0), g(FLOATS)
    else:
        f, g = (drawn(random, OF_A_SCORE, [1, 2, 5]) for _ in range(2))
        if over == "pairs":
            table = [sum(f(FLOATS)(u[t] - u[j]) for j in range(3) if j != t) for t in range(3)]
            return pairwise(f(EXACT)), u, np.array(table)
        loss = (on_scores if over == "reals" else sum_zero)(f(EXACT), g(EXACT, -1))
        x, g = u if over == "reals" else u - u.mean(0), g(FLOATS, -1)
    table = [f(FLOATS)(x[t]) + sum(g(x[j]) for j in range(3) if j != t) for t in range(3)]
    return loss, u, np.array(table)


@pytest.mark.slow
@pytest.mark.parametrize("over", ["softmax", "reals", "sum-zero", "pairs"])
def test_no_proof_of_a_random_loss_is_contradicted_by_a_grid(over):
    random, proofs, failures = Random(over), 0, 0
    for _ in range(20):
        loss, u, table = random_loss(random, over)
        risks = np.array([(7, 2, 1), (6, 4, 0), (4, 3, 3), (9, 6, 5), (1, 0, 0)]) @ table
        wrong = u[1:].max(0) >= u[0]
        fails = (risks[:, wrong].min(1) < risks.min(1) + 1e-9).any()
        failures += fails
        try:
            exchanged(THREE, loss)
        except Undecided:
            continue
        proofs += 1
        assert not fails
    assert proofs >= 4 and failures >= 1

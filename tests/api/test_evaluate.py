"""`evaluate` and `compare`, against formulas written out in NumPy."""

import itertools
import math

import numpy as np
import pytest

import exactsp
from exactsp import exp, log, logsumexp, maximum, square
from exactsp.kernel.atoms import ATOMS
from exactsp.kernel.losses import LOSSES, BuiltIn
from exactsp.kernel.losses.schema import Option, Schema, Shape

CLASSES = exactsp.space("multiclass", 4)
TREES = exactsp.space("multi-root", 3)


def sparsemax_loss(x, k):
    """Martins and Astudillo's closed form."""
    ordered = np.sort(x)[::-1]
    tau = max((ordered.cumsum() - 1) / np.arange(1, len(x) + 1))
    return (x[x > tau] ** 2 - tau**2).sum() / 2 + 0.5 - x[k]


BY_HAND = {
    "separable": lambda x, k: np.log(np.exp(x).sum()) - x[k],
    "nll": lambda x, k: -np.log(np.exp(x[k]) / np.exp(x).sum()),
    "one-vs-all": lambda x, k: np.log1p(np.exp(x * (1 - 2 * np.eye(4)[k]))).sum(),
    "one-vs-each": lambda x, k: np.log1p(np.exp(np.delete(x, k) - x[k])).sum(),
    "hinge": lambda x, k: max(0, 1 + np.delete(x, k).max() - x[k]),
    "weston-watkins": lambda x, k: np.clip(1 + np.delete(x, k) - x[k], 0, None).sum(),
    "sparsemap": sparsemax_loss,
}


@pytest.mark.parametrize("name", BY_HAND)
def test_each_built_in_loss_has_its_textbook_value(name):
    x = np.array([0.3, -1.2, 0.9, 0.5])
    assert exactsp.evaluate(CLASSES, name, x, "2") == pytest.approx(BY_HAND[name](x, 1))
    result = exactsp.compare(CLASSES, name, lambda w, y: BY_HAND[name](w.array[0], *w.columns(y)))
    assert result.agrees
    assert "a test, not a proof" in str(result)


NEWCOMERS = {
    "softmax-margin": (
        Schema(Shape.POOLED, ATOMS["log-sum-exp"], [Option(rival=1, cost=2)]),
        lambda x, k: np.log(np.exp(x + 2 * (np.arange(4) != k)).sum()) - x[k],
    ),
    "poisson": (
        Schema(Shape.SUMMED, ATOMS["exp"], [Option(rival=1)]),
        lambda x, k: np.exp(x).sum() - x[k],
    ),
    "squared-margins": (
        Schema(Shape.RIVALS, ATOMS["squared-hinge"], [Option(1, -1, constant=1)], gold=-2),
        lambda x, k: (np.clip(1 + np.delete(x, k) - x[k], 0, None) ** 2).sum() - 6 * x[k],
    ),
    "one-vs-all-squares": (
        Schema(Shape.RIVALS, ATOMS["squared-hinge"], [Option(1, constant=1)], 0, [(-1, 1)]),
        lambda x, k: (np.clip(1 + np.where(np.arange(4) == k, -x, x), 0, None) ** 2).sum(),
    ),
    "perceptron": (Schema(Shape.SLOTS, ATOMS["max"]), lambda x, k: x.max() - x[k]),
}


@pytest.mark.parametrize("name", NEWCOMERS)
def test_a_new_built_in_loss_has_floats_at_once(name, monkeypatch):
    formula, by_hand = NEWCOMERS[name]
    monkeypatch.setitem(LOSSES, name, type("New", (BuiltIn,), {"name": name, "formula": formula})())
    x = np.array([0.3, -1.2, 0.9, 0.5])
    assert exactsp.evaluate(CLASSES, name, x, "2") == pytest.approx(by_hand(x, 1))
    assert exactsp.compare(CLASSES, name, lambda w, y: by_hand(w.array[0], *w.columns(y)))


def test_a_function_on_floats_reads_softmaxes_too():
    assert exactsp.compare(CLASSES, "nll", lambda w, y: -math.log(w.softmax(1)[y[1]]))


def test_sparsemap_on_bits_is_a_sum_of_sparsemaxes():
    def by_hand(w, y):
        return sum(map(sparsemax_loss, w.array, w.columns(y)))

    assert exactsp.compare(exactsp.space("multilabel", 4), "sparsemap", by_hand, tolerance=1e-9)


def head_selection(w, y):
    x = w.array.astype(np.float32)
    return (np.log(np.exp(x).sum(axis=1)) - x[range(len(x)), w.columns(y)]).sum()


def test_head_selection_in_float32_is_separable_and_not_the_nll():
    assert exactsp.compare(TREES, "separable", head_selection)
    result = exactsp.compare(TREES, "nll", head_selection)
    found = result.mismatch
    assert not result
    assert found.stated == exactsp.evaluate(TREES, "nll", found.scores, found.gold)
    separable = exactsp.evaluate(TREES, "separable", found.scores, found.gold)
    assert found.yours == pytest.approx(separable, rel=1e-5)
    assert found.gold in str(result)
    assert found == exactsp.compare(TREES, "nll", head_selection).mismatch
    assert found != exactsp.compare(TREES, "nll", head_selection, seed=1).mismatch


def test_a_constant_for_each_gold_is_allowed_and_a_factor_is_named():
    assert exactsp.compare(TREES, "separable", lambda w, y: head_selection(w, y) + y[1])
    mean = exactsp.compare(TREES, "separable", lambda w, y: head_selection(w, y) / 3)
    assert not mean
    assert "0.33333" in str(mean)


def test_a_large_space_is_sampled():
    result = exactsp.compare(exactsp.space("multi-root", 4), "separable", head_selection, trials=2)
    assert "a sample of 50" in str(result)


def test_the_hinge_takes_its_margin_from_the_target():
    def by_hand(w, y):
        bits = itertools.product([0, 1], repeat=2)
        top = max(w[1, a] + w[2, b] + (a != y[1]) + (b != y[2]) for a, b in bits)
        return top - w.score(y)

    space = exactsp.space("multilabel", 2)
    assert exactsp.compare(space, "hinge", by_hand, target="hamming")
    assert not exactsp.compare(space, "hinge", by_hand)


def test_every_atom_has_its_value():
    def mixed(w, y):
        a, b = w.score(y), w.free("b", 1)
        smooth = exp(a / 2) + square(a - b) / 3 + logsumexp(a + log(3), b + 1) + log(2)
        return smooth + abs(b) + square(maximum(0, b)) + exp(maximum(a, b)) + 2 * b + 7

    smooth = math.exp(0.25) + 2.5**2 / 3 + math.log(3 * math.exp(0.5) + math.exp(-1)) + math.log(2)
    value = exactsp.evaluate(CLASSES, mixed, {(1, "3"): 0.5}, {1: "3"}, free={("b", 1): -2})
    assert value == pytest.approx(smooth + 2 + 0 + math.exp(0.5) - 4 + 7)
    assert exactsp.evaluate(CLASSES, mixed, {"1=3": 0.5, '["b", 1]': -2}, "3") == value
    assert exactsp.evaluate(CLASSES, mixed, {"1=3": 1e4}, "3", free={("b", 1): 0}) == math.inf


def simplex(w):
    scores = [w.score(z) for z in w.structures]
    return [sum(scores) == 1, *(x >= 0 for x in scores)]


def test_scores_are_drawn_inside_the_constraints():
    loss = exactsp.loss(lambda w, y: square(1 - w.score(y)), subject_to=simplex)

    def the_rest(w, y):
        assert w.array.min() > -1e-9
        return (w.array.sum() - w.score(y)) ** 2

    assert exactsp.compare(CLASSES, loss, the_rest)
    assert not exactsp.compare(CLASSES, loss, lambda w, y: 1 - w.score(y))
    assert exactsp.evaluate(CLASSES, loss, [0.1, 0.2, 0.3, 0.4], "1") == pytest.approx(0.81)
    assert exactsp.evaluate(CLASSES, loss, [1, 1, 0, -1], "1") == math.inf


def test_auxiliary_unknowns_are_not_minimised_out():
    loss = exactsp.loss(lambda w, y: w.free("s"), subject_to=lambda w: [w.free("s") >= w[1, "1"]])
    assert exactsp.compare(CLASSES, loss, lambda w, y: w.free("s"))
    assert 'never reads w.free("s")' in str(exactsp.compare(CLASSES, loss, lambda w, y: w[1, "1"]))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda w, y: math.nan, "one finite number, and is nan"),
        (lambda w, y: np.float32("inf"), "one finite number, and is inf"),
        (lambda w, y: "1", "one finite number, and is of type str"),
        (lambda w, y: w.array, "one finite number, and is of type ndarray"),
        (lambda w, y: None, "returns None"),
        (lambda w, y: 1 / 0, "raises ZeroDivisionError"),
        (lambda w, y: w.free(1), r"has no w.free\(1\)"),
        (lambda w, y: w[0], "use w.array"),
    ],
)
def test_a_bad_function_gets_one_message(function, message):
    with pytest.raises(exactsp.InputError, match=message):
        exactsp.compare(CLASSES, "nll", function)


@pytest.mark.parametrize(
    ("loss", "scores", "gold", "message"),
    [
        ("nll", [1, 2], "1", "array of 1 slots by 4 values"),
        ("nll", [1, 2, 3, math.nan], "1", "the score of 1=4 must be one finite number"),
        ("nll", {"1=5": 0}, "1", "not a part"),
        ("nll", {}, "5", "ill formed"),
        ("nll", {}, {2: "1"}, "a value for each slot"),
        (lambda w, y: exp(w.free(0)), {}, "1", r"w.free\(0\) has no value"),
    ],
)
def test_bad_scores_get_one_message(loss, scores, gold, message):
    with pytest.raises(exactsp.InputError, match=message):
        exactsp.evaluate(CLASSES, loss, scores, gold)


def softmax_twice(w, y):
    q = w.softmax(1)
    return logsumexp(q.values()) - q[y[1]]


def test_the_other_may_be_a_loss():
    assert exactsp.compare(CLASSES, "nll", other="separable", trials=2)
    assert exactsp.compare(CLASSES, "nll", lambda w, y: -log(w.softmax(1)[y[1]]), trials=2)
    found = exactsp.compare(CLASSES, "nll", exactsp.loss(softmax_twice), trials=2).mismatch
    x, k = np.array(list(found.scores.values())), int(found.gold) - 1
    assert found.yours == pytest.approx(BY_HAND["nll"](np.exp(x) / np.exp(x).sum(), k))


def test_class_weights_are_named():
    weighted = exactsp.loss(lambda w, y: -int(y[1]) * log(w.softmax(1)[y[1]]))
    assert "1 for [1], 2 for [2]" in str(exactsp.compare(CLASSES, "nll", weighted, trials=2))


@pytest.mark.parametrize(("rise", "tolerance"), [(1, 1e-5), (1e-9, 1e-12)])
def test_a_mismatch_shows_two_values_that_differ(rise, tolerance):
    def differs_at_zero(w, y):
        return BY_HAND["nll"](w.array[0], int(y[1]) - 1) + rise * (not w.array.any())

    result = exactsp.compare(CLASSES, "nll", function=differs_at_zero, tolerance=tolerance)
    stated, yours = (line.split()[1].rstrip(",") for line in str(result).splitlines()[3:5])
    assert float(yours) - float(stated) == pytest.approx(rise, rel=0.5)

"""`derive` on exps, squares and offsets, against closed forms from the literature."""

import math

import pytest
import sympy as sp

import exactsp
from exactsp import exp, log, logsumexp, maximum, square
from exactsp.prove.symbolic import stationarity, steps

BINARY = exactsp.space("multiclass", labels=["pos", "neg"])
THREE = exactsp.space("multiclass", 3)
TREES = exactsp.space("single-root", 3)
A, B, C = sp.symbols("a b c", positive=True)
TWO_SYMBOLS = BINARY.symbolic({"pos": A, "neg": B})
THREE_SYMBOLS = THREE.symbolic({"1": A, "2": B, "3": C})
P = A / (A + B)


def sign(y):
    return 1 if y[1] == "pos" else -1


def margin_loss(phi, **options):
    return exactsp.loss(
        lambda w, y: phi(sign(y) * w.free("f")), score=lambda w, z: sign(z) * w.free("f"), **options
    )


def sum_to_zero(w):
    return [sum(w.score(z) for z in w.structures) == 0]


def rivals(w, y):
    return [z for z in w.structures if z != y]


def equal(x, y):
    return sp.simplify(sp.expand_log(sp.factor(x - y, deep=True), force=True)) == 0


@pytest.mark.parametrize(
    ("phi", "link"),
    [
        (lambda t: exp(-t), sp.log(A / B) / 2),
        (lambda t: square(1 - t), 2 * P - 1),
        (lambda t: logsumexp(0, -t), sp.log(A / B)),
        (lambda t: logsumexp(0, -2 * t), sp.log(A / B) / 2),
        (lambda t: 2 * exp(-t / 2) + exp(-t / 2 + log(3)), sp.log(A / B)),
        (lambda t: exp(1 - t / 3), 3 * sp.log(A / B) / 2),
    ],
)
def test_the_links_of_margin_losses(phi, link):
    derived = exactsp.derive(TWO_SYMBOLS, margin_loss(phi))
    assert equal(derived.scores['["f"]'], link)
    assert equal(sp.log(derived.products["neg"]), -link)
    numeric = exactsp.derive(BINARY.counts({"pos": 7, "neg": 3}), margin_loss(phi))
    assert equal(numeric.scores['["f"]'], link.subs({A: 7, B: 3}))


def test_samme_has_the_optimum_of_zhu_and_others():
    samme = exactsp.loss(lambda w, y: exp(-w.score(y) / 2), subject_to=sum_to_zero)
    expected = 2 * (sp.log(A) - sp.log(A * B * C) / 3)
    assert equal(exactsp.derive(THREE_SYMBOLS, samme).scores["1=1"], expected)


def test_squares_that_sum_to_zero():
    def squares(w, y):
        return sum((1 + w.score(z)) ** 2 for z in rivals(w, y))

    scores = exactsp.derive(THREE_SYMBOLS, exactsp.loss(squares, subject_to=sum_to_zero)).scores
    inverses = [1 / (B + C), 1 / (A + C), 1 / (A + B)]
    assert sp.cancel(scores["1=1"] - (3 * inverses[0] / sum(inverses) - 1)) == 0


def test_pairwise_exponentials_learn_half_the_log_probabilities():
    def pairwise(w, y):
        return sum(exp(w.score(z) - w.score(y)) for z in rivals(w, y))

    derived = exactsp.derive(THREE_SYMBOLS, pairwise)
    assert equal(derived.scores["1=1"] - derived.scores["1=2"], sp.log(A / B) / 2)
    assert len(derived.gauge) == 1


def test_logit_adjustment_divides_by_the_prior():
    def adjusted(w, y):
        return logsumexp(w.score(z) + log(int(z[1])) for z in w.structures) - w.score(y)

    products = exactsp.derive(THREE_SYMBOLS, adjusted).products
    assert equal(products["1"] / products["2"], 2 * A / B)


def test_softmax_margin_on_two_classes_is_stationary_in_floats():
    def margin(w, y):
        return logsumexp(w.score(z) + (z != y) for z in w.structures) - w.score(y)

    for p in (TWO_SYMBOLS, BINARY.counts({"pos": 7, "neg": 3})):
        scores = exactsp.derive(p, margin).scores
        f = float((scores["1=pos"] - scores["1=neg"]).subs({A: 7, B: 3}))
        assert 7 / (1 + math.exp(f - 1)) == pytest.approx(3 / (1 + math.exp(-f - 1)))


def test_whole_and_half_coefficients_mix():
    def loss(w, y):
        return exp(w.free()) + exp(w.free() / 2) - 3 * w.free() / 2

    assert exactsp.derive(TWO_SYMBOLS, loss).scores["[]"] == 0


def test_the_outputs_of_a_target_get_their_scores():
    abstain = exactsp.target(lambda y, z: 0.25 if z == "?" else y[1] != z, ["pos", "neg", "?"])

    def score(w, z):
        return {"pos": w.free(), "neg": -w.free(), "?": 0.5}[z]

    loss = exactsp.loss(lambda w, y: square(1 - sign(y) * w.free()), score=score)
    derived = exactsp.derive(BINARY.counts({"pos": 3, "neg": 2}), loss, target=abstain)
    assert {z: sp.log(x) * 10 for z, x in derived.products.items()} == {"pos": 2, "neg": -2, "?": 5}


@pytest.mark.parametrize(
    ("loss", "error", "message"),
    [
        (margin_loss(lambda t: square(maximum(0, 1 - t))), exactsp.InputError, "a maximum"),
        (margin_loss(exp, subject_to=lambda w: [w.free("f") <= 1]), exactsp.InputError, "equality"),
        (
            margin_loss(exp, subject_to=lambda w: [w.free("f") == 1, w.free("f") == 2]),
            exactsp.InputError,
            "domain is empty",
        ),
        (lambda w, y: square(w.free(1)) - w.free(2), exactsp.InputError, "unbounded"),
        (lambda w, y: exp(w.free()) + w.free(), exactsp.InputError, "unbounded"),
        (lambda w, y: exp(w.free()), exactsp.Undecided, "no finite minimiser"),
        (margin_loss(lambda t: exp(-t) + square(t)), exactsp.Undecided, "no closed form"),
        (lambda w, y: sum(square(w.free(i)) for i in range(99)), exactsp.Undecided, "60 unknowns"),
        (margin_loss(lambda t: exp(t * 10**9)), exactsp.Undecided, "past 10,000"),
    ],
)
def test_what_it_cannot_do_is_one_message(loss, error, message):
    with pytest.raises(error, match=message):
        exactsp.derive(BINARY.counts({"pos": 7, "neg": 3}), loss)


def cross_entropy(w, y):
    return logsumexp(map(w.score, w.structures)) - w.score(y)


def test_log_sum_exps_of_the_parts_are_solved_in_weights_even_at_infinity():
    derived = exactsp.derive(THREE.counts({"1": 3, "2": 1}), cross_entropy)
    assert derived.products == {"1": 1, "2": sp.Rational(1, 3), "3": 0}
    assert derived.scores["1=3"] == -sp.oo
    assert derived.direction.get("1=3", 0) < derived.direction.get("1=1", 0)
    assert derived.equations == [3 * sp.Symbol("u[1=2]", positive=True) - 1]


def two_draws(w, y):
    a, b = map(w.score, w.structures)
    return logsumexp(2 * a, a + b, 2 * b) - 2 * w.score(y)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("loss", "p"),
    [
        ("nll", TREES.counts({"2 3 0": 2, "0 1 1": 1, "0 1 2": 1, "0 3 1": 1, "3 0 2": 1})),
        (two_draws, BINARY.counts({"pos": 1, "neg": 3})),
    ],
)
def test_a_closed_form_is_shown_only_within_the_enclosure(loss, p, monkeypatch, tmp_path):
    theorem = exactsp.check(p, loss)
    theorem.export(tmp_path / "true.tex")
    assert r"\sqrt{13}" in (tmp_path / "true.tex").read_text()

    def slightly_off(*question):
        found = stationarity.derive(*question)
        found.weights[min(found.weights)] *= 1 + sp.Rational(1, 10**6)
        return found

    monkeypatch.setattr(steps, "derive", slightly_off)
    theorem.export(tmp_path / "off.tex")
    assert "SymPy" not in (tmp_path / "off.tex").read_text()

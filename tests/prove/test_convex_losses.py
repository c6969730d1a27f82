"""Losses of the field, against their optima in closed form."""

from fractions import Fraction

import numpy as np
import pytest

import exactsp
from exactsp import exp, log, logsumexp, maximum, softplus, square
from exactsp.kernel.decoders import DECODERS, Decoder

TWO = exactsp.space("multiclass", labels=["a", "b"])
THREE = exactsp.space("multiclass", labels=["a", "b", "c"])


def sign(y):
    return 1 if y[1] == "a" else -1


def binary(margin_loss, **more):
    return exactsp.loss(
        lambda w, y: margin_loss(sign(y) * w.free()), score=lambda w, z: sign(z) * w.free(), **more
    )


MARGIN_LOSSES = {
    "exponential": lambda m: exp(-m),
    "least squares": lambda m: (1 - m) ** 2,
    "squared hinge": lambda m: square(maximum(0, 1 - m)),
    "absolute": lambda m: abs(1 - m),
    "logistic": lambda m: log(1 + exp(-m)),
    "exp of hinge": lambda m: exp(maximum(0, 1 - m)),
    "mixed": lambda m: softplus(-m / 3 + Fraction(1, 2)) + exp(-m) + (1 - m) ** 2 + abs(1 - m),
}


@pytest.mark.parametrize("name", MARGIN_LOSSES)
@pytest.mark.parametrize("counts", [(7, 3), (1, 0), (10**6 + 1, 10**6), (1, 10**9)])
def test_a_convex_margin_loss_that_falls_at_zero_is_consistent(name, counts):
    theorem = exactsp.check(
        TWO.counts(dict(zip("ab", counts, strict=True))), binary(MARGIN_LOSSES[name])
    )
    assert theorem.verdict == "consistent"
    assert exactsp.verify(theorem.certificate).verdict == "consistent"


@pytest.mark.parametrize(
    "name, counts, risk",
    [
        ("least squares", (7, 3), 4 * Fraction(7, 10) * Fraction(3, 10)),
        ("least squares", (10**9 + 7, 3), Fraction(12 * (10**9 + 7), (10**9 + 10) ** 2)),
        ("squared hinge", (7, 3), Fraction(21, 25)),
        ("absolute", (7, 3), Fraction(3, 5)),
        ("exponential", (4, 1), Fraction(4, 5)),  # 2 √(p (1 − p))
        ("exponential", (1, 0), 0),
        ("exponential", (7, 3), None),
        ("logistic", (1, 0), None),
    ],
)
def test_the_least_risk_is_given_where_it_is_rational(name, counts, risk):
    p = TWO.counts(dict(zip("ab", counts, strict=True)))
    assert exactsp.check(p, binary(MARGIN_LOSSES[name])).risk == risk


def adjusted(prior, temperature=1):
    """Its optimum scores y by log p(y) − log prior(y) / temperature."""

    def own(w, y):
        shifted = {z: w[1, z] + log(prior[z]) / temperature for z in prior}
        return logsumexp(shifted.values()) - shifted[y[1]]

    return own


@pytest.mark.parametrize(
    "prior, temperature, verdict, predicted",
    [
        ((1, 1, 1), 1, "consistent", ["a"]),
        ((3, 2, 7), 1, "tie", ["a", "b"]),
        ((Fraction(3, 2) + Fraction(1, 10**30), 1, 1), 1, "inconsistent", ["b"]),
        ((Fraction(3, 2) - Fraction(1, 10**30), 1, 1), 1, "consistent", ["a"]),
        ((36, 16, 1), 2, "tie", ["a", "b", "c"]),
    ],
)
def test_logarithms_cancel_exactly(prior, temperature, verdict, predicted):
    own = adjusted(dict(zip("abc", prior, strict=True)), temperature)
    exactsp.check(THREE.counts({"a": 6, "b": 4, "c": 1}), own).expect(verdict, predicted=predicted)


def test_one_bad_optimum_among_many_is_inconsistent():
    def blind(w, y):
        s = (w[1, "a"] + w[1, "b"]) / 2
        return softplus(s) - s / 3

    exactsp.check(TWO.counts({"a": 3, "b": 2}), blind).expect("inconsistent", predicted=["b"])


def test_a_flat_direction_is_found_beside_an_irrational_optimum():
    def blind(w, y):
        s = w[1, "a"] + w[1, "b"]
        return exp(s) + (s - sign(y)) ** 2

    assert exactsp.check(TWO.counts({"a": 3, "b": 2}), blind).verdict == "inconsistent"


def test_a_symmetry_explains_a_tie_at_an_irrational_optimum():
    def own(w, y):
        return sum(exp(w[1, z]) for z in "abc") + (w.score(y) - 1) ** 2

    cost = {"a": {"b": 1, "c": 1}, "b": {"a": 2, "c": 2}, "c": {"a": 1, "b": 1}}
    theorem = exactsp.check(THREE.counts({"a": 3, "b": 3, "c": 1}), own, cost=cost)
    theorem.expect("tie", bayes=["b"], predicted=["a", "b"])
    assert theorem.certificate["evidence"]["symmetries"]


def test_a_symmetry_may_flip_a_sign():
    own = binary(lambda m: exp(1 - m) + (1 - m) ** 2)
    cost = {"a": {"b": 1}, "b": {"a": 2}}
    exactsp.check(TWO.counts({"a": 1, "b": 1}), own, cost=cost).expect("tie", bayes=["b"])


@pytest.mark.parametrize(
    "counts, verdict",
    [((5, 3, 2), "consistent"), ((4, 3, 3), "consistent"), ((1, 0, 0), "consistent")],
)
def test_constraints_make_the_hinge_of_lee_lin_and_wahba_consistent(counts, verdict):
    @exactsp.loss(subject_to=lambda w: [sum(w[1, z] for z in "abc") == 0])
    def own(w, y):
        return sum(maximum(0, 1 + w[1, z]) for z in "abc" if z != y[1])

    p = THREE.counts(dict(zip("abc", counts, strict=True)))
    exactsp.check(p, own).expect(verdict, risk=3 * (1 - p["a"]))


def test_auxiliary_unknowns_state_sparsemap():
    space = exactsp.space("multi-root", 2)
    p = space.counts({"0 1": 4, "0 0": 3, "2 0": 3})

    def own(w, y):
        v = {(i, j): w.free(i, j) for i in w.slots for j in w.values(i)}
        best = maximum(w.score(z) - sum(v[part] for part in z.items()) for z in w.structures)
        return best + sum(x**2 for x in v.values()) / 2 - w.score(y)

    built_in = exactsp.check(p, "sparsemap")
    exactsp.check(p, own).expect(built_in.verdict, predicted=built_in.predicted)


@pytest.mark.parametrize(
    "own, message",
    [
        (binary(abs, subject_to=lambda w: [w.free() >= 1, 2 * w.free() <= 1]), "domain is empty"),
        (binary(abs, subject_to=lambda w: [w.free() == 1, w.free() == 2]), "domain is empty"),
        (binary(abs, subject_to=lambda w: [w.free() < 1]), "cannot be compared"),
        (binary(abs, subject_to=lambda w: [w.free()]), "must list conditions"),
        (binary(abs, subject_to=lambda w: [abs(w.free()) <= 1]), "must be affine"),
        (binary(lambda m: -m), "unbounded below"),
        (lambda w, y: exp(w[1, "a"]) + w[1, "a"] + exp(w[1, "b"]), "unbounded below"),
        (exactsp.loss(lambda w, y: 0, score=lambda w, z: {"a": 1}[z[1]]), "'b' has no score"),
        (exactsp.loss(lambda w, y: 0, score=lambda w, z: abs(w.score(z))), "does not depend on"),
        (binary(lambda m: 1 - m / (1 + m)), r"`m / \(1 \+ m\)`.*divides by 0"),
        (binary(np.exp), "use the logsumexp, softplus, maximum, exp"),
        (binary(log), "takes the log of 0"),
        (binary(lambda m: m + log(0)), "log takes a positive number"),
        (lambda w, y: w.free(0.5), "strings and integers"),
    ],
)
def test_what_cannot_be_stated_gets_one_message(own, message):
    with pytest.raises(exactsp.InputError, match=message):
        exactsp.check(TWO.counts({"a": 2, "b": 1}), own)


def test_a_link_is_refused_with_least_loss():
    with pytest.raises(exactsp.InputError, match="reads no scores"):
        binary(abs, predicts="least-loss")


def test_an_enclosed_optimum_has_its_prediction_and_regret():
    def distance(y, z):
        return abs(int(y[1]) - int(z[1]))

    def own(w, y):
        return logsumexp(w.score(z) + distance(y, z) for z in w.structures) - w.score(y)

    p = exactsp.space("multiclass", 3).counts({"1": 9, "2": 3, "3": 8})
    theorem = exactsp.check(p, own, target=distance)
    theorem.expect("inconsistent", bayes=["2"], predicted=["1"], regret=Fraction(1, 10))


def test_a_decoder_that_declares_nothing_is_refused(monkeypatch):
    certificate = exactsp.check(TWO.counts({"a": 2, "b": 1}), binary(exp)).certificate
    monkeypatch.setitem(DECODERS, "new", Decoder("new"))
    certificate["claim"]["decoder"] = "new"
    with pytest.raises(exactsp.Rejected, match="a decoder that takes the highest score"):
        exactsp.verify(certificate)

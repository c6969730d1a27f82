"""`decide` proves losses consistent by descent, and takes turns with the search."""

from itertools import product

import pytest

import exactsp
from exactsp import exp, logsumexp, maximum, softplus, square
from support import brute

CLASSES = exactsp.space("multiclass", 3)


def cross_entropy(w, y):
    return logsumexp(map(w.score, w.structures)) - w.score(y)


def pairwise(phi):
    return lambda w, y: sum(phi(w.score(y) - w.score(z)) for z in w.structures if z != y)


def sum_zero(phi):
    return exactsp.loss(
        lambda w, y: sum(phi(-w.score(z)) for z in w.structures if z != y),
        subject_to=lambda w: [sum(map(w.score, w.structures)) == 0],
    )


def one_vs_all(phi):
    return lambda w, y: sum(phi(w.score(z) if z == y else -w.score(z)) for z in w.structures)


def hinge(t):
    return maximum(0, 1 - t)


SMOOTH = {
    "exp": lambda t: exp(-t),
    "shifted exp": lambda t: exp(-1 - t),
    "logistic": lambda t: softplus(-t),
    "shifted logistic": lambda t: softplus(-1 - t),
    "squared hinge": lambda t: square(hinge(t)),
}


@pytest.mark.parametrize(("family", "phi"), list(product((pairwise, sum_zero, one_vs_all), SMOOTH)))
def test_smooth_margin_losses_are_consistent(family, phi):
    theorem = exactsp.decide(CLASSES, family(SMOOTH[phi]), budget=1)
    assert (theorem.verdict, theorem.kernel.rule, theorem.search) == ("consistent", "descent", None)
    assert exactsp.verify(theorem.certificate).verdict == "consistent"


def test_cross_entropy_has_the_textbook_proof():
    (case,) = exactsp.decide(CLASSES, cross_entropy).certificate["evidence"]["cases"]
    (leaf,) = case["proofs"]
    assert leaf["direction"] == {f"1={case['predicted']}": "1", f"1={case['better']}": "-1"}
    assert [multiplier for multiplier, *_ in leaf["products"]] == ["1", "1"]


@pytest.mark.slow
@pytest.mark.parametrize("loss", [cross_entropy, sum_zero(hinge), pairwise(SMOOTH["exp"])])
def test_ten_classes_need_one_pair(loss):
    theorem = exactsp.decide(exactsp.space("multiclass", 10), loss).expect("consistent")
    assert len(theorem.certificate["evidence"]["cases"]) == 1


SMALL = [("multiclass", n) for n in (3, 4, 5)] + [("multilabel", 2), ("bracketing", 4)]
SMALL += [(name, 2) for name in ("bio", "bioes", "bio-bigram", "multi-root")]


@pytest.mark.slow
@pytest.mark.parametrize("target", ["zero-one", "hamming"])
@pytest.mark.parametrize("loss", ["hinge", "weston-watkins", "sparsemap"])
@pytest.mark.parametrize("key", SMALL, ids=str)
def test_margin_and_sparse_losses_are_settled_on_five_structures(key, loss, target):
    space = exactsp.space(*key)
    theorem = exactsp.decide(space, loss, target=target)
    allowed = {"consistent": {"consistent"}, "tie": {"consistent", "tie"}}.get(theorem.verdict)
    if allowed:
        grid = [counts for counts in product(range(3), repeat=len(space.structures)) if any(counts)]
        for counts in grid[:: len(grid) // 25]:
            p = space.counts(dict(zip(space.structures, counts, strict=True)))
            assert exactsp.check(p, loss, target=target).verdict in allowed
    if theorem.verdict != "consistent":
        example = exactsp.check(space.counts(theorem.counts), loss, target=target)
        assert example.verdict == theorem.verdict


def test_head_selection_on_two_words_is_consistent_for_attachment_score():
    exactsp.decide(exactsp.space("multi-root", 2), target="hamming").expect("consistent")
    Y = brute.space("multi-root", 2)
    for counts in filter(any, product(range(6), repeat=3)):
        p = brute.normalise({y: n for y, n in zip(Y, counts, strict=True) if n})
        assert set(brute.predict(Y, p)) <= set(brute.bayes(Y, p, "hamming"))


def test_an_open_case_gives_a_counterexample_that_the_budget_would_not():
    """Weights of 100 and 101 fail only where the two classes are within 1/2 percent."""

    def weighted(w, y):
        return (100 + (y[1] == "1")) * cross_entropy(w, y)

    theorem = exactsp.decide(exactsp.space("multiclass", 2), weighted, budget=5)
    assert theorem.verdict == "inconsistent"
    assert 100 * theorem.counts["2"] < 101 * theorem.counts["1"] < 101 * theorem.counts["2"]
    assert "could not close" in theorem.search.description


def test_the_proof_does_not_wait_for_the_budget():
    tried = []
    exactsp.decide(CLASSES, "hinge", budget=10**9, progress=lambda _, n: tried.append(n))
    assert max(tried, default=0) < 200


def test_a_true_theorem_beyond_the_facts_is_undecided_with_the_reason():
    with pytest.raises(exactsp.Inconclusive, match="No proof by descent"):
        exactsp.decide(exactsp.space("bracketing", 4), target="hamming", budget=100)


@pytest.mark.parametrize("size", [1, 3])
def test_a_loss_without_an_optimum_is_not_called_consistent(size):
    with pytest.raises(exactsp.InputError, match="unbounded"):
        exactsp.decide(exactsp.space("multiclass", size), lambda w, y: -w.score(y))

"""`check` and `derive` against the brute-force oracle and against known answers."""

import random
from fractions import Fraction

import pytest
import sympy

import exactsp
from exactsp import logsumexp, softplus
from support import brute

SPACES = [
    {"name": "multiclass", "size": 3, "labels": ["cat", "dog", "eel"]},
    {"name": "multilabel", "size": 3},
    {"name": "bio", "size": 2},
    {"name": "bio", "size": 3},
    {"name": "bio", "size": 2, "labels": ["PER", "LOC"]},
    {"name": "bioes", "size": 3},
    {"name": "bio-bigram", "size": 2},
    {"name": "multi-root", "size": 1},
    {"name": "multi-root", "size": 3},
    {"name": "single-root", "size": 3},
    {"name": "single-root", "size": 2, "labels": ["a", "b"]},
    {"name": "projective-multi-root", "size": 3},
    {"name": "projective-single-root", "size": 3},
    {"name": "bracketing", "size": 4},
    {"name": "permutation", "size": 3},
    {"name": "explicit", "size": 2, "structures": ["a a", "a b", "b a", "b b", "c c"]},
]
TINY = Fraction(1, 10**50)
TREES = exactsp.space("single-root", 3)
FIGURE_1 = {"B I": "3/10", "B B": "1/5", "B O": "3/20", "O B": "1/5", "O O": "3/20"}
FIGURE_3 = dict.fromkeys(TREES.structures, 1) | {"0 1 1": 6, "0 1 2": 4, "3 0 2": 4}
SYMMETRIC = {"2 3 0": 2, "0 1 1": 1, "0 1 2": 1, "0 3 1": 1, "3 0 2": 1}


def label(keys):
    return f"{keys['name']}-{keys['size']}{'-labelled' * ('labels' in keys)}"


every_space = pytest.mark.parametrize("keys", SPACES, ids=label)
every_loss = pytest.mark.parametrize("loss", brute.SMOOTH)


def samples(Y, rng):
    """A point mass, the uniform distribution, sparse ones with ties, and a dense one."""
    ys = sorted(Y)
    yield {rng.choice(ys): 1}
    yield dict.fromkeys(ys, 1)
    for support, most in ((3, 2), (5, 4), (len(ys), 50)):
        yield {y: rng.randint(1, most) for y in rng.sample(ys, min(support, len(ys)))}


def targets(Y, rng):
    cost = {truth: {y: rng.randint(0, 3) for y in Y if y != truth} for truth in Y}
    return [{"target": "zero-one"}, {"target": "hamming"}, {"target": "cost", "cost": cost}]


def agree(theorem, expected):
    assert theorem.verdict == expected.verdict
    assert set(theorem.bayes) == expected.bayes
    if theorem.predicted is None:
        assert theorem.regret in (None, expected.regret)
    elif expected.regret is None:
        assert theorem.regret is None
        assert len(theorem.predicted) == min(100, len(expected.predicted))
    else:
        assert (set(theorem.predicted), theorem.regret) == (expected.predicted, expected.regret)


@every_space
@every_loss
@pytest.mark.slow
def test_map_agrees_with_brute_force(keys, loss):
    space, Y, rng = exactsp.space(**keys), brute.space(**keys), random.Random(label(keys) + loss)
    for counts, question in zip(samples(Y, rng), 2 * targets(Y, rng)[::-1], strict=False):
        theorem = exactsp.check(space.counts(counts), loss, **question)
        agree(theorem, brute.answer(Y, counts, loss, **question))


@every_space
@pytest.mark.parametrize("decoder", ["marginal", "greedy"])
def test_decoders_of_marginals_agree_with_brute_force(keys, decoder):
    space, Y, rng = exactsp.space(**keys), brute.space(**keys), random.Random(label(keys))
    for counts in samples(Y, rng):
        losses = rng.sample(["separable", "nll", "one-vs-all"], 3)
        for loss, question in zip(losses, targets(Y, rng), strict=True):
            theorem = exactsp.check(space.counts(counts), loss, decoder=decoder, **question)
            agree(theorem, brute.answer(Y, counts, loss, decoder=decoder, **question))


@pytest.mark.parametrize("decoder", ["marginal", "greedy"])
def test_losses_without_marginals_refuse_their_decoders(decoder):
    for loss in ("one-vs-each", OWN["nll"]):
        with pytest.raises(exactsp.InputError, match=decoder):
            exactsp.check(FIGURE_1, loss, space="bio", decoder=decoder)


@every_loss
@pytest.mark.parametrize("margin", [-TINY, TINY], ids=["below", "above"])
def test_a_margin_of_ten_to_the_minus_fifty_decides(loss, margin):
    counts = {"B B": 3 + margin, "O O": 3, "B O": 1, "O B": 1, "B I": 0}
    theorem = exactsp.check(exactsp.space("bio", 2).counts(counts), loss)
    agree(theorem, brute.answer(brute.space("bio", 2), counts, loss))
    assert theorem.predicted == ["B B" if margin > 0 else "O O"]


@pytest.mark.parametrize("loss", brute.SMOOTH[1:])
@pytest.mark.slow
def test_a_probability_of_ten_to_the_minus_fifty_is_not_zero(loss):
    counts = {"a": 2, "b": TINY, "c": 0}
    keys = {"name": "multiclass", "size": 3, "labels": list(counts)}
    theorem = exactsp.check(exactsp.space(**keys).counts(counts), loss)
    agree(theorem, brute.answer(brute.space(**keys), counts, loss))
    counts = {"B B": 3, "O O": 2, "B I": TINY}
    assert exactsp.check(exactsp.space("bio", 2).counts(counts), loss).predicted == ["B B"]


def test_a_tiny_margin_breaks_an_irrational_tie():
    counts = SYMMETRIC | {"2 3 0": 2 + TINY}
    theorem = exactsp.check(TREES.counts(counts), "nll")
    agree(theorem, brute.answer(brute.space("single-root", 3), counts, "nll"))
    assert theorem.verdict == "consistent"


def test_the_nll_on_figure_3_and_its_variant():
    assert exactsp.check(TREES.counts(FIGURE_3), "nll").verdict == "consistent"
    variant = exactsp.check(TREES.counts(FIGURE_3 | {"3 0 2": 1, "2 0 2": 4}), "nll")
    assert (variant.verdict, variant.predicted) == ("inconsistent", ["0 1 2"])


def test_a_symmetry_proves_a_tie_at_an_irrational_optimum():
    theorem = exactsp.check(TREES.counts(SYMMETRIC), "nll")
    assert (theorem.verdict, sorted(theorem.predicted)) == ("tie", ["0 1 2", "0 3 1", "2 3 0"])
    assert theorem.certificate["evidence"]["symmetries"]
    (dual,) = theorem.certificate["evidence"]["dual"]
    shares = dict(zip(TREES.structures, map(int, dual), strict=True))
    for y in theorem.predicted:
        assert shares[y] / sum(shares.values()) == pytest.approx((11 - 13**0.5) / 36)


def test_the_marginal_decoder_searches_unseen_parts():
    p = exactsp.space("permutation", 4).counts({"1 2 3 4": 1, "1 3 4 2": 1, "2 3 1 4": 1})
    theorem = exactsp.check(p, target="hamming", decoder="marginal")
    assert theorem.verdict == "consistent"
    assert "1 3 2 4" in theorem.predicted


OWN = {
    "separable": lambda w, y: sum(logsumexp(w[i, v] for v in w.values(i)) - w[i, y[i]] for i in y),
    "nll": lambda w, y: logsumexp(map(w.score, w.structures)) - w.score(y),
    "one-vs-all": lambda w, y: sum(softplus(w.score(z)) for z in w.structures) - w.score(y),
    "one-vs-each": lambda w, y: sum(
        softplus(w.score(z) - w.score(y)) for z in w.structures if z != y
    ),
}


@every_loss
@pytest.mark.parametrize("keys", [SPACES[i] for i in (0, 2, 7, 12, 13, 14)], ids=label)
@pytest.mark.slow
def test_a_built_in_loss_written_out_gives_the_same_verdict(keys, loss):
    space, Y, rng = exactsp.space(**keys), brute.space(**keys), random.Random(label(keys) + loss)
    for counts in samples(Y, rng):
        built_in = exactsp.check(space.counts(counts), loss)
        own = exactsp.check(space.counts(counts), OWN[loss])
        assert (own.verdict, own.bayes) == (built_in.verdict, built_in.bayes)
        assert own.predicted in (None, built_in.predicted)


def nll_of_differences(w, y):
    return logsumexp(w.score(z) - w.score(y) for z in w.structures)


@pytest.mark.parametrize("loss", [OWN["nll"], nll_of_differences])
def test_a_symmetry_proves_the_same_tie_for_the_loss_written_out(loss):
    theorem = exactsp.check(TREES.counts(SYMMETRIC), loss)
    theorem.expect("tie", bayes=["2 3 0"], predicted=["0 1 2", "0 3 1", "2 3 0"], regret="1/6")
    assert exactsp.check(TREES.counts(FIGURE_3), loss).verdict == "consistent"


@pytest.mark.parametrize("loss", ["separable", "nll"])
def test_least_loss_ranks_a_normalised_model_as_its_scores_do(loss):
    own = exactsp.loss(predicts="least-loss")(OWN[loss])
    Y = brute.space("bio", 2)
    for counts in samples(Y, random.Random(loss)):
        theorem = exactsp.check(exactsp.space("bio", 2).counts(counts), own)
        agree(theorem, brute.answer(Y, counts, loss))


@pytest.mark.parametrize("p", [{"a": 2, "b": 1}, {"a": 1, "b": 2}, {"a": 99, "b": 1}])
def test_a_loss_with_two_optima_is_judged_by_the_worse(p):
    def against_c(w, y):
        return sum(softplus(w[1, "c"] - w[1, v]) for v in "ab" if v == y[1])

    theorem = exactsp.check(exactsp.space("multiclass", labels=list("abc")).counts(p), against_c)
    assert (theorem.verdict, theorem.predicted) == ("inconsistent", [min(p, key=p.get)])


@pytest.mark.parametrize(
    ("loss", "message"),
    [
        (lambda w, y: 1 / w.score(y), "undefined"),
        (lambda w, y: max(w.score(y), 0), "cannot be compared"),
        (lambda w, y: -w.score(y), "unbounded below"),
    ],
)
def test_a_loss_without_a_value_or_an_optimum_is_refused(loss, message):
    with pytest.raises(exactsp.InputError, match=message):
        exactsp.check(FIGURE_1, loss, space="bio")


@every_space
def test_sympy_derives_the_marginals_for_separable(keys):
    space, Y = exactsp.space(**keys), brute.space(**keys)
    *_, counts, _ = samples(Y, random.Random(label(keys)))
    products = exactsp.derive(space.counts(counts), "separable").products
    assert {y: x for y, x in products.items() if x} == brute.scores(Y, counts, "separable")


@every_loss
def test_sympy_derives_the_closed_forms_on_classes(loss):
    p = {"a": Fraction(1, 2), "b": Fraction(1, 3), "c": Fraction(1, 6)}
    u = exactsp.derive(p, loss, space="multiclass").products
    if loss == "one-vs-all":
        assert u == {y: x / (1 - x) for y, x in p.items()}
    else:
        assert {y: x / sum(u.values()) for y, x in u.items()} == p


def test_sympy_derives_an_irrational_optimum():
    def quadratic(w, y):
        return logsumexp(0, w[1, "a"], 2 * w[1, "a"]) - w[1, "a"] / 2

    weights = exactsp.derive({"a": 1}, quadratic, space="multiclass").weights
    assert sympy.simplify(weights["1=a"] - (sympy.sqrt(13) - 1) / 6) == 0


@pytest.mark.parametrize("loss", brute.SMOOTH[1:])
def test_sympy_is_not_asked_what_it_cannot_finish(loss):
    space = exactsp.space("multi-root", 3)
    with pytest.raises(exactsp.Undecided, match="SymPy"):
        exactsp.derive(space.counts({y: i + 1 for i, y in enumerate(space.structures)}), loss)


def test_sympy_derives_the_tie_at_a_square_root():
    counts = {"2 3 0": 2, "0 1 1": 1, "0 1 2": 1, "0 3 1": 1, "3 0 2": 1}
    products = exactsp.derive(exactsp.space("single-root", 3).counts(counts), "nll").products
    for y in ("2 3 0", "0 1 2", "0 3 1"):
        assert sympy.expand(products[y] - (11 - sympy.sqrt(13)) / 36) == 0


def test_sympy_is_not_asked_to_clear_many_denominators():
    space = exactsp.space("single-root", 3)
    with pytest.raises(exactsp.Undecided, match="SymPy"):
        exactsp.derive(
            space.counts({y: i + 1 for i, y in enumerate(space.structures)}), "one-vs-each"
        )

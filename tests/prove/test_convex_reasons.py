"""What `convex` proves beside a verdict, and by how few programs, against independent answers."""

import random
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog

import exactsp
from exactsp import exp, logsumexp, maximum
from exactsp.prove.convex.optima import Contest
from support import brute
from support.margins import SPACES, draw, oracle
from support.optimise import vectors

pytestmark = pytest.mark.slow


def cross_entropy(w, y):
    return logsumexp(w.score(z) for z in w.structures) - w.score(y)


def token_wise(w, y):
    """With a weight of 2 on the scores, so that the optimum's weights are square roots."""
    return sum(logsumexp(2 * w[i, v] for v in w.values(i)) - 2 * w[i, y[i]] for i in w.slots)


@pytest.mark.parametrize(("own", "loss"), [(cross_entropy, "nll"), (token_wise, "separable")])
@pytest.mark.parametrize("target", ["zero-one", "hamming"])
def test_own_softmaxes_agree_with_brute_force(own, loss, target):
    rng = random.Random(loss + target)
    for name, size in SPACES:
        Y = brute.space(name, size)
        counts = draw(rng, Y)
        theorem = exactsp.check(exactsp.space(name, size).counts(counts), own, target=target)
        answer = brute.answer(Y, brute.normalise(counts), loss, target)
        assert (theorem.verdict, theorem.regret) == (answer.verdict, answer.regret), counts
        assert set(theorem.predicted) == answer.predicted
        assert theorem.kernel.outcome.every_optimum_fails == (answer.verdict == "inconsistent")
        assert loss == "nll" or "bits" not in theorem.certificate["evidence"]


def test_a_rational_optimum_is_exact_though_stationarity_does_not_force_it():
    p = exactsp.space("multilabel", 2).counts({"0 0": 7, "0 1": 1, "1 0": 2, "1 1": 3})
    theorem = exactsp.check(p, cross_entropy)
    assert theorem.predicted == ["0 0"]
    assert "bits" not in theorem.certificate["evidence"]


@pytest.mark.parametrize(("name", "size"), [("multiclass", 3), ("single-root", 3)])
def test_a_margin_that_no_float_holds(name, size):
    space = exactsp.space(name, size)
    counts = dict.fromkeys(space.structures, 10**60)
    counts[space.structures[1]] += 1
    own, built_in = (exactsp.check(space.counts(counts), x) for x in (cross_entropy, "nll"))
    assert (own.verdict, own.predicted) == (built_in.verdict, built_in.predicted)


def can_win(v, terms, risk, y):
    """Whether y has the highest score at some minimiser of Σ weight · max(⟨w, a⟩ + c)."""
    unit, zeros = np.eye(len(terms)), np.zeros(len(terms))
    rows = [([*a, *-unit[k]], -c) for k, (_, options) in enumerate(terms) for a, c in options]
    rows += [([*(v[z] - v[y]), *zeros], 0) for z in v]
    goal = [*0 * v[y], *(weight for weight, _ in terms)]
    return linprog(goal, *zip(*rows, strict=True), bounds=(None, None)).fun < risk + 1e-9


def test_every_optimum_fails_just_if_no_bayes_output_can_win():
    rng, seen = random.Random(0), set()
    for name, size in [("multiclass", 3), ("multilabel", 2)] * 25:
        Y, space = brute.space(name, size), exactsp.space(name, size)
        v, counts, names = vectors(Y), draw(rng, Y), space.structures
        table = {y: [(*rng.sample(names, 2), rng.randint(0, 2)) for _ in range(2)] for y in names}

        def own(w, gold, table=table, names=names):
            score = dict(zip(names, map(w.score, w.structures), strict=True))
            y = names[w.structures.index(gold)]
            return maximum([0, *(score[a] - score[b] + c for a, b, c in table[y])])

        theorem = exactsp.check(space.counts(counts), own)
        terms = [
            (float(x), [(0 * v[y], 0), *((v[a] - v[b], c) for a, b, c in table[y])])
            for y, x in brute.normalise(counts).items()
        ]
        hopeless = not any(can_win(v, terms, theorem.risk, y) for y in theorem.bayes)
        assert theorem.kernel.outcome.every_optimum_fails == hopeless
        seen.add((theorem.verdict, hopeless))
    assert seen >= {("inconsistent", True), ("inconsistent", False)}


@pytest.mark.parametrize("loss", ["hinge", "sparsemap"])
def test_most_reasons_are_looked_up(loss, monkeypatch):
    solved, lead = [], Contest.lead
    monkeypatch.setattr(Contest, "lead", lambda self, z: solved.append(z) or lead(self, z))
    counts = {"B I O B O": 5, "O B B I I": 4, "B B O O B": 3}
    theorem = exactsp.check(exactsp.space("bio", 5).counts(counts), loss, target="hamming")
    assert theorem.verdict == oracle(brute.space("bio", 5), counts, loss, "hamming", None)[0]
    assert len(theorem.certificate["evidence"]["losers"]) > 5 * len(solved)


def test_sparsemap_shows_the_marginals():
    p = exactsp.space("bio", 2).counts({"B I": 6, "O B": 1, "B O": 2})
    w = exactsp.check(p, "sparsemap").certificate["evidence"]["w"]
    assert {part: Fraction(x) for part, x in w.items()} == {
        part: x for part, x in p.marginals.items() if x
    }


@pytest.mark.parametrize("own", [cross_entropy, lambda w, y: exp(w.score(y)) - 2 * w.score(y)])
def test_an_own_loss_on_a_single_structure(own):
    theorem = exactsp.decide(exactsp.space("single-root", 1), own)
    assert (theorem.verdict, theorem.kernel.rule) == ("consistent", "single-structure")


def pairwise_exponential(w, y):
    return sum(exp(w.score(z) - w.score(y)) for z in w.structures if z != y)


@pytest.mark.parametrize("rare", [Fraction(1, 10**15), Fraction(1, 10**150), 10**12 + 39])
def test_a_rational_optimum_stays_exact_under_long_counts(rare):
    """The counts are a product of two slots' own, so the model fits them."""
    counts = {"0 0": 3 * rare, "0 1": 6, "1 0": rare, "1 1": 2}
    theorem = exactsp.check(exactsp.space("multilabel", 2).counts(counts), cross_entropy)
    assert theorem.predicted == [max(counts, key=counts.get)]
    assert "bits" not in theorem.certificate["evidence"]


def test_a_tiny_count_decides_among_the_modes():
    counts = {"1 3 2": Fraction(1, 10**150), "2 3 1": 1, "2 1 3": 1, "3 2 1": 1}
    p = exactsp.space("permutation", 3).counts(counts)
    own, built_in = (exactsp.check(p, loss).predicted for loss in (cross_entropy, "nll"))
    assert own == built_in == ["2 3 1"]


TREES = {"0 1 2": 1, "2 0 1": 2, "3 3 0": 1, "2 0 2": 2, "0 1 1": 1, "3 0 2": 1}


@pytest.mark.parametrize(
    ("name", "size", "counts", "rare"),
    [("single-root", 3, TREES, "2 3 0"), ("multilabel", 2, {"0 0": 1, "1 0": 1, "1 1": 1}, "0 1")],
)
def test_a_term_too_light_for_floats_hides_no_prediction(name, size, counts, rare):
    space = exactsp.space(name, size)
    light, lighter = (
        exactsp.check(space.counts({rare: Fraction(1, 10**n), **counts}), pairwise_exponential)
        for n in (4, 150)
    )
    assert len(lighter.predicted) == 1
    assert (lighter.verdict, lighter.predicted) == (light.verdict, light.predicted)


@pytest.mark.parametrize(("name", "size"), [("multiclass", 3), ("bio", 2), ("single-root", 2)])
def test_an_optimum_that_may_shift_is_logarithms_alone(name, size):
    def weighted(w, y):
        return (2 if y == w.structures[0] else 1) * token_wise(w, y)

    space = exactsp.space(name, size)
    p = space.counts({y: 2 * n + 3 for n, y in enumerate(space.structures)})
    evidence = exactsp.check(p, weighted).certificate["evidence"]
    assert evidence["logs"]
    assert evidence["w"] == {}

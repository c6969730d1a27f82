"""Minimum-risk decoding and Chow's rule, against iterative proportional fitting in floats."""

import random
from fractions import Fraction

import numpy as np
import pytest

import exactsp
from support.links import CLASSES, LEAST_RISK, chow, cross_entropy, rejection

TAGS = exactsp.space("bio", 2)
SPACES = [("bio", 2), ("multilabel", 2), ("multi-root", 3)]  # the last has irrational optima


def spelled(space):
    return [space.kernel.spell(y) for y in space.kernel.structures]


def fitted(names, p):
    """The distribution of greatest entropy with the marginals of p."""
    words = np.array([name.split() for name in names])
    q = np.full(len(names), 1 / len(names))
    for _ in range(400):
        for column in words.T:
            for value in set(column):
                has = column == value
                q[has] *= p[has].sum() / q[has].sum()
    return q


def table(names, costs):
    return {y: dict(zip(names, row, strict=True)) for y, row in zip(names, costs, strict=True)}


def least(names, values):
    return sorted(z for z, x in zip(names, values, strict=True) if x < min(values) + 1e-9)


def agrees_with_floats(seed):
    rng = random.Random(seed)
    space = exactsp.space(*SPACES[seed % 3])
    names = spelled(space)
    counts = [rng.randint(1, 30) for _ in names]
    costs = [[rng.randint(0, 20) for _ in names] for _ in names]
    p = space.counts(dict(zip(names, counts, strict=True)))
    theorem = exactsp.check(p, "nll", cost=table(names, costs), **LEAST_RISK)
    shares = np.array(counts) / sum(counts)
    assert sorted(theorem.bayes) == least(names, shares @ costs)
    assert sorted(theorem.predicted) == least(names, fitted(names, shares) @ costs)
    return theorem.verdict


def test_a_prediction_is_that_of_floats():
    agrees_with_floats(seed=0)


@pytest.mark.slow
def test_many_predictions_are_those_of_floats():
    assert {"consistent", "inconsistent"} <= set(map(agrees_with_floats, range(120)))


def holds_in_floats(theorem, names, costs, scores):
    """The excess risk of a softmax is its divergence from the one that fits."""
    rng, words = np.random.default_rng(0), [name.split() for name in names]
    parts = sorted({part for y in words for part in enumerate(y)})
    features = np.array([[part in enumerate(y) for part in parts] for y in words], float)
    ratios = []
    for _ in range(8):
        p = rng.dirichlet([0.5] * len(names)) + 0.002
        best = fitted(names, p := p / p.sum())
        q = np.exp(rng.normal(0, 1.5, (2000, len(parts))) @ features.T)
        q /= q.sum(axis=1, keepdims=True)
        regret = (p @ costs)[scores(q).argmax(axis=1)] - (p @ costs).min()
        excess = np.log(best / q) @ best
        ratios += list(excess[regret > 0] / regret[regret > 0] ** 2)
    assert theorem.constant <= min(ratios) < 10 * theorem.constant


def test_chows_rule_has_a_bound():
    theorem = exactsp.decide(CLASSES, chow(Fraction(3, 4)), target=rejection())
    theorem.expect("consistent", constant="9/8", power=2)
    assert (theorem.example, theorem.counts, theorem.search) == (None, None, None)
    costs = np.hstack([1 - np.eye(3), np.full((3, 1), 0.25)])
    holds_in_floats(theorem, list("abc"), costs, lambda q: np.insert(q, 3, 0.75, axis=1))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "size"), [("bio", 2), ("bio", 3), ("single-root", 3), ("multi-root", 3)]
)
def test_hamming_has_a_bound(name, size):
    space = exactsp.space(name, size)
    theorem = exactsp.bound(space, "nll", target="hamming", **LEAST_RISK)
    # Where the two outputs differ in every slot, their costs differ by a range of 2 · size.
    theorem.expect("consistent", constant=Fraction(2, (2 * size) ** 2), power=2)
    names = spelled(space)
    words = np.array([y.split() for y in names])
    costs = (words[:, None] != words[None]).sum(axis=2)
    holds_in_floats(theorem, names, costs, lambda q: -q @ costs)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_any_cost_on_classes_has_a_bound(seed):
    rng, unit = random.Random(seed), Fraction(7, 3) ** (seed - 4)
    costs = [[rng.randint(0, 9) * unit for _ in "abc"] for _ in "abc"]
    theorem = exactsp.decide(CLASSES, "nll", cost=table("abc", costs), **LEAST_RISK)
    assert theorem.verdict == "consistent"
    floats = np.array(costs, float)
    if len({int(row.argmin()) for row in floats}) == 3:  # each output is predicted somewhere
        holds_in_floats(theorem, list("abc"), floats, lambda q: -q @ floats)


@pytest.mark.slow
def test_many_structures_take_one_direction_for_each_output():
    space = exactsp.space("multiclass", 21)
    theorem = exactsp.decide(space, tripled, target="hamming", **LEAST_RISK)
    theorem.expect("consistent", constant="3/2")  # three times that of Pinsker's inequality


def by_margins(w, y):
    return exactsp.log(sum(exactsp.exp(w.score(z) - w.score(y)) for z in w.structures))


def tripled(w, y):
    return 3 * cross_entropy(w, y)


@pytest.mark.slow
@pytest.mark.parametrize(("loss", "constant"), [(by_margins, "9/8"), (tripled, "27/8")])
def test_the_spelling_of_the_loss_does_not_matter(loss, constant):
    by_link = exactsp.bound(CLASSES, chow(Fraction(3, 4), loss), target=rejection())
    by_risk = exactsp.bound(CLASSES, loss, target=rejection(), **LEAST_RISK)
    assert by_link.constant == by_risk.constant == Fraction(constant)


@pytest.mark.slow
def test_chows_rule_on_one_logit():
    def logistic(w, y):
        return exactsp.log(1 + exactsp.exp((1 - 2 * y[1]) * w[1, 1]))

    def score(w, z):
        q = exactsp.sigmoid(w[1, 1])
        return {"no": 1 - q, "yes": q, "reject": Fraction(3, 4)}[z]

    @exactsp.target(outputs=["no", "yes", "reject"])
    def cost(y, z):
        return {"no": y[1], "yes": 1 - y[1], "reject": Fraction(1, 4)}[z]

    bit = exactsp.space("multilabel", 1)
    theorem = exactsp.bound(bit, exactsp.loss(logistic, score=score), target=cost)
    theorem.expect("consistent", constant="9/8")


@pytest.mark.parametrize(
    ("threshold", "verdict", "predicted"),
    [
        ("2/5", "inconsistent", ["a"]),
        ("1/2", "tie", ["a", "reject"]),
        ("3/5", "consistent", ["reject"]),
    ],
)
def test_a_threshold_is_compared_exactly(threshold, verdict, predicted):
    p = CLASSES.counts({"a": 3, "b": 2, "c": 1})
    theorem = exactsp.check(p, chow(Fraction(threshold)), target=rejection())
    theorem.expect(verdict, bayes=["reject"], predicted=predicted)
    assert "a link on the model's probabilities" in theorem.statement


@pytest.mark.slow
def test_a_tie_in_the_limit_is_not_called_one():
    p = CLASSES.counts({"a": 1, "b": 1})
    with pytest.raises(exactsp.Undecided, match="only in the limit"):
        exactsp.check(p, chow(Fraction(1, 2)), target=rejection())


@pytest.mark.slow
@pytest.mark.parametrize(("threshold", "verdict"), [("1/2", "inconsistent"), ("4/5", "consistent")])
def test_boxes_take_a_softmax_that_the_loss_lacks(threshold, verdict):
    """The optimum is w = 3/4, whose sigmoid is 0.679."""

    def score(w, z):
        return exactsp.sigmoid(w[1, 1]) if z == "yes" else Fraction(threshold)

    loss = exactsp.loss(lambda w, y: (w[1, 1] - y[1]) ** 2, score=score)
    cost = exactsp.target(lambda y, z: 5 - 5 * y[1] if z == "yes" else 1, ["yes", "reject"])
    p = exactsp.space("multilabel", 1).counts({"1": 3, "0": 1})
    theorem = exactsp.check(p, loss, target=cost)
    assert "link" in theorem.certificate["claim"]["loss"]
    assert (theorem.kernel.rule, theorem.verdict) == ("boxes", verdict)


def test_f1_on_tags_is_not_repaired():
    """The model is the product of (1/3, 2/3) with itself, and expects 4/9 of O O, 11/27 of B B."""
    p = TAGS.counts({"B O": 1, "O B": 1, "O O": 1})
    theorem = exactsp.check(p, "nll", target="f1", **LEAST_RISK)
    theorem.expect("inconsistent", bayes=["B B"], inequality=("-16/27", "<", "-5/9"))


def test_hamming_needs_no_enumeration():
    tags = exactsp.space("bio", 40)
    assert exactsp.decide(tags, "nll", target="hamming", **LEAST_RISK).verdict == "consistent"
    p = tags.counts({" ".join("BI" * 20): 2, " ".join("O" * 40): 1})
    assert exactsp.check(p, "nll", target="hamming", **LEAST_RISK).regret == 0


@pytest.mark.parametrize("loss", ["separable", "hinge"])
def test_exact_match_is_decoded_as_by_map(loss):
    p = TAGS.counts({"B B": 2, "O O": 2, "B O": 1})
    ours, theirs = exactsp.check(p, loss, **LEAST_RISK), exactsp.check(p, loss)
    assert (ours.verdict, ours.predicted) == (theirs.verdict, theirs.predicted)
    assert "minimum-risk" in ours.statement


@pytest.mark.slow
@pytest.mark.parametrize("linked", [True, False])
def test_a_saved_problem_asks_the_same(linked, tmp_path, command):
    logits = exactsp.loss(cross_entropy, score=lambda w, z: w.score(z))
    loss, decoder = (chow(Fraction(2, 5)), "map") if linked else (logits, "minimum-risk")
    p = CLASSES.counts({"a": 3, "b": 2, "c": 1})
    theorem = exactsp.check(p, loss, target=rejection(), decoder=decoder)
    theorem.export(tmp_path / "p.toml").export(tmp_path / "p.tex")
    assert "softmax" in (tmp_path / "p.tex").read_text()
    answer = command("check", tmp_path / "p.toml", "--json").json
    assert answer["predicted"] == theorem.predicted == ["a" if linked else "reject"]

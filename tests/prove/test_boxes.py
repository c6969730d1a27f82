"""Verdicts by boxes on losses that are not convex, against what is known of them."""

from fractions import Fraction

import pytest

import exactsp
from exactsp import exp, log, logsumexp, maximum, minimum, sigmoid

slow = pytest.mark.slow
CLASSES, TAGS = exactsp.space("multiclass", 3), exactsp.space("bio", 2)
FIGURE_1 = TAGS.counts({"B I": 6, "B B": 4, "B O": 3, "O B": 4, "O O": 3})


def classes(*counts):
    space = exactsp.space("multiclass", len(counts))
    return space.counts({str(i): n for i, n in enumerate(counts, 1)})


def of_gold(f):
    """The sum over the slots of f, at the probability of the gold value."""
    return lambda w, y: sum(f(w.softmax(slot)[y[slot]]) for slot in w.slots)


def one_vs_all(phi):
    return lambda w, y: sum(phi(w[1, c] if c == y[1] else -w[1, c]) for c in w.softmax(1))


focal, absolute = of_gold(lambda q: -((1 - q) ** 2) * log(q)), of_gold(lambda q: 1 - q)
sigmoid_loss = one_vs_all(lambda u: sigmoid(-u))
ramp = one_vs_all(lambda u: minimum(1, maximum(0, 1 - u)))


def dice(w, y):
    on = {slot: w.softmax(slot)[1] for slot in w.slots}
    true = [slot for slot in w.slots if y[slot]]
    return 1 - (2 * sum(on[slot] for slot in true) + 1) / (sum(on.values()) + len(true) + 1)


def normalised(w, y):
    q = w.softmax(1)
    return log(q[y[1]]) / sum(map(log, q.values()))


def pairwise(w, y):
    return sum(sigmoid(w[1, c] - w[1, y[1]]) for c in w.softmax(1) if c != y[1])


def crf_focal(w, y):
    q = exp(w.score(y) - logsumexp(w.score(z) for z in w.structures))
    return -((1 - q) ** 2) * log(q)


def with_entropy(w, y):
    q = w.softmax(1)
    return -log(q[y[1]]) + sum(x * log(x) for x in q.values()) / 2


def test_the_token_wise_focal_loss_predicts_b_b_on_figure_1():
    theorem = exactsp.check(FIGURE_1, focal)
    assert (theorem.verdict, theorem.predicted) == ("inconsistent", ["B B"])
    assert theorem.regret == Fraction(1, 10)


@pytest.mark.parametrize(
    ("loss", "counts"),
    [
        (focal, (34, 33, 33)),
        (focal, (2, 1, 0)),
        (absolute, (5, 3, 2)),
        (with_entropy, (5, 3, 2)),
        (with_entropy, (1, 0)),
        (pairwise, (5, 3, 2)),
        (ramp, (6, 3, 1)),
        pytest.param(focal, range(14, 4, -1), marks=slow),
        pytest.param(lambda w, y: focal(w, y) / 10**12, (5, 3, 2), marks=slow),
        pytest.param(lambda w, y: focal(w, y) * 10**12, (5, 3, 2), marks=slow),
        pytest.param(one_vs_all(lambda u: sigmoid(-2 * u) ** 2), (4, 3, 3), marks=slow),
    ],
)
def test_the_mode_is_predicted(loss, counts):
    theorem = exactsp.check(classes(*counts), loss)
    assert (theorem.verdict, theorem.predicted) == ("consistent", ["1"])


def test_a_tie_among_bayes_outputs_is_consistent():
    theorem = exactsp.check(classes(4, 4, 2), focal)
    assert (theorem.verdict, theorem.predicted) == ("consistent", None)


@slow
def test_a_focal_loss_on_a_crf_learns_each_slot_by_itself():
    p = exactsp.space("multilabel", 2).counts({"1 1": 4, "0 1": 3, "0 0": 3})
    assert exactsp.check(p, crf_focal).predicted == ["0 1"]


def test_minimum_risk_decoding_finds_the_median():
    def distance(y, z):
        return abs(int(y[1]) - int(z[1]))

    theorem = exactsp.check(classes(4, 2, 3), focal, target=distance, decoder="minimum-risk")
    assert (theorem.verdict, theorem.predicted) == ("consistent", ["2"])


@slow
def test_a_constraint_breaks_the_tie_of_the_sigmoid_loss():
    def limits(w):
        return [*(w[1, c] <= 1 for c in "123"), sum(w[1, c] for c in "123") >= 0]

    bounded = exactsp.loss(sigmoid_loss, subject_to=limits)
    assert exactsp.check(classes(4, 3, 2), bounded).predicted == ["1"]


@pytest.mark.parametrize(
    ("loss", "counts", "reason"),
    [
        (of_gold(lambda x: x * (x - Fraction(3, 4)) ** 2), (1, 0), "both sides"),
        (of_gold(lambda q: -log(q) - 3 * (1 - q)), (5, 3, 2), "both sides"),
        (sigmoid_loss, (4, 3, 3), "both sides"),
        (lambda w, y: focal(w, y) * 10**400, (5, 3, 2), "too large"),
        pytest.param(normalised, (5, 3, 2), "not seen to be above its infimum", marks=slow),
        pytest.param(pairwise, range(20, 8, -1), "too many unknowns", marks=slow),
    ],
)
def test_what_boxes_cannot_prove_is_undecided(loss, counts, reason):
    with pytest.raises(exactsp.Undecided, match=reason):
        exactsp.check(classes(*counts), loss)


@pytest.mark.parametrize(
    "loss",
    [
        lambda w, y: 1 - w[1, y[1]] + sigmoid(w[1, y[1]]),
        lambda w, y: (1 - w[1, y[1]]) ** 3,
        of_gold(lambda q: (1 + q) * log(q)),
        of_gold(lambda q: -1 / q),
    ],
)
def test_an_unbounded_risk_is_refused(loss):
    with pytest.raises(ValueError, match="the risk of this loss is unbounded below"):
        exactsp.check(classes(5, 3, 2), loss)


@slow
def test_decide_refuses_a_loss_that_is_unbounded_for_one_label():
    def loss(w, y):
        q = w.softmax(1)[y[1]]
        return (1 + q) * log(q) if y[1] == "3" else q**2

    with pytest.raises(ValueError, match="the loss for '3' is unbounded below"):
        exactsp.decide(CLASSES, loss)


def mostly_wrong(y, seen):
    return Fraction(3, 10) if y == seen else Fraction(7, 20)


@slow
@pytest.mark.parametrize(
    ("space", "loss", "target"),
    [
        (TAGS, focal, "zero-one"),
        (CLASSES, lambda w, y: int(y[1]) * focal(w, y), "zero-one"),
        (CLASSES, exactsp.loss(absolute, noise=mostly_wrong), "zero-one"),
        (exactsp.space("multiclass", 2), of_gold(lambda q: -log(q) - 3 * (1 - q)), "zero-one"),
        (exactsp.space("multilabel", 2), dice, "f1"),
        (exactsp.space("multilabel", 3), dice, "f1"),
    ],
)
def test_decide_finds_a_counterexample(space, loss, target):
    assert exactsp.decide(space, loss, target=target).verdict == "inconsistent"


@slow
def test_a_corpus_is_called_minimal_only_if_the_smaller_ones_were_proved():
    def weighted(w, y):
        return (5 if y[1] == "1" else 2) * focal(w, y)

    two = exactsp.space("multiclass", 2)
    assert not exactsp.decide(two, weighted).search.minimal
    assert exactsp.decide(two, weighted, smallest=True).search.minimal


@slow
def test_decide_says_where_it_seems_to_tie():
    with pytest.raises(exactsp.Undecided, match="it seems to tie on"):
        exactsp.decide(CLASSES, sigmoid_loss, budget=60)

"""`implied_cost` and `threshold`, against the optima of the losses worked out by hand."""

import math
from fractions import Fraction

import pytest

import exactsp
from exactsp import log, maximum, sigmoid, softplus

TWO, THREE = exactsp.space("multiclass", 2), exactsp.space("multiclass", 3)
LABEL = exactsp.space("multilabel", 1)
slow = pytest.mark.slow


def cross_entropy(*weights, smoothing=0, gamma=0):
    def weighted(w, y):
        q = w.softmax(1)
        terms = {j: -x * (1 - q[j]) ** gamma * log(q[j]) for j, x in zip(q, weights, strict=True)}
        return (1 - smoothing) * terms[y[1]] + smoothing * sum(terms.values()) / len(q)

    return weighted


def margin_loss(f, negative=1, positive=1):
    return lambda w, y: sum(positive * f(w[i, 1]) if y[i] else negative * f(-w[i, 1]) for i in y)


def logistic(u):
    return softplus(-u)


def focal(u):
    return sigmoid(-u) ** 2 * softplus(-u)


def adjusted(*odds):
    def logit_adjusted(w, y):
        u = {j: w[1, j] + log(x) for j, x in zip(w.values(1), odds, strict=True)}
        return exactsp.logsumexp(u.values()) - u[y[1]]

    return logit_adjusted


def structured_logistic(w, y):
    return -sum((2 - w.cost(y, z)) * log(w.softmax(1)[z[1]]) for z in w.structures)


AFTERWARDS = exactsp.loss(cross_entropy(1, 1), score=lambda w, z: w[1, z[1]] + log(int(z[1])))
TENTH = Fraction(1, 10)


def rows(theorem):
    assert exactsp.verify(theorem.certificate).expect("consistent").cost == theorem.cost
    assert theorem.certificate["claim"]["distribution"] == "all"
    return [list(row.values()) for row in theorem.cost.values()]


@pytest.mark.parametrize(
    ("space", "loss", "expected"),
    [
        (TWO, cross_entropy(1, 2), [[0, 1], [2, 0]]),
        (THREE, "nll", [[0, 1, 1], [1, 0, 1], [1, 1, 0]]),
        # The optimum is q_j ∝ w_j · (0.9 p_j + 0.05), so the cost is (0.95 − 0.1, 1.9 − 0.05).
        (TWO, cross_entropy(1, 2, smoothing=TENTH), [[0, 1], [Fraction(185, 85), 0]]),
        (THREE, cross_entropy(2, 4, 6, gamma=2), [[0, 1, 1], [2, 0, 2], [3, 3, 0]]),
        (LABEL, margin_loss(focal, 0.75, 0.25), [[0, 3], [1, 0]]),
        pytest.param(THREE, adjusted(6, 3, 2), [[0, 1, 1], [2, 0, 2], [3, 3, 0]], marks=slow),
        pytest.param(TWO, AFTERWARDS, [[0, 1], [2, 0]], marks=slow),
    ],
)
def test_the_implied_cost(space, loss, expected):
    assert rows(exactsp.implied_cost(space, loss)) == expected


@pytest.mark.parametrize(
    ("labels", "weight"), [(1, 3), (2, 1), *(pytest.param(n, 3, marks=slow) for n in (2, 3))]
)
def test_a_positive_weight_is_the_cost_of_a_miss(labels, weight):
    theorem = exactsp.implied_cost(
        exactsp.space("multilabel", labels), margin_loss(logistic, 1, weight)
    )
    assert len(rows(theorem)) == 2**labels
    for y, row in theorem.cost.items():
        for z, cost in row.items():
            pairs = list(zip(y.split(), z.split(), strict=True))
            assert cost == weight * pairs.count(("1", "0")) + pairs.count(("0", "1"))


def test_a_loss_keeps_the_cost_that_it_reads():
    theorem = exactsp.implied_cost(
        THREE, structured_logistic, target=lambda y, z: abs(int(y[1]) - int(z[1]))
    )
    assert rows(theorem) == [[0, 1, 2], [1, 0, 1], [2, 1, 0]]


@slow
@pytest.mark.parametrize(
    ("space", "loss", "reason"),
    [
        (THREE, "hinge", "it can tie"),
        (LABEL, margin_loss(lambda u: maximum(0, -u)), "it can tie"),
        (LABEL, margin_loss(softplus), "it is inconsistent"),
        (TWO, cross_entropy(1, 100, smoothing=0.5), "'2' would be best whatever the truth"),
    ],
)
def test_no_trivial_or_false_cost(space, loss, reason):
    with pytest.raises(exactsp.Undecided, match=reason):
        exactsp.implied_cost(space, loss)


def shifted(w, y):
    return softplus(1 - w[1, 1]) if y[1] else softplus(w[1, 1])


def bump(w, y):
    """Bounded, so that it jumps from one well to the other where the wells are equally deep."""
    u = w[1, 1]
    return 2 * exactsp.minimum(1, (u - 2) ** 2) if y[1] else exactsp.minimum(1, (u + 2) ** 2)


@pytest.mark.parametrize(
    ("space", "loss", "exact"),
    [
        (TWO, "nll", 1 / 2),
        (LABEL, margin_loss(logistic, 1, 3), 1 / 4),
        (LABEL, margin_loss(lambda u: maximum(0, 1 - u), 3, 1), 3 / 4),
        pytest.param(LABEL, margin_loss(focal, 0.75, 0.25), 3 / 4, marks=slow),
        pytest.param(TWO, cross_entropy(1, 10_000), 1 / 10_001, marks=slow),
        pytest.param(TWO, cross_entropy(999, 1001), 999 / 2000, marks=slow),
        pytest.param(TWO, cross_entropy(1, 1 / math.sqrt(7)), 1 / (1 + 7**-0.5), marks=slow),
        pytest.param(LABEL, shifted, 1 / (1 + 2 / (1 + math.exp(-1))), marks=slow),
        pytest.param(LABEL, bump, 1 / 3, marks=slow),
    ],
)
def test_the_threshold(space, loss, exact):
    low, high = found = exactsp.threshold(space, loss)
    assert low < exact < high <= low + Fraction(1, 1000)
    for p, theorem, predicted in zip(found, found.theorems, space.structures, strict=True):
        checked = exactsp.verify(theorem.certificate)
        assert (checked.distribution[space.structures[1]], checked.predicted) == (p, [predicted])


@slow
@pytest.mark.parametrize(
    ("space", "loss", "reason"),
    [
        (TWO, cross_entropy(1, 100, smoothing=0.5), "no change of the prediction"),
        (LABEL, margin_loss(softplus), "changes the other way"),
        (LABEL, margin_loss(lambda u: maximum(0, -u)), "at each probability tried"),
        # Its optimum is the score 0 for every p from 1/3 to 2/3.
        (LABEL, margin_loss(lambda u: maximum(0, 1 - u, 1 - 2 * u)), "between them"),
    ],
)
def test_no_threshold(space, loss, reason):
    with pytest.raises(exactsp.Undecided, match=reason):
        exactsp.threshold(space, loss)


def test_other_spaces_get_one_message():
    with pytest.raises(exactsp.InputError, match="a space of two structures"):
        exactsp.threshold(THREE, "nll")
    for ask in (exactsp.threshold, exactsp.implied_cost):
        with pytest.raises(exactsp.InputError, match="size"):
            ask(exactsp.space("multiclass", "any"), "nll")


def test_decide_mentions_both():
    found = exactsp.decide(TWO, cross_entropy(1, 3)).expect("inconsistent")
    assert rows(found.implied_cost) == [[0, 1], [3, 0]]
    assert found.threshold == (Fraction(499, 2000), Fraction(501, 2000))
    for text in (str(found), found._repr_html_()):
        assert "weighted by the truth" in " ".join(text.split())
        assert "0.2495" in text
    plain = exactsp.decide(TWO, cross_entropy(1, 1))
    assert plain.implied_cost is plain.threshold is None


@slow
def test_the_command_mentions_both(tmp_path, command):
    (file := tmp_path / "mine.py").write_text(
        "import exactsp\n\n\ndef weighted(w, y):\n"
        "    return -int(y[1]) * exactsp.log(w.softmax(1)[y[1]])\n"
    )
    flags = ["decide", "--space", "multiclass", "--size", "2", "--loss", f"{file}:weighted"]
    keys = command(*flags, "--json").json
    assert keys["implied_cost"]["cost"] == {"1": {"1": "0", "2": "1"}, "2": {"1": "2", "2": "0"}}
    assert Fraction(keys["threshold"]["low"]) < 1 / 3 < Fraction(keys["threshold"]["high"])
    assert "1 for [1], 2 for [2]" in " ".join(command(*flags).out.split())

"""A user's function cannot change the question, and each of its mistakes gets one true message."""

import random
import sys
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import exactsp
from exactsp import logsumexp, maximum, progress

TAGS = exactsp.space("bio", 2).counts({"B O": 5, "B I": 2, "O B": 4, "O O": 1})
CLASSES = exactsp.space("multiclass", labels=["a", "b", "c"])
SKEWED = CLASSES.counts({"a": 1, "b": 2, "c": 7})


def table(function, p=TAGS):
    return exactsp.check(p, exactsp.loss(name="own")(function)).certificate["claim"]["loss"]


def refusal(function, p=SKEWED):
    with pytest.raises(exactsp.InputError) as caught:
        exactsp.check(p, function)
    return str(caught.value)


def nll(w, y):
    return logsumexp(map(w.score, w.structures)) - w.score(y)


def reversing(w, y):
    w.structures.reverse()
    return nll(w, y)


def sorting(w, y):
    w.structures.sort(key=lambda z: sum(z[i] != y[i] for i in y))
    return nll(w, y)


def removing(w, y):
    w.structures.remove(y)
    assert y not in w.structures
    return logsumexp(w.score(y), map(w.score, w.structures)) - w.score(y)


def wrecking(w, y):
    assert (w.slots, w.values(1), len(w.structures)) == ([1, 2], ["B", "O"], 5)
    result = nll(w, y)
    for z in (y, *w.structures):
        z[1] = "O"
    w.values(1).clear()
    w.slots.clear()
    w.structures = []
    w.score = None
    return result


def accumulating(w, y):
    total = w.score(y)
    total *= -1
    total += logsumexp(map(w.score, w.structures))
    return total


@pytest.mark.parametrize("function", [reversing, sorting, removing, wrecking, accumulating])
def test_what_a_call_does_to_its_arguments_stays_in_that_call(function):
    assert table(function) == table(nll)
    assert exactsp.check(TAGS, function).verdict == "tie"


def test_a_structure_changed_within_a_call_has_its_new_score():
    def flipping(w, y):
        z, scores = dict(y), []
        for z[1] in w.values(1):
            scores.append(w.score(z))
        return logsumexp(scores) - w.score(y)

    assert table(flipping, SKEWED) == table(nll, SKEWED)


def test_the_table_of_a_loss():
    def own(w, y):
        first = maximum(w[1, "b"], 0)
        second = maximum(Fraction(1, 2) + w[1, "a"], maximum(w[1, "b"], 1) - w[1, "c"], 0)
        return first - first + second / 3 + 0.5 * first - (w[1, "a"] - 2) / 6 + w[1, "a"] / 6

    found = table(own, SKEWED)
    assert [term["options"] for term in found["terms"]] == [
        [
            {"scores": {}},
            {"scores": {"1=a": "1"}, "offset": "1/2"},
            {"scores": {"1=b": "1", "1=c": "-1"}},
            {"scores": {"1=c": "-1"}, "offset": "1"},
        ],
        [{"scores": {}}, {"scores": {"1=b": "1"}}],
    ]
    row = {"terms": [[0, "1/3"], [1, "1/2"]], "linear": {}, "constant": "1/3"}
    assert found["gold"] == dict.fromkeys("abc", row)


@pytest.mark.parametrize("seed", range(5))
def test_arithmetic_on_scores_agrees_with_arithmetic_on_vectors(seed):
    def offset(w):
        """An expression reached by random steps, less what those steps give on coefficients."""
        rng = random.Random(seed)
        basis = [*(w[1, v] for v in "abc"), w[1, "a"] * 0 + 1]
        made = list(zip(basis, np.identity(4, dtype=object), strict=True))
        for _ in range(60):
            (x, u), (z, v) = rng.choices(made[-6:], k=2)
            c = Fraction(rng.choice([-3, -1, 1, 2]), rng.randint(1, 4))
            steps = [(x + z, u + v), (x - z, u - v), (c * x + z, c * u + v), (-x / c, -u / c)]
            made.append(rng.choice(steps))
        x, u = made[-1]
        return x - sum(c * unit for c, unit in zip(u, basis, strict=True))

    assert table(lambda w, y: nll(w, y) + offset(w), SKEWED) == table(nll, SKEWED)


def test_a_long_sum_and_a_deeply_shared_one_are_added_up():
    def own(w, y):
        doubled = w.score(y)
        for _ in range(200):
            doubled += doubled
        return nll(w, y) + doubled / 2**200 - sum([w.score(y)] * 20_000) / 20_000

    assert table(own, SKEWED) == table(nll, SKEWED)


@pytest.mark.parametrize("number", [bool, np.bool_, np.int64, np.float32, sp.Integer])
def test_truth_values_and_other_libraries_numbers_are_numbers(number):
    def hinge(read):
        def own(w, y):
            one, zero = read(1), read(0)
            margins = (read(int(z != y)) + w.score(z) - one * w.score(y) for z in w.structures)
            return maximum(zero, margins) * one / one - zero + (zero - w.score(y) * zero)

        return own

    assert table(hinge(number)) == table(hinge(int))


def test_a_sympy_rational_is_exact():
    third = table(lambda w, y: nll(w, y) / 3)
    assert table(lambda w, y: sp.Rational(1, 3) * nll(w, y)) == third


@pytest.mark.parametrize("truth", [True, np.True_])
def test_a_truth_value_is_no_probability(truth):
    with pytest.raises(exactsp.InputError, match="must be a number"):
        CLASSES.distribution({"a": truth})


MISTAKES = {
    "symbol-left": (lambda w, y: sp.Symbol("t") * nll(w, y), "'t', holds a SymPy symbol"),
    "symbol-right": (lambda w, y: nll(w, y) * (1 - sp.Symbol("t")), "holds a SymPy symbol"),
    "symbol-added": (lambda w, y: sp.Symbol("t") + nll(w, y), "holds a SymPy symbol"),
    "symbol-option": (lambda w, y: maximum(sp.Symbol("t"), 0), "holds a SymPy symbol"),
    "irrational": (lambda w, y: sp.sqrt(2) * nll(w, y), "'sqrt(2)', is not a SymPy Rational"),
    "sympy-function": (lambda w, y: sp.exp(w.score(y)), "use the logsumexp"),
    "none": (lambda w, y: None, "for a it returns None"),
    "string": (lambda w, y: "nll", "it returns 'nll', not one expression"),
    "list": (lambda w, y: [nll(w, y)], "type list, not one expression"),
    "function": (lambda w, y: nll, "type function"),
    "list-coefficient": (lambda w, y: nll(w, y) * [1], "a coefficient must be a single number"),
    "nan": (lambda w, y: nll(w, y) * float("nan"), "a finite number"),
    "zero": (lambda w, y: nll(w, y) / 0, "divides by zero"),
    "false": (lambda w, y: nll(w, y) / False, "divides by zero"),
    "by-scores": (lambda w, y: 1 / w.score(y), "`1 / w.score(y)`, the formula is undefined"),
    "exit": (lambda w, y: sys.exit(0), "for a it calls sys.exit"),
    "arguments": (lambda w: 0, "takes 1 positional argument"),
    "one-index": (lambda w, y: w[1], "as in w[slot, value], not 1"),
    "three-indices": (lambda w, y: w[1, 2, 3], "as in w[slot, value]"),
    "structure-as-index": (lambda w, y: w[y], "w.score(y)"),
    "slot": (lambda w, y: w[0, "a"], "no slot 0; its slots are 1 to 1"),
    "slice": (lambda w, y: w[:, "a"], "no slot slice"),
    "value": (lambda w, y: w[1, ["a"]], "no value ['a']; it has ['a', 'b', 'c']"),
    "spelled": (lambda w, y: w.score("a"), "takes a dict from slot to value, not 'a'"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_named(name):
    function, cause = MISTAKES[name]
    assert cause in refusal(function)


def smoothed(eps, pool=logsumexp):
    def own(w, y):
        n = len(w.structures)
        weights = [1 - eps + eps / n if z == y else eps / n for z in w.structures]
        scores = [w.score(z) for z in w.structures]
        return pool(scores) - sum(a * x for a, x in zip(weights, scores, strict=True))

    return own


@pytest.mark.parametrize("eps", [Fraction(1, 10), 0.75, 0.1, 0.07])
def test_weights_that_sum_to_one_are_fine(eps):
    assert exactsp.check(SKEWED, smoothed(eps)).predicted == ["c"]


@pytest.mark.parametrize(
    "function",
    [
        lambda w, y: -w.score(y),
        lambda w, y: -1 / 3 * w.score(y),
        lambda w, y: smoothed(0.1)(w, y) - w.score(y),
        lambda w, y: nll(w, y) - w.score(y) / 10**17,
        lambda w, y: 0.5 * (logsumexp(w[1, "a"], w[1, "b"]) - w.score(y)),
    ],
)
def test_floats_are_not_blamed_for_a_loss_that_is_unbounded_anyway(function):
    message = refusal(function)
    assert "unbounded below" in message
    assert "float" not in message


PAIR = CLASSES.counts({"a": 1, "b": 1})
SIGN = {"a": 1, "b": -1, "c": 0}
SCORELESS = {
    "constant": lambda w, y: 3,
    "cancelled": lambda w, y: w.score(y) - w.score(y),
    "empty-options": lambda w, y: logsumexp(0, 0),
    "cancelled-options": lambda w, y: logsumexp(w.score(z) - w.score(z) for z in w.structures),
    "constant-maximum": lambda w, y: maximum(0, 1),
}
FLAT_ON_PAIR = {
    "equal-options": lambda w, y: logsumexp(w.score(y), w.score(y)) - w.score(y),
    "cancelled-on-average": lambda w, y: SIGN[y[1]] * w[1, "a"] + (y[1] == "c") * nll(w, y),
    "outside-the-support": lambda w, y: nll(w, y) * (y[1] == "c"),
    "maximum-outside-the-support": lambda w, y: (
        (maximum(map(w.score, w.structures)) - w.score(y)) * (y[1] == "c")
    ),
}


@pytest.mark.parametrize("name", FLAT_ON_PAIR)
def test_without_a_score_in_the_risk_any_prediction_is_optimal(name, tmp_path):
    theorem = exactsp.check(PAIR, FLAT_ON_PAIR[name])
    assert (theorem.verdict, theorem.predicted) == ("inconsistent", ["c"])
    theorem.export(tmp_path / "t.tex")
    assert "is not Bayes consistent for" in (tmp_path / "t.tex").read_text()
    assert exactsp.check(CLASSES.counts(dict.fromkeys("abc", 1)), FLAT_ON_PAIR[name]).regret == 0


@pytest.mark.parametrize("name", SCORELESS)
def test_a_loss_without_scores_is_refused_but_derived(name):
    assert "does not depend on w[1, 'a']" in refusal(SCORELESS[name])
    if name != "constant-maximum":
        assert exactsp.derive(PAIR, SCORELESS[name]).gradient == {}


def test_a_constant_least_loss_ties():
    own = exactsp.loss(predicts="least-loss")(SCORELESS["empty-options"])
    theorem = exactsp.check(PAIR, own)
    assert (theorem.verdict, theorem.predicted) == ("tie", ["a", "b", "c"])


@pytest.mark.parametrize(
    "function",
    [
        lambda w, y: maximum(map(w.score, w.structures)) - w.score(y),
        lambda w, y: logsumexp(w.score(z) / 2 for z in w.structures) - w.score(y) / 2,
        lambda w, y: logsumexp(w.score(z) + (z != y) for z in w.structures) - w.score(y),
        lambda w, y: logsumexp(w.free(z[1]) for z in w.structures) - w.free(y[1]),
    ],
)
def test_least_loss_is_refused_where_its_rule_cannot_apply(function):
    assert "cannot predict by least-loss" in refusal(exactsp.loss(function, predicts="least-loss"))


def test_progress_is_reported_for_each_gold():
    heard = []
    with progress.listening(heard.append):
        exactsp.check(SKEWED, nll)
    assert heard[:3] == [f"calling the loss on each structure: {i} of 3" for i in range(3)]

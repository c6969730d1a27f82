"""Convex losses and outputs that are not structures: the search, the files, and what is shown."""

import re
from fractions import Fraction

import pytest

import exactsp
from support.typesetting import compile_cleanly, needs_tex

CODE = {"a": (1, 1), "b": (1, -1), "c": (-1, 1), "d": (-1, -1)}
LETTERS = exactsp.space("multiclass", labels=list(CODE))
THREE = exactsp.space("multiclass", 3)


def abstain(price):
    return exactsp.target(lambda y, z: price if z == "?" else y[1] != z, outputs=[*CODE, "?"])


def code_score(w, z):
    return 1 if z == "?" else sum(bit * w.free(j) for j, bit in enumerate(CODE[z]))


@exactsp.loss(score=code_score)
def encoded(w, y):
    return exactsp.maximum(0, (1 - bit * w.free(j) for j, bit in enumerate(CODE[y[1]])))


def squares(w, y):
    """The optimum is w = p − 2."""
    return sum((w[1, v] + 2 - (v == y[1])) ** 2 for v in w.values(1))


def boosting(w, y):
    return sum(exactsp.exp(w[1, v] - w[1, y[1]]) for v in w.values(1) if v != y[1])


def softmax_margin(w, y):
    return exactsp.logsumexp(w.score(z) + (z != y) for z in w.structures) - w.score(y)


@exactsp.loss(subject_to=lambda w: [sum(w[1, v] for v in w.values(1)) == 0])
def sum_zero(w, y):
    return sum(exactsp.maximum(0, 1 + w[1, v]) for v in w.values(1) if v != y[1])


def abstaining(price=Fraction(1, 2)):
    p = LETTERS.counts({"a": 8, "b": 5, "c": 4, "d": 3})
    return exactsp.check(p, encoded, target=abstain(price))


def test_outputs_are_shown_with_their_expected_cost():
    theorem = abstaining().expect("consistent", bayes=["?"], predicted="?", risk=1)
    assert "on 5 outputs (a, b, c, d, ?)" in theorem.statement
    assert re.search(r"\? +1/2 +1 +predicted, Bayes\na +3/5 +0\n", str(theorem))
    assert "p(a) = 2/5" in str(theorem)
    assert ">expected cost</th>" in theorem._repr_html_()
    assert theorem.inequality == (1, ">", 0)


def test_negative_scores():
    theorem = exactsp.check(THREE.counts({"1": 3, "2": 2}), squares)
    assert theorem.inequality == (Fraction(-7, 5), ">", Fraction(-8, 5))
    assert re.search(r"\n3 +0 +-2\n", str(theorem))


def test_a_score_that_falls_behind_is_not_shown_as_zero():
    theorem = exactsp.check(THREE.counts({"1": 1}), boosting)
    assert re.search(r"\n3 +0 +-inf\n", str(theorem))
    assert theorem.inequality is None


def test_trial_scores_give_no_inequality(command, tmp_path):
    theorem = exactsp.check(THREE.counts({"1": 4, "2": 2, "3": 1}), softmax_margin)
    assert "trial score" in str(theorem)
    assert theorem.inequality is None
    theorem.export(tmp_path / "c.json")
    (result,) = command("verify", tmp_path / "c.json", "--json").json["results"]
    low, high = map(Fraction, result["risk_bounds"])
    assert 0 < low <= high < 2


def test_outputs_may_be_a_space():
    """Least squares on a ranking's first class, for the cost of the true class's place."""
    place = exactsp.target(lambda y, z: z[int(y[1])], exactsp.space("permutation", 3))

    def score(w, z):
        return -sum(z[i] * w[1, str(i)] for i in z)

    p, loss = THREE.counts({"1": 2, "2": 1, "3": 4}), exactsp.loss(squares, score=score)
    exactsp.check(p, loss, target=place).expect("consistent", predicted=[(2, 3, 1)])


def test_the_search_with_outputs():
    # The loss abstains unless a class is above 1/2, which is wrong at any other price.
    found = exactsp.decide(LETTERS, encoded, target=abstain(Fraction(9, 10)))
    total = sum(found.counts.values())
    costs = {z: 1 - Fraction(found.counts.get(z, 0), total) for z in CODE} | {"?": Fraction(9, 10)}
    assert found.verdict == "inconsistent"
    assert all(costs[z] > min(costs.values()) for z in found.predicted)


@pytest.mark.slow
def test_the_search_with_a_convex_loss():
    def bitwise(w, y):
        return sum((w[i, v] - (y[i] == v)) ** 2 for i in w.slots for v in w.values(i))

    slots = dict.fromkeys("xy", (0, 1))
    for space in (exactsp.space("multilabel", 3), exactsp.space("explicit", slots=slots)):
        for target in ("zero-one", lambda y, z: y != z):
            found = exactsp.decide(space, bitwise, target=target)
            top = max(found.counts.values())
            assert all(found.counts.get(z, 0) < top for z in found.predicted)


def test_a_target_that_fails_on_fewer_words():
    found = exactsp.decide(exactsp.space("multilabel", 3), target=lambda y, z: y[3] == z[3])
    assert found.verdict == "inconsistent"


def test_a_loss_that_has_no_optimum_on_fewer_classes():
    def loss(w, y):
        return squares(w, y) + (3 - len(w.structures)) * w.free()

    def spread(w):
        scores = [w[1, v] for v in w.values(1)]
        return [sum(scores) == 1, *(x <= Fraction(1, 2) for x in scores)]

    for own in (loss, exactsp.loss(squares, subject_to=spread)):
        assert exactsp.decide(THREE, own, target=lambda y, z: y == z).verdict == "inconsistent"


def test_a_problem_with_outputs_reads_back(command, tmp_path):
    theorem = abstaining(Fraction(9, 10)).export(tmp_path / "p.toml")
    loss = f"{__file__}:encoded"
    again = command("check", tmp_path / "p.toml", "--loss", loss, "--json").json
    assert (again["statement"], again["regret"]) == (theorem.statement, "3/10")
    assert "give it score=" in command("check", tmp_path / "p.toml", "--loss", "nll").err


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("", "needs a table [cost]"),
        ("[cost.a]\nyes = 0", "lacks the cost of predicting 'no'"),
        ("[cost.a]\nyes = 0\nno = 1\na = 1", "not among the outputs"),
    ],
)
def test_a_bad_table_of_outputs(lines, message, command, tmp_path):
    head = 'space = "multiclass"\noutputs = ["yes", "no"]\n[counts]\na = 1\n'
    (tmp_path / "p.toml").write_text(head + lines)
    assert message in command("check", tmp_path / "p.toml").err


@needs_tex
@pytest.mark.slow
def test_each_kind_compiles(tmp_path):
    p = THREE.counts({"1": 4, "2": 2, "3": 1})
    slots = {"a_1": ["$", "é"], "}%": [(1, 2), None]}
    named = exactsp.space("explicit", slots=slots).counts({("$", None): 2, ("é", None): 1})
    theorems = [
        abstaining(),
        *(exactsp.check(p, loss) for loss in (squares, boosting, softmax_margin, sum_zero)),
        exactsp.check(THREE.counts({"1": 1}), boosting),
        exactsp.check(named, softmax_margin),
        exactsp.check(named, target=exactsp.target(lambda y, z: -(y == z), name="50%_#")),
        exactsp.check(exactsp.space("bio", 3).counts({"B I O": 3, "B O B": 2}), target="f1"),
    ]
    for i, theorem in enumerate(theorems):
        theorem.export(tmp_path / f"{i}.tex")
        compile_cleanly(tmp_path / f"{i}.tex")

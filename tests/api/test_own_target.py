"""Targets as functions, `f1`, and spaces with named slots, against answers worked out by hand."""

from fractions import Fraction
from itertools import product

import pytest

import exactsp
from exactsp import InputError

GRADES = exactsp.space("multiclass", 3)
P = GRADES.counts({"1": 4, "2": 3, "3": 3})


def distance(y, z):
    return abs(int(y[1]) - int(z[1]))


def at_most_one():
    slots = {"a_1": [0, 1], "b&c": [0, 1]}
    return exactsp.space("explicit", slots=slots, where=lambda y: sum(y.values()) <= 1)


def test_a_function_gives_the_certificate_of_its_table():
    # The mode is 1 and the median is 2; they cost 9/10 and 7/10.
    theorem = exactsp.check(P, "nll", target=distance)
    theorem.expect("inconsistent", bayes=["2"], predicted=["1"], regret="1/5")
    table = {y: {z: abs(y - z) for z in (1, 2, 3)} for y in (1, 2, 3)}
    assert theorem.certificate == exactsp.check(P, "nll", cost=table).certificate
    whole = exactsp.target(distance, outputs=exactsp.space("multiclass", 3))
    assert exactsp.check(P, "nll", target=whole).certificate == theorem.certificate


def test_names_truth_values_and_negative_costs(tmp_path):
    @exactsp.target(name="hamming")
    def reward(y, z):
        return -(y == z)

    theorem = exactsp.check(P, target=reward).expect("consistent", bayes=["1"])
    assert 'the user-defined target "hamming"' in theorem.statement
    assert exactsp.verify(theorem.certificate).certificate["claim"]["cost"]["2"]["2"] == "-1"
    with pytest.raises(InputError, match="no negative cost"):
        theorem.export(tmp_path / "p.toml")
    theorem.export(tmp_path / "p.v")
    assert "Definition costs" in (tmp_path / "p.v").read_text()
    assert exactsp.check(P, target=lambda y, z: y != z).bayes == ["1"]


@pytest.mark.parametrize(
    ("cost", "message"),
    [
        (lambda y, z: None, "returns None"),
        (lambda y, z: y[2], "raises KeyError"),
        (lambda y, z: "far", "write a number"),
        (lambda y, z: float("inf"), "a finite number"),
        (lambda y, z: [1], "a single number"),
    ],
)
def test_a_cost_that_is_no_number(cost, message):
    with pytest.raises(InputError, match=f"for y = '1' and z = '1': .*{message}"):
        exactsp.check(P, target=cost)


@pytest.mark.parametrize(
    ("outputs", "message"),
    [("ab", "a list of strings"), ([1], "a string"), ([], "empty"), (["a", "a "], "twice")],
)
def test_bad_outputs(outputs, message):
    with pytest.raises(InputError, match=message):
        exactsp.target(distance, outputs)


def test_limits_come_before_the_first_call():
    calls = []
    with pytest.raises(InputError, match="250,000"):
        exactsp.decide(exactsp.space("multilabel", 60), target=lambda y, z: calls.append(y))
    with pytest.raises(InputError, match="outputs"):
        exactsp.check(P, target=exactsp.target(calls.append, exactsp.space("permutation", 30)))
    assert not calls


def test_a_built_in_loss_has_no_scores_for_other_outputs():
    with pytest.raises(InputError, match="give it score="):
        exactsp.check(P, "nll", target=exactsp.target(lambda y, z: 1, ["?"]))


def test_a_target_from_a_file(command, tmp_path):
    (tmp_path / "t.py").write_text("def far(y, z):\n    return abs(int(y[1]) - int(z[1]))\n")
    (tmp_path / "p.toml").write_text('space = "multiclass"\n[counts]\n1 = 4\n2 = 3\n3 = 3\n')
    own = f"{tmp_path}/t.py:far"
    assert command("check", tmp_path / "p.toml", "--target", own, "--json").json["regret"] == "1/5"
    found = command("decide", "--space", "multiclass", "--size", 5, "--target", own, "--json").json
    grades = [int(y) for y, n in found["counts"].items() for _ in range(n)]
    costs = {str(z): sum(abs(y - z) for y in grades) for z in range(1, 6)}
    assert all(costs[z] > min(costs.values()) for z in found["predicted"])
    assert "unknown target in" in command("check", tmp_path / "p.toml", "--target", own + "s").err


def f1(y, z):
    gold, predicted = ({i for i, bit in x.items() if bit} for x in (y, z))
    if not gold | predicted:
        return 0
    return 1 - Fraction(2 * len(gold & predicted), len(gold) + len(predicted))


def test_f1():
    # "1 0" has an expected F1 of 3/5, and "1 1" of 2/3.
    bits = exactsp.space("multilabel", 2)
    theorem = exactsp.check(bits.counts({"1 0": 3, "0 1": 2}), target="f1")
    theorem.expect("inconsistent", bayes=["1 1"], predicted=["1 0"], regret="1/15")
    found = exactsp.decide(exactsp.space("multilabel", 4), target="F1")
    again = exactsp.check(found.distribution, target=f1)
    again.expect("inconsistent", bayes=found.bayes, regret=found.regret)


def test_f1_needs_tags_or_a_space_that_can_be_listed():
    assert exactsp.decide(exactsp.space("bio", 30), target="f1").verdict == "inconsistent"
    with pytest.raises(InputError, match="too many structures"):
        exactsp.decide(exactsp.space("multilabel", 30), target="f1")


def test_f1_needs_items():
    for space in (GRADES, exactsp.space("multiclass", 1), at_most_one()):
        with pytest.raises(InputError, match=f"{space.name} has none"):
            exactsp.decide(space, target="f1")
    with pytest.raises(InputError, match="no target of your own"):
        exactsp.audit([("a b", "B I")], "bio", target=f1)


def test_slots_keep_their_values():
    seen = []

    def loss(w, y):
        seen.append((y, w.slots, w.values("a")))
        return exactsp.logsumexp(w["a", v] for v in w.values("a")) - w.score(y)

    numbers, words = (exactsp.space("explicit", slots={"a": x}) for x in ([0, 1], ["0", "1"]))
    theorem = exactsp.check(numbers.counts({(0,): 2, "1": 1}), loss)
    assert seen[0] == ({"a": 0}, ["a"], [0, 1])
    exactsp.check(words.counts({"0": 1}), loss)
    assert seen[-1] == ({"a": "1"}, ["a"], ["0", "1"])
    exactsp.check(theorem.distribution, loss)
    assert seen[-1][0] == {"a": 1}


def test_the_predicate_chooses_the_structures():
    slots = {(1, 2): [(0, "root"), None], "town name": ["New York", "Oslo"], "n": range(3)}
    space = exactsp.space("explicit", slots=slots, where=lambda y: y[1, 2] or y["n"] == 2)
    kept = [y for y in product(*slots.values()) if y[0] or y[2] == 2]
    assert space.count == len(kept) == len(space.counts(dict.fromkeys(kept, 1))) == 8
    assert space.parts(kept[0]) == ["1:2=0:root", "town_name=New_York", "n=0"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"slots": {}}, "slots is empty"),
        ({"slots": {"a": []}}, "no values"),
        ({"slots": {"a": 2}}, "a list of its values"),
        ({"slots": {"a": [1, True]}}, "a value twice"),
        ({"slots": {"a": [0, "0"]}}, "both spelled"),
        ({"slots": {"a=b": [0]}}, "of a slot"),
        ({"slots": {"a": [0]}, "where": lambda y: False}, "the space is empty"),
        ({"slots": {"a": [0]}, "where": lambda y: y["b"]}, "where raises KeyError"),
        ({"slots": dict.fromkeys(range(40), (0, 1))}, "assignments"),
        ({"slots": {"a": [0]}, "structures": ["1"]}, "no value '1'"),
        ({"slots": ["a"], "structures": ["x y"]}, "1 names"),
        ({"slots": ["a"]}, "the values of each slot"),
        ({"where": bool}, "where needs slots"),
    ],
)
def test_bad_slots(keys, message):
    with pytest.raises(InputError, match=message):
        exactsp.space("explicit", **keys)


def test_slots_show_everywhere(command, tmp_path):
    # Each bit is mostly 0, though the mode is "1 0".
    p = at_most_one().counts({(1, 0): 4, (0, 1): 3, (0, 0): 3})
    theorem = exactsp.check(p).expect("inconsistent", bayes=[(1, 0)], predicted=["0 0"])
    assert "(a_1, b&c)" in theorem.statement
    assert "structure (a_1 b&c)" in str(theorem)
    assert "b&amp;c" in theorem._repr_html_()
    theorem.export(tmp_path / "p.tex").export(tmp_path / "p.toml")
    assert r"_{\texttt{b\symbol{38}{}c},\texttt{1}}" in (tmp_path / "p.tex").read_text()
    assert 'slots = {"a_1" = [0, 1], "b&c" = [0, 1]}' in (tmp_path / "p.toml").read_text()
    again = command("check", tmp_path / "p.toml", "--json").json
    assert (again["slots"], again["statement"]) == (["a_1", "b&c"], theorem.statement)
    assert exactsp.decide(p.space).verdict == "inconsistent"
    assert exactsp.decide(p.space, "nll").verdict == "consistent"

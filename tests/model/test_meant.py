"""A user's function poses the question that was meant, or is refused."""

import copy
import pickle

import pytest

import exactsp
from exactsp import InputError, logsumexp, softplus

BINARY = exactsp.space("multiclass", labels=[0, 1])
NAMED = exactsp.space("multiclass", labels=["no", "yes"])
BITS = exactsp.space("multilabel", 2)
ARCS = exactsp.space("multi-root", 2, labels=["obj", "det"])
MIXED = exactsp.space("explicit", slots={"y": ["1", "2"], "e": [0, 1]})


def ce(w, y):
    return logsumexp(w.score(z) for z in w.structures) - w.score(y)


def uniform(space):
    return space.counts(dict.fromkeys(space.structures, 1))


NEVER = {
    "a label and a number": (BINARY, lambda y: y[1] == 1),
    "reflected": (BINARY, lambda y: 1.0 != y[1]),  # noqa: SIM300
    "in a tuple": (BINARY, lambda y: y[1] in (1, 2)),
    "in a set": (BINARY, lambda y: y[1] in {1}),
    "in a dict": (BINARY, lambda y: {1: 5}.get(y[1], 0)),
    "as a truth value": (BINARY, lambda y: 1 if y[1] else 0),
    "times a number": (BINARY, lambda y: int(2 * y[1])),
    "a name and its index": (NAMED, lambda y: y[1] == 1),
    "a bit and a string": (BITS, lambda y: y[1] == "1"),
    "a bit in a dict": (BITS, lambda y: {"1": 5}.get(y[2], 0)),
    "a structure and its spelling": (BITS, lambda y: y == "0 1"),
    "a structure and a tuple": (BITS, lambda y: y.copy() == (0, 1)),
    "a part of a structure": (BITS, lambda y: y == {1: 0}),
    "an arc and its head": (ARCS, lambda y: y[1] == 0),
    "an arc and a list": (ARCS, lambda y: y[1] == [0, "obj"]),
    "a head and a string": (ARCS, lambda y: y[1] == ("0", "obj")),
    "slots of two kinds": (MIXED, lambda y: y["y"] == 1),
}


@pytest.mark.parametrize("name", NEVER)
def test_a_comparison_that_can_never_hold_is_refused(name):
    space, test = NEVER[name]
    with pytest.raises(InputError, match=r"never equal|not a number"):
        exactsp.check(uniform(space), lambda w, y: (1 + test(y)) * ce(w, y))
    for cost in (lambda y, z: test(y) * (y != z), lambda y, z: test(z) * (y != z)):
        with pytest.raises(InputError, match=r"never equal|not a number"):
            exactsp.check(uniform(space), "nll", target=cost)


@pytest.mark.parametrize("cost", [lambda y, z: y != z, lambda y, z: z != y, lambda y, z: z == 1])
def test_an_output_is_no_structure_and_no_number(cost):
    own = exactsp.loss(ce, score=lambda w, z: w[1, z])
    with pytest.raises(InputError, match="never equal"):
        exactsp.decide(BINARY, own, target=exactsp.target(cost, outputs=["0", "1"]))


def test_every_function_of_a_user_is_guarded():
    four = exactsp.space("multiclass", 4)
    long = exactsp.space("multi-root", 8).counts({"0 1 2 3 4 5 6 7": 1})

    def heads(w, y):
        each = {i: logsumexp(w[i, v] for v in w.values(i)) - w[i, y[i]] for i in y}
        return sum((9 if y[i] in {"0"} else 1) * each[i] for i in y)

    def pinned(w):
        return [w[1, v] == 0 for v in w.values(1) if v in {0}]

    shifted = exactsp.loss(ce, score=lambda w, z: w.score(z) + {1: 5}.get(z[1], 0))
    for ask in (
        lambda: exactsp.space("explicit", slots={"a": ["0", "1"]}, where=lambda y: y["a"] != 1),
        lambda: exactsp.decide(BITS, given=lambda p: sum(p[y] for y in p if y != (0, 0)) >= 1),
        lambda: exactsp.decide(four, target=lambda y, z: {(3, 2): 9}.get((y[1], z[1]), y != z)),
        lambda: exactsp.decide(BINARY, shifted),
        lambda: exactsp.decide(BINARY, exactsp.loss(ce, subject_to=pinned)),
        lambda: exactsp.check(long, heads),
    ):
        with pytest.raises(InputError, match="never equal"):
            ask()


def test_a_function_may_keep_the_values_that_it_is_handed():
    index = {}

    def own(w, y):
        return index.setdefault(y[1], 1 + len(index)) * ce(w, y)

    for _ in range(2):
        assert exactsp.check(BINARY.counts({0: 6, 1: 4}), own).predicted == ["1"]
    assert exactsp.check(BITS.counts({"0 1": 1}), own).predicted == ["0 1"]


HOLDS = {
    "a string": (BINARY, lambda y: y[1] == "1", "1"),
    "int()": (BINARY, lambda y: int(y[1]) == 1, "1"),
    "a dict": (BINARY, lambda y: {"0": 0, "1": 1}[y[1]], "1"),
    "None": (BINARY, lambda y: y[1] != y.get(0) and y[1] in {"1", "other"}, "1"),
    "a plain dict": (BITS, lambda y: y == {1: 1, 2: 0.0}, "1 0"),
    "copies": (BITS, lambda y: pickle.loads(pickle.dumps(copy.deepcopy(y))) == {1: 1, 2: 0}, "1 0"),
    "arcs": (ARCS, lambda y: y[1] == (0, "obj") == y[2], "0:obj 0:obj"),
    "any slot": (MIXED, lambda y: "2" in y.values() and y["e"] == 0, "2 0"),
    "order": (exactsp.space("multiclass", 10), lambda y: y[1] > "9", "10"),
}


@pytest.mark.parametrize("name", HOLDS)
def test_a_comparison_that_can_hold_does(name):
    space, test, favoured = HOLDS[name]
    theorem = exactsp.check(uniform(space), "nll", target=lambda y, z: (1 + test(y)) * (y != z))
    assert theorem.bayes == [favoured]


def test_two_slots_may_have_values_that_are_spelled_alike():
    assert exactsp.decide(MIXED, target="hamming").verdict == "consistent"
    seen = []
    exactsp.check(uniform(MIXED), "nll", target=lambda y, z: seen.append(repr(y)) or y != z)
    assert "{'y': '1', 'e': 1}" in seen


@pytest.mark.parametrize("pool", [exactsp.maximum, exactsp.minimum, logsumexp, exactsp.softmax])
def test_the_keys_of_a_dict_are_not_taken_for_its_values(pool):
    def loss(w, y):
        return pool({bit: w[1, bit] for bit in w.values(1)})

    with pytest.raises(InputError, match=r"pass its \.values\(\)"):
        exactsp.check({"0": 0.4, "1": 0.6}, loss, space="multilabel")


def test_a_plus_sign_changes_nothing():
    assert exactsp.check(BINARY.counts({0: 2, 1: 1}), lambda w, y: +ce(w, y)).predicted == ["0"]


def one_logit(w, y):
    return sum(softplus(w[i, 1]) - y[i] * w[i, 1] for i in w.slots)


def test_one_logit_for_each_label_is_read_so_and_shown(tmp_path):
    theorem = exactsp.decide(BITS, one_logit, target="hamming").expect("consistent")
    theorem.export(tmp_path / "t.tex")
    for text in (exactsp.verify(theorem.certificate).statement, (tmp_path / "t.tex").read_text()):
        assert "one logit for each label" in " ".join(text.split())
    p = BITS.counts({"1 0": 3, "0 1": 2, "0 0": 2, "1 1": 2})
    assert exactsp.check(p, one_logit).predicted == ["1 0"]


def test_another_score_is_not_called_one_logit():
    flipped = exactsp.loss(one_logit, score=lambda w, z: -sum(z[i] * w[i, 1] for i in z))
    assert "logit" not in exactsp.check(uniform(BITS), flipped).statement.replace("one_logit", "")


@pytest.mark.parametrize(
    ("space", "loss", "unknown"),
    [
        (BINARY, lambda w, y: softplus(w[1, "1"]) - int(y[1]) * w[1, "1"], "w[1, '0']"),
        (BITS, lambda w, y: softplus(w[1, 1]) - y[1] * w[1, 1], "w[2, 0]"),
        (BITS, lambda w, y: sum(softplus(w[i, 0]) - y[i] * w[i, 0] for i in y), "w[1, 1]"),
        (NAMED, lambda w, y: softplus(w.free("f") * (1 if y[1] == "no" else -1)), "w[1, 'no']"),
        (NAMED, exactsp.loss(ce, score=lambda w, z: w.free("g", z[1])), 'w.free("g", "no")'),
    ],
)
def test_a_score_that_the_loss_never_reads_is_named(space, loss, unknown):
    with pytest.raises(InputError) as refusal:
        exactsp.decide(space, loss)
    assert f"does not depend on {unknown}" in str(refusal.value)

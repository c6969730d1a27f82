"""`given`: its conditions, the rule `majority`, and the search, against the brute-force oracle."""

import json
import math
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import exactsp
from exactsp.api.setting import make_setting
from exactsp.prove.search.judge import Judge, simplex
from support import brute

TREES = exactsp.space("multi-root", 2)
BITS = exactsp.space("multilabel", 2)


def carried(space, given):
    return make_setting(space.kernel, "separable", None, "map", given=given).given.source


def meets(given, Y, counts):
    """The user's own function, on plain fractions."""
    p = dict.fromkeys(Y, Fraction(0)) | brute.normalise(counts)
    if isinstance(given, str):
        return max(p.values()) > Fraction(1, 2) if given == "majority" else all(p.values())
    found = given(p)
    return found if isinstance(found, bool) else all(found)


def test_conditions_are_written_as_the_kernel_reads_them():
    def given(p):
        yield p["0,1"] > 0.3
        yield np.float64(0.5) >= p[2, 0] / 2 - Fraction(1, 3) * p["0 0"]
        yield sum(p[y] for y in p if y != "0 1") == 1 - p["0 1"]
        yield p["0 0"] < p["0 1"]

    found = [(*x["form"].values(), x["relation"]) for x in carried(TREES, given)["conditions"]]
    assert found == [
        ({"0 1": "1"}, "-3/10", ">"),
        ({"0 0": "1/3", "2 0": "-1/2"}, "1/2", ">="),
        ({"0 0": "1", "0 1": "1", "2 0": "1"}, "-1", "=="),
        ({"0 0": "-1", "0 1": "1"}, "0", ">"),
    ]


def test_the_example_has_small_counts():
    example = carried(TREES, lambda p: [p["0 1"] > 0.3, p["0 1"] < 0.31])["example"]
    assert example["0 1"] == "4/13"


@pytest.mark.parametrize("name", ["single-root", "projective-single-root", "bio", "permutation"])
def test_conditions_do_not_enumerate_the_space(name):
    first = {"bio": ["O"] * 60, "permutation": range(1, 61)}.get(name, range(60))
    y = " ".join(map(str, first))
    example = carried(exactsp.space(name, 60), lambda p: 3 * p[y] == 1)["example"]
    assert example[y] == "1/3"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (lambda p: p["0 1"] * p["0 0"] > 0, "linear"),
        (lambda p: p["0 1"] / p["0 0"] > 2, "linear"),
        (lambda p: p["0 1"] ** 2 > 0, "linear"),
        (lambda p: abs(p["0 1"] - 0.5) < 0.1, "linear"),
        (lambda p: math.log(p["0 1"]) > -1, "linear"),
        (lambda p: exactsp.maximum(p["0 1"], p["0 0"]) >= 0.5, "linear"),
        (lambda p: exactsp.exp(p["0 1"]) >= 0.5, "linear"),
        (lambda p: 0 < p["0 1"] < 1, "list of conditions"),
        (lambda p: max(p.values()) > 0.5, "list of conditions"),
        (lambda p: p["0 1"] > 0 and p["0 0"] > 0, "list of conditions"),
        (lambda p: (p["0 1"] > 0) | (p["0 0"] > 0), "list of conditions"),
        (lambda p: p["0 1"] != 0, "!="),
        (lambda p: p["2 1"] > 0, "ill formed"),
        (lambda p: True, "not True"),
        (lambda p: [p["0 1"] > 0, False], "not False"),
        (lambda p: p["0 1"], "not an expression"),
        (lambda p: None, "returns None"),
        (lambda p: [], "no condition"),
        (lambda: 1, "TypeError"),
        (lambda p: p["0 1"] > 1, "no distribution"),
        (lambda p: [p["0 1"] > 0.5, p["0 0"] >= 0.5], "no distribution"),
        (lambda p: sum(p.values()) < 1, "no distribution"),
        ("majorty", "did you mean 'majority'"),
        (True, "a function of p"),
    ],
)
def test_a_bad_given_gets_one_message(given, message):
    with pytest.raises(exactsp.InputError, match=message):
        exactsp.decide(TREES, given=given)


def test_scores_are_still_not_compared_strictly():
    loss = exactsp.loss(lambda w, y: -w.score(y), subject_to=lambda w: [w[1, 0] < 1])
    with pytest.raises(exactsp.InputError, match="cannot be compared"):
        exactsp.decide(TREES, loss)


def test_twins_take_no_given():
    with pytest.raises(exactsp.InputError, match="takes no given"):
        exactsp.decide(BITS, "any-marginal", given="majority")


@pytest.mark.parametrize("target", ["zero-one", "hamming"])
@pytest.mark.parametrize("decoder", ["map", "marginal", "greedy"])
def test_a_majority_makes_the_separable_loss_consistent(target, decoder):
    question = {"target": target, "decoder": decoder}
    long = exactsp.space("single-root", 200)
    assert exactsp.decide(long, given="Majority", **question).verdict == "consistent"
    pick = random.Random(0)
    for name, size in (("bio", 3), ("single-root", 3), ("bracketing", 4), ("permutation", 3)):
        Y = brute.space(name, size)
        for _ in range(25):
            mode, *others = pick.sample(list(Y), pick.randint(2, 5))
            counts = {y: pick.randint(1, 9) for y in others}
            counts[mode] = sum(counts.values()) + 1
            assert brute.answer(Y, counts, **question).verdict == "consistent"


def test_f1_fails_in_spite_of_a_majority():
    found = exactsp.decide(BITS, target="f1", given="majority", smallest=True)
    assert found.verdict == "inconsistent"
    assert found.search.minimal
    Y = brute.space("multilabel", 2)

    def cost(y, z):
        ones = y.count("1") + z.count("1")
        both = sum(a == b == "1" for a, b in zip(y, z, strict=True))
        return 1 - Fraction(2 * both, ones) if ones else 0

    table = {y: {z: cost(y, z) for z in Y} for y in Y}
    assert meets("majority", Y, found.counts)
    assert brute.answer(Y, found.counts, target="cost", cost=table).verdict == "inconsistent"


def own_loss(w, y):
    return exactsp.logsumexp(map(w.score, w.structures)) - w.score(y)


def test_forged_majorities_are_rejected():
    good = exactsp.decide(BITS, given="majority").certificate
    assert good["evidence"] == {"rule": "majority"}
    own = exactsp.check(BITS.counts({"0 1": 1}), own_loss).certificate["claim"]["loss"]
    without = {key: x for key, x in good["claim"].items() if key != "given"}
    changes = [
        {"given": "full-support"},
        {"given": carried(BITS, lambda p: p["0 1"] >= 0.5)},
        {"target": "f1"},
        {"loss": "nll"},
        {"loss": own},
    ]
    for claim in [without, *(good["claim"] | change for change in changes)]:
        with pytest.raises(exactsp.Rejected, match="it needs"):
            exactsp.verify(good | {"claim": claim})


def test_a_distribution_must_meet_what_is_given():
    good = exactsp.check(TREES.counts({"0 1": 5, "0 0": 3, "2 0": 2})).certificate | {"format": 2}

    def given(source):
        return exactsp.verify(good | {"claim": good["claim"] | {"given": source}})

    assert given("full-support")
    weak = carried(TREES, lambda p: p["0 1"] >= 0.5)
    assert given(weak)
    for source in ("majority", carried(TREES, lambda p: p["0 1"] > 0.5)):
        with pytest.raises(exactsp.Rejected, match="does not meet what is given"):
            given(source)
    with pytest.raises(exactsp.Rejected, match="example does not meet"):
        given(weak | {"example": {"0 0": "1"}})


@pytest.mark.parametrize(
    "given", ["full-support", lambda p: p["a a"] < p["c c"], lambda p: 5 * p["b b"] == 1]
)
def test_the_witness_of_a_tie_is_given(given):
    listed = ["a a", "b b", "c c"]
    space, Y = (x.space("explicit", structures=listed) for x in (exactsp, brute))
    found = exactsp.decide(space, decoder="greedy", given=given)
    assert found.verdict == "tie"
    assert meets(given, Y, found.counts)
    assert brute.answer(Y, found.counts, decoder="greedy").verdict == "tie"


@pytest.mark.parametrize(
    ("name", "size", "given"),
    [
        ("multi-root", 2, "full-support"),
        ("single-root", 4, "full-support"),
        ("multi-root", 2, lambda p: 1009 * p["0 0"] == 200),
        ("bio", 3, lambda p: [1000 * p["O O O"] > 137, 1000 * p["O O O"] < 138]),
        ("bio", 3, lambda p: [100 * p[y] >= 1 for y in p]),
        ("single-root", 3, lambda p: [p["0 1 1"] == 2 * p["2 0 2"], 7 * p["0 1 2"] == 1]),
    ],
)
def test_the_search_tries_only_what_is_given(name, size, given, monkeypatch):
    Y, judge = brute.space(name, size), Judge.verdict

    def verdict(self, corpus):
        space = self.setting.space
        if space.size == size:
            counts = {space.spell(y): n for y, n in self.distribution(corpus).counts.items()}
            assert meets(given, Y, counts)
        return judge(self, corpus)

    monkeypatch.setattr(Judge, "verdict", verdict)
    found = exactsp.decide(exactsp.space(name, size), given=given)
    assert meets(given, Y, found.counts)
    assert found.verdict == brute.answer(Y, found.counts).verdict == "inconsistent"


@pytest.mark.parametrize(
    "given",
    [
        "full-support",
        lambda p: p["1 1"] > 2 * p["0 1"],
        lambda p: [p["0 0"] == 0, p["1 1"] > p["1 0"]],
        lambda p: [p["0 1"] > 0, p["1 0"] > 0],
    ],
)
def test_the_smallest_given_corpus(given):
    Y = brute.space("multilabel", 2)
    found = exactsp.decide(BITS, given=given, smallest=True)
    total = sum(found.counts.values())
    assert found.search.minimal
    assert meets(given, Y, found.counts)
    for numbers in product(range(total), repeat=4):
        counts = dict(zip(Y, numbers, strict=True))
        if 0 < sum(numbers) < total and meets(given, Y, counts):
            assert brute.answer(Y, counts).verdict != "inconsistent"


def test_conditions_reach_a_long_sentence_by_padding():
    chain = " ".join(map(str, range(40)))
    found = exactsp.decide(exactsp.space("single-root", 40), given=lambda p: 5 * p[chain] == 1)
    assert found.verdict == "inconsistent"
    assert found.distribution[chain] == Fraction(1, 5)


def test_a_search_ends_when_nothing_is_left_to_try():
    def one_point(p):
        return [p["0 1"] == 0.5, p["2 0"] == 0.5]

    with pytest.raises(exactsp.Inconclusive, match="no other given corpus") as caught:
        exactsp.decide(TREES, decoder="greedy", given=one_point, unique_mode=True)
    assert caught.value.search.candidates == 0


def test_the_simplex_judges_only_what_is_given():
    steps, verdicts = simplex(
        make_setting(TREES.kernel, "separable", None, "map", None, "majority")
    )
    for point, verdict in verdicts.items():
        assert (verdict == "consistent") == (2 * max(point) > steps)


def test_the_command(command, tmp_path):
    file, out = tmp_path / "noise.py", tmp_path / "out"
    file.write_text('def rare(p):\n    return p["0 0"] < 0.25\n')
    for given in ("Full_Support", f"{file}:rare"):
        flags = ("--space", "multi-root", "--size", "2", "--given", given)
        assert command("decide", *flags, "--out", out, "--json").json["verdict"] == "inconsistent"
    for ending in ("full-support", "own-rare"):
        stem = f"{out}/multi-root-2-separable-given-{ending}"
        assert command("check", f"{stem}.toml", "--json").json["verdict"] == "inconsistent"
        assert "given" in json.dumps(exactsp.verify(f"{stem}.cert.json").certificate["claim"])
    assert command("decide", "--space", "bio", "--size", "2", "--given", "most").status == 2

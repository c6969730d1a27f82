"""A claim under which no output can have regret says so, and no other does."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog

import exactsp
from exactsp.api.setting import make_setting
from exactsp.kernel.base import Meter, limits
from exactsp.kernel.claim import Setting
from exactsp.kernel.given import Conditions
from exactsp.render import emptiness
from exactsp.write.export import Style, export
from support import brute

THREE = exactsp.space("multiclass", 3)


def is_empty(theorem):
    return "This claim is empty" in theorem.statement


def cycle(p):
    """No condition is an equation, but together they leave one distribution."""
    return [p["1"] >= p["2"], p["2"] >= p["3"], p["3"] >= p["1"]]


EMPTY = {
    "conditions": lambda: exactsp.decide(THREE, "nll", given=cycle),
    "bound": lambda: exactsp.bound(THREE, "nll", given=cycle),
    "costs": lambda: exactsp.decide(THREE, "nll", target=lambda y, z: int(y[1])),
    "one output": lambda: exactsp.decide(exactsp.space("single-root", 1)),
    "uniform": lambda: exactsp.check(THREE.counts({"1": 1, "2": 1, "3": 1})),
}


@pytest.mark.parametrize("name", EMPTY)
def test_every_format_says_it(name, command, tmp_path):
    theorem = EMPTY[name]().export(path := tmp_path / "a.json")
    assert "empty" in repr(theorem) and "empty" in str(theorem).splitlines()[0]
    texts = [
        theorem._repr_html_(),
        command("verify", path).out,
        command("verify", path, "--json").out,
    ]
    texts += [
        export(theorem.kernel, "latex", style=Style(short)).decode() for short in (False, True)
    ]
    assert all("This claim is empty" in text for text in texts)


def test_the_first_line_of_a_bound_says_it(command):
    run = command("bound", "--space", "multiclass", "--size", 1, "--loss", "nll")
    assert "empty" in run.out.splitlines()[0]


def test_conditions_that_leave_a_little_room_are_not_empty():
    def nearly(p):
        return [p["1"] >= p["2"], p["2"] >= p["3"], p["3"] >= p["1"] - Fraction(1, 10**30)]

    assert not is_empty(exactsp.decide(THREE, "nll", given=nearly))


def test_conditions_that_nothing_meets_give_no_theorem():
    with pytest.raises(exactsp.InputError, match="no distribution meets"):
        exactsp.decide(THREE, "nll", given=lambda p: [p["1"] > p["2"], p["2"] >= p["1"]])


@pytest.mark.parametrize("trials", [20, pytest.param(1000, marks=pytest.mark.slow)])
def test_random_conditions_against_scipy(trials):
    rng, seen = random.Random(0), Counter()
    for _ in range(trials):
        n = rng.randint(2, 5)
        space = exactsp.space("multiclass", n)
        counts = np.array([1] + [rng.choice([0, 1, 1]) for _ in range(n - 1)])
        example = {str(i + 1): f"{x}/{counts.sum()}" for i, x in enumerate(counts) if x}

        def vanishing(counts=counts, n=n):
            row = np.array([rng.randint(-1, 1) for _ in range(n)])
            return row * counts.sum() - row @ counts

        rows = [vanishing() for _ in range(rng.randint(1, 2 * n))]
        costs = [0 * counts, *(rng.choice([vanishing(), rng.choice(rows)]) for _ in range(n - 1))]
        relations = rng.choices([">=", "=="], [5, 1], k=len(rows))
        listed = [
            {
                "form": {
                    "weights": dict(zip(space.structures, map(str, row), strict=True)),
                    "constant": "0",
                },
                "relation": relation,
            }
            for row, relation in zip(rows, relations, strict=True)
        ]
        given = Conditions(space.kernel, {"conditions": listed, "example": example}, Meter())
        own = make_setting(
            space.kernel, "nll", lambda y, z, c=costs: int(c[int(z[1]) - 1][int(y[1]) - 1]), "map"
        )
        setting = Setting(own.space, own.loss, own.target, own.decoder, given)
        equal = [np.ones(n), *(row for row, x in zip(rows, relations, strict=True) if x == "==")]
        region = -np.array(rows), np.zeros(len(rows)), equal, np.eye(len(equal))[0]
        empty = all(linprog(s * c, *region).fun > -1e-7 for c, s in product(costs[1:], (1, -1)))
        assert emptiness._always_tie(setting, given, Meter()) == empty
        seen[empty] += 1
    assert min(seen[True], seen[False]) > trials // 8


@pytest.mark.parametrize("name", ["multilabel", "bio", "multi-root", "single-root"])
def test_one_distribution_against_brute_force(name):
    rng, seen = random.Random(name), set()
    space, Y = exactsp.space(name, 2), brute.space(name, 2)
    for size, target in product([*range(1, len(Y) + 1)] * 2, ("zero-one", "hamming")):
        counts = dict.fromkeys(rng.sample(list(Y), size), 1)
        empty = len(brute.bayes(Y, counts, target)) == len(Y)
        assert is_empty(exactsp.check(space.counts(counts), "nll", target=target)) == empty
        seen.add(empty)
    assert seen == {True, False}


@pytest.mark.parametrize(("last", "empty"), [("0", True), ("1", False)])
def test_a_space_too_large_to_list(last, empty):
    p = exactsp.space("multilabel", 60).counts({f"{last}{' 0' * 59}": 1, "1" + " 1" * 59: 1})
    theorem = exactsp.check(p, target="hamming")
    assert is_empty(theorem) == empty and "may be empty" not in theorem.statement


def test_a_greedy_decoder_might_have_given_no_structure():
    p = exactsp.space("bio", 2).counts(dict.fromkeys(brute.space("bio", 2), 1))
    assert "well formed" in exactsp.check(p, decoder="greedy").statement


def test_what_is_not_settled_is_said_to_be_so(monkeypatch):
    theorem = exactsp.verify(EMPTY["conditions"]().certificate)
    monkeypatch.setattr(limits, "MAX_WORK", 100)
    assert "may be empty" in theorem.statement and "perhaps empty" in repr(theorem)

"""Questions about many sizes, every cost, or parameters, as a user asks them."""

import json
import pickle
import subprocess
import sys
from fractions import Fraction

import pytest

import exactsp
from exactsp import InputError, bound, decide, log, parameter, space
from exactsp.kernel.formulas.intervals import BOTTOM, TOP, End, Interval
from exactsp.prove.search.points import simplest, values_in

CLASSES = space("multiclass", "any")
EPSILON = parameter("epsilon", at_least=0, below=1)


def smoothed(epsilon):
    def loss(w, y):
        q = w.softmax(1)
        uniform = sum(map(log, q.values())) / len(w.structures)
        return -(1 - epsilon) * log(q[y[1]]) - epsilon * uniform

    return loss


def weighted(weight):
    return lambda w, y: -sum(weight(w.cost(y, z)) * log(w.softmax(1)[z[1]]) for z in w.structures)


def with_rivals(weight):
    """It is consistent just if the weight at each size is below 1."""

    def loss(w, y):
        logs = {c: log(q) for c, q in w.softmax(1).items()}
        return -logs.pop(y[1]) - weight(len(w.structures)) * sum(logs.values())

    return loss


def scaled(factor):
    return lambda w, y: -factor * log(w.softmax(1)[y[1]])


def size_of(found):
    return found.example.distribution.space.size


def test_a_space_of_many_sizes():
    assert (CLASSES.size, space("bio", "2..9").size) == ("any", range(2, 10))
    assert space("bio", range(3, 4)) == space("bio", 3) != space("bio", range(3, 5))
    assert repr(CLASSES) == "exactsp.space('multiclass', 'any')"
    assert pickle.loads(pickle.dumps(CLASSES)) == CLASSES


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: space("bio", range(2, 9, 2)), "has a step"),
        (lambda: space("bio", range(5, 5)), "is empty"),
        (lambda: space("bio", range(5)), "least size"),
        (lambda: space("bio", "2.."), "as in 2..1000"),
        (lambda: space("explicit", "any", structures=["a", "b"]), "has one size"),
        (lambda: space("multiclass", "any", labels=["a", "b"]), "fix its size"),
        (lambda: space("multilabel", "any", labels=["a"]), "fix its size"),
        (lambda: CLASSES.structures, "needs one size"),
        (lambda: CLASSES.counts({"1": 1}), "needs one size"),
        (lambda: exactsp.check({"1": 1}, space=CLASSES), "needs one size"),
        (lambda: exactsp.evaluate(CLASSES, "nll", [0, 0], "1"), "needs one size"),
        (lambda: decide(CLASSES, cost={"1": {"2": 1}, "2": {"1": 1}}), "for one size"),
        (lambda: decide(space("bio", 2), target="any"), "multiclass"),
        (lambda: bound(CLASSES, "nll", at_least=(EPSILON, 2)), "does not depend"),
        (lambda: bound(space("bio", 1), "nll", at_least=(EPSILON, 2)), "does not depend"),
        (lambda: bound(CLASSES, smoothed(EPSILON), at_least=(EPSILON, 2)), "positive"),
    ],
)
def test_refusals(ask, message):
    with pytest.raises(InputError, match=message):
        ask()


def test_simple_values():
    for low in (Fraction(n, 7) for n in range(-9, 9)):
        high = low + Fraction(1, 5)
        tried = (Fraction(n, d) for d in range(1, 9) for n in range(-2 * d, 2 * d))
        assert simplest(End(0, low), End(0, high)) == next(x for x in tried if low < x < high)
    for side in (Interval(BOTTOM, TOP), Interval(End(0, 3, 1), End(0, Fraction(31, 10)))):
        assert all(map(side.holds, values_in(side)))
    assert {0, 1000} <= set(values_in(Interval(End(0), TOP)))


@pytest.mark.parametrize(
    ("name", "loss", "keys", "rule", "least"),
    [
        ("single-root", "separable", {"given": "majority"}, "majority", 1),
        ("multilabel", "separable", {"target": "hamming"}, "free-slots", 1),
        ("multiclass", "sparsemap", {}, "disjoint-parts", 2),
        ("multiclass", "nll", {}, "family", 2),
    ],
)
def test_built_in_losses(name, loss, keys, rule, least):
    found = decide(space(name, "any"), loss, **keys).expect("consistent")
    assert found.certificate["claim"]["size"] == {"from": least}
    assert found.certificate["evidence"]["rule"] == rule
    assert (found.parameters, found.example, found.case) == ({}, None, "")


def test_the_least_size_that_fails():
    assert size_of(decide(space("bio", "any"))) == 2
    assert size_of(decide(space("bio", range(7, 20)))) == 7
    assert decide(space("bio", "any"), "any-marginal").twins[0].keys() == {"B B", "O O"}


@pytest.mark.slow
def test_a_closed_end_fails_and_the_open_one_is_proved():
    def noisy(**end):
        eta = parameter("eta", at_least=0, **end)
        flip = lambda y, seen: 1 - eta if y == seen else eta / 2  # noqa: E731
        return exactsp.loss(lambda w, y: 1 - w.softmax(1)[y[1]], noise=flip)

    decide(space("multiclass", 3), noisy(below="2/3")).expect("consistent")
    found = decide(space("multiclass", 3), noisy(at_most="7/10")).expect("inconsistent")
    assert found.parameters == {"eta": Fraction(7, 10)}
    copy = pickle.loads(pickle.dumps(found))
    assert all("eta = 7/10" in text for text in (str(copy), copy.statement))


@pytest.mark.slow
def test_a_tie_is_an_answer_but_a_failure_is_a_better_one():
    sizes = space("multiclass", range(2, 4))
    tie = decide(sizes, smoothed(parameter("e", at_least=0, at_most=1)), budget=60)
    assert (tie.verdict, tie.parameters) == ("tie", {"e": 1})
    assert tie.search.candidates <= 60
    worse = decide(sizes, smoothed(parameter("e", at_least=0, below=2)), smallest=True)
    assert worse.verdict == "inconsistent"
    assert worse.parameters["e"] > 1
    assert worse.search.minimal


@pytest.mark.slow
@pytest.mark.parametrize("weight", [lambda k: Fraction(k, 30), lambda k: 2 * (k >= 30)])
def test_a_loss_that_fails_only_from_30_classes_on(weight):
    assert size_of(decide(CLASSES, with_rivals(weight)).expect("inconsistent")) >= 30


@pytest.mark.slow
def test_every_cost():
    claim = decide(space("multiclass", 3), weighted(lambda c: 1 - c), target="any").certificate
    assert claim["claim"]["size"] == {"from": 3, "to": 3}
    found = decide(CLASSES, weighted(lambda c: (1 - c) ** 2), target="any").expect("inconsistent")
    rows = found.certificate["claim"]["cost"].values()
    assert all(0 <= Fraction(x) <= 1 for row in rows for x in row.values())


@pytest.mark.slow
def test_a_failure_at_one_irrational_value_leaves_two_parts():
    a = parameter("a", at_least=1, at_most=2)
    with pytest.raises(exactsp.Inconclusive, match="only a part") as caught:
        decide(CLASSES, scaled((a * a - 2) ** 2), budget=4)
    sides = [x.certificate["claim"]["parameters"]["a"] for x in caught.value.proved]
    squares = sorted(sorted(Fraction(end) ** 2 for end in side.values()) for side in sides)
    assert squares[0][0] == 1 < squares[0][1] < 2 < squares[1][0] < squares[1][1] == 4


@pytest.mark.slow
def test_ctrl_c_stops_the_whole_search():
    stages = []

    def stop(stage, candidates):
        stages.append(stage)
        raise KeyboardInterrupt

    with pytest.raises(exactsp.Inconclusive) as caught:
        decide(space("bio", range(2, 9)), "nll", progress=stop)
    assert caught.value.search.interrupted
    assert len(stages) == 1


@pytest.mark.slow
def test_a_constant_that_is_a_formula(tmp_path):
    import sympy

    expected = (1 - sympy.Symbol("epsilon")) ** 2 / 2
    theorem = bound(CLASSES, smoothed(EPSILON)).export(tmp_path / "a.json")
    for copy in (theorem, exactsp.verify(tmp_path / "a.json"), pickle.loads(pickle.dumps(theorem))):
        assert (copy.constant, copy.power, copy.sharp, copy.holds) == (expected, 2, False, True)
    theorem.expect("consistent", constant=(EPSILON - 1) * (EPSILON - 1) / 2)
    with pytest.raises(exactsp.FalseClaim, match="constant"):
        theorem.expect("consistent", constant=expected / 2)
    assert bound(CLASSES, smoothed(EPSILON), at_least=(expected / 2, 2)).constant == expected / 2
    refuted = bound(CLASSES, smoothed(EPSILON), at_least=((1 - EPSILON) / 2, 2))
    stated = Fraction(refuted.certificate["claim"]["bound"]["constant"])
    assert (refuted.holds, stated) == (False, (1 - refuted.parameters["epsilon"]) / 2)


@pytest.mark.slow
def test_no_bound_where_one_value_ties():
    found = bound(CLASSES, smoothed(parameter("e", at_least=0, at_most=1)))
    assert (found.constant, found.parameters) == (0, {"e": 1})


@pytest.mark.slow
def test_an_answer_that_rests_on_a_rounded_float_is_withheld():
    root = 2**0.5
    with pytest.raises(InputError, match="rounding"):
        decide(CLASSES, with_rivals(lambda k: root / 1.4142135623730 * (1 - 1e-12)), budget=20)


def test_commands(command, tmp_path):
    flags = "--space", "bio", "--size", "2..1000", "--out", str(tmp_path), "--json"
    assert (
        json.loads(command("decide", *flags, "--given", "majority")[1])["verdict"] == "consistent"
    )
    failed = json.loads(command("decide", *flags)[1])
    assert (failed["verdict"], failed["size"], failed["parameters"]) == ("inconsistent", 2, {})
    assert (tmp_path / "bio-2-to-1000-separable-given-majority.cert.json").exists()
    assert command("check", str(tmp_path / "bio-2-to-1000-separable.toml"))[0] == 0
    (tmp_path / "any.toml").write_text('space = "bio"\nsize = "any"\n')
    status, _, errors = command("decide", "--problem", str(tmp_path / "any.toml"))
    assert status == 2
    assert "needs one size" in errors


@pytest.mark.slow
def test_a_formula_in_json_loads_no_sympy(tmp_path):
    import sympy

    flags = ["--space", "multilabel", "--size", "any", "--target", "hamming", "--json"]
    script = (
        "import sys; from exactsp.cli import run\n"
        f"run({['bound', *flags, '--out', str(tmp_path)]}); assert 'sympy' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert sympy.sympify(json.loads(done.stdout)["constant"]) == 1 / (2 * sympy.Symbol("k"))


@pytest.mark.slow
def test_exchange_gives_a_bound_on_too_many_structures_for_descent():
    theorem = bound(space("multilabel", 8), "separable", target="hamming")
    assert theorem.certificate["evidence"]["rule"] == "exchange-bound"
    assert theorem.constant == Fraction(1, 16)  # Pinsker's 1/2, shared among 8 labels

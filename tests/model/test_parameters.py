"""Parameters: the claim holds the user's function at every value, and a value is a number."""

import math
import random
from fractions import Fraction
from types import SimpleNamespace

import pytest

import exactsp
from exactsp import InputError, parameter
from exactsp.api.setting import make_setting
from exactsp.kernel.base import Meter
from exactsp.kernel.claim import read_claim
from exactsp.kernel.losses import FormulaLoss
from exactsp.notation import certificate, write_setting
from support.claim_values import value_of

CLASSES = exactsp.space("multiclass", labels=list("abc"))
EPSILON = parameter("ε", at_least=0, at_most=1)
GAMMA = parameter("gamma", at_least=0, at_most=3)
T = parameter("T", at_least=0.1, at_most=2)
ENDS = {"ε": (0, 1), "gamma": (0, 3), "T": (Fraction(1, 10), 2)}
FLOATS = SimpleNamespace(
    exp=math.exp, log=math.log, maximum=max, sigmoid=lambda x: 1 / (1 + math.exp(-x))
)


def share(m, us, u):
    return m.exp(u) / sum(map(m.exp, us))


# Each takes a module of functions, the scores, the gold's score, and ε, gamma and T.
LOSSES = {
    "focal": lambda m, us, u, e, g, t: -((1 - share(m, us, u)) ** g) * m.log(share(m, us, u)),
    "generalised": lambda m, us, u, e, g, t: (1 - share(m, us, u) ** t) / t,
    "smoothed": lambda m, us, u, e, g, t: (
        m.log(sum(map(m.exp, us))) - (1 - e) * u - e * sum(us) / 3
    ),
    "tempered": lambda m, us, u, e, g, t: m.log(sum(m.exp((v - u) / t) for v in us)),
    "margin": lambda m, us, u, e, g, t: sum(m.maximum(0, g + v - u) ** 2 for v in us if v is not u),
    "an exp of logs": lambda m, us, u, e, g, t: -m.exp(g * (2 * u - m.log(sum(map(m.exp, us))))),
    "weighted exps": lambda m, us, u, e, g, t: m.log(t * m.exp(u) + sum(map(m.exp, us)) / (1 + e)),
    "weights": lambda m, us, u, e, g, t: (
        (m.sigmoid(2) * m.sigmoid(g) + 2**e + t**g + abs(e - t)) * sum(us) * u
    ),
    "a base": lambda m, us, u, e, g, t: sum(t ** (v - u) for v in us) + 0**t + 1**g * u**2,
}


def own(name, *values):
    def function(w, y):
        us = {v: w[1, v] for v in w.values(1)}
        return LOSSES[name](exactsp, list(us.values()), us[y[1]], *values)

    return exactsp.loss(function, name="own")


def posed(loss, target=None, **keywords):
    return make_setting(CLASSES.kernel, loss, target, "map", **keywords)


def reread(setting):
    claim = certificate(setting, "all", {"rule": "exchange"})["claim"] | {"verdict": "consistent"}
    return read_claim(claim, Meter()).setting


def random_values(generator):
    between = {
        name: a + (b - a) * Fraction(generator.randint(1, 99), 100) for name, (a, b) in ENDS.items()
    }
    return {name: generator.choice([*ENDS[name], x]) for name, x in between.items()}


@pytest.mark.parametrize("name", LOSSES)
def test_the_claim_is_the_function_at_random_values_and_at_the_ends(name):
    setting, generator = reread(posed(own(name, EPSILON, GAMMA, T))), random.Random(name)
    assert isinstance(setting.loss, FormulaLoss)
    for _ in range(12):
        values, us = random_values(generator), [generator.gauss(0, 1) for _ in "abc"]
        point = values | {f"1={v}": u for v, u in zip("abc", us, strict=True)}
        for u, gold in zip(us, setting.loss.formulation.gold.values(), strict=True):
            direct = LOSSES[name](FLOATS, us, u, *map(float, values.values()))
            assert value_of(gold, point) == pytest.approx(direct, abs=1e-9)


@pytest.mark.parametrize(
    "name", ["focal", "generalised", "smoothed", "tempered", "margin", "a base"]
)
@pytest.mark.parametrize("numbers", [(0, 0, 1), (1, 1, 2), (Fraction(1, 3), 2, Fraction(1, 2))])
def test_a_value_gives_the_claim_of_that_number(name, numbers):
    setting = posed(own(name, EPSILON, GAMMA, T), values=dict(zip(ENDS, numbers, strict=True)))
    assert setting.quantifiers is None
    assert write_setting(setting) == write_setting(posed(own(name, *numbers)))


def test_values_may_leave_some_open():
    setting = posed(own("weights", EPSILON, GAMMA, T), values={"gamma": 2, "ε": 0})
    assert write_setting(setting)["parameters"] == {"T": {"at-least": "1/10", "at-most": "2"}}


def test_a_power_of_a_softmax_is_one_however_it_is_spelled():
    def by_logs(w, y):
        return exactsp.exp(T * (w.score(y) - exactsp.logsumexp(map(w.score, w.structures))))

    spellings = [by_logs, lambda w, y: w.softmax(1)[y[1]] ** T]
    first, second = (posed(exactsp.loss(f, name="own")).loss.source for f in spellings)
    assert first == second


def entropy(w, y):
    return -exactsp.log(w.softmax(1)[y[1]])


def uniform(rate):
    return exactsp.loss(entropy, noise=lambda y, seen: 1 - rate if seen == y else rate / 2)


def test_noise():
    gold = reread(posed(uniform(EPSILON))).loss.formulation.gold[0,]
    point = {"ε": 0.3, "1=a": 1, "1=b": 0, "1=c": 0}
    assert value_of(gold, point) == pytest.approx(math.log(math.e + 2) - 0.7)
    for rate in (0, Fraction(2, 5), 1):
        instance = posed(uniform(EPSILON), values={"ε": rate})
        assert write_setting(instance) == write_setting(posed(uniform(Fraction(rate))))


def test_a_target_with_a_name_and_outputs():
    @exactsp.target(outputs=[*"abc", "pass"], name="rejection")
    def rejection(y, z):
        return exactsp.sigmoid(GAMMA) if z == "pass" else z != y[1]

    def deferring(w, y):
        return entropy(w, y) + T * w.free("pass") ** 2

    loss = exactsp.loss(deferring, score=lambda w, z: T * w.free(z) if z == "pass" else w[1, z])
    target = reread(posed(loss, rejection)).target
    assert (target.label, list(target.outputs.labels)) == ("rejection", [*"abc", "pass"])
    costs = [value_of(x, {"gamma": math.log(3)}) for x in target.rows[1,].values()]
    assert costs == pytest.approx([1, 0, 1, 0.75])


def table(cost):
    return {y: {z: cost if y == "a" else 1 for z in "abc" if z != y} for y in "abc"}


def test_a_table_for_a_built_in_loss():
    target = reread(posed("nll", costs=table(1 - EPSILON))).target
    assert [value_of(x, {"ε": 0.25}) for x in target.rows[0,].values()] == [0, 0.75, 0.75]
    instance = posed("nll", costs=table(T**0.5), values={"T": Fraction(1, 4)})
    assert write_setting(instance) == write_setting(posed("nll", costs=table("1/2")))


def times(weight):
    return lambda w, y: weight() * entropy(w, y)


REFUSED = {
    "is empty: no number is above 1 and at most 1": lambda: parameter("a", above=1, at_most=1),
    "above= or at_least=, not both": lambda: parameter("a", above=0, at_least=1),
    "cannot be named r0": lambda: parameter("r0"),
    "by an identifier": lambda: parameter("a b"),
    "below for a must be a number": lambda: parameter("a", below=T),
    "two parameters are named T": lambda: posed(times(lambda: T + parameter("T", above=0))),
    "the parameter T stands for a whole range": lambda: posed(times(lambda: 1 if T > 1 else 2)),
    "the parameter gamma stands for a whole range": lambda: math.exp(GAMMA),
    "subject_to cannot hold the parameter T": lambda: posed(
        exactsp.loss(entropy, subject_to=lambda w: [T * w[1, "a"] <= 1])
    ),
    "given cannot hold the parameter ε": lambda: posed("nll", given=lambda p: p["a"] >= EPSILON),
    "divides by 0 at gamma = 0": lambda: posed(own("generalised", 0, 0, GAMMA)),
    "divides by 0 at T = 1/3": lambda: posed(times(lambda: 1 / (3 * T - 1))),
    r"divides by 0 between \(T = ": lambda: posed(times(lambda: 1 / (T**2 - 2))),
    "log of 0 at ε = 1": lambda: posed(times(lambda: 1 + 0 * exactsp.log(1 - EPSILON))),
    "undefined at gamma = 0": lambda: posed(times(lambda: 1 / GAMMA), values={"gamma": 0}),
    "needs a positive base": lambda: posed(lambda w, y: exactsp.maximum(0, w.score(y)) ** T),
    "and not 5": lambda: posed(times(lambda: T), values={"T": 5}),
    "divides by 0 at ε = 0": lambda: posed("nll", costs=table(EPSILON / EPSILON)),
    "is negative at T = 2": lambda: posed("nll", costs=table(1 - T)),
    "may be negative; narrow the range of T": lambda: posed(uniform(T)),
    "must sum to 1": lambda: posed(exactsp.loss(entropy, noise=lambda y, seen: EPSILON)),
    "least-loss takes no parameter": lambda: posed(
        exactsp.loss(times(lambda: T), predicts="least-loss")
    ),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refused(message):
    with pytest.raises(InputError, match=message):
        REFUSED[message]()


P, OPEN = CLASSES.counts({"a": 2, "b": 1}), times(lambda: T)


@pytest.mark.parametrize(
    "ask",
    [
        lambda: exactsp.check(P, OPEN),
        lambda: exactsp.check(P, "nll", cost=table(T)),
        lambda: exactsp.check(P, "nll", target=lambda y, z: T * (y != z)),
        lambda: exactsp.check(exactsp.space("bio", 30).counts({" ".join("O" * 30): 1}), OPEN),
        lambda: exactsp.derive(P, OPEN),
        lambda: exactsp.evaluate(CLASSES, OPEN, {}, "a"),
        lambda: exactsp.compare(CLASSES, OPEN, lambda w, y: 0),
    ],
)
def test_a_question_about_numbers_takes_no_range(ask):
    with pytest.raises(InputError, match="T has no value, and only decide and bound"):
        ask()


def test_an_instance_needs_rational_costs():
    costs = table(exactsp.exp(-GAMMA))
    assert posed("nll", costs=costs, values={"gamma": 0}).target.cost((0,), (1,)) == 1
    with pytest.raises(InputError, match="must be rational"):
        posed("nll", costs=costs, values={"gamma": 1})


def flipped(rate):
    """On two classes, it is consistent just while the rate is below 1/2."""
    return exactsp.loss(entropy, noise=lambda y, seen: 1 - rate() if seen == y else rate())


@pytest.mark.slow
def test_the_screen_for_floats():
    two, rounded = exactsp.space("multiclass", 2), 1 / math.sqrt(7)
    assert exactsp.decide(two, flipped(lambda: EPSILON * rounded)).verdict == "consistent"
    failure = exactsp.decide(two, flipped(lambda: 2 * EPSILON * rounded))
    assert failure.verdict == "inconsistent"
    assert 2 * failure.parameters["ε"] * rounded > 0.5
    with pytest.raises(InputError, match="may rest on the rounding"):
        exactsp.decide(two, flipped(lambda: EPSILON * rounded * math.sqrt(7) / 2))


@pytest.mark.slow
def test_the_screen_takes_a_bound_that_is_a_formula():
    theorem = exactsp.bound(CLASSES, times(lambda: T * math.sqrt(7)))
    (symbol,) = theorem.constant.free_symbols
    assert float(theorem.constant.subs(symbol, 2)) == pytest.approx(math.sqrt(7))


def test_an_audit_takes_no_range(tmp_path):
    (tmp_path / "tags.conll").write_text("a\tB\tO\nb\tO\tO\n")
    with pytest.raises(InputError, match="T has no value, and only decide and bound"):
        exactsp.audit_files(tmp_path / "tags.conll", loss=OPEN, space="bio", column=2)

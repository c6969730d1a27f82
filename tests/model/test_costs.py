"""`w.cost` is the cost of the question's own target."""

import math
import random
from fractions import Fraction

import pytest

import exactsp
from exactsp import InputError
from exactsp.api.setting import fixed_setting, make_setting
from exactsp.corpus.judging import judge
from exactsp.corpus.question import Question
from exactsp.model.outcome import cost_name
from support.claim_values import value_of

CLASSES, TAGS = exactsp.space("multiclass", 3), exactsp.space("bio", 2)


def hinge(w, y):
    return exactsp.maximum(w.cost(y, z) + w.score(z) - w.score(y) for z in w.structures)


def logistic(w, y):
    q = w.softmax(1)
    return -sum((1 - w.cost(y, z)) * exactsp.log(q[z[1]]) for z in w.structures)


@pytest.mark.parametrize("target", [None, "hamming", "f1", lambda y, z: 3 * (y[1] > z[2])])
def test_the_hinge_of_costs_is_the_built_in_one(target):
    def in_floats(w, y):
        return max(w.cost(y, z) + w.score(z) - w.score(y) for z in w.structures)

    assert exactsp.compare(TAGS, "hinge", in_floats, target=target, trials=3)
    scores = {"1=B": 0.3, "2=I": -0.2, "2=O": 0.4}
    for gold in ("B I", "O B"):
        values = [exactsp.evaluate(TAGS, f, scores, gold, target=target) for f in (hinge, "hinge")]
        assert values[0] == pytest.approx(values[1])
    p = TAGS.counts({"B O": 5, "B B": 2, "O B": 2})
    assert (
        exactsp.check(p, hinge, target=target).risk == exactsp.check(p, "hinge", target=target).risk
    )


def test_derive_reads_the_target():
    def squares(w, y):
        return sum((w.score(z) + w.cost(y, z)) ** 2 for z in w.structures)

    p = CLASSES.counts({"1": 1, "3": 3})
    found = exactsp.derive(p, squares, target=lambda y, z: abs(int(y[1]) - int(z[1])))
    assert list(found.scores.values()) == [Fraction(-3, 2), -1, Fraction(-1, 2)]


@pytest.mark.parametrize("outputs", [["1", "2"], exactsp.space("multiclass", 2)])
def test_outputs_of_its_own(outputs):
    c = exactsp.parameter("c", above=0)
    listed = outputs if isinstance(outputs, list) else [{1: "1"}, {1: "2"}]

    def number(z):
        return int(z if isinstance(z, str) else z[1])

    loss = exactsp.loss(
        lambda w, y: sum(w.cost(y, z) * w.free(number(z)) for z in listed),
        score=lambda w, z: w.free(number(z)),
    )
    target = exactsp.target(lambda y, z: int(y[1]) * c ** number(z), outputs)
    gold = make_setting(CLASSES.kernel, loss, target, "map").loss.formulation.gold[2,]
    assert value_of(gold, {"c": 2, "[1]": 10, "[2]": 1}) == 3 * (2 * 10 + 4 * 1)
    with pytest.raises(InputError, match="takes an output of the target"):
        make_setting(CLASSES.kernel, exactsp.loss(hinge, score=loss.score), target, "map")


def weighted(w, y):
    """A long sentence counts for more, the more it costs to find nothing in it."""
    weight = w.cost(y, dict.fromkeys(y, "O"))
    return weight * sum(-exactsp.log(w.softmax(i)[y[i]]) for i in y)


def test_the_token_wise_path_reads_the_target():
    space = exactsp.space("bio", 30)
    p = space.counts({" ".join("BBB" + "O" * 27): 2, " ".join("O" * 29 + "B"): 3})
    for target, first in [("hamming", "B B B"), ("zero-one", "O O O")]:
        assert exactsp.check(p, weighted, target=target).predicted[0].startswith(first)


def test_an_audit_carries_no_costs_from_one_target_to_another():
    pooled = exactsp.Sentence(list("abcd"), {"B B B O": 2, "O O O B": 3})
    questions = [Question("bio", weighted, target, "map") for target in ("zero-one", "hamming")]
    alone = [judge(question, [question], (), pooled).answers[0] for question in questions]
    assert [answer.verdict for answer in alone] == ["consistent", "inconsistent"]
    assert judge(questions[0], questions, (), pooled).answers == alone


@pytest.mark.parametrize("size", [3, pytest.param(40, marks=pytest.mark.slow)])
def test_each_cost_of_the_target_any_is_an_unknown(size):
    space, generator = exactsp.space("multiclass", size).kernel, random.Random(0)
    gold = make_setting(space, logistic, "any", "map").loss.formulation.gold[1,]
    us, costs = ([generator.random() for _ in range(size)] for _ in range(2))
    point = {f"1={j + 1}": u for j, u in enumerate(us)}
    point |= {cost_name(1, j): cost for j, cost in enumerate(costs)}
    normaliser = math.log(sum(map(math.exp, us)))
    direct = sum((1 - cost) * (normaliser - u) for u, cost in zip(us, costs, strict=True))
    assert value_of(gold, point) == pytest.approx(direct)


@pytest.mark.parametrize(
    "use",
    [
        lambda w, y: y[1],
        lambda w, y: w.score(y),
        lambda w, y: w[1, y],
        lambda w, y: w.structures[0] == y,
        lambda w, y: w.structures[0][1] != y,
        lambda w, y: w.structures.index(y),
        lambda w, y: [*y],
        lambda w, y: w.cost(y, y),
    ],
)
def test_an_outcome_is_no_class(use):
    with pytest.raises(InputError, match="y is an outcome and no class"):
        make_setting(CLASSES.kernel, lambda w, y: use(w, y) + logistic(w, y), "any", "map")


def posed(loss, target="any", space=CLASSES, decoder="map", **keywords):
    return make_setting(space.kernel, loss, target, decoder, **keywords)


REFUSED = {
    "the y that the loss was given": lambda: posed(lambda w, y: w.cost(*w.structures[:2])),
    "a cost stands for a whole range": lambda: posed(lambda w, y: bool(w.cost(y, {1: "1"}))),
    "needs the space multiclass": lambda: posed(hinge, space=TAGS),
    "use the decoder map": lambda: posed(logistic, decoder="minimum-risk"),
    "drop given": lambda: posed(logistic, given="majority"),
    "drop the loss's noise": lambda: posed(exactsp.loss(logistic, noise=lambda y, seen: y == seen)),
    "only decide and bound": lambda: fixed_setting(CLASSES.kernel, logistic, "any", "map"),
    "a value for each slot": lambda: posed(lambda w, y: w.cost(y, {1: "O"}), None, TAGS),
    "structures of the space": lambda: posed(lambda w, y: w.cost(y, {1: "O", 2: "I"}), None, TAGS),
    "dicts from slot to value": lambda: posed(lambda w, y: w.cost(y, "1"), None),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refused(message):
    with pytest.raises(InputError, match=message):
        REFUSED[message]()

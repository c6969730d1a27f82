"""What a claim holds for a loss that is not convex, or that has noise."""

import math
from fractions import Fraction

import pytest

import exactsp
from exactsp import InputError, exp, log, logsumexp, maximum, sigmoid, softmax, softplus
from exactsp.api.setting import make_setting

CLASSES = exactsp.space("multiclass", labels=list("abc"))
BIT = exactsp.space("multilabel", 1)


def claim(function, space=CLASSES, **keywords):
    own = exactsp.loss(function, name="own", **keywords)
    return make_setting(space.kernel, own, None, "map").loss.source


def margin(function):
    return lambda w, y: function((2 * y[1] - 1) * w[1, 1])


def less_the_maximum(us, u):
    top = maximum(us)
    return exp(u - top) / sum(exp(v - top) for v in us)


SOFTMAXES = {
    "an exp": lambda us, u: exp(u - logsumexp(us)),
    "a ratio": lambda us, u: exp(u) / sum(map(exp, us)),
    "a power": lambda us, u: sum(map(exp, us)) ** -1 * exp(u),
    "differences": lambda us, u: 1 / sum(exp(v - u) for v in us),
    "a log of differences": lambda us, u: exp(-logsumexp(v - u for v in us)),
    "less the maximum": less_the_maximum,
    "less the mean": lambda us, u: exp(u - sum(us) / 3 - logsumexp(v - sum(us) / 3 for v in us)),
    "doubled": lambda us, u: 2 * exp(u) / sum(2 * exp(v) for v in us),
    "powers of e": lambda us, u: math.e**u / sum(math.e**v for v in us),
}


def focal(probability):
    def own(w, y):
        q = probability([w[1, v] for v in "abc"], w.score(y))
        return -((1 - q) ** 2) * log(q)

    return own


@pytest.mark.parametrize("name", SOFTMAXES)
def test_a_softmax_is_recognised_and_the_rest_keeps_its_shape(name):
    source, scores = claim(focal(SOFTMAXES[name])), [["unknown", f"1={v}"] for v in "abc"]
    assert source["shared"] == [["log-sum-exp", *scores], *(["softmax", u, 0] for u in scores)]
    weight = ["power", ["sum", "1", ["product", "-1", 3]], "2"]
    assert source["gold"]["c"] == ["product", "-1", ["product", weight, ["log", 3]]]


@pytest.mark.parametrize(
    "spelled",
    [
        lambda m: 1 / (1 + exp(m)),
        lambda m: exp(-m) / (1 + exp(-m)),
        lambda m: softmax(m, 0)[1],
        lambda m: exp(-m / 2) / (exp(m / 2) + exp(-m / 2)),
        lambda m: exp(-maximum(m, 0) - log(1 + exp(-abs(m)))),
    ],
)
def test_a_sigmoid_is_recognised(spelled):
    source = claim(margin(spelled), BIT)
    assert source == claim(margin(lambda m: sigmoid(-m)), BIT)
    assert [x[0] for x in source["shared"]] == ["log-sum-exp", "softmax", "softmax"]
    assert source["scores"] == {"0": "0", "1": ["unknown", "1=1"]}


def test_tanh_is_a_difference_of_softmaxes():
    source = claim(margin(lambda m: -(exp(m) - exp(-m)) / (exp(m) + exp(-m))), BIT)
    assert "'exp'" not in str(source)
    assert str(source).count("log-sum-exp") == 1


def test_a_formula_must_train_what_is_predicted():
    with pytest.raises(InputError, match=r"does not depend on w\[1, 'c'\]"):
        claim(lambda w, y: sigmoid(w[1, "a"] - w[1, "b"]))
    with pytest.raises(InputError, match=r"does not depend on w.free\(\"t\"\)"):
        claim(focal(SOFTMAXES["an exp"]), score=lambda w, z: w.score(z) * w.free("t"))


def test_least_loss_needs_a_convex_loss():
    with pytest.raises(InputError, match="least-loss needs a convex loss"):
        claim(focal(SOFTMAXES["an exp"]), predicts="least-loss")


def of_the_logit(function):
    return lambda w, y: function(w[1, 1]) + softplus((1 - 2 * y[1]) * w[1, 1])


@pytest.mark.parametrize(
    ("function", "least", "message"),
    [
        (log, None, r"log of 0 at w\[1, 1\] = 0"),
        (lambda x: x**0.5, None, r"root of a negative number at w\[1, 1\] = -1"),
        (lambda x: 1 / (sigmoid(x) - 0.3), None, "divides by 0 between"),
        (lambda x: 1 / (x * x - 2) ** 2, None, "divides by 0 between"),
        (lambda x: log(abs(3 * x - 7)), None, "log of 0 at .* = 7/3"),
        (lambda x: log(3 * x - 1), Fraction(1, 3), "log of 0 at .* = 1/3"),
        (lambda x: log(x * x - x + 1), None, None),
        (lambda x: x**0.5, 0, None),
        (lambda x: log(x) + 1 / x, Fraction(1, 1000), None),
        (lambda x: log(1 + x * x - x * x / (1 + exp(x))), None, None),
    ],
)
def test_undefined_is_said_only_where_it_is_shown(function, least, message):
    domain = None if least is None else lambda w: [w[1, 1] >= least]
    if message is None:
        assert claim(of_the_logit(function), BIT, subject_to=domain)["form"] == "formula"
        return
    with pytest.raises(InputError, match=f"undefined: .*{message}"):
        claim(of_the_logit(function), BIT, subject_to=domain)


def test_an_equation_may_keep_a_formula_defined():
    def own(w, y):
        return log(w[1, 1] - w[1, 0])

    assert claim(own, BIT, subject_to=lambda w: [w[1, 1] == w[1, 0] + 1])
    with pytest.raises(InputError, match="undefined"):
        claim(own, BIT, subject_to=lambda w: [w[1, 1] == 2 * w[1, 0] + 1])


def test_a_log_that_cancels_stays_in_the_claim():
    source = claim(of_the_logit(lambda x: 0 * log(x * x - x + 1)), BIT)
    assert source["shared"][-1][0] == "log"


def test_every_question_gives_the_one_message():
    own = exactsp.loss(margin(softplus), score=lambda w, z: z[1] / w[1, 1])
    p = BIT.counts({"0": 1, "1": 2})
    for question, first in ((exactsp.check, p), (exactsp.decide, BIT), (exactsp.bound, BIT)):
        with pytest.raises(InputError, match=r"in `z\[1\] / w\[1, 1\]`, the formula is undefined"):
            question(first, own)


def flips(down, up):
    """From 1 to 0, and from 0 to 1."""
    rates = {1: down, 0: up}
    return lambda y, seen: 1 - rates[y[1]] if seen == y else rates[y[1]]


def unbiased(phi, down, up):
    def own(w, y):
        m, (mine, other) = (2 * y[1] - 1) * w[1, 1], (down, up) if y[1] else (up, down)
        return ((1 - other) * phi(m) - mine * phi(-m)) / (1 - down - up)

    return own


def test_noise_moves_the_threshold():
    """1 is seen with probability 0.6 · 0.6 + 0.4 · 0.1 = 0.4."""
    own = exactsp.loss(margin(lambda m: softplus(-m)), noise=flips(0.4, 0.1))
    theorem = exactsp.check(BIT.counts({"1": 3, "0": 2}), own)
    assert (theorem.verdict, theorem.predicted) == ("inconsistent", ["0"])
    assert theorem.certificate["claim"]["loss"]["noise"]["1"] == {"0": "2/5", "1": "3/5"}
    assert exactsp.evaluate(BIT, own, [0, 2], "1") == pytest.approx(math.log1p(math.exp(-2)))


@pytest.mark.parametrize(
    "phi", [lambda m: softplus(-m), lambda m: maximum(0, 1 - m), lambda m: exp(-m)]
)
def test_an_unbiased_loss_is_convex_on_average(phi):
    own = exactsp.loss(unbiased(phi, 0.4, 0.1), noise=flips(0.4, 0.1))
    theorem = exactsp.check(BIT.counts({"1": 3, "0": 2}), own)
    assert theorem.verdict == "consistent"
    assert theorem.certificate["claim"]["loss"]["form"] == "convex"


def test_like_atoms_of_two_labels_cancel():
    def own(w, y):
        return 3 * softplus(w[1, 1]) if y[1] else -softplus(-w[1, 1])

    (term,) = claim(own, BIT, noise=lambda y, seen: Fraction(1, 2))["terms"]
    assert term["atom"] == "log-sum-exp"
    assert claim(own, BIT, noise=flips(0.1, 0.1))["form"] == "formula"


@pytest.mark.parametrize(
    ("noise", "message"),
    [
        (lambda y, seen: 0.1 * (y != seen), "for y = '0' it sums to 1/10"),
        (flips(1.5, 0), "seen = '1': its value is negative"),
        (lambda y, seen: None, "returns None"),
        (lambda y, seen: y[1] == "1", "never equal"),
        (lambda y: 1, "TypeError"),
        ([[1, 0], [0, 1]], "must be a function"),
    ],
)
def test_bad_noise_is_named(noise, message):
    with pytest.raises(InputError, match=message):
        claim(margin(softplus), BIT, noise=noise)


def test_a_loss_keeps_its_keywords_when_it_gets_more():
    inner = exactsp.loss(margin(softplus), subject_to=lambda w: [w[1, 1] <= 1])
    assert {"constraints", "noise"} <= set(claim(inner, BIT, noise=lambda y, seen: y == seen))


def test_a_long_sentence_does_not_drop_the_noise():
    def heads(w, y):
        return -sum(log(w.softmax(i)[y[i]]) for i in y)

    p = exactsp.space("multi-root", 8).counts({"0 1 2 3 4 5 6 7": 1})
    with pytest.raises(InputError, match="structures for a loss of your own"):
        exactsp.check(p, exactsp.loss(heads, noise=lambda y, seen: y == seen))


@pytest.mark.parametrize(
    "function", [lambda q: sum(q), lambda q: max(q), lambda q: math.prod(q), lambda q: min(q)]
)
def test_the_keys_of_a_softmax_do_not_pass_for_its_values(function):
    with pytest.raises(InputError, match="would give its keys"):
        claim(lambda w, y: function(w.softmax(1)) * w.score(y), BIT)


def test_a_softmax_is_a_dict_all_the_same():
    def looped(w, y):
        q = w.softmax(1)
        assert list(q) == sorted(q) == list(dict(q)) == [v for v, _ in q.items()]
        assert max(q, key=lambda v: -v) == 0
        return sum(abs(v - y[1]) * q[v] for v in q) + sum([0 * q[v] for v in q])

    assert claim(looped, BIT) == claim(lambda w, y: w.softmax(1)[1 - y[1]], BIT)

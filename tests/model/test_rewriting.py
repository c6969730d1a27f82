"""A claim is the user's function, however it is spelled: each rewrite is tested on numbers."""

import math
import operator
import random
from fractions import Fraction
from functools import reduce

import numpy as np
import pytest

import exactsp
from exactsp import exp, log, logsumexp, maximum, minimum, sigmoid, softmax, softplus, square
from exactsp.api.setting import resolve_loss, resolve_target

CLASSES = exactsp.space("multiclass", labels=list("abc"))


def clear_log(x):
    if 0 < abs(x) < 1e-12:
        raise OverflowError("it may be 0, rounded")
    return math.log(x)


ON_FLOATS = {
    "exp": math.exp,
    "log": clear_log,
    "square": lambda x: x * x,
    "maximum": max,
    "minimum": min,
    "softplus": lambda x: math.log1p(math.exp(x)),
    "sigmoid": lambda x: 1 / (1 + math.exp(-x)),
    "logsumexp": lambda *xs: math.log(sum(map(math.exp, xs))),
    "softmax": lambda xs: [math.exp(x) / sum(map(math.exp, xs)) for x in xs],
}
ON_SCORES = {name: getattr(exactsp, name) for name in ON_FLOATS}


def claim(function, space=CLASSES):
    own, outputs = exactsp.loss(function, name="own"), resolve_target(space.kernel, None, None)
    return resolve_loss(own, outputs, predicts=False).source


def value_of_formula(source, formula, point):
    """Every shared formula is worked out, so this raises wherever the claim is undefined."""
    shared = []
    operations = {
        "sum": lambda *xs: math.fsum(xs),
        "product": lambda *xs: math.prod(xs),
        "power": math.pow,
        "exp": math.exp,
        "log": clear_log,
        "max": lambda *xs: max(xs),
        "log-sum-exp": lambda *xs: float(np.logaddexp.reduce(xs)),
        "softmax": lambda option, pool: math.exp(option - pool),
    }

    def value(x):
        if not isinstance(x, list):
            return shared[x] if isinstance(x, int) else float(Fraction(x))
        return point[x[1]] if x[0] == "unknown" else operations[x[0]](*map(value, x[1:]))

    for x in source["shared"]:
        shared.append(value(x))
    return value(formula)


def value_of_claim(source, gold, point):
    """As docs/certificates.md defines it."""
    if source["form"] == "formula":
        return value_of_formula(source, source["gold"][gold], point)

    def affine(scores):
        return sum(Fraction(n) * point[name] for name, n in scores.items())

    def option(x):
        logarithm = math.log(Fraction(x.get("factor", 1))) / Fraction(x.get("root", 1))
        return affine(x["scores"]) + Fraction(x.get("offset", 0)) + logarithm

    atoms = {
        "log-sum-exp": np.logaddexp.reduce,
        "max": max,
        "exp": lambda t: math.exp(max(t)),
        "square": lambda t: t[0] ** 2,
        "squared-hinge": lambda t: max(0, *t) ** 2,
    }
    entry = source["gold"][gold]
    value = Fraction(entry["constant"]) - affine(entry["linear"])
    for number, weight in entry["terms"]:
        term = source["terms"][number]
        assert Fraction(weight) > 0
        value += Fraction(weight) * atoms[term["atom"]]([option(x) for x in term["options"]])
    return value


# A grammar of Python. A: affine, P: positive, M: a maximum, C: likely convex, X: anything.
# A kind with a digit stands for the same text wherever it recurs in one production.
GRAMMAR = {
    "N": ["1", "2", "3", "0.5", "0.25"],
    "Z": ["<N>", "-<N>", "0"],
    "A": [
        "a",
        "b",
        "c",
        "a",
        "b",
        "<Z>",
        "-<A>",
        "<A> + <A>",
        "<A> - <Z>",
        "<Z> * <A>",
        "log(<N>)",
    ],
    "M": [
        *("maximum(0, <A>)", "abs(<A>)", "maximum(<A>, <A>)", "maximum(<Z>, <M>)"),
        *("-minimum(<Z>, <A>)", "<N> * <M> + <A>"),
    ],
    "P": [
        *("exp(<A>)", "<N>", "sigmoid(<A>)", "1 - sigmoid(<A>)", "softmax([a, b, <A>])[0]"),
        *("<P> + <P>", "<P> * <P>", "<P> / <P>", "<P> ** <Z>", "<N> * <P>", "exp(<C>)"),
        *("1 - softmax([a, <A>, c])[1]", "1 / (1 + exp(<A>))", "(-<P>) * (-<P>)", "-(-<P>) ** 3"),
        "exp(<A1> - <M1>) / (exp(<A1> - <M1>) + exp(<A> - <M1>))",
    ],
    "C": [
        *("softplus(<A>)", "<M>", "<P>", "log(<P>)", "-log(<P>)", "<C> + <C>", "<N> * <C>"),
        *("logsumexp(<A>, <C>)", "logsumexp(<A> - <C1>, <A> - <C1>) + <C1>", "square(<M>)"),
        *("(<Z> * <A1> + <Z>) * <A1>", "<M1> * (<Z> * <M1> + <Z>)", "(-<M>) ** 2", "exp(<M>)"),
        "<N> * softplus(<A1>) - <N> * softplus(-<A1>)",
        "<N> * logsumexp(a + <A1>, b + <A1>, <A1>) - <N> * logsumexp(a, b, 0)",
        "<N> * abs(<A1>) - <N> * maximum(0, <Z> * <A1>)",
        "<N> * square(<Z> * <A1> + <Z>) - <N> * square(<A1> + <Z>)",
        "maximum(<A> + <C1>, <A> + <C1>)",
        "maximum(0, <A1>) + log(1 + exp(-abs(<A1>)))",
        "logsumexp(<A1>, <A1> + <Z> * abs(<A>))",
    ],
    "E": ["exp(<A>)", "<N>", "<N> * exp(<A>)", "exp(a)", "exp(b)", "exp(<A> - <M>)", "<E> * <E>"],
    "Q": [
        *("softmax([a, b, c])[0]", "sigmoid(<A>)", "<E1> / (<E1> + <E> + <E>)", "<Q> * <Q>"),
        *("(<E1> - <E2>) / (<E1> + <E2>)", "<E> / (<E> + <E>) ** <Z>", "<Q> * <E>", "1 - <Q>"),
        "exp(<Z> * <A1> + <Z> * <A2> - <Z> * logsumexp(<A1>, <A2>, <A>))",
        "exp(<Z> * log(<Q>) - <C>)",
    ],
    "F": [
        *("<Q>", "<Q> ** <Z>", "<F> * log(<Q>)", "<F> + <F>", "<F> * <C>", "<F> / (1 + <F> ** 2)"),
        *("minimum(<F>, <F>)", "logsumexp(<F>, <F>)", "<Q> * (<M> - <M>)", "sigmoid(<F>)"),
        *("<F> + 0 * log(<X1> * <X1> + <X1> + 0.25 * <N>)", "<F> * <X>"),
    ],
    "X": [
        *("<A>", "<C>", "<C>", "<P>", "<X> + <X>", "<X> - <X>", "<X> * <X>", "<X> / <X>"),
        *("log(<X>)", "exp(<X>)", "<X> ** <Z>", "maximum(<X>, <X>)", "log(<P> - <P>)"),
        *("0 * <X>", "<X1> - <X1>", "<X1> / <X1>", "log(<Z> + <Z> * <P>)", "<P> ** <A>"),
    ],
}


def drawn(rng, kind, depth):
    choices = GRAMMAR[kind]
    text = rng.choice(choices if depth > 0 or kind in "NZ" else choices[:2])
    while "<" in text:
        hole = text[text.index("<") : text.index(">") + 1]
        filling = f"({drawn(rng, hole[1], depth - rng.randint(1, 2))})"
        text = text.replace(hole, filling, -1 if hole[2].isdigit() else 1)
    return text


def on_floats(code, point):
    """None where the function is undefined."""
    try:
        value = eval(code, ON_FLOATS | {name[-1]: x for name, x in point.items()})
    except (ValueError, ZeroDivisionError, TypeError):
        return None
    return None if isinstance(value, complex) else value


def agrees(text, rng):
    """The form of its claim, which has the formula's values and is undefined where that is."""
    code = compile(text, "<formula>", "eval")

    def own(w, y):
        return eval(code, ON_SCORES | {value: w[1, value] for value in "abc"})

    try:
        source = claim(own)
    except exactsp.InputError:
        source = None
    for _ in range(4):
        point = {f"1={value}": rng.uniform(-1.5, 1.5) for value in "abc"}
        try:
            wanted = on_floats(code, point)
            if wanted is None and source:
                assert source["form"] == "formula", text
                with pytest.raises((ValueError, ZeroDivisionError)):
                    value_of_claim(source, "a", point)
            if wanted is None:
                continue
            close = pytest.approx(wanted, rel=1e-7, abs=1e-7)
            assert source is None or value_of_claim(source, "a", point) == close, text
        except OverflowError:
            continue
        assert exactsp.evaluate(CLASSES, own, point, "a") == close, text
    return source and source["form"]


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 11))]
)
@pytest.mark.parametrize(("kind", "form"), [("C", "convex"), ("X", "convex"), ("F", "formula")])
def test_a_random_formula_is_its_claim(kind, form, seed):
    rng, trials = random.Random(seed), 150 if seed else 40
    forms = [agrees(drawn(rng, kind, 3), rng) for _ in range(trials)]
    assert forms.count(form) > trials / 5


def scores(w):
    return [w[1, value] for value in "abc"]


def gold(y):
    return "abc".index(y[1])


def cross_entropy(w, y):
    return logsumexp(scores(w)) - w.score(y)


def stabilised(w, y):
    shifted = np.array(scores(w)) - maximum(scores(w))
    exps = np.array([exp(x) for x in shifted])
    return -log((exps / exps.sum())[gold(y)])


CROSS_ENTROPIES = {
    "a ratio": lambda w, y: -log(exp(w.score(y)) / sum(map(exp, scores(w)))),
    "its inverse": lambda w, y: log(sum(map(exp, scores(w))) / exp(w.score(y))),
    "an exp": lambda w, y: -log(exp(w.score(y) - logsumexp(scores(w)))),
    "softmax": lambda w, y: -log(softmax(scores(w))[gold(y)]),
    "w.softmax": lambda w, y: -log(w.softmax(1)[y[1]]),
    "one-hot": lambda w, y: -sum((v == y[1]) * log(q) for v, q in w.softmax(1).items()),
    "a likelihood": lambda w, y: -log(math.prod(q ** (v == y[1]) for v, q in w.softmax(1).items())),
    "focal at 0": lambda w, y: -((1 - w.softmax(1)[y[1]]) ** 0) * log(w.softmax(1)[y[1]]),
    "less the maximum": stabilised,
    "in pairs": lambda w, y: reduce(logsumexp, scores(w)) - w.score(y),
}


@pytest.mark.parametrize("name", CROSS_ENTROPIES)
def test_cross_entropy_has_one_claim(name):
    assert claim(CROSS_ENTROPIES[name]) == claim(cross_entropy)


SPELLINGS = [
    (lambda m, n: -log(sigmoid(m)), lambda m, n: softplus(-m)),
    (lambda m, n: -log(1 / (1 + exp(-m))), lambda m, n: softplus(-m)),
    (lambda m, n: -log(1 - sigmoid(m)), lambda m, n: softplus(-m) + m),
    (lambda m, n: -log(sigmoid(m) * sigmoid(n)), lambda m, n: softplus(-m) + softplus(-n)),
    (lambda m, n: 1 / sigmoid(m), lambda m, n: 1 + exp(-m)),
    (lambda m, n: m * m, lambda m, n: square(m)),
    (lambda m, n: 0.5 * (1 - m) * (1 - m), lambda m, n: square(1 - m) / 2),
    (lambda m, n: 2 * m * m, lambda m, n: 2 * square(m)),
    (lambda m, n: abs(m) ** 2, lambda m, n: square(m)),
    (lambda m, n: minimum(0, m - 1) ** 2, lambda m, n: square(maximum(0, 1 - m))),
    (lambda m, n: exp(m) * exp(n), lambda m, n: exp(m + n)),
    (lambda m, n: 3 * exp(m) / exp(n), lambda m, n: 3 * exp(m - n)),
    (lambda m, n: exp(m) ** 0.5, lambda m, n: exp(m / 2)),
    (lambda m, n: 2 * softplus(-m) - softplus(m), lambda m, n: softplus(-m) - m),
    (lambda m, n: softplus(-m) - softplus(m), lambda m, n: -m),
    (lambda m, n: maximum(0, m) + log(1 + exp(-abs(m))), lambda m, n: softplus(m)),
    (lambda m, n: log(1 + exp(-abs(m))) - minimum(m, 0), lambda m, n: softplus(m) - m),
    (lambda m, n: math.e**m, lambda m, n: exp(m)),
    (lambda m, n: 1 - minimum(1, m), lambda m, n: 1 + maximum(-1, -m)),
]


def of_two(function):
    return lambda w, y: function(w[1, "a"] - w[1, "c"], w[1, "b"])


@pytest.mark.parametrize(("spelled", "plain"), SPELLINGS)
def test_a_spelling_has_the_plain_claim(spelled, plain):
    assert claim(of_two(spelled)) == claim(of_two(plain))


@pytest.mark.parametrize(
    "function",
    [
        lambda m, n: m / m,
        lambda m, n: exp(log(m)),
        lambda m, n: 0 * log(m),
        lambda m, n: log(m) ** 0,
        lambda m, n: (lambda x: x - x)(log(m)),
        lambda m, n: log(m * m),
        lambda m, n: (m**0.5) ** 2,
        lambda m, n: 0 / (1 - exp(m)),
        lambda m, n: 0 * log(sigmoid(m) - 0.5),
        lambda m, n: 0 * log(1 - sigmoid(m) - sigmoid(-m)),
        lambda m, n: 0 * (-exp(m)) ** 0.5,
    ],
)
def test_what_may_be_undefined_never_cancels(function):
    with pytest.raises(exactsp.InputError, match=r"in `.*undefined"):
        claim(of_two(function))


def focal(w, y):
    q = w.softmax(1)[y[1]]
    return -((1 - q) ** 2) * log(q)


def dice(w, y):
    q = w.softmax(1)
    return 1 - 2 * q[y[1]] / (1 + sum(x * x for x in q.values()))


def in_numpy(formula):
    def function(w, y):
        q = np.exp(w.array[0]) / np.exp(w.array[0]).sum()
        return formula(q, q[w.columns(y)[0]])

    return function


@pytest.mark.parametrize(
    ("own", "formula"),
    [(focal, lambda q, t: -((1 - t) ** 2) * np.log(t)), (dice, lambda q, t: -2 * t / (1 + q @ q))],
)
def test_a_loss_that_is_not_convex_is_a_formula(own, formula):
    assert claim(own)["form"] == "formula"
    assert exactsp.compare(CLASSES, own, in_numpy(formula), tolerance=1e-12)
    assert not exactsp.compare(CLASSES, "nll", in_numpy(formula))


def test_a_part_without_source_is_spelled_out():
    with pytest.raises(exactsp.InputError, match=r"`log\(w\[1, 'a'\] \+ w\[1, 'b'\]\)`"):
        claim(eval("lambda w, y: log(w[1, 'a'] + w[1, 'b'])"))


def test_floats_say_where_a_formula_is_undefined():
    def own(w, y):
        return -log(w.score(y))

    assert exactsp.evaluate(CLASSES, own, [0.5, 0, -1], "a") == pytest.approx(math.log(2))
    for y in "bc":
        with pytest.raises(exactsp.InputError, match=r"`log\(w.score\(y\)\)`.*undefined"):
            exactsp.evaluate(CLASSES, own, [0.5, 0, -1], y)


def test_the_log_of_a_softmax_does_not_overflow():
    assert exactsp.evaluate(CLASSES, CROSS_ENTROPIES["a ratio"], [1e4, 0, 0], "b") == 1e4


def test_a_probability_that_rounds_to_0_or_1_has_its_log():
    def own(w, y):
        q = w.softmax(1)[y[1]]
        return -((1 - q) ** 0.5) * log(q) - q * log(1 - q)

    assert exactsp.evaluate(CLASSES, own, [1000, 0, 0], "b") == pytest.approx(1000)
    assert exactsp.evaluate(CLASSES, own, [1000, 0, 0], "a") == pytest.approx(1000 - math.log(2))


def test_a_graph_may_be_deeper_than_the_stack():
    def deep(w, y):
        return log(reduce(operator.mul, [exp(w.score(y))] * 1100))

    assert claim(deep) == claim(lambda w, y: 1100 * w.score(y))


def test_a_long_sentence_takes_any_spelling():
    def heads(w, y):
        return -sum(log(w.softmax(i)[y[i]]) for i in y)

    p = exactsp.space("multi-root", 8).counts({"0 1 2 3 4 5 6 7": 2, "0 1 1 3 4 5 6 7": 1})
    assert exactsp.check(p, heads).certificate["claim"]["loss"]["form"] == "token-wise"

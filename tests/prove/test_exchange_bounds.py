"""Bounds by exchange: closed forms, the bounds by cases, and what an optimiser finds."""

from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

import exactsp
from exactsp.kernel.base import Meter
from exactsp.kernel.formulas.formula import Algebra
from exactsp.prove import Undecided, hunt
from exactsp.prove.exchange import Unmet
from exactsp.prove.exchange.bound import prove
from support import usual_losses as usual
from support.family_settings import FAMILIES, slow_unless
from support.parameter_settings import SETTINGS, posed

CLOSED_FORMS = {
    "smoothing": lambda a, k: (1 - a) ** 2 / 2,
    "structured logistic": lambda a, k: 1 / (2 * k),
    "sum-zero, logistic": lambda a, k: Fraction(1, 4),
    "sum-zero, margin": lambda a, k: a**2 / 2,
    "Lee-Lin-Wahba": lambda a, k: 1 / (2 * (k - 1) ** 2),
    "one-vs-all, logistic": lambda a, k: 1,
    "one-vs-all, weighted": lambda a, k: a**2 / (1 + a) ** 3,
    "one-vs-all, mean": lambda a, k: 1 / (k - 1) ** 2,
    "one-vs-all, squares": lambda a, k: Fraction(1, 2),
    "one-vs-all, squared hinge": lambda a, k: 2,
    "labels, squared hinge": lambda a, k: 1 / k,
    "labels, logistic": lambda a, k: 1 / (2 * k),
}


@cache
def bounded(name):
    return prove(FAMILIES[name]())


def constant(theorem, **point):
    box = theorem.claim.setting.quantifiers.box
    low, high = box.at(point).enclose(theorem.claim.formula_bound)
    assert low == high
    return low.value


@pytest.mark.parametrize("name", slow_unless(CLOSED_FORMS, "smoothing"))
def test_the_constant_at_every_size(name):
    for a, k in [(Fraction(1, 7), Fraction(2)), (Fraction(9, 10), Fraction(41))]:
        assert constant(bounded(name), a=a, k=k) == CLOSED_FORMS[name](a, k)


@pytest.mark.slow
def test_the_constant_at_one_size():
    third = Fraction(1, 3)
    assert constant(prove(SETTINGS["rejection"]()), c=third) == 1 / (2 * (2 - third))
    assert constant(prove(SETTINGS["smoothing on two"]()), epsilon=third) == (1 - third) ** 2 / 2
    assert constant(prove(SETTINGS["weights"]()), w1=1, w2=2, w3=4) == Fraction(1, 14)
    in_bits = posed(lambda w, y: usual.cross_entropy(w, y) / exactsp.log(2))
    assert 0.7 < prove(in_bits).claim.bound.constant < 0.5 / np.log(2)


def test_a_stated_constant_is_proved_only_if_it_is_no_greater():
    algebra = Algebra(Meter())
    keep, k = algebra.one - algebra.unknown("a"), algebra.unknown("k")
    assert constant(prove(FAMILIES["smoothing"](), keep**3 * k**-1), a=0, k=5) == Fraction(1, 5)
    with pytest.raises(Unmet, match="the constant must be at most") as raised:
        prove(FAMILIES["smoothing"](), Fraction(1, 100))
    assert (1 - raised.value.point["a"]) ** 2 / 2 < Fraction(1, 100)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["focal", "pairs, logistic", "one-vs-all, exp", "clamped"])
def test_other_shapes_get_no_bound(name):
    with pytest.raises(Undecided, match="logarithms of their probabilities"):
        bounded(name)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["rejection, log", "one-vs-all square", "one-vs-all logistic", "squared hinge"]
)
def test_it_agrees_with_the_bound_by_cases(name):
    if name in usual.ON_LABELS:
        setting = posed(usual.ON_LABELS[name], "hamming", "multilabel", 2)
    else:
        loss, keywords = usual.on_classes(3)[name]
        setting = posed(loss, **keywords)
    ours, theirs = prove(setting).claim.bound, hunt.bound(setting, None).claim.bound
    assert ours.power == theirs.power and ours.constant == theirs.constant


def softplus(u):
    return np.logaddexp(0, u)


def hinge(u):
    return np.maximum(0, u)


# The values of f and of g, at all the scores u.
IN_FLOATS = {
    "smoothing": lambda u, a, k: (-(1 - a + a / k) * log_softmax(u), -a / k * log_softmax(u)),
    "sum-zero, logistic": lambda u, a, k: (0 * u, softplus(u - u.mean())),
    "sum-zero, margin": lambda u, a, k: (0 * u, hinge(a + u - u.mean()) ** 2),
    "Lee-Lin-Wahba": lambda u, a, k: (0 * u, hinge(1 / (k - 1) + u - u.mean()) ** 2),
    "one-vs-all, logistic": lambda u, a, k: (softplus(-u), softplus(u)),
    "one-vs-all, weighted": lambda u, a, k: (a * softplus(-u), softplus(u)),
    "one-vs-all, mean": lambda u, a, k: (softplus(-u), softplus(u) / (k - 1)),
    "one-vs-all, squared hinge": lambda u, a, k: (hinge(1 - u) ** 2, hinge(1 + u) ** 2),
}


def excess(functions, p, a):
    """The least, where the second output is first."""

    def risk(u):
        f, g = functions(u, a, len(p))
        return p @ f + (1 - p) @ g

    start, first = np.zeros(len(p)), {"type": "ineq", "fun": lambda u: u[1] - np.delete(u, 1)}
    wrong, best = (
        minimize(risk, start, method="SLSQP", tol=1e-12, constraints=x) for x in (first, ())
    )
    return wrong.fun - best.fun


@pytest.mark.slow
@pytest.mark.parametrize("name", IN_FLOATS)
def test_no_optimiser_finds_less_excess(name):
    random = np.random.default_rng(0)
    for k in (2, 2, 3, 3, 8):
        p = np.sort(random.dirichlet([2, 2, *[0.1] * (k - 2)]))[::-1]
        a = Fraction(int(random.integers(1, 10)), 10)
        promised = constant(bounded(name), a=a, k=k) * (p[0] - p[1]) ** 2
        assert excess(IN_FLOATS[name], p, float(a)) >= promised - 1e-7

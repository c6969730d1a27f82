"""Exchange and the short rules, at every size."""

from fractions import Fraction

import pytest

from exactsp.prove import every
from exactsp.prove.exchange import Unmet
from exactsp.prove.exchange.evidence import prove
from support.family_settings import (
    FAMILIES,
    NATURAL,
    POSITIVE,
    A,
    K,
    X,
    clamped,
    family,
    minus,
    poly,
    read,
    slow_unless,
    smoothing,
    times,
)


@pytest.mark.parametrize("name", slow_unless(FAMILIES, "focal", "structured logistic"))
def test_at_every_size(name):
    theorem = prove(FAMILIES[name]())
    assert (theorem.rule, theorem.verdict) == ("family", "consistent")


@pytest.mark.parametrize(
    "setting, point",
    [
        (lambda: smoothing({"at-least": "0", "at-most": "1"}), {"a": 1}),
        (lambda: family("softmax", minus("1", X), noise="1/2"), {"k": 2}),
        (lambda: family("softmax", times(minus("30", K), minus("1", X))), {"k": 31}),
        (lambda: poly({"at-least": "-1001/1000"}), {"x": Fraction(9999, 10000)}),
        (clamped, {"k": 10**7, "x": Fraction(1, 10**7)}),
        (lambda: family("sum-zero", rival=["exp", times(A, X)], a=NATURAL), {"a": 0}),
        (lambda: family("pairs", rival=["max", "0", minus(A, X)], a=POSITIVE), {"a": 1, "x": 1}),
    ],
)
def test_a_sign_that_fails_says_where(setting, point):
    with pytest.raises(Unmet) as raised:
        prove(setting())
    assert point.items() <= raised.value.point.items()


def test_a_short_rule_does_not_go_by_the_least_size():
    assert every.find(read(loss="nll")) == {"rule": "disjoint-parts"}
    assert every.find(read(loss="hinge", size=2))
    assert not every.find(read(loss="hinge"))
    assert every.find(read(loss="nll", space="bio", size=1))
    assert not every.find(read(loss="nll", space="bio", size={"from": 1}))
    majority = read(loss="separable", space="bio", size={"from": 40}, given="majority")
    assert every.find(majority) == {"rule": "majority"}

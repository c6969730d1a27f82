"""Exchange at one size, with parameters in the loss, the noise and the costs."""

from fractions import Fraction

import pytest

from exactsp import parameter
from exactsp.prove import Undecided
from exactsp.prove.exchange import Unmet
from exactsp.prove.exchange.evidence import prove
from support import usual_losses as usual
from support.parameter_settings import (
    GAMMA,
    SETTINGS,
    WEIGHTS,
    C,
    absolute_error,
    posed,
    smoothing,
    surprise,
    weighted_cost,
)
from support.usual_losses import rejection


@pytest.mark.parametrize(
    "name", [pytest.param(x, marks=() if x == "rejection" else pytest.mark.slow) for x in SETTINGS]
)
def test_for_every_value(name):
    theorem = prove(SETTINGS[name]())
    assert theorem.verdict == "consistent" and theorem.claim.setting.quantifiers.parameters


def test_a_closed_end_counts():
    with pytest.raises(Unmet) as raised:
        prove(absolute_error(at_most=Fraction(2, 3)))
    assert raised.value.point["eta"] == Fraction(2, 3)


@pytest.mark.slow
@pytest.mark.parametrize(
    "setting",
    [
        lambda: absolute_error(at_most=Fraction(7, 10)),
        lambda: smoothing(3, parameter("epsilon", at_least=0, at_most=1)),
        lambda: posed(usual.cross_entropy, weighted_cost),
        lambda: posed(lambda w, y: WEIGHTS[str(y[1])] * usual.cross_entropy(w, y)),
        lambda: posed(rejection(surprise)[0], **rejection(surprise, cost=C)[1]),
        lambda: posed(lambda w, y: GAMMA * usual.cross_entropy(w, y)),
    ],
)
def test_what_fails_at_some_value_is_not_proved(setting):
    with pytest.raises(Undecided):
        prove(setting())

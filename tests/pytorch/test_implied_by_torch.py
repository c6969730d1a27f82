"""A PyTorch module, as the loss of `implied_cost`, `threshold` and `compare`."""

from fractions import Fraction

import pytest

import exactsp

pytestmark = pytest.mark.slow
TWO = exactsp.space("multiclass", 2)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_class_weights_are_seen(torch):
    weighted = torch.nn.CrossEntropyLoss(weight=torch.tensor([1.0, 2.0]))
    cost = exactsp.implied_cost(TWO, weighted).cost
    assert cost == {"1": {"1": 0, "2": 1}, "2": {"1": 2, "2": 0}}
    low, high = exactsp.threshold(TWO, weighted)
    assert low < Fraction(1, 3) < high
    assert not exactsp.compare(TWO, "nll", weighted)


def test_a_softmax_applied_twice_is_seen(torch):
    plain = torch.nn.CrossEntropyLoss()
    twice = exactsp.from_torch(lambda logits, target: plain(logits.softmax(1), target))
    assert exactsp.compare(TWO, "nll", plain)
    assert not exactsp.compare(TWO, plain, twice)

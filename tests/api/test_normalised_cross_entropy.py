"""The normalised cross-entropy of Ma et al. (2020) falls with the gold's probability, and still
lets a wrong output reach the least risk. No rule may prove it consistent.
"""

import numpy as np
import pytest
from scipy.special import log_softmax

import exactsp

CLASSES = exactsp.space("multiclass", 3)


def normalised(w, y):
    logs = {label: exactsp.log(q) for label, q in w.softmax(1).items()}
    return logs[y[1]] / sum(logs.values())


@pytest.mark.slow
def test_it_is_not_proved_where_either_of_two_outputs_reaches_the_infimum():
    # The losses are positive and sum to 1, so the risk is above the least probability.
    for scores in ([1, 0, -1e9], [0, 1, -1e9]):
        logs = log_softmax(scores)
        assert np.array([0.5, 0.3, 0.2]) @ logs / logs.sum() == pytest.approx(0.2)
    with pytest.raises(exactsp.Undecided):
        exactsp.check(CLASSES.counts({"1": 5, "2": 3, "3": 2}), normalised)


@pytest.mark.parametrize("size", [3, pytest.param("any", marks=pytest.mark.slow)])
def test_it_is_not_proved_on_every_distribution(size):
    with pytest.raises(exactsp.Undecided):
        exactsp.decide(exactsp.space("multiclass", size), normalised, budget=1)

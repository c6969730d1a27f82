"""Newton's method against closed forms, in floats and in FLINT's numbers."""

from fractions import Fraction

import numpy as np
import pytest
from flint import arb

import exactsp
from exactsp.kernel.atoms import ATOMS, LOG_SUM_EXP, MAXIMUM
from exactsp.prove.solvers.newton import Smoothed
from exactsp.prove.solvers.precision import working_precision

TIED = {"2 3 0": 2, "0 1 1": 1, "0 1 2": 1, "0 3 1": 1, "3 0 2": 1}


def quadratic(number):
    """log(1 + u + u²) − w / 2, which is least at u = exp w = (√13 − 1) / 6."""
    one = np.array([number(1)])
    return Smoothed([LOG_SUM_EXP], np.array([3]), one, np.array([[0], [1], [2]]) * one, 0, -one / 2)


@pytest.mark.parametrize(("number", "digits"), [(float, 12), (arb, 300)])
def test_it_reaches_the_digits_that_are_asked(number, digits):
    with working_precision(1200):
        (w,), done = quadratic(number).minimise(np.array([number(5)]), 100, digits)
        assert done
        assert abs(arb(w).exp() - (arb(13).sqrt() - 1) / 6) * 10**digits < 1


def test_it_says_when_its_steps_run_out():
    assert not quadratic(float).minimise(np.array([5.0]), 1, 12)[1]


def test_a_softened_kink_and_a_flat_direction():
    """exp(x) + 2 max(x − 1, 1 − x) is least at x = log 2, and does not depend on y."""
    matrix, offsets = np.array([[1.0, 0], [1, 0], [-1, 0]]), np.array([0.0, -1, 1])
    atoms, sizes, weights = [ATOMS["exp"], MAXIMUM], np.array([1, 2]), np.array([1.0, 2])
    risk = Smoothed(atoms, sizes, weights, matrix, offsets, np.zeros(2))
    w, _ = risk.minimise(np.zeros(2), 200, width=1e-3)
    assert w == pytest.approx([np.log(2), 0], abs=1e-6)


@pytest.mark.parametrize(("sign", "verdict"), [(1, "consistent"), (-1, "inconsistent")])
def test_a_loss_of_your_own_gets_the_precision_that_a_fine_margin_needs(sign, verdict):
    def own(w, y):
        return exactsp.logsumexp(map(w.score, w.structures)) - w.score(y)

    p = exactsp.space("single-root", 3).counts(TIED | {"2 3 0": 2 + Fraction(sign, 10**60)})
    assert exactsp.check(p, own).verdict == exactsp.check(p, "nll").verdict == verdict

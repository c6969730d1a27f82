"""A positive multiple of a loss, or of the costs, has the verdict of the original."""

from fractions import Fraction
from math import log

import numpy as np
import pytest

import exactsp
from exactsp import logsumexp, maximum
from exactsp.prove.calibration.points import calibration
from exactsp.prove.solvers import highs, lp
from exactsp.prove.solvers.approximate import Approximate
from exactsp.prove.solvers.highs import Entries
from exactsp.prove.work import Work

TWO, THREE = exactsp.space("multiclass", 2), exactsp.space("multiclass", 3)
factors = pytest.mark.parametrize(
    "c",
    [10**16, Fraction(1, 10**16), pytest.param(10**40, marks=pytest.mark.slow)],
    ids=["1e16", "1e-16", "1e40"],
)


def ce(w, y):
    return logsumexp(w.score(z) for z in w.structures) - w.score(y)


def hinge(w, y):
    return maximum((z != y) + w.score(z) - w.score(y) for z in w.structures)


def squared(w, y):
    return sum((w.score(z) - (z == y)) ** 2 for z in w.structures)


def ridge(w, y):
    return ce(w, y) + sum(w.score(z) ** 2 for z in w.structures)


def others_low(w, y):
    return sum(maximum(0, 1 + w.score(z)) for z in w.structures if z != y)


def sum_to_zero(w):
    return [sum(map(w.score, w.structures)) == 0]


def in_a_box(w):
    return [x for z in w.structures for x in (w.score(z) <= 1, w.score(z) >= 0)]


def times(c, loss, **options):
    return exactsp.loss(lambda w, y: c * loss(w, y), **options)


@factors
@pytest.mark.parametrize(
    ("loss", "domain", "verdict"),
    [
        (ce, None, "consistent"),
        (hinge, None, "tie"),
        (squared, None, "consistent"),
        (ridge, None, "consistent"),
        (others_low, sum_to_zero, "consistent"),
        (squared, in_a_box, "consistent"),
    ],
)
def test_a_multiple_of_a_loss(c, loss, domain, verdict):
    scaled = times(c, loss, subject_to=domain)
    assert exactsp.check(THREE.counts({"1": 4, "2": 3, "3": 2}), scaled).verdict == verdict
    assert exactsp.decide(THREE, scaled, budget=30).verdict == verdict


@factors
def test_the_constant_of_a_bound_scales_with_the_loss_and_the_costs(c):
    def costs(y, z):
        return c * (y != z)

    def bound(loss, **question):
        theorem = exactsp.bound(TWO, loss, budget=30, **question)
        return theorem.constant, theorem.power, theorem.sharp

    assert bound(times(c, ce)) == (Fraction(c, 2), 2, False)  # Pinsker's inequality
    assert bound(ce, target=costs) == (Fraction(1, 2 * c**2), 2, False)
    assert bound(times(c, hinge)) == (c, 1, True)
    assert bound(hinge, target=costs) == (Fraction(1, c), 1, True)
    assert bound("hinge", target=costs) == (1, 1, True)  # its margins are the costs
    assert bound(times(c, others_low, subject_to=sum_to_zero)) == (c, 1, True)


@factors
def test_margins_that_are_multiples_of_costs(c):
    question = {"target": lambda y, z: c * (y != z), "budget": 30}
    assert exactsp.decide(THREE, "hinge", **question).verdict == "tie"
    assert exactsp.decide(THREE, "hinge", given="majority", **question).verdict == "consistent"


def test_the_picture_is_in_the_units_of_the_claim():
    theorem = exactsp.bound(TWO, times(10**16, ce), target=lambda y, z: 7 * (y != z))
    claim = theorem.kernel.claim
    last = calibration(claim.setting, claim.bound).points[-1]
    assert (last.regret, float(last.high)) == (7, pytest.approx(10**16 * log(2)))


def test_an_error_from_highs_is_not_a_program_without_a_solution():
    def least(entry, low):
        matrix, x = Entries.of(np.array([[entry]])), (np.zeros(1), np.ones(1))
        rows = np.array([low]), np.array([np.inf])
        return Approximate(matrix, x, rows, Work()).minimise(np.ones(1))

    assert least(2.0, 1.0) == [0.5]
    assert least(2.0, 3.0) is None
    with pytest.raises(highs.Failed, match="HiGHS"):
        least(1e16, 1.0)


def test_an_exact_program_is_solved_even_if_highs_fails(monkeypatch):
    monkeypatch.setattr(highs.highspy.Highs, "run", lambda _: highs.HighsStatus.kError)
    assert lp.Program(1, [{0: 2}, {0: 3}]).maximise([1, 2], [6]).value == 4

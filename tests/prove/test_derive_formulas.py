"""`derive` on losses that are not convex in the scores, against closed forms and a grid."""

import random
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import exactsp
from exactsp import exp, log, sigmoid

TWO, THREE = exactsp.space("multiclass", 2), exactsp.space("multiclass", 3)
A, B, C = sp.symbols("a b c", positive=True)
TWO_SYMBOLS, THREE_SYMBOLS = (
    TWO.symbolic({"1": A, "2": B}),
    THREE.symbolic({"1": A, "2": B, "3": C}),
)
COUNTS = THREE.counts({"1": 5, "2": 3, "3": 2})
HALF = Fraction(1, 2)


def of_gold(phi):
    return lambda w, y: sum(phi(w.softmax(slot)[y[slot]]) for slot in w.slots)


def generalised(a):
    return of_gold(lambda q: (1 - q**a) / a)


def brier(w, y):
    return sum((q - (label == y[1])) ** 2 for label, q in w.softmax(1).items())


def noise(y, seen):
    """It is not symmetric, so a transposed channel would show."""
    following = int(y[1]) % 3 + 1
    return Fraction(3, 4) * (seen == y) + Fraction(1, 4) * (int(seen[1]) == following)


def margin(w, y):
    return (1 if y[1] == "1" else -1) * w.free("f")


def assert_proportional(found, masses):
    for x, mass in zip(found.values(), masses, strict=True):
        assert sp.expand(sp.numer(sp.together(x * sum(masses) - mass * sum(found.values())))) == 0


@pytest.mark.slow
@pytest.mark.parametrize("a", [HALF, Fraction(7, 10), Fraction(-1, 2)])
def test_generalised_cross_entropy_learns_a_power_of_p(a):
    found = exactsp.derive(THREE_SYMBOLS, generalised(a))
    assert_proportional(found.products, [x ** sp.Rational(1 / (1 - a)) for x in (A, B, C)])


def test_brier_learns_p():
    assert_proportional(exactsp.derive(THREE_SYMBOLS, brier).products, [A, B, C])


@pytest.mark.parametrize("loss", [brier, of_gold(lambda q: -log(q))])
def test_noise_moves_the_optimum_to_the_labels_seen(loss):
    found = exactsp.derive(COUNTS, exactsp.loss(loss, noise=noise))
    assert_proportional(found.products, [17, 14, 9])


@pytest.mark.slow
def test_the_forward_correction_undoes_noise():
    def forward(w, y):
        return -log(sum(noise({1: label}, y) * q for label, q in w.softmax(1).items()))

    found = exactsp.derive(THREE_SYMBOLS, exactsp.loss(forward, noise=noise))
    assert_proportional(found.products, [A, B, C])


def test_the_savage_loss_has_half_the_log_odds():
    savage = exactsp.loss(lambda w, y: sigmoid(-2 * margin(w, y)) ** 2, score=margin)
    (score,) = exactsp.derive(TWO_SYMBOLS, savage).scores.values()
    assert sp.expand_log(score - sp.log(A / B) / 2) == 0


@pytest.mark.slow
def test_each_slot_is_solved_by_itself():
    p = exactsp.space("bio", 2).counts({"B I": 6, "B B": 4, "B O": 3, "O B": 4, "O O": 3})
    found = exactsp.derive(p, generalised(HALF))
    assert found.products["B I"] == sp.Rational(13**2, 13**2 + 7**2) * sp.Rational(36, 136)


@pytest.mark.slow
@pytest.mark.parametrize("subject_to", [None, lambda w: [sum(map(w.score, w.structures)) == 1]])
def test_the_steps_hold_at_the_solution(subject_to):
    found = exactsp.derive(COUNTS, exactsp.loss(generalised(HALF), subject_to=subject_to))
    point = {x: found.scores[x.name[2:-1]] for x in found.risk.free_symbols}
    (gauge,) = found.gauge
    assert len(found.equations) == (2 if subject_to else 3)
    for zero in (gauge.lhs - gauge.rhs, *found.equations, found.risk - 2 + sp.sqrt(38) / 5):
        assert abs(zero.xreplace(point).n(30)) < 1e-25
    assert abs(found.gradient["1=1"].xreplace(dict.fromkeys(point, 0)).n()) > 0.01


@pytest.mark.slow
@pytest.mark.parametrize(
    ("p", "loss", "reason"),
    [
        (COUNTS, of_gold(lambda q: -((1 - q) ** 2) * log(q)), "past what"),
        (TWO_SYMBOLS, of_gold(lambda q: -((1 - q) ** 2) * log(q)), "past what"),
        # Each of these has a stationary point, at which the risk is greatest.
        (COUNTS, generalised(Fraction(3, 2)), "is least there"),
        (TWO.counts({"1": 3, "2": 2}), of_gold(lambda q: 1 - q**2 - q**3), "is least there"),
        # Here it is a local minimum, and the risk is lower at both ends.
        (
            TWO.counts({"1": 1, "2": 1}),
            of_gold(lambda q: (q - HALF) ** 2 - 8 * (q - HALF) ** 4),
            "is least there",
        ),
        (COUNTS, generalised(1), "at infinity"),
        (THREE.counts({"1": 2, "2": 1}), generalised(HALF), "at infinity"),
        (THREE.counts({"1": 2, "2": 1}), brier, "at infinity"),
        (THREE_SYMBOLS, of_gold(lambda q: (1 - q) ** 2), "at infinity"),
        (COUNTS, generalised(Fraction(999, 1000)), "exponent"),
        (TWO_SYMBOLS, of_gold(lambda q: (1 + (1 + q) ** 90) ** -90), "degree"),
        (COUNTS, of_gold(lambda q: exp(-q)), "past what"),
    ],
)
def test_what_is_not_shown_to_be_least_is_undecided(p, loss, reason):
    with pytest.raises(exactsp.Undecided, match=reason):
        exactsp.derive(p, loss)


def test_a_stationary_maximum_is_not_taken_for_the_optimum():
    with pytest.raises(exactsp.Undecided, match="is least there"):
        exactsp.derive(COUNTS, generalised(2))


def test_a_kink_is_refused():
    with pytest.raises(exactsp.InputError, match="maximum"):
        exactsp.derive(COUNTS, of_gold(lambda q: -log(exactsp.maximum(q, HALF))))


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, 3])
def test_no_point_of_a_grid_beats_what_is_derived(classes):
    rng, space = random.Random(classes), exactsp.space("multiclass", classes)
    ticks = np.linspace(1e-6, 1 - 1e-6, 300)
    others = np.stack(np.meshgrid(*[ticks] * (classes - 1))).reshape(classes - 1, -1)
    grid = np.vstack([1 - others.sum(0), others])[:, others.sum(0) < 1 - 1e-7]
    solved = 0
    for _ in range(120):
        exponents = [-1, Fraction(-1, 2), HALF, 1, Fraction(3, 2), 2, 2, 3]
        terms = [
            (
                rng.choice([-2, -1, 1, 3]),
                rng.choice([(0, 1), (1, -1), (1, 1)]),
                rng.choice(exponents),
            )
            for _ in range(rng.choice([1, 1, 2]))
        ]

        def phi(q, number=Fraction, terms=terms):
            return sum(n * (a + b * q) ** number(e) for n, (a, b), e in terms)

        counts = [rng.randint(1, 9) for _ in range(classes)]
        p = space.counts(dict(zip(space.structures, counts, strict=True)))
        try:
            found = exactsp.derive(p, of_gold(phi))
        except exactsp.Undecided:
            continue
        q = np.array([float(x) for x in found.products.values()])
        assert q.min() > 0
        assert counts @ phi(q / q.sum(), float) <= (counts @ phi(grid, float)).min() + 1e-9, terms
        solved += 1
    assert solved >= 15

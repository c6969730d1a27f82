"""The kernel's bounds on exp and log, and the signs that it derives from them, against Arb."""

import random
from fractions import Fraction
from math import prod

import pytest
from flint import arb, ctx, fmpq

from exactsp.kernel import forms
from exactsp.kernel.base import InputError, Meter, TooLarge, limits
from exactsp.kernel.base.bounds import exp_bounds, log_bounds
from exactsp.kernel.forms import ONE

every_precision = pytest.mark.parametrize("bits", [1, 2, 7, 64, 300, 4096])
TINY = Fraction(1, 10**4000)


@pytest.fixture(autouse=True)
def precision(monkeypatch):
    """Arb answers False where it cannot tell, so too little precision fails a test."""
    monkeypatch.setattr(ctx, "prec", 20_000)


def ball(x):
    return arb(fmpq(x.numerator, x.denominator))


def value(number):
    return sum((ball(x) * (1 if n == ONE else arb(n).log()) for n, x in number.items()), arb(0))


def nearest(x, places):
    """The multiple of 2^-places just below a ball."""
    return Fraction(int((x * 2**places).floor().unique_fmpz()), 2**places)


@every_precision
def test_exp_lies_between_close_bounds(bits):
    rng = random.Random(bits)
    edges = [0, 1, 2, 15, 16, bits, limits.MAX_EXPONENT]
    arguments = [side * x + step for x in edges for side in (1, -1) for step in (0, TINY, -TINY)]
    for _ in range(20 if bits > 300 else 200):
        scale = rng.choice([Fraction(1, 2**bits), Fraction(1, 1000), 1, 40, 9000])
        arguments.append(scale * Fraction(rng.randint(-(10**30), 10**30), 10**30 + 1))
    for x in arguments:
        low, high = exp_bounds(x, bits, Meter())
        assert 0 <= ball(low) <= ball(x).exp() <= ball(high)
        assert (high - low) * 2**bits <= max(1, low)


@every_precision
def test_log_lies_between_close_bounds(bits):
    rng = random.Random(bits)
    arguments = [2**k + step for k in (1, 2, 63, 64, 5000, 13_000) for step in (-1, 0, 1)]
    for _ in range(20 if bits > 300 else 200):
        arguments.append(1 + rng.getrandbits(rng.choice([3, 10, 60, 700, 13_000])))
    for n in arguments:
        low, high = log_bounds(n, bits, Meter())
        assert ball(low) <= arb(n).log() <= ball(high)
        assert (high - low) * 2**bits < 1


@pytest.mark.parametrize("x", [limits.MAX_EXPONENT + 1, Fraction(10**4000, 3)], ids=["just", "far"])
def test_an_absurd_power_is_refused_and_its_inverse_is_nearly_zero(x):
    with pytest.raises(TooLarge, match="powers of e"):
        exp_bounds(x, 64, Meter())
    assert exp_bounds(-x, 64, Meter()) == (0, Fraction(1, 2**64))


@pytest.mark.parametrize("bounds", [exp_bounds, log_bounds])
def test_an_absurd_precision_is_refused(bounds):
    with pytest.raises(TooLarge, match="arithmetic"):
        bounds(3, 10**12, Meter())


def random_number(rng):
    keys = [ONE, *(rng.randint(2, 10 ** rng.choice([1, 2, 40])) for _ in range(rng.randint(1, 6)))]
    return {n: Fraction(rng.randint(-99, 99), rng.randint(1, 99)) for n in keys}


def test_a_sum_of_logarithms_is_enclosed_and_has_its_sign():
    rng = random.Random(0)
    for _ in range(300):
        number = random_number(rng)
        low, high = forms.enclose(number, rng.choice([1, 20, 200]), Meter())
        if low != high:
            assert ball(low) < value(number) < ball(high)
        assert forms.sign(number, Meter()) == (value(number) > 0) - (value(number) < 0)


def test_logarithms_cancel_just_if_their_primes_do():
    rng, primes, seen = random.Random(1), (2, 3, 2**61 - 1), set()
    for _ in range(500):
        powers = [[rng.randint(0, 3) for _ in primes] for _ in range(rng.randint(1, 5))]
        weights = [Fraction(rng.randint(-3, 3), rng.randint(1, 3)) for _ in powers]
        summands = [(1, {ONE: Fraction(-2, 7)})]
        for x, row in zip(weights, powers, strict=True):
            summands.append((x, forms.log_of(prod(map(pow, primes, row)))))
        left = [rng.choice([0, 0, 0, TINY]) for _ in primes]
        for i, prime in enumerate(primes):
            total = sum(x * row[i] for x, row in zip(weights, powers, strict=True))
            summands.append((left[i] - total, {prime: 1}))
        found = forms.as_rational(forms.linear(summands, Meter()), Meter())
        assert found == (None if any(left) else Fraction(-2, 7))
        seen.add(found)
    assert len(seen) == 2


def test_logarithms_that_cancel_have_the_sign_zero():
    assert forms.sign({12: 1, 18: 1, 6: -3}, Meter()) == 0
    assert forms.sign({12: 1, 18: 1, 6: -3, ONE: -TINY}, Meter()) == -1
    assert forms.sign({}, Meter()) == 0


@pytest.mark.parametrize("places", [30, 100, 1000, 4000])
def test_the_sign_of_a_close_difference(places):
    below = nearest(arb(3).log(), places)
    assert forms.sign({3: 1, ONE: -below}, Meter()) == 1
    assert forms.sign({3: 1, ONE: -below - Fraction(1, 2**places)}, Meter()) == -1


def test_a_difference_past_the_precision_is_refused_not_guessed(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PRECISION", 5000)
    below = nearest(arb(3).log(), 2 * limits.MAX_PRECISION)
    with pytest.raises(InputError, match="too close to 0"):
        forms.sign({3: 1, ONE: -below}, Meter())

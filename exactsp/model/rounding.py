"""Floats that stand for no rational we can name. Each trial of a question reads them otherwise."""

import math
import random
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from exactsp.kernel.base import InputError
from exactsp.model.floats import Reading


@dataclass
class Trial:
    """One posing of a question. In the direction 0, nothing is moved."""

    direction: int = 0  # a seed and a sign
    logarithms: bool = True  # whether a float may stand for one
    took_logarithm: bool = False
    rounded: dict[Fraction, Reading] = field(default_factory=dict)
    criteria: dict[Any, Any] = field(default_factory=dict)  # what was read from PyTorch


_TRIAL: ContextVar[Trial | None] = ContextVar("trial", default=None)


@contextmanager
def trial(direction: int = 0, *, logarithms: bool = True) -> Iterator[Trial]:
    token = _TRIAL.set(current := Trial(direction, logarithms))
    try:
        yield current
    finally:
        _TRIAL.reset(token)


@contextmanager
def as_written() -> Iterator[None]:
    """For work that gives no verdict: a rounded float is its decimal, unless a trial is on."""
    if _TRIAL.get() is None:
        with trial(logarithms=False):
            yield
    else:
        yield


def current_trial() -> Trial | None:
    return _TRIAL.get()


def varies() -> bool:
    """Whether what was read in this trial may be read otherwise in the next."""
    current = _TRIAL.get()
    return current is not None and (bool(current.rounded) or current.took_logarithm)


def takes_logarithm() -> bool:
    """Whether to read a float as the logarithm that it stands for. The trial notes it."""
    if (current := _TRIAL.get()) is None:
        return True
    current.took_logarithm = current.logarithms
    return current.logarithms


def posed(number: Reading, reach: float = 1) -> Fraction:
    """The number for a question. Outside a trial nobody would test it, so it must be exact.

    `reach` caps its move, as a share of its size.
    """
    current = _TRIAL.get()
    if not number.error or (current is None and number.is_guess):
        return number.value
    if current is None:
        raise refusal("the answer may rest", {number.value: number})
    current.rounded.setdefault(abs(number.value), number)
    # A quotient such as q / (1 - q) can lose half of its digits.
    share = min(reach, 8 * math.sqrt(number.epsilon))
    farthest = max(64 * float(number.error), share * abs(number.value))
    # A float moves alike wherever it stands and with either sign, so that x - x stays 0.
    generator = random.Random(f"{abs(current.direction)} {abs(number.value)}")
    move = Fraction(f"{generator.choice((-1, 1)) * generator.uniform(0.25, 1) * farthest:.3e}")
    sign = current.direction * number.value
    return number.value + move * ((sign > 0) - (sign < 0))


def refusal(cause: str, numbers: dict[Fraction, Reading]) -> InputError:
    shown = [repr(float(number.value)) for number in numbers.values()]
    floats = "the float" if len(shown) == 1 else "the floats"
    listed = ", ".join(shown[:3]) + ", ..." * (len(shown) > 3)
    return InputError(
        f"{cause} on the rounding of {floats} {listed}; give the exact number that you mean: a "
        'short decimal, a decimal or a fraction in quotes, as in "5/7", or exactsp.log of one'
    )

"""Floats that stand for no rational we can name. No answer may rest on their last digits.

A question that holds one is proved for its shortest decimal. It is then asked again with each such
float moved well past its rounding, in opposite directions, and refused if the answer changes.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeVar

from exactsp.kernel.base import InputError
from exactsp.read.floats import Reading

Answer = TypeVar("Answer")
DIRECTIONS = (1, -1, 2, -2)  # a seed and a sign
STRIDE = 64  # the longest move, in units of a float's error


@dataclass
class Trial:
    """One posing of a question. In the direction 0, nothing is moved."""

    direction: int
    rounded: dict[Fraction, Reading] = field(default_factory=dict)


_TRIAL: ContextVar[Trial | None] = ContextVar("trial", default=None)


@contextmanager
def trial(direction: int = 0) -> Iterator[Trial]:
    token = _TRIAL.set(current := Trial(direction))
    try:
        yield current
    finally:
        _TRIAL.reset(token)


@contextmanager
def as_written() -> Iterator[None]:
    """For work that gives no verdict: a rounded float is its decimal, unless a trial is on."""
    if _TRIAL.get() is None:
        with trial():
            yield
    else:
        yield


def met_rounded() -> bool:
    """Whether what was read in this trial would be read otherwise in the next."""
    current = _TRIAL.get()
    return current is not None and bool(current.rounded)


def posed(number: Reading) -> Fraction:
    """The number for a question. Outside a trial nobody would test it, so it must be exact."""
    if not number.error:
        return number.value
    if (current := _TRIAL.get()) is None:
        raise refusal("the answer may rest", [number])
    current.rounded.setdefault(abs(number.value), number)
    if not current.direction:
        return number.value
    # A float moves alike wherever it stands and with either sign, so that x - x stays 0.
    generator = random.Random(f"{abs(current.direction)} {abs(number.value)}")
    steps = generator.choice((-1, 1)) * generator.uniform(STRIDE / 4, STRIDE)
    outward = current.direction * number.value > 0
    move = Fraction(f"{steps * float(number.error):.3e}")
    return number.value + (move if outward else -move)


def steady(
    ask: Callable[[], Answer],
    agrees: Callable[[Answer], bool],
    unsteady: type[InputError],
) -> Answer:
    """The answer of `ask`, if `agrees(answer)` holds as its rounded floats move.

    Both functions must read the question's numbers anew. Rounding may cause the error `unsteady`.
    """
    with trial() as first:
        try:
            answer = ask()
        except unsteady as error:
            if first.rounded:
                raise refusal(f"{error}. That may rest", list(first.rounded.values())) from None
            raise
    for direction in DIRECTIONS if first.rounded else ():
        with trial(direction):
            try:
                same = agrees(answer)
            except InputError:
                same = False
        if not same:
            raise refusal("the answer may rest", list(first.rounded.values()))
    return answer


def refusal(cause: str, numbers: list[Reading]) -> InputError:
    shown = ", ".join(repr(float(x.value)) for x in numbers[:3]) + ", ..." * (len(numbers) > 3)
    floats = "the float" if len(numbers) == 1 else "the floats"
    return InputError(
        f"{cause} on the rounding of {floats} {shown}; give the exact number that you mean: a "
        'short decimal, a decimal or a fraction in quotes, as in "5/7", or exactsp.log of one'
    )

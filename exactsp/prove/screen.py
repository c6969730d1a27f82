"""Answers that do not rest on the rounding of a float.

A question that holds such floats is proved for their decimals. It is then asked again with each
moved well past its rounding, in opposite directions, and refused if the answer changes.
"""

from collections.abc import Callable
from typing import Protocol, TypeVar

from exactsp.kernel.base import InputError
from exactsp.model.rounding import Trial, refusal, trial
from exactsp.prove import Unbounded, Undecided

DIRECTIONS = (1, -1, 2, -2)


class Judged(Protocol):
    @property
    def verdict(self) -> str: ...


Screened = TypeVar("Screened", bound=Judged)


def screened(ask: Callable[[], Screened], agrees: Callable[[Screened], bool]) -> Screened:
    """The answer of `ask`, if it `agrees` in each trial. Both must read the numbers anew."""
    answer, first = _first(ask, logarithms=True)
    # A wrong guess at a fraction would break an exact tie or balance, and would not make one.
    only_guesses = all(number.is_guess for number in first.rounded.values())
    if not first.rounded or (only_guesses and answer.verdict == "tie"):
        return answer
    for direction in DIRECTIONS:
        with trial(direction, logarithms=first.logarithms):
            try:
                same = agrees(answer)
            except InputError as error:
                same = only_guesses and isinstance(error, Unbounded)
        if not same:
            raise refusal("the answer may rest", first.rounded)
    return answer


def _first(ask: Callable[[], Screened], *, logarithms: bool) -> tuple[Screened, Trial]:
    """Fewer rules take logarithms, so if they give no answer, their floats count as rounded."""
    with trial(logarithms=logarithms) as first:
        try:
            return ask(), first
        except (InputError, Undecided) as error:
            if isinstance(error, Unbounded) and first.rounded:
                raise refusal(f"{error}. That may rest", first.rounded) from None
            if not first.took_logarithm or (isinstance(error, Undecided) and error.interrupted):
                raise
    return _first(ask, logarithms=False)

"""Answers that do not rest on the rounding of a float.

A question that holds such floats is proved for their decimals. It is then asked again with each
moved well past its rounding, in opposite directions, and refused if the answer changes.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Protocol, TypeVar

from exactsp.api.theorem import Theorem
from exactsp.kernel.base import InputError
from exactsp.kernel.claim import Setting
from exactsp.model.rounding import Trial, refusal, trial
from exactsp.prove import Unbounded, Undecided, instance

DIRECTIONS = (1, -1, 2, -2)


class Judged(Protocol):
    @property
    def verdict(self) -> str: ...


Answer = TypeVar("Answer", bound=Judged)
T = TypeVar("T", bound=Theorem)


def screened(ask: Callable[[], Answer], agrees: Callable[[Answer], bool]) -> Answer:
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


def _first(ask: Callable[[], Answer], *, logarithms: bool) -> tuple[Answer, Trial]:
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


def steady(ask: Callable[[], T], pose: Callable[[], Setting] | None = None) -> T:
    """The theorem of `ask`. If that searches, `pose` gives its setting, to try the same example."""

    def agrees(theorem: Theorem) -> bool:
        claim = theorem.kernel.claim
        if pose and claim.kind == "instance":
            again = Theorem(instance.prove(pose(), claim.distributions[0]))
        else:
            again = ask()
        # A bound's constant moves with the floats, but only a little.
        first, moved = theorem.constant or Fraction(0), again.constant or Fraction(0)
        return _answer(again) == _answer(theorem) and 20 * abs(moved - first) <= first

    return screened(ask, agrees)


def _answer(theorem: Theorem) -> tuple[object, ...]:
    return theorem.verdict, theorem.bayes, theorem.predicted, theorem.power

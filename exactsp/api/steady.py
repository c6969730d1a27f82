"""Theorems that do not rest on the rounding of a float."""

from collections.abc import Callable
from typing import TypeVar

from exactsp.api.theorem import Theorem
from exactsp.kernel.claim import Setting
from exactsp.prove import Unbounded, instance
from exactsp.read import rounding

T = TypeVar("T", bound=Theorem)


def steady(ask: Callable[[], T], pose: Callable[[], Setting] | None = None) -> T:
    """The theorem of `ask`. If that searches, `pose` gives its setting, to try the same example."""

    def agrees(theorem: Theorem) -> bool:
        claim = theorem.kernel.claim
        if pose and claim.kind == "instance":
            again = Theorem(instance.prove(pose(), claim.distributions[0]))
        else:
            again = ask()
        return _answer(again) == _answer(theorem)

    return rounding.steady(ask, agrees, Unbounded)


def _answer(theorem: Theorem) -> tuple[object, ...]:
    return theorem.verdict, theorem.bayes, theorem.predicted, theorem.constant, theorem.power

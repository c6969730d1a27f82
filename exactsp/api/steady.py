"""A theorem that does not rest on the rounding of a float."""

from collections.abc import Callable
from fractions import Fraction

from exactsp.api.theorem import T, Theorem
from exactsp.kernel.claim import Setting
from exactsp.prove import instance
from exactsp.prove.screen import screened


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

"""What a loss does optimise: the cost for which it is consistent, and its threshold."""

from fractions import Fraction
from typing import Self

from exactsp import families
from exactsp.api.setting import AnyLoss, Costs, fixed_setting
from exactsp.api.space import Space
from exactsp.api.steady import steady
from exactsp.api.target import AnyTarget
from exactsp.api.theorem import Theorem, posed_on
from exactsp.kernel.base import require
from exactsp.notation import decimal
from exactsp.prove.hunt import Request
from exactsp.prove.screen import screened

STEADY = Fraction(1, 100)  # by how much a threshold may move with rounded floats


class Threshold(tuple[Fraction, Fraction]):
    """`(low, high)`: probabilities of the second structure. `theorems` has one for each."""

    theorems: tuple[Theorem, Theorem]

    def __new__(cls, low: Theorem, high: Theorem) -> Self:
        second = low.kernel.claim.setting.space.structures[1]
        found = super().__new__(cls, [x.kernel.claim.distributions[0][second] for x in (low, high)])
        found.theorems = low, high
        return found

    def __getnewargs__(self) -> tuple[Theorem, Theorem]:  # type: ignore[override]
        return self.theorems

    @property
    def statement(self) -> str:
        """What the two theorems prove. They say nothing of other probabilities."""
        space = self.theorems[0].kernel.claim.setting.space
        first, second = map(space.spell, space.structures)
        low, high = map(decimal, self)
        return (
            f"The loss predicts [{first}] where [{second}] has probability {low}, "
            f"and [{second}] where it has {high}."
        )


def implied_cost(
    space: Space,
    loss: AnyLoss,
    *,
    target: AnyTarget | None = None,
    cost: Costs | None = None,
    budget: int | None = None,
) -> Theorem:
    """The theorem that the loss is consistent for `theorem.cost`, or raise `Undecided`.

    `target` and `cost` say only what `w.cost` reads. `budget` is as in `decide`, for each table.
    """
    from exactsp.prove import implied

    require(isinstance(space, Space), "implied_cost takes a space, as made by exactsp.space")
    own, request = space.kernel, Request(budget)
    request.validate()
    require(families.larger_than(own, 1), "implied_cost needs two structures or more")

    def ask() -> Theorem:
        setting = fixed_setting(own, loss, target, "map", cost)
        cause = "an implied cost is a table over the structures"
        require(setting.target.outputs is own, f"{cause}, and the target has outputs of its own")
        return Theorem(implied.prove(setting, request))

    return posed_on(own, steady(ask))


def threshold(space: Space, loss: AnyLoss) -> Threshold:
    """On two structures: probabilities `(low, high)` of the second, at most 1/1000 apart.

    Every optimum predicts the first at `low`, and the second at `high`. Or it raises `Undecided`.
    """
    from exactsp.prove.threshold import Crossing

    require(isinstance(space, Space), "threshold takes a space, as made by exactsp.space")
    own = space.kernel
    require(
        families.larger_than(own, 1) and not families.larger_than(own, 2),
        'threshold needs a space of two structures, such as space("multiclass", 2) or '
        'space("multilabel", 1); on more, ask for implied_cost',
    )
    found: list[Threshold] = []  # one for each trial of the floats

    def ask() -> Theorem:
        crossing = Crossing(fixed_setting(own, loss, None, "map"))
        low, high = (posed_on(own, Theorem(crossing.theorems[p])) for p in crossing.find())
        found.append(Threshold(low, high))
        return low

    def agrees(_: Theorem) -> bool:
        ask()
        return abs(found[-1][0] - found[0][0]) <= STEADY

    screened(ask, agrees)
    return found[0]

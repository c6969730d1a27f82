"""What a loss does optimise: the cost for which it is consistent, and its threshold."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Self

from exactsp import families
from exactsp.api.setting import AnyLoss, Costs, fixed_setting
from exactsp.api.space import Space
from exactsp.api.steady import steady
from exactsp.api.target import AnyTarget
from exactsp.api.theorem import Theorem, posed_on
from exactsp.kernel import verify as checker
from exactsp.kernel.base import InputError, require
from exactsp.kernel.claim import Setting
from exactsp.kernel.losses import CarriedLoss
from exactsp.kernel.spaces import Space as KernelSpace
from exactsp.kernel.targets import ZeroOne
from exactsp.model.criterion import how_read
from exactsp.prove.hunt import Request
from exactsp.prove.screen import screened
from exactsp.prove.work import capped
from exactsp.render import implied as shown
from exactsp.render.formats.plain import plain

STEADY = Fraction(1, 100)  # by how much a threshold may move with rounded floats
FEW = 10  # structures, up to which `decide` mentions an implied cost


class Threshold(tuple[Fraction, Fraction]):
    """`(low, high)`: probabilities of the second structure. `theorems` has one for each."""

    theorems: tuple[Theorem, Theorem]

    def __new__(cls, low: Theorem, high: Theorem) -> Self:
        second = low.kernel.claim.setting.space.structures[1]
        found = super().__new__(cls, [x.kernel.claim.distributions[0][second] for x in (low, high)])
        found.theorems = low, high
        return found

    def __getnewargs__(self) -> tuple[Theorem, Theorem]:
        return self.theorems

    @property
    def statement(self) -> str:
        """What the two theorems prove. They say nothing of other probabilities."""
        return plain(shown.threshold([x.kernel for x in self.theorems]))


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
        found.append(_threshold([crossing.theorems[p] for p in crossing.find()], own, how_read()))
        return found[-1].theorems[0]

    def agrees(_: Theorem) -> bool:
        ask()
        return abs(found[-1][0] - found[0][0]) <= STEADY

    screened(ask, agrees)
    return found[0]


def _presented(proved: checker.Theorem, space: KernelSpace, reading: str) -> Theorem:
    theorem = posed_on(space, Theorem(proved))
    vars(theorem)["reading"] = reading
    return theorem


def _threshold(ends: Sequence[checker.Theorem], space: KernelSpace, reading: str) -> Threshold:
    low, high = (_presented(x, space, reading) for x in ends)
    return Threshold(low, high)


def _refuted(theorem: Theorem, most: int) -> Setting | None:
    """The setting, if this is a counterexample to a loss of your own, on so few structures."""
    setting = theorem.kernel.claim.setting
    own = isinstance(setting.loss, CarriedLoss) and setting.decoder.name == "map"
    small = setting.target.outputs is setting.space and not families.larger_than(
        setting.space, most
    )
    return setting if theorem.verdict == "inconsistent" and own and small else None


def quick_cost(example: Theorem, space: KernelSpace) -> Theorem | None:
    """The implied cost of the very formula that the example refutes, if little work proves it."""
    if not (setting := _refuted(example, FEW)):
        return None
    from exactsp.prove.implied import prove_quickly

    proved = prove_quickly(setting)
    return _presented(proved, space, example.reading) if proved else None


def quick_threshold(example: Theorem, space: KernelSpace) -> Threshold | None:
    if not (setting := _refuted(example, 2)):
        return None
    from exactsp.prove.implied import QUICK_WORK
    from exactsp.prove.threshold import Crossing

    own = setting.space
    crossing = Crossing(Setting(own, setting.loss, ZeroOne(own), setting.decoder))
    with capped(QUICK_WORK), suppress(InputError):
        if ends := crossing.guessed():
            return _threshold([crossing.theorems[p] for p in ends], space, example.reading)
    return None

"""At what cost is a loss consistent? A bound on the regret, from the excess risk."""

from exactsp.api.decide import Inconclusive, settle
from exactsp.api.hunt import Hunt
from exactsp.api.setting import AnyGiven, AnyLoss, Costs, make_setting
from exactsp.api.space import Space
from exactsp.api.target import AnyTarget
from exactsp.api.theorem import Theorem, posed_on
from exactsp.kernel import spaces
from exactsp.kernel.base import require
from exactsp.kernel.losses import LOSSES
from exactsp.kernel.losses.loss import AnyMarginal
from exactsp.kernel.targets import CostTable
from exactsp.prove import Undecided
from exactsp.prove.search.trials import Progress
from exactsp.read.names import name_of
from exactsp.read.structures import make_costs


def bound(
    space: Space,
    loss: AnyLoss = "separable",
    *,
    target: AnyTarget | None = None,
    cost: Costs | None = None,
    given: AnyGiven | None = None,
) -> Theorem:
    """Prove that the excess risk is at least `constant` · regret ^ `power`, or raise `Undecided`.

    If the loss is not consistent, the constant is 0, and the theorem is the example.
    """
    require(isinstance(space, Space), "bound takes a space, as made by exactsp.space")
    costs = None if cost is None else make_costs(space.kernel, cost)
    return answer(space.kernel, loss, target, "map", costs, given)


def answer(
    space: spaces.Space,
    loss: AnyLoss,
    target: AnyTarget | None,
    decoder: str,
    costs: CostTable | None,
    given: AnyGiven | None,
    smallest: bool = False,
    unique_mode: bool = False,
    budget: int | None = None,
    progress: Progress | None = None,
) -> Theorem:
    if not callable(loss):
        any_loss = name_of(loss, "loss", (*LOSSES, AnyMarginal.name)) == AnyMarginal.name
        require(
            not any_loss, f"{AnyMarginal.name} is for decide; a bound needs one loss, such as nll"
        )
    setting = make_setting(space, loss, target, decoder, costs, given)
    # A tie already rules out every bound, but the smallest example is one that fails strictly.
    hunt = Hunt(setting, loss, budget, smallest, unique_mode, progress, ties_suffice=not smallest)
    try:
        example, known = settle(hunt, target, costs).example, "the loss is consistent, but"
    except Inconclusive as error:
        if error.search.interrupted and not error.example:
            raise
        example, known = error.example, "no counterexample was found, and"
    if example:
        return example
    from exactsp.prove.descent.bound import prove

    try:
        return posed_on(space, Theorem(prove(setting)))
    except Undecided as error:
        raise Undecided(f"{known} no regret bound was proved: {error}") from None

"""At what cost is a loss consistent? A bound on the regret, from the excess risk."""

from functools import partial

from exactsp.api.decide import Inconclusive, settle
from exactsp.api.hunt import Hunt, require_budget
from exactsp.api.setting import AnyCosts, AnyGiven, AnyLoss, Costs, make_setting
from exactsp.api.space import Space
from exactsp.api.steady import steady
from exactsp.api.target import AnyTarget
from exactsp.api.theorem import Theorem, posed_on
from exactsp.kernel import spaces
from exactsp.kernel.base import require
from exactsp.kernel.claim import Setting
from exactsp.kernel.losses import LOSSES
from exactsp.kernel.losses.loss import AnyMarginal
from exactsp.model.names import name_of
from exactsp.prove import Undecided, beside
from exactsp.prove.search.trials import Progress


def bound(
    space: Space,
    loss: AnyLoss = "separable",
    *,
    target: AnyTarget | None = None,
    cost: Costs | None = None,
    given: AnyGiven | None = None,
    budget: int | None = None,
) -> Theorem:
    """Prove that the excess risk is at least `constant` · regret ^ `power`, or raise `Undecided`.

    If the loss is not consistent, the constant is 0, and the theorem is the example. `budget` caps
    the candidates for that example, and the work on the bound in proportion.
    """
    require(isinstance(space, Space), "bound takes a space, as made by exactsp.space")
    return answer(space.kernel, loss, target, "map", cost, False, False, budget, None, given)


def answer(
    space: spaces.Space,
    loss: AnyLoss,
    target: AnyTarget | None,
    decoder: str,
    costs: AnyCosts | None,
    smallest: bool,
    unique_mode: bool,
    budget: int | None,
    progress: Progress | None,
    given: AnyGiven | None,
) -> Theorem:
    require_budget(budget)
    if not callable(loss):
        any_loss = name_of(loss, "loss", (*LOSSES, AnyMarginal.name)) == AnyMarginal.name
        require(
            not any_loss, f"{AnyMarginal.name} is for decide; a bound needs one loss, such as nll"
        )
    pose = partial(make_setting, space, loss, target, decoder, costs, given)

    def ask() -> Theorem:
        # A tie already rules out every bound, but the smallest example is one that fails strictly.
        enough = not smallest
        hunt = Hunt(pose(), loss, budget, smallest, unique_mode, progress, ties_suffice=enough)
        return _bound_or_example(hunt, target, costs, budget)

    return steady(ask, pose)


def _bound_or_example(
    hunt: Hunt, target: AnyTarget | None, costs: AnyCosts | None, budget: int | None
) -> Theorem:
    try:
        example, known = settle(hunt, target, costs).example, "the loss is consistent, but"
    except Inconclusive as error:
        if error.search.interrupted and not error.example:
            raise
        example, known = error.example, "no counterexample was found, and"
    if example:
        return example
    if hunt.interrupted:
        stopped = Undecided(f"{known} no regret bound was proved: it was interrupted")
        stopped.interrupted = True
        raise stopped
    try:
        return posed_on(hunt.setting.space, _prove(hunt.setting, budget))
    except Undecided as error:
        raise Undecided(f"{known} no regret bound was proved: {error}") from None


def _prove(setting: Setting, budget: int | None) -> Theorem:
    effort = budget and beside.effort(setting, budget)
    if effort and not beside.affords(setting, effort):
        raise Undecided("on so many structures it needs a larger budget")
    from exactsp.prove.descent.bound import prove

    return Theorem(prove(setting, effort))

"""At what cost is a loss consistent? A bound on the regret, from the excess risk."""

from functools import partial

from exactsp.api.decide import Inconclusive, decision, hunted, is_any_marginal
from exactsp.api.setting import AnyGiven, AnyLoss, Asked, Costs, make_setting
from exactsp.api.space import Space
from exactsp.api.steady import steady
from exactsp.api.target import AnyTarget
from exactsp.api.theorem import Theorem, posed_on
from exactsp.kernel.base import require
from exactsp.kernel.losses.loss import AnyMarginal
from exactsp.prove import Undecided, hunt
from exactsp.prove.hunt import Request
from exactsp.records import Account


def bound(
    space: Space,
    loss: AnyLoss = "separable",
    *,
    target: AnyTarget | None = None,
    decoder: str = "map",
    cost: Costs | None = None,
    given: AnyGiven | None = None,
    budget: int | None = None,
) -> Theorem:
    """Prove that the excess risk is at least `constant` · regret ^ `power`, or raise `Undecided`.

    If the loss is not consistent, the constant is 0, and the theorem is the example. `budget` caps
    the candidates for that example, and the work on the bound in proportion.
    """
    require(isinstance(space, Space), "bound takes a space, as made by exactsp.space")
    return answer(Asked(space.kernel, loss, target, decoder, cost, given), Request(budget))


def answer(asked: Asked, request: Request) -> Theorem:
    cure = "a bound needs one loss, such as nll"
    require(not is_any_marginal(asked.loss), f"{AnyMarginal.name} is for decide; {cure}")
    # A tie already rules out every bound, but the smallest example is one that fails strictly.
    request = request._replace(ties_suffice=not request.smallest)
    pose = partial(make_setting, *asked)
    return steady(lambda: _bound_or_example(hunted(asked, request), request.budget), pose)


def _bound_or_example(account: Account, budget: int | None) -> Theorem:
    try:
        example, known = decision(account).example, "the loss is consistent, but"
    except Inconclusive as error:
        if error.search.interrupted and not error.example:
            raise
        example, known = error.example, "no counterexample was found, and"
    if example:
        return example
    if account.interrupted:
        stopped = Undecided(f"{known} no regret bound was proved: it was interrupted")
        stopped.interrupted = True
        raise stopped
    setting = account.own.setting
    try:
        return posed_on(setting.space, Theorem(hunt.bound(setting, budget)))
    except Undecided as error:
        raise Undecided(f"{known} no regret bound was proved: {error}") from None

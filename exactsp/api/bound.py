"""At what cost is a loss consistent? A bound on the regret, from the excess risk."""

from functools import partial

from exactsp.api.decide import Inconclusive, decision, hunted, is_any_marginal
from exactsp.api.setting import AnyGiven, AnyLoss, Asked, Costs, make_setting
from exactsp.api.space import Space
from exactsp.api.steady import steady
from exactsp.api.target import AnyTarget
from exactsp.api.theorem import Theorem, posed_on
from exactsp.kernel.base import InputError, quote, require
from exactsp.kernel.claim import Bound
from exactsp.kernel.losses import FormulaLoss
from exactsp.kernel.losses.loss import AnyMarginal
from exactsp.model.numbers import Numeric, exact, rational, read_number
from exactsp.notation import brief
from exactsp.prove import Undecided, hunt, stated
from exactsp.prove.hunt import Request
from exactsp.records import Account

ONLY_CONVEX = (
    "the rules for bounds need a convex loss, with scores that are affine in w or in its "
    "softmaxes, and this formula is not seen to be of that kind"
)


def bound(
    space: Space,
    loss: AnyLoss = "separable",
    *,
    target: AnyTarget | None = None,
    decoder: str = "map",
    cost: Costs | None = None,
    given: AnyGiven | None = None,
    budget: int | None = None,
    at_least: tuple[Numeric, Numeric] | None = None,
) -> Theorem:
    """Prove that the excess risk is at least `constant` · regret ^ `power`, or raise `Undecided`.

    If the loss is not consistent, the constant is 0, and the theorem is the example. `budget` caps
    the candidates for that example, and the work on the bound in proportion.

    With `at_least=(constant, power)`, the theorem proves or refutes that bound, as `holds` says.
    """
    require(isinstance(space, Space), "bound takes a space, as made by exactsp.space")
    asked = Asked(space.kernel, loss, target, decoder, cost, given)
    return answer(asked, Request(budget), at_least)


def stated_bound(at_least: object) -> Bound:
    if not isinstance(at_least, tuple | list) or len(at_least) != 2:
        cure = 'write a constant and a power, such as ("1/2", 2)'
        raise InputError(f"at_least is {quote(at_least)}; {cure}")
    constant = rational(read_number(at_least[0], "the constant of the bound"))
    power = exact(at_least[1], "the power of the bound")
    require(constant > 0, f"the constant of the bound must be positive, not {brief(constant)}")
    require(power in (1, 2), f"the power of the bound must be 1 or 2, not {brief(power)}")
    return Bound(constant, int(power), sharp=False)


def answer(asked: Asked, request: Request, at_least: object = None) -> Theorem:
    cure = "a bound needs one loss, such as nll"
    require(not is_any_marginal(asked.loss), f"{AnyMarginal.name} is for decide; {cure}")
    # A tie already rules out every bound, but the smallest example is one that fails strictly.
    request = request._replace(ties_suffice=not request.smallest)
    pose = partial(make_setting, *asked)

    def ask() -> Theorem:
        question = None if at_least is None else stated_bound(at_least)  # it may hold a float
        return _bound_or_example(hunted(asked, request), request.budget, question)

    return steady(ask, pose)


def _bound_or_example(account: Account, budget: int | None, question: Bound | None) -> Theorem:
    try:
        example, known = decision(account).example, "the loss is consistent, but"
    except Inconclusive as error:
        if error.search.interrupted and not error.example:
            raise
        example, known = error.example, "no counterexample was found, and"
    if example and not question:
        return example
    failure = (
        "the bound was neither proved nor refuted" if question else "no regret bound was proved"
    )
    if account.interrupted and not example:
        stopped = Undecided(f"{known} {failure}: it was interrupted")
        stopped.interrupted = True
        raise stopped
    setting = account.own.setting
    try:
        if example and question:
            known = "the loss is not consistent, but"
            found = stated.refuted_by(example.kernel, question)
        elif isinstance(setting.loss, FormulaLoss):
            raise Undecided(ONLY_CONVEX)
        elif question:
            found = stated.settle(setting, question, budget)
        else:
            found = hunt.bound(setting, budget)
        return posed_on(setting.space, Theorem(found))
    except Undecided as error:
        raise Undecided(f"{known} {failure}: {error}") from None

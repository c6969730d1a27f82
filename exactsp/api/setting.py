"""From names and functions to the kernel's setting."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from exactsp.api.target import AnyTarget, Target, tabulate
from exactsp.kernel import losses
from exactsp.kernel.base import InputError, Meter, require
from exactsp.kernel.claim import Setting
from exactsp.kernel.decoders import DECODERS
from exactsp.kernel.given import GIVENS, Given
from exactsp.kernel.rules import RULES
from exactsp.kernel.spaces import Space, Structure
from exactsp.kernel.targets import F1, TARGETS, CostTable, ZeroOne
from exactsp.model.loss import Loss, LossFunction
from exactsp.model.loss import loss as mark
from exactsp.model.names import name_of
from exactsp.model.numbers import Numeric
from exactsp.model.scores import Outputs
from exactsp.model.values import guard
from exactsp.read.structures import make_costs

AnyLoss = str | Loss | LossFunction
AnyGiven = str | Callable[[Any], object]
Table = Mapping[Any, Numeric]
Costs = Mapping[Any, Table]
AnyCosts = Costs | partial[CostTable]  # the latter from a file


def resolve_loss(
    space: Space, loss: AnyLoss, outputs: Outputs | None = None, *, predicts: bool = True
) -> losses.Loss:
    if not callable(loss):
        return losses.LOSSES[name_of(loss, "loss", losses.LOSSES)]
    from exactsp.model.normal_form import normal_form

    own = loss if isinstance(loss, Loss) else mark(loss)
    source = normal_form(own, space, outputs, predicts)
    return losses.ConvexLoss(outputs.target if outputs else ZeroOne(space), source, Meter())


def resolve_target(space: Space, target: AnyTarget | None, costs: AnyCosts | None) -> Outputs:
    if callable(target):
        require(costs is None, "give the target as a function or as a table 'cost', not both")
        return tabulate(target if isinstance(target, Target) else Target(target), space)
    default = ZeroOne if costs is None else CostTable
    kind = TARGETS[name_of(target or default.name, "target", TARGETS)]
    if costs is not None:
        require(kind is CostTable, "only the target cost takes 'cost'")
        table = costs() if isinstance(costs, partial) else make_costs(space, costs)
        return Outputs(table, None if table.outputs is space else guard(table.outputs.labels))
    if kind is CostTable:
        raise InputError("the target cost needs a table 'cost'")
    if kind is F1 and type(space).items is Space.items:
        space.items(())  # it says now that it has none, and not in the middle of a proof
    return Outputs(kind(space), None)


def resolve_given(space: Space, given: AnyGiven | Given | None) -> Given | None:
    if given is None or isinstance(given, Given):
        return given
    if callable(given):
        from exactsp.api.given import conditions

        return conditions(given, space)
    require(isinstance(given, str), f"given must be {', '.join(GIVENS)} or a function of p")
    return GIVENS[name_of(given, "given", GIVENS)](space)


def make_setting(
    space: Space,
    loss: AnyLoss,
    target: AnyTarget | None,
    decoder: str,
    costs: AnyCosts | None = None,
    given: AnyGiven | Given | None = None,
    golds: Iterable[Structure] | None = None,
) -> Setting:
    """With `golds`, the setting need only serve distributions on those structures."""
    chosen = DECODERS[name_of(decoder, "decoder", DECODERS)]
    goal = resolve_target(space, target, costs)
    condition = resolve_given(space, given)
    if callable(loss) and golds is not None and goal.keys is None:
        from exactsp.model.tokenwise import token_wise

        if short := token_wise(loss if isinstance(loss, Loss) else mark(loss), space, golds):
            setting = Setting(space, short, goal.target, chosen, condition)
            if RULES["inference"].applies(setting):
                return setting
    return Setting(space, resolve_loss(space, loss, goal), goal.target, chosen, condition)

"""From names and functions to the kernel's setting."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from exactsp.api.target import AnyTarget
from exactsp.kernel import losses
from exactsp.kernel.base import InputError, require
from exactsp.kernel.claim import Setting
from exactsp.kernel.decoders import DECODERS
from exactsp.kernel.given import GIVENS, Given
from exactsp.kernel.rules import RULES
from exactsp.kernel.spaces import Space, Structure
from exactsp.kernel.targets import F1, TARGETS, CostTable, ZeroOne
from exactsp.model import lower
from exactsp.model.loss import Loss, LossFunction, as_loss
from exactsp.model.names import name_of
from exactsp.model.numbers import Numeric
from exactsp.model.scores import Outputs
from exactsp.model.values import guard
from exactsp.read.given import facts_of
from exactsp.read.structures import make_costs
from exactsp.read.target import Target, tabulate

AnyLoss = str | Loss | LossFunction
AnyGiven = str | Callable[[Any], object]
Amounts = Mapping[Any, Numeric]
Costs = Mapping[Any, Amounts]
AnyCosts = Costs | partial[CostTable]  # the latter from a file


class Asked(NamedTuple):
    """A question as it was given. Each `make_setting(*asked)` reads its floats anew."""

    space: Space
    loss: AnyLoss
    target: AnyTarget | None
    decoder: str
    costs: AnyCosts | None
    given: AnyGiven | Given | None


def resolve_loss(
    space: Space, loss: AnyLoss, outputs: Outputs, *, predicts: bool = True
) -> losses.Loss:
    if not callable(loss):
        return losses.LOSSES[name_of(loss, "loss", losses.LOSSES)]
    return lower.whole(as_loss(loss), space, outputs, predicts)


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
        from exactsp.prove.search.conditions import with_example  # it loads HiGHS

        if (found := with_example(space, facts_of(given, space))) is None:
            raise InputError("no distribution meets the conditions of given")
        return found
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
    if chosen.by_risk:  # the model scores structures, and not outputs
        goal = Outputs(goal.target, None)
    if callable(loss) and golds is not None and goal.keys is None:
        short = lower.token_wise(as_loss(loss), space, golds)
        setting = short and Setting(space, short, goal.target, chosen, condition)
        if setting and RULES["inference"].applies(setting):
            return setting
    return Setting(space, resolve_loss(space, loss, goal), goal.target, chosen, condition)

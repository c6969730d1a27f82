"""From names and functions to the kernel's setting."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from exactsp.api.target import AnyTarget
from exactsp.kernel import losses
from exactsp.kernel.base import InputError, Rational, require
from exactsp.kernel.claim import Setting
from exactsp.kernel.decoders import DECODERS
from exactsp.kernel.given import GIVENS, Given
from exactsp.kernel.rules import RULES
from exactsp.kernel.spaces import Space, Structure
from exactsp.kernel.spaces.simple import Multiclass
from exactsp.kernel.targets import F1, TARGETS, AnyCost, CostTable, ZeroOne
from exactsp.model import lower
from exactsp.model.entries import OpenTable, quantified
from exactsp.model.expression import Expression
from exactsp.model.loss import Loss, LossFunction, as_loss
from exactsp.model.names import name_of
from exactsp.model.numbers import Numeric
from exactsp.model.parameters import Parameters
from exactsp.model.scores import Outputs, own_outputs
from exactsp.model.values import guard
from exactsp.read.given import facts_of
from exactsp.read.structures import make_costs
from exactsp.read.target import Target, tabulate

AnyLoss = str | Loss | LossFunction
AnyGiven = str | Callable[[Any], object]
Amounts = Mapping[Any, Numeric]
Costs = Mapping[Any, Mapping[Any, Numeric | Expression]]
AnyCosts = Costs | partial[CostTable | OpenTable]  # the latter from a file


class Asked(NamedTuple):
    """A question as it was given. Each `make_setting(*asked)` reads its floats anew."""

    space: Space
    loss: AnyLoss
    target: AnyTarget | None
    decoder: str
    costs: AnyCosts | None
    given: AnyGiven | Given | None
    values: Mapping[str, Rational] | None = None  # of parameters


def resolve_loss(
    loss: AnyLoss, outputs: Outputs, parameters: Parameters | None = None, *, predicts: bool = True
) -> losses.Loss:
    if not callable(loss):
        return losses.LOSSES[name_of(loss, "loss", losses.LOSSES)]
    return lower.whole(as_loss(loss), outputs, parameters or Parameters(), predicts)


def resolve_target(
    space: Space,
    target: AnyTarget | None,
    costs: AnyCosts | None,
    parameters: Parameters | None = None,
) -> Outputs:
    parameters = parameters or Parameters()
    if callable(target):
        require(costs is None, "give the target as a function or as a table 'cost', not both")
        return tabulate(target if isinstance(target, Target) else Target(target), space, parameters)
    default, known = ZeroOne if costs is None else CostTable, TARGETS | {AnyCost.name: AnyCost}
    kind = known[name_of(target or default.name, "target", known)]
    if costs is not None:
        require(kind is CostTable, "only the target cost takes 'cost'")
        if isinstance(costs, partial):
            table = costs()
        else:
            table = make_costs(space, costs, parameters=parameters)
        if table.outputs is space:
            return Outputs(table, None)
        return own_outputs(table, guard(table.outputs.labels))
    require(
        parameters.quantifies or kind is not AnyCost,
        "the target any stands for every cost, and only decide and bound take it; name one target",
    )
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
    values: Mapping[str, Rational] | None = None,
) -> Setting:
    """The setting at one size. It has `quantifiers` for the parameters that `values` leaves open.

    For the target `any` it always has them, and is no claim: it is what a formula for every cost
    is read from. Its target is `AnyCost`, and a loss of your own is a `FormulaLoss` with one
    outcome for each structure. In `formulation.gold[space.structures[t]]`, the cost of the j-th
    structure is the unknown `model.outcome.cost_name(t, j)`. It lies in [0, 1], and is not among
    the quantifiers.
    """
    parameters = Parameters(values, quantifies=True)
    return _setting(Asked(space, loss, target, decoder, costs, given), parameters)


def fixed_setting(
    space: Space,
    loss: AnyLoss,
    target: AnyTarget | None,
    decoder: str,
    costs: AnyCosts | None = None,
    golds: Iterable[Structure] | None = None,
    on_cost: Callable[[], None] | None = None,
) -> Setting:
    """It refuses a parameter. With `golds`, it need only serve distributions on those.

    `on_cost` is called if the loss reads `w.cost`, and so serves no other target.
    """
    return _setting(Asked(space, loss, target, decoder, costs, None), Parameters(), golds, on_cost)


def _setting(
    asked: Asked,
    parameters: Parameters,
    golds: Iterable[Structure] | None = None,
    on_cost: Callable[[], None] | None = None,
) -> Setting:
    space, loss = asked.space, asked.loss
    chosen = DECODERS[name_of(asked.decoder, "decoder", DECODERS)]
    goal = resolve_target(space, asked.target, asked.costs, parameters)._replace(on_cost=on_cost)
    if goal.target.stands_for_all:
        _require_outcomes(asked, chosen.by_score)
    condition = resolve_given(space, asked.given)
    if chosen.by_risk:  # the model scores structures, and not outputs
        goal = goal._replace(keys=None)
    if callable(loss) and golds is not None and goal.keys is None:
        short = lower.token_wise(as_loss(loss), goal, golds)
        setting = short and Setting(space, short, goal.target, chosen, condition)
        if setting and RULES["inference"].applies(setting):
            return setting
    carried = resolve_loss(loss, goal, parameters)
    if not (parameters.left or goal.target.stands_for_all):
        return Setting(space, carried, goal.target, chosen, condition)
    quantifiers = parameters.quantifiers(space.size)
    target = quantified(goal.target, quantifiers)
    return Setting(space, carried, target, chosen, condition, quantifiers)


def _require_outcomes(asked: Asked, by_score: bool) -> None:
    cause = "with the target any, the truth is an outcome and no class"
    require(
        isinstance(asked.space, Multiclass),
        "the target any needs the space multiclass, whose classes stand for the outputs",
    )
    require(by_score, f"{cause}, so the model has no distribution of it; use the decoder map")
    require(asked.given is None, f"{cause}; drop given, or name a target")
    noisy = callable(asked.loss) and as_loss(asked.loss).noise
    require(not noisy, f"{cause}; drop the loss's noise=, or name a target")

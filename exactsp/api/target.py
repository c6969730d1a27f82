"""A target of your own: a function of the truth and the output, tabulated for the claim."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any, overload

from exactsp import families, progress
from exactsp.api.space import Space
from exactsp.kernel import spaces, targets
from exactsp.kernel.base import InputError, at_most, quote, require
from exactsp.kernel.base.limits import MAX_SIZE
from exactsp.model import calls
from exactsp.model.numbers import Numeric, coefficient
from exactsp.model.scores import Assignment, Outputs, Unknowns
from exactsp.model.values import guard
from exactsp.notation import write, write_space
from exactsp.read.structures import output_names

MAX_COSTS = 250_000
CostFunction = Callable[[Assignment, Any], Numeric]


@dataclass(frozen=True)
class Target:
    """The cost of an output z when the truth is y. Make one with `exactsp.target`."""

    cost: CostFunction
    outputs: tuple[str, ...] | Space | None = None
    name: str | None = None

    def __call__(self, y: Assignment, z: Any) -> Numeric:
        return self.cost(y, z)

    def __repr__(self) -> str:
        return f"Target({_called(self)!r})"


AnyTarget = str | Target | CostFunction


@overload
def target(
    cost: CostFunction, outputs: Iterable[str] | Space | None = None, name: str | None = None
) -> Target: ...
@overload
def target(
    *, outputs: Iterable[str] | Space | None = None, name: str | None = None
) -> Callable[[CostFunction], Target]: ...
def target(
    cost: CostFunction | None = None,
    outputs: Iterable[str] | Space | None = None,
    name: str | None = None,
) -> Target | Callable[[CostFunction], Target]:
    """Mark `cost(y, z)` as a target. `outputs` is a list of strings or a space; by default, Y."""
    require(name is None or isinstance(name, str), "the name of a target must be a string")
    listed = outputs if outputs is None or isinstance(outputs, Space) else _strings(outputs)

    def mark(function: CostFunction) -> Target:
        require(callable(function), "target takes a function cost(y, z); a table goes in cost=")
        return Target(function, listed, name)

    return mark if cost is None else mark(cost)


def _strings(outputs: Iterable[str]) -> tuple[str, ...]:
    listed = isinstance(outputs, Iterable) and not isinstance(outputs, str)
    require(listed, "outputs must be a list of strings, or a space")
    # The order of a set changes from run to run, and would change the certificate.
    given = sorted(outputs, key=str) if isinstance(outputs, set | frozenset) else list(outputs)
    for z in given:
        require(isinstance(z, str), f"the output {quote(z)} must be a string")
    output_names(given)
    return tuple(given)


def _called(own: Target) -> str:
    return own.name or str(getattr(own.cost, "__name__", "cost"))


def tabulate(own: Target, space: spaces.Space) -> Outputs:
    outputs = own.outputs
    if isinstance(outputs, Space) and write_space(outputs.kernel) == write_space(space):
        outputs = None
    _require_small(space, outputs)
    unknowns = Unknowns(space)
    truths = unknowns.structures
    spelled = [space.spell(y) for y in space.structures]
    keys: list[Any]
    if outputs is None:
        names, keys = spelled, truths
    elif isinstance(outputs, Space):
        names, keys = outputs.structures, Unknowns(outputs.kernel).structures
    else:
        names, keys = output_names(outputs), guard(outputs, unknowns.plain_values)
    rows: dict[str, dict[str, str]] = {}
    for done, (truth, y) in enumerate(zip(spelled, truths, strict=True)):
        progress.report("calling the cost on each structure", done, len(truths))
        row = rows[truth] = {}
        for name, z in zip(names, keys, strict=True):
            try:
                row[name] = write(_cost(own.cost, y, z))
            except InputError as error:
                place = f"the target {_called(own)}, for y = {quote(truth)} and z = {quote(name)}"
                raise InputError(f"{place}: {error}") from error.__cause__
    as_keys = _probe(own, space, outputs)
    if outputs is None:
        return Outputs(targets.CostTable(space, rows, None, own.name), None)
    return Outputs(targets.CostTable(space, rows, names, own.name), keys, as_keys)


def _probe(own: Target, space: spaces.Space, outputs: tuple[str, ...] | Space | None) -> list[Any]:
    """Returns the outputs as it handed them over."""
    truths = Unknowns(space, as_keys=True)
    if isinstance(outputs, tuple):
        keys = guard(outputs, truths.plain_values, as_keys=True)
    else:
        keys = Unknowns(space if outputs is None else outputs.kernel, as_keys=True).structures
    try:
        for y, z in product(truths.spanning() or truths.structures[:2], keys):
            calls.probe(own.cost, y.copy(), copy(z))
    except InputError as error:
        raise InputError(f"the target {_called(own)}: {error}") from None
    return keys


def _require_small(space: spaces.Space, outputs: tuple[str, ...] | Space | None) -> None:
    rows = columns = families.count(space)
    if outputs is not None:
        columns = outputs.count if isinstance(outputs, Space) else len(outputs)
        at_most(columns, MAX_SIZE, "outputs")
    at_most(rows * columns, MAX_COSTS, "costs (structures times outputs) in a target of your own")


def _cost(function: CostFunction, y: Assignment, z: Any) -> Fraction:
    # Copies, so that what one call does to its arguments cannot reach the next.
    result = calls.call("it", function, y.copy(), copy(z))
    return Fraction(*coefficient(result, "the cost"))


def on_seed(chosen: AnyTarget | None, space: spaces.Space) -> AnyTarget | None:
    """The target for smaller spaces: outputs that are all of `space` shrink with it."""
    if isinstance(chosen, Target) and chosen.outputs == Space(space):
        return Target(chosen.cost, None, chosen.name)
    return chosen

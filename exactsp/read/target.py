"""A target of your own: a function of the truth and the output, tabulated for the claim."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from exactsp import families, progress
from exactsp.kernel.base import InputError, at_most, quote
from exactsp.kernel.base.limits import MAX_SIZE
from exactsp.kernel.spaces import Space
from exactsp.model import calls
from exactsp.model.entries import cost_table, read_entry, written_entry
from exactsp.model.expression import Expression
from exactsp.model.graph import Sum
from exactsp.model.numbers import Numeric, coefficient
from exactsp.model.parameters import Parameters
from exactsp.model.scores import Labelling, Outputs, Unknowns, own_outputs
from exactsp.model.values import guard
from exactsp.notation import write, write_space
from exactsp.read.structures import output_names

MAX_COSTS = 250_000
CostFunction = Callable[[Labelling, Any], Expression | Numeric]
OutputSet = tuple[str, ...] | Space


@dataclass(frozen=True)
class Target:
    """The cost of an output z when the truth is y. Make one with `exactsp.target`."""

    cost: CostFunction
    outputs: OutputSet | None = None
    name: str | None = None

    def __call__(self, y: Labelling, z: Any) -> Expression | Numeric:
        return self.cost(y, z)

    def __repr__(self) -> str:
        return f"Target({_called(self)!r})"


def _called(own: Target) -> str:
    return own.name or str(getattr(own.cost, "__name__", "cost"))


def on_space(own: Target, space: Space) -> Target:
    """Outputs that are all of the space are none of its own, and shrink with the sentence."""
    same = isinstance(own.outputs, Space) and write_space(own.outputs) == write_space(space)
    return replace(own, outputs=None) if same else own


def tabulate(own: Target, space: Space, parameters: Parameters) -> Outputs:
    own = on_space(own, space)
    listed = own.outputs or space
    columns = families.count(listed) if isinstance(listed, Space) else len(listed)
    if own.outputs:
        at_most(columns, MAX_SIZE, "outputs")
    what = "costs (structures times outputs) in a target of your own"
    at_most(families.count(space) * columns, MAX_COSTS, what)
    if isinstance(listed, Space):
        names = list(map(listed.spell, families.structures(listed)))
    else:
        names = output_names(listed)
    unknowns = Unknowns(space)
    keys = _keys(listed, unknowns)
    rows: dict[str, dict[str, str | Sum]] = {}
    for done, y in enumerate(unknowns.structures):
        progress.report("calling the cost on each structure", done, len(space.structures))
        truth = space.spell(space.structures[done])
        row = rows[truth] = {}
        for name, z in zip(names, keys, strict=True):
            try:  # on copies, so that what one call does to its arguments cannot reach the next
                cost = calls.call("it", own.cost, y.copy(), copy(z))
                if isinstance(cost, Expression):
                    row[name] = written_entry(read_entry(cost, parameters, "the cost"))
                else:
                    row[name] = write(coefficient(cost, "the cost"))
            except InputError as error:
                place = f"the target {_called(own)}, for y = {quote(truth)} and z = {quote(name)}"
                raise InputError(f"{place}: {error}") from error.__cause__
    truths = Unknowns(space, as_keys=True)
    as_keys = _keys(listed, truths)
    with calls.naming(f"the target {_called(own)}"):
        for y, z in product(truths.spanning() or truths.structures[:2], as_keys):
            calls.probe(own.cost, y.copy(), copy(z))
    if own.outputs is None:
        return Outputs(cost_table(space, rows, None, own.name), None)
    return own_outputs(cost_table(space, rows, names, own.name), keys, as_keys)


def _keys(listed: OutputSet, truths: Unknowns) -> list[Any]:
    """The outputs, as the user's functions receive them."""
    if not isinstance(listed, Space):
        return guard(listed, truths.plain_values, as_keys=truths.as_keys)
    same = listed is truths.space
    return (truths if same else Unknowns(listed, as_keys=truths.as_keys)).structures

"""A target of your own."""

from collections.abc import Callable, Iterable
from typing import overload

from exactsp.api.space import Space
from exactsp.kernel.base import quote, require
from exactsp.read.structures import output_names
from exactsp.read.target import CostFunction, OutputSet, Target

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
    listed = None if outputs is None else _listed(outputs)

    def mark(function: CostFunction) -> Target:
        require(callable(function), "target takes a function cost(y, z); a table goes in cost=")
        return Target(function, listed, name)

    return mark if cost is None else mark(cost)


def _listed(outputs: Iterable[str] | Space) -> OutputSet:
    if isinstance(outputs, Space):
        return outputs.kernel
    listed = isinstance(outputs, Iterable) and not isinstance(outputs, str)
    require(listed, "outputs must be a list of strings, or a space")
    # The order of a set changes from run to run, and would change the certificate.
    given = sorted(outputs, key=str) if isinstance(outputs, set | frozenset) else list(outputs)
    for z in given:
        require(isinstance(z, str), f"the output {quote(z)} must be a string")
    output_names(given)
    return tuple(given)

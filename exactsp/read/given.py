"""A user's function `given(p)`, as linear conditions."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from exactsp import families
from exactsp.kernel.base import InputError, quote, require
from exactsp.kernel.facts import ABOVE, AT_LEAST, EQUAL, Fact
from exactsp.kernel.forms import ONE
from exactsp.kernel.spaces import Space
from exactsp.model import calls
from exactsp.model.expression import Condition, Expression, NoValue
from exactsp.model.graph import PROBABILITY, Sum, parameter_in
from exactsp.model.values import guard
from exactsp.read.structures import structure

NOT_LINEAR = "given must be linear in p: add probabilities, and multiply or divide them by numbers"
NO_TRUTH = (
    "p is unknown, so given cannot use and, or, not, if, !=, max, min, math functions or a chain "
    'such as 0 < p[y] < 1; return a list of conditions that are linear in p, or use "majority"'
)
RELATIONS = {"<": ABOVE, "<=": AT_LEAST, "==": EQUAL}  # of minus the left side


class Probabilities(Mapping[Any, Expression]):
    """The unknown distribution, as `given` sees it: `p[structure]`."""

    def __init__(self, space: Space) -> None:
        self._space = space

    def __getitem__(self, written: object) -> Expression:
        spelled = self._space.spell(structure(self._space, written))
        return Expression(Sum((((PROBABILITY, spelled), 1),)))

    def __iter__(self) -> Iterator[str]:
        return iter(guard(map(self._space.spell, families.structures(self._space))))

    def __len__(self) -> int:
        return families.count(self._space)


def facts_of(function: Callable[..., object], space: Space) -> list[Fact]:
    try:
        items = calls.items("given", function, Probabilities(space))
    except NoValue:
        raise InputError(NO_TRUTH) from None
    require(items, "given returns no condition; leave it out to ask about every distribution")
    return [_fact(item) for item in items]


def _fact(item: object) -> Fact:
    if not isinstance(item, Condition):
        what = "an expression" if isinstance(item, Expression) else quote(item)
        what = str(item) if isinstance(item, bool) else what
        raise InputError(f"given must return conditions on p, with <, <=, >, >= or ==, not {what}")
    if own := parameter_in(item.left.expand()):
        raise InputError(f"given cannot hold the parameter {own.name}; write a number there")
    scores, constant, nodes = (item.left if item.relation == "==" else -item.left).expand()
    require(not nodes and all(kind == PROBABILITY for (kind, _), _ in scores), NOT_LINEAR)
    return Fact({ONE: constant, **{y: n for (_, y), n in scores}}, RELATIONS[item.relation])

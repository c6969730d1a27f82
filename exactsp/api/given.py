"""A user's function `given(p)`, as the linear conditions that a claim carries."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn

from exactsp import families
from exactsp.kernel.base import InputError, quote, require
from exactsp.kernel.facts import ABOVE, AT_LEAST, EQUAL, Fact
from exactsp.kernel.forms import ONE, Form
from exactsp.kernel.given import Conditions
from exactsp.kernel.spaces import Space
from exactsp.model import calls
from exactsp.model.expression import PROBABILITY, Expression, Sum, lift
from exactsp.model.numbers import coefficient
from exactsp.model.values import guard
from exactsp.prove.search.conditions import with_example
from exactsp.read.structures import structure

NOT_LINEAR = "given must be linear in p: add probabilities, and multiply or divide them by numbers"
NO_TRUTH = (
    "p is unknown, so a condition is neither true nor false: given cannot use and, or, not, if, "
    'max, min or a chain such as 0 < p[y] < 1; return a list of conditions, or use "majority"'
)
RELATIONS = "<, <=, >, >= or =="


class Linear:
    """An expression in p. Unlike one in the scores, it may be compared strictly."""

    __array_ufunc__ = None  # so that NumPy's numbers leave their operators to us

    def __init__(self, expression: Expression) -> None:
        self.expression = expression

    def __add__(self, other: object) -> "Linear":
        return Linear(self.expression + _expression(other))

    def __sub__(self, other: object) -> "Linear":
        return Linear(self.expression - _expression(other))

    def __rsub__(self, other: object) -> "Linear":
        return -self + other

    def __neg__(self) -> "Linear":
        return Linear(-self.expression)

    def __pos__(self) -> "Linear":
        return self

    def __mul__(self, other: Any) -> "Linear":
        require(not isinstance(other, Linear), NOT_LINEAR)
        return Linear(self.expression * other)

    def __truediv__(self, other: Any) -> "Linear":
        require(not isinstance(other, Linear), NOT_LINEAR)
        return Linear(self.expression / other)

    __radd__, __rmul__ = __add__, __mul__

    def __gt__(self, other: object) -> "Comparison":
        return Comparison(self - other, ABOVE)

    def __ge__(self, other: object) -> "Comparison":
        return Comparison(self - other, AT_LEAST)

    def __lt__(self, other: object) -> "Comparison":
        return Comparison(-self + other, ABOVE)

    def __le__(self, other: object) -> "Comparison":
        return Comparison(-self + other, AT_LEAST)

    def __eq__(self, other: object) -> "Comparison":  # type: ignore[override]
        return Comparison(self - other, EQUAL)

    def __ne__(self, other: object) -> NoReturn:
        raise InputError(f"given cannot use !=; write a condition with {RELATIONS}")

    def __bool__(self) -> NoReturn:
        raise InputError(NO_TRUTH)

    def _not_linear(self, *_: object) -> NoReturn:
        raise InputError(NOT_LINEAR)

    __abs__ = __float__ = __pow__ = __rpow__ = __rtruediv__ = __round__ = _not_linear
    __hash__ = _not_linear  # the atoms, such as exactsp.maximum, look their numbers up in a cache

    def form(self) -> Form:
        scores, constant = self.expression.expand().affine()
        return {ONE: constant, **{spelled: x for (_, spelled), x in scores}}


def _expression(x: object) -> Expression:
    require(not isinstance(x, Comparison), NO_TRUTH)
    return x.expression if isinstance(x, Linear) else lift(Fraction(*coefficient(x, "a constant")))


@dataclass(frozen=True, eq=False)
class Comparison:
    """`left` stands in this relation to 0."""

    left: Linear
    relation: str

    def _no_truth(self, *_: object) -> NoReturn:
        raise InputError(NO_TRUTH)

    __bool__ = __and__ = __or__ = __invert__ = _no_truth


class Probabilities(Mapping[Any, Linear]):
    """The unknown distribution, as `given` sees it: `p[structure]`."""

    def __init__(self, space: Space) -> None:
        self._space = space

    def __getitem__(self, written: object) -> Linear:
        spelled = self._space.spell(structure(self._space, written))
        return Linear(Expression(Sum((((PROBABILITY, spelled), 1),))))

    def __iter__(self) -> Iterator[str]:
        return iter(guard(map(self._space.spell, families.structures(self._space))))

    def __len__(self) -> int:
        return families.count(self._space)


def conditions(function: Callable[..., object], space: Space) -> Conditions:
    facts = []
    for item in calls.items("given", function, Probabilities(space)):
        if not isinstance(item, Comparison):
            what = "an expression" if isinstance(item, Linear) else quote(item)
            what = str(item) if isinstance(item, bool) else what
            raise InputError(f"given must return conditions on p, with {RELATIONS}, not {what}")
        facts.append(Fact(item.left.form(), item.relation))
    require(facts, "given returns no condition; leave it out to ask about every distribution")
    if (found := with_example(space, facts)) is None:
        raise InputError("no distribution meets the conditions of given")
    return found

"""What a user's function computes with. Its operators build a graph, and judge nothing."""

import math
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from operator import is_
from typing import Any, NoReturn, TypeVar

from exactsp.kernel.base import InputError, Rational, require
from exactsp.model import numbers, rounding
from exactsp.model.floats import Reading
from exactsp.model.graph import (
    EXP,
    LOG,
    MAX,
    POWER,
    PRODUCT,
    SQUARE,
    Node,
    Sum,
    has_parameter,
    is_fixed,
    log_constant,
    parameter_in,
    quotient,
    total,
)
from exactsp.model.numbers import Numeric, coefficient

NO_VALUE = (
    "scores are unknowns: they cannot be compared or passed to math functions; use the "
    "logsumexp, softplus, maximum, exp and log of exactsp, and ==, <= or >= in subject_to"
)
T = TypeVar("T")

# (earlier, factor, last) stands for earlier + factor · last, so adding to it copies nothing.
PendingSum = tuple["PendingSum | None", Rational, Sum]


class NoValue(InputError):
    """An unknown was taken for a number, or a condition on it for true or false."""


def _no_value(unknown: "Expression | Condition", *_: object) -> NoReturn:
    x = (unknown.left if isinstance(unknown, Condition) else unknown).expand()
    if not (is_fixed(x) and (own := parameter_in(x))):
        raise NoValue(NO_VALUE)
    what = 'with target="any", a cost' if own.is_cost else f"the parameter {own.name}"
    cure = "" if own.is_cost else ", or ask about each part of its range in turn"
    raise InputError(
        f"{what} stands for a whole range, so it cannot be compared, tested by `if` or passed to "
        f"math functions; use the maximum, minimum, exp and log of exactsp{cure}"
    )


class Expression:
    """A formula in scores and parameters. A long sum is added up once, when it is first read."""

    __slots__ = ("_chain",)
    __array_priority__ = -1  # NumPy's numbers leave their operators to us, and its arrays do not

    def __init__(self, last: Sum, factor: Rational = 1, earlier: PendingSum | None = None) -> None:
        self._chain: PendingSum = (earlier, factor, last)

    def expand(self) -> Sum:
        """The graph, with like terms collected."""
        earlier, factor, last = self._chain
        if earlier is None and factor == 1:
            return last
        summands = [(factor, last)]
        while earlier is not None:
            earlier, factor, last = earlier
            summands.append((factor, last))
        collected = total(summands[::-1], as_written=True)
        self._chain = (None, 1, collected)
        return collected

    def __add__(self, other: "Expression | Numeric") -> "Expression":
        if isinstance(other, int) and self._chain[0] is None:  # as in a score plus a cost
            scores, constant, nodes = self.expand()
            return Expression(Sum(scores, constant + coefficient(other, "a constant"), nodes))
        that: Expression = other if isinstance(other, Expression) else lift(other)
        earlier, factor, last = that._chain
        if earlier is None:
            return Expression(last, factor, self._chain)
        return Expression(that.expand(), 1, self._chain)

    def __mul__(self, other: "Expression | Numeric") -> "Expression":
        if isinstance(other, Expression):
            return applied(PRODUCT, self.expand(), other.expand())
        return Expression(self.expand(), coefficient(other, "a coefficient"))

    def __truediv__(self, other: "Expression | Numeric") -> "Expression":
        if isinstance(other, Expression):
            return self * reused(POWER, [other], lambda: other**-1)
        divisor = coefficient(other, "a divisor")
        require(divisor, "it divides by zero")
        return Expression(self.expand(), quotient(divisor.denominator, divisor.numerator))

    def __rtruediv__(self, other: Numeric) -> "Expression":
        return self**-1 * other

    def __pow__(self, exponent: "Expression | Numeric") -> "Expression":
        if isinstance(exponent, Expression):
            if has_parameter(x := exponent.expand()) and is_fixed(x):
                return applied(POWER, self.expand(), x)  # a value may make it a square, or 1
            return applied(EXP, (exponent * logarithm(self)).expand())
        base, power = self.expand(), coefficient(exponent, "an exponent")
        if power == 1:
            return self
        if power == 2 and not base.is_number:
            return applied(SQUARE, base)
        return applied(POWER, base, Sum((), power))

    def __rpow__(self, base: Numeric) -> "Expression":
        if isinstance(base, float) and base == math.e:
            return applied(EXP, self.expand())
        return lift(base) ** self

    def __pos__(self) -> "Expression":
        return self

    def __neg__(self) -> "Expression":
        return Expression(self.expand(), -1)

    def __sub__(self, other: "Expression | Numeric") -> "Expression":
        return Expression(lift(other).expand(), -1, self._chain)

    def __rsub__(self, other: Numeric) -> "Expression":
        return -self + other

    def __abs__(self) -> "Expression":
        return applied(MAX, self.expand(), (-self).expand())

    __radd__, __rmul__ = __add__, __mul__
    __bool__ = __float__ = __round__ = __ne__ = _no_value

    def __le__(self, other: "Expression | Numeric") -> "Condition":
        return Condition(self - other, "<=")

    def __lt__(self, other: "Expression | Numeric") -> "Condition":
        return Condition(self - other, "<")

    def __ge__(self, other: "Expression | Numeric") -> "Condition":
        return Condition(-self + other, "<=")

    def __gt__(self, other: "Expression | Numeric") -> "Condition":
        return Condition(-self + other, "<")

    def __eq__(self, other: Any) -> "Condition":  # type: ignore[override]
        return Condition(self - other, "==")

    def _sympy_(self) -> NoReturn:
        """SymPy's hook. Refusing makes it leave `number * expression` to us, not call float()."""
        from sympy import SympifyError

        raise SympifyError(NO_VALUE)


@dataclass(frozen=True, eq=False)
class Condition:
    """`left` stands in this relation to 0."""

    left: Expression
    relation: str

    __bool__ = __and__ = __or__ = __invert__ = __add__ = __radd__ = __mul__ = __rmul__ = _no_value


def lift(x: object) -> Expression:
    if isinstance(x, Expression):
        return x
    if isinstance(x, Condition):
        _no_value(x)
    number = numbers.constant(x, "a constant")
    if not isinstance(number, Reading):
        return _constant(number)
    if number.log_of and rounding.takes_logarithm():
        move = rounding.posed(number) - number.value if number.is_guess else 0
        return Expression(log_constant(number.log_of)) + move
    return _constant(coefficient(x, "a constant"))


@lru_cache(maxsize=256)
def _constant(x: Rational) -> Expression:
    return Expression(Sum((), x))


def applied(operation: str, *arguments: Sum) -> Expression:
    """A node that may be refused later remembers where the user wrote it."""
    node = Node(operation, arguments)
    if not node.is_atom:
        frame = sys._getframe(1)  # noqa: SLF001
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame = frame.f_back
        node.origin = frame.f_code, frame.f_lasti
    return Expression(node.alone())


def logarithm(x: Expression) -> Expression:
    argument = x.expand()
    if not argument.is_number:
        return applied(LOG, argument)
    require(argument.constant > 0, "log takes a positive number")
    return Expression(log_constant(argument.constant))


_RECENT: deque[tuple[str, list[Any], Any]] = deque(maxlen=4)


def reused(kind: str, items: list[Any], make: Callable[[], T]) -> T:
    """A normaliser is the same for every gold, and is made of the very same expressions."""
    known: T
    for known_kind, known_items, known in tuple(_RECENT):
        alike = known_kind == kind and len(known_items) == len(items)
        if alike and all(map(is_, known_items, items)):
            return known
    made = make()
    if all(isinstance(item, Expression) for item in items):  # a float is read anew in each trial
        _RECENT.append((kind, items, made))
    return made

"""What stands for one entry of a tensor, and the arithmetic of such cells."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from exactsp.kernel.base import InputError, Rational, require
from exactsp.model import functions
from exactsp.model.expression import Expression, lift
from exactsp.model.graph import LOG_OF, Sum, quotient, total
from exactsp.model.numbers import coefficient

# A rational, an `Expression` that is no rational, a `Branch`, or a float that is not finite.
Cell = Any


class Refusal(InputError):
    """Its message says where."""


@dataclass(frozen=True, eq=False)
class Branch:
    """`above` where `test` is positive, and `below` elsewhere.

    It becomes a formula if the two meet where the test is 0. Any other use of it is refused.
    Without a test it is something that no formula gives, such as the place of a maximum.
    """

    refusal: str
    test: Expression | None = None
    above: Cell = 1
    below: Cell = 0


def is_rational(x: Cell) -> bool:
    return isinstance(x, int | Fraction)


def formula(x: Cell) -> Expression:
    if isinstance(x, Branch):
        raise Refusal(x.refusal)
    if isinstance(x, float):
        raise InputError(f"it computes with {x}")
    return lift(x)


def plain(x: Expression) -> Cell:
    whole = x.expand()
    return whole.constant if whole.is_number else x


def add(a: Cell, b: Cell) -> Cell:
    if is_rational(a) and is_rational(b):
        return a + b
    if isinstance(a, Branch) or isinstance(b, Branch):
        return _by_side(add, a, b)
    if isinstance(a, float) or isinstance(b, float):
        return sum(x for x in (a, b) if isinstance(x, float))
    return plain(a + b)


def subtract(a: Cell, b: Cell) -> Cell:
    return add(a, multiply(b, -1))


def add_up(cells: Iterable[Cell]) -> Cell:
    return plain(Expression(total([(1, formula(x).expand()) for x in cells], as_written=True)))


def multiply(a: Cell, b: Cell) -> Cell:
    if is_rational(a):
        a, b = b, a
    if is_rational(b) and (b == 1 or isinstance(a, int | Fraction | float)):
        return a if b == 1 else a * b
    if isinstance(a, Branch) or isinstance(b, Branch):
        return _by_side(multiply, a, b)
    if not is_rational(b):
        if _is_zero(a) or _is_zero(b):
            return add(multiply(a, 0), multiply(b, 0))
        a, b = _as_factor(a), _as_factor(b)
    if is_rational(a):
        a, b = b, a
    return plain(formula(a) ** 2 if a is b else formula(a) * (b if is_rational(b) else formula(b)))


def _is_zero(x: Cell) -> bool:
    """What is multiplied by 0 stays in a formula, since it may be undefined."""
    scores, constant, nodes = formula(x).expand()
    return not (scores or constant or any(n for _, n in nodes))


def _as_factor(x: Cell) -> Cell:
    """A constant with logarithms is rounded, and screened, so that a convex loss stays one."""
    scores, constant, nodes = formula(x).expand()
    if nodes or any(kind != LOG_OF for (kind, _), _ in scores):
        return x
    return constant + sum(n * coefficient(math.log(of), "a factor") for (_, of), n in scores)


def power(base: Cell, exponent: Cell) -> Cell:
    exponent = _as_factor(exponent)
    if is_rational(exponent) and exponent in (0, 1):
        return base if exponent else 1
    if is_rational(exponent) and exponent.denominator == 1:
        base = _as_factor(base)
        if is_rational(base) and abs(exponent) <= 64:
            require(base or exponent > 0, "it divides by zero")
            return quotient(Fraction(base) ** int(exponent), 1)
    if is_rational(base) and (base == 1 or (base == 0 and is_rational(exponent) and exponent > 0)):
        return base
    return plain(formula(base) ** exponent)


def exp(x: Cell) -> Cell:
    if isinstance(x, float) and x < 0:
        return 0
    return 1 if is_rational(x) and not x else functions.exp(formula(x))


def log(x: Cell) -> Cell:
    return -math.inf if is_rational(x) and not x else plain(functions.log(formula(x)))


def _options(cells: Iterable[Cell]) -> list[Cell]:
    """Those that are not masked."""
    return [x for x in cells if not (isinstance(x, float) and x < 0)]


def logsumexp(cells: Iterable[Cell]) -> Cell:
    options = _options(cells)
    return plain(functions.logsumexp(map(formula, options))) if options else -math.inf


def maximum(cells: Iterable[Cell]) -> Cell:
    options = _options(cells)
    if all(map(is_rational, options)):
        return max(options, default=-math.inf)
    return functions.maximum(map(formula, options))


def minimum(cells: Iterable[Cell]) -> Cell:
    return multiply(maximum([multiply(x, -1) for x in cells]), -1)


def absolute(x: Cell) -> Cell:
    return abs(x if is_rational(x) else formula(x))


def choose(condition: Cell, a: Cell, b: Cell) -> Cell:
    require(not isinstance(condition, Expression), "it takes a score for a truth value")
    if not isinstance(condition, Branch):
        return a if condition else b
    return _by_side(choose, condition, a, b)


def _by_side(function: Callable[..., Cell], *operands: Cell) -> Cell:
    first = next(x for x in operands if isinstance(x, Branch))
    if first.test is None:
        raise Refusal(first.refusal)
    test = first.test.expand()
    sides = []
    for x in operands:
        if not isinstance(x, Branch):
            sides.append((x, x))
        elif x.test is not None and (_ratio(x.test.expand(), test) or 0) > 0:
            sides.append((x.above, x.below))
        else:
            raise Refusal(x.refusal)
    above, below = (function(*side) for side in zip(*sides, strict=True))
    if not (isinstance(above, float) or isinstance(below, float)):
        slope = _ratio(formula(subtract(above, below)).expand(), test)
        if slope is not None:
            return add(below, multiply(maximum([0, first.test]), slope)) if slope else below
    return replace(first, above=above, below=below)


def _ratio(a: Sum, b: Sum) -> Rational | None:
    """The number c with a = c · b, where b is no number."""
    leader, n = next(pair for pair in (*b.scores, *b.nodes) if pair[1])
    ratio = quotient(dict([*a.scores, *a.nodes]).get(leader, 0), n)
    return ratio if total([(1, a), (-ratio, b)]) == Sum() else None

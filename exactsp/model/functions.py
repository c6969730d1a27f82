"""The functions that a loss of your own is written with."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from exactsp.kernel.base import require
from exactsp.model.expression import Expression, applied, lift, logarithm, reused
from exactsp.model.graph import EXP, LOG_SUM_EXP, MAX, Sum
from exactsp.model.numbers import Numeric

Operands = Expression | Numeric | Iterable[Expression | Numeric]


def _items(arguments: Iterable[Any]) -> list[Any]:
    items: list[Any] = []
    for argument in arguments:
        # Its keys may be numbers, and would then pass for constants.
        require(not isinstance(argument, Mapping), "a dict would give its keys; pass its .values()")
        single = isinstance(argument, (Expression, str)) or not isinstance(argument, Iterable)
        items += [argument] if single else argument
    require(items, "a maximum, minimum, log-sum-exp or softmax needs at least one option")
    return items


def _pool(operation: str, items: list[Any]) -> Expression:
    if len(items) == 1:
        return lift(items[0])
    return reused(operation, items, lambda: applied(operation, *[lift(x).expand() for x in items]))


def logsumexp(*options: Operands) -> Expression:
    """log Σ exp of the arguments, or of the items of an iterable."""
    return _pool(LOG_SUM_EXP, _items(options))


def maximum(*options: Operands) -> Expression:
    """The largest of the arguments, or of the items of an iterable."""
    return _pool(MAX, _items(options))


def minimum(*options: Operands) -> Expression:
    """The least of the arguments, or of the items of an iterable."""
    return -maximum(-lift(x) for x in _items(options))


def softmax(*scores: Operands) -> list[Expression]:
    """A probability for each of the arguments, or of the items of an iterable."""
    items = _items(scores)

    def probabilities() -> list[Expression]:
        normaliser = logsumexp(items)
        return [exp(lift(x) - normaliser) for x in items]

    return list(reused("softmax", items, probabilities))


def softplus(x: Expression | Numeric) -> Expression:
    """log(1 + exp x)."""
    return logsumexp(0, x)


def sigmoid(x: Expression | Numeric) -> Expression:
    """1 / (1 + exp −x)."""
    return exp(-softplus(-lift(x)))


def exp(x: Expression | Numeric) -> Expression:
    """e to the power x."""
    power = lift(x).expand()
    return applied(EXP, power) if power.nodes else _exp_of_affine(power)


@lru_cache(maxsize=2048)  # a sum of exps is the same for every gold
def _exp_of_affine(power: Sum) -> Expression:
    return applied(EXP, power)


def log(x: Expression | Numeric) -> Expression:
    """The natural logarithm."""
    return logarithm(lift(x))


def square(x: Expression | Numeric) -> Expression:
    """x times x."""
    return lift(x) ** 2

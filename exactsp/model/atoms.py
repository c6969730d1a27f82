"""The functions that a loss of your own is written with."""

from collections.abc import Iterable
from fractions import Fraction

from exactsp.kernel.atoms import LOG_SUM_EXP, MAXIMUM
from exactsp.kernel.base import require
from exactsp.model.expression import (
    Expression,
    Sum,
    applied,
    lift,
    logarithm,
    options_of,
    pool,
    squared,
)
from exactsp.model.numbers import Numeric

Options = Expression | Numeric | Iterable[Expression | Numeric]
EXP = "exp"


def logsumexp(*options: Options) -> Expression:
    """log Σ exp of the arguments, or of the items of an iterable."""
    return pool(LOG_SUM_EXP.name, options)


def softplus(x: Expression) -> Expression:
    """log(1 + exp x)."""
    return logsumexp(0, x)


def maximum(*options: Options) -> Expression:
    """The largest of the arguments, or of the items of an iterable."""
    return pool(MAXIMUM.name, options)


def exp(x: Expression | Numeric) -> Expression:
    """e to the power of an affine form, or of a maximum."""
    return applied(EXP, options_of(lift(x).expand(), MAXIMUM.name, EXP))


def square(x: Expression | Numeric) -> Expression:
    """The square of an affine form, or of a maximum that has a constant option of 0 or more."""
    return squared(lift(x).expand())


def log(x: Expression | Numeric) -> Expression:
    """The logarithm of a positive rational, or of a sum of exps, which is a `logsumexp`."""
    total = lift(x).expand()
    exps = all(atom.form == EXP and len(atom.options) == 1 and n > 0 for atom, n in total.atoms)
    require(
        exps and not total.scores,
        "log takes a positive number or a sum of exps, since its other uses are not convex; "
        "the log of a softmax is x - logsumexp(...)",
    )
    constant = Fraction(total.constant, total.denominator)
    require(constant > 0 or (total.atoms and not constant), "log takes a positive number")
    options = [logarithm(constant)] if constant else []
    for atom, n in total.atoms:
        scores, offset = atom.options[0]
        power = sum((a * Expression(Sum(((symbol, 1),))) for symbol, a in scores), lift(offset))
        options.append(power + logarithm(Fraction(n, total.denominator)))
    return logsumexp(options)

"""The formula that a PyTorch criterion computes for one target."""

import sys
from dataclasses import dataclass
from traceback import walk_tb
from typing import Any

import numpy as np
import torch

from exactsp.kernel.base import InputError, require
from exactsp.model.expression import Expression, lift
from exactsp.model.floats import Reading
from exactsp.model.graph import LOG_OF, Sum, Symbol, symbols_in
from exactsp.model.torch import cells, rules
from exactsp.model.torch.calling import Criterion, arguments, single, undisturbed
from exactsp.model.torch.floating import Evaluation
from exactsp.model.torch.modes import Escapes, Tracer, place
from exactsp.model.torch.signs import Signs


@dataclass(frozen=True, eq=False)
class Traced:
    value: Expression
    constants: dict[float, Reading]
    """Each float that was read, but for small integers, and what it was taken for."""
    dtype: torch.dtype
    operations: frozenset[str]


class Raised(InputError):
    """The criterion raised an error of its own."""


def trace(criterion: Criterion, logits: Any, target: torch.Tensor) -> Traced:
    """`logits` is an array of expressions and numbers. Only `verify_against` tests the result."""
    try:
        with undisturbed(criterion):
            return follow(criterion, logits, target, torch.float32)
    except Raised as error:
        if "Double" not in str(error) and "double" not in str(error):
            raise
    with undisturbed(criterion):  # its weights are in float64
        return follow(criterion, logits, target, torch.float64)


def is_masked(x: object) -> bool:
    """Whether it is the score of a value that its slot cannot take."""
    return isinstance(x, float) and x == -np.inf


def masked(logits: Any, scores: Any) -> Any:
    return np.where(np.vectorize(is_masked)(logits), -np.inf, scores)


def sums_and_symbols(logits: Any) -> tuple[list[Sum], list[Symbol]]:
    sums = [lift(0 if is_masked(x) else x).expand() for x in logits.flat]
    symbols = dict.fromkeys(symbol for x in sums for symbol in sorted(symbols_in(x)))
    return sums, [symbol for symbol in symbols if symbol[0] != LOG_OF]


def follow(criterion: Criterion, logits: Any, target: torch.Tensor, dtype: torch.dtype) -> Traced:
    """One call. Its real scores lie in (0, 1), which suits a loss of probabilities too."""
    sums, symbols = sums_and_symbols(logits)
    point = dict(
        zip(symbols, np.random.default_rng(0).uniform(0.1, 0.9, len(symbols)), strict=True)
    )
    scores = np.reshape(Evaluation(sums, point, np.zeros(())).values, logits.shape)
    leaf, real, target = arguments(masked(logits, scores), target, dtype)
    tracer = Tracer(sys._getframe(), logits.size)  # noqa: SLF001
    for x in (leaf, real, target):
        tracer.memory.adopt(x)
    entries = rules.each(lambda x: x if is_masked(x) else cells.plain(lift(x)), logits)
    tracer.memory.write(real, entries, scored=True)
    try:
        with Escapes(tracer), tracer:
            result = criterion(real, target)
    except (Exception, SystemExit) as error:
        raise tracer.refusal or raised(error) from None
    if tracer.refusal:
        raise tracer.refusal
    value = tracer.memory.read(single(result)).item()
    require(not isinstance(value, float), "its value is not finite")
    whole = Expression(Signs().without_zeros(cells.formula(value).expand()))
    return Traced(whole, tracer.memory.constants, dtype, frozenset(tracer.operations))


def raised(error: BaseException) -> Raised:
    where = place(list(walk_tb(error.__traceback__)))
    return Raised(f"it raises {type(error).__name__}{where}: {' '.join(str(error).split())}")

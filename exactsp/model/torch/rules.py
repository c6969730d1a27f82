"""What each ATen operation does to cells. A rule takes its arguments by the names in the schema.

Tensors arrive as arrays of cells, and scalars as cells. An in-place operation has the same rule.
"""

import inspect
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from exactsp.kernel.base import require
from exactsp.model.torch import cells
from exactsp.model.torch.cells import Cell

Cells = Any  # an array of them, or one
Axes = int | list[int] | None


class Rule(NamedTuple):
    function: Callable[..., Cells]
    reads: tuple[str, ...]


RULES: dict[str, Rule] = {}

# These only move entries, so the real operation is run on the entries' positions.
MOVES = {
    *("cat", "stack", "repeat", "flip", "roll", "tril", "triu", "diag_embed", "constant_pad_nd"),
    *("gather", "index", "index_select", "masked_select", "take", "embedding"),
    *("scatter", "index_put", "index_copy", "index_fill", "masked_scatter"),
}
MOVED = {"self", "tensors", "src", "source", "value", "values", "weight"}

# These are read through PyTorch's own decompositions.
FUSED = {
    *("nll_loss_forward", "nll_loss2d_forward", "multi_margin_loss", "soft_margin_loss"),
    *("binary_cross_entropy", "binary_cross_entropy_with_logits", "mse_loss"),
}

# These read only the shape of their first argument.
SHAPED = {
    *("empty_like", "zeros_like", "ones_like", "full_like", "fill", "zero", "copy"),
    *("new_empty", "new_empty_strided", "new_zeros", "new_ones", "new_full"),
}

# The signs of self − other at which each holds.
COMPARISONS = {"lt": {-1}, "le": {-1, 0}, "eq": {0}, "ne": {-1, 1}, "ge": {0, 1}, "gt": {1}}


def rule(names: str, function: Callable[..., Cells]) -> None:
    for name in names.split():
        RULES[name] = Rule(function, tuple(inspect.signature(function).parameters))


def each(function: Callable[..., Cell], *arrays: Cells) -> Cells:
    together = np.broadcast_arrays(*map(array, arrays))
    results = map(function, *(x.flat for x in together))
    return np.fromiter(results, object, together[0].size).reshape(together[0].shape)


def array(x: Cells) -> Cells:
    return x if isinstance(x, np.ndarray) else np.fromiter([x], object).reshape(())


def _entrywise(function: Callable[..., Cell]) -> Callable[..., Cells]:
    return lambda *arrays: each(function, *arrays)


add, subtract = _entrywise(cells.add), _entrywise(cells.subtract)
multiply, power = _entrywise(cells.multiply), _entrywise(cells.power)
exp, log = _entrywise(cells.exp), _entrywise(cells.log)
absolute, choose = _entrywise(cells.absolute), _entrywise(cells.choose)
larger = _entrywise(lambda *options: cells.maximum(options))
smaller = _entrywise(lambda *options: cells.minimum(options))
logaddexp = _entrywise(lambda *options: cells.logsumexp(options))
HALF = Fraction(1, 2)


def divide(a: Cells, b: Cells) -> Cells:
    return multiply(a, power(b, -1))


def negative(x: Cells) -> Cells:
    return multiply(x, -1)


def log_sigmoid(x: Cells) -> Cells:
    return negative(logaddexp(0, negative(x)))


def sigmoid(x: Cells) -> Cells:
    return exp(log_sigmoid(x))


def pooled(function: Callable[[list[Cell]], Cell], x: Cells, dim: Axes) -> Cells:
    """The axes are kept, with length 1. None of them means all."""
    listed = [dim] if isinstance(dim, int) else dim
    axes = [axis % x.ndim for axis in listed] if listed and x.ndim else list(range(x.ndim))
    shape = [1 if axis in axes else n for axis, n in enumerate(x.shape)]
    rows = np.moveaxis(x, axes, range(-len(axes), 0))
    rows = rows.reshape(int(np.prod(shape)), int(np.prod([x.shape[axis] for axis in axes])))
    return np.fromiter((function(list(row)) for row in rows), object).reshape(shape)


def _pooling(function: Callable[[list[Cell]], Cell]) -> Callable[..., Cells]:
    return lambda self, dim=None: pooled(function, self, dim)


def _running(function: Callable[[Cell, Cell], Cell]) -> Callable[..., Cells]:
    def running(self: Cells, dim: int) -> Cells:
        rows = np.atleast_1d(self)
        return np.apply_along_axis(
            lambda row: np.fromiter(accumulate(row, function), object), dim, rows
        )

    return running


def _mean(row: list[Cell], correction: Cell = 0) -> Cell:
    return cells.multiply(cells.add_up(row), cells.power(len(row) - correction, -1))


def _div(self: Cells, other: Cells, rounding_mode: str | None = None) -> Cells:
    require(rounding_mode is None, "it rounds a score")
    return divide(self, other)


def _clamp(self: Cells, min: Cells = None, max: Cells = None) -> Cells:
    raised = self if min is None else larger(self, min)
    return raised if max is None else smaller(raised, max)


def _softplus(self: Cells, beta: Cell, threshold: Cell) -> Cells:
    # From there on, log(1 + exp x) is x in float32.
    require(threshold >= 15, "below 15, its threshold makes it jump")
    return divide(logaddexp(0, multiply(self, beta)), beta)


def _log_softmax(self: Cells, dim: int) -> Cells:
    return subtract(self, pooled(cells.logsumexp, self, dim))


def _times_log(a: Cell, b: Cell) -> Cell:
    return 0 if cells.is_rational(a) and not a else cells.multiply(a, cells.log(b))


def _logit(self: Cells, eps: Cell) -> Cells:
    p = self if eps is None else _clamp(self, eps, 1 - eps)
    return subtract(log(p), log(subtract(1, p)))


def _matmul(a: Cells, b: Cells) -> Cells:
    if b.ndim == 1:
        return pooled(cells.add_up, multiply(a, b), -1)
    return pooled(cells.add_up, multiply(a[..., None], b[..., None, :, :]), -2)[..., 0, :]


def _norm(self: Cells, ord: Cell, dim: Axes) -> Cells:
    if ord == np.inf:
        return pooled(cells.maximum, absolute(self), dim)
    require(cells.is_rational(ord) and ord > 0, "its order is not positive")
    powers = power(self if ord % 2 == 0 else absolute(self), ord)
    return power(pooled(cells.add_up, powers, dim), 1 / Fraction(ord))


def _variance(self: Cells, dim: Axes, correction: Cell) -> Cells:
    squares = power(subtract(self, pooled(_mean, self, dim)), 2)
    return pooled(lambda row: _mean(row, 1 if correction is None else correction), squares, dim)


def _reduced(losses: Cells, reduction: int) -> Cells:
    return pooled((_mean, cells.add_up)[reduction - 1], losses, None) if reduction else losses


def _huber(self: Cells, target: Cells, reduction: int, delta: Cell) -> Cells:
    error = subtract(self, target)
    excess = larger(0, subtract(error, delta), subtract(-delta, error))
    return _reduced(multiply(subtract(power(error, 2), power(excess, 2)), HALF), reduction)


def _smooth_l1(self: Cells, target: Cells, reduction: int, beta: Cell) -> Cells:
    if not beta:
        return _reduced(absolute(subtract(self, target)), reduction)
    return divide(_huber(self, target, reduction, beta), beta)


def _multilabel_margin(self: Cells, target: Cells, reduction: int) -> Cells:
    """PyTorch's decomposition also counts the entries after the first −1."""
    losses = []
    for scores, listed in zip(np.atleast_2d(self), np.atleast_2d(target), strict=True):
        require(all(map(cells.is_rational, listed)), "its target depends on a score")
        labels = list(listed[: [*listed, -1].index(-1)])
        margins = subtract(scores[labels][:, None], np.delete(scores, labels))
        hinges = larger(0, subtract(1, margins))
        losses.append(cells.multiply(cells.add_up(hinges.flat), Fraction(1, len(scores))))
    return _reduced(np.fromiter(losses, object), reduction)


def _scatter_add(self: Cells, dim: int, index: Cells, src: Cells) -> Cells:
    require(all(map(cells.is_rational, index.flat)), "its index depends on a score")
    sums = self.copy()
    for source in np.ndindex(index.shape):
        place = list(source)
        place[dim] = index[source]
        sums[tuple(place)] = cells.add(sums[tuple(place)], src[source])
    return sums


def _index_add(self: Cells, dim: int, index: Cells, source: Cells, alpha: Cell) -> Cells:
    along = index.reshape([-1 if axis == dim % self.ndim else 1 for axis in range(self.ndim)])
    return _scatter_add(self, dim, np.broadcast_to(along, source.shape), multiply(source, alpha))


rule("clone _to_copy", lambda self: self)
rule("copy", lambda src: src)
rule("fill", lambda value: value)
rule("full full_like new_full", lambda fill_value: fill_value)
rule("scalar_tensor", lambda s: s)
rule("where", lambda condition, self, other: choose(condition, self, other))
rule("masked_fill", lambda self, mask, value: choose(mask, value, self))
rule("logical_not bitwise_not", lambda self: choose(self, 0, 1))
rule("logical_and bitwise_and", lambda self, other: choose(self, choose(other, 1, 0), 0))
rule("logical_or bitwise_or", lambda self, other: choose(self, 1, choose(other, 1, 0)))

rule("any", _pooling(lambda row: reduce(lambda a, b: cells.choose(b, 1, a), row, 0)))
rule("all", _pooling(lambda row: reduce(lambda a, b: cells.choose(b, a, 0), row, 1)))

rule("add", lambda self, other, alpha: add(self, multiply(other, alpha)))
rule("sub", lambda self, other, alpha: subtract(self, multiply(other, alpha)))
rule("rsub", lambda self, other, alpha: subtract(other, multiply(self, alpha)))
rule("mul", lambda self, other: multiply(self, other))
rule("div", _div)
rule("neg", lambda self: negative(self))
rule("reciprocal", lambda self: power(self, -1))
rule("pow", lambda self, exponent: power(self, exponent))
rule("sqrt", lambda self: power(self, HALF))
rule("rsqrt", lambda self: power(self, -HALF))
rule("lerp", lambda self, end, weight: add(self, multiply(weight, subtract(end, self))))
rule(
    "addcmul",
    lambda self, tensor1, tensor2, value: add(self, multiply(multiply(tensor1, tensor2), value)),
)
rule(
    "addcdiv",
    lambda self, tensor1, tensor2, value: add(self, multiply(divide(tensor1, tensor2), value)),
)

rule("exp", lambda self: exp(self))
rule("expm1", lambda self: subtract(exp(self), 1))
rule("log", lambda self: log(self))
rule("log1p", lambda self: log(add(1, self)))
rule("log2", lambda self: divide(log(self), log(2)))
rule("log10", lambda self: divide(log(self), log(10)))
rule("xlogy", lambda self, other: each(_times_log, self, other))
rule("logit", _logit)
rule("logaddexp", lambda self, other: logaddexp(self, other))
rule("softplus", _softplus)
rule("sigmoid", lambda self: sigmoid(self))
rule("log_sigmoid_forward", lambda self: log_sigmoid(self))
rule("silu", lambda self: multiply(self, sigmoid(self)))
rule("tanh", lambda self: subtract(multiply(sigmoid(multiply(self, 2)), 2), 1))
rule("cosh", lambda self: multiply(add(exp(self), exp(negative(self))), HALF))
rule("sinh", lambda self: multiply(subtract(exp(self), exp(negative(self))), HALF))
rule("_log_softmax", _log_softmax)
rule("_softmax", lambda self, dim: exp(_log_softmax(self, dim)))

rule("abs", lambda self: absolute(self))
rule("relu", lambda self: larger(0, self))
rule("maximum fmax", lambda self, other: larger(self, other))
rule("minimum fmin", lambda self, other: smaller(self, other))
rule("clamp clamp_min clamp_max", _clamp)
rule("hardtanh", lambda self, min_val, max_val: _clamp(self, min_val, max_val))
rule(
    "leaky_relu",
    lambda self, negative_slope: add(
        multiply(self, negative_slope), multiply(larger(0, self), subtract(1, negative_slope))
    ),
)

rule("sum", _pooling(cells.add_up))
rule("mean", _pooling(_mean))
rule("prod", _pooling(lambda row: reduce(cells.multiply, row, 1)))
rule("max amax", _pooling(cells.maximum))
rule("min amin", _pooling(cells.minimum))
rule("logsumexp", _pooling(cells.logsumexp))
rule("trace", lambda self: cells.add_up(self.diagonal()))
rule("var", _variance)
rule("std", lambda self, dim, correction: power(_variance(self, dim, correction), HALF))
rule("linalg_vector_norm", _norm)
rule("cumsum", _running(cells.add))
rule("cumprod", _running(cells.multiply))
rule("logcumsumexp", _running(lambda *options: cells.logsumexp(options)))
rule("dot", lambda self, tensor: _matmul(self, tensor))
rule("mv", lambda self, vec: _matmul(self, vec))
rule("mm bmm", lambda self, mat2: _matmul(self, mat2))
rule(
    "addmm",
    lambda self, mat1, mat2, beta, alpha: add(
        multiply(self, beta), multiply(_matmul(mat1, mat2), alpha)
    ),
)
rule("scatter_add", _scatter_add)
rule("index_add", _index_add)

rule("huber_loss", _huber)
rule("smooth_l1_loss", _smooth_l1)
rule("multilabel_margin_loss_forward", _multilabel_margin)

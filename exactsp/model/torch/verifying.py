"""Testing a traced formula against the real call, in value and in gradient."""

from typing import Any

import numpy as np
import torch

from exactsp.kernel.base import InputError, require
from exactsp.model import rounding
from exactsp.model.torch.calling import Criterion, differentiated, undisturbed
from exactsp.model.torch.floating import Evaluation, Floats
from exactsp.model.torch.tracing import Traced, follow, masked, raised, sums_and_symbols, trace

# The scores of each point are uniform within its size.
SIZES = np.array([0.1, 1, 1, 2, 3, 3, 6, 12, 12, 40])
MODERATE = 3  # up to here, no overflow excuses a value that is not finite
BCE_SIZE = 12  # past it, the backward of binary_cross_entropy divides by its floor of 1e-12
EPSILON = 2.0**-23
RANGE = 1e19  # a product of two larger numbers overflows in float32
SHAKES = 8  # evaluations with random rounding errors, whose spread shows what float32 can do
MARGIN = 32  # the tolerance, in units of that spread


def verify_against(criterion: Criterion, logits: Any, target: torch.Tensor, traced: Traced) -> None:
    """Raises `InputError` unless the criterion keeps no state, and trains on that formula."""
    if (trial := rounding.current_trial()) and trial.direction:  # it has moved the rounded floats
        with rounding.trial(logarithms=trial.logarithms):
            verify_against(criterion, logits, target, trace(criterion, logits, target))
        return
    sums, symbols = sums_and_symbols(logits)
    draws = np.random.default_rng(1).uniform(-1, 1, (len(symbols), len(SIZES), 1))
    draws = (draws * SIZES[:, None]).astype(np.float32).astype(float)
    point = dict(zip(symbols, draws, strict=True))
    exact = np.zeros((len(SIZES), 1))
    inputs = Evaluation(sums, point, exact)
    scores = np.reshape(inputs.values, (logits.size, -1)).T.reshape(-1, *logits.shape)
    scores = masked(logits, scores)
    with undisturbed(criterion) as attributes:
        _call(criterion, scores[0], target, traced.dtype)
        before = attributes.numbers()
        calls = [_call(criterion, scores[0], target, traced.dtype)]
        for key, now in attributes.numbers().items():
            require(before.get(key, now) == now, f"it keeps state between calls, in `{key[1]}`")
        calls += [_call(criterion, x, target, traced.dtype) for x in scores[1:]]
        again = follow(criterion, logits, target, traced.dtype)
    with np.errstate(all="ignore"):
        formula = Evaluation([traced.value.expand()], point, exact + ([0] + [EPSILON] * SHAKES))
        (second,) = Evaluation([again.value.expand()], point, exact).values
        require(
            np.allclose(second, formula.values[0][:, :1], 1e-9, 1e-12, equal_nan=True),
            "it keeps state between calls: a second call gives another formula",
        )
        values = np.array([value for value, _ in calls])
        slopes = inputs.gradient(np.array([slope for _, slope in calls]).T[..., None])[..., 0]
        reach = BCE_SIZE if "binary_cross_entropy" in traced.operations else np.inf
        _compare(scores, values, slopes, formula, reach)


def _call(
    criterion: Criterion, scores: Floats, target: torch.Tensor, dtype: torch.dtype
) -> tuple[float, Floats]:
    try:
        return differentiated(criterion, scores, target, dtype)
    except (Exception, SystemExit) as error:
        raise InputError(f"at the scores {_spelled(scores)}, {raised(error)}") from None


def _spread(shaken: Floats) -> Floats:
    """Not finite where float32 may lose everything, as in log(1 − sigmoid(20))."""
    return MARGIN * abs(shaken - shaken[..., :1]).max(axis=-1)


def _compare(
    scores: Floats, values: Floats, slopes: Floats, formula: Evaluation, reach: float
) -> None:
    own_values, own_slopes = formula.values[0], formula.gradient([1])
    steepest = abs(np.nan_to_num(own_slopes[..., 0])).max(axis=0, initial=0)
    # Terms that cancel in the formula are still rounded in the real call.
    floor = MARGIN * EPSILON * (steepest + (steepest[SIZES <= 1].max() or 1))
    value_errors = _spread(own_values) + floor * (1 + SIZES)
    slope_errors = _spread(own_slopes) + floor * (1 + SIZES)
    tested = (SIZES <= MODERATE) | formula.stays_within(RANGE)[:, 0]
    points = [(i, size) for i, size in enumerate(SIZES) if tested[i]]
    for i, size in points:
        if not np.isfinite(values[i]):
            require(
                size > MODERATE, f"its value is {values[i]} at the scores {_spelled(scores[i])}"
            )
        elif abs(values[i] - own_values[i, 0]) > value_errors[i] or (
            size <= 1 and not np.isfinite(own_values[i, 0])
        ):
            raise InputError(
                f"at the scores {_spelled(scores[i])} its value is {values[i]:.7g}, but the "
                f"formula that was read gives {own_values[i, 0]:.7g}; it may keep state between "
                "calls, or compute outside PyTorch"
            )
    for i, size in points:
        real, own = slopes[:, i], own_slopes[:, i, 0]
        is_finite = np.isfinite(real) & np.isfinite(values[i])
        wrong = np.where(is_finite, abs(real - own) > slope_errors[:, i], size <= 1)
        if size <= reach and wrong.any():
            raise InputError(
                "training does not follow the gradient of its value: at the scores "
                f"{_spelled(scores[i])}, backward gives {real[wrong][0]:.5g} for a derivative that "
                f"is {own[wrong][0]:.5g}; look for detach, no_grad, a hook or a custom backward"
            )


def _spelled(scores: Floats) -> str:
    shown = [f"{x:.3g}" for x in scores.flat[:6]] + ["..."] * (scores.size > 6)
    return f"({', '.join(shown)})"

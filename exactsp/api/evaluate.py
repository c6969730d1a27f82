"""A loss in floats: its value, and a test against any callable."""

from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from exactsp.api.setting import AnyLoss, resolve_target
from exactsp.api.space import Space
from exactsp.api.target import AnyTarget
from exactsp.kernel.base import InputError, quote, require
from exactsp.kernel.losses import LOSSES, BuiltIn
from exactsp.kernel.spaces import Structure
from exactsp.model.criterion import is_module
from exactsp.model.graph import FREE, Symbol
from exactsp.model.loss import Loss, as_loss
from exactsp.model.names import name_of
from exactsp.model.rounding import as_written
from exactsp.model.scores import free_symbol
from exactsp.notation import parts_of
from exactsp.numeric.comparison import Comparison, comparison, finite, gives_formulas
from exactsp.numeric.losses import ByFormula, ByGraph, Stated
from exactsp.read.structures import structure


@as_written()
def evaluate(
    space: Space,
    loss: AnyLoss,
    scores: Any,
    gold: Any,
    *,
    free: Mapping[Any, float] | None = None,
    target: AnyTarget | None = None,
) -> float:
    """The loss for one gold structure, in floating point; infinite outside `subject_to`.

    `scores` is an array of slots by values, or a dict by part, where a part left out scores 0.
    `free` gives each `w.free` unknown by its key. `hinge` and `w.cost` read `target`.
    With `noise`, `gold` is the label that is seen, and nothing is averaged.
    """
    stated = _stated(space, loss, target)
    y = _gold(stated, gold)
    point = _point(stated, scores)
    require(free is None or isinstance(free, Mapping), "free must be a dict from keys to numbers")
    for key, x in (free or {}).items():
        symbol = free_symbol(key if isinstance(key, tuple) else (key,))
        point[symbol] = finite(x, stated.unknowns.spell(symbol))
    if missing := stated.free(y) - set(point):
        raise InputError(
            f"{stated.unknowns.spell(min(missing))} has no value; give it by its key, "
            'as in free={0: 0.5, ("label", 2): -1.0}'
        )
    return stated.value(point, y)


@as_written()
def compare(
    space: Space,
    loss: AnyLoss,
    other: AnyLoss | Callable[[Any, Any], Any] | None = None,
    *,
    function: Callable[[Any, Any], Any] | None = None,
    target: AnyTarget | None = None,
    trials: int = 20,
    seed: int = 0,
    tolerance: float = 1e-5,
) -> Comparison:
    """Test, on random scores, that `other` is `loss` plus a constant for each gold structure.

    `other` is a loss, or a `function(w, y)` in floats. There `w` reads like `Scores`, and `w.array`
    and `w.columns(y)` serve array code.
    """
    require(other is None or function is None, "give compare other or function, not both")
    other = function if other is None else other
    if not (callable(other) or isinstance(other, str)):
        raise InputError("compare needs a loss, or a function of w and y, to compare the loss with")
    require(isinstance(trials, Integral) and trials > 0, "trials must be a positive integer")
    require(isinstance(seed, Integral), "seed must be an integer")
    require(finite(tolerance, "tolerance") >= 0, "tolerance must not be negative")
    stated = _stated(space, loss, target)
    if isinstance(other, str | Loss) or is_module(other) or gives_formulas(stated, other):
        return comparison(stated, _stated(space, other, target), trials, int(seed), tolerance)
    return comparison(stated, other, trials, int(seed), tolerance)


def _stated(space: Space, loss: AnyLoss, target: AnyTarget | None) -> Stated:
    require(
        isinstance(space, Space), 'the first argument is a space, as in exactsp.space("bio", 3)'
    )
    if callable(loss):
        return ByGraph(as_loss(loss), resolve_target(space.kernel, target, None))
    formulas = {name: known for name, known in LOSSES.items() if isinstance(known, BuiltIn)}
    chosen = formulas[name_of(loss, "loss", formulas)]
    return ByFormula(chosen, resolve_target(space.kernel, target, None))


def _gold(stated: Stated, gold: Any) -> Structure:
    if not isinstance(gold, Mapping):
        return structure(stated.space, gold)
    slots = stated.unknowns.slots
    require(set(gold) == set(slots), f"the gold structure needs a value for each slot of {slots}")
    y = tuple(stated.unknowns.part(slot, gold[slot])[1] for slot in slots)
    return stated.space.parse(stated.space.spell(y))


def _point(stated: Stated, scores: Any) -> dict[Symbol, float]:
    space = stated.space
    point: dict[Symbol, float] = dict.fromkeys(parts_of(space), 0.0)
    if isinstance(scores, Mapping):
        for key, x in scores.items():
            point[_symbol(stated, key)] = finite(x, f"the score of {key!r}")
        return point
    shape = (space.slots, len(space.names))
    wanted = f"scores must be a dict by part, or an array of {shape[0]} slots by {shape[1]} values"
    try:
        array = np.atleast_2d(np.array(scores.tolist() if hasattr(scores, "tolist") else scores))
    except ValueError:
        raise InputError(wanted) from None
    require(array.shape == shape, wanted)
    return {part: finite(array[part], f"the score of {space.part_name(part)}") for part in point}


def _symbol(stated: Stated, key: Any) -> Symbol:
    if isinstance(key, tuple) and len(key) == 2:
        return stated.unknowns.part(*key)
    require(isinstance(key, str), f'a part is (slot, value) or "slot=value", not {quote(key)}')
    is_free = key.startswith("[") and key.endswith("]")  # as `derive` and a mismatch name it
    return (FREE, key) if is_free else stated.space.part(key)

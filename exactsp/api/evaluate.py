"""Is this the loss that I train with? Its value in floats, and a test against any callable."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from exactsp.api.numeric import FloatScores, Point, Stated, free_symbol, state
from exactsp.api.setting import AnyLoss
from exactsp.api.space import Space
from exactsp.api.target import AnyTarget
from exactsp.kernel.base import InputError, quote, require
from exactsp.kernel.spaces import Structure
from exactsp.model import calls
from exactsp.model.expression import FREE, Expression, Symbol
from exactsp.model.rounding import as_written
from exactsp.model.scores import spelled_free
from exactsp.notation import parts_of
from exactsp.read.structures import structure

SCALES = (1.0, 0.3, 3.0)  # standard deviations of the random scores, in turn
MAX_GOLDS = 50
NOT_A_PROOF = "This is a test, not a proof."


@dataclass(frozen=True)
class Mismatch:
    """Scores and a gold structure where the two losses differ."""

    scores: dict[str, float]
    gold: str
    stated: float
    yours: float
    constant: float
    """yours − stated for this gold structure, at the scores tried first."""


@dataclass(frozen=True, repr=False)
class Comparison:
    """The result of a test on random scores. It is true if the losses agreed."""

    summary: str
    mismatch: Mismatch | None = None

    @property
    def agrees(self) -> bool:
        return self.mismatch is None

    def __bool__(self) -> bool:
        return self.agrees

    def __repr__(self) -> str:
        return self.summary


class Sample(NamedTuple):
    point: Point
    gold: Structure
    stated: float
    yours: float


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
    `free` gives each `w.free` unknown by its key. Only `hinge` reads `target`.
    """
    stated = _stated(space, loss, target)
    y = _gold(stated, gold)
    point = _point(stated, scores)
    require(free is None or isinstance(free, Mapping), "free must be a dict from keys to numbers")
    for key, x in (free or {}).items():
        symbol = free_symbol(stated.unknowns, key if isinstance(key, tuple) else (key,))
        point[symbol] = _finite(x, spelled_free(symbol))
    if missing := stated.free(y) - set(point):
        raise InputError(
            f"{spelled_free(min(missing))} has no value; give it by its key, "
            'as in free={0: 0.5, ("label", 2): -1.0}'
        )
    return stated.value(point, y)


@as_written()
def compare(
    space: Space,
    loss: AnyLoss,
    function: Callable[[Any, Any], Any],
    *,
    target: AnyTarget | None = None,
    trials: int = 20,
    seed: int = 0,
    tolerance: float = 1e-5,
) -> Comparison:
    """Test, on random scores, that `function(w, y)` is `loss` plus a constant for each y.

    `w` reads like `Scores` and gives floats; `w.array` and `w.columns(y)` serve array code.
    """
    require(callable(function), "compare needs a function of w and y to compare the loss with")
    require(isinstance(trials, Integral) and trials > 0, "trials must be a positive integer")
    require(isinstance(seed, Integral), "seed must be an integer")
    require(_finite(tolerance, "tolerance") >= 0, "tolerance must not be negative")
    stated = _stated(space, loss, target)
    generator = random.Random(int(seed))
    golds = list(stated.structures)
    if len(golds) > MAX_GOLDS:
        golds = sorted(generator.sample(golds, MAX_GOLDS))
    free = sorted({symbol for y in golds for symbol in stated.free(y)})
    symbols: list[Symbol] = [*parts_of(stated.space), *free]

    # The constants are measured at zero scores, or near them if those are not allowed.
    points = [stated.feasible(dict.fromkeys(symbols, 0.0))]
    for trial in range(trials):
        scale = SCALES[trial % len(SCALES)]
        points.append(stated.feasible({x: generator.gauss(0, scale) for x in symbols}))

    unread = set(free)
    pairs = []
    for y in golds:
        samples = []
        for point in points:
            ours = stated.value(point, y)
            require(math.isfinite(ours), "the stated loss overflows a float at random scores")
            w = FloatScores(stated.space, stated.unknowns, point)
            samples.append(Sample(point, y, ours, _yours(stated, function, w, y)))
            unread -= w.read
        pairs += [(samples[0], sample) for sample in samples[1:]]

    for base, sample in pairs:
        if not _agree(base, sample, 1, tolerance):
            return _failure(stated, base, sample, _hint(pairs, unread, tolerance))
    which = "all" if len(golds) == len(stated.structures) else "a sample of"
    return Comparison(
        f"Your function agrees with {stated.name}, up to a constant for each gold structure,\n"
        f"on {trials} random sets of scores and {which} {len(golds)} gold structures.\n"
        + NOT_A_PROOF
    )


def _stated(space: Space, loss: AnyLoss, target: AnyTarget | None) -> Stated:
    require(
        isinstance(space, Space), 'the first argument is a space, as in exactsp.space("bio", 3)'
    )
    return state(space.kernel, loss, target)


def _gold(stated: Stated, gold: Any) -> Structure:
    if not isinstance(gold, Mapping):
        return structure(stated.space, gold)
    slots = stated.unknowns.slots
    require(set(gold) == set(slots), f"the gold structure needs a value for each slot of {slots}")
    y = tuple(stated.unknowns.part(slot, gold[slot])[1] for slot in slots)
    return stated.space.parse(stated.space.spell(y))


def _finite(x: Any, what: str) -> float:
    """A number, or an array or tensor that holds one."""
    try:
        single = x.item() if hasattr(x, "item") else x
        number = math.nan if isinstance(single, str | bytes | Expression) else float(single)
    except (TypeError, ValueError, RuntimeError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        shown = str(x) if isinstance(x, Real) else f"of type {type(x).__name__}"
        raise InputError(f"{what} must be one finite number, and is {shown}")
    return number


def _point(stated: Stated, scores: Any) -> dict[Symbol, float]:
    space = stated.space
    point: dict[Symbol, float] = dict.fromkeys(parts_of(space), 0.0)
    if isinstance(scores, Mapping):
        for key, x in scores.items():
            point[_symbol(stated, key)] = _finite(x, f"the score of {key!r}")
        return point
    shape = (space.slots, len(space.names))
    wanted = f"scores must be a dict by part, or an array of {shape[0]} slots by {shape[1]} values"
    try:
        array = np.atleast_2d(np.array(scores.tolist() if hasattr(scores, "tolist") else scores))
    except ValueError:
        raise InputError(wanted) from None
    require(array.shape == shape, wanted)
    return {part: _finite(array[part], f"the score of {space.part_name(part)}") for part in point}


def _symbol(stated: Stated, key: Any) -> Symbol:
    if isinstance(key, tuple) and len(key) == 2:
        return stated.unknowns.part(*key)
    require(isinstance(key, str), f'a part is (slot, value) or "slot=value", not {quote(key)}')
    is_free = key.startswith("[") and key.endswith("]")  # as `derive` and a mismatch name it
    return (FREE, key) if is_free else stated.space.part(key)


def _yours(stated: Stated, function: Callable[..., Any], w: FloatScores, y: Structure) -> float:
    gold = quote(stated.space.spell(y))
    result = calls.call(f"for the gold {gold} your function", function, w, stated.assignment(y))
    return _finite(result, f"what your function returns for the gold {gold}")


def _agree(base: Sample, sample: Sample, factor: float, tolerance: float) -> bool:
    error = sample.yours - base.yours - factor * (sample.stated - base.stated)
    size = max(abs(x.yours) + factor * abs(x.stated) for x in (base, sample))
    return abs(error) <= tolerance * (min(1, factor) + size)


def _hint(pairs: Sequence[tuple[Sample, Sample]], unread: set[Symbol], tolerance: float) -> str:
    """The likely cause of a mismatch, if there is one."""
    base, sample = max(pairs, key=lambda pair: abs(pair[1].stated - pair[0].stated))
    if len(pairs) > 1 and sample.stated != base.stated:
        factor = (sample.yours - base.yours) / (sample.stated - base.stated)
        if factor > 0 and all(_agree(*pair, factor, tolerance) for pair in pairs):
            return (
                f"Yours seems to be {factor:.6g} times the stated loss. "
                "A positive factor changes no verdict.\n"
            )
    if unread:
        return (
            f"Your function never reads {spelled_free(min(unread))}; "
            "auxiliary unknowns are drawn at random, not minimised out.\n"
        )
    return ""


def _failure(stated: Stated, base: Sample, sample: Sample, hint: str) -> Comparison:
    scores = {
        symbol[1] if symbol[0] == FREE else stated.space.part_name(symbol): x
        for symbol, x in sample.point.items()
    }
    gold, constant = stated.space.spell(sample.gold), base.yours - base.stated
    listed = ", ".join(f"{name}: {x:.6g}" for name, x in scores.items())
    return Comparison(
        f"Your function differs from {stated.name} by more than a constant.\n"
        f"gold    {gold}\n"
        f"scores  {listed}\n"
        f"stated  {sample.stated:.7g}\n"
        f"yours   {sample.yours:.7g}, where {sample.stated + constant:.7g} would agree\n"
        f"{hint}{NOT_A_PROOF}",
        Mismatch(scores, gold, sample.stated, sample.yours, constant),
    )

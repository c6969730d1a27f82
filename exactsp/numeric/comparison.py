"""Is this the loss that I train with? A test of a stated loss against any callable."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from exactsp.kernel.base import InputError, quote, require
from exactsp.kernel.spaces import Structure
from exactsp.model import calls
from exactsp.model.expression import Expression
from exactsp.model.graph import FREE, Symbol
from exactsp.model.scores import Labelling, Scores, Unknowns, free_symbol
from exactsp.notation import parts_of
from exactsp.numeric.losses import Point, Stated, table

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


class FloatScores(Scores):
    """What `compare` hands to a function: each score is its value at a point."""

    def __init__(self, unknowns: Unknowns, point: Point) -> None:
        super().__init__(unknowns)
        self._point = point
        self.read: set[Symbol] = set()  # the free unknowns that were asked for

    def __getitem__(self, key: tuple[Any, Any]) -> Any:
        pair = isinstance(key, tuple) and len(key) == 2
        require(pair, "w takes a slot and a value; for an array, use w.array")
        return self._point[self._unknowns.part(*key)]

    def free(self, *key: str | int) -> Any:
        symbol = free_symbol(key)
        require(symbol in self._point, f"the stated loss has no {self._unknowns.spell(symbol)}")
        self.read.add(symbol)
        return self._point[symbol]

    def score(self, y: Labelling) -> Any:
        return sum(self._point[part] for part, _ in super().score(y).expand().scores)

    def cost(self, y: Labelling, z: Any) -> Any:
        return float(super().cost(y, z))

    def softmax(self, slot: Any) -> dict[Any, Any]:
        scores = {value: self[slot, value] for value in self.values(slot)}
        normaliser = np.logaddexp.reduce(list(scores.values()))
        return {value: math.exp(x - normaliser) for value, x in scores.items()}

    @cached_property
    def array(self) -> Any:
        """A row for each slot and a column for each value; −∞ where a slot cannot take it."""
        return table(self._unknowns.space, self._point)

    def columns(self, y: Labelling) -> list[int]:
        """For each slot, the column of its value in y."""
        return [self._unknowns.part(slot, y[slot])[1] for slot in self._unknowns.slots]


def comparison(
    stated: Stated, function: Callable[..., Any], trials: int, seed: int, tolerance: float
) -> Comparison:
    generator = random.Random(seed)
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
            w = FloatScores(stated.unknowns, point)
            samples.append(Sample(point, y, ours, _yours(stated, function, w, y)))
            unread -= w.read
        pairs += [(samples[0], sample) for sample in samples[1:]]

    for base, sample in pairs:
        if not _agree(base, sample, 1, tolerance):
            return _failure(stated, base, sample, _hint(stated, pairs, unread, tolerance))
    which = "all" if len(golds) == len(stated.structures) else "a sample of"
    return Comparison(
        f"Your function agrees with {stated.name}, up to a constant for each gold structure,\n"
        f"on {trials} random sets of scores and {which} {len(golds)} gold structures.\n"
        + NOT_A_PROOF
    )


def finite(x: Any, what: str) -> float:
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


def _yours(stated: Stated, function: Callable[..., Any], w: FloatScores, y: Structure) -> float:
    gold = quote(stated.space.spell(y))
    result = calls.call(
        f"for the gold {gold} your function", function, w, stated.unknowns.assignment(y)
    )
    return finite(result, f"what your function returns for the gold {gold}")


def _agree(base: Sample, sample: Sample, factor: float, tolerance: float) -> bool:
    error = sample.yours - base.yours - factor * (sample.stated - base.stated)
    size = max(abs(x.yours) + factor * abs(x.stated) for x in (base, sample))
    return abs(error) <= tolerance * (min(1, factor) + size)


def _hint(
    stated: Stated, pairs: Sequence[tuple[Sample, Sample]], unread: set[Symbol], tolerance: float
) -> str:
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
            f"Your function never reads {stated.unknowns.spell(min(unread))}; "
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

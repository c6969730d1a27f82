"""Is this the loss that I train with? A test of a stated loss against another, or any callable."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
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
DIGITS, MAX_LISTED = 7, 10
Other = Stated | Callable[..., Any]


@dataclass(frozen=True)
class Mismatch:
    """Scores and a gold structure where the two losses differ."""

    scores: dict[str, float]
    gold: str
    stated: float
    yours: float
    constant: float
    """yours − stated for this gold structure, at the other scores of the pair that fails."""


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


def gives_formulas(stated: Stated, function: Callable[..., Any]) -> bool:
    """Whether it is written with exactsp's functions, which give an `Expression` even of floats."""
    y = stated.structures[0]
    point = dict.fromkeys([*parts_of(stated.space), *stated.free(y)], 0.5)
    try:
        return isinstance(
            _called(stated, function, FloatScores(stated.unknowns, point), y), Expression
        )
    except InputError:  # if it fails at the scores of the test too, that says why
        return False


def comparison(
    stated: Stated, other: Other, trials: int, seed: int, tolerance: float
) -> Comparison:
    generator = random.Random(seed)
    golds = list(stated.structures)
    if len(golds) > MAX_GOLDS:
        golds = sorted(generator.sample(golds, MAX_GOLDS))
    losses = [stated, other] if isinstance(other, Stated) else [stated]
    free = sorted({symbol for loss in losses for y in golds for symbol in loss.free(y)})
    whose = f"The loss {other.name}" if isinstance(other, Stated) else "Your function"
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
            yours, read = _yours(stated, other, point, y)
            samples.append(Sample(point, y, ours, yours))
            unread -= read
        pairs += [(samples[0], sample) for sample in samples[1:]]

    if failures := [pair for pair in pairs if not _agree(*pair, 1, tolerance)]:
        # The two may be equal at the random scores, and part only where the constant was measured.
        failures += [(sample, base) for base, sample in failures]
        base, sample = next((x for x in failures if _differ(x[1], tolerance)), failures[0])
        return _failure(stated, whose, base, sample, _hint(stated, pairs, unread, tolerance))
    which = "all" if len(golds) == len(stated.structures) else "a sample of"
    return Comparison(
        f"{whose} agrees with {stated.name}, up to a constant for each gold structure,\n"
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


def _called(stated: Stated, function: Callable[..., Any], w: FloatScores, y: Structure) -> object:
    where = f"for the gold {quote(stated.space.spell(y))} your function"
    return calls.call(where, function, w, stated.unknowns.assignment(y))


def _yours(stated: Stated, other: Other, point: Point, y: Structure) -> tuple[float, set[Symbol]]:
    """Its value, and the free unknowns that it read."""
    gold = quote(stated.space.spell(y))
    if isinstance(other, Stated):
        value = other.value(point, y)
        cause = "it overflows, or its subject_to rules out scores that the first loss allows"
        require(math.isfinite(value), f"{other.name} is infinite for the gold {gold}: {cause}")
        return value, other.free(y)
    w = FloatScores(stated.unknowns, point)
    result = _called(stated, other, w, y)
    return finite(result, f"what your function returns for the gold {gold}"), w.read


def _differ(sample: Sample, tolerance: float) -> bool:
    return not math.isclose(sample.yours, sample.stated, rel_tol=tolerance, abs_tol=tolerance)


def _agree(base: Sample, sample: Sample, factor: float, tolerance: float) -> bool:
    error = sample.yours - base.yours - factor * (sample.stated - base.stated)
    size = max(abs(x.yours) + factor * abs(x.stated) for x in (base, sample))
    return abs(error) <= tolerance * (min(1, factor) + size)


def _factor(pairs: Sequence[tuple[Sample, Sample]], tolerance: float) -> float | None:
    """The positive multiple of the stated loss that yours seems to be."""
    base, sample = max(pairs, key=lambda pair: abs(pair[1].stated - pair[0].stated))
    if len(pairs) < 2 or sample.stated == base.stated:
        return None
    factor = (sample.yours - base.yours) / (sample.stated - base.stated)
    return factor if factor > 0 and all(_agree(*x, factor, tolerance) for x in pairs) else None


def _hint(
    stated: Stated, pairs: Sequence[tuple[Sample, Sample]], unread: set[Symbol], tolerance: float
) -> str:
    """The likely cause of a mismatch, if there is one."""
    if factor := _factor(pairs, tolerance):
        return (
            f"Yours seems to be {factor:.6g} times the stated loss. "
            "A positive factor changes no verdict.\n"
        )
    groups = {y: list(group) for y, group in groupby(pairs, key=lambda pair: pair[0].gold)}
    factors = {y: _factor(group, tolerance) for y, group in groups.items()}
    if all(factors.values()):
        weights = [f"{x:.6g} for [{stated.space.spell(y)}]" for y, x in factors.items()]
        listed = ", ".join(weights[:MAX_LISTED]) + ", ..." * (len(weights) > MAX_LISTED)
        return f"Yours seems to weight the stated loss by {listed}. That can change a verdict.\n"
    if unread:
        return (
            f"Your function never reads {stated.unknowns.spell(min(unread))}; "
            "auxiliary unknowns are drawn at random, not minimised out.\n"
        )
    return ""


def _failure(stated: Stated, whose: str, base: Sample, sample: Sample, hint: str) -> Comparison:
    scores = {
        symbol[1] if symbol[0] == FREE else stated.space.part_name(symbol): x
        for symbol, x in sample.point.items()
    }
    gold, constant = stated.space.spell(sample.gold), base.yours - base.stated
    listed = ", ".join(f"{name}: {x:.6g}" for name, x in scores.items())
    values = sample.stated, sample.yours, sample.stated + constant
    for digits in range(DIGITS, 18):  # enough to tell yours from both
        ours, yours, agreeing = (f"{x:.{digits}g}" for x in values)
        if yours not in (ours, agreeing):
            break
    return Comparison(
        f"{whose} differs from {stated.name} by more than a constant.\n"
        f"gold    {gold}\n"
        f"scores  {listed}\n"
        f"stated  {ours}\n"
        f"yours   {yours}, where {agreeing} would agree\n"
        f"{hint}{NOT_A_PROOF}",
        Mismatch(scores, gold, sample.stated, sample.yours, constant),
    )

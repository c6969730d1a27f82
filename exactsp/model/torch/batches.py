"""The loss of one example, from a criterion on batches.

A batch's loss must be Σ l(row) or Σ l(row) / Σ d(gold), where a plain mean has d = 1. In the limit
of large batches the divisor depends only on the distribution, so training minimises the risk of l.
One row gives f = l / d. Two rows give a · f + b · f', and then a : b is d : d'.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from exactsp import families
from exactsp.kernel.base import InputError, require
from exactsp.kernel.formulas.expanding import multiplied_out
from exactsp.kernel.formulas.formula import Formula
from exactsp.kernel.spaces import Space, Structure
from exactsp.model import rounding
from exactsp.model.expression import Expression
from exactsp.model.floats import Reading
from exactsp.model.general import Builder
from exactsp.model.scores import MAX_STRUCTURES
from exactsp.model.torch.rows import Rows, one_thread
from exactsp.model.torch.tracing import Traced
from exactsp.notation import brief

FEW = 16  # up to so many structures, floats do not choose which to weigh
MIXED, SMALL, LARGE = (
    128,
    7,
    1031,
)  # golds in the batches that are tested on numbers, and their rows
TOLERANCE = 1e-4  # of those tests
DRIFT = Fraction(1, 50)  # by which a trial may move a rounded divisor off the sum of its terms
GUARD = Fraction(1, 10**4)  # the most that may be added to a divisor, as a share of it
SHOWN = 12  # constants
POOLED = (
    "it is not seen to be a sum or a weighted mean of one loss for each row: {cause}. A loss that "
    "pools the batch, as batch Dice, Lovász and weights counted from the batch's labels do, has no "
    "risk for one example; "
    "from_torch(..., batch=1) asks the other question, about training on one example at a time"
)


class Anchor(NamedTuple):
    """The gold of the second row, against which the others are weighed."""

    gold: Structure
    formula: Expression  # in the scores of that row
    is_sum: bool


class Batches:
    """A criterion on one space. Unless `lists_all`, only some golds will be asked for."""

    def __init__(self, criterion: Any, space: Space, alone: bool, lists_all: bool) -> None:
        self.rows, self.space = Rows(criterion, space), space
        self.alone, self.lists_all = alone, lists_all
        self.formulas: dict[Structure, Expression] = {}
        self._constants: dict[float, Reading] = {}
        self._singles: dict[Structure, Expression] = {}
        self._weights: dict[Structure, Fraction] = {}  # d, where that of the anchor is 1
        self._samples: dict[Structure, list[Any]] = {}  # scores, value and gradient of single rows
        self._anchor: Anchor | None = None
        self._is_guarded = False
        trial = rounding.current_trial()
        self._is_moved = bool(trial and trial.direction)  # its floats are not those of the call

    @property
    def is_weighted(self) -> bool:
        return self._is_guarded or any(weight != 1 for weight in self._weights.values())

    def formula(self, y: Structure) -> Expression:
        """l for this gold, over the greatest d: then a bound on its excess risk holds for l / d."""
        if y not in self.formulas:
            with one_thread():
                single = self._single(y)
                self.formulas[y] = single if self.alone else single * self._share(y)
        return self.formulas[y]

    def _share(self, y: Structure) -> Fraction:
        weight = self._weight(y)
        if not self.lists_all:  # no bound is proved from some of the golds
            return weight
        is_known = weight <= self._greatest and (weight == 1 or self._is_listed)
        require(is_known, "its divisor depends on the labels, and its greatest value was not found")
        return weight / self._greatest

    @cached_property
    def _is_listed(self) -> bool:
        return not families.larger_than(self.space, MAX_STRUCTURES)

    @cached_property
    def _greatest(self) -> Fraction:
        golds = self.space.structures if self._is_listed else []
        if len(golds) > FEW:
            golds = self._unlike_the_anchor(golds)
        return max([Fraction(1), *map(self._weight, golds)])

    def _unlike_the_anchor(self, golds: Sequence[Structure]) -> list[Structure]:
        """Those that seem to weigh otherwise. If floats miss a heavier one, `_share` refuses."""
        assert self._anchor
        anchor, value, found = self._anchor.gold, self.rows.value, []
        for scores in (self.rows.random(2), self.rows.random(2)):
            second = value(scores[1:], [anchor])
            for y in golds:
                plain = (value(scores[:1], [y]) + second) / (1 if self._anchor.is_sum else 2)
                if not math.isclose(value(scores, [y, anchor]), plain, rel_tol=1e-6):
                    found.append(y)
        return found

    def _traced(self, golds: Sequence[Structure], rows: Sequence[int]) -> Traced:
        return self.rows.traced(golds, rows, test=not self._is_moved)

    def _single(self, y: Structure) -> Expression:
        if y not in self._singles:
            traced = self._traced([y], [0])
            self._singles[y] = traced.value
            self._constants.update(traced.constants)
        return self._singles[y]

    def _weight(self, y: Structure) -> Fraction:
        if y not in self._weights:
            anchor = self._anchor = self._anchor or self._anchored(y)
            weight = Fraction(1) if y == anchor.gold else self._weighed(y, anchor)
            if not self._is_moved:
                latest = dict([*self._weights.items()][2 - MIXED :])
                self._test({anchor.gold: Fraction(1), **latest, y: weight}, anchor)
            self._weights[y] = weight
        return self._weights[y]

    def _anchored(self, first: Structure) -> Anchor:
        """A row whose loss is constant, as for an ignored class, does not show its weight."""
        golds = [first, *(self.space.structures if self.lists_all and self._is_listed else ())]
        y = next((y for y in golds if Builder(str)(self._single(y).expand()).unknowns), first)
        formula = self._traced([y], [1]).value
        a, b = self._factors(y, y, formula)
        if a is None or b is None:
            a = b = Fraction(1, 2)
        is_sum = _is_near(a, 1)
        cause = f"two rows of {self.space.spell(y)} count {a} and {b} times"
        require(a == b and (is_sum or self._is_mean(a + b)), POOLED.format(cause=cause))
        return Anchor(y, formula, is_sum)

    def _weighed(self, y: Structure, anchor: Anchor) -> Fraction:
        a, b = self._factors(y, anchor.gold, anchor.formula)
        if a and b and a != b:  # two rows fit one divisor even if its terms have two
            once, twice = self._factors(y, anchor.gold, anchor.formula, repeats=2)
            cause = "its terms have different divisors, as in a weighted mean plus a plain one"
            require(once and twice == 2 * once * b / a, POOLED.format(cause=cause))
        if b is None:
            b = Fraction(1, 2)
        if a is None:
            a = b if anchor.is_sum else 1 - b
        fits = a == b and _is_near(a, 1) if anchor.is_sum else self._is_mean(a + b)
        names = f"{self.space.spell(y)} and {self.space.spell(anchor.gold)}"
        cause = f"rows of {names} count {a} and {b} times"
        require(fits and a >= 0 and b > 0, POOLED.format(cause=cause))
        return a / b

    def _is_mean(self, total: Fraction) -> bool:
        """With a guard, as in Σ d + 1e-8, the factors still give l, and overstate each d."""
        if 1 < total <= 1 + GUARD:
            self._is_guarded = True
            return True
        return _is_near(total, 1)

    def _factors(
        self, y: Structure, z: Structure, second: Expression, repeats: int = 1
    ) -> tuple[Fraction | None, Fraction | None]:
        """How often each row's own loss is in that of both, exactly. None if it is constant."""
        batch = self._traced([y, *[z] * repeats], [0, *[1] * repeats])
        expressions = self._single(y), second, batch.value
        build = Builder(str)
        *singles, both = [build(x.expand()) for x in expressions]
        found = _combination(both, singles)
        found = found or _combination(multiplied_out(both), list(map(multiplied_out, singles)))
        if found is None:
            names = f"{self.space.spell(y)} and {self.space.spell(z)}"
            cause = f"its formula for {1 + repeats} rows, of {names}, is not made of those for each"
            raise InputError(POOLED.format(cause=cause))
        return found[0], found[1]

    def _test(self, weights: dict[Structure, Fraction], anchor: Anchor) -> None:
        """On numbers, at larger batches, in which some golds are commoner than others."""
        for y in [y for y in weights if y not in self._samples]:
            drawn = self.rows.random(2)
            self._samples[y] = [(row, *self.rows.call(row[None], [y])) for row in drawn]
        golds = [*weights, *weights]
        samples = [self._samples[y][i] for i in (0, 1) for y in weights]
        scores, values, slopes = map(np.array, zip(*samples, strict=True))
        divisors = np.array([float(weights[y]) for y in golds])
        # A constant formula gives no scale for the rounding errors of the real call.
        steepest = abs(slopes).max() + (not Builder(str)(anchor.formula.expand()).unknowns)
        steepest += abs(values).max() / 100  # nor a flat one, as Dice is on an empty mask
        for chosen in _mixtures(len(golds)):
            shares = divisors[chosen] / (1 if anchor.is_sum else divisors[chosen].sum())
            expected, scale = shares @ values[chosen], shares @ (abs(values[chosen]) + steepest)
            found, slope = self.rows.call(scores[chosen], [golds[i] for i in chosen])
            cause = f"on {len(chosen)} rows it is {found:.6g}, where they would give {expected:.6g}"
            require(abs(found - expected) <= TOLERANCE * scale, POOLED.format(cause=cause))
            error = abs(slope.reshape(len(chosen), -1) - shares[:, None] * slopes[chosen]).max()
            cause = f"on {len(chosen)} rows, backward does not give each the gradient of its share"
            require(error <= 10 * TOLERANCE * steepest * shares.max(), POOLED.format(cause=cause))

    def describe(self) -> str:
        if self.alone:
            batch = "The formula is the criterion on a batch of one example"
        elif not self.is_weighted:
            kind = "sum" if self._anchor and self._anchor.is_sum else "mean"
            batch = f"A batch's loss is the {kind} of the formula over its rows"
        else:
            by = "the greatest weight" if self.lists_all else "a constant"
            batch = (
                "A batch's loss is divided by the weights of its labels. The formula is for the "
                f"limit of large batches, with {by} in place of their mean"
            )
        taken = list(dict.fromkeys(filter(None, map(_taken, self._constants.items()))))
        if not taken:
            return f"{batch}."
        listed = ", ".join(taken[:SHOWN]) + ", ..." * (len(taken) > SHOWN)
        return f"{batch}. At size {self.space.size}, it took the floats {listed}."


def _mixtures(count: int) -> list[Any]:
    """The samples in each batch: some, all, and the anchor's or the newest gold's as a rarity."""
    some = np.arange(SMALL) ** 2 * count // SMALL**2
    rest = np.arange(LARGE - count) ** 2 * count // (LARGE - count) ** 2
    rare = [np.array([a, *[b] * (LARGE - 1)]) for a, b in ((0, count - 1), (count - 1, 0))]
    return [np.append(some[:-1], count - 1), np.append(np.arange(count), rest), *rare]


def _taken(constant: tuple[float, Reading]) -> str:
    """Nothing for an integer that stands for itself."""
    x, number = constant
    if x == number.value and number.value.denominator == 1:
        return ""
    if number.log_of and (trial := rounding.current_trial()) and trial.took_logarithm:
        return f"{x:.7g} for log {brief(number.log_of)}"
    if number.error and (number.log_of or not number.is_guess):
        return f"{float(number.value)!r} as rounded"
    return f"{x:.7g} for {brief(number.value)}"


def _is_near(x: Fraction, number: int) -> bool:
    """A divisor that was rounded is read apart from its terms. It only scales the batch's loss."""
    return x == number or (rounding.varies() and abs(x - number) <= DRIFT)


def _combination(whole: Formula, parts: Sequence[Formula]) -> list[Fraction | None] | None:
    """A factor for each of the parts, which share no unknown, that leaves only a constant."""
    factors: list[Fraction | None] = []
    for part in parts:
        term = next((term for term in part.terms if term.unknowns), None)
        factor = None if term is None else Fraction(whole.terms.get(term, 0), part.terms[term])
        whole = whole.algebra.sum([(whole, 1), (part, -(factor or 0))])
        factors.append(factor)
    return None if whole.unknowns else factors

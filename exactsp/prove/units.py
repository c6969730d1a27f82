"""The units in which the prover poses a problem, and the way back from them.

Floats have absolute tolerances. In these units all positive multiples of a loss, or of a table of
costs, are one problem with numbers near 1. The kernel checks the evidence against the original.
"""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from fractions import Fraction
from typing import NamedTuple

from exactsp.kernel.base import Json, Meter, Rational, fields
from exactsp.kernel.claim import Setting
from exactsp.kernel.forms import ONE, Form, unknowns
from exactsp.kernel.link import Link
from exactsp.kernel.losses import CarriedLoss, Loss
from exactsp.kernel.losses.expansion import Expansion
from exactsp.kernel.risk import Term
from exactsp.kernel.spaces import Structure
from exactsp.kernel.targets import CostTable, Target
from exactsp.notation import write


def _unit(numbers: Iterable[Rational]) -> Fraction:
    """The least size, times a power of ten that moves it towards the middle of the sizes."""
    sizes = {max(x, -x) for x in set(numbers) if x} or {1}
    unit, rest = Fraction(min(sizes)), max(sizes) // min(sizes)
    while rest >= 100:
        unit, rest = unit * 10, rest // 100
    return unit


def loss_unit(loss: Expansion) -> Fraction:
    """By its weights, or if it is linear by its coefficients."""
    golds = loss.gold.values()
    weights = [x for own, _ in golds for x in own.values()]
    return _unit(weights or [rest[name] for _, rest in golds for name in unknowns(rest)])


def _score_unit(loss: Expansion) -> Fraction:
    """A piecewise-linear loss scales with its margins, which for `hinge` are the costs."""
    terms = [*loss.terms, *loss.constraints]
    if not all(term.atom.piecewise_linear for term in terms):
        return Fraction(1)
    options = [option for term in terms for option in term.options]
    margin = _unit(t.get(ONE, 0) for t in options)
    return margin / _unit(t[name] for t in options for name in unknowns(t))


def _cost_unit(target: Target) -> Fraction:
    """Only the differences within a row matter."""
    rows = target.rows.values() if isinstance(target, CostTable) else []
    least = [min(row.values()) for row in rows]
    return _unit(x - low for row, low in zip(rows, least, strict=True) for x in row.values())


def divided(loss: Expansion, size: Fraction, score: Rational = 1) -> Expansion:
    """The loss at score · w, over size · score. Only a piecewise-linear one takes `score`."""
    if size == score == 1:
        return loss

    def form(old: Form, divisor: Rational = 1) -> Form:
        return {
            key: Fraction(x, divisor if isinstance(key, str) else divisor * score)
            for key, x in old.items()
        }

    def terms(old: Sequence[Term]) -> Sequence[Term]:
        return old if score == 1 else [t._replace(options=[*map(form, t.options)]) for t in old]

    gold = {
        y: ({k: x / size for k, x in weights.items()}, form(rest, size))
        for y, (weights, rest) in loss.gold.items()
    }
    scores = {z: form(old) for z, old in loss.scores.items()}
    return Expansion(terms(loss.terms), terms(loss.constraints), gold, scores, loss.inner)


class _Expanded(Loss):
    expands = True

    def __init__(self, expansion: Expansion, link: Link | None) -> None:
        self._expansion, self.link = expansion, link

    def expansion(self, target: Target, meter: Meter) -> Expansion:
        return self._expansion


class _Costs(Target):
    def __init__(self, target: Target, unit: Fraction) -> None:
        super().__init__(target.space)
        self.outputs, self._target, self._unit = target.outputs, target, unit

    def cost(self, y: Structure, z: Structure) -> Rational:
        return self._target.cost(y, z) / self._unit


class Units(NamedTuple):
    weight: Fraction  # of the terms, and so of the slopes of the constraints
    score: Fraction
    cost: Fraction

    @property
    def risk(self) -> Fraction:
        return self.weight * self.score


def in_units(setting: Setting, meter: Meter) -> tuple[Setting, Units]:
    """For a loss that expands. The new setting is good for a proof by cases, and nothing else."""
    loss, target = setting.loss.expansion(setting.target, meter), setting.target
    weight = loss_unit(loss) if isinstance(setting.loss, CarriedLoss) else Fraction(1)
    units = Units(weight, _score_unit(loss), _cost_unit(target))
    posed = copy(setting)  # what a new one would check was checked of the loss as it was written
    posed.loss = _Expanded(divided(loss, units.weight, units.score), setting.loss.link)
    posed.target = target if units.cost == 1 else _Costs(target, units.cost)
    return posed, units


def scaled(number: str, factor: Rational) -> Fraction:
    return fields.rational(number, "a number of the evidence") * factor


def times(numbers: Mapping[str, str], factor: Rational) -> Json:
    return {name: write(scaled(x, factor)) for name, x in numbers.items()}


def restored_slopes(rows: list[list[str]], constraints: int, weight: Fraction) -> list[list[str]]:
    """The last rows are those of the constraints, which have no weight to take the unit."""
    first = len(rows) - constraints
    return rows[:first] + [[write(scaled(x, weight)) for x in row] for row in rows[first:]]

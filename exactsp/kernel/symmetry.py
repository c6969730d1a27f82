"""Symmetry: affine maps of the unknowns that keep a risk, and permute the outputs' scores.

Each takes optima to optima, so their average is an optimum that scores each orbit alike.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from .base import Json, Meter, Rational, at_most, fields, limits, require
from .forms import Form, Key, frozen, linear, minus, once_each, read_form, substitute
from .risk import Risk
from .spaces import Structure

T = TypeVar("T")


class Substitution:
    """A map of the unknowns, which takes one that it leaves out to 0; or None, the identity."""

    def __init__(self, given: Json | None, meter: Meter) -> None:
        self.meter, self.images = meter, None
        if given is not None:
            self.images = {name: read_form(image, "an image") for name, image in given.items()}
        self._centred = once_each(self._centre)

    def __call__(self, form: Form) -> Form:
        return form if self.images is None else substitute(form, self.images, self.meter)

    def standard(self, risk: Risk) -> object:
        """The risk after the map, written so that equal forms are equal functions."""
        weights: dict[Hashable, Rational] = {}
        rest: list[tuple[Rational, Form]] = [(1, self(risk.rest))]
        for alpha, atom, listed in risk.terms:
            if atom.shifts:  # F(t) = F(t − m) + m, for any m
                options, shift = self._centred(listed)
                rest.append((alpha, shift))
            else:
                options = unordered(map(self, listed))
            weights[atom, options] = self.meter.total([weights.get((atom, options), 0), alpha])
        return weights, linear(rest, self.meter)

    def _centre(self, listed: Sequence[Form]) -> tuple[Hashable, Form]:
        options, shift = centred(list(map(self, listed)), self.meter)
        return unordered(options), shift


def centred(options: Sequence[Form], meter: Meter) -> tuple[Sequence[Form], Form]:
    """Less the least coefficient of each key, so that terms match whatever their shifts."""
    columns: dict[Key, list[Rational]] = {}
    for option in options:
        for key, x in option.items():
            columns.setdefault(key, []).append(x)
    least = (min(xs if len(xs) == len(options) else [0, *xs]) for xs in columns.values())
    if shift := {key: x for key, x in zip(columns, least, strict=True) if x}:
        options = [minus(option, shift, meter) for option in options]
    return options, shift


def unordered(options: Iterable[Form]) -> Hashable:
    repeats = Counter(map(frozen, options))
    return frozenset(repeats.items())


class Orbits:
    """Of the outputs that the risk scores. Those with the same score always tie, and are one."""

    def __init__(self, risk: Risk, value: object, meter: Meter) -> None:
        listed = [fields.table(x, "a symmetry") for x in fields.array(value, "symmetries")]
        at_most(len(listed), limits.MAX_SYMMETRIES, "symmetries")
        self.scores, self.maps = risk.scores, [Substitution(x, meter) for x in listed]
        distinct = {frozen(score): score for score in risk.scores.values()} if listed else {}
        standard = Substitution(None, meter).standard(risk) if listed else None
        self.moves: list[Mapping[Hashable, Hashable]] = []
        for symmetry in self.maps:
            require(symmetry.standard(risk) == standard, "a symmetry must leave the risk unchanged")
            move = {key: frozen(symmetry(score)) for key, score in distinct.items()}
            require(set(move.values()) == move.keys(), "a symmetry must permute the scores")
            self.moves.append(move)
        self._first = orbits(distinct, [move.__getitem__ for move in self.moves])

    def join(self, outputs: Sequence[Structure]) -> bool:
        """Whether these all lie in one orbit."""
        if not all(z in self.scores for z in outputs):
            return False
        keys = (frozen(self.scores[z]) for z in outputs)
        return len({self._first.get(key, key) for key in keys}) == 1


def orbits(starts: Iterable[T], moves: Sequence[Callable[[T], T]]) -> dict[T, T]:
    """All that some permutations reach, each with the first start of its orbit."""
    first: dict[T, T] = {}
    for start in starts:
        pending = [start]
        while pending:
            if (x := pending.pop()) not in first:
                first[x] = start
                pending += [move(x) for move in moves]
    return first

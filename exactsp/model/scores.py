"""The unknown scores, under the names that a loss of your own knows them by."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

from exactsp.families import family
from exactsp.kernel.base import InputError, quote
from exactsp.kernel.spaces import Part, Space, Structure
from exactsp.kernel.targets import Target
from exactsp.model import values
from exactsp.model.expression import Expression
from exactsp.model.functions import softmax
from exactsp.model.graph import FREE, LOG_OF, Sum, Symbol, source

_OVER_KEYS = re.compile(r"(\w+\.)?(sum|fsum|prod|max|min)\((?!.*key ?=).*")
Labelling = dict[Any, Any]  # slot to value


def free_symbol(key: tuple[Any, ...]) -> Symbol:
    for x in key:
        if not isinstance(x, str | Integral):
            raise InputError(f"w.free takes strings and integers, not {quote(x)}")
    return FREE, json.dumps([x if isinstance(x, str) else int(x) for x in key], ensure_ascii=False)


class Outputs(NamedTuple):
    """A target, and each of its outputs as the user's functions receive it."""

    target: Target
    keys: list[Any] | None  # None if what is scored is Y
    as_keys: Sequence[Any] = ()  # the same, for `calls.probe`


class Unknowns:
    """What all calls of a loss on one space share. The loss is handed only copies of it."""

    def __init__(self, space: Space, *, as_keys: bool = False) -> None:
        self.space, self.as_keys, own = space, as_keys, family(space)
        self.slots = list(own.slot_keys(space))
        by_slot = [own.value_keys(space, slot) for slot in range(space.slots)]
        # True == 1, so the type is part of the key. Slots share one object for one value.
        distinct = {(type(x), x): x for keys in by_slot for x in keys}
        self.plain_values = list(distinct.values())
        guarded = dict(zip(distinct, values.guard(self.plain_values, as_keys=as_keys), strict=True))
        self._values = [
            {n: guarded[type(x), x] for n, x in zip(space.values(slot), keys, strict=True)}
            for slot, keys in enumerate(by_slot)
        ]
        self._parts = {
            key: {x: (slot, n) for n, x in self._values[slot].items()}
            for slot, key in enumerate(self.slots)
        }
        if as_keys:  # a value that the user wrote hashes otherwise
            for slot, key in enumerate(self.slots):
                parts = [(slot, n) for n in space.values(slot)]
                self._parts[key] |= dict(zip(by_slot[slot], parts, strict=True))
        self._totals: dict[tuple[tuple[Any, Any], ...], Expression] = {}
        self._lent: list[Labelling] = []
        self.lent_scores: dict[int, Expression] = {}  # by the identity of each of those

    def assignment(self, y: Structure) -> Labelling:
        slots = zip(self.slots, self._values, y, strict=True)
        return values.Assignment({key: known[n] for key, known, n in slots})

    def spanning(self) -> list[Labelling]:
        """Structures that between them hold each value that looks like one of another kind."""
        seen: set[Part] = set()
        found = []
        for y in self.space.structures:
            parts = {(i, n) for i, n in enumerate(y) if values.has_look_alike(self._values[i][n])}
            if not parts <= seen:
                seen |= parts
                found.append(self.assignment(y))
        return found

    @cached_property
    def structures(self) -> list[Labelling]:
        return [self.assignment(y) for y in self.space.structures]

    def lend(self) -> list[Labelling]:
        """All of Y for one call. Copies are made anew only after a call has changed one."""
        if not self.lent_scores:
            self._lent = []
            for y in self.structures:
                lent = values.Watched(y)
                lent.on_change = self.lent_scores.clear
                self._lent.append(lent)
                self.lent_scores[id(lent)] = self.total(tuple(y.items()))
        return list(self._lent)

    def values(self, slot: Any) -> list[Any]:
        if slot not in self.slots:
            ends = f"{self.slots[0]} to {self.slots[-1]}" if self.slots else "none"
            raise InputError(f"the space has no slot {slot!r}; its slots are {ends}")
        return list(self._values[self.slots.index(slot)].values())

    def part(self, slot: Any, value: Any) -> Part:
        try:
            return self._parts[slot][value]
        except (KeyError, TypeError):  # the latter for a list, which cannot be a key
            known = self.values(slot)
            raise InputError(f"slot {slot!r} has no value {value!r}; it has {known}") from None

    def spell(self, symbol: Symbol) -> str:
        """As the user would write it."""
        slot, value = symbol
        if slot < 0:
            return f"log({value})" if slot == LOG_OF else f"w.free({value[1:-1]})"
        return f"w[{self.slots[slot]!r}, {self._values[slot][value]!r}]"

    def total(self, pairs: tuple[tuple[Any, Any], ...]) -> Expression:
        """The sum of the scores of some (slot, value) pairs. A loss asks for each many times."""
        try:
            return self._totals[pairs]
        except (KeyError, TypeError):
            scores = tuple(sorted([(self.part(slot, value), 1) for slot, value in pairs]))
        self._totals[pairs] = Expression(Sum(scores))
        return self._totals[pairs]


class Probabilities(dict[Any, Expression]):
    """`sum(q)` would add its keys in silence. Only the caller's source tells that from a loop."""

    def __iter__(self) -> Iterator[Any]:
        frame = sys._getframe(1)  # noqa: SLF001
        if _OVER_KEYS.fullmatch(source((frame.f_code, frame.f_lasti))):
            raise InputError("a dict would give its keys; pass its .values(), or else its .keys()")
        return super().__iter__()


class Scores:
    """The unknown scores, as your loss sees them: `w[slot, value]`. Each call gets its own."""

    slots: list[Any]
    """Numbers from 1; for `bracketing`, spans (first word, last word)."""

    def __init__(self, unknowns: Unknowns) -> None:
        self._unknowns = unknowns
        self.slots = list(unknowns.slots)

    @cached_property
    def structures(self) -> list[Labelling]:
        """All of Y, each as a dict from slot to value."""
        return self._unknowns.lend()

    def values(self, slot: Any) -> list[Any]:
        """The values that a slot can take."""
        return self._unknowns.values(slot)

    def __getitem__(self, key: tuple[Any, Any]) -> Expression:
        if not isinstance(key, tuple | list) or len(key) != 2:
            raise InputError(
                f"w takes a slot and a value, as in w[slot, value], not {key!r}; "
                "the score of a whole structure is w.score(y)"
            )
        return self._unknowns.total((tuple(key),))

    def free(self, *key: str | int) -> Expression:
        """One more real unknown, named by strings and integers."""
        return Expression(Sum(((free_symbol(key), 1),)))

    def softmax(self, slot: Any) -> dict[Any, Expression]:
        """The probability of each value of a slot."""
        known = self.values(slot)
        shares = softmax(self[slot, value] for value in known)
        return Probabilities(zip(known, shares, strict=True))

    def score(self, y: Labelling) -> Expression:
        """⟨w, y⟩."""
        if (known := self._unknowns.lent_scores.get(id(y))) is not None:
            return known
        try:
            pairs = tuple(y.items())
        except AttributeError:
            raise InputError(f"w.score takes a dict from slot to value, not {quote(y)}") from None
        return self._unknowns.total(pairs)

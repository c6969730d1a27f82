"""The unknown scores, under the names that a loss of your own knows them by."""

import json
import re
import sys
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

from exactsp.families import family
from exactsp.kernel.base import InputError, Rational, quote, require
from exactsp.kernel.spaces import Part, Space, Structure
from exactsp.kernel.targets import Target
from exactsp.model import values
from exactsp.model.entries import OpenTable
from exactsp.model.expression import Expression
from exactsp.model.functions import softmax
from exactsp.model.graph import FREE, LOG_OF, PARAMETER, Sum, Symbol, source
from exactsp.model.outcome import Outcome, unknown_cost

MAX_STRUCTURES = 2000  # for a loss that is carried whole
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
    by_key: Mapping[Hashable, Structure] | None = None  # the target's own, even if Y is scored
    on_cost: Callable[[], None] | None = None  # called whenever a loss reads a cost


def own_outputs(target: Target, keys: list[Any], as_keys: Sequence[Any] = ()) -> Outputs:
    by_key = dict(zip(map(_hashable, keys), target.outputs.structures, strict=True))
    return Outputs(target, keys, as_keys, by_key)


def _hashable(output: object) -> Hashable:
    if isinstance(output, Mapping):
        return frozenset((slot, str(value)) for slot, value in output.items())
    return str(output) if isinstance(output, str) else None


class Unknowns:
    """What all calls of a loss on one space share. The loss is handed only copies of it."""

    lists_all = True  # or else the loss is read for a few golds only

    def __init__(self, space: Space, goal: Outputs | None = None, *, as_keys: bool = False) -> None:
        self.goal = goal
        self._read: dict[tuple[tuple[Any, Any], ...], Structure] = {}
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

    def truth(self, y: Structure) -> Any:
        """As a loss gets it."""
        if self.goal and self.goal.target.stands_for_all:
            return Outcome(self._places[y])
        return self.assignment(y)

    @cached_property
    def _places(self) -> dict[Structure, int]:
        return {y: i for i, y in enumerate(self.space.structures)}

    def cost(self, y: Any, z: Any) -> Rational | Expression:
        assert self.goal is not None  # only a loss is handed `Scores`
        target, own = self.goal.target, self.goal.by_key
        if self.goal.on_cost:
            self.goal.on_cost()
        if target.stands_for_all:
            return unknown_cost(y, self._places[self._structure(z)])
        output = self._structure(z) if own is None else own.get(_hashable(z))
        if output is None:
            raise InputError(f"w.cost(y, z) takes an output of the target for z, not {quote(z)}")
        if not isinstance(target, OpenTable):
            return target.cost(self._structure(y), output)
        entry = target.rows[self._structure(y)][output]
        return Expression(entry) if isinstance(entry, Sum) else entry

    def _structure(self, y: Any) -> Structure:
        try:
            return self._read[tuple(y.items())]
        except AttributeError:
            raise InputError(f"w.cost takes dicts from slot to value, not {quote(y)}") from None
        except (KeyError, TypeError):
            parts = dict(self.part(slot, value) for slot, value in y.items())
        require(
            len(parts) == len(self.slots), f"w.cost needs a value for each slot, not {quote(y)}"
        )
        structure = tuple(parts[slot] for slot in range(len(parts)))
        if fault := self.space.fault(structure):
            raise InputError(f"w.cost takes structures of the space, not {quote(y)}: {fault}")
        self._read[tuple(y.items())] = structure
        return structure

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
        if slot == PARAMETER:
            return str(value.name)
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
        self._divided: list[
            Expression
        ] = []  # what criteria gave in this call without their divisors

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

    def cost(self, y: Labelling, z: Any) -> Any:
        """The target's cost of the output z for the truth y: a number, unless it has parameters."""
        return self._unknowns.cost(y, z)

    def score(self, y: Labelling) -> Expression:
        """⟨w, y⟩."""
        if (known := self._unknowns.lent_scores.get(id(y))) is not None:
            return known
        try:
            pairs = tuple(y.items())
        except AttributeError:
            raise InputError(f"w.score takes a dict from slot to value, not {quote(y)}") from None
        return self._unknowns.total(pairs)

"""Reasons for the dominance rule: a loser is a mixture of rivals, less some steps.

`Rivalry` finds the best reason for one structure, by a linear program. `Chains` passes reasons on
from one structure to the next by lookup, so that a large space needs few programs.
"""

import random
from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from exactsp.kernel.base import Meter, fields
from exactsp.kernel.risk import Block, Risk, Vector
from exactsp.kernel.spaces import Part, Structure
from exactsp.notation import write
from exactsp.prove import Undecided
from exactsp.prove.solvers.algebra import primitive
from exactsp.prove.solvers.face import parts_of
from exactsp.prove.solvers.lp import (
    Column,
    Infeasible,
    Number,
    Program,
    Solution,
    Sparse,
    integer_array,
    over_one_denominator,
)
from exactsp.prove.work import Work

SMALL_SPACE = 200  # structures
SMALL_PROBLEM = 2_000_000  # structures times options
# These bound only what lookup tries. Whatever it misses is left to a linear program.
TABLE_SIZE = 1_500_000
SHORT_MOVES = 2000
LINKS_PER_STRUCTURE = 40
TABLE_SOURCES = 100


class Move(NamedTuple):
    """On all optima, ⟨w, option `kept` − option `other`⟩ of the term is at least `gain`."""

    term: int
    kept: int
    other: int
    gain: Number


class Reason(NamedTuple):
    """Σ λ_y y − z = Σ c · move with Σ λ = 1. So the rivals lead z by Σ c · gain, the surplus."""

    rivals: Mapping[Structure, Number]
    moves: Sequence[tuple[Move, Number]]
    surplus: Number


class Steps:
    """The steps that a risk allows: from a kept option of a term to any option of that term.

    The gain of a step is the offset of the option that it reaches, less that of the kept one.
    """

    def __init__(
        self,
        block: Block,
        risk: Risk,
        kept: Sequence[Sequence[int]],
        offsets: Sequence[Sequence[Number]],
        work: Work,
    ) -> None:
        self.block, self.risk, self.kept, self.work = block, risk, kept, work
        self.offsets = [[_plain(x) for x in row] for row in offsets]
        parts = sorted({*parts_of(risk), *(p for v in block.vectors.values() for p, _ in v)})
        self.row = {part: i for i, part in enumerate(parts)}
        self.options = [self._sparse(term.options) for term in risk.terms]
        # A key is a random linear function of a vector, modulo 2^64, so the key of a difference
        # is a difference of keys. A collision could only give evidence that the kernel rejects.
        generator = random.Random(0)
        weights = np.array([generator.getrandbits(64) for _ in parts], dtype=np.uint64)
        self.option_keys = [options.dot(weights) for options in self.options]
        self.structure_keys = self._sparse(list(block.vectors.values())).dot(weights)
        self._level: dict[tuple[Structure, ...], Rivalry] = {}

    def _sparse(self, vectors: Sequence[Vector]) -> Sparse:
        where = [self.row[part] for vector in vectors for part, _ in vector]
        self.work.charge(20 + len(where) // 2)
        return Sparse(list(map(len, vectors)), where, [x for v in vectors for _, x in v])

    @property
    def small(self) -> bool:
        """Whether every structure can have linear programs of its own."""
        structures, options = len(self.block.structures), sum(map(len, self.offsets))
        return structures <= SMALL_SPACE and structures * options <= SMALL_PROBLEM

    def move(self, term: int, kept: int, other: int) -> Move:
        return Move(term, kept, other, self.offsets[term][other] - self.offsets[term][kept])

    def generators(self, only_kept: bool = False) -> list[Move]:
        """Moves that add up to any step: from one kept option to any, and back from the kept."""
        strongest: dict[int, Move] = {}
        for k, (anchor, *rest) in enumerate(self.kept):
            keys = self.option_keys[k].tolist()
            others = rest if only_kept else [i for i in range(len(keys)) if i != anchor]
            self.work.charge(2 * len(others))
            for j, i in [(anchor, i) for i in others] + [(j, anchor) for j in rest]:
                key, move = (keys[j] - keys[i]) % 2**64, self.move(k, j, i)
                if key not in strongest or move.gain > strongest[key].gain:
                    strongest[key] = move
        return list(strongest.values())

    def level_reason(self, z: Structure, rivals: Sequence[Structure]) -> fields.Json | None:
        """A reason for z from these rivals and from steps between kept options, if there is one."""
        others = tuple(y for y in rivals if y != z)
        if others not in self._level:
            self._level[others] = Rivalry(self, others, only_kept=True)
        rivalry = self._level[others]
        found = rivalry.margin(z)
        return self.write(rivalry.reason(z, found)) if isinstance(found, Solution) else None

    def write(self, reason: Reason) -> fields.Json:
        numbers = [*reason.rivals.values(), *(times for _, times in reason.moves)]
        written = [write(x) for x in primitive(numbers)]
        names = [self.block.space.spell(y) for y in reason.rivals]
        steps = zip(reason.moves, written[len(names) :], strict=True)
        return {
            "rivals": dict(zip(names, written, strict=False)),
            "steps": [[move.term, move.kept, move.other, times] for (move, _), times in steps],
        }


def _plain(x: Number) -> Number:
    """Integers add and compare many times faster than fractions."""
    return x.numerator if x.denominator == 1 else x


class Rivalry:
    """Σ λ_y y − Σ c (kept − other) = z,  Σ λ = 1,  Σ c · gain = surplus ≥ 0."""

    def __init__(self, steps: Steps, rivals: Sequence[Structure], only_kept: bool = False) -> None:
        self.steps, self.rivals, self.only_kept = steps, rivals, only_kept

    @cached_property
    def _moves(self) -> list[Move]:
        return self.steps.generators(self.only_kept)

    @cached_property
    def _program(self) -> Program:
        """Built on first use, since lookup often leaves it nothing to do."""
        steps, row = self.steps, self.steps.row
        total, gain = len(row), len(row) + 1
        columns: list[Column] = [
            {row[part]: 1 for part, _ in steps.block.vectors[y]} | {total: 1} for y in self.rivals
        ]
        for move in self._moves:
            options = steps.risk.terms[move.term].options
            kept, other = options[move.kept], options[move.other]
            steps.work.charge(2 + (len(kept) + len(other)) // 2)
            change = sorted(Meter().combine([(-1, kept), (1, other)]).items())
            columns.append({row[part]: x for part, x in change} | {gain: move.gain})
        return Program(len(row) + 2, [*columns, {gain: -1}], steps.work)

    def _solve(
        self, z: Structure, worth: Sequence[Number] | None, any_gain: bool
    ) -> Solution | Infeasible:
        cost: list[Number] = [0] * len(self._program.columns)
        if worth is None:
            cost[-1] = 1
        else:
            cost[: len(worth)] = worth
        rhs = [0] * len(self.steps.row) + [1, 0]
        for part, _ in self.steps.block.vectors[z]:
            rhs[self.steps.row[part]] = 1
        return self._program.solve(cost, rhs, any_gain=any_gain)

    def margin(self, z: Structure) -> Solution | Infeasible:
        """The largest surplus. It is infeasible if z can beat all the rivals."""
        return self._solve(z, None, any_gain=False)

    def best(self, z: Structure, worth: Sequence[Number] | None = None) -> Solution:
        """Make the surplus positive if possible or, given their worth, that of the rivals.

        z must be one of the rivals, which makes the program feasible.
        """
        solution = self._solve(z, worth, any_gain=True)
        if isinstance(solution, Infeasible):
            raise Undecided("a linear program lost its feasible point")
        return solution

    def scores(self, found: Solution | Infeasible) -> tuple[dict[Part, Fraction], Fraction]:
        """If nothing was gained: w where no rival beats z, and κ with ⟨w, step⟩ ≥ κ · gain."""
        return {part: -found.dual[i] for part, i in self.steps.row.items()}, -found.dual[-1]

    def reason(self, z: Structure, solution: Solution) -> Reason:
        n = len(self.rivals)
        used = sorted(solution.x.items())
        rivals = {self.rivals[j]: x for j, x in used if j < n and self.rivals[j] != z}
        moves = [(self._moves[j - n], x) for j, x in used if n <= j < n + len(self._moves)]
        total = sum(rivals.values()) or 1  # below 1 if z was a rival of its own
        return Reason(
            {y: _plain(x / total) for y, x in rivals.items()},
            [(move, _plain(x / total)) for move, x in moves],
            _plain(sum((move.gain * x for move, x in moves), Fraction(0)) / total),
        )


def _find(keys: Any, wanted: Any) -> tuple[Any, Any]:
    """Which of `wanted` are among the sorted `keys`, and where."""
    places = np.searchsorted(keys, wanted) % len(keys)
    found = np.flatnonzero(keys[places] == wanted)
    return found, places[found]


class _Table:
    """The strongest move for each difference of two options, by its key."""

    def __init__(self, steps: Steps) -> None:
        self.steps = steps
        scaled, _ = over_one_denominator([x for row in steps.offsets for x in row])
        all_offsets = integer_array(scaled)
        per_term = max(1, TABLE_SIZE // max(1, len(scaled)))
        # The empty step comes first, with no term: it keeps the arrays from being empty.
        keys, gains = [np.zeros(1, dtype=np.uint64)], [np.zeros(1, dtype=all_offsets.dtype)]
        lengths, names = [np.zeros(1, dtype=np.int64)], [np.full((1, 3), -1)]
        start = 0
        for k, options in enumerate(steps.options):
            count = len(steps.offsets[k])
            offsets, start = all_offsets[start : start + count], start + count
            squares = options.sums(options.cells**2)
            for j in steps.kept[k][:per_term]:
                steps.work.charge(20 + count // 2 + len(options.cells) // 100)
                dense = np.zeros(len(steps.row), dtype=np.int64)
                for part, x in steps.risk.terms[k].options[j]:
                    dense[steps.row[part]] = x
                keys.append(steps.option_keys[k][j] - steps.option_keys[k])
                gains.append(offsets - offsets[j])
                lengths.append(squares[j] + squares - 2 * options.dot(dense))  # of the difference
                names.append(np.column_stack(np.broadcast_arrays(k, j, np.arange(count))))
        by_gain = np.argsort(-np.concatenate(gains), kind="stable")
        self.keys, firsts = np.unique(np.concatenate(keys)[by_gain], return_index=True)
        self.lengths = np.concatenate(lengths)[by_gain[firsts]]
        self.names = np.concatenate(names)[by_gain[firsts]]

    def move(self, place: int) -> Move:
        return self.steps.move(*self.names[place].tolist())

    def shortest(self) -> Iterator[tuple[Any, Move]]:
        """Moves that change few parts, with their keys. They join many pairs of structures."""
        for place in np.argsort(self.lengths, kind="stable")[:SHORT_MOVES]:
            if self.lengths[place]:
                yield self.keys[place], self.move(place)


class Standing(IntEnum):
    OPEN = 0
    ESCORTED = 1  # never ahead of a mixture of escorts
    BEATEN = 2


class _Link(NamedTuple):
    """Moves that add up to y − z, for any y and z with that difference."""

    moves: Sequence[tuple[Move, Number]]
    gain: Number


class Chains:
    """Reasons by lookup. If y − z is a step, a reason for y and that step are a reason for z."""

    def __init__(self, steps: Steps, escorts: Collection[Structure]) -> None:
        self._work, self._structures = steps.work, steps.block.structures
        self._position = {y: i for i, y in enumerate(self._structures)}
        self._escorts, self._keys = set(escorts), steps.structure_keys
        self._by_key = np.argsort(self._keys)
        self._table = _Table(steps)
        self._links: list[list[tuple[int, _Link]]] = [[] for _ in self._structures]
        self._standing = [Standing.OPEN] * len(self._structures)
        self._reasons: dict[int, Reason] = {}
        self._unspread: deque[int] = deque()

        sources = sorted(self._position[y] for y in escorts)
        for y in sources:
            self._record(y, Reason({self._structures[y]: 1}, [], 0))
        for y in sources[:TABLE_SOURCES]:
            self._step_from(y)
        room = LINKS_PER_STRUCTURE * len(self._structures)
        for key, move in self._table.shortest():
            room -= len(self._join(key, _Link([(move, 1)], move.gain)))
            if room < 0:
                break
        self._spread()

    def standing(self, z: Structure) -> Standing:
        return self._standing[self._position[z]]

    def reason(self, z: Structure) -> Reason:
        return self._reasons[self._position[z]]

    def learn(self, z: Structure, reason: Reason) -> None:
        """Take a reason from a linear program, and draw what follows from it."""
        i = self._position[z]
        if not self._record(i, reason):
            return
        self._step_from(i)
        if len(reason.rivals) == 1:
            (rival,) = reason.rivals
            key = np.subtract(self._keys[self._position[rival]], self._keys[i])
            link = _Link(reason.moves, reason.surplus)
            for y, other in self._join(key, link):
                self._follow(y, other, link)
        self._spread()

    def _record(self, z: int, reason: Reason) -> bool:
        """Keep the reason if it shows more than is known. An escort needs only itself."""
        if reason.surplus > 0 and self._structures[z] not in self._escorts:
            standing = Standing.BEATEN
        elif reason.surplus == 0 and self._escorts.issuperset(reason.rivals):
            standing = Standing.ESCORTED
        else:
            return False
        if standing <= self._standing[z]:
            return False
        self._standing[z], self._reasons[z] = standing, reason
        self._unspread.append(z)
        return True

    def _follow(self, y: int, z: int, link: _Link) -> None:
        if self._standing[z] == Standing.BEATEN or y not in self._reasons:
            return
        rivals, moves, surplus = self._reasons[y]
        self._record(z, Reason(rivals, [*moves, *link.moves], surplus + link.gain))

    def _step_from(self, y: int) -> None:
        """Follow every single step from y, however long."""
        unbeaten = np.flatnonzero(np.array(self._standing) != Standing.BEATEN)
        found, places = _find(self._table.keys, self._keys[y] - self._keys[unbeaten])
        self._work.charge(20 + len(self._keys) // 4 + 5 * len(found))
        for z, place in zip(unbeaten[found].tolist(), places.tolist(), strict=True):
            if z != y:
                move = self._table.move(place)
                self._follow(y, z, _Link([(move, 1)], move.gain))

    def _join(self, key: Any, link: _Link) -> list[tuple[int, int]]:
        """Link every pair of structures whose difference has this key."""
        keys = self._keys[self._by_key]
        found, places = _find(keys, keys - key)
        self._work.charge(20 + len(keys) // 20 + len(found))
        pairs = list(zip(self._by_key[found].tolist(), self._by_key[places].tolist(), strict=True))
        for y, z in pairs:
            if self._standing[z] == Standing.BEATEN:
                continue
            if link.gain > 0:
                self._record(z, Reason({self._structures[y]: 1}, link.moves, link.gain))
            else:
                self._links[y].append((z, link))
        return pairs

    def _spread(self) -> None:
        """Breadth first, for short reasons: the kernel pays for every step of each."""
        while self._unspread:
            y = self._unspread.popleft()
            self._work.charge(2 + len(self._links[y]))
            for z, link in self._links[y]:
                self._follow(y, z, link)

"""The kernel's blocks, found faster where the structures are non-projective trees.

Whether an arc closes a cycle depends only on its *end*: the first word above it that has no head
yet. Partial trees whose open arcs have the same ends share all their completions.
"""

from collections import Counter
from collections.abc import Sequence

from exactsp.kernel.base import Meter, at_most
from exactsp.kernel.base.limits import MAX_STRUCTURES
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.risk import Block
from exactsp.kernel.rules.long.blocks import block_of
from exactsp.kernel.spaces import Space, Structure
from exactsp.kernel.spaces.trees import Trees

MAX_DEPTH = 200  # slots; the search recurses once for each
ROOT = -1
Ends = tuple[int, ...]  # for each value of each open slot in turn: a slot, or ROOT


def block(space: Space, p: Distribution, slots: Sequence[int], meter: Meter) -> Block:
    """What `block_of` gives, for slots in rising order."""
    if not isinstance(space, Trees) or space.projective or not 1 < len(slots) <= MAX_DEPTH:
        return block_of(space, p, slots, meter)
    structures = _PartialTrees(space, p, slots).trees()
    meter.charge(len(structures) * space.fault_price)  # give up early if the kernel will
    counts: Counter[Structure] = Counter()
    for y, count in p.counts.items():
        counts[tuple([y[slot] for slot in slots])] += count
    return Block(space, slots, structures, Distribution(counts))


class _Completions:
    """The ways to fill the open slots: each value of the first, with what may follow it.

    They are counted before they are listed, so too many are refused at little cost.
    """

    def __init__(self, count: int = 0, listed: list[Structure] | None = None) -> None:
        self.branches: list[tuple[int, _Completions]] = []
        self.count, self._listed = count, listed

    def add(self, value: int, rest: "_Completions") -> None:
        self.branches.append((value, rest))
        self.count += rest.count
        at_most(self.count, MAX_STRUCTURES, "structures to enumerate")

    def listed(self) -> list[Structure]:
        if self._listed is None:
            self._listed = [(value, *y) for value, rest in self.branches for y in rest.listed()]
        return self._listed


class _PartialTrees:
    def __init__(self, space: Trees, p: Distribution, slots: Sequence[int]) -> None:
        self.space, self.slots, self.meter = space, slots, Meter()
        self.mode, self.stops = p.modes[0], {ROOT, *slots}
        self.values = [sorted(p.part_counts[slot]) for slot in slots]
        self.known: dict[tuple[Ends, bool], _Completions] = {}

    def trees(self) -> list[Structure]:
        ends = tuple([self._end(value) for own in self.values for value in own])
        settled = [value for slot, value in enumerate(self.mode) if slot not in self.stops]
        return self._complete(0, ends, any(map(self._sole_root, settled))).listed()

    def _end(self, value: int) -> int:
        while (slot := value // self.space.width - 1) not in self.stops:
            value = self.mode[slot]
        return slot

    def _sole_root(self, value: int) -> bool:
        return self.space.single_root and value < self.space.width

    def _complete(self, depth: int, ends: Ends, rooted: bool) -> _Completions:
        if depth == len(self.slots):
            return _Completions(1, [()])
        if (ends, rooted) in self.known:
            return self.known[ends, rooted]
        slot, own, found = self.slots[depth], self.values[depth], _Completions()
        self.meter.charge(len(own) * (4 + len(ends) // 8))
        for value, end in zip(own, ends, strict=False):
            root = self._sole_root(value)
            if end != slot and not (root and rooted):
                later = tuple([end if other == slot else other for other in ends[len(own) :]])
                found.add(value, self._complete(depth + 1, later, rooted or root))
        self.known[ends, rooted] = found
        return found

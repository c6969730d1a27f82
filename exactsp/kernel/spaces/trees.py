"""Dependency trees. Slot m - 1 is word m; its value is a head and, if labelled, a label."""

from collections.abc import Iterator, Mapping, Sequence

from ..base import Meter, at_most, limits, require
from .factored import Factored, Link, S, ring, total
from .space import Allowed, Structure


class Trees(Factored):
    def __init__(self, name: str, size: int, labels: Sequence[str]) -> None:
        super().__init__(name, size, labels)
        self.single_root = name.endswith("single-root")
        self.projective = name.startswith("projective")
        self.width = len(labels) or 1  # value = head * width + label; UNSET // width is -1
        at_most((size + 1) * self.width, limits.MAX_VALUES, "pairs of a head and a label")
        suffixes = [f":{label}" for label in labels] or [""]
        self.define(size, [f"{head}{suffix}" for head in range(size + 1) for suffix in suffixes])
        self.clash_price += max(0, size - 64) // 4  # a long tree may be as deep as it is long

    def takes(self, slot: int, value: int) -> bool:
        return value // self.width != slot + 1

    def clash(self, y: Sequence[int], slot: int) -> str | None:
        width, word = self.width, slot + 1
        head = ancestor = y[slot] // width
        for _ in y:  # the bound stops a walk into a cycle of other words
            if ancestor <= 0 or ancestor == word:
                break
            ancestor = y[ancestor - 1] // width
        if ancestor == word:
            return "is its own head" if head == word else "lies on a cycle"
        if head == 0 and self.single_root and any(0 <= value < width for value in y[:slot]):
            return "is a second root"
        if self.projective:
            left, right = min(head, word), max(head, word)
            for inner in range(left + 1, right):
                other = y[inner - 1] // width
                if other >= 0 and not left <= other <= right:
                    return f"has an arc that crosses the arc of word {inner}"
        return None

    def fault(self, y: Structure) -> str | None:
        heads = y if self.width == 1 else [value // self.width for value in y]
        return None if self._sound([0, *heads]) else super().fault(y)

    def _sound(self, heads: Sequence[int]) -> bool:
        """That no word clashes, without walking to the root from every one."""
        walk = [-1] + [0] * self.size  # for each word, where the first walk through it began
        for start in range(1, self.size + 1):
            if walk[start]:
                continue
            word = start
            while not walk[word]:
                walk[word], word = start, heads[word]
            if walk[word] == start:
                return False
        ends: list[int] = []  # of the arcs that are open, the innermost last
        arcs = ((min(arc), -max(arc)) for arc in enumerate(heads)) if self.projective else ()
        for left, back in sorted(arcs):
            while ends and ends[-1] <= left:
                ends.pop()
            if ends and ends[-1] < -back:
                return False
            ends.append(-back)
        return not self.single_root or heads[1:].count(0) == 1

    def items(self, y: Structure) -> frozenset[object]:
        return frozenset(enumerate(y))

    def links(self, allowed: Allowed, meter: Meter) -> Iterator[Link]:
        meter.charge(4 * sum(map(len, allowed)))
        heads = [sorted({value // self.width for value in values}) for values in allowed]
        if self.single_root:
            yield from ring([slot for slot, some in enumerate(heads) if some[0] == 0])
        for slot, some in enumerate(heads):
            yield from ((head - 1, slot) for head in some if head)
            crossed: set[int] = set()
            for head in some if self.projective else ():
                left, right = min(head, slot + 1), max(head, slot + 1)
                meter.charge(right - left)
                between = range(left, right - 1)
                crossed.update([i for i in between if heads[i][0] < left or heads[i][-1] > right])
            meter.charge(8 * len(crossed))
            for inner in sorted(crossed):
                yield from ring([slot, inner])

    def inside(self, items: Sequence[Mapping[int, S]], one: S, bits: int, meter: Meter) -> list[S]:
        """Eisner's recurrence."""
        require(self.projective, "only projective trees have a recurrence")
        n = self.size
        arcs: list[Mapping[int, S]] = [{}, *items]  # arcs[word][head]
        # left[h][i] and right[h][j]: all that h governs on one side, out to word i or j.
        left = [{h: one} for h in range(n + 1)]
        right = [{h: one} for h in range(n + 1)]
        # open_left[m] and open_right[h][m]: the arc to m, with the words between it and its head.
        open_right: list[dict[int, S]] = [{} for _ in range(n + 1)]
        for j in range(1, n + 1):
            open_left: dict[int, S] = {}
            work = 0
            for i in reversed(range(1 if self.single_root else 0, j)):
                if i in arcs[j] or j in arcs[i]:
                    between = [x * left[j][k + 1] for k, x in right[i].items() if k + 1 in left[j]]
                    work += len(between) + len(right[i]) // 16
                    if between and i in arcs[j]:
                        open_right[i][j] = total(between) * arcs[j][i]
                    if between and j in arcs[i]:
                        open_left[i] = total(between) * arcs[i][j]
                leftward = [left[m][i] * x for m, x in open_left.items() if i in left[m]]
                rightward = [x * right[m][j] for m, x in open_right[i].items() if j in right[m]]
                work += 1 + len(leftward + rightward) + (len(open_left) + len(open_right[i])) // 16
                if leftward:
                    left[j][i] = total(leftward)
                if rightward:
                    right[i][j] = total(rightward)
            meter.charge(2 * work, bits)
        if not self.single_root:
            return [right[0][n]] if n in right[0] else []
        roots = [r for r in range(1, n + 1) if 0 in arcs[r] and 1 in left[r] and n in right[r]]
        return [arcs[r][0] * left[r][1] * right[r][n] for r in roots]

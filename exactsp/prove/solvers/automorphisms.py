"""Symmetries that permute the unknowns and flip their signs, found by refining colours."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from exactsp.kernel.base import Json
from exactsp.kernel.forms import Form
from exactsp.kernel.risk import Term
from exactsp.prove.work import Work

Colours = list[int]
Pairs = Sequence[tuple[int, int]]


class Graph:
    """Nodes for ± each unknown, and for all that a symmetry must keep.

    The images of the first `tracked` nodes are found, and must determine those of the rest.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self.work = Work()
        self.moves_much = False  # whether to prefer long cycles, few of which generate a group
        self.literals = [(name, sign) for name in names for sign in (1, -1)]
        self._literal = {literal: n for n, literal in enumerate(self.literals)}
        self.labels: list[Hashable] = ["unknown"] * len(self.literals)
        self.edges = [[(0, n ^ 1)] for n in range(len(self.literals))]
        self._kinds: dict[Hashable, int] = {"opposite": 0}
        self.tracked = len(self.labels)

    def node(self, label: Hashable) -> int:
        self.labels.append(label)
        self.edges.append([])
        return len(self.labels) - 1

    def join(self, a: int, b: int, label: Hashable) -> None:
        kind = self._kinds.setdefault(label, len(self._kinds))
        self.edges[a].append((kind, b))
        self.edges[b].append((kind, a))

    def form(self, role: str, form: Form) -> int:
        node = self.node((role, frozenset(x for x in form.items() if isinstance(x[0], int))))
        for name, x in form.items():
            if isinstance(name, str):
                self.join(node, self._literal[name, 1 if x > 0 else -1], max(x, -x))
        return node

    def term(self, term: Term) -> int:
        node = self.node((term.weight, term.atom.name))
        for option in term.options:
            self.join(node, self.form("option", option), "holds")
        return node

    def colours(self) -> Colours:
        """Nodes of different colours lie in different orbits."""
        refined = self._refine([self.labels] * 2)
        return refined[0] if refined else []

    def _refine(self, both: Sequence[Sequence[Hashable]]) -> list[Colours] | None:
        """Two colourings, refined alike until they are stable. None if they come to differ."""
        count = 0
        while True:
            self.work.charge(sum(map(len, self.edges)))
            numbers: dict[Hashable, int] = {}
            colours = [[numbers.setdefault(x, len(numbers)) for x in side] for side in both]
            if Counter(colours[0]) != Counter(colours[1]):
                return None
            if len(numbers) == count:
                return colours
            count = len(numbers)
            both = [
                [
                    (side[a], *sorted((kind, side[b]) for kind, b in near))
                    for a, near in enumerate(self.edges)
                ]
                for side in colours
            ]

    def _extend(self, both: Sequence[Sequence[Hashable]], pairs: Pairs) -> list[int] | None:
        """Where each tracked node goes, under some automorphism with these pairs."""
        marked = [list(side) for side in both]
        for a, b in pairs:
            marked[0][a] = marked[1][b] = ("marked", a)
        colours = self._refine(marked)
        if colours is None:
            return None
        left, right = (side[: self.tracked] for side in colours)
        sizes = Counter(left)
        open_nodes = [n for n, colour in enumerate(left) if sizes[colour] > 1]
        if not open_nodes:
            place = {colour: n for n, colour in enumerate(right)}
            return [place[colour] for colour in left]
        # Most symmetries move little, so first try to leave in place all that can stay.
        still = [(n, n) for n in open_nodes if left[n] == right[n]]
        first = open_nodes[0]
        last = left[open_nodes[-1]]
        alike = [[n for n, colour in enumerate(side) if colour == last] for side in (left, right)]
        in_order = list(zip(*alike, strict=True)) if self.moves_much else []
        images = [[(first, n)] for n, colour in enumerate(right) if colour == left[first]]
        for guess in filter(None, [in_order, still, *images]):
            if found := self._extend(colours, guess):
                return found
        return None

    def automorphism(self, pairs: Pairs) -> list[int] | None:
        """The images of the tracked nodes, with the second of each pair that of the first."""
        return self._extend([self.labels] * 2, pairs)

    def unknowns(self, images: Sequence[int]) -> Json:
        """Its map of the unknowns, as evidence."""
        moves = {}
        for (name, sign), n in self._literal.items():
            if sign > 0:
                image, side = self.literals[images[n]]
                moves[name] = {"scores": {image: str(side)}}
        return moves

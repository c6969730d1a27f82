"""Exact MAP inference with all its ties, as evidence for the kernel."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice, product
from math import prod

from exactsp import families
from exactsp.kernel.base import InputError, Meter, fields, require
from exactsp.kernel.product import LISTED
from exactsp.kernel.rules.long.arborescence import tight_arcs
from exactsp.kernel.rules.long.maxima import certify
from exactsp.kernel.rules.long.weights import NEUTRAL, Score, Weights, times
from exactsp.kernel.spaces import Part, Space, Structure
from exactsp.kernel.spaces.factored import Factored, total
from exactsp.kernel.spaces.trees import Trees
from exactsp.notation import write
from exactsp.prove.solvers.edmonds import best_tree

TightHeads = Sequence[Mapping[int, int]]  # for each word, its tight heads with their entries


class Forest:
    """A maximum, with all that reach it: a slot's values, or a union or product of two forests."""

    __slots__ = ("count", "left", "right", "score", "slot", "union", "values")
    left: "Forest"
    right: "Forest"

    def __init__(self, score: Score, count: int, slot: int = -1, values: Sequence[int] = ()):
        self.score, self.count, self.slot, self.values = score, count, slot, values
        self.union: bool | None = None

    def _join(self, other: "Forest", union: bool, score: Score, count: int) -> "Forest":
        joined = Forest(score, count)
        joined.left, joined.right, joined.union = self, other, union
        return joined

    def __add__(self, other: "Forest") -> "Forest":
        if self.score == other.score:
            return self._join(other, True, self.score, self.count + other.count)
        return self if self.score > other.score else other

    def __mul__(self, other: "Forest") -> "Forest":
        return self._join(other, False, times(self.score, other.score), self.count * other.count)

    def member(self, rank: int) -> Structure:
        parts: list[Part] = []
        pending = [(self, rank)]
        while pending:
            node, rank = pending.pop()
            if node.union is None:
                parts += [(node.slot, node.values[rank])] if node.values else []
            elif not node.union:
                pending += zip((node.left, node.right), divmod(rank, node.right.count), strict=True)
            elif rank < node.left.count:
                pending.append((node.left, rank))
            else:
                pending.append((node.right, rank - node.left.count))
        return tuple(value for _, value in sorted(parts))


def _write(score: Score) -> list[str]:
    return [write(x) for x in score]


def maximum(space: Space, weights: Weights, limit: int) -> fields.Json:
    """The best structures, or `limit` of them, with what the kernel needs to check that."""
    if not isinstance(space, Factored):
        raise InputError(f"{space.name} has no inference but enumeration")
    dual: fields.Json = {}
    tops = weights.slotwise()
    best = list(product(*tops)) if prod(map(len, tops)) <= 4 else []
    if not best or any(map(space.fault, best)):
        choices = weights.choices(space, Meter())
        if isinstance(space, Trees) and not space.projective:
            arcs = [{head: choice.score for head, choice in row.items()} for row in choices]
            found = best_tree(arcs, space.single_root)
            if found is None:
                raise InputError("every structure has weight 0")
            heads, proof = found
            dual["sets"] = [{"words": words, "factor": _write(x)} for words, x in proof.sets]
            if proof.root != NEUTRAL:
                dual["root"] = _write(proof.root)
            labelled = (
                y
                for tree in _tied_trees(tuple(heads), tight_arcs(space, choices, proof, Meter()))
                for y in product(*[row[h].values for row, h in zip(choices, tree, strict=True)])
            )
            best = list(islice(labelled, limit + 1))
        else:
            items = [
                {key: Forest(x.score, len(x.values), slot, x.values) for key, x in row.items()}
                for slot, row in enumerate(choices)
            ]
            summands = space.inside(items, Forest(NEUTRAL, 1), weights.bits, Meter())
            require(summands, "every structure has weight 0")
            forest = total(summands)
            best = [forest.member(rank) for rank in range(min(forest.count, limit + 1))]
    spelled = [space.spell(y) for y in sorted(best[:limit])]
    return {"structures": spelled, "complete": len(best) <= limit, **dual}


def best_structures(space: Space, u: Mapping[Part, Fraction]) -> Sequence[Structure]:
    """The structures of largest u^y. Spaces without an algorithm are enumerated."""
    table: list[dict[int, Score]] = [{} for _ in range(space.slots)]
    for (slot, value), x in u.items():
        if x:
            table[slot][value] = x, 0
    require(all(table), "every structure has weight 0")
    weights = Weights(table)
    if isinstance(space, Factored):
        return certify(space, weights, maximum(space, weights, LISTED), Meter()).members
    scores = {y: score for y in families.structures(space) if (score := weights.score(y))}
    require(scores, "every structure has weight 0")
    top = max(scores.values())
    return [y for y, x in scores.items() if x == top][:LISTED]


def _tied_trees(first: Structure, tight: TightHeads) -> Iterator[Structure]:
    """Every tree on tight arcs that has as few entries as `first`, once each."""
    seen = set()
    for source in (_swaps(first, tight), _partition(first, tight)):
        for tree in source:
            if tree not in seen:
                seen.add(tree)
                yield tree


def _swaps(first: Structure, tight: TightHeads) -> Iterator[Structure]:
    """Ties that differ in one head. Where ties abound, these fill the list cheaply."""
    yield first
    for slot, row in enumerate(tight):
        for head, entries in row.items():
            if head != first[slot] and entries == row[first[slot]]:
                ancestor = head
                while ancestor not in (0, slot + 1):
                    ancestor = first[ancestor - 1]
                if not ancestor:
                    yield (*first[:slot], head, *first[slot + 1 :])


def _partition(first: Structure, tight: TightHeads) -> Iterator[Structure]:
    """Find a tie unlike a known one, then split on a word where the two differ."""
    free = {word: row for word, row in enumerate(tight, 1) if len(row) > 1}

    def entries(tree: Structure) -> int:
        return sum([row[tree[word - 1]] for word, row in free.items()])

    fewest, pending = entries(first), [(first, free)]
    while pending:
        known, allowed = pending.pop()
        other = _furthest_tie(known, allowed) if allowed else known
        if other == known or entries(other) > fewest:
            continue
        yield other
        word = next(word for word in allowed if other[word - 1] != known[word - 1])
        for tree, keep in ((known, True), (other, False)):
            row = {h: x for h, x in allowed[word].items() if (h == known[word - 1]) == keep}
            narrowed = (allowed | {word: row}).items()
            pending.append((tree, {key: heads for key, heads in narrowed if len(heads) > 1}))


def _furthest_tie(known: Structure, free: Mapping[int, Mapping[int, int]]) -> Structure:
    """Of the trees with the fewest entries, one that keeps the fewest heads of `known`.

    Only `free` words have a choice. Each other is merged into the nearest such word above it.
    """
    nodes = {word: node for node, word in enumerate([0, *free])}
    scale = len(free) + 1  # one more entry outweighs any number of changed heads
    options: list[dict[int, tuple[int, int]]] = []  # by node: the best arc's gain, and its head
    for word in free:
        row: dict[int, tuple[int, int]] = {}
        for head, entries in free[word].items():
            above = head
            while above not in nodes:
                above = known[above - 1]
            if above != word:
                arc = -scale * entries - (head == known[word - 1]), head
                row[nodes[above]] = max(arc, row.get(nodes[above], arc))
        options.append(row)
    arcs = [{node: (1, gain) for node, (gain, _) in row.items()} for row in options]
    found = best_tree(arcs, False)
    if found is None:
        return known
    heads = list(known)
    for word, row, node in zip(free, options, found[0], strict=True):
        heads[word - 1] = row[node][1]
    return tuple(heads)

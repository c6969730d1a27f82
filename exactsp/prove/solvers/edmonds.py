"""Chu-Liu-Edmonds on exact scores, with the dual that proves its tree best."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from exactsp.kernel.rules.long.arborescence import Dual
from exactsp.kernel.rules.long.weights import NEUTRAL, Score, times

ScoredArcs = Sequence[Mapping[int, Score]]  # arcs[word - 1][head]
InArc = tuple[Score, int, int]  # an arc into a node: its reduced score, its head and its word


def _over(a: Score, b: Score) -> Score:
    return (1 if a[0] == b[0] else Fraction(a[0], b[0])), a[1] - b[1]


def _best_tree(arcs: ScoredArcs, root: Score) -> tuple[list[int], Dual] | None:
    """Nodes 1 to n are the words; each cycle that is contracted becomes the next node."""
    n = len(arcs)
    incoming: list[dict[int, InArc]] = [{}]
    for word, row in enumerate(arcs, 1):
        incoming.append({h: (x if h else times(x, root), h, word) for h, x in row.items()})
    words = [[node] for node in range(n + 1)]
    outermost = list(range(n + 1))  # for each word, the node that now holds it
    parent: dict[int, int] = {}
    chosen: dict[int, InArc] = {}
    rooted = {0}
    for start in range(1, n + 1):
        path: list[int] = []
        node = outermost[start]
        while node not in rooted:
            if not incoming[node]:
                return None
            chosen[node] = max(incoming[node].values())
            path.append(node)
            node = outermost[chosen[node][1]]
            if node not in path:
                continue
            cycle, path = path[path.index(node) :], path[: path.index(node)]
            node = len(words)
            words.append([word for member in cycle for word in words[member]])
            for word in words[node]:
                outermost[word] = node
            merged: dict[int, InArc] = {}
            for member in cycle:
                parent[member] = node
                for score, head, word in incoming[member].values():
                    if outermost[head] != node:
                        entry = _over(score, chosen[member][0]), head, word
                        merged[head] = max(entry, merged.get(head, entry))
            incoming.append(merged)
        rooted.update(path)
    heads = [0] * n
    entered: set[int] = set()
    for node in reversed(range(1, len(words))):  # an outer arc overrides the choices that it enters
        if node not in entered:
            _, head, word = chosen[node]
            heads[word - 1] = head
            while word != node:
                entered.add(word)
                word = parent[word]
    sets = [
        (sorted(words[node]), _over(NEUTRAL, chosen[node][0]))
        for node in range(n + 1, len(words))
        if chosen[node][0] != NEUTRAL
    ]
    return heads, Dual(sets, root)


def best_tree(arcs: ScoredArcs, single_root: bool) -> tuple[list[int], Dual] | None:
    """Each word's head, or None if there is no tree. A penalty grows until one root is left."""
    found = _best_tree(arcs, NEUTRAL)
    if found is None or not single_root or found[0].count(0) == 1:
        return found
    rooted = _best_tree([{h: (1, -(not h)) for h in row} for row in arcs], NEUTRAL)
    if rooted is None or rooted[0].count(0) > 1:
        return None
    additive = all(x[0] == 1 for row in arcs for x in row.values())
    penalty = 2
    while found is not None and found[0].count(0) > 1:
        found = _best_tree(arcs, (1, -penalty) if additive else (Fraction(1, penalty), 0))
        penalty *= penalty
    return found

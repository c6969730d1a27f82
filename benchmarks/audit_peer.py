"""The floating-point audit that a user would write with conllu and networkx. It proves nothing."""

import gzip
import json
import sys
from collections import Counter, defaultdict
from math import log
from pathlib import Path

import conllu
import networkx as nx

ROOT_PENALTY = 1e4  # makes a second root arc cost more than any tree gains


def main(folder: str) -> None:
    pooled = defaultdict(Counter)
    for path in sorted(Path(folder).glob("*.conllu*")):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
            for sentence in conllu.parse_incr(file):
                words = [word for word in sentence if isinstance(word["id"], int)]
                pooled[tuple(w["form"] for w in words)][tuple(w["head"] for w in words)] += 1
    disputed = [trees for trees in pooled.values() if len(trees) > 1]
    wrong = 0
    for trees in disputed:
        arcs = Counter((h, m) for y in trees.elements() for m, h in enumerate(y, 1))
        graph = nx.DiGraph()
        for (head, word), count in arcs.items():
            graph.add_edge(head, word, weight=log(count) + ROOT_PENALTY * (head != 0))
        best = nx.maximum_spanning_arborescence(graph)
        predicted = tuple(head for head, _ in sorted(best.edges, key=lambda arc: arc[1]))
        wrong += trees[predicted] < max(trees.values())
    print(json.dumps({"sentences": len(pooled), "disputed": len(disputed), "wrong": wrong}))


if __name__ == "__main__":
    main(sys.argv[1])

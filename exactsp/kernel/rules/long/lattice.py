"""Sets of sequences as paths through a lattice, which may be far too many to list."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise

from ...base import Meter, require
from ...product import Product
from ...spaces.chains import EDGE, Chain
from .weights import NEUTRAL, Score, Weights, times

# For each slot and state, the values that may come next, each once, with the states they lead to.
# Paths start at EDGE, and none ends before the last slot.
Lattice = Sequence[Mapping[Hashable, Sequence[tuple[int, Hashable]]]]


def maximisers(space: Chain, weights: Weights, meter: Meter) -> Lattice:
    """The well-formed sequences of highest score. A state is the value before."""
    rows = weights.choices(space, meter)
    onwards: dict[int, Score] = {v: NEUTRAL for v in rows[-1] if space.follows(v, EDGE)}
    layers = []
    for row, earlier in zip(reversed(rows), reversed([[EDGE], *rows[:-1]]), strict=True):
        meter.charge(len(onwards) * len(earlier), weights.bits)
        scores = {v: times(row[v].score, rest) for v, rest in onwards.items()}
        layer: dict[Hashable, Sequence[tuple[int, Hashable]]] = {}
        onwards = {}
        for before in earlier:
            if legal := [v for v in scores if space.follows(before, v)]:
                onwards[before] = max(scores[v] for v in legal)
                layer[before] = [(v, v) for v in legal if scores[v] == onwards[before]]
        layers.append(layer)
    return layers[::-1]


def of_product(outputs: Product, meter: Meter) -> Lattice:
    """A state is the number of what has been chosen so far in the current group."""
    layers: dict[int, dict[Hashable, list[tuple[int, Hashable]]]] = {}
    for slots, choices in outputs.groups:
        meter.charge(4 * len(slots) * len(choices))
        if len(choices) == 1:
            layers |= {slot: {EDGE: [(v, EDGE)]} for slot, v in zip(slots, choices[0], strict=True)}
            continue
        require(all(b == a + 1 for a, b in pairwise(slots)), "a piece must be a run of words")
        states: dict[tuple[int, int], int] = {}
        for choice in choices:
            state = EDGE
            for slot, value in zip(slots, choice, strict=True):
                if (state, value) not in states:
                    states[state, value] = EDGE if slot == slots[-1] else len(states)
                    edge = value, states[state, value]
                    layers.setdefault(slot, {}).setdefault(state, []).append(edge)
                state = states[state, value]
    return [layers[slot] for slot in range(len(layers))]

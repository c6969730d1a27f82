"""Symmetries of the whole problem, and one pair of outputs from each orbit."""

from collections.abc import Callable
from itertools import permutations

from exactsp.kernel.base import Json, limits
from exactsp.kernel.forms import ONE, unknowns
from exactsp.kernel.rules.descent.problem import Pair, Problem, slope_name
from exactsp.kernel.rules.descent.symmetry import Move, orbits_of
from exactsp.kernel.spaces import Space, Structure
from exactsp.prove import Undecided
from exactsp.prove.solvers.automorphisms import Graph

SWAPS = 10  # up to so many outputs, symmetries move little, since that is easier to read
PairOrbits = tuple[list[Pair], list[Json]]


class ProblemGraph(Graph):
    def __init__(self, problem: Problem) -> None:
        super().__init__(sorted(problem.unknowns))
        self.outputs = {
            z: self.form("score", {ONE: score.get(ONE, 0)} if problem.link else score)
            for z, score in problem.scores.items()
        }
        self.truths = {y: self.form("rest", rest) for y, rest in problem.rests.items()}
        self.tracked = len(self.labels)
        terms = [self.term(term) for term in problem.terms]
        if problem.link:
            self._join_slopes(problem, terms)
        for y, truth in self.truths.items():
            for k, weight in problem.weights[y].items():
                self.join(truth, terms[k], ("weight", weight))
            for z, output in self.outputs.items():
                self.join(truth, output, ("cost", problem.at(problem.costs[z], y)))
        for facts in problem.setting.given.alternatives():
            alternative = self.node("alternative")
            for form, relation in facts.values():
                condition = self.node((relation, form.get(ONE, 0)))
                self.join(alternative, condition, "holds")
                for y, spelled in problem.spelled.items():
                    if form.get(spelled):
                        self.join(condition, self.truths[y], ("given", form[spelled]))

    def _join_slopes(self, problem: Problem, terms: list[int]) -> None:
        """Each output to the options that it reads, whose nodes follow that of their term."""
        options = {
            slope_name(k, j): terms[k] + 1 + j
            for k, term in enumerate(problem.terms)
            for j in range(len(term.options))
        }
        for z, score in problem.scores.items():
            for slope in unknowns(score):
                self.join(self.outputs[z], options[slope], ("reads", score[slope]))


def _move(nodes: dict[Structure, int], images: list[int]) -> Move:
    at = {node: x for x, node in nodes.items()}
    return {x: at[images[node]] for x, node in nodes.items()}


def _written(space: Space, move: Move) -> list[str]:
    return [space.spell(move[x]) for x in space.structures]


def representatives(problem: Problem, turn: Callable[[int], None]) -> PairOrbits:
    """Pairs whose orbits hold all pairs, under these symmetries.

    `turn` gets the work of each search in vain, so that other work can go on between them.
    """
    graph = ProblemGraph(problem)
    colours, nodes = graph.colours(), graph.outputs
    chosen: list[Pair] = []
    covered: set[Pair] = set()
    moves: list[Move] = []
    evidence: list[Json] = []

    def reaching(pair: Pair) -> list[int] | None:
        for known in chosen if len(moves) < limits.MAX_DESCENT else ():
            matched = [(nodes[a], nodes[b]) for a, b in zip(known, pair, strict=True)]
            if all(colours[a] == colours[b] for a, b in matched):
                try:
                    if images := graph.automorphism(matched):
                        return images
                except Undecided:  # the proof is only longer without it
                    return None
        return None

    outputs = problem.outputs.structures
    pairs, far = list(permutations(outputs, 2)), len(outputs) > SWAPS
    if far:  # a long cycle and one swap replace a swap for each output, and are quicker to check
        pairs.insert(1, (outputs[-1], outputs[0]))
    for place, pair in enumerate(pairs):
        if pair in covered:
            continue
        graph.moves_much, before = far and place == 1, graph.work.spent
        if images := reaching(pair):
            moves.append(_move(nodes, images))
            evidence.append(
                {
                    "unknowns": graph.unknowns(images),
                    "structures": _written(problem.space, _move(graph.truths, images)),
                    "outputs": _written(problem.outputs, moves[-1]),
                }
            )
            covered = orbits_of(chosen, moves)
        elif not graph.moves_much:
            chosen.append(pair)
            covered |= orbits_of([pair], moves)
            if graph.work.spent > before:
                turn(graph.work.spent - before)
    return _distinct(chosen, moves), evidence


def _distinct(pairs: list[Pair], moves: list[Move]) -> list[Pair]:
    """A later symmetry may have joined two orbits."""
    kept: list[Pair] = []
    covered: set[Pair] = set()
    for pair in pairs:
        if pair not in covered:
            kept.append(pair)
            covered |= orbits_of([pair], moves)
    return kept

"""Symmetries of the whole problem. A pair of outputs then stands for its orbit."""

from collections.abc import Callable, Collection, Mapping, Sequence

from ...base import at_most, fields, limits, require
from ...facts import Facts
from ...forms import Form, linear, substitute
from ...spaces import Structure
from ..convex.symmetry import Symmetry, read_permutation
from .problem import Pair, Problem

Move = Mapping[Structure, Structure]


def read_symmetries(problem: Problem, value: object) -> list[Move]:
    """How each permutes the outputs."""
    listed = fields.array(value, "symmetries")
    at_most(len(listed), limits.MAX_DESCENT, "symmetries in a proof by descent")
    return [_checked(problem, each) for each in listed]


def _checked(problem: Problem, value: object) -> Move:
    given = fields.record(value, "a symmetry", ("unknowns", "structures", "outputs"))
    symmetry = Symmetry(problem.scores, problem.outputs, given, problem.meter)
    truth = read_permutation(problem.space, given, "structures", problem.meter)
    for y, program in problem.programs.items():
        symmetry.require_carries(program, problem.programs[truth[y]])
    names: dict[str, Form] = {problem.spelled[y]: {problem.spelled[truth[y]]: 1} for y in truth}

    def moved(form: Form) -> object:
        return _key(substitute(form, names, problem.meter))

    def same(form: Form) -> object:
        return _key(linear([(1, form)], problem.meter))

    for z, cost in problem.costs.items():
        kept = moved(cost) == same(problem.costs[symmetry.move[z]])
        require(kept, "a symmetry must leave the costs unchanged")
    alternatives = problem.setting.given.alternatives()
    kept = _conditions(alternatives, moved) == _conditions(alternatives, same)
    require(kept, "a symmetry must leave what is given unchanged")
    return symmetry.move


def _key(form: Form) -> object:
    return frozenset(form.items())


def _conditions(alternatives: Sequence[Facts], write: Callable[[Form], object]) -> object:
    """What is given, whatever its order."""
    return {
        frozenset((write(form), relation) for form, relation in facts.values())
        for facts in alternatives
    }


def orbits_of(pairs: Collection[Pair], moves: Sequence[Move]) -> set[Pair]:
    reached, pending = set(pairs), list(pairs)
    while pending:
        z, y = pending.pop()
        images = {(move[z], move[y]) for move in moves} - reached
        reached |= images
        pending += images
    return reached

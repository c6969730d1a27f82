"""Symmetries of the whole problem. A pair of outputs then stands for its orbit."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ...base import Json, Meter, at_most, fields, limits, require
from ...facts import Facts
from ...forms import Form, frozen, substitute
from ...spaces import Space, Structure
from ...symmetry import Substitution, orbits
from .problem import Pair, Problem

Move = Mapping[Structure, Structure]


class Symmetry(NamedTuple):
    unknowns: Substitution
    structures: Move
    outputs: Move


def read_symmetries(problem: Problem, value: object) -> list[Symmetry]:
    listed = fields.array(value, "symmetries")
    at_most(len(listed), limits.MAX_DESCENT, "symmetries in a proof by descent")
    identity = Substitution(None, problem.meter)
    standard = {y: identity.standard(risk) for y, risk in problem.risks.items() if listed}
    return [_checked(problem, standard, each) for each in listed]


def _checked(problem: Problem, standard: Mapping[Structure, object], value: object) -> Symmetry:
    given, meter = fields.record(value, "a symmetry", Symmetry._fields), problem.meter
    image = Substitution(fields.table(given["unknowns"], "unknowns"), meter)
    truth = _read_move(problem.space, given, "structures", meter)
    move = _read_move(problem.outputs, given, "outputs", meter)
    for y, risk in problem.risks.items():
        kept = image.standard(risk) == standard[truth[y]]
        require(kept, "a symmetry must leave the risk and the constraints unchanged")
    names: dict[str, Form] = {problem.spelled[y]: {problem.spelled[truth[y]]: 1} for y in truth}
    relabelled = partial(substitute, values=names, meter=meter)
    for z, score in _scores_after(problem, image).items():
        carried = frozen(score) == frozen(problem.scores[move[z]])
        require(carried, "a symmetry must carry the scores")
        kept = frozen(relabelled(problem.costs[z])) == frozen(problem.costs[move[z]])
        require(kept, "a symmetry must leave the costs unchanged")
    alternatives = problem.setting.given.alternatives()
    kept = _conditions(alternatives, relabelled) == _conditions(alternatives, dict)
    require(kept, "a symmetry must leave what is given unchanged")
    return Symmetry(image, truth, move)


def _scores_after(problem: Problem, image: Substitution) -> Mapping[Structure, Form]:
    if problem.link is None:
        return {z: image(score) for z, score in problem.scores.items()}
    softmaxes = [list(map(image, options)) for options in problem.link.softmaxes]
    return problem.in_slopes(problem.link._replace(softmaxes=softmaxes))


def _read_move(space: Space, given: Json, key: str, meter: Meter) -> Move:
    names = fields.array(given[key], key, len(space.structures))
    images = space.parse_all([fields.text(y, "an image") for y in names], meter)
    require(len(set(images)) == len(images), f"a symmetry must permute the {key}")
    return dict(zip(space.structures, images, strict=True))


def _conditions(alternatives: Sequence[Facts], write: Callable[[Form], Form]) -> object:
    """What is given, whatever its order."""
    return {
        frozenset((frozen(write(form)), relation) for form, relation in facts.values())
        for facts in alternatives
    }


def orbits_of(pairs: Iterable[Pair], moves: Sequence[Move]) -> set[Pair]:
    def image(move: Move, pair: Pair) -> Pair:
        return move[pair[0]], move[pair[1]]

    return set(orbits(pairs, [partial(image, move) for move in moves]))

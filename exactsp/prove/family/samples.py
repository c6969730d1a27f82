"""The user's loss at one size, as formulas. At a large size it is run on a few structures."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from random import Random
from typing import NamedTuple

from exactsp.kernel.base import InputError, Meter
from exactsp.kernel.claim import Setting
from exactsp.kernel.coordinates import Coordinates
from exactsp.kernel.forms import Form
from exactsp.kernel.formulas.expanding import multiplied_out
from exactsp.kernel.formulas.formula import EXP, LOG_SUM_EXP, SOFTMAX, Algebra, Formula, bottom_up
from exactsp.kernel.losses.convex import RELATIONS
from exactsp.kernel.losses.general import Formulation
from exactsp.kernel.quantifiers import Quantifiers
from exactsp.kernel.risk import Term
from exactsp.kernel.spaces import Space, Structure
from exactsp.kernel.targets import Target
from exactsp.model import calls, noise
from exactsp.model.entries import formula_of
from exactsp.model.general import Builder
from exactsp.model.graph import FREE, Sum, Symbol
from exactsp.model.loss import Loss
from exactsp.model.numbers import REACH, rational
from exactsp.model.outcome import cost_name
from exactsp.model.parameters import Parameters
from exactsp.model.reader import Reader
from exactsp.model.scores import Outputs, Scores, Unknowns
from exactsp.model.undefined import require_defined
from exactsp.prove.coordinates import chart, form_of

FITTED = 12  # no size further than this from the least is fitted
ALL_GOLDS, ALL_OUTPUTS = 5, 64  # up to so many structures, none is left out
FEW_GOLDS, NAMED_GOLDS = 40, 200  # the last sizes with more than one gold

Table = Mapping[Structure, Mapping[Structure, Formula]]


class NoFamily(InputError):
    """No one formula is the loss at every size. `size` is one at which that shows, if any is."""

    def __init__(self, message: str, size: int | None = None) -> None:
        super().__init__(message)
        self.size = size


class Sample(NamedTuple):
    space: Space
    loss: Formulation  # before any noise
    unknowns: Sequence[Sequence[Formula]]  # the score of each slot and value, or 0 for one logit
    quantifiers: Quantifiers | None
    noise: Table
    costs: Table  # under the target `any`
    lists_all: bool  # it read `w.structures`

    def charted(self, formula: Formula, over: str, scale: Formula) -> Coordinates:
        """In the probabilities of the scaled scores, if `over` has any. It is the only gold."""
        algebra, names = self.loss.algebra, {u.name for row in self.unknowns for u in row if u.name}

        def rule(node: Formula, arguments: list[Formula]) -> Formula:
            if node.name in names:
                return node * scale**-1
            if node.operation in (EXP, LOG_SUM_EXP, SOFTMAX):
                arguments = list(map(multiplied_out, arguments))
            return algebra.like(node, arguments)

        rows: list[list[Form]] = [
            [{u.name: 1} if u.name else {} for u in row] for row in self.unknowns
        ]
        if over == "sigmoids":
            rows = [[{}, form] for row in rows for form in row]
        alone = self.loss._replace(gold={(): bottom_up(rule)(formula)}, scores={}, partial=())
        softmaxes = rows if over in ("softmax", "sigmoids") else []
        found = chart(alone, softmaxes, [], self.quantifiers).coordinates
        found.algebra.meter.running = True
        return found


def of_built_in(setting: Setting) -> Sample:
    loss, space = setting.formulation(Meter()), setting.space
    return Sample(space, loss, _unknowns(loss.algebra, space), None, {}, {}, True)


def of_own(own: Loss, target: Target, golds: Sequence[Structure]) -> Sample:
    space, parameters = target.space, Parameters(quantifies=True)
    reader = Reader(own, Unknowns(space, Outputs(target, None)), parameters)

    def name(symbol: Symbol) -> str:
        return str(symbol[1]) if symbol[0] == FREE else space.part_name(symbol)

    build = Builder(name)
    with reader.naming():
        gold = {y: build(reader.graph(y)) for y in golds}
        lefts = [(relation, build(x)) for relation, x in reader.constraints()]
        if not space.one_slot:  # as at one size, a score of 0 that is never read is 0
            read = {build.symbols[u] for x in gold.values() for u in x.unknowns}
            read |= {build.symbols[u] for _, x in lefts for u in x.unknowns}
            build.zeros = {(slot, 0) for slot in range(space.slots)} - read
        outputs = _outputs(space)
        scores = {z: build(_score(reader, z)) for z in (outputs if own.score else outputs[:2])}
        channel = {
            y: {seen: formula_of(_chance(reader, y, seen), build) for seen in [y, *outputs]}
            for y in (golds if own.noise else ())
        }
        if space.size <= NAMED_GOLDS:  # what has cancelled must be defined too
            require_defined(build, reader.unknowns.spell, lefts)
    algebra, unknowns = build.algebra, _unknowns(build.algebra, space)
    for slot, value in build.zeros:
        unknowns[slot][value] = algebra.zero
    costs = {
        y: {z: algebra.unknown(cost_name(*y, *z)) for z in outputs}
        for y in (golds if target.stands_for_all else ())
    }
    constraints = [Term(1, RELATIONS[relation], [form_of(x) or {}]) for relation, x in lefts]
    loss, quantifiers = Formulation(algebra, gold, scores, constraints), parameters.quantifiers(1)
    lists_all = "structures" in vars(reader.unknowns)
    return Sample(space, loss, unknowns, quantifiers, channel, costs, lists_all)


def _unknowns(algebra: Algebra, space: Space) -> list[list[Formula]]:
    return [
        [algebra.unknown(space.part_name((slot, value))) for value in space.values(slot)]
        for slot in range(space.slots)
    ]


def _count(space: Space) -> int:
    return int(len(space.names) ** space.slots)


def golds_at(space: Space, classes: Collection[int], least: int) -> Sequence[Structure]:
    """The true structures to run the loss on. `classes` may be special, and count from 1."""
    size = space.size
    if _count(space) <= (ALL_OUTPUTS if size == least else ALL_GOLDS):
        return space.structures
    if not space.one_slot:
        odd = tuple((slot + 1) % 2 for slot in range(size))
        even = tuple(1 - bit for bit in odd)
        zeros = [(0,) * size] if size == least or classes else []
        return [odd, even, *zeros, (1,) * size] if size < least + FITTED else [odd]
    some = [Random(size).randrange(1, size)] if size <= FEW_GOLDS else []
    named = [n for n in classes if 1 <= n <= size <= NAMED_GOLDS]
    return [(n - 1,) for n in sorted({*some, *named, size})]


def _outputs(space: Space) -> list[Structure]:
    """The first two differ in the first slot alone."""
    zeros = (0,) * (space.slots - 1)
    listed = [(0, *zeros), (1, *zeros)]
    if space.one_slot or _count(space) <= ALL_OUTPUTS:
        return list(dict.fromkeys([*listed, *space.structures]))
    return [*listed, (*zeros, 1), (1,) * space.slots]


def _score(reader: Reader, z: Structure) -> Sum:
    w, output = Scores(reader.unknowns), reader.unknowns.assignment(z)
    return reader.parameters(calls.formula("score", reader.own.score or Scores.score, w, output))


def _chance(reader: Reader, y: Structure, seen: Structure) -> Fraction | Sum:
    assert reader.own.noise
    value = calls.call("noise", reader.own.noise, *map(reader.unknowns.assignment, (y, seen)))
    chance = noise.read_chance(value, reader.parameters)
    return chance if isinstance(chance, Sum) else rational(chance, REACH)

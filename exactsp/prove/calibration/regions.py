"""The distributions at which an output has regret, in pieces on which the regret is linear."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from exactsp.kernel.facts import EQUAL, Fact
from exactsp.kernel.forms import ONE, Form
from exactsp.kernel.rules.descent.problem import REGRET, Case
from exactsp.kernel.spaces import Structure
from exactsp.prove.descent.cases import empty, roots
from exactsp.prove.descent.model import DescentModel
from exactsp.prove.solvers.algebra import primitive
from exactsp.prove.solvers.combination import Polyhedron
from exactsp.prove.solvers.lp import Unending
from exactsp.prove.solvers.polytope import Vertex

Objective = tuple[Fraction, ...]  # its value at each point mass


class Dot(NamedTuple):
    excess: Fraction
    regret: Fraction
    p: Vertex
    output: Structure


class RegretRegion:
    """The given distributions, with their limits, at which one output is in the Bayes set."""

    def __init__(self, model: DescentModel, case: Case) -> None:
        self.model, self.output = model, case.pair[0]
        self.regret = case.about_p[REGRET].form
        self.spelled = list(model.problem.spelled.values())
        total: Form = {ONE: -1, **dict.fromkeys(self.spelled, 1)}
        self.facts = {**case.about_p, "total": Fact(total, EQUAL)}
        lowest = Polyhedron(self.facts, model.work).lowest({y: -x for y, x in self.regret.items()})
        self.most_regret = -lowest.value if lowest else Fraction(0)
        self._slices: dict[Fraction, Polyhedron] = {}
        self.corner = cache(self._corner)

    def _corner(self, regret: Fraction, objective: Objective) -> Vertex | None:
        """Among the distributions with just this regret, one where the objective is least."""
        if regret not in self._slices:
            level = Fact({**self.regret, ONE: -regret}, EQUAL)
            self._slices[regret] = Polyhedron(self.facts | {REGRET: level}, self.model.work)
        form: Form = dict(zip(self.spelled, objective, strict=True))
        with suppress(Unending):  # there are none
            if found := self._slices[regret].lowest(form):
                return tuple(primitive(found.point.get(y, 0) for y in self.spelled))
        return None


def regions(model: DescentModel) -> Iterator[RegretRegion]:
    """Up to the problem's symmetries, and only for outputs that can be predicted."""
    for cases in roots(model, tie=False):
        for case in cases:
            if empty(model, case) is None:
                yield RegretRegion(model, case)

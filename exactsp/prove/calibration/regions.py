"""The distributions at which an output has regret, in pieces on which the regret is linear."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from exactsp.kernel.facts import EQUAL, Fact
from exactsp.kernel.forms import ONE, Form
from exactsp.kernel.rules.descent.problem import REGRET, Case
from exactsp.kernel.spaces import Structure
from exactsp.prove.descent.model import Model
from exactsp.prove.descent.search import empty, roots
from exactsp.prove.solvers.algebra import primitive
from exactsp.prove.solvers.combination import Polyhedron
from exactsp.prove.solvers.lp import Unending
from exactsp.prove.solvers.polytope import Point


class Sample(NamedTuple):
    excess: Fraction
    regret: Fraction
    p: Point
    output: Structure


class Region:
    """The given distributions, with their limits, at which one output is in the Bayes set."""

    def __init__(self, model: Model, case: Case) -> None:
        self.model, self.output = model, case.pair[0]
        self.regret = case.about_p[REGRET].form
        self.spelled = list(model.problem.spelled.values())
        total: Form = {ONE: -1, **dict.fromkeys(self.spelled, 1)}
        self.facts = {**case.about_p, "total": Fact(total, EQUAL)}
        lowest = Polyhedron(self.facts, model.work).lowest({y: -x for y, x in self.regret.items()})
        self.most_regret = -lowest[0] if lowest else Fraction(0)
        self._slices: dict[Fraction, Polyhedron] = {}
        self._corners: dict[object, Point | None] = {}

    def corner(self, regret: Fraction, objective: Form) -> Point | None:
        """Among the distributions with just this regret, one where the objective is least."""
        key = (regret, *objective.items())
        if key not in self._corners:
            self._corners[key] = self._corner(regret, objective)
        return self._corners[key]

    def _corner(self, regret: Fraction, objective: Form) -> Point | None:
        if regret not in self._slices:
            level = Fact({**self.regret, ONE: -regret}, EQUAL)
            self._slices[regret] = Polyhedron(self.facts | {REGRET: level}, self.model.work)
        with suppress(Unending):  # there are none
            if found := self._slices[regret].lowest(objective):
                return tuple(primitive(found[1].get(y, 0) for y in self.spelled))
        return None


def regions(model: Model) -> Iterator[Region]:
    """Up to the problem's symmetries, and only for outputs that can be predicted."""
    for _, cases in roots(model, tie=False):
        for case in cases:
            if empty(model, case) is None:
                yield Region(model, case)

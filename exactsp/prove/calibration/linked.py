"""The excess risk of predicting an output through a link on probabilities, from above.

Those scores are no convex set. But the optimum for a distribution on which z is the Bayes output
predicts z, and for a log-sum-exp its excess risk at p is a Kullback-Leibler divergence.
"""

from fractions import Fraction
from functools import cache

import numpy as np

from exactsp.kernel.base import Json, Meter
from exactsp.kernel.base.bounds import Bracket
from exactsp.kernel.rules.convex.duality import Path
from exactsp.kernel.rules.descent.bounds import read_predicting
from exactsp.kernel.rules.descent.cases import BITS
from exactsp.kernel.spaces import Structure
from exactsp.prove import Undecided
from exactsp.prove.calibration.excess import Excess
from exactsp.prove.descent.model import DescentModel, giving_up
from exactsp.prove.descent.predicting import near_optimum, points_along
from exactsp.prove.solvers.polytope import Polytope, Vertex, dot

STEPS, GRID, INWARDS = 200, 10**12, 1e-4


class LinkedExcess(Excess):
    def __init__(self, model: DescentModel) -> None:
        super().__init__(model)
        self._corners = cache(self._bayes_corners)

    def _bayes_corners(self, z: Structure) -> tuple[list[Vertex], list[list[Fraction]]]:
        """Of the distributions whose Bayes set holds z, with the forms that cut them out."""
        model, problem = self.model, self.problem
        forms = [model.values(problem.excess_cost(y, z)) for y in problem.scores if y != z]
        polytope = Polytope.simplex(len(problem.spelled), model.work)
        for form in forms:
            polytope = polytope.cut(form)
        return list(polytope.vertices), [list(map(Fraction, form)) for form in forms]

    def ray(self, p: Vertex, z: Structure) -> Json:
        """The optimum for a distribution near p, just past the tie of z with the best output."""
        corners, forms = self._corners(z)
        worst = min(forms, key=lambda form: dot(form, p))
        ties = [x for x in corners if not dot(worst, x)] or corners
        if not ties:
            raise Undecided("the output is in no Bayes set")
        face, whole, target = (_normalised(x) for x in (ties, corners, [p]))
        weights = np.full(len(face), 1 / len(face))
        for _ in range(STEPS):  # expectation maximisation
            weights *= face @ (target[0] / np.maximum(weights @ face, 1e-300))
        near = weights @ face
        near += INWARDS * np.abs(near - target[0]).sum() * whole.mean(axis=0)
        counts = [int(x * GRID) + 1 for x in near]
        return near_optimum(self.problem.expansion.risk(self.model.distribution(counts), Meter()))

    def _enclosure(self, p: Vertex, z: Structure | None) -> Bracket:
        if z is None:
            return super()._enclosure(p, z)
        with giving_up():
            *_, point = points_along(self.ray(p, z))
            read_predicting(self.problem, point, z)
            risk = self.problem.expansion.risk(self.model.distribution(p), Meter())
            return self._enclose(p, None)[0], Path({"w": point}, Meter()).ceiling(risk, BITS)


def _normalised(vertices: list[Vertex]) -> "np.ndarray":
    return np.array([[x / sum(vertex) for x in vertex] for vertex in vertices], float)

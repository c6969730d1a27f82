"""The least risk of a piecewise-linear loss, exactly. At a point p it is times the total count."""

from collections.abc import Mapping
from fractions import Fraction

from exactsp.kernel.base import Rational
from exactsp.kernel.forms import linear
from exactsp.kernel.rules.convex.duality import Path
from exactsp.kernel.rules.descent.bounds import losses
from exactsp.kernel.rules.descent.cases import BITS
from exactsp.kernel.spaces import Structure
from exactsp.prove import Undecided
from exactsp.prove.descent.model import DescentModel
from exactsp.prove.solvers.combination import Lowest, Polyhedron
from exactsp.prove.solvers.polytope import Vertex


class LeastRisk:
    def __init__(self, model: DescentModel) -> None:
        self.model, self.problem, self.losses = model, model.problem, losses(model.problem)
        self._scores: dict[Structure | None, Polyhedron] = {}
        self._lowest: dict[tuple[Vertex, Structure | None], Lowest] = {}

    def at(self, p: Vertex, z: Structure | None = None) -> Lowest:
        """Over all scores, or over those that predict z."""
        if z not in self._scores:
            facts = self.model.domain if z is None else self.problem.case((z, z), {}, False).about_w
            self._scores[z] = Polyhedron(self.model.without_slopes(facts), self.model.work)
        if (p, z) not in self._lowest:
            risk = linear(list(zip(p, self.losses.values(), strict=True)), self.problem.meter)
            if (found := self._scores[z].lowest(risk)) is None:
                raise Undecided("the risk is not bounded below")
            self._lowest[p, z] = found
        return self._lowest[p, z]

    def excess(self, p: Vertex, z: Structure) -> Fraction:
        return self.at(p, z).value - self.at(p).value

    def losses_at(self, point: Mapping[str, Rational]) -> list[Fraction]:
        """Those of each structure, as the kernel takes them."""
        path = Path({"w": self.model.point(point), "d": {}}, self.problem.meter)
        return [path.ceiling(risk, BITS) for risk in self.problem.risks.values()]

    def tangent(self, p: Vertex) -> list[Fraction]:
        """A form in p that is nowhere below the least risk, and meets it at p."""
        return self.losses_at(self.at(p).point)

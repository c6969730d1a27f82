"""The least excess risk of predicting an output at one distribution.

It is the least risk where the output has the highest score, less the least risk anywhere. Each of
the two is enclosed by the kernel's own floor and ceiling, those of the rule `convex`.
"""

from fractions import Fraction
from functools import cache

from exactsp.kernel.base import Meter
from exactsp.kernel.base.bounds import Bracket
from exactsp.kernel.forms import enclose
from exactsp.kernel.rules.convex.duality import Path, floor, read_slopes
from exactsp.kernel.rules.descent.cases import BITS
from exactsp.kernel.spaces import Structure
from exactsp.prove.descent.least_risk import LeastRisk
from exactsp.prove.descent.model import DescentModel, giving_up
from exactsp.prove.descent.predicting import near_optimum, where_first
from exactsp.prove.solvers.polytope import Vertex


class Excess:
    """Its methods raise `Undecided` where a solver fails."""

    def __init__(self, model: DescentModel) -> None:
        self.model, self.problem = model, model.problem
        self.exact = LeastRisk(model) if model.is_linear else None
        self._enclose = cache(self._enclosure)

    def estimate(self, p: Vertex, z: Structure) -> Fraction:
        """Enough to compare candidates. For a piecewise-linear loss it is exact, and quicker."""
        return self.exact.excess(p, z) / sum(p) if self.exact else self.checked(p, z)[1]

    def checked(self, p: Vertex, z: Structure) -> Bracket:
        (low, high), (least_low, least_high) = self._enclose(p, z), self._enclose(p, None)
        return low - least_high, high - least_low

    def _enclosure(self, p: Vertex, z: Structure | None) -> Bracket:
        """Of the least risk over all scores, or over those that predict z."""
        problem, meter = self.problem, Meter()
        with giving_up():
            program = problem.expansion.risk(self.model.distribution(p), Meter())
            program = program if z is None else where_first(problem, program, z)
            if self.exact:
                point = self.model.point(self.exact.at(p, z).point)
                evidence = {"slopes": self.model.stationary(program), "w": point, "d": {}}
            else:
                evidence = near_optimum(program)
            least = floor(program, read_slopes(program, evidence["slopes"], meter), meter)
            return enclose(least, BITS, meter)[0], Path(evidence, meter).ceiling(program, BITS)

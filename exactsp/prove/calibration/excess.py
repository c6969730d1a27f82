"""The least excess risk of predicting an output at one distribution.

It is the least risk where the output has the highest score, less the least risk anywhere. Each of
the two is enclosed by the kernel's own floor and ceiling, those of the rule `convex`.
"""

from fractions import Fraction

from exactsp.kernel.atoms import NON_POSITIVE
from exactsp.kernel.base import Json, Meter
from exactsp.kernel.base.bounds import Interval
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.forms import enclose, linear
from exactsp.kernel.losses.expansion import Program, Term
from exactsp.kernel.rules.convex.duality import Path, floor, read_slopes
from exactsp.kernel.rules.descent.bounds import losses
from exactsp.kernel.spaces import Structure
from exactsp.notation import write
from exactsp.prove import Undecided
from exactsp.prove.convex import model as convex
from exactsp.prove.convex import slopes as find
from exactsp.prove.convex.newton import estimate
from exactsp.prove.descent.model import Model, giving_up, written
from exactsp.prove.solvers.combination import Polyhedron
from exactsp.prove.solvers.polytope import Point

BITS = 64


class Excess:
    """Its methods raise `Undecided` where a solver fails."""

    def __init__(self, model: Model) -> None:
        self.model, self.problem = model, model.problem
        self.is_linear = all(term.atom.piecewise_linear for term in self.problem.terms)
        self.losses = losses(self.problem) if self.is_linear else {}
        self._regions: dict[Structure | None, Polyhedron] = {}
        self._lowest: dict[
            tuple[Point, Structure | None], tuple[Fraction, dict[str, Fraction]]
        ] = {}
        self._enclosed: dict[tuple[Point, Structure | None], Interval] = {}

    def distribution(self, p: Point) -> Distribution:
        return Distribution(dict(zip(self.problem.spelled, p, strict=True)))

    def estimate(self, p: Point, z: Structure) -> Fraction:
        """Enough to compare candidates. For a piecewise-linear loss it is exact, and quicker."""
        if self.is_linear:
            return (self.lowest(p, z)[0] - self.lowest(p, None)[0]) / sum(p)
        return self.checked(p, z)[1]

    def checked(self, p: Point, z: Structure) -> Interval:
        (low, high), (least_low, least_high) = self._enclose(p, z), self._enclose(p, None)
        return low - least_high, high - least_low

    def lowest(self, p: Point, z: Structure | None) -> tuple[Fraction, dict[str, Fraction]]:
        """The least piecewise-linear risk times the total count, and a point that has it."""
        if z not in self._regions:
            facts = dict(self.model.domain)
            if z is not None:
                facts = self.model.without_slopes(self.problem.case((z, z), {}, False).about_w)
            self._regions[z] = Polyhedron(facts, self.model.work)
        if (p, z) not in self._lowest:
            risk = linear(list(zip(p, self.losses.values(), strict=True)), self.problem.meter)
            if (found := self._regions[z].lowest(risk)) is None:
                raise Undecided("the risk is not bounded below")
            self._lowest[p, z] = found
        return self._lowest[p, z]

    def _program(self, p: Point, z: Structure | None) -> Program:
        problem = self.problem
        program = problem.expansion.program(self.distribution(p), Meter())
        rivals = [] if z is None else [problem.lead(y, z) for y in problem.scores if y != z]
        region = [Term(1, NON_POSITIVE, [lead]) for lead in rivals]
        return program._replace(terms=[*program.terms, *region])

    def _enclose(self, p: Point, z: Structure | None) -> Interval:
        if (p, z) not in self._enclosed:
            with giving_up():
                program, meter = self._program(p, z), Meter()
                if self.is_linear:
                    point = self.model.point(self.lowest(p, z)[1])
                    evidence = {"slopes": self.model.stationary(program), "w": point, "d": {}}
                else:
                    evidence = _near_optimum(program)
                least = floor(program, read_slopes(program, evidence["slopes"], meter), meter)
                ceiling = Path(evidence, meter).ceiling(program, BITS)
                self._enclosed[p, z] = enclose(least, BITS, meter)[0], ceiling
        return self._enclosed[p, z]


def _near_optimum(program: Program) -> Json:
    model = convex.Model(program)
    near = estimate(model)
    slopes = find.rounded(model, near)
    if slopes is None:
        raise Undecided("the solver found no optimum")
    return {
        "slopes": [[write(slopes[j]) for j in span] for span in model.spans],
        "w": written(find.trial_point(model, near)),
        "d": written(model.d),
    }

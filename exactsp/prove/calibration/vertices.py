"""The calibration function of a piecewise-linear loss, exactly.

Let H(p) be the least risk, and H_z(p) the least where z is predicted. Both are concave. So
H_z(p) − t is concave on the polytope t ≤ H(p), and is least at a vertex, where it is the excess.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from exactsp.kernel.claim import Bound
from exactsp.prove.calibration.regions import Dot, RegretRegion
from exactsp.prove.descent.least_risk import LeastRisk
from exactsp.prove.solvers.algebra import primitive
from exactsp.prove.solvers.polytope import Polytope, Vertex, dot


def _under_least_risk(least: LeastRisk, region: RegretRegion) -> Polytope:
    """A last coordinate holds the height above the plane through H at the point masses."""
    model, size = least.model, len(region.spelled)
    plane = [least.at(p).value for p in Polytope.simplex(size, model.work).vertices]

    def under_optimum(p: Vertex) -> list[Fraction]:
        return [*(x - base for x, base in zip(least.tangent(p), plane, strict=True)), Fraction(-1)]

    polytope = Polytope.simplex(size + 1, model.work).cut(under_optimum((1,) * size))
    for values in model.inequalities(region.facts):
        polytope = polytope.cut([*values, 0])
    settled: set[Vertex] = set()
    while vertex := next((x for x in polytope.vertices if x[-1] and x not in settled), None):
        ceiling = under_optimum(_counts(vertex))
        if dot(ceiling, vertex) < 0:
            polytope = polytope.cut(ceiling)
        settled.add(vertex)
    return polytope


def _counts(vertex: Vertex) -> Vertex:
    return tuple(primitive(vertex[:-1]))


def samples(
    least: LeastRisk, regions: Sequence[RegretRegion], levels: Sequence[Fraction], bound: Bound
) -> Iterator[Dot]:
    """For each level, the least excess among all distributions with at least that regret."""
    polytopes = [_under_least_risk(least, region) for region in regions]
    for level in levels:
        candidates = set()
        for region, polytope in zip(regions, polytopes, strict=True):
            regret = least.model.values(region.regret)
            enough = polytope.cut([*(x - level for x in regret), 0])
            for p in map(_counts, enough.vertices):
                candidates.add((Fraction(dot(regret, p), sum(p)), p, region.output))
        best = None
        for size, p, z in sorted(candidates):
            if best and best.excess <= bound.constant * size**bound.power:
                break  # by the theorem, the rest have no less
            sample = Dot(least.excess(p, z) / sum(p), size, p, z)
            best = min(best, sample) if best else sample
        if best:
            yield best

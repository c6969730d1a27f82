"""The calibration function of a piecewise-linear loss, exactly.

Let H(p) be the least risk, and H_z(p) the least where z is predicted. Both are concave. So
H_z(p) − t is concave on the polytope t ≤ H(p), and is least at a vertex, where it is the excess.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from exactsp.kernel.claim import Bound
from exactsp.kernel.facts import EQUAL
from exactsp.kernel.forms import ONE
from exactsp.prove.calibration.excess import Excess
from exactsp.prove.calibration.regions import Region, Sample
from exactsp.prove.solvers.algebra import primitive
from exactsp.prove.solvers.polytope import Point, Polytope, dot


def _under_least_risk(excess: Excess, region: Region) -> Polytope:
    """A last coordinate holds the height above the plane through H at the point masses."""
    model, size = excess.model, len(region.spelled)
    masses = Polytope.simplex(size, model.work).vertices
    plane = [excess.lowest(p, None)[0] for p in masses]

    def under_optimum(p: Point) -> list[Fraction]:
        w = excess.lowest(p, None)[1]
        losses = [
            sum(x if key == ONE else x * w.get(str(key), 0) for key, x in form.items())
            for form in excess.losses.values()
        ]
        return [*(loss - base for loss, base in zip(losses, plane, strict=True)), Fraction(-1)]

    polytope = Polytope.simplex(size + 1, model.work).cut(under_optimum((1,) * size))
    for form, relation in region.facts.values():
        values = [*model.values(form), 0]
        polytope = polytope.cut(values)
        if relation == EQUAL:
            polytope = polytope.cut([-x for x in values])
    settled: set[Point] = set()
    while vertex := next((x for x in polytope.vertices if x[-1] and x not in settled), None):
        ceiling = under_optimum(_counts(vertex))
        if dot(ceiling, vertex) < 0:
            polytope = polytope.cut(ceiling)
        settled.add(vertex)
    return polytope


def _counts(vertex: Point) -> Point:
    return tuple(primitive(vertex[:-1]))


def samples(
    excess: Excess, regions: Sequence[Region], levels: Sequence[Fraction], bound: Bound
) -> Iterator[Sample]:
    """For each level, the least excess among all distributions with at least that regret."""
    polytopes = [_under_least_risk(excess, region) for region in regions]
    for level in levels:
        candidates = set()
        for region, polytope in zip(regions, polytopes, strict=True):
            regret = excess.model.values(region.regret)
            enough = polytope.cut([*(x - level for x in regret), 0])
            for p in map(_counts, enough.vertices):
                candidates.add((Fraction(dot(regret, p), sum(p)), p, region.output))
        best = None
        for size, p, z in sorted(candidates):
            if best and best.excess <= bound.constant * size**bound.power:
                break  # by the theorem, the rest have no less
            sample = Sample(excess.estimate(p, z), size, p, z)
            best = min(best, sample) if best else sample
        if best:
            yield best

"""Points that predict an output, and have little risk."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from exactsp.kernel.atoms import NON_POSITIVE
from exactsp.kernel.base import Json, Rational
from exactsp.kernel.forms import ONE, Form
from exactsp.kernel.risk import Risk, Term
from exactsp.kernel.rules.descent.problem import Problem
from exactsp.kernel.spaces import Structure
from exactsp.notation import write
from exactsp.prove import Undecided
from exactsp.prove.convex import slopes as find
from exactsp.prove.convex.forms import add, moved
from exactsp.prove.convex.model import RiskModel
from exactsp.prove.convex.newton import estimate
from exactsp.prove.descent.model import written

DENOMINATORS, LENGTHS = (1, 10, 1000, 10**6), (4, 16, 64)


def where_first(problem: Problem, risk: Risk, z: Structure, margin: Rational = 0) -> Risk:
    """The risk, with the constraints that z leads by the margin."""
    leads = [problem.lead(y, z) for y in problem.scores if y != z]
    room: Form = {ONE: margin}
    behind = [Term(1, NON_POSITIVE, [add((1, lead), (1, room))]) for lead in leads]
    return risk._replace(terms=[*risk.terms, *behind])


def near_optimum(program: Risk) -> Json:
    """Stationary slopes and a ray, which nearly meet."""
    model = RiskModel(program)
    near = estimate(model)
    slopes = find.rounded(model, near)
    if slopes is None:
        raise Undecided("the solver found no optimum")
    return {
        "slopes": [[write(slopes[j]) for j in span] for span in model.spans],
        "w": written(find.trial_point(model, near)),
        "d": written(model.d),
    }


def points_along(ray: Json) -> Iterator[dict[str, str]]:
    """Short ones first. Rounding may break a constraint, so the last are not rounded."""
    w, d = ({name: Fraction(x) for name, x in ray[key].items()} for key in ("w", "d"))
    rounded = [{name: x.limit_denominator(n) for name, x in w.items()} for n in DENOMINATORS]
    for start, length in product([*rounded, w], LENGTHS if d else [0]):
        yield written(moved(start, length, d))

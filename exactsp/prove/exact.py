"""Optimal rays of a sum of log-sum-exps, and evidence for the rule `exact`."""

from fractions import Fraction
from typing import TYPE_CHECKING

from exactsp.kernel.base import Meter, fields
from exactsp.kernel.forms import unknowns
from exactsp.kernel.losses import Loss
from exactsp.kernel.ray import Ray, expectation
from exactsp.kernel.risk import Block, Risk
from exactsp.notation import write_ray
from exactsp.prove.hints import gold_options, guess, is_one_softmax

if TYPE_CHECKING:
    from exactsp.prove.solvers.face import Face


def closed_form(loss: Loss, block: Block, risk: Risk) -> Ray | None:
    """A guess from the marginals, if it is stationary."""
    u = guess(loss, block)
    if u is None:
        return None
    ray = Ray(u, {part: -1 for names in block.parts for part in names.values() if part not in u})
    if loss.ranks_by_product:  # for such a loss the guess is known to be right
        return ray
    return None if unknowns(expectation(risk, ray.softmaxes(risk, Meter()), Meter())) else ray


def face_of(loss: Loss, block: Block, risk: Risk) -> "Face":
    """What the optima keep, where there is no closed form."""
    from exactsp.prove.solvers.face import Face

    if known := gold_options(loss, block):
        return Face(risk, [part for names in block.parts for part in names.values()], known)

    from exactsp.prove.convex.model import RiskModel

    return RiskModel(risk).face if risk.terms else Face(risk, [], [])


def evidence(loss: Loss, block: Block, ray: Ray) -> fields.Json:
    if is_one_softmax(loss):  # with Z = 1, products read as probabilities
        leaders = ray.leaders(block.scores, Meter())
        z = sum(Meter().monomials(ray.u, leaders.values()))
        last = {block.parts[-1][y[-1]] for y in leaders}
        ray = Ray({**ray.u, **{part: ray.u.get(part, Fraction(1)) / z for part in last}}, ray.d)
    return {"rule": "exact", **write_ray(block.space, ray)}

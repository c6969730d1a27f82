"""Evidence for a model that predicts the structure of least loss."""

from collections.abc import Iterator
from fractions import Fraction

from exactsp import progress
from exactsp.kernel.atoms import MAXIMUM
from exactsp.kernel.base import InputError, Json, Meter, quote
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.forms import ONE
from exactsp.kernel.risk import Block, Risk, Term
from exactsp.notation import write_ray, write_shares
from exactsp.prove import Unbounded
from exactsp.prove.convex.evidence import stationary_slopes
from exactsp.prove.exact import face_of
from exactsp.prove.solvers.algebra import primitive
from exactsp.prove.solvers.softmaxes import Solver


def attempts(setting: Setting, p: Distribution) -> Iterator[Json]:
    """Evidence at rising precision, until the kernel accepts one."""
    space, loss = setting.space, setting.loss
    block, factors = Block.whole(space, p), list(_factors(setting))
    risk = loss.risk(block, setting.target, Meter())
    progress.report("minimising the risk")
    for ray, dual in Solver(risk, face_of(loss, block, risk)).optima():
        extra = {} if dual is None else {"dual": write_shares(dual)}
        yield {"rule": "least-loss", **write_ray(space, ray), **extra, "factors": factors}


def _factors(setting: Setting) -> Iterator[list[list[str]]]:
    """The loss for each structure, as a sum of cross-entropies."""
    loss = setting.loss.expansion(setting.target, Meter())
    for done, (y, (weights, rest)) in enumerate(loss.gold.items()):
        progress.report("factoring the loss", done, len(loss.gold))
        # Maxima allow the same slopes as log-sum-exps, and need only one linear program.
        risk = Risk([Term(x, MAXIMUM, loss.terms[k].options) for k, x in weights.items()], rest, {})
        try:
            slopes = None if rest.get(ONE) else stationary_slopes(risk)
        except Unbounded:
            slopes = None
        if slopes is None:
            raise InputError(
                f"the loss for {quote(setting.space.spell(y))} is not a sum of cross-entropies, "
                'so it cannot be declared with predicts="least-loss"'
            )
        yield write_shares([primitive(map(Fraction, row)) for row in slopes])

"""Evidence for the rule `convex`: an exact optimum if its slopes are rational, or two numbers."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from exactsp.kernel.base import Json, Meter
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.losses import CarriedLoss
from exactsp.kernel.risk import Block
from exactsp.kernel.spaces import Space, Structure
from exactsp.notation import write
from exactsp.prove import Undecided
from exactsp.prove.convex import slopes as find
from exactsp.prove.convex.attained import Attained
from exactsp.prove.convex.enclosed import Enclosed
from exactsp.prove.convex.model import RiskModel, is_curved
from exactsp.prove.convex.newton import estimate
from exactsp.prove.convex.optima import Optima
from exactsp.prove.solvers.lp import Unending
from exactsp.prove.units import divided, loss_unit, restored_slopes, scaled, times


def attempts(setting: Setting, p: Distribution) -> Iterator[Json]:
    bayes = list(setting.target.bayes(p, Meter()).listing.members)
    loss, outputs = setting.loss, setting.target.outputs
    if not isinstance(loss, CarriedLoss):
        risk = loss.risk(Block.whole(setting.space, p), setting.target, Meter())
        yield from _attempts(RiskModel(risk), outputs, bayes)
        return
    whole = loss.expansion(setting.target, Meter())
    unit = loss_unit(whole)
    try:
        model = RiskModel(divided(whole, unit).risk(p, Meter()))
        for evidence in _attempts(model, setting.target.outputs, bayes):
            yield _restored(evidence, len(whole.constraints), unit)
    except OverflowError:
        raise Undecided("the numbers of this loss are too long for the solver") from None


def _restored(evidence: Json, constraints: int, unit: Fraction) -> Json:
    """For `unit` times the loss: the multipliers of rivals and of constraints grow with it."""
    first, losers = len(evidence["slopes"]) - constraints, {}
    for z, reason in evidence["losers"].items():
        steps = [[k, j, x if k < first else write(scaled(x, unit))] for k, j, x in reason["steps"]]
        losers[z] = {"rivals": times(reason["rivals"], unit), "steps": steps}
    slopes = restored_slopes(evidence["slopes"], constraints, unit)
    return evidence | {"slopes": slopes, "losers": losers}


def _attempts(model: RiskModel, outputs: Space, bayes: list[Structure]) -> Iterator[Json]:
    def attained(slopes: find.AllSlopes | None) -> Iterator[Json]:
        with suppress(Unending):  # no point has the slopes that were guessed
            if slopes is None:
                return
            if evidence := Attained(Optima(model, slopes), outputs, bayes).evidence():
                yield evidence

    if not any(is_curved(term.atom) for term in model.terms):
        yield from attained(find.linear_program(model))
        return
    near = estimate(model)
    yield from attained(find.quadratic_program(model, near) or find.recognised(model, near))
    slopes = find.rounded(model, near)
    if slopes is None:
        raise Undecided("the solver found no optimum; the loss may be too badly scaled for it")
    if find.are_forced(model, near):
        yield from attained(slopes)
    with suppress(Unending):
        optima = Optima(model, slopes, find.trial_point(model, near))
        yield from Enclosed(optima, outputs, bayes).attempts()

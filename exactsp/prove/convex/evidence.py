"""Evidence for the rule `convex`: an exact optimum if its slopes are rational, or two numbers."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from math import isqrt

from exactsp import progress
from exactsp.kernel.base import InputError, Json, Meter, Rational, bit_size
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.forms import enclose, log_of
from exactsp.kernel.losses import ConvexLoss
from exactsp.kernel.losses.built_in import Sparsemap
from exactsp.kernel.optima import radius
from exactsp.kernel.ray import Ray, Shares, require_softmaxes
from exactsp.kernel.risk import Block, Risk
from exactsp.notation import write
from exactsp.prove import Undecided
from exactsp.prove.convex import slopes as find
from exactsp.prove.convex.attained import ExactSearch
from exactsp.prove.convex.enclosed import TrialSearch
from exactsp.prove.convex.forms import Vector
from exactsp.prove.convex.model import RiskModel, is_constraint
from exactsp.prove.convex.newton import estimate
from exactsp.prove.convex.optima import OptimalSet
from exactsp.prove.hints import marginals
from exactsp.prove.solvers.lp import Unending
from exactsp.prove.solvers.softmaxes import Solver
from exactsp.prove.units import divided, loss_unit, restored_slopes, scaled, times

FLOAT_NOISE = Fraction(1, 10**11)  # at a point in floats, a lead below this may be a tie
LONG = 36  # bits in a numerator and its denominator
CHEAP = 200_000  # options times unknowns times digits, up to which every precision is tried
Guess = tuple[find.AllSlopes, Vector | None, Rational]  # the arguments of an `OptimalSet`


def attempts(setting: Setting, p: Distribution, *, verdict_only: bool) -> Iterator[Json]:
    progress.report("building the risk")
    loss, unit = setting.loss, Fraction(1)
    if isinstance(loss, ConvexLoss):
        unit = loss_unit(loss.whole)
        risk = divided(loss.whole, unit).risk(p, Meter())
    else:
        risk = loss.risk(Block.whole(setting.space, p), setting.target, Meter())
    progress.report("minimising the risk")
    try:
        for evidence in attempts_on(RiskModel(risk), setting, p, verdict_only=verdict_only):
            progress.report("checking the evidence")
            yield evidence if unit == 1 else _restored(evidence, risk, unit)
    except OverflowError:
        raise Undecided("the numbers of this loss are too long for the solver") from None


def attempts_on(
    model: RiskModel, setting: Setting, p: Distribution, *, verdict_only: bool = False
) -> Iterator[Json]:
    outputs, bayes = setting.target.outputs, setting.target.bayes(p, Meter()).listing.members
    start = marginals(Block.whole(setting.space, p)) if isinstance(setting.loss, Sparsemap) else {}
    # Long numbers hide rational optima and small leads from floats, though seldom the verdict.
    numbers = chain(model.rest.values(), (term.weight for term in model.terms))
    thorough = not verdict_only and bit_size(numbers) > LONG
    weaker: list[Iterator[Json]] = []  # evidence that says less waits for a higher precision
    for guess in _optima(model, {str(part): x for part, x in start.items()}, thorough):
        with suppress(Unending):  # no point has the slopes that were guessed
            optima = OptimalSet(model, *guess)
            if optima.noise:
                search = TrialSearch(optima, outputs, bayes)
                best = next(others := search.attempts())
                if thorough and len(search.first) > 1 and "symmetries" not in best:
                    weaker.append(chain([best], others))
                else:
                    weaker.append(others)
                    yield best
            elif found := ExactSearch(optima, outputs, bayes).evidence(verdict_only=verdict_only):
                yield found
    yield from chain(*weaker)


def stationary_slopes(risk: Risk) -> list[list[str]]:
    """They show that the risk is bounded below."""
    model = RiskModel(risk)
    return model.written(find.linear_program(model)[0])


def _restored(evidence: Json, risk: Risk, unit: Fraction) -> Json:
    """For `unit` times the loss: the multipliers of rivals and of constraints grow with it."""
    constraints = sum(is_constraint(term.atom) for term in risk.terms)
    first, losers = len(evidence["slopes"]) - constraints, {}
    for z, reason in evidence["losers"].items():
        steps = [[k, j, x if k < first else write(scaled(x, unit))] for k, j, x in reason["steps"]]
        losers[z] = {"rivals": times(reason["rivals"], unit), "steps": steps}
    slopes = restored_slopes(evidence["slopes"], constraints, unit)
    return evidence | {"slopes": slopes, "losers": losers}


def _optima(model: RiskModel, start: Vector, thorough: bool) -> Iterator[Guess]:
    """Guesses at the optima, the best first. `start` is an optimum to prefer, unless empty."""
    if model.piecewise:
        slopes, point = find.linear_program(model)
        yield slopes, start or point, 0
        return
    try:
        require_softmaxes(model.terms)
    except InputError:
        yield from _in_floats(model)
    else:
        yield from _ever_closer(model, thorough)


def _in_floats(model: RiskModel) -> Iterator[Guess]:
    near = estimate(model)
    if slopes := find.quadratic_program(model, near) or find.recognised(model, near):
        yield slopes, None, 0
    slopes = find.rounded(model, near)
    if slopes is None:
        raise Undecided("the solver found no optimum; the loss may be too badly scaled for it")
    if find.are_forced(model, slopes, near.ties):
        yield slopes, None, 0
    yield slopes, find.trial_point(model, near), FLOAT_NOISE


def _ever_closer(model: RiskModel, thorough: bool) -> Iterator[Guess]:
    """Softmaxes of integer options have a solver of any precision."""
    solver = Solver(model.risk, model.face)
    optima: Iterable[tuple[Ray, Shares | None]] = solver.optima()
    if thorough and solver.x.size * solver.input_digits <= CHEAP:
        optima = sorted(optima, key=lambda found: found[1] is not None)  # an exact one first
    for ray, dual in optima:
        fitted = ray.softmaxes(model.risk, Meter())
        slopes: find.AllSlopes = []
        for row in dual or fitted:
            slopes += Meter().quotients(row, sum(row))
        error = radius([1] * len(dual), dual, fitted, Meter()) if dual else 0
        if not error or find.are_forced(model, slopes, []):
            yield slopes, None, 0
            continue
        longest = isqrt(error.denominator) // 10 + 1  # slopes may be rational though u is not
        if all(abs(Fraction(x).limit_denominator(longest) - x) <= 10 * x * error for x in slopes):
            yield [Fraction(x).limit_denominator(longest) for x in slopes], None, 0
        bits, places = bit_size([error]) + 20, len(write(error.denominator)) + 2
        logs = {str(name): enclose(log_of(x), bits, Meter())[0] for name, x in ray.u.items()}
        yield slopes, {name: round(x, places) for name, x in logs.items()}, 10 * error

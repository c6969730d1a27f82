"""A bound on the sum of a loss's exps, wherever the risk is no more than at an anchor."""

from contextlib import suppress
from fractions import Fraction
from math import ceil

from exactsp.kernel.atoms.exp import Exp
from exactsp.kernel.base import InputError, Json
from exactsp.kernel.forms import enclose
from exactsp.kernel.rules.convex.duality import floor, read_slopes
from exactsp.kernel.rules.descent.bounds import lightened, read_predicting
from exactsp.kernel.rules.descent.cases import BITS
from exactsp.kernel.spaces import Structure
from exactsp.notation import write
from exactsp.prove import Undecided
from exactsp.prove.descent.model import DescentModel
from exactsp.prove.descent.predicting import near_optimum, points_along, where_first

SHARES = (Fraction(1), Fraction(1, 2))  # at half their weight, every loss keeps a floor
MARGINS = (0, Fraction(1, 1000))  # a tie may be at an irrational point
SHORT = 1000  # a denominator
LITTLE_MORE = Fraction(1005, 1000)
BETTER = Fraction(19, 20)  # a longer point must gain so much


def exps(model: DescentModel) -> Json | None:
    """The evidence of that name. None if there is no exp, or no anchor."""
    if not any(isinstance(term.atom, Exp) for term in model.problem.terms):
        return None
    for share in SHARES:
        with suppress(Undecided):
            return _with_share(model, share)
    return None


def _with_share(model: DescentModel, share: Fraction) -> Json:
    problem, meter = model.problem, model.problem.meter
    floors, lows = [], []
    for risk in problem.risks.values():
        light = lightened(risk, share)
        floors.append(model.stationary(light))
        least = floor(light, read_slopes(light, floors[-1], meter), meter)
        lows.append(enclose(least, BITS, meter)[0])
    anchors, heights = {}, []
    for z in dict.fromkeys(z for z, _ in model.orbits[0]):
        if found := _anchor(model, z, lows):
            heights.append(found[0])
            anchors[problem.outputs.spell(z)] = found[1]
    if not anchors:
        raise Undecided("no point was found that predicts an output")
    most = _short_above(max(heights) / share)
    return {"share": write(share), "floors": floors, "anchors": anchors, "most": write(most)}


def _short_above(x: Fraction) -> Fraction:
    """Itself if it is short, and otherwise the simplest number that is a little more."""
    if x.denominator <= SHORT:
        return x
    above = (Fraction(ceil(x * n), n) for n in range(1, SHORT))
    return next((near for near in above if near <= x * LITTLE_MORE), x)


def _anchor(
    model: DescentModel, z: Structure, lows: list[Fraction]
) -> tuple[Fraction, Json] | None:
    """A point that predicts z, with the most by which a loss there exceeds its floor."""
    problem, best = model.problem, None
    uniform = problem.expansion.risk(model.distribution([1] * len(lows)), problem.meter)
    points: list[Json] = [{}]
    for margin in MARGINS:
        with suppress(Undecided, InputError):
            program = uniform if problem.link else where_first(problem, uniform, z, margin)
            points += points_along(near_optimum(program))
        for point in points:
            with suppress(InputError):
                path = read_predicting(problem, point, z)
                losses = [path.ceiling(risk, BITS) for risk in problem.risks.values()]
                height = max(x - low for x, low in zip(losses, lows, strict=True))
                if best is None or height < BETTER * best[0]:
                    best = height, point
        if best:
            break
    return best

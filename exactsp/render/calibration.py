"""A bound and the calibration function above it, in TikZ."""

import json
import re
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction

from exactsp.kernel.claim import Bound, Setting
from exactsp.notation import brief, decimal, write, write_distribution
from exactsp.records import Calibration, CalibrationPoint
from exactsp.render import tex
from exactsp.render.claim import given_clause
from exactsp.render.templating import render

WIDTH, HEIGHT = 96, 60  # millimetres
TICKS = 5  # on an axis, at most
SPECIAL = re.compile(r"\\\\|[%$#&_^~]")  # to TeX, as JSON writes them


def _ticks(top: Fraction) -> list[Fraction]:
    """Multiples of 1, 2 or 5 times a power of ten."""
    unit = Fraction(1)
    while unit * TICKS > top:
        unit /= 10
    while unit * TICKS * 10 < top:
        unit *= 10
    step = next(unit * k for k in (1, 2, 5, 10) if unit * k * TICKS >= top)
    return [step * k for k in range(1, top // step + 1)]


def _label(x: Fraction) -> str:
    return tex.rounded(decimal(x, 3))


def _factor(x: Fraction) -> str:
    if x.denominator > 1:
        return rf"\frac{{{brief(x.numerator)}}}{{{brief(x.denominator)}}}"
    return "" if x == 1 else brief(x)


def _record(setting: Setting, point: CalibrationPoint) -> str:
    """One line of ASCII, so that a user's names cannot leave the comment that holds it."""
    excess: object = write(point.low)
    if point.low != point.high:
        excess = [decimal(point.low, 12, ROUND_FLOOR), decimal(point.high, 12, ROUND_CEILING)]
    output = setting.target.outputs.spell(point.output)
    p = write_distribution(setting.space, point.p)
    line = json.dumps({"regret": write(point.regret), "excess": excess, "output": output, "p": p})
    return SPECIAL.sub(lambda found: rf"\u{ord(found[0][0]):04x}", line)


def picture(setting: Setting, bound: Bound, found: Calibration) -> str:
    right, top = found.points[-1].regret, max(point.high for point in found.points)

    def place(regret: Fraction, excess: Fraction) -> str:
        """Scaled here, since TeX's own numbers are small."""
        return f"({float(WIDTH * regret / right):.3f},{float(HEIGHT * excess / top):.3f})"

    zero, end = Fraction(0), bound.constant * right**bound.power
    # As a cubic Bézier curve, the line or the parabola is exact.
    heights = (end / 3, 2 * end / 3) if bound.power == 1 else (zero, end / 3)
    return render(
        "calibration.tex",
        WIDTH=WIDTH,
        HEIGHT=HEIGHT,
        setting=setting,
        bound=bound,
        given=given_clause(setting, tex.LATEX),
        constant=_factor(bound.constant),
        curve=[place(right / 3, heights[0]), place(2 * right / 3, heights[1]), place(right, end)],
        across=[(place(x, zero), _label(x)) for x in _ticks(right)],
        up=[(place(zero, y), _label(y)) for y in _ticks(top)],
        points=[(place(x.regret, x.high), _record(setting, x)) for x in found.points],
        exact=all(point.low == point.high for point in found.points),
        exhaustive=found.exhaustive,
    )


def omission(reason: str) -> str:
    return rf"\exactspstep{{The calibration function}} is not drawn: {tex.code(reason)}."

"""A bound and the calibration function above it, in TikZ."""

import json
import re
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction

from exactsp.kernel.claim import Bound, Setting
from exactsp.notation import decimal, write, write_distribution
from exactsp.records import Calibration, CalibrationPoint
from exactsp.render import statement
from exactsp.render.document import Figure, Inline, Math
from exactsp.render.figures import subject, tikz

WIDTH, HEIGHT = 58, 34  # millimetres, to fit a column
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


def _record(setting: Setting, point: CalibrationPoint) -> str:
    """One line of ASCII, so that a user's names cannot leave the comment that holds it."""
    excess: object = write(point.low)
    if point.low != point.high:
        excess = [decimal(point.low, 12, ROUND_FLOOR), decimal(point.high, 12, ROUND_CEILING)]
    output = setting.target.outputs.spell(point.output)
    p = write_distribution(setting.space, point.p)
    line = json.dumps({"regret": write(point.regret), "excess": excess, "output": output, "p": p})
    return SPECIAL.sub(lambda found: rf"\u{ord(found[0][0]):04x}", line)


def figure(setting: Setting, bound: Bound, found: Calibration, nouns: statement.Nouns) -> Figure:
    right, top = found.points[-1].regret, max(point.high for point in found.points)

    def place(regret: Fraction, excess: Fraction) -> str:
        """Scaled here, since TeX's own numbers are small."""
        return f"({float(WIDTH * regret / right):.3f},{float(HEIGHT * excess / top):.3f})"

    zero, end = Fraction(0), bound.constant * right**bound.power
    # As a cubic Bézier curve, the line or the parabola is exact.
    first, second = (end / 3, 2 * end / 3) if bound.power == 1 else (zero, end / 3)
    controls = f"{place(right / 3, first)} and {place(2 * right / 3, second)}"
    dots = "calibration function" if found.exhaustive else "least excess risk found"
    commands = [
        rf"\draw[->] (0,0) node[below left] {{$0$}} -- ({WIDTH + 3},0);",
        rf"\draw[->] (0,0) -- (0,{HEIGHT + 3}) node[right] {{excess risk}};",
        rf"\node at ({WIDTH // 2},-7) {{regret #1}};",
        rf"\draw[thick, blue!60!black] (0,0) .. controls {controls} .. {place(right, end)};",
        rf"\fill[red!70!black] (5,{HEIGHT - 3}) circle (.6) +(2,0) node[right, black] {{{dots}}};",
        rf"\draw[thick, blue!60!black] (3,{HEIGHT - 7}) -- +(4,0) node[right, black] {{#2}};",
    ]
    for point in found.points:
        centre = place(point.regret, point.high)
        commands.append(rf"\fill[red!70!black] {centre} circle (.6); % {_record(setting, point)}")
    curve = statement.least_excess(bound)
    labels: list[Inline] = [Math("Δ"), ["bound ", Math(curve), ", sharp" if bound.sharp else ""]]
    ticks = [(x, f"{place(x, zero)} -- +(0,-1) node[below]") for x in _ticks(right)]
    for x, tick in ticks + [(y, f"{place(zero, y)} -- +(-1,0) node[left]") for y in _ticks(top)]:
        labels.append(Math(decimal(x, 3)))
        commands.append(rf"\draw {tick} {{#{len(labels)}}};")
    clause = statement.given(setting)
    where = clause and [", where ", clause, " (limits included)"]
    relation = "passes through the dots" if found.exhaustive else "is nowhere above a dot"
    apart = f". The calibration function {relation} (not certified)."
    caption = ["The proved bound for ", subject(setting, nouns), where, apart]
    return Figure(tikz("x=1mm, y=1mm", commands, labels), caption)

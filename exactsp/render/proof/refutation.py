"""Why a stated bound is false."""

import json
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from fractions import Fraction

from exactsp.kernel.claim import Bound
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.forms import enclose
from exactsp.kernel.rules.convex.duality import floor
from exactsp.kernel.rules.descent.cases import BITS, Example
from exactsp.kernel.verify import Theorem
from exactsp.notation import decimal
from exactsp.render import checked
from exactsp.render.document import Detail, Inline, Paragraph, Passage, Scalar, fill
from exactsp.render.formula import Formulas
from exactsp.render.proof.cases import lower_bound, write_point
from exactsp.render.statement import least_excess

SHORT = 10_000  # a denominator that is shown as it is
DIGITS = (4, 8, 16, 32, 0)  # with 0, a number is exact


def optimum_of(theorem: Theorem) -> Theorem:
    """The theorem on one distribution that a proof by `no-bound` holds, checked on its own."""
    whole = json.loads(theorem.text)
    claim = {key: x for key, x in whole["claim"].items() if key != "bound"} | {"kind": "instance"}
    return Theorem(whole | {"claim": claim, "evidence": whole["evidence"]["optimum"]}, fill=True)


def no_bound() -> Paragraph:
    text = (
        "So an output with regret is predicted at scores whose excess risk is as small as one "
        "likes, and no bound holds, whatever its constant and its power."
    )
    return Paragraph(text, "no bound")


def below_bound(example: Example, bound: Bound, formulas: Formulas) -> Iterator[Passage]:
    problem, meter = example.problem, example.problem.meter
    risk = problem.expansion.risk(example.p, meter)
    least, most = floor(risk, example.slopes, meter), example.point.ceiling(risk, BITS)
    at = write_point(problem, formulas, "w", example.point.w)
    yield from _prediction(formulas, example.p, at, formulas.output(example.predicted))
    yield _shortfall(bound, example.regret, most, enclose(least, BITS, meter)[0])
    if formulas.detail >= Detail.PAGE:
        yield Paragraph(["Indeed ", lower_bound(problem, formulas, "R", risk, example.slopes)])


def _prediction(formulas: Formulas, p: Distribution, at: Inline, z: Inline) -> Iterator[Passage]:
    if formulas.detail is Detail.SCREEN:  # elsewhere it stands with the statement
        yield Paragraph(checked.distribution(formulas, p), "distribution")
    yield Paragraph(fill("At {w}, the output {z} is predicted.", w=at, z=z), "scores")


def _shortfall(bound: Bound, regret: Fraction, most: Fraction, least: Fraction) -> Paragraph:
    """Rounded outwards, to as few digits as still show the inequality."""
    asked = bound.constant * regret**bound.power
    exact = max(most.denominator, least.denominator) <= SHORT
    for digits in (0, *DIGITS) if exact else DIGITS:
        high, low = _outwards(most, digits, ROUND_CEILING), _outwards(least, digits, ROUND_FLOOR)
        gap = _outwards(high[0] - low[0], digits, ROUND_CEILING)
        wanted = _outwards(asked, digits, ROUND_FLOOR)
        if gap[0] < wanted[0]:
            break
    relation = "=" if wanted[0] == asked else ">"
    text = fill(
        "Its regret is $Δ = {regret}$. As $R(w) <= {most}$ and $inf R >= {least}$, the excess risk "
        f"is at most ${{gap}}$. The bound asks for ${{formula}} {relation} {{asked}}$.",
        regret=Scalar(regret),
        most=high[1],
        least=low[1],
        gap=gap[1],
        formula=least_excess(bound),
        asked=wanted[1],
    )
    return Paragraph(text, "excess risk")


def _outwards(x: Fraction, digits: int, rounding: str) -> tuple[Fraction, Inline]:
    if not digits:
        return x, Scalar(x)
    text = decimal(x, digits, rounding)
    return Fraction(text), format(Decimal(text), "f")

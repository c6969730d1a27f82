"""A convex loss and the evidence of the rule `convex`, as LaTeX formulas."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from exactsp.kernel.base import Json, Meter
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.forms import ONE, Form
from exactsp.kernel.losses.convex import ConvexLoss
from exactsp.kernel.rules.convex.duality import Path
from exactsp.render import summary, tex
from exactsp.render.formulas import SHOWN, Formulas


def _entries(formulas: Formulas, letter: str, values: Iterable[tuple[str, Form]]) -> list[str]:
    entries = []
    for name, form in [pair for pair in values if any(pair[1].values())][: 2 * SHOWN + 1]:
        rational = set(form) == {ONE}
        value = tex.number(Fraction(form[ONE])) if rational else formulas.affine(form)
        relation = "" if value.startswith(r"\approx") else "= "
        entries.append(f"{formulas.unknown(name, letter)} {relation}{value}")
    return entries


def _slopes(row: Sequence[str]) -> str:
    shown = [tex.rounded(summary.number(Fraction(x), 12)) for x in row[:SHOWN]]
    return "(" + r",\allowbreak ".join(shown + [r"\ldots"] * (len(row) > SHOWN)) + ")"


def problem(formulas: Formulas, loss: ConvexLoss) -> dict[str, Any]:
    """What the loss says beside its values: the scores of the outputs, and the constraints."""
    scores = list(loss.scores.items()) if "scores" in loss.source else []
    return {
        "scores": [(z, formulas.affine(score)) for z, score in scores[:SHOWN]],
        "more_scores": len(scores[SHOWN:]),
        "constraints": [formulas.term(term) for term in loss.constraints[: SHOWN + 1]],
    }


def solution(
    formulas: Formulas, loss: ConvexLoss, p: Distribution, evidence: Json
) -> dict[str, Any]:
    """The terms of the risk with their slopes, and the ray."""
    meter = Meter()
    program, path = loss.program(p, meter), Path(evidence, meter)
    pairs = list(zip(program.terms, evidence["slopes"], strict=True))
    return {
        "terms": [
            (tex.LATEX.sum([(term.weight, formulas.term(term))]), _slopes(row))
            for term, row in pairs[:SHOWN]
        ],
        "more_terms": len(pairs[SHOWN:]),
        "rest": formulas.affine(program.rest),
        "w": _entries(formulas, "w", path.w.items()),
        "d": _entries(formulas, "d", ((name, {ONE: x}) for name, x in path.d.items())),
    }

"""Why a loss or a risk is bounded below: each term lies above an affine function."""

from collections.abc import Sequence

from exactsp.kernel.atoms.atom import Slopes
from exactsp.kernel.atoms.domain import Constraint
from exactsp.kernel.base import Meter
from exactsp.kernel.forms import Form, linear
from exactsp.kernel.risk import Risk, Term
from exactsp.kernel.rules.convex.duality import floor
from exactsp.render.descent.outline import Outline
from exactsp.render.formulas import SHOWN, Formulas
from exactsp.render.listings import point
from exactsp.render.step import Step


def _minorant(term: Term, r: Slopes) -> Form:
    """Fenchel and Young's affine function below the term."""
    meter = Meter()
    return linear([*zip(r, term.options, strict=True), (-1, term.atom.conjugate(r, meter))], meter)


def minorants(formulas: Formulas, program: Risk, slopes: Sequence[Slopes]) -> list[str]:
    """An inequality for each term. With their weights, they sum to the floor."""
    notation, lines = formulas.notation, []
    for term, r in list(zip(program.terms, slopes, strict=True))[: notation.room(SHOWN)]:
        below = formulas.affine(_minorant(term, r))
        if not isinstance(term.atom, Constraint):
            lines.append(f"{formulas.term(term)} {notation.relations['>=']} {below}")
        elif any(r):
            lines.append(f"0 {notation.relations['==' if term.atom.signed else '>=']} {below}")
    return lines + formulas.more(len(program.terms) - notation.room(SHOWN))


def bounded(outline: Outline, formulas: Formulas) -> Step:
    """One gold for each orbit: a symmetry carries its floor to the others."""
    problem, notation = outline.problem, formulas.notation
    golds, room, lines = outline.golds(), notation.room(SHOWN), []
    unknowns = "w, v" if problem.expansion.inner else "w"
    for y in golds[:room]:
        program, meter = problem.risks[y], Meter()
        slopes = outline.parsed.floors[y]
        least = formulas.affine(floor(program, slopes, meter))
        gold = formulas.label(problem.spelled[y])
        loss = f"ℓ({unknowns}, {gold}) = {formulas.gold(problem.expansion, y)}"
        line = notation.math(f"{loss} {notation.relations['>=']} {least}")
        reasons = ", ".join(map(notation.math, minorants(formulas, program, slopes)))
        if not any(map(_minorant, program.terms, slopes)):
            reasons = "no term is negative"
        lines.append(f"{line}, as {reasons}.")
    lines += map(notation.math, formulas.more(len(golds) - room))
    opening = "The loss is bounded below, and so is the risk."
    if len(golds) < len(problem.risks):
        opening += " The symmetries below give the other golds."
    if problem.expansion.constraints:
        start = outline.parsed.point
        opening += f" The constraints hold at {point(formulas, 'w', start.w, problem.unknowns)}."
    return Step("floor", [opening, *lines])

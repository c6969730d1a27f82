"""A theorem as LaTeX. The prover finds what a page shows beside it, and a renderer writes it."""

from collections.abc import Mapping
from functools import lru_cache

from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.kernel.base import InputError, require
from exactsp.kernel.claim import Bound, Setting
from exactsp.kernel.optima import Optima
from exactsp.kernel.rules.convex.enclosed import Enclosed
from exactsp.kernel.verify import Theorem
from exactsp.model.names import unknown
from exactsp.prove import Undecided
from exactsp.records import Calibration
from exactsp.render import page
from exactsp.render.calibration import figure
from exactsp.render.document import Code, Detail, Figure, Paragraph, Passage
from exactsp.render.formats.latex import Setter
from exactsp.render.formula import Formulas
from exactsp.render.names import names_in
from exactsp.render.statement import NOUNS, OURS, Nouns


def _texts(given: object, what: str) -> dict[str, str]:
    cure = f"{what} must map strings to strings that are not empty"
    if not isinstance(given, Mapping):
        raise InputError(cure)
    require(all(isinstance(x, str) and x.strip() for pair in given.items() for x in pair), cure)
    return dict(given)


@lru_cache(maxsize=1)  # it goes into the theorem's file, and then into one of its own
def _points(setting: Setting, bound: Bound) -> Calibration | str:
    from exactsp.prove.calibration.points import calibration

    try:
        return calibration(setting, bound)
    except Undecided as error:
        return str(error)


def picture(setting: Setting, bound: Bound, nouns: Nouns = OURS) -> Figure | str:
    """The picture of a bound, or why there is none."""
    found = _points(setting, bound)
    return found if isinstance(found, str) else figure(setting, bound, found, nouns)


def _closed_form(theorem: Theorem) -> list[Passage]:
    """An optimum that the kernel only encloses may have one."""
    found = theorem.parsed
    enclosed = isinstance(found, Enclosed) or (isinstance(found, Optima) and found.radius)
    if not enclosed or theorem.claim.setting.loss.atoms != {LOG_SUM_EXP}:
        return []
    if isinstance(found, Enclosed) and found.orbits.maps:
        return []  # SymPy's optimum need not be the symmetric one, which decides
    from exactsp.prove.symbolic.steps import certified_steps
    from exactsp.render.derivation import closed_form

    derivation = certified_steps(theorem)
    return closed_form(Formulas(theorem.claim.setting), derivation) if derivation else []


def body(
    theorem: Theorem,
    citation: page.Citation,
    short: bool = False,
    names: Nouns = OURS,
    symbols: Mapping[str, str] = OURS,
    *,
    pictured: bool = True,
) -> str:
    setting, bound, nouns = theorem.claim.setting, theorem.claim.bound, _texts(names, "names")
    for key in nouns:
        if key not in NOUNS:
            raise unknown("thing to name", key, NOUNS)
    setter = Setter(_texts(symbols, "symbols"), names_in(setting))
    detail, appended = (Detail.SHORT, []) if short else (Detail.PAGE, _closed_form(theorem))
    text = page.theorem_and_proof(theorem, citation, setter, detail, nouns, appended)
    if not bound or theorem.verdict == "refuted" or short or not pictured:
        return text
    drawn = picture(setting, bound, nouns)
    if isinstance(drawn, str):
        omission = Paragraph(["The calibration function is not drawn: ", Code(drawn), "."])
        return f"{text}\n{setter.passages([omission])}"
    return f"{text}\n{setter.passages([drawn])}"

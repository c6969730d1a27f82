"""The single distributions in a proof by cases: where it ties, and where its bound is attained."""

from collections.abc import Sequence
from fractions import Fraction

from exactsp.kernel.atoms.atom import Slopes
from exactsp.kernel.atoms.domain import Constraint
from exactsp.kernel.base import Meter
from exactsp.kernel.forms import ONE, Form, log_of
from exactsp.kernel.optima import Optima
from exactsp.kernel.risk import Risk
from exactsp.kernel.rules.convex.attained import Attained
from exactsp.kernel.rules.convex.duality import floor
from exactsp.kernel.rules.descent.cases import BITS
from exactsp.render import words
from exactsp.render.descent.floors import minorants
from exactsp.render.descent.outline import Outline
from exactsp.render.formulas import SHOWN, Formulas
from exactsp.render.listings import distribution, point
from exactsp.render.step import Step


def tie(outline: Outline, formulas: Formulas) -> list[Step]:
    setting, quote = outline.claim.setting, formulas.notation.code
    assert outline.tie
    p, (_, outcome, parsed) = outline.tie
    text = "a member of the Bayes set with a worse output"
    if outcome is not None and outcome.predicted is not None:
        predicted, bayes = (
            words.listing_words(setting, listing, quote)
            for listing in (outcome.predicted, outcome.bayes)
        )
        text = f"{predicted}; the Bayes set is {bayes}"
    steps = [Step("a tie", [f"At {distribution(formulas, p)}, an optimum ties {text}."])]
    if outline.detail.by_hand:
        steps.append(Step("that optimum", _optimum(outline, formulas, parsed)))
    return steps


def _optimum(outline: Outline, formulas: Formulas, parsed: object) -> list[str]:
    """The optimum of the witness, in the form that its own rule gives."""
    problem, math = outline.problem, formulas.notation.math
    if isinstance(parsed, Attained):
        w, d = parsed.path.w, parsed.path.d
    elif isinstance(parsed, Optima) and not parsed.radius:
        w, d = {name: log_of(x) for name, x in parsed.ray.u.items()}, parsed.ray.d
    else:
        return [
            "The certificate proves it without a closed form. "
            f"{formulas.notation.code('exactsp check')} on this distribution shows that proof."
        ]
    names = problem.unknowns - set(problem.expansion.inner)
    text = f"It is {point(formulas, 'w', w, names)}"
    if any(d.values()):
        ray: dict[str, Form] = {name: {ONE: x} for name, x in d.items() if x}
        text += f", moved ever further along {point(formulas, 'd', ray, names)}"
    if isinstance(parsed, Optima):
        return [f"{text}. The risk is convex, and there its gradient tends to 0."]
    if problem.expansion.inner:
        return [f"{text}. Its projection onto the hull of the structures is the mean gold."]
    program, slopes = parsed.risk, parsed.slopes
    least = formulas.affine(floor(program, slopes, Meter()))
    return [
        f"{text}, where the risk is {math(least)}. That is its least value:",
        *_floor(formulas, program, slopes),
    ]


def _floor(formulas: Formulas, program: Risk, slopes: Sequence[Slopes]) -> list[str]:
    """The risk on one distribution, its floor, and the inequalities that sum to it."""
    notation = formulas.notation
    terms = [term for term in program.terms if not isinstance(term.atom, Constraint)]
    room = notation.room(SHOWN)
    summands = [(term.weight, formulas.term(term)) for term in terms[:room]]
    summands += [(1, more) for more in formulas.more(len(terms) - room)]
    risk = notation.sum(summands + formulas.summands(program.rest))
    least = formulas.affine(floor(program, slopes, Meter()))
    line = notation.math(f"R(w) = {risk} {notation.relations['>=']} {least}")
    return [f"{line}, since", *map(notation.math, minorants(formulas, program, slopes))]


def sharp(outline: Outline, formulas: Formulas, constant: Fraction) -> Step:
    setting, notation, meter = outline.claim.setting, formulas.notation, Meter()
    assert outline.parsed.sharp
    p, path, z, regret, slopes = outline.parsed.sharp
    program = outline.problem.expansion.risk(p, meter)
    least = floor(program, slopes, meter)

    math, number = notation.math, notation.number
    at_most, at_least = notation.relations["<="], notation.relations[">="]
    limit = "" if setting.given.holds(p, meter) else ", a limit of those that are given"
    scores = point(formulas, "w", path.w, outline.problem.unknowns)
    risk = math(f"R(w) {at_most} {number(path.ceiling(program, BITS))}")
    everywhere = math(f"R {at_least} {formulas.affine(least)}")
    text = (
        f"Take {distribution(formulas, p)}{limit}. Then {scores} predicts "
        f"{formulas.output(z)}, with the regret {math(number(regret))}. "
        f"As {risk} and {everywhere} everywhere, the excess risk is at most "
        f"{math(number(constant * regret))}. So no constant above {math(number(constant))} holds."
    )
    if not outline.detail.by_hand:
        return Step("sharp", [text])
    return Step("sharp", [f"{text} The lower bound is", *_floor(formulas, program, slopes)])

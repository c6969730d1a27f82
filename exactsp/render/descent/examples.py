"""The single distributions in a proof by cases: where it ties, and where its bound is attained."""

from collections.abc import Sequence
from fractions import Fraction

from exactsp.kernel.atoms import MAXIMUM
from exactsp.kernel.atoms.atom import Slopes
from exactsp.kernel.atoms.domain import Constraint
from exactsp.kernel.base import Json, Meter, Rational
from exactsp.kernel.claim import Claim
from exactsp.kernel.distribution import Distribution, read_distribution
from exactsp.kernel.forms import ONE, Form, Key
from exactsp.kernel.risk import Block, Risk, Term, read_shares
from exactsp.kernel.rules.convex.duality import Path, floor, read_slopes
from exactsp.kernel.rules.descent.cases import BITS
from exactsp.kernel.verify import conclude
from exactsp.render import words
from exactsp.render.descent.floors import minorants
from exactsp.render.descent.outline import Outline
from exactsp.render.formulas import SHOWN, Formulas
from exactsp.render.listings import distribution, point
from exactsp.render.step import Step


def tie(outline: Outline, formulas: Formulas) -> list[Step]:
    setting, quote = outline.claim.setting, formulas.notation.code
    p = setting.read_distribution(outline.evidence["witness"], Meter())
    _, outcome = conclude(Claim("instance", setting, (p,)), outline.evidence["tie"], Meter())
    text = "a member of the Bayes set with a worse output"
    if outcome is not None and outcome.predicted is not None:
        predicted, bayes = (
            words.listing_words(setting, listing, quote)
            for listing in (outcome.predicted, outcome.bayes)
        )
        text = f"{predicted}; the Bayes set is {bayes}"
    steps = [Step("a tie", [f"At {distribution(formulas, p)}, an optimum ties {text}."])]
    if outline.detail.by_hand:
        steps.append(Step("that optimum", _optimum(outline, formulas, p)))
    return steps


def _optimum(outline: Outline, formulas: Formulas, p: Distribution) -> list[str]:
    """The optimum of the witness, in the form that its own rule gives."""
    evidence, problem, math = outline.evidence["tie"], outline.problem, formulas.notation.math
    enclosed = "bits" in evidence or ("u" in evidence and "dual" in evidence)
    if enclosed or evidence.keys().isdisjoint(("w", "u")):
        return [
            "The certificate proves it without a closed form. "
            f"{formulas.notation.code('exactsp check')} on this distribution shows that proof."
        ]
    logs: Json = dict(evidence.get("logs", {}))
    for name, u in evidence.get("u", {}).items():
        logs.setdefault(u, {})[name] = "1"
    path = Path({"w": evidence.get("w", {}), "d": evidence.get("d", {}), "logs": logs}, Meter())
    names = problem.unknowns - set(problem.expansion.inner)
    text = f"It is {point(formulas, 'w', path.w, names)}"
    if any(path.d.values()):
        ray: dict[str, Form] = {name: {ONE: x} for name, x in path.d.items() if x}
        text += f", moved ever further along {point(formulas, 'd', ray, names)}"
    if "u" in evidence:
        return [f"{text}. The risk is convex, and there its gradient tends to 0."]
    if problem.expansion.inner:
        return [f"{text}. Its projection onto the hull of the structures is the mean gold."]
    if "slopes" in evidence:
        program = problem.expansion.risk(p, Meter())
        slopes = read_slopes(program, evidence["slopes"], Meter())
    else:
        program, slopes = _maxima(outline, p, evidence["dual"])
    least = formulas.affine(floor(program, slopes, Meter()))
    return [
        f"{text}, where the risk is {math(least)}. That is its least value:",
        *_floor(formulas, program, slopes),
    ]


def _maxima(outline: Outline, p: Distribution, dual: object) -> tuple[Risk, list[Slopes]]:
    """A piecewise-linear risk, and its slopes. The rule's dual gives each row only up to scale."""
    setting, name = outline.claim.setting, outline.problem.space.part_name
    risk = setting.loss.risk(Block.whole(setting.space, p), setting.target, Meter())
    terms = []
    for weight, vectors, offsets in risk.terms:
        options: list[Form] = []
        for vector, offset in zip(vectors, offsets, strict=True):
            entries: dict[Key, Rational] = {name(part): x for part, x in vector}
            options.append(entries | {ONE: offset})
        terms.append(Term(weight, MAXIMUM, options))
    rest: dict[Key, Rational] = {name(part): -x for part, x in risk.linear.items()}
    slopes: list[Slopes] = [[Fraction(x, sum(row)) for x in row] for row in read_shares(risk, dual)]
    return Risk(terms, rest | {ONE: risk.constant}, outline.problem.scores), slopes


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
    given: Json = outline.evidence["sharp"]
    p = read_distribution(setting.space, given["distribution"], meter)
    z = setting.target.outputs.parse(given["predicted"])
    bayes = setting.target.bayes(p, meter)
    regret = Fraction(bayes.excess(z), bayes.scale)
    program = outline.problem.expansion.risk(p, meter)
    path = Path({"w": given["w"], "d": {}}, meter)
    slopes = read_slopes(program, given["slopes"], meter)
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

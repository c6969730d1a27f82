"""The single distributions in a proof by cases: where it ties, and where its bound is attained."""

from collections.abc import Collection, Mapping
from fractions import Fraction

from exactsp.kernel.base import Json, Meter
from exactsp.kernel.claim import Claim
from exactsp.kernel.distribution import Distribution, read_distribution
from exactsp.kernel.forms import Form
from exactsp.kernel.rules.convex.duality import Path, floor, read_slopes
from exactsp.kernel.rules.descent.cases import BITS
from exactsp.kernel.verify import conclude
from exactsp.render import words
from exactsp.render.descent.outline import Outline
from exactsp.render.formulas import SYMBOLS, Formulas


def _equations(formulas: Formulas, equations: list[str]) -> str:
    shown = equations[:SYMBOLS] + formulas.more(len(equations) - SYMBOLS)
    return ", ".join(map(formulas.notation.math, shown))


def point(
    formulas: Formulas, letter: str, values: Mapping[str, Form], names: Collection[str]
) -> str:
    """A point in these unknowns, by its entries that are not 0."""
    equations = [
        f"{formulas.unknown(name, letter)} = {formulas.affine(value)}"
        for name, value in values.items()
        if value and name in names
    ]
    if not equations:
        return formulas.notation.math(f"{letter} = 0")
    rest = " (0 elsewhere)" if len(equations) < len(names) else ""
    return _equations(formulas, equations) + rest


def _distribution(formulas: Formulas, p: Distribution) -> str:
    spell, number = formulas.space.spell, formulas.notation.number
    equations = [f"{formulas.probability(spell(y))} = {number(p[y])}" for y in p.counts]
    return _equations(formulas, equations)


def tie(outline: Outline, formulas: Formulas) -> str:
    setting, quote = outline.claim.setting, formulas.notation.code
    p = setting.read_distribution(outline.evidence["witness"], Meter())
    _, outcome = conclude(Claim("instance", setting, (p,)), outline.evidence["tie"], Meter())
    text = f"At {_distribution(formulas, p)}, an optimum ties"
    if outcome is None or outcome.predicted is None:
        return f"{text} a member of the Bayes set with a worse output."
    predicted, bayes = (
        words.listing_words(setting.target.outputs, listing, quote)
        for listing in (outcome.predicted, outcome.bayes)
    )
    return f"{text} {predicted}; the Bayes set is {bayes}."


def sharp(outline: Outline, formulas: Formulas, constant: Fraction) -> str:
    setting, notation, meter = outline.claim.setting, formulas.notation, Meter()
    given: Json = outline.evidence["sharp"]
    p = read_distribution(setting.space, given["distribution"], meter)
    z = setting.target.outputs.parse(given["predicted"])
    bayes = setting.target.bayes(p, meter)
    regret = Fraction(bayes.excess(z), bayes.scale)
    program = outline.problem.expansion.program(p, meter)
    path = Path({"w": given["w"], "d": {}}, meter)
    least = floor(program, read_slopes(program, given["slopes"], meter), meter)

    math, number = notation.math, notation.number
    at_most, at_least = notation.relations["<="], notation.relations[">="]
    limit = "" if setting.given.holds(p, meter) else ", a limit of those that are given"
    scores = point(formulas, "w", path.w, outline.problem.unknowns)
    risk = math(f"R(w) {at_most} {number(path.ceiling(program, BITS))}")
    everywhere = math(f"R {at_least} {formulas.affine(least)}")
    return (
        f"Take {_distribution(formulas, p)}{limit}. Then {scores} predicts "
        f"{formulas.output(z)}, with the regret {math(number(regret))}. "
        f"As {risk} and {everywhere} everywhere, the excess risk is at most "
        f"{math(number(constant * regret))}. So no constant above {math(number(constant))} holds."
    )

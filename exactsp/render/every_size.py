"""A loss that the claim gives as one formula for every size."""

from collections.abc import Iterator

from exactsp.kernel.claim import Setting
from exactsp.kernel.formulas.formula import Formula, replacing
from exactsp.kernel.losses import FamilyLoss
from exactsp.kernel.quantifiers import COST, K, X
from exactsp.kernel.rules.exchange.signs import FREE, PAIRS, SIGMOIDS, SOFTMAX, SUM_ZERO
from exactsp.render.document import Display, Inline, Paragraph, Passage, fill
from exactsp.render.expression import Expressions, scaled
from exactsp.render.formula import Formulas
from exactsp.render.quantifiers import listed, units
from exactsp.render.typeset import Addend, group, indexed, over, total

GOLD, OTHER = "x of the gold", "x of another"  # no parameter has such a name
UNKNOWNS = {
    SOFTMAX.name: "${x} = softmax({v})$",
    SIGMOIDS.name: "${x} = sigmoid({v})$, entry by entry",
    FREE.name: "${x} = {v}$",
    SUM_ZERO.name: "${x}$ be ${v}$ less its mean",
    PAIRS.name: "${x} = {v}$",
}


def in_scores(loss: FamilyLoss) -> bool:
    """Whether x is just w."""
    return loss.over in (FREE.name, PAIRS.name) and loss.scale.number == 1


def _opening(formulas: Formulas, loss: FamilyLoss) -> Inline:
    by_label = not formulas.space.one_slot
    text = f"The ${K}$ classes have the scores $w$."
    if by_label:
        text = f"Each of the ${K}$ labels $i$ has the scores $w_i$, one for each of its two values."
    if formulas.setting.target.stands_for_all:
        text += " Predicting $j$ at the outcome $y$ costs $c(y, j)$."
    if in_scores(loss):
        return fill(f"{text} Then")
    x, w = ("x_i", "w_i") if by_label else ("x", "w")
    return fill(f"{text} Let {UNKNOWNS[loss.over]}. Then", x=x, v=scaled(formulas, loss.scale, w))


def definition(formulas: Formulas, loss: FamilyLoss) -> Iterator[Passage]:
    by_label, algebra = not formulas.space.one_slot, loss.gold.algebra
    letter, truth = "w" if in_scores(loss) else X, "y_i" if by_label else "y"
    any_cost = formulas.setting.target.stands_for_all
    symbols: dict[str, Inline] = {COST: "c(y, j)" if any_cost else f"[j != {truth}]"}
    for name, index in ((GOLD, truth), (OTHER, "j")):
        symbols[name] = indexed(letter, f"i,{index}") if by_label else f"{letter}_{index}"
    own, other = algebra.unknown(GOLD), algebra.unknown(OTHER)
    gold, each = replacing({X: own})(loss.gold), replacing({X: other})(loss.each)
    rival = replacing({X: own - other if loss.over == PAIRS.name else other})(loss.rival)
    written = Expressions(
        formulas, [gold, rival, each], lambda name: symbols.get(name) or formulas.unknown(name)
    )

    def summed(index: str, body: Formula) -> Addend:
        sign = -1 if all(n < 0 for n in body.terms.values()) else 1
        return sign, over("sum", index, written.operand(-body if sign < 0 else body))

    sums = [summed(index, x) for index, x in ((f"j != {truth}", rival), ("j", each)) if x.terms]
    value = total([(1, written(gold)), *sums] if gold.terms else sums)
    if by_label:
        value = over("sum", "i", group(value))
    yield Paragraph(_opening(formulas, loss), "loss")
    yield Display([["ℓ(w, y) = ", value]])
    if COST in each.unknowns and not any_cost:
        yield Paragraph(fill("The bracket is $1$ where its condition holds, and otherwise $0$."))
    yield from written.legend()


def compared(setting: Setting) -> Inline:
    """How the formula relates to the user's function. It is empty for another form of loss."""
    loss = setting.loss
    if not isinstance(loss, FamilyLoss):
        return ""
    if not loss.compared:
        return (
            "The kernel proves the formula. The certificate names no test of it."
        )
    sizes: list[Inline] = [f"{size:,}" for size in loss.compared]
    return fill(
        "The kernel proves the formula. That it is the user's function is a test: by the "
        "certificate's own label, which is not checked, they were compared on {sizes} {units}.",
        sizes=listed(sizes),
        units=units(setting.space),
    )

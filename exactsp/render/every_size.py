"""A loss that the claim gives as one formula for every size."""

from collections.abc import Iterator
from itertools import groupby
from typing import cast

from exactsp.kernel.claim import Setting
from exactsp.kernel.formulas.formula import Formula, replacing
from exactsp.kernel.losses import FamilyLoss
from exactsp.kernel.quantifiers import COST, K, Quantifiers, X
from exactsp.kernel.rules.exchange.signs import FREE, PAIRS, SIGMOIDS, SOFTMAX, SUM_ZERO
from exactsp.render.document import Display, Inline, Paragraph, Passage, fill
from exactsp.render.expression import Expressions, scaled, tidied
from exactsp.render.formula import SHOWN, Formulas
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
    text, x, w = f"For ${K}$ scores $w$,", "x", "w"
    if formulas.setting.target.stands_for_all:
        text = f"Predicting $j$ at the outcome $y$ costs $c(y, j)$. {text}"
    if not formulas.space.one_slot:
        logit = ", whose difference is its logit" * (loss.over == SOFTMAX.name)
        text = (
            f"Each of the ${K}$ labels $i$ has two values, with the scores $w_i${logit}. For those,"
        )
        x, w = "x_i", "w_i"
    if in_scores(loss):
        return fill(text)
    return fill(f"{text} let {UNKNOWNS[loss.over]}. Then", x=x, v=scaled(formulas, loss.scale, w))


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
    fixed = cast(Quantifiers, formulas.setting.quantifiers).box
    gold, rival, each = (tidied(x, fixed) for x in (gold, rival, each))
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


def _runs(sizes: list[int]) -> list[Inline]:
    phrases: list[Inline] = []
    for _, pairs in groupby(enumerate(sorted(set(sizes))), lambda pair: pair[1] - pair[0]):
        run = [f"{size:,}" for _, size in pairs]
        phrases += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
    return phrases


def compared(setting: Setting) -> Inline:
    """How the formula relates to the user's function. It is empty for another form of loss."""
    loss = setting.loss
    if not isinstance(loss, FamilyLoss):
        return ""
    if not loss.compared:
        return "The kernel proves the formula. The certificate names no test of it."
    sizes = _runs(loss.compared)
    if len(sizes) > SHOWN:
        sizes[SHOWN:] = ["other numbers of"]
    return fill(
        "The kernel proves the formula. By the certificate's own unchecked label, a test matched "
        "it with the loss's own code on {sizes} {units}.",
        sizes=listed(sizes),
        units=units(setting.space),
    )

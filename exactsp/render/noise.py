"""The channel of a loss that is trained on noisy labels."""

from collections.abc import Iterator, Mapping

from exactsp.kernel.base import Rational
from exactsp.kernel.claim import Setting
from exactsp.kernel.formulas.formula import Formula
from exactsp.kernel.losses import CarriedLoss, FamilyLoss, FormulaLoss
from exactsp.kernel.spaces import Structure
from exactsp.render.document import (
    Inline,
    Items,
    Math,
    Paragraph,
    Passage,
    Tabular,
    fill,
    join,
)
from exactsp.render.expression import value
from exactsp.render.formula import Formulas, is_noisy
from exactsp.render.typeset import over

Row = Mapping[Structure, Rational | Formula]  # without its zeros
Channel = Mapping[Structure, Row]
COLUMNS = 8  # of a table; a larger channel lists what is not 0
JUDGED = "trained on the seen label, judged on the true one"


def _channel(setting: Setting) -> Channel:
    """It is empty without noise, and for many sizes."""
    loss = setting.loss
    if isinstance(loss, FormulaLoss):
        rows = loss.channel.items()
        return {y: {seen: x for seen, x in row.items() if x.terms} for y, row in rows}
    noise = loss.noise if isinstance(loss, CarriedLoss) else None
    return {y: {seen: p[seen] for seen in p.counts} for y, p in (noise or {}).items()}


def _uniform(formulas: Formulas, rows: Channel) -> Inline | None:
    """In words, if every label is kept alike, and flipped to every other alike."""
    loss = formulas.setting.loss
    if isinstance(loss, FamilyLoss) and loss.flip:
        text = "each label is flipped with probability {flip}"
        if formulas.space.one_slot:
            text = "with probability {flip} the label is wrong, and is then each other one alike"
        return fill(text, flip=value(formulas, loss.flip))
    if all(row.keys() == {y} for y, row in rows.items()):
        return "every label is seen as it is"
    kept = {row.get(y, 0) for y, row in rows.items()}
    flips = {row.get(seen, 0) for y, row in rows.items() for seen in rows if seen != y}
    if len(kept) > 1 or len(flips) > 1:
        return None
    other = "the other" if len(rows) == 2 else "each other"
    text = "a label is kept with probability {keep}, and flipped to {other} label with {flip}"
    return fill(text, keep=value(formulas, *kept), other=other, flip=value(formulas, *flips))


def _row(formulas: Formulas, y: Structure, row: Row) -> Inline:
    def entry(seen: Structure) -> Inline:
        return [formulas.structure(seen), " with probability ", value(formulas, row[seen])]

    listed = join(formulas.some(list(row), entry))
    return ["the truth ", formulas.structure(y), " is seen as ", listed]


def lines(formulas: Formulas) -> list[Inline]:
    """The whole channel, if there is one."""
    if not is_noisy(formulas.setting):
        return []
    rows = _channel(formulas.setting)
    if words := _uniform(formulas, rows):
        return [words]
    return formulas.some(list(rows), lambda y: _row(formulas, y, rows[y]))


def passages(formulas: Formulas) -> Iterator[Passage]:
    if not is_noisy(formulas.setting):
        return
    rows = _channel(formulas.setting)
    text = (
        "The model is trained on the seen label $y'$, and judged on the true one. So the risk is "
        "the expectation of {mean}, where "
    )
    mean = Math(["L(w, y) = ", over("sum", "y'", "P(y' | y) ℓ(w, y')")])
    if words := _uniform(formulas, rows):
        yield Paragraph([fill(text, mean=mean), words, "."], "noise")
    elif len(rows) > COLUMNS:
        yield from (Paragraph(fill(text, mean=mean), "noise"), Items(lines(formulas)))
    else:
        yield Paragraph(fill(text + "$P(y' | y)$ is", mean=mean), "noise")
        first, *others = map(formulas.structure, rows)
        table: list[list[Inline]] = [
            [formulas.structure(y), *(value(formulas, p.get(x, 0)) for x in rows)]
            for y, p in rows.items()
        ]
        yield Tabular([Math("y"), [Math("y' ="), " ", first], *others], table)

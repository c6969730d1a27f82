"""The channel of a loss that is trained on noisy labels."""

from collections.abc import Iterator, Mapping

from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.losses import CarriedLoss
from exactsp.kernel.spaces import Structure
from exactsp.render.document import (
    Inline,
    Items,
    Math,
    Paragraph,
    Passage,
    Scalar,
    Tabular,
    fill,
    join,
)
from exactsp.render.formula import Formulas
from exactsp.render.typeset import over

Channel = Mapping[Structure, Distribution]
COLUMNS = 8  # of a table; a larger channel lists what is not 0
JUDGED = "trained on the seen label, judged on the true one"


def channel(setting: Setting) -> Channel | None:
    return setting.loss.noise if isinstance(setting.loss, CarriedLoss) else None


def _uniform(rows: Channel) -> Inline | None:
    """In words, if every label is kept alike, and flipped to every other alike."""
    kept = {row[y] for y, row in rows.items()}
    if len(kept) > 1:
        return None
    if kept == {1}:
        return "every label is seen as it is"
    for y, row in rows.items():
        flips = [n for seen, n in row.counts.items() if seen != y]
        if len(flips) < len(rows) - 1 or len(set(flips)) > 1:
            return None
    (keep,) = kept
    other = "the other" if len(rows) == 2 else "each other"
    text = "a label is kept with probability {keep}, and flipped to {other} label with {flip}"
    return fill(text, keep=Scalar(keep), other=other, flip=Scalar((1 - keep) / (len(rows) - 1)))


def _row(formulas: Formulas, y: Structure, row: Distribution) -> Inline:
    def entry(seen: Structure) -> Inline:
        return [formulas.structure(seen), " with probability ", Scalar(row[seen])]

    listed = join(formulas.some(list(row.counts), entry))
    return ["the truth ", formulas.structure(y), " is seen as ", listed]


def lines(formulas: Formulas) -> list[Inline]:
    """The whole channel, if there is one."""
    if not (rows := channel(formulas.setting)):
        return []
    if words := _uniform(rows):
        return [words]
    return formulas.some(list(rows), lambda y: _row(formulas, y, rows[y]))


def passages(formulas: Formulas) -> Iterator[Passage]:
    if not (rows := channel(formulas.setting)):
        return
    text = (
        "The model is trained on the seen label $y'$, and judged on the true one. So the risk is "
        "the expectation of {mean}, where "
    )
    mean = Math(["L(w, y) = ", over("sum", "y'", "P(y' | y) ℓ(w, y')")])
    if words := _uniform(rows):
        yield Paragraph([fill(text, mean=mean), words, "."], "noise")
    elif len(rows) > COLUMNS:
        yield from (Paragraph(fill(text, mean=mean), "noise"), Items(lines(formulas)))
    else:
        yield Paragraph(fill(text + "$P(y' | y)$ is", mean=mean), "noise")
        first, *others = map(formulas.structure, rows)
        table: list[list[Inline]] = [
            [formulas.structure(y), *(Scalar(p[x]) for x in rows)] for y, p in rows.items()
        ]
        yield Tabular([Math("y"), [Math("y' ="), " ", first], *others], table)

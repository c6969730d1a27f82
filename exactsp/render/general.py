"""A loss that the claim gives as formulas, with its scores."""

from collections.abc import Sequence
from contextlib import suppress

from exactsp.kernel.base import InputError
from exactsp.kernel.claim import scored_by
from exactsp.kernel.formulas.formula import Formula
from exactsp.kernel.losses import FormulaLoss
from exactsp.kernel.spaces import Structure
from exactsp.render.document import Inline, Name
from exactsp.render.expression import Expressions
from exactsp.render.formula import Formulas, Speller
from exactsp.render.indices import ByStructure, Indices

Rows = dict[Structure | None, Formula]  # None stands for every structure, as y


def _rows(indices: Indices, each: ByStructure, shown: Sequence[Structure], in_y: bool) -> Rows:
    with suppress(InputError):  # past the limit on work, or a guess that divides by 0
        if in_y and (one := indices.for_all(each)):
            return {None: one}
    indices.renew()
    return {y: indices.adopt(each[y]) for y in shown}


class General:
    """`losses` and `scores` have a label and a formula each. The label is None for any y."""

    def __init__(
        self, formulas: Formulas, loss: FormulaLoss, golds: Sequence[Structure], room: int
    ) -> None:
        """Unless one formula holds for all, it shows these `golds`, and `room` scores."""
        setting, space = formulas.setting, formulas.space
        scored = scored_by(setting.decoder, setting.target)
        scores = loss.formulation.scores if "scores" in loss.source else {}
        outputs, indices = list(scores)[:room], Indices(formulas)
        symbol: Speller = indices.symbol
        try:
            gold_rows = _rows(indices, loss.seen, golds, in_y=True)
            score_rows = _rows(indices, scores, outputs, in_y=bool(scores) and scored is space)
            shown = [*gold_rows.values(), *score_rows.values()]
            softmaxes = list(indices.definitions(shown))
        except InputError:  # too deep or too long to rewrite
            gold_rows = {y: loss.seen[y] for y in golds}
            score_rows = {z: scores[z] for z in outputs}
            shown, softmaxes = [*gold_rows.values(), *score_rows.values()], []
            symbol = formulas.unknown
        self.written = written = Expressions(formulas, shown, symbol, softmaxes)
        self.losses: list[tuple[Name | None, Inline]] = [
            (None if y is None else formulas.structure(y), written(x)) for y, x in gold_rows.items()
        ]
        self.scores: list[tuple[Name | None, Inline]] = [
            (None if z is None else formulas.scored(z), written(x)) for z, x in score_rows.items()
        ]
        self.more_losses = [] if None in gold_rows else formulas.more(len(loss.seen) - len(golds))
        self.more_scores = [] if None in score_rows else formulas.more(len(scores) - len(outputs))

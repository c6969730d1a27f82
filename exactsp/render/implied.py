"""What a refuted loss does optimise, as it is shown beside the counterexample."""

from collections.abc import Sequence

from exactsp.kernel.targets import CostTable
from exactsp.kernel.verify import Theorem
from exactsp.notation import decimal
from exactsp.render.document import Inline, Paragraph, Passage, Scalar, Tabular, fill, join
from exactsp.render.formula import Formulas

HEADING = "implied cost"


def beside(consistent: Theorem | None, ends: Sequence[Theorem]) -> list[Passage]:
    passages = _cost(consistent) if consistent else []
    return [*passages, Paragraph(threshold(ends), "threshold")] if ends else passages


def _cost(theorem: Theorem) -> list[Passage]:
    """Of a theorem that the loss is consistent."""
    setting = theorem.claim.setting
    target, opening = setting.target, "On every distribution, the loss is consistent for "
    if not isinstance(target, CostTable):
        return [Paragraph(f"{opening}the target {target.name}.", HEADING)]
    name = Formulas(setting).name
    names = {y: name(setting.space.spell(y)) for y in target.rows}
    errors = {y: {x for z, x in row.items() if z != y} for y, row in target.rows.items()}
    if all(len(costs) == 1 for costs in errors.values()):
        weights = join([Scalar(x), " for [", names[y], "]"] for y, (x,) in errors.items())
        return [Paragraph([opening, "the error weighted by the truth: ", weights, "."], HEADING)]
    rows: list[list[Inline]] = [
        [names[y], *(Scalar(row[z]) for z in names)] for y, row in target.rows.items()
    ]
    return [
        Paragraph(f"{opening}this cost, with a column for each prediction.", HEADING),
        Tabular(["truth", *names.values()], rows),
    ]


def threshold(theorems: Sequence[Theorem]) -> Inline:
    """Of the theorems at `low` and at `high`. They say nothing of other probabilities."""
    setting = theorems[0].claim.setting
    structures, name = setting.space.structures, Formulas(setting).name
    first, second = (name(setting.space.spell(y)) for y in structures)
    low, high = (decimal(x.claim.distributions[0][structures[1]]) for x in theorems)
    return fill(
        "The loss predicts [{first}] where [{second}] has probability {low}, "
        "and [{second}] where it has {high}.",
        first=first,
        second=second,
        low=low,
        high=high,
    )

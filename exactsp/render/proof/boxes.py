"""The proof by boxes: where a loser is first, the risk is above that of one point."""

from collections.abc import Iterator

from exactsp.kernel.outcome import Outcome
from exactsp.render import checked
from exactsp.render.document import Passage
from exactsp.render.formula import Formulas


def by_boxes(outcome: Outcome, formulas: Formulas) -> Iterator[Passage]:
    yield from checked.results(formulas, outcome)

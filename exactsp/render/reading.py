"""What a screen adds to a theorem about a PyTorch criterion: its formula, and how it was read."""

from exactsp.kernel.losses import FamilyLoss
from exactsp.kernel.verify import Theorem
from exactsp.render.definitions import costs_and_loss
from exactsp.render.document import Detail, Paragraph, Passage
from exactsp.render.formula import Formulas

UNCHECKED = "The formula was traced from PyTorch and tested against it, outside the kernel."


def passages(theorem: Theorem, reading: str) -> list[Passage]:
    claim, formulas = theorem.claim, Formulas(theorem.claim.setting, Detail.SCREEN)
    is_shown = isinstance(claim.setting.loss, FamilyLoss)  # beside the statement
    formula = [] if is_shown else formulas.letters.passages(list(costs_and_loss(claim, formulas)))
    return [*formula, Paragraph([UNCHECKED, " ", reading], "read as")]

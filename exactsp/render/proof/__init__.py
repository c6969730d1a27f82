"""The proof of a theorem, built from what the kernel parsed."""

from exactsp.kernel.rules.boxes import Separation
from exactsp.kernel.rules.descent.cases import Cases
from exactsp.kernel.rules.exchange.rule import Exchanged
from exactsp.kernel.verify import Theorem
from exactsp.render.document import Detail, Passage
from exactsp.render.formula import Formulas
from exactsp.render.proof.boxes import by_boxes
from exactsp.render.proof.cases import CaseProof
from exactsp.render.proof.every import ARGUMENTS
from exactsp.render.proof.instance import InstanceProof


def proof(theorem: Theorem, detail: Detail) -> list[Passage]:
    formulas = Formulas(theorem.claim.setting, detail)
    if theorem.outcome and isinstance(theorem.parsed, Separation):
        passages = by_boxes(theorem.outcome, formulas)
    elif isinstance(theorem.parsed, Exchanged):
        passages = iter([])
    elif theorem.outcome:
        passages = InstanceProof(theorem, theorem.outcome, formulas).passages()
    elif isinstance(theorem.parsed, Cases):
        passages = CaseProof(theorem.parsed, theorem.claim.bound, formulas).passages()
    else:
        passages = ARGUMENTS[theorem.rule](theorem, formulas)
    return [*passages, *formulas.left_out()]

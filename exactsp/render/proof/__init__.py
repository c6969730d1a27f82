"""The proof of a theorem, built from what the kernel parsed."""

from exactsp.kernel.rules.boxes import Separation
from exactsp.kernel.rules.descent.cases import Cases, Example
from exactsp.kernel.rules.descent.refutation import NoBound
from exactsp.kernel.rules.exchange.bound import Rate
from exactsp.kernel.rules.exchange.family import EverySize
from exactsp.kernel.rules.exchange.rule import Exchanged
from exactsp.kernel.verify import Theorem
from exactsp.render.document import Detail, Passage
from exactsp.render.formula import Formulas
from exactsp.render.proof.boxes import BoxProof
from exactsp.render.proof.cases import CaseProof
from exactsp.render.proof.every import ARGUMENTS
from exactsp.render.proof.exchange import argument_of
from exactsp.render.proof.instance import InstanceProof
from exactsp.render.proof.rate import RateProof
from exactsp.render.proof.refutation import below_bound, no_bound, optimum_of


def proof(theorem: Theorem, detail: Detail) -> list[Passage]:
    formulas = Formulas(theorem.claim.setting, detail)
    if theorem.outcome and isinstance(theorem.parsed, Separation):
        (p,) = theorem.claim.distributions
        passages = BoxProof(theorem.parsed, p, theorem.outcome, formulas).passages()
    elif isinstance(theorem.parsed, Exchanged | EverySize):
        passages = argument_of(theorem.parsed, formulas).passages()
    elif isinstance(theorem.parsed, Rate):
        passages = RateProof(theorem.parsed, theorem.claim, formulas).passages()
    elif theorem.outcome:
        passages = InstanceProof(theorem, theorem.outcome, formulas).passages()
    elif isinstance(theorem.parsed, Example) and theorem.claim.bound:
        passages = below_bound(theorem.parsed, theorem.claim.bound, formulas)
    elif theorem.rule == NoBound.name:
        return [*proof(optimum_of(theorem), detail), no_bound()]
    elif isinstance(theorem.parsed, Cases):
        passages = CaseProof(theorem.parsed, theorem.claim.bound, formulas).passages()
    else:
        passages = ARGUMENTS[theorem.rule](theorem, formulas)
    return formulas.letters.passages([*passages, *formulas.left_out()])

"""What is shown of a theorem on a screen. This module is light: `verify` uses it."""

from exactsp.kernel.base import Json
from exactsp.kernel.losses import FamilyLoss
from exactsp.kernel.rules.exchange.rule import Exchanged
from exactsp.kernel.verify import Theorem
from exactsp.render import checked, every_size, noise
from exactsp.render.document import Detail, Paragraph, Passage
from exactsp.render.formats.plain import lines, plain, texts
from exactsp.render.formula import Formulas
from exactsp.render.proof import proof
from exactsp.render.proof.exchange import ExchangeProof
from exactsp.render.statement import RULES, empty_mark, statement


def explained(theorem: Theorem) -> tuple[str, list[Passage]]:
    """The verdict, and what the terminal and a notebook show below it."""
    rule = Paragraph(RULES.get(theorem.rule, theorem.rule), "kernel rule")
    formulas, loss = Formulas(theorem.claim.setting), theorem.claim.setting.loss
    defined, tested = list(noise.passages(formulas)), []
    if isinstance(loss, FamilyLoss):
        defined = [*every_size.definition(formulas, loss), *defined]
        tested = [Paragraph(every_size.compared(formulas.setting), "compared")]
    passages = [Paragraph(statement(theorem)), *formulas.letters.passages(defined)]
    passages += [*proof(theorem, Detail.SCREEN), *tested, rule]
    return theorem.verdict + empty_mark(theorem), passages


def formula_keys(theorem: Theorem) -> Json:
    """For `--json`: the one formula of a claim on many sizes, and its unchecked label."""
    formulas, loss = Formulas(theorem.claim.setting, Detail.WHOLE), theorem.claim.setting.loss
    if not isinstance(loss, FamilyLoss):
        return {}
    passages = formulas.letters.passages(
        [*every_size.definition(formulas, loss), *noise.passages(formulas)]
    )
    text = " ".join(line for passage in passages for line in texts(passage, whole=True))
    return {"formula": text, "compared_unchecked": loss.compared}


def verified(theorem: Theorem, full: bool) -> list[str]:
    """The claim as the kernel parsed it, and the rule that proved it."""
    formulas = Formulas(theorem.claim.setting, Detail.WHOLE if full else Detail.SCREEN)
    contents = [plain(line, full) for line in checked.contents(theorem.claim, formulas)]
    # Every cut leaves dots, even in a name or a number.
    if not full and any(".." in line for line in contents):
        contents.append("left out: `exactsp verify --full` prints what the dots stand for")
    passages: list[Passage] = []
    if theorem.outcome:
        passages += checked.results(formulas, theorem.outcome)
    elif full:
        passages += proof(theorem, Detail.WHOLE)
    elif isinstance(theorem.parsed, Exchanged):
        form = formulas.letters.passages(ExchangeProof(theorem.parsed, formulas).form())
        passages += [*form, *formulas.left_out()]
    passages.append(Paragraph(RULES.get(theorem.rule, theorem.rule), "rule"))
    return [plain(statement(theorem)), *contents, *lines(passages, full)]

"""What a theorem says of its setting: the quantifiers and the verdict. It reads only the claim."""

import textwrap
from collections.abc import Iterator

from exactsp.coq.formulas import LEVELS, Printer, real
from exactsp.coq.scope import Scope
from exactsp.coq.text import comment, filled, folded, rows
from exactsp.kernel.base import Meter
from exactsp.kernel.claim import Claim, Setting
from exactsp.kernel.decoders import LIKELIEST
from exactsp.kernel.formulas.formula import Algebra
from exactsp.kernel.formulas.reading import of_form
from exactsp.kernel.given import Conditions, FullSupport, Majority
from exactsp.kernel.rules.descent.refutation import NoBound
from exactsp.kernel.verify import Theorem
from exactsp.render.formats.plain import plain
from exactsp.render.names import WHOLE, names_in
from exactsp.render.statement import statement

RELATIONS = {">=": "<=", ">": "<", "==": "="}  # with 0 on the left


def paragraph(text: str) -> str:
    """The inside of a comment."""
    return "\n   ".join(textwrap.wrap(comment(text), 92))


def remarks(setting: Setting) -> Iterator[str]:
    """Where any statement differs in its words from the question."""
    for own, variable in Scope(setting).parameters.items():
        if own != variable:
            yield f"The parameter {names_in(setting).show(own, WHOLE)} is written {variable}."
    if setting.decoder is LIKELIEST:
        yield "Under the 0-1 cost, minimum-risk decoding predicts the highest score."


def _caveat(theorem: Theorem) -> str:
    """Where exactsp's sentence says more than the statement does."""
    if theorem.claim.bound and theorem.claim.bound.sharp:
        return "That the constant is sharp is no part of this file."
    return "This file refutes only the stated bound." if theorem.rule == NoBound.name else ""


def heading(theorem: Theorem, remark: str) -> str:
    sentences = filter(None, [plain(statement(theorem)), _caveat(theorem), remark])
    summary = paragraph(" ".join(sentences).replace("`", ""))
    return (
        "(* Written by exactsp. Check it with coqc. To know what is proved, read down to "
        f'"End Claim";\n   the rest is proof.\n\n   {summary} *)\n'
    )


def verdict_of(theorem: Theorem) -> str:
    if theorem.claim.kind == "bound":
        return "bound"
    if theorem.outcome and theorem.verdict == "inconsistent":
        return "inconsistent" if theorem.outcome.every_optimum_fails else "some-optimum-fails"
    return theorem.verdict


def _given(setting: Setting) -> str:
    given, space = setting.given, setting.space
    count = len(space.structures)
    if isinstance(given, Majority):
        return f"exists y, (y < {count})%nat /\\ 1 / 2 < p y"
    if isinstance(given, FullSupport):
        return f"forall y, (y < {count})%nat -> 0 < p y"
    if not isinstance(given, Conditions):
        return ""
    algebra = Algebra(Meter())
    show = Printer({space.spell(y): f"p {i}%nat" for i, y in enumerate(space.structures)})
    facts = [f"0 {RELATIONS[x.relation]} {show(of_form(algebra, x.form))}" for x in given.facts]
    return " /\\\n  ".join(facts) or "True"


def _distribution(claim: Claim) -> str:
    space, show = claim.setting.space, names_in(claim.setting).show
    return rows(
        (str(real(p[y])), show(space.spell(y), WHOLE))
        for p in claim.distributions
        for y in space.structures
    )


def stated(theorem: Theorem, setting: str, *, given: bool = True) -> str:
    """The module `Claim`. `setting` is text that defines `setting`, for the claim's variables.

    Without `given`, it speaks of all distributions, whatever the claim takes for given.
    """
    claim, scope = theorem.claim, Scope(theorem.claim.setting)
    constant, power = None, 2
    if claim.formula_bound:
        constant = Printer(scope.names).tree(claim.formula_bound)
    elif claim.bound:
        constant, power = real(claim.bound.constant), claim.bound.power
    text = filled(
        "claim.v",
        setting=setting,
        given=given and _given(claim.setting),
        distribution=_distribution(claim),
        binders=scope.binders,
        ranges=scope.ranges,
        problem=" ".join(["setting", *scope.variables]),
        verdict=verdict_of(theorem),
        constant=constant and constant.within(LEVELS["*"]),
        power=power,
    )
    return folded(text)

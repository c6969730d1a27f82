"""The arguments of the short rules for every distribution, and of twins, for the claim at hand.

What they say of a loss follows from its formula. docs/rules/ gives each in general.
"""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import cast

from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.kernel.forms import Form
from exactsp.kernel.losses import BuiltIn, Loss
from exactsp.kernel.losses.schema import Schema, Shape
from exactsp.kernel.rules import every
from exactsp.kernel.rules.rule import Tie
from exactsp.kernel.rules.twins import Twins
from exactsp.kernel.spaces import Part
from exactsp.kernel.verify import Theorem
from exactsp.render import checked
from exactsp.render.document import (
    Detail,
    Inline,
    Items,
    Math,
    Paragraph,
    Passage,
    Scalar,
    fill,
    join,
    plural,
)
from exactsp.render.formula import SYMBOLS, Formulas
from exactsp.render.typeset import total

DECLARED = "The kernel takes it as a fact of this loss, which is not argued here, that"
MARGINALS = (
    "The loss is $Ω(w) - ⟨w, y⟩$ for a convex $Ω$, whose gradient is the model's marginals. So the "
    "gradient of the risk is those less the marginals $μ$ of $p$, and tends to 0 at an optimum."
)
SYMMETRIC = (
    "The risk is $Ω(s) - ⟨p, s⟩$, so at every optimum $∂Ω/∂s(z)$ tends to $p(z)$. As $Ω$ is convex "
    "and symmetric, those derivatives are in the order of the scores."
)
PAIRWISE = (
    "The loss is the sum over $z != y$ of $φ(s(y) - s(z))$, with $φ$ smooth, convex and falling. "
    "If $p(y) > p(z)$ and $s(z) >= s(y)$, then $∂R/∂s(z) - ∂R/∂s(y) >= (p(z) - p(y)) φ'(0) > 0$, "
    "which no optimum allows."
)
BINARY = (
    "Call the two structures $y$ and $z$, and let $t = s(y) - s(z)$. The risk is "
    "$p(y) φ(t) + p(z) φ(-t)$ for a convex $φ$ with $φ'(0) < 0$. If $p(y) > p(z)$, it falls at "
    "$t = 0$, so every optimum has $t > 0$."
)


def _step(heading: str, *sentences: str, **parts: Inline) -> Paragraph:
    return Paragraph(fill(" ".join(sentences), **parts), heading)


def _is_conjugate(loss: Loss) -> bool:
    """Whether it is Ω(w) − ⟨w, y⟩, for a smooth Ω that treats all structures alike."""
    if not isinstance(loss, BuiltIn):
        return False
    shape, atom, options, gold, own = loss.formula
    blind = shape is not Shape.RIVALS and not own and not any(x.gold or x.cost for x in options)
    return blind and gold == -1 and (loss.fits_marginals or atom is LOG_SUM_EXP)


def _is_of_margins(loss: BuiltIn) -> bool:
    """Whether it reads only the leads s(y) − s(z), and never rises with them."""
    shape, atom, options, gold, own = loss.formula
    if own or shape not in (Shape.POOLED, Shape.RIVALS):
        return False
    shifts = {x.rival + x.gold + gold for x in options} == {0} and (atom.shifts or not gold)
    return shifts and min(x.rival for x in options) >= 0


def _fits(loss: Loss) -> Paragraph:
    reason = f"{MARGINALS} So" if _is_conjugate(loss) else DECLARED
    return _step("optimum", reason, "every optimum has the marginals $μ$.")


def _by_product(loss: Loss) -> str:
    text = "every optimum puts first the structures with the greatest product of marginals $μ$"
    if isinstance(loss, BuiltIn) and loss.formula == Schema(Shape.SLOTS, LOG_SUM_EXP):
        return f"The risk is least where the softmax of each slot is its marginals. So {text}"
    return f"{DECLARED} {text}"


def _free_scores(loss: Loss) -> Paragraph:
    """Why the modes come first, where each structure z has a free score s(z)."""
    reason = DECLARED
    if _is_conjugate(loss):
        reason = f"{SYMMETRIC} So"
    elif isinstance(loss, BuiltIn) and _is_of_margins(loss):
        if loss.formula[:2] == (Shape.RIVALS, LOG_SUM_EXP):
            reason = f"{PAIRWISE} So"
        elif not (loss.learns_classes or loss.learns_independent):
            reason = f"{BINARY} So"
    return _step("optimum", reason, "only modes come first.")


def _hamming(formulas: Formulas) -> str:
    cost = f"${formulas.space.slots} - ⟨μ, z⟩$"
    if formulas.setting.sizes:
        cost = "the number of slots less $⟨μ, z⟩$"
    return (
        "A slot is right with the marginal probability of its value, so the expected Hamming "
        f"cost of a structure $z$ is {cost}."
    )


def single_structure(theorem: Theorem, formulas: Formulas) -> Iterator[Passage]:
    text = (
        "The only structure is {only}. Whatever the scores, the decoder has nothing else to "
        "predict, and nothing else can cost less."
    )
    yield _step("space", text, only=formulas.output(formulas.space.structures[0]))


def hamming_marginal(theorem: Theorem, formulas: Formulas) -> Iterator[Passage]:
    yield _fits(formulas.setting.loss)
    yield _step("Bayes set", _hamming(formulas))
    yield _step("prediction", "The decoder takes the greatest $⟨μ, z⟩$, which is the Bayes set.")


def free_slots(theorem: Theorem, formulas: Formulas) -> Iterator[Passage]:
    loss, free = formulas.setting.loss, "Any choice of one value for each slot is a structure."
    if formulas.setting.decoder.by_score:
        split = (
            "So the risk splits by slot. Take one, with its values as the structures, their "
            "marginals as $p$, and their scores as $s$."
        )
        yield from (_step("space", free, split), _free_scores(loss))
    else:
        yield from (_step("space", free), _fits(loss))
    least = "It is least just if $z$ takes a likeliest value in each slot."
    yield _step("Bayes set", _hamming(formulas), least)
    yield _step("prediction", "The decoder's outputs do so too.")


def majority(theorem: Theorem, formulas: Formulas) -> Iterator[Passage]:
    loss, decoder = formulas.setting.loss, formulas.setting.decoder
    above = "In each slot, the value of $y$ has a marginal above $1/2$, and the others are below."
    yield _step("majority", "Let $p(y) > 1/2$.", above)
    if decoder.by_score:
        yield _step("prediction", f"{_by_product(loss)}, which $y$ alone has.")
    else:
        takes = "likeliest value of each slot" if decoder.by_slot else "greatest $⟨μ, z⟩$"
        yield _fits(loss)
        yield _step("prediction", f"The decoder takes the {takes}, which $y$ alone has.")
    if formulas.setting.target.exact_match:
        yield _step("Bayes set", "Any other structure is below $1/2$, so $y$ is the only mode.")
    else:
        yield _step("Bayes set", _hamming(formulas), "It is least for $y$ alone.")


def disjoint_parts(theorem: Theorem, formulas: Formulas) -> Iterator[Passage]:
    space, loss, decoder = formulas.space, formulas.setting.loss, formulas.setting.decoder
    if not formulas.setting.sizes and len(space.structures) == 1:
        yield from single_structure(theorem, formulas)
        return
    # A slot is the same in all structures or differs in all, so two of them tell.
    k = 1 if space.one_slot else sum(a != b for a, b in zip(*space.structures[:2], strict=True))
    apart = f"No two structures have the same value in {'the slot' if k == 1 else 'any slot'}."
    if shared := space.slots - k:
        apart = f"All structures agree in {plural(shared, 'slot')}, and no two agree in any other."
    own = "So a part that only $z$ has occurs with the probability $p(z)$"
    yield _step("space", apart, f"{own}, and the score $s(z) = ⟨w, z⟩$ is free.")
    cost = "The expected cost of $z$ is $1 - p(z)$"
    if k > 1 and not formulas.setting.target.exact_match:
        cost = f"A wrong structure differs in {k} slots, so $z$ costs ${k} (1 - p(z))$"
    yield _step("Bayes set", f"{cost}, which is least for the modes.")
    if not decoder.by_score:
        takes = (
            "a likeliest value in each slot" if decoder.by_slot else "the greatest $⟨μ, z⟩ = {x}$"
        )
        text = f"The decoder takes {takes}, as the modes do."
        yield from (_fits(loss), _step("prediction", text, x=total([(k, "p(z)"), (shared, "")])))
    elif loss.ranks_by_product:
        power = "" if k == 1 else f" to the power {k}"
        yield _step("prediction", f"{_by_product(loss)}, which is $p(z)${power}: the modes.")
    elif _is_conjugate(loss) and cast(BuiltIn, loss).formula.shape is Shape.SLOTS:
        yield _step("optimum", DECLARED, "only modes come first.")  # it reads more than s
    else:
        yield _free_scores(loss)
    if isinstance(tie := theorem.parsed, Tie):
        text = (
            "At ${p}$, both {modes} are modes. The decoder offers each, but also their mixtures, "
            "which are no structures, and so are not in the Bayes set."
        )
        modes = join(map(formulas.output, tie.p.modes[:2]), " and ")
        yield _step("a tie", text, p=checked.distribution(formulas, tie.p), modes=modes)


def affine_independence(theorem: Theorem, formulas: Formulas) -> Iterator[Passage]:
    space, separators = formulas.space, cast(list[Mapping[Part, int]], theorem.parsed)
    yield _step(
        "space",
        "For each structure $y$ there is a vector $v$ with $⟨v, y⟩$ not 0, and $⟨v, z⟩ = 0$ for "
        "every other structure $z$. Adding a multiple of $v$ to $w$ changes the score of $y$ "
        "alone, so each score $s(z) = ⟨w, z⟩$ is free.",
    )

    def vector(i: int) -> Inline:
        form: Form = {space.part_name(part): x for part, x in separators[i].items()}
        v = formulas.affine(form, lambda name: formulas.unknown(name, "e"))
        return fill("$v = {v}$ for {y}", v=v, y=formulas.output(space.structures[i]))

    if formulas.detail is not Detail.SHORT:
        yield _step("vectors", "With $e$ for the unit vector of a part,")
        yield Items(formulas.some(range(len(separators)), vector))
    yield _free_scores(formulas.setting.loss)
    yield _step("Bayes set", "For exact match, the modes are the Bayes set.")


def twins(theorem: Theorem, formulas: Formulas) -> Iterator[Passage]:
    p, q = theorem.claim.distributions
    if formulas.detail is Detail.SCREEN:  # elsewhere they stand with the statement
        yield Paragraph(checked.distribution(formulas, p), "distribution 1")
        yield Paragraph(checked.distribution(formulas, q), "distribution 2")

    def marginal(part: Part) -> Inline:
        share = Fraction(p.part_counts[part[0]][part[1]], p.total)
        return Math([formulas.part(part, "μ"), " = ", Scalar(share)])

    parts = [(slot, value) for slot, row in enumerate(p.part_counts) for value in sorted(row)]
    marginals = join(formulas.some(parts, marginal, SYMBOLS))
    yield _step("marginals", "Both distributions have {marginals}.", marginals=marginals)
    yield _step(
        "risk",
        "The true structure enters the loss only through $-⟨w, y⟩$, whose mean is $-⟨w, μ⟩$. So "
        "both distributions have one risk, and the same optima.",
    )
    yield _step(
        "modes",
        "Those of the first are {first}; those of the second are {second}. None is shared, so "
        "whatever structure an optimum predicts is wrong on one of the two.",
        first=join(formulas.some(p.modes, formulas.output, SYMBOLS)),
        second=join(formulas.some(q.modes, formulas.output, SYMBOLS)),
    )


ARGUMENTS: dict[str, Callable[[Theorem, Formulas], Iterator[Passage]]] = {
    every.SingleStructure.name: single_structure,
    every.HammingMarginal.name: hamming_marginal,
    every.FreeSlots.name: free_slots,
    every.MajorityWins.name: majority,
    every.DisjointParts.name: disjoint_parts,
    every.AffineIndependence.name: affine_independence,
    Twins.name: twins,
}

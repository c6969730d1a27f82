"""What a printed theorem speaks of: its distribution, structures, conditions, costs and loss."""

from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import islice

from exactsp.families import family
from exactsp.kernel.claim import Claim
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.forms import ONE, Form
from exactsp.kernel.losses import CarriedLoss, ConvexLoss, FamilyLoss, FormulaLoss, TokenLoss
from exactsp.kernel.risk import Term
from exactsp.kernel.spaces import Space, Structure
from exactsp.kernel.spaces.simple import Explicit, Multiclass
from exactsp.kernel.targets import Table
from exactsp.render import every_size, figures, link, losses, noise
from exactsp.render.checked import many_conditions, name_list
from exactsp.render.document import (
    Detail,
    Display,
    Inline,
    Math,
    Paragraph,
    Passage,
    Tabular,
    fill,
    join,
)
from exactsp.render.expression import value
from exactsp.render.formats.plain import plain
from exactsp.render.formula import SHOWN, Formulas, is_noisy
from exactsp.render.general import General
from exactsp.render.names import SPELLED, key_of
from exactsp.render.statement import has_outputs
from exactsp.render.typeset import indexed

LIKELIEST = 16  # structures of a distribution
GOLDS = 9  # for which a loss is written out, if no one formula holds for all
FEW = 4  # likewise, in the short form or out of more than those
CELL = 32  # characters of a loss that may stand beside the costs

_TAGS = "A structure gives each word $i$ a tag $v$, which has the score ${w}$; "
_TREES = (
    "A tree is written as the heads of its words, with $0$ for the root. Word $i$ with the head "
    "$v$ has the score ${w}$, also written ${arc}$."
)
_ONE_ROOT, _PROJECTIVE = " The root has one child.", " No arcs cross."
SPACES = {
    "multiclass": "The class $v$ has the score $w_v$.",
    "multilabel": "A structure gives each label $i$ a bit $v$, which has the score ${w}$.",
    "bio": _TAGS + "an `I` must continue a mention.",
    "bioes": _TAGS + "a mention is `S`, or runs from `B` through `I` to `E`.",
    "bio-bigram": "A structure is a sequence of BIO tags. The tags $v$ of word $i$ and of the one "
    "before it have the score ${w}$.",
    "multi-root": _TREES,
    "single-root": _TREES + _ONE_ROOT,
    "projective-multi-root": _TREES + _PROJECTIVE,
    "projective-single-root": _TREES + _ONE_ROOT + _PROJECTIVE,
    "bracketing": "A binary tree has or lacks each span $i$, and either choice $v$ has a score "
    "${w}$.",
    "permutation": "A structure gives each place $i$ its own item $v$, with the score ${w}$.",
}
ANY_SPACE = "A structure gives each slot $i$ a value $v$, which has the score ${w}$."


def scores_of(space: Space) -> Inline:
    text = SPACES.get(space.name, ANY_SPACE)
    if space.labels and family(space).annotates == "trees":
        text += " Each head comes with a label, which is part of $v$."
    return fill(text, w=losses.SCORE, arc=indexed("w", "v -> i"))


def notation(claim: Claim, formulas: Formulas) -> Iterator[Passage]:
    """What opens a full proof: the scores that the loss has, the decoder, the cost and the risk."""
    setting, formula = formulas.setting, losses.built_in(formulas)
    space, target, decoder = setting.space, setting.target, setting.decoder
    sentences = []
    scored = isinstance(setting.loss, CarriedLoss) and "scores" in setting.loss.source
    if not scored and not isinstance(space, Multiclass):
        sentences.append("The score $⟨w, y⟩$ of $y ∈ Y$ is the sum over its parts $(i, y_i)$.")
    elif formula and "⟨w, y⟩" in plain(formula):
        sentences.append("We also write $⟨w, y⟩$ for the score of $y$.")
    if by_risk := link.least_risk(setting):
        sentences.append(by_risk)
    elif decoder.by_marginal_sum:
        sentences.append(
            "The decoder takes the structures whose parts have the largest sum of the model's "
            "marginals."
        )
    elif decoder.by_slot:
        sentences.append(
            "The decoder takes a value of greatest marginal in each slot, even if the result is "
            "ill formed."
        )
    elif decoder.by_loss:
        sentences.append("The decoder takes the structures $z$ of least $ℓ(w, z)$.")
    if target.counts_slots:
        sentences.append("The cost $c(y, z)$ counts the $i$ with $y_i != z_i$.")
    elif target.counts_items:
        sentences.append(
            "The cost is $c(y, z) = 1 - 2|y ∩ z| / (|y| + |z|)$, over the mentions, ones, arcs or "
            "spans of each, and $0$ if neither has any."
        )
    elif target.exact_match and formula and "c(y, z)" in plain(formula):
        sentences.append("The cost $c(y, z)$ is $1$ if $z != y$, and otherwise $0$.")
    defined = isinstance(setting.loss, FamilyLoss)  # with its scores, beside the statement
    opening = [scores_of(space), " "] if formulas.names.has_parts and not defined else ""
    mean = "$L$" if is_noisy(setting) else "the loss"
    has_bound = claim.bound or claim.formula_bound  # whose statement names the risk
    if opening or sentences or not has_bound:
        sentences.append(f"The risk $R(w)$ is the expectation of {mean}{'' if formula else '.'}")
        yield Paragraph([opening, fill(" ".join(sentences))], "notation")
    if formula:
        yield Display([["ℓ(w, y) = ", formula]])


def definitions(claim: Claim, formulas: Formulas) -> Iterator[Passage]:
    """What follows the statement: all that the user chose, and that it cannot just name."""
    for p, letter in zip(claim.distributions, ("p", "p'"), strict=False):
        yield from _distribution(formulas, p, letter)
    yield from _lists(formulas)
    yield from many_conditions(formulas)
    yield from costs_and_loss(claim, formulas)
    yield from noise.passages(formulas)
    yield from formulas.left_out()


def _distribution(formulas: Formulas, p: Distribution, letter: str) -> Iterator[Passage]:
    likeliest = nlargest(LIKELIEST, p.counts, key=p.counts.__getitem__)
    yield Paragraph(figures.gallery(formulas, {y: p[y] for y in likeliest}, letter))
    if formulas.more(len(p.counts) - LIKELIEST):
        yield Paragraph(f"These are the {LIKELIEST} likeliest of {len(p.counts)} structures.")
    spelled = map(formulas.space.spell, likeliest)
    formulas.abridged |= any(formulas.names.is_cut(y, SPELLED) for y in spelled)


def _lists(formulas: Formulas) -> Iterator[Passage]:
    space, own = formulas.space, family(formulas.space)
    target = formulas.setting.target
    lists: dict[str, Sequence[str]] = {"slots": own.slot_names(space)}
    if isinstance(space, Explicit):
        lists["structures"] = own.listed(space)
    else:
        lists["classes" if own.unit(space) == "class" else "labels"] = space.labels
    if has_outputs(formulas.setting):
        lists["outputs"] = target.outputs.labels
    if isinstance(target, Table):  # its table lists the rest
        lists = {"labels": lists.get("labels", ())}
    yield from (Paragraph([name_list(formulas, x), "."], what) for what, x in lists.items() if x)


def _costs(formulas: Formulas, each: Mapping[Structure, Inline]) -> Iterator[Passage]:
    """If `each` has the loss for each gold, that is the last column."""
    target = formulas.setting.target
    if not isinstance(target, Table):
        return
    slots = family(formulas.space).slot_names(formulas.space)
    truth = [" = (", name_list(formulas, slots), ")"] if slots else ""
    text = "$c(y, z)$ of predicting $z$" + (", and the loss," if each else "")
    yield Paragraph(fill(text + " for the truth $y${truth}:", truth=truth), "cost")
    first, *outputs = formulas.some(target.outputs.structures, formulas.output)
    columns = [Math("y"), [Math("z ="), " ", first], *outputs, *[Math("ℓ(w, y)")] * bool(each)]
    rows: list[list[Inline]] = []
    for y, row in islice(target.rows.items(), SHOWN):
        loss = [Math(each[y])] if each else []
        costs = formulas.some(list(row.values()), lambda x: value(formulas, x))
        rows.append([formulas.structure(y), *costs, *loss])
    rows += [[dots, "", *[""] * len(outputs)] for dots in formulas.more(len(target.rows) - SHOWN)]
    yield Tabular(columns, rows)


def costs_and_loss(claim: Claim, formulas: Formulas) -> Iterator[Passage]:
    loss, space = claim.setting.loss, formulas.space
    if not isinstance(loss, CarriedLoss):
        yield from _costs(formulas, {})
        return
    if isinstance(loss, FamilyLoss):
        yield from every_size.definition(formulas, loss)
        return
    golds = list(loss.targets) if isinstance(loss, TokenLoss) else space.structures
    shown = _shown(claim, golds, FEW if formulas.detail is Detail.SHORT else GOLDS)
    if isinstance(loss, FormulaLoss):
        yield from (*_costs(formulas, {}), *_general(formulas, loss, shown))
        return
    each, equations, remarks = losses.carried(formulas, golds, shown)
    narrow = len(each) == len(golds) and all(len(plain(x)) <= CELL for x in each.values())
    tabled = narrow and isinstance(claim.setting.target, Table)
    yield from _costs(formulas, each if tabled else {})
    if not tabled:
        which = " and each truth $y$ that occurs" if isinstance(loss, TokenLoss) else ""
        yield Paragraph(fill(f"For the scores $w${which}:"), "loss")
        lines = [["ℓ(w, ", formulas.structure(y), ") = ", x] for y, x in each.items()]
        yield from (Display([*lines, *equations]), *remarks)
    elif equations:
        yield Paragraph(["Here ", join(map(Math, equations)), "."])
    if isinstance(loss, ConvexLoss):
        yield from _constraints(formulas, loss.whole.constraints)
    if isinstance(loss, ConvexLoss) and losses.has_link(formulas):
        yield from _link(formulas, loss.whole.scores)
    if loss.link:
        yield Paragraph(fill("The outputs of highest score $σ$ are predicted, where"), "link")
        yield Display(link.equations(formulas, loss.link))


def _constraints(formulas: Formulas, terms: Sequence[Term]) -> Iterator[Passage]:
    if terms:
        yield Paragraph("The scores are subject to")
        yield Display(formulas.some(terms, formulas.term))


def _general(
    formulas: Formulas, loss: FormulaLoss, golds: Sequence[Structure]
) -> Iterator[Passage]:
    shown = General(formulas, loss, golds, SHOWN)
    yield Paragraph(fill("For the scores $w$:"), "loss")
    yield Display([*(["ℓ(w, ", y or "y", ") = ", x] for y, x in shown.losses), *shown.more_losses])
    if shown.scores:
        text = "The outputs of highest score $s$ are predicted:"
        if formulas.setting.decoder.by_risk:
            text = "The decoder takes the softmax of the scores $s$:"
        yield Paragraph(fill(text))
        yield Display([*(["s(", z or "y", ") = ", x] for z, x in shown.scores), *shown.more_scores])
    yield from shown.written.legend()
    yield from _constraints(formulas, loss.formulation.constraints)


def _link(formulas: Formulas, scores: Mapping[Structure, Form]) -> Iterator[Passage]:
    def score(z: Structure) -> Inline:
        return ["σ(", formulas.scored(z), ") = ", formulas.affine(scores[z])]

    def is_own(z: Structure) -> bool:
        (name, x), *others = scores[z].items() or [(ONE, 0)]
        return x == 1 and not others and key_of(str(name)) == [formulas.scored(z).text]

    if formulas.setting.decoder.by_risk:
        yield Paragraph(fill("The decoder takes the softmax of the scores $σ$:"), "link")
        yield Display(formulas.some(list(scores), score))
    elif not formulas.names.has_parts and formulas.names.keys_differ and all(map(is_own, scores)):
        yield Paragraph(fill("Output $z$ has the score $σ(z) = w_z$."))
    else:
        yield Paragraph(fill("The outputs of highest score $σ$ are predicted:"), "link")
        yield Display(formulas.some(list(scores), score))


def _shown(claim: Claim, golds: Sequence[Structure], room: int) -> Sequence[Structure]:
    """All if they are few, and otherwise the likeliest or the first."""
    if len(golds) <= room:
        return golds
    if not claim.distributions:
        return golds[:FEW]
    counts = claim.distributions[0].counts
    return nlargest(room if len(counts) <= room else FEW, counts, key=counts.__getitem__)

"""What a LaTeX theorem speaks of: the structures, the conditions, the costs and the loss."""

from collections.abc import Sequence
from heapq import nlargest
from itertools import islice
from typing import Any

from exactsp import families
from exactsp.families import family
from exactsp.kernel.claim import Claim
from exactsp.kernel.given import Conditions
from exactsp.kernel.losses import CarriedLoss, ConvexLoss, TokenLoss
from exactsp.kernel.spaces import Structure
from exactsp.kernel.spaces.simple import Explicit
from exactsp.kernel.targets import CostTable
from exactsp.render import tex
from exactsp.render.claim import CONDITIONS
from exactsp.render.formulas import SHOWN, Formulas, written_out
from exactsp.render.gathered import Gathered

NAMES = 32  # in a list
GOLDS = 9  # for which a loss is written out, if no one formula holds for all
FEW_GOLDS = 4  # likewise, in the short form or out of more than those
MAX_EXPANDED = 2000  # structures, for a registered loss that has no formula here

LOSSES = {
    "separable": r"\sum_{i} \log \sum_{v} \exp w_{i,v} - \langle w, y\rangle",
    "nll": r"\log \sum_{z} \exp\langle w, z\rangle - \langle w, y\rangle",
    "one-vs-all": r"\sum_{z} \log(1 + \exp\langle w, z\rangle) - \langle w, y\rangle",
    "one-vs-each": r"\sum_{z \neq y} \log(1 + \exp\langle w, z - y\rangle)",
    "hinge": r"\max_{z} \bigl(c(y, z) + \langle w, z - y\rangle\bigr)",
    "weston-watkins": r"\sum_{z \neq y} \max(0, 1 + \langle w, z - y\rangle)",
    "sparsemap": r"\max_{m \in \mathrm{conv}\,Y} \bigl(\langle w, m\rangle - \tfrac12 \|m\|^2\bigr)"
    r" + \tfrac12 \|y\|^2 - \langle w, y\rangle",
    "any-marginal": r"\Omega(w) - \langle w, y\rangle",
}
TOKEN_WISE = (
    r"\ell(w, y) = b(y) + \sum_{i, v} t_{i,v}(y) \bigl(\log \sum_{u} e^{w_{i,u}} - w_{i,v}\bigr)"
)
_TAGS = "A structure gives each word $i$ a tag $v$, which has the score $w_{i,v}$; "
_TREES = (
    r"A tree is written as the heads of its words, with $0$ for the root. Word $i$ with the head "
    r"$v$ has the score $w_{i,v}$, also written $w_{v \to i}$."
)
_ONE_ROOT, _PROJECTIVE = " The root has one child.", " No arcs cross."
SPACES = {
    "multiclass": "The class $v$ has the score $w_v$.",
    "multilabel": "A structure gives each label $i$ a bit $v$, which has the score $w_{i,v}$.",
    "bio": _TAGS + r"an \texttt{I} must continue a mention.",
    "bioes": _TAGS + r"a mention is \texttt{S}, or runs from \texttt{B} through \texttt{I} to "
    r"\texttt{E}.",
    "bio-bigram": "A structure is a sequence of BIO tags. The tags $v$ of word $i$ and of the one "
    "before it have the score $w_{i,v}$.",
    "multi-root": _TREES,
    "single-root": _TREES + _ONE_ROOT,
    "projective-multi-root": _TREES + _PROJECTIVE,
    "projective-single-root": _TREES + _ONE_ROOT + _PROJECTIVE,
    "bracketing": "A binary tree has or lacks each span $i$, and either choice $v$ has a score "
    "$w_{i,v}$.",
    "permutation": "A structure gives each place $i$ its own item $v$, with the score $w_{i,v}$.",
}
ANY_SPACE = "A structure gives each slot $i$ a value $v$, which has the score $w_{i,v}$."


class Definitions:
    def __init__(self, claim: Claim, formulas: Formulas, short: bool) -> None:
        self.claim, self.formulas, self.short = claim, formulas, short
        self.setting, self.space = claim.setting, claim.setting.space
        loss = self.setting.loss
        self.own_loss = isinstance(loss, CarriedLoss)
        self.formula = None if self.own_loss else LOSSES.get(loss.name)
        self.notation = SPACES.get(self.space.name, ANY_SPACE)
        if self.space.labels and family(self.space).annotates == "trees":
            self.notation += " Each head comes with a label, which is part of $v$."

    def _names(self, names: Sequence[str]) -> str:
        shown = [tex.structure(self.formulas.names.show(name, 60)) for name in names[:NAMES]]
        return ", ".join(shown + [f"${x}$" for x in self.formulas.more(len(names) - NAMES)])

    def lists(self) -> list[tuple[str, str]]:
        """Each list of names in the claim, under its heading."""
        space, own, outputs = self.space, family(self.space), self.setting.target.outputs
        lists: dict[str, Sequence[str]] = {"slots": own.slot_names(space)}
        if isinstance(space, Explicit):
            lists["structures"] = own.listed(space)
        else:
            lists["classes" if own.unit(space) == "class" else "labels"] = space.labels
        if outputs is not space:
            lists["outputs"] = outputs.labels
        return [(heading, self._names(names)) for heading, names in lists.items() if names]

    def conditions(self) -> list[str]:
        """Those that are too many for a sentence."""
        given, formulas = self.setting.given, self.formulas
        if not isinstance(given, Conditions) or len(given.facts) <= CONDITIONS:
            return []
        shown = [formulas.fact(fact, formulas.probability) for fact in given.facts[:SHOWN]]
        return shown + formulas.more(len(given.facts) - SHOWN)

    def costs(self) -> dict[str, Any] | None:
        target, formulas = self.setting.target, self.formulas
        if not isinstance(target, CostTable):
            return None
        outputs = target.outputs.structures
        rest = formulas.more(len(outputs) - SHOWN)
        columns = [formulas.label(target.outputs.spell(z)) for z in outputs[:SHOWN]]
        rows = [
            (
                formulas.label(self.space.spell(y)),
                [tex.digits(x) for x in islice(row.values(), SHOWN)] + rest,
            )
            for y, row in islice(target.rows.items(), SHOWN)
        ]
        more = formulas.more(len(target.rows) - SHOWN)
        return {"columns": columns + rest, "rows": rows, "more": more}

    def loss(self) -> dict[str, Any] | None:
        """A loss that has no formula here, from its terms."""
        loss, space = self.setting.loss, self.space
        if self.formula:
            return None
        if isinstance(loss, TokenLoss):
            carried = list(loss.targets)
        elif self.own_loss or (loss.expands and not families.larger_than(space, MAX_EXPANDED)):
            carried = list(space.structures)
        else:
            return None
        gathered = Gathered(self.formulas, written_out(self.setting, carried))
        golds, partial = self._golds(carried), isinstance(loss, TokenLoss)
        if general := gathered.general():
            return {"lines": [rf"\ell(w, y) = {general}"], "partial": partial, "targets": []}
        more = self.formulas.more(len(carried) - len(golds))
        if isinstance(loss, TokenLoss):
            targets = [x for y in golds for x in self._targets(loss, y)]
            return {"lines": [TOKEN_WISE], "partial": True, "targets": targets + more}
        return {"lines": gathered.each(golds) + more, "partial": False, "targets": []}

    def _golds(self, carried: list[Structure]) -> list[Structure]:
        """All if they are few, and otherwise the likeliest or the first."""
        room = FEW_GOLDS if self.short else GOLDS
        if len(carried) <= room:
            return carried
        if not self.claim.distributions:
            return carried[:FEW_GOLDS]
        counts = self.claim.distributions[0].counts
        return nlargest(room if len(counts) <= room else FEW_GOLDS, counts, key=counts.__getitem__)

    def _targets(self, loss: TokenLoss, y: Structure) -> list[str]:
        """Where a token-wise loss differs from the plain cross-entropy."""
        of_y = rf"\allowbreak ({self.formulas.label(self.space.spell(y))})"
        own, targets = set(enumerate(y)), loss.targets[y]
        parts = [part for part in sorted({*own, *targets}) if targets.get(part, 0) != (part in own)]
        shown = [
            f"{tex.LATEX.part('t', self.formulas.names, part)}{of_y} = "
            + tex.digits(targets.get(part, 0))
            for part in parts[:SHOWN]
        ]
        shown += self.formulas.more(len(parts) - SHOWN)
        if constant := loss.constants[y]:
            shown.append(f"b{of_y} = {tex.digits(constant)}")
        return shown

    def scores(self) -> list[str]:
        """The link, if it is the user's own."""
        loss, formulas = self.setting.loss, self.formulas
        if not isinstance(loss, ConvexLoss) or "scores" not in loss.source:
            return []
        spell = self.setting.target.outputs.spell
        shown = [
            rf"\sigma({formulas.label(spell(z))}) = {formulas.affine(score)}"
            for z, score in islice(loss.whole.scores.items(), SHOWN)
        ]
        return shown + formulas.more(len(loss.whole.scores) - SHOWN)

    def constraints(self) -> list[str]:
        loss = self.setting.loss
        listed = loss.whole.constraints if isinstance(loss, ConvexLoss) else []
        shown = [self.formulas.term(term) for term in listed[:SHOWN]]
        return shown + self.formulas.more(len(listed) - SHOWN)

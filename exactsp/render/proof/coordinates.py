"""What the proofs by boxes and by exchange share: their unknowns, and the pieces of a bound."""

from collections.abc import Sequence

from exactsp.kernel.base import Meter
from exactsp.kernel.forms import Form, minus
from exactsp.kernel.formulas.lower import Lower
from exactsp.render.document import Inline, Typeset, join
from exactsp.render.formula import Formulas
from exactsp.render.losses import has_link
from exactsp.render.typeset import COMMA, apply


def pieces(found: Lower) -> int:
    """How many boxes were enclosed, apart from those that a fact shows to be empty."""
    return sum(sum(map(pieces, cell.parts)) if cell.parts else 1 for cell in found.cells)


def vector(entries: Sequence[Inline]) -> Inline:
    return Typeset("(#1)", "(#1)", [join(entries, COMMA)])


def softmax(formulas: Formulas, options: Sequence[Form]) -> Inline:
    return apply("softmax", formulas.some(options, formulas.affine))


def sigmoid(formulas: Formulas, options: Sequence[Form]) -> Inline:
    """The second probability of two. Beside a convex loss with a link, σ is taken."""
    logit = formulas.affine(minus(options[1], options[0], Meter()))
    taken = has_link(formulas) or formulas.setting.loss.link
    return apply("sigmoid" if taken else "σ", [logit])

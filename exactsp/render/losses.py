"""A loss as a person would write it: one formula, or else with what the golds share named once."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from exactsp.kernel.atoms import LOG_SUM_EXP, MAXIMUM
from exactsp.kernel.forms import ONE, Form
from exactsp.kernel.losses import ConvexLoss, TokenLoss
from exactsp.kernel.losses.built_in import Sparsemap
from exactsp.kernel.losses.loss import AnyMarginal
from exactsp.kernel.losses.schema import BuiltIn, Shape
from exactsp.kernel.spaces import Structure
from exactsp.kernel.spaces.simple import Multiclass
from exactsp.render import typeset
from exactsp.render.document import Display, Inline, Paragraph, Passage, Scalar, fill, join
from exactsp.render.formats.plain import plain
from exactsp.render.formula import Formulas, written_out
from exactsp.render.patterns import (
    COST,
    GOLD,
    GOLD_PART,
    OTHER,
    OWN,
    PART,
    TOTAL,
    Frozen,
    Patterns,
    Piece,
    freeze,
)
from exactsp.render.typeset import TIMES, Addend, apply, group, indexed, numbered, over, total

NAMED = 16  # characters; a shorter piece is not worth a name
HALF = Fraction(1, 2)
INDICES = {
    "all": "z",
    "others": "z != y",
    "slots": "i",
    "parts": "i, v",
    "wrong parts": "i, v != y_i",
    "values": "v",
    "wrong values": "v != y_i",
}
SCORE = indexed("w", "i,v")


def has_link(formulas: Formulas) -> bool:
    """Whether the user gave the scores of the outputs."""
    loss = formulas.setting.loss
    return isinstance(loss, ConvexLoss) and "scores" in loss.source


class _Writer:
    def __init__(self, formulas: Formulas) -> None:
        self.formulas = formulas
        self.linked = has_link(formulas) and formulas.setting.target.outputs is formulas.space
        classes = isinstance(formulas.space, Multiclass)
        self.symbols: dict[str, Inline] = {
            COST: "c(y, z)",
            TOTAL: over("sum", "k", "w_k") if classes else over("sum", "j, u", indexed("w", "j,u")),
            PART: SCORE,
            GOLD_PART: indexed("w", "i,y_i"),
        }
        for y in (OTHER, GOLD):
            self.symbols[y] = f"σ({y})" if self.linked else f"w_{y}" if classes else f"⟨w, {y}⟩"

    def _symbol(self, name: str) -> Inline:
        return self.symbols.get(name) or self.formulas.unknown(name.removeprefix(OWN))

    def summands(self, template: Frozen) -> list[Addend]:
        """In the order of 1 + c(y, z) + w_z − w_y."""
        order = {name: place for place, name in enumerate(self.symbols)}
        form = dict(sorted(template, key=lambda x: (order.get(str(x[0]), len(order)), str(x[0]))))
        summands = self.formulas.summands(form, self._symbol)
        return sorted(summands, key=lambda x: x[0] < 0 or x[1] != "")

    def _option(self, template: Frozen, smooth: bool) -> Inline:
        option = total(self.summands(template))
        return typeset.power(option) if smooth else option

    def piece(self, piece: Piece, inside: Sequence[Addend] = ()) -> Inline:
        """`inside` is added to each term."""
        smooth, index = piece.atom is LOG_SUM_EXP, INDICES.get(piece.inner, "")
        options = self.formulas.some(piece.fixed, lambda x: self._option(x, smooth))
        for template in piece.running:
            option = self._option(template, smooth)
            options.append(
                over("sum", index, option) if smooth else over("max", index, group(option))
            )
        alone = len(options) == 1 and bool(piece.running)
        if smooth:
            term = ["log ", *options] if alone else typeset.atom(piece.atom, join(options, " + "))
        elif alone or (len(options) == 1 and piece.atom is not MAXIMUM):
            term = typeset.atom(piece.atom, options[0])
        else:
            term = typeset.atom(piece.atom, apply("max", options))
        term = ["c(y, z)", TIMES, term] if piece.costed else term
        term = group(total([(1, term), *inside])) if inside else term
        return over("sum", INDICES[piece.outer], term) if piece.outer in INDICES else term


def built_in(formulas: Formulas) -> Inline | None:
    """The right side of ℓ(w, y). None if the loss has no `Schema`."""
    loss, writer = formulas.setting.loss, _Writer(formulas)
    if isinstance(loss, AnyMarginal):
        return "Ω(w) - ⟨w, y⟩"
    if isinstance(loss, Sparsemap):
        gain = total([(1, "⟨w, m⟩"), (-HALF, "‖m‖^2")])
        return total([(1, over("max", "m ∈ conv Y", group(gain))), (HALF, "‖y‖^2"), (-1, "⟨w, y⟩")])
    if not isinstance(loss, BuiltIn):
        return None
    shape, atom, listed, times, own = loss.formula
    options = [
        freeze({OTHER: x.rival, GOLD: x.gold, COST: x.cost, ONE: x.constant}) for x in listed
    ]
    gold = writer.summands(freeze({GOLD: times})) if times else []
    alone = [freeze({GOLD: a, ONE: b}) for a, b in own]
    first = [(1, writer.piece(Piece("once", atom, alone)))] if own else []
    if shape is Shape.RIVALS:
        return total([*first, (1, writer.piece(Piece("others", atom, options), gold))])
    pieces = {
        Shape.POOLED: Piece("once", atom, (), "all", options),
        Shape.SUMMED: Piece("all", atom, options),
        Shape.SLOTS: Piece("slots", atom, (), "values", [freeze({PART: 1})]),
    }
    return total([*first, (1, writer.piece(pieces[shape])), *gold])


class Written(NamedTuple):
    """A loss that the claim gives gold by gold."""

    each: Mapping[Structure, Inline]  # for the golds shown, unless one formula holds for all
    equations: Sequence[Inline]  # that formula, or what the names in `each` stand for
    remarks: Sequence[Passage] = ()


def carried(formulas: Formulas, golds: Sequence[Structure], shown: Sequence[Structure]) -> Written:
    setting, writer = formulas.setting, _Writer(formulas)
    loss, name = written_out(setting, golds), setting.space.part_name
    sums: dict[Structure, Form] = {y: {name(part): 1 for part in enumerate(y)} for y in golds}
    patterns = Patterns(setting, loss, loss.scores if writer.linked else sums, shown)
    pieces = [(writer.piece(piece), piece.has_gold, x) for piece, x in patterns.found]
    alike = all(len({x.get(y) for y in golds}) == 1 for _, _, x in pieces)
    if alike and patterns.rest is not None and not any(patterns.left.values()):
        summands = [(x[golds[0]], text) for text, _, x in pieces] + writer.summands(patterns.rest)
        return Written({}, [["ℓ(w, y) = ", total(summands)]])
    more = formulas.more(len(golds) - len(shown))
    if isinstance(setting.loss, TokenLoss):
        unusual = [x for y in shown for x in _unusual(formulas, setting.loss, y)]
        return _token_wise(unusual + more)
    named = [i for i, (text, own, _) in enumerate(pieces) if own or len(plain(text)) >= NAMED]
    letters = {i: numbered("A", n) if named[1:] else "A" for n, i in enumerate(named, 1)}

    def shared(i: int, y: Inline) -> Inline:
        text, has_gold, _ = pieces[i]
        return [letters[i], "(", y, ")"] if has_gold else letters.get(i, text)

    def one(y: Structure) -> Inline:
        label = formulas.structure(y)
        summands = [(x.get(y, 0), shared(i, label)) for i, (_, _, x) in enumerate(pieces)]
        summands += formulas.terms(loss, patterns.left[y]) + formulas.summands(loss.gold[y][1])
        return total(summands)

    names: list[Inline] = [[shared(i, "y"), " = ", pieces[i][0]] for i in named]
    return Written({y: one(y) for y in shown}, more + names)


def _unusual(formulas: Formulas, loss: TokenLoss, y: Structure) -> list[Inline]:
    own, targets = set(enumerate(y)), loss.targets[y]
    of_y: Inline = [typeset.BREAK, "(", formulas.structure(y), ") = "]
    parts = [part for part in sorted({*own, *targets}) if targets.get(part, 0) != (part in own)]
    found = formulas.some(parts, lambda x: [formulas.part(x, "t"), of_y, Scalar(targets.get(x, 0))])
    return [*found, ["b", of_y, Scalar(loss.constants[y])]] if loss.constants[y] else found


def _token_wise(unusual: Sequence[Inline]) -> Written:
    """By where it differs from the plain cross-entropy, since a sentence may be long."""
    t = [indexed("t", "i,v"), "(y)"]
    entropy = ["log ", over("sum", "u", typeset.power(indexed("w", "i,u"))), " - ", SCORE]
    formula = ["ℓ(w, y) = b(y) + ", over("sum", "i, v", [t, TIMES, group(entropy)])]
    usual = fill("Here $b(y) = 0$, and ${t}$ is $1$ for $v = y_i$ and otherwise $0$", t=t)
    ending = ", except that" if unusual else "."
    return Written({}, [formula], [Paragraph([usual, ending]), Display(unusual)])

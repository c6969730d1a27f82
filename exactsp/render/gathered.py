"""A loss in LaTeX as a person would write it: one formula, or else with shared terms named."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction

from exactsp import families
from exactsp.kernel.atoms import LOG_SUM_EXP, MAXIMUM
from exactsp.kernel.base import Rational
from exactsp.kernel.forms import Form, Key
from exactsp.kernel.losses import ConvexLoss
from exactsp.kernel.losses.expansion import Expansion
from exactsp.kernel.spaces import Structure
from exactsp.render import patterns
from exactsp.render.formulas import SHOWN, Formulas
from exactsp.render.patterns import Frozen, Patterns, Piece, Weights
from exactsp.render.plain import Summand
from exactsp.render.tex import LATEX

NAMED = 3  # a shared term of so many symbols is worth a name
Terms = Mapping[int, Rational]  # the weights of some terms, by their numbers
INDICES = {
    "all": "z",
    "others": r"z \neq y",
    "slots": "i",
    "parts": "i, v",
    "wrong parts": r"i,\, v \neq y_i",
    "values": "v",
    "wrong values": r"v \neq y_i",
}


class Gathered:
    def __init__(self, formulas: Formulas, loss: Expansion) -> None:
        self.formulas, self.loss = formulas, loss
        setting, space = formulas.setting, formulas.space
        one_slot = space.name == "multiclass"
        self.symbols = {
            patterns.TOTAL: r"\sum_{k} w_k" if one_slot else r"\sum_{j, u} w_{j,u}",
            patterns.OTHER: "w_z" if one_slot else r"\langle w, z\rangle",
            patterns.GOLD: "w_y" if one_slot else r"\langle w, y\rangle",
            patterns.PART: "w_{i,v}",
            patterns.GOLD_PART: "w_{i,y_i}",
            patterns.COST: "c(y, z)",
        }
        scores: dict[Structure, Form] = {
            y: {space.part_name(part): 1 for part in enumerate(y)} for y in loss.gold
        }
        listed = not families.larger_than(space, len(scores))
        self.patterns = Patterns(setting, scores, listed)
        self.shapes = [patterns.shape(term) for term in loss.terms]
        own = setting.loss
        linked = isinstance(own, ConvexLoss) and "scores" in own.source
        if linked and setting.target.outputs is space and self.general() is None:
            self.patterns = Patterns(setting, loss.scores, listed)
            self.symbols |= {patterns.OTHER: r"\sigma(z)", patterns.GOLD: r"\sigma(y)"}

    def _symbol(self, name: str) -> str:
        return self.symbols.get(name) or self.formulas.unknown(name.removeprefix(patterns.OWN))

    def _summands(self, template: Frozen) -> list[Summand]:
        order = [patterns.COST, *self.symbols]

        def place(entry: tuple[Key, Rational]) -> tuple[int, str]:
            key = str(entry[0])
            return (order.index(key) if key in order else len(order)), key

        summands = self.formulas.summands(dict(sorted(template, key=place)), self._symbol)
        return sorted(summands, key=lambda x: x[0] < 0 or x[1] != "")  # 1 + w_z − w_y

    def _piece(self, piece: Piece) -> Summand:
        smooth = piece.atom is LOG_SUM_EXP

        def option(template: Frozen) -> str:
            text = LATEX.sum(self._summands(template))
            return self.formulas.power(text) if smooth else text

        options = [option(template) for template in piece.fixed]
        if piece.inner:
            index, running = INDICES[piece.inner], option(piece.running)
            if smooth:
                options.append(rf"\sum_{{{index}}} {running}")
            else:
                options.append(rf"\max_{{{index}}} {LATEX.group(running)}")
        if smooth and piece.inner and not piece.fixed:
            text = rf"\log {options[0]}"
        elif smooth:
            text = LATEX.atom(piece.atom, " + ".join(options))
        elif len(options) > 1 or (piece.atom is MAXIMUM and not piece.inner):
            text = LATEX.atom(piece.atom, LATEX.apply("max", options))
        else:
            text = LATEX.atom(piece.atom, options[0])
        text = rf"c(y, z)\,{text}" if piece.costed else text
        if piece.outer in INDICES:
            text = rf"\sum_{{{INDICES[piece.outer]}}} {text}"
        return piece.weight, text

    def _pieces(self, golds: Mapping[Structure, Terms]) -> list[Piece] | None:
        """Pieces whose sum is the terms of each gold."""
        shaped: dict[Structure, Weights] = {}
        for y, terms in golds.items():
            weights: dict[patterns.Shape, Rational] = {}
            for k, x in terms.items():
                if (shape := self.shapes[k]) is None:
                    return None
                weights[shape] = weights.get(shape, 0) + x
            shaped[y] = weights
        pieces = self.patterns.pieces(shaped)
        if pieces is None or len(pieces) > SHOWN:
            return None
        return pieces

    def general(self) -> str | None:
        """One formula that holds for all the golds."""
        gold = self.loss.gold
        rest = self.patterns.affine({y: form for y, (_, form) in gold.items()})
        if rest is None:
            return None
        terms = self._pieces({y: weights for y, (weights, _) in gold.items()})
        if terms is None:
            return None
        return LATEX.sum([*map(self._piece, terms), *self._summands(rest)])

    def _shared(self, terms: Terms) -> str:
        """Terms that do not depend on the gold."""
        found = self._pieces(dict.fromkeys(self.loss.gold, terms))
        if found and not any(piece.has_gold for piece in found):
            return LATEX.sum(map(self._piece, found))
        return LATEX.sum(self.formulas.terms(self.loss, terms))

    def _groups(self, golds: Sequence[Structure]) -> list[Terms]:
        """The terms that all these golds share, as one group; then each other that recurs."""
        rows = [self.loss.gold[y][0] for y in golds]
        uses = Counter(k for row in rows for k in row)
        recurring = [k for k in uses if uses[k] > 1]
        common = {k: rows[0][k] for k in recurring if len({row.get(k) for row in rows}) == 1}
        groups: list[Terms] = [common]
        groups += [{k: 1} for k in recurring if k not in common]

        def symbols(group: Terms) -> int:
            return sum(len(option) for k in group for option in self.loss.terms[k].options)

        return [group for group in groups if symbols(group) >= NAMED][:SHOWN]

    def each(self, golds: Sequence[Structure]) -> list[str]:
        """An equation for each of these golds, and one for each name in those."""
        formulas, groups = self.formulas, self._groups(golds)
        names = ["A"] if len(groups) == 1 else [f"A_{{{n + 1}}}" for n in range(len(groups))]
        lines = []
        for y in golds:
            weights, rest = self.loss.gold[y]
            own = dict(weights)
            summands: list[Summand] = []
            for name, group in zip(names, groups, strict=True):
                if (first := next(iter(group))) in own:
                    summands.append((Fraction(own[first], group[first]), name))
                    own = {k: x for k, x in own.items() if k not in group}
            summands += formulas.terms(self.loss, own) + formulas.summands(rest)
            label = formulas.label(formulas.space.spell(y))
            lines.append(rf"\ell(w, {label}) = {LATEX.sum(summands)}")
        lines += [f"{name} = {self._shared(x)}" for name, x in zip(names, groups, strict=True)]
        return lines

"""The proof by exchange: the form of the loss, the sign of one derivative, and the two moves.

docs/rules/exchange.md has the argument.
"""

from collections.abc import Iterator, Sequence
from typing import cast

from exactsp.kernel.base import Meter
from exactsp.kernel.forms import Form, linear, minus
from exactsp.kernel.formulas.formula import GAP, SLOPE, Formula, nodes_in
from exactsp.kernel.formulas.intervals import ZERO
from exactsp.kernel.formulas.lower import Cell, Lower
from exactsp.kernel.formulas.reading import of_form
from exactsp.kernel.losses import FamilyLoss
from exactsp.kernel.quantifiers import K, X
from exactsp.kernel.risk import default_scores
from exactsp.kernel.rules.exchange.family import EverySize
from exactsp.kernel.rules.exchange.rule import Contest, Exchanged, Weights
from exactsp.kernel.rules.exchange.signs import FREE, PAIRS, SIGMOIDS, SOFTMAX, SUM_ZERO, Signs
from exactsp.kernel.spaces.simple import Multiclass
from exactsp.render.document import (
    Detail,
    Display,
    Inline,
    Math,
    Paragraph,
    Passage,
    Scalar,
    fill,
    join,
)
from exactsp.render.every_size import in_scores
from exactsp.render.expression import Expressions, away_from_kinks, tidied, value
from exactsp.render.formula import Formulas
from exactsp.render.proof.coordinates import pieces, sigmoid, softmax, vector
from exactsp.render.quantifiers import interval, within
from exactsp.render.typeset import COMMA, TIMES, group, indexed, numbered, over, total, words

USUAL = {  # what the x_j are, if they come straight from the scores
    SOFTMAX: "Let $x$ be the softmax of {scores}.",
    SIGMOIDS: "Let $x$ hold the sigmoids of {scores}.",
    FREE: "Let $x$ hold {scores}.",
    SUM_ZERO: "Let $x$ hold {scores}, whose sum is $0$.",
    PAIRS: "Let $x$ hold {scores}.",
}
RANGES = {
    SOFTMAX: "ranges over the open simplex",
    SIGMOIDS: "has free entries in $(0, 1)$",
    FREE: "has free entries",
    SUM_ZERO: "is free but for its sum of $0$",
    PAIRS: "has free differences",
}
LIMITS = {  # what the kernel checked
    SIGMOIDS: " Also $g -> +inf$ as $x -> 1$, and $f -> +inf$ as $x -> 0$.",
    FREE: " Also $g -> +inf$ as $x -> +inf$, and $f -> +inf$ as $x -> -inf$.",
    SUM_ZERO: " Also $g -> +inf$ as $x -> +inf$.",
}
_WEIGHED = "The risk weighs $g(x_z)$ and $f(x_y)$ by at least ${gap}$, so by their limits "
MEETS = {  # why [a, b] meets T
    SOFTMAX: "As $a <= 1/2$ and $b >= 1/{k}$, $[a, b]$ meets $T$.",
    SIGMOIDS: _WEIGHED + "$0 < a <= b < 1$.",
    FREE: _WEIGHED + "both are finite.",
    SUM_ZERO: "Then $b >= 0$, and $b$ is finite, as the risk weighs $g(x_z)$ by at least ${gap}$.",
}
SUPPOSE = (
    "Let $y$ be better than $z$ by $Δ > 0$, and suppose that the risk tends to its infimum while "
    "$z$ is first."
)
SLOT = (
    "A wrong prediction has a slot in which some value $y$ is better than its $z$, by $Δ > 0$. "
    "Suppose that the risk tends to its infimum while $z$ is first in that slot."
)
MOVES = (
    "On a subsequence, $x_y -> a$ and $x_z -> b >= a$. {meets} If $a < b$, swapping $x_y$ and "
    "$x_z$ lowers the risk by ${gap}{times}({h}(x_y) - {h}(x_z))$, which stays away from $0$. If "
    "$a = b$, moving a little from $x_z$ to $x_y$ lowers it at the rate $-{gap}{times}{h}'(a) > 0$."
)
MOVES_OF_PAIRS = (
    "Let $r = x_z - x_y >= 0$. Swapping $x_y$ and $x_z$ lowers the risk by at least "
    "${gap}{times}(f(-r) - f(r))$, which stays away from $0$ unless $r -> 0$. If it does, moving a "
    "little from $x_z$ to $x_y$ lowers the risk at a rate of at least $-2{gap}{times}f'(0) > 0$, "
    "on a subsequence: a difference that runs to infinity adds nothing, as $f$ is monotone and "
    "the risk stays bounded."
)
SYMMETRY = " As $G$ is smooth and symmetric, it affects neither move."
CONSTANT, SYMMETRIC = " + const", " + G_t"
ABSURD = " Either way the risk would fall below its infimum."


def _is_plain(contest: Contest, weights: Weights) -> bool:
    """Whether the truth has f, and every other output g."""
    scale = weights.scale.number
    for t, (mass, offset) in weights.rows.items():
        for j, entry in enumerate(contest.costs[t]):
            cost = entry.number if isinstance(entry, Formula) else entry
            if scale is None or cost is None or offset.number is None or mass.number != 1:
                return False
            if scale * cost + offset.number != (j != contest.picks.get(t)):
                return False
    return True


class Argument:
    """The signs and the moves. A subclass gives the form, and what differs from these defaults."""

    by_slot = False
    plain = True  # the truth has f, and every other output g
    gap = "Δ"
    most: Inline = K  # x_j in a contest
    rest = ""  # what ends the form

    def __init__(self, signs: Signs, formulas: Formulas) -> None:
        self.signs, self.formulas = signs, formulas
        self.over, self.setting = signs.over, formulas.setting
        self.has_g = bool(signs.g.terms)
        functions = signs.functions if self.has_g else {"f": signs.f}
        self.functions = {name: tidied(x, signs.outer) for name, x in functions.items()}
        self.h = "h" if self.has_g else "f"
        self.symbols: dict[str, Inline] = {X: X}

    def form(self) -> list[Passage]:
        """What the kernel found the loss to be."""
        raise NotImplementedError

    def _weight(self, function: str) -> Inline:
        letter = "α" if function == "f" else "β"
        return indexed(letter, "i,j") if self.by_slot else f"{letter}_j"

    def passages(self) -> Iterator[Passage]:
        yield from self.form()
        yield from self.headed("signs", self._signs())
        yield from self.headed("two moves", [self._moves()])

    def headed(self, heading: str, passages: Sequence[Passage]) -> list[Passage]:
        first, *others = passages
        short = self.formulas.detail is Detail.SHORT
        return [first if short else first._replace(heading=heading), *others]

    def _written(self, shown: Sequence[Formula]) -> Expressions:
        def symbol(name: str) -> Inline:
            return self.symbols.get(name) or self.formulas.unknown(name)

        return Expressions(self.formulas, shown, symbol)

    def _sum(self) -> Inline:
        """The right side of the form."""

        def entry(letter: str, index: str) -> Inline:
            return indexed(letter, f"i,{index}") if self.by_slot else f"{letter}_{index}"

        own, has_g = "t_i" if self.by_slot else "t", self.has_g
        j = own if self.plain else "j"
        f: Inline = ["f(", entry(X, j), ")"]
        if self.over is PAIRS:
            f = over("sum", f"u != {j}", ["f(", entry(X, j), " - ", entry(X, "u"), ")"])
        g: Inline = ["g(", entry(X, "j"), ")"]
        if self.plain:
            body: Inline = [f, " + ", over("sum", f"j != {own}", g)] if has_g else f
            if self.by_slot:
                body = over("sum", "i", group(body) if has_g else body)
        else:
            f, g = [self._weight("f"), TIMES, f], [self._weight("g"), TIMES, g]
            body = over("sum", "i,j" if self.by_slot else "j", group([f, " + ", g]) if has_g else f)
        return [body, self.rest]

    def _signs(self) -> list[Passage]:
        """The derivative, and the other forms in which the kernel saw its sign."""
        signs, bounds = self.signs, self._bounds()
        rate = f"-{self.h}'(x)"
        chain = [signs.fall]
        if len(bounds[0].cells) == 1:
            chain = list(dict.fromkeys([signs.fall, bounds[0].cells[0].formula]))
        cells = [cell for found in bounds for cell in found.cells if cell.formula not in chain]
        if self.formulas.detail < Detail.PAGE and sum(len(x.cells) for x in bounds) > len(bounds):
            cells = []
        shown = {x: away_from_kinks(x) for x in (*chain, *(cell.formula for cell in cells))}
        written = self._written(list(shown.values()))
        operations = {node.operation for x in shown for node in nodes_in(x)}

        def line(cell: Cell) -> Inline:
            sides, formula = cell.box.sides, written(shown[cell.formula])
            cut = [name for name, side in signs.outer.sides.items() if sides[name] != side]
            ranges = [within(self.formulas.unknown(name), sides[name]) for name in cut]
            where = [words(" for "), join(ranges, COMMA)] if cut else ""
            return [f"{rate} = ", formula, words(" on "), interval(sides[X]), where]

        opening = "With $h = f - g$," if self.has_g else "Then"
        if SLOPE in operations:
            opening = opening.removesuffix(",") + ", away from kinks,"
        equation = join([rate, *(written(shown[x]) for x in chain)], " = ")
        passages: list[Passage] = [Paragraph(fill(opening)), Display([equation])]
        if self.formulas.detail is Detail.SHORT:
            passages = [Paragraph([fill(opening), " ", Math(equation), "."])]
        if cells:
            passages += [Paragraph("Also"), Display(self.formulas.some(cells, line), stacked=True)]
        return [*passages, *written.legend(), Paragraph(self._checked(rate, GAP in operations))]

    def _bounds(self) -> list[Lower]:
        """One is enough, if it shows that the derivative is never 0."""
        signs = self.signs
        if signs.falls.low > ZERO:
            return [signs.falls]
        return [signs.strictly] if signs.ties == self.over.each else [signs.falls, signs.strictly]

    def _checked(self, rate: str, has_gap: bool) -> Inline:
        bounds = self._bounds()
        everywhere = "on $(0, 1)$" if self.over in (SOFTMAX, SIGMOIDS) else "everywhere"
        ties = "on $T = {ties}$" if self.over in (SOFTMAX, SUM_ZERO) else everywhere
        if len(bounds) == 1:
            text = f"So ${rate} > 0$ {everywhere}"
        else:
            where = "at $0$" if self.over is PAIRS else ties
            text = f"So ${rate} >= 0$ {everywhere}, and it is positive {where}"
            ties = ties.replace(" = {ties}", "")
        if has_gap:
            text += ", as $log u <= u - 1$"
        if any(pieces(found) > 1 for found in bounds):
            count = sum(map(pieces, bounds))
            text += f"; the certificate checks this by interval arithmetic on {count:,} pieces"
        functions = "Both $f$ and $g$ are" if self.has_g else "Also $f$ is"
        text += f". {functions} bounded below, and differentiable {ties}."
        return fill(text + LIMITS.get(self.over, ""), ties=interval(self.signs.ties))

    def _moves(self) -> Paragraph:
        meets = fill(MEETS.get(self.over, ""), k=self.most, gap=self.gap)
        text = " ".join(
            [SLOT if self.by_slot else SUPPOSE, MOVES_OF_PAIRS if self.over is PAIRS else MOVES]
        )
        text += SYMMETRY * (self.rest == SYMMETRIC) + ABSURD
        return Paragraph(fill(text, meets=meets, gap=self.gap, times=TIMES, h=self.h))


class ExchangeProof(Argument):
    """At one size."""

    def __init__(self, found: Exchanged, formulas: Formulas) -> None:
        super().__init__(found.signs, formulas)
        self.found = found
        picks = list(found.contests[0].picks.values())
        self.by_slot = len(found.contests) > 1 or picks != list(range(len(picks)))
        self.plain = self.setting.target.outputs is formulas.space and all(
            map(_is_plain, found.contests, found.weights)
        )
        self.gap = "Δ" if {weights.scale.number for weights in found.weights} == {1} else "κΔ"
        self.most = Scalar(max(contest.size for contest in found.contests))
        self.rests = {} if found.totals else dict(found.rests)
        if any(x.terms for x in found.rests.values()):
            self.rest = SYMMETRIC if self.rests else CONSTANT
        for i, row in enumerate(found.xs, 1):
            for j, x in enumerate(row, 1):
                self.symbols[x.name] = numbered(X, *[i] * self.by_slot, j)

    def form(self) -> list[Passage]:
        formulas, functions = self.formulas, self.functions
        rests = dict.fromkeys(self.rests.values())
        golds = list(self.rests)[: formulas.detail.room(4)] if len(rests) > 1 else []
        shown = [self.rests[t] for t in golds] or list(rests)
        written = self._written([*functions.values(), *shown])
        lines: list[Inline] = [[f"{name}(x) = ", written(x)] for name, x in functions.items()]
        lines += [
            [indexed("G", formulas.structure(t)), " = ", written(self.rests[t])] for t in golds
        ]
        lines += formulas.more(len(self.rests) - len(golds)) if golds else []
        lines += [["G_t = ", written(x)] for x in shown if not golds]
        loss: Inline = [f"{formulas.loss}(w, t) = ", self._sum()]
        passages = [*self._unknowns(), Display([loss, *lines]), *written.legend(), *self._weights()]
        return self.headed("form", passages)

    def _unknowns(self) -> Iterator[Passage]:
        classes = isinstance(self.formulas.space, Multiclass)
        first = " in each slot" * self.by_slot
        ending = f" The greatest $x_j${first} is predicted, and for the truth $t$,"
        if all(map(self._is_usual, range(len(self.found.contests)))):
            scores = "the scores $w$" if classes else "the structures' scores"
            if self.by_slot:
                scores = "the scores of each slot $i$"
            yield Paragraph(fill(USUAL[self.over].replace("{scores}", scores) + ending))
            return
        what = "values of each slot $i$" if self.by_slot else "outputs, in their order"
        yield Paragraph(fill(f"For the {what}, let"))
        yield Display(self.formulas.some(range(len(self.found.xs)), self._definition), stacked=True)
        each = "Each" if self.by_slot else "This"
        yield Paragraph(fill(f"{each} $x$ {RANGES[self.over]}.{ending}"))

    def _arguments(self, i: int) -> Sequence[Form]:
        """Of each x_j of one contest, or of its softmax or sigmoid: a form in the scores."""
        chart, row = self.found.coordinates, self.found.xs[i]
        if self.over is SOFTMAX:
            return chart.options[i]
        if self.over is SIGMOIDS:
            pairs = zip(chart.softmaxes, chart.options, strict=True)
            logits = {q[1]: minus(options[1], options[0], Meter()) for q, options in pairs}
            return [logits[x] for x in row]
        forms = dict(zip(chart.reals, chart.forms, strict=True))
        return [linear([(n, forms[real]) for real, n in x.terms.items()], Meter()) for x in row]

    def _is_usual(self, i: int) -> bool:
        """Whether those are the default scores. A softmax and pairs ignore a shift."""
        chart, space = self.found.coordinates, self.formulas.space
        if self.setting.target.outputs is not space:
            return False
        scores: list[Form] = list(default_scores(space).values())
        if self.by_slot:
            scores = [{space.part_name((i, v)): 1} for v in space.values(i)]
        algebra = chart.formulation.algebra
        gaps = {
            chart.image(of_form(algebra, x) - of_form(algebra, score))
            for x, score in zip(self._arguments(i), scores, strict=True)
        }
        return len(gaps) == 1 and (self.over in (SOFTMAX, PAIRS) or not gaps.pop().terms)

    def _definition(self, i: int) -> Inline:
        formulas, forms, space = self.formulas, self._arguments(i), self.formulas.space
        if self.over is SOFTMAX:
            entries = softmax(formulas, forms)
        elif self.over is SIGMOIDS:
            entries = vector(formulas.some(forms, lambda x: sigmoid(formulas, [{}, x])))
        else:
            entries = vector(formulas.some(forms, formulas.affine))
        if not self.by_slot:
            return ["x = ", entries]
        values = formulas.some(space.values(i), lambda v: formulas.label(space.names[v]))
        name = indexed(X, formulas.label(space.slot_name(i)))
        return [name, " = ", entries, words(" for "), vector(values)]

    def _weights(self) -> Iterator[Passage]:
        formulas, weights = self.formulas, self.found.weights
        if self.plain and self.gap == "Δ":
            return
        if self.plain:
            yield Paragraph(fill("A cost of $1$ has the weight $κ = {x}$.", x=self._scale(0)))
            return
        cost = "[j != t_i]" if self.by_slot else "c(t, j)"
        opening = "The weights" if self.by_slot else "For the cost $c$, the weights"
        alpha, beta = map(self._weight, "fg")
        rows = {row for each in weights for row in each.rows.values()}
        scales = {each.scale for each in weights}
        if len(rows) == len(scales) == 1:
            (mass, offset), scale = rows.pop(), scales.pop()
            shift = (1, self._short(offset)) if offset.number is None else (offset.number, "")
            b = total([(1, cost if scale.number == 1 else ["κ", TIMES, cost]), shift])
            kappa = fill(", with $κ = {x}$", x=self._short(scale)) if scale.number != 1 else ""
            text = opening + " ${beta} = {b}$ and ${alpha} = {m} - {beta}$ are not negative{kappa}."
            yield Paragraph(
                fill(text, alpha=alpha, beta=beta, b=b, m=self._short(mass), kappa=kappa)
            )
            return
        text = (
            opening + " ${beta} = κ{times}{c} + d_t$ and ${alpha} = m_t - {beta}$ are not "
            "negative. For the truths $t$ in their order,"
        )
        yield Paragraph(fill(text, alpha=alpha, beta=beta, c=cost, times=TIMES))
        yield Display(formulas.some(range(len(weights)), self._numbers), stacked=True)

    def _scale(self, i: int) -> Inline:
        return self._short(self.found.weights[i].scale)

    def _short(self, formula: Formula) -> Inline:
        return value(self.formulas, formula)

    def _numbers(self, i: int) -> Inline:
        """The weights of one contest, with the truths in their order."""
        formulas, rows = self.formulas, list(self.found.weights[i].rows.values())
        m, d = (vector(formulas.some(column, self._short)) for column in zip(*rows, strict=True))
        numbers = join([["κ = ", self._scale(i)], ["m = ", m], ["d = ", d]], COMMA)
        if not self.by_slot:
            return numbers
        return [numbers, words(" for "), "i = ", formulas.label(formulas.space.slot_name(i))]


class FamilyProof(Argument):
    """At every size. The statement has defined x."""

    def __init__(self, found: EverySize, formulas: Formulas) -> None:
        super().__init__(found.signs, formulas)
        self.loss = cast(FamilyLoss, self.setting.loss)
        self.plain = not self.setting.target.stands_for_all
        if not formulas.space.one_slot:
            self.by_slot, self.most = True, Scalar(len(formulas.space.names))
        if self.over is PAIRS and self.loss.gold.terms:
            self.rest = CONSTANT

    def _weight(self, function: str) -> Inline:
        return "(1 - c(t, j))" if function == "f" else "c(t, j)"

    def form(self) -> list[Passage]:
        written = self._written(list(self.functions.values()))
        lines: list[Inline] = [[f"{name}(x) = ", written(x)] for name, x in self.functions.items()]
        text = "Let $x = w$. " * in_scores(self.loss) + "The greatest $x_j$"
        text += " in each slot $i$" * self.by_slot + " is predicted. For a truth $t$,"
        loss: Inline = [f"{self.formulas.loss}(w, t) = ", self._sum()]
        passages = [Paragraph(fill(text)), Display([loss, *lines]), *written.legend()]
        return self.headed("form", passages)


def argument_of(found: Exchanged | EverySize, formulas: Formulas) -> Argument:
    if isinstance(found, Exchanged):
        return ExchangeProof(found, formulas)
    return FamilyProof(found, formulas)

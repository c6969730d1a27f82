"""From the form of an exchange to a bound: by Pinsker's inequality, or by bounded curvature.

docs/rules/family.md has the argument.
"""

from collections.abc import Iterable, Iterator

from exactsp.kernel.claim import Claim
from exactsp.kernel.formulas.formula import Formula
from exactsp.kernel.rules.exchange.bound import Rate
from exactsp.kernel.rules.exchange.signs import SIGMOIDS, SOFTMAX, SUM_ZERO
from exactsp.render.document import Inline, Paragraph, Passage, fill
from exactsp.render.expression import simplified, value
from exactsp.render.formula import Formulas
from exactsp.render.proof.exchange import argument_of
from exactsp.render.statement import claimed_excess
from exactsp.render.typeset import TIMES, apply, over

FIRST = "Let $y$ be a Bayes output, and let $z$ be first, with the regret $Δ$."
FIRST_IN_SLOT = "In one slot, let $y$ be a best value, and let $z$ be first, with the regret $Δ$."
ONE_LOG = "Up to a constant, $f = -a log x$ with $a = {a}$."
TWO_LOGS = "Up to constants, $f = -a log x$ and $g = -b log x$, where $a = {a}$ exceeds $b = {b}$."
PINSKER = (
    " {first} Up to a constant the risk is $-{risk}$, where $W_y - W_z = {gap}{lead}$, and the "
    "$W_j$ have a sum $W <= {most}$. The excess risk is $W$ times the Kullback–Leibler divergence "
    "between the shares $W_j/W$ and $x$. As $x_z >= x_y$, these differ by at least "
    "${gap}{lead}/W$ in the 1-norm. By Pinsker's inequality, the excess risk is at least "
    "${square}{lead}^2/(2W)$."
)
CURVATURE = (
    "{opening} differentiable, with second derivatives from $0$ to $M = {curvature}$ between any "
    "kinks. Also $g' - f' >= μ = {fall}$ {where}. {first} Move from {start} to {end}. By "
    "convexity, and as $x_y <= x_z$, the risk falls at least at the rate ${gap}μ$, and its "
    "curvature is at most $2{m}M${mass}. So the excess risk is at least "
    "${square}μ^2/(4{m}M)$."
)
SLOTS = (
    " That is at least ${n}$ times ${least}$. The excess risks of the ${n}$ slots add, and the "
    "squares of their regrets sum to at least $1/{n}$ of the square of the whole regret."
)


class RateProof:
    def __init__(self, found: Rate, claim: Claim, formulas: Formulas) -> None:
        self.found, self.claim, self.formulas = found, claim, formulas
        self.argument, self.signs = argument_of(found.exchange, formulas), found.exchange.signs
        self.words: dict[str, Inline] = {
            "first": fill(FIRST_IN_SLOT if self.argument.by_slot else FIRST),
            "gap": [self.argument.gap, TIMES],
            "square": ["Δ^2" if self.argument.gap == "Δ" else "κ^2 Δ^2", TIMES],
        }

    def passages(self) -> Iterator[Passage]:
        yield from self.argument.form()
        step = self._logs() if self.signs.over is SOFTMAX else self._curvature()
        slots = self.found.exchange.slots
        ending = " That is at least ${least}$." if slots.number == 1 else SLOTS
        last = fill(ending, least=claimed_excess(self.claim), n=self._value(slots))
        yield from self.argument.headed("bound", [Paragraph([step, last])])

    def _value(self, formula: Formula) -> Inline:
        return value(self.formulas, formula)

    def _greatest(self, formulas: Iterable[Formula]) -> Inline:
        distinct = simplified(formulas, self.signs.outer)
        numbers = [x.number for x in distinct if x.number is not None]
        distinct = [x for x in distinct if x.number is None or x.number == max(numbers)]
        shown = self.formulas.some(distinct, self._value)
        return apply("max", shown) if shown[1:] else shown[0]

    def _logs(self) -> Inline:
        a, b = self.found.numbers["alpha"], self.found.numbers["beta"]
        return fill(
            (TWO_LOGS if self.argument.has_g else ONE_LOG) + PINSKER,
            lead="(a - b)" if self.argument.has_g else "a",
            a=self._value(a),
            b=self._value(b),
            risk=over("sum", "j", "W_j log x_j"),
            most=self._greatest(row.f * a + row.g * b for row in self.found.exchange.totals),
            **self.words,
        )

    def _curvature(self) -> Inline:
        opening, start, end = "Both $f$ and $g$ are", "$x_z$", "$x_y$"
        if self.signs.over is SIGMOIDS:
            opening = "As functions of the logit of $x$, both $f$ and $g$ are"
            start, end = "the logit of $x_z$", "that of $x_y$"
        where = "from $0$ on, and so at the greatest $x_j$"
        masses = [row.mass for row in self.found.exchange.totals]
        unit = all(mass.number == 1 for mass in masses)
        return fill(
            CURVATURE,
            opening=fill(opening),
            start=fill(start),
            end=fill(end),
            where=fill(where if self.signs.over is SUM_ZERO else "everywhere"),
            m="" if unit else ["m", TIMES],
            mass="" if unit else fill(", for $m = {m}$", m=self._greatest(masses)),
            **{name: self._value(x) for name, x in self.found.numbers.items()},
            **self.words,
        )

"""What each proof by exchange shares: the signs of f and g, and the way from them to a verdict."""

import json
from collections.abc import Iterable
from typing import cast

from exactsp.coq.formulas import Printer, Tree, node, real
from exactsp.coq.scope import Scope
from exactsp.coq.signs import Lemmas
from exactsp.coq.text import filled
from exactsp.kernel.formulas.formula import Formula
from exactsp.kernel.rules.exchange.bound import Rate, constant_of, slack
from exactsp.kernel.rules.exchange.family import EverySize
from exactsp.kernel.rules.exchange.rule import Exchanged
from exactsp.kernel.rules.exchange.signs import SOFTMAX, Totals
from exactsp.kernel.verify import Theorem

ARRANGEMENTS = {
    "softmax": "OverSoftmax",
    "sigmoids": "OverSigmoids",
    "reals": "OverReals",
    "sum-zero": "OverSumZero",
    "pairs": "OverPairs",
}
ZERO, ONE, TWO = map(real, range(3))


class Contest:
    def __init__(self, theorem: Theorem) -> None:
        self.claim, self.scope = theorem.claim, Scope(theorem.claim.setting, proof=True)
        self.evidence = json.loads(theorem.text)["evidence"]
        self.rate = theorem.parsed if isinstance(theorem.parsed, Rate) else None
        self.exchange = (
            self.rate.exchange if self.rate else cast(EverySize | Exchanged, theorem.parsed)
        )
        self.signs = self.exchange.signs
        self.lemmas, self.show = Lemmas(self.scope, self.signs.outer), Printer(self.scope.names)

    def at(self, formula: Formula, **values: Tree) -> Tree:
        """As Coq has it once a definition of the formula is applied to these values."""
        show = Printer(self.scope.names)
        show.shared = {formula.algebra.unknown(name): value for name, value in values.items()}
        return show.tree(formula)

    def _load(self, size: Tree) -> tuple[Tree, Tree, Tree]:
        """The last three arguments of `improves_at`."""
        assert self.rate
        numbers = {name: self.show.tree(x) for name, x in self.rate.numbers.items()}
        if self.signs.over is SOFTMAX:
            alpha, beta = numbers["alpha"], numbers["beta"]
            return node("*", alpha, size), node("-", beta, alpha), node("-", alpha, beta)
        return node("*", TWO, numbers["curvature"]), ZERO, numbers["fall"]

    def _enough(self, size: Tree, rows: Iterable[tuple[Tree, Tree, Tree]]) -> list[str]:
        """Lemmas that the constant is small enough, for each scale, mass and total of the b."""
        assert self.rate
        per_mass, per_b, fall = self._load(size)
        constant, slots = constant_of(self.claim, self.signs), self.exchange.slots
        share = node("*", self.show.tree(constant), self.show.tree(slots))

        def slack_of(row: Totals) -> Formula:
            return slack(row, constant * slots, cast(Rate, self.rate).numbers)

        slacks = list(map(slack_of, self.exchange.totals))
        proofs = dict(zip(dict.fromkeys(slacks), self.evidence["enough"], strict=True))
        lemmas = []
        for i, ((scale, mass, total), formula) in enumerate(
            dict(zip(rows, slacks, strict=True)).items()
        ):
            load = node("+", node("*", per_mass, mass), node("*", per_b, total))
            gain = node("^", node("*", scale, fall), TWO)
            written = node("-", gain, node("*", node("*", TWO, load), share))
            lemmas.append(
                self.lemmas.equal(f"slack{i}", written, formula)
                + self.lemmas.sign(f"enough{i}", formula, proof=proofs[formula])
            )
        return lemmas

    def proof(
        self, template: str, size: Tree, rows: Iterable[tuple[Tree, Tree, Tree]], **values: object
    ) -> str:
        """The template extends `exchange.v`. `rows` follows the kernel's totals."""
        inner = self.evidence["exchange"] if self.rate else self.evidence
        shape, constant, enough = self.lemmas.shape(self.signs, inner["signs"]), None, []
        if self.rate:
            formula = constant_of(self.claim, self.signs)
            constant = self.show.tree(formula)
            shape += self.lemmas.rate(self.signs, self.rate.numbers, self.evidence["signs"])
            shape += self.lemmas.sign("constant_sign", formula)
            enough = self._enough(size, rows)
        return filled(
            template,
            scope=self.scope,
            over=ARRANGEMENTS[self.signs.over.name],
            most=self.signs.ties.low.value,
            shape=shape,
            constant=constant,
            enough=enough,
            **values,
        )

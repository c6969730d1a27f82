"""The arithmetic of a proof about one distribution, in LaTeX, for a reader to redo by hand."""

import json
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import NamedTuple

from exactsp import families
from exactsp.kernel.base import Meter
from exactsp.kernel.losses import TokenLoss
from exactsp.kernel.outcome import Outcome
from exactsp.kernel.spaces import Part, Structure
from exactsp.kernel.verify import Theorem
from exactsp.render import summary, tex, words
from exactsp.render.convex import ENTRIES, Optimum
from exactsp.render.formulas import Formulas

SUMMANDS = 6  # or factors, that are written out before their result


class Row(NamedTuple):
    name: str
    weight: str  # the probability under the 0-1 cost, and otherwise the expected cost
    value: str  # with its working
    role: str


class Working:
    def __init__(self, theorem: Theorem, outcome: Outcome, formulas: Formulas) -> None:
        self.theorem, self.outcome, self.formulas = theorem, outcome, formulas
        self.setting, self.space = theorem.claim.setting, theorem.claim.setting.space
        self.evidence = json.loads(theorem.text)["evidence"]
        self.summary = summary.Summary(theorem, outcome)
        self.p, self.scores = self.summary.p, self.summary.scores
        self.outputs = self.setting.target.outputs
        self.all_rows = not families.larger_than(self.outputs, len(self.summary.rows))
        self.own_targets = isinstance(self.setting.loss, TokenLoss)

    @cached_property
    def _masses(self) -> Sequence[Mapping[int, int]]:
        return self.setting.loss.masses(self.p, Meter()) if self.own_targets else self.p.part_counts

    def _shares(self, y: Structure) -> list[Fraction]:
        """The marginal of each of its parts; for a token-wise loss, its share of the targets."""
        rows = zip(self._masses, y, strict=True)
        return [Fraction(row.get(value, 0), sum(row.values())) for row, value in rows]

    @cached_property
    def by_marginals(self) -> bool:
        """Whether the numbers that were compared are sums or products of marginals."""
        if self.setting.decoder.decode or self.theorem.rule == "inference":
            return True
        if not self.setting.loss.token_wise or self.scores.measure != "product":
            return False
        # A certificate may hold the same optimum in another gauge.
        products = {row.structure: prod(self._shares(row.structure)) for row in self.summary.rows}
        return all(self.scores.of(y) == (x, x) for y, x in products.items())

    @cached_property
    def optimum(self) -> Optimum | None:
        if self.by_marginals or not self.evidence.keys() & {"u", "w"}:
            return None
        return Optimum(self.theorem, self.evidence, self.formulas)

    def _marginal(self, part: Part) -> str:
        slot, value = part
        row = self._masses[slot]
        summands = [self.p[y] for y in self.p.counts if y[slot] == value]
        worked = not self.own_targets and 1 < len(summands) <= SUMMANDS
        return tex.equation(
            tex.LATEX.part(r"\mu", self.formulas.names, part),
            " + ".join(map(tex.fraction, summands)) if worked else "",
            tex.fraction(Fraction(row[value], sum(row.values()))),
        )

    @property
    def skips_certain(self) -> bool:
        """On a long sentence, most marginals are 1."""
        return self.space.slots > SUMMANDS and any(len(row) == 1 for row in self._masses)

    def marginals(self) -> list[str]:
        least = 2 if self.skips_certain else 1
        rows = [(slot, row) for slot, row in enumerate(self._masses) if len(row) >= least]
        parts = [(slot, value) for slot, row in rows for value in sorted(row)]
        shown = [self._marginal(part) for part in parts[:ENTRIES]]
        return shown + self.formulas.more(len(parts) - ENTRIES)

    def name(self, z: Structure) -> str:
        return tex.structure(self.formulas.names.show(self.outputs.spell(z), 60))

    def names(self, role: str) -> str:
        listing = self.outcome.bayes if role == "bayes" else self.outcome.predicted
        return words.listing_words(self.setting, listing, tex.structure)

    def steps_to(self, z: Structure) -> str:
        """The product or the sum that gives s(z), if it is short."""
        product = self.scores.measure in ("product", "relative-product")
        if self.by_marginals:
            shares = self._shares(z)
            if product and self.skips_certain:
                shares = [x for x in shares if x != 1]
            if not 1 < len(shares) <= SUMMANDS:
                return ""
            return (r" \cdot " if product else " + ").join(map(tex.fraction, shares))
        if self.optimum and (product or self.scores.measure in ("score", "optimal-score")):
            return self.optimum.working(z, product)
        return ""

    def cost(self, z: Structure) -> str:
        """The expected cost, with its working."""
        costs = {y: x for y in self.p.counts if (x := self.setting.target.cost(y, z))}
        summands = [
            tex.fraction(self.p[y]) + ("" if x == 1 else rf" \cdot {_factor(Fraction(x))}")
            for y, x in costs.items()
        ]
        total = tex.fraction(self.summary.expected_cost(z))
        worked = " + ".join(summands) if len(summands) <= SUMMANDS else ""
        label = self.formulas.label(self.outputs.spell(z))
        return tex.equation(f"C({label})", "" if worked == total else worked, total)

    def _well_formed(self, z: Structure) -> bool:
        return self.outputs.fault(z) is None

    def costs(self) -> list[str]:
        return [self.cost(row.structure) for row in self.summary.rows if self._well_formed(row[0])]

    def rows(self) -> list[Row]:
        rows = []
        for z, _, value, role in self.summary.rows:
            if self.setting.target.exact_match:
                weight = tex.fraction(self.p[z])
            else:
                weight = tex.fraction(self.summary.expected_cost(z)) if self._well_formed(z) else ""
            low, high = self.scores.of(z)
            plain = low == high and value and "inf" not in value
            shown = tex.fraction(low) if plain else tex.rounded(value)
            rows.append(Row(self.name(z), weight, tex.equation(self.steps_to(z), shown), role))
        return rows

    def regret(self) -> str:
        """As a difference, if the worst prediction is listed."""
        regret, predicted = self.outcome.regret, self.outcome.predicted
        if not regret:
            return "" if regret is None else "0"
        cost = self.summary.expected_cost
        least = cost(self.outcome.bayes.members[0])
        sides = [least + regret, least]
        if self.setting.target.exact_match:
            sides = [1 - least, 1 - least - regret]
        worked = " - ".join(map(_factor, sides)) if predicted else ""
        return tex.equation("" if "approx" in worked else worked, tex.digits(regret))

    @property
    def losers(self) -> list[str] | None:
        """The outputs whose reasons the verdict needs; None for all of them."""
        if self.theorem.verdict != "inconsistent":
            return None
        members = self.outcome.bayes.members if self.outcome.every_optimum_fails else ()
        return [self.outputs.spell(z) for z in members]

    @property
    def tied_by_symmetry(self) -> bool:
        """Nothing else fixes a prediction of several outputs whose scores are only enclosed."""
        prediction = self.outcome.prediction
        enclosed = self.optimum is not None and not self.optimum.exact
        several = prediction.fixed and len(prediction.candidates) > 1
        return enclosed and several and bool(self.evidence.get("symmetries"))


def _factor(x: Fraction) -> str:
    return f"({tex.fraction(x)})" if x < 0 else tex.fraction(x)

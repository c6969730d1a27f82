"""The arguments of the short rules for every distribution, and of twins, for the claim at hand.

docs/rules/every.md and twins.md give each in general. In the sentences below, a formula stands
between dollars.
"""

import json
from collections.abc import Callable
from fractions import Fraction

from exactsp.kernel.base import Json, Meter, fields
from exactsp.kernel.rules import every
from exactsp.kernel.rules.twins import Twins
from exactsp.kernel.spaces import Part
from exactsp.kernel.verify import Theorem
from exactsp.render.formulas import SHOWN, Formulas
from exactsp.render.listings import distribution, equations, left_out
from exactsp.render.plain import Notation, plural
from exactsp.render.step import Detail, Step

# The model's marginals, under each loss that fits them.
MARGINALS = {
    "separable": "the softmax of each slot",
    "nll": "the mean structure under the softmax of all scores",
    "one-vs-all": "the sum of all structures, each weighted by the sigmoid of its score",
    "sparsemap": "the projection of $w$ onto the convex hull of the structures",
}
# Where a loss is least, if each structure z has a free score s(z).
FREE_SCORES = {
    "nll": "The risk is the cross-entropy between $p$ and the softmax of $s$, so at every optimum "
    "that softmax tends to $p$.",
    "one-vs-all": "The risk is a sum of one logistic loss for each $s(z)$, so at every optimum the "
    "sigmoid of $s(z)$ tends to $p(z)$.",
    "one-vs-each": "The risk is a sum of one logistic loss for each pair $y$, $z$, which is least "
    "where the sigmoid of $s(y) - s(z)$ is $p(y) / (p(y) + p(z))$. The logarithms of $p$ meet all "
    "these conditions at once, so every optimum does.",
}
PROJECTION = (
    "The gradient of the risk is the projection of $w$ onto the convex hull of the structures, "
    "less $μ$. So every optimum is $w = μ + n$, where each structure of positive "
    "probability maximises $⟨n, z⟩$. A mode maximises $⟨μ, z⟩$ too, and nothing else does. So "
    "exactly the modes have the highest score."
)
PRODUCT = (
    "The exponential of a structure's score is then in proportion to the product of $μ$ over its "
    "parts"
)


class _Writer:
    def __init__(self, theorem: Theorem, notation: Notation, detail: Detail) -> None:
        self.claim, self.notation, self.detail = theorem.claim, notation, detail
        self.setting = setting = theorem.claim.setting
        self.space, self.loss, self.decoder = setting.space, setting.loss, setting.decoder
        self.formulas = Formulas(setting, notation)
        self.text = theorem.text

    @property
    def evidence(self) -> Json:
        found: Json = json.loads(self.text)["evidence"]
        return found

    def _step(self, heading: str, *sentences: str) -> Step:
        """Of our own sentences only: a user's name may hold a dollar."""
        pieces = " ".join(filter(None, sentences)).split("$")
        pieces[1::2] = map(self.notation.math, pieces[1::2])
        return Step(heading, ["".join(pieces)])

    def _fits(self) -> str:
        model = f" ({MARGINALS[self.loss.name]})" if self.loss.name in MARGINALS else ""
        return (
            f"The gradient of the risk is the model's marginals{model} less the marginals $μ$ of "
            "$p$. It tends to 0 at every optimum, so there the model's marginals are $μ$."
        )

    def _hamming(self) -> str:
        return (
            "A slot is right with the marginal probability of its value, so the expected Hamming "
            f"cost of a structure $z$ is ${self.space.slots} - ⟨μ, z⟩$."
        )

    def _free_scores(self) -> str:
        optimum = FREE_SCORES.get(self.loss.name, "The loss learns free scores.")
        return f"{optimum} So a mode scores more than any structure that is no mode."

    def single_structure(self) -> list[Step]:
        only = self.formulas.output(self.space.structures[0])
        text = (
            f"The only structure is {only}. Whatever the scores, the decoder has nothing else to "
            "predict, and nothing else can cost less."
        )
        return [Step("proof", [text])]

    def hamming_marginal(self) -> list[Step]:
        return [
            self._step("optimum", self._fits()),
            self._step("Bayes set", self._hamming()),
            self._step(
                "prediction",
                "The decoder takes the structures of greatest $⟨μ, z⟩$, which are the Bayes set.",
            ),
        ]

    def free_slots(self) -> list[Step]:
        factorises = ""
        if self.decoder.by_slot:
            prediction = "The decoder's outputs take a likeliest value in each slot."
        elif self.decoder.by_marginal_sum:
            prediction = "The decoder takes the structures of greatest $⟨μ, z⟩$."
        else:
            prediction = (
                "The softmax of a slot rises with the score, so the structures of highest score "
                "take a likeliest value in each slot."
            )
            if not self.loss.token_wise:
                factorises = (
                    "The sum over all structures is then a product of one sum for each slot, so "
                    "the loss is one softmax for each slot."
                )
        return [
            self._step(
                "space", "Any choice of one value for each slot is a structure.", factorises
            ),
            self._step("optimum", self._fits()),
            self._step(
                "Bayes set",
                self._hamming(),
                "It is least just if $z$ takes a likeliest value in each slot.",
            ),
            self._step("prediction", prediction, "These are the Bayes set."),
        ]

    def majority(self) -> list[Step]:
        bayes = "Any other structure is below $1/2$, so $y$ is the only mode."
        if not self.setting.target.exact_match:
            bayes = f"{self._hamming()} It is least for $y$ alone."
        if self.decoder.by_score:
            prediction = f"{PRODUCT}, which is greatest for $y$ alone."
        elif self.decoder.by_marginal_sum:
            prediction = "The decoder takes the greatest $⟨μ, z⟩$, which $y$ alone has."
        else:
            prediction = "The decoder takes the likeliest value of each slot, which spells $y$."
        return [
            self._step(
                "majority",
                "Let $p(y) > 1/2$. In each slot, the value of $y$ has a marginal above $1/2$, and "
                "the others are below.",
            ),
            self._step("optimum", self._fits()),
            self._step("prediction", prediction),
            self._step("Bayes set", bayes),
        ]

    def disjoint_parts(self) -> list[Step]:
        structures = self.space.structures
        if len(structures) == 1:
            return self.single_structure()
        # A slot is the same in all structures or differs in all, so two of them tell.
        varying = [slot for slot, value in enumerate(structures[0]) if value != structures[1][slot]]
        k, shared = len(varying), self.space.slots - len(varying)
        space = f"No two structures have the same value in {'the slot' if k == 1 else 'any slot'}."
        if shared:
            agree = plural(shared, "slot")
            space = f"All structures agree in {agree}, and no two agree in any other."
        space += " So a part that only $z$ has occurs with the probability $p(z)$."
        bayes = "The expected cost of $z$ is $1 - p(z)$"
        if k > 1 and not self.setting.target.exact_match:
            bayes = f"A wrong structure differs in {k} slots, so $z$ costs ${k} (1 - p(z))$"
        steps = [
            self._step("space", space),
            self._step("Bayes set", f"{bayes}, which is least for the modes."),
            *self._classes(k, shared),
        ]
        return steps + ([self._mixture(varying[0])] if "witness" in self.evidence else [])

    def _classes(self, k: int, shared: int) -> list[Step]:
        """Why the modes are predicted, where each structure has k parts of its own."""
        total = self.notation.sum([(k, "p(z)"), (shared, "")])
        if self.decoder.by_marginal_sum:
            prediction = f"The decoder takes the greatest $⟨μ, z⟩ = {total}$: the modes."
        elif self.decoder.by_slot:
            prediction = "The decoder takes a likeliest value in each slot: those of the modes."
            if k > 1:
                prediction += " So it always offers each mode, but it may mix several."
        elif self.loss.ranks_by_product:
            power = "" if k == 1 else f" to the power {k}"
            prediction = f"{PRODUCT}, which is $p(z)${power}. The modes come first."
        else:
            return [self._step("optimum", *self._ranks_classes(k, total))]
        return [self._step("optimum", self._fits()), self._step("prediction", prediction)]

    def _ranks_classes(self, k: int, total: str) -> list[str]:
        if self.loss.learns_independent:
            free = "Each structure has a part of its own, so its score $s(z) = ⟨w, z⟩$ is free."
            return [free, self._free_scores()]
        if self.loss.name == "sparsemap":
            return [f"The marginals $μ$ of $p$ have $⟨μ, z⟩ = {total}$.", PROJECTION]
        if self.loss.name not in ("hinge", "weston-watkins"):
            return ["The loss learns classes, so only modes come first."]
        c = k if self.loss.name == "hinge" and not self.setting.target.exact_match else 1
        behind, ahead = (self.notation.apply("max", ["0", f"{c} {sign} t"]) for sign in "-+")
        return [
            "Call the two structures $y$ and $z$, and let $t = ⟨w, y - z⟩$. The risk is "
            f"$p(y) {behind} + p(z) {ahead}$. If $p(y) > p(z)$, it falls strictly until $t = {c}$, "
            "so every optimum puts $y$ first. If $p(y) = p(z)$, both are modes."
        ]

    def _mixture(self, slot: int) -> Step:
        p = self.setting.read_distribution(self.evidence["witness"], Meter())
        first, second = map(self.formulas.output, p.modes[:2])
        name = self.notation.code(self.formulas.names.show(self.space.slot_name(slot)))
        text = (
            f"At {distribution(self.formulas, p)}, both {first} and {second} are modes. The "
            f"decoder may take {self.space.slot_word} {name} from one and the rest from the other, "
            "which is no structure, and so is not in the Bayes set."
        )
        return Step("a tie", [text])

    def affine_independence(self) -> list[Step]:
        steps = [
            self._step(
                "space",
                "For each structure $y$ there is a vector $v$ with $⟨v, y⟩$ not 0, and "
                "$⟨v, z⟩ = 0$ for every other structure $z$. Adding a multiple of $v$ to $w$ "
                "changes the score of $y$ alone, so each score $s(z) = ⟨w, z⟩$ is free.",
                "" if self.detail.short else "Below, $e$ is the unit vector of a part.",
            ),
            self._step("optimum", self._free_scores()),
            self._step("Bayes set", "For exact match, the modes are the Bayes set."),
        ]
        if not self.detail.short:
            steps.insert(1, Step("vectors", self._separators(), listed=True))
        return steps

    def _separators(self) -> list[str]:
        space, notation, room = self.space, self.notation, self.notation.room(SHOWN)
        lines = []
        for y, separator in zip(space.structures[:room], self.evidence["separators"], strict=False):
            vector = space.vector(separator, "a separator", fields.integer)
            form = self.formulas.affine({space.part_name(x): n for x, n in vector.items()}, self._e)
            lines.append(f"{notation.math(f'v = {form}')} for {self.formulas.output(y)}")
        return lines + [notation.math(x) for x in self.formulas.more(len(space.structures) - room)]

    def _e(self, name: str) -> str:
        return self.formulas.unknown(name, "e")

    def twins(self) -> list[Step]:
        p, q = self.claim.distributions
        marginals: dict[Part, Fraction] = {
            (slot, value): Fraction(count, p.total)
            for slot, counts in enumerate(p.part_counts)
            for value, count in sorted(counts.items())
        }
        listed = [
            f"{self.notation.part('μ', self.formulas.names, part)} = {self.notation.number(x)}"
            for part, x in marginals.items()
        ]
        first, second = (
            equations(self.formulas, [self.formulas.label(self.space.spell(y)) for y in each.modes])
            for each in (p, q)
        )
        return [
            Step("marginals", [f"Both distributions have {equations(self.formulas, listed)}."]),
            self._step(
                "risk",
                "The gold enters the loss only through $-⟨w, y⟩$, whose mean is $-⟨w, μ⟩$. So both "
                "distributions have one risk, and the same optima.",
            ),
            Step(
                "modes",
                [
                    f"Those of the first are {first}; those of the second are {second}. None is "
                    "shared, so whatever structure an optimum predicts is wrong on one of the two."
                ],
            ),
        ]


ARGUMENTS: dict[str, Callable[[_Writer], list[Step]]] = {
    every.SingleStructure.name: _Writer.single_structure,
    every.HammingMarginal.name: _Writer.hamming_marginal,
    every.FreeSlots.name: _Writer.free_slots,
    every.MajorityWins.name: _Writer.majority,
    every.DisjointParts.name: _Writer.disjoint_parts,
    every.AffineIndependence.name: _Writer.affine_independence,
    Twins.name: _Writer.twins,
}


def steps(theorem: Theorem, notation: Notation, detail: Detail) -> list[Step]:
    if theorem.rule not in ARGUMENTS:
        return []
    writer = _Writer(theorem, notation, detail)
    found = ARGUMENTS[theorem.rule](writer)
    return found + left_out(writer.formulas)

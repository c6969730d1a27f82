"""The proof for one distribution: the optimum, the table, and the inequality that decides."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from fractions import Fraction
from math import prod

from exactsp import families
from exactsp.kernel.losses import TokenLoss
from exactsp.kernel.optima import Optima
from exactsp.kernel.outcome import Outcome
from exactsp.kernel.rules.convex.attained import Attained
from exactsp.kernel.rules.convex.enclosed import Enclosed
from exactsp.kernel.rules.convex.proof import Optimum
from exactsp.kernel.spaces import Part, Structure
from exactsp.kernel.verify import Theorem
from exactsp.notation import decimal
from exactsp.render import checked
from exactsp.render.document import (
    Detail,
    Display,
    Inline,
    Math,
    Paragraph,
    Passage,
    Scalar,
    Tabular,
    fill,
    join,
    plural,
)
from exactsp.render.formula import Formulas
from exactsp.render.names import SPELLED
from exactsp.render.proof.optimum import ENTRIES, OptimumProof, equation, short
from exactsp.render.proof.summary import SIGNED, Inequality, Summary
from exactsp.render.statement import has_outputs
from exactsp.render.typeset import group, indexed, over, rounded

SLOTS, SLOT = 8, 24  # names of slots in a heading, and characters of each
FEW = 6  # summands, factors or reasons that are written out
MEASURES = {  # a column heading, and what the number is
    "product": (
        "exp(score)",
        "the exponential of the optimal score; 0 if the score falls to $-inf$",
    ),
    "relative-product": (
        "weight",
        "the exponential of the optimal score, over a factor that all the leading scores share; "
        "0 if the score falls infinitely far behind them",
    ),
    "infinite": (
        "score",
        "$+inf$ for the one structure that leaves all others infinitely far behind",
    ),
    "probability": ("model", "the probability that every optimum gives the structure"),
    "duel": ("model", "the probability, at every optimum, of beating the first mode in a duel"),
    "likelihood": ("exp(-loss)", "the model's likelihood of the structure, at every optimum"),
    "likelihood-power": ("likelihood", "one fixed power of $exp(-loss)$, at every optimum"),
    "link": ("score", "the output's score, from the probabilities that every optimum has"),
    "model-cost": (
        "minus cost",
        "minus the output's expected cost, under the probabilities that every optimum has",
    ),
    "optimal-score": ("score", "the score at the deciding optimum"),
    "trial-score": (
        "trial score",
        "the score at the certificate's trial point, which need not be an optimum (the verdict "
        "rests on bounds, not on these numbers)",
    ),
    "marginal-sum": ("sum of marginals", "the sum of the marginals of the structure's parts"),
}
OTHER = "value", "a number that rises with the score"
DECIDES = {  # by the relation, and whether both sides are exact
    ("=", True): "The best of the Bayes set ties with a rival:",
    (">", True): "The best of the Bayes set beats its strongest rival:",
    ("<", True): "The best of the Bayes set loses:",
    (">", False): "No rival exceeds the right bound, and a member of the Bayes set does:",
    ("<", False): "No member of the Bayes set exceeds the left bound, and a rival does:",
}
EXCLUDED = {
    "consistent": "So no optimum predicts outside the Bayes set.",
    "tie": "So an optimum that predicts outside the Bayes set also predicts a member of it.",
    "inconsistent": "So no optimum predicts a member of the Bayes set.",
}


def interval(low: Fraction, high: Fraction) -> Inline:
    """One number if the bounds agree to the digits shown; otherwise both, rounded outwards."""
    if low == high:
        return rounded(low)
    if Decimal(decimal(low)) == Decimal(decimal(high)):
        return f"≈{decimal(low)}"
    digits = 3 if (high - low) * 1000 > abs(high) else 6
    return f"{decimal(low, digits, ROUND_FLOOR)} to {decimal(high, digits, ROUND_CEILING)}"


def _signed(x: Fraction) -> Inline:
    return group(short(x)) if x < 0 else short(x)


class InstanceProof:
    def __init__(self, theorem: Theorem, outcome: Outcome, formulas: Formulas) -> None:
        self.parsed, self.outcome, self.formulas = theorem.parsed, outcome, formulas
        self.summary = summary = Summary(theorem, outcome)
        self.setting, self.p, self.detail = summary.setting, summary.p, formulas.detail
        self.on_screen = self.detail is Detail.SCREEN
        self.by_marginals = summary.of_marginals
        if self.setting.loss.token_wise and summary.measure == "product":
            # A certificate may hold that same optimum in another gauge.
            rows = summary.rows
            self.by_marginals = all(summary.bounds(y)[0] == prod(summary.shares(y)) for y in rows)
        self.solution = None
        if isinstance(self.parsed, Optima | Optimum) and not (self.by_marginals or self.on_screen):
            self.solution = OptimumProof(self.parsed, formulas)
        # On a long sentence, most marginals are 1.
        self.skips_certain = len(summary.masses) > FEW and 1 in map(len, summary.masses)

    def passages(self) -> Iterator[Passage]:
        if self.on_screen:
            return self._on_screen()
        return self._in_short() if self.detail is Detail.SHORT else self._by_hand()

    def _on_screen(self) -> Iterator[Passage]:
        formulas, space = self.formulas, self.setting.space
        heading, _ = MEASURES.get(self.summary.measure, OTHER)
        if has_outputs(self.setting):
            yield self._table(["output", "expected cost", heading], costs=True)
            yield Paragraph(checked.distribution(formulas, self.p), "distribution")
        else:
            slots = families.family(space).slot_names(space)
            names = join([formulas.name(name, SLOT) for name in slots[:SLOTS]], " ")
            order = [" (", names, " ...)" if len(slots) > SLOTS else ")"] if slots else []
            yield self._table([["structure", order], "probability", heading], costs=False)
        yield from checked.results(formulas, self.outcome)
        if found := self.summary.inequality:
            yield Paragraph(self._inequality(found, f"{heading} of ", ""), "because")
        yield Paragraph(self._meaning(), heading)

    def _in_short(self) -> Iterator[Passage]:
        solution = self.solution
        if solution and solution.exact and not solution.runs and 0 < len(solution.point()) <= FEW:
            point = join(map(Math, solution.point()))
            yield Paragraph(["One optimum has the scores ", point, ", and 0 elsewhere."])
        if found := self.summary.inequality:
            yield Paragraph(fill("Let $s(z)$ be {meaning}.", meaning=self._meaning()))
            inequality = Math(self._inequality(found, "s(", ")"))
            yield Paragraph([DECIDES[found.relation, found.exact], " ", inequality, "."])
        else:
            yield Paragraph(["The Bayes set is ", self.formulas.listing(self.outcome.bayes), "."])
            yield self._prediction()
        if self._losers():
            yield Paragraph("The certificate covers the other optima.")

    def _by_hand(self) -> Iterator[Passage]:
        summary, target, solution = self.summary, self.setting.target, self.solution
        if self.by_marginals:
            yield from self._marginals()
        elif solution:
            yield from solution.passages()
            yield from self._least_risk(solution)
        else:
            text = (
                "No optimum predicts a part of marginal zero. The structures made of the other "
                f"parts form a product of {plural(len(summary.rankings), 'independent block')}, so "
                "the risk is a sum over them. Only the certificate holds each block's stationary "
                "point, or an enclosure of one."
            )
            yield Paragraph(text, "blocks")

        bayes = self.formulas.listing(self.outcome.bayes)
        if target.exact_match:
            text = "The expected cost of $z$ is $1 - p(z)$, which is least for {bayes}."
            yield Paragraph(fill(text, bayes=bayes), "Bayes set")
        else:
            text = "The expected cost $C(z) = {mean}$ is least for {bayes}:"
            yield Paragraph(
                fill(text, mean=over("sum", "y", "p(y) c(y, z)"), bayes=bayes), "Bayes set"
            )
            yield Display([self._cost(z) for z in summary.rows if not target.outputs.fault(z)])

        text = "Let $s(z)$ be {meaning}."
        if families.larger_than(target.outputs, len(summary.rows)):
            text += " The table shows some of the $z$; the kernel's proof covers them all."
        yield Paragraph(fill(text, meaning=self._meaning()), "prediction")
        columns = ["z", "p(z)" if target.exact_match else "C(z)", "s(z)"]
        yield self._table(list(map(Math, columns)), costs=not target.exact_match)
        if found := summary.inequality:
            yield Paragraph(DECIDES[found.relation, found.exact])
            yield Display([self._inequality(found, "s(", ")")])
        yield self._prediction()
        yield from self._other_optima()

    def _meaning(self) -> Inline:
        summary = self.summary
        _, text = MEASURES.get(summary.measure, OTHER)
        if self.by_marginals and summary.measure == "product" and not self.on_screen:
            text = "the product of its marginals, or $exp⟨w, z⟩$ at an optimum"
        if summary.measure in SIGNED and summary.rankings[0].lead:
            text += ", less a term that all the leading scores share as they run to infinity"
        if any(map(summary.behind, summary.known)):
            text += "; $-inf$ if it falls infinitely far behind the leaders"
        if not summary.exhaustive:
            text += "; worked out for display, and the best of the other structures may be missing"
        return fill(text)

    def _table(self, columns: list[Inline], costs: bool) -> Tabular:
        summary, outputs = self.summary, self.setting.target.outputs
        roles = {"predicted": summary.predicted, "Bayes": self.outcome.bayes.members}
        rows: list[list[Inline]] = []
        for z in summary.rows:
            weight = rounded(self.p[z]) if not costs else ""
            if costs and not outputs.fault(z):
                weight = rounded(summary.expected_cost(z))
            value = "-inf" if summary.behind(z) else interval(*summary.bounds(z))
            if summary.measure == "infinite":
                value = "+inf" if summary.bounds(z)[1] else ""
            role = ", ".join(role for role, members in roles.items() if z in members)
            name = self.formulas.output(z, SPELLED if self.on_screen else 60)
            rows.append(
                [name, Math(weight), Math(value and equation(self._working(z), value)), role]
            )
        return Tabular([*columns, ""], rows)

    def _working(self, z: Structure) -> Inline:
        """The product or the sum that gives s(z), if it is short."""
        product = self.summary.measure in ("product", "relative-product")
        if self.by_marginals and not self.on_screen:
            skipped = product and self.skips_certain
            shares = [short(x) for x in self.summary.shares(z) if not (skipped and x == 1)]
            return join(shares, " · " if product else " + ") if 1 < len(shares) <= FEW else ""
        if self.solution and (product or self.summary.measure == "optimal-score"):
            return self.solution.working(z, product)
        return ""

    def _inequality(self, found: Inequality, before: str, after: str) -> Inline:
        best: Inline = [before, self.formulas.output(found.best, 60), after]
        rival: Inline = [before, self.formulas.output(found.rival, 60), after]
        left, right = Scalar(found.left), Scalar(found.right)
        if not found.exact:
            sign = found.relation
            return [best, f" {sign}= ", left, f" {sign} ", right, f" {sign}= ", rival]
        # The short form has no table to hold the working.
        ours, theirs = (self._working(z) if self.detail is Detail.SHORT else "" for z in found[:2])
        if found.relation == "=":
            return equation(best, ours, left, theirs, rival)
        return [equation(best, ours, left), f" {found.relation} ", equation(right, theirs, rival)]

    def _marginals(self) -> Iterator[Passage]:
        masses, own_targets = self.summary.masses, isinstance(self.setting.loss, TokenLoss)

        def marginal(part: Part) -> Inline:
            slot, value = part
            summands = [short(self.p[y]) for y in self.p.counts if y[slot] == value]
            worked = join(summands, " + ") if 1 < len(summands) <= FEW and not own_targets else ""
            share = Fraction(masses[slot][value], sum(masses[slot].values()))
            return equation(self.formulas.part(part, "μ"), worked, short(share))

        w, mu = indexed("w", "i, v"), indexed("μ", "i, v")
        text = "The probabilities $μ$ of the parts are"
        if own_targets:
            text = (
                "In each slot $i$, $R$ is a cross-entropy against the mean coefficients of $-{w}$ "
                "in the loss. Scaled to sum to $1$, these are"
            )
        yield Paragraph(fill(text, w=w), "targets" if own_targets else "marginals")
        slots = [i for i, row in enumerate(masses) if len(row) > 1 or not self.skips_certain]
        if parts := [(slot, value) for slot in slots for value in sorted(masses[slot])]:
            yield Display(self.formulas.some(parts, marginal, ENTRIES), ",")
        certain = "$1$ for the one part that occurs in each other slot, " * self.skips_certain
        yield Paragraph(fill(f"{certain}and $0$ for the parts that do not occur."))
        text = (
            "$R$ is convex, and its gradient is the model's marginals less $μ$. So every optimum "
            "has the marginals $μ$, and the decoder reads nothing else."
        )
        if self.setting.decoder.by_score:
            text = (
                "By Gibbs' inequality, $R$ is least just where each softmax is $μ$. So "
                "every optimum has ${w} = log {mu}$, up to a constant for each $i$; where $μ$ is "
                "$0$, the score tends to $-inf$."
            )
        yield Paragraph(fill(text, w=w, mu=mu), "optimum")

    def _least_risk(self, solution: OptimumProof) -> Iterator[Passage]:
        parsed, prediction = solution.parsed, self.outcome.prediction
        if self.outcome.risk is not None:
            yield Paragraph(["The least expected loss is ", Scalar(self.outcome.risk), "."])
        if isinstance(parsed, Enclosed):
            text = (
                "By Fenchel's inequality, each $F_k$ lies above an affine function with the slopes "
                "$r_k$, and in the sum of these every unknown cancels. That bounds the least value "
                "of $R$ from below, and the trial point bounds it from above: it is ${found}$."
            )
            found = interval(*parsed.bounds)
        elif isinstance(parsed, Optima) and parsed.radius:
            text = (
                "Let $F_k$ have the weight $α_k$ and the softmax $q_k$. Then $R$ is a constant "
                "plus ${loss}$. An optimum does no worse than the trial point, where that sum is "
                "at most $ε = {most}$. By Pinsker's inequality, every optimum has "
                "$|q_k - r_k|^2 <= ε / 2α_k$ in each entry. From the full digits, the kernel finds "
                "$|q_k - r_k| <= {found}$."
            )
            found = decimal(parsed.radius, 1)
        else:
            return
        # Nothing else fixes a prediction of several outputs whose scores are only enclosed.
        if prediction.fixed and len(prediction.candidates) > 1 and parsed.orbits.maps:
            text += (
                f" The certificate also gives {plural(len(parsed.orbits.maps), 'map')} of the "
                "scores under which the risk is unchanged; the predictions form one orbit, so they "
                "tie at some optimum."
            )
        loss, most = (over("sum", "k", f"α_k {x}(r_k ‖ q_k)") for x in ("KL", "χ^2"))
        yield Paragraph(fill(text, found=found, loss=loss, most=most), "enclosure")

    def _cost(self, z: Structure) -> Inline:
        costs = {y: Fraction(x) for y in self.p.counts if (x := self.setting.target.cost(y, z))}
        summands = [
            [short(self.p[y]), "" if x == 1 else [" · ", _signed(x)]] for y, x in costs.items()
        ]
        evident = list(costs.values()) == [1] or len(costs) > FEW
        worked, cost = "" if evident else join(summands, " + "), self.summary.expected_cost(z)
        return equation(["C(", self.formulas.output(z, 60), ")"], worked, short(cost))

    def _prediction(self) -> Paragraph:
        outcome, regret = self.outcome, self.outcome.regret
        if not outcome.predicted:
            side = "inside" if outcome.verdict == "consistent" else "outside"
            return Paragraph(f"The bounds put an optimum's prediction {side} the Bayes set.")
        which = "the" if not self.solution else "this" if self.solution.exact else "an"
        text = [f"So {which} optimum predicts ", self.formulas.listing(outcome.predicted)]
        if not regret:
            undefined = " An output is ill formed, so no regret is defined." * (regret is None)
            return Paragraph([text, ".", undefined])
        least = self.summary.expected_cost(outcome.bayes.members[0])
        sides = [least + regret, least]
        if self.setting.target.exact_match:
            sides = [1 - least, 1 - least - regret]
        worked = Math(equation(join(map(_signed, sides), " - "), Scalar(regret)))
        several = "up to " * (len(outcome.predicted.members) > 1)
        return Paragraph([text, f", with a regret of {several}", worked, "."])

    def _losers(self) -> list[Structure]:
        """The outputs whose reasons the verdict needs."""
        losers = list(self.parsed.reasons) if isinstance(self.parsed, Optimum) else []
        if self.outcome.verdict != "inconsistent":
            return losers
        bayes = self.outcome.bayes.members if self.outcome.every_optimum_fails else ()
        return [z for z in losers if z in bayes]

    def _other_optima(self) -> Iterator[Passage]:
        parsed, losers, verdict = self.parsed, self._losers(), self.outcome.verdict
        if self.solution and isinstance(parsed, Optima):
            yield Paragraph("All optima have the same softmaxes, and those fix the prediction.")
        if not (losers and self.solution and isinstance(parsed, Optimum)):
            return
        sizes = {
            z: len(x.rivals) + sum(map(len, x.steps.values())) for z, x in parsed.reasons.items()
        }
        brief = [z for z in losers if sizes[z] <= self.detail.room(ENTRIES)][
            : self.detail.room(FEW)
        ]
        if isinstance(parsed, Attained) and brief:
            text = (
                "By duality, the slopes $r_k$ hold at every optimum. That fixes each argument of "
                "a slope other than $0$, and bounds the rest from above, up to a shift within a "
                "maximum or a log-sum-exp. With $σ$ for the score, every optimum therefore has"
            )
            yield Paragraph(fill(text), "other optima")
            leads = [self.solution.lead(parsed, z) for z in brief]
            yield Display(leads + self.formulas.more(len(losers) - len(brief)), stacked=True)
            text = "Where the bound is positive, a rival beats the output that is subtracted"
            if verdict == "tie":
                text += "; where it is 0, that output comes first only with its rivals"
            yield Paragraph(f"{text}. {EXCLUDED[verdict]}")
        else:
            text = (
                f"For {plural(len(losers), 'output')}, an identity bounds the lead of some rivals "
                f"at every optimum. Only the certificate holds these. {EXCLUDED[verdict]}"
            )
            yield Paragraph(text, "other optima")

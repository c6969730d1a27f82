"""A proof by cases, as a paper would give it: one lemma, and a table of the cases."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.kernel.atoms.atom import Slopes
from exactsp.kernel.atoms.domain import Constraint
from exactsp.kernel.claim import Bound
from exactsp.kernel.forms import Form, linear
from exactsp.kernel.optima import Optima
from exactsp.kernel.risk import Risk
from exactsp.kernel.rules.convex.duality import floor
from exactsp.kernel.rules.convex.proof import Optimum
from exactsp.kernel.rules.descent.bounds import curvature, greatest_regret, lightened, losses
from exactsp.kernel.rules.descent.cases import BITS, Cases, Example, Exps, Leaf
from exactsp.kernel.rules.descent.problem import UNIT, Problem
from exactsp.kernel.rules.descent.symmetry import Symmetry
from exactsp.kernel.rules.rule import Tie
from exactsp.kernel.spaces import Structure
from exactsp.kernel.symmetry import orbits
from exactsp.render import checked
from exactsp.render.document import (
    Detail,
    Display,
    Inline,
    Items,
    Math,
    Paragraph,
    Passage,
    Scalar,
    Tabular,
    Typeset,
    fill,
    join,
    plural,
)
from exactsp.render.formats.plain import plain
from exactsp.render.formula import SYMBOLS, Formulas
from exactsp.render.proof.identity import CaseIdentity, Letters
from exactsp.render.proof.optimum import OptimumProof
from exactsp.render.typeset import either, partial, total

# A proof with more cases, or more products in all, shows its shape and one case.
LIMITS = {Detail.SHORT: (1, 20), Detail.SCREEN: (3, 20), Detail.PAGE: (12, 120)}
CELL = 28  # characters of a right side that stands in the table, and not below it
ARROW = Typeset(" -> ", r"\mapsto ")
LEMMAS = {  # by the power of the bound, if there is one
    None: "If $⟨λ, ∇R⟩$ stays above a positive number for some $λ$, then $w$ is no optimum.",
    1: "If $R(w) - R(v) >= aΔ$ at some trial point $v$, the excess risk is at least $aΔ$.",
    2: "If $⟨λ, ∇R⟩ >= aΔ$ and $R$ has curvature at most $κ$ along $λ$, the step $-aΔλ/κ$ lowers "
    "$R$ by at least $a^2 Δ^2/2κ$.",
}
OPTIMUM = (
    "An optimum is a minimiser of $R$, or a ray along which $R$ tends to its finite infimum. "
    "There $⟨λ, ∇R⟩$ tends to 0, or else a step along $-λ$ would go below the infimum."
)
CONCLUSIONS = {
    None: "Each row is at least its first summand, which is positive: $w$ is no optimum.",
    1: "Each row is at least $aΔ$, with $a >= {constant}$.",
    2: "Each row is at least $aΔ$, with $a^2/2κ >= {constant}$.",
}
CURVATURES = {
    "log-sum-exp": "A log-sum-exp has curvature at most $b^2/4$ if its arguments' slopes span $b$."
} | dict.fromkeys(
    ("square", "squared-hinge"),
    "A square has curvature at most $2b^2$ if its argument has the slope $b$.",
)


def _is_empty(leaf: Leaf) -> bool:
    return leaf.trial is None and not any(leaf.direction.values())


def write_point(
    problem: Problem, formulas: Formulas, letter: str, values: Mapping[str, Form]
) -> Inline:
    """By its entries that are not 0."""
    unknowns = problem.unknowns
    names = [name for name, value in values.items() if value and name in unknowns]

    def entry(name: str) -> Inline:
        return Math([formulas.unknown(name, letter), " = ", formulas.affine(values[name])])

    rest = " (0 elsewhere)" if len(names) < len(unknowns) else ""
    return [join(formulas.some(names, entry, SYMBOLS)), rest] if names else Math(f"{letter} = 0")


def lower_bound(
    problem: Problem, formulas: Formulas, name: Inline, risk: Risk, slopes: Sequence[Slopes]
) -> Inline:
    """Each term lies above an affine function, and with their weights these sum to a number."""
    meter = problem.meter

    def minorant(k: int) -> Inline:
        (_, atom, options), r = risk.terms[k], slopes[k]
        below = linear([*zip(r, options, strict=True), (-1, atom.conjugate(r, meter))], meter)
        term = "0" if isinstance(atom, Constraint) else formulas.term(risk.terms[k])
        return Math([term, " >= ", formulas.affine(below)])

    used = [
        k
        for k, x in enumerate(risk.terms)
        if x.weight and (any(slopes[k]) or not isinstance(x.atom, Constraint))
    ]
    reasons = join(formulas.some(used, minorant)) or "it is constant"
    least = formulas.affine(floor(risk, slopes, meter))
    return [Math([name, " >= ", least]), ", as ", reasons, "."]


class CaseProof:
    def __init__(self, cases: Cases, bound: Bound | None, formulas: Formulas) -> None:
        self.cases, self.problem, self.bound, self.formulas = cases, cases.problem, bound, formulas
        self.power = bound.power if bound else None  # of the lemma, which may be below the bound's
        if any(leaf.trial for leaf in cases.leaves):
            self.power = 1
        self.letters = Letters(cases.problem, formulas)
        self.point = functools.partial(write_point, cases.problem, formulas)
        self.lower_bound = functools.partial(lower_bound, cases.problem, formulas)
        self.by_hand = formulas.detail >= Detail.PAGE
        self.alternatives = len(formulas.setting.given.alternatives())
        self.pairs = len({leaf.case.pair for leaf in cases.leaves})
        self.shown, products = cases.leaves, sum(len(leaf.products) for leaf in cases.leaves)
        most_cases, most_products = LIMITS.get(formulas.detail, (len(self.shown), products))
        if len(self.shown) > most_cases or products > most_products:
            self.shown = [
                min(self.shown, key=lambda x: (_is_empty(x), len(x.products) + len(x.lemmas)))
            ]

    def passages(self) -> Iterator[Passage]:
        formulas, problem = self.formulas, self.problem
        if formulas.detail is Detail.SCREEN:  # elsewhere they stand with the statement
            yield from checked.many_conditions(formulas)
        if any(map(formulas.is_auxiliary, problem.unknowns)):
            y = problem.space.structures[0]
            text = "It is the least, over more unknowns $v$ that join $w$, of a sum; for {y},"
            yield Paragraph(fill(text, y=formulas.structure(y)), "loss")
            yield Display([formulas.gold(problem.expansion, y)])
        # A regret bound holds trivially where the risk has no lower bound.
        if formulas.detail is Detail.WHOLE or (self.by_hand and not self.bound):
            yield from self._bounded_below()
        if len(self.shown) == 1 and not (self.by_hand or self.bound or _is_empty(self.shown[0])):
            yield from self._shape()
            yield from self._one_case(self.shown[0])
        elif self.shown:
            yield from self._lemma_and_table()
        else:
            yield Paragraph("There is only one output, so no prediction is wrong.", "cases")
        yield from self._symmetries()
        if self.cases.tie:
            yield from self._tie(self.cases.tie)
        if self.cases.sharp and self.bound:
            yield from self._sharp(self.cases.sharp, self.bound)

    def _shape(self) -> Iterator[Passage]:
        leaves = self.cases.leaves
        splits, empty = len(leaves) - self.pairs * self.alternatives, sum(map(_is_empty, leaves))
        if len(self.shown) == len(leaves) and not splits:
            return
        text = f"The proof treats {plural(self.pairs, 'pair')} of a predicted and a better output"
        if self.alternatives > 1:
            text += f", under each of {self.alternatives} alternatives that are given"
        text += f", in {plural(len(leaves), 'case')}" + (f" ({empty:,} empty)." if empty else ".")
        if splits:
            text += f" It has {plural(splits, 'split')} on a sign, with both sides covered."
        if len(self.shown) < len(leaves):
            which = "case that is not empty" if 0 < empty < len(leaves) else "case"
            text += f" Here is the shortest {which}; `exactsp verify --full` prints them all."
        yield Paragraph(fill(text), "shape")

    def _move(self, leaf: Leaf) -> Inline:
        """Its direction, or its trial point."""
        if leaf.trial:
            return self.point("v", leaf.trial.w)
        direction: Form = dict(leaf.direction.items())
        return Math(self.formulas.affine(direction, lambda name: self.formulas.unknown(name, "e")))

    def _one_case(self, leaf: Leaf) -> Iterator[Passage]:
        """One direction of descent needs no lemma and no table."""
        formulas, (z, y) = self.formulas, map(self.formulas.output, leaf.case.pair)
        identity = CaseIdentity(leaf, self.letters, (z, y))
        regret = formulas.affine(self.problem.excess_cost(*leaf.case.pair), formulas.probability)
        text = "Suppose {z} is predicted, but {y} is in the Bayes set and better by $Δ = {x} > 0$."
        if leaf.case.tie:
            text += " Suppose that no member of the Bayes set is predicted."
        if assumed := identity.assumed(self.alternatives > 1):
            text += " Let {assumed}."
        yield Paragraph(fill(text, z=z, y=y, x=regret, assumed=join(assumed)), "case")
        summands, facts = identity.summands(), identity.facts()
        along = fill("Along $λ = {x}$, $⟨λ, ∇R⟩ = {sum}$", x=self._move(leaf), sum=total(summands))
        where = join(self.letters.definitions(), "; ")
        yield Paragraph([along, ", where " if where else "", where, "."], "identity")
        if len(facts) > 1:
            yield Items(facts, "facts")
            facts = ["No product is negative"]
        end = fill("The slope is at least ${x}$: $w$ is no optimum.", x=total(summands[:1]))
        yield Paragraph(join([*facts, end], ". "), "conclusion")

    def _lemma_and_table(self) -> Iterator[Passage]:
        pair = Math("z"), Math("z'")
        identities = [CaseIdentity(leaf, self.letters, pair) for leaf in self.shown]
        claim, reason = LEMMAS[self.power], "" if self.bound else OPTIMUM
        text = "Let $w$ predict $z$, with the regret $Δ > 0$ against a Bayes output $z'$"
        if self.cases.tie:
            text += ", and let $w$ predict no Bayes output"
        if not self.bound and any(each.products[0][2] != UNIT for each in identities):
            reason += " Far along a ray each maximum is affine, so a positive gap does not shrink."
        yield Paragraph(Typeset("#1", r"{\itshape #1}", [fill(f"{text}. {claim}")]), "lemma")
        if reason:
            yield Paragraph([either("Proof: ", ""), fill(reason)])
        if self.cases.exps:
            yield from self._exps(self.cases.exps)

        # All is written before the letters are defined, so that none is missed.
        (table, notes), left = self._table(identities), self._left_sides()
        definitions = self.letters.definitions()
        if self.power != 1:
            definitions.append(fill("each $e$ is a unit vector"))
        if definitions:
            yield Paragraph(["Below, ", join(definitions, "; "), "."], "symbols")
        yield from left
        yield from self._shape()
        text = "Since $p$ sums to 1"
        if any(each.uses_sums for each in identities):
            text += ", as do the slopes of a maximum or a log-sum-exp"
        yield Paragraph(fill(f"{text}, these hold identically:"), "cases")
        yield table
        yield from [Items(notes, "" if self.by_hand else "signs")] if notes else []
        yield Paragraph(self._conclusion(), "conclusion")

    def _left_sides(self) -> list[Passage]:
        """What a reader needs to redo the identities."""
        problem, write = self.problem, self.letters.polynomial
        if self.by_hand and self.power == 1:
            return [Display([["R(w) = ", write(losses(problem))]])]

        def derivative(name: str) -> Inline:
            values = {y: gradient[name] for y, gradient in problem.gradients.items()}
            return [partial("R", self.formulas.unknown(name)), " = ", write(values)]

        moved = {name for leaf in self.shown for name, x in leaf.direction.items() if x}
        if not (self.by_hand and (names := sorted(moved.union(problem.expansion.inner)))):
            return []
        text = "By the chain rule,"
        pooled = {atom for _, atom, options in problem.terms if len(options) > 1}
        if problem.expansion.constraints or pooled - {LOG_SUM_EXP}:
            text = f"At a kink or a constraint, an optimum has some subgradient that serves. {text}"
        return [Paragraph(text), Display(self.formulas.some(names, derivative), stacked=True)]

    def _table(self, identities: Sequence[CaseIdentity]) -> tuple[Tabular, list[Inline]]:
        """With a note on each row: its facts, after its right side if that is long."""
        leaves = self.shown
        numbers: list[Inline] = [f"({i + 1})" for i in range(len(leaves))]
        columns = {"": numbers}
        columns["z, z'"] = [join(map(self.formulas.output, leaf.case.pair)) for leaf in leaves]
        assumed: list[Inline] = [join(each.assumed(self.alternatives > 1)) for each in identities]
        if any(assumed):
            columns["if"] = assumed
        move, left = ("v", "R(w) - R(v) >=") if self.power == 1 else ("λ", "⟨λ, ∇R⟩ =")
        columns[move] = ["–" if _is_empty(leaf) else self._move(leaf) for leaf in leaves]
        sides: list[Inline] = []
        notes: list[Inline] = []
        for number, leaf, identity in zip(numbers, leaves, identities, strict=True):
            right, note = total(identity.summands()), identity.facts()
            if len(plain(right)) > CELL and len(identity.products) > 1:
                note.insert(0, Math(["0 =" if _is_empty(leaf) else left, " ", right]))
                right = [total(identity.summands()[:1]), " + ..."]
            sides.append(Math(right))
            notes += [join([number, [join(note, "; "), "."]], " ")] if note else []
        columns[left.removesuffix(" =")] = sides
        if self.power == 2:
            columns["κ"] = [Scalar(self._curvature(leaf)) for leaf in leaves]
        rows = list(zip(*columns.values(), strict=True))
        return Tabular([Math(name) if name else "" for name in columns], rows), notes

    def _curvature(self, leaf: Leaf) -> Fraction:
        return curvature(self.problem, leaf.direction, self.cases.most_of_exps(leaf))

    def _exps(self, exps: Exps) -> Iterator[Passage]:
        problem, formulas = self.problem, self.formulas
        share: Inline = "E" if exps.share == 1 else total([(exps.share, "E")])

        def anchor(z: Structure) -> Inline:
            return [self.point("u", exps.anchors[z].w), " for ", formulas.output(z)]

        def line(y: Structure) -> Inline:
            name: Inline = ["ℓ(w, ", formulas.structure(y), ") - ", share]
            return self.lower_bound(name, lightened(problem.risks[y], exps.share), exps.floors[y])

        text = (
            "Let $E$ be the weighted sum of the exps. Take a point $u$ that predicts $z$: "
            "{anchors}. If $R(w) > R(u)$, the bound at $u$ implies that at $w$. So let "
            "$R(w) <= R(u)$, which stays true as $R$ falls. For each gold, the loss at $u$ exceeds "
            "a lower bound on $ℓ - {share}$ by at most ${gap}$. Hence $E <= {most}$, and if no "
            "exp's argument has a slope above $b$ in size, the exps have curvature at most "
            "${curvature}$."
        )
        parts = {
            "anchors": join(formulas.some(list(exps.anchors), anchor), "; "),
            "share": share,
            "gap": Scalar(exps.share * exps.most),
            "most": Scalar(exps.most),
            "curvature": total([(exps.most, "b^2")]),
        }
        yield Paragraph(fill(text, **parts), "exps")
        if self.by_hand:
            yield Items(formulas.some(list(problem.risks), line))

    def _conclusion(self) -> Inline:
        text, problem = "", self.problem
        if any(map(_is_empty, self.shown)):
            text = "A row with a dash has the left side 0, and so cannot occur. "
        if self.power == 2:
            names = {term.atom.name for term in problem.terms}
            for reason in dict.fromkeys(x for name, x in CURVATURES.items() if name in names):
                text += f"{reason} "
            if not all(self._curvature(x) or _is_empty(x) for x in self.shown):
                text += "As $R$ is bounded below, a row with $κ = 0$ cannot occur. "
        constant = Scalar(self.bound.constant) if self.bound else ""
        if self.bound and self.bound.power != self.power:
            pairs = dict.fromkeys(leaf.case.pair for leaf in self.cases.leaves if leaf.trial)
            most = join(map(Scalar, sorted({greatest_regret(problem, x) for x in pairs})), " or ")
            text += (
                "Each row is at least $aΔ >= aΔ^2/D$, where $D$ is the most that $z$ can cost "
                "above $z'$, which is {most}; and $a/D >= {constant}$."
            )
            return fill(text, constant=constant, most=most)
        return fill(text + CONCLUSIONS[self.power], constant=constant)

    def _symmetries(self) -> Iterator[Passage]:
        outputs, symmetries = len(self.problem.outputs.structures), self.cases.symmetries
        if not (others := outputs * (outputs - 1) - self.pairs):
            return
        pairs = "pair of outputs follows" if others == 1 else f"{others:,} pairs of outputs follow"
        maps = "a symmetry" if len(symmetries) == 1 else f"{len(symmetries)} symmetries"
        text: Inline = f"The other {pairs} by {maps} of the problem."
        if self.by_hand:
            listed = join(self.formulas.some(symmetries, self._symmetry), "; and under ")
            text = ["The other pairs follow, by invariance under ", listed, "."]
        yield Paragraph(text, "symmetry")

    def _symmetry(self, symmetry: Symmetry) -> Inline:
        formulas = self.formulas
        images = {name: symmetry.unknowns({name: 1}) for name in sorted(self.problem.unknowns)}
        moves = [
            (formulas.unknown(x), formulas.affine(to)) for x, to in images.items() if to != {x: 1}
        ]
        moves += [
            (formulas.output(z), formulas.output(to))
            for z, to in symmetry.outputs.items()
            if z != to
        ]
        arrows = formulas.some(moves, lambda move: Math(join(move, ARROW)), SYMBOLS)
        return join(arrows) or "a map of the true structures"

    def _bounded_below(self) -> Iterator[Passage]:
        problem, cases = self.problem, self.cases

        def line(y: Structure) -> Inline:
            name: Inline = [f"{self.formulas.loss}(w, ", self.formulas.structure(y), ")"]
            return self.lower_bound(name, problem.risks[y], cases.floors[y])

        text = "The risk is bounded below, as each loss is"
        if problem.expansion.constraints:
            text = f"The constraints hold at {{start}}. {text}"
        moves = [symmetry.structures.__getitem__ for symmetry in cases.symmetries]
        firsts = list(dict.fromkeys(orbits(problem.space.structures, moves).values()))
        text += ". Up to symmetry," if len(firsts) < len(problem.risks) else ":"
        yield Paragraph(fill(text, start=self.point("w", cases.point.w)), "lower bound")
        yield Items(self.formulas.some(firsts, line))

    def _tie(self, tie: Tie) -> Iterator[Passage]:
        formulas, (_, outcome, parsed) = self.formulas, tie.proved
        tied: Inline = "a member of the Bayes set with a worse output"
        if outcome and outcome.predicted:
            sets = map(formulas.listing, (outcome.predicted, outcome.bayes))
            tied = join(sets, "; the Bayes set is ")
        p = checked.distribution(formulas, tie.p)
        yield Paragraph(fill("At ${p}$, an optimum ties {tied}.", p=p, tied=tied), "a tie")
        if (
            self.by_hand
            and isinstance(parsed, Optima | Optimum)
            and (found := OptimumProof(parsed, formulas)).exact
        ):
            yield from found.passages()
        elif self.by_hand:
            yield Paragraph(fill("`exactsp check` on this distribution shows that proof."))

    def _sharp(self, sharp: Example, bound: Bound) -> Iterator[Passage]:
        formulas, meter = self.formulas, self.problem.meter
        risk = self.problem.expansion.risk(sharp.p, meter)
        limit = ", a limit of those that are given" * (
            not formulas.setting.given.holds(sharp.p, meter)
        )
        text = fill(
            f"Take ${{p}}${limit}. Then {{w}} predicts {{z}}, with the regret {{regret}}. As "
            "$R(w) <= {most}$ and $inf R >= {least}$, the excess risk is at most {excess}. "
            "So no constant above {constant} holds.",
            p=checked.distribution(formulas, sharp.p),
            w=self.point("w", sharp.point.w),
            z=formulas.output(sharp.predicted),
            regret=Scalar(sharp.regret),
            most=Scalar(sharp.point.ceiling(risk, BITS)),
            least=formulas.affine(floor(risk, sharp.slopes, meter)),
            excess=Scalar(bound.constant * sharp.regret),
            constant=Scalar(bound.constant),
        )
        yield Paragraph(text, "sharp")
        if self.by_hand:
            yield Paragraph(["Indeed ", self.lower_bound("R", risk, sharp.slopes)])

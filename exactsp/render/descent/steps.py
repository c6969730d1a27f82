"""A proof by cases in sentences: the supposition, the direction, the identity and its facts."""

from collections.abc import Sequence
from typing import NamedTuple

from exactsp.kernel.forms import ONE
from exactsp.kernel.given import Conditions
from exactsp.kernel.rules.descent.bounds import curvature
from exactsp.kernel.rules.every import MajorityWins
from exactsp.kernel.verify import Theorem
from exactsp.render.claim import CONDITIONS, conditions
from exactsp.render.descent import examples
from exactsp.render.descent.identity import Identity
from exactsp.render.descent.outline import Argument, Outline, is_by_cases
from exactsp.render.descent.symbols import Symbols
from exactsp.render.formulas import SHOWN, Formulas
from exactsp.render.plain import Notation, plural

INLINE = 3  # products in an identity that needs no line of its own
SQUARE = "a square adds twice the squared rate of its argument"
CURVATURES = {
    "log-sum-exp": "a log-sum-exp adds a quarter of the squared spread of its options' rates",
    "square": SQUARE,
    "squared-hinge": SQUARE,
}


class Step(NamedTuple):
    heading: str
    lines: Sequence[str]


def steps(theorem: Theorem, notation: Notation) -> list[Step]:
    """The proof of a theorem about many distributions, if its rule has one to show."""
    if theorem.rule == MajorityWins.name:
        return [_majority(notation)]
    return _Writer(Outline(theorem), notation).steps() if is_by_cases(theorem) else []


def _majority(notation: Notation) -> Step:
    y, half = notation.math("y"), notation.math("1/2")
    return Step(
        "proof",
        [
            f"Let {notation.math('p(y) > 1/2')}. In each slot, the value of {y} has a marginal "
            f"above {half}, and the others are below. So {y} alone has the least expected cost. "
            f"Every optimum predicts by the marginals, and so predicts {y} alone."
        ],
    )


class _Writer:
    def __init__(self, outline: Outline, notation: Notation) -> None:
        self.outline, self.problem, self.bound = outline, outline.problem, outline.claim.bound
        self.notation, self.math = notation, notation.math
        self.formulas = Formulas(outline.claim.setting, notation)
        self.symbols = Symbols(outline, self.formulas)

    def steps(self) -> list[Step]:
        outline, formulas = self.outline, self.formulas
        whole = len(outline.arguments) == outline.cases
        steps = self._given() + self._auxiliary() + ([] if whole else [self._shape()])
        for i, argument in enumerate(outline.arguments, 1):
            steps += self._case(argument, f"case {i}" if whole and outline.cases > 1 else "case")
        if whole and (others := self._other_pairs()):
            steps.append(Step("symmetry", [others]))
        if outline.tie:
            steps.append(Step("a tie", [examples.tie(outline, formulas)]))
        if self.bound and self.bound.sharp:
            steps.append(Step("sharp", [examples.sharp(outline, formulas, self.bound.constant)]))
        if formulas.abridged:
            steps.append(Step("left out", ["The certificate holds all that the dots stand for."]))
        return steps

    def _given(self) -> list[Step]:
        """Conditions that are too many for the statement."""
        given = self.outline.claim.setting.given
        if not isinstance(given, Conditions) or len(given.facts) <= CONDITIONS:
            return []
        listed = conditions(self.formulas, given, SHOWN)
        listed += self.formulas.more(len(given.facts) - SHOWN)
        return [Step("given", [self.math(condition) for condition in listed])]

    def _auxiliary(self) -> list[Step]:
        formulas, y = self.formulas, self.problem.space.structures[0]
        if not any(map(formulas.is_auxiliary, self.problem.unknowns)):
            return []
        gold = self.math(formulas.label(self.problem.spelled[y]))
        text = (
            f"It is the least, over more unknowns {self.math('v')}, of a sum; for the gold {gold},"
        )
        return [Step("loss", [text, self.math(formulas.gold(self.problem.expansion, y)) + "."])]

    def _other_pairs(self) -> str:
        outline, outputs = self.outline, len(self.problem.outputs.structures)
        others = outputs * (outputs - 1) - outline.pairs
        if not others:
            return ""
        pairs = "pair of outputs follows" if others == 1 else f"{others:,} pairs of outputs follow"
        maps = "a symmetry" if outline.symmetries == 1 else f"{outline.symmetries} symmetries"
        return f"The other {pairs} by {maps} of the problem."

    def _shape(self) -> Step:
        outline = self.outline
        text = (
            f"The proof treats {plural(outline.pairs, 'pair')} of a predicted and a better output"
        )
        if outline.alternatives > 1:
            text += f", under each of {outline.alternatives} alternatives that are given"
        splits = plural(outline.splits, "split") if outline.splits else "no split"
        text += f". It has {splits} and {plural(outline.cases, 'case')}"
        text += f" ({outline.empty:,} empty)." if outline.empty else "."
        which = "case that is not empty" if 0 < outline.empty < outline.cases else "case"
        sentences = [text, self._other_pairs(), f"Here is the shortest {which}."]
        return Step("shape", [" ".join(filter(None, sentences))])

    def _case(self, argument: Argument, heading: str) -> list[Step]:
        identity = Identity(self.outline, argument, self.symbols)
        supposition = self._supposition(argument, identity)
        equation, facts = self._equation(argument, identity), identity.facts()
        conclusion = self._conclusion(argument, identity)
        definitions = self.symbols.definitions()
        steps = [Step(heading, [supposition])]
        if len(equation) == len(definitions) == 1:
            steps.append(Step("identity", [f"{equation[0]}, where {definitions[0]}."]))
        else:
            steps.append(Step("identity", [*equation[:-1], f"{equation[-1]}."]))
            steps += [Step("where", definitions)] if definitions else []
        if len(facts) > 1:
            steps += [
                Step("facts", facts),
                Step("conclusion", [f"No product is negative. {conclusion}"]),
            ]
        else:
            steps.append(Step("conclusion", [". ".join([*facts, conclusion])]))
        return steps + self._step(argument)

    def _supposition(self, argument: Argument, identity: Identity) -> str:
        z, y = map(self.formulas.output, argument.pair)
        regret = self.problem.excess_cost(*argument.pair)
        delta = self.math(f"Δ = {self.formulas.affine(regret, self.formulas.probability)} > 0")
        text = f"Suppose {z} is predicted, but {y} is in the Bayes set and better by {delta}."
        if self.outline.tie:
            text += " Suppose that no member of the Bayes set is predicted."
        assumed = [identity.state(known) for known in argument.assumed[:SHOWN]]
        assumed += map(self.math, self.formulas.more(len(argument.assumed) - SHOWN))
        return f"{text} Let {', '.join(assumed)}." if assumed else text

    def _equation(self, argument: Argument, identity: Identity) -> list[str]:
        """One line, or an opening and then a line for each side."""
        formulas, math = self.formulas, self.math
        if argument.trial is not None:
            trial = examples.point(formulas, "v", argument.trial, self.problem.unknowns)
            opening = f"Against the trial point {trial},"
            left = f"R(w) - R(v) {'=' if self._is_rational() else self.notation.relations['>=']}"
        elif argument.direction:
            units = formulas.affine(dict(argument.direction.items()), self._unit)
            opening, left = f"Along {math(f'λ = {units}')},", "⟨λ, ∇R⟩ ="
        else:
            return [math(f"0 = {identity.right()}")]
        if not identity.only_regroups:
            sums = f"{math('p')} sums to 1"
            sums += ", as do the slopes of each term" if argument.uses_sums else ""
            right = f"{math(f'= {identity.right()}')}, since {sums}"
            return [opening, math(f"{left} {identity.left()}"), right]
        lines = [opening, math(f"{left} {identity.right()}")]
        return [" ".join(lines)] if len(argument.products) <= INLINE else lines

    def _unit(self, name: str) -> str:
        return self.formulas.unknown(name, "e")

    def _is_rational(self) -> bool:
        """With a logarithm in the loss, the kernel only bounds the risk at a trial point."""
        keys = {key for term in self.problem.terms for option in term.options for key in option}
        return all(isinstance(key, str) or key == ONE for key in keys)

    def _gain(self, argument: Argument) -> str:
        return self.math(self.notation.sum([(argument.gain, "Δ")]))

    def _conclusion(self, argument: Argument, identity: Identity) -> str:
        if argument.trial is not None:
            return f"The excess risk is at least {self._gain(argument)}."
        margin = self.math(identity.margin())
        if not argument.direction:
            return f"The right side is at least {margin}, which is positive: this case is empty."
        if self.bound:
            return f"The slope is at least {self._gain(argument) if argument.gain else margin}."
        return f"The slope is at least {margin}: {self.math('w')} is no optimum."

    def _step(self, argument: Argument) -> list[Step]:
        """How a direction gives a quadratic bound."""
        if not (self.bound and argument.direction):
            return []
        math, total, gain = self.math, self.notation.sum, argument.gain
        most = curvature(self.problem, argument.direction)
        if most == 0:
            text = f"The risk is affine along {math('λ')} and bounded below: this case is empty."
            return [Step("step", [text])]
        fall = total([(gain**2 / (2 * most), "Δ^2")])
        if gain**2 != 2 * most * self.bound.constant:
            fall += f" > {total([(self.bound.constant, 'Δ^2')])}"
        names = {term.atom.name for term in self.problem.terms}
        why = dict.fromkeys(reason for name, reason in CURVATURES.items() if name in names)
        text = (
            f"Along {math('λ')}, the loss has a second derivative of at most "
            f"{math(total([(most, '')]))}{': ' if why else ''}{', and '.join(why)}. So a step of "
            f"{math(total([(gain / most, 'Δ')]))} along {math('-λ')} lowers the risk by at least "
            f"{math(fall)}."
        )
        return [Step("step", [text])]

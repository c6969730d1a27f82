"""A proof by cases in sentences: the supposition, the direction, the identity and its facts."""

from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.kernel.forms import ONE
from exactsp.kernel.given import Conditions
from exactsp.kernel.rules.descent.bounds import curvature
from exactsp.kernel.verify import Theorem
from exactsp.render.claim import CONDITIONS, conditions
from exactsp.render.descent import examples, floors, symmetries
from exactsp.render.descent.identity import Identity, Products
from exactsp.render.descent.outline import Argument, Outline, Source
from exactsp.render.descent.symbols import Symbols
from exactsp.render.formulas import SHOWN, Formulas
from exactsp.render.listings import left_out, point
from exactsp.render.plain import Notation, plural
from exactsp.render.step import Detail, Step

SMOOTH = ("log-sum-exp", "square")
INLINE = 3  # products in an identity that needs no line of its own
SQUARE = "a square adds twice the squared rate of its argument"
CURVATURES = {
    "log-sum-exp": "a log-sum-exp adds a quarter of the squared spread of its options' rates",
    "square": SQUARE,
    "squared-hinge": SQUARE,
}


def steps(theorem: Theorem, notation: Notation, detail: Detail) -> list[Step]:
    return _Writer(Outline(theorem, detail), notation).steps()


class _Writer:
    def __init__(self, outline: Outline, notation: Notation) -> None:
        self.outline, self.problem, self.bound = outline, outline.problem, outline.claim.bound
        self.notation, self.math = notation, notation.math
        self.formulas = Formulas(outline.claim.setting, notation)
        self.symbols = Symbols(outline, self.formulas)
        self.detail, self.room = outline.detail, notation.room(SHOWN)

    def steps(self) -> list[Step]:
        outline, formulas, by_hand = self.outline, self.formulas, self.detail.by_hand
        whole = len(outline.arguments) == outline.cases
        steps = self._given() + self._auxiliary()
        if by_hand:
            steps += [floors.bounded(outline, formulas), self._plan(), *self._derivatives()]
        if not whole or (by_hand and outline.cases > 1):
            steps.append(self._shape(whole))
        for i, argument in enumerate(outline.arguments, 1):
            steps += self._case(argument, f"case {i}" if whole and outline.cases > 1 else "case")
        if by_hand:
            steps += symmetries.in_full(outline, formulas)
        elif whole and (others := symmetries.other_pairs(outline)):
            steps.append(Step("symmetry", [others]))
        if outline.tie:
            steps += examples.tie(outline, formulas)
        if self.bound and self.bound.sharp:
            steps.append(examples.sharp(outline, formulas, self.bound.constant))
        return steps + left_out(formulas)

    def _plan(self) -> Step:
        math = self.math
        if self.bound:
            text = (
                f"Take any {math('w')} at which a predicted output has a regret {math('Δ > 0')}. "
                "Each case finds a point of less risk, or is empty. The excess risk is at least "
                "what that point gains."
            )
            return Step("plan", [text])
        text = (
            f"An optimum is a minimiser of {math('R')}, or a ray along which {math('R')} tends to "
            f"its infimum. There the slope {math('⟨λ, ∇R⟩')} tends to 0 in every direction "
            f"{math('λ')}, or else a step along {math('λ')} or {math('-λ')} would go below the "
            "infimum. So suppose that an optimum predicts an output outside the Bayes set. Each "
            "case shows a slope that stays above 0, or is empty."
        )
        if self.problem.expansion.inner:
            text += f" The best {math('v')} counts among the unknowns, and is optimal too."
        leading = [each.products[0] for each in self.outline.arguments if each.products]
        if any(product.about_w.source is not Source.UNIT for product in leading):
            text += " Far along a ray each maximum is affine, so a positive gap does not shrink."
        return Step("plan", [text])

    def _derivatives(self) -> list[Step]:
        """What the left sides are made of."""
        outline, math = self.outline, self.math
        write, steps = Products(outline, self.symbols).polynomial, []
        if outline.risk:
            opening = f"Since {math('p')} sums to 1, the expected loss is"
            steps.append(Step("in maxima", [opening, math(f"R(w) = {write(outline.risk)}")]))
        if outline.gradient:
            opening = "By the chain rule,"
            if any(term.atom.name not in SMOOTH for term in self.problem.terms):
                opening = (
                    "The slopes of a term are its derivatives in its arguments. On a kink they are "
                    "a subgradient, and for a constraint a Lagrange multiplier; an optimum has "
                    "some that serve. By the chain rule,"
                )
            shown = list(outline.gradient.items())[: self.room]
            lines = [
                f"{self.notation.partial('R', self.formulas.unknown(name))} = {write(derivative)}"
                for name, derivative in shown
            ]
            lines += self.formulas.more(len(outline.gradient) - self.room)
            steps.append(Step("gradient", [opening, *map(math, lines)]))
        definitions = self.symbols.definitions()
        if outline.gradient:
            definitions.append(f"{math('e')} with an index is the unit vector of that unknown")
        return steps + ([Step("where", definitions, listed=True)] if definitions else [])

    def _given(self) -> list[Step]:
        """Conditions that are too many for the statement."""
        given = self.outline.claim.setting.given
        if not isinstance(given, Conditions) or len(given.facts) <= CONDITIONS:
            return []
        listed = conditions(self.formulas, given, self.room)
        listed += self.formulas.more(len(given.facts) - self.room)
        return [Step("given", [self.math(condition) for condition in listed], listed=True)]

    def _auxiliary(self) -> list[Step]:
        formulas, y = self.formulas, self.problem.space.structures[0]
        if not any(map(formulas.is_auxiliary, self.problem.unknowns)):
            return []
        gold = self.math(formulas.label(self.problem.spelled[y]))
        text = (
            f"It is the least, over more unknowns {self.math('v')}, of a sum; for the gold {gold},"
        )
        return [Step("loss", [text, self.math(formulas.gold(self.problem.expansion, y)) + "."])]

    def _shape(self, whole: bool) -> Step:
        outline = self.outline
        if self.detail.short:
            return Step("shape", [f"Here is one of {plural(outline.cases, 'case')}."])
        pairs = plural(len(outline.pairs), "pair")
        text = f"The proof treats {pairs} of a predicted and a better output"
        if outline.alternatives > 1:
            text += f", under each of {outline.alternatives} alternatives that are given"
        splits = plural(outline.splits, "split") if outline.splits else "no split"
        text += f". It has {splits} and {plural(outline.cases, 'case')}"
        text += f" ({outline.empty:,} empty)." if outline.empty else "."
        if outline.splits and self.detail.by_hand:
            text += " A split asks whether a form is positive or not, so no case is missing."
        if whole:
            return Step("shape", [text])
        which = "case that is not empty" if 0 < outline.empty < outline.cases else "case"
        sentences = [text, symmetries.other_pairs(outline), f"Here is the shortest {which}."]
        sentences.append(f"{self.notation.code('exactsp verify --full')} prints them all.")
        return Step("shape", [" ".join(filter(None, sentences))])

    def _case(self, argument: Argument, heading: str) -> list[Step]:
        identity = Identity(self.outline, argument, self.symbols)
        supposition = self._supposition(argument, identity)
        equation = self._equation(argument, identity)
        facts = identity.factors() if self.detail.short else identity.facts()
        conclusion = self._conclusion(argument, identity)
        definitions = self.symbols.definitions()
        steps = [Step(heading, [supposition])]
        if len(equation) == len(definitions) == 1:
            steps.append(Step("identity", [f"{equation[0]}, where {definitions[0]}."]))
        else:
            steps.append(Step("identity", [*equation[:-1], f"{equation[-1]}."]))
            steps += [Step("where", definitions, listed=True)] if definitions else []
        if len(facts) > 1:
            steps += [
                Step("facts", facts, listed=True),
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
        assumed = [identity.state(known) for known in argument.assumed[: self.room]]
        assumed += map(self.math, self.formulas.more(len(argument.assumed) - self.room))
        return f"{text} Let {', '.join(assumed)}." if assumed else text

    def _equation(self, argument: Argument, identity: Identity) -> list[str]:
        """One line, or an opening and then a line for each side."""
        formulas, math = self.formulas, self.math
        if argument.trial is not None:
            trial = point(formulas, "v", argument.trial, self.problem.unknowns)
            opening = f"Against the trial point {trial},"
            if self.detail.by_hand:
                relation = "=" if self._is_rational() else self.notation.relations["<="]
                risk = formulas.affine(dict(argument.at_trial.items()), formulas.probability)
                opening += f" where {math(f'R(v) {relation} {risk}')},"
            left = f"R(w) - R(v) {'=' if self._is_rational() else self.notation.relations['>=']}"
        elif argument.direction:
            units = formulas.affine(dict(argument.direction.items()), self._unit)
            opening, left = f"Along {math(f'λ = {units}')},", "⟨λ, ∇R⟩ ="
        else:
            empty = math(f"0 = {identity.right()}")
            return [f"{empty}, since {self._sums(argument)}" if self.detail.by_hand else empty]
        if self.detail.by_hand and identity.only_regroups:
            right = math(f"= {identity.right()}")
            return [opening, math(f"{left} {identity.left()}"), right]
        if not identity.only_regroups and not self.detail.short:
            right = f"{math(f'= {identity.right()}')}, since {self._sums(argument)}"
            return [opening, math(f"{left} {identity.left()}"), right]
        lines = [opening, math(f"{left} {identity.right()}")]
        return [" ".join(lines)] if len(argument.products) <= INLINE else lines

    def _sums(self, argument: Argument) -> str:
        slopes = ", as do the slopes of each term" if argument.uses_sums else ""
        return f"{self.math('p')} sums to 1{slopes}"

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

    def _rates(self, argument: Argument) -> str:
        """What the curvature is made of, and how it limits the fall of the risk."""
        if not self.detail.by_hand:
            return ""
        notation, most = self.notation, curvature(self.problem, argument.direction)
        fall = notation.sum([(argument.gain, "s Δ"), (-most / 2, "s^2")])
        text = f"A rate is a derivative along {self.math('λ')}; each term counts with its weight. "
        if any(term.atom is LOG_SUM_EXP for term in self.problem.terms):
            text += "That quarter bounds the variance of the rates under the softmax. "
        step, gain = self.math("s"), self.math(fall)
        return f"{text}By Taylor's theorem, a step {step} gains at least {gain}. "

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
            f"{math(total([(most, '')]))}{': ' if why else ''}{', and '.join(why)}. "
            f"{self._rates(argument)}So a step of "
            f"{math(total([(gain / most, 'Δ')]))} along {math('-λ')} lowers the risk by at least "
            f"{math(fall)}."
        )
        return [Step("step", [text])]

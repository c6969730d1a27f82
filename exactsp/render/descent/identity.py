"""The two sides of the identity of a case, and the facts whose products make the right one."""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cached_property

from exactsp.kernel.atoms.domain import Constraint
from exactsp.kernel.base import Rational
from exactsp.kernel.facts import EQUAL
from exactsp.kernel.forms import ONE, Form, Key, unknowns
from exactsp.kernel.rules.descent.problem import Polynomial
from exactsp.render.descent.outline import Argument, Known, Outline, Premise, Source
from exactsp.render.descent.symbols import Symbols
from exactsp.render.formulas import SHOWN, Formulas, Symbol, common_factor
from exactsp.render.plain import Summand

Factored = tuple[Rational, str, str]  # a multiplier and two factors, each empty if it is 1
EVIDENT = (Source.UNIT, Source.REGRET, Source.PROBABILITY)
REASONS = {
    Source.GIVEN: "given",
    Source.SPLIT: "this case",
    Source.INNER: "the loss is least in its inner unknowns",
    Source.SLOPE: "a term rises with its options",
    Source.TOP: "a maximum is at least each option",
    Source.ATOM: "true of its term",
}


def _times(*factors: str) -> str:
    return "·".join(filter(None, factors))


class Products:
    """Sums of products of a form in p and a form in w and its slopes."""

    def __init__(self, outline: Outline, symbols: Symbols) -> None:
        self.problem, self.symbols = outline.problem, symbols
        self.formulas: Formulas = symbols.formulas
        self.notation = symbols.notation
        self.room = self.notation.room(SHOWN)

    def _symbol(self, about_p: bool) -> Symbol:
        return self.formulas.probability if about_p else self.symbols

    def _factor(self, form: Form, about_p: bool) -> Summand:
        """In brackets, unless it is one positive summand."""
        size, form = common_factor(form)
        summands = [each for each in self.formulas.summands(form, self._symbol(about_p)) if each[0]]
        if len(summands) == 1 and summands[0][0] > 0:
            return size * summands[0][0], summands[0][1]
        return size, self.notation.group(self.notation.sum(summands))

    def polynomial(self, left: Polynomial) -> str:
        """As it comes from the loss: each slope or unknown, with its weight under p."""
        spelled = self.problem.spelled
        shared: dict[tuple[tuple[Key, Fraction], ...], dict[Key, Rational]] = defaultdict(dict)
        for key in dict.fromkeys(key for form in left.values() for key in form):
            values = {spelled[y]: form.get(key, 0) for y, form in left.items()}
            counts = Counter(values.values())
            usual = max(counts, key=lambda x: (counts[x], x == 0))  # p sums to 1
            entries: list[tuple[Key, Rational]] = [(ONE, usual)]
            entries += [(y, x - usual) for y, x in values.items()]
            weight = [(y, x) for y, x in entries if x]
            scale = weight[0][1]
            shared[tuple((y, Fraction(x, scale)) for y, x in weight)][key] = scale
        summands: list[Summand] = []
        for items, form in list(shared.items())[: self.room]:
            sign = -1 if all(x < 0 for x in form.values()) else 1
            x, about_p = self._factor(dict(items), True)
            y, about_w = self._factor({key: sign * x for key, x in form.items()}, False)
            summands.append((sign * x * y, _times(about_p, about_w)))
        return self._sum(summands, len(shared) - self.room)

    def _sum(self, summands: list[Summand], omitted: int) -> str:
        return self.notation.sum(summands + [(1, more) for more in self.formulas.more(omitted)])


class Identity(Products):
    def __init__(self, outline: Outline, argument: Argument, symbols: Symbols) -> None:
        super().__init__(outline, symbols)
        self.argument, self.products = argument, argument.products[: outline.detail.products]

    def left(self) -> str:
        return self.polynomial(self.argument.left)

    @cached_property
    def _factored(self) -> list[Factored]:
        """Products that read alike become one. The first is positive."""
        multipliers: dict[tuple[str, str, bool], Rational] = defaultdict(int)
        for multiplier, first, second in self.products:
            is_regret = first.source is Source.REGRET
            x, about_p = (1, "Δ") if is_regret else self._factor(first.fact.form, True)
            y, about_w = self._factor(second.fact.form, False)
            is_zero = EQUAL in (first.fact.relation, second.fact.relation)  # of either sign
            multipliers[about_p, about_w, is_zero] += multiplier * x * y
        return [(x, a, b) for (a, b, _), x in multipliers.items()]

    def margin(self) -> str:
        x, a, b = self._factored[0]
        return self.notation.sum([(x, _times(a, b))])

    def right(self) -> str:
        """The margin, and then the other products, gathered by the factors that most share."""
        summands: list[Summand] = [(x, _times(a, b)) for x, a, b in self._factored[:1]]
        pending = self._factored[1:]
        while pending:
            counts = Counter(factor for _, *factors in pending for factor in factors if factor)
            common = max(counts, key=counts.__getitem__, default="")
            if counts[common] < 2:
                break
            inner = [(x, b if a == common else a) for x, a, b in pending if common in (a, b)]
            summands.append((1, _times(common, self.notation.group(self.notation.sum(inner)))))
            pending = [(x, a, b) for x, a, b in pending if common not in (a, b)]
        summands += [(x, _times(a, b)) for x, a, b in pending]
        return self._sum(summands, len(self.argument.products) - len(self.products))

    @property
    def only_regroups(self) -> bool:
        """Whether no product has two factors, so that the right side shows the left as well."""
        single = all(Source.UNIT in (a.source, b.source) for _, a, b in self.argument.products)
        return single and not self.argument.uses_sums

    def state(self, known: Known) -> str:
        return self.notation.math(self.formulas.fact(known.fact, self._symbol(known.about_p)))

    def facts(self) -> list[str]:
        """A line for each reason, and then one for each lemma, which may rest on those above."""
        used = [known for _, *both in self.products for known in both]
        lemmas = [known for known in used if known.premises]
        for premise in (premise for lemma in lemmas for premise in lemma.premises[: self.room]):
            if not _is_immediate(premise):
                used += [known for _, known in premise.reasons[: self.room]]
        by_reason: dict[str, dict[str, None]] = defaultdict(dict)
        for known in used:
            if not known.premises and known.source not in EVIDENT:
                by_reason[self._reason(known)][self.state(known)] = None
        lines = [f"{', '.join(facts)} ({reason})" for reason, facts in by_reason.items()]
        return lines + list(dict.fromkeys(map(self._lemma, lemmas)))

    def factors(self) -> list[str]:
        """The same on one line, without their reasons."""
        used = [known for _, *both in self.products for known in both]
        stated = dict.fromkeys(self.state(known) for known in used if known.source not in EVIDENT)
        return [f"Here {', '.join(stated)}"] if stated else []

    def _reason(self, known: Known) -> str:
        z, y = (self.formulas.output(x) for x in self.argument.pair)
        if known.source is Source.FIRST:
            return f"{z} is predicted"
        if known.source is Source.BAYES:
            return f"{y} is in the Bayes set"
        if known.source is Source.AHEAD:
            return f"{y} is not predicted"
        if known.source in (Source.GIVEN, Source.SPLIT, Source.INNER):
            return REASONS[known.source]
        atom = self.problem.terms[known.term].atom
        if isinstance(atom, Constraint):
            return "the sign of a multiplier" if known.source is Source.SLOPE else "a constraint"
        if known.source is Source.SUM:
            return "the slopes of a term sum to 1" if atom.shifts else "the slope of a square"
        if known.source is Source.SLOPE and atom.shifts:
            return "these slopes lie between 0 and 1"
        return REASONS[known.source]

    def _lemma(self, known: Known) -> str:
        needed = [each for each in known.premises if each.fact.form]
        premises = [self._premise(premise) for premise in needed[: self.room]]
        premises += map(self.notation.math, self.formulas.more(len(needed) - self.room))
        stated, why = self.state(known), " and ".join(premises)
        if known.source is Source.TIED:
            output = self.notation.math(self.formulas.label(known.output))
            tied = f"{stated}, as {output} is predicted too, and so is not in the Bayes set"
            return f"{tied}: {why}" if why else tied
        if known.option is not None:
            option = self.notation.math(self.formulas.affine(known.option))
            return f"{stated}, as the option {option} is below the maximum and has no slope: {why}"
        return f"{stated}, as {why}" if why else f"{stated} (by definition)"

    def _premise(self, premise: Premise) -> str:
        formulas, notation = self.formulas, self.notation
        stated = notation.math(formulas.fact(premise.fact, self.symbols))
        if _is_immediate(premise):
            return f"{stated} ({self._reason(premise.reasons[0][1])})"
        if not premise.reasons and not unknowns(premise.fact.form):
            return stated
        summands: list[Summand] = []
        for x, known in premise.reasons[: self.room]:
            y, factor = self._factor(known.fact.form, False)
            summands.append((x * y, factor))
        total = self._sum(
            summands + formulas.summands(premise.slack), len(premise.reasons) - self.room
        )
        side, sign = formulas.affine(premise.fact.form, self.symbols), premise.fact.relation
        return notation.math(f"{side} = {total} {notation.relations[sign]} 0")


def _is_immediate(premise: Premise) -> bool:
    """Whether it is just a multiple of one fact."""
    return len(premise.reasons) == 1 and not premise.slack

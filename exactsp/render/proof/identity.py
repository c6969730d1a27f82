"""The identity of a case: its right side, why no product in it is negative, and its symbols."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from exactsp.kernel.atoms import ATOMS, LOG_SUM_EXP, MAXIMUM
from exactsp.kernel.atoms.domain import Constraint
from exactsp.kernel.base import Rational
from exactsp.kernel.facts import ABOVE, EQUAL, Fact
from exactsp.kernel.forms import ONE, Form, Key, as_rational, linear, minus, substitute, unknowns
from exactsp.kernel.rules.descent.cases import Leaf
from exactsp.kernel.rules.descent.problem import (
    REGRET,
    UNIT,
    Polynomial,
    Problem,
    slope_name,
    top_name,
)
from exactsp.render.document import Inline, Math, fill, join
from exactsp.render.formats.plain import plain
from exactsp.render.formula import SHOWN, Formulas, common_factor
from exactsp.render.typeset import COMMA, TIMES, Addend, apply, group, numbered, total

PRODUCTS = 120  # on one right side
REASONS = {  # by the word that names the fact
    "given": "given",
    "first": "{z} is predicted",
    "ahead": "{y} is not predicted",
    "bayes": "{y} is in the Bayes set",
    "least": "the loss is least in $v$",
    "slope": "the sign of a slope",
    "top": "a maximum is at least each argument",
    "sum": "the sum of a term's slopes",
    "same": "a shift does not change a softmax",
}


class Letters:
    """Short names for the slopes and maxima of the terms, and what each stands for."""

    def __init__(self, problem: Problem, formulas: Formulas) -> None:
        self.problem, self.formulas, self.terms = problem, formulas, problem.terms
        self.places: dict[str, tuple[int, int | None]] = {}  # a term, and an option or its top
        self.solved: dict[str, Form] = {}  # a square's slope is 2t, and beside g stands 1 − g
        for k, (_, atom, options) in enumerate(self.terms):
            self.places[top_name(k)] = k, None
            self.places |= {slope_name(k, j): (k, j) for j in range(len(options))}
            constant = [j for j, option in enumerate(options) if not unknowns(option)]
            whole = problem.always.get(f"term {k} sum")
            if whole and (len(options) == 1 or (atom.shifts and len(options) == 2 and constant)):
                name = slope_name(k, constant[0] if constant else 0)
                share = Fraction(-1, whole.form[name])
                self.solved[name] = linear([(1, {name: 1}), (share, whole.form)], problem.meter)
        lettered = [
            k for k in range(len(self.terms)) if self._named(k) or top_name(k) in problem.tops
        ]
        self.numbers = {k: [i] if len(lettered) > 1 else [] for i, k in enumerate(lettered, 1)}
        self.written: dict[int, set[int | None]] = defaultdict(set)
        self.weight: dict[Key, Rational] = {}  # P, once it has been written

    def simplified(self, form: Form) -> Form:
        """Without the slopes that a paper would not name, or logarithms that cancel."""
        values = {name: self.solved.get(name, {name: 1}) for name in unknowns(form)}
        form = substitute(form, values, self.problem.meter)
        logs: Form = {key: x for key, x in form.items() if isinstance(key, int) and key != ONE}
        cancel = as_rational(logs, self.problem.meter) is not None
        return {key: x for key, x in form.items() if not (cancel and key in logs)}

    def __call__(self, name: str) -> Inline:
        if name not in self.places:
            return self.formulas.unknown(name)
        k, j = self.places[name]
        self.written[k].add(j)
        return self._letter(k, j)

    def _named(self, k: int) -> list[int]:
        options = range(len(self.terms[k].options))
        return [j for j in options if slope_name(k, j) not in self.solved]

    def _letter(self, k: int, j: int | None) -> Inline:
        if j is None:
            return numbered("m", *self.numbers[k])
        atom = self.terms[k].atom
        letter = "q" if atom is LOG_SUM_EXP else "μ" if isinstance(atom, Constraint) else "g"
        return numbered(letter, *self.numbers[k], *([j + 1] if len(self._named(k)) > 1 else []))

    def definitions(self) -> list[Inline]:
        """Of the letters that have been written."""
        formulas = self.formulas
        lines = formulas.some(sorted(self.written), lambda k: join(self._define(k)), 2 * SHOWN)
        if self.weight:
            lines.append(Math(["P = ", formulas.affine(self.weight, formulas.probability)]))
        return lines

    def _define(self, k: int) -> Iterator[Inline]:
        formulas, (_, atom, options) = self.formulas, self.terms[k]
        if None in self.written[k]:
            zero = ["0"] if atom is ATOMS["squared-hinge"] else []
            top = apply("max", [*zero, *formulas.options(options)])
            yield Math([self._letter(k, None), " = ", top])
        if slopes := sorted(j for j in self.written[k] if j is not None):
            yield self._slopes(k)
        for j in slopes:
            if j >= formulas.options_shown(options):  # it is past the dots
                yield fill(
                    "${g}$ is for ${t}$", g=self._letter(k, j), t=formulas.affine(options[j])
                )

    def _slopes(self, k: int) -> Inline:
        formulas, term, named = self.formulas, self.terms[k], self._named(k)
        letters = [self._letter(k, j) for j in named]
        if len(letters) > 3:
            letters[1:-1] = ["..."]
        g = group(join(letters, COMMA)) if len(named) > 1 else letters[0]
        if term.atom is LOG_SUM_EXP and len(named) > 1:
            softmax = apply("softmax", formulas.options(term.options))
            return Math([g if self.numbers[k] else "q", " = ", softmax])
        if term.atom.shifts and len(named) == 1:
            own, other = term.options[named[0]], term.options[1 - named[0]]
            margin = formulas.affine(minus(own, other, self.problem.meter))
            if term.atom is MAXIMUM:
                return fill("${g}$ is a slope of $max(0, t)$ at $t = {t}$", g=g, t=margin)
            return Math([g, " = ", apply("sigmoid", [margin])])
        if term.atom is ATOMS["exp"] and len(named) == 1:
            return Math([g, " = ", formulas.term(term)])
        if isinstance(term.atom, Constraint):
            return fill(
                "${g}$ is the multiplier of ${F}$, counted in $∇R$", g=g, F=formulas.term(term)
            )
        top = None in self.written[k] and term.atom is MAXIMUM
        whole = self._letter(k, None) if top else formulas.term(term)
        return fill("${g}$ is a subgradient of ${F}$", g=g, F=whole)

    def _shared_weight(self, form: Form) -> Addend | None:
        """A multiple of P, the weight in the risk of the first term that every loss holds."""
        golds = self.problem.weights
        k = min(set.intersection(*map(set, golds.values())), default=0)
        weights = {y: row.get(k, 0) for y, row in golds.items()}
        if not 0 < (least := min(weights.values())) < max(weights.values()):
            return None
        ratio, *others = {Fraction(self.problem.at(form, y), x) for y, x in weights.items()}
        if others or not ratio:
            return None
        self.weight = {ONE: least} | {
            self.problem.spelled[y]: x - least for y, x in weights.items()
        }
        return ratio, "P"

    def factor(self, form: Form, about_p: bool = False) -> Addend:
        """In brackets, unless it is one positive summand."""
        if about_p and (shared := self._shared_weight(form)):
            return shared
        size, form = common_factor(form)
        symbol = self.formulas.probability if about_p else self
        summands = [each for each in self.formulas.summands(form, symbol) if each[0]]
        if len(summands) == 1 and summands[0][0] > 0:
            return size * summands[0][0], summands[0][1]
        return size, group(total(summands))

    def polynomial(self, values: Polynomial) -> Inline:
        """As it comes from the loss: each slope or unknown, with its weight under p."""
        forms = {self.problem.spelled[y]: self.simplified(form) for y, form in values.items()}
        shared: dict[tuple[tuple[Key, Fraction], ...], dict[Key, Rational]] = defaultdict(dict)
        for key in dict.fromkeys(key for form in forms.values() for key in form):
            counts = Counter(form.get(key, 0) for form in forms.values())
            usual = max(counts, key=lambda x: (counts[x], x == 0))  # p sums to 1
            entries: list[tuple[Key, Rational]] = [(ONE, usual)]
            entries += [(y, form.get(key, 0) - usual) for y, form in forms.items()]
            scale = next(x for _, x in entries if x)
            shared[tuple((y, Fraction(x, scale)) for y, x in entries if x)][key] = scale
        summands: list[Addend] = []
        room = self.formulas.detail.room(SHOWN)
        for weight, form in list(shared.items())[:room]:
            sign = -1 if all(x < 0 for x in form.values()) else 1
            x, about_p = self.factor(dict(weight), about_p=True)
            y, about_w = self.factor({key: sign * x for key, x in form.items()})
            if about_w:
                summands.append((sign * x * y, _times(about_p, about_w)))
            else:
                terms = self.formulas.summands(dict(weight), self.formulas.probability)
                summands += [(sign * y * size, text) for size, text in terms]
        summands.sort(key=lambda summand: summand[0] < 0)
        return total(summands + [(1, more) for more in self.formulas.more(len(shared) - room)])


def _times(*factors: Inline) -> Inline:
    return join(filter(None, factors), TIMES)


class CaseIdentity:
    """`pair` names the predicted and the better output in the reasons."""

    def __init__(self, leaf: Leaf, letters: Letters, pair: Sequence[Inline]) -> None:
        self.leaf, self.letters, self.formulas, self.pair = leaf, letters, letters.formulas, pair
        self.about_p, self.about_w = leaf.case.about_p, leaf.case.about_w
        multipliers = {(REGRET, UNIT): Fraction(0)}
        for x, a, b in leaf.products:
            multipliers[a, b] = multipliers.get((a, b), 0) + x
        self.gain = multipliers[REGRET, UNIT]
        self.products: list[tuple[Fraction, str, str]] = []  # a positive one comes first
        for (a, b), x in sorted(multipliers.items(), key=lambda item: not self._strict(*item[0])):
            vanishes = not any(self.about_p[a].form.values()) or not self._form(b)
            # A strict fact of the form 0 is a contradiction, and the whole point of its case.
            if x and not self._sums_to_one(b) and (self._strict(a, b) or not vanishes):
                self.products.append((x, a, b))
        self.uses_sums = any(self._sums_to_one(b) for _, b in multipliers)
        room = self.formulas.detail.room(PRODUCTS)
        self.products, self.omitted = self.products[:room], len(self.products) - room

    def _strict(self, a: str, b: str) -> bool:
        return self.about_p[a].relation == self.about_w[b].relation == ABOVE

    def _form(self, name: str) -> Form:
        return self.letters.simplified(self.about_w[name].form)

    def _is_own(self, name: str) -> bool:
        """Whether it is a split or a lemma, which may have any name."""
        return name in self.about_p.maps[0] or name in self.about_w.maps[0]

    def _sums_to_one(self, name: str) -> bool:
        is_sum = name.startswith("term") and name.endswith("sum") and not self._is_own(name)
        return is_sum and self.letters.terms[int(name.split()[1])].atom.shifts

    def _is_regret(self, name: str) -> bool:
        form, relation = self.about_p.get(name, Fact({}, EQUAL))
        return relation != EQUAL and form == self.about_p[REGRET].form and not self._is_own(name)

    def _is_evident(self, name: str) -> bool:
        """Whether it is 1, or a probability."""
        return name == UNIT or (name.startswith("p ") and not self._is_own(name))

    def summands(self) -> list[Addend]:
        """The first is positive. The others are gathered by their factor about w."""
        gathered: dict[tuple[str, int], list[tuple[Fraction, str]]] = defaultdict(list)
        for i, (x, a, b) in enumerate(self.products):
            alone = i == 0 or b == UNIT
            gathered[b, i if alone else -1].append((x, a))
        summands = []
        for (b, _), some in gathered.items():
            size, first = self._coefficient(some)
            scale, second = self.letters.factor(self._form(b))
            summands.append((size * scale, _times(first, second)))
        return summands + [(1, more) for more in self.formulas.more(self.omitted)]

    def _coefficient(self, multiples: Sequence[tuple[Fraction, str]]) -> Addend:
        """A combination of facts about p, as one factor."""
        summands: list[Addend] = []
        evident = []
        for x, name in multiples:
            form = self.about_p[name].form
            if self._is_evident(name):
                evident.append((x, form))
            else:
                size, text = (1, "Δ") if self._is_regret(name) else self.letters.factor(form, True)
                summands.append((x * size, text))
        if evident:
            summands.append(self.letters.factor(linear(evident, self.letters.problem.meter), True))
        return summands[0] if len(summands) == 1 else (1, group(total(summands)))

    def _state(self, name: str) -> Inline:
        if name in self.about_p:
            return Math(self.formulas.fact(self.about_p[name], self.formulas.probability))
        fact = Fact(self._form(name), self.about_w[name].relation)
        return Math(self.formulas.fact(fact, self.letters))

    def assumed(self, alternatives: bool) -> list[Inline]:
        """Which alternative is given, if there are several, and the side of each split."""
        names = [*(self.about_p.maps[-1] if alternatives else ())]
        names += [*self.about_p.maps[0], *self.about_w.maps[0]]
        return self.formulas.some([x for x in names if x not in self.leaf.lemmas], self._state)

    def _reason(self, name: str) -> Inline:
        word, *rest = name.split(" ")
        if self._is_own(name):
            return "this case"
        if word == "term":
            word = rest[1]
            if isinstance(self.letters.terms[int(rest[0])].atom, Constraint) and word != "slope":
                return "a constraint"
        return fill(REASONS.get(word, "true of its term"), z=self.pair[0], y=self.pair[1])

    def facts(self) -> list[Inline]:
        """Those that are not evident: a line for each reason, and then one for each lemma."""
        used = dict.fromkeys(name for _, *names in self.products for name in names)
        lemmas = [name for name in used if name in self.leaf.lemmas]
        by_reason: dict[str, list[str]] = defaultdict(list)
        for name in used:
            if not (self._is_evident(name) or self._is_regret(name) or name in lemmas):
                by_reason[plain(self._reason(name))].append(name)
        lines: list[Inline] = [
            [join(self.formulas.some(names, self._state)), " (", self._reason(names[0]), ")"]
            for names in by_reason.values()
        ]
        return lines + [self._lemma(name) for name in lemmas]

    def _lemma(self, name: str) -> Inline:
        lemma, reasons = self.leaf.lemmas[name]
        pairs = zip(lemma.premises, reasons, strict=True)
        needed = [(x, reason) for x, reason in pairs if {*x.form} - {ONE} or {*reason} - {UNIT}]
        why: list[Inline] = [
            join(self.formulas.some(needed, lambda pair: self._premise(*pair)), " and ")
        ]
        if isinstance(tied := lemma.subject, tuple):
            text = "{x} is predicted too, and so is not in the Bayes set"
            why.insert(0, fill(text, x=self.formulas.output(tied)))
        elif lemma.kind == "behind":
            why.insert(0, ["an argument below the maximum has no slope"])
        return [self._state(name), ", as ", join(filter(None, why), ": ") or "it is by definition"]

    def _premise(self, premise: Fact, reason: Mapping[str, Fraction]) -> Inline:
        """Unless it is a multiple of one fact, it is written as a sum of facts and a number."""
        formulas, letters = self.formulas, self.letters
        form, used = letters.simplified(premise.form), [name for name in reason if name != UNIT]
        spent = [(-reason[name], self._form(name)) for name in used]
        slack = letters.simplified(linear([(1, form), *spent], letters.problem.meter))
        stated = formulas.fact(Fact(form, premise.relation), letters)
        if len(used) > 1 or (used and slack):
            factors = [(reason[name], *letters.factor(self._form(name))) for name in used]
            summands: list[Addend] = [(x * size, factor) for x, size, factor in factors]
            summands += formulas.summands(slack)
            sides = formulas.affine(form, letters), total(summands)
            stated = [join(sides, " = "), f" {premise.relation} 0"]
        why = {plain(self._reason(name)): self._reason(name) for name in used}
        return [Math(stated), [" (", join(why.values(), "; "), ")"] if why else ""]

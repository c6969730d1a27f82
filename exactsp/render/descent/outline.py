"""What to show of a proof by cases, in no format yet. The kernel's own code rebuilds the facts."""

from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, cast

from exactsp.kernel.base import Rational
from exactsp.kernel.facts import ABOVE, EQUAL, Fact
from exactsp.kernel.forms import ONE, Form, as_rational, linear, minus, substitute, unknowns
from exactsp.kernel.rules import RULES
from exactsp.kernel.rules.descent.bounds import losses
from exactsp.kernel.rules.descent.cases import BITS, Cases, Leaf
from exactsp.kernel.rules.descent.identity import check_descent, check_identity
from exactsp.kernel.rules.descent.problem import REGRET, UNIT, Pair, Polynomial, slope_name
from exactsp.kernel.rules.descent.rule import ByCases
from exactsp.kernel.rules.descent.symmetry import orbits_of
from exactsp.kernel.spaces import Structure
from exactsp.kernel.verify import Theorem
from exactsp.render.step import Detail


class Source(Enum):
    """Why a fact holds. A certificate names its splits and lemmas, so a name does not tell."""

    UNIT = auto()
    REGRET = auto()
    PROBABILITY = auto()
    BAYES = auto()
    GIVEN = auto()
    FIRST = auto()
    AHEAD = auto()
    INNER = auto()
    SPLIT = auto()
    SLOPE = auto()  # these four are what an atom supplies
    SUM = auto()
    TOP = auto()
    ATOM = auto()
    COMPARE = auto()  # and these are lemmas
    BEHIND = auto()
    TIED = auto()


SUPPOSED = {
    UNIT: Source.UNIT,
    REGRET: Source.REGRET,
    "p": Source.PROBABILITY,
    "bayes": Source.BAYES,
    "given": Source.GIVEN,
    "first": Source.FIRST,
    "ahead": Source.AHEAD,
    "least": Source.INNER,
}
SUPPLIED = {"slope": Source.SLOPE, "sum": Source.SUM, "top": Source.TOP}
LEMMAS = {"compare": Source.COMPARE, "behind": Source.BEHIND, "tied": Source.TIED}


class Known(NamedTuple):
    fact: Fact
    about_p: bool
    source: Source
    term: int = 0  # that supplies it
    output: str = ""  # that ties
    premises: Sequence["Premise"] = ()
    option: Form | None = None  # that is behind


class Premise(NamedTuple):
    """Its form is the combination of the reasons, plus the slack."""

    fact: Fact
    reasons: Sequence[tuple[Fraction, Known]]
    slack: Form


class Product(NamedTuple):
    multiplier: Fraction
    about_p: Known
    about_w: Known

    @property
    def strict(self) -> bool:
        return self.about_p.fact.relation == self.about_w.fact.relation == ABOVE


class Argument(NamedTuple):
    """One case. With neither a direction nor a trial point, it is empty and its left side is 0."""

    pair: Pair
    assumed: Sequence[Known]  # which alternative is given, and the side of each split
    direction: Mapping[str, Rational]
    trial: Mapping[str, Form] | None
    at_trial: Mapping[str, Rational]  # the loss there, for each gold
    left: Polynomial
    products: Sequence[Product]  # a strict one comes first, if there is one
    gain: Fraction
    uses_sums: bool  # products with Σ slopes − 1 are left out, as are those with Σ p − 1


def is_by_cases(theorem: Theorem) -> bool:
    return isinstance(RULES[theorem.rule], ByCases)


def _is_empty(leaf: Leaf) -> bool:
    return not any(leaf.direction.values()) and leaf.trial is None


def _size(leaf: Leaf) -> int:
    return len(leaf.products) + len(leaf.lemmas)


class Outline:
    def __init__(self, theorem: Theorem, detail: Detail) -> None:
        self.claim, self.detail = theorem.claim, detail
        self.parsed = parsed = cast(Cases, theorem.parsed)
        self.tie, self.problem, found = parsed.tie, parsed.problem, parsed.leaves
        self.meter = parsed.problem.meter
        self.pairs = list(dict.fromkeys(leaf.case.pair for leaf in found))
        self.symmetries = parsed.symmetries
        self.alternatives = len(self.claim.setting.given.alternatives())
        self.cases, self.empty = len(found), sum(map(_is_empty, found))
        self.splits = self.cases - len(self.pairs) * self.alternatives
        self.solved = self._solved()
        """Slopes that a paper would not name, with their values."""
        products = sum(len(leaf.products) for leaf in found)
        if len(found) > detail.cases or products > detail.products:
            found = sorted(found, key=lambda leaf: (_is_empty(leaf), _size(leaf)))[:1]
        self.arguments = [self._argument(leaf) for leaf in found]

    def golds(self) -> list[Structure]:
        """One of each orbit."""
        chosen: list[Structure] = []
        reached: set[Pair] = set()
        for y in self.problem.space.structures:
            if (y, y) not in reached:
                chosen.append(y)
                reached |= orbits_of([(y, y)], [each.structures for each in self.symmetries])
        return chosen

    @cached_property
    def gradient(self) -> dict[str, Polynomial]:
        """The derivatives in the unknowns that the cases move, if the reader is to redo them."""
        moved = {name for argument in self.arguments for name in argument.direction}
        names = sorted(moved.union(self.problem.expansion.inner)) if self.detail.by_hand else []
        gradients = self.problem.gradients.items()
        return {name: {y: self._simplified(row[name]) for y, row in gradients} for name in names}

    @cached_property
    def risk(self) -> Polynomial:
        """In its maxima, if the reader is to redo a comparison with a trial point."""
        compared = any(argument.trial is not None for argument in self.arguments)
        return losses(self.problem) if compared and self.detail.by_hand else {}

    def _solved(self) -> dict[str, Form]:
        """A square's slope is 2t, and beside the slope g of max(0, t) stands 1 − g."""
        solved = {}
        for k, (_, atom, options) in enumerate(self.problem.terms):
            total = self.problem.always.get(f"term {k} sum")
            constant = [j for j, option in enumerate(options) if not unknowns(option)]
            if total and (len(options) == 1 or (atom.shifts and len(options) == 2 and constant)):
                name = slope_name(k, constant[0] if constant else 0)
                share = Fraction(-1, total.form[name])
                solved[name] = linear([(1, {name: 1}), (share, total.form)], self.meter)
        return solved

    def _simplified(self, form: Form) -> Form:
        values = {name: self.solved.get(name, {name: 1}) for name in unknowns(form)}
        return substitute(form, values, self.meter)

    def _argument(self, leaf: Leaf) -> Argument:
        problem, case = self.problem, leaf.case
        direction: Mapping[str, Rational] = {}
        trial, at_trial = None, {}
        if (point := leaf.trial) is not None:
            at_trial = {y: point.ceiling(program, BITS) for y, program in problem.risks.items()}
            left: Polynomial = {
                y: minus(value, {ONE: at_trial[y]}, self.meter)
                for y, value in losses(problem).items()
            }
            trial, gain = point.w, check_identity(problem, leaf, left)
        else:
            direction, gain = leaf.direction, check_descent(problem, leaf)
            left = problem.derivative(direction)
        products = self._products(leaf)
        shown = [each for each in products if not self._is_a_sum(each.about_w)]
        return Argument(
            case.pair,
            self._assumed(leaf),
            {name: x for name, x in direction.items() if x},
            trial,
            {problem.spelled[y]: x for y, x in at_trial.items()},
            {y: self._simplified(form) for y, form in left.items()},
            shown,
            gain,
            len(shown) < len(products),
        )

    def _is_a_sum(self, known: Known) -> bool:
        return known.source is Source.SUM and self.problem.terms[known.term].atom.shifts

    def _assumed(self, leaf: Leaf) -> list[Known]:
        assumed = []
        if self.alternatives > 1:
            given = [name for name in leaf.case.about_p if name.startswith("given")]
            assumed = [
                self._known(leaf, name, True) for name in given if name not in _added(leaf, True)
            ]
        for about_p in (True, False):
            splits = [name for name in _added(leaf, about_p) if name not in leaf.lemmas]
            assumed += [self._known(leaf, name, about_p) for name in splits]
        return assumed

    def _products(self, leaf: Leaf) -> list[Product]:
        multipliers = {(REGRET, UNIT): Fraction(0)}  # the gain leads
        for x, first, second in leaf.products:
            multipliers[first, second] = multipliers.get((first, second), 0) + x
        products = [
            Product(x, self._known(leaf, first, True), self._known(leaf, second, False))
            for (first, second), x in multipliers.items()
            if x
        ]
        kept = [each for each in products if each.about_p.fact.form and each.about_w.fact.form]
        # A strict fact of the form 0 is a contradiction, and the whole point of its case.
        kept += [each for each in products if each.strict and each not in kept]
        return sorted(kept, key=lambda product: not product.strict)

    def _known(self, leaf: Leaf, name: str, about_p: bool) -> Known:
        facts = leaf.case.about_p if about_p else leaf.case.about_w
        form, relation = facts[name]
        shown = {key: x for key, x in form.items() if x} if about_p else self._simplified(form)
        fact = Fact(shown, relation)
        if name in leaf.lemmas:
            return self._lemma(leaf, name, fact, about_p)
        if name in _added(leaf, about_p):
            return Known(fact, about_p, Source.SPLIT)
        word, *rest = name.split(" ")
        if about_p and relation != EQUAL and form == facts[REGRET].form:
            return Known(fact, about_p, Source.REGRET)
        if word == "term":
            return Known(fact, about_p, SUPPLIED.get(rest[1], Source.ATOM), int(rest[0]))
        return Known(fact, about_p, SUPPOSED[word])

    def _lemma(self, leaf: Leaf, name: str, fact: Fact, about_p: bool) -> Known:
        premises = []
        lemma, given = leaf.lemmas[name]
        for (form, relation), because in zip(lemma.premises, given, strict=True):
            listed = [(x, self._known(leaf, name, False)) for name, x in because.items()]
            reasons = [(x, known) for x, known in listed if x and known.source is not Source.UNIT]
            summands: list[tuple[Rational, Form]] = [(1, form)]
            summands += [(-x, known.fact.form) for x, known in reasons]
            slack = self._without_idle_logs(linear(summands, self.meter))
            premises.append(Premise(Fact(self._without_idle_logs(form), relation), reasons, slack))
        known = Known(fact, about_p, LEMMAS[lemma.kind], premises=premises)
        if lemma.kind == "tied":
            return known._replace(output=self.problem.outputs.spell(cast(Structure, lemma.subject)))
        return known._replace(option=cast(Form | None, lemma.subject))

    def _without_idle_logs(self, form: Form) -> Form:
        """The form, less logarithms such as log 2 + log 5 − log 10."""
        logs: Form = {key: x for key, x in form.items() if isinstance(key, int) and key != ONE}
        cancel = as_rational(logs, self.meter) is not None
        return {key: x for key, x in form.items() if not (cancel and key in logs)}


def _added(leaf: Leaf, about_p: bool) -> Collection[str]:
    """The names of its splits, in order, and of its lemmas."""
    return (leaf.case.about_p if about_p else leaf.case.about_w).maps[0].keys()

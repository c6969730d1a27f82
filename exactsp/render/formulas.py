"""Losses, scores and linear facts as formulas, in any notation."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, islice
from math import prod

from exactsp.kernel.atoms import LOG_SUM_EXP, MAXIMUM
from exactsp.kernel.base import InputError, Meter, Rational
from exactsp.kernel.claim import Setting
from exactsp.kernel.facts import ABOVE, AT_LEAST, Fact
from exactsp.kernel.forms import ONE, Form, Key
from exactsp.kernel.losses import CarriedLoss, TokenLoss
from exactsp.kernel.losses.expansion import Expansion, Gold
from exactsp.kernel.risk import Term
from exactsp.kernel.spaces import Structure
from exactsp.render.names import names_in
from exactsp.render.plain import Notation, Summand, magnitude

SHOWN = 12  # terms in a loss, options in a term, or lines in a list
SYMBOLS = 24  # in an affine form; a term may have twice as many, and a loss four times
MIRRORED = {AT_LEAST: "<=", ABOVE: "<"}

Symbol = Callable[[str], str]  # how the unknowns of a form are written


def written_out(setting: Setting, golds: Iterable[Structure]) -> Expansion:
    """The loss in atoms, for these structures at least. All of them may be too many."""
    if isinstance(setting.loss, TokenLoss):
        return _token_wise(setting.loss, golds)
    return setting.loss.expansion(setting.target, Meter())


def _token_wise(loss: TokenLoss, golds: Iterable[Structure]) -> Expansion:
    name = loss.space.part_name
    terms = [
        Term(1, LOG_SUM_EXP, [{name((slot, value)): 1} for value in loss.space.values(slot)])
        for slot in range(loss.space.slots)
    ]
    gold: dict[Structure, Gold] = {}
    for y in golds:
        weights: dict[int, Rational] = {}
        rest: dict[Key, Rational] = {ONE: loss.constants[y]}
        for (slot, value), x in sorted(loss.targets[y].items()):
            weights[slot], rest[name((slot, value))] = weights.get(slot, 0) + x, -x
        gold[y] = weights, rest
    return Expansion(terms, [], gold, {})


def common_factor(form: Form) -> tuple[Rational, Form]:
    """A positive number that all the unknowns have, up to sign, and the form without it."""
    sizes = {magnitude(x) for key, x in form.items() if isinstance(key, str) and x}
    size = sizes.pop() if len(sizes) == 1 else 1
    return size, {key: Fraction(x, size) for key, x in form.items()}


def _fitting(sizes: Iterable[int], room: int, notation: Notation) -> int:
    """How many items of a list to show. The first always is."""
    totals = accumulate(islice(sizes, notation.room(SHOWN)))
    return max(1, sum(total <= notation.room(room) for total in totals))


def options_shown(options: Sequence[Form], notation: Notation) -> int:
    return _fitting(map(len, options), 2 * SYMBOLS, notation)


class Formulas:
    def __init__(self, setting: Setting, notation: Notation) -> None:
        self.setting, self.space, self.notation = setting, setting.space, notation
        self.names = names_in(setting)
        self.abridged = False
        """Whether something has been left out of a formula so far."""

    def more(self, count: int) -> list[str]:
        """The end of a list of which so many items are left out."""
        if count <= 0:
            return []
        self.abridged = True
        return [self.notation.more(count)]

    def is_auxiliary(self, name: str) -> bool:
        """Whether a built-in loss brought this unknown in, to be written in atoms."""
        built_in = not isinstance(self.setting.loss, CarriedLoss)
        return built_in and re.fullmatch("v[0-9]+", name) is not None

    def unknown(self, name: str, letter: str = "w") -> str:
        if self.is_auxiliary(name):
            own = self.notation.numbered(name[0], name[1:])
            return own if letter == "w" else f"{letter}({own})"
        try:
            return self.notation.part(letter, self.names, self.space.part(name))
        except InputError:
            return self.notation.free(letter, self.names, name)

    def label(self, spelled: str) -> str:
        """A structure or an output, inside a formula."""
        return self.notation.name(self.names, spelled)

    def output(self, z: Structure) -> str:
        """In a sentence, under the name that it has in formulas."""
        return self.notation.math(self.label(self.setting.target.outputs.spell(z)))

    def probability(self, spelled: str) -> str:
        return f"p({self.label(spelled)})"

    def summands(self, form: Form, symbol: Symbol | None = None) -> list[Summand]:
        """What is added comes before what is taken away."""
        symbol = symbol or self.unknown
        unknowns = [(x, key) for key, x in form.items() if isinstance(key, str) and x]
        room = self.notation.room(SYMBOLS)
        summands = [(x, symbol(key)) for x, key in unknowns[:room]]
        summands += self._logs(form)
        summands.append((form.get(ONE, 0), ""))
        summands.sort(key=lambda summand: summand[0] < 0)
        return summands + [(1, rest) for rest in self.more(len(unknowns) - room)]

    def _logs(self, form: Form) -> list[Summand]:
        """Those of one size are gathered: log 7 − log 10 is log(7/10)."""
        logs = {n: x for n, x in form.items() if isinstance(n, int) and n != ONE and x}
        summands: list[Summand] = []
        for size in dict.fromkeys(map(magnitude, logs.values())):
            above = prod(n for n, x in logs.items() if x == size)
            below = prod(n for n, x in logs.items() if x == -size)
            x, ratio = (-size, Fraction(below)) if above == 1 else (size, Fraction(above, below))
            if ratio != 1:
                summands.append((x, self.notation.apply("log", [self.notation.number(ratio)])))
        return summands

    def affine(self, form: Form, symbol: Symbol | None = None) -> str:
        return self.notation.sum(self.summands(form, symbol))

    def fact(self, fact: Fact, symbol: Symbol | None = None) -> str:
        """With each summand on the side where it is positive, and some unknown on the left."""
        _, form = common_factor(fact.form)
        left = {key: x for key, x in form.items() if x > 0}
        right = {key: -x for key, x in form.items() if x < 0}
        relation = fact.relation
        if not any(isinstance(key, str) for key in left):
            left, right, relation = right, left, MIRRORED.get(relation, relation)
        sign = self.notation.relations[relation]
        return f"{self.affine(left, symbol)} {sign} {self.affine(right, symbol)}"

    def options(self, options: Sequence[Form], write: Callable[[str], str] = str) -> list[str]:
        count = options_shown(options, self.notation)
        shown = [write(self.affine(option)) for option in options[:count]]
        return shown + self.more(len(options) - count)

    def power(self, exponent: str) -> str:
        return "1" if exponent == "0" else self.notation.power(exponent)

    def term(self, term: Term) -> str:
        if term.atom is LOG_SUM_EXP:
            argument = " + ".join(self.options(term.options, self.power))
        elif len(term.options) == 1 and term.atom is not MAXIMUM:
            argument = self.affine(term.options[0])
        else:
            argument = self.notation.apply("max", self.options(term.options))
        return self.notation.atom(term.atom, argument)

    def terms(self, loss: Expansion, weights: Mapping[int, Rational]) -> list[Summand]:
        terms = [loss.terms[k]._replace(weight=x) for k, x in weights.items()]
        sizes = (sum(map(len, term.options)) for term in terms)
        count = _fitting(sizes, 4 * SYMBOLS, self.notation)
        summands = [(term.weight, self.term(term)) for term in terms[:count]]
        return summands + [(1, more) for more in self.more(len(terms) - count)]

    def gold(self, loss: Expansion, y: Structure) -> str:
        weights, rest = loss.gold[y]
        return self.notation.sum([*self.terms(loss, weights), *self.summands(rest)])

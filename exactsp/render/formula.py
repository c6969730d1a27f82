"""The unknowns, forms, facts and terms of one claim, as formulas."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, islice
from math import prod
from typing import TypeVar

from exactsp.families import family
from exactsp.kernel.atoms import LOG_SUM_EXP, MAXIMUM
from exactsp.kernel.base import InputError, Meter, Rational
from exactsp.kernel.claim import Setting, scored_by
from exactsp.kernel.facts import ABOVE, AT_LEAST, Fact
from exactsp.kernel.forms import ONE, Form, Key
from exactsp.kernel.losses import CarriedLoss, ConvexLoss, TokenLoss
from exactsp.kernel.losses.expansion import Expansion, Gold
from exactsp.kernel.outcome import Listing
from exactsp.kernel.quantifiers import K
from exactsp.kernel.risk import Term
from exactsp.kernel.spaces import Part, Structure
from exactsp.kernel.spaces.simple import Multiclass
from exactsp.render import typeset
from exactsp.render.document import Detail, Inline, Name, Paragraph, Scalar, Typeset, fill, join
from exactsp.render.letters import letters_in
from exactsp.render.names import SPELLED, key_of, names_in
from exactsp.render.typeset import Addend, apply, magnitude, total

SHOWN = 12  # terms in a loss, options in a term, or lines in a list
SYMBOLS = 24  # in an affine form; a term may have twice as many, and a loss four times
NAME, INDEX = 40, 16  # characters of a name in a formula, and in a subscript
LISTED = 4  # outputs in a sentence
MIRRORED = {AT_LEAST: "<=", ABOVE: "<"}

Speller = Callable[[str], Inline]  # how the unknowns of a form are written
T = TypeVar("T")


def is_noisy(setting: Setting) -> bool:
    return isinstance(setting.loss, CarriedLoss) and "noise" in setting.loss.source


def written_out(setting: Setting, golds: Iterable[Structure]) -> Expansion:
    """The loss in atoms, before any noise, for these structures at least."""
    if isinstance(setting.loss, ConvexLoss):
        return setting.loss.whole._replace(gold=setting.loss.seen)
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


class Formulas:
    """What is returned goes inside `Math` or `Display`. Names may also stand in a sentence."""

    def __init__(self, setting: Setting, detail: Detail = Detail.SCREEN) -> None:
        self.setting, self.space, self.detail = setting, setting.space, detail
        self.names = names_in(setting)
        self.letters = letters_in(setting)
        self.loss = "L" if is_noisy(setting) else "ℓ"  # for a true structure: the mean over noise
        self.abridged = False  # whether something has been left out so far

    def more(self, count: int) -> list[Inline]:
        """The end of a list of which so many items are left out."""
        if count <= 0:
            return []
        self.abridged = True
        return [typeset.more(count)]

    def some(
        self, items: Sequence[T], write: Callable[[T], Inline], usual: int = SHOWN
    ) -> list[Inline]:
        """As many as there is room for, and then how many are left out."""
        room = self.detail.room(usual)
        return [write(item) for item in items[:room]] + self.more(len(items) - room)

    def left_out(self) -> list[Paragraph]:
        """The last paragraph, if a formula or a list was cut."""
        text = fill("`exactsp verify --full` prints all that the dots stand for.")
        return [Paragraph(text, "left out")] if self.abridged else []

    def name(self, spelled: str, limit: int = SPELLED) -> Name:
        return Name(self.names, spelled, limit)

    def label(self, spelled: str) -> Name:
        """A structure or an output, inside a formula."""
        return self.name(spelled, NAME)

    def structure(self, y: Structure) -> Name:
        return self.label(self.space.spell(y))

    def output(self, z: Structure, limit: int = NAME) -> Name:
        return self.name(self.setting.target.outputs.spell(z), limit)

    def scored(self, z: Structure) -> Name:
        """What the model scores: an output, or under `minimum-risk` a structure."""
        return self.label(scored_by(self.setting.decoder, self.setting.target).spell(z))

    def listing(self, listing: Listing | None) -> Inline:
        """A set of outputs, in a sentence."""
        if listing is None:
            return "not fixed by the evidence"
        shown: list[Inline] = []
        shown += [self.output(z, SPELLED) for z in listing.members[: self.detail.room(LISTED)]]
        if rest := len(listing.members) - len(shown):
            shown.append(f"and {'' if listing.complete else 'at least '}{rest:,} more")
        elif not listing.complete:
            shown.append("and perhaps others")
        return join(shown)

    def probability(self, spelled: str) -> Inline:
        return ["p(", self.label(spelled), ")"]

    def is_auxiliary(self, name: str) -> bool:
        """Whether a built-in loss brought this unknown in, to be written in atoms."""
        built_in = not isinstance(self.setting.loss, CarriedLoss)
        return built_in and re.fullmatch("v[0-9]+", name) is not None

    def part(self, part: Part, letter: str = "w") -> Inline:
        space, (slot, value) = self.space, part
        parts: list[Inline] = [letter, self.label(space.slot_name(slot))]
        parts.append(self.label(space.names[value]))

        def place(name: str) -> str:
            parts.append(self.name(name, INDEX))
            return f"#{len(parts)}"

        index = family(space).subscript(space, part, place)
        plain = "#1[#3]" if isinstance(space, Multiclass) else "#1[#2=#3]"
        return Typeset(plain, f"#1_{{{index}}}", parts)

    def unknown(self, name: str, letter: str = "w") -> Inline:
        """Round brackets, as in `w.free(...)`, or else braces, tell a free one from any part."""
        if name in self.letters.parameters:
            return self.letters.parameters[name]
        if name == K and self.setting.sizes:
            return K
        if self.is_auxiliary(name):
            own = typeset.numbered(name[0], name[1:])
            return own if letter == "w" else [letter, "(", own, ")"]
        try:
            return self.part(self.space.part(name), letter)
        except InputError:
            key = key_of(name)
        if key is None or len(name) > self.detail.room(NAME):
            return Typeset("#1{#2}", r"#1_{\{#2\}}", [letter, self.label(name)])
        quoted, bare = (
            join(Name(self.names, x, NAME, quote) if isinstance(x, str) else str(x) for x in key)
            for quote in (True, not self.names.keys_differ)
        )
        index = "#3" if key and not self.names.has_parts else "(#3)"
        return Typeset("#1(#2)", f"#1_{{{index}}}", [letter, quoted, bare])

    def summands(self, form: Form, symbol: Speller | None = None) -> list[Addend]:
        """What is added comes before what is taken away."""
        symbol = symbol or self.unknown
        unknowns = [(x, key) for key, x in form.items() if isinstance(key, str) and x]
        room = self.detail.room(SYMBOLS)
        summands = [(x, symbol(key)) for x, key in unknowns[:room]]
        summands += _logs(form)
        summands.append((form.get(ONE, 0), ""))
        summands.sort(key=lambda summand: summand[0] < 0)
        return summands + [(1, rest) for rest in self.more(len(unknowns) - room)]

    def affine(self, form: Form, symbol: Speller | None = None) -> Inline:
        return total(self.summands(form, symbol))

    def fact(self, fact: Fact, symbol: Speller | None = None) -> Inline:
        """With each summand on the side where it is positive, and some unknown on the left."""
        _, form = common_factor(fact.form)
        left = {key: x for key, x in form.items() if x > 0}
        right = {key: -x for key, x in form.items() if x < 0}
        relation = "=" if fact.relation == "==" else fact.relation
        if not any(isinstance(key, str) for key in left):
            left, right, relation = right, left, MIRRORED.get(relation, relation)
        return [self.affine(left, symbol), f" {relation} ", self.affine(right, symbol)]

    def _fitting(self, sizes: Iterable[int], room: int) -> int:
        """How many items of a list to show. The first always is."""
        totals = accumulate(islice(sizes, self.detail.room(SHOWN)))
        return max(1, sum(size <= self.detail.room(room) for size in totals))

    def options_shown(self, options: Sequence[Form]) -> int:
        return self._fitting(map(len, options), 2 * SYMBOLS)

    def options(self, options: Sequence[Form]) -> list[Inline]:
        return self.some(options, self.affine, self.options_shown(options))

    def term(self, term: Term) -> Inline:
        """Without its weight."""
        _, atom, options = term
        if atom is LOG_SUM_EXP:
            count = self.options_shown(options)
            powers = self.some(options, lambda option: typeset.power(self.affine(option)), count)
            return typeset.atom(atom, join(powers, " + "))
        if len(options) == 1 and atom is not MAXIMUM:
            return typeset.atom(atom, self.affine(options[0]))
        return typeset.atom(atom, apply("max", self.options(options)))

    def terms(self, loss: Expansion, weights: Mapping[int, Rational]) -> list[Addend]:
        terms = [loss.terms[k]._replace(weight=x) for k, x in weights.items()]
        count = self._fitting((sum(map(len, term.options)) for term in terms), 4 * SYMBOLS)
        summands = [(term.weight, self.term(term)) for term in terms[:count]]
        return summands + [(1, more) for more in self.more(len(terms) - count)]

    def gold(self, loss: Expansion, y: Structure) -> Inline:
        weights, rest = loss.gold[y]
        return total([*self.terms(loss, weights), *self.summands(rest)])


def _logs(form: Form) -> list[Addend]:
    """Those of one size are gathered: log 7 − log 10 is log(7/10)."""
    logs = {n: x for n, x in form.items() if isinstance(n, int) and n != ONE and x}
    summands: list[Addend] = []
    for size in dict.fromkeys(map(magnitude, logs.values())):
        above = prod(n for n, x in logs.items() if x == size)
        below = prod(n for n, x in logs.items() if x == -size)
        x, ratio = (-size, Fraction(below)) if above == 1 else (size, Fraction(above, below))
        if ratio != 1:
            summands.append((x, apply("log", [Scalar(ratio)])))
    return summands

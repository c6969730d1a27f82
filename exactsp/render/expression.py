"""A kernel `Formula`, as a person would write it. What is long and repeated gets a letter."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from fractions import Fraction
from typing import NamedTuple

from exactsp.kernel.base import InputError, Meter, Rational, TooLarge
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.expanding import each_times, expanded
from exactsp.kernel.formulas.formula import (
    EXP,
    GAP,
    LOG,
    LOG_SUM_EXP,
    MAX,
    PRODUCT,
    SLOPE,
    SOFTMAX,
    SUM,
    UNKNOWN,
    Algebra,
    Formula,
    bottom_up,
    nodes_in,
)
from exactsp.kernel.formulas.intervals import ZERO
from exactsp.render import typeset
from exactsp.render.document import (
    Display,
    Inline,
    Math,
    Paragraph,
    Passage,
    Scalar,
    Typeset,
    fill,
    join,
)
from exactsp.render.formats.plain import plain
from exactsp.render.formula import Formulas, Speller
from exactsp.render.typeset import COMMA, magnitude, numbered, total

SUM_OVER, MAX_OVER = "sum over", "max over"  # of an unknown that spells the index, and a body
LEADS = "leads"  # 1 where its first argument is above the others, and otherwise 0
REPEATED, LONG = 60, 600  # characters of a part that gets a letter: if it recurs, and in any case
NESTED = 10  # levels, likewise
UNBROKEN = 36  # characters in a fraction's half or under a root, where no line can break
FACTOR = Typeset(" ", r"\penalty700\,")
MEANINGS = {
    "sigmoid": "$σ(t) = 1/(1 + {power})$",
    "bracket": "a condition in square brackets is $1$ where it holds, and otherwise $0$",
    "letters": "each $A$ stands for a part that is long or repeated",
}


class Binding(IntEnum):
    """How tightly a formula holds together."""

    SUM = 1
    OPEN = 2  # it would take in a factor that follows, as log x and 1/x would
    PRODUCT = 3
    POWER = 4
    CALL = 5
    SYMBOL = 6


class Text(NamedTuple):
    inline: Inline
    binding: Binding


def _group(inline: Inline) -> Inline:
    """Larger brackets go round brackets. In LaTeX, a short exp has none."""
    return typeset.group(inline) if "(" in plain(inline).replace("exp(", "") else ["(", inline, ")"]


def _bound(text: Text, least: Binding) -> Inline:
    return text.inline if text.binding >= least else _group(text.inline)


def _call(function: Inline, arguments: Sequence[Inline]) -> Text:
    return Text([function, _group(join(arguments, COMMA))], Binding.CALL)


def _number(x: Rational) -> Text:
    return Text(Scalar(x), Binding.SYMBOL if x >= 0 and x.denominator == 1 else Binding.SUM)


def _raised(base: Text, exponent: Text) -> Text:
    if len(plain(exponent.inline)) > UNBROKEN:
        arrow = Typeset("^", r"\mathbin{\wedge}")
        return Text([_group(base.inline), arrow, _group(exponent.inline)], Binding.POWER)
    pattern = "#1^#2" if exponent.binding is Binding.SYMBOL else "#1^(#2)"
    parts = [_bound(base, Binding.CALL), exponent.inline]
    return Text(Typeset(pattern, "#1^{#2}", parts), Binding.POWER)


def _side_by_side(factors: Sequence[Text]) -> Text:
    if len(factors) <= 1:
        return factors[0] if factors else _number(1)
    *first, last = sorted(factors, key=lambda factor: factor.binding is Binding.OPEN)
    listed = [*(_bound(factor, Binding.PRODUCT) for factor in first), _bound(last, Binding.OPEN)]
    is_open = last.binding is Binding.OPEN
    return Text(join(listed, FACTOR), Binding.OPEN if is_open else Binding.PRODUCT)


def _fraction(above: Text, below: Text) -> Text:
    slashed = [_bound(above, Binding.PRODUCT), _bound(below, Binding.POWER)]
    halves = [plain(above.inline), plain(below.inline)]
    if any(len(half) > UNBROKEN or "/" in half for half in halves):
        return Text(Typeset("#1/#2", r"#1\big/\penalty700 #2", slashed), Binding.OPEN)
    parts = [*slashed, above.inline, below.inline]
    return Text(Typeset("#1/#2", r"\frac{#3}{#4}", parts), Binding.OPEN)


def _looks_negative(formula: Formula) -> bool:
    return all(x < 0 for x in formula.terms.values())


def _is_exp(base: Formula) -> bool:
    """Whether it is written as a power of e, and not of another base."""
    terms = base.arguments[0].terms if base.operation == EXP else None
    return terms is not None and all(x.operation != LOG for term in terms for x in term.factors)


def _divides(base: Formula, exponent: Rational) -> bool:
    return exponent < 0 and not _is_exp(base)


def away_from_kinks(formula: Formula) -> Formula:
    """With the derivative of each maximum as that of the option that leads."""

    def rule(node: Formula, arguments: list[Formula]) -> Formula:
        algebra, count = node.algebra, len(arguments) // 2
        if node.operation != SLOPE:
            return algebra.like(node, arguments)
        options, summands = list(dict.fromkeys(arguments[:count])), []
        for option, rate in dict(zip(arguments[:count], arguments[count:], strict=True)).items():
            leads = algebra.apply(LEADS, option, *(x for x in options if x is not option))
            summands.append((leads * rate, 1))
        return algebra.sum(summands)

    try:
        return bottom_up(rule)(formula)
    except TooLarge:  # it has too many levels to be rewritten
        return formula


def simplified(formulas: Iterable[Formula], box: Box) -> list[Formula]:
    """The distinct ones, each multiplied out if that is shorter on this box."""
    given, algebra = list(dict.fromkeys(formulas)), Algebra(Meter())  # with a limit on work
    copy = bottom_up(lambda x, rest: algebra.unknown(x.name) if x.name else algebra.like(x, rest))
    try:
        pairs = [(x, expanded(x, Box(algebra, box.sides))) for x in map(copy, given)]
    except InputError:
        return given
    algebra.meter.running = False
    return list(dict.fromkeys(min(pair, key=lambda x: len(nodes_in(x))) for pair in pairs))


def _is_fixed(formula: Formula, fixed: Box) -> bool:
    """Whether it holds only the size and the parameters."""
    return bool(formula.unknowns) and formula.unknowns <= fixed.sides.keys()


def tidied(formula: Formula, fixed: Box) -> Formula:
    """As a paper has the size and the parameters: (1 − x^a)/a, and −(1 − ε) for ε − 1."""

    def rule(old: Formula, arguments: list[Formula]) -> Formula:
        algebra, node = old.algebra, old.algebra.like(old, arguments)
        if node.operation == SUM and len(node.terms) > 1:
            first, *others = (term.factors for term in node.terms)
            shared = [(x, n) for x, n in first.items() if all(row.get(x) == n for row in others)]
            common = algebra.product((x, n) for x, n in shared if n < 0 and _is_fixed(x, fixed))
            return each_times(node, common**-1) * common
        for x, n in node.factors.items() if node.operation == PRODUCT else ():
            if (
                n == 1
                and x.operation == SUM
                and _is_fixed(x, fixed)
                and fixed.enclose(x).high <= ZERO
            ):
                return -(node * x**-1 * -x)
        return node

    try:
        return bottom_up(rule)(formula) if fixed.sides else formula
    except InputError:  # it has too many levels to be rewritten
        return formula


class Expressions:
    """Writes the formulas `shown`, in which `symbol` names the unknowns. `legend` ends the list.

    `softmaxes` has phrases that define the unknowns written q. Other softmaxes are numbered.
    """

    def __init__(
        self,
        formulas: Formulas,
        shown: Sequence[Formula],
        symbol: Speller,
        softmaxes: Sequence[Inline] = (),
    ) -> None:
        self.formulas, self.symbol, self.softmaxes = formulas, symbol, softmaxes
        self.letter = "r" if softmaxes else "q"
        self._uses: Counter[Formula] = Counter()
        self._recurring: set[Formula] = set()
        self._several = False  # softmaxes
        self._start()
        for formula in shown:  # a first pass, to see what recurs
            self._text(formula)
        self._recurring = {formula for formula, count in self._uses.items() if count > 1}
        self._several = len(self._pools) > 1
        self._start()

    def _start(self) -> None:
        self._known: dict[Formula, tuple[Text, int]] = {}  # each with its levels
        self._pools: dict[Formula, list[int]] = {}  # each with its number, if it needs one
        self._definitions: list[Inline] = []
        self._meanings: set[str] = set()
        self._levels = self._letters = 0

    def __call__(self, formula: Formula) -> Inline:
        return self._text(formula).inline

    def operand(self, formula: Formula) -> Inline:
        """As it follows the sign of a sum."""
        return _bound(self._text(formula), Binding.OPEN)

    def legend(self) -> Iterator[Passage]:
        """What the signs and letters that have been written stand for."""
        meanings: list[Inline] = list(self.softmaxes)
        for key, text in MEANINGS.items():
            meanings += [fill(text, power=typeset.power("-t"))] * (key in self._meanings)
        if meanings:
            yield Paragraph(["Here ", join(meanings, "; "), ":" if self._definitions else "."])
        elif self._definitions:
            yield Paragraph("Here")
        if self._definitions:
            yield Display(self.formulas.some(self._definitions, lambda x: x), stacked=True)

    def _text(self, formula: Formula) -> Text:
        self._uses[formula] += 1
        outer = self._levels
        if formula not in self._known:
            self._levels = 0
            text = self._written(formula)
            room = REPEATED if formula in self._recurring else LONG
            long = formula.arguments and len(plain(text.inline)) > room
            if long or self._levels >= NESTED:
                text, self._levels = self._named(text), 0
            self._known[formula] = text, self._levels + 1
        text, levels = self._known[formula]
        self._levels = max(outer, levels)
        return text

    def _named(self, text: Text) -> Text:
        self._letters += 1
        letter = numbered("A", self._letters)
        self._definitions.append([letter, " = ", text.inline])
        self._meanings.add("letters")
        return Text(letter, Binding.SYMBOL)

    def _each(self, formulas: Sequence[Formula]) -> list[Inline]:
        return self.formulas.some(formulas, self)

    def _written(self, formula: Formula) -> Text:
        operation, arguments = formula.operation, formula.arguments
        if formula.number is not None:
            return _number(formula.number)
        if operation == UNKNOWN:
            return Text(self.symbol(formula.name), Binding.SYMBOL)
        if operation == SUM:
            return self._sum(formula)
        if operation == EXP:
            return self._exp(arguments[0])
        if operation == LOG:
            return self._log(arguments[0])
        if operation == GAP:
            t = self._text(arguments[0]).inline
            return Text([t, " - 1 - ", self._log(arguments[0]).inline], Binding.SUM)
        if operation == MAX:
            return self._maximum(arguments)
        if operation == LEADS:
            return self._leads(arguments[0], arguments[1:])
        if operation == SOFTMAX:
            return self._softmax(*arguments)
        if operation == LOG_SUM_EXP:
            powers = self.formulas.some(arguments, lambda x: self._exp(x).inline)
            return _call("log", [join(powers, " + ")])
        if operation in (SUM_OVER, MAX_OVER):
            index, body = self(arguments[0]), _bound(self._text(arguments[1]), Binding.OPEN)
            return Text(typeset.over(operation.split()[0], index, body), Binding.OPEN)
        if operation == PRODUCT:
            return self._product(formula)
        return _call(operation, self._each(arguments))

    def _sum(self, formula: Formula) -> Text:
        """In the order of 1 + x − y, and of x − y − 1."""
        one = formula.algebra.one
        terms = sorted(formula.terms.items(), key=lambda x: (x[1] < 0, (x[0] is one) == (x[1] < 0)))
        room = self.formulas.detail.room(2 * NESTED)
        summands = [(x, "") if term is one else self._term(term, x) for term, x in terms[:room]]
        inline = total([*summands, *((1, x) for x in self.formulas.more(len(terms) - room))])
        return Text(inline, Binding.OPEN if len(terms) == 1 and summands[0][0] > 0 else Binding.SUM)

    def _term(self, term: Formula, weight: Rational) -> tuple[Rational, Inline]:
        if weight < 0 and term.operation == MAX and all(map(_looks_negative, term.arguments)):
            return -weight, _call("min", self._each([-x for x in term.arguments])).inline
        if magnitude(weight) != 1 and any(_divides(*pair) for pair in term.factors.items()):
            return (1 if weight > 0 else -1), self._product(term, magnitude(weight)).inline
        text = _bound(self._text(term), Binding.OPEN)
        if magnitude(weight) != 1 and plain(text)[0].isdigit():  # as in 3 · 2^x
            return weight, ["· ", text]
        return weight, text

    def _product(self, formula: Formula, weight: Rational = 1) -> Text:
        """Parameters come first, then unknowns, and functions last. Powers of e are one."""
        ranks = {UNKNOWN: 0, SOFTMAX: 0, SUM: 1}
        factors = sorted(formula.factors.items(), key=lambda x: ranks.get(x[0].operation, 2))
        factors.sort(key=lambda x: not self._is_fixed(x[0]))
        above = [self._power(base, n) for base, n in factors if n > 0 and not _is_exp(base)]
        below = [self._power(base, -n) for base, n in factors if _divides(base, n)]
        if exps := [(base.arguments[0], n) for base, n in factors if _is_exp(base)]:
            above.append(self._exp(formula.algebra.sum(exps)))
        top = self._factors(weight.numerator, above)
        if not below:
            return top
        bottom = self._factors(weight.denominator, below)
        is_weight = all(self._is_fixed(base) for base, n in factors if _divides(base, n))
        if is_weight and above[1:] and above[-1].binding is Binding.OPEN:  # as in (ε/k) log x
            share = _fraction(self._factors(weight.numerator, above[:-1]), bottom).inline
            if len(plain(share)) <= UNBROKEN and plain(share).count("/") == 1:  # it is stacked
                return Text(
                    [Typeset("(#1)", "#1", [share]), FACTOR, above[-1].inline], Binding.OPEN
                )
        return _fraction(top, bottom)

    def _is_fixed(self, formula: Formula) -> bool:
        quantifiers = self.formulas.setting.quantifiers
        return quantifiers is not None and _is_fixed(formula, quantifiers.box)

    def _factors(self, number: int, factors: Sequence[Text]) -> Text:
        """A digit never follows another factor without brackets."""
        listed = [_number(number)] * (number != 1)
        for factor in factors:
            runs_on = (number != 1 or len(factors) > 1) and plain(factor.inline)[0].isdigit()
            listed.append(Text(_group(factor.inline), Binding.CALL) if runs_on else factor)
        return _side_by_side(listed)

    def _power(self, base: Formula, exponent: Rational) -> Text:
        text = self._text(base)
        if exponent == 1:
            return text
        if exponent == Fraction(1, 2) and len(plain(text.inline)) <= UNBROKEN:
            return Text(Typeset("sqrt(#1)", r"\sqrt{#1}", [text.inline]), Binding.POWER)
        if exponent.denominator == 1:
            return _raised(text, _number(exponent))
        slashed: Inline = [Scalar(exponent.numerator), "/", Scalar(exponent.denominator)]
        return _raised(text, Text(slashed, Binding.OPEN))

    def _exp(self, exponent: Formula) -> Text:
        if not exponent.terms:
            return _number(1)
        for base in next(iter(exponent.terms)).factors:
            if base.operation == LOG and all(x.factors.get(base) == 1 for x in exponent.terms):
                rest = each_times(exponent, base**-1)
                return _raised(self._text(base.arguments[0]), self._text(rest))
        text = self(exponent)
        if len(plain(text)) > typeset.EXPONENT or "/" in plain(text):
            return _call("exp", [text])
        return Text(Typeset("exp(#1)", "e^{#1}", [text]), Binding.POWER)

    def _log(self, argument: Formula) -> Text:
        text = self._text(argument)
        if text.binding is Binding.SYMBOL or argument.operation in (SOFTMAX, SUM_OVER):
            return Text(["log ", text.inline], Binding.OPEN)
        return Text(_call("log", [text.inline]).inline, Binding.POWER)

    def _maximum(self, options: Sequence[Formula]) -> Text:
        if len(options) == 2 and not (options[0] + options[1]).terms:
            inner = self(min(options, key=_looks_negative))
            if "|" in plain(inner):  # bars inside bars can be read in two ways
                return _call("abs", [inner])
            return Text(Typeset("|#1|", r"\lvert #1\rvert ", [inner]), Binding.CALL)
        return _call("max", self._each(options))

    def _leads(self, option: Formula, others: Sequence[Formula]) -> Text:
        self._meanings.add("bracket")
        rival = self._maximum(others).inline if others[1:] else self(others[0])
        if not others[1:] and not (option + others[0]).terms:
            rival = "0"
        return Text(["[", self(option), " > ", rival, "]"], Binding.CALL)

    def _softmax(self, option: Formula, pool: Formula) -> Text:
        options = list(pool.arguments)
        place = options.index(option)
        if len(options) == 2:
            self._meanings.add("sigmoid")
            return _call("σ", [self(option - options[1 - place])])
        if pool not in self._pools:
            definition = _call("softmax", self._each(options)).inline
            self._pools[pool] = [len(self._pools) + 1] * self._several
            self._definitions.append([numbered(self.letter, *self._pools[pool]), " = ", definition])
        return Text(numbered(self.letter, *self._pools[pool], place + 1), Binding.SYMBOL)


class _InPlace(Expressions):
    """For a formula in the size and the parameters, which stands in a sentence without a legend."""

    def __init__(self, formulas: Formulas) -> None:
        super().__init__(formulas, [], formulas.unknown)

    def _named(self, text: Text) -> Text:
        return text

    def times(self, formula: Formula, last: Inline) -> Inline:
        (term, weight), *others = formula.terms.items()
        if others or weight < 0:
            term, weight = formula, 1
        factors = term.factors.items()
        above = [self._power(base, n) for base, n in factors if n > 0]
        below = [self._power(base, -n) for base, n in factors if n < 0]
        top = self._factors(weight.numerator, above)
        inline = last if plain(top.inline) == "1" else [_bound(top, Binding.PRODUCT), FACTOR, last]
        if weight.denominator == 1 and not below:
            return inline
        return [inline, " / ", _bound(self._factors(weight.denominator, below), Binding.POWER)]


def value(formulas: Formulas, x: Rational | Formula) -> Inline:
    """A number, or a formula in the size and the parameters. It may stand in a sentence."""
    if not isinstance(x, Formula):
        return Scalar(x)
    return Math(_InPlace(formulas)(x))


def scaled(formulas: Formulas, factor: Formula, inline: Inline) -> Inline:
    """Such a formula, which is not 0, times a symbol or its power: (1 − ε)² Δ² / 2."""
    return _InPlace(formulas).times(factor, inline)

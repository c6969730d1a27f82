"""The sums over classes or slots that a user's loss is made of. Its claim lists it gold by gold.

A piece is guessed from one term. It is kept only for the golds for which, written out again, it
gives terms of the claim exactly.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from exactsp import families
from exactsp.kernel.atoms import Atom
from exactsp.kernel.base import Rational
from exactsp.kernel.claim import Setting
from exactsp.kernel.forms import ONE, Form, Key, unknowns
from exactsp.kernel.losses.expansion import Expansion
from exactsp.kernel.spaces import Structure
from exactsp.kernel.spaces.chains import Multilabel
from exactsp.notation import parts_of

MAX_WORK = 400_000  # entries of forms that are written out, before the search gives up
MAX_FIXED = 12  # options of a term that are guessed one by one
MAX_PIECES = 12

# The symbols of a template. A claim's own unknown gets the prefix `OWN`, and so is none of them.
TOTAL, GOLD, OTHER, GOLD_PART, PART, COST = "total", "y", "z", "i,y", "i,v", "cost"
OWN, SLOT = ":", "i"

Frozen = frozenset[tuple[Key, Rational]]  # a form
Binding = Mapping[str, Form]  # a value for some symbols, and under `SLOT` the slot's parts
Terms = dict[int, Rational]  # the weights of some of the claim's terms, by their numbers
ByGold = dict[Structure, Rational]  # of a piece, in the loss for each gold

# What a sum runs over, and what the options of each of its terms may then run over.
# They are tried in this order.
RANGES = {
    "all": (),
    "parts": (),
    "slots": ("values", "wrong values"),
    "once": ("all", "others"),
    "others": (),
    "wrong parts": (),
}


class Piece(NamedTuple):
    """Σ over `outer` of atom(the `fixed` options, and the `running` ones over `inner`)."""

    outer: str
    atom: Atom
    fixed: Sequence[Frozen]
    inner: str = "once"
    running: Sequence[Frozen] = ()
    costed: bool = False  # each term is multiplied by the cost of z

    @property
    def has_gold(self) -> bool:
        """Whether it may differ from one gold to another."""
        symbols = {symbol for template in (*self.fixed, *self.running) for symbol, _ in template}
        ranges = {self.outer, self.inner} & {"others", "wrong parts", "wrong values"}
        return self.costed or bool(ranges) or bool(symbols & {GOLD, GOLD_PART, COST})


class _TooLong(Exception):
    pass


def freeze(form: Form) -> Frozen:
    """With integers where they serve, since those are many times faster."""
    return frozenset(
        (key, x.numerator if x.denominator == 1 else x) for key, x in form.items() if x
    )


def _literal(form: Iterable[tuple[Key, Rational]]) -> dict[Key, Rational]:
    return {OWN + key if isinstance(key, str) else key: x for key, x in form}


def _in_order(forms: Iterable[Frozen]) -> Sequence[Frozen]:
    """The order of a set changes from run to run, and the page must not."""
    return sorted(forms, key=lambda form: (len(form), sorted(map(str, form))))


class Patterns:
    """The terms for a gold y are Σ multiples[y] · piece over `found`, and those `left` for y."""

    def __init__(
        self,
        setting: Setting,
        loss: Expansion,
        scores: Mapping[Structure, Form],
        shown: Iterable[Structure],
    ) -> None:
        """`scores` has each gold. Pieces are guessed from the terms of the golds `shown`."""
        self.space, self.target, self.scores = setting.space, setting.target, scores
        # On one label, log(1 + exp w) is plainer than a sum over its two outputs.
        is_bit = isinstance(self.space, Multilabel) and self.space.size == 1
        self.rivals = [] if is_bit or families.larger_than(self.space, len(scores)) else [*scores]
        # Under the 0-1 cost, a sum over the others says it better.
        self.has_cost = self.target.outputs is self.space and not self.target.exact_match
        self.total: Form = {self.space.part_name(part): 1 for part in parts_of(self.space)}
        self.indexed = {*self.total, *(key for score in scores.values() for key in score)}
        self._work = 0
        self.found: list[tuple[Piece, ByGold]] = []
        self.rest: Frozen | None = None  # a template for the affine part of every gold's loss
        self._keys = [(term.atom, frozenset(map(freeze, term.options))) for term in loss.terms]
        self.left = {y: dict(weights) for y, (weights, _) in loss.gold.items()}
        # A set would hide that an option is repeated, so such a term is in no piece.
        self._numbers = {
            key: k for k, key in enumerate(self._keys) if len(key[1]) == len(loss.terms[k].options)
        }
        with suppress(_TooLong):
            self.rest = self._affine({y: freeze(rest) for y, (_, rest) in loss.gold.items()})
            for y in shown:
                for k in list(self.left[y]):
                    if k in self.left[y] and len(self.found) < MAX_PIECES:
                        self._cover(y, k)

    def _affine(self, forms: Mapping[Structure, Frozen]) -> Frozen | None:
        first = next(iter(forms))
        for template in self._guesses(forms[first], self._start(first)):
            if all(self._written(template, self._start(y)) == forms[y] for y in forms):
                return template
        return None

    def _cover(self, y: Structure, k: int) -> None:
        """Take out a piece with this term: one that all golds have alike, or that some share."""
        for alike in (True, False):
            for piece in self._candidates(y, *self._keys[k]):
                fits = {} if piece.has_gold and not alike else self._fits(piece, alike)
                if len(fits) >= (1 if alike else 2) and y in fits and k in fits[y][1]:
                    self.found.append((piece, {gold: x for gold, (x, _) in fits.items()}))
                    for gold, (_, terms) in fits.items():
                        self.left[gold] = {
                            j: x for j, x in self.left[gold].items() if j not in terms
                        }
                    return

    def _fits(self, piece: Piece, alike: bool) -> dict[Structure, tuple[Rational, Terms]]:
        """The golds that have a multiple of the piece. With `alike`, all have the same, or none."""
        fits: dict[Structure, tuple[Rational, Terms]] = {}
        multiples, terms = set(), None
        for y, left in self.left.items():
            if terms is None or piece.has_gold:  # a shared normaliser is written out only once
                terms = self._terms(piece, y)
            self._spend(len(terms) // 8)
            ratios = {Fraction(left.get(k, 0), x) for k, x in terms.items()}
            multiples |= ratios
            if len(ratios) == 1 and 0 not in ratios:
                fits[y] = ratios.pop(), terms
            if alike and (y not in fits or len(multiples) > 1):
                return {}
        return fits

    def _terms(self, piece: Piece, y: Structure) -> Terms:
        """The piece for one gold. It is empty unless it is made of distinct terms of the claim."""
        terms: Terms = {}
        for binding in self._bindings(piece.outer, y, self._start(y)):
            options = [self._written(template, binding) for template in piece.fixed]
            for inner in self._bindings(piece.inner, y, binding):
                options += [self._written(template, inner) for template in piece.running]
            if weight := binding[COST][ONE] if piece.costed else 1:
                k = self._numbers.get((piece.atom, frozenset(options)))
                if k is None or k in terms or len(set(options)) < len(options):
                    return {}
                terms[k] = weight
        return terms

    def _candidates(self, y: Structure, atom: Atom, options: frozenset[Frozen]) -> Iterator[Piece]:
        for outer, inners in RANGES.items():
            for binding in self._bindings(outer, y, self._start(y)):
                for inner in inners:
                    for running, others in self._runs(y, options, inner, binding):
                        for fixed in self._fixed(others, binding):
                            yield Piece(outer, atom, fixed, inner, [running])
                yield from (Piece(outer, atom, fixed) for fixed in self._fixed(options, binding))
        for binding in self._bindings("all", y, self._start(y)):
            for fixed in self._fixed(options, binding) if binding[COST][ONE] else ():
                yield Piece("all", atom, fixed, costed=True)
        yield Piece("once", atom, [freeze(_literal(option)) for option in _in_order(options)])

    def _runs(
        self, y: Structure, options: frozenset[Frozen], inner: str, outer: Binding
    ) -> Iterator[tuple[Frozen, frozenset[Frozen]]]:
        """Each template whose values over `inner` are all options, with the options left over."""
        bindings = self._bindings(inner, y, outer)
        wrong = self._bindings("others" if inner in RANGES else "wrong values", y, outer)
        if len(bindings) < 2 or len(options) < len(bindings) or not wrong:
            return
        for option in _in_order(options):
            for template in self._guesses(option, wrong[-1]):
                if any(symbol in (OTHER, PART) for symbol, _ in template):
                    written = {self._written(template, binding) for binding in bindings}
                    if written <= options:
                        yield template, options - written

    def _fixed(self, options: frozenset[Frozen], binding: Binding) -> list[tuple[Frozen, ...]]:
        if len(options) > MAX_FIXED:
            return []
        rows = []
        for option in _in_order(options):
            rows.append(self._guesses(option, binding))
            if not rows[-1]:
                return []
        return [tuple(row[0] for row in rows), tuple(row[-1] for row in rows)]

    def _guesses(self, option: Frozen, binding: Binding) -> list[Frozen]:
        """The option in the symbols: with its constant, and with that as a multiple of the cost."""
        left, template = dict(option), dict[Key, Rational]()
        symbols = [x for x in (TOTAL, OTHER, GOLD, PART, GOLD_PART) if x in binding]
        for place, symbol in enumerate(symbols):
            value = binding[symbol]  # where z is y, the guess is z
            later = [binding[x] for x in symbols[place + 1 :] if binding[x] != value]
            self._spend(len(value))
            own = [key for key in unknowns(value) if not any(key in form for form in later)]
            if own and all(left.get(key) for key in own):
                template[symbol] = times = Fraction(left[own[0]]) / value[own[0]]
                left |= {key: left.get(key, 0) - times * x for key, x in value.items()}
        if any(left[key] and key in self.indexed for key in unknowns(left)):
            return []
        template |= _literal(left.items())
        guesses = [freeze(template)]
        if template.get(ONE) and (cost := binding.get(COST, {}).get(ONE)):
            guesses.append(freeze(template | {ONE: 0, COST: Fraction(template[ONE]) / cost}))
        return guesses

    def _written(self, template: Frozen, binding: Binding) -> Frozen:
        total: dict[Key, Rational] = {}
        for symbol, x in template:
            if isinstance(symbol, int):
                value: Form = {symbol: 1}
            else:
                value = {symbol[1:]: 1} if symbol.startswith(OWN) else binding[symbol]
            self._spend(len(value))
            for key, times in value.items():
                total[key] = total.get(key, 0) + x * times
        return freeze(total)

    def _cost(self, y: Structure, z: Structure) -> Form:
        return {ONE: self.target.cost(y, z) if self.has_cost else 0}

    def _bindings(self, over: str, y: Structure, outer: Binding) -> list[Binding]:
        if over == "once":
            return [outer]
        if over in ("all", "others"):
            rivals = [z for z in self.rivals if over == "all" or z != y]
            self._spend(len(rivals))
            return [{**outer, OTHER: self.scores[z], COST: self._cost(y, z)} for z in rivals]
        if over == "slots":
            name = self.space.part_name
            self._spend(len(self.total))
            return [
                {
                    GOLD_PART: {name((slot, value)): 1},
                    SLOT: {name((slot, v)): 1 for v in self.space.values(slot)},
                }
                for slot, value in enumerate(y)
                if self.space.slots > 1
            ]
        slots = self._bindings("slots", y, outer) if over.endswith("parts") else [outer]
        return [
            {**slot, PART: {part: 1}}
            for slot in slots
            for part in slot[SLOT]
            if not (over.startswith("wrong") and part in slot[GOLD_PART])
        ]

    def _start(self, y: Structure) -> Binding:
        if len(self.total) <= 2:  # the total would only be an odd name for the other class
            return {GOLD: self.scores[y]}
        return {TOTAL: self.total, GOLD: self.scores[y]}

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_WORK:
            raise _TooLong

"""One formula for a loss that a claim lists gold by gold, with sums over classes or slots.

A pattern is guessed from one term. It is kept only if, written out again for every gold, it gives
terms of the claim exactly.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from exactsp.kernel.atoms import Atom
from exactsp.kernel.base import Rational
from exactsp.kernel.claim import Setting
from exactsp.kernel.forms import ONE, Form, Key, unknowns
from exactsp.kernel.risk import Term
from exactsp.kernel.spaces import Structure
from exactsp.notation import parts_of

MAX_WORK = 400_000  # entries of forms that are written out, before the search gives up
MAX_FIXED = 12  # options of a term that are spelled one by one

# The symbols of a pattern. A claim's own unknown gets the prefix `OWN`, and so is none of them.
TOTAL, GOLD, OTHER, GOLD_PART, PART, COST = "total", "y", "z", "i,y", "i,v", "cost"
OWN = ":"

Frozen = frozenset[tuple[Key, Rational]]  # a form
Shape = tuple[Atom, frozenset[Frozen]]  # a term without its weight
Binding = Mapping[str, Form]  # a value for some symbols, and under `SLOT` the slot's parts
Weights = Mapping[Shape, Rational]
SLOT = "i"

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
    """Σ over `outer` of weight · atom(the `fixed` options, and `running` over `inner`)."""

    outer: str
    weight: Rational
    costed: bool  # the weight is multiplied by the cost of z
    atom: Atom
    fixed: tuple[Frozen, ...]
    inner: str | None = None
    running: Frozen = frozenset()

    @property
    def has_gold(self) -> bool:
        """Whether it may differ from one gold to another."""
        symbols = {symbol for template in (*self.fixed, self.running) for symbol, _ in template}
        ranges = {self.outer, self.inner} & {"others", "wrong parts", "wrong values"}
        return self.costed or bool(ranges) or bool(symbols & {GOLD, GOLD_PART, COST})


class _TooLong(Exception):
    pass


def _freeze(form: Form) -> Frozen:
    """With integers where they serve, since those are many times faster."""
    return frozenset(
        (key, x.numerator if x.denominator == 1 else x) for key, x in form.items() if x
    )


def shape(term: Term) -> Shape | None:
    """None if an option is repeated, which a set of options would hide."""
    options = frozenset(map(_freeze, term.options))
    return (term.atom, options) if len(options) == len(term.options) else None


class Patterns:
    def __init__(self, setting: Setting, scores: Mapping[Structure, Form], listed: bool) -> None:
        """`scores` has each gold. If they are not `listed` in full, nothing runs over them."""
        self.space, self.target, self.scores = setting.space, setting.target, scores
        self.rivals = list(scores) if listed else []
        # Under the 0-1 cost, a sum over the others says it better.
        self.has_cost = self.target.outputs is self.space and not self.target.exact_match
        self.total: Form = {self.space.part_name(part): 1 for part in parts_of(self.space)}
        self.indexed = {*self.total, *(key for score in scores.values() for key in score)}
        self._work = 0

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
        return _freeze(total)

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
        template |= {OWN + key if isinstance(key, str) else key: x for key, x in left.items()}
        guesses = [_freeze(template)]
        if template.get(ONE) and (cost := binding.get(COST, {}).get(ONE)):
            guesses.append(_freeze(template | {ONE: 0, COST: Fraction(template[ONE]) / cost}))
        return guesses

    def _fixed(self, options: frozenset[Frozen], binding: Binding) -> list[tuple[Frozen, ...]]:
        if len(options) > MAX_FIXED:
            return []
        rows = []
        for option in _in_order(options):
            rows.append(self._guesses(option, binding))
            if not rows[-1]:
                return []
        return [tuple(row[0] for row in rows), tuple(row[-1] for row in rows)]

    def _candidates(self, y: Structure, term: Shape, weight: Rational) -> Iterator[Piece]:
        atom, options = term
        for outer, inners in RANGES.items():
            for binding in self._bindings(outer, y, self._start(y)):
                for inner in inners:
                    for running, others in self._runs(y, options, inner, binding):
                        for fixed in self._fixed(others, binding):
                            yield Piece(outer, weight, False, atom, fixed, inner, running)
                for fixed in self._fixed(options, binding):
                    yield Piece(outer, weight, False, atom, fixed)
        for binding in self._bindings("all", y, self._start(y)):
            if cost := binding[COST].get(ONE):
                for fixed in self._fixed(options, binding):
                    yield Piece("all", Fraction(weight) / cost, True, atom, fixed)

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

    def _terms(self, piece: Piece, y: Structure) -> Weights | None:
        """The piece, written out for one gold."""
        terms: dict[Shape, Rational] = {}
        for binding in self._bindings(piece.outer, y, self._start(y)):
            options = [self._written(template, binding) for template in piece.fixed]
            if piece.inner:
                running = self._bindings(piece.inner, y, binding)
                options += [self._written(piece.running, inner) for inner in running]
            weight = piece.weight * (binding[COST][ONE] if piece.costed else 1)
            if weight and len(set(options)) < len(options):
                return None
            key = piece.atom, frozenset(options)
            terms[key] = terms.get(key, 0) + weight
        return {key: x for key, x in terms.items() if x}

    def _without(
        self, piece: Piece, golds: Mapping[Structure, Weights]
    ) -> dict[Structure, Weights] | None:
        """What is left of each gold's terms, if the piece is exactly some of them."""
        left: dict[Structure, Weights] = {}
        known: dict[object, Weights] = {}  # a shared normaliser is written out only once
        for y, weights in golds.items():
            case = y if piece.has_gold else frozenset(weights.items())
            if case not in known:
                terms = self._terms(piece, y)
                if terms is None or not terms.items() <= weights.items():
                    return None
                known[case] = {key: x for key, x in weights.items() if key not in terms}
            left[y] = known[case]
        return None if left == golds else left

    def pieces(self, golds: Mapping[Structure, Weights]) -> list[Piece] | None:
        """Pieces whose sum is each gold's terms."""
        found = []
        try:
            while y := next((y for y in golds if golds[y]), None):
                term, weight = next(iter(golds[y].items()))
                for piece in self._candidates(y, term, weight):
                    if left := self._without(piece, golds):
                        found.append(piece)
                        golds = left
                        break
                else:
                    return None
        except _TooLong:
            return None
        return found

    def affine(self, forms: Mapping[Structure, Form]) -> Frozen | None:
        """A template that is each gold's form."""
        first = next(iter(forms))
        try:
            for template in self._guesses(_freeze(forms[first]), self._start(first)):
                written = {y: self._written(template, self._start(y)) for y in forms}
                if written == {y: _freeze(form) for y, form in forms.items()}:
                    return template
        except _TooLong:
            pass
        return None


def _in_order(forms: Iterable[Frozen]) -> Sequence[Frozen]:
    """The order of a set changes from run to run, and the page must not."""
    return sorted(forms, key=lambda form: (len(form), sorted(map(str, form))))

"""One formula in y for a claim that lists a formula for each structure.

Each step rewrites a formula exactly: it names a softmax, gathers a sum, or writes y for the
structure at hand. So if all structures end with the same formula, that holds for each.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from exactsp.kernel.base import Meter, Rational
from exactsp.kernel.formulas.formula import (
    EXP,
    LOG,
    LOG_SUM_EXP,
    MAX,
    SOFTMAX,
    SUM,
    UNKNOWN,
    Algebra,
    Formula,
    Parts,
    bottom_up,
    nodes_in,
    replacing,
)
from exactsp.kernel.formulas.reading import of_form
from exactsp.kernel.risk import default_scores
from exactsp.kernel.spaces import Structure
from exactsp.kernel.spaces.simple import Multiclass
from exactsp.notation import parts_of
from exactsp.render import typeset
from exactsp.render.document import Inline, Math, Typeset, fill
from exactsp.render.expression import MAX_OVER, SUM_OVER
from exactsp.render.formula import Formulas
from exactsp.render.typeset import indexed, over, total

MAX_WORK = 1_000_000  # in the kernel's units, for each search
WHOLE, ANY_SLOT = -1, -2  # in place of a slot: the choice of a structure, and the slot i
GOLD, BOUND = "y", ("z", "j", "k")
IN_SLOTS = {GOLD: "y_i", "z": "v", "j": "u", "k": "t"}
ALL, OTHERS, SLOTS = "all", "others", "slots"  # in place of a letter: the index of a sum
Value = int | Structure | str  # a string is GOLD, one of BOUND, or empty
ByStructure = Mapping[Structure, Formula]


class Leaf(NamedTuple):
    """A score w or a probability q, with its index."""

    letter: str
    slot: int
    value: Value


def _size(formulas: Iterable[Formula]) -> Rational:
    return max(typeset.magnitude(n) for formula in formulas for n in formula.terms.values())


class Indices:
    """Its formulas have their own algebra, whose limits on work and depth raise `TooLarge`."""

    def __init__(self, formulas: Formulas) -> None:
        self.formulas, self.space, self.algebra = formulas, formulas.space, Algebra(Meter())
        self.algebra.meter.running = False  # until a search starts
        self.leaves: dict[str, Leaf] = {}
        self.scales: dict[bool, Rational] = {}  # in the softmaxes q: of structures, and of slots
        self._own: dict[str, str] = {}  # the claim's other unknowns
        self._parts: dict[str, Formula] = {}
        self._choices: dict[int, dict[Value, Formula]] = defaultdict(dict)  # with their scores
        for slot, value in parts_of(self.space):
            one = isinstance(self.space, Multiclass)
            w = self._leaf(Leaf("w", WHOLE, (value,)) if one else Leaf("w", slot, value))
            self._parts[self.space.part_name((slot, value))] = w
            if not one:
                self._choices[slot][value] = w
        in_parts = replacing(self._parts)
        for y, score in default_scores(self.space).items():
            self._choices[WHOLE][y] = in_parts(of_form(self.algebra, score))
        self._probabilities = cache(self._match)
        self._pools: dict[Formula, Formula] = {}  # by the log of a sum that stands for each
        self.adopt = bottom_up(self._adopt)

    def _leaf(self, leaf: Leaf) -> Formula:
        self.leaves[repr(leaf)] = leaf
        return self.algebra.unknown(repr(leaf))

    def renew(self) -> None:
        """Allow some more work."""
        meter = self.algebra.meter
        meter.limit, meter.running = meter.spent + MAX_WORK, True

    def _centred(self, formulas: Collection[Formula]) -> list[Formula]:
        mean = self.algebra.sum([(x, Fraction(1, len(formulas))) for x in formulas])
        return [x - mean for x in formulas]

    def _match(self, pool: Formula) -> dict[Formula, Formula]:
        """A q for each option, if up to a shift those are a multiple of one choice's scores."""
        options = dict(zip(self._centred(pool.arguments), pool.arguments, strict=True))
        for slot, scores in self._choices.items():
            if not 1 < len(scores) == len(options) == len(pool.arguments):
                continue
            centred = self._centred(scores.values())
            scale = Fraction(_size(options)) / _size(centred)
            scaled = [self.algebra.sum([(x, scale)]) for x in centred]
            if (
                options.keys() == {*scaled}
                and self.scales.setdefault(slot == WHOLE, scale) == scale
            ):
                named = [self._leaf(Leaf("q", slot, value)) for value in scores]
                return {options[x]: q for x, q in zip(scaled, named, strict=True)}
        return {}

    def _adopt(self, node: Formula, arguments: list[Formula]) -> Formula:
        """A formula of the claim, with q for its usual softmaxes."""
        algebra = self.algebra
        if node.name in self.formulas.letters.parameters:
            self._own[node.name] = node.name
            return algebra.unknown(node.name)
        if node.operation == UNKNOWN:
            self._own[f":{node.name}"] = node.name
            return self._parts.get(node.name) or algebra.unknown(f":{node.name}")
        if node.number is not None:
            return algebra.constant(node.number)
        if node.operation == LOG_SUM_EXP:
            powers = [algebra.apply(EXP, x) if x.terms else algebra.one for x in arguments]
            written = algebra.apply(LOG, algebra.sum([(x, 1) for x in powers]))
            self._pools[written] = algebra.apply(LOG_SUM_EXP, *arguments)
            return written
        if node.operation == SOFTMAX:
            option, pool = arguments[0], self._pools[arguments[1]]
            if q := self._probabilities(pool).get(option):
                return q
            if len(pool.arguments) == 2:  # so that a sigmoid has one spelling
                option = algebra.sum([(option, 2), *((x, -1) for x in pool.arguments)])
                pool = algebra.apply(LOG_SUM_EXP, algebra.zero, option)
            return algebra.apply(SOFTMAX, option, pool)
        formula = algebra.like(node, arguments)
        return self._with_logs(formula) if node.operation == SUM else formula

    def _with_logs(self, formula: Formula) -> Formula:
        """An option less its log-sum-exp is log q."""
        for term, weight in list(formula.terms.items()):
            for option in self._pools[term].arguments if term in self._pools else ():
                cancels = all(formula.terms.get(x) == -weight * n for x, n in option.terms.items())
                if option.terms and cancels and self._probabilities(self._pools[term]):
                    log = self.algebra.apply(LOG, self._probabilities(self._pools[term])[option])
                    change = [(term, -weight), (option, weight), (log, -weight)]
                    formula = self.algebra.sum([(formula, 1), *change])
                    break
        return formula

    def _in(self, formula: Formula) -> list[Leaf]:
        self.algebra.meter.charge(len(formula.unknowns))
        return [self.leaves[name] for name in formula.unknowns if name in self.leaves]

    def _renamed(self, formula: Formula, rename: Callable[[Leaf], Leaf]) -> Formula:
        return replacing({repr(x): self._leaf(rename(x)) for x in self._in(formula)})(formula)

    def _with_letter(self, formula: Formula, slot: int, value: Value, letter: str) -> Formula:
        return self._renamed(
            formula, lambda x: x._replace(value=letter) if x[1:] == (slot, value) else x
        )

    def _gathered(self, parts: Parts, operation: str, y: Structure, least: int) -> Parts:
        """With one term for each `least` or more that differ only in an index that is not y."""
        groups: dict[tuple[int, str, Formula, Rational], list[Formula]] = defaultdict(list)
        for term, weight in parts.items():
            leaves = self._in(term)
            named = {x[1:] for x in leaves if not isinstance(x.value, str)}
            letters = [x for x in BOUND if x not in {leaf.value for leaf in leaves}]
            if len(named) == 1 and letters:
                slot, value = named.pop()
                body = self._with_letter(term, slot, value, letters[0])
                groups[slot, letters[0], body, weight].append(term)
        left = dict(parts)
        for (slot, letter, body, weight), terms in groups.items():
            own = self._with_letter(body, slot, letter, GOLD)
            whole = left.get(own) == weight
            if len(terms) == len(self._choices[slot]) - 1 and len(terms) + whole >= least:
                left = {x: n for x, n in left.items() if x not in (*terms, *[own] * whole)}
                index = self._leaf(Leaf(ALL if whole else OTHERS, slot, letter))
                gathered = self.algebra.apply(operation, index, body)
                left[gathered] = left.get(gathered, 0) + weight
        return left

    def _in_y(self, formula: Formula, y: Structure) -> Formula:
        def rename(leaf: Leaf) -> Leaf:
            own = y if leaf.slot == WHOLE else y[leaf.slot]
            return leaf._replace(value=GOLD) if leaf.value == own else leaf

        def gather(node: Formula, arguments: list[Formula]) -> Formula:
            formula = self.algebra.like(node, arguments)
            if formula.operation == MAX:
                options = self._gathered(dict.fromkeys(formula.arguments, 1), MAX_OVER, y, 2)
                return self.algebra.apply(MAX, *options)
            if formula.operation == SUM and node is not renamed:
                return self.algebra.sum(self._gathered(formula.terms, SUM_OVER, y, 2).items())
            return formula

        renamed = self._renamed(formula, rename)
        terms = bottom_up(gather)(renamed).terms
        return self.algebra.sum(self._gathered(terms, SUM_OVER, y, 1).items())

    def _by_slot(self, each: ByStructure) -> Formula | None:
        """If each slot adds a term that depends on its value, but not on which slot it is."""
        algebra, rests = self.algebra, set[Formula]()
        bodies: dict[int, Formula] = {}
        for y, formula in each.items():
            terms: dict[int | None, list[tuple[Formula, Rational]]] = defaultdict(list)
            for term, weight in formula.terms.items():
                slots = {leaf.slot for leaf in self._in(term)}
                alone = len(slots) == 1 and WHOLE not in slots
                terms[slots.pop() if alone else None].append((term, weight))
            rests.add(algebra.sum(terms[None]))
            for slot, value in enumerate(y):
                body = self._renamed(algebra.sum(terms[slot]), lambda x: x._replace(slot=ANY_SLOT))
                if bodies.setdefault(value, body) is not body or len(rests) > 1:
                    return None
        sums: Mapping[Value, Formula] = dict(sorted(bodies.items()))
        if len(set(bodies.values())) == 1:
            sums = {"": body}
        summands = [(rests.pop(), 1)]
        for where, body in sums.items():
            sign = -1 if all(n < 0 and x.operation != MAX for x, n in body.terms.items()) else 1
            index = self._leaf(Leaf(SLOTS, ANY_SLOT, where))
            if body.terms:
                summands.append((algebra.apply(SUM_OVER, index, algebra.sum([(body, sign)])), sign))
        return algebra.sum(summands)

    def for_all(self, given: ByStructure) -> Formula | None:
        """The shortest formula that is found to hold for all these formulas of the claim."""
        self.renew()
        each = {y: self.adopt(formula) for y, formula in given.items()}
        in_y = {y: self._in_y(formula, y) for y, formula in each.items()}
        found = [next(iter(in_y.values()))] if len(set(in_y.values())) == 1 else []
        if not isinstance(self.space, Multiclass):
            found += filter(None, map(self._by_slot, (each, in_y)))
        return min(filter(self._has_symbols, found), key=lambda x: len(nodes_in(x)), default=None)

    def _has_symbols(self, formula: Formula) -> bool:
        """There are none for a letter in one particular slot."""
        return not any(x.slot >= 0 and isinstance(x.value, str) for x in self._in(formula))

    def symbol(self, name: str) -> Inline:
        formulas, space = self.formulas, self.space
        if name not in self.leaves:
            return formulas.unknown(self._own[name])
        letter, slot, value = self.leaves[name]
        index: Inline
        if isinstance(value, str):
            index = value if slot == WHOLE else IN_SLOTS.get(value, "")
        elif isinstance(value, tuple):
            if isinstance(space, Multiclass):
                return formulas.part((0, value[0]), letter)
            index = formulas.structure(value)
        elif slot == ANY_SLOT:
            index = formulas.label(space.names[value])
        else:
            return formulas.part((slot, value), letter)
        if letter == SLOTS:
            return [Typeset("i: ", r"i\colon "), "y_i = ", index] if index else "i"
        if letter in (ALL, OTHERS):
            return [index, " != ", "y" if slot == WHOLE else "y_i"] if letter == OTHERS else index
        if slot != WHOLE:
            return indexed(letter, ["i,", index])
        if isinstance(value, str):
            return f"{letter}_{value}"
        return [letter, "(", index, ")"]

    def definitions(self, shown: Sequence[Formula]) -> Iterator[Inline]:
        """Of the q in these formulas."""
        used = {x.slot == WHOLE for formula in shown for x in self._in(formula) if x.letter == "q"}
        for whole in sorted(used):
            q, own, index, other = "q_z", "⟨w, z⟩", "j", "⟨w, j⟩"
            if isinstance(self.space, Multiclass):
                own, other = "w_z", "w_j"
            scores: list[Inline] = [own, other]
            name: Inline = q
            if not whole:
                name, index = indexed("q", "i,v"), "u"
                scores = [indexed("w", "i,v"), indexed("w", "i,u")]
            above, below = (typeset.power(total([(self.scales[whole], x)])) for x in scores)
            formula = Math([name, " = ", above, " / ", over("sum", index, below)])
            summed = whole and not isinstance(self.space, Multiclass)
            yield [formula, fill(", where $⟨w, z⟩$ sums $w$ over the parts of $z$") * summed]

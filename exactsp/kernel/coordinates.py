"""A setting in other unknowns: probabilities for its softmaxes, and reals for the rest.

Every point of the box that meets the facts is a point of the domain, and conversely.
"""

from collections.abc import Callable, Sequence
from functools import cache

from .atoms import ZERO
from .base import Json, Meter, fields, require
from .claim import Setting
from .forms import Form, read_form
from .formulas import expanding
from .formulas.box import Box
from .formulas.formula import (
    LOG_SUM_EXP,
    SOFTMAX,
    SUM,
    UNKNOWN,
    Algebra,
    Formula,
    bottom_up,
    replacing,
)
from .formulas.intervals import REALS, UNIT
from .formulas.lower import cover
from .formulas.reading import of_form

KEYS = ("softmaxes", "reals", "defined")
OLD, SHIFT = "w ", "shift "  # these start the names of unknowns that an equation may be solved for


class Coordinates:
    def __init__(self, setting: Setting, evidence: Json, meter: Meter) -> None:
        self.formulation = loss = setting.formulation(meter)
        self.algebra = algebra = Algebra(meter)
        quantifiers = setting.quantifiers
        self.outer = quantifiers.box_in(algebra) if quantifiers else Box(algebra, {})
        self.solved: dict[str, Formula] = {}  # old unknowns and shifts, in the remaining ones
        self.softmaxes: list[list[Formula]] = []
        self.reals: list[Formula] = []
        self.options: list[Sequence[Form]] = []  # of each softmax; they are kept to be shown
        self.forms: list[Form] = []  # likewise, of the reals
        self.facts: dict[str, Formula] = {}  # each is at least 0
        for _, atom, options in loss.constraints:
            if atom is ZERO and (left := self._affine(options[0])) is not algebra.zero:
                self._solve(left)
        for listed in fields.array(evidence["softmaxes"], "softmaxes"):
            self._add_softmax([read_form(x, "an option") for x in fields.array(listed, "options")])
        for listed in fields.array(evidence["reals"], "reals"):
            self.reals.append(algebra.unknown(f"r{len(self.reals)}"))
            self.forms.append(read_form(listed, "a real"))
            self._solve(self._affine(self.forms[-1]) - self.reals[-1])
        probabilities = [q.name for row in self.softmaxes for q in row]
        self._totals = {algebra.sum([(q, 1) for q in row]) for row in self.softmaxes}
        self._moved, self._divided = bottom_up(self._move), cache(self._divide)

        # Of two probabilities, the first is 1 less the second. Of more, the sum is a fact.
        pairs = {row[0].name: algebra.one - row[1] for row in self.softmaxes if len(row) == 2}
        self._paired = replacing(pairs)
        self.softmaxes = [list(map(self._paired, row)) for row in self.softmaxes]
        for i, row in enumerate(self.softmaxes):
            if len(row) > 2:
                excess = algebra.sum([(q, 1) for q in row]) - algebra.one
                self.facts |= {f"over {i}": excess, f"under {i}": -excess}
        self.constrained = any(term.atom is not ZERO for term in loss.constraints)
        for i, (_, atom, options) in enumerate(loss.constraints):
            for j, option in enumerate([] if atom is ZERO else options):
                self.facts[f"constraint {i}.{j}"] = -self._paired(self._affine(option))
        self.gold = {y: self.image(x) for y, x in loss.gold.items()}
        self.scores = {z: self.image(x) for z, x in loss.scores.items()}
        self.partial = list(dict.fromkeys(map(self.image, loss.partial)))
        used = (*self.gold.values(), *self.scores.values(), *self.partial, *self.facts.values())
        distinct = dict.fromkeys((*self.reals, *used))
        sides = {name: REALS for x in distinct for name in sorted(x.unknowns)}
        sides |= {name: UNIT for name in probabilities if name not in pairs}
        self.box = Box(algebra, sides | dict(self.outer.sides))
        for box, leaf in cover(self.box, self.facts, evidence["defined"]):
            fields.record(leaf, "a leaf", ())
            for formula in self.partial:
                box.enclose(formula)

    def image(self, formula: Formula) -> Formula:
        """A formula of the setting, in these unknowns."""
        return self._paired(self._moved(formula))

    def without(self, names: object) -> Callable[[Formula], Formula]:
        """Write these probabilities, one at most of each softmax, as 1 less the others."""
        listed = [fields.text(x, "a probability") for x in fields.array(names, "without")]
        values, wanted = {}, set(listed)
        self.algebra.meter.charge(sum(map(len, self.softmaxes)))
        for row in self.softmaxes:
            for q in [q for q in row if q.name and q.name in wanted][:1]:
                others = self.algebra.sum([(x, 1) for x in row if x is not q])
                values[q.name] = self.algebra.one - others
        require(len(values) == len(listed), "without takes one probability at most of a softmax")
        return replacing(values)

    def _affine(self, form: Form) -> Formula:
        renamed = {OLD + key if isinstance(key, str) else key: x for key, x in form.items()}
        return replacing(self.solved)(of_form(self.algebra, renamed))

    def _add_softmax(self, options: Sequence[Form]) -> None:
        """Each option is the log of its probability, plus one shift."""
        require(len(options) >= 2, "a softmax needs two options")
        algebra, i = self.algebra, len(self.softmaxes)
        row = [algebra.unknown(f"q{i}.{j}", positive=True) for j in range(len(options))]
        name = f"{SHIFT}{i}"
        for option, q in zip(options, row, strict=True):
            shift = self.solved.get(name) or algebra.unknown(name)
            self._solve(self._affine(option) - expanding.log(q) - shift)
        self.softmaxes.append(row)
        self.options.append(options)

    def _solve(self, zero: Formula) -> None:
        """It is linear in the old unknowns and the shifts. The former are solved for first."""
        free = [name for name in zero.unknowns if name.startswith((OLD, SHIFT))]
        require(free, "the softmaxes, reals and equations are not free and independent")
        x = self.algebra.unknown(max(free))
        value = x - zero * self.algebra.constant(zero.terms[x]) ** -1
        replaced = replacing({x.name: value})
        for name, earlier in self.solved.items():
            self.solved[name] = replaced(earlier) if x.name in earlier.unknowns else earlier
        self.algebra.meter.charge(sums=len(self.solved))
        self.solved[x.name] = value

    def _move(self, node: Formula, arguments: list[Formula]) -> Formula:
        algebra = self.algebra
        if node.name in self.outer.sides:
            return algebra.unknown(node.name)
        if node.operation == UNKNOWN:
            return self.solved.get(OLD + node.name) or algebra.unknown(OLD + node.name)
        if node.operation == LOG_SUM_EXP:
            return expanding.log(self._divided(node))
        if node.operation == SOFTMAX:
            share, total = expanding.exp(arguments[0]), self._divided(node.arguments[1])
            if any(base.operation == SUM for base in total.factors):  # as 1 / (1 + ...), it is < 1
                return expanding.each_times(self._exps(node.arguments[1]), share**-1) ** -1
            return share * total**-1
        return expanding.normal(algebra, node, arguments)

    def _exps(self, pool: Formula) -> Formula:
        return self.algebra.sum([(expanding.exp(self._moved(x)), 1) for x in pool.arguments])

    def _divide(self, pool: Formula) -> Formula:
        """The sum of the exps of its options, with what they share as a factor."""
        total = self._exps(pool)
        require(total.terms, "an option of a log-sum-exp is undefined")  # or its exps are positive
        common, rest = expanding.factored(total)
        if rest in self._totals:
            return common
        alike = set.intersection(*(set(term.factors.items()) for term in total.terms))
        shared = self.algebra.product([pair for pair in common.factors.items() if pair in alike])
        return shared * expanding.each_times(total, shared**-1)

"""A convex program as the solvers see it, and the options that no optimum lets fall behind."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from math import lcm
from typing import Any

import numpy as np

from exactsp.kernel.atoms import LOG_SUM_EXP, NON_POSITIVE, ZERO, Atom
from exactsp.kernel.base import InputError, Rational
from exactsp.kernel.forms import Form, unknowns
from exactsp.kernel.risk import Risk, Term
from exactsp.notation import write
from exactsp.prove import Unbounded, Undecided
from exactsp.prove.convex.forms import Logarithms, Vector, add, plain
from exactsp.prove.solvers.face import MAX_CELLS, Face, dense, independent_rows
from exactsp.prove.solvers.lp import Program, Unending
from exactsp.prove.work import Work

OptionPair = tuple[int, int | None]  # an option, less another of its term or less nothing
OptionGap = tuple[int | None, int | None]  # the same, either way round


def is_constraint(atom: Atom) -> bool:
    return atom in (NON_POSITIVE, ZERO)


def is_curved(atom: Atom) -> bool:
    """Whether all optima share its slopes, or at least their sum."""
    return atom is LOG_SUM_EXP or not (atom.shifts or is_constraint(atom))


class RiskModel:
    """The options of all terms are numbered in one sequence."""

    def __init__(self, program: Risk) -> None:
        self.risk = program
        self.terms, self.rest, self.scores = program
        self.piecewise = not any(is_curved(term.atom) for term in self.terms)
        self.options = [option for term in self.terms for option in term.options]
        ends = list(accumulate(len(term.options) for term in self.terms))
        self.spans = [range(start, end) for start, end in zip([0, *ends], ends, strict=False)]
        self.term_of = [k for k, span in enumerate(self.spans) for _ in span]
        self.forms = [*self.options, self.rest, *self.scores.values()]
        self.names = sorted(key for key in set().union(*self.forms) if isinstance(key, str))
        if not self.piecewise and len(self.options) * len(self.names) > MAX_CELLS:
            raise Undecided(f"options times unknowns exceed the solver's limit of {MAX_CELLS:,}")
        self._row = {name: i for i, name in enumerate(self.names)}
        self.logs, self.work = Logarithms(self.forms), Work()
        self._require_domain()
        if not self.piecewise:
            self.face, self.kept, self.d = self._face()

    def option(self, j: int | None) -> Form:
        return {} if j is None else self.options[j]

    def difference(self, pair: OptionGap) -> Form:
        return add((1, self.option(pair[0])), (-1, self.option(pair[1])))

    def point(self, dual: Sequence[Fraction]) -> Vector:
        """From the dual of a linear program whose first rows are those of the unknowns."""
        return {name: -plain(x) for name, x in zip(self.names, dual, strict=False) if x}

    def written(self, slopes: Sequence[Rational]) -> list[list[str]]:
        return [[write(slopes[j]) for j in span] for span in self.spans]

    def column(self, form: Form, factor: Rational = 1) -> dict[int, Rational]:
        return {self._row[key]: factor * x for key, x in form.items() if isinstance(key, str)}

    def floats(self, forms: Sequence[Form]) -> Any:
        """A row for each form: its coefficients, and last its constant."""
        last = len(self.names)
        rows: list[Any] = [self.column(form) | {last: self.logs.constant(form)} for form in forms]
        return dense(rows, range(last + 1), float)

    @cached_property
    def matrix(self) -> Any:
        return self.floats(self.options)

    def differences(self, pairs: Sequence[OptionPair]) -> Any:
        padded = np.vstack([self.matrix, np.zeros(len(self.names) + 1)])
        return padded[[j for j, _ in pairs]] - padded[[-1 if i is None else i for _, i in pairs]]

    def independent(self, pairs: Sequence[OptionPair]) -> list[OptionPair]:
        """The first pairs whose differences span them all."""
        rows = self.differences(pairs)[:, :-1]
        sizes = np.abs(rows).max(axis=1, initial=1e-300, keepdims=True)
        return [pairs[n] for n in independent_rows(rows / sizes)]

    def _require_domain(self) -> None:
        """By Farkas's lemma, it is empty just if some conditions add up to 1 ≤ 0."""
        conditions = [j for j, k in enumerate(self.term_of) if is_constraint(self.terms[k].atom)]
        try:
            if conditions:
                self.stationary(conditions, {}, {}, gain=True)
        except Unending:
            raise InputError(
                "the domain is empty: no scores meet all that subject_to asks"
            ) from None

    def bounding(self) -> tuple[dict[int, Fraction], Vector]:
        """Weighted slopes that are stationary. With no curved term, the best, and an optimum."""
        totals = {k: term.weight for k, term in enumerate(self.terms) if term.atom.shifts}
        found = self.stationary(range(len(self.options)), totals, self.rest, gain=self.piecewise)
        if found is None:
            raise Unbounded(
                "the risk of this loss is unbounded below, so it has no optimum; "
                "check that each gold value is among the options that normalise it"
            )
        return found[0], found[2]

    def stationary(
        self,
        allowed: Iterable[int],
        totals: Mapping[int, Rational],
        rest: Form,
        repairs: Sequence[tuple[Form, int | None]] = (),
        gain: bool = False,
    ) -> tuple[dict[int, Fraction], list[Fraction], Vector] | None:
        """Weighted slopes on the allowed options that cancel `rest`, with these sums by term.

        A repair adds a form, or adds to a sum; the least is used. With `gain` they make the most of
        the options' constants. Last comes the point that the dual gives.
        """
        rows = {k: len(self.names) + n for n, k in enumerate(totals)}
        columns, cost, meaning = [], [], []
        for j in allowed:
            k = self.term_of[j]
            for sign in (1, -1) if self.terms[k].atom.signed else (1,):
                column = self.column(self.options[j], sign)
                columns.append(column | {rows[k]: sign} if k in rows else column)
                cost.append(sign * self.logs.constant(self.options[j]) if gain else 0)
                meaning.append((j, sign))
        for n, (form, term) in enumerate(repairs):
            for sign in (1, -1):
                columns.append(self.column(form, sign) if term is None else {rows[term]: sign})
                cost.append(-1)
                meaning.append((-1 - n, sign))
        rhs = [-rest.get(name, 0) for name in self.names] + list(totals.values())
        # HiGHS needs a row and a column.
        program = Program(len(rhs) + 1, [*columns, {len(rhs): 1}], self.work)
        solution = program.maximise([*cost, 0], [*rhs, 0])
        if solution is None:
            return None
        amounts: dict[int, Fraction] = {}
        for n, x in solution.x.items():
            j, sign = meaning[n]
            amounts[j] = amounts.get(j, 0) + sign * x
        used = [amounts.pop(-1 - n, Fraction(0)) for n in range(len(repairs))]
        return amounts, used, self.point(solution.dual)

    def _face(self) -> tuple[Face, list[bool], Vector]:
        """The options that some stationary slopes use, and a direction that drops the others."""
        used, _ = self.bounding()
        terms, known, real = [], [], []
        for (_, atom, options), span in zip(self.terms, self.spans, strict=True):
            scale = lcm(*{t[x].denominator for t in options for x in unknowns(t)})
            vectors: list[Form] = [{x: int(scale * t[x]) for x in unknowns(t)} for t in options]
            level: list[Form] = [] if atom.shifts else [{}]  # the others are measured against 0
            terms.append(Term(1, atom, [*level, *vectors]))
            known += [True] * len(level) + [atom.signed or j in used for j in span]
            real += [False] * len(level) + [True] * len(span)
        face = Face(Risk(terms, {}, {}), self.names, known)
        kept = face.kept[np.array(real, dtype=bool)].tolist()
        return face, kept, {str(name): x for name, x in face.d.items() if x}

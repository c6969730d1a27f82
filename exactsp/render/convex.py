"""The optimum of a certificate in LaTeX: each term's options and slopes, and how they cancel.

The rules for smooth, piecewise-linear and convex risks are all shown as the last of these.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import log, prod
from typing import Any, NamedTuple

from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.kernel.atoms.domain import Constraint
from exactsp.kernel.base import Json, Meter, Rational
from exactsp.kernel.base.fields import rational
from exactsp.kernel.forms import ONE, Form, as_rational, linear, log_of, substitute, unknowns
from exactsp.kernel.optima import Optima
from exactsp.kernel.ray import Shares
from exactsp.kernel.risk import Term
from exactsp.kernel.rules.convex import proof
from exactsp.kernel.spaces import Structure
from exactsp.kernel.verify import Theorem
from exactsp.render import tex
from exactsp.render.formulas import SHOWN, Formulas, options_shown
from exactsp.render.plain import Summand, magnitude

ENTRIES = 2 * SHOWN  # of a point or of a gradient, or terms of a risk
SYMBOLS = 240  # in all the terms of a risk that is shown whole
SAMPLE = 3  # terms of any other
REASONS = 6  # outputs that are shown to lose
MAX_POWER = 16  # of a rational, in a number that is worked out


class Row(NamedTuple):
    """A term of the risk, at the point."""

    formula: str
    constraint: bool
    options: str  # their values; for a log-sum-exp, their exponentials if those are rational
    exponentials: bool
    slopes: str


def _normalised(shares: Shares) -> list[list[Fraction]]:
    pairs = zip(shares, map(sum, shares), strict=True)
    return [[Fraction(x, total) for x in row] for row, total in pairs]


def _exponential(number: Form) -> Fraction | None:
    logs = {int(n): x for n, x in number.items() if n != ONE}
    if number.get(ONE) or any(x.denominator > 1 or magnitude(x) > MAX_POWER for x in logs.values()):
        return None
    return prod((Fraction(n) ** int(x) for n, x in logs.items()), start=Fraction(1))


def _tuple(entries: Sequence[str], count: int) -> str:
    listed = [*entries, *[r"\ldots"] * (count > len(entries))]
    return listed[0] if count == 1 else "(" + r",\allowbreak ".join(listed) + ")"


class Optimum:
    """`exact` is false if the point is only a trial point."""

    w: Mapping[str, Form]
    d: Mapping[str, Rational]

    def __init__(self, theorem: Theorem, evidence: Json, formulas: Formulas) -> None:
        self.formulas, self.evidence = formulas, evidence
        self.outputs, parsed = theorem.claim.setting.target.outputs, theorem.parsed
        self.radius: Fraction | None = None
        if isinstance(parsed, Optima):
            self.w = {str(name): log_of(x) for name, x in parsed.ray.u.items()}
            self.d = {str(name): x for name, x in parsed.ray.d.items()}
            self.slopes, self.radius = _normalised(parsed.dual), parsed.radius
            self.exact = parsed.radius == 0
        else:
            assert isinstance(parsed, proof.Optimum)
            self.w, self.d, self.exact = parsed.path.w, parsed.path.d, "bits" not in evidence
            self.slopes = [list(map(Fraction, row)) for row in parsed.slopes]
        self.program = parsed.risk

    @property
    def atoms(self) -> set[str]:
        return {term.atom.name for term in self.program.terms}

    @cached_property
    def count(self) -> int:
        """How many terms to show: all if they can be redone by hand, and otherwise a sample."""
        terms = self.program.terms
        symbols = sum(len(option) for term in terms[:ENTRIES] for option in term.options)
        return len(terms) if len(terms) <= ENTRIES and symbols <= SYMBOLS else SAMPLE

    def _value(self, form: Form) -> Form:
        return substitute(form, self.w, Meter())

    def _rate(self, form: Form) -> Rational:
        return sum(form[name] * self.d.get(name, 0) for name in unknowns(form))

    def _real(self, number: Form) -> str:
        if (x := as_rational(number, Meter())) is not None:
            return tex.fraction(x)
        if self.exact:
            return self.formulas.affine(number)
        logs = sum(Fraction(log(int(n))) * x for n, x in number.items() if n != ONE)
        return tex.approximately(logs + number.get(ONE, 0))

    def _entries(self, letter: str, values: Iterable[tuple[str, Form]]) -> list[str]:
        listed = [(name, x) for name, x in values if any(x.values())]
        shown = [
            tex.equation(self.formulas.unknown(name, letter), self._real(x))
            for name, x in listed[:ENTRIES]
        ]
        return shown + self.formulas.more(len(listed) - ENTRIES)

    def point(self) -> list[str]:
        d: dict[str, Form] = {name: {ONE: x} for name, x in self.d.items()}
        return self._entries("w", self.w.items()) + self._entries("d", d.items())

    @property
    def whole_point(self) -> bool:
        return max(len(self.w), len(self.d)) <= ENTRIES

    def risk(self) -> str:
        """In the names of its terms."""
        terms = self.program.terms
        summands = [(term.weight, f"F_{{{k}}}") for k, term in enumerate(terms[: self.count], 1)]
        summands += [(1, more) for more in self.formulas.more(len(terms) - self.count)]
        return tex.LATEX.sum(summands + self.formulas.summands(self.program.rest))

    def _row(self, term: Term, slopes: Sequence[Fraction]) -> Row:
        count = options_shown(term.options, tex.LATEX)
        rates = [self._rate(option) for option in term.options]
        top = max(rates) if term.atom.shifts else 0
        values = {j: self._value(term.options[j]) for j in range(count) if rates[j] == top}
        powers = {j: x for j in values if (x := _exponential(values[j])) is not None}
        as_powers = self.exact and term.atom is LOG_SUM_EXP and len(powers) == len(values)
        if as_powers:
            options = [tex.fraction(powers.get(j, 0)) for j in range(count)]
        else:
            options = [self._real(values[j]) if j in values else r"-\infty" for j in range(count)]
        shown = [tex.fraction(x) for x in slopes[:count]]
        size = len(term.options)
        formula, constraint = self.formulas.term(term), isinstance(term.atom, Constraint)
        return Row(formula, constraint, _tuple(options, size), as_powers, _tuple(shown, size))

    def rows(self) -> list[Row]:
        return list(map(self._row, self.program.terms[: self.count], self.slopes))

    @property
    def whole(self) -> bool:
        """Whether the rows hold every term and option."""
        terms = self.program.terms
        fits = (options_shown(x.options, tex.LATEX) == len(x.options) for x in terms)
        return len(terms) <= self.count and all(fits)

    def gradient(self) -> list[str]:
        """For each unknown, the summands that cancel: one for each term, and the affine part."""
        columns: dict[str, list[Summand]] = {}
        for term, slopes in zip(self.program.terms, self.slopes, strict=True):
            for name in dict.fromkeys(name for x in term.options for name in unknowns(x)):
                pairs = zip(slopes, term.options, strict=True)
                shares = [(r * x[name], "") for r, x in pairs if r and x.get(name)]
                if term.weight == 1:
                    columns.setdefault(name, []).extend(shares)
                elif len(shares) == 1:
                    x = shares[0][0]
                    factor = rf"{tex.fraction(term.weight)} \cdot {tex.fraction(abs(Fraction(x)))}"
                    columns.setdefault(name, []).append((1 if x > 0 else -1, factor))
                elif shares:
                    grouped = tex.LATEX.group(tex.LATEX.sum(shares))
                    columns.setdefault(name, []).append((term.weight, grouped))
        for name in unknowns(self.program.rest):
            columns.setdefault(name, []).append((self.program.rest[name], ""))
        lines = [
            rf"\partial R / \partial {self.formulas.unknown(name)} = {tex.LATEX.sum(summands)} = 0"
            for name, summands in sorted(columns.items())
            if any(x for x, _ in summands)
        ]
        return lines[:ENTRIES] + self.formulas.more(len(lines) - ENTRIES)

    def working(self, z: Structure, product: bool) -> str:
        """The score of a leading output, or its exponential, from the entries of the point."""
        score = self.program.scores[z]
        if not self.exact or len(score) > SHOWN // 2 or len(unknowns(score)) < 2:
            return ""
        if self._rate(score) < max(map(self._rate, self.program.scores.values())):
            return ""
        values = [self._value({key: x}) for key, x in score.items()]
        if not product:
            summands = [self._real(value) for value in values]
            return " + ".join(summands).replace("+ -", "-")
        factors = [_exponential(value) for value in values]
        known = [tex.fraction(x) for x in factors if x is not None]
        return r" \cdot ".join(known) if len(known) == len(factors) else ""

    def _coefficients(self, steps: Sequence[Sequence[Any]]) -> dict[tuple[int, int], Fraction]:
        """Of the options, in the identity for a loser."""
        found: dict[tuple[int, int], Fraction] = defaultdict(Fraction)
        for k, j, *others, amount in steps:
            x = rational(amount, "a step")
            if others:  # a difference of two options
                found[k, j] += x
                found[k, others[0]] -= x
            else:  # a change of one slope
                found[k, j] -= self.program.terms[k].weight * x
        return {place: x for place, x in found.items() if x}

    def _reason(self, spelled: str, reason: Json) -> str:
        """The rivals' lead in terms of the options, and the least that it is at an optimum."""
        formulas, terms, meter = self.formulas, self.program.terms, Meter()
        times = {y: rational(x, "a multiplier") for y, x in reason["rivals"].items()}
        times[spelled] = times.get(spelled, 0) - sum(times.values(), Fraction(0))
        coefficients = self._coefficients(reason["steps"])
        parts = [(x, self.program.scores[self.outputs.parse(y)]) for y, x in times.items()]
        parts += [(-x, terms[k].options[j]) for (k, j), x in coefficients.items()]
        constant = linear(parts, meter)
        limits = [
            (x, terms[k].atom.tangent(self.slopes[k])[j]) for (k, j), x in coefficients.items()
        ]
        finite = [(x, limit) for x, limit in limits if limit is not None]
        if len(finite) < len(limits):
            bound = r"\to +\infty"
        else:
            bound = rf"\geq {self._real(linear([(1, constant), *finite], meter))}"
        lead = [(x, rf"\sigma({formulas.label(y)})") for y, x in times.items()]
        options = [(x, f"t_{{{k + 1},{j + 1}}}") for (k, j), x in coefficients.items()]
        summands = sorted(options + formulas.summands(constant), key=lambda x: x[0] < 0)
        return f"{tex.LATEX.sum(lead)} = {tex.LATEX.sum(summands)} {bound}"

    def reasons(self, outputs: Collection[str] | None = None) -> list[str]:
        """For these outputs, or for all that the certificate has one for."""
        listed = self.evidence.get("losers", {}).items()
        wanted = [(z, reason) for z, reason in listed if outputs is None or z in outputs]
        brief = [(z, x) for z, x in wanted if len(x["steps"]) + len(x["rivals"]) <= ENTRIES]
        shown = [self._reason(z, reason) for z, reason in brief[:REASONS]]
        return shown + self.formulas.more(len(wanted) - len(shown))

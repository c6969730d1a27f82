"""An optimum, or a trial point near one: the slopes of each term there, and how they cancel."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import log, prod

from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.kernel.atoms.atom import Slopes
from exactsp.kernel.atoms.domain import Constraint
from exactsp.kernel.base import Meter, Rational
from exactsp.kernel.forms import ONE, Form, as_rational, linear, log_of, substitute, unknowns
from exactsp.kernel.losses.built_in import Sparsemap
from exactsp.kernel.optima import Optima
from exactsp.kernel.rules.convex.attained import Attained
from exactsp.kernel.rules.convex.proof import Optimum
from exactsp.kernel.spaces import Structure
from exactsp.notation import decimal
from exactsp.render.document import Display, Inline, Paragraph, Passage, Typeset, fill, join
from exactsp.render.formula import SHOWN, Formulas
from exactsp.render.typeset import COMMA, Addend, group, numbered, partial, rounded, total

ENTRIES = 2 * SHOWN  # of a point or of a gradient, or terms of a risk
SYMBOLS = 240  # in all the terms of a risk that is shown whole
SAMPLE = 3  # terms of any other
MAX_POWER = 16  # of a rational, in a number that is worked out
NEARLY = Typeset(" ≈ ", r"\approx ")
AT = Typeset(" at ", r"\text{ at }\allowbreak ")
SLOPES = {
    "log-sum-exp": "The slopes of a log-sum-exp are the softmax of its arguments.",
    "max": "Any distribution on the greatest arguments of a maximum is a subgradient.",
    "squared-hinge": "The slope of $max(0, t)^2$ is $2 max(0, t)$.",
} | dict.fromkeys(
    ("<=", "=="),
    "A constraint is a term that is $0$ where it holds, and $+inf$ elsewhere. Its slope is its "
    "Lagrange multiplier, which is $0$ unless it is tight.",
)


def exponential(number: Form) -> Fraction | None:
    """If it is a rational of modest size."""
    logs = {int(n): x for n, x in number.items() if n != ONE}
    if number.get(ONE) or any(x.denominator > 1 or x * x > MAX_POWER**2 for x in logs.values()):
        return None
    return prod((Fraction(n) ** int(x) for n, x in logs.items()), start=Fraction(1))


def short(x: Rational) -> Inline:
    return rounded(x, 16)


def equation(*sides: Inline) -> Inline:
    """The sides that are not empty, each equal to the next, or nearly so if that is rounded."""
    first, *others = filter(None, sides)
    pieces = [first]
    for side in others:
        is_rounded = isinstance(side, str) and side.startswith("≈")
        pieces += [NEARLY, str(side)[1:]] if is_rounded else [" = ", side]
    return pieces


class OptimumProof:
    """The ray w + τ·d with its slopes. Unless `exact`, it is only a trial point."""

    w: Mapping[str, Form]
    d: Mapping[str, Rational]
    slopes: Sequence[Slopes]

    def __init__(self, parsed: Optima | Optimum, formulas: Formulas) -> None:
        self.parsed, self.risk, self.formulas = parsed, parsed.risk, formulas
        if isinstance(parsed, Optima):
            self.w = {str(name): log_of(x) for name, x in parsed.ray.u.items()}
            self.d = {str(name): x for name, x in parsed.ray.d.items()}
            rows = zip(parsed.dual, map(sum, parsed.dual), strict=True)
            self.slopes = [[Fraction(x, whole) for x in row] for row, whole in rows]
            self.exact = parsed.radius == 0
        else:
            self.w, self.d, self.slopes = parsed.path.w, parsed.path.d, parsed.slopes
            self.exact = isinstance(parsed, Attained)
        self.runs = any(self.d.values())

    def _value(self, form: Form) -> Form:
        return substitute(form, self.w, Meter())

    def _real(self, number: Form) -> Inline:
        if (x := as_rational(number, Meter())) is not None:
            return short(x)
        if self.exact:
            return self.formulas.affine(number)
        logs = sum(Fraction(log(int(n))) * x for n, x in number.items() if n != ONE)
        return f"≈{decimal(logs + number.get(ONE, 0))}"

    def point(self) -> list[Inline]:
        """Its entries that are not 0."""
        unknown, some = self.formulas.unknown, self.formulas.some
        w = [name for name, x in self.w.items() if any(x.values())]
        d = [name for name, x in self.d.items() if x]
        entries = some(w, lambda x: equation(unknown(x), self._real(self.w[x])), ENTRIES)
        return entries + some(d, lambda x: equation(unknown(x, "d"), short(self.d[x])), ENTRIES)

    def working(self, z: Structure, product: bool) -> Inline:
        """The score of a leading output, or its exponential, from the entries of the point."""
        score = self.parsed.leaders.get(z, {})
        if not self.exact or len(score) > SHOWN // 2 or len(unknowns(score)) < 2:
            return ""
        values = [self._value({key: x}) for key, x in score.items()]
        if not product:
            summands = [each for x in values for each in self.formulas.summands(x) if each[0]]
            return total(summands) if summands[1:] else ""
        factors = [short(x) for x in map(exponential, values) if x is not None]
        return join(factors, " · ") if len(factors) == len(values) else ""

    def passages(self) -> Iterator[Passage]:
        formulas, terms = self.formulas, self.risk.terms
        symbols = sum(len(option) for term in terms[:ENTRIES] for option in term.options)
        count = ENTRIES if len(terms) <= ENTRIES and symbols <= SYMBOLS else SAMPLE
        shown = range(min(len(terms), formulas.detail.room(count)))
        whole = len(shown) == len(terms)
        whole &= all(formulas.options_shown(x.options) == len(x.options) for x in terms[:count])
        opening = "On this distribution,"
        if isinstance(formulas.setting.loss, Sparsemap):
            opening = (
                "The optima are the $w$ whose projection onto the convex hull of the structures is "
                "the mean structure $μ$. They are also the minimisers of "
                "$max_z ⟨w - μ, z⟩ - ⟨w, μ⟩$, which we call $R$ from here on:"
            )
        yield Paragraph(fill(opening), "risk")
        summands: list[Addend] = [(terms[k].weight, numbered("F", k + 1)) for k in shown]
        summands += [(1, more) for more in formulas.more(len(terms) - len(shown))]
        risk = equation("R", total(summands + formulas.summands(self.risk.rest)))
        yield Display([risk, *map(self._term, shown)])

        heading = "optimum" if self.exact else "trial point"
        if point := self.point():
            ray = "Take $w + τ d$ as $τ -> ∞$, with" if self.runs else "Take"
            yield Paragraph(fill(ray), heading)
            yield Display(point, ",")
            cut = max(len(self.w), len(self.d)) > formulas.detail.room(ENTRIES)
            where = "wherever the certificate gives no value" if cut else "elsewhere"
            yield Paragraph(fill(f"and $0$ {where}."))
        else:
            yield Paragraph(fill("Take $w = 0$."), heading)
        if terms:
            yield from self._slopes(shown)
        if not self.exact:
            yield Paragraph(fill("With all their digits, the $r_k$ cancel in the chain rule."))
            return
        if whole and (gradient := self._gradient()):
            yield from (Paragraph("By the chain rule,"), Display(gradient))
        yield Paragraph(fill("So the gradient is $0$. As $R$ is convex, this is an optimum."))

    def _term(self, k: int) -> Inline:
        term = self.risk.terms[k]
        sign = ": " if isinstance(term.atom, Constraint) else " = "
        return [numbered("F", k + 1), sign, self.formulas.term(term)]

    def _slopes(self, shown: range) -> Iterator[Passage]:
        text = "Let $t_k$ list the affine arguments of $F_k$"
        if self.runs:
            text += ", less what they gain together along $d$, with $-inf$ for any that fall behind"
        slopes = "$r_k$ in them are" if self.exact else "in them are near the rationals"
        yield Paragraph(fill(f"{text}. Its slopes {slopes}"))
        yield Display([self._slopes_of(k) for k in shown])
        atoms = [term.atom.name for term in self.risk.terms]
        atoms += ["max" for _, atom, t in self.risk.terms if t[1:] and atom is not LOG_SUM_EXP]
        meanings = dict.fromkeys(SLOPES.get(name, "") for name in atoms)
        yield Paragraph(fill(" ".join(meanings)))

    def _slopes_of(self, k: int) -> Inline:
        _, atom, options = self.risk.terms[k]
        count = self.formulas.options_shown(options)

        def vector(entries: list[Inline]) -> Inline:
            entries += self.formulas.more(len(options) - count)
            return entries[0] if len(entries) == 1 else group(join(entries, COMMA))

        slopes = equation(numbered("r", k + 1), vector(list(map(short, self.slopes[k][:count]))))
        if not self.exact:
            return slopes
        rates = [sum(x[name] * self.d.get(name, 0) for name in unknowns(x)) for x in options]
        top = max(rates) if atom.shifts else 0
        values = {j: self._value(options[j]) for j in range(count) if rates[j] == top}
        powers = {j: x for j in values if (x := exponential(values[j]))}
        at = numbered("t", k + 1)
        if atom is LOG_SUM_EXP and len(powers) == len(values):
            at, entries = ["exp ", at], [short(powers.get(j, 0)) for j in range(count)]
        else:
            entries = [self._real(values[j]) if j in values else "-inf" for j in range(count)]
        return [slopes, AT, equation(at, vector(entries))]

    def _gradient(self) -> list[Inline]:
        """For each unknown, the summands that cancel: one for each term, and the affine part."""
        columns: dict[str, list[Addend]] = defaultdict(list)
        for (weight, _, options), slopes in zip(self.risk.terms, self.slopes, strict=True):
            shares: dict[str, list[Addend]] = defaultdict(list)
            for r, option in zip(slopes, options, strict=True):
                for name in unknowns(option) if r else ():
                    shares[name].append((r * option[name], ""))
            for name, some in shares.items():
                if weight == 1 or (len(some) == 1 and abs(some[0][0]) == 1):
                    columns[name] += [(weight * x, "") for x, _ in some]
                else:
                    columns[name].append((weight, group(total(some))))
        for name in unknowns(self.risk.rest):
            columns[name].append((self.risk.rest[name], ""))

        def line(name: str) -> Inline:
            return equation(partial("R", self.formulas.unknown(name)), total(columns[name]), "0")

        return self.formulas.some(sorted(columns), line, ENTRIES)

    def lead(self, optimum: Attained, z: Structure) -> Inline:
        """The rivals' lead over z in the arguments t, and the least that it is at an optimum."""
        formulas, (rivals, steps, kappa) = self.formulas, optimum.reasons[z]
        scale = Fraction(1) / (sum(rivals.values()) or 1)  # so the lead is that of a mean
        times = {**rivals, z: rivals.get(z, 0) - sum(rivals.values())}
        lead = total((scale * x, ["σ(", formulas.output(y), ")"]) for y, x in times.items())
        kappa = linear([(scale, kappa)], optimum.meter)
        summands, limits = formulas.summands(kappa), []
        for k, some in steps.items():
            for j, rho in some.items():
                x = -scale * self.risk.terms[k].weight * rho
                summands.append((x, numbered("t", k + 1, j + 1)))
                limits.append((x, optimum.tangents[k][j] if x else {}))
        finite = [(x, limit) for x, limit in limits if limit is not None]
        bound: Inline = " -> +inf"
        if len(finite) == len(limits):
            bound = [" >= ", self._real(linear([(1, kappa), *finite], optimum.meter))]
        return [equation(lead, total(sorted(summands, key=lambda x: x[0] < 0))), bound]

"""The two numbers: stationary slopes bound inf R from below, and a ray bounds it from above."""

from collections.abc import Sequence
from fractions import Fraction

from ...atoms.atom import Slopes
from ...base import Json, Meter, Rational, fields, require
from ...forms import (
    ONE,
    Form,
    coefficient,
    enclose,
    linear,
    log_of,
    once_each,
    read_unknowns,
    require_number,
    substitute,
)
from ...risk import Risk
from ...spaces import Structure


def read_slopes(risk: Risk, value: object, meter: Meter) -> list[Slopes]:
    slopes: list[Slopes] = []
    for term, row in zip(risk.terms, fields.array(value, "slopes", len(risk.terms)), strict=True):
        listed = fields.array(row, "a row of slopes", len(term.options))
        slopes.append([coefficient(x, "a slope") for x in listed])
        term.atom.admit(slopes[-1], meter)
    return slopes


def floor(risk: Risk, slopes: Sequence[Slopes], meter: Meter) -> Form:
    """Σ α_k (⟨r_k, t_k⟩ − F_k*(r_k)) + rest. It is at most R, and must hold no unknown."""
    summands: list[tuple[Rational, Form]] = [(1, risk.rest)]
    for (alpha, atom, options), r in zip(risk.terms, slopes, strict=True):
        summands.append((alpha, linear(list(zip(r, options, strict=True)), meter)))
        summands.append((-alpha, atom.conjugate(r, meter)))
    total = linear(summands, meter)
    require_number(total, "the slopes are not stationary")
    return total


class Path:
    """The ray w + t·d. The entries of w may hold logarithms."""

    def __init__(self, evidence: Json, meter: Meter) -> None:
        self.meter = meter
        summands: dict[str, list[tuple[Rational, Form]]] = {}
        for name, x in read_unknowns(evidence["w"], "w").items():
            summands[name] = [(x, {ONE: 1})]
        for base, column in fields.table(evidence.get("logs", {}), "logs").items():
            log = log_of(fields.positive(base, "the argument of a logarithm"))
            for name, x in read_unknowns(column, "logs").items():
                summands.setdefault(name, []).append((x, log))
        self.w = {name: linear(some, meter) for name, some in summands.items()}
        self.d = read_unknowns(evidence.get("d", {}), "d")
        self.value, self.rate = once_each(self._value), once_each(self._rate)

    def _value(self, form: Form) -> Form:
        return substitute(form, self.w, self.meter)

    def _rate(self, form: Form) -> Rational:
        """How fast the form grows with t."""
        moving = [x * self.d[name] for name, x in form.items() if name in self.d]
        return self.meter.total(moving) if moving else 0

    def kept(self, risk: Risk) -> list[dict[int, Form]]:
        """For each term the options that keep up. R must level off along the ray."""
        rows, growth = [], [self.rate(risk.rest)]
        for alpha, atom, options in risk.terms:
            rates = list(map(self.rate, options))
            self.meter.comparisons([x for x in rates if x])
            top = max(rates) if atom.shifts else 0
            level = all(x == top or (x < top and not atom.signed) for x in rates)
            require(level, f"a term {atom.name} is infinite far along d")
            growth.append(alpha * top)
            rows.append({j: options[j] for j, x in enumerate(rates) if x == top})
        require(self.meter.total(growth) == 0, "the risk does not level off along d")
        return rows

    def leaders(self, risk: Risk) -> dict[Structure, Form]:
        """The outputs whose scores grow fastest."""
        top = max(map(self.rate, risk.scores.values()))
        return {z: score for z, score in risk.scores.items() if self.rate(score) == top}

    def limit(self, risk: Risk) -> Risk:
        """Without the options and the outputs that fall behind."""
        rows = zip(risk.terms, self.kept(risk), strict=True)
        terms = [term._replace(options=list(kept.values())) for term, kept in rows]
        return Risk(terms, risk.rest, self.leaders(risk))

    def ceiling(self, risk: Risk, bits: int) -> Fraction:
        """An upper bound on the limit of R along the ray, and so on inf R."""
        meter = self.meter
        bounds = [enclose(self.value(risk.rest), bits, meter)[1]]
        for (alpha, atom, _), kept in zip(risk.terms, self.kept(risk), strict=True):
            intervals = [enclose(self.value(t), bits, meter) for t in kept.values()]
            bounds.append(alpha * atom.above(intervals, bits, meter))
        return meter.total(bounds)

"""F(t) = log Σ exp t."""

from collections.abc import Sequence
from fractions import Fraction

from ..base import Meter, Rational
from ..base.bounds import Bracket, exp_bounds
from ..facts import AT_LEAST, Fact
from ..forms import Form, enclose, linear, log_of
from .atom import Atom, Choice, Lemma, Site, Slopes, by_margin, shares


class LogSumExp(Atom):
    name = "log-sum-exp"
    shifts = True

    def conjugate(self, r: Slopes, meter: Meter) -> Form:
        """Σ r log r."""
        return linear([(x, log_of(x)) for x in r if x], meter)

    def tangent(self, r: Slopes) -> list[Form | None]:
        return [log_of(x) if x else None for x in r]

    def above(self, t: Sequence[Bracket], bits: int, meter: Meter) -> Fraction:
        top = max(high for _, high in t)
        behind = (meter.total([high, -top]) for _, high in t)
        total = meter.total([exp_bounds(x, bits, meter)[1] for x in behind])
        return top + enclose(log_of(total), bits, meter)[1]

    def rigid(self, options: int) -> bool:
        return True

    def facts(self, site: Site, meter: Meter) -> dict[str, Fact]:
        return shares(site, meter)

    def compare(self, a: Choice, b: Choice, factor: Fraction, meter: Meter) -> Lemma:
        """Within a term, the ratio of two slopes is the exp of their options' difference."""
        if a.site is not b.site:
            return by_margin(a, b, factor, AT_LEAST, meter)
        t, g = a.site.options, a.site.slopes
        premise = linear([(1, t[a.option]), (-1, t[b.option]), (-1, log_of(factor))], meter)
        conclusion = linear([(1, g[a.option]), (-factor, g[b.option])], meter)
        return Lemma([Fact(premise)], Fact(conclusion))

    def curvature(self, rates: Sequence[Rational]) -> Rational:
        """The second derivative is a variance of the rates."""
        return Fraction((max(rates) - min(rates)) ** 2, 4)

"""F(t) = exp max t."""

from collections.abc import Sequence
from fractions import Fraction

from ..base import Meter, Rational
from ..base.bounds import Bracket, exp_bounds
from ..facts import Fact
from ..forms import ONE, Form, linear, log_of, minus
from .atom import Atom, Choice, Lemma, Site, Slopes, rising


class Exp(Atom):
    name = "exp"
    unit = Site([{}], [{ONE: 1}], {})

    def conjugate(self, r: Slopes, meter: Meter) -> Form:
        """s log s − s, for s = Σ r."""
        s = sum(r)
        return linear([(s, log_of(s)), (-s, {ONE: 1})], meter) if s else {}

    def tangent(self, r: Slopes) -> list[Form | None]:
        s = sum(r)
        return [log_of(s) if s else None] * len(r)

    def above(self, t: Sequence[Bracket], bits: int, meter: Meter) -> Fraction:
        return exp_bounds(max(high for _, high in t), bits, meter)[1] if t else Fraction(0)

    def rigid(self, options: int) -> bool:
        return options == 1

    def top(self, options: Sequence[Form], unknown: Form) -> Form:
        return options[0] if len(options) == 1 else unknown

    def facts(self, site: Site, meter: Meter) -> dict[str, Fact]:
        return rising(site, meter)

    def compare(self, a: Choice, b: Choice, factor: Fraction, meter: Meter) -> Lemma:
        """The slopes of a term sum to the exp of its top."""
        gaps = a.site.gaps(b.site, 1, meter)
        conclusion = linear([(1, a.site.total(meter)), (-factor, b.site.total(meter))], meter)
        return Lemma([Fact(minus(gap, log_of(factor), meter)) for gap in gaps], Fact(conclusion))

    def curvature(self, rates: Sequence[Rational]) -> Rational | None:
        return None if any(rates) else 0

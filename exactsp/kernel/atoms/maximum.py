"""F(t) = max t."""

from collections.abc import Sequence
from fractions import Fraction

from ..base import Meter, Rational
from ..base.bounds import Bracket
from ..facts import ABOVE, Fact
from ..forms import Form
from .atom import Atom, Choice, Lemma, Site, Slopes, by_margin, shares


class Maximum(Atom):
    name = "max"
    shifts = piecewise_linear = True

    def conjugate(self, r: Slopes, meter: Meter) -> Form:
        return {}

    def tangent(self, r: Slopes) -> list[Form]:
        return [{} for _ in r]

    def above(self, t: Sequence[Bracket], bits: int, meter: Meter) -> Fraction:
        return max(high for _, high in t)

    def top(self, options: Sequence[Form], unknown: Form) -> Form:
        return unknown

    def facts(self, site: Site, meter: Meter) -> dict[str, Fact]:
        return shares(site, meter)

    def compare(self, a: Choice, b: Choice, factor: Fraction, meter: Meter) -> Lemma:
        """Strictly, since two terms on their kinks may have any slopes."""
        return by_margin(a, b, factor, ABOVE, meter)

    def curvature(self, rates: Sequence[Rational]) -> Rational | None:
        return 0 if max(rates) == min(rates) else None

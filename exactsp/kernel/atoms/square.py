"""F(t) = t², and the squared hinge F(t) = max(0, max t)²."""

from collections.abc import Sequence
from fractions import Fraction

from ..base import Meter, Rational
from ..base.bounds import Bracket
from ..facts import EQUAL, Fact
from ..forms import ONE, Form, linear
from .atom import Atom, Choice, Lemma, Site, Slopes, rising


class Quadratic(Atom):
    def conjugate(self, r: Slopes, meter: Meter) -> Form:
        """s² / 4, for s = Σ r."""
        return {ONE: Fraction(sum(r) ** 2, 4)}

    def tangent(self, r: Slopes) -> list[Form]:
        return [{ONE: Fraction(sum(r), 2)}] * len(r)

    def curvature(self, rates: Sequence[Rational]) -> Rational | None:
        """Options that move at different rates meet in a kink."""
        return 2 * rates[0] ** 2 if max(rates) == min(rates) else None


class Square(Quadratic):
    name = "square"
    signed = True

    def above(self, t: Sequence[Bracket], bits: int, meter: Meter) -> Fraction:
        ((low, high),) = t
        return max(low**2, high**2)

    def rigid(self, options: int) -> bool:
        return True

    def facts(self, site: Site, meter: Meter) -> dict[str, Fact]:
        return {"sum": Fact(linear([(1, site.slopes[0]), (-2, site.options[0])], meter), EQUAL)}


class SquaredHinge(Quadratic):
    name = "squared-hinge"
    unit = Site([{ONE: Fraction(1, 2)}], [{ONE: 1}], {ONE: Fraction(1, 2)})

    def above(self, t: Sequence[Bracket], bits: int, meter: Meter) -> Fraction:
        return max([Fraction(0), *(high for _, high in t)]) ** 2

    def top(self, options: Sequence[Form], unknown: Form) -> Form:
        """The greatest of the options and 0."""
        return unknown

    def facts(self, site: Site, meter: Meter) -> dict[str, Fact]:
        """The slopes sum to twice the top."""
        total = linear([(1, site.total(meter)), (-2, site.peak())], meter)
        return rising(site, meter) | {"top": Fact(site.peak()), "sum": Fact(total, EQUAL)}

    def compare(self, a: Choice, b: Choice, factor: Fraction, meter: Meter) -> Lemma:
        gaps = a.site.gaps(b.site, factor, meter)
        conclusion = linear([(1, a.site.total(meter)), (-factor, b.site.total(meter))], meter)
        return Lemma([Fact(gap) for gap in gaps], Fact(conclusion))

"""Constraints as atoms: F is 0 where the constraint holds, and +∞ elsewhere."""

from collections.abc import Sequence
from fractions import Fraction

from ..base import Meter, Rational, require
from ..base.bounds import Bracket
from ..facts import EQUAL, Fact
from ..forms import Form
from .atom import Atom, Site, Slopes, rising


class Constraint(Atom):
    piecewise_linear = True

    def conjugate(self, r: Slopes, meter: Meter) -> Form:
        return {}

    def tangent(self, r: Slopes) -> list[Form]:
        return [{} for _ in r]

    def above(self, t: Sequence[Bracket], bits: int, meter: Meter) -> Fraction:
        holds = all(high <= 0 and (low >= 0 or not self.signed) for low, high in t)
        require(holds, "the point breaks a constraint")
        return Fraction(0)

    def top(self, options: Sequence[Form], unknown: Form) -> Form:
        return {}

    def curvature(self, rates: Sequence[Rational]) -> Rational | None:
        return None if any(rates) else 0


class NonPositive(Constraint):
    name = "<="

    def facts(self, site: Site, meter: Meter) -> dict[str, Fact]:
        return rising(site, meter)


class Zero(Constraint):
    name = "=="
    signed = True

    def rigid(self, options: int) -> bool:
        return True

    def facts(self, site: Site, meter: Meter) -> dict[str, Fact]:
        return {"level": Fact(site.options[0], EQUAL)}

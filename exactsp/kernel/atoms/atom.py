"""An atom: a convex function F of some options t, known through its slopes r.

Fenchel and Young's inequality, F(t) ≥ ⟨r, t⟩ − F*(r), holds for every r that is a slope of F.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from ..base import InputError, Meter, Rational, require
from ..base.bounds import Bracket
from ..facts import EQUAL, Fact
from ..forms import ONE, Form, linear, minus

Slopes = Sequence[Rational]


class Site(NamedTuple):
    """A term at a point that is not known. Its slopes, and perhaps its top, are more unknowns."""

    options: Sequence[Form]
    slopes: Sequence[Form]
    top: Form | None  # if the atom is a function of its greatest option: that option

    def total(self, meter: Meter) -> Form:
        return linear([(1, slope) for slope in self.slopes], meter)

    def peak(self) -> Form:
        if self.top is None:
            raise InputError("the term has no top")
        return self.top

    def gaps(self, other: "Site", factor: Rational, meter: Meter) -> list[Form]:
        """How far its top is above a multiple of each option of the other."""
        return [linear([(1, self.peak()), (-factor, t)], meter) for t in other.options]


class Choice(NamedTuple):
    site: Site
    option: int


class Lemma(NamedTuple):
    premises: Sequence[Fact]  # inequalities
    conclusion: Fact
    kind: str = "compare"
    subject: object = None  # the option that is behind, or the output that is tied


class Atom:
    """Unless `signed`, F rises with each option, and ignores one that falls to −∞ behind the rest.

    Unless it `shifts`, F grows faster than any line, so no optimum lets an option rise for ever.
    """

    name: str
    shifts = False  # F(t + c) = F(t) + c, so its slopes sum to 1
    signed = False  # it has one option, and its slope may be negative
    piecewise_linear = False  # on its domain, F is its top
    unit: Site | None = None  # a term of constant options, whose slopes sum to 1

    def admit(self, r: Slopes, meter: Meter) -> None:
        require(self.signed or min(r) >= 0, f"a slope of {self.name} is negative")
        meter.additions(r)  # atoms add their slopes
        require(not self.shifts or sum(r) == 1, f"the slopes of {self.name} do not sum to 1")

    def conjugate(self, r: Slopes, meter: Meter) -> Form:
        """F*(r), for slopes that it admits: a sum over the slopes, or a function of their sum."""
        raise NotImplementedError

    def tangent(self, r: Slopes) -> Sequence[Form | None]:
        """The T such that F has the slopes r at t just if t ≤ T, and t = T wherever r is not 0.

        None is −∞. If F `shifts`, t may be shifted; if it is `signed`, equality holds everywhere.
        """
        raise NotImplementedError

    def above(self, t: Sequence[Bracket], bits: int, meter: Meter) -> Fraction:
        """An upper bound on F over these intervals. Options at −∞ are left out."""
        raise NotImplementedError

    def rigid(self, options: int) -> bool:
        """Whether it is strictly convex in the options, up to a shift if it `shifts`."""
        return False

    def top(self, options: Sequence[Form], unknown: Form) -> Form | None:
        """The `top` of a site. An option that is below it must have the slope 0."""
        return None

    def facts(self, site: Site, meter: Meter) -> dict[str, Fact]:
        """What is true of a site at every point of the domain."""
        return {}

    def compare(self, a: Choice, b: Choice, factor: Fraction, meter: Meter) -> Lemma:
        """When one slope is at least a multiple of another."""
        raise InputError(f"the slopes of {self.name} cannot be compared")

    def curvature(self, rates: Sequence[Rational]) -> Rational | None:
        """A bound on the second derivative of F(t − s · rates) for s ≥ 0, if one is known."""
        return None


def rising(site: Site, meter: Meter) -> dict[str, Fact]:
    """No slope is negative, and no option is above the top."""
    facts = {f"slope {j}": Fact(slope) for j, slope in enumerate(site.slopes)}
    gaps = [] if site.top is None else site.gaps(site, 1, meter)
    return facts | {f"top {j}": Fact(gap) for j, gap in enumerate(gaps)}


def shares(site: Site, meter: Meter) -> dict[str, Fact]:
    """The facts of an atom that shifts."""
    return rising(site, meter) | {"sum": Fact(minus(site.total(meter), {ONE: 1}, meter), EQUAL)}


def by_margin(a: Choice, b: Choice, factor: Fraction, relation: str, meter: Meter) -> Lemma:
    """Of two options, the slope of one rises with its margin over the other."""
    require(factor == 1, "margins are compared without a factor")
    margins = []
    for site, j in (a, b):
        require(len(site.options) == 2, "only terms of two options have margins")
        margins.append(minus(site.options[j], site.options[1 - j], meter))
    premise = Fact(minus(margins[0], margins[1], meter), relation)
    conclusion = minus(a.site.slopes[a.option], b.site.slopes[b.option], meter)
    return Lemma([premise], Fact(conclusion))

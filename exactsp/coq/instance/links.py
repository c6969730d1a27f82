"""Scores that read probabilities, and the intervals that `Links.v` finds for those."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from exactsp.coq.duality import Point, lower, upper
from exactsp.coq.numbers import exp_above, exp_below
from exactsp.kernel.atoms.atom import Slopes
from exactsp.kernel.base import Meter, Rational
from exactsp.kernel.forms import ONE, Form, Key, minus, substitute, unknowns
from exactsp.kernel.link import Link, probability_name
from exactsp.kernel.risk import Risk
from exactsp.kernel.spaces import Structure
from exactsp.prove.convex.forms import rate


class Near(NamedTuple):
    """Within `room` of the floor, each probability is within `radius` of its slope."""

    radius: Fraction
    room: Fraction
    first: Structure  # it is then ahead of the losers


def near(
    link: Link, risk: Risk, slopes: Sequence[Slopes], losers: Iterable[Structure], meter: Meter
) -> Near | None:
    places = link.places(risk.terms, meter)
    centre: dict[Key, Rational] = {ONE: 1}
    for name, (k, j) in places.items():
        options = risk.terms[k].options
        centre[name] = slopes[k][options.index(options[j])]  # Coq takes the first of its copies
    first = max(link.scores, key=lambda z: rate(link.scores[z], centre))
    radius = Fraction(1)
    for z in losers:
        lead = minus(link.scores[first], link.scores[z], meter)
        if (margin := rate(lead, centre)) <= 0:
            return None
        spread = meter.total([abs(Fraction(lead[name])) for name in unknowns(lead)])
        while radius * spread >= margin:
            radius /= 2
    weight = min(risk.terms[k].weight for k, _ in places.values())
    return Near(radius, weight * radius**2 / 4, first)


def _intervals(link: Link, bits: int, point: Point, meter: Meter) -> Mapping[Key, list[Rational]]:
    ends: dict[Key, list[Rational]] = {ONE: [1, 1]}
    for i, options in enumerate(link.softmaxes):
        values = [substitute(option, point, meter) for option in options]
        for j, value in enumerate(values):
            gaps = [minus(other, value, meter) for other in values]
            least = sum(exp_below(bits, lower(bits, gap)) for gap in gaps)
            most = sum(exp_above(bits, upper(bits, gap)) for gap in gaps)
            ends[probability_name(i, j)] = [Fraction(1, most), Fraction(1, least)]
    return ends


def predicted(link: Link, bits: int, point: Point, meter: Meter) -> list[Structure]:
    """The outputs that are seen to be first at the point."""
    ends = _intervals(link, bits, point, meter)

    def leads(score: Form, other: Form) -> bool:
        return sum(x * ends[name][x < 0] for name, x in minus(score, other, meter).items()) >= 0

    scores = link.scores.values()
    return [z for z, score in link.scores.items() if all(leads(score, other) for other in scores)]

"""The two numbers as Coq computes them: a floor from slopes, and a ceiling from a point."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import ceil

from exactsp.coq.convex import Convex
from exactsp.coq.duality import Point, ceiling, is_nonnegative, lower
from exactsp.coq.instance import links
from exactsp.coq.numbers import round_down
from exactsp.kernel.atoms.atom import Slopes
from exactsp.kernel.base import Rational
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.forms import ONE, Form, enclose, minus, sign, substitute
from exactsp.kernel.rules.convex.duality import Path, floor
from exactsp.kernel.spaces import Structure
from exactsp.prove.convex.forms import Logarithms, add, solve

UNIT: Form = {ONE: 1}


class Instance:
    """The risk as the statement has it. `terms` has the number in `convex` of each of its terms."""

    def __init__(self, convex: Convex, p: Distribution) -> None:
        self.convex, self.p, self.meter = convex, p, convex.posed.meter
        self.setting, expansion = convex.posed.setting, convex.expansion
        self.risk = expansion.risk(p, self.meter)
        self.terms = [*expansion.used(p), *range(len(expansion.terms), len(convex.terms))]
        self.weights = {k: x.weight for k, x in zip(self.terms, self.risk.terms, strict=True)}
        self.outputs, bayes = self.setting.target.outputs, self.setting.target.bayes(p, self.meter)
        self.regrets = {z: Fraction(bayes.excess(z), bayes.scale) for z in self.outputs.structures}
        self.bayes = [z for z, regret in self.regrets.items() if not regret]
        if convex.link:  # the solver is asked only for the optimum
            self.risk = self.risk._replace(scores={z: {} for z in self.bayes})
        self.conditions: list[Form] = [  # each is at least 0 on the domain
            add((side, option))
            for term in expansion.constraints
            for option in term.options
            for side in ((1, -1) if term.atom.signed else (-1,))
        ]


class TwoNumbers:
    """From stationary slopes, and a ray along which the risk levels off."""

    def __init__(self, instance: Instance, slopes: Sequence[Slopes], path: Path) -> None:
        self.instance, self.meter, self.slopes, self.path = instance, instance.meter, slopes, path
        self.floor = floor(instance.risk, slopes, self.meter)

    def excess(self, bits: int, point: Point) -> Fraction:
        """A bound on how far the risk at the point is above its infimum."""
        instance = self.instance
        gold = instance.weights, instance.risk.rest
        return ceiling(bits, instance.convex, gold, point) - lower(bits, self.floor)

    def _in_domain(self, bits: int, point: Point) -> bool:
        numbers = (substitute(form, point, self.meter) for form in self.instance.conditions)
        return all(is_nonnegative(bits, number, self.meter) for number in numbers)

    def predicted(self, bits: int, point: Point) -> list[Structure]:
        """The outputs that are seen to be first at the point."""
        if link := self.instance.convex.link:
            return links.predicted(link, bits, point, self.meter)
        scores, meter = self.instance.risk.scores, self.meter
        values = {z: substitute(score, point, meter) for z, score in scores.items()}
        return [
            z
            for z, value in values.items()
            if all(is_nonnegative(bits, minus(value, x, meter), meter) for x in values.values())
        ]

    def points(self, bits: int) -> Iterator[Point]:
        """Points of the domain far along the ray: a short one, and then one that is on it."""
        path, conditions = self.path, self.instance.conditions
        length = self._length(bits)
        exact = {
            name: add((1, path.w.get(name, {})), (length * path.d.get(name, 0), UNIT))
            for name in self.instance.convex.numbers
        }
        near = {name: round_down(bits, self._near(bits, x)) for name, x in exact.items()}
        tight = [x for x in conditions if not sign(substitute(x, exact, self.meter), self.meter)]
        short = solve(list(map(Logarithms(tight).reduced, tight)), near)
        for point in (short, exact):
            if point is not None and self._in_domain(bits, point):
                yield point

    def _near(self, bits: int, number: Form) -> Fraction:
        return enclose(number, bits + 16, self.meter)[1]

    def _leads(self) -> Iterator[Form]:
        """How far each score or option is behind one that keeps up, or else behind 0."""
        terms, _, scores = self.instance.risk
        rows = [(atom.shifts, options) for _, atom, options in terms]
        for shifts, options in [*rows, (True, list(scores.values()))]:
            first = max(options, key=self.path.rate) if shifts else {}
            yield from (minus(first, option, self.meter) for option in options)

    def _length(self, bits: int) -> Rational:
        """Until each lead that rises is above `bits`, where an exp of minus it counts no more."""
        path = self.path
        rising = (form for form in self._leads() if path.rate(form) > 0)
        lengths = ((bits - self._near(0, path.value(x))) / path.rate(x) for x in rising)
        return max([0, *map(ceil, lengths)])

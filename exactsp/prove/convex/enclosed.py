"""Evidence by two numbers, from a trial point and slopes that are close to the optimum's."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from math import ceil

from exactsp.kernel.atoms.square import Quadratic
from exactsp.kernel.base import Json, Rational, bit_size, limits
from exactsp.kernel.forms import Form
from exactsp.kernel.spaces import Structure
from exactsp.prove.convex.forms import Vector, add, moved, rate
from exactsp.prove.convex.model import is_curved
from exactsp.prove.convex.optima import Contest, Lead
from exactsp.prove.convex.race import Race
from exactsp.prove.convex.search import EvidenceSearch, Leads, numbers
from exactsp.prove.symmetry import joining_along

FOR_TIE, FOR_PREDICTION = 50_000, 10_000  # the effort on symmetries


class TrialSearch(EvidenceSearch):
    def attempts(self) -> Iterator[Json]:
        race, losers = Race(self.optima, self._ranked(self.bayes)), Leads()
        for z in self._others():
            lead = race.run(z)
            if lead.size > self.optima.noise:
                losers[z] = lead
            elif lead.size < -self.optima.noise:
                # A direction that the optima never leave may show one that is bad.
                for direction in (self.model.d, self._outrun(lead.d, lead.flat)):
                    if self.bayes.keys().isdisjoint(self._possible(direction, self._beaten)):
                        yield from self._along(direction, self._beaten)
                        return
        yield from self._along(self.model.d, losers)

    def _outrun(self, d: Vector, other: Vector) -> Vector:
        """The other direction, with so much of d that whatever d leaves behind stays behind."""
        leader = self.model.scores[self._possible(d, {})[0]]
        forms: list[Form] = [add((1, score), (-1, leader)) for score in self.model.scores.values()]
        forms += [self.model.difference(pair) for pair in self.optima.below]
        lengths = [rate(t, other) // -rate(t, d) + 1 for t in forms if rate(t, d) < 0]
        return moved(other, max([1, *lengths]), d)

    def _possible(self, d: Vector, losers: Leads) -> list[Structure]:
        """The outputs that lead along d, and are not beaten."""
        rates = {z: rate(score, d) for z, score in self.model.scores.items()}
        top = max(rates.values())
        return [z for z, x in rates.items() if x == top and z not in losers]

    def _beat(self, rivals: Iterable[Structure], outputs: Collection[Structure]) -> Leads:
        """Those of the outputs that no optimum predicts."""
        if self.first.issuperset(outputs):
            return {}
        race = Race(self.optima, self._ranked(rivals))
        leads = {z: race.run(z) for z in self._ranked(outputs) if z not in self.first}
        return {z: lead for z, lead in leads.items() if lead.size > self.optima.noise}

    @cached_property
    def _beaten(self) -> Leads:
        """The members of the Bayes set that no optimum predicts."""
        return self._beat(self.model.scores, self.bayes)

    def _along(self, d: Vector, losers: Leads) -> Iterator[Json]:
        """Evidence that also fixes the prediction, if it can; then evidence for the verdict."""
        possible = self._possible(d, losers)
        more = losers | self._beat(possible, possible)
        first = self._possible(d, more)
        mixed = len({z in self.bayes for z in first}) > 1
        effort = FOR_TIE if mixed else FOR_PREDICTION
        symmetries = joining_along(self.model.risk, numbers(d), first, effort)
        if symmetries:
            yield self._two_numbers(d, more | self._escorted(first)) | symmetries
        elif len(first) > 1:  # another direction may leave fewer
            lead = Race(self.optima, first[1:]).run(first[0])
            further = self._outrun(d, self._outrun(lead.d, lead.flat))
            if len(self._possible(further, more)) < len(first):
                yield from self._along(further, more)
        if len(more) > len(losers):
            yield self._two_numbers(d, more)
        yield self._two_numbers(d, losers)

    def _escorted(self, orbit: Sequence[Structure]) -> Leads:
        """Why every optimum scores these outputs as it does a member of the Bayes set."""
        optima, model = self.optima, self.model
        escorts = [y for y in orbit if y in self.bayes]
        if not escorts:
            return {}
        terms = {pair: model.terms[model.term_of[pair[0]]] for pair in optima.equal}
        pairs = [pair for pair, term in terms.items() if term.atom.rigid(len(term.options))]
        rigid = [(pair, 0) for j, i in model.independent(pairs) for pair in ((j, i), (i, j))]
        contest = Contest(optima, escorts[:1], rigid, far=True)
        return {z: contest.lead(z) for z in orbit if z not in self.bayes}

    def _two_numbers(self, d: Vector, losers: Leads) -> Json:
        bits = min(2 * bit_size([self.optima.noise]) + 64, limits.MAX_PRECISION)
        return self._written(d, losers) | {"w": numbers(self.optima.point), "bits": bits}

    def _divisor(self, lead: Lead, changes: dict[int, Rational]) -> int:
        """Steps of size s gain about s · lead − s² · curvature / 2, which must be near its most."""
        curvature: Rational = 0
        least = 2 * super()._divisor(lead, changes)
        for j, change in changes.items():
            weight, atom, _ = self.model.terms[self.model.term_of[j]]
            if isinstance(atom, Quadratic):
                curvature += Fraction(change**2, weight)
            elif j in self.optima.dropped:  # this one gains s · log(1 / s)
                least = max(least, ceil(self.optima.noise**-2))
            elif is_curved(atom):
                curvature += Fraction(change**2, weight * (self.optima.slopes[j] or 1))
        least = max(least, curvature // lead.size if lead.size else 0)
        return int(10 ** (least.bit_length() * 3 // 10 + 1))

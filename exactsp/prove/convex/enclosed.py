"""Evidence by two numbers, from a trial point and slopes that are close to the optimum's."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property

from exactsp.kernel.base import Json
from exactsp.kernel.spaces import Structure
from exactsp.prove.convex.forms import Vector, add, moved, rate
from exactsp.prove.convex.optima import Bound, Contest, Race
from exactsp.prove.convex.search import Losers, Search, numbers
from exactsp.prove.convex.slopes import difference
from exactsp.prove.convex.symmetry import joining

BITS = 128
FOR_TIE, FOR_PREDICTION = 50_000, 10_000  # the effort on symmetries
NOISE = Fraction(1, 10**11)  # at a trial point, a lead below this may be a tie
# A step must gain more than the two numbers differ by, and lose less to the curvature.
STEPS = [Fraction(1, 10**digits) for digits in (18, 24, 12)]


class Enclosed(Search):
    def attempts(self) -> Iterator[Json]:
        losers: Losers = {}
        for z in self._others():
            lead, d = self.race.run(z)
            if lead.size > NOISE:
                losers[z] = lead
                continue
            # A direction that the optima never leave may show one that is bad.
            for direction in (self.model.d, self._outrun(d, lead.direction or {})):
                if not any(y in self.bayes for y in self._possible(direction, self._beaten)):
                    yield from self._along(direction, self._beaten)
                    return
        yield from self._along(self.model.d, losers)

    def _outrun(self, d: Vector, flat: Vector) -> Vector:
        """`flat`, with enough of d that the options at −∞ still fall."""
        falling = [b.form for b in self.optima.bounds if b.constant is None]
        length = max([rate(form, flat) // -rate(form, d) + 1 for form in falling], default=0)
        return moved(flat, max(length, 1), d)

    def _possible(self, d: Vector, losers: Losers) -> list[Structure]:
        """The outputs that lead along d, and are not beaten."""
        rates = {z: rate(score, d) for z, score in self.model.scores.items()}
        top = max(rates.values())
        return [z for z, x in rates.items() if x == top and z not in losers]

    def _beat(self, rivals: Sequence[Structure], outputs: Sequence[Structure]) -> Losers:
        race = Race(self.optima, rivals)
        leads = {z: race.run(z)[0] for z in outputs}
        return {z: lead for z, lead in leads.items() if lead.size > NOISE}

    @cached_property
    def _beaten(self) -> Losers:
        """The members of the Bayes set that no optimum predicts."""
        return self._beat(self.outputs.structures, self.bayes)

    def _along(self, d: Vector, losers: Losers) -> Iterator[Json]:
        """Evidence that also fixes the prediction, if it can; then evidence for the verdict."""
        possible = self._possible(d, losers)
        more = losers | self._beat(possible, possible) if len(possible) > 1 else losers
        first = self._possible(d, more)
        mixed = len({z in self.bayes for z in first}) > 1
        symmetries = joining(self.model, self.outputs, first, FOR_TIE if mixed else FOR_PREDICTION)
        if symmetries:
            escorted = more | self._escorted(first)
            yield from (x | {"symmetries": symmetries} for x in self._two_numbers(d, escorted))
        elif len(more) > len(losers):
            yield from self._two_numbers(d, more)
        yield from self._two_numbers(d, losers)

    def _escorted(self, orbit: Sequence[Structure]) -> Losers:
        """Why every optimum scores these outputs as it does a member of the Bayes set."""
        optima, model = self.optima, self.model
        escorts = [y for y in orbit if y in self.bayes]
        if not escorts:
            return {}
        terms = {pair: model.terms[model.term_of[pair[0]]] for pair in optima.equal}
        pairs = [pair for pair, term in terms.items() if term.atom.rigid(len(term.options))]
        rigid = [
            Bound(pair, sign, add((sign, difference(model, pair))), Fraction(0))
            for pair in model.independent(pairs)
            for sign in (1, -1)
        ]
        contest = Contest(optima, escorts[:1], rigid, far=True)
        return {z: contest.lead(z) for z in orbit if z not in self.bayes}

    def _two_numbers(self, d: Vector, losers: Losers) -> Iterator[Json]:
        for size in STEPS if losers else STEPS[:1]:
            point = {"w": numbers(self.optima.trial or {}), "bits": BITS}
            yield self._written(d, losers, size) | point

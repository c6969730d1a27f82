"""Evidence at an optimum whose slopes are rational."""

from contextlib import suppress
from fractions import Fraction
from itertools import chain

from exactsp.kernel.base import Json
from exactsp.kernel.forms import ONE, Form
from exactsp.notation import write
from exactsp.prove import Undecided
from exactsp.prove.convex.forms import Vector, add, rate, solve
from exactsp.prove.convex.race import Race
from exactsp.prove.convex.search import EvidenceSearch, Leads, numbers

PLACES = (0, 1, 2, 4, 12)  # decimal


class ExactSearch(EvidenceSearch):
    def evidence(self, *, verdict_only: bool) -> Json | None:
        """The worst optimum, with why none is worse or else why every optimum fails."""
        point, d, losers = self._worst()
        if losers is None and not verdict_only and self.first.isdisjoint(self.bayes):
            with suppress(Undecided):  # the verdict stands without these
                losers = self._all_beaten()
        start = self._with_logs(point, d)
        return None if start is None else self._written(d, losers or {}) | start

    def _worst(self) -> tuple[Vector, Vector, Leads | None]:
        """A point and a direction, with reasons unless they predict no member of the Bayes set."""
        point, d, losers = self.optima.point, self.optima.d, Leads()
        if self.first.isdisjoint(self.bayes):
            return point, d, None
        race = Race(self.optima, self._ranked(self.bayes))
        tie = bool(self.first - self.bayes.keys())
        for z in self._others():
            losers[z] = lead = race.run(z, level=tie)
            if lead.size < 0:
                return lead.point, lead.d, None
            if lead.size == 0 and not tie:
                point, d, tie = lead.point, lead.d, True
        return point, d, losers

    def _all_beaten(self) -> Leads:
        """Why no optimum predicts a member of the Bayes set, if that is so."""
        race, losers = Race(self.optima, self._ranked(self.model.scores)), Leads()
        for y in self._ranked(self.bayes):
            losers[y] = race.run(y)
            if losers[y].size <= 0:
                return {}
        return losers

    def _with_logs(self, point: Vector, d: Vector) -> Json | None:
        """The point, with true logarithms in place of the rationals that stood in for them."""
        optima, logs, scores = self.optima, self.optima.logs, self.model.scores
        if not logs.near:
            return {"w": numbers(point)}
        gaps = [*map(optima.gap, [*optima.spanning, *optima.finite])]
        best = max(scores.values(), key=lambda score: (rate(score, d), logs.value(score, point)))
        speed = rate(best, d)
        gaps += [add((1, x), (-1, best)) for x in scores.values() if rate(x, d) == speed]
        tight, slack, constants = list[Form](), list[Form](), logs.near | {ONE: 1}
        for gap in gaps:
            (slack if logs.value(gap, point) else tight).append(logs.reduced(gap))
        # Unknowns that are left open are 0, or as short as keeps the optimum and its prediction.
        roundings = ({name: round(Fraction(x), n) for name, x in point.items()} for n in PLACES)
        for near in chain([{}], roundings, [point]):
            if (values := solve(tight, near)) is None:
                return None
            w = {name: rate(value, constants) for name, value in values.items()}
            if all(rate(gap, w) + rate(gap, constants) < 0 for gap in slack):
                by_log = {
                    n: numbers({name: value.get(n, 0) for name, value in values.items()})
                    for n in sorted(constants)
                }
                return {"w": by_log.pop(ONE), "logs": {write(n): x for n, x in by_log.items() if x}}
        return None

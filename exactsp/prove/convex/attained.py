"""Evidence at an optimum whose slopes are rational."""

from fractions import Fraction

from exactsp.kernel.base import Json
from exactsp.kernel.forms import ONE, Form
from exactsp.notation import write
from exactsp.prove.convex.forms import Vector, add, rate, solve
from exactsp.prove.convex.search import Losers, Search, numbers


class Attained(Search):
    def evidence(self) -> Json | None:
        """The worst optimum, and for a verdict other than `inconsistent` why none is worse."""
        losers: Losers = {}
        lead, d = self.race.near.lead(self.bayes[0]), self.model.d if self.race.far else {}
        for z in self._others():
            losers[z], direction = self.race.run(z)
            if losers[z].size <= 0:
                lead, d = losers[z], direction
            if losers[z].size < 0:
                losers = {}
                break
        point = self._with_logs(lead.point, d)
        return None if point is None else self._written(d, losers, None) | point

    def _with_logs(self, point: Vector, d: Vector) -> Json | None:
        """The point, with true logarithms in place of the rationals that stood in for them."""
        logs, scores = self.optima.logs, self.model.scores
        if not logs.near:
            return {"w": numbers(point)}
        tight: list[Form] = [b.form for b in self.optima.finite if not logs.value(b.form, point)]
        places = {z: (rate(score, d), logs.value(score, point)) for z, score in scores.items()}
        best = max(places.values())
        first = [scores[z] for z, place in places.items() if place == best]
        tight += [add((1, score), (-1, first[0])) for score in first[1:]]
        short = {name: Fraction(x).limit_denominator(10**12) for name, x in point.items()}
        values = solve([logs.reduced(form) for form in tight], short)
        if values is None:
            return None
        columns = {
            n: numbers({name: value.get(n, 0) for name, value in values.items()})
            for n in (ONE, *sorted(logs.near))
        }
        return {"w": columns.pop(ONE), "logs": {write(n): x for n, x in columns.items() if x}}

"""What both kinds of evidence share: the order of the outputs, and how reasons are written."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache

from exactsp import progress
from exactsp.kernel.base import Json, Rational
from exactsp.kernel.spaces import Space, Structure
from exactsp.notation import write
from exactsp.prove.convex.forms import Vector
from exactsp.prove.convex.optima import Lead, OptimalSet
from exactsp.prove.solvers.algebra import primitive

Leads = dict[Structure, Lead]  # over each loser


class EvidenceSearch:
    def __init__(self, optima: OptimalSet, outputs: Space, bayes: Iterable[Structure]) -> None:
        self.optima, self.model, self.outputs = optima, optima.model, outputs
        self.bayes = dict.fromkeys(bayes)  # an ordered set
        speed, top = max(optima.places.values())
        bar = speed, top - optima.noise * optima.units
        self.first = {z for z, place in optima.places.items() if place >= bar}  # at the one optimum

    def _ranked(self, outputs: Iterable[Structure]) -> list[Structure]:
        """High scorers may expose a bad optimum. Near neighbours have reasons that carry far."""
        places, scores = self.optima.places, self.model.scores
        best = scores[max(self.bayes, key=places.__getitem__)].keys()
        ranks = {z: (places[z], len(best & scores[z].keys())) for z in outputs}
        return sorted(ranks, key=ranks.__getitem__, reverse=True)

    def _others(self) -> Iterator[Structure]:
        """The outputs outside the Bayes set."""
        others = self._ranked(z for z in self.model.scores if z not in self.bayes)
        for done, z in enumerate(others):
            progress.report("ruling out outputs", done, len(others))
            yield z

    def _written(self, d: Vector, losers: Leads) -> Json:
        return {
            "rule": "convex",
            "slopes": self.model.written(self.optima.slopes),
            "d": numbers(dict(zip(d, primitive(d.values()), strict=True))),
            "losers": {self.outputs.spell(z): self._reason(losers[z]) for z in sorted(losers)},
        }

    def _reason(self, lead: Lead) -> Json:
        model, changes = self.model, dict[int, Rational]()
        for (up, down), amount in lead.steps:
            for j, change in ((up, amount), (down, -amount)):
                if j is not None:
                    changes[j] = changes.get(j, 0) + change
        changes = {j: changes[j] for j in sorted(changes) if changes[j]}
        divisor, steps = self._divisor(lead, changes), []
        for j, change in changes.items():
            k = model.term_of[j]
            weight = model.terms[k].weight
            size = _quotient(change * weight.denominator, divisor * weight.numerator)
            steps.append([k, j - model.spans[k].start, size])
        rivals = {self.outputs.spell(y): _quotient(x, divisor) for y, x in lead.rivals.items()}
        return {"rivals": dict(sorted(rivals.items())), "steps": steps}

    def _divisor(self, lead: Lead, changes: dict[int, Rational]) -> int:
        """It scales a reason down, so far that no slope becomes negative."""
        least = 1
        for j, change in changes.items():
            if change < 0 and not self.model.terms[self.model.term_of[j]].atom.signed:
                room = self.optima.room(j)
                least = max(least, -(change * room.denominator // room.numerator))
        return least


@lru_cache(maxsize=256)  # the reasons of a large space repeat a few numbers
def _quotient(x: Rational, divisor: int) -> str:
    return write(Fraction(x, divisor))


def numbers(point: Vector) -> dict[str, str]:
    return {name: write(x) for name, x in sorted(point.items()) if x}

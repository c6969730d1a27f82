"""What both kinds of evidence share: the race against the Bayes set, and how it is written."""

from collections.abc import Iterator
from fractions import Fraction

from exactsp import progress
from exactsp.kernel.base import Json
from exactsp.kernel.spaces import Space, Structure
from exactsp.notation import write
from exactsp.prove.convex.forms import Vector
from exactsp.prove.convex.optima import Lead, Optima, Race
from exactsp.prove.solvers.algebra import primitive

Losers = dict[Structure, Lead]


class Search:
    def __init__(self, optima: Optima, outputs: Space, bayes: list[Structure]) -> None:
        self.optima, self.model, self.outputs, self.bayes = optima, optima.model, outputs, bayes
        self.race = Race(optima, bayes)

    def _others(self) -> Iterator[Structure]:
        """The outputs outside the Bayes set."""
        bayes = set(self.bayes)
        for done, z in enumerate(self.outputs.structures):
            progress.report("ruling out outputs", done, len(self.outputs.structures))
            if z not in bayes:
                yield z

    def _written(self, d: Vector, losers: Losers, size: Fraction | None) -> Json:
        slopes = self.optima.slopes
        return {
            "rule": "convex",
            "slopes": [[write(slopes[j]) for j in span] for span in self.model.spans],
            "d": numbers(dict(zip(d, primitive(d.values()), strict=True))),
            "losers": {self.outputs.spell(z): self._reason(x, size) for z, x in losers.items()},
        }

    def _reason(self, lead: Lead, size: Fraction | None) -> Json:
        """The steps, scaled down to `size` and until they leave no slope negative."""
        model, slopes = self.model, self.optima.slopes
        changes: dict[int, Fraction] = {}
        for bound, amount in lead.steps:
            for j, sign in zip(bound.pair, (bound.sign, -bound.sign), strict=True):
                if j is not None:
                    weight = model.terms[model.term_of[j]].weight
                    changes[j] = changes.get(j, 0) + sign * amount / weight
        scale = size or Fraction(1)
        for j, change in changes.items():
            while not model.terms[model.term_of[j]].atom.signed and slopes[j] + scale * change < 0:
                scale /= 10
        return {
            "rivals": {self.outputs.spell(y): write(scale * x) for y, x in lead.rivals.items()},
            "steps": [
                [k := model.term_of[j], j - model.spans[k].start, write(scale * change)]
                for j, change in sorted(changes.items())
                if change
            ],
        }


def numbers(point: Vector) -> dict[str, str]:
    return {name: write(x) for name, x in sorted(point.items()) if x}

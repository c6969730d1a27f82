"""A loss written out in atoms for each structure, with its scores and its constraints."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..base import Meter, Rational
from ..distribution import Distribution
from ..forms import Form, linear
from ..risk import Risk, Term
from ..spaces import Structure

Gold = tuple[Mapping[int, Rational], Form]  # the weights of some terms, and the rest


class Expansion(NamedTuple):
    terms: Sequence[Term]
    constraints: Sequence[Term]
    gold: Mapping[Structure, Gold]  # the loss for each structure
    scores: Mapping[Structure, Form]
    # The loss is the least value over these unknowns. No score holds them, and it has one
    # derivative in them for all structures.
    inner: Sequence[str] = ()

    def used(self, p: Distribution) -> list[int]:
        """The numbers of the terms that occur in the risk, in its order."""
        return sorted({k for y in p.counts for k in self.gold[y][0]})

    def risk(self, p: Distribution, meter: Meter) -> Risk:
        weights, denominator = p.mean([self.gold[y][0] for y in p.counts], meter)
        used = self.used(p)
        alphas = meter.quotients([weights[k] for k in used], denominator)
        terms = [self.terms[k]._replace(weight=x) for k, x in zip(used, alphas, strict=True)]
        rest = linear([(p[y], self.gold[y][1]) for y in p.counts], meter)
        return Risk([*terms, *self.constraints], rest, self.scores)

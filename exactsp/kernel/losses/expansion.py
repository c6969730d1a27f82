"""A loss written out in atoms, with the scores of its outputs and its constraints.

    R(w) = Σ_k α_k F_k(options of term k) + rest,   α_k > 0.

An unknown is just a name. Only the default scores give a meaning to those that name parts.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from ..atoms import Atom
from ..base import Meter, Rational
from ..distribution import Distribution
from ..forms import ONE, Form, Key, linear
from ..risk import Risk
from ..spaces import Part, Space, Structure


class Term(NamedTuple):
    weight: Rational
    atom: Atom
    options: Sequence[Form]


class Program(NamedTuple):
    """A risk to minimise. Its last terms are the constraints."""

    terms: Sequence[Term]
    rest: Form
    scores: Mapping[Structure, Form]  # of each output


Gold = tuple[Mapping[int, Rational], Form]  # the weights of some terms, and the rest


class Expansion(NamedTuple):
    terms: Sequence[Term]
    constraints: Sequence[Term]
    gold: Mapping[Structure, Gold]  # the loss for each structure
    scores: Mapping[Structure, Form]
    # The loss is the least value over these unknowns. No score holds them, and it has one
    # derivative in them for all structures.
    inner: Sequence[str] = ()

    def program(self, p: Distribution, meter: Meter) -> Program:
        weights, denominator = p.mean([self.gold[y][0] for y in p.counts], meter)
        used = sorted(weights)
        alphas = meter.quotients([weights[k] for k in used], denominator)
        terms = [self.terms[k]._replace(weight=x) for k, x in zip(used, alphas, strict=True)]
        rest = linear([(p[y], self.gold[y][1]) for y in p.counts], meter)
        return Program([*terms, *self.constraints], rest, self.scores)


def default_scores(space: Space) -> dict[Structure, Form]:
    """⟨w, y⟩."""
    names = cache(space.part_name)  # so that the scores share their strings
    return {y: {names(part): 1 for part in enumerate(y)} for y in space.structures}


def from_risks(space: Space, atom: Atom, risks: Mapping[Structure, Risk]) -> Expansion:
    """From the risk at each point mass. Terms that are written alike become one."""

    def form(vector: Sequence[tuple[Part, Rational]], constant: Rational) -> Form:
        entries: dict[Key, Rational] = {space.part_name(part): x for part, x in vector}
        return entries | {ONE: constant}

    numbers: dict[object, int] = {}
    terms: list[Term] = []
    gold: dict[Structure, Gold] = {}
    for y, risk in risks.items():
        weights: dict[int, Rational] = {}
        for weight, vectors, offsets in risk.terms:
            options = tuple(zip(vectors, offsets or [0] * len(vectors), strict=True))
            k = numbers.setdefault(options, len(terms))
            if k == len(terms):
                terms.append(Term(1, atom, [form(*option) for option in options]))
            weights[k] = weights.get(k, 0) + weight
        gold[y] = weights, form([(part, -x) for part, x in risk.linear.items()], risk.constant)
    return Expansion(terms, [], gold, default_scores(space))

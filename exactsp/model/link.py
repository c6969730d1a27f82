"""Scores that are affine in softmaxes, as the link of a convex loss."""

from collections.abc import Mapping
from typing import NamedTuple

from exactsp.kernel.formulas.formula import LOG, SOFTMAX, UNKNOWN, Formula
from exactsp.kernel.link import probability_name
from exactsp.model.general import Builder
from exactsp.model.graph import FREE, LOG_OF, Sum


class Linked(NamedTuple):
    softmaxes: list[list[Sum]]
    scores: dict[str, Sum]  # each probability is a free unknown


def linked(build: Builder, graphs: Mapping[str, Sum]) -> Linked | None:
    """None if some score is another function of the unknowns."""
    pools: dict[Formula, int] = {}
    scores = {}
    for z, graph in graphs.items():
        terms = dict(build(graph).terms)
        constant, shares = terms.pop(build.algebra.one, 0), []
        for term, n in terms.items():
            if term.operation != SOFTMAX:
                return None
            option, pool = term.arguments
            name = probability_name(
                pools.setdefault(pool, len(pools)), pool.arguments.index(option)
            )
            shares.append(((FREE, name), n))
        scores[z] = Sum(tuple(sorted(shares)), constant)
    options = [option for pool in pools for option in pool.arguments]
    if build.partial or not all(_is_plain(term) for x in options for term in x.terms):
        return None
    return Linked([[_affine(build, x) for x in pool.arguments] for pool in pools], scores)


def _is_plain(term: Formula) -> bool:
    """Whether it is 1, an unknown or the logarithm of an integer."""
    if term.operation == LOG:
        number = term.arguments[0].number
        return number is not None and number.denominator == 1 and number > 1
    return term.operation == UNKNOWN or term is term.algebra.one


def _affine(build: Builder, x: Formula) -> Sum:
    terms = dict(x.terms)
    constant, scores = terms.pop(build.algebra.one, 0), []
    for term, n in terms.items():
        is_log = term.operation == LOG
        scores.append(
            ((LOG_OF, term.arguments[0].number) if is_log else build.symbols[term.name], n)
        )
    return Sum(tuple(sorted(scores)), constant)

"""Guesses at the x_j: what they range over, and which of the user's scores each stands for."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from exactsp.kernel.base import InputError, Rational
from exactsp.kernel.forms import Form
from exactsp.kernel.formulas import formula as nodes
from exactsp.kernel.formulas.formula import Formula
from exactsp.kernel.losses.general import Formulation
from exactsp.kernel.quantifiers import Quantifiers
from exactsp.kernel.rules.exchange.rule import Contest
from exactsp.kernel.rules.exchange.signs import (
    FREE,
    PAIRS,
    SIGMOIDS,
    SOFTMAX,
    SUM_ZERO,
    Arrangement,
)
from exactsp.prove.coordinates import Chart, chart, form_of

MAX_TEMPERATURES = 3
Logits = list[list[Formula]]  # for each contest and each j, an affine formula


class Layout(NamedTuple):
    over: Arrangement
    chart: Chart
    factor: Rational  # on the logits, inside a softmax or a sigmoid


def rivals(loss: Formulation, contest: Contest, others: Sequence[Contest]) -> list[Formula]:
    """The scores of outputs that differ in this contest alone, in the order of its j."""
    rest = [other for other in others if other is not contest]
    found = {
        contest.picks[z]: score
        for z, score in loss.scores.items()
        if not any(other.picks[z] for other in rest)
    }
    return [found[j] for j in range(contest.size)]


def layouts(
    loss: Formulation, contests: Sequence[Contest], quantifiers: Quantifiers | None
) -> Iterator[Layout]:
    """Those in which the scores are free. The ones that the loss is written in come first."""
    logits = [_logits(rivals(loss, each, contests), len(contests) > 1) for each in contests]
    if not all(logits):
        return
    everything = nodes.nodes_in(loss.algebra.apply(nodes.MAX, *loss.gold.values()))
    pools = [x.arguments for x in everything if x.operation == nodes.LOG_SUM_EXP]
    sigmoids = any(len(x) == 2 and loss.algebra.one not in (x[1] - x[0]).terms for x in pools)
    written_in = {
        SOFTMAX: any(len(pool) == contests[0].size for pool in pools),
        SIGMOIDS: sigmoids and not any(map(_is_exp_of_a_score, everything)),
        SUM_ZERO: bool(loss.constraints),
    }
    order = [over for over, written in written_in.items() if written]
    order += [over for over in (FREE, PAIRS, SUM_ZERO, SOFTMAX, SIGMOIDS) if over not in order]
    for over in order:
        unit = logits[0][1] - logits[0][0] if over is SOFTMAX else logits[0][1]
        for factor in _factors(everything, unit, logits) if over in (SOFTMAX, SIGMOIDS) else [1]:
            with suppress(InputError):
                yield Layout(over, _chart(loss, over, logits, factor, quantifiers), factor)


def _is_exp_of_a_score(node: Formula) -> bool:
    """A power whose exponent is a parameter is an exp too, of a log."""
    return node.operation == nodes.EXP and all(
        x.operation != nodes.LOG for x in nodes.nodes_in(node)
    )


def _logits(scores: list[Formula], by_slot: bool) -> list[Formula]:
    """The affine formula that each score is a function of, or nothing."""
    algebra, terms = scores[0].algebra, [score.terms for score in scores]
    if by_slot:
        alike = [(t, n) for t, n in terms[0].items() if all(x.get(t) == n for x in terms)]
        scores = [score - algebra.sum(alike) for score in scores]
    if all(form_of(score) is not None for score in scores):
        return scores
    # Under the minimum-risk decoder, each score is minus the sum of the other probabilities.
    every = dict.fromkeys(term for score in scores for term in score.terms)
    least = algebra.sum((t, min(score.terms.get(t, 0) for score in scores)) for t in every)
    found = [_inside(score - least) for score in scores]
    return [] if None in found else [x for x in found if x]


def _inside(formula: Formula) -> Formula | None:
    if form_of(formula) is not None:
        return formula
    if formula.operation == nodes.SOFTMAX:
        return formula.arguments[0]
    inner = {_inside(x) for x in formula.arguments if x.unknowns}
    return inner.pop() if len(inner) == 1 else None


def _factors(everything: list[Formula], unit: Formula, logits: Logits) -> Sequence[Rational]:
    """How many times the loss takes the unit, inside its exps."""
    scores = set().union(*(x.unknowns for row in logits for x in row))

    def size(formula: Formula) -> Rational:
        return max((max(n, -n) for x, n in formula.terms.items() if x.name in scores), default=0)

    found = []
    for node in everything if size(unit) else ():
        if node.operation == nodes.LOG_SUM_EXP:
            found.append(size(node.arguments[-1] - node.arguments[0]))
        elif node.operation == nodes.EXP:
            found.append(size(node.arguments[0]))
    factors = dict.fromkeys(Fraction(x, size(unit)) for x in found if x)
    return list(factors)[:MAX_TEMPERATURES] or [Fraction(1)]


def _chart(
    loss: Formulation,
    over: Arrangement,
    logits: Logits,
    factor: Rational,
    quantifiers: Quantifiers | None,
) -> Chart:
    algebra = loss.algebra

    def form(logit: Formula) -> Form:
        return form_of(algebra.sum([(logit, factor)])) or {}

    if over is SOFTMAX:
        return chart(loss, [list(map(form, row)) for row in logits], [], quantifiers)
    if over is SIGMOIDS:
        return chart(loss, [[{}, form(x)] for row in logits for x in row], [], quantifiers)
    if over is FREE:
        return chart(loss, [], [form(x) for row in logits for x in row], quantifiers)
    centred = []
    for row in logits:
        mean = algebra.sum((x, Fraction(1, len(row))) for x in row)
        centred += [form(x - mean) for x in row[1:]]
    return chart(loss, [], centred, quantifiers)

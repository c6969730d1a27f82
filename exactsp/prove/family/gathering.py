"""At one size, a guess at what the gold class and a rival add to the loss. Nothing relies on it."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from exactsp.kernel.base import InputError, Rational, require
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.derivative import derivative
from exactsp.kernel.formulas.expanding import each_times, multiplied_out
from exactsp.kernel.formulas.formula import (
    EXP,
    LOG,
    LOG_SUM_EXP,
    PRODUCT,
    SUM,
    Formula,
    bottom_up,
    nodes_in,
    replacing,
)
from exactsp.kernel.formulas.intervals import UNIT, ZERO
from exactsp.kernel.losses.family import SIDES
from exactsp.kernel.quantifiers import COST, X
from exactsp.prove.family.samples import Sample


class Gathered(NamedTuple):
    """Under the target `any`, `rival` is what each output adds, and `gold` is 0."""

    scale: Formula
    gold: Formula
    rival: Formula
    lead: Formula  # gold less rival
    noise: Formula


def arrangements(sample: Sample) -> list[str]:
    """What the x_j may range over. Those in which exchange has the better chance come first."""
    nodes = nodes_in(sample.loss.gold[max(sample.loss.gold)])
    operations = {node.operation for node in nodes if node.unknowns}
    pooled = ["softmax"] if operations & {LOG_SUM_EXP, EXP} else []
    if sample.loss.constraints:
        return ["sum-zero", *pooled, "pairs"]
    if not sample.unknowns[0][0].name:
        return [*pooled, "sum-zero", "pairs"]
    sigmoids = ["sigmoids"] if LOG_SUM_EXP in operations else []
    free = ["reals", *sigmoids] if EXP in operations else [*sigmoids, "reals"]
    return [*pooled, *free, "pairs", "sum-zero"]


def gather(sample: Sample, over: str) -> Gathered:
    """From the last structure. The first value of the first slot stands for all rivals."""
    truth, row = max(sample.loss.gold), sample.unknowns[0]
    if over == "sum-zero" and not row[0].name:
        return _halved(gather(sample, "pairs"), sample)
    loss, old = sample.loss.gold[truth], sample.loss.algebra
    scale = _scale(loss, sample) if over in ("softmax", "sigmoids") else old.one
    if over == "sum-zero":
        loss = _centred(loss, row)
    if over == "pairs" and row[0].name:
        loss = replacing({u.name: -u for u in row} | {row[-1].name: old.zero})(loss)
    free = sample._replace(loss=sample.loss._replace(constraints=()))
    chart = free.charted(loss, over, scale)
    algebra = chart.algebra
    if over == "softmax":
        xs = chart.softmaxes[0]
    elif over == "sigmoids":
        xs = [pair[1] for pair in chart.softmaxes[: len(row)]]
    else:
        xs = list(map(chart.image, row))
    costs = [chart.image(x) for x in sample.costs.get(truth, {}).values()]
    outer = chart.outer.sides.keys()
    ours = {x.name for x in (*xs, *costs)}
    # With one logit, that is the gold value's lead.
    first = xs[-1] if over == "pairs" and not row[0].name else xs[0]
    firsts = {first.name, *(cost.name for cost in costs[:1])}

    gold, rival = list[tuple[Formula, Rational]](), list[tuple[Formula, Rational]]()
    for term, weight in _spread(chart.gold[()], outer):
        read = term.unknowns - outer
        if not read:
            shares = len(xs) if costs else sample.space.slots
            (rival if costs else gold).append((term, Fraction(weight, shares)))
        elif read <= firsts:
            rival.append((term, weight))
        elif read <= ours and not costs and (len(read) > 1 or xs[-1].name in read):
            gold.append((term, weight))

    x, rest = algebra.unknown(X), algebra.unknown("the rest")
    box = chart.outer.within({X: SIDES[over], COST: UNIT})
    # A term in several probabilities may read only x and their sum, which is 1 − x.
    alike = algebra.sum([(rest, Fraction(1, max(len(xs) - 1, 1)))])
    f = replacing({q.name: alike for q in xs if q.name} | {xs[-1].name: x})(algebra.sum(gold))
    f = _tidied(replacing({rest.name: algebra.one - x})(f), box)
    values = {cost.name: algebra.unknown(COST) for cost in costs[:1]} | {first.name or X: x}
    g = _tidied(replacing(values)(algebra.sum(rival)), box)
    return Gathered(scale, f, g, f - g, _rate(sample))


def _halved(pair: Gathered, sample: Sample) -> Gathered:
    """One logit is twice either x_j, and each takes half of the loss. It must be unbounded."""
    algebra, whole = pair.rival.algebra, pair.gold + pair.rival
    outer = sample.quantifiers.box_in(algebra) if sample.quantifiers else Box(algebra, {})
    require(outer.within({X: SIDES["reals"]}).enclose(whole).high.infinite, "it is bounded")
    x, half = algebra.unknown(X), algebra.constant(Fraction(1, 2))
    f, g = (half * replacing({X: lead})(whole) for lead in (x + x, -x - x))
    return pair._replace(gold=f, rival=g, lead=f - g)


def _scale(loss: Formula, sample: Sample) -> Formula:
    """The weight of a score in the first exp or log-sum-exp that is affine in it."""
    names = {u.name for u in sample.unknowns[0]}
    nodes = [node for node in nodes_in(loss) if node.operation in (LOG_SUM_EXP, EXP)]
    nodes.sort(key=lambda node: (node.operation == EXP, node.depth))
    for option in (x for node in nodes for x in node.arguments if x.unknowns & names):
        if all(node.operation != LOG_SUM_EXP for node in nodes_in(option)):
            rate = derivative(option, min(option.unknowns & names))
            if rate.terms and rate.unknowns.isdisjoint(names):
                return -rate if max(rate.terms.values()) < 0 else rate
    return loss.algebra.one


def _centred(loss: Formula, row: Sequence[Formula]) -> Formula:
    """Where the scores sum to 0: each sum, less as much of that as it holds."""
    algebra, names = loss.algebra, {u.name for u in row}

    def rule(node: Formula, arguments: list[Formula]) -> Formula:
        node = algebra.like(node, arguments)
        if node.operation != SUM or len(row) < 3:
            return node
        factors = [term * u**-1 for term in node.terms for u in term.factors if u.name in names]
        for factor in [x for x in dict.fromkeys(factors) if x.unknowns.isdisjoint(names)]:
            terms = [factor * u for u in row]
            ((commonest, _),) = Counter(node.terms.get(x, 0) for x in terms).most_common(1)
            node = algebra.sum([(node, 1), *((x, -commonest) for x in terms)])
        return node

    return bottom_up(rule)(loss)


def _spread(formula: Formula, fixed: Set[str]) -> Iterator[tuple[Formula, Rational]]:
    """Its terms, where a constant factor has gone to each term of a sum over classes."""
    for term, weight in formula.terms.items():
        varying = [(base, n) for base, n in term.factors.items() if not base.unknowns <= fixed]
        match varying:
            case [(base, 1)] if base.operation == SUM and len(base.unknowns - fixed) > 1:
                inner = _spread(each_times(base, term * base**-1), fixed)
                yield from ((x, weight * n) for x, n in inner)
            case _:
                yield term, weight


def _tidied(formula: Formula, box: Box) -> Formula:
    """As a person writes it: with exps in one piece again, and −(1 − ε) for ε − 1."""
    algebra = formula.algebra

    def is_plain_exp(base: Formula) -> bool:
        return base.operation == EXP and all(x.operation != LOG for x in nodes_in(base))

    def is_negative(base: Formula) -> bool:
        with suppress(InputError):
            return base.operation == SUM and box.enclose(base).high <= ZERO
        return False

    def rule(node: Formula, arguments: list[Formula]) -> Formula:
        if node.operation != PRODUCT:
            return algebra.like(node, arguments)
        factors = list(zip(arguments, node.factors.values(), strict=True))
        powers = [(base.arguments[0], n) for base, n in factors if is_plain_exp(base)]
        kept: list[tuple[Formula, Rational]] = []
        kept += [(algebra.apply(EXP, algebra.sum(powers)), 1)] if powers else []
        for base, n in factors:
            if is_negative(base) and n.denominator == 1:
                kept += [(-base, n), (-algebra.one, n)]
            elif not is_plain_exp(base):
                kept.append((base, n))
        return algebra.product(kept)

    return bottom_up(rule)(formula)


def _rate(sample: Sample) -> Formula:
    """The probability that the first slot is seen wrong."""
    algebra, truth = sample.loss.algebra, max(sample.loss.gold)
    wrong = [x for seen, x in sample.noise.get(truth, {}).items() if seen[0] != truth[0]]
    return multiplied_out(algebra.sum((x, 1) for x in wrong))

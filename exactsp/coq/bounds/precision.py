"""How many bits Coq needs, to see each sign that the kernel saw."""

from collections.abc import Iterator

from exactsp.coq import NotCovered
from exactsp.coq.convex import Convex
from exactsp.coq.duality import ceiling, lower
from exactsp.kernel.forms import ONE, Form, linear, minus, sign
from exactsp.kernel.rules.convex.duality import Path, floor
from exactsp.kernel.rules.descent.bounds import lightened
from exactsp.kernel.rules.descent.cases import BITS, Cases

PRECISIONS = (96, 192, 384)


def _moves(cases: Cases) -> list[Path]:
    anchors = cases.exps.anchors.values() if cases.exps else ()
    return [*anchors, *(leaf.trial for leaf in cases.leaves if leaf.trial)]


def _numbers(cases: Cases) -> Iterator[Form]:
    """None is negative."""
    problem, meter = cases.problem, cases.problem.meter
    for leaf in cases.leaves:
        for lemma, reasons in leaf.lemmas.values():
            for premise, reason in zip(lemma.premises, reasons, strict=True):
                used = [(-x, leaf.case.about_w[name].form) for name, x in reason.items()]
                yield linear([(1, premise.form), *used], meter)
    limits = [minus({}, t, meter) for term in problem.expansion.constraints for t in term.options]
    for point in (cases.point, *_moves(cases)):
        yield from map(point.value, limits)
    if exps := cases.exps:
        for z, anchor in exps.anchors.items():
            yield from (anchor.value(problem.lead(z, rival)) for rival in problem.scores)
            for y, risk in problem.risks.items():
                least = floor(lightened(risk, exps.share), exps.floors[y], meter)
                yield minus(
                    least, {ONE: anchor.ceiling(risk, BITS) - exps.share * exps.most}, meter
                )


def bits_for(convex: Convex, cases: Cases) -> int:
    problem = cases.problem
    positive = [number for number in _numbers(cases) if sign(number, problem.meter)]
    ceilings = [
        (problem.expansion.gold[y], point.w, point.ceiling(risk, BITS))
        for point in _moves(cases)
        for y, risk in problem.risks.items()
    ]
    for bits in PRECISIONS:
        tight = all(ceiling(bits, convex, gold, w) <= most for gold, w, most in ceilings)
        if tight and all(lower(bits, number) > 0 for number in positive):
            return bits
    raise NotCovered(f"a sign needs more than {PRECISIONS[-1]} bits, the limit of Coq export")

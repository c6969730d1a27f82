"""How many bits Coq needs, to see each sign that the kernel saw."""

from collections.abc import Iterator

from exactsp.coq import NotCovered
from exactsp.coq.convex import Convex
from exactsp.coq.duality import ceiling, lower
from exactsp.kernel.forms import ONE, Form, linear, minus, sign
from exactsp.kernel.rules.convex.duality import floor
from exactsp.kernel.rules.descent.bounds import lightened
from exactsp.kernel.rules.descent.cases import BITS, Cases

PRECISIONS = (16, 32, 96, 256)


def _numbers(bits: int, convex: Convex, cases: Cases) -> Iterator[Form]:
    """None may be negative."""
    problem, meter, exps = cases.problem, cases.problem.meter, cases.exps
    golds, points = problem.expansion.gold, [cases.point]
    for leaf in cases.leaves:
        for lemma, reasons in leaf.lemmas.values():
            for premise, reason in zip(lemma.premises, reasons, strict=True):
                used = [(-x, leaf.case.about_w[name].form) for name, x in reason.items()]
                yield linear([(1, premise.form), *used], meter)
        if trial := leaf.trial:  # the identity holds the kernel's ceiling
            points.append(trial)
            for y, risk in problem.risks.items():
                yield {ONE: trial.ceiling(risk, BITS) - ceiling(bits, convex, golds[y], trial.w)}
    if exps:
        for z, anchor in exps.anchors.items():
            points.append(anchor)
            yield from (anchor.value(problem.lead(z, rival)) for rival in problem.scores)
            for y, risk in problem.risks.items():
                least = floor(lightened(risk, exps.share), exps.floors[y], meter)
                needed = ceiling(bits, convex, golds[y], anchor.w) - exps.share * exps.most
                yield minus(least, {ONE: needed}, meter)
    limits = [minus({}, t, meter) for term in problem.expansion.constraints for t in term.options]
    for point in points:
        yield from map(point.value, limits)


def bits_for(convex: Convex, cases: Cases) -> int:
    meter = cases.problem.meter
    for bits in PRECISIONS:
        if all(lower(bits, x) > 0 or not sign(x, meter) for x in _numbers(bits, convex, cases)):
            return bits
    raise NotCovered(f"a sign needs more than {PRECISIONS[-1]} bits, the limit of Coq export")

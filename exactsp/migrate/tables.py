"""Tables: the losses of the forms `log-sum-exp` and `max`, whose unknowns are all parts."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction

from exactsp.kernel.atoms import LOG_SUM_EXP, MAXIMUM
from exactsp.kernel.base import Json, Meter, Rational, at_most, fields, limits, require
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.forms import frozen, linear
from exactsp.kernel.losses.convex import FORM, HIGHEST_SCORE, PREDICTS, ConvexLoss
from exactsp.kernel.losses.expansion import Expansion
from exactsp.kernel.spaces import Space
from exactsp.notation import write

FORMS = (LOG_SUM_EXP.name, MAXIMUM.name)


def convex_loss(space: Space, value: object) -> Json:
    """The same loss in the form `convex`. What only that form gives a meaning to is refused."""
    table = fields.record(value, "the loss", ("name", "form", "predicts", "terms", "gold"))
    atom, predicts = table["form"], fields.choice(table["predicts"], "predicts", PREDICTS)
    smooth = atom == LOG_SUM_EXP.name
    require(smooth or predicts == HIGHEST_SCORE, "only a log-sum-exp loss may predict least-loss")
    rows = [fields.array(row, "a term") for row in fields.array(table["terms"], "terms")]
    at_most(sum(map(len, rows)), limits.MAX_OPTIONS, "options in the loss")
    for row in rows:
        for listed in row:
            option = fields.record(listed, "an option", ["scores"], [] if smooth else ["offset"])
            scores = space.vector(option["scores"], "scores", fields.integer)
            largest = max(map(abs, scores.values()), default=0)
            at_most(largest, limits.MAX_COEFFICIENT, "times a score")
    for listed in fields.table(table["gold"], "gold").values():
        entry = fields.record(listed, "the loss for a structure", ("terms", "linear", "constant"))
        space.vector(entry["linear"], "linear", fields.rational)
    return table | {"form": FORM, "terms": [{"atom": atom, "options": row} for row in rows]}


def descent_numbers(loss: ConvexLoss) -> dict[int, int]:
    """A descent numbered the terms as Y first uses them, and took equal ones for one."""
    distinct: dict[object, int] = {}
    numbers = {}
    for weights, _ in loss.whole.gold.values():
        for k in sorted(weights):
            if k not in numbers:
                options = tuple(map(frozen, loss.whole.terms[k].options))
                numbers[k] = distinct.setdefault(options, len(distinct))
    return numbers


def renumbered(space: Space, loss: ConvexLoss, numbers: Mapping[int, int], meter: Meter) -> Json:
    """The same loss, with its terms listed by those numbers."""
    terms = {n: loss.source["terms"][k] for k, n in numbers.items()}
    gold = {}
    for y, (weights, _) in loss.whole.gold.items():
        equal: dict[int, list[Rational]] = defaultdict(list)
        for k, weight in weights.items():
            equal[numbers[k]].append(weight)
        pairs = [[n, write(meter.total(some))] for n, some in equal.items()]
        gold[space.spell(y)] = loss.source["gold"][space.spell(y)] | {"terms": pairs}
    return loss.source | {"terms": list(terms.values()), "gold": gold}


def merged(
    evidence: Json, loss: Expansion, p: Distribution, numbers: Mapping[int, int], meter: Meter
) -> Json:
    """Evidence for `convex`, once the loss is renumbered. Equal terms get their mean slopes."""
    used, terms = [numbers[k] for k in loss.used(p)], loss.risk(p, meter).terms
    place = {n: position for position, n in enumerate(sorted(set(used)))}
    totals = linear([(term.weight, {n: 1}) for n, term in zip(used, terms, strict=True)], meter)

    def means(entries: Iterable[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
        found: dict[tuple[int, int], list[Fraction]] = defaultdict(list)
        for k, j, x in entries:
            share = Fraction(terms[k].weight, totals[used[k]])
            meter.additions([share, slope := fields.rational(x, "a slope")])
            found[place[used[k]], j].append(share * slope)
        return [(k, j, write(meter.total(some))) for (k, j), some in found.items()]

    slopes: list[list[str]] = [[] for _ in place]
    rows = enumerate(evidence["slopes"])
    for k, _, x in means((k, j, x) for k, row in rows for j, x in enumerate(row)):
        slopes[k].append(x)
    losers = {
        z: reason | {"steps": list(map(list, means(reason["steps"])))}
        for z, reason in evidence["losers"].items()
    }
    return evidence | {"slopes": slopes, "losers": losers}

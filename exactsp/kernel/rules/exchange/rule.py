"""The loss is Σ_j (a_tj · f(x_j) + b_tj · g(x_j)), where b follows the cost, and a + b is level."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from math import prod
from typing import NamedTuple

from ...base import Json, Meter, Rational, at_most, fields, limits, quote, require
from ...claim import Claim, Setting
from ...coordinates import KEYS, Coordinates
from ...formulas.box import Box
from ...formulas.expanding import expanded, vanishes
from ...formulas.formula import MAX, Formula, nodes_in, replacing
from ...formulas.intervals import ZERO, End, Interval
from ...formulas.lower import least
from ...quantifiers import X, read_defined
from ...spaces import Structure
from ...targets import CostFormulas
from ..rule import Proved, Rule
from .signs import ARRANGEMENTS, PAIRS, SIGMOIDS, SOFTMAX, SUM_ZERO, Arrangement, Signs, Totals

FUNCTIONS = ("f", "g", "link")


class Contest(NamedTuple):
    """A choice of the greatest x_j: among all outputs, or among the values of one slot."""

    size: int
    picks: dict[Structure, int]  # the j of each output
    costs: Mapping[Structure, Sequence[Rational | Formula]]  # of each j, for each truth


class Weights(NamedTuple):
    """b_tj = scale · cost(t, j) + offset, and a_tj = mass − b_tj."""

    scale: Formula
    rows: dict[Structure, tuple[Formula, Formula]]  # the mass and the offset of each truth


class Exchanged(NamedTuple):
    coordinates: Coordinates
    signs: Signs
    contests: list[Contest]
    xs: list[list[Formula]]  # for each contest, and likewise `weights`
    weights: list[Weights]
    rests: dict[Structure, Formula]
    totals: list[Totals]  # none, unless each rest is a constant
    slots: Formula


class Exchange(Rule):
    name, kind, quantifies = "exchange", "all", True
    keys = (*KEYS, *FUNCTIONS, "over", "signs", "by-slot", "weights", "rests", "without")

    def admit(self, setting: Setting) -> None:
        require(not setting.sizes, "it takes one size")
        require(setting.has_formulas, "it needs a formula for the loss, and one for each score")

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        setting, truths = claim.setting, claim.setting.space.structures
        chart = Coordinates(setting, evidence, meter)
        require(not chart.constrained, "it needs a domain without inequalities")
        contests = contests_of(setting, evidence["by-slot"], meter)
        sizes, algebra = [each.size for each in contests], chart.algebra
        over = ARRANGEMENTS[fields.choice(evidence["over"], "over", ARRANGEMENTS)]
        f, g, link = (over.box(chart.outer).read(evidence[key]) for key in FUNCTIONS)
        signs = Signs(over, f, g, link, evidence["signs"], chart.outer, max(sizes))
        xs = arranged(chart, over, sizes)
        _require_link(chart, link, contests, xs)
        listed = fields.array(evidence["weights"], "weights", len(contests))
        weights = [_read_weights(chart.outer, value, truths) for value in listed]
        terms, rests, totals = [_terms(signs, row) for row in xs], {}, []
        by_truth = (fields.array(evidence[key], key, len(truths)) for key in ("rests", "without"))
        for t, rest, without in zip(truths, *by_truth, strict=True):
            rests[t] = read_rest(chart, rest, xs if over is SOFTMAX else [])
            difference = rests[t] - chart.gold[t]
            for contest, (scale, rows), pairs in zip(contests, weights, terms, strict=True):
                form, total = _weighted(chart, contest.costs[t], pairs, scale, *rows[t])
                difference += form
                totals.append(total)
            same = vanishes(chart.without(without)(expanded(difference, chart.box)), chart.box)
            require(same, f"the loss for {quote(setting.space.spell(t))} is not of this form")
        if any(rest.unknowns - chart.outer.sides.keys() for rest in rests.values()):
            totals = []
        slots = algebra.constant(len(contests))
        parsed = Exchanged(chart, signs, contests, xs, weights, rests, totals, slots)
        return Proved("consistent", parsed=parsed)


def _weighted(
    chart: Coordinates,
    costs: Sequence[Rational | Formula],
    pairs: Sequence[tuple[Formula, Formula]],
    scale: Formula,
    mass: Formula,
    offset: Formula,
) -> tuple[Formula, Totals]:
    """Σ_j (a_j · f(x_j) + b_j · g(x_j)). Few costs are distinct."""
    algebra, alike = chart.algebra, defaultdict(list)
    for cost, pair in zip(costs, pairs, strict=True):
        alike[cost].append(pair)
    form, of_g = algebra.zero, algebra.zero
    for cost, some in alike.items():
        moved = chart.image(cost) if isinstance(cost, Formula) else algebra.constant(cost)
        b = scale * moved + offset
        signed = min(least(x, chart.outer) for x in (mass - b, b)) >= ZERO
        require(signed, "a weight of f or g may be negative")
        f, g = (algebra.sum([(x, 1) for x in column]) for column in zip(*some, strict=True))
        form += (mass - b) * f + b * g
        of_g += algebra.constant(len(some)) * b
    return form, Totals(scale, mass, algebra.constant(len(pairs)) * mass - of_g, of_g)


def contests_of(setting: Setting, by_slot: object, meter: Meter) -> list[Contest]:
    space, outputs, truths = setting.space, setting.target.outputs, setting.space.structures
    require(type(by_slot) is bool, "by-slot must be true or false")
    if not by_slot:
        picks = {z: j for j, z in enumerate(outputs.structures)}
        if isinstance(table := setting.target, CostFormulas):
            return [Contest(len(picks), picks, {t: list(table.rows[t].values()) for t in truths})]
        rows = zip(truths, setting.target.costs(truths, meter), strict=True)
        return [Contest(len(picks), picks, {t: list(row.values()) for t, row in rows})]
    values = list(space.all_values(meter))
    require(setting.target.counts_slots, "slot by slot, it needs a target that counts wrong slots")
    require(prod(map(len, values)) == len(truths), "some assignment is ill formed")
    at_most(len(truths) * sum(map(len, values)), limits.MAX_CELLS, "structures times parts")
    contests = []
    for slot, some in enumerate(values):
        costs: dict[Structure, list[Rational]] = {
            t: [int(t[slot] != value) for value in some] for t in truths
        }
        contests.append(Contest(len(some), {z: some.index(z[slot]) for z in truths}, costs))
    return contests


def arranged(chart: Coordinates, over: Arrangement, sizes: list[int]) -> list[list[Formula]]:
    """Each contest takes the next coordinates. Those of a sum-zero lack the first x."""
    unused, xs = list(chart.reals), []
    if over is SOFTMAX:
        require(list(map(len, chart.softmaxes)) == sizes, "each contest needs its own softmax")
        return chart.softmaxes
    if over is SIGMOIDS:
        unused = [row[1] for row in chart.softmaxes if len(row) == 2]
    for size in sizes:
        count = size - 1 if over in (SUM_ZERO, PAIRS) else size
        require(size >= 2 and len(unused) >= count, "a contest has too few coordinates")
        row, unused = unused[:count], unused[count:]
        xs.append(row if count == size else [chart.algebra.sum([(x, -1) for x in row]), *row])
    return xs


def _at(function: Formula) -> Callable[[Formula], Formula]:
    return lambda x: replacing({X: x})(function)


def _terms(proved: Signs, xs: Sequence[Formula]) -> list[tuple[Formula, Formula]]:
    """f and g for each j. For pairs, the first is Σ f(x_j − x_i) over the other i."""
    f, g, algebra = _at(proved.f), _at(proved.g), proved.x.algebra
    if proved.over is PAIRS:
        return [(algebra.sum([(f(x - y), 1) for y in xs if y is not x]), algebra.zero) for x in xs]
    return [(f(x), g(x)) for x in xs]


def _require_link(
    chart: Coordinates, link: Formula, contests: Sequence[Contest], xs: Sequence[Sequence[Formula]]
) -> None:
    """Each score is the sum of the links of its picks, and of what all scores share."""
    links, shared = [list(map(_at(link), row)) for row in xs], None
    for z, score in chart.scores.items():
        picked = [(row[each.picks[z]], 1) for each, row in zip(contests, links, strict=True)]
        left = score - chart.algebra.sum(picked)
        shared = shared or left
        require(vanishes(left - shared, chart.box), "the scores are not those of the link")


def _read_weights(outer: Box, value: object, truths: Sequence[Structure]) -> Weights:
    given, rows = fields.record(value, "weights", Weights._fields), {}
    for t, row in zip(truths, fields.array(given["rows"], "rows", len(truths)), strict=True):
        mass, offset = (read_defined(outer, x) for x in fields.array(row, "a row", 2))
        rows[t] = mass, offset
    scale = read_defined(outer, given["scale"])
    require(least(scale, outer) > ZERO, "the scale of the costs must be positive")
    return Weights(scale, rows)


def read_rest(chart: Coordinates, value: object, softmaxes: Sequence[list[Formula]]) -> Formula:
    """A constant, or a formula that is symmetric in each softmax and smooth on its closure."""
    closed = Interval(ZERO, End(0, 1))
    box = chart.outer.within({x.name: closed for row in softmaxes for x in row if x.name})
    box.require_lipschitz(rest := box.read(value))
    if rest.unknowns - chart.outer.sides.keys():
        require(all(x.operation != MAX for x in nodes_in(rest)), "a rest may have a kink")
        for row in softmaxes:
            for moved in ([row[1], row[0], *row[2:]], [*row[1:], row[0]]):  # these generate all
                values = {x.name: image for x, image in zip(row, moved, strict=True) if x.name}
                same = vanishes(replacing(values)(rest) - rest, chart.box)
                require(same, "a rest is not symmetric")
    return rest

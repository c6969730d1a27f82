"""The loss is Σ_j (a_tj · f(x_j) + b_tj · g(x_j)), where b follows the cost, and a + b is level."""

from collections.abc import Callable, Sequence
from math import prod
from typing import NamedTuple

from ... import coordinates
from ...base import Json, Meter, Rational, at_most, fields, limits, quote, require
from ...claim import Claim, Setting
from ...coordinates import Coordinates
from ...formulas.box import Box
from ...formulas.expanding import expanded, vanishes
from ...formulas.formula import MAX, Formula, nodes_in, replacing
from ...formulas.intervals import ZERO, End, Interval
from ...spaces import Structure
from ..rule import Proved, Rule
from . import signs
from .signs import PAIRS, SIGMOIDS, SOFTMAX, SUM_ZERO, Signs, X


class Contest(NamedTuple):
    """A choice of the greatest x_j: among all outputs, or among the values of one slot."""

    size: int
    picks: dict[Structure, int]  # the j of each output
    costs: dict[Structure, list[Rational]]  # of each j, for each truth


class Weights(NamedTuple):
    """b_tj = scale · cost(t, j) + offset, and a_tj = mass − b_tj."""

    scale: Rational
    rows: dict[Structure, tuple[Rational, Rational]]  # the mass and the offset of each truth


class Exchanged(NamedTuple):
    coordinates: Coordinates
    signs: Signs
    contests: list[Contest]
    xs: list[list[Formula]]  # for each contest, and likewise `weights`
    weights: list[Weights]
    rests: dict[Structure, Formula]


class Exchange(Rule):
    name, kind = "exchange", "all"
    keys = (*coordinates.KEYS, *signs.KEYS, "by-slot", "weights", "rests", "without")

    def admit(self, setting: Setting) -> None:
        require(setting.has_formulas, "it needs a formula for the loss, and one for each score")

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        setting, truths = claim.setting, claim.setting.space.structures
        chart = Coordinates(setting, evidence, meter)
        require(not chart.constrained, "it needs a domain without inequalities")
        contests = contests_of(setting, evidence["by-slot"], meter)
        proved = Signs(evidence, Box(chart.algebra, {}), max(each.size for each in contests))
        xs = arranged(chart, proved.over, [each.size for each in contests])
        _require_link(chart, proved.link, contests, xs)
        listed = fields.array(evidence["weights"], "weights", len(contests))
        weights = [_read_weights(value, truths) for value in listed]
        terms = [_terms(proved, row) for row in xs]
        rests = {}
        by_truth = (fields.array(evidence[key], key, len(truths)) for key in ("rests", "without"))
        for t, rest, without in zip(truths, *by_truth, strict=True):
            rests[t] = read_rest(chart, rest, xs if proved.over is SOFTMAX else [])
            summands: list[tuple[Formula, Rational]] = [(chart.gold[t], -1), (rests[t], 1)]
            for contest, (scale, rows), pairs in zip(contests, weights, terms, strict=True):
                mass, offset = rows[t]
                for (f, g), cost in zip(pairs, contest.costs[t], strict=True):
                    b = scale * cost + offset
                    require(0 <= b <= mass, "a weight of f or g is negative")
                    summands += [(f, mass - b), (g, b)]
            difference = expanded(chart.algebra.sum(summands), chart.box)
            same = vanishes(chart.without(without)(difference), chart.box)
            require(same, f"the loss for {quote(setting.space.spell(t))} is not of this form")
        return Proved("consistent", parsed=Exchanged(chart, proved, contests, xs, weights, rests))


def contests_of(setting: Setting, by_slot: object, meter: Meter) -> list[Contest]:
    space, outputs, truths = setting.space, setting.target.outputs, setting.space.structures
    require(type(by_slot) is bool, "by-slot must be true or false")
    if not by_slot:
        rows = zip(truths, setting.target.costs(truths, meter), strict=True)
        picks = {z: j for j, z in enumerate(outputs.structures)}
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


def arranged(chart: Coordinates, over: signs.Arrangement, sizes: list[int]) -> list[list[Formula]]:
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


def _read_weights(value: object, truths: Sequence[Structure]) -> Weights:
    given, rows = fields.record(value, "weights", Weights._fields), {}
    for t, row in zip(truths, fields.array(given["rows"], "rows", len(truths)), strict=True):
        mass, offset = (fields.rational(x, "a weight") for x in fields.array(row, "a row", 2))
        rows[t] = mass, offset
    return Weights(fields.positive(given["scale"], "a scale"), dict(rows))


def read_rest(chart: Coordinates, value: object, softmaxes: Sequence[list[Formula]]) -> Formula:
    """A constant, or a formula that is symmetric in each softmax and smooth on its closure."""
    closed = Interval(ZERO, End(0, 1))
    box = Box(chart.algebra, {x.name: closed for row in softmaxes for x in row if x.name})
    box.require_lipschitz(rest := box.read(value))
    if rest.unknowns:
        require(all(x.operation != MAX for x in nodes_in(rest)), "a rest may have a kink")
        for row in softmaxes:
            for moved in ([row[1], row[0], *row[2:]], [*row[1:], row[0]]):  # these generate all
                values = {x.name: image for x, image in zip(row, moved, strict=True) if x.name}
                same = vanishes(replacing(values)(rest) - rest, chart.box)
                require(same, "a rest is not symmetric")
    return rest

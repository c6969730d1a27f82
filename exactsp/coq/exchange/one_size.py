"""Exchange at one size: the file shows that the statement's formulas have the form."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, cast

from exactsp.coq import NotCovered, at_most
from exactsp.coq.exchange.chart import Chart, leaves, substituted, summed
from exactsp.coq.exchange.contest import ONE, ZERO, Contest
from exactsp.coq.formulas import Printer, Tree, node, real
from exactsp.coq.setting import Posed
from exactsp.coq.statement import stated
from exactsp.coq.text import listed
from exactsp.kernel.base import Rational
from exactsp.kernel.formulas.formula import Formula
from exactsp.kernel.rules.exchange.rule import Exchanged
from exactsp.kernel.rules.exchange.signs import PAIRS, SOFTMAX
from exactsp.kernel.verify import Theorem

MAX_TERMS = 256  # values of f or g, in the losses of all truths


class Equality(NamedTuple):
    lemma: str
    use: str  # the lemma, applied to its variables
    shares: dict[Tree, Tree]  # what it has in place of a probability


def _table(items: object) -> str:
    return listed(map(_table, items)) if isinstance(items, list) else str(items)


def _without(x: Tree, row: Sequence[Tree]) -> list[Tree]:
    return [other for other in row if other != x]


def _require_covered(exchange: Exchanged, posed: Posed) -> None:
    sizes = [contest.size for contest in exchange.contests]
    if not exchange.totals:
        raise NotCovered("the loss has a symmetric rest, which Coq export does not cover")
    if len(set(sizes)) > 1:
        raise NotCovered("the slots differ in their numbers of values; Coq export needs them alike")
    truths, noisy = len(exchange.rests), posed.noise(posed.printer())
    terms = truths * sum(sizes) * (sizes[0] - 1 if exchange.signs.over is PAIRS else 1)
    at_most(terms * (truths if noisy else 1), MAX_TERMS, "terms in the losses of all truths")


class Form:
    """The tables of `OneSize.v`, and both sides of each equality as they unfold."""

    def __init__(self, posed: Posed, contest: Contest) -> None:
        self.posed, self.contest = posed, contest
        self.exchange = exchange = cast(Exchanged, contest.exchange)
        self.chart, self.truths = Chart(posed, exchange), posed.truths.structures
        self.slots, self.size = range(len(exchange.contests)), exchange.contests[0].size
        self.picks = [[x.picks[z] for x in exchange.contests] for z in posed.outputs.structures]
        self.prices = [[self._trees(x.costs[t]) for x in exchange.contests] for t in self.truths]
        self.scales = self._trees(x.scale for x in exchange.weights)
        self.masses = [self._trees(x.rows[t][0] for x in exchange.weights) for t in self.truths]
        self.offsets = [self._trees(x.rows[t][1] for x in exchange.weights) for t in self.truths]
        self.rests = self._trees(exchange.rests[t] for t in self.truths)

    def _trees(self, items: Iterable[Formula | Rational]) -> list[Tree]:
        return [self.contest.show.tree(x) if isinstance(x, Formula) else real(x) for x in items]

    def weights(self, y: int, i: int) -> list[tuple[Tree, Tree]]:
        """Of f and of g, for each value of the slot."""
        scale, mass, offset = self.scales[i], self.masses[y][i], self.offsets[y][i]
        of_g = [node("+", node("*", scale, price), offset) for price in self.prices[y][i]]
        return [(node("-", mass, b), b) for b in of_g]

    def _terms(self, i: int, j: int) -> tuple[Tree, Tree]:
        signs, at, x = self.contest.signs, self.contest.at, self.chart.x
        if signs.over is not PAIRS:
            return at(signs.f, x=x(i, j)), at(signs.g, x=x(i, j))
        leads = [node("-", x(i, j), x(i, other)) for other in range(self.size)]
        return summed([ZERO if n == j else at(signs.f, x=t) for n, t in enumerate(leads)]), ZERO

    def _weighted(self, y: int, i: int) -> Iterator[Tree]:
        for j, (a, b) in enumerate(self.weights(y, i)):
            f, g = self._terms(i, j)
            yield node("+", node("*", a, f), node("*", b, g))

    def _losses(self) -> Iterator[tuple[Tree, Tree]]:
        losses = self.chart.images([self.posed.seen[t] for t in self.truths])
        if noise := self.posed.noise(self.contest.show):
            pairs = (zip(row, losses, strict=True) for row in noise)
            losses = [summed([node("*", *pair) for pair in row]) for row in pairs]
        for y, loss in enumerate(losses):
            contests = [summed(list(self._weighted(y, i))) for i in self.slots]
            yield loss, node("+", summed(contests), self.rests[y])

    def _leads(self) -> Iterator[tuple[Tree, Tree]]:
        """Of each score over the first."""
        formulas, link = self.posed.formulation.scores, self.contest.signs.link
        scores = self.chart.images([formulas[z] for z in self.posed.outputs.structures])
        links = [
            summed([self.contest.at(link, x=self.chart.x(i, j)) for i, j in enumerate(picks)])
            for picks in self.picks
        ]
        for score, total in zip(scores, links, strict=True):
            yield node("-", score, scores[0]), node("-", total, links[0])

    def _lemma(self, name: str, left: Tree, right: Tree) -> tuple[str, str]:
        used = leaves(left) | leaves(right)
        sides = {x: side for x, side in self.chart.sides.items() if x in used}
        bounds = ["ltac:(assumption)"] * 2 * list(sides.values()).count(SOFTMAX.each)
        # The atoms of f and g come first, since those of the loss can be written in them.
        lemma = self.contest.lemmas.equal(name, right, left, sides)
        return lemma, " ".join([name, *sides, *bounds])

    def _shares(self, firsts: Sequence[int]) -> Iterator[dict[Tree, Tree]]:
        """Ways to write the probabilities. After the first way, they sum to 1 on the whole box."""
        yield {}
        if self.chart.over is not SOFTMAX or self.size == 2:
            return
        left_over, divided = dict[Tree, Tree](), dict[Tree, Tree]()
        for row, j in zip(self.chart.xs, firsts, strict=True):
            others = _without(row[j], row)
            share = node("/", node("-", ONE, row[j]), summed(others))
            left_over |= {x: node("*", x, share) for x in others}
            for x in row:
                share = node("/", ONE, summed(row))
                divided[node("-", ONE, x)] = node("*", summed(_without(x, row)), share)
                divided[x] = node("*", x, share)
        yield from (left_over, divided)

    def _equality(self, name: str, left: Tree, right: Tree, firsts: Sequence[int]) -> Equality:
        for shares in self._shares(firsts):
            try:
                sides = (substituted(side, shares) for side in (left, right))
                return Equality(*self._lemma(name, *sides), shares)
            except NotCovered as error:
                failure = error
        raise failure

    def equalities(self) -> Iterator[Equality]:
        for y, sides in enumerate(self._losses()):
            golds = [row.index(ZERO) if ZERO in row else 0 for row in self.prices[y]]
            yield self._equality(f"loss_form{y}", *sides, golds)
        for z, sides in enumerate(self._leads()):
            yield self._equality(f"score_form{z}", *sides, self.picks[z])

    def _weights(self) -> Iterator[tuple[Tree, Formula]]:
        """Each with the formula whose sign the kernel saw."""
        exchange, chart = self.exchange, self.exchange.coordinates
        for i, (contest, (scale, rows)) in enumerate(
            zip(exchange.contests, exchange.weights, strict=True)
        ):
            yield self.scales[i], scale
            for y, t in enumerate(self.truths):
                mass, offset = rows[t]
                for trees, x in zip(self.weights(y, i), contest.costs[t], strict=True):
                    cost = chart.image(x) if isinstance(x, Formula) else chart.algebra.constant(x)
                    b = scale * cost + offset
                    yield from zip(trees, (mass - b, b), strict=True)

    def signs(self) -> list[str]:
        """Lemmas for the scales and the weights that hold a parameter."""
        lemmas, parameters = self.contest.lemmas, set(self.contest.scope.parameters.values())
        varying = {tree: x for tree, x in self._weights() if leaves(tree) & parameters}
        return [
            lemmas.equal(f"weight{i}", tree, x) + lemmas.sign(f"signed{i}", x, tree in self.scales)
            for i, (tree, x) in enumerate(varying.items())
        ]

    def totals(self) -> Iterator[tuple[Tree, Tree, Tree]]:
        for y in range(len(self.truths)):
            for i in self.slots:
                yield self.scales[i], self.masses[y][i], summed([b for _, b in self.weights(y, i)])


def _options(rows: Sequence[Sequence[Formula]], ws: Iterable[str]) -> str:
    show = Printer({name: f"(w {i}%nat)" for i, name in enumerate(ws)})
    return _table([list(map(show, row)) for row in rows])


def export(theorem: Theorem) -> tuple[str, str]:
    contest, posed = Contest(theorem), Posed(theorem.claim.setting)
    _require_covered(cast(Exchanged, contest.exchange), posed)
    form = Form(posed, contest)
    chart = form.chart
    tables = [form.picks, form.prices, form.scales, form.rests, form.masses, form.offsets]
    ws = [chart.algebra.unknown(name) for name in chart.ws.values()]
    proof = contest.proof(
        "one_size.v",
        real(form.size),
        form.totals(),
        theory="OneSize",
        count=form.size,
        chart=chart,
        options=_options(chart.options, chart.ws.values()),
        tables=list(map(_table, tables)),
        witness=listed(map(chart.witness, ws)),
        shifts=listed(map(chart.witness, chart.shifts)),
        equalities=list(form.equalities()),
        signs=form.signs(),
    )
    return stated(theorem, posed.text(), given=False), proof

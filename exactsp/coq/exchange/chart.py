"""A problem of one size, in the x of its contests. The result is what Coq has after rewriting."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from exactsp.coq import NotCovered
from exactsp.coq.exchange.contest import ONE, ZERO
from exactsp.coq.formulas import Printer, Tree, node
from exactsp.coq.scope import Scope
from exactsp.coq.setting import Posed
from exactsp.kernel.forms import Form
from exactsp.kernel.formulas.formula import (
    LOG_SUM_EXP,
    Algebra,
    Formula,
    bottom_up,
    nodes_in,
    replacing,
)
from exactsp.kernel.formulas.intervals import REALS, UNIT, Interval
from exactsp.kernel.formulas.reading import of_form
from exactsp.kernel.rules.exchange import signs
from exactsp.kernel.rules.exchange.rule import Exchanged


def summed(trees: Sequence[Tree]) -> Tree:
    """As `sum_below` and `fold_right` unfold."""
    total = ZERO
    for tree in reversed(trees):
        total = node("+", tree, total)
    return total


def substituted(tree: Tree, values: Mapping[Tree, Tree]) -> Tree:
    if tree in values:
        return values[tree]
    return node(tree.head, *(substituted(x, values) for x in tree.arguments))


def leaves(tree: Tree) -> set[str]:
    return set().union(*map(leaves, tree.arguments)) if tree.arguments else {tree.head}


class Pool(NamedTuple):
    """A log-sum-exp whose softmax is that of a contest."""

    options: Tree
    value: Tree
    shares: list[tuple[Tree, Tree]]  # each option, with its probability


class Chart:
    """Each option of a contest is `unread` of its x, plus a shift. This is solved for the w."""

    def __init__(self, posed: Posed, exchange: Exchanged) -> None:
        self.over, self.algebra = exchange.signs.over, Algebra(posed.meter)
        self.parameters = Scope(posed.setting, proof=True).parameters
        self.ws = {name: f"w{i}" for i, name in enumerate(posed.unknowns)}
        self.show = Printer(self.ws | self.parameters)  # the statement's terms
        self._moved = bottom_up(self._move)
        self.options = list(self._options(exchange))
        self.xs = [
            [Tree(f"x{i}_{j}") for j in range(len(row))] for i, row in enumerate(self.options)
        ]
        self.sides: dict[str, Interval] = {x.head: self.over.each for row in self.xs for x in row}
        self.eliminated = dict(self._eliminated())
        self.solved: dict[str, Formula] = {}
        for term in posed.formulation.constraints:
            self._solve(self._form(term.options[0]))
        self.shifts = [self._shift(i) for i in range(len(self.xs))]
        for i, row in enumerate(self.options):
            for j, option in enumerate(row):
                self._solve(option - self.unread(i, j) - self.shifts[i])
        free = [*self.ws.values(), *(shift.name for shift in self.shifts if shift.name)]
        self.sides |= {name: REALS for name in free if name not in self.solved}
        self.pools: list[Pool] = []
        self._values = self._printer()

    def _move(self, formula: Formula, arguments: list[Formula]) -> Formula:
        if formula.name:
            return self.algebra.unknown((self.ws | self.parameters)[formula.name])
        return self.algebra.like(formula, arguments)

    def _form(self, form: Form) -> Formula:
        if any(isinstance(key, str) and key not in self.ws for key in form):
            raise NotCovered("the proof by exchange has an unknown that the loss has not")
        named = {self.ws[key] if isinstance(key, str) else key: x for key, x in form.items()}
        return of_form(self.algebra, named)

    def _options(self, exchange: Exchanged) -> Iterator[list[Formula]]:
        """In the order in which the kernel's `arranged` takes them."""
        softmaxes = [list(map(self._form, row)) for row in exchange.coordinates.options]
        if self.over is signs.SOFTMAX:
            yield from softmaxes
            return
        reals = map(self._form, exchange.coordinates.forms)
        unused = iter([row[1] - row[0] for row in softmaxes if len(row) == 2])
        free = self.over in (signs.FREE, signs.SIGMOIDS)
        for contest in exchange.contests:
            source = unused if self.over is signs.SIGMOIDS else reals
            row = [next(source) for _ in range(contest.size - (not free))]
            yield row if free else [self.algebra.sum((x, -1) for x in row), *row]

    def _eliminated(self) -> Iterator[tuple[Tree, Tree]]:
        """As in the kernel, the first x is written by the others, unless a sign would be lost."""
        for first, *others in self.xs:
            if self.over in (signs.SUM_ZERO, signs.PAIRS):
                yield first, node("neg", summed(others))
            elif self.over is signs.SOFTMAX and len(others) == 1:
                yield first, node("-", ONE, *others)

    def x(self, i: int, j: int) -> Tree:
        return self.eliminated.get(self.xs[i][j], self.xs[i][j])

    def _shift(self, i: int) -> Formula:
        fixed = self.over in (signs.FREE, signs.SIGMOIDS)
        return self.algebra.zero if fixed else self.algebra.unknown(f"s{i}")

    def unread(self, i: int, j: int) -> Formula:
        """The unknown u is x or log x, and under a sigmoid v is log(1 − x)."""
        u, v = (self.algebra.unknown(f"{letter}{i}_{j}") for letter in "uv")
        return u - v if self.over is signs.SIGMOIDS else u

    def _solve(self, equation: Formula) -> None:
        """For a w if it can. The kernel has seen that the equations are independent."""
        zero = replacing(self.solved)(equation)
        if zero.terms:
            x = self.algebra.unknown(max(name for name in zero.unknowns if name[0] in "ws"))
            value = x - zero * self.algebra.constant(zero.terms[x]) ** -1
            replaced = replacing({x.name: value})
            self.solved = {name: replaced(old) for name, old in self.solved.items()}
            self.solved[x.name] = value

    def _printer(self) -> Printer:
        show = Printer({name: name for name in [*self.sides, *self.parameters.values()]})
        for i, row in enumerate(self.xs):
            for j in range(len(row)):
                x = self.x(i, j)
                u = node("ln", x) if self.over.each is UNIT else x
                show.shared[self.algebra.unknown(f"u{i}_{j}")] = u
                show.shared[self.algebra.unknown(f"v{i}_{j}")] = node("ln", node("-", ONE, x))
        return show

    def solutions(self) -> dict[Tree, Tree]:
        solved = {name: self.solved[name] for name in self.ws.values() if name in self.solved}
        return {Tree(name): self._values.tree(value) for name, value in solved.items()}

    def witness(self, formula: Formula) -> str:
        """At a point whose options are the numbers V, up to shifts."""
        names = dict.fromkeys(self.sides, "0")
        for i, row in enumerate(self.xs):
            for j in range(len(row)):
                names |= {f"u{i}_{j}": f"(V {i}%nat {j}%nat)", f"v{i}_{j}": "0"}
        return Printer(names)(replacing(self.solved)(formula))

    def _softmaxes(self) -> Iterator[dict[Formula, Tree]]:
        """The probabilities of each, by their logarithms."""
        unknown = self.algebra.unknown
        for i, row in enumerate(self.xs):
            if self.over is signs.SOFTMAX:
                yield {unknown(f"u{i}_{j}"): self.x(i, j) for j in range(len(row))}
            for j, x in enumerate(row if self.over is signs.SIGMOIDS else []):
                yield {unknown(f"u{i}_{j}"): x, unknown(f"v{i}_{j}"): node("-", ONE, x)}

    def _pool(self, pool: Formula) -> Pool | None:
        if any(x.operation == LOG_SUM_EXP for x in nodes_in(pool)[1:]):
            return None
        options = [replacing(self.solved)(self._moved(x)) for x in pool.arguments]
        for shares in self._softmaxes():
            for value in [options[0] - log for log in shares if log in options[0].terms]:
                logs = [option - value for option in options]
                if len(logs) == len(shares) and set(logs) == set(shares):
                    trees = list(map(self.show.tree, pool.arguments))
                    pairs = [(tree, shares[log]) for tree, log in zip(trees, logs, strict=True)]
                    return Pool(node("list", *trees), self._values.tree(value), pairs)
        return None

    def images(self, formulas: Sequence[Formula]) -> list[Tree]:
        """It adds to `pools`. Any other log-sum-exp or softmax is unfolded."""
        values = self.solutions()
        for formula in dict.fromkeys(x for whole in formulas for x in nodes_in(whole)):
            if formula.operation == LOG_SUM_EXP and (pool := self._pool(formula)):
                self.pools += [pool] * (pool not in self.pools)
                values[node("log_sum_exp", pool.options)] = pool.value
                values |= {node("softmax", pool.options, t): q for t, q in pool.shares}
        return [_unfolded(substituted(self.show.tree(x), values)) for x in formulas]


def _unfolded(tree: Tree) -> Tree:
    arguments = list(map(_unfolded, tree.arguments))
    if tree.head not in ("log_sum_exp", "softmax"):
        return node(tree.head, *arguments)
    pool = node("ln", summed([node("exp", x) for x in arguments[0].arguments]))
    return node("exp", node("-", arguments[1], pool)) if tree.head == "softmax" else pool

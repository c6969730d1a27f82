"""A formula over Coq's reals. Its functions agree with the kernel's where those are defined."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from exactsp.coq import NotCovered
from exactsp.coq.text import listed
from exactsp.kernel.base import Rational
from exactsp.kernel.formulas.formula import (
    EXP,
    LOG,
    LOG_SUM_EXP,
    MAX,
    PRODUCT,
    SOFTMAX,
    SUM,
    UNKNOWN,
    Formula,
)

# How tightly each operator binds, as in Coq's grammar: the lower, the tighter.
ATOM, CALL = 0, 10
LEVELS = {"^": 30, "neg": 35, "*": 40, "/": 40, "+": 50, "-": 50}


class Tree(NamedTuple):
    """A term as Coq parses it. The head is an operator, a function, "list", or a whole leaf."""

    head: str
    arguments: tuple["Tree", ...] = ()

    @property
    def level(self) -> int:
        if not self.arguments or self.head == "list":
            return ATOM
        return LEVELS.get(self.head, CALL)

    def within(self, level: int) -> str:
        return str(self) if self.level <= level else f"({self})"

    def __str__(self) -> str:
        head, arguments, level = self.head, self.arguments, self.level
        if head == "list":
            return listed(arguments)
        if head == "neg":
            return f"- {arguments[0].within(level - 1)}"
        if head in LEVELS:
            left, right = arguments
            return f"{left.within(level - (head == '^'))} {head} {right.within(level - 1)}"
        return " ".join([head, *(x.within(ATOM) for x in arguments)])


def node(head: str, *arguments: Tree) -> Tree:
    return Tree(head, arguments)


def _chain(operator: str, trees: list[Tree]) -> Tree:
    total, *others = trees or [Tree("1")]
    for tree in others:
        total = node(operator, total, tree)
    return total


def _negated(tree: Tree) -> Tree:
    """The sign goes to the first factor, as in - a * b."""
    if tree.head in ("*", "/"):
        first, second = tree.arguments
        return node(tree.head, _negated(first), second)
    return node("neg", tree)


def real(x: Rational) -> Tree:
    size = abs(Fraction(x))
    tree = Tree(str(size.numerator))
    if size.denominator > 1:
        tree = node("/", tree, Tree(str(size.denominator)))
    return _negated(tree) if x < 0 else tree


class Printer:
    """`names` has a leaf for each unknown, and `shared` one for any formula that has a name."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self.names = names
        self.shared: dict[Formula, Tree] = {}

    def __call__(self, formula: Formula) -> str:
        return str(self.tree(formula))

    def tree(self, formula: Formula) -> Tree:
        operation, arguments = formula.operation, formula.arguments
        if formula in self.shared:
            return self.shared[formula]
        if operation == UNKNOWN:
            return Tree(self.names[formula.name])
        if operation == SUM:
            return self._sum(formula)
        if operation == PRODUCT:
            return self._product(1, formula)
        if operation == EXP:
            return self._exp(arguments[0])
        if operation == LOG:
            return node("ln", self.tree(arguments[0]))
        if operation == MAX and len(arguments) == 2:
            return node("Rmax", *map(self.tree, arguments))
        if operation in (MAX, LOG_SUM_EXP):
            return node("maximum" if operation == MAX else "log_sum_exp", self._options(formula))
        if operation == SOFTMAX:
            option, pool = arguments
            return node("softmax", self._options(pool), self.tree(option))
        raise NotCovered(f"a formula holds {operation}")

    def _options(self, formula: Formula) -> Tree:
        return node("list", *map(self.tree, formula.arguments))

    def _sum(self, formula: Formula) -> Tree:
        """What is added comes before what is taken away."""
        if not formula.terms:
            return Tree("0")
        (first, weight), *others = sorted(formula.terms.items(), key=lambda pair: pair[1] < 0)
        total = self._product(weight, first)
        if weight < 0:
            total = _negated(total)
        for term, weight in others:
            total = node("+" if weight > 0 else "-", total, self._product(weight, term))
        return total

    def _product(self, weight: Rational, formula: Formula) -> Tree:
        """Without the sign of its weight."""
        size = abs(Fraction(weight))
        factors = {formula: 1} if formula in self.shared else formula.factors
        above = [real(size)] * (size != 1)
        above += [self._power(base, n) for base, n in factors.items() if n > 0]
        below = [self._power(base, -n) for base, n in factors.items() if n < 0]
        return _chain("/", [_chain("*", above), *below])

    def _power(self, base: Formula, exponent: Rational) -> Tree:
        if exponent == 1:
            return self.tree(base)
        return node("^" if exponent.denominator == 1 else "power", self.tree(base), real(exponent))

    def _exp(self, argument: Formula) -> Tree:
        """exp (e * ln b) is what Coq writes `Rpower b e`."""
        if len(argument.terms) == 1:
            (term,) = argument.terms
            for factor, n in term.factors.items():
                if factor.operation == LOG and n == 1 and factor is not term:
                    exponent = argument * factor**-1
                    return node("Rpower", self.tree(factor.arguments[0]), self.tree(exponent))
        return node("exp", self.tree(argument))

"""The expressions of Expressions.v, with their intervals and derivatives as Coq computes them."""

from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from exactsp.coq import NotCovered
from exactsp.coq.formulas import Printer, Tree, node
from exactsp.coq.text import rational
from exactsp.kernel.base import Rational
from exactsp.kernel.formulas.formula import GAP, SLOPE, Formula, Undefined
from exactsp.kernel.formulas.intervals import ABOVE_ZERO, REALS, TOP, ZERO, Interval, hull

MAX_POWER = 64
UNARY = {"neg": "Neg", "exp": "Exp", "ln": "Ln", "gap": "Gap"}


class Expr(NamedTuple):
    """The head is a constructor, or a unary function. Num, Var, Pow and Power have a number."""

    head: str
    arguments: tuple["Expr", ...] = ()
    number: Rational = 0

    def __str__(self) -> str:
        head = self.head
        if not self.arguments:
            return f"({head} {self.number})" if self.number >= 0 else f"({head} ({self.number}))"
        if head in ("Pow", "Power"):
            head = f"({head} {self.number if head == 'Pow' else rational(self.number)})"
        words = ["Apply"] * (len(self.arguments) == 1) + [head, *map(str, self.arguments)]
        return f"({' '.join(words)})"

    def holds(self, unknown: "Expr") -> bool:
        return self == unknown or any(x.holds(unknown) for x in self.arguments)


def apply(head: str, *arguments: Expr, number: Rational = 0) -> Expr:
    return Expr(head, arguments, number)


def whole(n: int) -> Expr:
    return Expr("Num", (), n)


def add(a: Expr, b: Expr) -> Expr:
    return apply("Add", a, b)


def subtract(a: Expr, b: Expr) -> Expr:
    return add(a, apply("Neg", b))


def multiply(a: Expr, b: Expr) -> Expr:
    return apply("Mul", a, b)


def ratio(x: Rational) -> Expr:
    return multiply(whole(x.numerator), apply("Inv", whole(x.denominator)))


class _Printer(Printer):
    """With the two operations that only evidence has."""

    def tree(self, formula: Formula) -> Tree:
        if formula.operation in (GAP, SLOPE):
            return node(formula.operation, *map(self.tree, formula.arguments))
        return super().tree(formula)


def _number(tree: Tree) -> Fraction:
    above, *below = (int(x.head) for x in tree.arguments or [tree])
    return Fraction(above, *below)


class Region:
    """A box. `sides` is keyed by Coq's variables, and `names` has one for each kernel's unknown."""

    def __init__(self, sides: Mapping[str, Interval], names: Mapping[str, str]) -> None:
        self.sides, self.names = sides, names
        self._known: dict[Expr, Interval] = {}

    def within(self, name: str, side: Interval) -> "Region":
        return Region({**self.sides, self.names[name]: side}, self.names)

    def side(self, name: str) -> Interval:
        return self.sides[self.names[name]]

    def unknown(self, name: str) -> Expr:
        return self.embed(Tree(self.names[name]))

    def tree(self, formula: Formula | Tree) -> Tree:
        return formula if isinstance(formula, Tree) else _Printer(self.names).tree(formula)

    def embed(self, formula: Formula | Tree) -> Expr:
        """An expression whose value unfolds to the formula as it is printed."""
        head, arguments = self.tree(formula)
        if head in self.sides:
            return Expr("Var", (), list(self.sides).index(head))
        if head.isdecimal():
            return whole(int(head))
        if head in ("^", "power"):
            base, exponent = self.embed(arguments[0]), _number(arguments[1])
            if exponent > MAX_POWER:
                raise NotCovered(f"a formula has a power above {MAX_POWER}")
            return apply("Pow" if head == "^" else "Power", base, number=exponent)
        if head == "maximum":
            return _maximum(list(map(self.embed, arguments[0].arguments)))
        return self._applied(head, list(map(self.embed, arguments)))

    def _applied(self, head: str, arguments: list[Expr]) -> Expr:
        match head, arguments:
            case "+" | "*" | "Rmax", [a, b]:
                return apply({"+": "Add", "*": "Mul", "Rmax": "Max"}[head], a, b)
            case "-", [a, b]:
                return subtract(a, b)
            case "/", [a, b]:
                return multiply(a, apply("Inv", b))
            case "Rpower", [base, exponent]:
                return apply("Exp", multiply(exponent, apply("Ln", base)))
            case _, [a] if head in UNARY:
                return apply(UNARY[head], a)
            case _ if head == SLOPE:
                n = len(arguments) // 2
                options, rate = arguments[:n], arguments[-1]
                for i in reversed(range(n - 1)):
                    rate = self._slope(
                        options[i], _maximum(options[i + 1 :]), arguments[n + i], rate
                    )
                return rate
        raise NotCovered(f"a sign is asked of a formula that holds {head}")

    def enclose(self, e: Expr) -> Interval:
        """It holds Coq's interval, whose exps and logarithms have more bits."""
        if e not in self._known:
            try:
                self._known[e] = self._evaluate(e, [self.enclose(x) for x in e.arguments])
            except Undefined:
                self._known[e] = REALS
        return self._known[e]

    def _evaluate(self, e: Expr, values: list[Interval]) -> Interval:
        match e.head, values:
            case "Num", _:
                return Interval.point(e.number)
            case "Var", _:
                return list(self.sides.values())[int(e.number)]
            case "Add" | "Mul", [a, b]:
                return a.plus(b) if e.head == "Add" else a.times(b)
            case "Max", [a, b]:
                return Interval(max(a.low, b.low), max(a.high, b.high))
            case "Neg" | "Inv", [a]:
                return -a if e.head == "Neg" else a.reciprocal()
            case "Pow" | "Power", [a]:
                return a.power(e.number) if e.number else Interval.point(1)
            case "Exp" | "Ln", [a]:
                return a.exp() if e.head == "Exp" else a.log()
            case "Gap", [a]:
                return Interval(ZERO if a.log().holds(0) else ABOVE_ZERO, TOP)
        return hull(*values[2:])

    def is_positive(self, e: Expr) -> bool:
        return self.enclose(e).low > ZERO

    def never_below(self, a: Expr, b: Expr) -> bool:
        return self.enclose(subtract(a, b)).low >= ZERO

    def _slope(self, a: Expr, b: Expr, of_a: Expr, of_b: Expr) -> Expr:
        if self.never_below(a, b):
            return of_a
        return of_b if self.never_below(b, a) else apply("Slope", a, b, of_a, of_b)

    def derive(self, e: Expr, unknown: Expr) -> Expr:
        if e == unknown or not e.holds(unknown):
            return whole(int(e == unknown))
        rates = [self.derive(x, unknown) for x in e.arguments]
        if e.head == "Add":
            return add(*rates)
        if e.head == "Mul":
            return add(multiply(rates[0], e.arguments[1]), multiply(e.arguments[0], rates[1]))
        if e.head == "Max":
            return self._slope(e.arguments[0], e.arguments[1], rates[0], rates[1])
        return multiply(_outer(e), rates[0])


def _maximum(options: list[Expr]) -> Expr:
    return reduce(lambda others, option: apply("Max", option, others), reversed(options))


def _outer(e: Expr) -> Expr:
    """The derivative of a unary function, at its argument."""
    (a,), n = e.arguments, e.number
    match e.head:
        case "Neg":
            return whole(-1)
        case "Inv":
            return apply("Neg", apply("Inv", apply("Pow", a, number=2)))
        case "Pow":
            return multiply(whole(int(n)), e._replace(number=max(0, n - 1)))
        case "Power":
            lowered = e._replace(number=n - 1) if n > 1 else multiply(e, apply("Inv", a))
            return multiply(ratio(n), lowered)
    return e if e.head == "Exp" else apply("Inv", a)

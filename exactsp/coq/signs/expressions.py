"""The expressions of Expressions.v, and their intervals as Coq computes them."""

from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from exactsp.coq import NotCovered
from exactsp.coq.formulas import Printer, Tree, node
from exactsp.coq.signs.work import OF_A_SERIES, TO_ENCLOSE, TO_READ, Work
from exactsp.coq.text import rational
from exactsp.kernel.base import Rational, bit_size
from exactsp.kernel.formulas.formula import GAP, SLOPE, Formula, Undefined
from exactsp.kernel.formulas.intervals import ABOVE_ZERO, REALS, TOP, ZERO, End, Interval, hull

MAX_POWER, MAX_DEPTH = 256, 150
SLACK = Fraction(1, 2**48)  # more than the error of an exp or a logarithm in Intervals.v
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

    def __init__(self, sides: Mapping[str, Interval], names: Mapping[str, str], work: Work) -> None:
        self.sides, self.names, self.work = sides, names, work
        self._known: dict[Expr, tuple[Interval, int]] = {}  # with what Coq spends on it

    def within(self, name: str, side: Interval) -> "Region":
        return Region({**self.sides, self.names[name]: side}, self.names, self.work)

    def side(self, name: str) -> Interval:
        return self.sides[self.names[name]]

    def unknown(self, name: str) -> Expr:
        return self.embed(Tree(self.names[name]))

    def tree(self, formula: Formula | Tree) -> Tree:
        return formula if isinstance(formula, Tree) else _Printer(self.names).tree(formula)

    def embed(self, formula: Formula | Tree, depth: int = 0) -> Expr:
        """An expression whose value unfolds to the formula as it is printed."""
        head, arguments = self.tree(formula)
        if depth > MAX_DEPTH:
            raise NotCovered(f"a formula nests more than {MAX_DEPTH} operations")
        self.work.charge(TO_READ)
        if head in self.sides:
            return Expr("Var", (), list(self.sides).index(head))
        if head.isdecimal():
            return whole(int(head))
        if head in ("^", "power"):
            base, exponent = self.embed(arguments[0], depth + 1), _number(arguments[1])
            if exponent > MAX_POWER:
                raise NotCovered(f"a formula has a power above {MAX_POWER}")
            return apply("Pow" if head == "^" else "Power", base, number=exponent)
        if head == "maximum":
            options = arguments[0].arguments
            return _maximum([self.embed(x, depth + len(options)) for x in options])
        return self._applied(head, [self.embed(x, depth + 1) for x in arguments])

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
                    rate = self.slope(
                        options[i], _maximum(options[i + 1 :]), arguments[n + i], rate
                    )
                return rate
        raise NotCovered(f"a sign is asked of a formula that holds {head}")

    def enclose(self, e: Expr) -> Interval:
        """It holds Coq's interval."""
        found, price = self._priced(e)
        self.work.charge(price)
        return found

    def _priced(self, e: Expr) -> tuple[Interval, int]:
        if e not in self._known:
            inner = [self._priced(x) for x in e.arguments]
            values = [x for x, _ in inner]
            try:
                found = self._evaluate(e, values)
            except Undefined:
                found = REALS
            self._known[e] = found, _price(e, values) + sum(price for _, price in inner)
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
            case "Pow", [a]:
                return a.power(e.number) if e.number else Interval.point(1)
            case "Power", [a]:
                return _root(a, e.number)
            case "Exp" | "Ln", [a]:
                return _exp(a) if e.head == "Exp" else _log(a)
            case "Gap", [a]:
                return Interval(ZERO if a.holds(1) else ABOVE_ZERO, TOP) if a.low > ZERO else REALS
        return hull(*values[2:])

    def is_positive(self, e: Expr) -> bool:
        return self.enclose(e).low > ZERO

    def never_below(self, a: Expr, b: Expr) -> bool:
        return self.enclose(subtract(a, b)).low >= ZERO

    def slope(self, a: Expr, b: Expr, of_a: Expr, of_b: Expr) -> Expr:
        if self.never_below(a, b):
            return of_a
        return of_b if self.never_below(b, a) else apply("Slope", a, b, of_a, of_b)


def _widened(image: Interval, source: Interval, exact_at: int, relative: bool) -> Interval:
    ends = []
    for end, argument, inwards in zip(image, source, (1, -1), strict=True):
        if not (end.infinite or argument.infinite or argument.value == exact_at):
            end = End(0, end.value - inwards * SLACK * (end.value if relative else 1), inwards)
        ends.append(end)
    return Interval(*ends)


def _exp(x: Interval) -> Interval:
    return _widened(x.exp(), x, exact_at=0, relative=True)


def _log(x: Interval) -> Interval:
    return _widened(x.log(), x, exact_at=1, relative=False)


def _root(x: Interval, exponent: Rational) -> Interval:
    """Coq's power of what is not positive is 0."""
    if x.high <= ZERO:
        return Interval.point(0)
    found = _exp(_log(Interval(max(x.low, ABOVE_ZERO), x.high)).scaled(exponent))
    return found if x.low > ZERO else hull(found, Interval.point(0))


def _price(e: Expr, values: list[Interval]) -> int:
    """Coq's numbers are not rounded, so they grow."""
    ends = [end.value for x in values for end in x if end.value]
    bits = bit_size(ends) * (int(e.number) if e.head == "Pow" else 1)
    series = {"Exp": 1, "Ln": 2, "Power": 3}.get(e.head, 0)
    inexact = [x for x in ends if x != 1 or e.head == "Exp"]
    return TO_ENCLOSE + bits**2 // 150 + OF_A_SERIES * series * len(inexact)


def _maximum(options: list[Expr]) -> Expr:
    return reduce(lambda others, option: apply("Max", option, others), reversed(options))

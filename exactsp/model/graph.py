"""A formula as a graph: sums of unknowns, and of nodes that apply a function to more sums."""

import linecache
from collections.abc import Callable, Container, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from math import lcm, prod
from types import CodeType
from typing import Any, NamedTuple

from exactsp.kernel.atoms import ATOMS
from exactsp.kernel.base import InputError, Rational, at_most, limits
from exactsp.kernel.forms import log_of
from exactsp.kernel.formulas.intervals import BOTTOM, TOP, End, Interval
from exactsp.kernel.quantifiers import HIGHS, LOWS
from exactsp.notation import brief

# A symbol is a part (slot, value), a free unknown (FREE, name), or the constant (LOG_OF, n).
# In `given` it is (PROBABILITY, a spelled structure). (PARAMETER, a `Parameter`) sorts first.
Symbol = tuple[int, Any]
FREE, LOG_OF, PROBABILITY, PARAMETER = -1, -2, -3, -4

# What a node does. The second argument of a power is a number, or a formula in parameters.
LOG_SUM_EXP, MAX, EXP = "log-sum-exp", "max", "exp"
SQUARE, SQUARED_HINGE = "square", "squared-hinge"
LOG, PRODUCT, POWER = "log", "product", "power"

Origin = tuple[CodeType, int]  # an instruction in the user's code


class Sum(NamedTuple):
    """Σ n · symbol + constant + Σ n · node. The symbols are in order, and the nodes as written."""

    scores: tuple[tuple[Symbol, Rational], ...] = ()
    constant: Rational = 0
    nodes: tuple[tuple["Node", Rational], ...] = ()

    @property
    def is_number(self) -> bool:
        return not (self.scores or self.nodes)


class Parameter(NamedTuple):
    """A real number in a range. An unknown cost of the target `any` is one too."""

    name: str
    ends: tuple[tuple[str, Rational], ...]  # under the claim's keys, the low one first

    @property
    def is_cost(self) -> bool:
        return not self.name.isidentifier()

    @property
    def side(self) -> Interval:
        low = [End(0, x, LOWS[key]) for key, x in self.ends if key in LOWS]
        high = [End(0, x, HIGHS[key]) for key, x in self.ends if key in HIGHS]
        return Interval(max(low, default=BOTTOM), min(high, default=TOP))

    def spell_range(self) -> str:
        ends = [f"{key.replace('-', ' ')} {brief(x)}" for key, x in self.ends]
        return " and ".join(ends) or "any real number"

    def alone(self) -> Sum:
        return Sum((((PARAMETER, self), 1),))


class Node:
    """An atom is a convex function of affine arguments, and equals any that is written alike.

    Another node equals only itself, so that no comparison walks down a graph.
    """

    __slots__ = ("_hash", "arguments", "depth", "has_parameter", "is_atom", "operation", "origin")

    def __init__(self, operation: str, arguments: Sequence[Sum]) -> None:
        self.operation, self.depth, self.has_parameter = operation, 0, False
        for x in arguments:
            if x.scores and x.scores[0][0][0] == PARAMETER:
                self.has_parameter = True
            for inner, _ in x.nodes:
                self.depth = max(self.depth, inner.depth + 1)
                self.has_parameter = self.has_parameter or inner.has_parameter
        self.is_atom = operation in ATOMS and not self.depth
        self.arguments = tuple(sorted(arguments) if self.is_atom else arguments)
        self.origin: Origin | None = None
        self._hash = hash((operation, self.arguments))  # too slow to repeat at every look-up

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not (self.is_atom and isinstance(other, Node)):
            return self is other
        return self.operation == other.operation and self.arguments == other.arguments

    def alone(self) -> Sum:
        return Sum((), 0, ((self, 1),))


class BadPart(InputError):
    """What is wrong with one node of a formula."""

    def __init__(self, node: Node, reason: str) -> None:
        super().__init__(reason)
        self.node = node


def total(summands: Sequence[tuple[Rational, Sum]], *, as_written: bool = False) -> Sum:
    """Σ factor · sum, without what cancels.

    `as_written` keeps a node of weight 0 unless it is an atom, since it may be undefined.
    """
    # A loss may add millions of scores, so the factors are made integers.
    common = lcm(*{factor.denominator for factor, _ in summands})
    scores: dict[Symbol, Rational] = {}
    fractions = []  # they come last, since each later addition would be a slow one
    nodes: dict[Node, Rational] = {}
    constant: Rational = 0
    previous: Rational = 0
    times = 0
    for factor, x in summands:
        if factor is not previous:
            previous, times = factor, factor.numerator * (common // factor.denominator)
        for symbol, n in x.scores:
            if type(n) is int:
                scores[symbol] = scores.get(symbol, 0) + times * n
            else:
                fractions.append((symbol, times * n))
        for node, n in x.nodes:
            weight = nodes[node] = nodes.get(node, 0) + times * n
            if not weight and (node.is_atom or not as_written):
                del nodes[node]  # at once, since the order of the atoms numbers the terms
        if x.constant:
            constant += times * x.constant
    for symbol, n in fractions:
        scores[symbol] = scores.get(symbol, 0) + n
    return Sum(
        tuple([(symbol, quotient(n, common)) for symbol, n in sorted(scores.items()) if n]),
        quotient(constant, common),
        tuple([(node, quotient(n, common)) for node, n in nodes.items()]),
    )


@lru_cache(maxsize=1024)
def quotient(a: Rational, b: Rational) -> Rational:
    """An integer where it is one, since those hash and compare many times faster."""
    whole, rest = divmod(a, b)
    return Fraction(a, b) if rest else whole


def log_constant(x: Rational) -> Sum:
    return Sum(tuple(sorted(((LOG_OF, n), sign) for n, sign in log_of(x).items())))


def under_log(logs: Sequence[tuple[Symbol, Rational]]) -> tuple[Fraction, int]:
    """A sum of logarithms as log(factor) / root."""
    root = lcm(*(x.denominator for _, x in logs))
    powers = [(n, int(x * root)) for (_, n), x in logs]
    digits = sum(abs(power) * n.bit_length() for n, power in powers) // 3
    at_most(digits, limits.MAX_DIGITS, "digits in the argument of a logarithm")
    return prod((Fraction(n) ** power for n, power in powers), start=Fraction(1)), root


def nodes_of(x: Sum, known: Container[Node] = ()) -> list[Node]:
    """Each comes after those that it holds. A graph may be too deep for recursion."""
    found: dict[Node, None] = {}
    pending = [x]
    while pending:
        for node, _ in pending.pop().nodes:
            if node not in found and node not in known:
                found[node] = None
                pending += node.arguments if node.depth else ()
    return sorted(found, key=lambda node: node.depth)


def symbols_of(sums: Iterable[Sum]) -> set[Symbol]:
    """Those outside the nodes."""
    return {symbol for x in sums for symbol, _ in x.scores}


def symbols_in(x: Sum) -> set[Symbol]:
    """Those inside the nodes too."""
    return symbols_of([x, *(argument for node in nodes_of(x) for argument in node.arguments)])


def has_parameter(x: Sum) -> bool:
    if x.scores and x.scores[0][0][0] == PARAMETER:
        return True
    return any(node.has_parameter for node, _ in x.nodes)


def is_fixed(x: Sum) -> bool:
    """Whether it is a number, once the parameters have values."""
    return all(kind in (PARAMETER, LOG_OF) for kind, _ in symbols_in(x))


def parameter_in(x: Sum) -> Parameter | None:
    return min((own for kind, own in symbols_in(x) if kind == PARAMETER), default=None)


def source(origin: Origin | None) -> str:
    """The expression that an instruction works out, if its file can be read."""
    if origin is None:
        return ""
    code, offset = origin
    first, last, start, end = next(islice(code.co_positions(), offset // 2, None))
    line = linecache.getline(code.co_filename, first or 0).encode()  # columns count bytes
    return line[start : end if last == first else None].decode(errors="replace").strip()[:120]


def spelled(node: Node, name: Callable[[Symbol], str], levels: int = 2) -> str:
    """The start of a node, for a message."""
    arguments = []
    for x in node.arguments[: 3 if levels else 0]:
        parts = [(n, name(symbol)) for symbol, n in x.scores[:4]]
        parts += [(n, spelled(inner, name, levels - 1)) for inner, n in x.nodes[:4]]
        summands = [part if n == 1 else f"{n} * {part}" for n, part in parts]
        summands += [str(x.constant)] if x.constant or not parts else []
        arguments.append(" + ".join(summands[:3] + ["..."] * (len(summands) > 3)))
    arguments += ["..."] * (len(arguments) < len(node.arguments))
    return f"{node.operation}({', '.join(arguments)})"

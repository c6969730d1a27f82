"""Parameters: real numbers in a range. A question leaves each open, or gives it a value."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

from exactsp.kernel.base import InputError, Meter, Rational, quote, require
from exactsp.kernel.quantifiers import RESERVED, Quantifiers
from exactsp.model.expression import Expression, logarithm
from exactsp.model.graph import (
    LOG,
    MAX,
    PARAMETER,
    POWER,
    PRODUCT,
    SQUARE,
    BadPart,
    Node,
    Parameter,
    Sum,
    has_parameter,
    nodes_of,
    quotient,
    total,
)
from exactsp.model.numbers import Numeric, rational, read_number
from exactsp.notation import brief, write

MAX_BITS = 4000  # of a power of a number that is worked out


def parameter(
    name: str,
    *,
    above: Numeric | None = None,
    at_least: Numeric | None = None,
    below: Numeric | None = None,
    at_most: Numeric | None = None,
) -> Expression:
    """A real number in this range, for a loss, its noise or a cost. A theorem holds for each."""
    is_name = isinstance(name, str) and name.isidentifier()
    require(
        is_name, f'name a parameter by an identifier, such as "gamma" or "ε", not {quote(name)}'
    )
    require(
        not RESERVED.fullmatch(name),
        f"a parameter cannot be named {name}: theorems use k, x, cost, and r with a number",
    )
    require(above is None or at_least is None, f"give {name} above= or at_least=, not both")
    require(below is None or at_most is None, f"give {name} below= or at_most=, not both")
    given = {"above": above, "at-least": at_least, "below": below, "at-most": at_most}
    ends = []
    for key, end in given.items():
        unbounded = math.inf if key in ("below", "at-most") else -math.inf
        if end is not None and not (isinstance(end, float) and end == unbounded):
            ends.append((key, rational(read_number(end, f"{key.replace('-', '_')} for {name}"))))
    own = Parameter(str(name), tuple(ends))
    low, high = own.side
    require(low <= high, f"the range of {name} is empty: no number is {own.spell_range()}")
    _quantifiers(1, [own])  # for the kernel's limits
    return Expression(own.alone())


def _quantifiers(size: int, listed: Sequence[Parameter]) -> Quantifiers:
    ranges = {own.name: {key: write(x) for key, x in own.ends} for own in listed}
    return Quantifiers({"size": size, "parameters": ranges}, Meter())


class Parameters:
    """Those that one question meets. Only if it `quantifies` may one be left without a value."""

    def __init__(
        self, values: Mapping[str, Rational] | None = None, *, quantifies: bool = False
    ) -> None:
        self.values, self.quantifies = values or {}, quantifies
        self._met: dict[str, Parameter] = {}
        self._done: dict[Node, Sum] = {}

    @property
    def left(self) -> list[Parameter]:
        """Those that were met so far, and have no value."""
        return sorted(own for name, own in self._met.items() if name not in self.values)

    def quantifiers(self, size: int) -> Quantifiers:
        return _quantifiers(size, self.left)

    def __call__(self, x: Sum) -> Sum:
        """The graph that the user gets by writing each value in the place of its parameter."""
        if not has_parameter(x):
            return x
        for node in nodes_of(x, self._done):
            self._done[node] = self._image(node)
        return self._sum(x)

    def _sum(self, x: Sum) -> Sum:
        if not has_parameter(x):
            return x
        constant, scores = x.constant, []
        for symbol, n in x.scores:
            if symbol[0] == PARAMETER and (value := self._value(symbol[1])) is not None:
                constant += n * value
            else:
                scores.append((symbol, n))
        nodes = [(n, self._done[node]) for node, n in x.nodes]
        return total([(1, Sum(tuple(scores), constant)), *nodes], as_written=True)

    def _value(self, own: Parameter) -> Rational | None:
        name = own.name
        if own.is_cost:
            return None
        if (first := self._met.setdefault(name, own)) != own:
            raise InputError(
                f"two parameters are named {name}: one is {first.spell_range()}, and one is "
                f"{own.spell_range()}; give them two names, or use one of them throughout"
            )
        if name not in self.values:
            require(
                self.quantifies,
                f"the parameter {name} has no value, and only decide and bound take a range; "
                "ask one of those, or write a number in its place",
            )
            return None
        value = self.values[name]
        require(own.side.holds(value), f"{name} is {own.spell_range()}, and not {brief(value)}")
        return value

    def _image(self, node: Node) -> Sum:
        if not node.has_parameter:
            return node.alone()
        arguments = [self._sum(x) for x in node.arguments]
        if tuple(arguments) == node.arguments:
            return node.alone()
        try:
            image = _applied(node.operation, arguments)
        except InputError as error:
            at = ", ".join(f"{name} = {brief(x)}" for name, x in self.values.items())
            raise BadPart(node, f"the formula is undefined at {at}: {error}") from None
        kept = {inner for x in arguments for inner, _ in x.nodes}
        for made in nodes_of(image, kept):
            made.origin = None if made.is_atom else node.origin
        return image


def _applied(operation: str, arguments: Sequence[Sum]) -> Sum:
    """As the operators do it, and as Python does for numbers."""
    first, last = arguments[0], arguments[-1]
    if operation == PRODUCT and (first.is_number or last.is_number):
        number, other = (first, last) if first.is_number else (last, first)
        return total([(number.constant, other)], as_written=True)
    if operation == LOG:
        return logarithm(Expression(first)).expand()
    if operation in (POWER, SQUARE):
        exponent = last if operation == POWER else Sum((), 2)
        if not exponent.is_number:
            return (Expression(first) ** Expression(exponent)).expand()
        if first.is_number and (power := _power(first.constant, exponent.constant)) is not None:
            return Sum((), power)
        return (Expression(first) ** exponent.constant).expand()
    if operation == MAX and all(x.is_number for x in arguments):
        return max(arguments)
    return Node(operation, arguments).alone()


def _power(base: Rational, exponent: Rational) -> Rational | None:
    """None unless it is a rational of modest length."""
    require(base or exponent >= 0, "it divides by zero")
    require(base >= 0 or exponent.denominator == 1, "it takes a root of a negative number")
    if base in (0, 1):
        return base if exponent else 1
    bits = max(abs(base.numerator), base.denominator).bit_length()
    if exponent.denominator > bits or bits * abs(exponent.numerator) > MAX_BITS:
        return None
    if exponent.denominator > 1:
        from flint import fmpz

        root = Fraction(*(int(fmpz(n).root(exponent.denominator)) for n in base.as_integer_ratio()))
        if root**exponent.denominator != base:
            return None
        base = root
    return quotient(*(Fraction(base) ** exponent.numerator).as_integer_ratio())

"""The algebra in which a loss of your own is written: sums of scores, atoms and a constant.

A loss on 2,000 structures may build millions of expressions. So coefficients are integers over one
denominator, and a long sum is added up once, when it is first read.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm
from operator import is_
from typing import Any, NamedTuple, NoReturn

from exactsp.kernel.atoms import LOG_SUM_EXP, MAXIMUM, NON_POSITIVE, ZERO
from exactsp.kernel.base import InputError, require
from exactsp.kernel.forms import log_of
from exactsp.model import numbers, rounding
from exactsp.model.numbers import Numeric, Ratio, coefficient

NO_VALUE = (
    "scores are unknowns: they cannot be compared or passed to math functions; use the "
    "logsumexp, softplus, maximum, exp and square of exactsp, and ==, <= or >= in subject_to"
)
PRODUCT = (
    "scores cannot be multiplied by each other, since such a product, as in the focal loss, is not "
    "convex; write x * x as exactsp.square(x), and exp(a) * exp(b) as exactsp.exp(a + b)"
)
RATIO = (
    "since such a ratio, as in the Dice loss, is not convex; the log of a softmax is x - logsumexp"
)
POWER = (
    "the only power is the square of an affine form or of maximum(0, ...), since others, as in the "
    "focal loss, need not be convex; write e ** x as exactsp.exp(x)"
)
SOFTMAX = (
    "a softmax probability is not convex in the scores, and neither are the focal and Dice losses "
    "that use it; minus its logarithm is, as logsumexp(...) - x"
)
ABOVE = "; put a w.free(...) in place of each maximum, and keep it above the options by subject_to"

# A symbol is a part (slot, value), a free unknown (FREE, name), or the constant (LOG, n).
# In `given` it is (PROBABILITY, a spelled structure).
Symbol = tuple[int, Any]
FREE, LOG, PROBABILITY = -1, -2, -3


class Affine(NamedTuple):
    """Σ coefficient · score + constant. The symbols are in order, so equal functions are equal."""

    scores: tuple[tuple[Symbol, int | Fraction], ...]
    constant: int | Fraction


class Atom:
    """A convex function of affine options. `form` names the function."""

    def __init__(self, form: str, options: Iterable[Affine]) -> None:
        self.form, self.options = form, tuple(sorted(options))
        self._hash = hash((form, self.options))  # too slow to repeat at every look-up

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Atom) and (self.form, self.options) == (other.form, other.options)


@dataclass(slots=True)
class Sum:
    """(Σ n · score + Σ n · atom + constant) / denominator. Sums are shared, so none is changed."""

    scores: tuple[tuple[Symbol, int], ...] = ()
    atoms: tuple[tuple[Atom, int], ...] = ()
    constant: int = 0
    denominator: int = 1
    _affine: Affine | None = field(default=None, init=False)

    def value(self, numerator: int) -> int | Fraction:
        """An integer where it is one, since those hash and compare many times faster."""
        whole, rest = divmod(numerator, self.denominator)
        return Fraction(numerator, self.denominator) if rest else whole

    def affine(self) -> Affine:
        """All but the atoms."""
        if self._affine is None:
            scores = [(part, self.value(n)) for part, n in sorted(self.scores)]
            self._affine = Affine(tuple(scores), self.value(self.constant))
        return self._affine

    def shifted(self, whole: int) -> "Sum":
        """Plus an integer, as in a score plus a cost, for which nothing is collected or sorted."""
        scores, constant = self.affine()
        moved = Sum(
            self.scores, self.atoms, self.constant + whole * self.denominator, self.denominator
        )
        moved._affine = Affine(scores, constant + whole)
        return moved


# (earlier, factor, last) stands for earlier + factor · last, so adding to it copies nothing.
Chain = tuple["Chain | None", Ratio, Sum]
ONE, MINUS_ONE = Ratio(1), Ratio(-1)


def _add_up(summands: Sequence[tuple[Ratio, Sum]]) -> Sum:
    """Σ factor · sum, without the scores and atoms that cancel."""
    common = lcm(*{factor.denominator * x.denominator for factor, x in summands})
    scores: dict[Symbol, int] = {}
    atoms: dict[Atom, int] = {}
    constant = 0
    for factor, x in summands:
        times = factor.numerator * (common // (factor.denominator * x.denominator))
        for part, n in x.scores:
            scores[part] = scores.get(part, 0) + times * n
        for atom, n in x.atoms:
            atoms[atom] = atoms.get(atom, 0) + times * n
            if not atoms[atom]:  # at once, since the order of the atoms numbers the terms
                del atoms[atom]
        constant += times * x.constant
    shared = gcd(common, constant, *scores.values(), *atoms.values())
    return Sum(
        tuple([(part, n // shared) for part, n in scores.items() if n]),
        tuple([(atom, n // shared) for atom, n in atoms.items()]),
        constant // shared,
        common // shared,
    )


class Expression:
    """A sum of scores, atoms and a constant, with rational coefficients."""

    __slots__ = ("_chain",)

    def __init__(self, last: Sum, factor: Ratio = ONE, earlier: Chain | None = None) -> None:
        self._chain: Chain = (earlier, factor, last)

    def expand(self) -> Sum:
        """The expression with like terms collected."""
        earlier, factor, last = self._chain
        if earlier is None and factor is ONE:
            return last
        summands = [(factor, last)]
        while earlier is not None:
            earlier, factor, last = earlier
            summands.append((factor, last))
        total = _add_up(summands[::-1])
        self._chain = (None, ONE, total)
        return total

    def __add__(self, other: "Expression | Numeric") -> "Expression":
        that: Expression = lift(other)
        earlier, factor, last = that._chain
        if type(other) in (int, bool) and self._chain[0] is None:
            return Expression(self.expand().shifted(last.constant))
        if earlier is None:
            return Expression(last, factor, self._chain)
        return Expression(that.expand(), ONE, self._chain)

    def __mul__(self, other: Numeric) -> "Expression":
        require(not isinstance(other, Expression), PRODUCT)
        return Expression(self.expand(), coefficient(other, "a coefficient"))

    def __truediv__(self, other: Numeric) -> "Expression":
        require(
            not isinstance(other, Expression), f"scores cannot be divided by each other, {RATIO}"
        )
        divisor = coefficient(other, "a divisor")
        require(divisor.numerator, "it divides by zero")
        inverse = Fraction(divisor.denominator, divisor.numerator)
        return Expression(self.expand(), Ratio(*inverse.as_integer_ratio()))

    def __rtruediv__(self, other: Numeric) -> NoReturn:
        raise InputError(f"a number cannot be divided by scores, {RATIO}")

    def __pos__(self) -> "Expression":
        return self

    def __neg__(self) -> "Expression":
        return Expression(self.expand(), MINUS_ONE)

    def __sub__(self, other: "Expression | Numeric") -> "Expression":
        return Expression(lift(other).expand(), MINUS_ONE, self._chain)

    def __rsub__(self, other: Numeric) -> "Expression":
        return -self + other

    __radd__, __rmul__ = __add__, __mul__

    def _no_value(self, *_: object) -> NoReturn:
        raise InputError(NO_VALUE)

    __bool__ = __float__ = __lt__ = __gt__ = __ne__ = _no_value

    def __abs__(self) -> "Expression":
        require(not self.expand().atoms, "abs takes an affine form; of an atom it is not convex")
        return pool(MAXIMUM.name, [self, -self])

    def __pow__(self, exponent: Numeric) -> "Expression":
        require(not isinstance(exponent, Expression) and exponent in (1, 2), POWER)
        return self if exponent == 1 else squared(self.expand())

    def __rpow__(self, base: Numeric) -> NoReturn:
        raise InputError(POWER)

    def __le__(self, other: "Expression | Numeric") -> "Condition":
        return Condition(NON_POSITIVE.name, self - other)

    def __ge__(self, other: "Expression | Numeric") -> "Condition":
        return Condition(NON_POSITIVE.name, other - self)

    def __eq__(self, other: Any) -> "Condition":  # type: ignore[override]
        return Condition(ZERO.name, self - other)

    def _sympy_(self) -> NoReturn:
        """SymPy's hook. Refusing makes it leave `number * expression` to us, not call float()."""
        from sympy import SympifyError

        raise SympifyError(NO_VALUE)


@dataclass(frozen=True, eq=False)
class Condition:
    """`left` is at most 0, or is 0."""

    relation: str
    left: Expression

    def __bool__(self) -> NoReturn:
        raise InputError(NO_VALUE)


def lift(x: object) -> Expression:
    if isinstance(x, Expression):
        return x
    number = numbers.constant(x, "a constant")
    if isinstance(number, Ratio):
        return _constant(number)
    if number.log_of and rounding.takes_logarithm():
        move = rounding.posed(number) - number.value if number.is_guess else 0
        return logarithm(number.log_of) + move
    return _constant(coefficient(x, "a constant"))


def logarithm(x: Fraction) -> Expression:
    return Expression(Sum(tuple([((LOG, n), int(sign)) for n, sign in log_of(x).items()])))


@lru_cache(maxsize=256)
def _constant(x: Ratio) -> Expression:
    return Expression(Sum(constant=x.numerator, denominator=x.denominator))


def applied(form: str, options: Iterable[Affine]) -> Expression:
    return Expression(Sum(atoms=((Atom(form, options), 1),)))


# A normaliser is the same for every gold, and is made of the very same expressions.
_POOLED: deque[tuple[str, list[Expression], Expression]] = deque(maxlen=4)


def pool(form: str, arguments: Iterable[Any]) -> Expression:
    """The maximum or the log-sum-exp of the arguments, or of their items."""
    items: list[Any] = []
    for argument in arguments:
        single = isinstance(argument, (Expression, str)) or not isinstance(argument, Iterable)
        items += [argument] if single else argument
    for known_form, known, pooled in tuple(_POOLED):
        if known_form == form and len(known) == len(items) and all(map(is_, known, items)):
            return pooled
    options: list[Affine] = []
    for item in items:
        x = lift(item).expand()
        options += options_of(x, form, form)
    require(options, f"a {form} needs at least one option")
    # An atom of one option is that option.
    pooled = Expression(x) if len(options) == 1 else applied(form, options)
    if all(isinstance(item, Expression) for item in items):  # a float is read anew in each trial
        _POOLED.append((form, items, pooled))
    return pooled


def options_of(x: Sum, form: str, within: str) -> list[Affine]:
    """x as one F: a + F(b, c, ...) is F(a + b, a + c, ...), and a factor passes into a maximum."""
    if not x.atoms:
        return [x.affine()]
    (atom, weight), *more = x.atoms
    factor = x.value(weight)
    if more or atom.form != form or not (factor == 1 or (factor > 0 and form == MAXIMUM.name)):
        inner = " + ".join(f"{x.value(n)} * {each.form}(...)" for each, n in x.atoms[:3])
        softmax = any(each.form == LOG_SUM_EXP.name and n < 0 for each, n in x.atoms)
        require(not (softmax and within == "exp"), SOFTMAX)
        maxima = all(each.form == MAXIMUM.name and n > 0 for each, n in x.atoms)
        raise InputError(
            f"terms nest in {within}: it takes affine forms or one {form}, and the rules cannot "
            f"show it convex of {inner}" + (ABOVE if maxima else "")
        )
    outer = x.affine()
    options = []
    for option in atom.options:
        scores = dict(outer.scores)
        for symbol, n in option.scores:
            scores[symbol] = scores.get(symbol, 0) + factor * n
        kept = sorted((symbol, n) for symbol, n in scores.items() if n)
        options.append(Affine(tuple(kept), outer.constant + factor * option.constant))
    return options


def squared(x: Sum) -> Expression:
    if not x.atoms:
        return applied("square", [x.affine()]) if x.scores else lift(x.value(x.constant) ** 2)
    require(all(atom.form == MAXIMUM.name for atom, _ in x.atoms), POWER)
    options = options_of(x, MAXIMUM.name, "square")
    require(
        any(not scores and constant >= 0 for scores, constant in options),
        "the square of a maximum that may be negative is not convex; give the maximum a constant "
        "option of 0 or more, as in square(maximum(0, 1 - x))",
    )
    return applied("squared-hinge", [a for a in options if any(a)] or options)

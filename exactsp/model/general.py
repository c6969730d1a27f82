"""Any graph as a formula of the kernel. It keeps its shape, except that softmaxes are recognised.

Each rule is an identity wherever the graph is defined. What may be undefined is kept in `partial`.
"""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import permutations

from exactsp.kernel.base import InputError, Meter, Rational
from exactsp.kernel.formulas import formula as kernel
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.formula import SOFTMAX, SUM, Algebra, Formula
from exactsp.kernel.formulas.intervals import ZERO, Interval
from exactsp.model.graph import (
    EXP,
    LOG,
    LOG_OF,
    LOG_SUM_EXP,
    MAX,
    PARAMETER,
    POWER,
    PRODUCT,
    SQUARE,
    BadPart,
    Node,
    Sum,
    Symbol,
    has_parameter,
    nodes_of,
)


class Builder:
    """One for all the formulas of a loss, so that they share their log-sum-exps."""

    def __init__(self, name: Callable[[Symbol], str]) -> None:
        self.algebra, self.name = Algebra(Meter()), name
        self.symbols: dict[str, Symbol] = {}  # by the names of the unknowns
        self.sides: dict[str, Interval] = {}  # of those that are parameters
        self.zeros: Collection[Symbol] = ()  # from now on, these stand for 0
        self.partial: dict[Formula, Node] = {}  # logs and powers, and where each was written
        self._has_parameter = False
        self._done: dict[Node, Formula] = {}
        self._pools: dict[frozenset[tuple[Formula, int]], Formula] = {}
        self._exp, self._is_positive = cache(self._exponential), cache(self._positive)
        self._log_of_exps = cache(self._logarithm)

    def __call__(self, x: Sum) -> Formula:
        self._has_parameter = self._has_parameter or has_parameter(x)
        for node in nodes_of(x, self._done):
            self._done[node] = self._rule(node, [self._sum(y) for y in node.arguments])
        return self._sum(x)

    def _sum(self, x: Sum) -> Formula:
        terms = [(self.algebra.one, x.constant)] if x.constant else []
        terms += [(self._symbol(symbol), n) for symbol, n in x.scores if symbol not in self.zeros]
        whole = self.algebra.sum(terms + [(self._done[node], n) for node, n in x.nodes])
        for term, n in whole.terms.items():  # max(0, d) − max(0, −d) is d
            if n < 0 and term.operation == MAX and len(term.arguments) == 2:
                d = term.arguments[1]
                mirror = self._max([self.algebra.zero, -d])
                if term.arguments[0] is self.algebra.zero and whole.terms.get(mirror, 0) > 0:
                    whole = self.algebra.sum([(whole, 1), (term, -n), (mirror, n), (d, n)])
        return whole

    def _max(self, options: Sequence[Formula]) -> Formula:
        return self.algebra.apply(MAX, *sorted(options, key=lambda x: x is not self.algebra.zero))

    def _symbol(self, symbol: Symbol) -> Formula:
        if symbol[0] == LOG_OF:
            return self.algebra.apply(LOG, self.algebra.constant(symbol[1]))
        if symbol[0] == PARAMETER:
            name, side = symbol[1].name, symbol[1].side
            self.symbols[name], self.sides[name] = symbol, side
            return self.algebra.unknown(name, positive=side.low > ZERO)
        self.symbols[self.name(symbol)] = symbol
        return self.algebra.unknown(self.name(symbol))

    def _rule(self, node: Node, arguments: list[Formula]) -> Formula:
        algebra, first = self.algebra, arguments[0]
        if node.operation == LOG_SUM_EXP:
            return self._pool(arguments)
        if node.operation == MAX:
            return self._max(arguments)
        if node.operation == EXP:
            return self._exp(first)
        if node.operation == PRODUCT:
            return self._product(*arguments)
        if node.operation == LOG:
            return self._log(first, node)
        assert node.operation in (SQUARE, POWER)  # only the convex rules make the other atoms
        exponent = 2 if node.operation == SQUARE else arguments[1].number
        if exponent is None:
            if first is algebra.zero and self._is_positive(arguments[1]):
                return first
            return self._exp(self._product(arguments[1], self._log(first, node)))
        if first is algebra.zero and exponent < 0:
            raise BadPart(node, "the formula is undefined: it divides by 0")
        power = first**exponent
        if exponent < 0 or exponent.denominator > 1:
            for base, n in next(iter(power.terms), algebra.one).factors.items():
                if (n < 0 or n.denominator > 1) and not self._is_positive(base):
                    self.partial.setdefault(base**n, node)
        return self._gathered(power)

    def _log(self, x: Formula, node: Node) -> Formula:
        found = self._log_of_exps(x) or self.algebra.apply(LOG, x)
        if not self._is_positive(x):
            self.partial.setdefault(found, node)
        return found

    def _is_weight(self, x: Formula) -> bool:
        """Whether it has parameters, and no scores."""
        return bool(x.unknowns) and x.unknowns <= self.sides.keys()

    def _spread(self, weight: Formula, x: Formula) -> Formula:
        """Over the terms of a sum, as a number is."""
        return self.algebra.sum([(weight * term, n) for term, n in x.terms.items()])

    def _positive(self, x: Formula) -> bool:
        if self._is_weight(x):
            with suppress(InputError):  # it may be undefined
                own = {name: self.sides[name] for name in x.unknowns}
                return Box(self.algebra, own).enclose(x).low > ZERO
            return False
        if x.operation == SUM and not (x.terms and min(x.terms.values()) > 0):
            return False
        if x.operation in (SUM, kernel.PRODUCT):
            return all(map(self._is_positive, x.arguments))
        return x.operation in (EXP, SOFTMAX)

    def _pool(self, options: Sequence[Formula]) -> Formula:
        """Log-sum-exps that differ by a shift of all their options come out as one, plus that."""
        if len(options) == 1:
            return options[0]
        if self._has_parameter and all(x.unknowns <= self.sides.keys() for x in options):
            exps = [(self._exp(x), 1) for x in options]  # a softmax of these is no coordinate
            return self.algebra.apply(LOG, self.algebra.sum(exps))
        for high, low in permutations(options) if len(options) == 2 else ():
            if d := inside_abs(high - low):  # log(1 + exp −|d|) is log(1 + exp d) − max(0, d)
                pair = [self.algebra.zero, d]
                return high + self._pool(pair) - self._max(pair)
        weights: dict[Formula, list[Rational]] = {}
        for option in options:
            for term, n in option.terms.items():
                weights.setdefault(term, []).append(n)
        shift = self.algebra.sum([(x, _shift(ns, len(options))) for x, ns in weights.items()])
        moved = [option - shift for option in options]
        key = frozenset(Counter(moved).items())
        if key not in self._pools:
            moved.sort(key=lambda x: sorted(self.symbols[name] for name in x.unknowns))
            self._pools[key] = self.algebra.apply(LOG_SUM_EXP, *moved)
        return self._pools[key] + shift

    def _logarithm(self, x: Formula) -> Formula | None:
        """log x, if x is a positive sum of exps and numbers, which parameters may weigh."""
        if not (x.terms and min(x.terms.values()) > 0) or self._is_weight(x):
            return None
        weights = [base for term in x.terms for base in term.factors if base.operation != EXP]
        if not all(self._is_weight(base) and self._is_positive(base) for base in weights):
            return None
        options = []
        for term, weight in x.terms.items():
            logs = [
                (base.arguments[0] if base.operation == EXP else self.algebra.apply(LOG, base), n)
                for base, n in term.factors.items()
            ]
            sides = [(weight.numerator, 1), (weight.denominator, -1)]
            logs += [(self._symbol((LOG_OF, n)), sign) for n, sign in sides if n > 1]
            options.append(self.algebra.sum(logs))
        return self._pool(options)

    def _exponential(self, power: Formula) -> Formula:
        """exp(power), with each softmax and each exp of a log as a factor."""
        algebra = self.algebra
        factors, power = _softmaxes_out(power)
        for weight, inner in self._by_weight(power).items():  # a · (u − log Σ exp) is a · log q
            softmaxes, rest = _softmaxes_out(inner)
            logs = algebra.sum([(algebra.apply(LOG, q), n) for q, n in softmaxes])
            power += self._spread(weight, logs + rest - inner)
        for term, n in power.terms.items():
            if term.operation == LOG:
                factors.append((term.arguments[0], n))
                power = algebra.sum([(power, 1), (term, -n)])
        if power is not algebra.zero:
            factors.append((algebra.apply(EXP, power), 1))
        return algebra.product(factors)

    def _by_weight(self, x: Formula) -> dict[Formula, Formula]:
        """What each product of parameters multiplies."""
        found: dict[Formula, Formula] = {}
        for term, n in x.terms.items() if self.sides else ():
            weights = [pair for pair in term.factors.items() if self._is_weight(pair[0])]
            if weights:
                weight = self.algebra.product(weights)
                rest = self.algebra.product(p for p in term.factors.items() if p not in weights)
                found[weight] = self.algebra.sum(
                    [(found.get(weight, x.algebra.zero), 1), (rest, n)]
                )
        return found

    def _product(self, a: Formula, b: Formula) -> Formula:
        for weight, x in ((a, b), (b, a)):
            if self._is_weight(weight) and not self._is_weight(x):
                return self._spread(weight, x)
        for above, below in ((a, b), (b, a)):
            exps = len(above.terms) > 1 and all(map(_is_exp, above.terms))
            if exps and len(below.terms) == 1 and any(map(_divides, below.terms)):  # as in tanh
                terms = above.terms.items()
                return self.algebra.sum([(self._gathered(x * below), n) for x, n in terms])
        return self._gathered(a * b)

    def _gathered(self, product: Formula) -> Formula:
        """A product whose exps are divided by sums of exps is one of softmaxes."""
        if len(product.terms) != 1:
            return product
        ((term, weight),) = product.terms.items()
        logs, others, has_ratio = [], [], False
        for base, n in term.factors.items():
            if base.operation == EXP:
                logs.append((base.arguments[0], n))
                has_ratio = has_ratio or _divides(term)
            elif base.operation == SOFTMAX:
                logs.append((base.arguments[0] - base.arguments[1], n))
            elif n < 0 and (size := self._log_of_exps(base)):
                logs.append((size, n))
                has_ratio = True
            else:
                others.append((base, n))
        if not has_ratio:
            return product
        gathered = self.algebra.product([*others, (self._exp(self.algebra.sum(logs)), 1)])
        return self.algebra.sum([(gathered, weight)])


def inside_abs(x: Formula) -> Formula | None:
    """d, if x is |d|."""
    if len(x.terms) != 1:
        return None
    ((term, n),) = x.terms.items()
    if n < 0 or term.operation != MAX or len(term.arguments) != 2:
        return None
    first, second = term.arguments
    return x.algebra.sum([(second, n)]) if first is -second else None


def _is_exp(term: Formula) -> bool:
    return all(base.operation == EXP for base in term.factors)


def _divides(term: Formula) -> bool:
    """Whether a product has a normaliser."""
    powers = [x for base in term.factors if base.operation == EXP for x in base.arguments[0].terms]
    return any(x.operation in (SOFTMAX, LOG_SUM_EXP) for x in (*term.factors, *powers))


def _shift(weights: list[Rational], options: int) -> Rational:
    """Of a term's weights in the options: the one that all but one have, or else the least."""
    counts = Counter(weights)
    counts[0] += options - len(weights)
    ((commonest, n),) = counts.most_common(1)
    return commonest if n >= max(options - 1, 2) else min(+counts)


def _softmaxes_out(power: Formula) -> tuple[list[tuple[Formula, Rational]], Formula]:
    """exp(power), as powers of softmaxes times the exp of what is left."""
    algebra, factors = power.algebra, []
    for pool in [term for term in power.terms if term.operation == LOG_SUM_EXP]:
        while pool in power.terms and (found := _softmax_in(power, pool)):
            option, n = found
            factors.append((algebra.apply(SOFTMAX, option, pool), n))
            power = algebra.sum([(power, 1), (option, -n), (pool, n)])
    return factors, power


def _softmax_in(power: Formula, pool: Formula) -> tuple[Formula, Rational] | None:
    """The option, and the multiple of option − pool, that leave the fewest terms in the power."""
    algebra, whole = power.algebra, -power.terms[pool]
    rest = algebra.sum([(power, 1), (pool, whole)])
    if (only := algebra.sum([(rest, 1 / Fraction(whole))])) in pool.arguments:
        return only, whole
    best, most = None, 0
    for option in pool.arguments:
        ratios = [Fraction(rest.terms.get(x, 0), n) for x, n in option.terms.items() if x.unknowns]
        for n in [n for n in dict.fromkeys(ratios) if 0 < n / whole <= 1]:
            cleared = ratios.count(n) - ratios.count(Fraction(0))
            if cleared > most:
                best, most = (option, n), cleared
    numbers = [option for option in pool.arguments if not option.unknowns]
    if best is None and whole > 0 and numbers:
        return numbers[0], whole
    return best

"""A graph, rewritten as a sum of convex atoms as far as it goes.

Each rule is an identity for all real scores. A logarithm, a ratio or a root is taken only of what
is a positive sum of exps, and is a `BadPart` otherwise. So whatever is rewritten is defined
everywhere, and may cancel. A node that no rule lowers stays in the graph.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import chain, product
from math import log2

from exactsp.kernel.base import Rational, at_most, limits
from exactsp.model.graph import (
    EXP,
    LOG,
    LOG_OF,
    LOG_SUM_EXP,
    MAX,
    POWER,
    PRODUCT,
    SQUARE,
    SQUARED_HINGE,
    BadPart,
    Node,
    Sum,
    log_constant,
    nodes_of,
    quotient,
    total,
    under_log,
)

ZERO, ONE = Sum(), Sum((), 1)
MAX_BITS = 12  # of the number of exps that one product of sums is multiplied out to

NOT_CONVEX = "no rule shows it convex"


def rewritten(x: Sum) -> Sum:
    if all(node.is_atom for node, _ in x.nodes):
        return _merged(x)
    done: dict[Node, Sum] = {}

    def substituted(y: Sum) -> Sum:
        if all(node.is_atom for node, _ in y.nodes):
            return _merged(y)
        nodes = [(n, done.get(node) or node.alone()) for node, n in y.nodes]
        return _merged(total([(1, Sum(y.scores, y.constant)), *nodes]))

    for node in nodes_of(x):
        if not node.is_atom:
            done[node] = _rule(node, [substituted(y) for y in node.arguments])
            for left, _ in done[node].nodes:
                left.origin = left.origin or (None if left.is_atom else node.origin)
    return substituted(x)


def affine(x: Sum) -> Sum:
    """The same function, without nodes; or `BadPart`."""
    x = rewritten(x)
    if x.nodes:
        raise BadPart(x.nodes[0][0], "it is not affine")
    return x


def atoms(x: Sum) -> Sum:
    """The same function, with atoms of any weight for its only nodes; or `BadPart`."""
    x = rewritten(x)
    if all(node.is_atom for node, _ in x.nodes):
        return x
    return total([(1, Sum(x.scores, x.constant)), *((n, _atoms(node)) for node, n in x.nodes)])


def convex(x: Sum) -> Sum:
    """The same, and their weights are positive."""
    return require_positive(atoms(x))


def require_positive(x: Sum) -> Sum:
    for node, weight in x.nodes:
        if weight < 0:
            raise BadPart(node, NOT_CONVEX)
    return x


def _atoms(node: Node) -> Sum:
    if node.is_atom:
        return node.alone()
    if node.operation == EXP:
        if options := _options(node.arguments[0], MAX):
            return Node(EXP, options).alone()  # the kernel's exp is that of its greatest option
        exps = _multiplied_out(node.arguments[0])
        if all(each.is_atom for each, _ in exps.nodes):
            return exps
    raise BadPart(node, NOT_CONVEX)


def _rule(node: Node, arguments: list[Sum]) -> Sum:
    """The node, at arguments that are rewritten already."""
    if node.operation in (LOG_SUM_EXP, MAX):
        return _pooled(node.operation, arguments)
    if node.operation == EXP:
        return Node(EXP, arguments).alone()
    if node.operation == PRODUCT:
        return _product(*arguments)
    if node.operation == SQUARE:
        return _square(arguments[0])
    if node.operation == LOG:
        if (found := _logarithm(arguments[0])) is None:
            raise BadPart(node, NOT_CONVEX)
        return found
    base, (_, exponent, _) = arguments
    if (found := _power(base, exponent)) is not None:
        return found
    if exponent < 0 or exponent.denominator > 1:  # it may be undefined
        raise BadPart(node, NOT_CONVEX)
    return Node(POWER, arguments).alone()


def _times(factor: Rational, x: Sum) -> Sum:
    return total([(factor, x)])


def _options(x: Sum, operation: str) -> Sequence[Sum] | None:
    """x as one F: a + F(b, c, ...) is F(a + b, a + c, ...), and a factor passes into a maximum."""
    if not x.nodes:
        return [x]
    (node, weight), *more = x.nodes
    passes = weight == 1 or (weight > 0 and operation == MAX)
    if more or not (node.is_atom and node.operation == operation and passes):
        return None
    outer = Sum(x.scores, x.constant)
    if weight == 1 and outer == ZERO:
        return node.arguments
    return [total([(1, outer), (weight, option)]) for option in node.arguments]


def _pooled(operation: str, arguments: Sequence[Sum]) -> Sum:
    """A maximum or a log-sum-exp. Both pass on what is added to every option."""
    if len(arguments) == 1:
        return arguments[0]
    nested = [_options(x, operation) for x in arguments]
    if all(nested):
        options = list(chain.from_iterable(filter(None, nested)))
        at_most(len(options), limits.MAX_OPTIONS, "options")
        return Node(operation, options).alone()
    if operation == LOG_SUM_EXP and len(arguments) == 2 and (found := _unfolded(*arguments)):
        return found
    shared = set(arguments[0].nodes).intersection(*(x.nodes for x in arguments))
    if not shared:
        return Node(operation, arguments).alone()
    common = Sum(nodes=tuple(pair for pair in arguments[0].nodes if pair in shared))
    rests = [x._replace(nodes=tuple(p for p in x.nodes if p not in shared)) for x in arguments]
    return total([(1, common), (1, _pooled(operation, rests))])


def _unfolded(a: Sum, b: Sum) -> Sum | None:
    """A stable softplus: log(1 + exp −|d|) is log(1 + exp d) − max(0, d)."""
    for high, low in ((a, b), (b, a)):
        options = _options(total([(1, high), (-1, low)]), MAX) or ()
        if len(options) == 2 and options[0] == _times(-1, options[1]):
            pair = [ZERO, max(options)]
            soft, hard = Node(LOG_SUM_EXP, pair).alone(), Node(MAX, pair).alone()
            return total([(1, high), (1, soft), (-1, hard)])
    return None


@lru_cache(maxsize=4)  # a normaliser is the same for every gold
def _logarithm(x: Sum) -> Sum | None:
    """None unless x is shown to be positive."""
    if x.scores or any(node.operation != EXP for node, _ in x.nodes):
        return None
    exps = [(x.constant, ZERO)] if x.constant else []
    exps += [(n, node.arguments[0]) for node, n in x.nodes]
    if exps and all(n > 0 for n, _ in exps):
        logs = [a if n == 1 else total([(1, a), (1, log_constant(n))]) for n, a in exps]
        return _pooled(LOG_SUM_EXP, logs)
    # Over a common denominator, a difference such as 1 − sigmoid may be a positive sum too.
    divisors: dict[Node, Rational] = {}
    for node, n in chain.from_iterable(a.nodes for _, a in exps):
        if node.is_atom and node.operation == LOG_SUM_EXP and n < 0:
            divisors[node] = max(-n, divisors.get(node, 0))
    below = Sum(nodes=tuple(divisors.items()))
    above = total([(n, _multiplied_out(total([(1, a), (1, below)]))) for n, a in exps])
    if above.constant < 0 or any(n < 0 for _, n in above.nodes) or above == ZERO:
        return None
    found = _logarithm(above)
    return None if found is None else total([(1, found), (-1, below)])


def _multiplied_out(power: Sum) -> Sum:
    """exp(power), with each exp of a log-sum-exp written as its sum."""
    sums = {
        node: int(n)
        for node, n in power.nodes
        if node.is_atom and node.operation == LOG_SUM_EXP and n > 0 and n.denominator == 1
    }
    bits = sum(min(n, MAX_BITS + 1) * log2(len(node.arguments)) for node, n in sums.items())
    if bits > MAX_BITS:
        sums = {}
    rest = total([(1, power), (-1, Sum(nodes=tuple(sums.items())))])
    choices = product(*(node.arguments for node, n in sums.items() for _ in range(n)))
    powers = [total([(1, x) for x in (rest, *choice)]) for choice in choices]
    return total([(1, _exponential(x)) for x in powers])


def _exponential(power: Sum) -> Sum:
    """exp(power), with its rational factor outside."""
    logs = tuple((s, n) for s, n in power.scores if s[0] == LOG_OF and n.denominator == 1)
    rest = _merged(total([(1, power), (-1, Sum(logs))]))
    return _times(under_log(logs)[0], ONE if rest == ZERO else Node(EXP, [rest]).alone())


def _signed_logarithm(x: Sum) -> tuple[int, Sum] | None:
    """The sign of x and log |x|, if it is shown never to be 0."""
    if (found := _logarithm(x)) is not None:
        return 1, found
    found = _logarithm(_times(-1, x))
    return None if found is None else (-1, found)


def _power(base: Sum, exponent: Rational) -> Sum | None:
    if not exponent:
        return ONE
    if base == ZERO and exponent > 0:
        return ZERO
    if (found := _signed_logarithm(base)) is None or (found[0] < 0 and exponent.denominator > 1):
        return None
    sign, size = found
    return _times(sign if exponent % 2 == 1 else 1, _exponential(_times(exponent, size)))


def _square(x: Sum) -> Sum:
    if x.nodes and (options := _options(x, MAX) or _options(_times(-1, x), MAX)):
        if any(option.is_number and option.constant >= 0 for option in options):
            return Node(SQUARED_HINGE, [a for a in options if a != ZERO] or options).alone()
        if len(options) == 2 and options[0] == _times(-1, options[1]):  # |a|²
            return _square(max(options))
    return _power(x, 2) or Node(SQUARE, [x]).alone()


def _product(a: Sum, b: Sum) -> Sum:
    if a.is_number or b.is_number:
        return _times(a.constant, b) if a.is_number else _times(b.constant, a)
    if (first := _signed_logarithm(a)) and (second := _signed_logarithm(b)):
        return _times(first[0] * second[0], _exponential(total([(1, first[1]), (1, second[1])])))
    # a · (ratio · a + shift) is a square. The plainer factor is squared, as in 2 * x * x.
    a, b = sorted((a, b), key=_height)
    leader, n = (*a.scores, *a.nodes)[0]
    ratio = quotient(dict([*b.scores, *b.nodes]).get(leader, 0), n)
    shift = total([(1, b), (-ratio, a)])
    if shift.is_number:
        return total([(ratio, _square(a)), (shift.constant, a)])
    return Node(PRODUCT, [a, b]).alone()


def _height(x: Sum) -> int:
    return max(max(abs(n.numerator), n.denominator) for _, n in (*x.scores, *x.nodes))


def _merged(x: Sum) -> Sum:
    """An atom of negative weight joins its like, as in softplus(m) = softplus(−m) + m."""
    if len(x.nodes) < 2 or all(n > 0 or not node.is_atom for node, n in x.nodes):
        return x
    kin: dict[Node, list[tuple[Rational, Node, Rational, Sum]]] = {}
    for node, weight in x.nodes:
        if node.is_atom and node.operation in _STANDARD:
            standard, scale, rest = _STANDARD[node.operation](node)
            kin.setdefault(standard, []).append((weight, node, scale, rest))
    summands: list[tuple[Rational, Sum]] = [(1, x)]
    for alike in kin.values():
        if any(weight < 0 for weight, *_ in alike):
            _, heaviest, unit, its_rest = max(alike, key=lambda each: each[0] * each[2])
            for weight, node, scale, rest in alike:
                moved = quotient(weight * scale, unit)
                summands += [(-weight, node.alone()), (weight, rest)]
                summands += [(moved, heaviest.alone()), (-moved, its_rest)]
    return total(summands)


def alike(sums: Sequence[Sum]) -> list[Sum]:
    """Sums of atoms, in which like atoms are one: then they cancel in a mean of the sums."""
    first: dict[Node, tuple[Node, Rational, Sum]] = {}

    @cache
    def image(node: Node) -> Sum:
        if node.operation not in _STANDARD:
            return node.alone()
        standard, scale, rest = _STANDARD[node.operation](node)
        kept, unit, its_rest = first.setdefault(standard, (node, scale, rest))
        ratio = quotient(scale, unit)
        return total([(ratio, kept.alone()), (-ratio, its_rest), (1, rest)])

    return [
        total([(1, Sum(x.scores, x.constant)), *((n, image(node)) for node, n in x.nodes)])
        for x in sums
    ]


Standard = tuple[Node, Rational, Sum]  # an atom is scale · standard + an affine rest


def _centred(node: Node) -> Standard:
    mean = total([(quotient(1, len(node.arguments)), x) for x in node.arguments])
    options = [total([(1, x), (-1, mean)]) for x in node.arguments]
    sizes = [max(n, -n) for x in options for _, n in x.scores]
    scale = max(sizes) if sizes and node.operation == MAX else 1
    return Node(node.operation, [_times(quotient(1, scale), x) for x in options]), scale, mean


def _monic(node: Node) -> Standard:
    """(c · u + d)² = c² · u² + 2d · (c · u) + d²."""
    scores, d, _ = node.arguments[0]
    c = scores[0][1]
    rest = total([(2 * d, Sum(scores)), (d * d, ONE)])
    return Node(SQUARE, [_times(quotient(1, c), Sum(scores))]), c * c, rest


_STANDARD: dict[str, Callable[[Node], Standard]] = {
    LOG_SUM_EXP: _centred,
    MAX: _centred,
    SQUARE: _monic,
}

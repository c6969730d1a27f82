"""The derivative of a formula whose kinks are hidden by powers, written without any jump."""

from collections.abc import Mapping

from exactsp.coq import NotCovered
from exactsp.coq.signs.expressions import Expr, Region, apply
from exactsp.coq.signs.polynomials import same
from exactsp.kernel.formulas.formula import MAX, SLOPE, Formula, bottom_up
from exactsp.kernel.quantifiers import X

MAX_KINKS = 6


def without_slopes(derivative: Formula) -> Formula:
    """max(0, t)² has the derivative 2 · max(0, t) · t′, and |t|² has 2 · t · t′."""
    zero = derivative.algebra.zero

    def rule(node: Formula, arguments: list[Formula]) -> Formula:
        if node.operation == SLOPE:
            if len(arguments) > 4:
                raise NotCovered("a bound by curvature has a maximum of more than two options")
            return arguments[3 if arguments[0] is zero else 2]
        if node.operation == MAX and len(arguments) == 2 and arguments[0] + arguments[1] is zero:
            return arguments[0] if X in node.unknowns else node
        return node.algebra.like(node, arguments)

    return bottom_up(rule)(derivative)


def _slopes(e: Expr) -> list[Expr]:
    inner = [slope for x in e.arguments for slope in _slopes(x)]
    return list(dict.fromkeys(inner + [e] * (e.head == "Slope")))


def _rewritten(e: Expr, table: Mapping[Expr, Expr]) -> Expr:
    e = e._replace(arguments=tuple(_rewritten(x, table) for x in e.arguments))
    return table.get(e, e)


def _same_by_cases(kinks: list[Expr], left: Expr, right: Expr, region: Region) -> bool:
    if not kinks:
        return same(left, right, region)
    kink, *others = kinks
    options, rates = kink.arguments[:2], kink.arguments[2:]
    tables = [{apply("Max", *options): x, kink: r} for x, r in zip(options, rates, strict=True)]
    sides = ((_rewritten(left, table), _rewritten(right, table)) for table in tables)
    return all(_same_by_cases(others, *pair, region) for pair in sides)


def cases_between(derivative: Expr, other: Expr, region: Region) -> list[Expr]:
    """The kinks with which `same_by_cases` of RateSigns.v holds."""
    kinks = _slopes(derivative)
    if len(kinks) > MAX_KINKS:
        raise NotCovered(f"it has more than {MAX_KINKS} maxima")
    if not _same_by_cases(kinks, derivative, other, region):
        raise NotCovered("a maximum is not max(0, t) to a whole power, nor |t| to an even one")
    return kinks

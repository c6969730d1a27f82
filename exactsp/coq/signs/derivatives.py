"""The derivative of an expression, and the conditions for it, as in Derivatives.v."""

from exactsp.coq import NotCovered
from exactsp.coq.signs.expressions import Expr, Region, add, apply, multiply, ratio, subtract, whole
from exactsp.coq.signs.polynomials import same
from exactsp.kernel.formulas.intervals import ZERO

UNKNOWN = Expr("Var")  # x has the number 0


def _occurs(unknown: Expr, e: Expr) -> bool:
    return e == unknown or any(_occurs(unknown, x) for x in e.arguments)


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


def derive(e: Expr, region: Region, unknown: Expr = UNKNOWN) -> Expr:
    if e == unknown or not _occurs(unknown, e):
        return whole(int(e == unknown))
    rates = [derive(x, region, unknown) for x in e.arguments]
    if len(rates) == 1:
        return multiply(_outer(e), rates[0])
    (a, b), (of_a, of_b) = e.arguments, rates
    if e.head == "Max":
        return region.slope(a, b, of_a, of_b)
    return add(of_a, of_b) if e.head == "Add" else add(multiply(of_a, b), multiply(a, of_b))


def require_tame(e: Expr, region: Region, unknown: Expr = UNKNOWN) -> None:
    if not _occurs(unknown, e):
        return
    if e.head in ("Inv", "Power", "Ln"):
        base = region.enclose(e.arguments[0])
        has_value = e.head == "Inv" or base.low >= ZERO
        if not has_value or (base.holds(0) and e.number <= 1):
            raise NotCovered("a divisor, a logarithm or a root may have no derivative")
    for argument in e.arguments:
        require_tame(argument, region, unknown)


def is_smooth(e: Expr, region: Region, flat: bool = False) -> bool:
    """`flat` says that a power above 1 is taken of it."""
    if not _occurs(UNKNOWN, e):
        return True
    inner = [is_smooth(x, region, e.number > 1) for x in e.arguments]
    if e.head != "Max":
        return all(inner)
    a, b = e.arguments
    leads = [region.is_positive(subtract(a, b)), region.is_positive(subtract(b, a))]
    if any(leads):
        return inner[leads.index(True)]
    return flat and all(inner) and any(same(x, whole(0), region) for x in (a, b, add(a, b)))

"""The stationary point of a strictly convex risk: by logarithms, or as a root of polynomials."""

from collections.abc import Sequence
from math import prod
from typing import Any

import sympy as sp

from exactsp.kernel.atoms import LOG_SUM_EXP, SQUARE
from exactsp.prove import Unbounded, Undecided
from exactsp.prove.symbolic.rational_functions import is_zero, simplest
from exactsp.prove.symbolic.terms import (
    Summand,
    Values,
    coefficients,
    gradient,
    opaque,
    split_log,
    symbols_in,
)

# What the solvers are given is decided by these sizes, never by a clock.
MAX_BITS = 400
MAX_CLEARED = 200  # summands in the product of a condition's denominators
MAX_UNKNOWNS, MAX_BEZOUT = 6, 36  # of a system of polynomials
MAX_SYMBOLIC_UNKNOWNS, MAX_MATRIX_SYMBOLS = 3, 4  # of a linear system whose matrix holds symbols
MAX_GENERAL_UNKNOWNS, MAX_GENERAL_DEGREE = 3, 12  # unless the risk is plain

AT_INFINITY = "the risk has no finite minimiser; check proves verdicts at infinity too"
INEQUALITY = "derive takes equality constraints only; check takes inequalities too"
NOT_SMOOTH = (
    "derive solves smooth losses, and this one holds a maximum or an abs; check proves its verdict"
)
NO_ROOT = "SymPy found no positive root; closed forms are sought only in rationals and square roots"
UNBOUNDED = "the risk is unbounded below, so it has no optimum"


def at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise Undecided(f"SymPy is not asked about more than {limit:,} {what}")


def too_hard(what: str) -> Undecided:
    return Undecided(
        f"the stationarity conditions have {what}, which is past what SymPy's solver is asked; "
        "check needs no closed form"
    )


def stationary(
    terms: Sequence[Summand], rest: Any, w: Sequence[Any], plain: bool, sparse: bool
) -> Values:
    """A `plain` risk has small integers in its options; the cubics of a `sparse` one, few roots."""
    atoms = {term.atom for term in terms}
    if atoms == {SQUARE}:
        return solved(gradient(terms, rest, w), w)
    if point := _by_slopes(terms, rest, w):
        return point
    if SQUARE in atoms:
        raise Undecided(
            "the stationarity conditions mix a score with its exponential, "
            "so no closed form is sought"
        )
    return _by_pairs(terms, rest, w) or _by_polynomials(terms, rest, w, plain, sparse)


def linear_solution(equations: Sequence[Any], wanted: Sequence[Any]) -> Values | None:
    """Each unknown, in terms of those that stay free."""
    logs = opaque(equations)
    back = {dummy: x for x, dummy in logs.items()}
    for values in sp.linsolve([x.xreplace(logs) for x in equations], list(wanted)):
        return {x: value.xreplace(back) for x, value in zip(wanted, values, strict=True)}
    return None


def require_few_symbols(matrix: Any) -> None:
    n, symbols = matrix.rows, max(len(symbols_in(row)) for row in matrix.tolist())
    if n > 1 and symbols > (MAX_MATRIX_SYMBOLS if n <= MAX_SYMBOLIC_UNKNOWNS else 0):
        raise too_hard(f"{n} unknowns and {symbols} symbols")


def solved(slopes: Sequence[Any], w: Sequence[Any]) -> Values:
    """Where the gradient of a strictly convex quadratic vanishes."""
    matrix, right = sp.linear_eq_to_matrix(slopes, w)
    matrix = matrix.applyfunc(simplest)
    require_few_symbols(matrix)
    # This method cancels nothing, which SymPy does slowly.
    solution = matrix.LUsolve(right.applyfunc(simplest), iszerofunc=is_zero)
    return dict(zip(w, map(simplest, solution), strict=True))


def _by_slopes(terms: Sequence[Summand], rest: Any, w: Sequence[Any]) -> Values | None:
    """Stationarity is linear in the slopes. If it fixes them, they fix the options.

    So they do if all atoms are exps, and the slopes are fixed up to one factor.
    """
    if sum(len(term.curved()) for term in terms) > len(w) + 1:
        return None
    options = [(k, t) for k, term in enumerate(terms) for t in term.options]
    shifts = {k: sp.Dummy() for k, term in enumerate(terms) if term.atom is LOG_SUM_EXP}
    sums = [[int(k == softmax) for k, _ in options] for softmax in shifts]
    matrix = sp.Matrix([*zip(*coefficients([t for _, t in options], w), strict=True), *sums])
    right = sp.Matrix([-rest.diff(x) for x in w] + [terms[k].weight for k in shifts])
    if matrix.is_square:
        slopes = matrix.inv() * right
    elif shifts or any(term.atom is SQUARE for term in terms) or not right.is_zero_matrix:
        return None
    else:
        (slopes,), shifts = matrix.nullspace(), dict.fromkeys(range(len(terms)), sp.Dummy())

    tangents = []
    for (k, t), slope in zip(options, slopes, strict=True):
        share = simplest(slope / terms[k].weight)
        if terms[k].atom is SQUARE:
            tangents.append(t - share / 2)
        elif share.is_positive:
            tangents.append(t + shifts.get(k, 0) - split_log(share))
        elif share.is_negative and matrix.is_square:
            raise Unbounded(UNBOUNDED)
        else:
            unless = f"the risk has a finite minimiser only if {share} is positive"
            raise Undecided(AT_INFINITY if share.is_nonpositive else unless)
    return linear_solution(tangents, [*w, *dict.fromkeys(shifts.values())])


def _by_pairs(terms: Sequence[Summand], rest: Any, w: Sequence[Any]) -> Values | None:
    """A point where each exp balances the exp of the opposite form, as in ranking losses."""
    if any(term.atom is LOG_SUM_EXP for term in terms) or rest.has(*w):
        return None
    logs = {t.as_independent(*w, as_Add=True)[1]: t + split_log(x) for x, _, (t,) in terms}
    if len(logs) < len(terms) or any(-form not in logs for form in logs):
        return None
    return linear_solution([x - logs[-form] for form, x in logs.items()], w)


def polynomials(terms: Sequence[Summand], rest: Any, point: Values) -> list[Any]:
    """The gradient without its denominators, where each unknown is a multiple of a logarithm."""
    for x in point:
        shared = [len(term.options) for term in terms if x in symbols_in(term.options)]
        if prod(shared) > MAX_CLEARED:
            raise too_hard(f"{len(shared)} denominators")
    derivatives = gradient(terms, rest, list(point), [term.at(point) for term in terms])
    return [sp.expand(simplest(x).as_numer_denom()[0]) for x in derivatives]


def _by_polynomials(
    terms: Sequence[Summand], rest: Any, w: Sequence[Any], plain: bool, sparse: bool
) -> Values:
    """In u = exp(step · w), stationarity is a system of polynomials."""
    constants: Values = {}  # a symbol for each irrational one

    def named(t: Any) -> Any:
        constant, form = t.as_independent(*w, as_Add=True)
        if sp.exp(constant).is_Rational:
            return t
        return form + sp.log(constants.setdefault(sp.exp(constant), sp.Dummy(positive=True)))

    terms = [term._replace(options=[*map(named, term.options)]) for term in terms]
    rows = coefficients([t for term in terms for t in term.options], w)
    steps = [abs(sp.gcd_list(column)) for column in zip(*rows, strict=True)]
    degree = max(sum(abs(a / step) for a, step in zip(row, steps, strict=True)) for row in rows)
    symbolic = constants or symbols_in([term.weight for term in terms] + [*map(rest.diff, w)])
    most = 1 if symbolic else MAX_GENERAL_UNKNOWNS
    if not plain and (len(w) > most or degree > MAX_GENERAL_DEGREE):
        beside = ", with symbols or irrational constants" if symbolic else ""
        raise too_hard(f"degree {degree} or more in {len(w)} unknown(s){beside}")
    u = [sp.Dummy(positive=True) for _ in w]
    point = {x: sp.log(weight) / step for x, weight, step in zip(w, u, steps, strict=True)}
    equations = polynomials(terms, rest, point)
    if any(not x.has(*u) for x in equations):
        raise Undecided(AT_INFINITY)
    root, back = _positive_root(equations, u, sparse), {c: x for x, c in constants.items()}
    return {x: value.xreplace(root).xreplace(back) for x, value in point.items()}


def _positive_root(equations: Sequence[Any], u: Sequence[Any], sparse: bool) -> Values:
    """Solve a triangular system from its last unknown to its first."""
    degrees = [sp.Poly(x, *u, domain="EX").total_degree() for x in equations]
    if len(u) > 1 and max(degrees) > 1:
        few_roots = prod(degrees) <= MAX_BEZOUT or (sparse and max(degrees) <= 3)
        if len(u) > MAX_UNKNOWNS or not few_roots:
            raise too_hard(f"{len(u)} unknowns and degree {max(degrees)}")
        equations = _triangular(equations, u)
    elif len(u) > 1:
        equations = [x - value for x, value in (linear_solution(equations, u) or {}).items()]
    roots: list[Values] = [{}]
    for i in reversed(range(len(u))):
        own = [x for x in equations if x.has(u[i]) and not x.has(*u[:i])]
        extended = []
        for root in roots:
            left = [x for x in (simplest(x.xreplace(root)) for x in own) if x.has(u[i])]
            extended += [root | {u[i]: x} for last in left[-1:] for x in square_roots(last, u[i])]
        roots = [root for root in extended if all(is_zero(x.xreplace(root)) for x in own[:-1])]
    if not roots:
        raise Undecided(NO_ROOT)
    return roots[0]


def _triangular(equations: Sequence[Any], u: Sequence[Any]) -> list[Any]:
    """A lexicographic Gröbner basis for the same roots, but for those with a zero."""
    inverse = sp.Dummy()
    nonzero = inverse * sp.Mul(*u) - 1
    basis = sp.groebner([*equations, nonzero], inverse, *u, order="grevlex", field=True)
    if not basis.is_zero_dimensional:
        raise Undecided("the cleared stationarity conditions have a curve of spurious roots")
    return [x for x in basis.fglm("lex").exprs if not x.has(inverse)]


def square_roots(factored: Any, u: Any) -> list[Any]:
    """The positive roots of the factors of degree 1 and 2. Higher radicals make SymPy hang."""
    roots = []
    for power in sp.Mul.make_args(factored):
        factor = sp.expand(power.as_base_exp()[0])
        if not factor.has(u) or sp.degree(factor, u) > 2:
            continue
        a, b, c = (factor.coeff(u, n) for n in (2, 1, 0))
        if a.is_negative:
            a, b, c = -a, -b, -c
        radical = sp.sqrt(simplest(b * b - 4 * a * c))
        both = [-c / b] if a == 0 else [(side * radical - b) / (2 * a) for side in (1, -1)]
        if a.is_positive and c.is_negative:  # one is positive, though SymPy may not see which
            roots.append(simplest(both[0]))
        else:
            roots += [x for x in map(simplest, both) if x.is_positive]
    return roots

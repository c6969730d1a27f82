"""The least point of a risk in probabilities and reals, which need not be convex in the scores.

A stationary point need not be least, so each method here also shows that its own is.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import sympy as sp

from exactsp.prove import Undecided
from exactsp.prove.symbolic import roots
from exactsp.prove.symbolic.rational_functions import simplest
from exactsp.prove.symbolic.terms import Values

Weights = dict[Any, Any]  # of the functions whose weighted sum is the risk
Rows = Sequence[Sequence[Any]]  # each softmax's probabilities, but for the first: 1 less the others

MAX_DEGREE = 200  # of the derivative of a risk in one unknown

ON_A_FACE = (
    "no stationary point is seen to have every probability above 0, so the optimum may lie at "
    "infinity; check proves verdicts there too"
)
NOT_LEAST = (
    "SymPy cannot show that the risk has one stationary point and is least there; "
    "check needs no closed form"
)


def minimiser(weights: Weights, unknowns: Sequence[Any], rows: Rows) -> Values:
    """The unknowns that no row holds are reals."""
    risk = sp.Add(*(weight * x for x, weight in weights.items()))
    if all(x.is_polynomial(*unknowns) and _degree(x, unknowns) <= 2 for x in weights):
        return _of_quadratic(risk, unknowns, rows)
    if sum(map(len, rows)) == len(unknowns) and (point := _of_powers(weights, unknowns, rows)):
        return point
    if len(unknowns) > 1:
        raise roots.too_hard(f"{len(unknowns)} coupled unknowns and no common power")
    return _of_one_unknown(risk, unknowns[0], is_probability=bool(rows))


def _degree(x: Any, unknowns: Sequence[Any]) -> int:
    """A bound on the degree of x as one fraction, found without expanding it."""
    if x.is_Pow and x.exp.is_Integer:
        return abs(int(x.exp)) * _degree(x.base, unknowns)
    degrees = [_degree(argument, unknowns) for argument in x.args] or [int(x in unknowns)]
    return max(degrees) if x.is_Add and x.is_polynomial(*unknowns) else sum(degrees)


def _of_quadratic(risk: Any, unknowns: Sequence[Any], rows: Rows) -> Values:
    slopes = [sp.expand_mul(risk.diff(x)) for x in unknowns]
    hessian = sp.Matrix(slopes).jacobian(unknowns).applyfunc(simplest)
    if hessian.is_zero_matrix:
        raise Undecided(ON_A_FACE if rows else NOT_LEAST)
    roots.require_few_symbols(hessian)
    if hessian.rows > roots.MAX_SYMBOLIC_UNKNOWNS and not all(x.is_Rational for x in hessian):
        raise roots.too_hard(f"{hessian.rows} unknowns and irrational constants")
    _, pivots = hessian.LDLdecomposition(hermitian=False)
    if not all(simplest(x).is_positive for x in pivots.diagonal()):
        raise Undecided(NOT_LEAST)
    point = roots.solved(slopes, unknowns)
    for row in rows:
        others = [point[q] for q in row]
        if not all(simplest(x).is_positive for x in (1 - sp.Add(*others), *others)):
            raise Undecided(ON_A_FACE)
    return point


def _of_powers(weights: Weights, unknowns: Sequence[Any], rows: Rows) -> Values | None:
    """Σ weight · ℓ^a, or Σ weight · log ℓ, over one more affine form ℓ than there are unknowns.

    Stationarity is linear in the slopes, and fixes them up to a factor. They fix each ℓ likewise.
    """
    powers = [(x.args[0], sp.S.Zero) if x.func is sp.log else x.as_base_exp() for x in weights]
    forms, exponent = [form for form, _ in powers], powers[0][1]
    if not exponent.is_Rational or any(a != exponent for _, a in powers):
        return None
    if not all(_is_positive_form(form, rows) for form in forms):
        return None
    if len(forms) <= len(unknowns):
        raise Undecided(ON_A_FACE)
    directions = sp.Matrix(forms).jacobian(unknowns).T.nullspace()
    if len(directions) != 1:
        return None
    # The slope of a term is rate · ℓ^(a − 1), so the term is convex if rate · (a − 1) is positive.
    rates = [weight * (exponent or 1) for weight in weights.values()]
    if not all(simplest(rate * (exponent - 1)).is_positive for rate in rates):
        raise Undecided(NOT_LEAST)
    (slopes,) = directions
    if not all(x.is_positive for x in slopes):
        raise Undecided(ON_A_FACE)
    ratios = [simplest(rate * (exponent - 1) / x) for rate, x in zip(rates, slopes, strict=True)]
    sizes = sp.Matrix([x ** (1 / (1 - exponent)) for x in _without_common_factor(ratios)])
    # The forms are a multiple of these sizes, and a linear map takes the forms to (unknowns, 1).
    matrix, right = sp.linear_eq_to_matrix(forms, unknowns)
    if (matrix := matrix.row_join(-right)).det() == 0:
        return None
    *scaled, scale = matrix.inv() * sizes
    point = dict(zip(unknowns, scaled, strict=True))
    for row in rows:
        others = [point[q] for q in row]
        if not all(_is_positive(x) for x in (scale - sp.Add(*others), *others)):
            raise Undecided(ON_A_FACE)
    return {q: x / scale for q, x in point.items()}


def _without_common_factor(ratios: Sequence[Any]) -> list[Any]:
    relative = [simplest(x / ratios[0]) for x in ratios]
    common = sp.lcm_list([sp.denom(x) for x in relative])
    return [simplest(x * common) for x in relative] if common.is_positive else relative


def _is_positive(x: Any) -> bool:
    return bool(x.is_positive or (x.is_rational_function() and simplest(x).is_positive))


def _is_positive_form(x: Any, rows: Rows) -> bool:
    """Whether it is affine, with rational coefficients, and at least 0 at each vertex."""
    table = x.as_coefficients_dict()
    if not table.keys() <= {sp.S.One, *(q for row in rows for q in row)}:
        return False
    return bool(table[sp.S.One] + sum(min(0, *(table[q] for q in row)) for row in rows) >= 0)


def _of_one_unknown(risk: Any, x: Any, is_probability: bool) -> Values:
    """In the odds t, the derivative is a rational function that changes sign once, upwards."""
    t = sp.Dummy(positive=True)
    value = t / (1 + t) if is_probability else sp.log(t)
    slope = risk.diff(x).xreplace({x: value})
    if not slope.is_rational_function(t):
        raise roots.too_hard("no rational form in a probability or in the exp of a score")
    if _degree(slope, [t]) > MAX_DEGREE:
        raise roots.too_hard(f"a degree past {MAX_DEGREE}")
    top, bottom = simplest(slope).as_numer_denom()
    if not (bottom.is_positive or bottom.is_negative):
        raise Undecided(NOT_LEAST)
    factors = sp.Mul.make_args(top if bottom.is_positive else -top)
    rising = sp.Mul(*(factor for factor in factors if not factor.is_positive))
    # By Descartes' rule of signs.
    signs = [sp.sign(simplest(c)) for c in sp.Poly(rising, t).coeffs()]
    if len(signs) == 3 and (signs[0], signs[2]) == (1, -1):
        del signs[1]  # whichever it is
    runs = [sign for sign, _ in groupby(signs)]
    if runs != [1, -1]:
        raise Undecided(ON_A_FACE if runs in ([1], [-1]) else NOT_LEAST)
    for root in roots.square_roots(rising, t):
        return {x: simplest(root / (1 + root)) if is_probability else sp.log(root)}
    raise Undecided(roots.NO_ROOT)

"""Optimal scores of a loss made of exps, squares and log-sum-exps, under equality constraints.

The constraints and flat directions are eliminated, and what is left splits into independent
systems. Whatever solves a system, the answer is substituted into the gradient at the end.
"""

from collections.abc import Iterable, Mapping, Sequence
from math import gcd, lcm, prod
from typing import Any, NamedTuple

import sympy as sp

from exactsp.kernel.atoms import LOG_SUM_EXP, ZERO
from exactsp.kernel.base import InputError, bit_size
from exactsp.kernel.forms import ONE, Form, unknowns
from exactsp.kernel.losses import ConvexLoss
from exactsp.kernel.spaces import Space, Structure
from exactsp.prove import Unbounded, Undecided
from exactsp.prove.symbolic.rational_functions import is_zero, simplest
from exactsp.prove.symbolic.stationarity import MAX_BITS, MAX_OPTIONS, positive_root
from exactsp.records import Derivation

EXP, SQUARE, SOFTMAX = "exp", "square", LOG_SUM_EXP.name

# What the solvers are given is decided by these sizes, never by a clock.
MAX_NAMES = 60
MAX_SYMBOLS = 16
MAX_SYMBOLIC_UNKNOWNS = 3  # in a linear system whose matrix holds symbols
MAX_MATRIX_SYMBOLS = 4
MAX_POLYNOMIAL_UNKNOWNS = 3  # and with symbols, one
MAX_DEGREE = 12
MAX_COEFFICIENT = 10_000  # it may become an exponent

AT_INFINITY = "the risk has no finite minimiser; check proves verdicts at infinity too"
UNBOUNDED = "the risk is unbounded below, so it has no optimum"
Point = dict[Any, Any]


class Term(NamedTuple):
    weight: Any
    atom: str
    options: tuple[Any, ...]

    def at(self, point: Mapping[Any, Any]) -> "Term":
        return self._replace(options=tuple(sp.expand(t.xreplace(point)) for t in self.options))

    def value(self) -> Any:
        if self.atom == SQUARE:
            return self.weight * self.options[0] ** 2
        total = sp.Add(*map(sp.exp, self.options))
        return self.weight * (total if self.atom == EXP else sp.log(total))

    def slopes(self) -> list[Any]:
        """Its derivative in each option."""
        if self.atom == SQUARE:
            return [2 * self.weight * self.options[0]]
        masses = [sp.exp(t) for t in self.options]
        total = sp.Add(*masses) if self.atom == SOFTMAX else 1
        return [self.weight * x / total for x in masses]

    def curved(self) -> list[Any]:
        """The forms in which it is strictly convex."""
        if self.atom == SOFTMAX:
            return [t - self.options[0] for t in self.options[1:]]
        return list(self.options)


def derive(outputs: Space, loss: ConvexLoss, p: Sequence[tuple[Structure, Any]]) -> Derivation:
    """`p` pairs each structure of the support with its probability, rational or symbolic."""
    forms = _admit(loss, p)
    names = sorted({name for form in forms for name in unknowns(form)})
    if len(names) > MAX_NAMES:
        raise Undecided(f"SymPy is not asked about more than {MAX_NAMES} unknowns")
    w = {name: sp.Symbol(f"w[{name}]", real=True) for name in names}
    terms, rest = _risk(loss, p, w)
    constraints = [_affine(term.options[0], w) for term in loss.whole.constraints]

    bound = _eliminate(constraints, list(w.values()))
    free = [x for x in w.values() if x not in bound]
    reduced, reduced_rest = [term.at(bound) for term in terms], rest.xreplace(bound)
    flat = _flat(reduced, reduced_rest, free)
    point = dict(flat)
    for some, own in _subsystems([term.at(flat) for term in reduced], free, flat):
        point |= _solve(some, reduced_rest, own)

    # A convex risk is least wherever it is stationary.
    slopes = [_settled(term, point).slopes() for term in reduced]
    for x in free:
        if not _vanishes(_derivative(reduced, slopes, reduced_rest, x)):
            raise Undecided("SymPy cannot confirm that what its solver returned is stationary")
    point |= {x: value.xreplace(point) for x, value in bound.items()}

    scores = {name: _tidy(point[x]) for name, x in w.items()}
    slopes = [term.slopes() for term in terms]
    reduced_slopes = [term.slopes() for term in reduced]
    return Derivation(
        risk=sp.Add(*(term.value() for term in terms), rest),
        gradient={name: _derivative(terms, slopes, rest, x) for name, x in w.items()},
        gauge=[sp.Eq(x, 0) for x in (*constraints, *flat) if x != 0],
        equations=[
            _derivative(reduced, reduced_slopes, reduced_rest, x) for x in free if x not in flat
        ],
        weights={name: sp.exp(x) for name, x in scores.items()},
        direction={},
        products={
            outputs.spell(z): sp.exp(_tidy(_affine(score, w).xreplace(point)))
            for z, score in loss.whole.scores.items()
        },
        optimum=scores,
    )


def _admit(loss: ConvexLoss, p: Sequence[tuple[Structure, Any]]) -> list[Form]:
    """All the forms of a problem that is smooth and small enough."""
    terms = [loss.terms[k] for k in {k for y, _ in p for k in loss.gold[y][0]}]
    for _, atom, options in terms:
        if atom.name != SOFTMAX and (atom.name not in (EXP, SQUARE) or len(options) > 1):
            raise InputError(
                "derive solves losses made of exps, squares and log-sum-exps, and this one holds "
                "a maximum or an abs; check proves its verdict"
            )
    if any(term.atom is not ZERO for term in loss.whole.constraints):
        raise InputError("derive takes equality constraints only; check takes inequalities too")
    forms = [t for term in (*terms, *loss.whole.constraints) for t in term.options]
    if len(forms) > MAX_OPTIONS:
        raise Undecided(f"SymPy is not asked about a risk of more than {MAX_OPTIONS} options")
    for form in forms:
        if any(max(abs(x.numerator), x.denominator) > MAX_COEFFICIENT for x in form.values()):
            raise Undecided(
                "SymPy is not asked about a number inside an atom or a constraint whose "
                f"numerator or denominator is past {MAX_COEFFICIENT:,}"
            )
    numbers = [n for _, x in p for r in x.atoms(sp.Rational) for n in (r.p, r.q)]
    numbers += [n for form in forms for n in form if isinstance(n, int)]
    if bit_size(numbers) > MAX_BITS:
        raise Undecided(f"SymPy is not asked about numbers of more than {MAX_BITS} bits")
    if len(_symbols(x for _, x in p)) > MAX_SYMBOLS:
        raise Undecided(f"SymPy is not asked about more than {MAX_SYMBOLS} symbols")
    return [*forms, *(loss.gold[y][1] for y, _ in p), *loss.whole.scores.values()]


def _symbols(expressions: Iterable[Any]) -> set[Any]:
    return {symbol for x in expressions for symbol in x.free_symbols}


def _affine(form: Form, w: Mapping[str, Any]) -> Any:
    summands = []
    for key, x in form.items():
        unit = w[key] if isinstance(key, str) else 1 if key == ONE else _log(sp.Integer(key))
        summands.append(sp.Rational(x) * unit)
    return sp.Add(*summands)


def _risk(
    loss: ConvexLoss, p: Sequence[tuple[Structure, Any]], w: Mapping[str, Any]
) -> tuple[list[Term], Any]:
    weights: dict[int, Any] = {}
    linear: dict[Any, Any] = {}
    for y, probability in p:
        used, rest = loss.gold[y]
        for k, x in used.items():
            weights[k] = weights.get(k, 0) + probability * sp.Rational(x)
        for key, a in rest.items():
            linear[key] = linear.get(key, 0) + probability * sp.Rational(a)
    terms = []
    for k, weight in sorted(weights.items()):
        _, atom, options = loss.terms[k]
        terms.append(Term(simplest(weight), atom.name, tuple(_affine(t, w) for t in options)))
    return terms, sp.Add(*(simplest(x) * _affine({key: 1}, w) for key, x in linear.items()))


def _linear_solution(equations: Sequence[Any], wanted: Sequence[Any]) -> Point | None:
    """Each unknown, in terms of those that stay free. Logarithms are opaque to the solver."""
    logs = {x: sp.Dummy() for equation in equations for x in equation.atoms(sp.log)}
    found = sp.linsolve([x.xreplace(logs) for x in equations], list(wanted))
    back = {dummy: x for x, dummy in logs.items()}
    for values in found:
        return {x: value.xreplace(back) for x, value in zip(wanted, values, strict=True)}
    return None


def _eliminate(constraints: Sequence[Any], w: Sequence[Any]) -> Point:
    """The unknowns that the constraints determine, in terms of the others."""
    if all(x == 0 for x in constraints):
        return {}
    solution = _linear_solution(constraints, w) if w else None
    if solution is None:
        raise InputError("the domain is empty: no scores meet all the conditions of subject_to")
    return {x: value for x, value in solution.items() if value != x}


def _flat(terms: Sequence[Term], rest: Any, free: Sequence[Any]) -> Point:
    """Unknowns to fix at 0, so that no direction is left in which the risk is linear."""
    rows = [[t.coeff(x) for x in free] for term in terms for t in term.curved()]
    matrix = sp.Matrix(rows or [[0] * len(free)])
    linear = rest + sp.Add(*(t.weight * t.options[0] for t in terms if t.atom == SOFTMAX))
    for direction in matrix.nullspace():
        slope = simplest(
            sp.Add(*(a * linear.diff(x) for a, x in zip(direction, free, strict=True)))
        )
        if slope.is_nonzero:
            raise Unbounded(UNBOUNDED)
        if not is_zero(slope):
            raise Undecided(f"the risk is unbounded below unless {slope} is 0")
    pivots = matrix.rref()[1]
    return {x: sp.Integer(0) for j, x in enumerate(free) if j not in pivots}


def _subsystems(
    terms: Sequence[Term], free: Sequence[Any], flat: Point
) -> list[tuple[list[Term], list[Any]]]:
    """Independent sets of terms, with their unknowns."""
    live = [x for x in free if x not in flat]
    held = [[x for x in live if x in symbols] for symbols in (_symbols(t.options) for t in terms)]
    edges = [(some[0], other) for some in held for other in some[1:]]
    return [
        (
            [term for term, some in zip(terms, held, strict=True) if some and some[0] in group],
            [x for x in live if x in group],
        )
        for group in sp.utilities.iterables.connected_components((live, edges))
    ]


def _derivative(terms: Sequence[Term], slopes: Sequence[Sequence[Any]], rest: Any, x: Any) -> Any:
    summands = [rest.diff(x)]
    for term, row in zip(terms, slopes, strict=True):
        for t, slope in zip(term.options, row, strict=True):
            if a := t.coeff(x):
                summands.append(a * slope)
    return sp.Add(*summands)


def _solve(terms: Sequence[Term], rest: Any, w: Sequence[Any]) -> Point:
    atoms = {term.atom for term in terms}
    if atoms == {SQUARE}:
        return _least_squares(terms, rest, w)
    if point := _by_slopes(terms, rest, w):
        return point
    if SQUARE in atoms:
        raise Undecided(
            "the stationarity conditions mix a score with its exponential, "
            "so no closed form is sought"
        )
    return _by_pairs(terms, rest, w) or _by_polynomials(terms, rest, w)


def _least_squares(terms: Sequence[Term], rest: Any, w: Sequence[Any]) -> Point:
    origin = dict.fromkeys(w, sp.Integer(0))
    rows = []
    for x in w:
        held = [(2 * weight * t.coeff(x), t) for weight, _, (t,) in terms if t.has(x)]
        row = [simplest(sp.Add(*(a * t.coeff(other) for a, t in held))) for other in w]
        symbols = len(_symbols(row))
        if (
            len(w) > 1
            and symbols
            and (len(w) > MAX_SYMBOLIC_UNKNOWNS or symbols > MAX_MATRIX_SYMBOLS)
        ):
            raise Undecided(
                f"the stationarity conditions have {len(w)} unknowns and {symbols} symbols, "
                "which is past what SymPy's solver is asked"
            )
        right = -rest.diff(x) - sp.Add(*(a * t.xreplace(origin) for a, t in held))
        rows.append([*row, simplest(right)])
    matrix = sp.Matrix(rows)[:, :-1]
    if matrix.free_symbols:
        # SymPy's own cancelling is slow, so it inverts a matrix of plain symbols.
        plain = sp.Matrix(len(w), len(w), lambda i, j: sp.Dummy())
        inverse = plain.adjugate() / plain.det(method="berkowitz")
        inverse = inverse.xreplace(dict(zip(plain, matrix, strict=True)))
    else:
        inverse = matrix.inv()
    solution = inverse * sp.Matrix([row[-1] for row in rows])
    return {x: simplest(value) for x, value in zip(w, solution, strict=True)}


def _by_slopes(terms: Sequence[Term], rest: Any, w: Sequence[Any]) -> Point | None:
    """Stationarity is linear in the slopes. If it fixes them, they fix the options.

    So they do if all atoms are exps, and the slopes are fixed up to one factor.
    """
    if sum(len(term.curved()) for term in terms) > len(w) + 1:
        return None
    slopes = [[sp.Dummy() for _ in term.options] for term in terms]
    wanted = [r for row in slopes for r in row]
    equations = [_derivative(terms, slopes, rest, x) for x in w]
    for term, row in zip(terms, slopes, strict=True):
        if term.atom == SOFTMAX:
            equations.append(sp.Add(*row) - term.weight)
    matrix, right = sp.linear_eq_to_matrix(equations, wanted)
    shifts = [sp.Dummy() for _ in terms]
    if null := matrix.nullspace():
        if any(term.atom != EXP for term in terms) or not right.is_zero_matrix:
            return None
        values, shifts = null[0], [shifts[0]] * len(terms)
    else:
        values = matrix.inv() * right
        shifts = [s if t.atom == SOFTMAX else 0 for t, s in zip(terms, shifts, strict=True)]
    found = dict(zip(wanted, map(simplest, values), strict=True))

    tangents = []
    for term, row, shift in zip(terms, slopes, shifts, strict=True):
        for t, r in zip(term.options, row, strict=True):
            share = simplest(found[r] / term.weight)
            if term.atom == SQUARE:
                tangents.append(t - share / 2)
                continue
            if share.is_negative and not null:
                raise Unbounded(UNBOUNDED)
            if share.is_nonpositive:
                raise Undecided(AT_INFINITY)
            if not share.is_positive:
                raise Undecided(f"the risk has a finite minimiser only if {share} is positive")
            tangents.append(t + shift - _log(share))
    return _linear_solution(tangents, [*w, *dict.fromkeys(s for s in shifts if s != 0)])


def _by_pairs(terms: Sequence[Term], rest: Any, w: Sequence[Any]) -> Point | None:
    """A point where each exp balances the exp of the opposite form, as in ranking losses."""
    if any(term.atom != EXP for term in terms) or any(rest.diff(x) != 0 for x in w):
        return None
    origin = dict.fromkeys(w, sp.Integer(0))
    logs = {}
    for weight, _, (t,) in terms:
        logs[t - t.xreplace(origin)] = t + _log(weight)
    if len(logs) < len(terms) or any(-form not in logs for form in logs):
        return None
    return _linear_solution([x - logs[-form] for form, x in logs.items()], w)


def _by_polynomials(terms: Sequence[Term], rest: Any, w: Sequence[Any]) -> Point:
    """In u = exp(step · w), stationarity is a system of polynomials."""
    options = [t for term in terms for t in term.options]
    origin = dict.fromkeys(w, sp.Integer(0))
    steps = {x: _gcd([t.coeff(x) for t in options]) for x in w}
    u = {x: sp.Dummy(positive=True) for x in w}
    constants: Point = {}  # a symbol for each irrational one

    def mass(t: Any) -> Any:
        factor = sp.exp(t.xreplace(origin))
        if not factor.is_Rational:
            factor = constants.setdefault(factor, sp.Dummy(positive=True))
        return factor * sp.Mul(*(u[x] ** (t.coeff(x) / steps[x]) for x in w))

    slopes = []
    for term in terms:
        masses = [mass(t) for t in term.options]
        total = sp.Add(*masses) if term.atom == SOFTMAX else 1
        slopes.append([term.weight * x / total for x in masses])
    gradient = [_derivative(terms, slopes, rest, x) for x in w]

    symbols = _symbols(gradient) - set(u.values())
    degree = max(sum(abs(t.coeff(x) / steps[x]) for x in w) for t in options)
    cleared = prod(len(term.options) for term in terms)
    too_many = len(w) > MAX_POLYNOMIAL_UNKNOWNS or len(symbols) > (
        MAX_SYMBOLS if len(w) == 1 else 0
    )
    if too_many or degree > MAX_DEGREE or cleared > MAX_OPTIONS:
        raise Undecided(
            f"the stationarity conditions are of degree {degree} or more in {len(w)} unknown(s)"
            f"{', with symbols or irrational constants' if symbols else ''}, which is past what "
            "SymPy's solver is asked; check needs no closed form"
        )
    equations = [sp.numer(simplest(x)) for x in gradient]
    if any(not x.has(*u.values()) for x in equations):
        raise Undecided(AT_INFINITY)
    if len(w) == 1:
        root = {u[w[0]]: _only_root(equations[0], u[w[0]])}
    else:
        root = positive_root([sp.expand(x) for x in equations], list(u.values()), sparse=False)
    back = {symbol: x for x, symbol in constants.items()}
    return {x: sp.log(root[u[x]].xreplace(back)) / steps[x] for x in w}


def _only_root(factored: Any, u: Any) -> Any:
    """The positive root, if a factor of degree 1 or 2 has it. Convexity allows only one."""
    for power in sp.Mul.make_args(factored):
        factor = sp.expand(power.as_base_exp()[0])
        if sp.degree(factor, u) > 2:
            continue
        a, b, c = (factor.coeff(u, n) for n in (2, 1, 0))
        if c.is_positive:
            a, b, c = -a, -b, -c
        if c.is_negative and a == 0 and b.is_positive:
            return -c / b
        if c.is_negative and a.is_positive:
            return (sp.sqrt(simplest(b * b - 4 * a * c)) - b) / (2 * a)
    raise Undecided(
        "SymPy found no positive root; closed forms are sought only in rationals and square roots"
    )


def _gcd(numbers: Sequence[Any]) -> Any:
    """The largest rational of which each is an integer multiple."""
    return sp.Rational(gcd(*(x.p for x in numbers)), lcm(*(x.q for x in numbers)))


def _log(x: Any) -> Any:
    """log x as a sum over its factors, so that equal logarithms look alike."""
    summands = []
    for factor in sp.Mul.make_args(x):
        base, power = factor.as_base_exp()
        if not base.is_positive:
            return sp.log(x)
        if base.is_Rational:
            primes = sp.factorrat(base, limit=1000)
            summands += [power * n * sp.log(prime) for prime, n in primes.items()]
        else:
            summands.append(power * sp.log(base))
    return sp.Add(*summands)


def _vanishes(x: Any) -> bool:
    logs = {log: sp.Dummy() for log in x.atoms(sp.log)}
    return is_zero(x.xreplace(logs))


def _collected(x: Any) -> tuple[Any, dict[Any, Any]]:
    """x as rest + Σ power · log base: the rest, and each base with its power."""
    logs = {log: sp.Dummy() for log in x.atoms(sp.log)}
    opaque = x.xreplace(logs)
    powers = {log.args[0]: simplest(opaque.diff(symbol)) for log, symbol in logs.items()}
    rest = simplest(opaque.xreplace(dict.fromkeys(logs.values(), sp.Integer(0))))
    return rest, {base: n for base, n in powers.items() if n != 0}


def _settled(term: Term, point: Point) -> Term:
    """A term with the same slopes at the point, and its options cancelled as far as they go."""
    options = []
    for t in [sp.Integer(0), *term.curved()] if term.atom == SOFTMAX else term.options:
        rest, powers = _collected(t.xreplace(point))
        options.append(rest + sp.Add(*(n * sp.log(base) for base, n in powers.items())))
    return term._replace(options=tuple(options))


def _tidy(x: Any) -> Any:
    """A sum of logarithms as a multiple of one logarithm, and the rest factored."""
    rest, powers = _collected(x)
    if powers and all(n.is_Rational for n in powers.values()):
        common = _gcd(list(powers.values()))
        if all(abs(n / common) <= MAX_BITS for n in powers.values()):
            argument = sp.Mul(*(base ** (n / common) for base, n in powers.items()))
            return rest + common * sp.log(argument)
    return rest + sp.Add(*(n * sp.log(base) for base, n in powers.items()))

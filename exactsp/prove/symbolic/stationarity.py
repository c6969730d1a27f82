"""Optimal scores by SymPy: build the risk, differentiate it, solve the stationarity conditions.

Dropped options, constraints and flat directions are eliminated, and what is left splits into
independent systems. Whatever solves a system, the answer is substituted into the gradient.

A risk is *plain* if it holds only log-sum-exps of integer multiples of the parts' scores. Its
optimum may lie at infinity, and is stated in the weights u = exp w.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import chain, compress
from typing import Any

import sympy as sp

from exactsp import families
from exactsp.kernel.atoms import ATOMS, LOG_SUM_EXP, SQUARE, ZERO
from exactsp.kernel.base import InputError, Meter, bit_size
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.forms import Key, unknowns
from exactsp.kernel.losses import BuiltIn, Loss
from exactsp.kernel.losses.general import FormulaLoss
from exactsp.kernel.ray import Ray, require_softmaxes
from exactsp.kernel.risk import Block, Risk
from exactsp.kernel.spaces import Structure
from exactsp.kernel.targets import Target
from exactsp.notation import parts_of
from exactsp.prove import Unbounded, Undecided, exact
from exactsp.prove.hints import is_one_softmax
from exactsp.prove.solvers.algebra import reduced_rows
from exactsp.prove.symbolic import formulas, roots
from exactsp.prove.symbolic.partition import weight
from exactsp.prove.symbolic.rational_functions import is_zero, simplest
from exactsp.prove.symbolic.terms import (
    Summand,
    Values,
    affine,
    coefficients,
    expected,
    gradient,
    opaque,
    symbols_in,
)
from exactsp.records import Derivation, Posed

MAX_OPTIONS = 200
MAX_COEFFICIENT = 10_000  # it may become an exponent
MAX_NAMES, MAX_SYMBOLS = 60, 16  # unless the risk is plain
MAX_SPARSE = 13  # structures; on built-in spaces this small, the NLL's cubics have few roots


def rationals(p: Distribution) -> dict[Structure, Any]:
    return {y: sp.Rational(count, p.total) for y, count in p.counts.items()}


def derive(loss: Loss, target: Target, p: Mapping[Structure, Any]) -> Derivation:
    """`p` has the probability of each structure of the support, rational or symbolic."""
    space = target.space
    if isinstance(loss, BuiltIn) and families.larger_than(space, MAX_OPTIONS):
        raise Undecided(f"SymPy is not asked about more than {MAX_OPTIONS} structures")
    numbers = [n for x in p.values() for r in x.atoms(sp.Rational) for n in (r.p, r.q)]
    roots.at_most(bit_size(numbers), roots.MAX_BITS, "bits in a number")
    if isinstance(loss, FormulaLoss) or loss.link:
        roots.at_most(len(symbols_in(p.values())), MAX_SYMBOLS, "symbols")
        return formulas.derive(loss, target, p)
    # The options kept depend on the support alone; a user's loss may also depend on the numbers.
    numeric = all(x.is_Rational for x in p.values())
    common = sp.ilcm(1, *(x.q for x in p.values())) if numeric else 0
    block = Block.whole(space, Distribution({y: int(x * common) or 1 for y, x in p.items()}))
    shape = loss.risk(block, target, Meter())
    _admit(shape)

    # The risk is the expectation of the loss, which is the risk of a point mass.
    points = (Block.whole(space, Distribution({y: 1})) for y in p)
    losses = (loss.risk(point, target, Meter()) for point in points)
    risk = Risk(*expected(zip(p.values(), losses, strict=True)), shape.scores)
    forms = chain(*(term.options for term in risk.terms), [risk.rest], risk.scores.values())
    names = sorted({name for form in forms for name in unknowns(form)})
    parts = [space.part_name(part) for part in parts_of(space)]
    if set(names) <= set(parts) and risk.scores == block.scores and _has_softmaxes(shape):
        far = exact.closed_form(loss, block, shape) or exact.face_of(loss, block, shape)
        return _in_weights(risk, parts, far.d, Posed(space, loss, p))
    roots.at_most(len(names), MAX_NAMES, "unknowns")
    roots.at_most(len(symbols_in(p.values())), MAX_SYMBOLS, "symbols")
    return _in_scores(risk, names, target)


def _admit(risk: Risk) -> None:
    for _, atom, options in risk.terms:
        if atom is not ZERO and atom not in ATOMS.values():
            raise InputError(roots.INEQUALITY)
        single = len(options) == 1 and atom in (ATOMS["exp"], SQUARE)
        if not single and atom not in (LOG_SUM_EXP, ZERO):
            raise InputError(roots.NOT_SMOOTH)
    forms = [t for term in risk.terms for t in term.options]
    roots.at_most(len(forms), MAX_OPTIONS, "options")
    bases = [n for form in forms for n in form if isinstance(n, int)]
    roots.at_most(bit_size(bases), roots.MAX_BITS, "bits in a number")
    numbers = [x for form in forms for x in form.values()]
    if any(max(abs(x.numerator), x.denominator) > MAX_COEFFICIENT for x in numbers):
        raise Undecided(
            "SymPy is not asked about a number inside an atom or a constraint whose "
            f"numerator or denominator is past {MAX_COEFFICIENT:,}"
        )


def _has_softmaxes(risk: Risk) -> bool:
    try:
        require_softmaxes(risk.terms)
    except InputError:
        return False
    return True


def _written(risk: Risk, w: Mapping[str, Any]) -> tuple[list[Summand], Any]:
    terms = [Summand(x, atom, [affine(t, w) for t in options]) for x, atom, options in risk.terms]
    return terms, affine(risk.rest, w)


def _in_weights(risk: Risk, parts: Sequence[str], d: Mapping[Key, int], posed: Posed) -> Derivation:
    space, loss, ray = posed.space, posed.loss, Ray({}, d)
    w = {name: sp.Symbol(f"w[{name}]") for name in parts}
    terms, rest = _written(risk, w)
    kept = [
        term._replace(options=list(compress(term.options, ray.kept(own.options, Meter()))))
        for term, own in zip(terms, risk.terms, strict=True)
    ]
    held = symbols_in(t for term in kept for t in term.options)
    live = {name: x for name, x in w.items() if x in held}
    logs = {x: sp.log(weight(name)) for name, x in live.items()}

    # Where a shift of the scores can make each normaliser Z equal 1, do so, as the paper does.
    # Those optima are the ones of the risk with Z in place of log Z.
    normalised = is_one_softmax(loss) or loss.ranks_by_product
    exps = [Summand(x, ATOMS["exp"], [t]) for x, _, options in kept for t in options]
    few = not families.larger_than(space, MAX_SPARSE) and not families.family(space).free_names
    flat, reduced = _gauged(exps if normalised else kept, rest, list(reversed(w.values())))
    free = [x for x in w.values() if x not in flat]
    point = flat | _solve(reduced, rest, free, True, few and is_one_softmax(loss))
    _confirm(kept, rest, point)

    sums = [sp.Add(*term.at(logs | flat).masses()) for term in kept if normalised]
    equations = roots.polynomials(reduced, rest, {x: logs[x] for x in free})
    derivatives = gradient(kept, rest, list(live.values()), [term.at(logs) for term in kept])
    leaders = ray.leaders(risk.scores, Meter())
    useful = set(live).union(*leaders.values())
    u = {name: simplest(sp.exp(point[x]) * int(name in useful)) for name, x in w.items()}
    return Derivation(
        risk=sp.Add(*(sp.expand_power_exp(term.value()) for term in terms), rest),
        gradient=dict(zip(live, derivatives, strict=True)),
        gauge=[sp.Eq(weight(name), 1) for name, x in live.items() if x in flat]
        + [sp.Eq(z, 1) for z in sums],
        equations=[x for x in equations if x != 0 and x + 1 not in sums],
        weights=u,
        direction={str(name): x for name, x in d.items() if x},
        products={
            space.spell(y): simplest(sp.Mul(int(y in leaders), *(u[str(name)] for name in score)))
            for y, score in risk.scores.items()
        },
        posed=posed,
    )


def _in_scores(risk: Risk, names: Sequence[str], target: Target) -> Derivation:
    w = {name: sp.Symbol(f"w[{name}]", real=True) for name in names}
    written, rest = _written(risk, w)
    terms = [term for term in written if term.atom is not ZERO]
    constraints = [t for _, atom, options in written if atom is ZERO for t in options if t != 0]
    solution = roots.linear_solution(constraints, [*w.values(), sp.Dummy()]) if constraints else {}
    if solution is None:
        raise InputError("the domain is empty: no scores meet all the conditions of subject_to")
    bound = {x: value for x, value in solution.items() if value != x}
    within, linear = [term.at(bound) for term in terms], rest.xreplace(bound)
    flat, reduced = _gauged(within, linear, [x for x in w.values() if x not in bound])
    free = [x for x in w.values() if x not in bound and x not in flat]
    point = flat | _solve(reduced, linear, free, False, False)
    _confirm(within, linear, point)

    point |= {x: value.xreplace(point) for x, value in bound.items()}
    scores = {name: _tidy(point[x]) for name, x in w.items()}
    return Derivation(
        risk=sp.Add(*(term.value() for term in terms), rest),
        gradient=dict(zip(w, gradient(terms, rest, list(w.values())), strict=True)),
        gauge=[sp.Eq(x, 0) for x in (*constraints, *flat)],
        equations=gradient(within, linear, free),
        weights={name: sp.exp(x) for name, x in scores.items()},
        direction={},
        products={
            target.outputs.spell(z): sp.exp(_tidy(affine(score, w).xreplace(point)))
            for z, score in risk.scores.items()
        },
        optimum=scores,
    )


def _gauged(terms: Sequence[Summand], rest: Any, w: Sequence[Any]) -> tuple[Values, list[Summand]]:
    """The last unknowns that, fixed at 0, leave the risk strictly convex; and its terms then."""
    rows = coefficients([t for term in terms for t in term.curved()], w)
    echelon = reduced_rows([[Fraction(x) for x in row] for row in rows]) if w else []
    linear = rest + sp.Add(*(t.weight * t.options[0] for t in terms if t.atom is LOG_SUM_EXP))
    slopes = dict(enumerate(map(linear.diff, w)))  # in the end, along each flat direction
    for (pivot, _), *others in echelon:
        slope = slopes.pop(pivot)
        for j, a in others:
            slopes[j] -= a * slope
    for slope in map(simplest, slopes.values()):
        if slope.is_nonzero:
            raise Unbounded(roots.UNBOUNDED)
        if not is_zero(slope):
            raise Undecided(f"the risk is unbounded below unless {slope} is 0")
    flat = {w[j]: sp.S.Zero for j in slopes}
    return flat, [term.at(flat) for term in terms]


def _solve(
    terms: Sequence[Summand], rest: Any, w: Sequence[Any], plain: bool, sparse: bool
) -> Values:
    """Each independent set of terms by itself."""
    held = [symbols_in(term.options) for term in terms]
    edges = [(first, other) for first, *others in filter(None, held) for other in others]
    point: Values = {}
    for group in sp.utilities.iterables.connected_components((w, edges)):
        own = [term for term, some in zip(terms, held, strict=True) if not some.isdisjoint(group)]
        point |= roots.stationary(own, rest, [x for x in w if x in group], plain, sparse)
    return {x: point[x] for x in w}


def _confirm(terms: Sequence[Summand], rest: Any, point: Values) -> None:
    """A convex risk is least wherever it is stationary."""
    there = []
    for term in terms:  # with the same slopes, and options that are cancelled as far as they go
        options = [sp.S.Zero, *term.curved()] if term.atom is LOG_SUM_EXP else term.options
        there.append(term._replace(options=[_tidy(t.xreplace(point), False) for t in options]))
    derivatives = gradient(terms, rest, list(point), there)
    if not all(is_zero(x.xreplace(opaque([x]))) for x in derivatives):
        raise Undecided("SymPy cannot confirm that what its solver returned is stationary")


def _tidy(x: Any, joined: bool = True) -> Any:
    """x as rest + Σ power · log base, each factored; if `joined`, with one logarithm if it can."""
    logs = opaque([x])
    plain = x.xreplace(logs)
    rest = simplest(plain.xreplace(dict.fromkeys(logs.values(), sp.S.Zero)))
    powers = {log.args[0]: n for log, s in logs.items() if (n := simplest(plain.diff(s))) != 0}
    if joined and powers and all(n.is_Rational for n in powers.values()):
        common = abs(sp.gcd_list(list(powers.values())))
        if all(abs(n / common) <= roots.MAX_BITS for n in powers.values()):
            powers = {sp.Mul(*(base ** (n / common) for base, n in powers.items())): common}
    return rest + sp.Add(*(n * sp.log(base) for base, n in powers.items()))

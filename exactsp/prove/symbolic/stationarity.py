"""Optimal scores by SymPy: build the risk, differentiate it, solve the stationarity conditions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from math import prod
from typing import Any

import sympy as sp

from exactsp import families
from exactsp.families import family
from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.kernel.base import InputError, Meter, bit_size
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.losses import Loss
from exactsp.kernel.ray import Ray
from exactsp.kernel.risk import Block, Risk, Vector
from exactsp.kernel.spaces import Part, Space, Structure
from exactsp.kernel.spaces.chains import Chain
from exactsp.kernel.spaces.trees import Trees
from exactsp.kernel.targets import ZeroOne
from exactsp.notation import parts_of
from exactsp.prove import Undecided, exact
from exactsp.prove.hints import hints
from exactsp.prove.solvers.algebra import pivot_columns
from exactsp.prove.solvers.partition import forward_backward, laplacian
from exactsp.prove.symbolic.rational_functions import is_zero, simplest
from exactsp.records import Derivation, Posed

# What `solve` is given is decided by these sizes, never by a clock.
MAX_OPTIONS = 200
MAX_UNKNOWNS = 6
MAX_BEZOUT = 36
MAX_SPARSE = 13  # structures; on built-in spaces this small, the NLL's cubics have few roots
MAX_BITS = 400
MAX_FACTOR_DEGREE = 2

Normaliser = tuple[Any, Sequence[Vector]]  # α, and the options under one logarithm


def weight(space: Space, part: Part) -> Any:
    return sp.Symbol(f"u[{space.part_name(part)}]", positive=True)


def score(space: Space, part: Part) -> Any:
    return sp.Symbol(f"w[{space.part_name(part)}]")


def polynomial(space: Space, options: Iterable[Vector]) -> Any:
    """Σ u^a. Over the structures of a space, this is its partition function Z."""
    return sp.Add(*(sp.Mul(*(weight(space, part) ** x for part, x in a)) for a in options))


def partition(space: Space) -> Any:
    structures = families.structures(space)
    return polynomial(space, (tuple((part, 1) for part in enumerate(y)) for y in structures))


def recurrence(space: Space) -> Any:
    """Z as the code for marginal inference computes it, run on symbols."""
    u = {part: weight(space, part) for part in parts_of(space)}
    if isinstance(space, Trees) and not space.projective:
        return sp.Matrix(laplacian(space, u)).det(method="berkowitz")
    if isinstance(space, Chain):
        return forward_backward(space, u)[0]
    raise InputError(f"marginal inference on {space.name} enumerates the space")


def _risk(loss: Loss, block: Block) -> Risk:
    if loss.atom is not LOG_SUM_EXP:
        raise InputError("only a log-sum-exp loss has stationarity conditions to solve")
    return loss.risk(block, ZeroOne(block.space), Meter())


def _direction(loss: Loss, block: Block, risk: Risk) -> Mapping[Part, int]:
    gold = hints(loss).gold_options(block, risk)
    if gold and all(gold):
        return {}
    if ray := exact.closed_form(loss, block, risk):
        return ray.d

    from exactsp.prove.solvers.face import face_of

    return face_of(loss, block, risk).d


@lru_cache(maxsize=64)
def derive(
    space: Space, loss: Loss, p: tuple[tuple[Structure, Any], ...], gauge: Ray | None = None
) -> Derivation:
    """`p` pairs each structure of the support with its probability, rational or symbolic.

    Where the risk leaves the optimum free, it follows `gauge`, if that is given.
    """
    if families.larger_than(space, MAX_OPTIONS):
        raise Undecided(f"SymPy is not asked about more than {MAX_OPTIONS} structures")
    # The options kept depend on the support alone; a user's loss may also depend on the numbers.
    numeric = all(x.is_Rational for _, x in p)
    common = sp.ilcm(1, *(x.q for _, x in p)) if numeric else 0
    block = Block.whole(space, Distribution({y: int(x * common) or 1 for y, x in p}))
    if bit_size([block.p.total]) > MAX_BITS:
        raise Undecided(f"SymPy is not asked about numbers of more than {MAX_BITS} bits")
    shape = _risk(loss, block)
    if sum(len(term.options) for term in shape.terms) > MAX_OPTIONS:
        raise Undecided(f"SymPy is not asked about a risk of more than {MAX_OPTIONS} options")
    ray = gauge or Ray({}, _direction(loss, block, shape))

    # The risk is the expectation of the loss, which is the risk of a point mass.
    weights: dict[tuple[Vector, ...], Any] = {}
    linear: dict[Part, Any] = {}
    for y, probability in p:
        own = _risk(loss, Block.whole(space, Distribution({y: 1})))
        for term in own.terms:
            key = tuple(sorted(term.options))
            weights[key] = weights.get(key, 0) + probability * term.weight
        for part, x in own.linear.items():
            linear[part] = linear.get(part, 0) + probability * x
    linear = {part: simplest(x) for part, x in linear.items()}
    terms = [(simplest(alpha), options) for options, alpha in weights.items()]
    found = _solve(block, loss, terms, linear, ray, hints(loss).normalised and gauge is None)
    return replace(found, posed=Posed(space, loss, dict(p)))


def _solve(
    block: Block,
    loss: Loss,
    terms: Sequence[Normaliser],
    linear: Mapping[Part, Any],
    ray: Ray,
    normalised: bool,
) -> Derivation:
    space, leaders = block.space, ray.leaders(block, Meter())
    parts = parts_of(space)
    u, w = ({part: f(space, part) for part in parts} for f in (weight, score))
    to_w = {u[part]: sp.exp(w[part]) for part in parts}
    to_u = {sp.exp(w[part]): u[part] for part in parts}
    to_u |= {w[part]: sp.log(u[part]) for part in parts}  # for the likes of exp(2w)

    def expression(some: Sequence[Normaliser]) -> Any:
        logs = [
            alpha * sp.log(polynomial(space, options).xreplace(to_w)) for alpha, options in some
        ]
        return sp.Add(*logs) - sp.Add(*(x * w[part] for part, x in linear.items()))

    kept = [(alpha, list(compress(some, ray.kept(some, Meter())))) for alpha, some in terms]
    live = sorted({part for _, options in kept for a in options for part, _ in a})
    limit = expression(kept)
    gradient = {
        part: sp.Add(
            *(x.diff(w[part]) for x in sp.Add.make_args(limit) if x.has(w[part]))
        ).xreplace(to_u)
        for part in live
    }

    # Fix the gauge. Where a shift of scores can make each normaliser 1, do so, as the paper does.
    # Otherwise some parts keep the ray's values: those that it leaves at 1, as far as possible.
    given = {part: sp.Rational(ray.u.get(part, 1)) for part in parts}
    order = sorted(live, key=lambda part: (given[part] != 1, part), reverse=True)
    spanning = []
    for _, options in kept:
        origin = {} if normalised else dict(options[0])
        for option in map(dict, options):
            spanning.append([option.get(part, 0) - origin.get(part, 0) for part in order])
    free = sorted(order[j] for j in pivot_columns(spanning))
    fixed = {u[part]: given[part] for part in live if part not in free}
    normalisers = [polynomial(space, options).xreplace(fixed) for _, options in kept]
    gauge = [z - 1 for z in normalisers] if normalised else []
    ones = {z: sp.Integer(1) for z in normalisers if normalised and z.is_Add}
    # Clearing multiplies a part's denominators together, which alone can take minutes.
    for part in free:
        shared = [z for z in normalisers if z.is_Add and z.has(u[part])]
        if prod(len(z.args) for z in shared) > MAX_OPTIONS:
            raise Undecided(
                f"a stationarity condition has {len(shared)} denominators, "
                "which is past what SymPy's solver is asked"
            )
    cleared = [sp.together(gradient[part].xreplace(fixed).xreplace(ones)) for part in free]
    equations = [sp.expand(sp.numer(x)) for x in cleared] + gauge
    solution = dict(fixed)
    few = len(block.structures) <= MAX_SPARSE and not family(space).free_names
    for system, unknowns in _subsystems(equations, [u[part] for part in free]):
        solution |= positive_root(system, unknowns, few and hints(loss).one_softmax)
    if not all(is_zero(x.xreplace(solution)) for x in gradient.values()):
        raise Undecided("what SymPy's solver returned is not stationary")

    name = space.part_name
    useful = {part for y in leaders for part in enumerate(y)} | set(live)
    found = {name(part): solution.get(u[part], given[part] * int(part in useful)) for part in parts}
    return Derivation(
        risk=expression(terms),
        gradient={name(part): x for part, x in gradient.items()},
        gauge=[sp.Eq(x, value) for x, value in fixed.items()] + [sp.Eq(x + 1, 1) for x in gauge],
        equations=[x for x in equations if x != 0 and x not in gauge],
        weights=found,
        direction={name(part): x for part, x in ray.d.items() if x},
        products={
            space.spell(y): simplest(
                prod(found[name(part)] for part in enumerate(y)) * int(y in leaders)
            )
            for y in space.structures
        },
    )


def _subsystems(
    equations: Sequence[Any], unknowns: Sequence[Any]
) -> list[tuple[list[Any], list[Any]]]:
    """Independent subsystems, with their unknowns."""
    held = [[x for x in unknowns if x in equation.free_symbols] for equation in equations]
    edges = [(some[0], other) for some in held for other in some[1:]]
    edges += [(b, a) for a, b in edges]
    groups = sp.utilities.iterables.strongly_connected_components((unknowns, edges))
    return [
        (
            [e for e, some in zip(equations, held, strict=True) if some and some[0] in group],
            [x for x in unknowns if x in group],
        )
        for group in groups
    ]


def positive_root(
    equations: Sequence[Any], unknowns: Sequence[Any], sparse: bool
) -> dict[Any, Any]:
    degrees = sorted(sp.Poly(x, *unknowns, domain="EX").total_degree() for x in equations)
    few_roots = prod(degrees[: len(unknowns)]) <= MAX_BEZOUT or (sparse and degrees[-1] <= 3)
    if degrees[-1] == 1:
        roots = [dict(zip(unknowns, x, strict=True)) for x in sp.linsolve(equations, unknowns)]
    elif len(unknowns) <= MAX_UNKNOWNS and few_roots:
        roots = _back_substitute(_triangular(equations, unknowns), unknowns)
    else:
        raise Undecided(
            f"the stationarity conditions have {len(unknowns)} unknowns and degree "
            f"{degrees[-1]}, which is past what SymPy's solver is asked"
        )
    for root in roots:
        values = {unknown: simplest(x) for unknown, x in root.items()}
        if all(x.is_positive and not x.has(*unknowns) for x in values.values()):
            return values
    raise Undecided(
        "SymPy found no positive root; closed forms are sought only in rationals and square roots"
    )


def _triangular(equations: Sequence[Any], unknowns: Sequence[Any]) -> list[Any]:
    """A lexicographic Gröbner basis for the same roots, but for those with a zero."""
    inverse = sp.Dummy()
    nonzero = inverse * sp.Mul(*unknowns) - 1
    basis = sp.groebner([*equations, nonzero], inverse, *unknowns, order="grevlex", field=True)
    if not basis.is_zero_dimensional:
        raise Undecided("the cleared stationarity conditions have a curve of spurious roots")
    return [x for x in basis.fglm("lex").exprs if not x.has(inverse)]


def _back_substitute(system: Sequence[Any], unknowns: Sequence[Any]) -> list[dict[Any, Any]]:
    """The positive roots in square roots, last unknown first. Higher radicals make SymPy hang."""
    roots: list[dict[Any, Any]] = [{}]
    for i in reversed(range(len(unknowns))):
        unknown = unknowns[i]
        own = [x for x in system if x.has(unknown) and not x.has(*unknowns[:i])]
        extended = []
        for root in roots:
            left = [x for x in (simplest(x.xreplace(root)) for x in own) if x.has(unknown)]
            for power in sp.Mul.make_args(left[-1]) if left else ():
                factor = power.as_base_exp()[0]
                if factor.has(unknown) and sp.degree(factor, unknown) <= MAX_FACTOR_DEGREE:
                    found = sp.solve(factor, unknown, check=False, simplify=False)
                    extended += [root | {unknown: x} for x in map(simplest, found) if x.is_positive]
        roots = [root for root in extended if all(is_zero(x.xreplace(root)) for x in own)]
    return roots


def rationals(p: Distribution) -> tuple[tuple[Structure, Any], ...]:
    return tuple((y, sp.Rational(count, p.total)) for y, count in p.counts.items())

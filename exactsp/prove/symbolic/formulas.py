"""Optimal scores of any formula: solve in the kernel's coordinates, and go back to the scores."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

import sympy as sp

from exactsp.kernel.atoms import ZERO
from exactsp.kernel.base import InputError, Meter, Rational, bit_size
from exactsp.kernel.claim import Setting
from exactsp.kernel.coordinates import OLD, SHIFT, Coordinates
from exactsp.kernel.decoders import DECODERS
from exactsp.kernel.forms import read_form
from exactsp.kernel.formulas.formula import (
    EXP,
    LOG,
    LOG_SUM_EXP,
    MAX,
    PRODUCT,
    SOFTMAX,
    SUM,
    UNKNOWN,
    Formula,
    nodes_in,
)
from exactsp.kernel.losses import Loss
from exactsp.kernel.losses.general import Formulation
from exactsp.kernel.spaces import Structure
from exactsp.kernel.targets import Target
from exactsp.prove.coordinates import propose
from exactsp.prove.symbolic import roots
from exactsp.prove.symbolic.minimisers import Weights, minimiser
from exactsp.prove.symbolic.rational_functions import simplest
from exactsp.prove.symbolic.terms import Values, affine, symbols_in
from exactsp.records import Derivation

MAX_NAMES = 24
MAX_SIZE = 20_000  # operations in the risk's terms and the scores, written out in full
MAX_EXPONENT = 100  # in its numerator and its denominator

Reading = Callable[[Formula], Any]


def derive(loss: Loss, target: Target, p: Mapping[Structure, Any]) -> Derivation:
    setting = Setting(target.space, loss, target, DECODERS["map"])
    written = setting.formulation(Meter())
    names = _admit(written, p)
    keys, coordinates = propose(setting)
    new = _reading(lambda name: sp.Dummy(name, real=True))
    weights = _weights([(x, coordinates.gold[y]) for y, x in p.items()], new)
    point = _optimum(weights, coordinates, new)

    w = {name: sp.Symbol(f"w[{name}]", real=True) for name in names}
    old = _reading(w.__getitem__)
    images = {name: new(coordinates.image(written.algebra.unknown(name))) for name in names}
    outputs = {target.outputs.spell(z): new(x) for z, x in coordinates.scores.items()}
    flat = symbols_in(images.values()) - set(point)
    point |= dict.fromkeys(flat, sp.S.Zero)
    fixed = {x.name for x in flat}

    # With its shift at 0, each option of a softmax is the log of its probability.
    gauge = [sp.Eq(affine(options[0], w), 0) for _, _, options in written.constraints]
    for i, options in enumerate(keys["softmaxes"]):
        if f"{SHIFT}{i}" in fixed:
            masses = [sp.exp(affine(read_form(x, "an option"), w)) for x in options]
            gauge.append(sp.Eq(sp.Add(*masses), 1))
    gauge += [sp.Eq(x, 0) for name, x in w.items() if OLD + name in fixed]
    for real, form in zip(coordinates.reals, keys["reals"], strict=True):
        if real.name in fixed:
            gauge.append(sp.Eq(affine(read_form(form, "a real"), w), 0))

    terms = _weights([(x, written.gold[y]) for y, x in p.items()], old)
    gradient = {
        name: sp.Add(*(weight * term.diff(x) for term, weight in terms.items()))
        for name, x in w.items()
    }
    scores = {name: _at(x, point) for name, x in images.items()}
    return Derivation(
        risk=sp.Add(*(weight * term for term, weight in terms.items())),
        gradient=gradient,
        gauge=gauge,
        equations=_along_the_domain(gradient, written, w),
        weights={name: sp.exp(x) for name, x in scores.items()},
        direction={},
        products={z: sp.exp(_at(x, point)) for z, x in outputs.items()},
        optimum=scores,
    )


def _admit(loss: Formulation, p: Mapping[Structure, Any]) -> list[str]:
    """The names of the unknowns, if SymPy is to be asked."""
    if any(term.atom is not ZERO for term in loss.constraints):
        raise InputError(roots.INEQUALITY)
    terms = {term for y in p for term in loss.gold[y].terms}
    if any(node.operation == MAX for term in terms for node in nodes_in(term)):
        raise InputError(roots.NOT_SMOOTH)

    @cache
    def size(node: Formula) -> int:
        return 1 + sum(map(size, node.arguments))

    everything = {*loss.scores.values(), *(term for x in loss.gold.values() for term in x.terms)}
    roots.at_most(sum(map(size, everything)), MAX_SIZE, "operations in a formula")
    names = {name for x in everything for name in x.unknowns}
    names |= {key for term in loss.constraints for key in term.options[0] if isinstance(key, str)}
    roots.at_most(len(names), MAX_NAMES, "unknowns")
    return sorted(names)


def _number(x: Rational) -> Any:
    roots.at_most(bit_size([x]), roots.MAX_BITS, "bits in a number")
    return sp.Rational(x)


def _power(base: Any, exponent: Rational) -> Any:
    most = max(abs(exponent.numerator), exponent.denominator)
    roots.at_most(most, MAX_EXPONENT, "in the numerator or denominator of an exponent")
    return base ** sp.Rational(exponent)


def _reading(unknown: Callable[[str], Any]) -> Reading:
    """It turns a formula into an expression."""

    @cache
    def read(node: Formula) -> Any:
        arguments = list(map(read, node.arguments))
        weighted = zip(arguments, node.terms.values(), strict=False)
        meanings: dict[str, Callable[[], Any]] = {
            UNKNOWN: lambda: unknown(node.name),
            SUM: lambda: sp.Add(*(_number(n) * x for x, n in weighted)),
            PRODUCT: lambda: sp.Mul(*map(_power, arguments, node.factors.values())),
            EXP: lambda: sp.exp(*arguments),
            LOG: lambda: sp.log(*arguments),
            MAX: lambda: sp.Max(*arguments, evaluate=False),
            LOG_SUM_EXP: lambda: sp.log(sp.Add(*map(sp.exp, arguments))),
            SOFTMAX: lambda: sp.exp(arguments[0]) / sp.exp(arguments[1]),
        }
        return meanings[node.operation]()

    return read


def _weights(losses: Iterable[tuple[Any, Formula]], read: Reading) -> Weights:
    """The terms of Σ probability · loss. Those that differ by a constant factor become one."""
    weights: Weights = {}
    pending = [(x * _number(n), read(term)) for x, f in losses for term, n in f.terms.items()]
    for weight, term in pending:
        factor, varying = term.as_independent(*term.free_symbols, as_Add=False)
        if varying.is_Add:
            pending += [(weight * factor, x) for x in varying.args]
        else:
            weights[varying] = weights.get(varying, 0) + weight * factor
    return {term: x for term, weight in weights.items() if (x := simplest(weight)) != 0}


def _optimum(weights: Weights, coordinates: Coordinates, read: Reading) -> Values:
    """Each independent set of unknowns by itself."""
    rows = [list(map(read, row)) for row in coordinates.softmaxes]
    firsts = {row[0]: 1 - sp.Add(*row[1:]) for row in rows if row[0].is_Symbol}
    moved: Weights = {}
    for term, weight in weights.items():
        if (x := term.xreplace(firsts)).free_symbols:
            moved[x] = moved.get(x, 0) + weight
    tied = [sorted(x.free_symbols, key=str) for x in moved] + [row[1:] for row in rows]
    unknowns = list(dict.fromkeys(x for some in tied for x in some))
    edges = [(first, other) for first, *others in tied for other in others]
    point: Values = {}
    for group in sp.utilities.iterables.connected_components((unknowns, edges)):
        own = {x: weight for x, weight in moved.items() if x.has(*group)}
        held = [row[1:] for row in rows if row[1] in group]
        if own:
            point |= minimiser(own, group, held)
        else:  # the risk ignores this softmax
            point |= dict.fromkeys(group, sp.Rational(1, len(group) + 1))
    point |= {first: x.xreplace(point) for first, x in firsts.items()}
    return {x: _as_one_fraction(value) for x, value in point.items()}


def _at(x: Any, point: Values) -> Any:
    logs = {log: sp.log(_as_one_fraction(log.args[0].xreplace(point))) for log in x.atoms(sp.log)}
    return x.xreplace(logs | point)


def _as_one_fraction(x: Any) -> Any:
    """In lowest terms. Each radical or constant is taken as a symbol, so that none is expanded."""
    symbols: Values = {}

    def named(part: Any) -> Any:
        if part.is_Rational or part.is_Symbol:
            return part
        if part.is_Add or part.is_Mul or (part.is_Pow and part.exp.is_Integer):
            return part.func(*map(named, part.args))
        if part.func is sp.exp and part.exp.is_Integer:
            return named(sp.E) ** part.exp
        return symbols.setdefault(part, sp.Dummy())

    return simplest(named(x)).xreplace({symbol: part for part, symbol in symbols.items()})


def _along_the_domain(
    gradient: Mapping[str, Any], loss: Formulation, w: Mapping[str, Any]
) -> list[Any]:
    """The derivative in each of a basis of the directions that keep the constraints."""
    normals = [[term.options[0].get(name, 0) for name in w] for term in loss.constraints]
    directions = sp.Matrix(normals or [[0] * len(w)]).nullspace()
    return [direction.dot(list(gradient.values())) for direction in directions]

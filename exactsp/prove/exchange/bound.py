"""A regret bound by exchange: for logarithms on a softmax, or for bounded curvature."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import NamedTuple, cast

from exactsp.kernel.base import Json, Rational
from exactsp.kernel.claim import Setting
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.derivative import derivative
from exactsp.kernel.formulas.expanding import log
from exactsp.kernel.formulas.formula import SLOPE, Formula, Undefined, nodes_in
from exactsp.kernel.formulas.intervals import UNIT, ZERO
from exactsp.kernel.formulas.lower import least
from exactsp.kernel.quantifiers import X
from exactsp.kernel.rules.exchange.bound import ExchangeBound, rate, slack
from exactsp.kernel.rules.exchange.family import EverySize
from exactsp.kernel.rules.exchange.rule import Exchanged
from exactsp.kernel.rules.exchange.signs import PAIRS, SOFTMAX, Signs, Totals
from exactsp.kernel.verify import Theorem
from exactsp.notation import certificate, write_formula
from exactsp.prove import every
from exactsp.prove.exchange import Unmet
from exactsp.prove.exchange.evidence import Candidate, first_success
from exactsp.prove.exchange.factoring import factored_form, settled, short
from exactsp.prove.exchange.ratios import Ratio, Scalar, Scalars, divided, tidy
from exactsp.prove.exchange.samples import refuted, samples
from exactsp.prove.exchange.shares import at
from exactsp.prove.exchange.signs import MAX_WORK, kinks, prove_smooth, require_sign
from exactsp.prove.work import Work

Numbers = dict[str, Formula]
NO_RATE = (
    "the loss is not seen to be a sum over the outputs of logarithms of their probabilities, "
    "or of convex functions of their scores with a bounded second derivative"
)
MAX_NODES = 20
MARGINS = (1, Fraction(5, 4), 2, 8)  # by which a bound exceeds the greatest value that was seen


class Shape(NamedTuple):
    """A proof by exchange whose f and g have a bound, with the numbers that it is made of."""

    evidence: Json
    exchange: Exchanged | EverySize
    numbers: Numbers
    signs: Json


def prove(setting: Setting, stated: Formula | Rational | None = None) -> Theorem:
    """That the excess risk is at least constant · regret². Raises `Undecided`, or `Unmet`.

    A stated constant is a positive number, or a formula of any algebra in k and the parameters.
    """
    inner, exchange, numbers, signs = first_success(setting, partial(_shape, setting))
    outer, work = exchange.signs.outer, Work(MAX_WORK)
    rows = list(dict.fromkeys(exchange.totals))
    if stated is None:
        constant = _greatest_constant(rows, exchange.slots, numbers, outer, work)
    else:
        constant = _moved(stated, outer)
    slacks = dict.fromkeys(slack(row, constant * exchange.slots, numbers) for row in rows)
    enough = "the constant must be at most the one that exchange gives"
    evidence = {
        "rule": ExchangeBound.name,
        "exchange": inner,
        "numbers": {name: write_formula(x) for name, x in numbers.items()},
        "signs": signs,
        "enough": [require_sign(x, outer, ZERO, work, enough) for x in slacks],
    }
    whole = certificate(setting, "all", evidence)
    whole["claim"]["bound"] = {"constant": write_formula(constant), "power": 2, "sharp": False}
    return every.theorem_of(whole)


def _shape(setting: Setting, candidate: Candidate) -> Shape:
    if candidate.over is PAIRS:
        raise Unmet(NO_RATE)
    logs = _logs(candidate) if candidate.over is SOFTMAX else {}
    evidence = candidate.evidence()
    exchange = cast(Exchanged | EverySize, every.accept(setting, "all", evidence).parsed)
    if not exchange.totals:
        raise Unmet(NO_RATE)
    if not logs:
        return Shape(evidence, exchange, *_curvature(exchange.signs, Work(MAX_WORK)))
    numbers = {name: _moved(x, exchange.signs.outer) for name, x in logs.items()}
    return Shape(evidence, exchange, numbers, {})


def _moved(value: Formula | Rational, box: Box) -> Formula:
    if isinstance(value, Formula):
        return box.read(write_formula(value))
    return box.algebra.constant(value)


def _logs(candidate: Candidate) -> Numbers:
    """α and β, if f is −α log x and g is −β log x, up to constants."""
    box, functions = SOFTMAX.box(candidate.outer), {"alpha": candidate.f, "beta": candidate.g}
    with suppress(Undefined):
        found = {n: tidy(-box.unknown(X) * derivative(x, X), box) for n, x in functions.items()}
        if not any(X in x.unknowns for x in found.values()):
            return found
    raise Unmet(NO_RATE)


def _greatest_constant(
    rows: list[Totals], slots: Formula, numbers: Numbers, outer: Box, work: Work
) -> Formula:
    """Each slack is affine in the constant. Where no one root is least, add their reciprocals."""
    algebra, scalars, reciprocals = outer.algebra, Scalars(outer), []
    for row in rows:
        gain = slack(row, algebra.zero, numbers)
        reciprocals.append(scalars.of((gain - slack(row, slots, numbers)) * gain**-1))
    constant = scalars.formula(divided(1, cast(Scalar, scalars.ceiling(reciprocals))))
    if not outer.sides and constant.number is None:  # such a claim takes a rational
        return algebra.constant(short(outer.enclose(constant).low.value, up=False, steps=256))
    return _plainly_positive(constant, outer, work)


def _plainly_positive(product: Formula, box: Box, work: Work) -> Formula:
    """The same, with each factor in a form in which intervals see that it is above 0."""

    def plain(factor: Formula) -> Formula:
        if box.enclose(factor).low > ZERO:
            return factor
        return factored_form(factor, box, True, work) or factor

    if len(product.terms) != 1:
        return plain(product)
    ((term, weight),) = product.terms.items()
    factors = [(plain(base), exponent) for base, exponent in term.factors.items()]
    return box.algebra.sum([(box.algebra.product(factors), weight)])


def _curvature(signs: Signs, work: Work) -> tuple[Numbers, Json]:
    """The least rate at which h falls on T, and the greatest second derivative of f and g."""
    outer, whole, scalars = signs.outer, signs.box, Scalars(signs.outer)
    tied, steep = outer.within({X: signs.ties}), rate(signs, signs.g - signs.f)
    seconds = [rate(signs, rate(signs, x)) for x in signs.functions.values()]

    def proofs(formulas: list[Formula], box: Box) -> list[Json] | None:
        if not any(refuted(x, box, ZERO) is not None for x in formulas):
            with suppress(Unmet):
                return [require_sign(x, box, ZERO, work, NO_RATE) for x in formulas]
        return None

    smooth = prove_smooth(signs.functions, whole)
    if not (convex := proofs(seconds, whole)):
        raise Unmet(NO_RATE)
    seen = [x for second in seconds for x in _along(second, whole, scalars)]
    for curvature in _ceilings(seen, scalars):
        if flat := proofs([curvature - x for x in seconds], whole):
            break
    else:
        raise Unmet(NO_RATE)
    seen = [divided(1, x) for x in _along(steep, tied, scalars) if x]
    for reciprocal in _ceilings(seen, scalars):
        fall = _plainly_positive(tidy(reciprocal**-1, outer), outer, work)
        if least(fall, outer) > ZERO and (falls := proofs([steep - fall], tied)):
            bends = {name: [convex[i], flat[i]] for i, name in enumerate(signs.functions)}
            numbers = {"fall": fall, "curvature": curvature}
            return numbers, {"smooth": smooth, "fall": falls[0], **bends}
    raise Unmet("f - g must fall at least at a fixed rate, and that could not be shown")


def _along(formula: Formula, box: Box, scalars: Scalars) -> Iterator[Scalar]:
    """Its values at a few simple x, and its limits at the ends where it is rational there."""
    side, formula = box.sides[X], tidy(formula, box)
    places = [*samples(X, side)[:7], *(x for name, x in kinks(formula, box) if name == X)]
    places += [end.value for end in side if not end.infinite]
    pairs = [(formula, x) for x in dict.fromkeys(places)]
    pairs += [(_seen_from(end.infinite, formula, box), 0) for end in side if end.infinite]
    for function, x in pairs:
        with suppress(Undefined):
            value = at(settled(function, box.at({X: x})), box.algebra.constant(x))
            if all(node.operation != SLOPE for node in nodes_in(value)):
                scalars.box.enclose(value)
                yield scalars.of(value)


def _seen_from(infinite: int, formula: Formula, box: Box) -> Formula:
    """With ∓log x in place of x, so that this infinite end comes to 0."""
    far = box.algebra.sum([(log(box.unknown(X)), -infinite)])
    return tidy(at(formula, far), box.within({X: UNIT}))


def _ceilings(seen: list[Scalar], scalars: Scalars) -> Iterator[Formula]:
    """Guesses at a bound on a function that takes these values, the best first."""
    if not seen or (top := scalars.ceiling(seen)) is None:
        return
    if len(nodes_in(scalars.formula(top))) > MAX_NODES:  # it would be of no use to a reader
        return
    if isinstance(top, Ratio) and not top.formula.unknowns:
        top = short(scalars.box.enclose(top.formula).high.value, up=True, steps=16)
    for margin in MARGINS:
        yield scalars.formula(top * margin)

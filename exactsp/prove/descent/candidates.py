"""Every lemma that a case might imply."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice, permutations
from math import exp

from exactsp.kernel.atoms import LOG_SUM_EXP, Atom
from exactsp.kernel.atoms.exp import Exp
from exactsp.kernel.base import Json, Rational
from exactsp.kernel.forms import ONE, Form
from exactsp.kernel.rules.descent.problem import Problem
from exactsp.notation import write

Slope = tuple[int, int] | None  # a term and an option, or the atom's unit
MAX_COMPARISONS = 12_000


def _comparison(a: Slope, b: Slope, factor: Fraction | int = 1) -> Json:
    return {"compare": [side and list(side) for side in (a, b)], "factor": write(factor)}


def _factor(form: Form) -> Fraction:
    """The number whose logarithm the form holds, if that is rational."""
    factor = Fraction(1)
    for n, x in form.items():
        if isinstance(n, int) and n != ONE and x.denominator == 1:
            factor *= Fraction(n) ** int(x)
    return factor


def _within(problem: Problem, k: int) -> Iterator[Json]:
    options = problem.terms[k].options
    for i, j in permutations(range(len(options)), 2):
        factor = _factor(options[i]) / _factor(options[j])
        yield _comparison((k, i), (k, j), factor)
        if offset := options[i].get(ONE, 0) - options[j].get(ONE, 0):
            yield _comparison((k, i), (k, j), factor * _around_exp(offset)[0])


def _margins(pairs: Sequence[int]) -> Iterator[Json]:
    for a, b in permutations(pairs, 2):
        yield _comparison((a, 1), (b, 1))
        if a < b:
            yield _comparison((a, 1), (b, 0))
            yield _comparison((a, 0), (b, 1))


def _levels(problem: Problem, atom: Atom, terms: Sequence[int]) -> Iterator[Json]:
    """Each term against its slope at w = 0, and against the others."""
    first = {k: problem.terms[k].options[0] for k in terms}
    for k in terms:
        for low, high in dict.fromkeys(_at_origin(atom, t) for t in problem.terms[k].options):
            if low > 0:
                yield _comparison((k, 0), None, low)
                yield _comparison(None, (k, 0), 1 / high)
    for a, b in permutations(terms, 2):
        yield _comparison((a, 0), (b, 0), _factor(first[a]) / _factor(first[b]))


def _around_exp(x: Rational) -> tuple[Fraction, Fraction]:
    """Short rationals on either side of exp x."""
    near = Fraction(f"{exp(max(-30, min(30, x))):.2g}")
    return (near * Fraction(9, 10), near * Fraction(11, 10)) if x else (near, near)


def _at_origin(atom: Atom, option: Form) -> tuple[Fraction, Fraction]:
    """Rationals on either side of the slope there."""
    offset = Fraction(option.get(ONE, 0))
    if isinstance(atom, Exp):
        low, high = _around_exp(offset)
        return low * _factor(option), high * _factor(option)
    return 2 * offset, 2 * offset


def _comparisons(problem: Problem) -> Iterator[Json]:
    by_atom: dict[Atom, list[int]] = {}
    for k, term in enumerate(problem.terms):
        by_atom.setdefault(term.atom, []).append(k)
    for atom, terms in by_atom.items():
        if atom is LOG_SUM_EXP:
            for k in terms:
                yield from _within(problem, k)
        if atom.shifts:
            yield from _margins([k for k in terms if len(problem.terms[k].options) == 2])
        elif atom.unit:
            yield from _levels(problem, atom, terms)


def candidates(problem: Problem) -> list[Json]:
    """Lemmas as evidence, without their reasons."""
    found: list[Json] = [
        {"behind": [k, j]}
        for k, site in enumerate(problem.sites)
        for j, option in enumerate(site.options)
        if site.top is not None and site.top != option and not problem.terms[k].atom.signed
    ]
    return found + list(islice(_comparisons(problem), MAX_COMPARISONS))

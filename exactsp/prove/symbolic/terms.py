"""A risk in SymPy's expressions, for a distribution that may hold symbols."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import sympy as sp

from exactsp.kernel.atoms import LOG_SUM_EXP, SQUARE, Atom
from exactsp.kernel.forms import ONE, Form, frozen
from exactsp.kernel.risk import Risk, Term
from exactsp.prove.symbolic.rational_functions import simplest

Values = dict[Any, Any]  # of some symbols


class Summand(NamedTuple):
    """A weight times a log-sum-exp, or times the exp or the square of one option."""

    weight: Any
    atom: Atom
    options: Sequence[Any]

    def at(self, point: Values) -> "Summand":
        return self._replace(options=[t.xreplace(point) for t in self.options])

    def masses(self) -> list[Any]:
        return [sp.exp(t) for t in self.options]

    def value(self) -> Any:
        if self.atom is SQUARE:
            return self.weight * self.options[0] ** 2
        total = sp.Add(*self.masses())
        return self.weight * (sp.log(total) if self.atom is LOG_SUM_EXP else total)

    def slopes(self) -> tuple[Any, Sequence[Any]]:
        """Its derivative in each option, as a common factor and what that multiplies."""
        if self.atom is SQUARE:
            return 2 * self.weight, self.options
        masses = self.masses()
        return self.weight / (sp.Add(*masses) if self.atom is LOG_SUM_EXP else 1), masses

    def curved(self) -> Sequence[Any]:
        """The forms in which it is strictly convex."""
        return [t - self.options[0] for t in self.options[1:]] if self.atom.shifts else self.options


def expected(risks: Iterable[tuple[Any, Risk]]) -> tuple[list[Term], Form]:
    """The terms and the rest of Σ probability · risk. Terms with the same options become one."""
    terms: dict[Hashable, Term] = {}
    rest: Values = {}
    for probability, risk in risks:
        for weight, atom, options in risk.terms:
            key = atom, frozenset(Counter(map(frozen, options)).items())
            before = terms[key].weight if key in terms else 0
            terms[key] = Term(before + probability * weight, atom, options)
        for name, x in risk.rest.items():
            rest[name] = rest.get(name, 0) + probability * x
    merged = [term._replace(weight=simplest(term.weight)) for term in terms.values()]
    # The rest is mostly minus the marginals, whose sign should stay outside their sums.
    return merged, {name: -simplest(-x) for name, x in rest.items()}


def affine(form: Form, w: Mapping[str, Any]) -> Any:
    summands = []
    for key, x in form.items():
        unit = w[key] if isinstance(key, str) else 1 if key == ONE else split_log(sp.Integer(key))
        summands.append(x * unit)
    return sp.Add(*summands)


def coefficients(forms: Iterable[Any], w: Sequence[Any]) -> list[list[Any]]:
    """A row for each form whose coefficients are rational."""
    tables = [t.as_coefficients_dict() for t in forms]
    return [[table.get(x, sp.S.Zero) for x in w] for table in tables]


def gradient(
    terms: Sequence[Summand], rest: Any, w: Sequence[Any], there: Sequence[Summand] = ()
) -> list[Any]:
    """`there` has the same terms at some point, if the gradient is wanted at one."""
    summands = [[rest.diff(x)] for x in w]
    for term, moved in zip(terms, there or terms, strict=True):
        factor, slopes = moved.slopes()
        columns = zip(*coefficients(term.options, w), strict=True)
        for own, column in zip(summands, columns, strict=True):
            own.append(factor * sp.Add(*(a * r for a, r in zip(column, slopes, strict=True) if a)))
    return [sp.Add(*own) for own in summands]


def split_log(x: Any) -> Any:
    """log x as a sum over its factors, so that equal logarithms look alike."""
    summands = []
    for factor in sp.Mul.make_args(x):
        base, power = factor.as_base_exp()
        if not base.is_positive:
            return sp.log(x)
        bases = sp.factorrat(base, limit=1000) if base.is_Rational else {base: 1}
        summands += [power * n * sp.log(each) for each, n in bases.items()]
    return sp.Add(*summands)


def symbols_in(expressions: Iterable[Any]) -> set[Any]:
    return {symbol for x in expressions for symbol in x.free_symbols}


def opaque(expressions: Iterable[Any]) -> Values:
    """A symbol for each logarithm, which keeps the solvers from looking inside."""
    return {log: sp.Dummy() for x in expressions for log in x.atoms(sp.log)}

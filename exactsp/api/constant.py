"""The constant of a bound: a number, or a formula in the parameters and the size k."""

import json
import sys
from fractions import Fraction
from typing import Any, NamedTuple

from exactsp.kernel.base import InputError, Meter, quote, require
from exactsp.kernel.claim import Bound
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.formula import (
    EXP,
    LOG,
    LOG_SUM_EXP,
    MAX,
    PRODUCT,
    SOFTMAX,
    SUM,
    UNKNOWN,
    Algebra,
    Formula,
)
from exactsp.kernel.formulas.reading import IN_CLAIMS, POWER, Parser
from exactsp.kernel.quantifiers import K
from exactsp.kernel.verify import Theorem
from exactsp.model.entries import formula_of, read_entry
from exactsp.model.expression import Expression
from exactsp.model.general import Builder
from exactsp.model.numbers import rational, read_number
from exactsp.model.parameters import Parameters
from exactsp.notation import write, write_formula
from exactsp.records import Point


class AnyBound(NamedTuple):
    """A `Bound` whose constant is written as in a claim, and so may be a formula."""

    constant: Any
    power: int
    sharp: bool

    @classmethod
    def of(cls, theorem: Theorem) -> "AnyBound | None":
        if bound := theorem.claim.bound:
            return cls(write(bound.constant), bound.power, bound.sharp)
        if theorem.claim.formula_bound:
            return cls(**json.loads(theorem.text)["claim"]["bound"])
        return None

    @property
    def spelled(self) -> str:
        """As Python or SymPy would read it."""
        number = self.formula(Algebra(Meter()), {}).number
        return _infix(self.constant) if number is None else write(number)

    def value(self) -> Any:
        """A Fraction, or a SymPy expression."""
        algebra = Algebra(Meter())
        number = self.formula(algebra, {}).number
        return _symbolic(self.constant) if number is None else Fraction(number)

    def formula(self, algebra: Algebra, values: dict[str, Any]) -> Formula:
        def unknown(name: str) -> Formula:
            return algebra.constant(values[name]) if name in values else algebra.unknown(name)

        return Parser(algebra, IN_CLAIMS, unknown)(self.constant)

    def at(self, point: Point) -> Bound:
        """An irrational constant is rounded down, so what refutes the result refutes it too."""
        box = Box(Algebra(Meter()), {})
        constant = self.formula(box.algebra, {K: point.size, **point.values})
        number = box.enclose(constant).low.value if constant.number is None else constant.number
        return Bound(Fraction(number), self.power, self.sharp)


def write_constant(given: object, what: str) -> object:
    """From a number, an expression in parameters, or one of SymPy's."""
    if isinstance(given, Expression):
        entry = read_entry(given, Parameters(quantifies=True), what)
        return write_formula(formula_of(entry, Builder(str)))
    sympy = sys.modules.get("sympy")  # or it is none of SymPy's
    if sympy and isinstance(given, sympy.Expr) and not given.is_Number:
        return _from_sympy(given, what)
    return write(rational(read_number(given, what)))


def _from_sympy(x: Any, what: str) -> object:
    import sympy as sp

    if x.is_Symbol:
        return [UNKNOWN, x.name]
    if x.is_Rational:
        return str(x)
    if x.is_Pow and not x.exp.is_Rational:
        base, exponent = (_from_sympy(part, what) for part in x.args)
        return [EXP, [PRODUCT, exponent, [LOG, base]]]
    if x is sp.E:
        return [EXP, "1"]
    operations = {
        sp.Add: SUM,
        sp.Mul: PRODUCT,
        sp.Pow: POWER,
        sp.exp: EXP,
        sp.log: LOG,
        sp.Max: MAX,
    }
    require(not x.is_Float, f"{what} holds a SymPy Float, which is not exact; use sympy.Rational")
    if x.func not in operations:
        raise InputError(f"{what} holds {quote(str(x))}, which no bound can")
    return [operations[x.func], *(_from_sympy(part, what) for part in x.args)]


def _infix(written: Any, *, inside: bool = False) -> str:
    if isinstance(written, str):
        return f"({written})" if inside and not written.isdigit() else written
    operation, *arguments = written
    if operation == UNKNOWN:
        return str(*arguments)
    sign = {SUM: " + ", PRODUCT: "*", POWER: "**"}.get(operation)
    if not sign:
        return f"{operation}({', '.join(map(_infix, arguments))})"
    text = sign.join(_infix(x, inside=operation != SUM) for x in arguments)
    return f"({text})" if inside else text


def _symbolic(written: Any) -> Any:
    import sympy as sp

    if isinstance(written, str):
        return sp.Rational(written)
    operation, *arguments = written
    if operation == UNKNOWN:
        return sp.Symbol(*arguments)
    meanings = {SUM: sp.Add, PRODUCT: sp.Mul, POWER: sp.Pow, EXP: sp.exp, LOG: sp.log, MAX: sp.Max}
    meanings[LOG_SUM_EXP] = lambda *options: sp.log(sp.Add(*map(sp.exp, options)))
    meanings[SOFTMAX] = lambda option, pool: sp.exp(option - pool)
    return meanings[operation](*map(_symbolic, arguments))


def equal(first: Any, second: Any) -> bool:
    """For two results of `AnyBound.value`."""
    if first == second or (isinstance(first, Fraction) and isinstance(second, Fraction)):
        return bool(first == second)
    import sympy as sp

    return bool(sp.simplify(first - second) == 0)

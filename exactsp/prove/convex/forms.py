"""The prover's arithmetic on affine forms, and on the logarithms in their constants."""

from collections.abc import Iterable, Mapping, Sequence
from math import gcd
from typing import Any

from exactsp.kernel.base import Meter, Rational, bit_size, limits
from exactsp.kernel.base.bounds import log_bounds
from exactsp.kernel.forms import ONE, Form, Key, unknowns
from exactsp.prove.solvers.algebra import reduced_rows

Vector = Mapping[str, Rational]
LOG_BITS = 160


def add(*summands: tuple[Rational, Form | Vector]) -> dict[Key, Rational]:
    total: dict[Key, Rational] = {}
    for factor, form in summands:
        for key, x in form.items():
            total[key] = total.get(key, 0) + factor * x
    return {key: x for key, x in total.items() if x}


def moved(point: Vector, length: Rational, direction: Vector) -> Vector:
    return {str(name): x for name, x in add((1, point), (length, direction)).items()}


def plain(x: Rational) -> Rational:
    """Integers add and compare many times faster than fractions."""
    return x.numerator if x.denominator == 1 else x


def rate(form: Form, direction: Mapping[Any, Rational]) -> Rational:
    return sum([x * direction[key] for key, x in form.items() if key in direction])


class Logarithms:
    """Rationals that stand in for logarithms, and keep every linear relation among them."""

    def __init__(self, forms: Iterable[Form]) -> None:
        numbers = {key for key in set().union(*forms) if isinstance(key, int) and key != ONE}
        bits = min(LOG_BITS + 2 * bit_size(numbers), limits.MAX_PRECISION)
        self.near = {n: log_bounds(n, bits, Meter())[0] for n in _coprime(numbers)}
        self._logs: dict[Key, Form] = {n: _powers(n, self.near) for n in numbers}

    def reduced(self, form: Form) -> Form:
        """The same form, with logarithms of coprime integers only."""
        return add(*[(x, self._logs.get(key, {key: 1})) for key, x in form.items()])

    def constant(self, form: Form) -> Rational:
        total = form.get(ONE, 0)
        for n in form if self._logs else ():
            if n in self._logs:
                total += form[n] * rate(self._logs[n], self.near)
        return total

    def value(self, form: Form, point: Vector) -> Rational:
        return rate(form, point) + self.constant(form)


def _coprime(numbers: Iterable[int]) -> list[int]:
    """Pairwise coprime integers, of whose powers all the numbers are products."""
    base: list[int] = []
    pending = sorted(numbers)
    while pending:
        n = pending.pop()
        m = next((m for m in base if gcd(m, n) > 1), None)
        if m is not None:
            base.remove(m)
            shared = gcd(m, n)
            pending += [shared, m // shared, n // shared]
        elif n > 1:
            base.append(n)
    return base


def _powers(n: int, base: Iterable[int]) -> Form:
    powers: dict[Key, Rational] = {}
    for m in base:
        while n % m == 0:
            n, powers[m] = n // m, powers.get(m, 0) + 1
    return powers


def solve(equations: Sequence[Form], near: Vector) -> dict[str, Form] | None:
    """Values that make each form 0. An unknown that they leave open has its value in `near`."""
    values: dict[str, Form] = {name: {ONE: x} for name, x in near.items()}
    names = sorted({name for form in equations for name in unknowns(form)})
    constants = sorted({key for form in equations for key in form if isinstance(key, int)})
    keys: list[Key] = [*names, *constants]
    for row in reduced_rows([[form.get(key, 0) for key in keys] for form in equations]):
        (pivot, _), *rest = [(keys[j], x) for j, x in row]
        if not isinstance(pivot, str):
            return None
        summands: list[tuple[Rational, Form]] = [
            (-x, {ONE: near.get(key, 0)} if isinstance(key, str) else {key: 1}) for key, x in rest
        ]
        values[pivot] = add(*summands)
    return values

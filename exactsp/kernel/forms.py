"""Affine forms whose constants may hold logarithms:  Σ a_i w_i + c + Σ b_n log n.

A form is a dict. A string is an unknown, `ONE` the constant, and an integer n ≥ 2 stands for log n.
A form without unknowns is a real number, and can be compared with 0 exactly.
"""

from collections.abc import Callable, Collection, Hashable, Mapping
from fractions import Fraction
from math import gcd
from typing import TypeVar

from .base import InputError, Meter, Rational, at_most, bit_size, fields, limits, quote
from .base.bounds import Bracket, log_bounds

Key = str | int
Form = Mapping[Key, Rational]
ONE = 1
A = TypeVar("A")
B = TypeVar("B")


def log_of(x: Rational) -> Form:
    halves = ((x.numerator, 1), (x.denominator, -1))
    return {n: sign for n, sign in halves if n != 1}


def linear(summands: Collection[tuple[Rational, Form]], meter: Meter) -> Form:
    """Σ factor · form, without its zeros."""
    used = [(factor, form) for factor, form in summands if factor and form]
    factors, outer = meter.integers([factor for factor, _ in used])
    entries, inner = meter.integers([x for _, form in used for x in form.values()])
    bits = 2 * max(map(int.bit_length, [0, *factors, *entries]))
    meter.charge(6, sums=len(summands) + len(entries))  # even a sum of nothing takes time
    meter.charge(len(entries) if bits > 128 else 0, bits)  # short products are as fast as sums
    sums, remaining = dict[Key, int](), iter(entries)
    for factor, (_, form) in zip(factors, used, strict=True):
        for key in form:
            sums[key] = sums.get(key, 0) + factor * next(remaining)
    total = {key: x for key, x in sums.items() if x}
    if outer == inner == 1:  # integers are many times faster
        return total
    return dict(zip(total, meter.quotients(total.values(), outer * inner), strict=True))


def minus(a: Form, b: Form, meter: Meter) -> Form:
    return linear([(1, a), (-1, b)], meter)


def substitute(form: Form, values: Mapping[str, Form], meter: Meter) -> Form:
    """The form with a value for each unknown, which is 0 by default."""
    summands: list[tuple[Rational, Form]] = [
        (x, values.get(key, {}) if isinstance(key, str) else {key: 1}) for key, x in form.items()
    ]
    return linear(summands, meter)


def frozen(form: Form) -> Hashable:
    return frozenset([(key, x) for key, x in form.items() if x])


def once_each(function: Callable[[A], B]) -> Callable[[A], B]:
    """Computed once for each object, since many terms share their options."""
    known: dict[int, tuple[A, B]] = {}  # holding the object keeps its id its own

    def remembered(x: A) -> B:
        if id(x) not in known:
            known[id(x)] = x, function(x)
        return known[id(x)][1]

    return remembered


def unknowns(form: Form) -> list[str]:
    return [key for key in form if isinstance(key, str)]


def require_number(form: Form, failure: str) -> None:
    if left := unknowns(form):
        amount = quote(Fraction(form[left[0]]))
        raise InputError(f"{failure}: {quote(left[0])} is left with {amount}")


def enclose(number: Form, bits: int, meter: Meter) -> Bracket:
    """Rational bounds on a form without unknowns, from each logarithm to so many bits."""
    lows, highs = [number.get(ONE, 0)], [number.get(ONE, 0)]
    for n, x in number.items():
        if n != ONE:
            low, high = log_bounds(int(n), bits, meter)
            lows.append(x * (low if x > 0 else high))
            highs.append(x * (high if x > 0 else low))
    return meter.total(lows), meter.total(highs)


def as_rational(number: Form, meter: Meter) -> Fraction | None:
    """Its value, if its logarithms cancel. Those of coprime integers never do."""
    if number.keys() <= {ONE}:
        return Fraction(number.get(ONE, 0))
    logs = {int(n): x for n, x in number.items() if n != ONE}
    pending, bits = list(zip(logs, meter.integers(logs.values())[0], strict=True)), bit_size(logs)
    coprime: dict[int, int] = {}
    while pending:
        n, x = pending.pop()
        meter.charge(1 + len(coprime), (n.bit_length() + bits) // 2)
        m = next((m for m in coprime if gcd(m, n) > 1), None)
        if m is None:
            if n > 1 and x:
                coprime[n] = x
        else:  # x log n + y log m = (x + y) log g + x log(n / g) + y log(m / g)
            g, y = gcd(m, n), coprime.pop(m)
            pending += [(g, x + y), (n // g, x), (m // g, y)]
    return None if coprime else Fraction(number.get(ONE, 0))


def sign(number: Form, meter: Meter) -> int:
    """−1, 0 or 1."""
    if (value := as_rational(number, meter)) is not None:
        return (value.numerator > 0) - (value.numerator < 0)
    for bits in (64, 512, 4096, limits.MAX_PRECISION):
        low, high = enclose(number, bits, meter)
        if low > 0 or high < 0:
            return 1 if low > 0 else -1
    raise InputError("a sum of logarithms is too close to 0 to tell its sign")


def compare(a: Form, b: Form, meter: Meter) -> int:
    """The sign of a − b."""
    if not a.keys() | b.keys() <= {ONE}:
        return sign(minus(a, b, meter), meter)
    x, y = a.get(ONE, 0), b.get(ONE, 0)
    meter.charge(1, bit_size([x, y]))
    return 0 if x == y else 1 if x > y else -1


def read_form(value: object, what: str) -> Form:
    """`scores` has the unknowns, and the constant is `offset` + log(`factor`) / `root`."""
    given = fields.record(value, what, ["scores"], ("offset", "factor", "root"))
    form: dict[Key, Rational] = dict(read_unknowns(given["scores"], "scores").items())
    form[ONE] = coefficient(given.get("offset", "0"), "an offset")
    if "factor" in given or "root" in given:
        root = fields.positive(given.get("root", "1"), "a root")
        log = log_of(fields.positive(given.get("factor", "1"), "a factor"))
        form |= {n: Fraction(x, root) for n, x in log.items()}
    return {key: x for key, x in form.items() if x}


def read_unknowns(value: object, what: str) -> dict[str, Rational]:
    table = fields.table(value, what)
    longest = max(map(len, table), default=0)
    at_most(longest, limits.MAX_UNKNOWN, "characters in the name of an unknown")
    return {name: coefficient(x, f"an entry of {what}") for name, x in table.items()}


def coefficient(value: object, what: str) -> Rational:
    """An integer where it is one, since those are many times faster."""
    x = fields.rational(value, what)
    return x.numerator if x.denominator == 1 else x

"""The kernel's reason why an output loses, scaled so that it lifts the floor the most."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from exactsp.kernel.base import InputError, Rational
from exactsp.kernel.forms import Form, enclose, linear
from exactsp.kernel.rules.convex.proof import Optimum
from exactsp.kernel.spaces import Structure


class Reason(NamedTuple):
    rivals: Mapping[Structure, Rational]
    slopes: Mapping[int, Mapping[int, Rational]]  # those that are new, by term and option
    gain: Form  # by which the floor rises where the output is first


def _scaled(optimum: Optimum, z: Structure, size: Fraction) -> Reason:
    """Raises `InputError` if an atom does not admit the slopes."""
    (rivals, steps, kappa), meter = optimum.reasons[z], optimum.meter
    summands: list[tuple[Rational, Form]] = [(size, kappa)]
    slopes = {}
    for k, some in steps.items():
        (weight, atom, _), r = optimum.risk.terms[k], optimum.slopes[k]
        slopes[k] = {j: r[j] + size * step for j, step in some.items()}
        # The sum of the slopes that do not change stands for them all.
        others = meter.total([x for j, x in enumerate(r) if j not in some])
        old, new = [*(r[j] for j in some), others], [*slopes[k].values(), others]
        atom.admit(new, meter)
        summands += [(weight, atom.conjugate(old, meter)), (-weight, atom.conjugate(new, meter))]
    return Reason({y: size * x for y, x in rivals.items()}, slopes, linear(summands, meter))


def best_reason(optimum: Optimum, z: Structure, bits: int) -> Reason:
    """The gain is concave in the size of the step, so double or halve that while it helps."""

    def gain(size: Fraction) -> Fraction | None:
        try:
            return enclose(_scaled(optimum, z, size).gain, 2 * bits, optimum.meter)[0]
        except InputError:
            return None

    size = Fraction(1)
    while (best := gain(size)) is None:
        size /= 2
    for factor in (Fraction(2), Fraction(1, 2)):
        for _ in range(2 * bits):
            found = gain(size * factor) if best < 1 else None
            if found is None or found <= best:
                break
            size, best = size * factor, found
    return _scaled(optimum, z, size)

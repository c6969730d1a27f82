"""Why a risk is unbounded, where rounded floats are to blame."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

from exactsp.api.expression import LOG, Affine, Sum
from exactsp.api.loss import LossFunction
from exactsp.kernel.atoms import ATOMS
from exactsp.kernel.base import InputError
from exactsp.kernel.spaces import Space
from exactsp.prove import Unbounded

ROUNDING = Fraction(1, 10**6)  # the relative error that a few operations on float32 can leave


@contextmanager
def diagnosing_floats(function: LossFunction | str, space: Space) -> Iterator[None]:
    """If the risk proves unbounded and rounded floats explain that, say so instead."""
    try:
        yield
    except Unbounded:
        if isinstance(function, str):
            raise
        from exactsp.api.normal_form import losses

        for y, x in losses(function, space):
            if not require_balanced(y, x):
                break
        raise


def require_balanced(y: str, x: Sum) -> bool:
    """Refuse a loss that only rounding leaves unbounded. False if something else may."""
    if not all(ATOMS[atom.form].shifts for atom, _ in x.atoms):
        return False
    fall = _steepest_fall(x)
    if fall and x.has_floats and fall <= ROUNDING * _size(x):
        raise InputError(
            "the float weights of this loss do not sum to exactly 1, or otherwise fail to "
            f"balance: for {y} they are off by {float(fall):.0e}, which leaves the risk with "
            "no optimum; compute them with fractions.Fraction, as in Fraction(1, 10) for 0.1"
        ) from None
    return not fall


def _steepest_fall(x: Sum) -> int | Fraction:
    """How fast a loss falls, far out, as all the scores of one slot rise or sink together.

    Weights that sum to 1 balance a normaliser, so that such a shift changes nothing.
    """
    linear = _by_slot(x.affine())
    atoms = [(x.value(n), [_by_slot(a) for a in atom.options]) for atom, n in x.atoms]
    fall: int | Fraction = 0
    for slot in set(linear).union(*(option for _, options in atoms for option in options)):
        for sign in (1, -1):
            slope = sign * linear[slot]
            for weight, options in atoms:
                slope += weight * max(sign * option[slot] for option in options)
            fall = max(fall, -slope)
    return fall


def _by_slot(option: Affine) -> dict[int, int | Fraction]:
    totals: dict[int, int | Fraction] = defaultdict(int)
    for (slot, _), a in option.scores:
        if slot != LOG:
            totals[slot] += a
    return totals


def _size(x: Sum) -> int | Fraction:
    """The total of the weights, against which an error in them is small or not."""
    return x.value(sum(abs(n) for _, n in (*x.scores, *x.atoms)))

"""Evidence for a loss whose softmaxes fix its prediction: an exact optimum, or an enclosure."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import compress
from math import ceil, gcd

from exactsp.kernel.base import Meter, TooLarge, bit_size, fields
from exactsp.kernel.claim import Setting
from exactsp.kernel.optima import Optima, radius
from exactsp.kernel.ray import Ray, Shares
from exactsp.kernel.risk import Block
from exactsp.kernel.rules.softmax import Enclosure, Exact
from exactsp.kernel.spaces import Structure
from exactsp.notation import write_ray, write_shares
from exactsp.prove import Undecided, exact
from exactsp.prove.hints import is_one_softmax, products


def applies(setting: Setting) -> bool:
    """Whether these two rules cover every optimum, rational or not."""
    return Exact().applies(setting) and (
        setting.loss.ranks_by_product or Enclosure().applies(setting)
    )


class _Softmax:
    """The softmax over a block, for rays that keep the same structures. It needs no fractions."""

    def __init__(self, block: Block, kept: Sequence[bool]) -> None:
        self.parts, self.kept = block.parts, kept
        self.leaders = list(compress(block.structures, kept))
        self.values = [set(column) for column in zip(*self.leaders, strict=True)]
        self._last: tuple[Ray, Shares] | None = None

    def __call__(self, ray: Ray) -> Shares:
        if self._last is None or self._last[0] is not ray:
            self._last = ray, [self._row(ray)]
        return self._last[1]

    def _row(self, ray: Ray) -> list[int]:
        meter, factors = Meter(), []
        for names, values in zip(self.parts, self.values, strict=True):
            # Each structure takes one value of the slot, so a common factor changes nothing.
            scaled, _ = meter.integers([ray.u.get(names[value], 1) for value in values])
            factors.append(dict(zip(values, scaled, strict=True)))
        meter.charge(len(self.leaders), sum(bit_size(own.values()) for own in factors))
        masses = products(factors, self.leaders)
        divisor, remaining = gcd(*masses), iter(masses)
        return [next(remaining) // divisor if kept else 0 for kept in self.kept]


def _contenders(block: Block, dual: Shares, fitted: Shares) -> tuple[list[Structure], bool]:
    """What the rule makes of one softmax over the block: who may be first, and if all are."""
    (row,), delta = dual, radius([Fraction(1)], dual, fitted, Meter())
    bar = max(1, ceil(max(row) - 2 * delta * sum(row)))  # a share of 0 is not kept
    possible = [y for y, share in zip(block.structures, row, strict=True) if share >= bar]
    return possible, delta == 0 or len(possible) == 1


def evidence(setting: Setting, block: Block) -> fields.Json:
    """Evidence that narrows the prediction as far as the limits allow."""
    loss, space = setting.loss, block.space
    risk = loss.risk(block, setting.target, Meter())
    if ray := exact.closed_form(loss, block, risk):
        return exact.evidence(loss, block, ray)

    from exactsp.prove.solvers.softmaxes import Solver
    from exactsp.prove.symmetry import joining

    face = exact.face_of(loss, block, risk)
    softmax = _Softmax(block, face.kept.tolist()) if is_one_softmax(loss) else None
    solver = Solver(risk, face, softmax)
    best: tuple[int, fields.Json] | None = None
    try:
        for ray, dual in solver.optima():
            if dual is None:
                return exact.evidence(loss, block, ray)
            found = {"rule": "enclosure", **write_ray(space, ray), "dual": write_shares(dual)}
            # Once there is evidence to fall back on, only the rule can tell if this is too long.
            if softmax and best is None:
                possible, fixed = _contenders(block, dual, softmax(ray))
            else:
                prediction = Enclosure().predict(
                    setting, Optima(block, risk, found, Meter()), found, Meter()
                )
                possible, fixed = list(prediction.candidates), prediction.fixed
            if fixed:
                return found
            if best is None or len(possible) < best[0]:
                if maps := joining(Optima(block, risk, found, Meter()).limit, possible):
                    return found | {"symmetries": maps}
                best = len(possible), found
    except TooLarge:
        if best is None:
            raise
    if best is None:
        raise Undecided(f"no optimum was enclosed with up to {solver.precisions()[-1]} digits")
    return best[1]

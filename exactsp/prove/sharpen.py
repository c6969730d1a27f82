"""Evidence for Coq: finite integer weights so close to optimal that a simple bound decides.

Coq's library asks that each r ≤ (1 + η) q. Then KL ≤ η, and all scores at least as good have
softmaxes within δ of r, if 4 η ≤ δ² for each term.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import prod

from ..kernel.claim import Claim
from ..kernel.fields import Json
from ..kernel.limits import Meter
from ..kernel.losses import smooth_risk
from ..kernel.ray import Ray, read_ray
from ..kernel.risk import Piece, Risk, Shares, read_shares
from ..kernel.spaces import Part, Structure
from ..render.coq import Evidence
from . import Undecided, smooth
from .algebra import primitive


def _optima(
    loss: str, piece: Piece, risk: Risk, given: Json
) -> Iterator[tuple[Ray, Shares | None]]:
    if ray := smooth.closed_form(loss, piece, risk):
        yield ray, None
    if "u" in given:
        dual = read_shares(risk, given["dual"]) if "dual" in given else None
        yield read_ray(piece.space, given, Meter()), dual

    from .face import Face, gold_options
    from .numeric import Solver

    solver = Solver(piece.space, risk, Face(risk, gold_options(loss, piece, risk)))
    solver.input_digits = 2 * solver.input_digits + 10  # η is the square of the margin
    yield from solver.optima()


def _radius(
    factors: Mapping[Structure, Sequence[Fraction]],
    champion: Structure,
    excluded: Sequence[Structure],
) -> Fraction | None:
    """A power of 1/10 by which every factor may err, and the champion still beat the excluded."""

    def suffices(delta: Fraction) -> bool:
        bar = prod(max(x - delta, Fraction(0)) for x in factors[champion])
        return bar > 0 and all(prod(x + delta for x in factors[y]) < bar for y in excluded)

    if not suffices(Fraction(0)):
        return None
    delta = Fraction(1, 10)
    while not suffices(delta):
        delta /= 10
    return delta


def _weights(piece: Piece, ray: Ray, t: int) -> dict[Part, tuple[int, int]]:
    """u · 2^(t·d), with each slot scaled to integers."""
    weights = {}
    for slot in piece.slots:
        parts = [(slot, value) for value in piece.space.values(slot)]
        lowest = min(ray.d.get(part, 0) for part in parts)
        for part, a in zip(parts, primitive(ray.u.get(part, 1) for part in parts), strict=True):
            weights[part] = a, t * (ray.d.get(part, 0) - lowest)
    return weights


def _within(dual: Shares, masses: Shares, eta: Fraction) -> bool:
    return all(
        share * z <= (1 + eta) * mass * total
        for row, own, total, z in zip(dual, masses, map(sum, dual), map(sum, masses), strict=True)
        for share, mass in zip(row, own, strict=True)
    )


def evidence(claim: Claim, given: Json) -> Evidence:
    loss, p = str(claim.setting.loss), claim.distributions[0]
    piece = Piece.whole(claim.setting.space, p)
    risk = smooth_risk(loss, piece, Meter())
    excluded = [y for y in piece.structures if (y in p.modes) == (claim.verdict == "inconsistent")]
    for ray, inexact in _optima(loss, piece, risk, given):
        limits = ray.softmaxes(risk, Meter())
        dual = inexact or limits
        if loss == "nll":
            shares, total = dict(zip(piece.structures, dual[0], strict=True)), sum(dual[0])
            factors = {y: [Fraction(share, total)] for y, share in shares.items()}
        else:
            shares, none = {}, Fraction(0)
            factors = {
                y: [piece.marginals.get(c, none) for c in enumerate(y)] for y in piece.structures
            }
        champion = max(factors, key=lambda y: prod(factors[y]))
        support = {y: share for y, share in shares.items() if share}
        if inexact is None and all(map(all, dual)):  # a minimiser, exactly
            finite = _weights(piece, ray, 0)
            return Evidence(finite, support, Fraction(0), Fraction(0), champion)
        delta = _radius(factors, champion, excluded)
        if delta is None:
            continue
        eta = delta * delta / (4 * len(risk.terms))
        if not _within(dual, limits, eta / 2):
            continue
        t = eta.denominator.bit_length()
        while True:  # the dropped options fade as t grows, so this ends
            weights = _weights(piece, ray, t)
            u = {part: a << k for part, (a, k) in weights.items()}
            masses = [[prod(u[part] for part, _ in a) for a in term.options] for term in risk.terms]
            if _within(dual, masses, eta):
                return Evidence(weights, support, eta, delta, champion)
            t += t // 4 + 1
    raise Undecided("the optimum could not be sharpened enough for Coq's bound")

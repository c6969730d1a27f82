"""Evidence for Coq: finite integer weights so close to optimal that a simple bound decides.

Coq's library asks that each r ≤ (1 + η) q. Then KL ≤ η, and all scores at least as good have
softmaxes within δ of r, if 4 η ≤ δ² for each term.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import ceil, floor, prod

from ..kernel.claim import Claim
from ..kernel.fields import Json
from ..kernel.limits import Meter
from ..kernel.losses import smooth_risk
from ..kernel.ray import Ray, read_ray
from ..kernel.risk import Piece, Risk, Shares, dot, read_shares
from ..kernel.spaces import Part, Structure
from ..render.coq import Bounds, Evidence
from . import Undecided, smooth
from .algebra import primitive, to_fmpq

MAX_SLOPE = 10_000  # weights grow as 2^(t·d)


def _optima(piece: Piece, risk: Risk, given: Json) -> Iterator[tuple[Ray, Shares | None]]:
    if ray := smooth.closed_form("nll", piece, risk):
        yield ray, None
    if "u" in given:
        ray = read_ray(piece.space, given, Meter())
        yield ray, read_shares(risk, given["dual"]) if "dual" in given else None

    from .face import Face, gold_options
    from .numeric import Solver

    solver = Solver(piece.space, risk, Face(risk, gold_options("nll", piece, risk)))
    solver.input_digits = 2 * solver.input_digits + 10  # η is the square of the margin
    yield from solver.optima()


def _weights(piece: Piece, u: Mapping[Part, Fraction]) -> dict[Part, tuple[int, int]]:
    """u exactly, with each slot scaled to integers."""
    weights = {}
    for slot in piece.slots:
        parts = [(slot, value) for value in piece.space.values(slot)]
        for part, a in zip(parts, primitive(u.get(part, 1) for part in parts), strict=True):
            weights[part] = a, 0
    return weights


def _rounded_weights(
    piece: Piece, ray: Ray, t: Fraction, eta: Fraction
) -> dict[Part, tuple[int, int]]:
    """u · 2^(t·d) with short mantissas, which move no softmax by more than η / 4 of itself."""
    from flint import arb, ctx

    bits = (32 * len(piece.slots) // eta).bit_length()
    weights: dict[Part, tuple[int, int]] = {}
    for slot in piece.slots:
        row = {}
        for part in ((slot, value) for value in piece.space.values(slot)):
            whole, rest = divmod(t * ray.d.get(part, 0), 1)
            with ctx.workprec(bits + 32):
                x = arb(to_fmpq(ray.u.get(part, Fraction(1)))) * arb(2) ** arb(to_fmpq(rest))
            a, k = map(int, x.mid().man_exp())
            spare = max(a.bit_length() - bits, 0)
            row[part] = a >> spare, k + spare + whole
        lowest = min(k for _, k in row.values())
        weights |= {part: (a, k - lowest) for part, (a, k) in row.items()}
    return weights


def _gap(piece: Piece, ray: Ray) -> int:
    """How much faster the kept structures rise along the ray than any other."""
    slopes = sorted({dot(ray.d, vector) for vector in piece.vectors.values()})
    return slopes[-1] - slopes[-2] if len(slopes) > 1 else 0


def _within(dual: Shares, masses: Shares, eta: Fraction) -> bool:
    return all(
        share * z <= (1 + eta) * mass * total
        for row, own, total, z in zip(dual, masses, map(sum, dual), map(sum, masses), strict=True)
        for share, mass in zip(row, own, strict=True)
    )


def _separable(piece: Piece, excluded: Sequence[Structure]) -> Evidence:
    """Rounded marginals. Coq multiplies slowly, so numbers are as short as the margin allows."""
    space, p = piece.space, piece.p
    mu = {part: piece.marginals.get(part, Fraction(0)) for part in space.parts}
    counts = {part: int(x * p.total) for part, x in mu.items()}
    products = {y: prod(counts[part] for part in enumerate(y)) for y in piece.structures}
    champion = max(products, key=products.__getitem__)
    if any(products[y] == products[champion] for y in excluded):
        raise Undecided("a structure that the claim excludes ties for first")
    attained = all(mu.values())
    bits = 4
    while True:  # the bounds close in on products that differ, so this ends
        scale = 1 << bits
        delta = Fraction(not attained, scale)
        ceilings = {part: ceil((x + delta) * scale) for part, x in mu.items()}
        floors = [max(floor((mu[part] - delta) * scale), 0) for part in enumerate(champion)]
        bar = prod(floors)
        if bar and all(prod(ceilings[part] for part in enumerate(y)) < bar for y in excluded):
            break
        bits += bits // 4
    eta = delta * delta / (4 << space.slots.bit_length())
    if attained:
        weights = _weights(piece, mu)
    else:  # rounding up adds at most 1 a value, which is η of a slot's total
        total = max(len(space.values(slot)) for slot in piece.slots) / eta
        weights = {part: (floor(x * total) + 1, 0) for part, x in mu.items()}
    return Evidence(weights, {}, eta, delta, champion, Bounds(scale, ceilings, floors))


def _nll(piece: Piece, excluded: Sequence[Structure], given: Json) -> Evidence:
    risk = smooth_risk("nll", piece, Meter())
    for ray, inexact in _optima(piece, risk, given):
        limits = ray.softmaxes(risk, Meter())
        dual = inexact or limits
        shares = dict(zip(piece.structures, dual[0], strict=True))
        champion = max(shares, key=shares.__getitem__)
        support = {y: share for y, share in shares.items() if share}
        if inexact is None and support == shares:  # a minimiser, exactly
            return Evidence(_weights(piece, ray.u), support, Fraction(0), Fraction(0), champion)
        lead = shares[champion] - max((shares[y] for y in excluded), default=0)
        if not lead:
            continue
        delta = Fraction(1, 1 << (2 * sum(dual[0]) // lead).bit_length())  # under half the lead
        eta = delta * delta / 4
        if not _within(dual, limits, eta / 2):
            continue
        gap = _gap(piece, ray)
        if gap and max(map(abs, ray.d.values())) > MAX_SLOPE * gap:
            continue
        t = eta.denominator.bit_length()
        while True:  # the dropped options fade as t grows, so this ends
            weights = _rounded_weights(piece, ray, Fraction(t, gap) if gap else Fraction(0), eta)
            u = {part: a << k for part, (a, k) in weights.items()}
            masses = [[prod(u[part] for part, _ in a) for a in term.options] for term in risk.terms]
            if _within(dual, masses, eta):
                return Evidence(weights, support, eta, delta, champion)
            t += t // 4 + 1
    raise Undecided("the optimum could not be sharpened enough for Coq's bound")


def evidence(claim: Claim, given: Json) -> Evidence:
    p = claim.distributions[0]
    piece = Piece.whole(claim.setting.space, p)
    excluded = [y for y in piece.structures if (y in p.modes) == (claim.verdict == "inconsistent")]
    if claim.setting.loss == "separable":
        return _separable(piece, excluded)
    return _nll(piece, excluded, given)

"""Evidence for `Structured.v`, with numbers as short as the margin allows.

Coq multiplies bit by bit. For the NLL it is finite weights whose products are within a factor
1 ± ε of a dual, and negligible where the dual is 0. All scores at least as good then have
softmaxes within 4 ε of that dual.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import gcd, prod
from typing import NamedTuple

from flint import arb

from exactsp.kernel.base import Meter
from exactsp.kernel.optima import Optima
from exactsp.kernel.ray import Ray, Shares
from exactsp.kernel.risk import Block, Risk
from exactsp.kernel.spaces import Part, Structure
from exactsp.kernel.verify import Theorem
from exactsp.notation import parts_of
from exactsp.prove import Undecided, exact
from exactsp.prove.solvers.algebra import primitive, to_fmpq
from exactsp.prove.solvers.precision import working_precision

MAX_SLOPE = 10_000  # weights grow as 2^(t·d)


class Evidence(NamedTuple):
    """The record `evidence` of Structured.v, and whether the infimum is attained."""

    attained: bool
    champion: Structure
    precision: int
    shift: int
    weights: Mapping[Part, tuple[int, int]] = {}  # (a, k) for a · 2^k
    dual: Mapping[Structure, int] = {}  # its total is a multiple of the distribution's
    accuracy: int = 1


def _optima(theorem: Theorem, block: Block, risk: Risk) -> Iterator[tuple[Ray, Shares | None]]:
    loss, given = theorem.claim.setting.loss, theorem.parsed
    if ray := exact.closed_form(loss, block, risk):
        yield ray, None
    if isinstance(given, Optima):
        yield given.ray, given.dual if given.radius else None

    from exactsp.prove.solvers.softmaxes import Solver

    solver = Solver(risk, exact.face_of(loss, block, risk))
    solver.input_digits += 10  # Coq's bound is coarser than the kernel's
    yield from solver.optima()


def _precision(block: Block, accuracy: int) -> int:
    """Bits for each factor and partial product, so that a product is off by 2^-accuracy / 4."""
    return accuracy + len(block.slots).bit_length() + 5


def _separable(block: Block, excluded: Sequence[Structure]) -> Evidence:
    counts = block.p.part_counts
    products = {
        y: prod(seen.get(value, 0) for seen, value in zip(counts, y, strict=True))
        for y in block.structures
    }
    champion = max(products, key=products.__getitem__)
    best = products[champion]
    lead = best - max((products[y] for y in excluded), default=0)
    if not lead:
        raise Undecided("a structure that the claim excludes ties for first")
    precision = _precision(block, (best // lead).bit_length())
    attained = all(value in counts[slot] for slot, value in parts_of(block.space))
    return Evidence(attained, champion, precision, shift=precision - best.bit_length())


def _minimiser(block: Block, ray: Ray, champion: Structure) -> Evidence:
    """A rational minimiser as integer weights. Their products are the dual, and nothing rounds."""
    u: dict[Part, int] = {}
    for slot in block.slots:
        parts = [(slot, value) for value in block.space.values(slot)]
        scaled = primitive(ray.u.get(block.space.part_name(part), 1) for part in parts)
        u |= dict(zip(parts, scaled, strict=True))
    masses = {y: prod(u[part] for part in enumerate(y)) for y in block.structures}
    factor = block.p.total // gcd(block.p.total, sum(masses.values()))
    weights = {part: (a if part[0] else a * factor, 0) for part, a in u.items()}
    dual = {y: mass * factor for y, mass in masses.items()}
    return Evidence(True, champion, max(dual.values()).bit_length(), 0, weights, dual)


def _step(block: Block, ray: Ray, champion: Structure, bits: int) -> Fraction | None:
    """A t that puts each dropped structure under 2^-bits of the champion, unless too steep."""
    slopes = dict(zip(block.scores, ray.rates(block.scores.values(), Meter()), strict=True))
    dropped = [y for y in slopes if slopes[y] < slopes[champion]]
    if not dropped:
        return Fraction(0)
    gap = slopes[champion] - max(slopes[y] for y in dropped)
    if max(map(abs, ray.d.values())) > MAX_SLOPE * gap:
        return None
    own, *rivals = Meter().monomials(ray.u, [block.scores[y] for y in (champion, *dropped)])
    return Fraction(bits + (max(rivals) // own).bit_length(), gap)


def _rounded_weights(
    block: Block, ray: Ray, t: Fraction, champion: Structure, mass: Fraction, precision: int
) -> dict[Part, tuple[int, int]]:
    """u · 2^(t·d) with short mantissas, the first slot scaled so that the champion has `mass`."""
    reals = {}
    with working_precision(precision + 64):
        for part in parts_of(block.space):
            name = block.space.part_name(part)
            whole, rest = divmod(t * ray.d.get(name, 0), 1)
            power = arb(2) ** whole * arb(2) ** arb(to_fmpq(rest))
            reals[part] = arb(to_fmpq(ray.u.get(name, 1))) * power
        factor = arb(to_fmpq(mass)) / prod(reals[part] for part in enumerate(champion))
        reals |= {part: x * factor for part, x in reals.items() if not part[0]}
    weights = {}
    for part, x in reals.items():
        a, k = map(int, x.mid().man_exp())
        spare = max(a.bit_length() - precision, 0)
        weights[part] = a >> spare, k + spare
    return weights


def _near_minimiser(
    block: Block,
    ray: Ray,
    limit: Sequence[int],
    dual: Sequence[int],
    champion: Structure,
    lead: int,
) -> Evidence | None:
    """Finite weights along the ray, if its limit is near enough to the dual for this lead."""
    z, total = sum(limit), sum(dual)
    accuracy = (16 * total // lead).bit_length()  # 8 ε is under half the lead
    pairs = zip(dual, limit, strict=True)
    if any(abs(r * z - q * total) << (accuracy + 1) > r * z for r, q in pairs):
        return None
    negligible = 2 * accuracy + len(dual).bit_length() + 2
    t = _step(block, ray, champion, negligible)
    if t is None:
        return None
    factor = block.p.total // gcd(block.p.total, total)
    # Coq rounds to integers, so each tolerance must be several units.
    spare = min(filter(None, dual)) * factor, total * factor
    factor <<= max(
        accuracy + 5 - spare[0].bit_length(), (negligible + 3 - spare[1].bit_length()) * bool(t), 0
    )
    mass = Fraction(limit[block.structures.index(champion)] * total * factor, z)
    precision = _precision(block, accuracy)
    weights = _rounded_weights(block, ray, t, champion, mass, precision)
    shares = {y: r * factor for y, r in zip(block.structures, dual, strict=True)}
    return Evidence(False, champion, precision, 0, weights, shares, accuracy)


def _nll(theorem: Theorem, block: Block, excluded: Sequence[Structure]) -> Evidence:
    setting = theorem.claim.setting
    risk = setting.loss.risk(block, setting.target, Meter())
    for ray, inexact in _optima(theorem, block, risk):
        (limit,) = ray.softmaxes(risk, Meter())
        dual = inexact[0] if inexact else limit
        shares = dict(zip(block.structures, dual, strict=True))
        champion = max(shares, key=shares.__getitem__)
        if inexact is None and all(dual):
            return _minimiser(block, ray, champion)
        lead = shares[champion] - max((shares[y] for y in excluded), default=0)
        if lead and (found := _near_minimiser(block, ray, limit, dual, champion, lead)):
            return found
    raise Undecided("the optimum could not be sharpened enough for Coq's bound")


def find_evidence(theorem: Theorem) -> Evidence:
    """For a theorem that the export covers."""
    setting, (p,) = theorem.claim.setting, theorem.claim.distributions
    block = Block.whole(setting.space, p)
    fails = theorem.verdict == "inconsistent"
    excluded = [y for y in block.structures if (y in p.modes) == fails]
    if setting.loss.ranks_by_product:
        return _separable(block, excluded)
    return _nll(theorem, block, excluded)

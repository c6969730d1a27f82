"""Bounds on the softmaxes q* that all optima of a sum of log-sum-exps share.

For a stationary r, R(w) = constant + Σ α_k KL(r_k ‖ q_k(w)). So q* is no further from r than the
softmaxes f of any ray are. KL ≤ χ² bounds that distance, and Pinsker's inequality gives a radius.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import compress

from .base import Json, Meter, Rational, bit_size, require
from .forms import require_number
from .ray import Shares, expectation, read_ray, read_shares, require_softmaxes
from .risk import Block, Risk, Term
from .symmetry import Orbits


class Optima:
    """From a ray and a dual. Without a dual, the ray itself must be stationary."""

    def __init__(self, block: Block, risk: Risk, evidence: Json, meter: Meter) -> None:
        require_softmaxes(risk.terms)
        self.block, self.risk, self.ray = block, risk, read_ray(block.space, evidence)
        self.dual = fitted = self.ray.softmaxes(risk, meter)
        self.radius = Fraction(0)
        if "dual" in evidence:
            self.dual = read_shares(risk, evidence["dual"])
            for f, r in zip(fitted, self.dual, strict=True):
                same = all(bool(f_j) == bool(r_j) for f_j, r_j in zip(f, r, strict=True))
                require(same, "dual must be positive on the kept options, and only there")
            self.radius = radius([term.weight for term in risk.terms], self.dual, fitted, meter)
        require_number(expectation(risk, self.dual, meter), "stationarity fails")
        self._totals = [sum(r) for r in self.dual]
        self.leaders = self.ray.leaders(risk.scores, meter)
        rows = zip(risk.terms, fitted, strict=True)
        kept = [Term(alpha, atom, list(compress(options, f))) for (alpha, atom, options), f in rows]
        self.limit = Risk(kept, risk.rest, self.leaders)  # far along d
        self.orbits = Orbits(self.limit, evidence.get("symmetries", []), meter)

    def bounds(self, term: int, option: int) -> tuple[Fraction, Fraction]:
        """On the option's q*: share / total, give or take the radius."""
        share, total = self.dual[term][option], self._totals[term]
        if share in (0, total):  # all optima keep the same options
            return Fraction(share, total), Fraction(share, total)
        top, bottom = self.radius.as_integer_ratio()
        centre, margin, common = share * bottom, top * total, total * bottom
        return Fraction(max(centre - margin, 0), common), Fraction(centre + margin, common)


def radius(weights: Sequence[Rational], dual: Shares, fitted: Shares, meter: Meter) -> Fraction:
    """A δ with Σ α_k χ²(r_k ‖ f_k) ≤ 2 δ² min α: 0 or a power of 1/10. Failing that, 1."""
    precision = bit_size(map(sum, dual)) + bit_size(weights)
    meter.charge(4 * sum(map(len, dual)), 3 * precision + bit_size(map(sum, fitted)))
    grid = 2 ** (2 * precision + 64)
    least = min(weights, default=1)
    steps = sum(
        chi_squared(r, f, times=Fraction(grid * alpha, least))
        for alpha, r, f in zip(weights, dual, fitted, strict=True)
    )
    epsilon = Fraction(steps, grid)  # at least Σ α_k χ²(r_k ‖ f_k) / min α
    if epsilon == 0:
        return Fraction(0)
    delta, finer = Fraction(1), Fraction(1, 10)  # 1 bounds any difference of probabilities
    while epsilon <= 2 * finer**2:
        meter.charge(1, 2 * precision)
        delta, finer = finer, finer * Fraction(1, 10)
    return delta


def chi_squared(r: Sequence[int], f: Sequence[int], times: Fraction) -> int:
    """times · Σ_j (r_j − f_j)² / f_j for the normalised rows, with each summand rounded up."""
    r_total, f_total = sum(r), sum(f)
    # r_j / r_total − f_j / f_total is gap / (r_total · f_total), so a summand is unit · gap² / f_j.
    unit = Fraction(times, r_total**2 * f_total)
    total = 0
    for r_j, f_j in zip(r, f, strict=True):
        if f_j:  # r_j is 0 wherever f_j is
            gap = r_j * f_total - f_j * r_total
            total += _divide_up(unit.numerator * gap**2, unit.denominator * f_j)
    return total


def _divide_up(top: int, bottom: int) -> int:
    return (top + bottom - 1) // bottom

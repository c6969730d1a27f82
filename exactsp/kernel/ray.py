"""A ray log u + t·d of scores, and the limits of the softmaxes along it."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from itertools import chain, compress
from math import gcd

from .atoms import LOG_SUM_EXP
from .base import Json, Meter, Rational, at_most, bit_size, fields, limits, require
from .forms import Form, Key
from .risk import Risk, Term
from .spaces import Space, Structure

Shares = Sequence[Sequence[int]]  # for each term a distribution over its options, unnormalised


class Ray:
    """Its methods take forms that `require_softmaxes` admits."""

    def __init__(self, u: Mapping[Key, Fraction], d: Mapping[Key, int]) -> None:
        self.u = u  # positive; 1 where absent
        self.d = d  # 0 where absent
        self._bits = bit_size(d.values())

    def rates(self, forms: Collection[Form], meter: Meter) -> list[Rational]:
        """⟨d, a⟩ for each form a."""
        if not self.d:
            return [0] * len(forms)
        meter.charge(bits=self._bits, sums=len(forms) + sum(map(len, forms)))
        return [sum([self.d.get(name, 0) * x for name, x in a.items()]) for a in forms]

    def kept(self, options: Collection[Form], meter: Meter) -> list[bool]:
        """The options that maximise ⟨d, a⟩. The softmax of the others tends to 0."""
        rates = self.rates(options, meter)
        top = max(rates)
        return [rate == top for rate in rates]

    def softmaxes(self, risk: Risk, meter: Meter) -> Shares:
        """Each term's limit: proportional to u^a on its kept options, and 0 on the others."""
        rows = []
        for term in risk.terms:
            kept = self.kept(term.options, meter)
            masses, _ = meter.integers(meter.monomials(self.u, list(compress(term.options, kept))))
            divisor, remaining = gcd(*masses), iter(masses)
            rows.append([next(remaining) // divisor if keep else 0 for keep in kept])
        return rows

    def leaders(self, scores: Mapping[Structure, Form], meter: Meter) -> dict[Structure, Form]:
        """Those that maximise ⟨d, y⟩."""
        return dict(compress(scores.items(), self.kept(scores.values(), meter)))


def require_softmaxes(terms: Collection[Term]) -> None:
    """Log-sum-exps of integer multiples of the unknowns, so that u^a is rational."""
    require(all(term.atom is LOG_SUM_EXP for term in terms), "it needs log-sum-exps alone")
    options = [option for term in terms for option in term.options]
    multiples = set(chain.from_iterable(option.values() for option in options))
    plain = all(isinstance(key, str) for key in set().union(*options))
    require(plain and all(x.denominator == 1 for x in multiples), "it needs integer options")
    at_most(max(map(abs, map(int, multiples)), default=0), limits.MAX_COEFFICIENT, "times a score")


def read_ray(space: Space, evidence: Json) -> Ray:
    u = space.vector(evidence["u"], "u", fields.positive)
    d = space.vector(evidence["d"], "d", fields.integer)
    name = space.part_name
    return Ray({name(part): x for part, x in u.items()}, {name(part): x for part, x in d.items()})


def read_shares(risk: Risk, value: object) -> Shares:
    shares = []
    for term, row in zip(risk.terms, fields.array(value, "dual", len(risk.terms)), strict=True):
        listed = fields.array(row, "a row of dual", len(term.options))
        numbers = [fields.integer(x, "an entry of dual") for x in listed]
        require(min(numbers) >= 0 and max(numbers) > 0, "a row of dual is not a distribution")
        shares.append(numbers)
    return shares


def expectation(risk: Risk, shares: Shares, meter: Meter) -> Form:
    """Σ_k α_k · E[t_k] + rest, each expectation under its row. If stationary, it is a number."""
    pairs = list(zip(risk.terms, shares, strict=True))
    weights = [Fraction(term.weight, sum(row)) for term, row in pairs]
    scales, common = meter.integers([*weights, *risk.rest.values()])
    summands: list[tuple[int, Collection[tuple[Key, Rational]]]] = [
        (scale * share, option.items())
        for scale, (term, row) in zip(scales, pairs, strict=False)
        for share, option in zip(row, term.options, strict=True)
    ]
    summands.append((1, list(zip(risk.rest, scales[len(pairs) :], strict=True))))
    return {key: Fraction(x, common) for key, x in meter.combine(summands).items()}

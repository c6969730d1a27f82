"""Evidence of the rules `piecewise`, `own-loss` and `smooth`, as evidence for `convex`.

Their reason for z was  Σ λ_y (y − z) = Σ c (a_kj − a_ki).  So a step moves c / α_k of slope from
option j to option i, and any positive multiple of a reason that leaves no slope negative is one.
"""

import json
from bisect import bisect_left
from collections import Counter
from fractions import Fraction
from math import ceil

from exactsp import jsontext, notation
from exactsp.kernel.base import InputError, Json, Meter, Rational, at_most, fields, limits, require
from exactsp.kernel.claim import Claim
from exactsp.kernel.forms import Form, enclose, linear, log_of, sign
from exactsp.kernel.optima import Optima
from exactsp.kernel.ray import Shares, read_shares
from exactsp.kernel.risk import Block
from exactsp.kernel.verify import conclude

Moves = dict[tuple[int, int], Fraction]  # the change of each slope, by term and option
GUARD = 64  # bits, beyond those that a gain is known to need


class Translation:
    def __init__(self, claim: Claim, meter: Meter) -> None:
        setting, (p,) = claim.setting, claim.distributions
        require(setting.loss.expands, "the rule needs a loss that is written out in atoms")
        self.claim, self.meter, self.block = claim, meter, Block.whole(setting.space, p)
        self.risk = setting.loss.risk(self.block, setting.target, meter)
        self.alphas = [term.weight for term in self.risk.terms]
        self.total, self.written, self.bits = meter.total(self.alphas), 0, GUARD

    def piecewise(self, old: Json) -> Json:
        fields.record(old, "the evidence", ("rule", "w", "dual", "losers"))
        return self._convex(read_shares(self.risk, old["dual"]), old) | {"w": old["w"], "d": {}}

    def smooth(self, old: Json) -> Json:
        fields.record(old, "the evidence", ("rule", "u", "d", "losers"), ("dual", "symmetries"))
        optima = Optima(self.block, self.risk, old, self.meter)
        if optima.radius == 0:  # the ray from log u is an optimum
            logs: dict[str, Json] = {}
            for part, u in old["u"].items():
                logs.setdefault(u, {})[part] = "1"
            return self._convex(optima.dual, old) | {"w": {}, "d": old["d"], "logs": logs}
        new = self._convex(optima.dual, old, optima)  # this sets the bits
        w = {
            x: enclose(log_of(u), _half(self.bits), self.meter)[0] for x, u in optima.ray.u.items()
        }
        new |= {"w": {x: self._write(w[x]) for x in w}, "d": old["d"], "bits": self.bits}
        if "symmetries" in old:
            new |= {"symmetries": old["symmetries"], "far": True}
        steps = (step for reason in new["losers"].values() for step in reason["steps"])
        if not all(optima.dual[k][j] for k, j, _ in steps):
            try:  # a step to a dropped option once won from any ray, and now needs a close one
                conclude(self.claim, new, self.meter)
            except InputError:
                return proved_anew(self.claim)
        return new

    def _convex(self, dual: Shares, old: Json, enclosed: Optima | None = None) -> Json:
        self.slopes, losers = [self.meter.quotients(row, sum(row)) for row in dual], {}
        for z, value in fields.table(old["losers"], "losers").items():
            reason = fields.record(value, "the reason for a loser", ("rivals", "steps"))
            listed, moves = fields.table(reason["rivals"], "rivals"), self._moves(reason["steps"])
            shares = (-rho / self.slopes[k][j] for (k, j), rho in moves.items() if rho < 0)
            top, bottom = max(shares, default=Fraction(1)).as_integer_ratio()
            scale = Fraction(2) ** (bottom.bit_length() - top.bit_length() - 1)  # it leaves some
            named = self.block.space.parse_all([z, *listed], self.meter)
            if enclosed and moves and not enclosed.orbits.join(named):
                scale = self._best_scale(moves, scale)
            times = {y: scale * fields.positive(x, "a multiplier") for y, x in listed.items()}
            steps = [[k, j, self._write(scale * rho)] for (k, j), rho in moves.items()]
            losers[z] = {"rivals": {y: self._write(x) for y, x in times.items()}, "steps": steps}
        slopes = [list(map(self._write, row)) for row in self.slopes]
        return {"rule": "convex", "slopes": slopes, "losers": losers}

    def _moves(self, value: object) -> Moves:
        net: Counter[tuple[int, int]] = Counter()
        for step in fields.array(value, "steps"):
            term, *ends, amount = fields.array(step, "a step", 4)
            k = fields.index(term, "the term of a step", 0, len(self.slopes))
            j, i = (fields.index(x, "an option of a step", 0, len(self.slopes[k])) for x in ends)
            require(self.slopes[k][j], "a step must start from a kept option")
            require((c := fields.integer(amount, "a step")) > 0, "a multiplier must be positive")
            net[k, i] += c
            net[k, j] -= c
        self.meter.additions([x for k, j in net for x in (self.slopes[k][j], self.alphas[k])])
        return {(k, j): Fraction(c, self.alphas[k]) for (k, j), c in net.items() if c}

    def _best_scale(self, moves: Moves, longest: Fraction) -> Fraction:
        """A reason's gain is concave in the scale. Take the last on a grid where it still rises."""

        def scale(n: int) -> Fraction:
            return longest * Fraction(8 - n % 4, 8 << n // 4)

        def bits(n: int) -> int:
            """Where it rises, the gain is at least α ρ² / 2, by Pinsker's inequality."""
            gain = scale(n) ** 2 * max(self.alphas[k] * rho**2 for (k, _), rho in moves.items())
            return min(GUARD + ceil(self.total / gain).bit_length(), limits.MAX_PRECISION)

        def rate(t: Rational) -> Form:
            after = {(k, j): self.slopes[k][j] + t * rho for (k, j), rho in moves.items()}
            logs = [(-self.alphas[k] * moves[k, j], log_of(r)) for (k, j), r in after.items()]
            return linear(logs, self.meter)

        def rises(n: int) -> bool:
            low, _ = enclose(rate(scale(n)), _half(bits(n)), self.meter)
            return low > 0 or bits(n) == limits.MAX_PRECISION

        if all(self.slopes[k][j] for k, j in moves) and sign(rate(0), self.meter) <= 0:
            return longest  # it never rises, and the kernel will say so
        stop = 0
        while not rises(stop):
            stop = 2 * stop + 1
        best = bisect_left(range(stop), True, lo=stop // 2, key=rises)
        self.bits = max(self.bits, bits(best))
        return scale(best)

    def _write(self, x: Rational) -> str:
        self.written += len(text := notation.write(x))  # a quotient may be far longer than its top
        at_most(self.written, jsontext.MAX_BYTES, "bytes in the translation")
        return text


def _half(bits: int) -> int:
    """Enough for a point or a rate, as the risk is of second order in their errors."""
    return (bits + GUARD) // 2


def proved_anew(claim: Claim) -> Json:
    """Evidence from the prover, where the older evidence lacks something."""
    from exactsp.prove import Undecided, every, instance

    try:
        if claim.kind != "instance":
            return every.find(claim.setting) or {}
        theorem = instance.prove(claim.setting, claim.distributions[0])
    except Undecided as error:
        raise InputError(f"its evidence has no translation, and {error}") from None
    return dict(json.loads(theorem.text)["evidence"])

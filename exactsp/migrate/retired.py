"""Evidence of the rules `piecewise`, `own-loss` and `smooth`, as evidence for `convex`.

Their reason for z was  Σ λ_y (y − z) = Σ c (a_kj − a_ki).  So a step moves c / α_k of slope from
option j to option i, and any positive multiple of a reason that leaves no slope negative is one.
"""

import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from math import ceil

from exactsp import jsontext, notation
from exactsp.kernel.base import (
    InputError,
    Json,
    Meter,
    Rational,
    TooLarge,
    at_most,
    fields,
    limits,
    require,
)
from exactsp.kernel.claim import Claim
from exactsp.kernel.forms import enclose, linear, log_of
from exactsp.kernel.optima import Optima
from exactsp.kernel.ray import Shares, read_shares
from exactsp.kernel.risk import Block
from exactsp.kernel.rules.softmax import Place
from exactsp.kernel.verify import conclude

Steps = Mapping[Place, Fraction]  # the change of each slope
GUARD = 64  # bits, beyond those that a gain is known to need


class Translation:
    def __init__(self, claim: Claim, meter: Meter) -> None:
        setting, (p,) = claim.setting, claim.distributions
        require(setting.loss.expands, "the rule needs a loss that is written out in atoms")
        self.claim, self.meter, self.block = claim, meter, Block.whole(setting.space, p)
        self.risk = setting.loss.risk(self.block, setting.target, meter)
        self.weights = [term.weight for term in self.risk.terms]
        self.total = meter.total(self.weights)
        self.written, self.bits = 0, GUARD

    def piecewise(self, evidence: Json) -> Json:
        fields.record(evidence, "the evidence", ("rule", "w", "dual", "losers"))
        found = self._convex(read_shares(self.risk, evidence["dual"]), evidence["losers"])
        return found | {"w": evidence["w"], "d": {}}

    def smooth(self, evidence: Json) -> Json:
        fields.record(
            evidence, "the evidence", ("rule", "u", "d", "losers"), ("dual", "symmetries")
        )
        optima = Optima(self.block, self.risk, evidence, self.meter)
        if optima.radius == 0:  # the point log u is an optimum
            logs: dict[str, Json] = {}
            for part, u in evidence["u"].items():
                logs.setdefault(u, {})[part] = "1"
            found = self._convex(optima.dual, evidence["losers"])
            return found | {"w": {}, "d": evidence["d"], "logs": logs}
        found = self._convex(optima.dual, evidence["losers"], optima)
        w = {}
        for part, u in optima.ray.u.items():
            w[part] = self._write(enclose(log_of(u), self.bits, self.meter)[0])
        found |= {"w": w, "d": evidence["d"], "bits": self.bits}
        if "symmetries" in evidence:
            found |= {"symmetries": evidence["symmetries"], "far": True}
        steps = (step for reason in found["losers"].values() for step in reason["steps"])
        if all(optima.dual[k][j] for k, j, _ in steps):
            return found
        # A step to a dropped option once won however coarse the ray. Now it needs a close one.
        try:
            conclude(self.claim, found, self.meter)
        except TooLarge:
            raise
        except InputError:
            return _proved_anew(self.claim)
        return found

    def _convex(self, dual: Shares, losers: object, optima: Optima | None = None) -> Json:
        """With `optima`, the optimum is enclosed, and the length of the steps matters."""
        self.slopes = [self.meter.quotients(row, sum(row)) for row in dual]
        reasons = {}
        for z, value in fields.table(losers, "losers").items():
            reason = fields.record(value, "the reason for a loser", ("rivals", "steps"))
            rivals, steps = fields.table(reason["rivals"], "rivals"), self._steps(reason["steps"])
            losses = (-rho / self.slopes[k][j] for (k, j), rho in steps.items() if rho < 0)
            top, bottom = max(losses, default=Fraction(1)).as_integer_ratio()
            scale = Fraction(2) ** (bottom.bit_length() - top.bit_length() - 1)  # so it is short
            named = self.block.space.parse_all([z, *rivals], self.meter)
            if optima and steps and not optima.orbits.join(named):
                scale = self._best_scale(steps, scale)
            reasons[z] = {
                "rivals": {y: self._write(scale * _times(x)) for y, x in rivals.items()},
                "steps": [[k, j, self._write(scale * rho)] for (k, j), rho in steps.items()],
            }
        slopes = [list(map(self._write, row)) for row in self.slopes]
        return {"rule": "convex", "slopes": slopes, "losers": reasons}

    def _steps(self, value: object) -> Steps:
        net: Counter[Place] = Counter()
        for step in fields.array(value, "steps"):
            term, start, end, times = fields.array(step, "a step", 4)
            k = fields.index(term, "the term of a step", 0, len(self.slopes))
            row = self.slopes[k]
            j, i = (fields.index(x, "an option of a step", 0, len(row)) for x in (start, end))
            require(row[j], "a step must start from a kept option")
            net[k, i] += _times(times)
            net[k, j] -= _times(times)
        self.meter.additions([self.slopes[k][j] for k, j in net])
        return {
            (k, j): self.meter.quotients([c], self.weights[k])[0] for (k, j), c in net.items() if c
        }

    def _best_scale(self, steps: Steps, longest: Fraction) -> Fraction:
        """The gain is concave in the scale. Find the greatest on a grid at which it still rises."""

        def scale(n: int) -> Fraction:
            return longest * Fraction(8 - n % 4, 8 << n // 4)

        def rises(n: int) -> bool:
            moved = [(k, j, scale(n) * rho) for (k, j), rho in steps.items()]
            logs = [(-self.weights[k] * x, log_of(self.slopes[k][j] + x)) for k, j, x in moved]
            bits = self._bits(steps, scale(n))
            slope = enclose(linear(logs, self.meter), bits, self.meter)[0]
            return slope > 0 or bits == limits.MAX_PRECISION

        stop = 0
        while not rises(stop):
            stop = 2 * stop + 1
        best = scale(bisect_left(range(stop), True, lo=stop // 2, key=rises))
        self.bits = max(self.bits, self._bits(steps, best))
        return best

    def _bits(self, steps: Steps, scale: Fraction) -> int:
        """While the gain rises, it is at least α ρ² / 2 for each step, by Pinsker's inequality."""
        gain = max(self.weights[k] * (scale * rho) ** 2 for (k, _), rho in steps.items())
        return min(GUARD + ceil(self.total / gain).bit_length(), limits.MAX_PRECISION)

    def _write(self, x: Rational) -> str:
        """Quotients may be far longer than what they were made from."""
        text = notation.write(x)
        self.written += len(text)
        at_most(self.written, jsontext.MAX_BYTES, "bytes in the translation")
        return text


def _times(value: object) -> int:
    times = fields.integer(value, "a multiplier")
    require(times > 0, "a multiplier must be positive")
    return times


def _proved_anew(claim: Claim) -> Json:
    from exactsp.prove import Undecided, instance

    try:
        return dict(
            json.loads(instance.prove(claim.setting, claim.distributions[0]).text)["evidence"]
        )
    except Undecided as error:
        raise InputError(f"the evidence is too coarse to be translated, and {error}") from None


def floor(claim: Claim) -> Json:
    """The slopes that `single-structure` now needs of a user's loss."""
    require(len(claim.setting.space.structures) == 1, "the space has more than one structure")
    from exactsp.prove import every

    found = every.find(claim.setting)
    require(found, "the risk is unbounded below, so it has no optimum")
    return found or {}

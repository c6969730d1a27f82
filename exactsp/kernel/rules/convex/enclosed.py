"""An enclosed optimum. Where z is predicted, its reason gives

    R ≥ floor + κ − Σ α_k (F*(r + ρ) − F*(r)).

If that is above the ceiling, no optimum predicts z.
"""

from collections.abc import Collection

from ...base import Json, Meter, Rational, fields, limits, require
from ...forms import Form, enclose, linear
from ...outcome import Prediction
from ...risk import Risk
from ...spaces import Space, Structure
from ...symmetry import Orbits
from .proof import Optimum, Reason


class Enclosed(Optimum):
    """The infimum lies between the floor and the ceiling, which are bounded to so many bits."""

    def __init__(self, risk: Risk, outputs: Space, evidence: Json, meter: Meter) -> None:
        super().__init__(risk, outputs, evidence, meter)
        self.bits = fields.index(evidence["bits"], "bits", 1, limits.MAX_PRECISION + 1)
        self.bounds = enclose(self.floor, self.bits, meter)[0], self.path.ceiling(risk, self.bits)
        self._totals = [meter.total(r) for r in self.slopes]
        self.gap = meter.total([self.bounds[1], -self.bounds[0]])
        require(type(far := evidence.get("far", False)) is bool, "far must be true or false")
        symmetric = self.path.limit(risk) if far else risk
        self.orbits = Orbits(symmetric, evidence.get("symmetries", []), meter)

    def lead(self, z: Structure) -> int:
        reason = self.reasons[z]
        if reason.rivals and self.orbits.join([z, *reason.rivals]) and self._rigid(reason):
            return 0  # it is the same at all optima, and 0 at the symmetric one
        summands: list[tuple[Rational, Form]] = [(1, reason.kappa)]
        for k, steps in reason.steps.items():
            # The sum of the slopes that do not change stands for them all.
            (alpha, atom, _), r = self.risk.terms[k], self.slopes[k]
            others = self._totals[k] - self.meter.total([r[j] for j in steps])
            old = [*(r[j] for j in steps), others]
            new = [*(r[j] + rho for j, rho in steps.items()), others]
            atom.admit(new, self.meter)
            summands.append((-alpha, atom.conjugate(new, self.meter)))
            summands.append((alpha, atom.conjugate(old, self.meter)))
        gain, _ = enclose(linear(summands, self.meter), self.bits, self.meter)
        return 1 if gain > self.gap else -1

    def _rigid(self, reason: Reason) -> bool:
        """Whether ρ moves only what all optima share: strictly convex terms, where r is not 0."""
        for k, steps in reason.steps.items():
            atom, r = self.risk.terms[k].atom, self.slopes[k]
            dropped = any(r[j] == 0 and rho != 0 for j, rho in steps.items())
            if not atom.rigid(len(r)) or (dropped and not atom.signed):
                return False
        return True

    def predict(self, beaten: Collection[Structure]) -> Prediction:
        """Far enough along d, a symmetric optimum predicts some leaders that are not beaten."""
        possible = [z for z in self.leaders if z not in beaten]
        return Prediction(possible, self.orbits.join(possible))

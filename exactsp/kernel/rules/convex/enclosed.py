"""An enclosed optimum. Where z is predicted, its reason gives

    R ≥ floor + κ − Σ α_k (F*(r + ρ) − F*(r)).

If that is above the ceiling, no optimum predicts z.
"""

from ...base import Json, Meter, Rational, at_most, fields, limits
from ...forms import Form, enclose, linear
from ...losses.expansion import Program
from ...outcome import Prediction
from ...spaces import Space, Structure
from ..dominance import Losers
from ..symmetry import orbits
from .proof import Proof, Reason
from .symmetry import permutation


class Enclosed(Proof):
    """The infimum lies between the floor and the ceiling, which are bounded to so many bits."""

    keys, optional = ("rule", "slopes", "w", "d", "losers", "bits"), ("symmetries",)

    def __init__(self, program: Program, outputs: Space, evidence: Json, meter: Meter) -> None:
        super().__init__(program, outputs, evidence, meter)
        self.bits = fields.index(evidence["bits"], "bits", 1, limits.MAX_PRECISION + 1)
        self.bounds = (
            enclose(self.floor, self.bits, meter)[0],
            self.path.ceiling(program, self.bits),
        )
        self.gap = meter.total([self.bounds[1], -self.bounds[0]])
        maps = fields.array(evidence.get("symmetries", []), "symmetries")
        at_most(len(maps), limits.MAX_SYMMETRIES, "symmetries")
        moves = [permutation(program, outputs, x, meter) for x in maps]
        self.one_orbit = orbits(outputs.structures, moves)

    def lead(self, z: Structure, reason: Reason) -> int:
        if reason.rivals and self.one_orbit([z, *reason.rivals]) and self._rigid(reason):
            return 0  # it is the same at all optima, and 0 at the symmetric one
        summands: list[tuple[Rational, Form]] = [(1, reason.kappa)]
        for k, changed in reason.changes.items():
            alpha, atom, _ = self.program.terms[k]
            summands.append((-alpha, atom.conjugate(changed, self.meter)))
            summands.append((alpha, atom.conjugate(self.slopes[k], self.meter)))
        gain, _ = enclose(linear(summands, self.meter), self.bits, self.meter)
        return 1 if gain > self.gap else -1

    def _rigid(self, reason: Reason) -> bool:
        """Whether ρ moves only what all optima share: strictly convex terms, where r is not 0."""
        for k, changed in reason.changes.items():
            atom, r = self.program.terms[k].atom, self.slopes[k]
            dropped = any(old == 0 and new != 0 for old, new in zip(r, changed, strict=True))
            if not atom.rigid(len(r)) or (dropped and not atom.signed):
                return False
        return True

    def predict(self, losers: Losers) -> Prediction:
        """Far enough along d, a symmetric optimum predicts some leaders that are not beaten."""
        possible = [z for z in self.leaders if z not in losers.beaten]
        return Prediction(possible, self.one_orbit(possible), [self.ranking("trial-score")])

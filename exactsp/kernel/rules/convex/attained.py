"""An exact optimum: the two numbers meet."""

from ...base import Json, Meter, Rational
from ...forms import Form, linear, sign
from ...losses.expansion import Program
from ...outcome import Prediction
from ...spaces import Space, Structure
from ..dominance import Losers
from .proof import Proof, Reason


class Attained(Proof):
    """The ray has the slopes, so it is an optimum, and every optimum has them too."""

    keys, optional = ("rule", "slopes", "w", "d", "losers"), ("logs",)
    bounds = None

    def __init__(self, program: Program, outputs: Space, evidence: Json, meter: Meter) -> None:
        super().__init__(program, outputs, evidence, meter)
        self.path.require_tangent(program, self.slopes)

    def lead(self, z: Structure, reason: Reason) -> int:
        """The sign of κ − Σ α_k ⟨ρ_k, T_k⟩, which the rivals' lead is at least, at any optimum."""
        summands: list[tuple[Rational, Form]] = [(1, reason.kappa)]
        for k, changed in reason.changes.items():
            (alpha, atom, _), r = self.program.terms[k], self.slopes[k]
            for old, new, limit in zip(r, changed, atom.tangent(r), strict=True):
                if new != old:
                    if limit is None:  # the option is at −∞, and its slope can only have risen
                        return 1
                    summands.append((-alpha * (new - old), limit))
        return sign(linear(summands, self.meter), self.meter)

    def predict(self, losers: Losers) -> Prediction:
        first = self.leaders[:1]
        for z in self.leaders[1:]:
            difference = linear([(1, self.values[z]), (-1, self.values[first[0]])], self.meter)
            side = sign(difference, self.meter)
            if side > 0:
                first = [z]
            elif side == 0:
                first.append(z)
        return Prediction(first, rankings=[self.ranking("optimal-score")])

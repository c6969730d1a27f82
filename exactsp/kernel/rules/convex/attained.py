"""An exact optimum: the two numbers meet."""

from collections.abc import Collection

from ...base import InputError, Json, Meter, Rational, require
from ...forms import Form, compare, linear, minus, sign
from ...outcome import Prediction
from ...risk import Risk
from ...spaces import Space, Structure
from .proof import Optimum


class Attained(Optimum):
    """The ray has the slopes, so it is an optimum, and every optimum has them too."""

    def __init__(self, risk: Risk, outputs: Space, evidence: Json, meter: Meter) -> None:
        super().__init__(risk, outputs, evidence, meter)
        self.tangents = [t.atom.tangent(r) for t, r in zip(risk.terms, self.slopes, strict=True)]
        for k, kept in enumerate(self.path.kept(risk)):
            self._require_tangent(k, kept)

    def _require_tangent(self, k: int, kept: dict[int, Form]) -> None:
        """The term has its slopes in the limit. If all do, R tends to the floor."""
        atom, failure = self.risk.terms[k].atom, f"term {k} does not have its slopes at the point"
        gaps = {}  # t − T
        for j, option in kept.items():
            value, limit = self.path.value(option), self.tangents[k][j]
            if limit is None:
                raise InputError(failure)
            gaps[j] = minus(value, limit, self.meter) if limit else value
        touching = {j for j, x in enumerate(self.slopes[k]) if x or atom.signed}
        require(touching <= gaps.keys(), failure)
        shift = gaps[min(touching)] if atom.shifts else {}
        for j, gap in gaps.items():
            side = compare(gap, shift, self.meter)
            require(side == 0 if j in touching else side <= 0, failure)

    def lead(self, z: Structure) -> int:
        """The sign of κ − Σ α_k ⟨ρ_k, T_k⟩."""
        reason = self.reasons[z]
        summands: list[tuple[Rational, Form]] = [(1, reason.kappa)]
        for k, steps in reason.steps.items():
            for j, rho in steps.items():
                if limit := self.tangents[k][j]:
                    summands.append((-self.risk.terms[k].weight * rho, limit))
                elif limit is None and rho > 0:  # the option is at −∞, and its slope was 0
                    return 1
        return sign(linear(summands, self.meter), self.meter)

    def predict(self, beaten: Collection[Structure]) -> Prediction:
        values = {z: self.path.value(score) for z, score in self.leaders.items()}
        first: list[Structure] = []
        for z, value in values.items():
            side = compare(value, values[first[0]], self.meter) if first else 1
            if side > 0:
                first = [z]
            elif side == 0:
                first.append(z)
        return Prediction(first)

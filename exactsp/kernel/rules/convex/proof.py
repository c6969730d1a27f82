"""What both kinds of evidence share: stationary slopes r, a ray, and a reason for each loser.

The reason for z changes the slopes by ρ, so that for some rivals y and multipliers λ > 0

    Σ α_k ⟨ρ_k, t_k⟩ + Σ λ_y (score of y − score of z)  =  κ,   a number.

Some positive multiple of ρ must leave slopes that the atoms admit.
The second sum is the rivals' lead. Where z is predicted, it is at most 0.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from ...base import Json, Meter, Rational, fields, quote, require
from ...forms import Form, coefficient, linear, require_number
from ...outcome import Prediction
from ...risk import Risk
from ...spaces import Space, Structure
from .duality import Path, floor, read_slopes


class Reason(NamedTuple):
    rivals: Mapping[Structure, Rational]
    steps: Mapping[int, Mapping[int, Rational]]  # ρ, by term and option
    kappa: Form


class Optimum:
    """Stationary slopes, and a ray along which the risk levels off."""

    def __init__(self, risk: Risk, outputs: Space, evidence: Json, meter: Meter) -> None:
        self.risk, self.outputs, self.meter = risk, outputs, meter
        self.slopes = read_slopes(risk, evidence["slopes"], meter)
        self.floor, self.path = floor(risk, self.slopes, meter), Path(evidence, meter)
        self.leaders = self.path.leaders(risk)
        listed = fields.table(evidence["losers"], "losers")
        losers = zip(outputs.parse_all(listed, meter), listed.values(), strict=True)
        self.reasons = {z: self._read_reason(z, value) for z, value in losers}

    def lead(self, z: Structure) -> int:
        """At every optimum, the lead in the reason for z has at least this sign."""
        raise NotImplementedError

    def predict(self, beaten: Collection[Structure]) -> Prediction:
        """What some optimum predicts."""
        raise NotImplementedError

    def _read_reason(self, z: Structure, value: object) -> Reason:
        terms, scores = self.risk.terms, self.risk.scores
        given = fields.record(value, "the reason for a loser", ("rivals", "steps"))
        listed = fields.table(given["rivals"], "rivals")
        multipliers = [fields.positive(x, "a multiplier") for x in listed.values()]
        rivals = dict(zip(self.outputs.parse_all(listed, self.meter), multipliers, strict=True))
        summands: list[tuple[Rational, Form]] = [(x, scores[y]) for y, x in rivals.items()]
        summands += [(-x, scores[z]) for x in multipliers]
        steps: dict[int, dict[int, Rational]] = {}
        for step in fields.array(given["steps"], "steps"):
            term, option, amount = fields.array(step, "a step", 3)
            k = fields.index(term, "the term of a step", 0, len(terms))
            j = fields.index(option, "the option of a step", 0, len(terms[k].options))
            require(j not in steps.setdefault(k, {}), "two steps change one slope")
            steps[k][j] = coefficient(amount, "a step")
            summands.append((terms[k].weight * steps[k][j], terms[k].options[j]))
        for k, some in steps.items():
            atom, r = terms[k].atom, self.slopes[k]
            falls = any(rho < 0 for j, rho in some.items() if r[j] == 0)
            require(atom.signed or not falls, f"a slope of {atom.name} is negative")
            balanced = not atom.shifts or self.meter.total(some.values()) == 0
            require(balanced, f"the slopes of {atom.name} do not sum to 1")
        kappa = linear(summands, self.meter)
        require_number(kappa, f"the steps for {quote(self.outputs.spell(z))} miss its rivals")
        return Reason(rivals, steps, kappa)

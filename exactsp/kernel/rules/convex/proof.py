"""What both kinds of evidence share: stationary slopes r, a ray, and a reason for each loser.

The reason for z changes the slopes by ρ, so that for some rivals y and multipliers λ > 0

    Σ α_k ⟨ρ_k, t_k⟩ + Σ λ_y (score of y − score of z)  =  κ,   a number.

The second sum is the rivals' lead. Where z is predicted, it is at most 0.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...atoms.atom import Slopes
from ...base import Json, Meter, Rational, fields, quote, require
from ...forms import Form, enclose, linear, require_number
from ...losses.expansion import Program
from ...outcome import Ranking
from ...spaces import Space, Structure
from .duality import Path, admit, floor, read_slopes

SHOWN_BITS = 64


class Reason(NamedTuple):
    rivals: Mapping[Structure, Rational]
    changes: Mapping[int, Slopes]  # r + ρ, for the terms where ρ is not 0
    kappa: Form


class Proof:
    """Stationary slopes, and a ray along which the risk levels off."""

    keys: Sequence[str]
    optional: Sequence[str]

    def __init__(self, program: Program, outputs: Space, evidence: Json, meter: Meter) -> None:
        fields.record(evidence, "the evidence", self.keys, self.optional)
        self.program, self.outputs, self.meter = program, outputs, meter
        self.slopes = read_slopes(program, evidence["slopes"], meter)
        self.floor, self.path = floor(program, self.slopes, meter), Path(evidence, meter)
        rates = {z: self.path.rate(score) for z, score in program.scores.items()}
        self.top_rate = max(rates.values())
        self.leaders = [z for z, rate in rates.items() if rate == self.top_rate]
        self.values = {z: self.path.value(program.scores[z]) for z in self.leaders}

    def read_reason(self, z: Structure, value: object) -> Reason:
        terms, scores = self.program.terms, self.program.scores
        given = fields.record(value, "the reason for a loser", ("rivals", "steps"))
        listed = fields.table(given["rivals"], "rivals")
        multipliers = [fields.positive(x, "a multiplier") for x in listed.values()]
        rivals = dict(zip(self.outputs.parse_all(listed, self.meter), multipliers, strict=True))
        summands: list[tuple[Rational, Form]] = [(x, scores[y]) for y, x in rivals.items()]
        summands += [(-x, scores[z]) for x in multipliers]
        changes: dict[int, list[Rational]] = {}
        seen = set()
        for step in fields.array(given["steps"], "steps"):
            term, option, amount = fields.array(step, "a step", 3)
            k = fields.index(term, "the term of a step", 0, len(terms))
            j = fields.index(option, "the option of a step", 0, len(terms[k].options))
            require((k, j) not in seen, "two steps change one slope")
            seen.add((k, j))
            rho = fields.rational(amount, "a step")
            if k not in changes:
                changes[k] = list(self.slopes[k])
            changes[k][j] += rho
            summands.append((terms[k].weight * rho, terms[k].options[j]))
        for k, r in changes.items():
            admit(terms[k], r, self.meter)
        kappa = linear(summands, self.meter)
        require_number(kappa, f"the steps for {quote(self.outputs.spell(z))} miss its rivals")
        return Reason(rivals, changes, kappa)

    def ranking(self, measure: str) -> Ranking:
        bounds = {z: enclose(value, SHOWN_BITS, self.meter) for z, value in self.values.items()}
        low, high = ({z: pair[end] for z, pair in bounds.items()} for end in (0, 1))
        return Ranking(measure, range(self.outputs.slots), low, high, lead=self.top_rate)

"""Twins: two distributions with the same marginals and no mode in common.

The risk of a loss Ω(w) − ⟨w, y⟩ is Ω(w) − ⟨w, μ⟩, so it is one function for both. If it has an
optimum, then whatever structure is predicted from it is not a mode of one of the two.
"""

from ..base import Json, Meter, require
from ..claim import Claim, Setting
from .rule import Proved, Rule


class Twins(Rule):
    name, kind = "twins", "twins"

    def admit(self, setting: Setting) -> None:
        require(setting.target.exact_match, "it needs the target of exact match")
        require(setting.decoder.by_score, "it needs a decoder that takes the highest score")

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        p, q = claim.distributions
        for ours, theirs in zip(p.part_counts, q.part_counts, strict=True):
            left = {value: count * q.total for value, count in ours.items()}
            right = {value: count * p.total for value, count in theirs.items()}
            require(left == right, "the marginals of the two distributions differ")
        require(set(p.modes).isdisjoint(q.modes), "the two distributions share a mode")
        return Proved("not-consistent")

"""A stated regret bound that is false."""

from collections.abc import Mapping

from ...base import Json, Meter, require
from ...claim import Claim, Setting
from ..rule import Proved, Rule, apply
from .bounds import EXAMPLE, QuadraticBound, read_example, stated
from .problem import Problem


class BelowBound(Rule):
    """A point predicts an output, with less excess risk than the bound asks for its regret."""

    name, kind, keys = "below-bound", "refutation", EXAMPLE

    def admit(self, setting: Setting) -> None:
        QuadraticBound().admit(setting)

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        (p,), bound = claim.distributions, stated(claim)
        example, room = read_example(Problem(claim.setting, meter), p, evidence, bound)
        require(room > 0, "the excess risk is not seen to be below the bound")
        return Proved("refuted", parsed=example)


class NoBound(Rule):
    """An optimum predicts a wrong output, so there is regret at any excess risk above 0."""

    name, kind, keys = "no-bound", "refutation", ("optimum",)

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self.rules = rules

    def admit(self, setting: Setting) -> None:
        pass  # the rule for the optimum does

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        instance = Claim("instance", claim.setting, claim.distributions)
        proved = apply(self.rules.values(), instance, evidence["optimum"], meter)
        # Only a tie of scores is sure to be met on the way to the optimum too.
        tied = proved.verdict == "tie" and claim.setting.decoder.by_score
        require(tied or proved.verdict == "inconsistent", "no wrong prediction is seen to be near")
        formed = proved.outcome and not proved.outcome.prediction.ill_formed
        require(formed, "an ill-formed output has no regret")
        return Proved("refuted", parsed=proved)

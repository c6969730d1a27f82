"""Marginals: every optimum has the marginals μ, so a decoder that reads nothing else decodes μ."""

from typing import cast

from ..base import Json, Meter, require
from ..claim import Claim, Setting
from ..decoders import Decode
from ..outcome import judge
from .rule import Proved, Rule


class Marginals(Rule):
    name = "marginals"

    def admit(self, setting: Setting) -> None:
        require(setting.decoder.decode, "it needs a decoder that reads the marginals")
        require(setting.loss.fits_marginals, "it needs a loss that fits the marginals")

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        setting, (p,) = claim.setting, claim.distributions
        prediction = cast(Decode, setting.decoder.decode)(setting.space, p, meter)
        bayes = setting.target.bayes(p, meter)
        return Proved.of(judge(bayes, prediction, setting.loss.least_risk(p)))

"""Marginals: every optimum has the marginals μ, so a decoder that reads nothing else decodes μ."""

from typing import cast

from ..base import Meter, fields, require
from ..claim import Claim, Setting
from ..decoders import Decode
from ..outcome import Outcome, judge
from .rule import Rule


class Marginals(Rule):
    name, since = "marginals", 1
    speaks_of_all_optima = True

    def admit(self, setting: Setting) -> None:
        require(setting.decoder.decode, "it needs a decoder that reads the marginals")
        require(setting.loss.fits_marginals, "it needs a loss that fits the marginals")

    def check(self, claim: Claim, evidence: fields.Json, meter: Meter) -> Outcome:
        fields.record(evidence, "the evidence", ("rule",))
        setting, (p,) = claim.setting, claim.distributions
        prediction = cast(Decode, setting.decoder.decode)(setting.space, p, meter)
        return judge(setting.target.bayes(p, meter), prediction, setting.loss.least_risk(p))

"""Any convex loss, by two numbers: a floor and a ceiling on the least risk."""

from ...atoms import LOG_SUM_EXP
from ...base import InputError, Json, Meter, fields, require
from ...claim import Claim, Setting
from ...forms import as_rational
from ...losses.convex import ConvexLoss
from ...outcome import Outcome, judge
from ..dominance import Losers
from ..rule import Rule
from .attained import Attained
from .enclosed import Enclosed


class Convex(Rule):
    name = "convex"

    def admit(self, setting: Setting) -> None:
        require(isinstance(setting.loss, ConvexLoss), "it needs a loss of the form convex")
        require(setting.decoder.by_score, "it needs a decoder that takes the highest score")

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Outcome:
        setting, (p,) = claim.setting, claim.distributions
        loss, outputs = setting.loss, setting.target.outputs
        if not isinstance(loss, ConvexLoss):
            raise InputError("it needs a loss of the form convex")
        program, losers = loss.program(p, meter), Losers(outputs, setting.target.bayes(p, meter))
        proof = (Enclosed if "bits" in evidence else Attained)(program, outputs, evidence, meter)
        for spelling, value in fields.table(evidence["losers"], "losers").items():
            (z,) = outputs.parse_all([spelling], meter)
            reason = proof.read_reason(z, value)
            losers.add(z, reason.rivals, proof.lead(z, reason))
        outcome = judge(losers.bayes, proof.predict(losers))
        outcome = losers.cover(outcome)
        # A sum of log-sum-exps is rational only by accident.
        plain = {term.atom for term in loss.terms} == {LOG_SUM_EXP}
        risk = (
            as_rational(proof.floor, meter) if isinstance(proof, Attained) and not plain else None
        )
        return outcome._replace(risk=risk, risk_bounds=proof.bounds)

"""Any convex loss, by two numbers: a floor and a ceiling on the least risk."""

from ...atoms import LOG_SUM_EXP
from ...base import InputError, Json, Meter, fields, quote, require
from ...claim import Claim, Setting
from ...forms import as_rational
from ...outcome import judge
from ...risk import Block
from ..rule import Proved, Rule
from .attained import Attained
from .enclosed import Enclosed


class Convex(Rule):
    name, keys = "convex", ("slopes", "w", "d", "losers")
    optional = ("logs", "bits", "symmetries", "far")

    def admit(self, setting: Setting) -> None:
        require(setting.loss.expands, "it needs a loss that is written out in atoms")
        require(setting.decoder.by_score, "it needs a decoder that takes the highest score")

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        setting, (p,) = claim.setting, claim.distributions
        loss, outputs, bayes = setting.loss, setting.target.outputs, setting.target.bayes(p, meter)
        risk = loss.risk(Block.whole(setting.space, p), setting.target, meter)
        own = ("bits", "symmetries", "far") if "bits" in evidence else ("logs",)
        fields.record(evidence, "the evidence", ("rule", *self.keys), own)
        optimum = (Enclosed if "bits" in evidence else Attained)(risk, outputs, evidence, meter)

        beaten = set()  # predicted by no optimum
        escorted = set()  # predicted only with a member of the Bayes set
        for z, reason in optimum.reasons.items():
            if (lead := optimum.lead(z)) > 0:
                beaten.add(z)
            elif lead == 0 and any(bayes.excess(y) == 0 for y in reason.rivals):
                escorted.add(z)
            else:
                raise InputError(f"the steps do not show that {quote(outputs.spell(z))} loses")

        # One optimum gives the outcome. Unless that is `inconsistent`, no other may do worse.
        outcome = judge(bayes, optimum.predict(beaten), loss.least_risk(p))
        right = {z for z in outputs.structures if bayes.excess(z) == 0}
        outcome = outcome._replace(every_optimum_fails=right <= beaten)
        if outcome.verdict != "inconsistent":
            covered = right | beaten | (escorted if outcome.verdict == "tie" else set())
            for z in outputs.structures:
                if z not in covered:
                    raise InputError(f"another optimum may predict {quote(outputs.spell(z))}")

        if outcome.risk is None and isinstance(optimum, Enclosed):
            outcome = outcome._replace(risk_bounds=optimum.bounds)
        elif outcome.risk is None and loss.atoms != {LOG_SUM_EXP}:  # else rational only by accident
            outcome = outcome._replace(risk=as_rational(optimum.floor, meter))
        return Proved.of(outcome, optimum)

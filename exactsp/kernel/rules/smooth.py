"""Any smooth loss. Its optima share their softmaxes, but need not share a prediction."""

from collections.abc import Sequence
from fractions import Fraction

from ..atoms import LOG_SUM_EXP
from ..base import Meter, fields, require
from ..claim import Claim, Setting
from ..losses import TableLoss
from ..optima import Optima
from ..outcome import Bayes, Outcome, Prediction, judge
from ..risk import Block
from ..spaces import Structure
from .dominance import Losers, Rivals, Steps, read_reasons
from .least_loss import least_loss
from .rule import Rule
from .symmetry import read_orbits


class Smooth(Rule):
    name = "smooth"
    optional: Sequence[str] = ("dual", "symmetries")

    def admit(self, setting: Setting) -> None:
        require(setting.loss.atom is LOG_SUM_EXP, "it needs a loss made of log-sum-exps")
        known = setting.decoder.by_score or setting.decoder.by_loss
        require(known, "it needs a decoder that takes the highest score or the least loss")

    def check(self, claim: Claim, evidence: fields.Json, meter: Meter) -> Outcome:
        setting, (p,) = claim.setting, claim.distributions
        if setting.decoder.by_loss:
            fields.record(evidence, "the evidence", ("rule", "u", "d", "factors"), ("dual",))
        else:
            fields.record(evidence, "the evidence", ("rule", "u", "d", "losers"), self.optional)
        block = Block.whole(setting.space, p)
        optima = Optima(
            block, setting.loss.normal_form(block, setting.target, meter), evidence, meter
        )
        bayes = setting.target.bayes(p, meter)
        if setting.decoder.by_loss:
            outcome = judge(bayes, least_loss(setting.loss, optima, evidence["factors"], meter))
            return outcome._replace(every_optimum_fails=outcome.verdict == "inconsistent")
        return _by_score(optima, bayes, evidence, meter)


class SmoothTable(Smooth):
    """The part of that rule which format 1 has."""

    name, since, optional = "own-loss", 1, ("dual",)

    def admit(self, setting: Setting) -> None:
        require(isinstance(setting.loss, TableLoss), "it needs a loss that the claim carries")
        super().admit(setting)


def _by_score(optima: Optima, bayes: Bayes, evidence: fields.Json, meter: Meter) -> Outcome:
    block, ranking = optima.block, optima.ray.rank(optima.block, meter)
    one_orbit = read_orbits(optima, evidence, meter)
    losers, kept = Losers(block.space, bayes), optima.fitted
    for z, rivals, steps in read_reasons(block, optima.risk, kept, evidence["losers"], meter):
        if any(not kept[k][i] for k, _, i, _ in steps):
            losers.add(z, rivals, 1)  # a dropped option falls infinitely far behind a kept one
        elif one_orbit([z, *rivals]):  # all optima have the lead of the symmetric one
            losers.add(z, rivals, 0)
        else:
            losers.add(z, rivals, lead(optima, z, rivals, steps, meter).numerator)
    if optima.radius == 0:  # the ray is an optimum
        prediction = Prediction(ranking.contenders(), rankings=[ranking])
    else:  # some symmetric optimum has the direction d, and predicts leaders that are not beaten
        possible = [y for y in optima.leaders if y not in losers.beaten]
        trial = ranking._replace(measure="trial-product")
        prediction = Prediction(possible, one_orbit(possible), [trial])
    outcome = judge(bayes, prediction)
    return losers.cover(outcome)


def lead(optima: Optima, z: Structure, rivals: Rivals, steps: Steps, meter: Meter) -> Fraction:
    """A lower bound on Σ λ_y ⟨w, y − z⟩ at any optimum, by log x ≥ 1 − 1/x.

    That sum is  Σ λ_y log(u^y / u^z) + Σ c log((q*_j / q*_i) / (f_j / f_i)).
    """
    u_z, *u_rivals = meter.monomials(optima.ray.u, [optima.block.vectors[y] for y in (z, *rivals)])
    pairs = zip(rivals.values(), u_rivals, strict=True)
    summands = [times * (1 - Fraction(u_z, u_y)) for times, u_y in pairs]
    for k, j, i, times in steps:
        low_j, high_i, f = optima.bounds(k, j)[0], optima.bounds(k, i)[1], optima.fitted[k]
        require(low_j > 0, "the steps do not show a margin: a kept option is not bounded from 0")
        (drift,) = meter.quotients([high_i * f[j]], low_j * f[i])
        summands.append(times * (1 - drift))
    return meter.total(summands)

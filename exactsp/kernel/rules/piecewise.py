"""Piecewise-linear risks: one minimiser with its dual, and reasons that cover all the others.

A stationary dual r bounds the risk from below, since a maximum is at least its average under r.
The minimisers are just the w at which every option with r > 0 attains its term's maximum.
"""

from fractions import Fraction

from ..atoms import MAXIMUM
from ..base import InputError, Meter, bit_size, fields, require, scaled
from ..claim import Claim, Setting
from ..outcome import Outcome, Prediction, Ranking, judge
from ..risk import Block, read_shares, require_stationary
from .dominance import Losers, read_reasons
from .rule import Rule


class Piecewise(Rule):
    name, since = "piecewise", 1

    def admit(self, setting: Setting) -> None:
        require(setting.loss.atom is MAXIMUM, "it needs a loss made of maxima")
        require(setting.decoder.by_score, "it needs a decoder that takes the highest score")

    def check(self, claim: Claim, evidence: fields.Json, meter: Meter) -> Outcome:
        fields.record(evidence, "the evidence", ("rule", "w", "dual", "losers"))
        setting, (p,) = claim.setting, claim.distributions
        space, block = setting.space, Block.whole(setting.space, p)
        risk = setting.loss.normal_form(block, setting.target, meter)
        dual = read_shares(risk, evidence["dual"])
        require_stationary(space, risk, dual, meter)

        # The scores w and the offsets c, times one denominator, so that the loops are in integers.
        given = space.vector(evidence["w"], "w", fields.rational)
        common = meter.denominator([*given.values(), *(x for t in risk.terms for x in t.offsets)])
        w = {part: scaled(x, common) for part, x in given.items()}
        c = [[scaled(x, common) for x in term.offsets] for term in risk.terms]
        bits = bit_size([*w.values(), *(x for row in c for x in row)])

        maxima = []
        for k, term in enumerate(risk.terms):
            dots = meter.dots(w, term.options, bits)
            values = [dot + offset for dot, offset in zip(dots, c[k], strict=True)]
            maxima.append(max(values))
            if any(share and x < maxima[k] for share, x in zip(dual[k], values, strict=True)):
                raise InputError(f"w is no minimiser: term {k} has a dual option below its maximum")
        least_risk = setting.loss.least_risk(p)
        if least_risk is None:  # R(w) = Σ α_k max_k − ⟨w, b⟩ + constant
            factors = [*(term.weight for term in risk.terms), *risk.linear.values()]
            amounts = [*maxima, *(-w.get(part, 0) for part in risk.linear)]
            least_risk = Fraction(meter.inner(factors, amounts), common) + risk.constant

        scores = dict(zip(block.vectors, meter.dots(w, block.vectors.values(), bits), strict=True))
        ranking = Ranking("score", block.slots, scores, scores, common)
        bayes = setting.target.bayes(p, meter)
        outcome = judge(bayes, Prediction(ranking.contenders(), rankings=[ranking]), least_risk)
        losers = Losers(space, bayes)
        for z, rivals, steps in read_reasons(block, risk, dual, evidence["losers"], meter):
            # Σ m (c_ki − c_kj), as ⟨w, a_kj − a_ki⟩ ≥ c_ki − c_kj at every minimiser.
            gains = [c[k][i] - c[k][j] for k, j, i, _ in steps]
            losers.add(z, rivals, meter.inner([m for *_, m in steps], gains).numerator)
        return losers.cover(outcome)

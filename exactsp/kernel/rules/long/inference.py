"""Inference: any length, where the decoder's weights are known in closed form.

What is left is a MAP problem on a product such as Π μ, or on ⟨μ, y⟩. `maxima` checks it.
"""

from ...base import InputError, Json, Meter, fields, require
from ...claim import Claim, Setting
from ...decoders import slotwise_product
from ...distribution import Distribution
from ...outcome import Bayes, Prediction, judge
from ...spaces.factored import Factored
from ..rule import Proved, Rule
from .bayes import admit_target, bayes_of, extremes
from .links import all_well_formed
from .maxima import certify
from .mentions import SpanF1
from .weights import NEUTRAL, Weights, marginal_sums

TIE_BREAKS = {"nearest": 1, "furthest": -1}  # the sign of ⟨μ, y⟩ that each prefers


class Inference(Rule):
    name, optional = "inference", ("best", "bayes", "nearest", "furthest")

    def admit(self, setting: Setting) -> None:
        loss, decoder = setting.loss, setting.decoder
        require(isinstance(setting.space, Factored), "it needs a space with a recurrence")
        admit_target(setting.target)
        by_product = decoder.by_score and loss.token_wise
        by_marginals = (decoder.by_marginal_sum or decoder.by_slot) and loss.fits_marginals
        require(by_product or by_marginals, "it needs a prediction that follows from the marginals")

    def needed(self, setting: Setting) -> tuple[list[str], list[str]]:
        """Those that the evidence must have, and those that it may have."""
        if not setting.target.counts_slots:
            return ["rule"] if setting.decoder.by_slot else ["rule", "best"], []
        if setting.decoder.by_score:
            return ["rule", "bayes", "best"], list(TIE_BREAKS)
        return ["rule", "bayes"], []

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        setting, (p,) = claim.setting, claim.distributions
        target, decoder = setting.target, setting.decoder
        fields.record(evidence, "the evidence", *self.needed(setting))
        bayes = bayes_of(target, p, evidence, meter)
        if decoder.by_slot:
            prediction = _slot_by_slot(setting, p, bayes, meter)
        elif target.exact_match and (decoder.by_score or decoder.by_marginal_sum):
            prediction = _for_modes(setting, p, evidence, meter)
        elif target.counts_slots and decoder.by_score:
            prediction = _for_slots(setting, p, evidence, meter)
        elif target.counts_slots and decoder.by_marginal_sum:  # both ask for the largest ⟨μ, y⟩
            prediction = Prediction(bayes.listing.members, listing=bayes.listing)
        elif target.counts_items and (decoder.by_score or decoder.by_marginal_sum):
            prediction = _for_mentions(setting, p, evidence, meter)
        else:
            raise InputError("it has no argument for this target with this decoder")
        return Proved.of(judge(bayes, prediction, setting.loss.least_risk(p)))


def decoder_weights(setting: Setting, p: Distribution, meter: Meter, sign: int = 0) -> Weights:
    """What the decoder maximises. Ties of a product go to the larger sign · ⟨μ, y⟩."""
    if not setting.decoder.by_score:
        return marginal_sums(p)
    rows = zip(setting.loss.masses(p, meter), p.part_counts, strict=True)
    return Weights([{v: (x, sign * seen.get(v, 0)) for v, x in row.items()} for row, seen in rows])


def _slot_by_slot(setting: Setting, p: Distribution, bayes: Bayes, meter: Meter) -> Prediction:
    outputs = slotwise_product(p)
    allowed = [[value for (value,) in choices] for _, choices in outputs.groups]
    if all_well_formed(setting.space, allowed, meter):
        return Prediction(extremes(outputs, setting.target, p, meter), listing=outputs.listing())
    if setting.target.counts_items:
        equal = Weights([dict.fromkeys(values, NEUTRAL) for values in allowed])
        hits = SpanF1(setting.space, p, meter).extremes_of_best(equal)
    else:  # The modes are all listed. For Hamming, if one Bayes structure is an output, all are.
        hits = [y for y in bayes.listing.members if y in outputs]
    return Prediction(hits, listing=outputs.listing(), ill_formed=True)


def _for_modes(setting: Setting, p: Distribution, evidence: Json, meter: Meter) -> Prediction:
    """No regret exceeds that of a structure of probability 0, and the modes can be scored."""
    weights = decoder_weights(setting, p, meter)
    best = certify(setting.space, weights, evidence["best"], meter)
    unseen = any(y not in p.counts for y in best.members)
    require(best.complete or unseen, "list all best structures, or one of probability 0")
    top, scores = weights.score(best.members[0]), weights.scores(p.modes, meter)
    hits = [y for y, score in zip(p.modes, scores, strict=True) if score == top]
    return Prediction([*best.members, *hits], listing=best)


def _for_slots(setting: Setting, p: Distribution, evidence: Json, meter: Meter) -> Prediction:
    """Unless the list is complete, two more maxima give its least and its greatest regret."""
    best = certify(setting.space, decoder_weights(setting, p, meter), evidence["best"], meter)
    candidates = list(best.members)
    if not best.complete or any(key in evidence for key in TIE_BREAKS):
        for key, sign in TIE_BREAKS.items():
            weights = decoder_weights(setting, p, meter, sign)
            candidates += certify(setting.space, weights, evidence.get(key), meter).members
    return Prediction(candidates, listing=best)


def _for_mentions(setting: Setting, p: Distribution, evidence: Json, meter: Meter) -> Prediction:
    """Unless the list is complete, a chart over all that tie gives its extremes."""
    weights = decoder_weights(setting, p, meter)
    best = certify(setting.space, weights, evidence["best"], meter)
    if best.complete:
        return Prediction(best.members, listing=best)
    return Prediction(SpanF1(setting.space, p, meter).extremes_of_best(weights), listing=best)

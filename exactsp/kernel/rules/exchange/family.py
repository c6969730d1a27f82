"""Exchange at every size. The claim has the form already, so only the signs are left."""

from typing import NamedTuple, cast

from ...base import Json, Meter, require
from ...claim import Claim, Setting
from ...formulas.expanding import vanishes
from ...formulas.formula import Formula, replacing
from ...losses.family import FamilyLoss
from ...quantifiers import COST, K, Quantifiers, Sizes, X
from ..rule import Proved, Rule
from .signs import ARRANGEMENTS, PAIRS, Signs, Totals


class EverySize(NamedTuple):
    signs: Signs
    totals: list[Totals]
    slots: Formula


class Family(Rule):
    name, kind, keys, quantifies = "family", "all", ("signs",), True

    def admit(self, setting: Setting) -> None:
        space, target = setting.space, setting.target
        require(isinstance(setting.loss, FamilyLoss), "it needs one formula for every size")
        require(setting.decoder.by_score, "it needs a decoder that takes the highest score")
        classes = space.one_slot and (target.exact_match or target.stands_for_all)
        slots = space.always_free and target.counts_slots
        require(classes or slots, "it needs classes, or free slots under a count of wrong ones")
        require(len(space.names) >= 2, "it needs two classes or more")

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        setting, quantifiers = claim.setting, cast(Quantifiers, claim.setting.quantifiers)
        loss, outer = cast(FamilyLoss, setting.loss), quantifiers.box
        one, zero, k = outer.algebra.one, outer.algebra.zero, outer.unknown(K)
        choices, slots, most = k, one, cast(Sizes, quantifiers.sizes).most
        if not setting.space.one_slot:
            most = len(setting.space.names)
            choices, slots = outer.algebra.constant(most), k
        f, g = functions_of(setting, choices)
        x = loss.box.unknown(X)  # it rises with the score
        signs = Signs(ARRANGEMENTS[loss.over], f, g, x, evidence["signs"], outer, most)
        # Of all costs, the zeros give f its greatest weight.
        weights = (choices, zero) if setting.target.stands_for_all else (one, choices - one)
        return Proved("consistent", parsed=EverySize(signs, [Totals(one, one, *weights)], slots))


def functions_of(setting: Setting, choices: Formula) -> tuple[Formula, Formula]:
    """The f and g for which the loss is Σ_j ((1 − cost) · f(x_j) + cost · g(x_j))."""
    loss, any_cost = cast(FamilyLoss, setting.loss), setting.target.stands_for_all
    one, zero, cost = choices.algebra.one, choices.algebra.zero, loss.box.unknown(COST)
    if ARRANGEMENTS[loss.over] is PAIRS:
        alone = X not in loss.gold.unknowns and loss.each is zero
        require(alone and not any_cost and not loss.flip, "pairs take only rivals and the 0-1 cost")
        return loss.rival, zero
    f = loss.gold + replacing({COST: zero})(loss.each)
    g = loss.rival + replacing({COST: one})(loss.each)
    if any_cost:
        require(loss.gold is loss.rival is zero and not loss.flip, "no class is the gold one here")
        affine = vanishes((one - cost) * f + cost * g - loss.each, loss.box)
        require(affine, "the loss is not seen to be affine in the cost")
    if loss.flip:
        return f + loss.flip * (g - f), g + loss.flip * (choices - one) ** -1 * (f - g)
    return f, g

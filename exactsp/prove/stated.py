"""A bound that someone has stated: a proof of it, or a refutation."""

import json

from exactsp.kernel.claim import Bound, Setting
from exactsp.kernel.rules.descent.refutation import NoBound
from exactsp.kernel.verify import Theorem
from exactsp.notation import brief
from exactsp.prove import Undecided, budget, hunt
from exactsp.prove.every import accept


def settle(setting: Setting, stated: Bound, candidates: int | None) -> Theorem:
    """Raises `Undecided`, with how far each side got."""
    from exactsp.prove.descent.bound import best_at, restated

    try:
        proved = hunt.bound(setting, candidates)
        best = best_at(proved, stated.power)
        if best >= stated.constant:
            return restated(proved, stated)
        known = f"the best constant proved is {brief(best)}"
        known = known if best else "only a bound of the power 2 was proved"
    except Undecided as error:
        if error.interrupted:
            raise
        known = f"no constant was proved ({error})"
    try:
        return refutation(setting, stated, candidates)
    except Undecided as error:
        if error.interrupted:
            raise
        raise Undecided(known if str(error) in known else f"{known}, and {error}") from None


def refutation(setting: Setting, stated: Bound, candidates: int | None) -> Theorem:
    """By scores with too little excess risk. Raises `Undecided`."""
    from exactsp.prove.calibration.refute import refute

    effort = candidates and budget.effort(setting, candidates)
    budget.require_start(setting, effort)
    return refute(setting, stated, effort)


def without_sharpness(proved: Theorem) -> Theorem:
    """The same bound, with no claim that its constant is the best."""
    bound, evidence = proved.claim.bound, json.loads(proved.text)["evidence"]
    evidence.pop("sharp", None)
    return accept(proved.claim.setting, "all", evidence, bound and bound._replace(sharp=False))


def refuted_by(example: Theorem, stated: Bound) -> Theorem:
    """From a theorem that some optimum predicts a wrong output."""
    instance = json.loads(example.text)
    evidence = {"rule": NoBound.name, "optimum": instance["evidence"]}
    return accept(example.claim.setting, instance["claim"]["distribution"], evidence, stated)

"""An older claim and its evidence, in today's format. What is not touched is left to the kernel."""

from exactsp.kernel.base import Json, Meter, fields, require
from exactsp.kernel.claim import Claim, read_claim
from exactsp.kernel.losses import ConvexLoss, convex
from exactsp.kernel.spaces import read_space
from exactsp.migrate import retired, tables

RETIRED = ("piecewise", "own-loss", "smooth")
BY_CASES = ("descent", "quadratic-bound", "linear-bound")


def translate(claim: Json, evidence: Json, meter: Meter) -> tuple[Json, Json]:
    rule, loss = evidence.get("rule"), claim.get("loss")
    form = loss.get("form") if type(loss) is dict else None
    require(form != convex.FORM or "predicts" not in claim["loss"], "predicts needs format 3")
    if is_table := form in tables.FORMS:
        space = read_space(fields.record(claim, "the claim", ("space", "size"), claim))
        claim = claim | {"loss": tables.convex_loss(space, loss)}
    if rule == "single-structure" and is_table:
        return claim, evidence | retired.floor(read_claim(claim, meter))
    if rule not in RETIRED + BY_CASES:
        return claim, _with_maps(evidence)
    stated = read_claim(claim, meter)
    if rule in RETIRED:
        require(stated.kind == "instance", f"the rule {rule} is for one distribution")
        return claim, _instance(stated, evidence, meter)

    setting, numbers = stated.setting, None
    if is_table and isinstance(setting.loss, ConvexLoss):
        numbers = tables.descent_numbers(setting.loss)
        claim = claim | {"loss": tables.renumbered(space, setting.loss, numbers, meter)}
    if "tie" in evidence:
        p = setting.read_distribution(evidence.get("witness"), meter)
        old = fields.table(evidence["tie"], "the evidence of a tie")
        tie = _instance(Claim("instance", setting, (p,)), old, meter)
        if numbers and old.get("rule") in RETIRED and "slopes" in tie:
            tie = tables.merged(
                tie, setting.loss.expansion(setting.target, meter), p, numbers, meter
            )
        evidence = evidence | {"tie": tie}
    return claim, evidence


def _instance(claim: Claim, evidence: Json, meter: Meter) -> Json:
    if evidence.get("rule") not in RETIRED:
        return _with_maps(evidence)
    if claim.setting.decoder.by_loss:
        return evidence | {"rule": "least-loss"}
    translation = retired.Translation(claim, meter)
    if evidence["rule"] == "piecewise":
        return translation.piecewise(evidence)
    return translation.smooth(_with_maps(evidence))


def _with_maps(evidence: Json, nested: bool = False) -> Json:
    """Each symmetry as a map from unknowns to affine forms."""
    if "pieces" in evidence and not nested:
        pieces = []
        for value in fields.array(evidence["pieces"], "pieces"):
            piece = fields.record(value, "a piece", ("slots", "optimum"))
            optimum = fields.table(piece["optimum"], "the optimum of a piece")
            pieces.append(piece | {"optimum": _with_maps(optimum, nested=True)})
        return evidence | {"pieces": pieces}
    if "symmetries" not in evidence:
        return evidence
    maps = []
    for value in fields.array(evidence["symmetries"], "symmetries"):
        if evidence.get("rule") == "convex":
            maps.append(fields.record(value, "a symmetry", ("unknowns", "outputs"))["unknowns"])
        else:
            images = fields.table(value, "a symmetry").items()
            maps.append({part: {"scores": image} for part, image in images})
    return evidence | {"symmetries": maps}

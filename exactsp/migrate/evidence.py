"""An older claim and its evidence, in today's format. What is not touched is left to the kernel."""

from exactsp.kernel.base import Json, Meter, fields, require
from exactsp.kernel.claim import Claim, read_claim
from exactsp.kernel.rules import RULES
from exactsp.kernel.rules.descent.cases import Cases
from exactsp.kernel.rules.descent.problem import Problem
from exactsp.kernel.spaces import read_space
from exactsp.migrate import tables
from exactsp.migrate.retired import Translation, proved_anew

RETIRED = ("piecewise", "own-loss", "smooth")
BY_CASES = ("descent", "quadratic-bound", "linear-bound")


def translate(claim: Json, evidence: Json, meter: Meter) -> tuple[Json, Json]:
    rule, loss = evidence.get("rule"), claim["loss"] if type(claim.get("loss")) is dict else {}
    if is_table := loss.get("form") in tables.FORMS:
        space = read_space(fields.record(claim, "the claim", ("space", "size"), claim))
        claim = claim | {"loss": tables.convex_loss(space, loss)}
    require(is_table or "predicts" not in loss, "this form of loss took no key 'predicts'")
    if rule == "single-structure" and is_table:
        require(len(space.structures) == 1, "the space has more than one structure")
        return claim, evidence | proved_anew(read_claim(claim, meter))
    if rule in RETIRED:
        return claim, _instance(read_claim(claim, meter), evidence, meter)
    if rule not in BY_CASES:
        return claim, _with_maps(evidence)
    setting, numbers = read_claim(claim, meter).setting, {}
    if is_table:
        numbers = tables.descent_numbers(setting.loss.expansion(setting.target, meter))
    if moved := any(k != n for k, n in numbers.items()):  # never in a table that a release wrote
        claim = claim | {"loss": tables.renumbered(claim["loss"], numbers, meter)}
        setting = read_claim(claim, meter).setting
    if "tie" not in evidence:
        return claim, evidence
    tie = Claim("instance", setting, (setting.read_distribution(evidence.get("witness"), meter),))
    old = fields.table(evidence["tie"], "the evidence of a tie")
    if not moved:
        return claim, evidence | {"tie": _instance(tie, old, meter)}
    Cases(Problem(setting, meter), RULES[rule].read(setting, evidence))  # before any search
    return claim, evidence | {"tie": proved_anew(tie)}


def _instance(claim: Claim, evidence: Json, meter: Meter) -> Json:
    if evidence.get("rule") not in RETIRED:
        return _with_maps(evidence)
    require(claim.kind == "instance", "the rule is for a claim about one distribution")
    if claim.setting.decoder.by_loss:
        return evidence | {"rule": "least-loss"}
    if evidence["rule"] == "piecewise":
        return Translation(claim, meter).piecewise(evidence)
    return Translation(claim, meter).smooth(_with_maps(evidence))


def _with_maps(evidence: Json) -> Json:
    """Each symmetry as a map from unknowns to affine forms."""
    if "pieces" in evidence:
        pieces = [fields.table(x, "a piece") for x in fields.array(evidence["pieces"], "pieces")]
        optima = [_with_maps(fields.table(x.get("optimum"), "an optimum")) for x in pieces]
        pieces = [x | {"optimum": optimum} for x, optimum in zip(pieces, optima, strict=True)]
        return evidence | {"pieces": pieces}
    maps = []
    for value in fields.array(evidence.get("symmetries", []), "symmetries"):
        if evidence.get("rule") == "convex":
            maps.append(fields.record(value, "a symmetry", ("unknowns", "outputs"))["unknowns"])
        else:
            images = fields.table(value, "a symmetry").items()
            maps.append({part: {"scores": image} for part, image in images})
    return evidence | {"symmetries": maps} if maps else evidence

"""The statement, and the evidence as Coq's data."""

from collections.abc import Mapping

from exactsp.coq.convex import Convex, write_sparse
from exactsp.coq.duality import write_point, write_slopes
from exactsp.coq.instance.limits import require_few_digits, require_short
from exactsp.coq.instance.reasons import Reason
from exactsp.coq.instance.search import find_evidence
from exactsp.coq.instance.two_numbers import Instance
from exactsp.coq.setting import Posed
from exactsp.coq.statement import stated, verdict_of
from exactsp.coq.text import filled, listed, rational, rows
from exactsp.kernel.given import Conditions, FullSupport, Majority
from exactsp.kernel.spaces import Structure
from exactsp.kernel.verify import Theorem

GIVEN = {Majority: "majority", FullSupport: "full-support", Conditions: "conditions"}


def _reason(instance: Instance, reason: Reason, outputs: Mapping[Structure, int]) -> str:
    rivals = write_sparse({outputs[y]: x for y, x in reason.rivals.items()})
    steps = (f"({instance.terms[k]}%nat, {write_sparse(r)})" for k, r in reason.slopes.items())
    return f"{{| rivals := {rivals}; steps := {listed(steps)} |}}"


def export(theorem: Theorem) -> tuple[str, str]:
    claim, (p,) = theorem.claim, theorem.claim.distributions
    posed = Posed(claim.setting)
    convex = Convex(posed)
    instance = Instance(convex, p)
    require_few_digits(instance)
    evidence = find_evidence(instance, theorem)
    require_short(instance, evidence)
    truths, ray, near = posed.truths.structures, evidence.ray, evidence.near
    outputs = {z: i for i, z in enumerate(instance.outputs.structures)}
    reasons = evidence.reasons.items()
    proof = filled(
        "instance.v",
        verdict=verdict_of(theorem),
        given=GIVEN.get(type(claim.setting.given)),
        chances=listed(rational(p[y]) for y in truths),
        mode=truths.index(p.modes[0]),
        bits=evidence.bits,
        weights=write_sparse(instance.weights),
        slopes=write_slopes(convex, dict(zip(instance.terms, evidence.slopes, strict=True))),
        trial=write_point(convex, evidence.trial),
        reasons=rows(
            (f"({outputs[z]}%nat, {_reason(instance, x, outputs)})", "") for z, x in reasons
        ),
        direction=ray and listed(rational(ray.d.get(name, 0)) for name in convex.numbers),
        start=ray and evidence.exact and write_point(convex, ray.w),
        constant=claim.bound and rational(claim.bound.constant),
        power=claim.bound and claim.bound.power,
        predicted=None if evidence.predicted is None else outputs[evidence.predicted],
        link=bool(convex.link),
        near=near and f"{rational(near.radius)} {rational(near.room)} {outputs[near.first]}",
        best=outputs[instance.bayes[0]],
    )
    return stated(theorem, posed.text()), f"{convex.text()}\n{proof}"

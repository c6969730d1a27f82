"""Evidence for `Instance.v` and `Rays.v`, with as few bits as pass the checks that Coq makes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from exactsp.coq import NotCovered
from exactsp.coq.duality import Point, is_nonnegative, lower
from exactsp.coq.instance.links import Near, near
from exactsp.coq.instance.reasons import Reason, best_reason
from exactsp.coq.instance.two_numbers import Instance, TwoNumbers
from exactsp.coq.statement import verdict_of
from exactsp.kernel.atoms.atom import Slopes
from exactsp.kernel.base import InputError, Json
from exactsp.kernel.claim import Bound
from exactsp.kernel.forms import Form, minus
from exactsp.kernel.link import Link
from exactsp.kernel.rules.convex.attained import Attained
from exactsp.kernel.rules.convex.duality import Path, read_slopes
from exactsp.kernel.rules.convex.enclosed import Enclosed
from exactsp.kernel.rules.convex.proof import Optimum
from exactsp.kernel.spaces import Structure
from exactsp.kernel.verify import Theorem
from exactsp.prove.convex.evidence import attempts_on
from exactsp.prove.convex.model import RiskModel

PRECISIONS = (8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)  # in bits


class Evidence(NamedTuple):
    bits: int
    slopes: Sequence[Slopes]
    trial: Point
    reasons: Mapping[Structure, Reason]
    predicted: Structure | None = None  # at the trial point
    ray: Path | None = None  # along which some optimum fails
    exact: bool = False  # the ray itself is an optimum
    near: Near | None = None  # for a link, in place of reasons


def _optima(instance: Instance, own: Json) -> Iterator[Optimum]:
    """The certificate's, if it is about the statement's risk, and then the prover's."""

    def read(evidence: Json) -> Iterator[Optimum]:
        kind = Enclosed if "bits" in evidence else Attained
        with suppress(InputError):
            yield kind(instance.risk, instance.outputs, evidence, instance.meter)

    if own["rule"] == "convex":
        yield from read(own)
    with suppress(OverflowError):
        for evidence in attempts_on(RiskModel(instance.risk), instance.setting, instance.p):
            yield from read(evidence)


def _beating(numbers: TwoNumbers, optimum: Optimum, losers: list[Structure]) -> Evidence | None:
    if not optimum.reasons.keys() >= set(losers):
        return None
    reasons = {z: best_reason(optimum, z, PRECISIONS[-1]) for z in losers}
    for bits in PRECISIONS:
        gains = [lower(bits, reason.gain) for reason in reasons.values()]
        for point in numbers.points(bits):
            excess = numbers.excess(bits, point)
            if all(gain > excess for gain in gains):
                return Evidence(bits, numbers.slopes, point, reasons)
    return None


def _by_link(numbers: TwoNumbers, link: Link, losers: list[Structure]) -> Evidence | None:
    found = near(link, numbers.instance.risk, numbers.slopes, losers, numbers.meter)
    if found is None:
        return None
    for bits in PRECISIONS:
        for point in numbers.points(bits):
            if numbers.excess(bits, point) < found.room:
                return Evidence(bits, numbers.slopes, point, {}, near=found)
    return None


def _slack(instance: Instance, optimum: Attained) -> Iterator[Form]:
    """How far each option that keeps up is below its tangent point."""
    path, meter = optimum.path, optimum.meter
    for k, kept in enumerate(path.kept(instance.risk)):
        gaps = {
            j: minus(optimum.tangents[k][j] or {}, path.value(t), meter) for j, t in kept.items()
        }
        first = next((j for j, x in enumerate(optimum.slopes[k]) if x), 0)
        shift = gaps[first] if instance.risk.terms[k].atom.shifts else {}
        yield from (minus(gap, shift, meter) for gap in gaps.values())


def _failing(numbers: TwoNumbers, optimum: Optimum) -> Evidence | None:
    """A Bayes output that keeps up along the ray is behind at its start, or else is beaten."""
    instance, path, meter = numbers.instance, optimum.path, numbers.meter
    leaders = [z for z in instance.bayes if z in optimum.leaders]
    if not isinstance(optimum, Attained):
        found = _beating(numbers, optimum, leaders)
        return found and found._replace(ray=path)
    first = optimum.leaders[optimum.predict(()).candidates[0]]
    leads = [path.value(minus(first, optimum.leaders[z], meter)) for z in leaders]
    slack = list(_slack(instance, optimum))
    for bits in PRECISIONS:
        ahead = all(lower(bits, lead) > 0 for lead in leads)
        if ahead and all(is_nonnegative(bits, number, meter) for number in slack):
            for point in numbers.points(bits):
                return Evidence(bits, numbers.slopes, point, {}, ray=path, exact=True)
    return None


def _below(numbers: TwoNumbers, bound: Bound) -> Evidence | None:
    """A point that predicts an output, with less excess risk than the bound asks."""
    regrets = numbers.instance.regrets
    for bits in PRECISIONS:
        for point in numbers.points(bits):
            excess = numbers.excess(bits, point)
            for z in numbers.predicted(bits, point):
                if excess < bound.constant * regrets[z] ** bound.power:
                    return Evidence(bits, numbers.slopes, point, {}, z)
    return None


def _attempts(instance: Instance, theorem: Theorem) -> Iterator[Evidence | None]:
    own, verdict = json.loads(theorem.text)["evidence"], verdict_of(theorem)
    bound, meter = theorem.claim.bound, instance.meter
    if bound and theorem.rule == "below-bound":
        slopes = read_slopes(instance.risk, own["slopes"], meter)
        yield _below(TwoNumbers(instance, slopes, Path({"w": own["w"]}, meter)), bound)
        return
    wrong = [z for z, regret in instance.regrets.items() if regret]
    losers = wrong if verdict == "consistent" else instance.bayes
    for optimum in _optima(instance, own.get("optimum", own)):
        numbers = TwoNumbers(instance, optimum.slopes, optimum.path)
        if bound:
            yield _below(numbers, bound)
        elif verdict == "some-optimum-fails":
            yield _failing(numbers, optimum)
        elif link := instance.convex.link:
            yield _by_link(numbers, link, losers)
        else:
            yield _beating(numbers, optimum, losers)


def find_evidence(instance: Instance, theorem: Theorem) -> Evidence:
    for found in _attempts(instance, theorem):
        if found:
            return found
    raise NotCovered(f"no margin shows within {PRECISIONS[-1]} bits, the limit of Coq export")

"""The statement of a bound or of `consistent`, and the evidence for `Bounds.v`."""

import json
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from exactsp.coq import NotCovered, at_most
from exactsp.coq.bounds.cases import Trees, write_row
from exactsp.coq.bounds.precision import bits_for
from exactsp.coq.bounds.symmetries import Symmetries
from exactsp.coq.convex import Convex
from exactsp.coq.duality import write_point, write_slopes
from exactsp.coq.setting import Posed
from exactsp.coq.statement import stated
from exactsp.coq.text import filled, listed, rational
from exactsp.kernel.atoms.atom import Slopes
from exactsp.kernel.claim import Setting
from exactsp.kernel.facts import ABOVE, AT_LEAST, EQUAL
from exactsp.kernel.given import Conditions, FullSupport, Majority
from exactsp.kernel.rules.descent.cases import Cases
from exactsp.kernel.rules.descent.problem import Problem
from exactsp.kernel.spaces import Structure
from exactsp.kernel.verify import Theorem
from exactsp.prove import Undecided

SIGNS = {AT_LEAST: "AtLeast", ABOVE: "Above", EQUAL: "Equal"}
MAX_PAIRS = 10_000  # of a truth and an output
MAX_WORK = 1_000_000  # of the kernel's check


def _some_bound(setting: Setting) -> Theorem:
    from exactsp.prove.descent import bound

    try:
        return bound.prove(setting)
    except Undecided as error:
        raise NotCovered(
            f"Coq export does not cover consistency without a bound, and none was found: {error}"
        ) from None


def _given(problem: Problem) -> dict[str, object]:
    """With a distribution that meets it."""
    given, truths = problem.setting.given, problem.space.structures
    kind, conditions, example = "", [], [Fraction(1, len(truths))] * len(truths)
    if isinstance(given, Majority):
        kind, example = "majority", [Fraction(1)]
    elif isinstance(given, FullSupport):
        kind = "full_support"
    elif isinstance(given, Conditions):
        kind, example = "conditions", [Fraction(given.example[y]) for y in truths]
        conditions = [f"({SIGNS[x.relation]}, {write_row(problem, x.form)})" for x in given.facts]
    return {"given": kind, "conditions": conditions, "example": listed(map(rational, example))}


def _floors(
    convex: Convex, problem: Problem, floors: Mapping[Structure, Sequence[Slopes]]
) -> Iterator[str]:
    for y, rows in floors.items():
        yield write_slopes(convex, dict(zip(sorted(problem.weights[y]), rows, strict=True)))


def _evidence(convex: Convex, proved: Theorem) -> dict[str, object]:
    cases, bound = proved.parsed, proved.claim.bound
    assert isinstance(cases, Cases) and bound is not None
    problem, exps = cases.problem, cases.exps
    anchors = {z: write_point(convex, u.w) for z, u in exps.anchors.items()} if exps else {}
    if anchors and problem.link:
        raise NotCovered("the proof moves an exp, and the prediction reads probabilities")
    trees, symmetries = Trees(convex, cases), Symmetries(convex, cases)
    outputs, pairs = problem.outputs, {}
    for case in json.loads(proved.text)["evidence"]["cases"]:
        z, y = outputs.parse_all([case["predicted"], case["better"]], problem.meter)
        proofs = list(trees.of_pair((z, y), case["proofs"]))
        pairs[z, y] = *map(outputs.structures.index, (z, y)), anchors.get(z), proofs
    return _given(problem) | {
        "bits": bits_for(convex, cases),
        "constant": rational(bound.constant),
        "power": bound.power,
        "point": write_point(convex, cases.point.w),
        "floors": _floors(convex, problem, cases.floors),
        "places": symmetries.places(symmetries.identity),
        "share": rational(exps.share if exps else 1),
        "most": rational(exps.most if exps else 0),
        "light_floors": _floors(convex, problem, exps.floors if exps else {}),
        "pairs": pairs.values(),
        "likes": symmetries.likes(symmetries.identity),
        "symmetries": symmetries.written(),
        "routes": symmetries.routes(pairs),
    }


def export(theorem: Theorem) -> tuple[str, str]:
    posed = Posed(theorem.claim.setting)
    convex, is_bound = Convex(posed), theorem.claim.kind == "bound"
    if convex.expansion.inner:
        raise NotCovered("the loss has inner unknowns, for which Coq export covers no bound")
    pairs = len(posed.truths.structures) * len(posed.outputs.structures)
    at_most(pairs, MAX_PAIRS, "pairs of a truth and an output")
    proved = theorem if is_bound else _some_bound(posed.setting)
    at_most(proved.work, MAX_WORK, "operations to check in its bound")
    proof = filled("bounds.v", is_bound=is_bound, **_evidence(convex, proved))
    return stated(theorem, posed.text()), f"{convex.text()}\n{proof}"

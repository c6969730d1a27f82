"""Theorems about every distribution, from properties of the space."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from exactsp import families, notation
from exactsp.jsontext import checked
from exactsp.kernel.base import InputError, Meter, Rejected, fields
from exactsp.kernel.claim import Bound, Claim, Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.given import Conditions, FullSupport, Given
from exactsp.kernel.losses import ConvexLoss
from exactsp.kernel.rules import every
from exactsp.kernel.spaces import Space, Structure
from exactsp.kernel.verify import Theorem, conclude
from exactsp.prove import Undecided

MAX_INDEPENDENT = 1000  # structures


def find(setting: Setting) -> fields.Json | None:
    """Evidence for a verdict on every distribution, if a rule gives one."""
    for evidence in _attempts(setting):
        with suppress(InputError):
            conclude(Claim("all", setting, ()), evidence, Meter())
            return evidence
    return None


def _attempts(setting: Setting) -> Iterator[fields.Json]:
    space = setting.space
    for rule in (every.HammingMarginal, every.FreeSlots, every.MajorityWins):
        yield {"rule": rule.name}
    if setting.quantifiers:  # the other rules read one space, and `space` may be only the least
        yield {"rule": every.DisjointParts.name}
        return
    # More structures than parts are neither disjoint nor independent.
    if families.larger_than(space, min(space.slots * len(space.names), 2 * MAX_INDEPENDENT)):
        return
    yield {"rule": every.SingleStructure.name}
    if isinstance(setting.loss, ConvexLoss) and len(space.structures) == 1:
        from exactsp.prove.convex.evidence import stationary_slopes

        risk = setting.loss.whole.risk(Distribution({space.structures[0]: 1}), Meter())
        yield {"rule": every.SingleStructure.name, "slopes": stationary_slopes(risk)}
    disjoint, independent = every.DisjointParts(), every.AffineIndependence()
    yield {"rule": disjoint.name}
    if disjoint.applies(setting) and setting.decoder.by_slot and (p := _two_modes(setting.given)):
        yield {"rule": disjoint.name, "witness": notation.write_distribution(space, p)}
    if independent.applies(setting) and (separators := _separators(space)):
        yield {"rule": independent.name, "separators": separators}


def _two_modes(given: Given) -> Distribution | None:
    structures = given.space.structures
    if isinstance(given, Conditions):
        from exactsp.prove.search.conditions import with_two_modes

        return with_two_modes(given)
    others = dict.fromkeys(structures, int(isinstance(given, FullSupport)))
    return Distribution(others | dict.fromkeys(structures[:2], 2))


def incidence(space: Space, structures: Sequence[Structure]) -> list[list[int]]:
    parts = notation.parts_of(space)
    return [[int(y[slot] == value) for slot, value in parts] for y in structures]


def _separators(space: Space) -> list[fields.Json] | None:
    if len(space.structures) > MAX_INDEPENDENT:
        return None
    from exactsp.prove.solvers.algebra import pivot_columns, primitive, solve

    rows, parts = incidence(space, space.structures), notation.parts_of(space)
    pivots = pivot_columns(rows)
    if len(pivots) < len(rows):
        return None
    identity = [[int(i == j) for j in pivots] for i in pivots]
    inverse = solve([[row[j] for j in pivots] for row in rows], identity)
    return [
        notation.write_parts(space, {parts[j]: x for j, x in zip(pivots, column, strict=True)})
        for column in map(primitive, zip(*inverse, strict=True))
    ]


def accept(
    setting: Setting, distribution: object, evidence: fields.Json, bound: Bound | None = None
) -> Theorem:
    return theorem_of(notation.certificate(setting, distribution, evidence, bound))


def theorem_of(certificate: fields.Json) -> Theorem:
    try:
        return checked(certificate, fill=True)
    except Rejected as error:
        raise Undecided(f"the kernel did not accept the evidence found: {error}") from error


def with_witness(no_worse: fields.Json, tie: Theorem) -> Theorem:
    """That the loss ties and is never worse, from the evidence of each half."""
    instance = json.loads(tie.text)
    witness = {"witness": instance["claim"]["distribution"], "tie": instance["evidence"]}
    return accept(tie.claim.setting, "all", no_worse | witness)

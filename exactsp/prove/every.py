"""Theorems about every distribution, from properties of the space."""

from collections.abc import Callable, Iterator

from exactsp import families, notation
from exactsp.kernel.base import InputError, Meter, Rejected, fields
from exactsp.kernel.claim import Bound, Claim, Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.given import Conditions, FullSupport, Given
from exactsp.kernel.rules import RULES, every
from exactsp.kernel.verify import Theorem, conclude
from exactsp.prove import Undecided
from exactsp.prove.twins import MAX_INDEPENDENT, incidence


def _nothing(setting: Setting) -> Iterator[fields.Json]:
    yield {}


def _witness(setting: Setting) -> Iterator[fields.Json]:
    yield {}
    if setting.decoder.by_slot and (p := _two_modes(setting.given)):
        yield {"witness": notation.write_distribution(setting.space, p)}


def _two_modes(given: Given) -> Distribution | None:
    structures = given.space.structures
    if isinstance(given, Conditions):
        from exactsp.prove.search.region import with_two_modes

        return with_two_modes(given)
    others = dict.fromkeys(structures, int(isinstance(given, FullSupport)))
    return Distribution(others | dict.fromkeys(structures[:2], 2))


def _separators(setting: Setting) -> Iterator[fields.Json]:
    space = setting.space
    if len(space.structures) > MAX_INDEPENDENT:
        return
    from exactsp.prove.solvers.algebra import pivot_columns, primitive, solve

    rows, parts = incidence(space, space.structures), notation.parts_of(space)
    pivots = pivot_columns(rows)
    if len(pivots) == len(rows):
        identity = [[int(i == j) for j in pivots] for i in pivots]
        inverse = solve([[row[j] for j in pivots] for row in rows], identity)
        separators = [
            notation.write_parts(space, {parts[j]: x for j, x in zip(pivots, column, strict=True)})
            for column in map(primitive, zip(*inverse, strict=True))
        ]
        yield {"separators": separators}


Finder = Callable[[Setting], Iterator[fields.Json]]
_ANY_SIZE: dict[str, Finder] = {
    every.HammingMarginal.name: _nothing,
    every.FreeSlots.name: _nothing,
    every.MajorityWins.name: _nothing,
}
_ENUMERATING: dict[str, Finder] = {
    every.SingleStructure.name: _nothing,
    every.DisjointParts.name: _witness,
    every.AffineIndependence.name: _separators,
}


def find(setting: Setting) -> fields.Json | None:
    """Evidence for a verdict on every distribution, if a rule gives one."""
    space, claim = setting.space, Claim("all", setting, ())
    # More structures than parts are neither disjoint nor independent.
    large = families.larger_than(space, min(space.slots * len(space.names), 2 * MAX_INDEPENDENT))
    for name, finder in (_ANY_SIZE if large else _ANY_SIZE | _ENUMERATING).items():
        for keys in finder(setting) if RULES[name].applies(setting) else ():
            evidence = {"rule": name, **keys}
            try:
                conclude(claim, evidence, Meter())
            except InputError:
                continue
            return evidence
    return None


def accept(
    setting: Setting, distribution: object, evidence: fields.Json, bound: Bound | None = None
) -> Theorem:
    try:
        return Theorem(notation.certificate(setting, distribution, evidence, bound), fill=True)
    except Rejected as error:
        raise Undecided(f"the kernel did not accept the evidence found: {error}") from error

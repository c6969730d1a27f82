"""Rules for every distribution. Each rests on a property that it checks of the space."""

from collections import Counter, defaultdict
from fractions import Fraction

from ..base import Json, Meter, fields, require
from ..claim import Claim, Setting
from ..distribution import Distribution
from ..given import Majority
from ..losses import BuiltIn, ConvexLoss
from ..outcome import Listing, Outcome, Prediction
from ..spaces import Part
from .convex.duality import floor, read_slopes
from .long.links import all_well_formed
from .marginals import Marginals
from .rule import Proved, Rule, read_tie


def _decodes_marginals(setting: Setting) -> bool:
    """Whether the prediction is μ's structures of largest sum, or its likeliest values."""
    decoder = setting.decoder
    return setting.loss.fits_marginals and (decoder.by_marginal_sum or decoder.by_slot)


class SingleStructure(Rule):
    """There is nothing else to predict."""

    name, kind = "single-structure", "all"
    optional = ("slopes",)

    def admit(self, setting: Setting) -> None:
        within = setting.decoder.by_score or setting.decoder.by_loss or _decodes_marginals(setting)
        require(within, "it needs a decoder that is known to predict the only structure")
        require(setting.target.outputs is setting.space, "it needs the structure as the output")

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        setting, structures = claim.setting, claim.setting.space.structures
        require(len(structures) == 1, "the space has more than one structure")
        if isinstance(setting.loss, ConvexLoss):
            require(not setting.loss.whole.constraints, "it needs a loss without constraints")
            risk = setting.loss.whole.risk(Distribution({structures[0]: 1}), meter)
            floor(risk, read_slopes(risk, evidence.get("slopes"), meter), meter)
        else:
            require(isinstance(setting.loss, BuiltIn), "it needs a loss that is convex")
            require("slopes" not in evidence, "a built-in loss is known to be bounded below")
        return Proved("consistent")


class HammingMarginal(Rule):
    """The expected Hamming cost of y is a constant less ⟨μ, y⟩, which this decoder maximises."""

    name, kind, quantifies = "hamming-marginal", "all", True

    def admit(self, setting: Setting) -> None:
        require(setting.target.counts_slots, "it needs a target that counts wrong slots")
        require(setting.decoder.by_marginal_sum, "it needs a decoder that sums marginals")
        require(setting.loss.fits_marginals, "it needs a loss that fits the marginals")

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        return Proved("consistent")


class FreeSlots(Rule):
    """If every assignment is well formed, each slot takes its likeliest value, as Hamming asks."""

    name, kind, quantifies = "free-slots", "all", True

    def admit(self, setting: Setting) -> None:
        require(setting.target.counts_slots, "it needs a target that counts wrong slots")
        by_score = setting.decoder.by_score and setting.loss.splits and setting.loss.learns_classes
        require(by_score or _decodes_marginals(setting), "it needs a loss that learns each slot")
        require(setting.space.always_free or not setting.sizes, "it needs free slots at every size")

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        space = claim.setting.space
        free = all_well_formed(space, list(space.all_values(meter)), meter)
        require(free, "some assignment is ill formed")
        return Proved("consistent")


class MajorityWins(Rule):
    """A structure above 1/2 has the likeliest value of each slot, so every measure prefers it."""

    name, kind, quantifies = "majority", "all", True

    def admit(self, setting: Setting) -> None:
        loss, target = setting.loss, setting.target
        require(setting.given.has_majority, "it needs a majority")
        require(target.exact_match or target.counts_slots, "it needs exact match or wrong slots")
        by_score = setting.decoder.by_score and loss.ranks_by_product
        require(by_score or _decodes_marginals(setting), "it needs a loss that ranks by marginals")

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        return Proved("consistent")


def under_majority(setting: Setting, p: Distribution, meter: Meter) -> Outcome | None:
    """That rule at p, if it applies: the mode alone is the Bayes set, and alone is predicted."""
    given = Majority(setting.space)
    narrowed = Setting(setting.space, setting.loss, setting.target, setting.decoder, given)
    if not (given.holds(p, meter) and MajorityWins().applies(narrowed)):
        return None
    return Outcome("consistent", Listing(p.modes), Prediction(p.modes), Fraction(0), None)


class DisjointParts(Rule):
    """If each part lies in one structure or in all, the space is multiclass in disguise."""

    name, kind, quantifies = "disjoint-parts", "all", True
    optional = ("witness",)

    def admit(self, setting: Setting) -> None:
        space, loss, target = setting.space, setting.loss, setting.target
        require(target.exact_match or target.counts_slots, "it needs exact match or wrong slots")
        require(space.one_slot or not setting.sizes, "it needs classes at every size")
        binary = loss.learns_two_classes and not setting.sizes and len(space.structures) == 2
        by_score = setting.decoder.by_score and (loss.learns_classes or binary)
        require(by_score or _decodes_marginals(setting), "it needs a loss that learns classes")

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        setting, structures = claim.setting, claim.setting.space.structures
        holders = Counter(part for y in structures for part in enumerate(y))
        require(set(holders.values()) <= {1, len(structures)}, "a part is in some structures only")
        varying = {slot for (slot, _), count in holders.items() if count < len(structures)}
        if not setting.decoder.by_slot or len(varying) <= 1:
            require("witness" not in evidence, "a consistent loss has no witness")
            return Proved("consistent")
        # Each mode is always offered, but two of them may be mixed into something ill formed.
        rule = Marginals()
        tie = read_tie([rule], setting, evidence.get("witness"), {"rule": rule.name}, meter)
        return Proved("tie", parsed=tie)


class AffineIndependence(Rule):
    """If some scores single out each structure, then structures have free scores, as classes do."""

    name, kind = "affine-independence", "all"
    keys = ("separators",)

    def admit(self, setting: Setting) -> None:
        require(setting.loss.learns_independent, "it needs a loss that learns from free scores")
        require(setting.target.exact_match, "it needs the target of exact match")
        require(setting.decoder.by_score, "it needs a decoder that takes the highest score")

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        space = claim.setting.space
        holders: dict[Part, list[tuple[int, int]]] = defaultdict(list)  # its 0/1 vector over Y
        for i, y in enumerate(space.structures):
            for part in enumerate(y):
                holders[part].append((i, 1))
        listed = fields.array(evidence["separators"], "separators", len(space.structures))
        separators = [space.vector(x, "a separator", fields.integer) for x in listed]
        for i, w in enumerate(separators):
            scores = meter.combine((x, holders[part]) for part, x in w.items())
            alone = list(scores) == [i]
            require(alone, f"separator {i} must be non-zero on its own structure, and only there")
        return Proved("consistent", parsed=separators)


ALL = (HammingMarginal, FreeSlots, MajorityWins, SingleStructure, DisjointParts, AffineIndependence)

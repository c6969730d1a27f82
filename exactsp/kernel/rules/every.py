"""Rules for every distribution. Each rests on a property that it checks of the space."""

from collections import Counter, defaultdict
from fractions import Fraction

from ..base import Meter, fields, require
from ..claim import Claim, Setting
from ..distribution import Distribution
from ..given import Majority
from ..losses import CarriedLoss
from ..outcome import Listing, Outcome, Prediction
from ..risk import Block
from ..spaces import Part
from .bounded import require_bounded
from .long.links import all_well_formed
from .marginals import Marginals
from .rule import Rule


def _decodes_marginals(setting: Setting) -> bool:
    """Whether the prediction is μ's structures of largest sum, or its likeliest values."""
    decoder = setting.decoder
    return setting.loss.fits_marginals and (decoder.by_marginal_sum or decoder.by_slot)


class SingleStructure(Rule):
    """There is nothing else to predict."""

    name, kind, since = "single-structure", "all", 1

    def admit(self, setting: Setting) -> None:
        within = setting.decoder.by_score or setting.decoder.by_loss or _decodes_marginals(setting)
        require(within, "it needs a decoder that is known to predict the only structure")
        require(not setting.loss.scores_outputs, "it needs a loss without outputs or constraints")

    def check(self, claim: Claim, evidence: fields.Json, meter: Meter) -> str:
        fields.record(evidence, "the evidence", ("rule",))
        setting, structures = claim.setting, claim.setting.space.structures
        require(len(structures) == 1, "the space has more than one structure")
        if isinstance(setting.loss, CarriedLoss):  # every built-in loss is bounded below
            block = Block.whole(setting.space, Distribution({structures[0]: 1}))
            require_bounded(setting.loss.normal_form(block, setting.target, meter), meter)
        return "consistent"


class HammingMarginal(Rule):
    """The expected Hamming cost of y is a constant less ⟨μ, y⟩, which this decoder maximises."""

    name, kind, since = "hamming-marginal", "all", 1

    def admit(self, setting: Setting) -> None:
        require(setting.target.counts_slots, "it needs a target that counts wrong slots")
        require(setting.decoder.by_marginal_sum, "it needs a decoder that sums marginals")
        require(setting.loss.fits_marginals, "it needs a loss that fits the marginals")

    def check(self, claim: Claim, evidence: fields.Json, meter: Meter) -> str:
        fields.record(evidence, "the evidence", ("rule",))
        return "consistent"


class FreeSlots(Rule):
    """If every assignment is well formed, each slot takes its likeliest value, as Hamming asks."""

    name, kind, since = "free-slots", "all", 1

    def admit(self, setting: Setting) -> None:
        require(setting.target.counts_slots, "it needs a target that counts wrong slots")
        by_score = setting.decoder.by_score and setting.loss.splits and setting.loss.learns_classes
        require(by_score or _decodes_marginals(setting), "it needs a loss that learns each slot")

    def check(self, claim: Claim, evidence: fields.Json, meter: Meter) -> str:
        fields.record(evidence, "the evidence", ("rule",))
        space = claim.setting.space
        free = all_well_formed(space, list(space.all_values(meter)), meter)
        require(free, "some assignment is ill formed")
        return "consistent"


class MajorityWins(Rule):
    """A structure above 1/2 has the likeliest value of each slot, so every measure prefers it."""

    name, kind = "majority", "all"

    def admit(self, setting: Setting) -> None:
        loss, target = setting.loss, setting.target
        require(setting.given.has_majority, "it needs a majority")
        require(target.exact_match or target.counts_slots, "it needs exact match or wrong slots")
        by_score = setting.decoder.by_score and loss.ranks_by_product
        require(by_score or _decodes_marginals(setting), "it needs a loss that ranks by marginals")

    def check(self, claim: Claim, evidence: fields.Json, meter: Meter) -> str:
        fields.record(evidence, "the evidence", ("rule",))
        return "consistent"


def under_majority(setting: Setting, p: Distribution, meter: Meter) -> Outcome | None:
    """That rule at p, if it applies: the mode alone is the Bayes set, and alone is predicted."""
    given = Majority(setting.space)
    narrowed = Setting(setting.space, setting.loss, setting.target, setting.decoder, given)
    if not (given.holds(p, meter) and MajorityWins().applies(narrowed)):
        return None
    return Outcome("consistent", Listing(p.modes), Prediction(p.modes), Fraction(0), None)


class DisjointParts(Rule):
    """If each part lies in one structure or in all, the space is multiclass in disguise."""

    name, kind, since = "disjoint-parts", "all", 1

    def admit(self, setting: Setting) -> None:
        loss, target = setting.loss, setting.target
        require(target.exact_match or target.counts_slots, "it needs exact match or wrong slots")
        binary = loss.learns_two_classes and len(setting.space.structures) == 2
        by_score = setting.decoder.by_score and (loss.learns_classes or binary)
        require(by_score or _decodes_marginals(setting), "it needs a loss that learns classes")

    def check(self, claim: Claim, evidence: fields.Json, meter: Meter) -> str:
        fields.record(evidence, "the evidence", ("rule",), ("witness",))
        setting, structures = claim.setting, claim.setting.space.structures
        holders = Counter(part for y in structures for part in enumerate(y))
        require(set(holders.values()) <= {1, len(structures)}, "a part is in some structures only")
        varying = {slot for (slot, _), count in holders.items() if count < len(structures)}
        if not setting.decoder.by_slot or len(varying) <= 1:
            require("witness" not in evidence, "a consistent loss has no witness")
            return "consistent"
        # Each mode is always offered, but two of them may be mixed into something ill formed.
        witness = setting.read_distribution(evidence.get("witness"), meter)
        rule = Marginals()
        rule.admit(setting)
        outcome = rule.check(Claim(rule.kind, setting, (witness,)), {"rule": rule.name}, meter)
        require(outcome.verdict == "tie", "the witness does not give a tie")
        return "tie"


class AffineIndependence(Rule):
    """If some scores single out each structure, then structures have free scores, as classes do."""

    name, kind, since = "affine-independence", "all", 1

    def admit(self, setting: Setting) -> None:
        require(setting.loss.learns_independent, "it needs a loss that learns from free scores")
        require(setting.target.exact_match, "it needs the target of exact match")
        require(setting.decoder.by_score, "it needs a decoder that takes the highest score")

    def check(self, claim: Claim, evidence: fields.Json, meter: Meter) -> str:
        fields.record(evidence, "the evidence", ("rule", "separators"))
        space = claim.setting.space
        holders: dict[Part, list[tuple[int, int]]] = defaultdict(list)  # its 0/1 vector over Y
        for i, y in enumerate(space.structures):
            for part in enumerate(y):
                holders[part].append((i, 1))
        separators = fields.array(evidence["separators"], "separators", len(space.structures))
        for i, separator in enumerate(separators):
            w = space.vector(separator, "a separator", fields.integer)
            scores = meter.combine((x, holders[part]) for part, x in w.items())
            alone = list(scores) == [i]
            require(alone, f"separator {i} must be non-zero on its own structure, and only there")
        return "consistent"


ALL = (HammingMarginal, FreeSlots, MajorityWins, SingleStructure, DisjointParts, AffineIndependence)

"""What the targets allow without enumeration: their Bayes set, and the extremes of a product."""

from itertools import islice

from ...base import InputError, Meter, fields, require
from ...distribution import Distribution
from ...outcome import Bayes
from ...product import Product
from ...spaces import Structure
from ...spaces.chains import Tagging
from ...targets import Target
from .lattice import of_product
from .maxima import certify
from .mentions import SpanF1
from .weights import marginal_sums


def admit_target(target: Target) -> None:
    span_f1 = target.counts_items and isinstance(target.space, Tagging)
    known = target.exact_match or target.counts_slots or span_f1
    require(known, "it needs exact match, wrong slots, or the F1 of tags")


def bayes_of(target: Target, p: Distribution, evidence: fields.Json, meter: Meter) -> Bayes:
    """The Bayes set; as a checked maximum of ⟨μ, y⟩, if the evidence has the key `bayes`."""
    if "bayes" not in evidence:
        return (
            SpanF1(target.space, p, meter).bayes()
            if target.counts_items
            else target.bayes(p, meter)
        )
    require(target.counts_slots, "only a target that counts wrong slots takes the key 'bayes'")
    listing = certify(target.space, marginal_sums(p), evidence["bayes"], meter)
    top = p.agreement(listing.members[0])
    return Bayes(listing, lambda z: top - p.agreement(z), p.total)


def extremes(outputs: Product, target: Target, p: Distribution, meter: Meter) -> list[Structure]:
    """Members of the product that include one of least regret and one of most."""
    if target.exact_match:
        seen = [y for y in p.counts if y in outputs]
        return [*seen, *islice(outputs, len(seen) + 1)]  # so one of probability 0, if any is
    if target.counts_slots:
        worst, best = [], []
        for slots, choices in outputs.groups:
            counts = [p.part_counts[slot] for slot in slots]
            sums = {y: sum(c[value] for c, value in zip(counts, y, strict=True)) for y in choices}
            worst.append(min(sums, key=sums.__getitem__))
            best.append(max(sums, key=sums.__getitem__))
        return [outputs.assemble(worst), outputs.assemble(best)]
    if target.counts_items:
        return SpanF1(target.space, p, meter).extremes(of_product(outputs, meter))
    raise InputError(f"the target {target.name} needs a rule that enumerates Y")

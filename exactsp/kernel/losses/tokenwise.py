"""A user's token-wise loss: a cross-entropy for each slot, against soft targets t > 0.

    L(w, y) = Σ_i Σ_v t_iv(y) · (log Σ_u exp w_iu − w_iv) + constant.

The claim carries it only for the structures of its distribution, so the space may be of any size.
"""

from collections.abc import Mapping
from fractions import Fraction

from ..base import InputError, Meter, fields, require
from ..distribution import Distribution
from ..spaces import Part, Space, Structure
from .loss import CarriedLoss

FORM = "token-wise"


class TokenLoss(CarriedLoss):
    token_wise = True

    def __init__(self, space: Space, value: object, meter: Meter) -> None:
        self.source = source = fields.record(value, "the loss", ("name", "form", "gold"))
        self.name, self.space = fields.text(source["name"], "the name of the loss"), space
        fields.choice(source["form"], "form", [FORM])
        gold = fields.table(source["gold"], "gold")
        self.targets: dict[Structure, Mapping[Part, Fraction]] = {}
        self.constants: dict[Structure, Fraction] = {}
        for y, listed in zip(space.parse_all(gold, meter), gold.values(), strict=True):
            entry = fields.record(listed, "the loss for a structure", ("targets", "constant"))
            self.targets[y] = space.vector(entry["targets"], "targets", fields.positive)
            self.constants[y] = fields.rational(entry["constant"], "a constant")

    def masses(self, p: Distribution, meter: Meter) -> list[dict[int, int]]:
        """A cross-entropy is least where the softmax is in proportion to the mean targets."""
        require(p.counts.keys() <= self.targets.keys(), "the loss lacks a structure that occurs")
        means, _ = p.mean([self.targets[y] for y in p.counts], meter)
        rows: list[dict[int, int]] = [{} for _ in range(self.space.slots)]
        for (slot, value), mass in means.items():
            rows[slot][value] = mass
        for slot, row in enumerate(rows):
            if not row:
                name = f"{self.space.slot_word} {self.space.slot_name(slot)}"
                raise InputError(f"the loss ignores {name}, and so leaves its scores open")
        return rows

"""A claim: the question that a theorem answers, read without its evidence."""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from .base import InputError, Meter, fields, quote, require
from .decoders import BY_LINK, CENTRAL, DECODERS, LEAST_LOSS, LIKELIEST, Decoder
from .distribution import Distribution, read_distribution
from .forms import Form
from .formulas.formula import Formula
from .formulas.intervals import ZERO
from .formulas.lower import least
from .given import Conditions, Given, read_given
from .link import Link, minus_costs
from .losses import (
    LOSSES,
    BuiltIn,
    CarriedLoss,
    ConvexLoss,
    FamilyLoss,
    FormulaLoss,
    Loss,
    TokenLoss,
    family,
    general,
    tokenwise,
)
from .losses.loss import AnyMarginal
from .quantifiers import Quantifiers, read_defined
from .spaces import Space, Structure, read_space
from .targets import TARGETS, AnyCost, CostFormulas, CostTable, Table, Target

VERDICTS = {
    "instance": ("consistent", "tie", "inconsistent"),
    "all": ("consistent", "tie"),
    "bound": ("consistent",),
    "refutation": ("refuted",),
    "twins": ("not-consistent",),
}


def scored_by(decoder: Decoder, target: Target) -> Space:
    """What the model gives scores to."""
    return target.space if decoder.by_risk else target.outputs


def _meaning(decoder: Decoder, loss: Loss, target: Target) -> Decoder:
    """The decoder, with the facts that hold of it for this loss and this target."""
    if decoder.by_risk:
        require(not loss.by_loss, "a least-loss model has no such decoder")
        cure = "its scores are probabilities already; give it logits, or use the decoder map"
        require(not loss.link, f"minimum-risk takes the softmax of a loss's scores, and {cure}")
        if target.exact_match:
            return LIKELIEST
        return CENTRAL if target.counts_slots and loss.fits_softmax else DECODERS[decoder.name]
    if decoder.by_score and loss.link:
        return BY_LINK
    return LEAST_LOSS if decoder.by_score and loss.by_loss else decoder


class Setting:
    """Everything that a question fixes, apart from the distribution."""

    def __init__(
        self,
        space: Space,
        loss: Loss,
        target: Target,
        decoder: Decoder,
        given: Given | None = None,
        quantifiers: Quantifiers | None = None,
    ) -> None:
        if decoder.decode and not loss.fits_marginals:
            name = "a loss of your own" if isinstance(loss, CarriedLoss) else loss.name
            raise InputError(
                f"the decoder {decoder.name} reads the model's marginals, and {name} defines none; "
                "use the decoder map"
            )
        own_scores = isinstance(loss, ConvexLoss | FormulaLoss)
        if scored_by(decoder, target) is not space and not own_scores:
            raise InputError(
                f"the target has outputs of its own, and the loss {quote(loss.name)} scores only "
                "the structures of the space; write a loss of your own, and give it score="
            )
        self.space, self.loss, self.target = space, loss, target
        self.decoder = _meaning(decoder, loss, target)
        self.given = given or Given(space)
        self.quantifiers, self.sizes = quantifiers, quantifiers.sizes if quantifiers else None
        if self.sizes:  # `space` is then the least of them
            named = space.labels and space.always_free
            listed = isinstance(target, Table) or isinstance(given, Conditions)
            require(not named and not listed and space.list_key == "labels", "it names one size")
        if quantifiers:
            form = FamilyLoss if self.sizes else FormulaLoss
            require(isinstance(loss, BuiltIn | form), "this form of loss takes no such quantifier")

    @property
    def has_formulas(self) -> bool:
        written = isinstance(self.loss, FormulaLoss) or self.loss.expands
        return written and (self.decoder.by_score or self.reads_probabilities)

    @property
    def reads_probabilities(self) -> bool:
        return self.decoder.by_risk or self.decoder.by_link

    def link(self, scores: Mapping[Structure, Form], meter: Meter) -> Link:
        """If it `reads_probabilities`: how, from the affine scores that its loss `expands` with."""
        if self.loss.link:
            return self.loss.link
        return Link([list(scores.values())], minus_costs(scores, self.target, meter))

    def formulation(self, meter: Meter) -> general.Formulation:
        """If it `has_formulas`: the loss, and the scores of which the highest is predicted."""
        if isinstance(self.loss, FormulaLoss):
            found = self.loss.formulation
        else:
            found = general.formulated(self.loss.expansion(self.target, meter), meter)
        if self.loss.link:
            return general.by_link(found, self.loss.link)
        return general.by_least_risk(found, self.target, meter) if self.decoder.by_risk else found

    def read_distribution(self, value: object, meter: Meter) -> Distribution:
        p = read_distribution(self.space, value, meter)
        require(self.given.holds(p, meter), "the distribution does not meet what is given")
        return p


class Bound(NamedTuple):
    """The excess risk is at least constant · regret ^ power."""

    constant: Fraction
    power: int
    sharp: bool  # with a larger constant it is not


class Claim(NamedTuple):
    kind: str
    setting: Setting
    distributions: tuple[Distribution, ...]  # one for an instance or a refutation, two for twins
    bound: Bound | None = None  # which a refutation denies
    formula_bound: Formula | None = None  # in its place: a constant for the power 2, as a formula


def read_claim(value: object, meter: Meter) -> Claim:
    keys = ("kind", "space", "size", "loss", "target", "decoder", "verdict", "distribution")
    optional = ("labels", "structures", "slots", "cost", "outputs", "target-name", "given", "bound")
    claim = fields.record(value, "the claim", keys, (*optional, "parameters"))
    kind = fields.choice(claim["kind"], "kind", VERDICTS)
    quantified = type(claim["size"]) is dict or "parameters" in claim
    quantifiers = Quantifiers(claim, meter) if quantified else None
    sizes = quantifiers.sizes if quantifiers else None
    space = read_space(claim | {"size": sizes.least} if sizes else claim)
    target = _read_target(space, claim, quantifiers)
    decoder = DECODERS[fields.choice(claim["decoder"], "decoder", DECODERS)]
    given = read_given(space, claim["given"], meter) if "given" in claim else None
    loss = read_loss(kind, target, scored_by(decoder, target), claim["loss"], meter, quantifiers)
    setting = Setting(space, loss, target, decoder, given, quantifiers)
    listed = [claim["distribution"]]
    if kind == "twins":
        listed = fields.array(claim["distribution"], "the distribution of twins", 2)
    elif kind not in ("instance", "refutation"):
        require(listed.pop() == "all", 'the distribution of this kind of claim must be "all"')
    if quantifiers and kind == "bound":
        return Claim(kind, setting, (), None, _read_formula_bound(claim.get("bound"), quantifiers))
    bound = _read_bound(claim["bound"]) if "bound" in claim else None
    has_bound = kind in ("bound", "refutation")
    require(bool(bound) == has_bound, "just a claim of the kind bound or refutation has a bound")
    require(not (bound and bound.sharp) or kind == "bound", "a refuted bound is not sharp")
    return Claim(kind, setting, tuple(setting.read_distribution(p, meter) for p in listed), bound)


def _read_bound(value: object) -> Bound:
    bound = fields.record(value, "the bound", Bound._fields)
    require(type(bound["sharp"]) is bool, "sharp must be true or false")
    constant = fields.positive(bound["constant"], "the constant of a bound")
    return Bound(constant, fields.index(bound["power"], "the power", 1, 3), bound["sharp"])


def _read_formula_bound(value: object, quantifiers: Quantifiers) -> Formula:
    bound = fields.record(value, "the bound", Bound._fields)
    plain = _read_bound(bound | {"constant": "1"})
    require(plain.power == 2 and not plain.sharp, "such a bound has the power 2, and is not sharp")
    constant = read_defined(quantifiers.box, bound["constant"])
    require(least(constant, quantifiers.box) > ZERO, "the constant is not seen to be positive")
    return constant


def read_loss(
    kind: str,
    target: Target,
    scored: Space,
    value: object,
    meter: Meter,
    quantifiers: Quantifiers | None = None,
) -> Loss:
    if kind == "twins":
        fields.choice(value, "loss", [AnyMarginal.name])
        return AnyMarginal()
    if type(value) is dict and value.get("form") == tokenwise.FORM:
        require(kind == "instance", "a token-wise loss is given for one distribution only")
        return TokenLoss(target.space, value, meter)
    if type(value) is dict and value.get("form") == family.FORM and quantifiers:
        return FamilyLoss(quantifiers, value)
    if type(value) is dict and value.get("form") == general.FORM:
        return FormulaLoss(target, scored, value, meter, quantifiers)
    if type(value) is dict:
        return ConvexLoss(target, scored, value, meter)
    return LOSSES[fields.choice(value, "loss", LOSSES)]


def _read_target(space: Space, claim: fields.Json, quantifiers: Quantifiers | None) -> Target:
    known = (TARGETS | {AnyCost.name: AnyCost}) if quantifiers else TARGETS
    kind = known[fields.choice(claim["target"], "target", known)]
    if kind is CostTable:
        require("cost" in claim, "the target cost needs a table 'cost'")
        for key in ("outputs", "target-name"):
            require(claim.get(key, "") is not None, f"{key} must not be null")
        table = space, claim["cost"], claim.get("outputs"), claim.get("target-name")
        if quantifiers:
            return CostFormulas(partial(read_defined, quantifiers.box), *table)
        return CostTable(*table)
    for key in ("cost", "outputs", "target-name"):
        require(key not in claim, f"only the target cost takes {key!r}")
    return kind(space)

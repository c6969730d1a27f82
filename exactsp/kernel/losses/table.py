"""A user's loss, as the claim carries it: a table of terms, and the loss for each gold.

It declares only what it is made of, so only the general rules apply to it.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from ..atoms import LOG_SUM_EXP, MAXIMUM
from ..base import Meter, at_most, fields, limits, require
from ..distribution import Distribution
from ..risk import Block, Risk, Term, Vector
from ..spaces import Part, Space
from ..targets import Target
from .loss import CarriedLoss, read_weights

FORMS = {atom.name: atom for atom in (LOG_SUM_EXP, MAXIMUM)}
PREDICTS = ("highest-score", "least-loss")


class Gold(NamedTuple):
    """The loss for one gold structure: Σ weight · term − ⟨w, linear⟩ + constant."""

    weights: Mapping[int, Fraction]
    linear: Mapping[Part, Fraction]
    constant: Fraction


class TableLoss(CarriedLoss):
    expands = True

    def __init__(self, space: Space, value: object, meter: Meter) -> None:
        keys = ("name", "form", "predicts", "terms", "gold")
        self.source = source = fields.record(value, "the loss", keys)
        self.name = fields.text(source["name"], "the name of the loss")
        self.atom = FORMS[fields.choice(source["form"], "form", FORMS)]
        self.by_loss = fields.choice(source["predicts"], "predicts", PREDICTS) == "least-loss"
        smooth = self.atom is LOG_SUM_EXP
        require(smooth or not self.by_loss, "only a log-sum-exp loss may predict least-loss")
        gold = fields.table(source["gold"], "gold")
        require(len(gold) == len(space.structures), "the loss must be given for every structure")
        self.space = space
        rows = [fields.array(row, "a term") for row in fields.array(source["terms"], "terms")]
        at_most(sum(map(len, rows)), limits.MAX_OPTIONS, "options in the loss")
        self.terms = [self._term(row, [] if smooth else ["offset"]) for row in rows]
        entries = map(self._gold, gold.values())
        self.gold = dict(zip(space.parse_all(gold, meter), entries, strict=True))

    def _term(self, options: Sequence[object], optional: Sequence[str]) -> Term:
        require(options, "a term needs an option")
        vectors: list[Vector] = []
        offsets = []
        for value in options:
            option = fields.record(value, "an option", ["scores"], optional)
            scores = self.space.vector(option["scores"], "scores", fields.integer)
            largest = max(map(abs, scores.values()), default=0)
            at_most(largest, limits.MAX_COEFFICIENT, "times a score")
            vectors.append(tuple(sorted((part, x) for part, x in scores.items() if x)))
            offsets.append(fields.rational(option.get("offset", "0"), "an offset"))
        return Term(Fraction(1), vectors, offsets)

    def _gold(self, value: object) -> Gold:
        entry = fields.record(value, "the loss for a structure", ("terms", "linear", "constant"))
        weights = read_weights(entry["terms"], len(self.terms))
        linear = self.space.vector(entry["linear"], "linear", fields.rational)
        return Gold(weights, linear, fields.rational(entry["constant"], "a constant"))

    def as_risk(self, gold: Gold) -> Risk:
        terms = [self.terms[k]._replace(weight=x) for k, x in gold.weights.items()]
        return Risk(terms, gold.linear, gold.constant)

    def used(self, p: Distribution) -> list[int]:
        """The numbers of the terms that occur in the risk, in its order."""
        return sorted({k for y in p.counts for k in self.gold[y].weights})

    def risk(self, block: Block, target: Target, meter: Meter) -> Risk:
        p = block.p
        golds = [self.gold[y] for y in p.counts]
        weights, denominator = p.mean([gold.weights for gold in golds], meter)
        alpha = {k: Fraction(weights[k], denominator) for k in self.used(p)}
        linear, denominator = p.mean([gold.linear for gold in golds], meter)
        b = {part: Fraction(x, denominator) for part, x in linear.items()}
        constant = meter.inner([gold.constant for gold in golds], p.counts.values())
        return self.as_risk(Gold(alpha, b, Fraction(constant, p.total)))

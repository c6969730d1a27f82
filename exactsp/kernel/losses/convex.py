"""Any convex loss that the claim carries, with the scores of its outputs and its constraints."""

import json
from collections.abc import Mapping

from ..atoms import ATOMS, NON_POSITIVE, ZERO, Atom
from ..base import InputError, Meter, Rational, at_most, fields, limits, require
from ..distribution import Distribution, by_structure
from ..forms import ONE, Form, Key, linear, read_form, read_unknowns
from ..link import read_link
from ..risk import Block, Risk, Term, default_scores
from ..spaces import Space, Structure
from ..targets import Target
from .expansion import Expansion, Gold
from .loss import CarriedLoss
from .noise import read_noise

FORM = "convex"
RELATIONS = {atom.name: atom for atom in (NON_POSITIVE, ZERO)}
HIGHEST_SCORE, LEAST_LOSS = PREDICTS = ("highest-score", "least-loss")


class TermReader:
    def __init__(self, atoms: Mapping[str, Atom]) -> None:
        self.atoms = atoms
        self._options: dict[str, Form] = {}  # by their text, since many terms share one

    def __call__(self, value: object) -> Term:
        given = fields.record(value, "a term", ("atom", "options"))
        atom = self.atoms[fields.choice(given["atom"], "atom", self.atoms)]
        listed = fields.array(given["options"], "options", 1 if atom.signed else None)
        require(listed, "a term needs an option")
        try:
            texts = [json.dumps(x) for x in listed]
        except (TypeError, ValueError, RecursionError):
            raise InputError("an option is not JSON") from None
        for text, x in zip(texts, listed, strict=True):
            if text not in self._options:
                self._options[text] = read_form(x, "an option")
        return Term(1, atom, [self._options[text] for text in texts])


class ConvexLoss(CarriedLoss):
    expands = True

    def __init__(self, target: Target, scored: Space, value: object, meter: Meter) -> None:
        keys = ("name", "form", "terms", "gold")
        optional = ("scores", "constraints", "predicts", "noise", "link")
        self.source = source = fields.record(value, "the loss", keys, optional)
        self.name = fields.text(source["name"], "the name of the loss")
        fields.choice(source["form"], "form", [FORM])
        predicts = fields.choice(source.get("predicts", HIGHEST_SCORE), "predicts", PREDICTS)
        self.by_loss = predicts == LEAST_LOSS
        terms = list(map(TermReader(ATOMS), fields.array(source["terms"], "terms")))
        listed = fields.array(source.get("constraints", []), "constraints")
        constraints = list(map(TermReader(RELATIONS), listed))
        options = sum(len(term.options) for term in (*terms, *constraints))
        at_most(options, limits.MAX_OPTIONS, "options in the loss")
        entries = by_structure(target.space, source["gold"], "gold", meter)
        self.seen = gold = {y: _read_gold(entry, len(terms)) for y, entry in entries.items()}
        self.noise = read_noise(target.space, source, meter)
        if self.noise:
            require(not self.by_loss, "a loss that predicts least-loss takes no noise")
            gold = {y: _averaged(self.seen, p, meter) for y, p in self.noise.items()}
        for weights, _ in gold.values():
            require(min(weights.values(), default=1) > 0, "the weight of a term must be positive")
        if "link" in source:
            require(not self.by_loss and "scores" not in source, "a link is the only prediction")
            self.link = read_link(target.outputs, source["link"], meter)
        if "scores" in source:
            require(not self.by_loss, "a loss that predicts least-loss has no scores")
            entries = by_structure(scored, source["scores"], "scores", meter)
            scores = {z: read_form(score, "a score") for z, score in entries.items()}
        else:
            require(scored is target.space or self.link, "the outputs of the target need scores")
            scores = default_scores(target.space)
        self.atoms = {term.atom for term in terms}
        self.whole = Expansion(terms, constraints, gold, scores)

    def risk(self, block: Block, target: Target, meter: Meter) -> Risk:
        return self.whole.risk(block.p, meter)

    def expansion(self, target: Target, meter: Meter) -> Expansion:
        return self.whole


def _averaged(seen: Mapping[Structure, Gold], p: Distribution, meter: Meter) -> Gold:
    sums, denominator = p.mean([seen[y][0] for y in p.counts], meter)
    weights = dict(zip(sums, meter.quotients(sums.values(), denominator), strict=True))
    return weights, linear([(p[y], seen[y][1]) for y in p.counts], meter)


def _read_gold(value: object, terms: int) -> Gold:
    """The weights of its terms, by number, and the rest: constant − ⟨w, linear⟩."""
    entry = fields.record(value, "the loss for a structure", ("terms", "linear", "constant"))
    weights: dict[int, Rational] = {}
    for pair in fields.array(entry["terms"], "terms"):
        number, weight = fields.array(pair, "a weighted term", 2)
        k = fields.index(number, "the number of a term", 0, terms)
        require(k not in weights, f"term {k} is listed twice for one structure")
        weights[k] = fields.rational(weight, "the weight of a term")
    rest: dict[Key, Rational] = {ONE: fields.rational(entry["constant"], "a constant")}
    rest |= {name: -x for name, x in read_unknowns(entry["linear"], "linear").items()}
    return weights, rest

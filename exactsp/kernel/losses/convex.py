"""Any convex loss that the claim carries, with the scores of its outputs and its constraints."""

import json
from collections.abc import Mapping

from ..atoms import ATOMS, NON_POSITIVE, ZERO, Atom
from ..base import InputError, Meter, Rational, at_most, fields, limits, require
from ..forms import ONE, Form, Key, read_form, read_unknowns
from ..risk import Block, Risk, Term, default_scores
from ..spaces import Space, Structure
from ..targets import Target
from .expansion import Expansion, Gold
from .loss import CarriedLoss

FORM = "convex"
RELATIONS = {atom.name: atom for atom in (NON_POSITIVE, ZERO)}
HIGHEST_SCORE, LEAST_LOSS = PREDICTS = ("highest-score", "least-loss")


class ConvexLoss(CarriedLoss):
    expands = True

    def __init__(self, target: Target, value: object, meter: Meter) -> None:
        keys, optional = ("name", "form", "terms", "gold"), ("scores", "constraints", "predicts")
        self.source = source = fields.record(value, "the loss", keys, optional)
        self.name = fields.text(source["name"], "the name of the loss")
        fields.choice(source["form"], "form", [FORM])
        predicts = fields.choice(source.get("predicts", HIGHEST_SCORE), "predicts", PREDICTS)
        self.by_loss = predicts == LEAST_LOSS
        self._options: dict[str, Form] = {}  # by their text, since many terms share one
        terms = [self._read_term(x, ATOMS) for x in fields.array(source["terms"], "terms")]
        listed = fields.array(source.get("constraints", []), "constraints")
        constraints = [self._read_term(x, RELATIONS) for x in listed]
        options = sum(len(term.options) for term in (*terms, *constraints))
        at_most(options, limits.MAX_OPTIONS, "options in the loss")
        entries = _by_structure(target.space, source["gold"], "gold", meter)
        gold = {y: _read_gold(entry, len(terms)) for y, entry in entries.items()}
        if "scores" in source:
            require(not self.by_loss, "a loss that predicts least-loss has no scores")
            entries = _by_structure(target.outputs, source["scores"], "scores", meter)
            scores = {z: read_form(score, "a score") for z, score in entries.items()}
        else:
            require(target.outputs is target.space, "the outputs of the target need scores")
            scores = default_scores(target.space)
        self.atoms = {term.atom for term in terms}
        self.whole = Expansion(terms, constraints, gold, scores)

    def _read_term(self, value: object, atoms: Mapping[str, Atom]) -> Term:
        given = fields.record(value, "a term", ("atom", "options"))
        atom = atoms[fields.choice(given["atom"], "atom", atoms)]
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

    def risk(self, block: Block, target: Target, meter: Meter) -> Risk:
        return self.whole.risk(block.p, meter)

    def expansion(self, target: Target, meter: Meter) -> Expansion:
        return self.whole


def _read_gold(value: object, terms: int) -> Gold:
    """The weights of its terms, by number, and the rest: constant − ⟨w, linear⟩."""
    entry = fields.record(value, "the loss for a structure", ("terms", "linear", "constant"))
    weights: dict[int, Rational] = {}
    for pair in fields.array(entry["terms"], "terms"):
        number, weight = fields.array(pair, "a weighted term", 2)
        k = fields.index(number, "the number of a term", 0, terms)
        require(k not in weights, f"term {k} is listed twice for one structure")
        weights[k] = fields.positive(weight, "the weight of a term")
    rest: dict[Key, Rational] = {ONE: fields.rational(entry["constant"], "a constant")}
    rest |= {name: -x for name, x in read_unknowns(entry["linear"], "linear").items()}
    return weights, rest


def _by_structure(space: Space, value: object, what: str, meter: Meter) -> dict[Structure, object]:
    """An entry for each structure, in the order of the space."""
    table = fields.table(value, what)
    require(len(table) == len(space.structures), f"{what} must have an entry for each")
    entries = dict(zip(space.parse_all(table, meter), table.values(), strict=True))
    return {y: entries[y] for y in space.structures}

"""Any convex loss that the claim carries, with the scores of its outputs and its constraints."""

import json
from collections.abc import Mapping

from ..atoms import ATOMS, NON_POSITIVE, ZERO, Atom
from ..base import InputError, Meter, Rational, at_most, fields, limits, require
from ..distribution import Distribution
from ..forms import ONE, Form, Key, read_form, read_unknowns
from ..spaces import Space, Structure
from ..targets import Target
from .expansion import Expansion, Gold, Program, Term, default_scores
from .loss import CarriedLoss, read_weights

FORM = "convex"
RELATIONS = {atom.name: atom for atom in (NON_POSITIVE, ZERO)}


class ConvexLoss(CarriedLoss):
    scores_outputs = expands = True

    def __init__(self, target: Target, value: object, meter: Meter) -> None:
        keys = ("name", "form", "terms", "gold")
        self.source = source = fields.record(value, "the loss", keys, ("scores", "constraints"))
        self.name = fields.text(source["name"], "the name of the loss")
        fields.choice(source["form"], "form", [FORM])
        self._options: dict[str, Form] = {}  # by their text, since many terms share one
        self.terms = [self._read_term(x, ATOMS) for x in fields.array(source["terms"], "terms")]
        listed = fields.array(source.get("constraints", []), "constraints")
        self.constraints = [self._read_term(x, RELATIONS) for x in listed]
        options = sum(len(term.options) for term in (*self.terms, *self.constraints))
        at_most(options, limits.MAX_OPTIONS, "options in the loss")
        gold = _by_structure(target.space, source["gold"], "gold", meter)
        self.gold = {y: self._read_gold(entry) for y, entry in gold.items()}
        if "scores" in source:
            scores = _by_structure(target.outputs, source["scores"], "scores", meter)
            self.scores = {z: read_form(score, "a score") for z, score in scores.items()}
        else:
            require(target.outputs is target.space, "the outputs of the target need scores")
            self.scores = default_scores(target.space)
        self._whole = Expansion(self.terms, self.constraints, self.gold, self.scores)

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

    def _read_gold(self, value: object) -> Gold:
        """The weights of its terms, and the rest: constant − ⟨w, linear⟩."""
        entry = fields.record(value, "the loss for a structure", ("terms", "linear", "constant"))
        rest: dict[Key, Rational] = {ONE: fields.rational(entry["constant"], "a constant")}
        rest |= {name: -x for name, x in read_unknowns(entry["linear"], "linear").items()}
        return read_weights(entry["terms"], len(self.terms)), rest

    def program(self, p: Distribution, meter: Meter) -> Program:
        return self._whole.program(p, meter)

    def expansion(self, target: Target, meter: Meter) -> Expansion:
        return self._whole


def _by_structure(space: Space, value: object, what: str, meter: Meter) -> dict[Structure, object]:
    """An entry for each structure, in the order of the space."""
    table = fields.table(value, what)
    require(len(table) == len(space.structures), f"{what} must have an entry for each")
    entries = dict(zip(space.parse_all(table, meter), table.values(), strict=True))
    return {y: entries[y] for y in space.structures}

"""Any formula, on one distribution: where a loser is first, the risk is above that of a point."""

from collections import ChainMap
from collections.abc import Mapping
from typing import NamedTuple

from ..base import Json, Meter, Rational, fields, quote, require
from ..claim import Claim, Setting
from ..coordinates import KEYS, Coordinates
from ..formulas.expanding import exp
from ..formulas.formula import Formula
from ..formulas.intervals import ZERO, End
from ..formulas.lower import Lower, lower
from ..outcome import Prediction, judge
from ..spaces import Structure
from .rule import Proved, Rule


class Separation(NamedTuple):
    coordinates: Coordinates
    risk: Formula
    point: Mapping[str, Rational]
    ceiling: Rational  # on the risk at the point
    floor: Lower  # on the whole domain
    losers: Mapping[Structure, Lower]  # where each of them is first


class Boxes(Rule):
    name, keys = "boxes", (*KEYS, "point", "floor", "losers")

    def admit(self, setting: Setting) -> None:
        require(setting.has_formulas, "it needs a formula for the loss, and one for each score")

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        setting, (p,) = claim.setting, claim.distributions
        coordinates, outputs = Coordinates(setting, evidence, meter), setting.target.outputs
        box, facts = coordinates.box, coordinates.facts
        risk = box.algebra.sum([(coordinates.gold[y], p[y]) for y in p.counts])
        point = box.read_point(evidence["point"])
        there = box.at(point)
        for name, fact in facts.items():
            require(there.enclose(fact).low >= ZERO, f"the point breaks the fact {quote(name)}")
        ceiling = there.enclose(risk).high
        require(not ceiling.infinite, "the risk at the point has no upper bound")
        floor = lower(risk, box, facts, evidence["floor"])
        require(not floor.low.infinite, "the risk is not seen to be bounded below")

        listed, losers = fields.table(evidence["losers"], "losers"), {}
        for z, value in zip(outputs.parse_all(listed, meter), listed.values(), strict=True):
            given = fields.record(value, "a loser", ("rivals", "proof"))
            known = ChainMap({}, facts)
            rivals = [fields.text(y, "a rival") for y in fields.array(given["rivals"], "rivals")]
            for name, y in zip(rivals, outputs.parse_all(rivals, meter), strict=True):
                known |= leads(name, coordinates.scores[z] - coordinates.scores[y])
            losers[z] = lower(risk, box, known, given["proof"])
            above = losers[z].low > End(0, ceiling.value, 1)  # even if that end is open
            require(above, f"the risk is not seen to be higher for {quote(outputs.spell(z))}")
        left = [z for z in outputs.structures if z not in losers]
        outcome = judge(setting.target.bayes(p, meter), Prediction(left, fixed=len(left) == 1))
        parsed = Separation(coordinates, risk, point, ceiling.value, floor, losers)
        return Proved.of(outcome, parsed)


def leads(rival: str, lead: Formula) -> dict[str, Formula]:
    """That a lead is not negative, and the same of its two sides' exps, which undo their logs."""
    ahead = lead.algebra.sum([pair for pair in lead.terms.items() if pair[1] > 0])
    return {f"lead {rival}": lead, f"odds {rival}": exp(ahead) - exp(ahead - lead)}

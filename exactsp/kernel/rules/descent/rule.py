"""Wherever a wrong output is predicted, the risk has a direction of descent."""

from collections.abc import Mapping

from ...base import Json, Meter, require
from ...claim import Claim, Setting
from ..rule import Proved, Rule, read_tie
from .cases import KEYS, Cases
from .identity import check_descent
from .problem import Problem


class ByCases(Rule):
    keys = KEYS

    def admit(self, setting: Setting) -> None:
        require(setting.loss.expands, "it needs a loss that is written out in atoms")
        require(setting.decoder.by_score, "it needs a decoder that takes the highest score")


class Descent(ByCases):
    """With a witness, it proves only that some predicted output is right, and the witness ties."""

    name, kind, optional = "descent", "all", ("witness", "tie")

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self.rules = rules  # for the witness

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        cases = Cases(Problem(claim.setting, meter), evidence)
        for leaf in cases.leaves:
            check_descent(cases.problem, leaf)
        if "witness" not in evidence and "tie" not in evidence:
            return Proved("consistent", parsed=cases)
        witness, tie = evidence.get("witness"), evidence.get("tie")
        cases.tie = read_tie(self.rules.values(), claim.setting, witness, tie, meter)
        return Proved("tie", parsed=cases)

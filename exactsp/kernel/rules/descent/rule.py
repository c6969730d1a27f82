"""Wherever a wrong output is predicted, the risk has a direction of descent."""

from collections.abc import Mapping

from ...base import Json, Meter, fields, require
from ...claim import Claim, Setting
from ..rule import Rule, apply
from .cases import KEYS, leaves
from .identity import check_descent
from .problem import Problem


class ByCases(Rule):
    def admit(self, setting: Setting) -> None:
        require(setting.loss.expands, "it needs a loss that is written out in atoms")
        require(setting.decoder.by_score, "it needs a decoder that takes the highest score")


class Descent(ByCases):
    """With a witness, it proves only that some predicted output is right, and the witness ties."""

    name, kind = "descent", "all"

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self.rules = rules  # for the witness

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> str:
        tie = "witness" in evidence
        fields.record(evidence, "the evidence", (*KEYS, "witness", "tie") if tie else KEYS)
        problem = Problem(claim.setting, meter)
        for leaf in leaves(problem, evidence, tie):
            check_descent(problem, leaf)
        if not tie:
            return "consistent"
        witness = claim.setting.read_distribution(evidence["witness"], meter)
        instance = Claim("instance", claim.setting, (witness,))
        verdict, _ = apply(self.rules.values(), instance, evidence["tie"], meter)
        require(verdict == "tie", "the witness does not give a tie")
        return "tie"

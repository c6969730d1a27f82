"""A rule says which facts it needs, and what some evidence then proves."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..base import InputError, Json, Meter, TooLarge, fields, require
from ..claim import Claim, Setting
from ..distribution import Distribution
from ..outcome import Outcome


class Proved(NamedTuple):
    verdict: str
    outcome: Outcome | None = None  # for a claim about one distribution
    parsed: object = None  # the evidence, as the rule read it

    @classmethod
    def of(cls, outcome: Outcome, parsed: object = None) -> "Proved":
        return cls(outcome.verdict, outcome, parsed)


class Rule:
    name: str
    kind = "instance"  # of the claims that it proves
    keys: Sequence[str] = ()  # of its evidence, beside `rule`
    optional: Sequence[str] = ()
    quantifies = False  # its argument takes sizes and parameters into account

    def admit(self, setting: Setting) -> None:
        """Raise `InputError` unless the setting declares each fact that the argument needs."""
        raise NotImplementedError

    def applies(self, setting: Setting) -> bool:
        try:
            self._admit_all(setting)
        except InputError:
            return False
        return True

    def _admit_all(self, setting: Setting) -> None:
        require(self.quantifies or not setting.quantifiers, "it takes one size, and no parameter")
        self.admit(setting)

    def read(self, setting: Setting, value: object) -> Json:
        self._admit_all(setting)
        return fields.record(value, "the evidence", ("rule", *self.keys), self.optional)

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        """For evidence that `read` has passed."""
        raise NotImplementedError


def apply(rules: Iterable[Rule], claim: Claim, value: object, meter: Meter) -> Proved:
    """What the evidence proves, by the one of these rules that it names."""
    known = {rule.name: rule for rule in rules if rule.kind == claim.kind}
    rule = known[fields.choice(fields.table(value, "the evidence").get("rule"), "rule", known)]
    try:
        return rule.check(claim, rule.read(claim.setting, value), meter)
    except TooLarge:
        raise
    except InputError as error:
        raise InputError(f"rule {rule.name}: {error}") from None


class Tie(NamedTuple):
    """What shows that a verdict on every distribution is no better than `tie`."""

    p: Distribution
    proved: Proved


def read_tie(
    rules: Iterable[Rule], setting: Setting, witness: object, evidence: object, meter: Meter
) -> Tie:
    p = setting.read_distribution(witness, meter)
    proved = apply(rules, Claim("instance", setting, (p,)), evidence, meter)
    require(proved.verdict == "tie", "the witness does not give a tie")
    return Tie(p, proved)

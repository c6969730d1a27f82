"""A rule says which facts it needs, and what some evidence then proves."""

from collections.abc import Iterable

from ..base import InputError, Json, Meter, TooLarge, fields
from ..claim import Claim, Setting
from ..outcome import Outcome, Prediction, judge
from ..risk import Block


class Rule:
    name: str
    kind = "instance"  # of the claims that it proves
    speaks_of_all_optima = False  # the prediction that it judges is that of every optimum
    since = 2  # the first format that has it

    def admit(self, setting: Setting) -> None:
        """Raise `InputError` unless the setting declares each fact that the argument needs."""
        raise NotImplementedError

    def applies(self, setting: Setting) -> bool:
        try:
            self.admit(setting)
        except InputError:
            return False
        return True

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Outcome | str:
        """For an admitted claim: the outcome on its one distribution, or else the verdict."""
        raise NotImplementedError


def apply(
    rules: Iterable[Rule], claim: Claim, value: object, meter: Meter
) -> tuple[str, Outcome | None]:
    """What the evidence proves, by the one of these rules that it names."""
    evidence = fields.table(value, "the evidence")
    known = {rule.name: rule for rule in rules if rule.kind == claim.kind}
    rule = known[fields.choice(evidence.get("rule"), "rule", known)]
    try:
        rule.admit(claim.setting)
        proved = rule.check(claim, evidence, meter)
    except TooLarge:
        raise
    except InputError as error:
        raise InputError(f"rule {rule.name}: {error}") from None
    if not isinstance(proved, Outcome):
        return proved, None
    if rule.speaks_of_all_optima and proved.verdict == "inconsistent":
        proved = proved._replace(every_optimum_fails=True)
    return proved.verdict, proved


class BlockRule(Rule):
    """A rule that finds what all optima predict, on the whole of Y or on a block of it."""

    def predict(self, setting: Setting, block: Block, evidence: Json, meter: Meter) -> Prediction:
        raise NotImplementedError

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Outcome:
        setting, (p,) = claim.setting, claim.distributions
        prediction = self.predict(setting, Block.whole(setting.space, p), evidence, meter)
        return judge(setting.target.bayes(p, meter), prediction)

"""The one door into the kernel: a `Theorem` exists only if its certificate was checked."""

import json
from dataclasses import dataclass

from .base import InputError, Meter, Rejected, fields, require
from .claim import VERDICTS, Claim, read_claim
from .outcome import Outcome
from .rules import RULES
from .rules.rule import Proved, apply

FORMAT = 3


def conclude(claim: Claim, evidence: object, meter: Meter) -> Proved:
    return apply(RULES.values(), claim, evidence, meter)


@dataclass(frozen=True, eq=False, init=False)
class Theorem:
    """A claim with the verdict that the kernel proved. The constructor raises `Rejected` otherwise.

    With `fill`, the verdict that was proved takes the place of whatever the claim states.
    `allowance` multiplies the limit on work.
    """

    claim: Claim
    verdict: str
    outcome: Outcome | None
    parsed: object  # the evidence, as its rule read it
    rule: str
    text: str  # the certificate, as JSON
    work: int  # the operations that its check counted

    def __init__(self, certificate: object, *, fill: bool = False, allowance: int = 1) -> None:
        meter = Meter(allowance)
        try:
            parts = fields.record(certificate, "a certificate", ("format", "claim", "evidence"))
            known = type(parts["format"]) is int and parts["format"] == FORMAT
            require(known, f"unknown format; this release reads formats 1 to {FORMAT}")
            claim = read_claim(parts["claim"], meter)
            proved = conclude(claim, parts["evidence"], meter)
            if fill:
                parts = parts | {"claim": parts["claim"] | {"verdict": proved.verdict}}
            stated = fields.choice(parts["claim"]["verdict"], "verdict", VERDICTS[claim.kind])
            require(proved.verdict == stated, f"the evidence proves {proved.verdict}, not {stated}")
        except InputError as error:
            raise Rejected(str(error)) from error
        meter.running = False  # what was parsed may be shown any number of times
        rule, text = parts["evidence"]["rule"], json.dumps(parts, separators=(",", ":"))
        vars(self).update(proved._asdict(), claim=claim, rule=rule, text=text, work=meter.spent)

    def __reduce__(self) -> tuple[type, tuple[object]]:
        """A copy is checked anew."""
        return Theorem, (json.loads(self.text),)

"""The one door into the kernel: a `Theorem` exists only if its certificate was checked."""

import json
from dataclasses import dataclass

from .base import InputError, Meter, Rejected, at_most, fields, limits, require
from .claim import VERDICTS, Claim, read_claim
from .outcome import Outcome
from .rules import RULES
from .rules.rule import apply

FORMAT = 2


def conclude(
    claim: Claim, value: object, meter: Meter, version: int = FORMAT
) -> tuple[str, Outcome | None]:
    """The verdict that some evidence proves; for one distribution, with its outcome."""
    return apply((rule for rule in RULES.values() if rule.since <= version), claim, value, meter)


@dataclass(frozen=True, eq=False, init=False)
class Theorem:
    """A claim with the verdict that the kernel proved. The constructor raises `Rejected` otherwise.

    With `fill`, the verdict that was proved takes the place of whatever the claim states.
    """

    claim: Claim
    verdict: str
    outcome: Outcome | None
    rule: str
    text: str  # the certificate, as JSON

    def __init__(self, certificate: object, *, fill: bool = False) -> None:
        meter = Meter()
        try:
            parts = fields.record(certificate, "a certificate", ("format", "claim", "evidence"))
            known = type(parts["format"]) is int and 1 <= parts["format"] <= FORMAT
            require(known, f"unknown format; this release reads formats 1 to {FORMAT}")
            claim = read_claim(parts["claim"], meter, parts["format"])
            verdict, outcome = conclude(claim, parts["evidence"], meter, parts["format"])
            if fill:
                parts = parts | {"claim": parts["claim"] | {"verdict": verdict}}
            stated = fields.choice(parts["claim"]["verdict"], "verdict", VERDICTS[claim.kind])
            require(verdict == stated, f"the evidence proves {verdict}, not {stated}")
            text = json.dumps(parts, separators=(",", ":"))
            at_most(len(text), limits.MAX_DENSE, "bytes, spacing aside")
            fields.require_small(text)  # so that it can be read back
        except InputError as error:
            raise Rejected(str(error)) from error
        rule = parts["evidence"]["rule"]
        vars(self).update(claim=claim, verdict=verdict, outcome=outcome, rule=rule, text=text)

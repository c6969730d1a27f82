"""Certificates for one distribution: choose a rule, gather evidence, ask the kernel."""

from collections.abc import Iterator
from typing import TypeVar

from ..kernel import fields
from ..kernel.claim import Setting
from ..kernel.custom import CustomLoss
from ..kernel.distribution import Distribution
from ..kernel.errors import InputError, Rejected, TooLarge
from ..kernel.limits import Meter
from ..kernel.outcome import bayes_set
from ..kernel.risk import Piece
from ..kernel.verify import FORMAT, Theorem, outcome_of
from . import Undecided, smooth, sparse

WHOLE = 2000  # up to this many structures, rank all of Y even where a shortcut exists
T = TypeVar("T", bound=Theorem)


def certificate(
    kind: str, setting: Setting, distribution: object, verdict: str, evidence: fields.Json
) -> fields.Json:
    claim = {"kind": kind, **setting.describe(), "verdict": verdict, "distribution": distribution}
    return {"format": FORMAT, "claim": claim, "evidence": evidence}


def _attempts(setting: Setting, p: Distribution, whole: int) -> Iterator[fields.Json]:
    loss = setting.loss
    if sparse.applies(setting) and setting.space.count() > whole:
        yield sparse.evidence(setting, p)
    elif setting.decoder != "map":
        yield {"rule": "marginals"}
    elif isinstance(loss, CustomLoss):
        from . import own_loss

        yield from own_loss.attempts(setting, loss, p)
    else:
        yield smooth.evidence(loss, Piece.whole(setting.space, p))


def find(setting: Setting, p: Distribution, whole: int = WHOLE) -> tuple[str, fields.Json]:
    """A verdict, and the evidence from which the kernel's rules derived it."""
    failure = "no optimum was enclosed"
    for evidence in _attempts(setting, p, whole):
        try:
            return outcome_of(setting, p, evidence, Meter()).verdict, evidence
        except TooLarge:
            raise
        except InputError as error:
            failure = str(error)
    raise Undecided(
        "no proof was found; the likely cause is a tie at an irrational optimum "
        f"that no symmetry explains ({failure})"
    )


def prove(setting: Setting, p: Distribution, theorem: type[T]) -> T:
    verdict, evidence = find(setting, p)
    return accept(
        certificate("instance", setting, p.describe(setting.space), verdict, evidence), theorem
    )


def accept(found: fields.Json, theorem: type[T]) -> T:
    try:
        return theorem(found)
    except Rejected as error:
        raise Undecided(f"the kernel did not accept the evidence found: {error}") from error


def bayes_if_known(setting: Setting, p: Distribution) -> list[str] | None:
    try:
        return [setting.space.spell(y) for y in bayes_set(setting, p, Meter()).listing.members]
    except TooLarge:
        return None

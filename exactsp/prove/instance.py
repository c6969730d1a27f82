"""Certificates for one distribution: choose a rule, gather evidence, ask the kernel."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from exactsp import families, notation
from exactsp.jsontext import checked
from exactsp.kernel.base import InputError, Meter, TooLarge, fields
from exactsp.kernel.claim import Claim, Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.losses import TokenLoss
from exactsp.kernel.risk import Block
from exactsp.kernel.rules import RULES
from exactsp.kernel.verify import Theorem, conclude
from exactsp.prove import Undecided, enclosure, link
from exactsp.prove.long import evidence as long
from exactsp.prove.work import Work

WHOLE = 2000  # up to this many structures, rank all of Y even where a shortcut exists
R = TypeVar("R")


def _attempts(
    setting: Setting, p: Distribution, whole: int, *, verdict_only: bool = False
) -> Iterator[fields.Json]:
    only_long = not whole or isinstance(setting.loss, TokenLoss)
    if long.applies(setting) and (only_long or families.larger_than(setting.space, whole)):
        yield long.evidence(setting, p)
        return
    families.structures(setting.space)
    if RULES["marginals"].applies(setting):
        yield {"rule": "marginals"}
    elif enclosure.applies(setting):
        yield enclosure.evidence(setting, Block.whole(setting.space, p))
    elif RULES["least-loss"].applies(setting):
        from exactsp.prove import least_loss

        yield from least_loss.attempts(setting, p)
    elif link.applies(setting, p):
        yield from link.attempts(setting, p)
    elif RULES["convex"].applies(setting):
        from exactsp.prove.convex import evidence

        yield from evidence.attempts(setting, p, verdict_only=verdict_only)
    elif setting.has_formulas:
        from exactsp.prove.boxes.evidence import Prover

        yield Prover(setting).evidence(p, Work(), verdict_only=verdict_only)
    else:
        raise Undecided("no rule of the kernel applies to this loss with this decoder")


def needs_boxes(setting: Setting, p: Distribution) -> bool:
    """Whether no other rule applies."""
    others = (RULES[name].applies(setting) for name in ("marginals", "least-loss", "convex"))
    if not setting.has_formulas or any(others) or enclosure.applies(setting):
        return False
    return not link.applies(setting, p)


def _first(attempts: Iterator[fields.Json], judge: Callable[[fields.Json], R]) -> R:
    failure = "no optimum was enclosed"
    for evidence in attempts:
        try:
            return judge(evidence)
        except InputError as error:
            if isinstance(error.__cause__ or error, TooLarge):
                raise TooLarge(str(error)) from None
            failure = str(error)
    raise Undecided(
        "no proof was found; the likely cause is a tie at an irrational optimum "
        f"that no symmetry explains, or a margin too fine for the limits ({failure})"
    )


def verdict(setting: Setting, p: Distribution) -> str:
    """The verdict by the kernel's rules, without the cost of writing a certificate."""
    claim = Claim("instance", setting, (p,))
    attempts = _attempts(setting, p, WHOLE, verdict_only=True)
    return _first(attempts, lambda found: conclude(claim, found, Meter())[0])


def prove(setting: Setting, p: Distribution, whole: int = WHOLE) -> Theorem:
    written = notation.write_distribution(setting.space, p)

    def judge(evidence: fields.Json) -> Theorem:
        return checked(notation.certificate(setting, written, evidence), fill=True)

    return _first(_attempts(setting, p, whole), judge)


def bayes_if_known(setting: Setting, p: Distribution) -> list[str] | None:
    try:
        return list(
            map(setting.target.outputs.spell, setting.target.bayes(p, Meter()).listing.members)
        )
    except TooLarge:
        return None

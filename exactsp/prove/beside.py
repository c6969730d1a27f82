"""The proof that runs beside a search. Their shares of effort are counted, not timed."""

from contextlib import suppress
from math import inf
from typing import TYPE_CHECKING

from exactsp import families
from exactsp.kernel.base import Meter, TooLarge, limits
from exactsp.kernel.claim import Setting
from exactsp.kernel.rules import RULES
from exactsp.progress import report
from exactsp.prove import Undecided, instance
from exactsp.prove.search.trials import Findings, in_integers, learns_if_independent, shrink

if TYPE_CHECKING:
    from exactsp.prove.descent.attempt import Attempt

# In the prover's units of work: about what a candidate takes, and what the prover takes to start.
QUICK_CANDIDATE, SCREENED_CANDIDATE, SLOW_CANDIDATE = 20, 100, 8_000
START, START_PER_PAIR = 40_000, 200
SYMMETRIES_PER_TRIPLE = 10  # to find and to check them, which no proof counts as it goes
LEAST_EFFORT, HEAD_START, FEW = 2_000_000, 60_000, 10


def _price(setting: Setting) -> int:
    if in_integers(setting):
        return QUICK_CANDIDATE
    # Most candidates are cleared at a glance, and where that is not so for all, there are twins.
    screened = learns_if_independent(setting) and setting.given.source is None
    return SCREENED_CANDIDATE if screened else SLOW_CANDIDATE


def effort(setting: Setting, budget: int, price: int = SLOW_CANDIDATE) -> int:
    """The work of so many candidates. Even the least leaves room for a proof on few structures."""
    return budget * price + (0 if families.larger_than(setting.space, FEW) else LEAST_EFFORT)


def affords(setting: Setting, work: int) -> bool:
    """Whether it is enough to start a proof. One past the kernel's limit is refused at no cost."""
    if families.larger_than(setting.space, limits.MAX_DESCENT):
        return True
    return work >= START + SYMMETRIES_PER_TRIPLE * len(setting.space.structures) ** 3


class Beside:
    """`suspected` holds the verdicts on the distributions that open cases suggest.

    `capped` says that the user set the budget. The default one bounds only a proof's cases.
    """

    def __init__(self, setting: Setting, unique_mode: bool, budget: int, capped: bool) -> None:
        self.setting, self.unique_mode = setting, unique_mode
        self.attempt: Attempt | None = None
        self.suspected = Findings(setting)
        self.applies = RULES["descent"].applies(setting)
        self.fits = self.applies and not families.larger_than(setting.space, limits.MAX_DESCENT)
        pairs = len(setting.space.structures) ** 2 if self.fits else 0
        self.effort = effort(setting, budget, _price(setting))
        self.too_costly = self.fits and capped and not affords(setting, self.effort)
        # On few structures a proof takes no longer than a few slow candidates, so it goes first.
        first = pairs <= FEW**2 and _price(setting) == SLOW_CANDIDATE
        self._credit: float = HEAD_START if first else -START - START_PER_PAIR * pairs

    def earn(self, searched: Setting) -> bool:
        """Count one candidate, and say whether it is the proof's turn."""
        self._credit += _price(searched)
        return self.fits and self._credit >= 0

    def earn_all(self) -> None:
        """The search is over. A proof too large to have started within its effort never does."""
        if self._credit + self.effort >= 0:
            self._credit = inf

    def step(self, tie_seen: bool) -> bool:
        """Take a step, if one is earned and left to take."""
        if not self.fits or self.too_costly or self._credit < 0 or self.suspected.failure:
            return False
        if self.attempt is None:
            from exactsp.prove.descent.attempt import Attempt

            self.attempt = Attempt(self.setting, self.effort)
        attempt = self.attempt
        if attempt.finished:
            return False
        report("looking for a proof")
        attempt.tie_seen, before = tie_seen, attempt.spent
        attempt.step()
        self._credit -= attempt.spent - before
        self._judge(attempt)
        return True

    def _judge(self, attempt: "Attempt") -> None:
        found = self.suspected
        while attempt.suspects and not found.failure:
            p = attempt.suspects.pop(0)
            if self.setting.given.holds(p, Meter()) and not (self.unique_mode and p.modes[1:]):
                with suppress(Undecided, TooLarge):
                    verdict = instance.verdict(self.setting, p)
                    if verdict == "inconsistent":
                        found.failure = shrink(self.setting, p, self.unique_mode)
                    elif verdict == "tie":
                        found.tie = found.tie or p

    def account(self) -> list[str]:
        """Why there is no proof, in a sentence if there is something to say."""
        if self.applies and not self.fits:
            return [f"A proof by descent takes at most {limits.MAX_DESCENT} structures."]
        if self.too_costly:
            return ["A proof by descent on so many structures needs a larger budget."]
        if self.attempt and self.attempt.no_worse:
            return ["A proof by descent excludes worse than a tie, but needs a tie to go with it."]
        if self.attempt and self.attempt.finished:
            return [f"No proof by descent was found: {self.attempt.failure}."]
        return []

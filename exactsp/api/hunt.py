"""The hunt for a counterexample, with a proof beside it, and the account that it gives."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import inf

from exactsp import families
from exactsp.api.setting import AnyLoss
from exactsp.kernel import verify as checker
from exactsp.kernel.base import InputError, TooLarge, require
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.given import Conditions, FullSupport, Given
from exactsp.kernel.rules import RULES
from exactsp.progress import for_at_most, report
from exactsp.prove import Unbounded, Undecided, every, instance
from exactsp.prove.beside import Beside
from exactsp.prove.search import padding
from exactsp.prove.search.trials import Findings, Progress, in_integers, search
from exactsp.render.words import plural, space_words


@dataclass(frozen=True)
class Search:
    """What a search covered. This rests on the search; the kernel does not check it."""

    candidates: int
    exhausted: int
    """On the space itself, every corpus up to this total count was tried, if it is given."""
    minimal: bool
    """Every corpus of a smaller total count was decided, and none fails strictly."""
    interrupted: bool
    description: str


LARGE_SPACE, LARGE_BUDGET = 2000, 12  # past so many structures, linear programs take seconds
ALLOWANCE = 25_000_000  # units of work on candidates by default, which is about half a minute
GRACE = 40  # candidates, which are smaller than the example that an open case suggests
AFTER_INTERRUPT = 0.5  # seconds, to prove what was seen


def require_budget(budget: object) -> None:
    counted = budget is None or (type(budget) is int and budget > 0)
    require(counted, "the budget must be a positive count of candidates")


def default_budget(setting: Setting, smallest: bool) -> int:
    budget = 500_000 if in_integers(setting) else 30_000 if smallest else 3_000
    if setting.given.source is None:
        return budget
    # A candidate takes longer to draw, and longer still to judge if it must hold many structures.
    return max(100, min(budget, 100_000) // max(1, _support(setting.given) // 8))


def _support(given: Given) -> int:
    """About how many structures a corpus needs, to be given."""
    if isinstance(given, Conditions):
        return len(given.example.counts)
    with suppress(TooLarge):
        return families.count(given.space) if isinstance(given, FullSupport) else 1
    return 1  # a space too large to count is not searched


class Settled(Exception):
    """There is an answer, so the search may stop."""


class Hunt:
    """Searches on a space and on its seeds, under one budget.

    With `ties_suffice`, it stops at the first tie on the space.
    """

    def __init__(
        self,
        setting: Setting,
        loss: AnyLoss,
        budget: int | None,
        smallest: bool,
        unique_mode: bool,
        progress: Progress | None,
        ties_suffice: bool = False,
    ):
        self.setting, self.loss = setting, loss
        self.smallest, self.unique_mode = smallest, unique_mode
        self.budget = budget or default_budget(setting, smallest)
        self.progress = progress or (lambda what, candidates: None)
        self.log: list[Findings] = []
        self.failure: checker.Theorem | None = None
        self.source: Findings | None = None
        self.tie: checker.Theorem | None = None
        self.proof: checker.Theorem | None = None  # for every distribution
        self.beside = Beside(setting, unique_mode, self.budget, capped=budget is not None)
        self.ties_suffice, self.interrupted = ties_suffice, False
        self.thrifty = budget is None and not smallest and RULES["piecewise"].applies(setting)
        self.allowance = ALLOWANCE if budget is None and not smallest else inf

    @property
    def spent(self) -> int:
        return sum(found.candidates for found in self.log)

    @property
    def _work_left(self) -> float:
        return max(1, self.allowance - sum(found.work.spent for found in self.log))

    def _lift(
        self, p: Distribution | None, found: Findings, verdict: str
    ) -> checker.Theorem | None:
        if p is not None:
            report("proving the example on the whole space")
            with suppress(Undecided, TooLarge):
                padded = padding.pad(p, found.setting.space, self.setting.space)
                theorem = instance.prove(self.setting, padded)
                return theorem if theorem.verdict == verdict else None
        return None

    def _prove(self) -> None:
        """Let the proof catch up with the search. Raises `Settled`."""
        beside, suspected = self.beside, self.beside.suspected
        own = next((found for found in self.log if found.setting is self.setting), None)
        waited = self.spent >= 4 * GRACE or (own is not None and own.candidates >= GRACE)
        failed = self.failure or any(found.failure for found in self.log)
        while not failed:
            attempt = beside.attempt
            tie = (own and own.tie) or (waited and suspected.tie)
            proved = attempt and (attempt.theorem or (tie and attempt.no_worse))
            refuted = waited and suspected.failure and not self.smallest
            if proved or refuted or (tie and self.ties_suffice):
                raise Settled
            if not beside.step(tie_seen=bool(tie or suspected.tie)):
                return

    def _search(self, setting: Setting, budget: int, smallest: bool) -> None:
        allowance = self._work_left / (1 if setting is self.setting else 2)
        found, before = Findings(setting, allowance=allowance), self.spent
        self.log.append(found)
        if self.thrifty and families.larger_than(setting.space, LARGE_SPACE):
            budget = min(budget, LARGE_BUDGET)

        def progress(what: str, candidates: int) -> None:
            self.progress(what, before + candidates)

        def between() -> None:
            if self.beside.earn(setting) or self.ties_suffice:
                self._prove()

        try:
            search(found, budget, self.unique_mode, smallest, progress, between)
        except InputError as error:
            # On fewer words, a user's constraints may leave no scores at all.
            if setting is self.setting or isinstance(error, Unbounded):
                raise
        self._keep(found)

    def _search_seed(self, seed: Setting, budget: int) -> None:
        try:
            self._search(seed, budget, False)
        except Unbounded:
            # On fewer words a user's loss may have no optimum. The space itself will tell.
            if not callable(self.loss):
                raise

    def _keep(self, found: Findings) -> None:
        if failure := self._lift(found.failure, found, "inconsistent"):
            self.failure, self.source = failure, found

    def _conclude(self) -> None:
        """Prove the best that the log holds, unless that is done."""
        if self.log and self.log[-1] is not self.source:  # it may have been shrinking a failure
            self._keep(self.log[-1])
        if not self.failure:
            self._keep(self.beside.suspected)
        attempt = self.beside.attempt
        self.proof = attempt.theorem if attempt else None
        if not self.failure and not self.proof:
            self._keep_tie()
            if attempt and self.tie:
                with suppress(Undecided):
                    self.proof = attempt.with_witness(self.tie)

    def _keep_tie(self) -> None:
        """The smallest, and of those the one from the longest sentence."""
        seen = [found for found in (*reversed(self.log), self.beside.suspected) if found.tie]
        seen.sort(key=lambda found: found.tie.total if found.tie else 0)
        self.tie = next(filter(None, (self._lift(x.tie, x, "tie") for x in seen)), None)

    def _unproved(self) -> list[str]:
        """What an interrupted search saw, but had no time to prove on the whole space."""
        log = [*self.log, self.beside.suspected]
        seen = [(found, found.failure, "a failure") for found in log]
        seen += [(found, found.tie, "a tie") for found in log]
        for found, p, what in seen:
            if p is not None:
                space = found.setting.space
                corpus = ", ".join(f"{n} x [{space.spell(y)}]" for y, n in p.counts.items())
                return [f"It saw {what} on {space_words(space)}, with no certificate: {corpus}."]
        return []

    def _search_all(self, smaller: Callable[[], Iterator[Setting]]) -> None:
        # Even for the smallest, look at short sentences first: it leaves an answer in hand.
        for seed in smaller():
            if self.failure or self._work_left < self.allowance / 8 or self.budget - self.spent < 3:
                break  # what is left is for the space itself
            if not every.find(seed):
                # No rule clears other losses or targets, so do not linger on a tiny space.
                plain = seed.target.exact_match or seed.target.counts_slots
                ruled = plain and not callable(self.loss)
                most = 20_000 if ruled else 4 * families.count(seed.space) ** 3
                self._search_seed(seed, min((self.budget - self.spent) // 3, 20_000, most))
        if self.smallest or not self.failure:
            with suppress(TooLarge):
                self._search(self.setting, self.budget - self.spent, self.smallest)
        self.beside.earn_all()
        self._prove()

    def run(self, smaller: Callable[[], Iterator[Setting]]) -> Search:
        """Afterwards `proof`, or else `failure`, or else `tie`, holds what was proved."""
        try:
            with suppress(Settled):
                self._search_all(smaller)
            if not self.failure:
                self._conclude()
        except KeyboardInterrupt:
            self.interrupted = True
            with for_at_most(AFTER_INTERRUPT):
                self._conclude()
        return self._report(self.smallest, self.interrupted)

    def _report(self, smallest: bool, interrupted: bool) -> Search:
        own = next((found for found in self.log if found.setting is self.setting), None)
        minimal = own is not None and own is self.source and own.minimal
        kind = "corpus with a single mode" if self.unique_mode else "corpus"
        if self.setting.given.source is not None:
            kind = f"given {kind}"
        sentences = [f"The search tried {plural(self.spent, 'candidate')}."]
        suspected = self.source is self.beside.suspected
        if suspected:
            sentences.append("The example comes from a case that the proof could not close.")
        elif self.source and self.source is not own:
            sentences.append(
                f"The example is padded from {space_words(self.source.setting.space)}."
            )
        for found in self.log if not self.failure else [own] if own else []:
            if found.exhausted:
                open_ = f", but left {len(found.undecided):,} undecided" if found.undecided else ""
                sentences.append(
                    f"On {space_words(found.setting.space)} it exhausted, up to symmetry, "
                    f"every {kind} of total count up to {found.exhausted}{open_}."
                )
        if own is not None and own.ran_out:
            sentences.append(f"It could find no other {kind} to try.")
        elif (
            own
            and not own.candidates
            and self.spent < self.budget
            and not (interrupted or suspected)
        ):
            sentences.append("The space itself is too large to enumerate.")
        if interrupted:
            sentences.append("It was interrupted.")
            if not self.failure and not self.tie:
                sentences += self._unproved()
        elif (self.spent >= self.budget or (own and own.tired)) and not minimal:
            sentences.append("The budget is spent.")
        if minimal:
            sentences.append("So the example is minimal; that rests on the search, not the kernel.")
        elif smallest and self.failure:
            sentences.append("The example is not known to be minimal.")
        if not self.failure:
            sentences += self.beside.account()
        exhausted = own.exhausted if own else 0
        return Search(self.spent, exhausted, minimal, interrupted, " ".join(sentences))

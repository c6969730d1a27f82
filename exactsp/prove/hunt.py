"""Is a loss consistent on every distribution? A proof and a search take turns to answer.

The proof runs as a plain call. Between its cases it gives the search a turn, which lasts until the
search has done as much work. Work is counted, not timed.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from math import ceil, inf
from typing import TYPE_CHECKING, NamedTuple

from exactsp import families
from exactsp.kernel.atoms import MAXIMUM
from exactsp.kernel.base import InputError, Json, TooLarge, require
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.given import Conditions, FullSupport, Given
from exactsp.kernel.losses import CarriedLoss, FormulaLoss
from exactsp.kernel.rules import RULES
from exactsp.kernel.spaces import Space
from exactsp.kernel.targets import F1
from exactsp.kernel.verify import Theorem
from exactsp.progress import for_at_most, report
from exactsp.prove import Unbounded, Undecided, budget, every, instance
from exactsp.prove.long import evidence as long
from exactsp.prove.search import padding
from exactsp.prove.search.trials import Trials
from exactsp.prove.work import Work
from exactsp.records import Account, Findings

if TYPE_CHECKING:
    from exactsp.prove.descent.model import DescentModel

Progress = Callable[[str, int], None]  # what is being tried, and the candidates so far
Pose = Callable[[Space, Given], Setting]  # the same question on a shorter sentence

LARGE_SPACE, LARGE_BUDGET = 2000, 12  # past so many structures, linear programs take seconds
SEED_BUDGET = 20_000
ALLOWANCE = 25_000_000  # units of work on candidates by default, which is about half a minute
GRACE = 40  # candidates, which are smaller than the example that an open case suggests
AFTER_INTERRUPT = 0.5  # seconds, to prove what was seen


class Request(NamedTuple):
    """How to search. With `ties_suffice`, it stops at the first tie on the space."""

    budget: int | None = None
    smallest: bool = False
    unique_mode: bool = False
    progress: Progress | None = None
    ties_suffice: bool = False
    share: float = 1  # of the default budget, where it is one hunt of many

    def validate(self) -> None:
        counted = self.budget is None or (type(self.budget) is int and self.budget > 0)
        require(counted, "the budget must be a positive count of candidates")


class _Over(Exception):
    """There is an answer, or the search has ended, or it failed with the error in `__cause__`."""


class _Tied(Exception):
    """The search saw a tie, so no proof will show that the loss is consistent."""


def decide(setting: Setting, request: Request, pose: Pose | None) -> Account:
    """By a rule that needs no search, or else by the hunt."""
    account = Account(Findings(setting), Findings(setting), request.smallest, request.unique_mode)
    if evidence := every.find(setting):
        account.proof = every.accept(setting, "all", evidence)
        return account
    if not setting.loss.expands:
        _exchange(account)
    if account.proof:
        return account
    if isinstance(setting.loss, FormulaLoss) and setting.has_formulas:
        from exactsp.prove.boxes.evidence import Prover

        with suppress(Undecided):
            Prover(setting).require_bounded()
    if isinstance(setting.target, F1) and not long.applies(setting):
        families.structures(setting.space)  # an example on fewer words could not be proved here
    Hunt(account, request, _seeds(setting.given, pose) if pose else iter(())).run()
    return account


def _exchange(account: Account) -> None:
    """It is tried once, and not after the search has seen that the loss can tie or fail."""
    setting, log = account.own.setting, (account.own, account.suspected)
    if account.proof or account.unmet or any(found.tie or found.failure for found in log):
        return
    if RULES["exchange"].applies(setting):
        report("looking for a proof")
        from exactsp.prove.exchange.evidence import prove

        try:
            account.proof = prove(setting)
        except Undecided as error:
            account.unmet = str(error)


def bound(setting: Setting, candidates: int | None) -> Theorem:
    """A regret bound, within the work of so many candidates. Raises `Undecided`."""
    effort = candidates and budget.effort(setting, candidates)
    budget.require_start(setting, effort)
    from exactsp.prove.descent.bound import prove

    return prove(setting, effort)


def _seeds(given: Given, pose: Pose) -> Iterator[Setting]:
    """On shorter spaces, each with what a corpus there must meet to be given once it is padded."""
    if isinstance(given, FullSupport):
        return  # padding leaves structures out
    for seed in padding.seeds(given.space):
        with suppress(InputError, Undecided):  # a user's functions may fail on fewer words
            if not isinstance(given, Conditions):
                yield pose(seed, type(given)(seed))
                continue
            from exactsp.prove.search.conditions import restricted

            if condition := restricted(given, seed):
                yield pose(seed, condition)


class Hunt:
    """It fills in the account."""

    def __init__(self, account: Account, request: Request, seeds: Iterator[Setting]) -> None:
        self.account, self.request, self.setting = account, request, account.own.setting
        default = budget.default_budget(self.setting, request.smallest)
        self.budget = request.budget or ceil(request.share * default)
        self.effort = budget.effort(self.setting, self.budget, budget.candidate_price(self.setting))
        self.thrifty = request.budget is None and not request.smallest
        self.allowance = request.share * ALLOWANCE if self.thrifty else inf
        self._work = Work()  # on judging candidates
        self._prices = self._search_all(seeds)  # of each candidate, just before it is judged
        self._debt: float = 0  # the work by which the proof is ahead of the search
        self._current = account.own
        self._refuted = False  # a search has seen a failure
        self._excluding_ties = False  # the proof is for the verdict `consistent`

    def run(self) -> None:
        try:
            self._take_turns()
            if not self.account.failure:
                self._conclude()
        except KeyboardInterrupt:
            self.account.interrupted = True
            with for_at_most(AFTER_INTERRUPT):
                self._conclude()
        self.account.own.tired |= self.account.candidates >= self.budget
        self.account.work += self._work.spent + budget.QUICK_CANDIDATE * self.account.candidates

    def _take_turns(self) -> None:
        try:
            try:
                self._prove()
            except Undecided as error:
                self.account.obstacle = str(error)
                self._excluding_ties = False
                self._turn(budget.START)
                _exchange(self.account)
            self._debt = inf
            self._turn()
        except _Over as over:
            if over.__cause__:
                raise over.__cause__ from None

    def _turn(self, work: int = 0) -> None:
        """Search, until the proof may go on. After a failure it never does."""
        self._debt += work
        self.account.work += max(0, work)
        while self._refuted or (self._debt > 0 and not self._settled()):
            self._search_on()
        if self._settled():
            raise _Over
        if self._excluding_ties and (self.account.own.tie or self.account.suspected.tie):
            raise _Tied
        report("looking for a proof")

    def _search_on(self) -> None:
        try:
            self._debt -= next(self._prices)
        except (InputError, Undecided) as error:  # the proof must not take it for its own
            raise _Over from error
        except StopIteration:
            # A proof that is too large to have started within its effort never does.
            if self._refuted or self._debt > self.effort:
                raise _Over from None
            self._debt = -inf

    def _settled(self) -> bool:
        account, own, suspected = self.account, self.account.own, self.account.suspected
        tie, failure = own.tie, None
        if suspected.candidates and (own.candidates >= GRACE or account.candidates >= 4 * GRACE):
            tie, failure = tie or suspected.tie, suspected.failure
        enough = tie and (account.no_worse or self.request.ties_suffice)
        return bool(account.proof or enough or (failure and not self.request.smallest))

    def _prove(self) -> None:
        """First `consistent`, and if that fails or a tie is seen, "never worse than a tie"."""
        setting, account = self.setting, self.account
        if not RULES["quadratic-bound"].applies(setting):
            return
        limited = self.request.budget or self.request.share < 1
        budget.require_start(setting, self.effort if limited else None)
        self._turn(budget.starting_price(setting))
        from exactsp.prove.descent.model import DescentModel, giving_up

        with giving_up():
            model = DescentModel(setting, self.effort, self._turn)
            if setting.reads_probabilities:
                account.proof = self._bound(model)
                return
            self._excluding_ties = True
            with suppress(_Tied):
                if evidence := self._descend(model, tie=False):
                    account.proof = every.accept(setting, "all", evidence)
            self._excluding_ties = False
            _exchange(account)
            if not account.proof and not account.suspected.failure:
                account.no_worse = self._descend(model, tie=True)

    def _bound(self, model: "DescentModel") -> Theorem:
        """The argument by rays needs affine scores. A bound does not, and implies the verdict."""
        from exactsp.prove.descent.bound import bounded
        from exactsp.prove.descent.search import OpenCase

        try:
            return bounded(self.setting, model)
        except OpenCase as error:
            Trials(self.account.suspected, self.request.unique_mode).near(error.p)
            raise

    def _descend(self, model: "DescentModel", tie: bool) -> Json | None:
        from exactsp.prove.descent.search import OpenCase, evidence

        try:
            return evidence(model, tie)
        except OpenCase as error:
            Trials(self.account.suspected, self.request.unique_mode).near(error.p)
            if tie:
                raise
        return None

    def _search_all(self, seeds: Iterator[Setting]) -> Iterator[int]:
        # Even for the smallest, look at short sentences first: it leaves an answer in hand.
        account = self.account
        for seed in seeds:
            left = self.budget - account.candidates
            if account.failure or self._work.spent > self.allowance * 7 / 8 or left < 3:
                break  # what is left is for the space itself
            yield from self._search_seed(seed, min(left // 3, SEED_BUDGET))
        if self.request.smallest or not account.failure:
            left = self.budget - account.candidates
            try:
                yield from self._search(account.own, left, self.request.smallest, share=1)
            except TooLarge:
                account.too_large = True

    def _search_seed(self, seed: Setting, most: int) -> Iterator[int]:
        users_own = isinstance(seed.loss, CarriedLoss)
        if users_own or not (seed.target.exact_match or seed.target.counts_slots):
            # No rule clears these, so do not linger on a tiny space.
            most = min(most, 4 * families.count(seed.space) ** 3)
        try:
            if not every.find(seed):
                self.account.seeds.append(found := Findings(seed))
                yield from self._search(found, most, smallest=False, share=1 / 2)
        except InputError as error:
            # On fewer words a user's loss may have no scores, or no optimum. The space will tell.
            if isinstance(error, Unbounded) and not users_own:
                raise

    def _search(self, found: Findings, most: int, smallest: bool, share: float) -> Iterator[int]:
        """It may use a share of the work that is left."""
        setting, before, self._current = found.setting, self.account.candidates, found
        limit = self._work.spent + share * max(1, self.allowance - self._work.spent)
        if self.thrifty and self.setting.loss.atoms == {MAXIMUM}:
            large = families.larger_than(setting.space, LARGE_SPACE)
            most = min(most, LARGE_BUDGET) if large else most
        trials = Trials(found, self.request.unique_mode, self._work)
        price = budget.candidate_price(setting)
        for corpus in islice(trials.schedule(most, smallest), most):
            yield price
            if self.request.progress and found.candidates % 32 == 0:
                stage = f"size {setting.space.size}, corpora of {sum(corpus[1])}"
                self.request.progress(stage, before + found.candidates)
            self._refuted |= trials.fails(corpus)
            if self._work.spent >= limit:
                found.tired = True
                break
        self._keep(found)

    def _lift(self, found: Findings, p: Distribution | None, verdict: str) -> Theorem | None:
        if p is not None:
            report("proving the example on the whole space")
            with suppress(Undecided, TooLarge):
                padded = padding.pad(p, found.setting.space, self.setting.space)
                theorem = instance.prove(self.setting, padded)
                return theorem if theorem.verdict == verdict else None
        return None

    def _keep(self, found: Findings) -> None:
        if failure := self._lift(found, found.failure, "inconsistent"):
            self.account.failure, self.account.source = failure, found

    def _conclude(self) -> None:
        """Prove the best that was seen, unless that is done."""
        account = self.account
        if self._current is not account.source:  # it may have been shrinking a failure
            self._keep(self._current)
        if not account.failure:
            self._keep(account.suspected)
        if account.failure or account.proof:
            return
        # The smallest tie, and of those the one from the longest sentence.
        seen = [account.own, *reversed(account.seeds), account.suspected]
        seen.sort(key=lambda found: found.tie.total if found.tie else 0)
        account.tie = next(filter(None, (self._lift(x, x.tie, "tie") for x in seen)), None)
        if account.tie and account.no_worse:
            with suppress(Undecided):
                account.proof = every.with_witness(account.no_worse, account.tie)

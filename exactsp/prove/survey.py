"""A quantified question that has no proof: the hunt at simple points, and proofs on parts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from math import inf
from typing import Protocol

from exactsp.kernel.base import InputError
from exactsp.kernel.verify import Theorem
from exactsp.prove import Undecided
from exactsp.prove.hunt import ALLOWANCE, Request
from exactsp.prove.narrowing import Narrowing
from exactsp.prove.search.points import Region
from exactsp.records import Account, Point, Survey

GLANCE, CLOSER = 1 / 50, 1 / 6  # of the default budget, at one point
FIRST, MAX_POINTS, ANCHORS = 16, 120, 4
POSING, PER_PAIR = 150_000, 400  # units of work at a point, which the hunt does not count


class Quantified(Protocol):
    def points(self, sizes: Sequence[int] | None = None) -> Iterator[Point]: ...
    def hunted_at(self, point: Point, request: Request) -> Account: ...
    def narrowing(self) -> Narrowing | None: ...
    def proved_at(self, size: int) -> Theorem | None: ...


class _Done(Exception):
    """There is an answer, or Ctrl-C."""


class Surveyor:
    """It fills in the survey."""

    def __init__(self, survey: Survey, question: Quantified, request: Request) -> None:
        self.survey, self.question, self.request = survey, question, request
        self.allowance = inf if request.budget else ALLOWANCE
        self._work = 0
        self._seen: list[Point] = []
        self._open: list[Point] = []  # where a glance left no verdict

    def run(self, suspects: Sequence[Point]) -> None:
        """`suspects` are where the proof was seen to fail."""
        survey = self.survey
        try:
            with suppress(_Done):
                self._search(suspects)
            if self.request.smallest and survey.fails and not survey.interrupted:
                self._shrink()
        except KeyboardInterrupt:
            survey.interrupted = True

    def _search(self, suspects: Sequence[Point]) -> None:
        question, narrowing = self.question, self.question.narrowing()
        self._keep(narrowing and narrowing.interior())
        self._glance(islice(question.points(), FIRST), up_to=1 / 4)
        self._glance(suspects, up_to=1 / 2)
        for point in islice(self._anchors(), ANCHORS) if narrowing else ():
            self._keep(narrowing and narrowing.around(point))
        for size in self._edges():
            # At the edge itself there is often just a tie.
            self._glance(islice(question.points([size, size + 1, 2 * size]), 6), up_to=2 / 3)
        self._glance(islice(question.points(), MAX_POINTS), up_to=3 / 4)
        for point in self._open:
            if self._may_work(1) and not self._covered(point):
                self._hunt(point, CLOSER)
        if not self.survey.found:
            sizes = {point.size: None for point in self._seen if not self._covered(point)}
            for size in list(sizes)[:3]:
                self._keep(question.proved_at(size))

    def _anchors(self) -> Iterator[Point]:
        """Points that may lie in a region with a proof, beside those that are known."""
        proved = [point for point, account in self.survey.hunts if account.proof]
        return (point for point in [*proved, *self._open] if not self._covered(point))

    def _edges(self) -> list[int]:
        """The first size past each proof."""
        reached = [theorem.claim.setting.sizes for theorem in self.survey.proved]
        return sorted({sizes.most + 1 for sizes in reached if sizes and sizes.most})

    def _keep(self, theorem: Theorem | None) -> None:
        self.survey.proved += [theorem] if theorem else []

    def _covered(self, point: Point) -> bool:
        for setting in (theorem.claim.setting for theorem in self.survey.proved):
            region = Region.of(setting.quantifiers)
            at_size = setting.sizes or setting.space.size == point.size
            if at_size and region.ranges.keys() == point.values.keys() and region.holds(point):
                return True
        return False

    def _may_work(self, up_to: float) -> bool:
        counted = max(self.survey.candidates, len(self.survey.hunts))
        return self._work < up_to * self.allowance and counted < (self.request.budget or inf)

    def _glance(self, points: Iterable[Point], up_to: float) -> None:
        """Until that share of all the work is spent."""
        for point in points:
            if not self._may_work(up_to):
                return
            if point not in self._seen and not self._covered(point):
                self._seen.append(point)
                account = self._hunt(point, GLANCE)
                self._open += [point] if account and not account.proof else []

    def _request(self, share: float) -> Request:
        request, before = self.request._replace(smallest=False, share=share), self.survey.candidates
        if total := request.budget:
            request = request._replace(budget=min(total - before, max(20, int(total * share))))
        if progress := request.progress:
            request = request._replace(progress=lambda what, count: progress(what, before + count))
        return request

    def _hunt(self, point: Point, share: float) -> Account | None:
        survey = self.survey
        self._work += POSING + PER_PAIR * point.size**2
        try:
            account = self.question.hunted_at(point, self._request(share))
        except (InputError, Undecided) as error:
            survey.refusals.append((point, error))
            return None
        self._work += account.work
        survey.hunts.append((point, account))
        survey.interrupted = account.interrupted
        consistent = account.proof and account.proof.verdict == "consistent"
        if consistent and not point.values and point.cost is None:
            self._keep(account.proof)
        ties = not consistent and (account.proof or account.tie)
        if account.failure or (ties and not survey.found):
            survey.found = point, account
        if account.failure or account.interrupted or (ties and self.request.ties_suffice):
            raise _Done
        return account

    def _shrink(self) -> None:
        """The corpus of least count, at the point that fails."""
        survey, request = self.survey, self._request(1)._replace(smallest=True)
        if survey.found and request.budget != 0:
            point = survey.found[0]
            account = self.question.hunted_at(point, request)
            survey.hunts.append((point, account))
            survey.interrupted = account.interrupted
            survey.found = (point, account) if account.failure else survey.found

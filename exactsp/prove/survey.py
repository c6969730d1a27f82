"""A quantified question that has no proof: the hunt at simple points, and proofs on parts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from math import inf
from typing import Protocol

from exactsp.kernel.base import InputError
from exactsp.kernel.quantifiers import Sizes
from exactsp.kernel.verify import Theorem
from exactsp.prove import Undecided
from exactsp.prove.hunt import ALLOWANCE, Request
from exactsp.prove.narrowing import Narrowing
from exactsp.prove.search.points import Region
from exactsp.records import Account, Point, Survey

GLANCE = 1 / 50  # of the default budget, at one point
WORK = 3 * ALLOWANCE // 2  # at all points
AFTER_A_TIE = 1 / 6  # of that, once the likeliest points are tried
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
        self.allowance = inf if request.budget else WORK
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
        self._keep(narrowing.interior() if narrowing else None)
        self._glance(islice(question.points(), FIRST), up_to=1 / 4)
        self._glance(suspects, up_to=1 / 3)
        if narrowing:
            for point in islice(self._anchors(), ANCHORS):
                self._keep(narrowing.around(point))
        for size in self._edges():
            # At the edge itself there is often just a tie.
            self._glance(islice(question.points([size, size + 1, 2 * size]), 6), up_to=1 / 2)
        if self.survey.found and not self.request.budget:  # a tie is an answer already
            self.allowance = min(WORK, self._work + WORK * AFTER_A_TIE)
        self._glance(islice(question.points(), MAX_POINTS), up_to=2 / 3)
        for point in self._open:  # each has half of what is left
            if self._may_work(7 / 8) and not self._covered(point):
                self._hunt(point, min(1, (self.allowance - self._work) / ALLOWANCE) / 2)
        if not self.survey.found:
            sizes = {point.size: None for point in self._seen if not self._covered(point)}
            for size in list(sizes)[:3]:
                self._keep(question.proved_at(size))

    def _anchors(self) -> Iterator[Point]:
        """Points that may lie in a region with a proof, beside the regions that are known."""
        proved = [point for point, account in self.survey.hunts if account.proof]
        for point in [*proved, *self._open]:
            wide = (x for x in self.survey.proved if x.claim.setting.quantifiers)
            if not any(_region(theorem).holds(point) for theorem in wide):
                yield point

    def _edges(self) -> list[int]:
        """The first size past each proof."""
        reached = [theorem.claim.setting.sizes for theorem in self.survey.proved]
        return sorted({sizes.most + 1 for sizes in reached if sizes and sizes.most})

    def _keep(self, theorem: Theorem | None) -> None:
        """In place of those that it implies."""
        if theorem:
            region, known = _region(theorem), self.survey.proved
            known[:] = [other for other in known if not region.covers(_region(other))] + [theorem]

    def _covered(self, point: Point) -> bool:
        return any(_region(theorem).holds(point) for theorem in self.survey.proved)

    def _may_work(self, up_to: float) -> bool:
        counted = max(self.survey.candidates, len(self.survey.hunts))
        return self._work < up_to * self.allowance and counted < (self.request.budget or inf)

    def _glance(self, points: Iterable[Point], up_to: float) -> None:
        """Until that share of all the work is spent."""
        for point in points:
            if not self._may_work(up_to):
                return
            # Values that make no loss at one size are unlikely to make one at the next.
            refused = any(point[1:] == other[1:] for other, _ in self.survey.refusals)
            if not (point in self._seen or self._covered(point) or (point.values and refused)):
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


def _region(theorem: Theorem) -> Region:
    setting = theorem.claim.setting
    sizes = setting.sizes or Sizes(setting.space.size, setting.space.size)
    return Region.of(setting.quantifiers)._replace(sizes=sizes)

"""The search for a counterexample. What it finds goes through the kernel afterwards."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, takewhile

from exactsp.kernel.claim import Setting
from exactsp.kernel.losses.built_in import Separable
from exactsp.prove.search import candidates
from exactsp.prove.search.candidates import Candidate
from exactsp.prove.search.corpora import corpora_of
from exactsp.prove.search.judge import SEEMS_TIE, Judge, learns_if_independent
from exactsp.prove.work import Work
from exactsp.records import Findings

MAX_SHRINKING = 150  # trials, from a distribution that a proof suggests


class Trials:
    """Its streams of candidates depend on the verdicts, so give each to `fails` as it comes."""

    def __init__(self, found: Findings, unique_mode: bool, work: Work | None = None) -> None:
        self.found, self.judge = found, Judge(found.setting, work)
        self.corpora = corpora_of(found.setting.given, unique_mode)
        self._failing: Candidate | None = None

    def fails(self, corpus: Candidate) -> bool:
        found, verdict = self.found, self.judge.verdict(corpus)
        found.candidates += 1
        if verdict == "inconsistent":
            self._failing, found.failure = corpus, self.judge.distribution(corpus)
        elif verdict == "tie" and found.tie is None:
            found.tie = self.judge.distribution(corpus)
        elif verdict in ("undecided", SEEMS_TIE):
            found.undecided.append(sum(corpus[1]))
            if verdict == SEEMS_TIE and found.seeming_tie is None:
                found.seeming_tie = self.judge.distribution(corpus)
        return verdict == "inconsistent"

    def near(self, p: Sequence[float]) -> None:
        """Try corpora near a distribution, and shrink the first that fails."""
        if any(map(self.fails, filter(self.corpora.admits, candidates.near(p)))):
            for corpus in islice(self._shrinking(), MAX_SHRINKING):
                self.fails(corpus)

    def schedule(self, budget: int, smallest: bool) -> Iterator[Candidate]:
        """Small corpora in order. Larger ones at random come between, and are then shrunk."""
        found, in_order = self.found, self._in_order(smallest)
        self.judge.thorough = smallest
        at_random = self.corpora.at_random()
        yield from self._to_failure(islice(in_order, self.corpora.lead(budget, smallest)))
        if found.failure:
            return
        yield from self._to_failure(islice(at_random, budget // (10 if smallest else 2)))
        if not found.failure:
            yield from self._to_failure(in_order)
            if found.failure:
                return
            yield from self._to_failure(at_random)
        yield from self._shrinking()
        if smallest and found.failure:
            total = found.failure.total
            yield from self._to_failure(takewhile(lambda x: sum(x[1]) < total, in_order))
        found.ran_out = not found.failure

    def _to_failure(self, stream: Iterable[Candidate]) -> Iterator[Candidate]:
        for corpus in stream:
            yield corpus
            if self._failing is corpus:
                return

    def _shrinking(self) -> Iterator[Candidate]:
        last = None
        while self._failing and self._failing is not last:
            last = self._failing
            yield from self._to_failure(self.corpora.smaller(last))

    def _in_order(self, smallest: bool) -> Iterator[Candidate]:
        setting = self.found.setting
        invariant = all(x.symmetric for x in (setting.loss, setting.target, setting.decoder))
        group = candidates.symmetries(setting.space) if invariant else []
        stream = self.corpora.in_order(group, smallest)
        if learns_if_independent(setting):
            stream = _suspects_first(stream, setting)
        for corpus in stream:
            self.found.exhausted = sum(corpus[1]) - 1
            yield corpus


def _suspects_first(stream: Iterator[Candidate], setting: Setting) -> Iterator[Candidate]:
    """Within each total. The NLL is slow to judge, and mostly fails where `separable` does."""
    screen = Judge(Setting(setting.space, Separable(), setting.target, setting.decoder))
    for _, level in groupby(stream, key=lambda corpus: sum(corpus[1])):
        while batch := list(islice(level, 256)):
            yield from sorted(batch, key=lambda corpus: screen.verdict(corpus) != "inconsistent")

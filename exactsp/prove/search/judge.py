"""Verdicts on many distributions, without certificates."""

from collections.abc import Sequence
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING

from exactsp import families
from exactsp.kernel.base import InputError, Meter, TooLarge
from exactsp.kernel.claim import Claim, Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.outcome import verdict_of
from exactsp.kernel.verify import conclude
from exactsp.progress import report
from exactsp.prove import Unbounded, Undecided, instance
from exactsp.prove.search.candidates import Candidate
from exactsp.prove.work import Work

if TYPE_CHECKING:
    from exactsp.prove.boxes.evidence import Prover

OVERHEAD = 5_000  # units of work on a candidate, besides what its solvers count
SEEMS_TIE = "seems a tie"  # which is no verdict
BOXES_WORK = 8_000_000  # the most for one candidate


def in_integers(setting: Setting) -> bool:
    """Whether `Judge` has a closed form for the setting, and so is fast."""
    loss, target, decoder = setting.loss, setting.target, setting.decoder
    closed = decoder.by_marginal_sum or (decoder.by_score and loss.ranks_by_product)
    return closed and (target.exact_match or target.counts_slots)


def learns_if_independent(setting: Setting) -> bool:
    """Whether it is consistent wherever the structures of observed parts are independent."""
    loss = setting.loss
    plain = setting.target.exact_match and setting.decoder.by_score
    return plain and loss.splits and loss.learns_independent


def _best(scores: dict[int, int]) -> set[int]:
    top = max(scores.values())
    return {i for i, score in scores.items() if score == top}


class Judge:
    """It uses integers alone where a closed form allows, and otherwise adds its work to `work`.

    Unless it is `thorough`, it spends boxes only on what seems to fail.
    """

    def __init__(self, setting: Setting, work: Work | None = None) -> None:
        self.setting, self.structures = setting, families.structures(setting.space)
        self.work, self.thorough = work or Work(), False
        self.holders: dict[tuple[int, int], int] = {}  # bit i: structure i has the part
        for i, y in enumerate(self.structures):
            for part in enumerate(y):
                self.holders[part] = self.holders.get(part, 0) | 1 << i

    def distribution(self, corpus: Candidate) -> Distribution:
        return Distribution({self.structures[i]: n for i, n in zip(*corpus, strict=True)})

    def verdict(self, corpus: Candidate) -> str:
        chosen, counts = corpus
        marginals: list[dict[int, int]] = []
        mask = -1  # bit i: structure i is made of observed parts
        for slot, column in enumerate(zip(*(self.structures[i] for i in chosen), strict=True)):
            seen: dict[int, int] = {}
            for value, count in zip(column, counts, strict=True):
                seen[value] = seen.get(value, 0) + count
            marginals.append(seen)
            mask &= sum([self.holders[slot, value] for value in seen])
        if in_integers(self.setting):
            return self._closed_form(marginals, mask, set(chosen[: counts.count(counts[0])]))
        if learns_if_independent(self.setting) and self._independent(mask):
            return "consistent"  # the marginals fix the distribution
        report("judging a candidate")
        self.work.spent += OVERHEAD
        p = self.distribution(corpus)
        with self.work.totalling():
            if instance.needs_boxes(self.setting, p):
                return self._by_boxes(p)
            return _by_the_rules(self.setting, p)

    @cached_property
    def _prover(self) -> "Prover | None":
        from exactsp.prove.boxes.evidence import Prover

        try:
            prover = Prover(self.setting)
        except Undecided:
            return None
        prover.require_bounded()
        return prover

    def _by_boxes(self, p: Distribution) -> str:
        """Floats choose what is tried, and give no verdict."""
        wanted = ("inconsistent", "consistent") if self.thorough else ("inconsistent",)
        prover, work = self._prover, Work(BOXES_WORK)
        try:
            guess = prover and prover.guess(p, work)
            if guess == "tie":
                return SEEMS_TIE
            if prover and guess in wanted:
                evidence = prover.evidence(p, work, verdict_only=True)
                return conclude(Claim("instance", self.setting, (p,)), evidence, Meter()).verdict
        except Unbounded:
            raise
        except (Undecided, InputError):
            pass
        return "undecided"

    def _closed_form(self, marginals: Sequence[dict[int, int]], mask: int, bayes: set[int]) -> str:
        target, decoder, possible = self.setting.target, self.setting.decoder, {}
        while mask:
            i = mask.bit_length() - 1
            possible[i] = prod(map(dict.__getitem__, marginals, self.structures[i]))
            mask ^= 1 << i
        predicted = _best(possible)
        if target.counts_slots or decoder.by_marginal_sum:
            zeros = [0] * len(marginals)
            sums = [sum(map(dict.get, marginals, y, zeros)) for y in self.structures]
            central = _best(dict(enumerate(sums)))
            predicted = central if decoder.by_marginal_sum else predicted
            bayes = central if target.counts_slots else bayes
        return verdict_of(not predicted.isdisjoint(bayes), not predicted <= bayes)

    def _independent(self, mask: int) -> bool:
        """A sufficient test: structures can be removed one by one, each by a part of its own."""
        while mask:
            shared = (held & mask for held in self.holders.values())
            alone = {bits for bits in shared if bits.bit_count() == 1}
            if not alone:
                return False
            mask -= sum(alone)
        return True


def _by_the_rules(setting: Setting, p: Distribution) -> str:
    try:
        return instance.verdict(setting, p)
    except (Undecided, TooLarge):
        return "undecided"


def simplex(setting: Setting) -> tuple[int, dict[tuple[int, int, int], str]]:
    """The kernel's verdict on a grid over the distributions on three structures."""
    steps = 48 if setting.loss.ranks_by_product or setting.decoder.decode else 24
    verdicts = {}
    for a in range(steps + 1):
        for b in range(steps + 1 - a):
            point = (a, b, steps - a - b)
            p = Distribution(dict(zip(setting.space.structures, point, strict=True)))
            given = setting.given.holds(p, Meter())
            verdicts[point] = _by_the_rules(setting, p) if given else "not given"
    return steps, verdicts

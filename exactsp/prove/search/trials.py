"""The search for a counterexample. What it finds goes through the kernel afterwards."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice, product, takewhile
from math import inf, prod

from exactsp import families
from exactsp.kernel.base import Meter, TooLarge
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.losses.smooth import Separable
from exactsp.kernel.outcome import verdict_of
from exactsp.progress import report
from exactsp.prove import Undecided, instance
from exactsp.prove.search import candidates
from exactsp.prove.search.candidates import Corpus
from exactsp.prove.work import Work

Progress = Callable[[str, int], None]  # what is being tried, and the candidates so far
MAX_SHRINKING = 150  # trials
OVERHEAD = 5_000  # units of work on a candidate, besides what its solvers count


@dataclass
class Findings:
    """What one search on one space has seen. It stays valid if the search is interrupted."""

    setting: Setting
    candidates: int = 0
    exhausted: int = 0  # every corpus up to this total was tried
    undecided: list[int] = field(default_factory=list)  # the totals of those without a verdict
    failure: Distribution | None = None
    tie: Distribution | None = None
    ran_out: bool = False  # of corpora that meet what is given, before the budget did
    work: Work = field(default_factory=Work)  # on judging its candidates
    allowance: float = inf  # of that work

    @property
    def tired(self) -> bool:
        return self.work.spent >= self.allowance

    @property
    def minimal(self) -> bool:
        total = self.failure.total if self.failure else 0
        return self.exhausted == total - 1 and all(other >= total for other in self.undecided)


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
    """Verdicts on corpora, in integers alone where a closed form allows."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self.structures = setting, families.structures(setting.space)
        self.holders: dict[tuple[int, int], int] = {}  # bit i: structure i has the part
        for i, y in enumerate(self.structures):
            for part in enumerate(y):
                self.holders[part] = self.holders.get(part, 0) | 1 << i

    def distribution(self, corpus: Corpus) -> Distribution:
        return Distribution({self.structures[i]: n for i, n in zip(*corpus, strict=True)})

    def verdict(self, corpus: Corpus) -> str:
        setting, (chosen, counts) = self.setting, corpus
        marginals: list[dict[int, int]] = []
        mask = -1  # bit i: structure i is made of observed parts
        for slot, column in enumerate(zip(*(self.structures[i] for i in chosen), strict=True)):
            seen: dict[int, int] = {}
            for value, count in zip(column, counts, strict=True):
                seen[value] = seen.get(value, 0) + count
            marginals.append(seen)
            mask &= sum([self.holders[slot, value] for value in seen])
        if in_integers(setting):
            possible = {}
            while mask:
                i = mask.bit_length() - 1
                possible[i] = prod(map(dict.__getitem__, marginals, self.structures[i]))
                mask ^= 1 << i
            predicted, bayes = _best(possible), set(chosen[: counts.count(counts[0])])
            if setting.target.counts_slots or setting.decoder.by_marginal_sum:
                zeros = [0] * len(marginals)
                sums = [sum(map(dict.get, marginals, y, zeros)) for y in self.structures]
                central = _best(dict(enumerate(sums)))
                predicted = central if setting.decoder.by_marginal_sum else predicted
                bayes = central if setting.target.counts_slots else bayes
            return verdict_of(not predicted.isdisjoint(bayes), not predicted <= bayes)
        if learns_if_independent(setting) and self._independent(mask):
            return "consistent"  # the marginals fix the distribution
        try:
            report("judging a candidate")
            Work().charge(OVERHEAD)
            return instance.verdict(setting, self.distribution(corpus))
        except (Undecided, TooLarge):
            return "undecided"

    def _independent(self, mask: int) -> bool:
        """A sufficient test: structures can be removed one by one, each by a part of its own."""
        while mask:
            shared = (held & mask for held in self.holders.values())
            alone = {bits for bits in shared if bits.bit_count() == 1}
            if not alone:
                return False
            mask -= sum(alone)
        return True


def _suspects_first(stream: Iterator[Corpus], setting: Setting) -> Iterator[Corpus]:
    """Within each total. The NLL is slow to judge, and mostly fails where `separable` does."""
    screen = Judge(Setting(setting.space, Separable(), setting.target, setting.decoder))
    for _, level in groupby(stream, key=lambda corpus: sum(corpus[1])):
        while batch := list(islice(level, 256)):
            yield from sorted(batch, key=lambda corpus: screen.verdict(corpus) != "inconsistent")


def _random_corpora(size: int, unique_mode: bool) -> Iterator[Corpus]:
    """Larger counts than exhaustion reaches. Seeded, so every run tries the same."""
    generator = random.Random(0)
    while True:
        chosen = generator.sample(range(size), generator.randint(3, min(size, 7)))
        counts = sorted((generator.randint(1, 9) for _ in chosen), reverse=True)
        counts[0] += unique_mode and counts[0] == counts[1]
        yield tuple(chosen), tuple(counts)


def _shrunk(corpus: Corpus, unique_mode: bool) -> Iterator[Corpus]:
    """Smaller corpora near a failing one: halved, or with one or two counts lowered."""
    chosen, counts = corpus
    places = range(len(counts))
    lowered = [[x - (k in pair) for k, x in enumerate(counts)] for pair in product(places, places)]
    for new in (
        [x // 2 for x in counts],
        [x - 1 for x in counts],
        *dict.fromkeys(map(tuple, lowered)),
    ):
        pairs = sorted(((x, i) for x, i in zip(new, chosen, strict=True) if x), reverse=True)
        if len(pairs) > 1 and not (unique_mode and pairs[0][0] == pairs[1][0]):
            yield tuple(i for _, i in pairs), tuple(x for x, _ in pairs)


def shrink(setting: Setting, failure: Distribution, unique_mode: bool) -> Distribution:
    """A failing corpus near this one, with smaller counts if a few trials find one."""
    judge, trials = Judge(setting), iter(range(MAX_SHRINKING))
    chosen = sorted(failure.counts, key=lambda y: -failure.counts[y])
    corpus = tuple(map(judge.structures.index, chosen)), tuple(failure.counts[y] for y in chosen)

    def fails(smaller: Corpus) -> bool:
        affordable = next(trials, None) is not None
        given = affordable and setting.given.holds(judge.distribution(smaller), Meter())
        return given and judge.verdict(smaller) == "inconsistent"

    while smaller := next(filter(fails, _shrunk(corpus, unique_mode)), None):
        corpus = smaller
    return judge.distribution(corpus)


def search(
    found: Findings,
    budget: int,
    unique_mode: bool,
    smallest: bool,
    progress: Progress,
    between: Callable[[], None],
) -> None:
    """Try up to `budget` corpora within the allowance, and stop at the first that fails strictly.

    `between` is called before each, and may raise to end the search.
    """
    setting, judge = found.setting, Judge(found.setting)
    size, quick = len(judge.structures), in_integers(setting)
    invariant = setting.loss.symmetric and setting.target.symmetric and setting.decoder.symmetric
    group = candidates.symmetries(setting.space) if invariant else []

    def fails(corpus: Corpus) -> bool:
        between()
        total = sum(corpus[1])
        if found.candidates % 32 == 0:
            progress(f"size {setting.space.size}, corpora of {total}", found.candidates)
        if quick:  # there is nothing to count, and counting would take as long as judging
            verdict = judge.verdict(corpus)
        else:
            with found.work.totalling():
                verdict = judge.verdict(corpus)
        found.candidates += 1
        if verdict == "inconsistent":
            found.failure = judge.distribution(corpus)
        elif verdict == "tie" and found.tie is None:
            found.tie = judge.distribution(corpus)
        elif verdict == "undecided":
            found.undecided.append(total)
        return verdict == "inconsistent"

    def first_failure(stream: Iterable[Corpus], limit: int) -> Corpus | None:
        for corpus in islice(stream, 0 if found.tired else min(limit, budget - found.candidates)):
            if fails(corpus):
                return corpus
            if found.tired:
                break
        return None

    def rising(stream: Iterator[Corpus]) -> Iterator[Corpus]:
        for corpus in (
            _suspects_first(stream, setting) if learns_if_independent(setting) else stream
        ):
            found.exhausted = sum(corpus[1]) - 1
            yield corpus

    def search_given() -> None:
        from exactsp.prove.search.within import within

        region = within(setting.given, unique_mode)
        in_order, at_random = rising(region.in_order(group, smallest)), region.at_random()
        if first_failure(in_order, min(250, budget // 4)):
            return
        # Small corpora may be rare or all alike here, so even `smallest` wants an answer in hand.
        failure = first_failure(at_random, budget // (10 if smallest else 2))
        if not failure:
            if first_failure(in_order, budget):
                return
            failure = first_failure(at_random, budget)
        while failure:
            failure = first_failure(region.smaller(failure, _shrunk(failure, unique_mode)), budget)
        if smallest and found.failure:
            total = found.failure.total
            first_failure(takewhile(lambda corpus: sum(corpus[1]) < total, in_order), budget)
        found.ran_out = not found.failure and found.candidates < budget and not found.tired

    if setting.given.source is not None:
        search_given()
        return
    in_order = rising(candidates.by_total(size, group, unique_mode))
    if not smallest and size > 4:
        if first_failure(in_order, max(250, budget // 10)):
            return
        failure = first_failure(_random_corpora(size, unique_mode), budget // 2)
        while failure:
            failure = first_failure(_shrunk(failure, unique_mode), budget)
    if found.failure is None:
        first_failure(in_order, budget)

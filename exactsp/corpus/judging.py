"""One sentence: which annotations are well formed, and the kernel's verdict in each setting."""

import json
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from math import lcm
from typing import NamedTuple

from exactsp import families
from exactsp.api.setting import make_setting
from exactsp.api.steady import screened
from exactsp.corpus.pooling import Job
from exactsp.corpus.question import Question, Row, metrics
from exactsp.corpus.results import Sentence
from exactsp.families import family
from exactsp.kernel.base import InputError, Meter, TooLarge, at_most
from exactsp.kernel.base.limits import MAX_SIZE
from exactsp.kernel.claim import Claim, Setting
from exactsp.kernel.decoders import DECODERS
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.losses import Loss
from exactsp.kernel.outcome import Outcome
from exactsp.kernel.product import LISTED
from exactsp.kernel.rules.every import under_majority
from exactsp.kernel.spaces import Space, Structure, read_space
from exactsp.kernel.targets import TARGETS
from exactsp.kernel.verify import Theorem, conclude
from exactsp.model.rounding import varies
from exactsp.notation import certificate, write_distribution
from exactsp.prove import Undecided, instance
from exactsp.prove.long import evidence as long

MAX_ENUMERATED = 700  # structures, for a loss that needs all of Y in every sentence


class Answer(NamedTuple):
    """What the comparison needs of one sentence in one setting."""

    verdict: str
    regret: Fraction | None = None
    ill_formed: bool = False  # some tie-break gives an output that is not a structure


UNDECIDED = Answer("undecided")


class Judged(NamedTuple):
    sentence: Sentence | None  # None if no annotation is well formed
    faults: dict[str, str]  # why each of the others is not
    answers: list[list[Answer]]  # for each row of the comparison, and each target


class Proved(NamedTuple):
    space: Space
    outcome: Outcome
    certificate: str | None

    @property
    def verdict(self) -> str:
        return self.outcome.verdict


def judge(question: Question, labels: Sequence[str], job: Job) -> Judged:
    """`labels` are those of the whole corpus."""
    targets = metrics(question.space)
    try:
        space = _own_space(question.space, job, bool(labels))
    except InputError as error:
        sentence = Sentence(
            job.words, job.counts, "undecided", reason=str(error), weights=job.weights
        )
        return Judged(sentence, {}, [[UNDECIDED for _ in targets] for _ in question.rows])
    structures, faults = _parse(space, job.counts)
    if not structures:
        return Judged(None, faults, [])
    masses = job.weights or job.counts
    ranked = sorted(structures, key=lambda y: -masses[y])
    counts = {y: job.counts[y] for y in ranked}
    weights = {y: job.weights[y] for y in ranked} if job.weights else None
    prover = _Prover(space, labels, structures, _integers(weights) if weights else counts)
    try:
        proved = prover.prove(question.row, question.target, certify=True)
    except (Undecided, InputError) as error:
        sentence = Sentence(job.words, counts, "undecided", reason=str(error), weights=weights)
        asked = UNDECIDED
    else:
        sentence = _sentence(job.words, counts, weights, proved)
        asked = _answer(proved.outcome)

    def answer(row: Row, target: str) -> Answer:
        if (row, target) == (question.row, question.target):
            return asked
        try:
            return _answer(prover.prove(row, target, certify=False).outcome)
        except (Undecided, InputError):
            return UNDECIDED

    return Judged(sentence, faults, [[answer(row, x) for x in targets] for row in question.rows])


def _own_space(name: str, job: Job, labelled: bool) -> Space:
    """With the labels that occur in this sentence, and no others."""
    if len(job.words) > MAX_SIZE:
        raise TooLarge(f"the sentence has more than {MAX_SIZE:,} words")
    labels = family(name).labels_in(set(" ".join(job.counts).split(" "))) if labelled else ()
    return _space(name, len(job.words), *labels)


@lru_cache(maxsize=1024)
def _space(name: str, size: int, *labels: str) -> Space:
    return read_space({"space": name, "size": size, "labels": list(labels)})


_built_in_setting = lru_cache(maxsize=1024)(make_setting)


def _parse(space: Space, spellings: Iterable[str]) -> tuple[dict[str, Structure], dict[str, str]]:
    """The structures that are well formed, and the fault of each other."""
    structures, faults = {}, {}
    for spelled in spellings:
        try:
            y = space.read(spelled)
            if reason := space.fault(y):
                raise InputError(reason)
            structures[spelled] = y
        except InputError as error:
            faults[spelled] = str(error)
    return structures, faults


def _integers(weights: Mapping[str, Fraction]) -> dict[str, int]:
    scale = lcm(*(weight.denominator for weight in weights.values()))
    return {y: int(weight * scale) for y, weight in weights.items()}


def _answer(outcome: Outcome) -> Answer:
    return Answer(outcome.verdict, outcome.regret, outcome.prediction.ill_formed)


def _sentence(
    words: tuple[str, ...],
    counts: dict[str, int],
    weights: dict[str, Fraction] | None,
    proved: Proved,
) -> Sentence:
    spell, outcome = proved.space.spell, proved.outcome
    bayes = [spell(y) for y in outcome.bayes.members]
    listing = outcome.predicted
    predicted = None if listing is None else [spell(y) for y in listing.members[:LISTED]]
    return Sentence(
        words,
        counts,
        outcome.verdict,
        bayes,
        predicted,
        outcome.regret,
        weights=weights,
        _certificate=None if outcome.verdict == "consistent" else proved.certificate,
    )


class _Prover:
    """Proves verdicts on one sentence. What one setting finds, the others use again."""

    def __init__(
        self,
        space: Space,
        labels: Sequence[str],
        structures: Mapping[str, Structure],
        counts: Mapping[str, int],
    ) -> None:
        self.space, self.labels, self.counts = space, labels, counts
        p = Distribution({structures[y]: count for y, count in counts.items()})
        self.finders = {space: long.Finder(p)}
        self.own_loss: Loss | None = None

    def prove(self, row: Row, target: str, certify: bool) -> Proved:
        """With `certify`, a verdict other than `consistent` comes with its certificate."""
        if isinstance(row.loss, str):
            return self._prove(row, target, certify)

        def agrees(proved: Proved) -> bool:
            first, again = proved.outcome, self._prove(row, target, certify=False).outcome
            return (first.verdict, first.regret) == (again.verdict, again.regret)

        return screened(lambda: self._prove(row, target, certify), agrees)

    def _prove(self, row: Row, target: str, certify: bool) -> Proved:
        setting = self._setting(row, target)
        finder = self.finders[setting.space]
        p = finder.p
        if outcome := under_majority(setting, p, Meter()):  # most sentences have one
            return Proved(setting.space, outcome, None)
        if not long.applies(setting):
            size = families.count(setting.space)
            at_most(size, MAX_ENUMERATED, "structures for an audit of this loss")
            return _proved(instance.prove(setting, p, whole=0))
        evidence = finder.evidence(setting)
        verdict, outcome = conclude(Claim("instance", setting, (p,)), evidence, Meter())
        assert outcome is not None  # every claim on one distribution has one
        if not certify or verdict == "consistent":
            return Proved(setting.space, outcome, None)
        # The kernel checks it again, as a certificate, whenever it is read or saved.
        written = certificate(setting, write_distribution(setting.space, p), evidence)
        written["claim"]["verdict"] = verdict
        return Proved(setting.space, outcome, json.dumps(written))

    def _setting(self, row: Row, target: str) -> Setting:
        if isinstance(row.loss, str):
            setting = _built_in_setting(self.space, row.loss, target, row.decoder)
            if _ignores_unseen_labels(setting):
                return setting
            return make_setting(self._whole_space, row.loss, target, row.decoder)
        space = self._whole_space
        golds = self.finders[space].p.counts
        loss = self.own_loss or make_setting(space, row.loss, target, row.decoder, golds=golds).loss
        self.own_loss = None if varies() else loss
        return Setting(space, loss, TARGETS[target](space), DECODERS[row.decoder])

    @cached_property
    def _whole_space(self) -> Space:
        """With the labels of the whole corpus, under which the structures have other numbers."""
        labels = sorted({*self.labels, *self.space.labels})
        space = _space(self.space.name, self.space.size, *labels)
        if space not in self.finders:
            p = Distribution({space.parse(y): count for y, count in self.counts.items()})
            self.finders[space] = long.Finder(p)
        return space


def _ignores_unseen_labels(setting: Setting) -> bool:
    """Whether a label that no annotation uses can change neither the verdict nor the regret.

    docs/rules/unseen-labels.md argues it for just these facts.
    """
    loss, target, decoder = setting.loss, setting.target, setting.decoder
    by_score = decoder.by_score and loss.splits
    by_marginals = (decoder.by_marginal_sum or decoder.by_slot) and loss.fits_marginals
    known_target = target.exact_match or target.counts_slots or target.counts_items
    return (by_score or by_marginals) and known_target


def _proved(theorem: Theorem) -> Proved:
    assert theorem.outcome is not None  # every claim on one distribution has one
    return Proved(theorem.claim.setting.space, theorem.outcome, theorem.text)

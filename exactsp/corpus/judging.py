"""One sentence: which annotations are well formed, and the kernel's verdict in each setting."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache
from math import lcm
from typing import NamedTuple

from exactsp import families
from exactsp.api.setting import AnyLoss, fixed_setting
from exactsp.corpus.question import Question
from exactsp.corpus.results import Answer, Sentence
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
from exactsp.kernel.spaces import Space, Structure
from exactsp.kernel.targets import TARGETS
from exactsp.kernel.verify import conclude
from exactsp.model.rounding import varies
from exactsp.notation import certificate, write_distribution
from exactsp.prove import Undecided, instance
from exactsp.prove.long import evidence as long
from exactsp.prove.screen import screened
from exactsp.read.corpus.annotations import space_of

MAX_ENUMERATED = 700  # structures, for a loss that needs all of Y in every sentence
UNDECIDED = Answer("undecided")


class Judgement(NamedTuple):
    sentence: Sentence | None  # None if no annotation is well formed
    faults: dict[str, str]  # why each of the others is not
    answers: list[Answer]  # for each cell of the comparison


class _Found(NamedTuple):
    space: Space
    outcome: Outcome
    certificate: str | None = None

    @property
    def verdict(self) -> str:
        return self.outcome.verdict


def judge(
    question: Question, rivals: Sequence[Question], labels: Sequence[str], pooled: Sentence
) -> Judgement:
    """`labels` are those of the whole corpus. `pooled` may still hold ill-formed structures."""
    try:
        space = _own_space(question.space, pooled, bool(labels))
    except InputError as error:
        return Judgement(replace(pooled, reason=str(error)), {}, [UNDECIDED] * len(rivals))
    structures, faults = _parse(space, pooled.counts)
    if not structures:
        return Judgement(None, faults, [])
    masses = pooled.weights or pooled.counts
    ranked = sorted(structures, key=lambda y: -masses[y])
    counts = {y: pooled.counts[y] for y in ranked}
    weights = pooled.weights and {y: pooled.weights[y] for y in ranked}
    prover = _Prover(space, labels, structures, _integers(weights) if weights else counts)
    sentence = Sentence(pooled.words, counts, weights=weights)
    try:
        found = prover.prove(question, certify=True)
    except (Undecided, InputError) as error:
        asked, sentence = UNDECIDED, replace(sentence, reason=str(error))
    else:
        asked, sentence = _answer(found.outcome), _decided(sentence, found)
    answers = [asked if rival == question else prover.answer(rival) for rival in rivals]
    return Judgement(sentence, faults, answers)


def _own_space(name: str, pooled: Sentence, labelled: bool) -> Space:
    """With the labels that occur in this sentence, and no others."""
    if len(pooled.words) > MAX_SIZE:
        raise TooLarge(f"the sentence has more than {MAX_SIZE:,} words")
    labels = family(name).labels_in(set(" ".join(pooled.counts).split(" "))) if labelled else ()
    return space_of(name, len(pooled.words), *labels)


_built_in_setting = lru_cache(maxsize=1024)(fixed_setting)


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


def _decided(sentence: Sentence, found: _Found) -> Sentence:
    spell, outcome, listing = found.space.spell, found.outcome, found.outcome.predicted
    return replace(
        sentence,
        verdict=outcome.verdict,
        bayes=[spell(y) for y in outcome.bayes.members],
        predicted=None if listing is None else [spell(y) for y in listing.members[:LISTED]],
        regret=outcome.regret,
        _certificate=None if outcome.verdict == "consistent" else found.certificate,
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
        self.own_loss: Loss | None = None  # if it serves every target and every trial
        self.reads_costs = False

    def answer(self, question: Question) -> Answer:
        try:
            return _answer(self.prove(question, certify=False).outcome)
        except (Undecided, InputError):
            return UNDECIDED

    def prove(self, question: Question, certify: bool) -> _Found:
        """With `certify`, a verdict other than `consistent` comes with its certificate."""
        if isinstance(question.loss, str):
            return self._prove(question, certify)

        def agrees(found: _Found) -> bool:
            first, again = found.outcome, self._prove(question, certify=False).outcome
            return (first.verdict, first.regret) == (again.verdict, again.regret)

        return screened(lambda: self._prove(question, certify), agrees)

    def _prove(self, question: Question, certify: bool) -> _Found:
        setting = self._setting(question.loss, question.target, question.decoder)
        finder = self.finders[setting.space]
        p = finder.p
        if outcome := under_majority(setting, p, Meter()):  # most sentences have one
            return _Found(setting.space, outcome)
        if not long.applies(setting):
            size = families.count(setting.space)
            at_most(size, MAX_ENUMERATED, "structures for an audit of this loss")
            theorem = instance.prove(setting, p, whole=0)
            assert theorem.outcome is not None  # every claim on one distribution has one
            return _Found(theorem.claim.setting.space, theorem.outcome, theorem.text)
        evidence = finder.evidence(setting)
        verdict, outcome, _ = conclude(Claim("instance", setting, (p,)), evidence, Meter())
        assert outcome is not None
        if not certify or verdict == "consistent":
            return _Found(setting.space, outcome)
        # The kernel checks it again, as a certificate, whenever it is read or saved.
        written = certificate(setting, write_distribution(setting.space, p), evidence)
        written["claim"]["verdict"] = verdict
        return _Found(setting.space, outcome, json.dumps(written))

    def _setting(self, loss: AnyLoss, target: str, decoder: str) -> Setting:
        if isinstance(loss, str):
            setting = _built_in_setting(self.space, loss, target, decoder)
            if _ignores_unseen_labels(setting):
                return setting
            return fixed_setting(self._whole_space, loss, target, decoder)
        space = self._whole_space
        golds = self.finders[space].p.counts
        if (own := self.own_loss) is None:
            own = fixed_setting(space, loss, target, decoder, None, golds, self._on_cost).loss
        self.own_loss = None if varies() or self.reads_costs else own
        return Setting(space, own, TARGETS[target](space), DECODERS[decoder])

    def _on_cost(self) -> None:
        self.reads_costs = True

    @cached_property
    def _whole_space(self) -> Space:
        """With the labels of the whole corpus, under which the structures have other numbers."""
        labels = sorted({*self.labels, *self.space.labels})
        space = space_of(self.space.name, self.space.size, *labels)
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

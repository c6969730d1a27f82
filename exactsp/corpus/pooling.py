"""Pool the annotations of each sentence, over all sources."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from exactsp.corpus.results import IllFormed
from exactsp.corpus.sources import check, read_as, summarise
from exactsp.corpus.weighing import Weigher
from exactsp.families import family
from exactsp.kernel.base import InputError, quote, require
from exactsp.read.corpus.annotations import SEPARATOR, Annotation, Options, Source

Place = tuple[str, int]  # a source's name, and a line


class Job(NamedTuple):
    """A sentence to judge. The space has yet to say which of its structures are well formed."""

    words: tuple[str, ...]
    counts: dict[str, int]
    weights: dict[str, Fraction] | None  # positive totals, with the keys of `counts`


@dataclass(frozen=True)
class Corpus:
    jobs: list[Job]
    places: list[dict[str, list[Place]]]  # for each job, where each of its structures was read
    names: list[str]  # of the sources, in order
    labels: list[str]  # the entity types or arc labels of the whole corpus
    annotations: int
    repaired: int
    ill_formed: list[IllFormed]  # those that the readers found
    warnings: list[str]
    read_as: list[str]


@dataclass(slots=True)
class _Pool:
    """The annotations of one sentence."""

    sentence: str
    first: Place
    places: dict[str, list[Place]] = field(default_factory=dict)
    weights: dict[str, Fraction] = field(default_factory=dict)

    def job(self) -> Job:
        counts = {structure: len(places) for structure, places in self.places.items()}
        return Job(tuple(self.sentence.split(SEPARATOR)), counts, self.weights or None)


def pool(sources: Iterable[Source], options: Options) -> Corpus:
    """While files are still being read; and once more if their numbers prove to be weights."""
    weigher = Weigher()
    corpus = _pool(map(weigher.watch, sources), options)
    weighted = weigher.weighted()
    return _pool(weighted, options) if weighted else corpus


def _pool(sources: Iterable[Source], options: Options) -> Corpus:
    pools: dict[str, _Pool] = {}
    summaries, ill_formed = [], []
    annotations = 0
    for source in sources:
        annotations += len(source.annotations)
        keys = set()
        for annotation in source.annotations:
            sentence, structure, line, fault, key, weight, _ = annotation
            key = sys.intern(key or sentence)  # one copy, however many files hold it
            keys.add(key)
            if fault:
                ill_formed.append(IllFormed(source.name, line, fault))
                continue
            if weight is not None and not weight:
                message = f"annotations of weight 0 are left out, the first at line {line}"
                source.warnings.setdefault("zero", message)
                continue
            own = pools.get(key)
            if own is None:
                own = pools[key] = _Pool(sentence, (source.name, line))
            elif own.sentence != sentence:
                _compare_words(own, annotation, source, options)
            own.places.setdefault(structure, []).append((source.name, line))
            if weight:
                own.weights[structure] = own.weights.get(structure, 0) + weight
        summaries.append(summarise(source, keys, options))
    require(annotations, "there are no annotations to audit")
    warnings = check(summaries, options)
    require(pools, "every well-formed annotation has the weight 0")
    return Corpus(
        jobs=[own.job() for own in pools.values()],
        places=[own.places for own in pools.values()],
        names=[summary.source.name for summary in summaries],
        labels=_labels(pools.values(), options),
        annotations=annotations,
        repaired=sum(summary.source.repaired for summary in summaries),
        ill_formed=ill_formed,
        warnings=warnings,
        read_as=read_as([summary.source for summary in summaries]),
    )


def _compare_words(own: _Pool, annotation: Annotation, source: Source, options: Options) -> None:
    """Sentences that are aligned by position or id may differ in their words, but not in length."""
    other = f"the sentence of the same {options.align} in {own.first[0]}, line {own.first[1]}"
    length, expected = (x.sentence.count(SEPARATOR) + 1 for x in (annotation, own))
    if length != expected:
        raise InputError(
            f"{source.name}: line {annotation.line}: the sentence has {length} words, but {other}, "
            f"has {expected}; --align {options.align} needs the same tokens in both"
        )
    message = f"the words at line {annotation.line} differ from {other}; are they one sentence?"
    source.warnings.setdefault("words", message)


def _labels(pools: Iterable[_Pool], options: Options) -> list[str]:
    labels_in = family(options.space).labels_in
    firsts = {y: places[0] for own in pools for y, places in own.places.items()}
    labelled = (y for y in firsts if not y.replace(" ", "").isdecimal())  # as heads alone are not
    seen = labels_in(set(" ".join(labelled).split(" ")))
    if options.labels is None:
        return seen
    if outside := set(seen) - set(options.labels):
        for structure, (name, line) in firsts.items():
            for label in outside.intersection(labels_in(structure.split(" "))):
                raise InputError(
                    f"{name}: line {line}: the label {quote(label)} is not in --labels"
                )
    return list(options.labels)

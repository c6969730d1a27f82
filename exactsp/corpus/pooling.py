"""Pool the annotations of each sentence, over all sources."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction

from exactsp.corpus.results import IllFormed, Sentence
from exactsp.corpus.sources import Pooled, check
from exactsp.corpus.weighing import weigh
from exactsp.families import family
from exactsp.kernel.base import InputError, quote, require
from exactsp.read.corpus.annotations import SEPARATOR, Annotation, Options, Source

Location = tuple[str, int]  # a source's name, and a line


@dataclass(slots=True)
class _Pool:
    """The annotations of one sentence."""

    sentence: str
    first: Location
    places: dict[str, list[Location]] = field(default_factory=dict)  # where each structure was read
    weights: dict[str, Fraction] = field(default_factory=dict)

    def unjudged(self) -> Sentence:
        counts = {structure: len(places) for structure, places in self.places.items()}
        return Sentence(tuple(self.sentence.split(SEPARATOR)), counts, weights=self.weights or None)


class Corpus:
    def __init__(self, sources: Iterable[Source], options: Options) -> None:
        self.pools: dict[str, _Pool] = {}
        self.ill_formed: list[IllFormed] = []  # those that the readers found
        pooled = [self._add(source, options) for source in sources]
        self.sources = [own.source for own in pooled]  # without their annotations
        self.annotations = sum(own.annotations for own in pooled)
        require(self.annotations, "there are no annotations to audit")
        self.warnings = check(pooled, options)
        require(self.pools, "every well-formed annotation has the weight 0")
        self.labels = _labels(self.pools.values(), options)  # entity types, or labels of arcs

    def _add(self, source: Source, options: Options) -> Pooled:
        pools, keys = self.pools, set()
        for annotation in source.annotations:
            sentence, structure, line, fault, key, weight, _ = annotation
            key = sys.intern(key or sentence)  # one copy, however many files hold it
            keys.add(key)
            if fault:
                self.ill_formed.append(IllFormed(source.name, line, fault))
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
        return Pooled(source, keys, options.space)


def pool(sources: Iterable[Source], options: Options) -> Corpus:
    """While files are still being read; and once more if their numbers prove to be weights."""
    kept: list[Source] = []  # from the first that has numbers
    passed = None  # an earlier one, which has none

    def watch(source: Source) -> Source:
        nonlocal passed
        if kept or any(annotation.numbers for annotation in source.annotations):
            kept.append(source)
        elif source.annotations:
            passed = source.name
        return source

    corpus = Corpus(map(watch, sources), options)
    return Corpus(kept, options) if weigh(kept, passed) else corpus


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
            for label in labels_in(structure.split(" ")):
                cause = f"the label {quote(label)} is not in --labels"
                require(label not in outside, f"{name}: line {line}: {cause}")
    return list(options.labels)

"""Pool the annotations of each sentence, over all sources."""

import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from exactsp.corpus.results import IllFormed
from exactsp.families import family
from exactsp.kernel.base import require
from exactsp.read.corpus.annotations import SEPARATOR, Options, Source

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


def _overlap_warnings(sentences: dict[str, set[str]]) -> list[str]:
    """A file that tokenises differently has its annotations pooled with nobody's."""
    holders = Counter(sentence for own in sentences.values() for sentence in own)
    warnings = []
    for name, own in sentences.items():
        shared = sum(holders[sentence] > 1 for sentence in own)
        if len(sentences) > 1 and 2 * shared < len(own):
            warnings.append(
                f"{name}: only {shared:,} of its {len(own):,} sentences occur in another file; "
                "are its tokens or sentence breaks different?"
            )
    return warnings


def pool(sources: Iterable[Source], options: Options) -> Corpus:
    pooled: dict[str, dict[str, list[Place]]] = {}
    held: dict[str, set[str]] = {}
    ill_formed, warnings = [], []
    annotations = repaired = 0
    for source in sources:
        annotations += len(source.annotations)
        repaired += source.repaired
        warnings += source.warnings
        own = held[source.name] = set()
        for sentence, structure, line, fault in source.annotations:
            sentence = sys.intern(sentence)  # one copy, however many files hold it
            own.add(sentence)
            if fault:
                ill_formed.append(IllFormed(source.name, line, fault))
            else:
                places = pooled.setdefault(sentence, {}).setdefault(structure, [])
                places.append((source.name, line))
    require(annotations, "there are no annotations to audit")
    warnings += _overlap_warnings(held)
    jobs = [
        Job(tuple(sentence.split(SEPARATOR)), {y: len(at) for y, at in seen.items()}, None)
        for sentence, seen in pooled.items()
    ]
    values = options.labels or {x for job in jobs for y in job.counts for x in y.split(" ")}
    labels = family(options.space).labels_in(values)
    return Corpus(
        jobs, list(pooled.values()), list(held), labels, annotations, repaired, ill_formed, warnings
    )

"""An audit from end to end: read, pool, judge each sentence, and gather the results."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from exactsp.api.setting import AnyLoss
from exactsp.corpus import reading, report
from exactsp.corpus.comparison import tabulate
from exactsp.corpus.file_loss import make_sendable
from exactsp.corpus.judging import Judgement, judge
from exactsp.corpus.pooling import Corpus, pool
from exactsp.corpus.question import Question, ask, metrics, try_out
from exactsp.corpus.reading import Paths, Reporter
from exactsp.corpus.results import IllFormed, Results, Sentence
from exactsp.corpus.sources import read_as
from exactsp.kernel.base import require
from exactsp.model.names import name_of
from exactsp.read.corpus import memory
from exactsp.read.corpus.annotations import ALIGNMENTS

CHUNK = 64  # sentences in one task, at most
TASKS = 48  # a small corpus is still cut into about this many, as its sentences may be slow


class Audit(Results):
    """The verdict on each sentence of a corpus, in order of first appearance."""

    def export(self, folder: str | PathLike[str]) -> None:
        """Write the report, the CSV files and a certificate for each failure.

        What an earlier audit wrote there is replaced or removed, unless it was changed since:
        then `InputError` is raised, and nothing is written. Other files stay.
        """
        report.output(Path(folder)).save(report.files(self))


def _judge_all(
    task: Callable[[Sentence], Judgement], sentences: list[Sentence], executor: Executor | None
) -> Iterator[Judgement]:
    """One for each sentence, in order. No verdict depends on the words, so many are shared."""
    keys = [
        (len(x.words), tuple(x.counts.items()), x.weights and tuple(x.weights.items()))
        for x in sentences
    ]
    # Blank words cross between processes faster.
    distinct = dict(zip(keys, sentences, strict=True)).values()
    blank = [Sentence(("",) * len(x.words), x.counts, weights=x.weights) for x in distinct]
    chunk = min(CHUNK, 1 + len(blank) // TASKS)
    results = executor.map(task, blank, chunksize=chunk) if executor else map(task, blank)
    known: dict[object, Judgement] = {}
    for key in keys:
        if key not in known:
            known[key] = next(results)
        yield known[key]


def _run(
    question: Question,
    compare: bool,
    corpus: Corpus,
    executor: Executor | None,
    progress: Reporter | None,
) -> Audit:
    if callable(question.loss):
        make_sendable()
        try_out(question, corpus.labels)
    rivals = question.rivals() if compare else []
    ill_formed, warnings, judged = corpus.ill_formed, corpus.warnings, []
    pooled = [own.unjudged() for own in corpus.pools.values()]
    results = _judge_all(partial(judge, question, rivals, corpus.labels), pooled, executor)
    for i, own in enumerate(corpus.pools.values()):
        sentence, faults, answers = next(results)
        if progress:
            progress("sentences proved", i + 1, len(pooled))
        if sentence:
            judged.append((replace(sentence, words=pooled[i].words), answers))
        ill_formed += [IllFormed(*place, faults[y]) for y in faults for place in own.places[y]]
    sentences = [sentence for sentence, _ in judged]
    if all(sentence.single_annotation for sentence in sentences):
        warnings.append(
            "no sentence has two annotations, so none can fail; give a file for each annotator, "
            "or --column 2- if each has a column"
        )
    order = {source.name: i for i, source in enumerate(corpus.sources)}
    ill_formed.sort(key=lambda entry: (order[entry.file], entry.line))
    names = metrics(question.space, labelled=bool(corpus.labels))
    return Audit(
        question.space,
        question.loss_name,
        question.target,
        question.decoder,
        corpus.annotations,
        sum(source.repaired for source in corpus.sources),
        ill_formed,
        sentences,
        warnings,
        names[question.target],
        tabulate(rivals, names, judged) if compare else None,
        read_as(corpus.sources),
    )


def audit(
    annotations: Iterable[Sequence[Any]],
    space: str,
    loss: AnyLoss = "separable",
    *,
    target: str = "zero-one",
    decoder: str = "map",
    compare: bool = False,
    scheme: str | None = None,
    labels: Sequence[str] | None = None,
    repair: bool = False,
    executor: Executor | None = None,
    progress: Reporter | None = None,
) -> Audit:
    """Audit pairs of (words, structure), such as `(["New", "York"], ["B-LOC", "I-LOC"])`.

    A third item is the annotation's weight. The sentences are spread through `executor`, if given.
    """
    question = ask(space, loss, target, decoder)
    options = reading.make_options(question.space, scheme, labels, repair)
    corpus = pool([memory.read(annotations, options)], options)
    return _run(question, compare, corpus, executor, progress)


def audit_files(
    paths: Paths,
    space: str,
    loss: AnyLoss = "separable",
    *,
    target: str = "zero-one",
    decoder: str = "map",
    compare: bool = False,
    labelled: bool = False,
    scheme: str | None = None,
    column: int | str | None = None,
    token_column: int | str | None = None,
    align: str = "words",
    weights: int | str | None = None,
    sentence_column: int | str | None = None,
    ignore: str | Iterable[int | str] = (),
    labels: Sequence[str] | None = None,
    repair: bool = False,
    executor: Executor | None = None,
    progress: Reporter | None = None,
) -> Audit:
    """Audit corpus files or folders. The options are those of `exactsp audit`."""
    question = ask(space, loss, target, decoder)
    is_key = weights is None or type(weights) in (str, int)
    require(is_key, "weights must be a key, such as 'prob', or a column's number")
    options = replace(
        reading.make_options(question.space, scheme, labels, repair),
        labelled=labelled,
        columns=None if column is None else str(column),
        token_column=None if token_column is None else reading.position_of(token_column),
        align=name_of(align, "alignment", ALIGNMENTS),
        weights=reading.key_of(weights),
        sentence_column=reading.key_of(sentence_column),
        ignored=reading.keys_of(ignore),
    )
    corpus = pool(reading.from_files(paths, options, executor, progress), options)
    return _run(question, compare, corpus, executor, progress)

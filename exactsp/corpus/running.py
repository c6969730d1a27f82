"""An audit from end to end: read, pool, judge each sentence, and gather the results."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any

from exactsp.api.setting import AnyLoss
from exactsp.corpus.audit import Audit
from exactsp.corpus.comparison import tabulate
from exactsp.corpus.judging import Judged, judge
from exactsp.corpus.pooling import Corpus, Job, pool
from exactsp.corpus.question import Question, ask, loss_name, metrics, try_out
from exactsp.corpus.reading import Paths, Progress, from_files, from_memory, make_options
from exactsp.corpus.results import IllFormed

CHUNK = 64  # sentences in one task, at most
TASKS = 48  # a small corpus is still cut into about this many, as its sentences may be slow


def _judge_all(question: Question, corpus: Corpus, executor: Executor | None) -> Iterator[Judged]:
    """A result for each job, in order. No verdict depends on the words, so many can be shared."""
    keys = [
        (len(job.words), tuple(job.counts.items()), job.weights and tuple(job.weights.items()))
        for job in corpus.jobs
    ]
    distinct: dict[object, Job] = {}
    for key, job in zip(keys, corpus.jobs, strict=True):
        if key not in distinct:  # blank words cross between processes faster
            distinct[key] = Job(("",) * len(job.words), job.counts, job.weights)
    task = partial(judge, question, corpus.labels)
    if executor:
        chunk = min(CHUNK, 1 + len(distinct) // TASKS)
        results = executor.map(task, distinct.values(), chunksize=chunk)
    else:
        results = map(task, distinct.values())
    known: dict[object, Judged] = {}
    for key, job in zip(keys, corpus.jobs, strict=True):
        if key not in known:
            known[key] = next(results)
        judged = known[key]
        sentence = judged.sentence and replace(judged.sentence, words=job.words)
        yield Judged(sentence, judged.faults, judged.answers)


def _run(
    question: Question, corpus: Corpus, executor: Executor | None, progress: Progress
) -> Audit:
    if callable(question.loss):
        from exactsp.corpus.file_loss import make_sendable

        make_sendable()
        try_out(question, corpus.labels)
    ill_formed, warnings = list(corpus.ill_formed), list(corpus.warnings)
    sentences, answers = [], []
    results = zip(_judge_all(question, corpus, executor), corpus.places, strict=True)
    for done, ((sentence, faults, compared), seen) in enumerate(results, 1):
        progress("sentences proved", done, len(corpus.jobs))
        if sentence:
            sentences.append(sentence)
            answers.append(compared)
        ill_formed += [IllFormed(*place, faults[y]) for y in faults for place in seen[y]]
    if not any(sum(sentence.counts.values()) > 1 for sentence in sentences):
        warnings.append(
            "no sentence has two annotations, so none can fail; give a file for each annotator, "
            "or --column 2- if each has a column"
        )
    order = {name: i for i, name in enumerate(corpus.names)}
    ill_formed.sort(key=lambda entry: (order[entry.file], entry.line))
    names = metrics(question.space, labelled=bool(corpus.labels))
    return Audit(
        question.space,
        loss_name(question.loss),
        question.target,
        question.decoder,
        corpus.annotations,
        corpus.repaired,
        ill_formed,
        sentences,
        warnings,
        names[question.target],
        tabulate(question.rows, names, sentences, answers) if question.compare else None,
        read_as=corpus.read_as,
    )


def _quiet(stage: str, done: int, total: int) -> None:
    pass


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
    progress: Progress | None = None,
) -> Audit:
    """Audit pairs of (words, structure), such as `(["New", "York"], ["B-LOC", "I-LOC"])`.

    A third item is the annotation's weight. The sentences are spread through `executor`, if given.
    """
    question = ask(space, loss, target, decoder, compare)
    options = make_options(question.space, scheme=scheme, labels=labels, repair=repair)
    corpus = pool(from_memory(annotations, options), options)
    return _run(question, corpus, executor, progress or _quiet)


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
    progress: Progress | None = None,
) -> Audit:
    """Audit corpus files or folders. The options are those of `exactsp audit`."""
    question = ask(space, loss, target, decoder, compare)
    options = make_options(
        question.space,
        labelled=labelled,
        scheme=scheme,
        column=column,
        token_column=token_column,
        align=align,
        weights=weights,
        sentence_column=sentence_column,
        ignore=ignore,
        labels=labels,
        repair=repair,
    )
    report = progress or _quiet
    corpus = pool(from_files(paths, options, executor, report), options)
    return _run(question, corpus, executor, report)

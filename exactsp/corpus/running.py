"""Prove for each sentence what the loss would learn."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any, NamedTuple

from exactsp import families
from exactsp.api.floats import diagnosing_floats
from exactsp.api.setting import AnyLoss, make_setting
from exactsp.api.theorem import Theorem
from exactsp.corpus.audit import Audit
from exactsp.corpus.pooling import Corpus, Job, pool
from exactsp.corpus.reading import Paths, Progress, from_files, from_memory, make_options
from exactsp.corpus.results import IllFormed, Sentence
from exactsp.families import family
from exactsp.kernel.base import InputError, TooLarge, at_most, require
from exactsp.kernel.base.limits import MAX_SIZE
from exactsp.kernel.claim import Setting
from exactsp.kernel.decoders import DECODERS
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.losses import LOSSES
from exactsp.kernel.spaces import SPACES, read_space
from exactsp.kernel.targets import F1, TARGETS, CostTable
from exactsp.prove import Undecided, instance
from exactsp.prove.long import evidence as long
from exactsp.read.names import name_of

MAX_ENUMERATED = 700  # structures, for a loss that needs all of Y in every sentence
CHUNK = 32  # sentences in one task


class Question(NamedTuple):
    space: str
    loss: AnyLoss
    target: str
    decoder: str


def _question(space: str, loss: AnyLoss, target: str, decoder: str) -> Question:
    own = callable(target) or ".py" in str(target).lower()
    require(not own, "an audit takes no target of your own; use zero-one or hamming")
    question = Question(
        name_of(space, "space", SPACES),
        loss if callable(loss) else name_of(loss, "loss", LOSSES),
        name_of(target, "target", TARGETS),
        name_of(decoder, "decoder", DECODERS),
    )
    sentences = family(question.space).annotates
    require(sentences, f"an audit reads tags or dependency trees, not {question.space}")
    tabulated = TARGETS[question.target] is CostTable
    require(not tabulated, "an audit has no table of costs; use zero-one or hamming")
    require(question.target != F1.name, "an audit does not take f1; use zero-one or hamming")
    _sample(question)  # a combination without meaning is refused here, not sentence by sentence
    return question


def _sample(question: Question) -> Setting:
    return make_setting(read_space({"space": question.space, "size": 2}), *question[1:])


def enumerates(space: str, loss: AnyLoss, target: str, decoder: str) -> bool:
    """Whether the audit must list every structure of each sentence."""
    return not long.applies(_sample(_question(space, loss, target, decoder)))


def _judge(question: Question, job: Job) -> tuple[Sentence | None, dict[str, str]]:
    """The verdict on a sentence, if any annotation is well formed, and the faults of the rest."""
    words, counts = job.words, job.counts
    faults: dict[str, str] = {}
    try:
        if len(words) > MAX_SIZE:
            raise TooLarge(f"the sentence has more than {MAX_SIZE:,} words")
        labels = family(question.space).labels_in({x for y in counts for x in y.split(" ")})
        space = read_space({"space": question.space, "size": len(words), "labels": labels})
        structures = {}
        for spelled, count in counts.items():
            try:
                y = space.read(spelled)
                if reason := space.fault(y):
                    raise InputError(reason)
                structures[y] = count
            except InputError as error:
                faults[spelled] = str(error)
        counts = {y: counts[y] for y in sorted(counts, key=lambda y: -counts[y]) if y not in faults}
        if not counts:
            return None, faults
        setting = make_setting(space, *question[1:])
        if not long.applies(setting):
            at_most(families.count(space), MAX_ENUMERATED, "structures for an audit of this loss")
        with diagnosing_floats(question.loss, space):
            theorem = Theorem(instance.prove(setting, Distribution(structures), whole=0))
    except (Undecided, InputError) as error:
        return Sentence(words, counts, "undecided", reason=str(error)), faults
    kept = None if theorem.verdict == "consistent" else theorem.kernel.text
    outcome = theorem.bayes, theorem.predicted, theorem.regret
    return Sentence(words, counts, theorem.verdict, *outcome, _certificate=kept), faults


def _run(
    question: Question, corpus: Corpus, executor: Executor | None, progress: Progress
) -> Audit:
    jobs, ill_formed, warnings = corpus.jobs, list(corpus.ill_formed), list(corpus.warnings)
    judge = partial(_judge, question)
    results = executor.map(judge, jobs, chunksize=CHUNK) if executor else map(judge, jobs)
    sentences = []
    for done, ((found, faults), seen) in enumerate(zip(results, corpus.places, strict=True), 1):
        progress("sentences proved", done, len(jobs))
        sentences += [found] if found else []
        ill_formed += [IllFormed(*place, faults[y]) for y in faults for place in seen[y]]
    if not any(sum(sentence.counts.values()) > 1 for sentence in sentences):
        warnings.append(
            "no sentence has two annotations, so none can fail; give a file for each annotator, "
            "or --column 2- if each has a column"
        )
    order = {name: i for i, name in enumerate(corpus.names)}
    ill_formed.sort(key=lambda entry: (order[entry.file], entry.line))
    loss = question.loss
    name = (
        loss if isinstance(loss, str) else getattr(loss, "name", getattr(loss, "__name__", "own"))
    )
    setting = question.space, str(name), question.target, question.decoder
    return Audit(*setting, corpus.annotations, corpus.repaired, ill_formed, sentences, warnings)


def _quiet(stage: str, done: int, total: int) -> None:
    pass


def audit(
    annotations: Iterable[Sequence[Any]],
    space: str,
    loss: AnyLoss = "separable",
    *,
    target: str = "zero-one",
    decoder: str = "map",
    scheme: str | None = None,
    labels: Sequence[str] | None = None,
    repair: bool = False,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Audit pairs of (words, structure), such as `(["New", "York"], ["B-LOC", "I-LOC"])`.

    A third item is the annotation's weight. The sentences are spread through `executor`, if given.
    """
    question = _question(space, loss, target, decoder)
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
    labelled: bool = False,
    scheme: str | None = None,
    column: int | str | None = None,
    token_column: int | str | None = None,
    align: str = "words",
    weights: str | None = None,
    labels: Sequence[str] | None = None,
    repair: bool = False,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Audit corpus files or folders. The options are those of `exactsp audit`."""
    question = _question(space, loss, target, decoder)
    options = make_options(
        question.space,
        labelled=labelled,
        scheme=scheme,
        column=column,
        token_column=token_column,
        align=align,
        weights=weights,
        labels=labels,
        repair=repair,
    )
    report = progress or _quiet
    corpus = pool(from_files(paths, options, executor, report), options)
    return _run(question, corpus, executor, report)

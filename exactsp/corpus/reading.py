"""The sources of an audit, from files or from memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from exactsp.families import family
from exactsp.kernel.base import quote, require
from exactsp.read.corpus import columns, schemes
from exactsp.read.corpus.annotations import Annotation, Options, Source
from exactsp.read.corpus.files import files_in, read_source
from exactsp.read.corpus.jsonl import sentence_of
from exactsp.read.names import name_of
from exactsp.read.structures import spelling

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]
Progress = Callable[[str, int, int], None]  # the stage, how much of it is done, and of how much


def make_options(
    space: str,
    *,
    labelled: bool = False,
    scheme: str | None = None,
    column: int | str | None = None,
    token_column: int | str | None = None,
    align: str = "words",
    weights: str | None = None,
    labels: Sequence[str] | None = None,
    repair: bool = False,
) -> Options:
    if family(space).annotates == "tags":
        require(not labelled, "--labelled is for trees; tags always keep their types")
    else:
        for_tags = scheme or column or labels or repair
        require(not for_tags, "--scheme, --column, --labels and --repair are for tags, not trees")
    names = labels.replace(",", " ").split() if isinstance(labels, str) else labels
    for name in names or ():
        require(schemes.tag_of(name), f"--labels holds {quote(name)}, not a tag such as B-PER or O")
    options = Options(
        space,
        labelled,
        None if scheme is None else name_of(scheme, "scheme", schemes.SCHEMES),
        None if column is None else str(column),
        tuple(names) if names else None,
        repair,
    )
    columns.choose(options.columns, 2)
    return options


def from_memory(annotations: Iterable[Sequence[Any]], options: Options) -> list[Source]:
    read = []
    for position, (words, structure) in enumerate(annotations, 1):
        tokens = words.split() if isinstance(words, str) else [str(word) for word in words]
        require(tokens, f"annotation {position} has no words")
        read.append(Annotation(sentence_of(tokens), spelling(options.space, structure), position))
    return [Source("annotations", read)]


def from_files(
    paths: Paths, options: Options, executor: Executor | None, progress: Progress
) -> Iterator[Source]:
    files = files_in(map(Path, [paths] if isinstance(paths, str | PathLike) else paths))
    read = partial(read_source, options=options)
    for done, source in enumerate((executor.map if executor else map)(read, files), 1):
        progress("files read", done, len(files))
        yield source

"""The options of an audit's readers, and its files."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from exactsp.families import family
from exactsp.kernel.base import InputError, quote, require
from exactsp.model.names import name_of, plain
from exactsp.read.corpus.annotations import Options, Source
from exactsp.read.corpus.files import files_in, read_source
from exactsp.read.corpus.schemes import SCHEMES
from exactsp.read.corpus.tags import is_given, tag_of

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]
Reporter = Callable[[str, int, int], None]  # the stage, how much is done, and of how much


def make_options(
    space: str, scheme: str | None, labels: Sequence[str] | None, repair: bool
) -> Options:
    """Those that files and annotations in memory both take."""
    names, ids = _names(labels), None
    if family(space).annotates == "tags":
        if any(map(is_given, names)):
            ids = tuple(map(_tag, names))
            names = family(space).labels_in(ids)
    else:
        require(not (scheme or repair), "--scheme and --repair are for tags, not trees")
    return Options(
        space,
        scheme=None if scheme is None else name_of(scheme, "scheme", SCHEMES),
        ids=ids,
        labels=tuple(sorted({x.replace(" ", "_") for x in names})) if names or ids else None,
        repair=repair,
    )


def key_of(written: object) -> str | None:
    """A column, a JSON key or a kind of comment."""
    return None if written is None else str(written).strip().lower()


def keys_of(written: object) -> tuple[str, ...]:
    return tuple(key.strip().lower() for item in _items(written) for key in str(item).split(","))


def _items(given: object) -> list[Any]:
    """One may stand for a list of one."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _names(labels: Iterable[object] | None) -> list[str]:
    if isinstance(labels, str):
        labels = labels.split(",") if "," in labels else labels.split()
    require(labels is None or isinstance(labels, Iterable), "labels must be a list of names")
    require(not isinstance(labels, Mapping), "labels must be a list, in the order of their ids")
    names = [] if labels is None else [plain(str(name)) for name in labels]
    return [name for name in names if name]


def _tag(name: str) -> str:
    tag = tag_of(name)
    if tag is None:
        raise InputError(f"--labels holds {quote(name)}, not a tag such as B-PER or O")
    return tag


def position_of(column: object) -> int:
    text = str(column).strip()
    valid = re.fullmatch("[1-9][0-9]{0,3}", text)
    require(valid, f"--token-column is {quote(text)}; write a column's number, counting from 1")
    return int(text) - 1


def from_files(
    paths: Paths, options: Options, executor: Executor | None, progress: Reporter | None
) -> Iterator[Source]:
    if family(options.space).annotates == "tags":
        require(not options.labelled, "--labelled is for trees; tags always keep their types")
    elif options.labels:
        require(options.labelled, "for trees, --labels lists the labels of arcs; give --labelled")
    listed = _items(paths)
    are_paths = all(isinstance(path, str | PathLike) for path in listed)
    require(are_paths, "audit_files takes paths; for annotations in memory, use audit")
    named = [Path(path) for path in listed]
    files = files_in(named)
    read = partial(read_source, options=options)
    sources = (executor.map if executor else map)(read, files)
    for done, file in enumerate(files, 1):
        try:
            source = next(sources)
        except InputError as error:
            if file in named:
                raise
            raise InputError(f"{error}{_stray_file_cure(file, files)}") from None
        if progress:
            progress("files read", done, len(files))
        yield source


def _stray_file_cure(file: Path, files: list[Path]) -> str:
    """A folder often holds other things beside its corpus."""
    others = Counter(other.suffix for other in files if other.suffix != file.suffix)
    if not others:
        return ""
    suffix = max(others, key=others.__getitem__)
    which = f"the *{suffix} files" if suffix else "the other files"
    return f". If this file is no part of the corpus, name {which} instead of the folder"

"""What every corpus reader yields, and the options that they share."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from exactsp.families import family
from exactsp.kernel.base import InputError
from exactsp.kernel.base.limits import MAX_SIZE
from exactsp.kernel.spaces import Space, read_space

SEPARATOR = "\t"  # between the words of a sentence; a word may hold spaces
ALIGNMENTS = ("words", "position", "id")


class Annotation(NamedTuple):
    """Strings, not tuples of words: a corpus has millions of them, and they cross processes."""

    sentence: str
    structure: str  # in the space's spelling, unless there is a fault
    line: int
    fault: str | None = None
    key: str | None = None  # what identifies the sentence, if its words do not
    weight: Fraction | None = None
    numbers: dict[str, str] | None = None  # what stands beside it and could be a weight, by key


@dataclass(frozen=True)
class Options:
    space: str
    labelled: bool = False
    scheme: str | None = None
    columns: str | None = None
    token_column: int | None = None  # from 0
    align: str = "words"
    weights: str | None = None
    ids: tuple[str, ...] | None = None  # the tags that 0, 1, ... stand for
    labels: tuple[str, ...] | None = None  # the entity types or arc labels that may occur
    repair: bool = False
    sentence_column: str | None = None
    ignored: tuple[str, ...] = ()  # columns, keys and comments


@dataclass
class Source:
    """One file's annotations."""

    name: str
    annotations: list[Annotation] = field(default_factory=list)
    sentences: int = 0  # annotated or not
    repaired: int = 0
    # Mentions that start with I, and with B, in a file that was taken for IOB2.
    strays: int = 0
    opened: int = 0
    roles: dict[str, str] = field(default_factory=dict)  # of each column, key and kind of comment
    warnings: dict[str, str] = field(default_factory=dict)  # by kind, to be grouped over files

    def __getstate__(self) -> dict[str, Any]:
        """By columns, since named tuples cross between processes slowly."""
        return vars(self) | {"annotations": list(zip(*self.annotations, strict=True))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        rows = zip(*state["annotations"], strict=True)
        vars(self).update(state, annotations=list(map(Annotation._make, rows)))


def at(line: int, cause: str) -> InputError:
    return InputError(f"line {line}: {cause}")


def sentence_of(words: Sequence[str]) -> str:
    """For words that no file's text has vouched for."""
    joined = SEPARATOR.join(word.replace(SEPARATOR, " ").strip(" ") for word in words)
    return unicodedata.normalize("NFC", joined.encode(errors="backslashreplace").decode())


@lru_cache(maxsize=1024)
def space_of(name: str, size: int, *labels: str) -> Space:
    return read_space({"space": name, "size": size, "labels": list(labels)})


@lru_cache(maxsize=4096)
def fault_of(space: str, spelled: str) -> str | None:
    """Why an annotation is ill formed, by the space's own definition."""
    values = spelled.split(" ")
    if len(values) > MAX_SIZE:
        return None  # the sentence will be undecided, which is not the annotator's fault
    try:
        own = space_of(space, len(values), *family(space).labels_in(values))
        return own.fault(own.read(spelled))
    except InputError as error:
        return str(error)

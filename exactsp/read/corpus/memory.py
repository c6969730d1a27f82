"""Annotations that are given in Python."""

from collections.abc import Iterable, Mapping, Sequence, Set

from exactsp.families import family
from exactsp.kernel.base import InputError, quote, require
from exactsp.read.corpus import masks, schemes
from exactsp.read.corpus.annotations import Annotation, Options, Source, sentence_of
from exactsp.read.corpus.metadata import weight_of
from exactsp.read.corpus.tags import MISSING, tag_of, tagged, text_of, why_not
from exactsp.read.structures import spelling
from exactsp.read.text import naming

SHAPE = "(words, structure) or (words, structure, weight)"


def read(annotations: object, options: Options) -> Source:
    source = Source("annotations")
    items = _listed(annotations, f"annotations must be a list of {SHAPE}; audit_files reads files")
    sizes = set()
    for position, item in enumerate(items, 1):
        parts = _listed(item, f"annotation {position} must be {SHAPE}")
        require(len(parts) in (2, 3), f"annotation {position} must be {SHAPE}")
        sizes.add(len(parts))
        require(len(sizes) == 1, f"annotation {position}: give every annotation a weight, or none")
        with naming(f"annotation {position}"):
            source.annotations += _annotation(parts, position, options)
    source.sentences = len(items)
    if family(options.space).annotates == "tags":
        schemes.convert(source, options)
    masks.check(source, refuse=False)
    return source


def _listed(value: object, demand: str) -> list[object]:
    """The items of a sequence or an array, as Python's own values."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if not isinstance(value, Iterable) or isinstance(value, str | bytes | Mapping):
        raise InputError(f"{demand}, not {type(value).__name__}")
    return list(value)


def _values(value: object, what: str) -> list[object]:
    demand = f"{what} must be a string, a list or an array of one dimension"
    require(not isinstance(value, Set), f"{demand}; a set has no order")
    values = [x.tolist() if hasattr(x, "tolist") else x for x in _listed(value, demand)]
    for x in values:
        nested = isinstance(x, Iterable) and not isinstance(x, str)
        require(not nested, f"{demand}, but one item is {quote(str(x))}")
    return values


def _annotation(parts: Sequence[object], position: int, options: Options) -> list[Annotation]:
    given, structure, *weight = parts
    words = given.split() if isinstance(given, str) else list(map(str, _values(given, "the words")))
    require(words, "it has no words")
    blank = Annotation(sentence_of(words), "", position)
    if weight:
        blank = blank._replace(weight=weight_of(weight[0]))
    if isinstance(structure, str) or type(structure) is int:
        values = spelling(options.space, structure).split()
    else:
        values = [text_of(x) for x in _values(structure, "the structure")]
    if set(values) == {MISSING}:
        return []
    if family(options.space).annotates == "trees":
        return [blank._replace(structure=spelling(options.space, values))]
    if len(values) != len(words):
        return [blank._replace(fault=f"its length is {len(values)}, not {len(words)}")]
    tags = [tag_of(value, options.ids) or "" for value in values]
    if "" in tags:
        return [blank._replace(fault=why_not(values[tags.index("")], options.ids))]
    return tagged(blank, tags)

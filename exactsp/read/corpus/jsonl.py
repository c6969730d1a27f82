"""JSON Lines, as a table: a column for each list that is as long as the tokens."""

import json
import re
from collections.abc import Iterator
from typing import Any

from exactsp.kernel.base import quote
from exactsp.read.corpus.annotations import SEPARATOR, Options, at, sentence_of
from exactsp.read.corpus.metadata import WEIGHT_KEY
from exactsp.read.corpus.roles import TAG_NAMES
from exactsp.read.corpus.table import RowBlock, Table, TableRow
from exactsp.read.corpus.tags import is_given, text_of

WORD_KEYS = ("tokens", "words")
_INDEX = re.compile(r"\.[0-9]+")


def read(text: str, options: Options) -> Table:
    blocks = []
    names: dict[str, None] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        record = _record(line, number)
        columns = _columns(record, number, options)
        names |= dict.fromkeys(columns)
        empty = [""] * len(columns["tokens"])
        cells = zip(*(columns.get(name, empty) for name in names), strict=True)
        if rows := [TableRow(number, "", list(row), False) for row in cells]:
            blocks.append(RowBlock(rows, [], *_keys(record, columns)))
    return Table(blocks, list(names), has_records=True)


def _record(line: str, number: int) -> dict[str, Any]:
    try:
        record = json.loads(line, parse_float=str)  # a weight keeps every digit
        if isinstance(record, dict):
            return dict(pair for key, value in record.items() for pair in _flat(key.lower(), value))
        cause = "it is a single value"
    except (ValueError, ArithmeticError, RecursionError) as error:
        cause = getattr(error, "msg", "too long or too deep")
    if line.lstrip().startswith("["):
        cause = "this is a JSON array, a layout that is not supported"
    cure = 'save it as JSON Lines, with "tokens" and "ner_tags" for each sentence'
    raise at(number, f"not one JSON object on one line: {cause}; {cure}")


def _flat(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """What is nested gets a key such as `annotations.2.tags`."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flat(f"{key}.{name.lower()}", inner)
    elif isinstance(value, list) and any(isinstance(x, list | dict) for x in value):
        for i, inner in enumerate(value, 1):
            yield from _flat(f"{key}.{i}", inner)
    else:
        yield key, value


def _columns(record: dict[str, Any], number: int, options: Options) -> dict[str, list[str]]:
    """What it says of each word."""
    lists = {key: value for key, value in record.items() if isinstance(value, list)}
    tokens = next((lists.pop(key) for key in WORD_KEYS if key in lists), None)
    if tokens is None or not lists:
        wanted = 'an object with the lists "tokens" and "ner_tags" (or "tags" or "labels")'
        cause = f"expected {wanted}, but its keys are {quote(', '.join(record))}"
        if any(re.match("spans|entities|ents|label", key) for key in record):
            cause += "; spans with offsets are not supported"
        raise at(number, cause)
    if not all(isinstance(token, str) for token in tokens):
        raise at(number, "each token must be a string")
    columns = {"tokens": sentence_of(tokens).split(SEPARATOR)[: len(tokens)]}
    for key, value in record.items():
        if isinstance(value, str) and " " in value and key != "text":
            items = value.split()
            lists |= {key: items} if len(items) == len(tokens) and _are_tags(items) else {}
    columns |= {key: [*map(text_of, x)] for key, x in lists.items() if len(x) == len(tokens)}
    for key, value in lists.items():
        stem = _INDEX.sub("", key)
        if key in columns or not value or stem in options.ignored:
            continue
        if _are_tags(value) or (stem in TAG_NAMES and columns.keys().isdisjoint(TAG_NAMES)):
            cause = f"it has {len(tokens)} tokens but {len(value)} tags in {quote(key)}"
            cure = f"give each list one tag for each token, or --ignore {stem}"
            if stem != key:
                cure = "nested lists must be one for each annotator, with a tag for each token"
            raise at(number, f"{cause}; {cure}")
    return columns


def _are_tags(values: list[Any]) -> bool:
    return all(is_given(text_of(x)) for x in values)


def _keys(
    record: dict[str, Any], columns: dict[str, list[str]]
) -> tuple[dict[str, str], dict[str, dict[str, str]]]:
    """What it says of the sentence, and of each column that is nested with keys of its own."""
    parents = {name.rpartition(".")[0] for name in columns} - {""}
    nested: dict[str, dict[str, str]] = {}
    keys = {}
    for key, value in record.items():
        parent, _, name = key.rpartition(".")
        if isinstance(value, list):
            # It may have a number for each annotation, unless it is a column of integers.
            is_plain = key not in columns or WEIGHT_KEY.fullmatch(key) or "." in columns[key][0]
            value = " ".join(map(str, value)) if is_plain and len(value) > 1 else ""
        if value in ("", None) or isinstance(value, bool) or key in WORD_KEYS:
            continue
        if parent in parents and not name.isdecimal():
            nested.setdefault(parent, {})[name] = str(value)
        elif not _INDEX.search(key):  # else it is of a span, or of a word
            keys[key] = str(value)
    return keys, {name: nested.get(name.rpartition(".")[0], {}) for name in columns}

"""JSON Lines, as a table: a column for each list that is as long as the tokens."""

import json
import re
from collections.abc import Iterator
from typing import Any

from exactsp.kernel.base import quote
from exactsp.read.corpus.annotations import SEPARATOR, Options, at, sentence_of
from exactsp.read.corpus.metadata import WEIGHT_KEY
from exactsp.read.corpus.roles import TAG_NAMES
from exactsp.read.corpus.table import Block, Row, Table
from exactsp.read.corpus.tags import is_given, text_of

WORD_KEYS = ("tokens", "words")


def read(text: str, options: Options) -> Table:
    table = Table([], ["tokens"], has_records=True)
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        columns, keys = _parts(_record(line, number), number, options)
        table.names += [name for name in columns if name not in table.names]
        empty = [""] * len(columns["tokens"])
        cells = zip(*(columns.get(name, empty) for name in table.names), strict=True)
        if rows := [Row(number, "", list(row), False) for row in cells]:
            table.blocks.append(Block(rows, [], keys))
    return table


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


def _parts(
    record: dict[str, Any], number: int, options: Options
) -> tuple[dict[str, list[str]], dict[str, str]]:
    """What it says of each word, and of the whole sentence."""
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
    keys: dict[str, str] = {}
    for key, value in record.items():
        stem = re.sub(r"\.[0-9]+", "", key)
        is_weight = stem == options.weights or WEIGHT_KEY.fullmatch(stem)
        if key in lists and len(value) == len(tokens):
            columns[key] = [text_of(x) for x in value]
        elif key in lists and value and stem not in options.ignored:
            are_tags = all(is_given(text_of(x)) for x in value)
            if are_tags or (stem in TAG_NAMES and not isinstance(value[-1], str)):
                cause = f"it has {len(tokens)} tokens but {len(value)} tags in {quote(key)}"
                raise at(number, f"{cause}; give each list one tag for each token")
        if key in lists:
            keys[stem] = " ".join(x for x in value if isinstance(x, str) and "." in x)
            if is_weight:
                keys[stem] = " ".join(map(str, value)) if len(value) > 1 else ""
        # An integer inside a list of objects is an offset, unless it is called a weight.
        elif isinstance(value, str | float) or (type(value) is int and (stem == key or is_weight)):
            keys[stem] = f"{keys.get(stem, '')} {value}".strip()
    return columns, {key: value for key, value in keys.items() if value}

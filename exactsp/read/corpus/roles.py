"""Which columns of a table hold the words, and which the tags."""

import re
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from exactsp.kernel.base import InputError, quote, require
from exactsp.read.corpus.annotations import Options, Source
from exactsp.read.corpus.table import Table
from exactsp.read.corpus.tags import MISSING, is_given, tag_of

WORD_NAMES = ("form", "token", "tokens", "word", "words", "text")
TAG_NAMES = ("ner", "ner_tag", "ner_tags", "ne", "tag", "tags", "label", "labels")
SENTENCE_NAMES = ("sent_id", "sentence_id", "sentence id", "sentence #", "sentence", "sent")
CHUNKS = {"B-NP", "I-NP"}  # CoNLL-2003's chunks are no second opinion on its entities
LAST = -1  # the last cell of each row, however long the row is
ALIGN = "match sentences by --align position or --align id"
_NUMBER = re.compile(r"[0-9]{1,12}(?:[-.:_][0-9]{1,12})*")  # 7, or 2-7 in sentence 2


class Span(NamedTuple):
    """Columns from `start` up to `stop`, counted from 0; with no `stop`, up to the last."""

    start: int
    stop: int | None


def spans(columns: str) -> list[Span]:
    """What `--column` names: `3`, `2,4`, `2-5` or `2-`, counted from 1."""
    found = []
    for item in columns.replace(" ", "").split(","):
        match = re.fullmatch(r"([0-9]{1,4})(-([0-9]{1,4})?)?", item)
        if match is None or not 1 <= int(match[1]) <= int(match[3] or match[1]):
            raise InputError(f"--column is {quote(columns)}; write 3, 2,4 or 2-, counting from 1")
        is_open = match[2] == "-"
        found.append(Span(int(match[1]) - 1, None if is_open else int(match[3] or match[1])))
    return found


def chosen(named: list[Span], words: int, width: int) -> list[int]:
    """The columns of tags. An open range that holds the words' column starts after it."""
    positions: list[int] = []
    for start, stop in named:
        if stop is not None:
            cause = f"--column must name tags, but column {words + 1} is the token"
            require(not start <= words < stop, f"{cause}; if it is not, give --token-column")
            positions += range(start, stop)
        elif start < words == width - 1:
            positions += range(start, words)
        else:
            first = max(start, words + 1) if start <= words else start
            positions += range(first, max(width, first + 1))
    return list(dict.fromkeys(positions))


def untagged(table: Table, named: list[Span], words: int, options: Options) -> set[int]:
    """The columns of an open range, such as notes, that hold nothing like a tag."""
    columns = set(chosen([span for span in named if span.stop is None], words, table.width))
    others = set()
    for position in columns:
        values = table.values(position)
        has_tags = _has_any_tag(values, options) or tag_features(values)
        only_ids = all(value.isdecimal() or tag_of(value) for value in values)
        if position == table.named(SENTENCE_NAMES) or not (has_tags or only_ids):
            others.add(position)
    return set() if others == columns else others


def holds_tags(values: Collection[str], options: Options) -> bool:
    some = any(is_given(value, options.ids) for value in values)
    return some and all(tag_of(value, options.ids) for value in values)


def tag_features(values: Collection[str]) -> list[str]:
    """The keys whose values are tags, in cells such as `SpaceAfter=No|name=B-PER`."""
    found: dict[str, set[str]] = {}
    for feature in {feature for value in values for feature in value.split("|")}:
        key, equals, value = feature.partition("=")
        if equals:
            found.setdefault(key, set()).add(value)
    keys = [key for key in found if any(re.fullmatch("O|[BIESLU][-_].+", x) for x in found[key])]
    return sorted(keys)


def _has_any_tag(values: Collection[str], options: Options) -> bool:
    return any(is_given(value, options.ids) for value in values)


def counts_words(table: Table, position: int) -> bool:
    """Whether the column is an index or an offset, which rises through each sentence."""
    rises = steps = 0
    for block in table.blocks:
        cells = block.column(position)
        if not all(map(_NUMBER.fullmatch, cells)):
            return False
        numbers = [[int(x) for x in re.findall("[0-9]+", cell)] for cell in cells]
        rises += sum(before < after for before, after in pairwise(numbers))
        steps += len(cells) - 1
    # A few falls are sentences that lack their blank line.
    return 4 * rises >= 3 * steps if steps else table.values(position) <= {"0", "1"}


def repeats(table: Table, position: int) -> bool:
    """Whether the column mostly repeats the cell above, as the id of a sentence does."""
    pairs = [pair for block in table.blocks for pair in pairwise(block.column(position))]
    return 2 * sum(after in (before, "") for before, after in pairs) > len(pairs)


def words_column(table: Table, options: Options) -> int:
    """The first column that holds neither numbering nor tags."""
    if options.token_column is not None:
        width = table.width
        require(options.token_column < width, f"--token-column is past its {width} columns")
        return options.token_column
    if (named := table.named(WORD_NAMES)) is not None:
        return named
    columns = range(table.width)
    values = [table.values(position) for position in columns]
    # Words such as I and O look like tags, so column 1 holds tags only if no other does.
    tags = [x for x in columns[1:] if holds_tags(values[x], options) or tag_features(values[x])]
    if not any(_has_any_tag(cells, options) for cells in values[1:]):
        tags += [0] if holds_tags(values[0], options) and len(columns) > 1 else []
    numbering = [x for x in columns if counts_words(table, x)]
    others = [x for x in columns if x not in tags + numbering]
    if others == [table.named(SENTENCE_NAMES)]:
        require(options.align != "words", f"no column holds the words; {ALIGN}")
    if not others:
        counted = 0 in numbering and values[0] & {"0", "1"} and len(values[0]) > 1
        cause = "column 1 counts the words, and no column holds them"
        require(not counted or options.align != "words", f"{cause}; {ALIGN}")
        return 0
    while len(others) > 1 and repeats(table, others[0]):
        # The names of the document and of its part come before the index, as in OntoNotes.
        if not any(others[0] < x < others[-1] for x in numbering):
            cause = f"column {others[0] + 1} repeats one value where the words should be"
            cure = f"name their column with --token-column, or if they are masked, {ALIGN}"
            require(options.align != "words", f"{cause}; {cure}")
            break
        if any(x < others[0] for x in numbering):
            break
        others.pop(0)
    return others[0]


def tags_column(table: Table, words: int, options: Options, source: Source) -> int:
    """The column of the tags when `--column` is not given: that so named, or else the last."""
    values = {x: table.values(x) for x in range(table.width) if x != words}
    holding = [
        position
        for position, cells in values.items()
        if holds_tags(cells, options) and not cells & CHUNKS and not counts_words(table, position)
    ]
    named, is_last_free = table.named(TAG_NAMES), words != table.width - 1
    if named is not None and named in holding:
        position = named
    elif is_last_free and _is_meant_for_tags(table.values(LAST), options):
        position = LAST
    elif not holding:
        fallback = LAST if named is None else named
        return next((x for x in values if tag_features(values[x])), fallback)
    else:
        # Universal NER has a column of older tags, with gaps, beside its own.
        whole = [x for x in holding if "-" not in values[x]] or holding
        cure = "choose one with --column, or give --annotators"
        require(len(whole) == 1, f"{listed(whole)} tags; {cure}")
        position = whole[0]
        if is_last_free:
            read = f"its tags were read from column {position + 1}, as the last has none"
            source.warnings["column"] = f"{read}; --column says which to read"
    own = table.width - 1 if position == LAST else position
    if unread := [x for x in holding if x != own]:
        source.warnings["unread"] = (
            f"only column {own + 1} was read, but {listed(unread)} tags too; "
            "give --annotators if each is an annotator's, or choose with --column"
        )
    return position


def _is_meant_for_tags(values: set[str], options: Options) -> bool:
    """Ids that lack `--labels`, or an annotator's silence, are no reason to read another column."""
    if values == {MISSING} or all(value.isdecimal() for value in values):
        return True
    return _has_any_tag(values, options) or bool(tag_features(values))


def listed(positions: list[int]) -> str:
    if len(positions) == 1:
        return f"column {positions[0] + 1} holds"
    numbers = ", ".join(str(position + 1) for position in positions[:5])
    return f"columns {numbers}{' and more' if len(positions) > 5 else ''} hold"

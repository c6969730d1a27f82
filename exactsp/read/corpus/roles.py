"""Which columns of a table hold the words, and which the tags."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import pairwise

from exactsp.kernel.base import require
from exactsp.read.corpus.annotations import Options
from exactsp.read.corpus.table import Table
from exactsp.read.corpus.tags import MISSING, is_given, tag_of

WORD_NAMES = ("form", "token", "tokens", "word", "words", "text")
TAG_NAMES = ("ner", "ner_tag", "ner_tags", "ne", "tag", "tags", "label", "labels")
SENTENCE_NAMES = ("sent_id", "sentence_id", "sentence id", "sentence #", "sentence", "sent")
CHUNKS = {"B-NP", "I-NP"}  # CoNLL-2003's chunks are no second opinion on its entities
ALIGN = "match sentences by --align position or --align id"
_NUMBER = re.compile(r"[0-9]{1,12}(?:[-.:_][0-9]{1,12})*")  # 7, or 2-7 in sentence 2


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
    """Whether the column is an index or an offset, which rises until it starts again."""
    rises = steps = 0
    for block in table.blocks:
        cells = block.column(position)
        if not all(map(_NUMBER.fullmatch, cells)):
            return False
        numbers = [[int(x) for x in re.findall("[0-9]+", cell)] for cell in cells]
        start = numbers[0] if cells[0] in ("0", "1") else None
        rises += sum(a < b or a > b == start for a, b in pairwise(numbers))
        steps += len(cells) - 1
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


def tag_columns(table: Table, words: int, free: Iterable[int], options: Options) -> list[int]:
    spelled, ids = [], []
    for x in free:
        cells = Counter(cell for block in table.blocks for cell in block.column(x))
        if tag_features(cells) or _are_tags(cells):
            spelled += [] if cells.keys() & CHUNKS else [x]
        elif holds_tags(cells, options) and (x > words or words == table.width - 1):
            ids.append(x)
    # Beside tags that are spelled out, numbers that never fall count something.
    return sorted(spelled + [x for x in ids if not (spelled and never_falls(table, x))])


def _are_tags(cells: Counter[str]) -> bool:
    """A quarter will do, so that slips hide no column. Letters alone may be names."""
    written = sum(n for cell, n in cells.items() if tag_of(cell) != MISSING)
    tags = [cell for cell in cells if is_given(cell)]
    is_plain = any(cell in "Oo" or len(cell) > 1 for cell in tags)
    return is_plain and 4 * sum(cells[cell] for cell in tags) >= written


def never_falls(table: Table, position: int) -> bool:
    cells = [row.cell(position) for row in table.rows]
    return all(map(str.isdecimal, cells)) and cells == sorted(cells, key=lambda x: (len(x), x))

"""Which columns of a table hold the words, and which the tags."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from exactsp.kernel.base import require
from exactsp.read.corpus.annotations import Options
from exactsp.read.corpus.table import Table
from exactsp.read.corpus.tags import NOT_GIVEN, is_given, tag_of

WORDS, TAGS, HEADS, UNUSED = "words", "tags", "heads", "not needed"
WORD_NAMES = ("form", "token", "tokens", "word", "words", "text")
TAG_NAMES = ("ner", "ner_tag", "ner_tags", "ne", "tag", "tags", "label", "labels")
SENTENCE_NAMES = ("sent_id", "sentence_id", "sentence id", "sentence #", "sentence", "sent")
CHUNKS = {"B-NP", "I-NP", "B-NC", "I-NC"}  # as in CoNLL-2003, no second opinion on entities
ALIGN = "match sentences by --align position or --align id"
_NUMBER = re.compile(r"[0-9]{1,12}(?:[-.:_][0-9]{1,12})*")  # 7, or 2-7 in sentence 2


def holds_tags(values: Collection[str], options: Options) -> bool:
    some = any(is_given(value, options.ids) for value in values)
    return some and all(tag_of(value, options.ids) for value in values)


def features(cell: str) -> dict[str, str]:
    """Of a cell such as `SpaceAfter=No|name=B-PER`."""
    return dict(feature.split("=", 1) for feature in cell.split("|") if "=" in feature)


def tag_features(values: Collection[str]) -> list[str]:
    """The keys whose values are tags."""
    pairs = {pair for value in values if "=" in value for pair in features(value).items()}
    return sorted({key for key, value in pairs if re.fullmatch("O|[BIESLU][-_].+", value)})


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
    if not any(is_given(cell, options.ids) for cells in values[1:] for cell in cells):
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
    words = others[0]
    if len(others) > 1 and repeats(table, words):
        # The names of the document and of its part come before the index, as in OntoNotes.
        index = min((x for x in numbering if words < x < others[-1]), default=None)
        cause = f"column {words + 1} repeats one value where the words should be"
        cure = f"name their column with --token-column, or if they are masked, {ALIGN}"
        require(index is not None or options.align != "words", f"{cause}; {cure}")
        if index == min(numbering, default=-1):
            return next(x for x in others if x > numbering[0] or not repeats(table, x))
    return words


def free_columns(table: Table, words: int, options: Options) -> list[int]:
    """Those that no flag and no name has given another role."""
    taken = {*options.ignored, options.weights, options.sentence_column, *SENTENCE_NAMES}
    return [x for x in table.without(taken) if x != words]


def tag_columns(table: Table, words: int, free: Sequence[int], options: Options) -> list[int]:
    tags: list[int] = []
    chunks: list[int] = []
    for x in free:
        cells = Counter(cell for cell in table.column(x) if cell not in NOT_GIVEN)
        spelled = [cell for cell in cells if is_given(cell)]
        # A quarter will do, so that slips hide no column. Letters alone may be names.
        are_spelled = 4 * sum(cells[cell] for cell in spelled) >= cells.total()
        are_spelled &= any(cell in "Oo" or len(cell) > 1 for cell in spelled)
        known = sum(n for cell, n in cells.items() if is_given(cell, options.ids))
        if are_spelled or tag_features(cells):
            (chunks if cells.keys() & CHUNKS else tags).append(x)
        elif 4 * known > 3 * cells.total() and (x > words or free[-1] < words):
            tags += [] if len(cells) > 4 and counts_words(table, x) else [x]
    return tags or (chunks if free[-1] in chunks else [])


def only_rises(table: Table, position: int) -> bool:
    """As the numbers of the sentences do."""
    numbers = [(len(cell), cell) for cell in table.column(position)]
    return numbers == sorted(numbers) and numbers[0] < numbers[-1] and repeats(table, position)

"""Columns that group the rows, into sentences or into one sentence's annotations."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, groupby

from exactsp.kernel.base import InputError, require
from exactsp.read.corpus import roles
from exactsp.read.corpus.annotations import Options
from exactsp.read.corpus.table import RowBlock, Table, TableRow

SENTENCES, ANNOTATORS = "sentence breaks", "annotators"
Parts = list[list[TableRow]]


class Runs:
    """How the values of a column follow each other within the blocks."""

    def __init__(self, table: Table, position: int) -> None:
        self.names: list[str] = []
        long = distinct = 0
        for block in table.blocks:
            runs = [(name, len([*run])) for name, run in groupby(_values(block, position))]
            self.names += [name for name, _ in runs]
            long += sum(size > 1 for _, size in runs)
            distinct += len(dict(runs))
        self.are_long = 2 * long > len(self.names)  # most have several rows
        self.are_whole = distinct == len(self.names)  # no value comes back in its block
        self.are_numbered = all(re.search("[0-9]", name) for name in self.names)


def insert(
    table: Table, words: int, others: Sequence[int], alike: Sequence[int], options: Options
) -> dict[int, str]:
    """Cut the blocks as columns group their rows. Returns the roles of those columns.

    Those that are `alike` look like annotations, as the names of annotators may.
    """
    has_blank_lines = len(table.blocks) > 1
    are_masks = all(len(set(block.column(words))) <= 2 for block in table.blocks)
    found = _split_as_named(table, others, options)
    has_ids = bool(found)
    found |= _split_annotators(table, words, [*others, *alike])
    for x in sorted(others, key=lambda x: len(Runs(table, x).names)):  # the coarsest first
        if _names_sentences(table, x, has_blank_lines, has_ids):
            _split(table, _runs, x)
            found |= {x: SENTENCES} | _split_annotators(table, words, [*others, *alike])
    if not are_masks:
        sizes = (len(run) for block in table.blocks for run in _runs(block, words))
        cure = "add a column that names each row's annotator"
        require(1 in sizes, f"each word has several rows; {cure}")
    for x in others:
        is_index = (x == words - 1 or len(table.blocks) == 1) and roles.counts_words(table, x)
        if is_index and _split(table, _restarts, x):
            found[x] = SENTENCES
    if len(table.blocks) == 1 and not (words and table.blocks[0].rows[0].cell(words - 1) == "1"):
        _require_one_sentence(table, others)
    # Annotations may follow each other under one name, with no column to part them.
    if not has_blank_lines:
        repeated = sum(1 < len(_copies(block, words)) < len(block.rows) for block in table.blocks)
        if 2 * repeated >= len(table.blocks):
            _split(table, _copies, words)
    return found


def in_doubt(table: Table, position: int, otherwise: str = "") -> InputError:
    key = table.key(position)
    return InputError(
        f"column {key} may tell sentences apart; if it names them, give --sentence-column {key}; "
        f"if it marks their ends, put blank lines there; else {otherwise or '--ignore ' + key}"
    )


def _split_as_named(table: Table, others: Sequence[int], options: Options) -> dict[int, str]:
    named = table.named(roles.SENTENCE_NAMES)
    if options.sentence_column:
        named = table.position(options.sentence_column, "--sentence-column")
    if named is None or named not in others:
        return {}
    runs = Runs(table, named)
    are_together = runs.are_long or runs.are_whole or len(runs.names) <= 2 * len(set(runs.names))
    cure = f"sort them by column {table.key(named)}, and then by word"
    require(are_together, f"the rows of a sentence do not stand together; {cure}")
    _split(table, _runs, named)
    return {named: SENTENCES}


def _split_annotators(table: Table, words: int, columns: Sequence[int]) -> dict[int, str]:
    """By each column under whose values the same few words mostly come first."""
    found = {}
    for x in columns:
        several = [parts for block in table.blocks if len(parts := _groups(block, x)) > 1]
        starts = [{tuple(RowBlock(rows[:3]).column(words)) for rows in parts} for parts in several]
        same = [start.pop() for start in starts if len(start) == 1]
        if 2 * len(same) > len(several) and any(len(set(start)) > 1 for start in same):
            _split(table, _groups, x)
            found[x] = ANNOTATORS
    return found


def _names_sentences(table: Table, position: int, has_blank_lines: bool, has_ids: bool) -> bool:
    runs = Runs(table, position)
    if len(runs.names) == len(table.blocks) or not (runs.are_long and runs.are_whole):
        return False
    is_new = len([*groupby(runs.names)]) == len(set(runs.names))  # as a document's name is
    if runs.are_numbered and (has_blank_lines or (has_ids and not is_new)):
        raise in_doubt(table, position)
    return not has_blank_lines and (is_new or runs.are_numbered)


def _require_one_sentence(table: Table, others: Sequence[int]) -> None:
    """Nothing has cut the file, so weaker signs count."""
    rows = len(table.blocks[0].rows)
    for x in others:
        runs = Runs(table, x)
        are_few = runs.are_long or 2 * len(runs.names) <= rows
        if 1 < len(runs.names) < rows and (are_few or (runs.are_numbered and runs.are_whole)):
            raise in_doubt(table, x)


def _split(table: Table, parts: Callable[[RowBlock, int], Parts], position: int) -> bool:
    """Whether there are more blocks now."""
    before, table.blocks = table.blocks, []
    for block in before:
        for rows in parts(block, position):
            name = rows[0].cell(position) if parts is _runs else ""
            keys = block.keys | {"sent_id": name} if name else block.keys
            table.blocks.append(RowBlock(rows, block.comments, keys))
    return len(table.blocks) > len(before)


def _values(block: RowBlock, position: int) -> Iterable[str]:
    """A name may stand beside the first word alone."""
    cells = block.column(position)
    return accumulate(cells, lambda above, cell: cell or above) if "" in cells else cells


def _runs(block: RowBlock, position: int) -> Parts:
    runs = groupby(zip(_values(block, position), block.rows, strict=True), lambda pair: pair[0])
    return [[row for _, row in run] for _, run in runs]


def _groups(block: RowBlock, position: int) -> Parts:
    groups: dict[str, list[TableRow]] = {}
    for value, row in zip(_values(block, position), block.rows, strict=True):
        groups.setdefault(value, []).append(row)
    return list(groups.values())


def _restarts(block: RowBlock, position: int) -> Parts:
    first = block.rows[0].cell(position)
    parts: Parts = []
    for row in block.rows:
        if not parts or (row.cell(position) == first and first in ("0", "1")):
            parts.append([])
        parts[-1].append(row)
    return parts


def _copies(block: RowBlock, words: int) -> Parts:
    text = "\n".join(block.column(words)) + "\n"
    size = text[: (text + text).find(text, 1)].count("\n")  # of its shortest period
    return [block.rows[i : i + size] for i in range(0, len(block.rows), size)]

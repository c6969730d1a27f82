"""Columns that group the rows, into sentences or into one sentence's annotations."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate, groupby

from exactsp.kernel.base import InputError
from exactsp.read.corpus import roles
from exactsp.read.corpus.annotations import Options
from exactsp.read.corpus.table import Block, Row, Table

SENTENCES, ANNOTATORS = "sentence breaks", "annotators"
Parts = list[list[Row]]


def insert(table: Table, words: int, others: Sequence[int], options: Options) -> dict[int, str]:
    """Cut the blocks as the `others` columns group their rows. Returns the roles of those."""
    has_blank_lines, found = len(table.blocks) > 1, {}
    named = table.named(roles.SENTENCE_NAMES)
    if options.sentence_column:
        named = table.position(options.sentence_column, "--sentence-column")
    if named is not None and named in others:
        _split(table, _runs, named)
        found[named] = SENTENCES
    for x in others:
        is_index = (x == words - 1 or len(table.blocks) == 1) and roles.counts_words(table, x)
        if is_index and _split(table, _restarts, x):
            found[x] = SENTENCES
    doubts, tried = [], 0
    for x in sorted(others, key=lambda x: len(_all_runs(table, x))):  # the coarsest first
        for y in others if tried < len(table.blocks) else ():
            if _parts_annotators(table, y, words) and _split(table, _groups, y):
                found[y] = ANNOTATORS
        tried, runs = len(table.blocks), _all_runs(table, x)
        if not len(table.blocks) < len(runs) < sum(map(len, runs)):
            continue  # it speaks of whole sentences, or of single words
        names = [run[0].cell(x) for run in runs]
        is_unbroken = len(runs) == sum(len(_groups(block, x)) for block in table.blocks)
        is_long = 2 * sum(len(run) > 1 for run in runs) > len(runs)
        is_numbered = all(re.search("[0-9]", name) for name in names)
        is_new = len([*groupby(names)]) == len(set(names))  # as a document's name is
        is_plain = not has_blank_lines and (is_new or (is_numbered and named is None))
        if is_unbroken and is_long and is_plain:
            _split(table, _runs, x)
            found[x] = SENTENCES
        elif is_unbroken and is_long and is_numbered:
            raise in_doubt(table, x, f"if it does not, --ignore {table.key(x)}")
        elif is_long or (is_unbroken and is_numbered):
            doubts.append(x)
    is_counted = words and table.blocks[0].rows[0].cell(words - 1) == "1"
    if doubts and len(table.blocks) == 1 and not is_counted:
        raise in_doubt(table, doubts[0], f"if it does not, --ignore {table.key(doubts[0])}")
    # Annotations may follow each other under one name, with no column to part them.
    repeated = sum(1 < len(_copies(block, words)) < len(block.rows) for block in table.blocks)
    if not has_blank_lines and 2 * repeated >= len(table.blocks):
        _split(table, _copies, words)
    return found


def in_doubt(table: Table, position: int, otherwise: str) -> InputError:
    key = table.key(position)
    cure = f"if so, give --sentence-column {key}, and {otherwise}"
    return InputError(f"column {key} may tell sentences apart; {cure}")


def _split(table: Table, parts: Callable[[Block, int], Parts], position: int) -> bool:
    """Whether there are more blocks now."""
    before, table.blocks = table.blocks, []
    for block in before:
        for rows in parts(block, position):
            name = rows[0].cell(position) if parts is _runs else ""
            keys = block.keys | {"sent_id": name} if name else block.keys
            table.blocks.append(Block(rows, block.comments, keys))
    return len(table.blocks) > len(before)


def _values(block: Block, position: int) -> list[str]:
    """A name may stand beside the first word alone."""
    cells = block.column(position)
    return list(accumulate(cells, _or_above)) if "" in cells else cells


def _or_above(above: str, cell: str) -> str:
    return cell or above


def is_constant(table: Table, position: int) -> bool:
    return all(len(set(_values(block, position))) == 1 for block in table.blocks)


def _runs(block: Block, position: int) -> Parts:
    runs = groupby(zip(_values(block, position), block.rows, strict=True), lambda pair: pair[0])
    return [[row for _, row in run] for _, run in runs]


def _all_runs(table: Table, position: int) -> Parts:
    return [run for block in table.blocks for run in _runs(block, position)]


def _groups(block: Block, position: int) -> Parts:
    groups: dict[str, list[Row]] = {}
    for value, row in zip(_values(block, position), block.rows, strict=True):
        groups.setdefault(value, []).append(row)
    return list(groups.values())


def _restarts(block: Block, position: int) -> Parts:
    first = block.rows[0].cell(position)
    parts: Parts = []
    for row in block.rows:
        if not parts or (row.cell(position) == first and first in ("0", "1")):
            parts.append([])
        parts[-1].append(row)
    return parts


def _parts_annotators(table: Table, position: int, words: int) -> bool:
    """Whether the rows of each of its values mostly start with the same word, and go on."""
    several = [parts for block in table.blocks if len(parts := _groups(block, position)) > 1]
    alike = [parts for parts in several if len({rows[0].cell(words) for rows in parts}) == 1]
    go_on = any(len(set(Block(parts[0]).column(words))) > 1 for parts in alike)
    return go_on and 2 * len(alike) > len(several)


def _copies(block: Block, words: int) -> Parts:
    text = "\n".join(block.column(words)) + "\n"
    size = text[: (text + text).find(text, 1)].count("\n")  # of its shortest period
    return [block.rows[i : i + size] for i in range(0, len(block.rows), size)]

"""Sentence breaks that a column gives, in a table that lacks blank lines."""

import re
from itertools import groupby

from exactsp.read.corpus import roles
from exactsp.read.corpus.annotations import at
from exactsp.read.corpus.table import Block, Table

ANNOTATOR_NAMES = ("annotator", "annotator_id", "worker", "worker_id", "rater")


def insert(table: Table, words: int) -> None:
    """Break where the name of the sentence changes, and where the words' index starts again."""
    position = table.named(roles.SENTENCE_NAMES)
    if position is None and len(table.blocks) == 1:
        naming = [x for x in range(words) if _names_sentences(table, x)]
        position = naming[-1] if naming else None
    if position is not None:
        table.blocks = [part for block in table.blocks for part in _by_name(block, position)]
        _require_one_annotator(table)
    elif words and roles.counts_words(table, words - 1):
        table.blocks = [part for block in table.blocks for part in _by_index(block, words - 1)]


def _names_sentences(table: Table, position: int) -> bool:
    names = [name for name, _ in groupby(filter(None, table.blocks[0].column(position)))]
    numbered = all(re.search("[0-9]", name) for name in names)
    return numbered and len(names) == len(set(names)) > 1 and roles.repeats(table, position)


def _by_name(block: Block, position: int) -> list[Block]:
    """The name may stand beside the first word alone."""
    parts: list[Block] = []
    current = None
    for row in block.rows:
        name = row.cell(position)
        if not parts or name not in ("", current):
            current = name
            parts.append(Block([], [f"# sent_id = {name}", *block.comments]))
        parts[-1].rows.append(row)
    return parts


def _by_index(block: Block, position: int) -> list[Block]:
    first, *others = block.rows
    if first.cell(position) not in ("0", "1"):
        return [block]
    parts = [Block([first], block.comments)]
    for row in others:
        if row.cell(position) == first.cell(position):
            parts.append(Block())
        parts[-1].rows.append(row)
    return parts


def _require_one_annotator(table: Table) -> None:
    position = table.named(ANNOTATOR_NAMES)
    if position is None:
        return
    for block in table.blocks:
        if len(set(block.column(position)) - {"", "-"}) > 1:
            cause = "the sentence has rows for several annotators, which is not supported"
            raise at(block.rows[0].line, f"{cause}; give each a column or a file")

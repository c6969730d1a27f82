"""The table of a file of tags, without its comments, header and margins."""

import re
from functools import partial

from exactsp.kernel.base import quote
from exactsp.read.corpus import roles
from exactsp.read.corpus.annotations import Options, at
from exactsp.read.corpus.table import (
    Block,
    Row,
    Table,
    cut,
    declared_names,
    has_tabs,
    is_word,
    tabulate,
    take_header,
    usual_width,
)
from exactsp.read.corpus.tags import is_given, tag_of

SENTENCE_NAMES = ("sent_id", "sentence_id", "sentence id", "sentence #", "sentence", "sent")


def read(text: str, options: Options) -> Table:
    blocks = cut(text, has_tabs(text))
    width = usual_width(blocks)
    table = tabulate(blocks, partial(_is_comment, width=width, options=options))
    if not table.blocks:
        return table
    _require_one_declaration(table)
    _cut_spaced_tags(table, options)
    _restore_empty_words(table, width, options)
    _drop_margins(table, options)
    _drop_ranges(table)
    if not table.names and _has_header(table, options):
        take_header(table)
    if (position := table.named(SENTENCE_NAMES)) is not None:
        table.blocks = [part for block in table.blocks for part in _sentences(block, position)]
    return table


def _is_comment(row: Row, block: Block, width: int, options: Options) -> bool:
    """`#nlp O` and `# O` are words; `# text = I`, `# page 3` and `# by team B` are not."""
    if not row.text.startswith("#"):
        return False
    has_tag = any(is_given(cell, options.ids) for cell in row.cells[1:])
    if not row.spaced:
        is_blank = all(tag_of(cell) for cell in row.cells[1:])
        return not has_tag and (not is_blank or re.search("[ =]", row.cells[0]) is not None)
    if re.match(r"# ?[\w. ]+ = ", row.text):
        return True
    words = [other for other in block.rows if not other.text.startswith("#")]
    if words:
        width = len(words[-1].cells)
        if width > 2 and not words[-1].spaced:
            return True
    if len(row.cells) != width and (not row.cells[0].strip("#") or len(row.cells) > width + 1):
        return True
    return not has_tag and row.cells[-1] != "?"


def _require_one_declaration(table: Table) -> None:
    for block in table.blocks:
        if declared_names(block.comments) not in ([], table.names):
            raise at(block.rows[0].line, "global.columns changes here; split the file in two")


def _cut_spaced_tags(table: Table, options: Options) -> None:
    """Some files have a tab after the word, and spaces between the other columns."""
    rows = [row for row in table.rows if not row.spaced]
    ends = [row.text.rstrip().rpartition("\t")[2].split() for row in rows]
    if all(len(end) > 1 and any(tag_of(x, options.ids) for x in end[1:]) for end in ends):
        for row in rows:
            row.cells[1:] = [x for cell in row.cells[1:] for x in cell.split() or [""]]


def _restore_empty_words(table: Table, width: int, options: Options) -> None:
    """Between spaces, an empty word leaves only an indent, and a row that is one cell short."""
    for block in table.blocks:
        full = block.width if len(block.rows) > 1 else width
        for row in block.rows:
            if row.spaced and row.text[0] in " \t":
                if len(row.cells) == max(full, 2) - 1 and tag_of(row.cells[-1], options.ids):
                    row.cells.insert(0, "")
            elif not row.cells[0] and row.text[0] == " ":
                row.cells[0] = " "


def _drop_margins(table: Table, options: Options) -> None:
    """Drop the columns at either side that are empty all the way down."""
    width = table.width
    while width > 2 and not any(table.values(width - 1)):
        width -= 1
    for row in table.rows:
        del row.cells[width:]
    while width > 2 and options.token_column is None and not any(table.values(0)):
        if roles.holds_tags(table.values(1), options):
            return  # it is the words that are empty
        for row in table.rows:
            del row.cells[0]
        width -= 1


def _drop_ranges(table: Table) -> None:
    """Where column 1 is CoNLL-U's ID, multiword tokens and empty nodes are not words."""
    kept = [[row for row in block.rows if is_word(row.cells[0])] for block in table.blocks]
    for rows in kept:
        if not rows or any(row.cells[0] != str(i) for i, row in enumerate(rows, 1)):
            return
    for block, rows in zip(table.blocks, kept, strict=True):
        block.rows = rows


def _has_header(table: Table, options: Options) -> bool:
    """Whether the first row has names where the other rows have tags."""
    first, *others = table.rows
    columns = [
        position
        for position in range(len(first.cells))
        if roles.holds_tags(
            {row.cell(position) for row in others if row.cells != first.cells}, options
        )
    ]
    names = [x for x in columns if tag_of(first.cells[x], options.ids) is None]
    if not names or any(re.fullmatch("O|[BI]-.+", cell) for cell in first.cells):
        return False
    known = {cell.lower() for cell in first.cells} & {*roles.WORD_NAMES, *roles.TAG_NAMES}
    if known or (len(names) > 1 and len({first.cells[x] for x in names}) == len(names)):
        return True
    cause = f"{quote(first.cells[names[-1]])} is not a tag such as B-PER or O"
    cure = "if this row is a header, call the words' column token; types need a prefix"
    raise at(first.line, f"{cause}; {cure}")


def _sentences(block: Block, position: int) -> list[Block]:
    """A column that names the sentence does the work of blank lines. It may name it only once."""
    parts: list[Block] = []
    current = None
    for row in block.rows:
        name = row.cell(position)
        if not parts or name not in ("", current):
            current = name
            parts.append(Block([], [f"# sent_id = {name}", *block.comments]))
        parts[-1].rows.append(row)
    return parts

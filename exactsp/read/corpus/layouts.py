"""Which columns of a file of trees hold the words, the heads and the labels."""

from collections.abc import Sequence
from typing import NamedTuple

from exactsp.kernel.base import InputError, require
from exactsp.read.corpus.annotations import Options
from exactsp.read.corpus.roles import WORD_NAMES
from exactsp.read.corpus.table import Block, Row, Table, is_word, usual_width

NO_HEAD = ("_", "", "-1")
LABEL_NAMES = ("deprel", "rel", "relation", "label")


class Layout(NamedTuple):
    """The position of each column that is read. The defaults are those of CoNLL-U."""

    id: int | None = 0
    form: int = 1
    head: int = 6
    label: int | None = 7
    width: int = 10
    header: Sequence[str] = ()  # the row that names the columns

    @property
    def least(self) -> int:
        """How many cells a row needs."""
        return 1 + max(self.id or 0, self.form, self.head, self.label or 0)


def is_comment(row: Row, block: Block) -> bool:
    """In a narrow file with no ID in front, a word may start with # too."""
    if not row.text.lstrip().startswith("#"):
        return False
    if row.spaced or not any(cell.isdecimal() for cell in row.cells[1:]):
        return True
    return any(other.cells[0].isdecimal() and len(other.cells) > 4 for other in block.rows)


def layout_of(table: Table, options: Options) -> Layout:
    first = next((row.cells for row in table.rows), [])
    names = [cell.lower() for cell in first]
    if table.names:
        layout = _named(table, options)
    elif "head" in names and not any(name.isdecimal() for name in names):
        layout = _named(Table([], names), options)._replace(header=first)
    else:
        layout = _unnamed(table)
    if options.token_column is not None:
        layout = layout._replace(form=options.token_column)
    require(layout.label is not None or not options.labelled, "it has no column of arc labels")
    return layout


def _named(table: Table, options: Options) -> Layout:
    head, form = table.named(("head",)), table.named(WORD_NAMES)
    if head is None:
        raise InputError("global.columns names no HEAD, so the file holds no trees")
    has_words = form is not None or options.token_column is not None
    require(has_words, "no column is named FORM; name that of the words with --token-column")
    return Layout(table.named(("id",)), form or 0, head, table.named(LABEL_NAMES), len(table.names))


def _unnamed(whole: Table) -> Layout:
    """CoNLL-U's columns, unless there are more or fewer and the heads are elsewhere."""
    table = Table([], [])
    for block in whole.blocks:
        rows = [row for row in block.rows if is_word(row.cells[0]) and not is_comment(row, block)]
        table.blocks += [Block(rows)] if rows else []
    width, usual = usual_width(table.blocks), Layout()
    if 8 <= width <= 10 or not table.blocks:
        return usual
    heads = [x for x in range(1, min(width, 10)) if _holds_heads(table.values(x))]
    if not heads or (width > 10 and heads[0] == usual.head):
        return usual
    if width > 12 and heads[0] >= 8:  # CoNLL-2009: HEAD, PHEAD, DEPREL, PDEPREL
        return Layout(head=heads[0], label=heads[0] + 2, width=width)
    if len(heads) > 1:
        numbers = " and ".join(str(x + 1) for x in heads)
        raise InputError(f"columns {numbers} could be the heads; name them in # global.columns")
    (head,) = heads
    label = head + 1 if head + 1 < width else None
    if all(cell.isdecimal() for cell in table.values(0)):
        require(head > 1, "it has heads but no words; put a column of words, or of _, between them")
        return Layout(0, 1, head, label, width)
    return Layout(None, 0, head, label, width)


def _holds_heads(values: set[str]) -> bool:
    return "0" in values and all(value.isdecimal() or value in NO_HEAD for value in values)

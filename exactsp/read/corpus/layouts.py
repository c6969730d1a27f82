"""Which columns of a file of trees hold the words, the heads and the labels."""

import re
from typing import NamedTuple

from exactsp.kernel.base import require
from exactsp.read.corpus import roles
from exactsp.read.corpus.annotations import Options
from exactsp.read.corpus.table import RowBlock, Table, TableRow, is_word, tabulate, usual_width
from exactsp.read.corpus.tags import NO_HEAD, whole


class Layout(NamedTuple):
    """The position of each column that is read. The defaults are those of CoNLL-U."""

    id: int | None = 0
    form: int = 1
    heads: tuple[int, ...] = (6,)
    labels: tuple[int | None, ...] = (7,)  # for each of those
    width: int = 10

    @property
    def least(self) -> int:
        """How many cells a row needs."""
        return 1 + max(self.id or 0, self.form, self.heads[0], self.labels[0] or 0)


def is_comment(row: TableRow, block: RowBlock) -> bool:
    """In a narrow file with no ID in front, a word may start with # too."""
    if not row.text.lstrip().startswith("#"):
        return False
    if row.spaced or not any(cell.isdecimal() for cell in row.cells[1:]):
        return True
    return any(other.cells[0].isdecimal() and len(other.cells) > 4 for other in block.rows)


def table_of(blocks: list[RowBlock]) -> Table:
    table = tabulate(blocks, is_comment)
    first = [cell.lower() for cell in next((row.cells for row in table.rows), [])]
    is_header = {"head", *roles.WORD_NAMES} & {*first} and not any(map(str.isdecimal, first))
    return table.below_header(is_comment) if is_header and not table.names else table


def layout_of(whole_table: Table, options: Options) -> Layout:
    """CoNLL-U's columns, unless the names or the numbers in the table say otherwise."""
    table = Table([], whole_table.names)
    for block in whole_table.blocks:
        rows = [row for row in block.rows if is_word(row.cells[0]) and not is_comment(row, block)]
        table.blocks += [RowBlock(rows)] if rows else []
    names, form = table.names, table.named(roles.WORD_NAMES)
    if names:
        has_words = form is not None or options.token_column is not None
        require(has_words, "no column is named FORM; name that of the words with --token-column")
        number, width = table.named(("id",)), len(names)
        number = None if number is not None and roles.repeats(table, number) else number
    else:
        number = 0 if all(cell.isdecimal() for cell in table.values(0)) else None
        if number == 0 and roles.repeats(table, 0) and roles.counts_words(table, 1):
            number = 1  # after that of the sentence
        form, width = 0 if number is None else number + 1, usual_width(table.blocks)
    form = (form or 0) if options.token_column is None else options.token_column
    free = [x for x in roles.free_columns(table, form, options) if x > form and x != number]
    numbers = [x for x in free if _holds_heads(table.values(x))]
    heads = [x for x in numbers if not table.is_constant(x)] or numbers[:1]
    heads = sorted({*heads, *(x for x, name in enumerate(names) if name == "head")})
    if not names and (not heads or (heads == [6] and number != 1 and width <= 10 and width != 7)):
        cause = "it has heads but no words; put a column of words, or of _, between them"
        require(width != 2 or number is None or not _holds_heads(table.values(1)), cause)
        return Layout(form=1 if options.token_column is None else form)
    require(heads, "it names no HEAD, and no column holds heads")
    labels = _labels(names, heads, width)
    require(None not in labels or not options.labelled, "it has no column of arc labels")
    return Layout(number, form, tuple(heads), labels, width)


def _holds_heads(values: set[str]) -> bool:
    cells = {whole(value) for value in values} - NO_HEAD
    return "0" in cells and all(map(str.isdecimal, cells))


def _labels(names: list[str], heads: list[int], width: int) -> tuple[int | None, ...]:
    """They follow their heads one by one, or all together, as in HEAD PHEAD DEPREL PDEPREL."""
    if names:
        named = [x for x, name in enumerate(names) if re.search("rel|label", name)]
        if len(named) == len(heads):
            return tuple(named)
        return (min(named, default=None),) * len(heads)
    step = len(heads) if heads[-1] - heads[0] == len(heads) - 1 else 1
    step = 2 if width > 12 and heads[0] >= 8 and len(heads) == 1 else step  # CoNLL-2009
    return tuple(x + step if x + step < width else None for x in heads)

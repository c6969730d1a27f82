"""Trees in columns: CoNLL-U and its Plus, CoNLL-X, CoNLL-2009 and their like."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from exactsp.kernel.base import InputError, quote, require
from exactsp.kernel.base.limits import MAX_SIZE
from exactsp.read.corpus import metadata
from exactsp.read.corpus.annotations import SEPARATOR, Annotation, Options, Source, at
from exactsp.read.corpus.roles import WORD_NAMES
from exactsp.read.corpus.table import (
    Block,
    Row,
    Table,
    cut,
    declared_names,
    is_word,
    tabulate,
    usual_width,
)

SAMPLE = 50  # the sentences that show which column holds the heads
NO_HEAD = ("_", "", "-1")
_NUMBERS = frozenset(map(str, range(MAX_SIZE + 1)))
_STARTS = [f"\n{i}" for i in range(1, MAX_SIZE + 1)]
_COMMENTS = re.compile(r"\n*(?:#.*\n)*")
_RANGE = re.compile(r"\n[0-9]+[-.][0-9]+\t.*")


class Layout(NamedTuple):
    """The position of each column that is read."""

    id: int | None = 0
    form: int = 1
    head: int = 6
    label: int | None = 7
    width: int = 10
    header: Sequence[str] = ()  # the row that names the columns

    @property
    def least(self) -> int:
        return 1 + max(self.id or 0, self.form, self.head, self.label or 0)


def read(text: str, options: Options, source: Source) -> None:
    chunks = text.rstrip("\n").split("\n\n")
    layout = _layout(_table("\n\n".join(chunks[:SAMPLE]), 1), options)
    describes = metadata.is_wanted(options)
    line, comments = 1, []
    for chunk in chunks:
        regular = _regular(chunk, line, layout, options.labelled)
        if regular and not describes:
            source.annotations.append(regular)
        else:
            for block in cut(chunk, "\t" in chunk, line):
                comments += [row.text.strip() for row in block.rows if _is_comment(row, block)]
                if names := declared_names(comments):
                    layout = _layout(Table([], names), options)
                if found := regular or _irregular(block, layout, options.labelled):
                    keys, position = metadata.in_comments(comments), len(source.annotations) + 1
                    source.annotations.append(metadata.described(found, keys, position, options))
                    comments = []
        line += chunk.count("\n") + 2
    source.sentences = len(source.annotations)
    metadata.warn_of_weights(source, metadata.weight_comments(text), options)


def _table(text: str, line: int) -> Table:
    return tabulate(cut(text, "\t" in text, line), _is_comment)


def _is_comment(row: Row, block: Block) -> bool:
    """Without an ID in front, a word may start with # too."""
    has_head = not row.spaced and any(cell.isdecimal() for cell in row.cells[2:])
    return row.text.lstrip().startswith("#") and not (
        has_head and len(row.cells) == block.width < 8
    )


def _layout(table: Table, options: Options) -> Layout:
    first = next(table.rows, None)
    if table.names:
        layout = _named(table)
    elif (
        first
        and "head" in (names := [cell.lower() for cell in first.cells])
        and not any(name.isdecimal() for name in names)
    ):
        layout = _named(Table([], names))._replace(header=first.cells)
    else:
        layout = _unnamed(table)
    if options.token_column is not None:
        layout = layout._replace(form=options.token_column)
    require(layout.form >= 0, "no column is named FORM; name the words' with --token-column")
    require(layout.label is not None or not options.labelled, "it has no column of arc labels")
    return layout


def _named(table: Table) -> Layout:
    head, form = table.named(("head",)), table.named(WORD_NAMES)
    if head is None:
        raise InputError("global.columns names no HEAD, so the file holds no trees")
    label = table.named(("deprel", "rel", "relation", "label"))
    return Layout(table.named(("id",)), -1 if form is None else form, head, label, len(table.names))


def _unnamed(table: Table) -> Layout:
    """CoNLL-U's columns, unless there are more or fewer and the heads are elsewhere."""
    sentences = [[row for row in block.rows if _is_word(row, block, 0)] for block in table.blocks]
    table = Table([Block(rows) for rows in sentences if rows], [])
    width = usual_width(table.blocks)
    if not table.blocks or 8 <= width <= 10:
        return Layout()
    heads = [x for x in range(1, min(width, 10)) if _holds_heads(table.values(x))]
    if not heads or (width > 10 and heads[0] == Layout().head):
        return Layout()
    head = heads[0]
    if heads not in ([head], [head, head + 1]) or (width < 10 and len(heads) > 1):
        numbers = " and ".join(str(x + 1) for x in heads)
        raise InputError(f"columns {numbers} could be the heads; name them in # global.columns")
    numbered = head > 1 and all(cell.isdecimal() for cell in table.values(0))
    label = head + 1
    if width > 12 and all(cell in _NUMBERS or cell == "_" for cell in table.values(label)):
        label += 1  # CoNLL-2009 has HEAD, PHEAD, DEPREL, PDEPREL
    elif width > 12 and head == 9:
        label += 1
    return Layout(
        0 if numbered else None, int(numbered), head, label if label < width else None, width
    )


def _holds_heads(values: set[str]) -> bool:
    return "0" in values and values <= _NUMBERS.union(NO_HEAD)


def _is_word(row: Row, block: Block, number: int | None) -> bool:
    return not _is_comment(row, block) and (number is None or is_word(row.cell(number)))


def _regular(chunk: str, line: int, layout: Layout, labelled: bool) -> Annotation | None:
    """A sentence that needs no mending, cut in one go. `_irregular` would read it the same way."""
    comments = _COMMENTS.match(chunk)
    assert comments
    body = "\n" + chunk[comments.end() :]
    if layout.id != 0 or "global." in comments[0] or layout.least > layout.width:
        return None
    line += comments[0].count("\n")
    width = layout.width
    # A row's first cell keeps its line break, so the IDs show that no row is too wide or narrow.
    cells = body.replace("\n", "\t\n").split("\t")
    size = body.count("\n")
    if cells[1::width] != _STARTS[:size] and body.startswith("\n1\t"):
        body, ranges = _RANGE.subn("", body)
        cells, size = body.replace("\n", "\t\n").split("\t"), size - ranges
    if len(cells) != 1 + size * width or cells[1::width] != _STARTS[:size] or not layout.form:
        return None
    words = SEPARATOR.join(cells[1 + layout.form :: width])
    heads = cells[1 + layout.head :: width]
    if " " in words or not _NUMBERS.issuperset(heads):
        return None
    if labelled and layout.label is not None:
        heads = _with_labels(heads, cells[1 + layout.label :: width])
    return Annotation(words, " ".join(heads), line)


def _irregular(block: Block, layout: Layout, labelled: bool) -> Annotation | None:
    rows = [row for row in block.rows if row.cells != layout.header]
    rows = [_mended(row, layout) for row in rows if _is_word(row, block, layout.id)]
    rows = [row for row in rows if _is_word(row, block, layout.id)]
    if not rows:
        return None
    for i, row in enumerate(rows, 1):
        _check(row, i, layout)
    words = SEPARATOR.join(row.cells[layout.form] for row in rows)
    heads = []
    for i, row in enumerate(rows, 1):
        head = row.cells[layout.head]
        if head in NO_HEAD:
            return Annotation(words, "", rows[0].line, f"word {i} has no head")
        if not re.fullmatch("[0-9]+", head):
            cause = f"the head, in column {layout.head + 1}, is {quote(head)}, not a number"
            raise at(row.line, cause)
        heads.append(head.lstrip("0") or "0")
    if labelled and layout.label is not None:
        heads = _with_labels(heads, [row.cells[layout.label] for row in rows])
    return Annotation(words, " ".join(heads), rows[0].line)


def _mended(row: Row, layout: Layout) -> Row:
    """A row that is indented with tabs, or has spaces in place of some."""
    if layout.id == 0 and not row.cells[0]:
        row = row._replace(cells=[cell.strip(" ") for cell in row.text.strip().split("\t")])
    if len(row.cells) < layout.least:
        row = row._replace(cells=re.split("[ \t]+", row.text.strip()), spaced=True)
    return row


def _check(row: Row, word: int, layout: Layout) -> None:
    count = len(row.cells)
    if count < layout.least:
        expected = "CoNLL-U and CoNLL-X have" if layout.width == 10 else "the file should have"
        cause = f"{count} columns, but {expected} {layout.width}: {quote(row.text.strip())}"
        raise at(row.line, cause)
    # Past column 12, CoNLL-2009 has a column for each predicate of the sentence.
    if layout.width <= 10 and (row.spaced or layout.width < 8) and any(row.cells[layout.width :]):
        cure = "; set them apart with tabs" if row.spaced else ""
        raise at(row.line, f"{count} columns, not {layout.width}{cure}")
    if layout.id is None:
        return
    number = row.cells[layout.id]
    if not number.isdigit():
        raise at(row.line, f"the ID is {quote(number)}, not a word's number")
    if number.lstrip("0") != str(word):
        cure = "; is a blank line missing?" if number == "1" else ""
        raise at(row.line, f"the ID is {quote(number)}, but this is word {word}{cure}")


def _with_labels(heads: Sequence[str], labels: Sequence[str]) -> list[str]:
    pairs = zip(heads, labels, strict=True)
    return [f"{head}:{'_'.join(label.split()) or '_'}" for head, label in pairs]

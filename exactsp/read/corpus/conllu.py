"""Trees in columns: CoNLL-U and its Plus, CoNLL-X, CoNLL-2009 and their like."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from exactsp.kernel.base import quote
from exactsp.kernel.base.limits import MAX_SIZE
from exactsp.read.corpus import metadata
from exactsp.read.corpus.annotations import SEPARATOR, Annotation, Options, Source, at
from exactsp.read.corpus.layouts import Layout, is_comment, layout_of, table_of
from exactsp.read.corpus.roles import HEADS, UNUSED, WORDS
from exactsp.read.corpus.spreadsheets import Lines
from exactsp.read.corpus.survey import Survey
from exactsp.read.corpus.table import RowBlock, Table, TableRow, cut, declared_names, is_word
from exactsp.read.corpus.tags import NO_HEAD, whole

LABELS = "labels"
SAMPLE = 5_000  # characters; the rows in them show whether a file is CoNLL-U
_IDS = [str(i) for i in range(1, MAX_SIZE + 1)]
_ROW = r"\n([0-9]++)\t([^\t]*+)" + r"\t[^\t]*+" * 4 + r"\t(0|[1-9][0-9]*+)\t"
_ROWS = {False: re.compile(_ROW + ".*+"), True: re.compile(_ROW + r"([^\t\n]*+).*+")}
_OPENING = re.compile(r"\n*(?:\n#(?! *global\.).*+)*+(?:\n[0-9]+-[0-9]+\t.*)?")
_RANGE = re.compile(r"\n[0-9]+[-.][0-9]+\t.*")
# A comment that may hold a weight. Most files have none, and need no closer look.
_TELLING = re.compile(r"\n#(?! text = | sent_id = \S*+(?:\n|$))(?:.*[0-9]| *(?i:p|weight|count))")
# A number in the last two columns is a second head, or may be a weight.
_NUMBER_AT_END = re.compile(r"\n1\t(?:[^\t\n]*+\t){7,8}[-.0-9]*[0-9][\t\n]")


def read(text: str, records: Lines | None, options: Options, source: Source) -> None:
    end = text.find("\n\n", SAMPLE)
    sample = text if end < 0 else text[:end]
    has_number = _NUMBER_AT_END.search("\n" + sample) or _NUMBER_AT_END.search(text)
    if records is None and options.columns is None and not has_number:
        table = table_of(cut(enumerate(sample.split("\n"), 1), "\t" in sample))
        if not table.names and layout_of(table, options) == Layout():
            keys = metadata.in_comments(x for block in table.blocks for x in block.comments)
            source.roles = dict.fromkeys([*map(str, range(1, 11)), *keys], UNUSED)
            source.roles |= {"2": WORDS, "7": HEADS} | ({"8": LABELS} if options.labelled else {})
            source.roles |= {options.weights: "weights"} if options.weights else {}
            return _read_conllu(text, options, source)
    lines = records or enumerate(text.split("\n"), 1)
    lines = ((number, unicodedata.normalize("NFC", line)) for number, line in lines)
    _read_table(table_of(cut(lines, records is not None or "\t" in text)), options, source)


def _read_table(table: Table, options: Options, source: Source) -> None:
    layout = layout_of(table, options)
    blocks = [replace(block, rows=_words(block, layout)) for block in table.blocks]
    table.blocks = [block for block in blocks if block.rows]
    if not table.blocks:
        return
    labels = dict(zip(layout.heads, layout.labels, strict=True))
    for blank, block, x in Survey(table, layout.form, HEADS, options).read(layout.heads, source):
        passed_by = len(layout.heads) > 1 and set(block.column(x)) <= NO_HEAD
        label = labels.get(x, x + 1) if options.labelled else None
        source.annotations += [] if passed_by else [_tree(blank, block.rows, layout, x, label)]
        source.roles |= {} if label is None else {table.key(label): LABELS}


def _read_conllu(text: str, options: Options, source: Source) -> None:
    """Sentence by sentence, for speed."""
    always = options.align != "words" or options.weights is not None
    layout = usual = Layout()
    line = 1
    comments: list[str] = []

    def add(found: Annotation) -> None:
        if always or comments:
            position = len(source.annotations) + 1
            found = metadata.described(found, metadata.in_comments(comments), position, options)
            comments.clear()
        source.annotations.append(found)

    for chunk in text.split("\n\n"):
        chunk = unicodedata.normalize("NFC", chunk)  # free for the many that are ASCII
        first, lines = line, chunk.count("\n") + 1
        line += lines + 1
        if layout is usual and (regular := _regular("\n" + chunk, first, lines, options.labelled)):
            found, opening = regular
            if always or comments or _TELLING.search(opening):
                comments += [x for x in opening.split("\n") if x.startswith("#")]
                add(found)
            else:
                source.annotations.append(found)
            continue
        for block in cut(enumerate(chunk.split("\n"), first), "\t" in chunk):
            comments += [row.text.strip() for row in block.rows if is_comment(row, block)]
            if names := declared_names(comments):
                layout = layout_of(Table([], names), options)
            if rows := _words(block, layout):
                blank = RowBlock(rows).blank(layout.form)
                label = layout.labels[0] if options.labelled else None
                add(_tree(blank, rows, layout, layout.heads[0], label))
    source.sentences = len(source.annotations)


def _regular(chunk: str, line: int, lines: int, labelled: bool) -> tuple[Annotation, str] | None:
    """A sentence that needs no mending, and its comments. It starts with a line break.

    It is cut in one go. `_words` and `_tree` would read it the same way, row by row.
    """
    step = 5 if labelled else 4
    comments, *cells = _ROWS[labelled].split(chunk)
    size, skipped = len(cells) // step, comments.count("\n")
    # With as many rows as lines, no cell runs over a line's end and nothing lies between rows.
    if size + skipped != lines:
        shorter, ranges = _RANGE.subn("", chunk)
        found = _regular(shorter, line, lines - ranges, labelled) if ranges else None
        return found and (found[0]._replace(line=line + skipped), found[1])
    words, heads = SEPARATOR.join(cells[1::step]), cells[2::step]
    if not size or cells[::step] != _IDS[:size] or " " in words or not _OPENING.fullmatch(comments):
        return None
    if labelled:
        heads = _with_labels(heads, cells[3::step])
    return Annotation(words, " ".join(heads), line + skipped), comments


def _words(block: RowBlock, layout: Layout) -> list[TableRow]:
    rows = [_mended(row, layout) for row in block.rows if not is_comment(row, block)]
    return [row for row in rows if layout.id is None or is_word(row.cell(layout.id))]


def _tree(
    blank: Annotation, rows: list[TableRow], layout: Layout, column: int, label: int | None
) -> Annotation:
    for i, row in enumerate(rows, 1):
        _check(row, i, layout)
    heads = []
    for i, row in enumerate(rows, 1):
        head = whole(row.cell(column))
        if head in NO_HEAD:
            return blank._replace(fault=f"word {i} has no head")
        if not re.fullmatch("[0-9]+", head):
            raise at(row.line, f"the head, in column {column + 1}, is {quote(head)}, not a number")
        heads.append(head.lstrip("0") or "0")
    if label is not None:
        heads = _with_labels(heads, RowBlock(rows).column(label))
    return blank._replace(structure=" ".join(heads))


def _mended(row: TableRow, layout: Layout) -> TableRow:
    """A row that is indented with tabs, or has spaces in place of some."""
    if layout.id == 0 and not row.cells[0]:
        row = replace(row, cells=[cell.strip(" ") for cell in row.text.strip().split("\t")])
    if len(row.cells) < layout.least:
        row = replace(row, cells=re.split("[ \t]+", row.text.strip()), spaced=True)
    return row


def _check(row: TableRow, word: int, layout: Layout) -> None:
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

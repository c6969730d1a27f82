"""Trees in columns: CoNLL-U and its Plus, CoNLL-X, CoNLL-2009 and their like."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from exactsp.kernel.base import quote
from exactsp.kernel.base.limits import MAX_SIZE
from exactsp.read.corpus import metadata
from exactsp.read.corpus.annotations import SEPARATOR, Annotation, Options, Source, at
from exactsp.read.corpus.layouts import NO_HEAD, Layout, is_comment, layout_of
from exactsp.read.corpus.table import Block, Row, Table, cut, declared_names, is_word, tabulate

SAMPLE = 20_000  # characters; the rows in them show which column holds the heads
_NUMBERS = frozenset(map(str, range(MAX_SIZE + 1)))
_STARTS = [f"\n{i}" for i in range(1, MAX_SIZE + 1)]
_COMMENTS = re.compile(r"\n*(?:#.*\n)*")
_RANGE = re.compile(r"\n[0-9]+[-.][0-9]+\t.*")


def read(text: str, options: Options, source: Source) -> None:
    chunks = text.split("\n\n")
    layout = _first_layout(text, chunks[0], options)
    reads_comments = metadata.is_wanted(options)
    line = 1
    comments: list[str] = []
    for chunk in chunks:
        chunk = unicodedata.normalize("NFC", chunk)  # free for the many that are ASCII
        if regular := _regular(chunk, line, layout, options.labelled):
            found, opening, line = regular
            if reads_comments:
                found = _described(found, comments + opening.split("\n"), options, source)
                comments = []
            source.annotations.append(found)
            continue
        for block in cut(chunk, "\t" in chunk, line):
            comments += [row.text.strip() for row in block.rows if is_comment(row, block)]
            if names := declared_names(comments):
                layout = layout_of(Table([], names), options)
            if irregular := _irregular(block, layout, options.labelled):
                source.annotations.append(_described(irregular, comments, options, source))
                comments = []
        line += chunk.count("\n") + 2
    source.sentences = len(source.annotations)
    metadata.warn_of_weights(source, metadata.weight_comments(text), options)


def _described(
    found: Annotation, comments: list[str], options: Options, source: Source
) -> Annotation:
    keys = metadata.in_comments(comments)
    return metadata.described(found, keys, len(source.annotations) + 1, options)


def _first_layout(text: str, first: str, options: Options) -> Layout:
    if _regular(first, 1, Layout(), labelled=False):
        return layout_of(Table([], []), options)
    end = text.find("\n\n", SAMPLE)
    sample = text if end < 0 else text[:end]
    return layout_of(tabulate(cut(sample, "\t" in sample), is_comment), options)


def _regular(
    chunk: str, line: int, layout: Layout, labelled: bool
) -> tuple[Annotation, str, int] | None:
    """A sentence that needs no mending, its comments, and the line of the next chunk.

    It is cut in one go, for speed. `_irregular` would read it the same way, row by row.
    """
    number, form, head, label, width, _ = layout
    opening = _COMMENTS.match(chunk)
    comments = opening[0] if opening else ""
    if number != 0 or not 0 < form < width or "global." in comments:
        return None
    line += comments.count("\n")
    body = "\n" + chunk[len(comments) :]
    if cells := _cells(body, width):
        rows = len(cells) // width
    elif cells := _cells(_RANGE.sub("", body), width):
        skipped = body.count("\n", 0, body.find("\n1\t"))
        line, rows = line + skipped, body.count("\n") - skipped
    else:
        return None
    words, heads = SEPARATOR.join(cells[1 + form :: width]), cells[1 + head :: width]
    if " " in words or not _NUMBERS.issuperset(heads):
        return None
    if labelled and label is not None:
        heads = _with_labels(heads, cells[1 + label :: width])
    return Annotation(words, " ".join(heads), line), comments, line + rows + 1


def _cells(body: str, width: int) -> list[str] | None:
    """All the cells, after an empty one, if the rows are this wide and are numbered from 1."""
    # A row's first cell keeps its line break, so the IDs show that no row is too wide or narrow.
    flat = body.replace("\n", "\t\n")
    cells, size = flat.split("\t"), len(flat) - len(body)
    is_regular = size and len(cells) == 1 + size * width and cells[1::width] == _STARTS[:size]
    return cells if is_regular else None


def _irregular(block: Block, layout: Layout, labelled: bool) -> Annotation | None:
    rows = [row for row in block.rows if row.cells != layout.header and not is_comment(row, block)]
    rows = [_mended(row, layout) for row in rows]
    if layout.id is not None:
        rows = [row for row in rows if is_word(row.cell(layout.id))]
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
        row = replace(row, cells=[cell.strip(" ") for cell in row.text.strip().split("\t")])
    if len(row.cells) < layout.least:
        row = replace(row, cells=re.split("[ \t]+", row.text.strip()), spaced=True)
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

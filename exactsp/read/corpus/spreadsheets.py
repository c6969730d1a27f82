"""What a spreadsheet saves, as plain cells between tabs."""

import csv
import re
from collections.abc import Iterator

from exactsp.read.corpus.annotations import at
from exactsp.read.corpus.metadata import COMMENT

Lines = Iterator[tuple[int, str]]  # each with its number
_OPENS = re.compile(r'"(?<![^\t\n]")')
_CELL = re.compile(r'"(?<![^\t\n]")((?:[^"\t]|"")*+)"(?![^\t\n])')
_COMMENT_LINE = re.compile("^#.*", re.MULTILINE)
_SEP = re.compile(r'"?sep=(.)"?.*\n')  # Excel's first line
_ROW = re.compile(r"[,;\t](?:O|[BI]-\w+|[0-9]+)\n")


def _is_quoted(text: str) -> bool:
    """In most corpora a quotation mark is a word, which `csv` would take to open a cell."""
    first = _OPENS.search(text)
    if first is None or not _CELL.match(text, first.start()):
        return False
    rows = _COMMENT_LINE.sub("", text)
    needed = text.startswith('"') or any(re.search('[",; \n]', x) for x in _CELL.findall(rows))
    return needed and '"' not in _CELL.sub("", rows)


def _delimiter(text: str) -> str | None:
    rows = re.sub('"[^"]*"', "x", _COMMENT_LINE.sub("", text)).split("\n")
    lines = [line for line in rows if line.strip()]
    return next((x for x in "\t;," if lines and all(x in line for line in lines)), None)


def spreadsheet(text: str, name: str) -> Lines | None:
    """Its records, unless the text is plain cells already."""
    if declared := _SEP.match(text):
        return _records("\n" + text[declared.end() :], declared[1])
    if re.match(r'("[^"\n]+" )+"[^"\n]+"\n', text):  # R's write.table
        return _records(text, " ")
    delimiter = _delimiter(text) if name.lower().endswith((".csv", ".csv.gz")) else None
    if delimiter in (None, "\t") and not _is_quoted(text):
        return None
    return _records(text, delimiter or "\t")


def _records(text: str, delimiter: str) -> Lines:
    def escaped(line: str) -> str:
        """A comment is one cell, whatever it holds."""
        whole = line.rstrip(delimiter).replace('"', '""')
        return f'"{whole}"\n' if COMMENT.match(line) else line + "\n"

    reader = csv.reader(map(escaped, text.split("\n")), delimiter=delimiter, strict=True)
    number, cure = 1, 'write a word that is a quotation mark as """"'
    try:
        for cells in reader:
            if reader.line_num > number and any(map(_ROW.search, cells)):
                raise at(number, f"a quoted cell runs over other rows; {cure}")
            yield number, "\t".join(re.sub("[\t\n]", " ", cell) for cell in cells)
            number = reader.line_num + 1
    except csv.Error as error:
        raise at(number, f"a quoted cell cannot be read: {error}; {cure}") from None

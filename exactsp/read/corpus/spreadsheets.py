"""What a spreadsheet saves, as plain cells between tabs."""

import csv
import re

from exactsp.read.corpus.annotations import at
from exactsp.read.corpus.metadata import COMMENT

_LINE_WITH_QUOTE = re.compile(r'^(?!#)[^"\n]*".*', re.MULTILINE)
_QUOTED = re.compile(r'"(?:[^"]|"")*"')


def _is_quoted(text: str) -> bool:
    """In most corpora a quotation mark is a word, which `csv` would take to open a cell."""
    needed = text.startswith('"')
    for line in _LINE_WITH_QUOTE.finditer(text) if '"' in text else ():
        for cell in line[0].split("\t"):
            if '"' in cell and not _QUOTED.fullmatch(cell):
                return False
            needed = needed or ('"' in cell and re.search('[",; ]', cell[1:-1]) is not None)
    return needed


def _csv_delimiter(text: str) -> str | None:
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")]
    return next((x for x in "\t;," if lines and all(x in line for line in lines)), None)


def plain_cells(text: str, name: str) -> str:
    delimiter = _csv_delimiter(text) if name.lower().endswith((".csv", ".csv.gz")) else None
    if delimiter in (None, "\t") and not _is_quoted(text):
        return text
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        if COMMENT.match(line):
            lines.append(line.rstrip(delimiter))
            continue
        try:
            cells = next(csv.reader([line], delimiter=delimiter or "\t", strict=True))
        except csv.Error as error:
            raise at(number, f"a quoted cell cannot be read: {error}") from None
        lines.append("\t".join(cell.replace("\t", " ") for cell in cells))
    return "\n".join(lines)

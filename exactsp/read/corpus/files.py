"""Corpus files and folders, each read by the reader that its content calls for."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from exactsp.families import family
from exactsp.kernel.base import require
from exactsp.read.corpus import columns, conllu, jsonl, masks, schemes, tagged_table
from exactsp.read.corpus.annotations import Options, Source
from exactsp.read.corpus.spreadsheets import spreadsheet
from exactsp.read.corpus.table import cut, has_tabs
from exactsp.read.text import decode, naming, read_bytes

MAX_BYTES = 512 * 2**20
# In a folder: hidden files, its own documentation, and what an earlier audit wrote there.
_NOT_DATA = re.compile(
    r"\..*|__MACOSX|thumbs\.db|desktop\.ini|(readme|licen[cs]e)\b.*|.*\.cert\.json|"
    r"report\.html|sentences\.csv|ill-formed\.csv",
    re.IGNORECASE,
)
_PACKED = {
    b"PK\x03\x04": "a workbook, such as .xlsx, or a zip archive",
    b"\xd0\xcf\x11\xe0": "a workbook in the old format .xls",
    b"PAR1\x15": "a Parquet file",
}
_JSON = re.compile(r'[\s\[]*\{\s*"|\s*\[\s*\[\s*"')


def _is_data(path: Path) -> bool:
    return not any(map(_NOT_DATA.fullmatch, path.parts))


def files_in(paths: Iterable[Path]) -> list[Path]:
    """Each file once, however it was named: reading it twice would double its votes."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = [path]
        if path.is_dir():
            inside = (file for file in sorted(path.rglob("*")) if file.is_file())
            files = [file for file in inside if _is_data(file.relative_to(path))]
            require(files, f"{path}: the folder holds no files to read")
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def read_source(path: Path, options: Options) -> Source:
    source = Source(str(path))
    with naming(path):
        data = read_bytes(path, MAX_BYTES)
        for start, what in _PACKED.items():
            require(not data.startswith(start), f"it is {what}; save the table as CSV")
        text = decode(data)
        del data
        is_json = _JSON.match(text) is not None
        if family(options.space).annotates == "trees":
            require(not is_json, "trees are read from columns, as in CoNLL-U, and not from JSON")
            conllu.read(text, spreadsheet(text, path.name), options, source)
        else:
            text = unicodedata.normalize("NFC", text)
            if is_json:
                table = jsonl.read(text, options)
            else:
                records = spreadsheet(text, path.name)
                lines = records or enumerate(text.split("\n"), 1)
                table = tagged_table.read(cut(lines, bool(records) or has_tabs(text)), options)
            columns.read(table, options, source)
            schemes.convert(source, options)
        if options.align == "words":
            masks.check(source, refuse=True)
    if not source.annotations:
        source.warnings["empty"] = "it holds no annotations"
    return source

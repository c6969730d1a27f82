"""A file as a table: a row for each word, and a block of rows for each sentence."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from exactsp.kernel.base import InputError, quote
from exactsp.read.corpus.annotations import SEPARATOR, Annotation, at

_INNER_TAB = re.compile(r"^(?!# )[^\t\n]*\S *\t[\t ]*\S|^\t+\S+\t+\S", re.MULTILINE)
_DECLARED = re.compile(r"#\s*global\.columns\s*=(.*)")
_BREAK = re.compile(r"\s*(?:$|-DOCSTART-)", re.IGNORECASE)
_NOT_A_WORD = re.compile(r"[0-9]+[-.][0-9]+")  # a multiword token, or an empty node


@dataclass(slots=True)
class TableRow:
    line: int
    text: str
    cells: list[str]
    spaced: bool  # cut at spaces, so that no cell can be empty or hold a space

    def cell(self, position: int) -> str:
        """Editors drop the tabs at the end of a line, so a cell past the end is empty."""
        return self.cells[position] if position < len(self.cells) else ""


@dataclass
class RowBlock:
    rows: list[TableRow] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    keys: dict[str, str] = field(default_factory=dict)  # what else is said of the whole sentence
    own: dict[str, dict[str, str]] = field(default_factory=dict)  # and of one column, by its key

    @property
    def width(self) -> int:
        return max([len(row.cells) for row in self.rows])

    def column(self, position: int) -> list[str]:
        try:
            return [row.cells[position] for row in self.rows]
        except IndexError:
            return [row.cell(position) for row in self.rows]

    def blank(self, words: int) -> Annotation:
        """Its sentence, with no structure yet."""
        return Annotation(SEPARATOR.join(self.column(words)), "", self.rows[0].line)


@dataclass
class Table:
    blocks: list[RowBlock]
    names: list[str]  # of the columns, in lower case, if the file gives them
    has_records: bool = False  # so that each block is surely one sentence

    @property
    def rows(self) -> Iterator[TableRow]:
        return (row for block in self.blocks for row in block.rows)

    @cached_property
    def width(self) -> int:
        """Ask only once the rows are mended."""
        return max((block.width for block in self.blocks), default=0)

    def column(self, position: int) -> list[str]:
        return [cell for block in self.blocks for cell in block.column(position)]

    def values(self, position: int) -> set[str]:
        return set(self.column(position))

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(self.names)

    def key(self, position: int) -> str:
        """A column's name, or else its number."""
        name = self.names[position] if position < len(self.names) else ""
        return name if name and self._uses[name] == 1 else str(position + 1)

    def position(self, key: str, flag: str) -> int:
        if key not in self.names and not (key.isdecimal() and 0 < int(key[:9]) <= self.width):
            raise InputError(f"{flag} is {quote(key)}, but there is no such column")
        return self.names.index(key) if key in self.names else int(key) - 1

    def without(self, keys: Container[str | None]) -> list[int]:
        """The columns that none of the keys names."""
        return [x for x in range(self.width) if self.key(x) not in keys and str(x + 1) not in keys]

    def is_constant(self, position: int) -> bool:
        """Whether the column says one thing of each sentence, if only beside one of its words."""
        return all(len(set(block.column(position)) - {""}) <= 1 for block in self.blocks)

    def named(self, names: tuple[str, ...]) -> int | None:
        """The column that has the first of these names to occur."""
        return next((self.names.index(name) for name in names if name in self.names), None)

    def below_header(self, is_comment: Callable[[TableRow, RowBlock], bool]) -> "Table":
        """The first row names the columns. Files that were joined repeat it."""
        header = self.blocks[0].rows[0].cells
        for block in self.blocks:
            block.rows = [row for row in block.rows if row.cells != header]
        below = tabulate(self.blocks, is_comment)
        numbers = [row.cells[0] for row in below.rows if len(row.cells) == len(header) + 1]
        has_row_names = len(set(filter(str.isdecimal, numbers))) == len(below.column(0))  # from R
        return Table(below.blocks, [""] * has_row_names + [cell.lower() for cell in header])


def has_tabs(text: str) -> bool:
    """Whether a tab stands between two cells, and not only in a comment or a margin."""
    return "\t" in text and _INNER_TAB.search(text) is not None


def cut(lines: Iterable[tuple[int, str]], tabs: bool) -> list[RowBlock]:
    """The runs of lines between blank ones."""
    blocks = [RowBlock()]
    for number, line in lines:
        if _BREAK.match(line):
            if blocks[-1].rows:
                blocks.append(RowBlock())
        elif tabs and "\t" in line:
            cells = line.split("\t")
            if " " in line:
                cells = [cell.strip(" ") for cell in cells]
            blocks[-1].rows.append(TableRow(number, line, cells, False))
        else:
            cells = [cell for cell in line.replace("\t", " ").split(" ") if cell]
            blocks[-1].rows.append(TableRow(number, line, cells, True))
    return [block for block in blocks if block.rows]


def usual_width(blocks: list[RowBlock]) -> int:
    """That of most rows, but for those that may be comments or lack their word."""
    rows = [row for block in blocks for row in block.rows]
    widths = Counter([len(row.cells) for row in rows if row.text[0] not in "# \t"])
    widths = widths or Counter([len(row.cells) for row in rows if row.text[0] != "#"])
    widths = widths or Counter([len(row.cells) for row in rows])
    # A word with a space makes a row wider, so the narrower wins a tie.
    return max(widths, key=lambda width: (widths[width], width > 1, -width), default=2)


def tabulate(blocks: list[RowBlock], is_comment: Callable[[TableRow, RowBlock], bool]) -> Table:
    """Set apart the comments that open each block. Those of an empty block pass to the next."""
    table, comments = Table([], []), []
    for block in blocks:
        start = 0
        comments += block.comments
        while start < len(block.rows) and is_comment(block.rows[start], block):
            comments.append(block.rows[start].text.strip())
            start += 1
        if start < len(block.rows):
            declared = declared_names(comments)
            table.names = table.names or declared
            if declared not in ([], table.names):
                raise at(block.rows[0].line, "global.columns changes here; split the file in two")
            table.blocks.append(RowBlock(block.rows[start:], comments))
            comments = []
    return table


def declared_names(comments: list[str]) -> list[str]:
    """The columns of CoNLL-U Plus."""
    matches = [match for match in map(_DECLARED.fullmatch, comments) if match]
    return matches[-1][1].lower().split() if matches else []


def is_word(number: str) -> bool:
    """Whether a row with this ID is a word of the sentence."""
    return _NOT_A_WORD.fullmatch(number) is None

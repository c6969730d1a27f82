"""A document on the console. Text goes in as `Text`, so that none is read as markup."""

from collections.abc import Iterable, Sequence
from io import BytesIO, TextIOWrapper
from itertools import groupby

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from exactsp.render.document import Passage, Tabular
from exactsp.render.formats.plain import plain, sections, texts
from exactsp.render.names import spell_signs, visible
from exactsp.render.streams import exit_on_failed_write

WIDTH = 100  # when there is no terminal to ask


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with 1, our status for "false"


class _Buffer(TextIOWrapper):
    def write(self, text: str) -> int:
        return super().write(spell_signs(text, self.encoding))


def literal(text: str, style: str = "") -> Text:
    return Text(visible(text), style)


def table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Table:
    columns = [Column(literal(heading), overflow="fold") for heading in headings]
    grid = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        grid.add_row(*(literal(cell) if isinstance(cell, str) else cell for cell in row))
    return grid


def _lines(section: Sequence[Passage]) -> Text:
    return Text("\n").join(literal(text) for passage in section for text in texts(passage))


def _alone(passage: Passage) -> RenderableType:
    if not isinstance(passage, Tabular):
        return _lines([passage])
    rows = [[plain(cell) for cell in row] for row in passage.rows]
    heading = [literal(passage.heading, "bold")] if passage.heading else []
    return Group(*heading, table([plain(column) for column in passage.columns], rows))


def _is_labelled(section: Sequence[Passage]) -> bool:
    return bool(section[0].heading) and not isinstance(section[0], Tabular)


def renderable(passages: Iterable[Passage]) -> RenderableType:
    """Headings stand in a column of their own. Empty lines set off whatever else there is."""
    parts: list[RenderableType] = []
    for labelled, run in groupby(sections(passages), _is_labelled):
        if not labelled:
            parts += [part for (passage,) in run for part in ("", _alone(passage))]
            continue
        labels = Column(style="bold", no_wrap=True)
        grid = Table.grid(labels, Column(overflow="fold"), padding=(0, 2))
        for section in run:
            grid.add_row(literal(section[0].heading), _lines(section))
        parts += ["", grid]
    return Group(*parts[1:])


def to_string(shown: RenderableType, encoding: str = "utf-8") -> str:
    """Text that `encoding` can hold. Outside Unicode, rich draws its rules in ASCII."""
    buffer = _Buffer(BytesIO(), encoding, errors="backslashreplace")
    console = Console(file=buffer, width=WIDTH, force_jupyter=False, color_system=None, emoji=False)
    console.print(shown)
    buffer.seek(0)
    return "\n".join(line.rstrip() for line in buffer.read().splitlines())


def show(shown: RenderableType) -> None:
    console = _Console(emoji=False)
    with exit_on_failed_write():
        if console.is_terminal:
            console.print(shown)
        else:
            print(to_string(shown, console.encoding))

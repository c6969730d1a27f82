"""The console. Users' words go in as `Text`, so that none is read as markup."""

from collections.abc import Iterable, Sequence
from io import BytesIO, TextIOWrapper

from rich import box
from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text

from exactsp.render import words
from exactsp.render.plain import spell_signs
from exactsp.render.step import Step
from exactsp.render.streams import exit_on_failed_write

WIDTH = 100  # when there is no terminal to ask


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with 1, our status for "false"


class _Buffer(TextIOWrapper):
    def write(self, text: str) -> int:
        return super().write(spell_signs(text, self.encoding))


def literal(text: str, style: str = "") -> Text:
    return Text(words.visible(text), style)


def to_string(renderable: RenderableType, encoding: str = "utf-8") -> str:
    """Text that `encoding` can hold. Outside Unicode, rich draws its rules in ASCII."""
    buffer = _Buffer(BytesIO(), encoding, errors="backslashreplace")
    plain = Console(file=buffer, width=WIDTH, force_jupyter=False, color_system=None, emoji=False)
    plain.print(renderable)
    buffer.seek(0)
    return "\n".join(line.rstrip() for line in buffer.read().splitlines())


def show(renderable: RenderableType) -> None:
    console = _Console(emoji=False)
    with exit_on_failed_write():
        if console.is_terminal:
            console.print(renderable)
        else:
            print(to_string(renderable, console.encoding))


def table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Table:
    columns = [Column(literal(heading), overflow="fold") for heading in headings]
    grid = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        grid.add_row(*(literal(cell) if isinstance(cell, str) else cell for cell in row))
    return grid


def labelled(lines: dict[str, str], before: Iterable[Step] = ()) -> Table:
    """A label and its value on each row. Those `before` may have several lines to a label."""
    grid = Table.grid(Column(style="bold", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for key, values, _ in before:
        grid.add_row(literal(key), Text("\n").join(map(literal, values)))
    for key, value in lines.items():
        grid.add_row(literal(key), literal(value))
    return grid

"""A document in HTML, for a notebook."""

from collections.abc import Iterable, Sequence
from html import escape

from exactsp.render.document import Inline, Passage, Tabular
from exactsp.render.formats.plain import plain, sections, texts

CELL = "text-align: left; padding: .1em .6em"


def _row(tag: str, cells: Sequence[Inline]) -> str:
    shown = [f'<{tag} style="{CELL}">{escape(plain(cell))}</{tag}>' for cell in cells]
    return f"<tr>{''.join(shown)}</tr>"


def _section(section: Sequence[Passage]) -> str:
    first = section[0]
    heading = f"<b>{escape(first.heading)}:</b> " if first.heading else ""
    if isinstance(first, Tabular):
        rows = [_row("th", first.columns), *(_row("td", row) for row in first.rows)]
        return "\n".join([f"{heading}<table>", *rows, "</table>"])
    lines = "<br>\n".join(escape(text) for passage in section for text in texts(passage))
    return f'<p style="margin: .3em 0 .3em 2em; text-indent: -2em">{heading}{lines}</p>'


def html(title: str, passages: Iterable[Passage]) -> str:
    """The classes keep MathJax from reading a name as a formula."""
    body = "\n".join([f"<strong>{escape(title)}</strong>", *map(_section, sections(passages))])
    return f'<div class="exactsp tex2jax_ignore mathjax_ignore">\n{body}\n</div>'

"""A document as lines of plain text. This module is light: `verify` uses it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from exactsp.notation import brief, write
from exactsp.render.document import (
    Code,
    Display,
    Figure,
    Inline,
    Items,
    Math,
    Name,
    Paragraph,
    Parameter,
    Passage,
    Scalar,
    Tabular,
    Typeset,
)
from exactsp.render.names import WHOLE, visible


def arrange(pattern: str, parts: Sequence[Inline], write_part: Callable[[Inline], str]) -> str:
    return re.sub(r"#(\d+)", lambda place: write_part(parts[int(place[1]) - 1]), pattern)


def plain(inline: Inline, whole: bool = False) -> str:
    """With `whole`, no name or number is cut."""
    match inline:
        case str():
            return inline
        case Code(text):
            return visible(text)
        case Name(names, text, limit, quote):
            return names.show(text, WHOLE if whole else limit, quote=quote)
        case Parameter(name):
            return plain(name, whole)
        case Scalar(value):
            return write(value) if whole else brief(value)
        case Math(content):
            return plain(content, whole)
        case Typeset(pattern, _, parts):
            return arrange(pattern, parts, lambda part: plain(part, whole))
    return "".join([plain(piece, whole) for piece in inline])


def texts(passage: Passage, whole: bool = False) -> list[str]:
    """The lines of a passage, without its heading."""
    match passage:
        case Paragraph(text) | Figure(_, text):
            return [plain(text, whole)]
        case Items(items):
            return [plain(item, whole) for item in items]
        case Display(formulas, end, stacked):
            between = ",\n" if stacked else ", "
            return (between.join(plain(x, whole) for x in formulas) + end).split("\n")
        case Tabular(columns, rows):
            return [" | ".join(plain(cell, whole) for cell in row) for row in (columns, *rows)]


def sections(passages: Iterable[Passage]) -> list[list[Passage]]:
    """Each passage that has a heading, with those that follow without one. Tables stand alone."""
    found: list[list[Passage]] = []
    for passage in passages:
        first = found[-1][0] if found else None
        follows = first and first.heading and not isinstance(first, Tabular)
        if follows and not passage.heading and not isinstance(passage, Tabular):
            found[-1].append(passage)
        else:
            found.append([passage])
    return found


def lines(passages: Iterable[Passage], whole: bool = False) -> Iterator[str]:
    for section in sections(passages):
        first, shown = section[0], [text for passage in section for text in texts(passage, whole)]
        if isinstance(first, Items | Tabular):
            yield from [f"{first.heading}:"] if first.heading else []
        else:
            yield f"{first.heading}: {shown.pop(0)}" if first.heading else shown.pop(0)
        yield from (f"  {text}" for text in shown)

"""A document as data. Statements and proofs are built from these, and `formats/` sets them.

A plain string is our own text. Whatever a user wrote goes into `Name` or `Code`, which only a
format escapes.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple, TypeAlias

from exactsp.kernel.base import Rational
from exactsp.render.names import SPELLED, WHOLE, Names


class Detail(IntEnum):
    """How much to show."""

    SHORT = 1  # only what decides
    SCREEN = 2
    PAGE = 3  # all that it takes to redo a proof of modest size
    WHOLE = 4  # nothing is left out

    def room(self, usual: int) -> int:
        """How many items of a list to show."""
        return WHOLE if self is Detail.WHOLE else usual


class Code(NamedTuple):
    """A command, or any text that must stand as it is."""

    text: str


class Name(NamedTuple):
    """One of the `names` of a claim. A format cuts it to about `limit` columns."""

    names: Names
    text: str
    limit: int = SPELLED
    quote: bool = False


class Parameter(NamedTuple):
    """Plain text has its name. LaTeX has its letter, if it has one, with its subscript."""

    name: Name
    letter: str
    subscript: str


class Scalar(NamedTuple):
    """It is exact. A format shows only the ends of a very long one."""

    value: Rational


class Math(NamedTuple):
    """A formula in a sentence. Its strings read as plain text: `⟨λ, ∇R⟩ >= max(0, Δ^2)`."""

    content: "Inline"


class Typeset(NamedTuple):
    """What plain text and LaTeX arrange differently. In each pattern, #1 is the first part."""

    plain: str
    latex: str
    parts: Sequence["Inline"] = ()


# A list stands for its items, one after the other.
Inline: TypeAlias = str | Code | Name | Parameter | Scalar | Math | Typeset | Sequence["Inline"]


class Paragraph(NamedTuple):
    """A heading is in lower case, and also covers the passages that follow without one."""

    text: Inline
    heading: str = ""


class Display(NamedTuple):
    """Formulas with commas between them: side by side, or else `stacked`."""

    formulas: Sequence[Inline]
    end: str = "."
    stacked: bool = False
    heading: str = ""


class Items(NamedTuple):
    """A list, with a line for each item."""

    items: Sequence[Inline]
    heading: str = ""


class Tabular(NamedTuple):
    """LaTeX lists the rows instead, if the table is wider than the line."""

    columns: Sequence[Inline]
    rows: Sequence[Sequence[Inline]]
    heading: str = ""


class Figure(NamedTuple):
    """A TikZ picture, which floats. The other formats show its caption."""

    picture: Typeset
    caption: Inline
    heading: str = "figure"


Passage: TypeAlias = Paragraph | Display | Items | Tabular | Figure


def join(items: Iterable[Inline], between: Inline = ", ") -> list[Inline]:
    joined: list[Inline] = []
    for item in items:
        joined += [between, item]
    return joined[1:]


def fill(sentence: str, **parts: Inline) -> list[Inline]:
    """Our own sentence, in which $this$ is a formula, `this` is code and {this} is a part."""
    filled: list[Inline] = []
    for i, stretch in enumerate(sentence.split("$")):
        pieces = stretch.replace("}", "{").split("{")
        content = [parts[x] if j % 2 else _with_code(x) for j, x in enumerate(pieces)]
        filled.append(Math(content) if i % 2 else content)
    return filled


def _with_code(text: str) -> list[Inline]:
    return [Code(x) if i % 2 else x for i, x in enumerate(text.split("`")) if x]


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")

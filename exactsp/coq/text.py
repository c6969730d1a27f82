"""Coq's syntax for comments, numbers and lists, and the templates."""

import re
import textwrap
from collections.abc import Iterable
from fractions import Fraction

from jinja2 import Environment, PackageLoader, StrictUndefined

from exactsp.kernel.base import Rational
from exactsp.render.names import LEFT_TO_RIGHT

_TEMPLATES = Environment(  # with delimiters that Coq does not use
    loader=PackageLoader("exactsp.coq"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    block_start_string="<%",
    block_end_string="%>",
    variable_start_string="<<",
    variable_end_string=">>",
    comment_start_string="<#",
    comment_end_string="#>",
    keep_trailing_newline=True,
)


def filled(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def comment(text: str) -> str:
    """Text that cannot end its comment or leave a string open. Other signs are code points."""
    paired = '"' if text.count('"') % 2 == 0 else ""  # Coq reads strings even in a comment
    other = rf"<(?=U\+)|[^A-Za-z0-9 ,.:;!?<=>_+/^|()\[\]'#\\{paired}-]"
    return re.sub(other, lambda m: f"<U+{ord(m[0]):04X}>", text.replace(LEFT_TO_RIGHT, ""))


def folded(text: str) -> str:
    """In lines of 100 columns. Coq takes a line break for any space."""
    lines = []
    for line in text.splitlines():
        indent = " " * (len(line) - len(line.lstrip()) + 4)
        wrapper = textwrap.TextWrapper(
            100, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
        )
        lines.append(f"{wrapper.fill(line)}\n")
    return "".join(lines)


def rational(x: Rational) -> str:
    """Of the type Q, in any scope that has `#`."""
    x = Fraction(x)
    return f"({x.numerator} # {x.denominator})"


def listed(items: Iterable[object]) -> str:
    return f"[{'; '.join(map(str, items))}]"


def rows(items: Iterable[tuple[str, str]]) -> str:
    """The items of a list with their comments: one a line, or packed if they are many."""
    items = list(items)
    cells = [
        code + ";" * (i < len(items)) + (f" (* {comment(note)} *)" if note else "")
        for i, (code, note) in enumerate(items, 1)
    ]
    lines: list[str] = []
    for cell in cells:
        if lines and len(cells) > 12 and len(lines[-1]) + len(cell) < 99:
            lines[-1] += f" {cell}"
        else:
            lines.append(f"  {cell}")
    return "\n".join(lines)

"""A document in LaTeX. The macros that it uses are in `templates/preamble.tex`."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from string import ascii_letters

from exactsp.kernel.base import Rational, quote, require
from exactsp.notation import write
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
from exactsp.render.formats import escapes
from exactsp.render.formats.plain import arrange

NARROW = 24  # columns of a name in a formula, where no line can break
UNBROKEN = 16  # a name with spaces stays on one line, if it is no longer
GIANT = 600  # digits
SPELLINGS = {
    ">=": r"\geq ",
    "<=": r"\leq ",
    "!=": r"\neq ",
    "->": r"\to ",
    "...": r"\ldots ",
    "*": r"\cdot ",
    "≈": r"{\approx}",
    "≈-": r"{\approx}{-}",  # a sign, not a subtraction
    " to ": r"\text{ to }",
    "-inf": r"-\infty ",
    "+inf": r"+\infty ",
} | {name: rf"\{name} " for name in ("log", "exp", "max", "min", "inf")}
LETTERS = {*ascii_letters, r"\ell", *(x.strip() for x in escapes.GREEK.values())}
_SIGN = "|".join(re.escape(x) for x in sorted(SPELLINGS, key=len, reverse=True) if not x.isalpha())
_TOKEN = re.compile(rf"{_SIGN}|(?<=\d)e[+-]\d+|[A-Za-z]+|.")


def _number(x: Rational) -> str:
    """Stacked if it is short. Otherwise a line may break in it, and only a giant is abridged."""
    sign, halves = "-" if x < 0 else "", write(x).removeprefix("-").split("/")
    if len(halves) == 2 and max(map(len, halves)) <= 12:
        return rf"{sign}\tfrac{{{halves[0]}}}{{{halves[1]}}}"
    return sign + "/".join(map(_digits, halves))


def _digits(digits: str) -> str:
    if len(digits) > GIANT:
        return rf"{digits[:20]}\ldots\allowbreak {digits[-20:]}\ \text{{({len(digits)} digits)}}"
    return r"\allowbreak ".join(re.findall(".{1,12}", digits))


class Setter:
    def __init__(
        self, symbols: Mapping[str, str] | None = None, names: Container[str] = ()
    ) -> None:
        """`symbols` has the author's LaTeX for some of the claim's `names`, and of our letters."""
        self.for_names: dict[str, str] = {}
        self.for_letters: dict[str, str] = {}
        for key, symbol in (symbols or {}).items():
            require(
                key in names or key in LETTERS,
                f"the symbol {quote(key)} is no name in this theorem, and no letter such as w or "
                "\\ell",
            )
            (self.for_names if key in names else self.for_letters)[key] = escapes.symbol(symbol)
        self._meanings: dict[str, str] = {}  # of each symbol that has been set

    def _symbol(self, meaning: str, symbol: str) -> str:
        """One symbol for two things would make a true proof read as a false one."""
        other = self._meanings.setdefault(re.sub("[{} ]", "", symbol), meaning)
        require(other == meaning, f"{symbol} would stand for both {other} and {meaning}")
        return symbol

    def text(self, inline: Inline) -> str:
        match inline:
            case str():
                return escapes.prose(inline)
            case Code(text):
                return escapes.code(text)
            case Name(_, text) if text in self.for_names:
                return f"${self.math(inline)}$"
            case Name(names, text, limit, quoted):
                shown = names.show(text, limit, quote=quoted, own_font=True)
                unbroken = " " in shown and shown.isascii() and len(shown) <= UNBROKEN
                return rf"\mbox{{{escapes.code(shown)}}}" if unbroken else escapes.code(shown)
            case Parameter() | Scalar() | Math():
                formula = self.math(inline)
                return f"${formula}$" if formula else ""
            case Typeset(_, pattern, parts):
                return arrange(pattern, parts, self.text)
        return "".join(map(self.text, inline))

    def math(self, inline: Inline) -> str:
        match inline:
            case str():
                return _TOKEN.sub(lambda token: self._token(token[0]), inline)
            case Code():
                return self.text(inline)
            case Name(_, text) if text in self.for_names:
                return f"{{{self._symbol(quote(text), self.for_names[text])}}}"
            case Name(_, text, limit) if len(text) > NARROW and limit > 2 * NARROW:
                return f"{{}}${self.text(inline)}${{}}"  # it is in no subscript, so it may break
            case Name(names, text, limit, quoted):
                limit = min(limit, NARROW)
                shown = names.show(text, limit, quote=quoted, width=escapes.width, own_font=True)
                return escapes.code(shown)
            case Parameter(name, letter, index):
                if not letter or name.text in self.for_names:
                    return self.math(name)
                return (
                    self._token(letter) if not index else f"{{{self._token(letter)}_{{{index}}}}}"
                )
            case Scalar(value):
                return _number(value)
            case Math(content):
                return self.math(content)
            case Typeset(_, pattern, parts):
                return arrange(pattern, parts, self.math)
        return "".join(map(self.math, inline))

    def _token(self, token: str) -> str:
        if token in SPELLINGS:
            return SPELLINGS[token]
        if token == "ŵ":
            return rf"\hat {self._token('w')}"
        if len(token) == 1:
            sign = token.translate(escapes.SIGNS)
            if (letter := sign.strip()) in LETTERS:
                symbol = self._symbol(letter, self.for_letters.get(letter, letter))
                return sign if symbol == letter else f"{{{symbol}}}"
            return sign if sign.isascii() else escapes.code(token)
        if token.isalpha():
            return rf"\operatorname{{{token}}}"
        return rf"\cdot 10^{{{int(token[1:])}}}"

    def passages(self, passages: Iterable[Passage]) -> str:
        return "\n".join(map(self._passage, passages))

    def _passage(self, passage: Passage) -> str:
        heading = escapes.prose(passage.heading[:1].upper() + passage.heading[1:])
        heading += "." if heading[-1:].isalnum() else ""
        opening = _macro("step", heading) if heading else r"\ifvmode\noindent\fi"
        match passage:
            case Paragraph(text):
                return f"{opening} {self.text(text)}"
            case Figure(picture, caption):
                return _macro("figure", self.text(picture), self.text(caption))
            case Items(items):
                body = _lines(map(self.text, items))
            case Display():
                body = self._display(passage)
            case Tabular():
                body = self._table(passage)
        return f"{opening}\n{body}" if heading else body

    def _display(self, display: Display) -> str:
        ends = [","] * (len(display.formulas) - 1) + [display.end]
        items = [self.text([Math(x), end]) for x, end in zip(display.formulas, ends, strict=False)]
        if display.stacked or len(items) == 1:
            return _lines(items)
        return _macro("row", "\n".join(_macro("item", item) for item in items))

    def _table(self, table: Tabular) -> str:
        columns, *rows = [list(map(self.text, row)) for row in (table.columns, *table.rows)]
        ruled = [rf"\begin{{tabular}}{{@{{}}{'l' * len(columns)}@{{}}}}\hline"]
        ruled.append(" & ".join(columns) + r"\\\hline")
        ruled += ["{}" + " & ".join(row) + r"\\" for row in rows]  # a row may open with [
        ruled.append(r"\hline\end{tabular}")
        if any(r"\tfrac" in row for row in ruled):
            ruled.insert(0, r"\def\arraystretch{1.35}%")
        listed = _lines(_listed(columns, row) for row in rows)
        return _macro("table", "\n".join(ruled), listed)


def _listed(columns: Sequence[str], row: Sequence[str]) -> str:
    """A row of a table that is too wide."""
    cells = zip(columns, row, strict=True)
    return "; ".join(f"{column}: {cell}" if column else cell for column, cell in cells if cell)


def _lines(items: Iterable[str]) -> str:
    return "\n".join(_macro("line", item) for item in items)


def _macro(name: str, *arguments: str) -> str:
    return rf"\exactsp{name}" + "".join(f"{{{argument}}}" for argument in arguments)

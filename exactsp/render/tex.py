"""Text, numbers and formulas as LaTeX that plain pdflatex accepts, whatever a label holds."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, ClassVar

from exactsp.families import family
from exactsp.kernel.atoms import Atom
from exactsp.kernel.base import Rational
from exactsp.kernel.spaces import Part
from exactsp.notation import decimal, write
from exactsp.render.names import LEFT_TO_RIGHT, Names
from exactsp.render.plain import Notation, Summand

INDEX = 16  # characters of a name in a subscript, which may hold two
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0308\u030a\u030c\u0327", "`'^~=u\"rvc", strict=True)
)
_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "Æ": "AE", "Œ": "OE", "Ø": "O"}
# The typewriter font lacks these.
_ROMAN_ACCENTS = {"\u0307": ".", "\u030b": "H", "\u0323": "d"}
_ROMAN_LETTERS = {"ł": "l", "Ł": "L", "ı": "i"}
_OGONEK = "\u0328"
_GREEK = {
    c: "\\" + unicodedata.name(c).split()[-1].lower().replace("lamda", "lambda") + " "
    for c in "αβγδεζηθικλμνξπρστυφχψω"
}
_SIGNS = str.maketrans(
    _GREEK
    | {c: _GREEK[c.lower()].title() for c in "ΓΔΘΛΞΠΣΦΨΩ"}
    | {c: f"{{}}^{{{digit}}}" for digit, c in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
    | {c: f"{{}}_{{{digit}}}" for digit, c in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | {"ℓ": r"\ell ", "∇": r"\nabla ", "∂": r"\partial ", "∞": r"\infty ", "∈": r"\in "}
    | {"⟨": r"\langle ", "⟩": r"\rangle ", "→": r"\to ", "·": r"\cdot ", "×": r"\times "}
    | {"≤": r"\leq ", "≥": r"\geq ", "≠": r"\neq ", "≈": r"\approx ", "±": r"\pm "}
    | {"−": "-", "<": "<", ">": ">"}
)
# In our own sentences: a letter that is no English word, and the words that formulas are made of.
_VARIABLE = r"(?<![A-Za-z])[b-zZŵα-ω](?![A-Za-z])"
_WORD = rf"(?:{_VARIABLE}|exp\b|log\b|[\d²³()/·=<>≤≥+−-])+"
_FORMULA = re.compile(rf"(?<![^ ]){_WORD}(?: {_WORD})*(?=[,.;:]?(?: |$))")


def _letter(c: str, roman: bool) -> str | None:
    """A Latin letter beyond ASCII, if the font has it."""
    letters = _LETTERS | _ROMAN_LETTERS if roman else _LETTERS
    accents = _ACCENTS | _ROMAN_ACCENTS if roman else _ACCENTS
    if c in letters:
        return rf"\{letters[c]}{{}}"
    base, *marks = list(unicodedata.normalize("NFD", c))
    if not (base.isascii() and base.isalpha() and len(marks) == 1):
        return None
    if marks[0] in accents:
        above = unicodedata.combining(marks[0]) == 230
        dotless = rf"\{base}" if base in "ij" and above else base
        return rf"\{accents[marks[0]]}{{{dotless}}}"
    if roman and marks[0] == _OGONEK:  # no default font has one, so mirror the cedilla
        return rf"\mbox{{{base}\llap{{\reflectbox{{\c{{ }}}}}}}}"
    return None


def _character(c: str) -> str:
    if c == " " or (c.isascii() and c.isalnum()) or c in "().+*/=":
        return c
    if " " < c < "\x7f":
        return rf"\symbol{{{ord(c)}}}{{}}"  # the typewriter font has all of ASCII in place
    if letter := _letter(c, roman=False):
        return letter
    if letter := _letter(c, roman=True):
        return rf"\textrm{{{letter}}}"
    return rf"{{[U+{ord(c):04X}]}}"  # pdflatex has no font for it


def _joins(c: str, word: str) -> bool:
    """Whether it joins the words of a name that would stretch the line before it."""
    return c == "_" and len(word) > 8


def code(text: str) -> str:
    """Users' text, as text. Long runs may break."""
    pieces = [
        _character(c)
        + (r"\allowbreak{}" if len(word) > 16 or not c.isascii() or _joins(c, word) else "")
        for word in re.split("( )", text.replace(LEFT_TO_RIGHT, ""))
        for c in word
    ]
    return rf"\texttt{{{''.join(pieces)}}}"


def structure(spelled: str) -> str:
    """A short one is kept on one line."""
    whole = " " in spelled and spelled.isascii() and len(spelled) <= INDEX
    return rf"\mbox{{{code(spelled)}}}" if whole else code(spelled)


def _width(text: str) -> int:
    return sum(8 if "[U+" in _character(c) else 1 for c in text)


def narrow(names: Names, name: str, width: int = 24) -> str:
    """A name for a place where no line can break."""
    return code(names.show(name, width, width=_width))


def prose(text: str) -> str:
    """A sentence in which `this` is code."""
    special = {"%": r"\%", "&": r"\&", "#": r"\#", "–": "--", "—": "---", "’": "'"}

    def roman(c: str) -> str:
        if re.fullmatch(r"[A-Za-z0-9 ,.;:()'/=+?-]", c):
            return c
        if ord(c) in _SIGNS:
            return f"${c.translate(_SIGNS)}$"
        return special.get(c) or _letter(c, roman=True) or code(c)

    pieces = unicodedata.normalize("NFC", text).split("`")
    return "".join(code(x) if i % 2 else "".join(map(roman, x)) for i, x in enumerate(pieces))


def note(text: str) -> str:
    """A sentence of ours, with formulas such as r²/2 or exp w = p set as mathematics."""
    pieces, done = [], 0
    for found in _FORMULA.finditer(text):
        in_code = text.count("`", 0, found.start()) % 2
        if not in_code and re.search(rf"{_VARIABLE}|[=<>≤≥−]|(?<!\d)-", found[0]):
            formula = re.sub(r"exp|log", r"\\\g<0>", found[0]).replace("ŵ", r"\hat w")
            pieces += [prose(text[done : found.start()]), LATEX.math(formula)]
            done = found.end()
    return "".join(pieces) + prose(text[done:])


def heading(name: str) -> str:
    """The name of a proof as a title: `theorem-2-nll` is "Theorem 2: NLL"."""
    text = re.sub(r"^(erratum|[a-z]+-\d+)-", r"\1: ", name)
    text = re.sub(r"\b(nll|memm|bio)\b", lambda word: word[0].upper(), text)
    text = re.sub(r"\b[a-z]+-\d", lambda word: word[0].capitalize(), text)
    text = re.sub(r"(?<!one)(?<!vs)(?<!zero)-", " ", text)
    return prose(text[:1].upper() + text[1:])


def rounded(text: str) -> str:
    text = re.sub(r"e\+?(-?\d+)", r" \\cdot 10^{\1}", text)
    return text.replace("≈", r"\approx ").replace(" to ", r"\text{ to }").replace("inf", r"\infty")


def fraction(x: Rational) -> str:
    """Stacked, to take little room; rounded if it is long."""
    if len(write(x)) > 16:
        return approximately(x)
    return LATEX.sum([(x, "")]).replace("- ", "-")


def approximately(x: Rational) -> str:
    text = rounded(f"≈{decimal(x)}").replace(r"\approx ", r"{\approx}")
    return text.replace(r"{\approx}-", r"{\approx}{-}")  # a sign, not a subtraction


def power_of_ten(x: Fraction) -> str:
    """For 1, 1/10, 1/100 and so on."""
    return "1" if x == 1 else f"10^{{-{len(write(x.denominator)) - 1}}}"


def equation(*sides: str) -> str:
    """The sides that are not empty, each equal to the next, or nearly so if that is rounded."""
    text = " = ".join(side for side in sides if side)
    return re.sub(r"= (\{\\approx\}|\\approx )", r"\\approx ", text)


def digits(x: Fraction | int) -> str:
    """In full, with places to break a line; only a giant is abridged."""
    halves = []
    for half in write(x).split("/"):
        if len(half) > 600:
            halves.append(
                rf"{half[:20]}\ldots\allowbreak {half[-20:]}\ \text{{({len(half)} digits)}}"
            )
        else:
            halves.append(r"\allowbreak ".join(re.findall(".{1,12}", half)))
    return "/".join(halves)


def subscript(names: Names, part: Part) -> str:
    return family(names.space).subscript(names.space, part, lambda x: narrow(names, x, INDEX))


ATOM_SHAPES = {  # with %s for the options, or for their maximum
    "log-sum-exp": r"\log\bigl(%s\bigr)",
    "max": "%s",
    "exp": r"\exp\bigl(%s\bigr)",
    "square": r"\bigl(%s\bigr)^2",
    "squared-hinge": r"\bigl(%s\bigr)_+^2",
    "<=": r"%s \leq 0",
    "==": "%s = 0",
}


class Latex(Notation):
    """A line may break after any sum, product or comma of a formula."""

    relations: ClassVar = {">=": r"\geq", "<=": r"\leq", ">": ">", "<": "<", "==": "="}
    comma, dots = r",\penalty900\ ", r"\ldots"  # a break after a sum is better
    arrow = r"\mapsto"

    def code(self, text: str) -> str:
        return code(text)

    def math(self, formula: str) -> str:
        return f"${formula.translate(_SIGNS)}$"  # users' text is ASCII by now

    def name(self, names: Names, name: str) -> str:
        return narrow(names, name)

    def part(self, letter: str, names: Names, part: Part) -> str:
        return f"{letter}_{{{subscript(names, part)}}}"

    def free(self, letter: str, names: Names, name: str) -> str:
        """Brackets, or else braces, tell it from a part."""
        if (key := names.key(name, 24, quote=False, width=_width)) is None:
            return rf"{letter}_{{\{{{narrow(names, name)}\}}}}"
        return f"{letter}_{{{code('[' + ','.join(key) + ']')}}}"

    def numbered(self, letter: str, *numbers: int | str) -> str:
        return f"{letter}_{{{','.join(map(str, numbers))}}}" if numbers else letter

    def number(self, x: Rational) -> str:
        return digits(x)

    def more(self, count: int) -> str:
        return rf"\cdots\text{{({count:,} more)}}"

    def sum(self, summands: Iterable[Summand]) -> str:
        text = ""
        for x, factor in summands:
            if x:
                size = "" if abs(x) == 1 and factor else digits(abs(Fraction(x)))
                size = re.sub(r"^(\d+)/(\d+)$", r"\\tfrac{\1}{\2}", size)
                gap = r"\," if size and factor else ""
                text += f" {'-' if x < 0 else '+'} {size}{gap}{factor}"
        return text.removeprefix(" + ").strip() or "0"

    def group(self, formula: str) -> str:
        return rf"\bigl({formula}\bigr)"

    def apply(self, function: str, arguments: Sequence[str]) -> str:
        name = rf"\{function}" if function in ("max", "log") else rf"\operatorname{{{function}}}"
        return super().apply(name, arguments)

    def partial(self, function: str, unknown: str) -> str:
        return rf"\partial {function} / \partial {unknown}"

    def power(self, exponent: str) -> str:
        long = " + " in exponent or " - " in exponent or "log" in exponent
        long = long or len(re.sub(r"\\[a-z]+|[{}]", "", exponent)) > 24  # it could not break
        return rf"\exp({exponent})" if long else f"e^{{{exponent}}}"

    def atom(self, atom: Atom, argument: str) -> str:
        return ATOM_SHAPES[atom.name] % argument


LATEX = Latex()


def formula(names: Names, expression: Any) -> str:
    """A SymPy expression in the space's symbols, with logarithms that let a line break."""
    from sympy.printing.latex import LatexPrinter

    class Printer(LatexPrinter):  # type: ignore[misc]
        def _print_log(self, x: Any, exp: object = None) -> str:
            return rf"\log\bigl({self._print(x.args[0])}\bigr)"

    written = {}
    for symbol in expression.free_symbols:
        letter, name = symbol.name[0], symbol.name[2:-1]
        written[symbol] = f"{letter}_{{{subscript(names, names.space.part(name))}}}"
    printer = Printer({"symbol_names": written})
    # A fraction cannot break over lines, so a very long number shows only its ends.
    return re.sub(r"(\d{8})\d{9,}(\d{8})", r"\1{\\ldots}\2", printer.doprint(expression))

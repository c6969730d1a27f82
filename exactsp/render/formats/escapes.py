"""Any text as LaTeX that plain pdflatex accepts."""

import re
import unicodedata
from string import ascii_letters, digits

from exactsp.kernel.base import quote, require
from exactsp.render.names import LEFT_TO_RIGHT

_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0308\u030a\u030c\u0327", "`'^~=u\"rvc", strict=True)
)
_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "Æ": "AE", "Œ": "OE", "Ø": "O"}
# The typewriter font lacks these.
_ROMAN_ACCENTS = {"\u0307": ".", "\u030b": "H", "\u0323": "d"}
_ROMAN_LETTERS = {"ł": "l", "Ł": "L", "ı": "i"}
_OGONEK = "\u0328"
GREEK = {
    c: "\\" + unicodedata.name(c).split()[-1].lower().replace("lamda", "lambda") + " "
    for c in "αβγδεζηθικλμνξπρστυφχψω"
}
GREEK |= {c: GREEK[c.lower()].title() for c in "ΓΔΘΛΞΠΣΦΨΩ"}
SIGNS = str.maketrans(
    GREEK
    | {c: f"{{}}^{{{digit}}}" for digit, c in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
    | {c: f"{{}}_{{{digit}}}" for digit, c in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | {"ℓ": r"\ell ", "∇": r"\nabla ", "∂": r"\partial ", "∞": r"\infty ", "∈": r"\in "}
    | {"⟨": r"\langle ", "⟩": r"\rangle ", "→": r"\to ", "·": r"\cdot ", "×": r"\times "}
    | {"≤": r"\leq ", "≥": r"\geq ", "≠": r"\neq ", "≈": r"\approx ", "±": r"\pm "}
    | {"−": "-", "<": "<", ">": ">", "ŵ": r"\hat w ", "‖": r"\|", "∩": r"\cap ", "↦": r"\mapsto "}
)
_SPECIAL = {"%": r"\%", "&": r"\&", "#": r"\#", "–": r"\mbox{--}", "—": "---", "’": "'"}

# What an author's symbol may be made of. Any other command could rewrite the page around it.
_MARKS = "ell bot top perp star ast dagger emptyset varepsilon varphi vartheta"
_STYLES = "text mathrm mathbf mathcal mathsf mathtt mathit boldsymbol hat widehat bar tilde vec"
_ROLES = (
    dict.fromkeys([*ascii_letters, *digits, *"*+-,()", *map(str.strip, GREEK.values())], "x")
    | {f"\\{name}": "x" for name in _MARKS.split()}
    | {f"\\{name}": "f" for name in _STYLES.split()}
)
_ROW = r"(f?x(_x|_x\^x|\^x|\^x_x|'+|'+_x|_x'+)?)+"


def symbol(text: str) -> str:
    """An author's symbol for math mode: letters, in any font and with accents and scripts."""
    latex = " ".join(text.translate(SIGNS).split())
    tokens = re.findall(r"\\[A-Za-z]+|\S", latex)
    shape, groups = "".join(_ROLES.get(token, token) for token in tokens), 1
    while groups:
        shape, groups = re.subn(rf"f?\{{{_ROW}\}}", "x", shape)
    cure = r"write letters, with fonts, accents and scripts, as in \hat\theta or L_{\mathrm{CE}}"
    require(re.fullmatch(_ROW, shape), f"{quote(text)} is not a symbol; {cure}")
    return latex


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


def width(text: str) -> int:
    return sum(8 if "[U+" in _character(c) else 1 for c in text)


def _roman(c: str) -> str:
    if re.fullmatch(r"[A-Za-z0-9 ,.;:()'/=+?-]", c):
        return c
    if ord(c) in SIGNS:
        return f"${c.translate(SIGNS)}$"
    return _SPECIAL.get(c) or _letter(c, roman=True) or code(c)


def prose(text: str) -> str:
    return "".join(map(_roman, unicodedata.normalize("NFC", text)))

"""A parameter keeps its author's letter. Where that is one of ours too, ours gives way."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from exactsp.kernel.claim import Setting
from exactsp.render.document import (
    Code,
    Display,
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
from exactsp.render.formats.escapes import GREEK
from exactsp.render.names import names_in

SPELLED = {command.strip("\\ "): letter for letter, command in GREEK.items()}
SPELLED |= {"eps": "ε", "varepsilon": "ε", "lam": "λ"}
SUBSCRIPTED = re.compile(r"([^\W\d_]+)(?:_?([0-9]{1,4})|_([A-Za-z]))?")
IN_FORMULAS = {"log", "exp", "max", "min", "abs", "sqrt", "sum", "inf", "const", "regret"}
# No statement or proof that may have parameters uses these. They outnumber the parameters.
SPARE = "ξζρτνθψχωBCDEFHJNSUVZ"
PAIR = {"a": "ξ", "b": "ζ"}  # these stand side by side, so they give way together


def _letter(name: str) -> tuple[str, str]:
    """With its subscript. Both are empty for a name that is no letter."""
    found = SUBSCRIPTED.fullmatch(unicodedata.normalize("NFKC", name))
    if not found:
        return "", ""
    letter = SPELLED.get(found[1], found[1])
    if letter in GREEK or (len(letter) == 1 and letter.isascii()):
        return letter, found[2] or found[3] or ""
    return "", ""


class Letters:
    def __init__(self, setting: Setting) -> None:
        names = setting.quantifiers.parameters if setting.quantifiers else {}
        letters = {name: _letter(name) for name in names}
        self.parameters: dict[str, Parameter] = {}
        for name, symbol in letters.items():
            shared = list(letters.values()).count(symbol) > 1  # as by eps and epsilon
            text = Name(names_in(setting), name, quote=name in IN_FORMULAS)
            self.parameters[name] = Parameter(text, *(("", "") if shared else symbol))
        taken = {letter for letter, _ in letters.values() if letter}
        if taken & PAIR.keys():
            taken |= PAIR.keys()
        self._moved: dict[str, str] = {}
        for letter in sorted(taken.difference(SPARE)):
            liked = [x for x in (PAIR.get(letter), letter.upper()) if x and x in SPARE]
            alike = sorted(SPARE, key=lambda x: x.isupper() != letter.isupper())
            used = {*taken, *self._moved.values()}
            self._moved[letter] = next(x for x in (*liked, *alike) if x not in used)

    def apart(self, inline: Inline, in_formula: bool = False) -> Inline:
        """With another letter for each of ours that a parameter has."""
        if not self._moved:
            return inline
        match inline:
            case str() if in_formula:
                return re.sub("[A-Za-z]+|.", lambda x: self._moved.get(x[0], x[0]), inline)
            case str() | Code() | Name() | Scalar() | Parameter():
                return inline
            case Math(content):
                return Math(self.apart(content, True))
            case Typeset(typed, printed, parts):
                if printed == "e^{#1}" and "e" in self._moved:
                    printed = r"\exp(#1)"
                return Typeset(typed, printed, self._each(parts, in_formula))
        return self._each(inline, in_formula)

    def _each(self, inlines: Iterable[Inline], in_formula: bool = False) -> list[Inline]:
        return [self.apart(inline, in_formula) for inline in inlines]

    def passages(self, passages: Iterable[Passage]) -> list[Passage]:
        return list(map(self._passage, passages))

    def _passage(self, passage: Passage) -> Passage:
        match passage:
            case Paragraph(text):
                return passage._replace(text=self.apart(text))
            case Display(formulas):
                return passage._replace(formulas=self._each(formulas, True))
            case Items(items):
                return passage._replace(items=self._each(items))
            case Tabular(columns, rows):
                return passage._replace(columns=self._each(columns), rows=[*map(self._each, rows)])
        return passage


@lru_cache(maxsize=8)
def letters_in(setting: Setting) -> Letters:
    return Letters(setting)

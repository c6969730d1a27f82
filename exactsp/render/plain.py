"""Plain text, and the notation that formulas are written through. `tex.Latex` is the other one."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import ClassVar

from exactsp.kernel.atoms import LOG_SUM_EXP, Atom
from exactsp.kernel.base import Rational
from exactsp.kernel.spaces import Part, Space
from exactsp.kernel.spaces.simple import Multiclass
from exactsp.notation import brief, write

Summand = tuple[Rational, str]  # a coefficient, and its factor if it has one
NAME = 40  # characters of a name inside a formula
ATOMS = {
    "max": "%s",
    "square": "(%s)^2",
    "squared-hinge": "max(0, %s)^2",
    "<=": "%s <= 0",
    "==": "%s = 0",
}
SIGNS = {
    "Δ": "Delta",
    "λ": "lambda",
    "μ": "mu",
    "ℓ": "l",
    "∇": "grad ",
    "⟨": "<",
    "⟩": ">",
    "·": "*",
}


def spell_signs(text: str, encoding: str) -> str:
    """The signs of a proof are spelled out where the encoding lacks them."""
    for sign, spelled in SIGNS.items():
        if sign in text and not sign.encode(encoding, "ignore"):
            text = text.replace(sign, spelled)
    return text


def visible(text: str) -> str:
    """Text that cannot move a cursor, recolour a terminal or reorder its neighbours."""
    if text.isprintable():
        return text
    hidden = ("Cc", "Cf", "Cs", "Zl", "Zp")
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in hidden and c not in "\u200c\u200d" else c
        for c in text
    )


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def shorten(spelled: str, limit: int = 120) -> str:
    return spelled if len(spelled) <= limit else f"{spelled[: limit - 24]} ... {spelled[-19:]}"


def quoted(text: str) -> str:
    return visible(json.dumps(text, ensure_ascii=False))


def _is_nested(text: str) -> bool:
    """If its brackets are not, a name such as `a] + w[b` could pass for part of a formula."""
    brackets, count = re.sub(r"[^][(){}]", "", text), 1
    while count:
        brackets, count = re.subn(r"\(\)|\[]|\{}", "", brackets)
    return not brackets


def magnitude(x: Rational) -> Rational:
    """`abs`, with a type that is known."""
    return -x if x < 0 else x


class Notation:
    """Users' text enters only through `code`, `name`, `part` and `free`, which escape it."""

    relations: ClassVar = {">=": ">=", "<=": "<=", ">": ">", "<": "<", "==": "="}
    comma, dots, arrow = ", ", "...", "->"

    def room(self, usual: int) -> int:
        """How many items of a list, or characters of a name, to show."""
        return usual

    def code(self, text: str) -> str:
        """Users' text in a sentence."""
        return visible(text)

    def math(self, formula: str) -> str:
        """A formula in a sentence. It may hold the signs Δ, λ, μ, ℓ, ∇, ⟨, ⟩ and ·."""
        return formula

    def name(self, text: str, index: int) -> str:
        """Users' text in a formula. If it is cut, `index` keeps it distinct."""
        short = text if len(text) <= self.room(NAME) else f"{text[: NAME - 6]}..#{index + 1}"
        return visible(short) if _is_nested(short) else quoted(short)

    def part(self, letter: str, space: Space, part: Part) -> str:
        slot, value = part
        index = self.name(space.names[value], value)
        if not isinstance(space, Multiclass):
            index = f"{self.name(space.slot_name(slot), slot)}={index}"
        return f"{letter}[{index}]"

    def free(self, letter: str, name: str, index: int) -> str:
        """Round brackets, as in `w.free(...)`, tell it from a part."""
        if name.startswith("[") and name.endswith("]"):
            return f"{letter}({self.name(name[1:-1], index)})"
        return f"{letter}{{{self.name(name, index)}}}"

    def numbered(self, letter: str, *numbers: int | str) -> str:
        return letter + ".".join(map(str, numbers))

    def number(self, x: Rational) -> str:
        return brief(x)

    def more(self, count: int) -> str:
        """What stands for the rest of a sum or of a list."""
        return f"... ({count:,} more)"

    def sum(self, summands: Iterable[Summand]) -> str:
        text = ""
        for x, factor in summands:
            if x:
                size = "" if abs(x) == 1 and factor else self.number(magnitude(x))
                text += f" {'-' if x < 0 else '+'} {f'{size} {factor}'.strip()}"
        return text[3:] if text.startswith(" + ") else f"-{text[3:]}" if text else "0"

    def group(self, formula: str) -> str:
        return f"({formula})"

    def apply(self, function: str, arguments: Sequence[str]) -> str:
        return function + self.group(self.comma.join(arguments))

    def partial(self, function: str, unknown: str) -> str:
        return f"d{function}/d{unknown}"

    def power(self, exponent: str) -> str:
        """e to this power."""
        return f"exp({exponent})"

    def atom(self, atom: Atom, argument: str) -> str:
        """Of a sum of powers for log-sum-exp, and otherwise of its greatest option."""
        name = "log" if atom is LOG_SUM_EXP else atom.name
        return ATOMS.get(name, f"{name}(%s)") % argument


class Unabridged(Notation):
    """Plain text in which nothing is cut, however long."""

    def room(self, usual: int) -> int:
        return sys.maxsize

    def number(self, x: Rational) -> str:
        return write(x)


PLAIN, UNABRIDGED = Notation(), Unabridged()

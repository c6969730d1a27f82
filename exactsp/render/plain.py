"""Plain text, and the notation that formulas are written through. `tex.Latex` is the other one."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from exactsp.kernel.atoms import LOG_SUM_EXP, Atom
from exactsp.kernel.base import Rational
from exactsp.kernel.spaces import Part
from exactsp.kernel.spaces.simple import Multiclass
from exactsp.notation import brief, write
from exactsp.render.names import SIGNS, WHOLE, Names
from exactsp.render.names import visible as visible

Summand = tuple[Rational, str]  # a coefficient, and its factor if it has one
NAME = 40  # characters of a name inside a formula
ATOMS = {
    "max": "%s",
    "square": "(%s)^2",
    "squared-hinge": "max(0, %s)^2",
    "<=": "%s <= 0",
    "==": "%s = 0",
}


def spell_signs(text: str, encoding: str) -> str:
    """The signs of a proof are spelled out where the encoding lacks them."""
    for sign, spelled in SIGNS.items():
        if sign in text and not sign.encode(encoding, "ignore"):
            text = text.replace(sign, spelled)
    return text


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def magnitude(x: Rational) -> Rational:
    """`abs`, with a type that is known."""
    return -x if x < 0 else x


class Notation:
    """A name enters a formula only through `name`, `part` and `free`."""

    relations: ClassVar = {">=": ">=", "<=": "<=", ">": ">", "<": "<", "==": "="}
    comma, dots, arrow = ", ", "...", "->"

    def room(self, usual: int) -> int:
        """How many items of a list, or characters of a name, to show."""
        return usual

    def code(self, text: str) -> str:
        """A command, or a name as `Names` shows it, in a sentence."""
        return visible(text)

    def math(self, formula: str) -> str:
        """A formula in a sentence. It may hold the signs Δ, λ, μ, ℓ, ∇, ⟨, ⟩ and ·."""
        return formula

    def name(self, names: Names, name: str) -> str:
        return names.show(name, self.room(NAME))

    def part(self, letter: str, names: Names, part: Part) -> str:
        space, (slot, value) = names.space, part
        index = self.name(names, space.names[value])
        if not isinstance(space, Multiclass):
            index = f"{self.name(names, space.slot_name(slot))}={index}"
        return f"{letter}[{index}]"

    def free(self, letter: str, names: Names, name: str) -> str:
        """Round brackets, as in `w.free(...)`, or else braces, tell it from a part."""
        if (key := names.key(name, self.room(NAME), quote=True)) is None:
            return f"{letter}{{{self.name(names, name)}}}"
        return f"{letter}({', '.join(key)})"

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
        return WHOLE

    def number(self, x: Rational) -> str:
        return write(x)


PLAIN, UNABRIDGED = Notation(), Unabridged()

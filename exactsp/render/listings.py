"""Points and distributions, as lists of equations in a proof."""

from collections.abc import Collection, Mapping

from exactsp.kernel.distribution import Distribution
from exactsp.kernel.forms import Form
from exactsp.render.formulas import SYMBOLS, Formulas
from exactsp.render.step import Step


def equations(formulas: Formulas, listed: list[str]) -> str:
    room = formulas.notation.room(SYMBOLS)
    shown = listed[:room] + formulas.more(len(listed) - room)
    return ", ".join(map(formulas.notation.math, shown))


def point(
    formulas: Formulas, letter: str, values: Mapping[str, Form], names: Collection[str]
) -> str:
    """A point in these unknowns, by its entries that are not 0."""
    entries = [
        f"{formulas.unknown(name, letter)} = {formulas.affine(value)}"
        for name, value in values.items()
        if value and name in names
    ]
    if not entries:
        return formulas.notation.math(f"{letter} = 0")
    rest = " (0 elsewhere)" if len(entries) < len(names) else ""
    return equations(formulas, entries) + rest


def distribution(formulas: Formulas, p: Distribution) -> str:
    spell, number = formulas.space.spell, formulas.notation.number
    listed = [f"{formulas.probability(spell(y))} = {number(p[y])}" for y in p.counts]
    return equations(formulas, listed)


def left_out(formulas: Formulas) -> list[Step]:
    """The last step of a proof, if any of its formulas or lists was cut."""
    if not formulas.abridged:
        return []
    command = formulas.notation.code("exactsp verify --full")
    return [Step("left out", [f"{command} prints all that the dots stand for."])]

"""Label noise: a function of the true and the seen structure, tabulated for the claim."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import product
from typing import Any

from exactsp import progress
from exactsp.kernel.base import Json, at_most, quote, require
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.expanding import vanishes
from exactsp.kernel.formulas.intervals import ZERO
from exactsp.kernel.formulas.lower import least
from exactsp.kernel.spaces import Space, Structure
from exactsp.model import calls
from exactsp.model.entries import formula_of, read_entry
from exactsp.model.expression import Expression
from exactsp.model.floats import Reading, row_error
from exactsp.model.general import Builder
from exactsp.model.graph import Sum
from exactsp.model.numbers import REACH, rational, read_weight
from exactsp.model.parameters import Parameters
from exactsp.model.scores import Unknowns
from exactsp.notation import brief, write, write_formula

MAX_NOISY = 500  # structures, since the function is called on each pair
Row = Mapping[Structure, Fraction | Sum]
Channel = dict[Structure, Row]  # from the truth to what may be seen
MUST_SUM = "noise(y, seen) must sum to 1 over all that may be seen, y itself too"


def channel(
    noise: Callable[..., Any], unknowns: Unknowns, keys: Unknowns, parameters: Parameters
) -> Channel:
    space, rows = unknowns.space, {}
    at_most(len(space.structures), MAX_NOISY, "structures for a loss with noise")
    for done, y in enumerate(space.structures):
        progress.report("calling the noise on each structure", done, len(space.structures))
        truth, row = f"y = {quote(space.spell(y))}", {}
        for seen in space.structures:
            with calls.naming(f"noise, for {truth} and seen = {quote(space.spell(seen))}"):
                chance = calls.call("it", noise, *map(unknowns.assignment, (y, seen)))
                row[seen] = read_chance(chance, parameters)
        numbers = {seen: x for seen, x in row.items() if isinstance(x, Reading)}
        rows[y] = _normalised(numbers, truth) if len(numbers) == len(row) else _open(row, truth)
    spanning = keys.spanning() or keys.structures[:2]
    for pair in product(spanning, repeat=2):
        calls.probe(noise, *(y.copy() for y in pair))
    return rows


def write_channel(space: Space, noise: Channel) -> Json:
    build = Builder(str)

    def written(x: Fraction | Sum) -> object:
        return write_formula(build(x)) if isinstance(x, Sum) else write(x)

    return {
        space.spell(y): {space.spell(seen): written(x) for seen, x in row.items()}
        for y, row in noise.items()
    }


def read_chance(value: Any, parameters: Parameters) -> Reading | Sum:
    import numpy as np

    if isinstance(value, Expression):
        value = read_entry(value, parameters, "its value")
        if isinstance(value, Sum):
            return value
    return read_weight(int(value) if isinstance(value, bool | np.bool_) else value, "its value")


def _open(row: Mapping[Structure, Reading | Sum], truth: str) -> Row:
    """It must be a distribution at each value of the parameters."""
    chances = {seen: x if isinstance(x, Sum) else rational(x, REACH) for seen, x in row.items()}
    build = Builder(str)
    formulas = [formula_of(x, build) for x in chances.values()]
    box = Box(build.algebra, build.sides)
    names = ", ".join(build.sides)
    excess = build.algebra.sum([(x, 1) for x in formulas]) - build.algebra.one
    require(vanishes(excess, box), f"{MUST_SUM}; for {truth} it is not seen to, for all {names}")
    require(
        all(least(x, box) >= ZERO for x in formulas),
        f"for {truth}, noise(y, seen) may be negative; narrow the range of {names}",
    )
    return {seen: x for seen, x in chances.items() if x}


def _normalised(row: dict[Structure, Reading], truth: str) -> dict[Structure, Fraction]:
    """Only rounding may keep it from summing to 1."""
    stated = sum((x.value for x in row.values()), Fraction(0))
    require(
        abs(stated - 1) <= row_error(row.values()),
        f"{MUST_SUM}; for {truth} it sums to {brief(stated)}",
    )
    chances = {seen: rational(x, REACH) for seen, x in row.items() if x.value}
    whole = sum(chances.values())
    return {seen: x / whole for seen, x in chances.items()}

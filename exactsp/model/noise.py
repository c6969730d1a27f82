"""Label noise: a function of the true and the seen structure, tabulated for the claim."""

from collections.abc import Callable
from fractions import Fraction
from itertools import product
from typing import Any

from exactsp import progress
from exactsp.kernel.base import at_most, quote, require
from exactsp.kernel.spaces import Structure
from exactsp.model import calls
from exactsp.model.floats import Reading, row_error
from exactsp.model.numbers import REACH, rational, read_weight
from exactsp.model.scores import Unknowns
from exactsp.notation import brief

MAX_NOISY = 500  # structures, since the function is called on each pair
Channel = dict[Structure, dict[Structure, Fraction]]  # from the truth to what may be seen


def channel(noise: Callable[..., Any], unknowns: Unknowns, keys: Unknowns) -> Channel:
    import numpy as np

    space, rows = unknowns.space, {}
    at_most(len(space.structures), MAX_NOISY, "structures for a loss with noise")
    for done, y in enumerate(space.structures):
        progress.report("calling the noise on each structure", done, len(space.structures))
        truth, row = f"y = {quote(space.spell(y))}", {}
        for seen in space.structures:
            with calls.naming(f"noise, for {truth} and seen = {quote(space.spell(seen))}"):
                chance: Any = calls.call("it", noise, *map(unknowns.assignment, (y, seen)))
                is_truth_value = isinstance(chance, bool | np.bool_)
                row[seen] = read_weight(int(chance) if is_truth_value else chance, "its value")
        rows[y] = _normalised(row, truth)
    spanning = keys.spanning() or keys.structures[:2]
    for pair in product(spanning, repeat=2):
        calls.probe(noise, *(y.copy() for y in pair))
    return rows


def _normalised(row: dict[Structure, Reading], truth: str) -> dict[Structure, Fraction]:
    """Only rounding may keep it from summing to 1."""
    stated = sum((x.value for x in row.values()), Fraction(0))
    require(
        abs(stated - 1) <= row_error(row.values()),
        f"noise(y, seen) must sum to 1 over all that may be seen, y itself too; "
        f"for {truth} it sums to {brief(stated)}",
    )
    chances = {seen: rational(x, REACH) for seen, x in row.items() if x.value}
    whole = sum(chances.values())
    return {seen: x / whole for seen, x in chances.items()}

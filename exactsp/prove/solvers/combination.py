"""Exact linear programs whose rows and columns have names."""

from collections.abc import Hashable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from exactsp.kernel.base import Meter, Rational
from exactsp.kernel.facts import EQUAL, Facts
from exactsp.kernel.forms import ONE, Form
from exactsp.prove.solvers.lp import Program
from exactsp.prove.work import Work

ByRow = Mapping[Any, Rational]


class Column(NamedTuple):
    entries: ByRow
    free: bool = False  # its multiplier may be negative
    size: Rational = 0  # the cost of the multiplier's absolute value
    cost: Rational = 0  # the cost of the multiplier


class Combination(NamedTuple):
    multipliers: dict[Any, Fraction]  # without the zeros
    cost: Fraction
    prices: dict[Any, Fraction]  # of the rows


def rounded_combination(
    columns: Mapping[Any, Column], guess: Mapping[Any, float], goal: ByRow
) -> dict[Any, Fraction] | None:
    """Small fractions near the guess, if they make the goal exactly. They mostly do."""
    near = {name: Fraction(guess[name]).limit_denominator(2000) for name in columns}
    numerators, common = Meter().integers(near.values())
    total = {key: -common * x for key, x in goal.items()}
    for column, n in zip(columns.values(), numerators, strict=True):
        if n < 0 and not column.free:
            return None
        for key, x in column.entries.items() if n else ():
            total[key] = total.get(key, 0) + n * x
    return None if any(total.values()) else {name: x for name, x in near.items() if x}


class Cone:
    """The combinations of some columns."""

    def __init__(self, columns: Mapping[Any, Column], work: Work) -> None:
        self.rows: dict[Hashable, int] = {}
        self.signed = [(name, s) for name, c in columns.items() for s in (1, -1)[: 1 + c.free]]
        self.gains = [-columns[name].size - s * columns[name].cost for name, s in self.signed]
        vectors = [
            {self._row(key): x if s > 0 else -x for key, x in columns[name].entries.items() if x}
            for name, s in self.signed
        ]
        self.program = Program(len(self.rows), vectors, work) if self.rows else None

    def _row(self, key: Hashable) -> int:
        return self.rows.setdefault(key, len(self.rows))

    def cheapest(self, goal: ByRow) -> Combination | None:
        """A combination of least cost that equals the goal."""
        if any(x and key not in self.rows for key, x in goal.items()):
            return None
        if self.program is None:
            return Combination({}, Fraction(0), {})
        solution = self.program.maximise(self.gains, [goal.get(key, 0) for key in self.rows])
        if solution is None:
            return None
        multipliers = {self.signed[j][0]: self.signed[j][1] * x for j, x in solution.x.items()}
        return Combination(
            multipliers, -solution.value, dict(zip(self.rows, solution.dual, strict=True))
        )


class Lowest(NamedTuple):
    value: Fraction
    point: dict[str, Fraction]


class Polyhedron:
    """The points that meet some facts, with the strict ones relaxed. It must not be empty."""

    def __init__(self, facts: Facts, work: Work) -> None:
        columns: dict[object, Column] = {ONE: Column({ONE: 1}, free=True, cost=-1)}
        columns |= {
            name: Column(form, relation == EQUAL) for name, (form, relation) in facts.items()
        }
        self.cone = Cone(columns, work)

    def lowest(self, form: Form) -> Lowest | None:
        """The least value of a form, and a point that has it; None if it is not bounded below."""
        found = self.cone.cheapest(form)
        if found is None:
            return None
        return Lowest(-found.cost, {key: x for key, x in found.prices.items() if x and key != ONE})

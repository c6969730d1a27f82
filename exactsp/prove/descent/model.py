"""A problem's facts as rows of floats, and the parts of a proof that all goals share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from exactsp.kernel.base import InputError, Json, Meter, Rational
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.facts import EQUAL, Fact, Facts
from exactsp.kernel.forms import ONE, Form, Key, as_rational, enclose, unknowns
from exactsp.kernel.risk import Risk
from exactsp.kernel.rules import RULES
from exactsp.kernel.rules.descent.bounds import QuadraticBound
from exactsp.kernel.rules.descent.problem import Problem
from exactsp.notation import write
from exactsp.prove import Undecided
from exactsp.prove.descent.symmetry import PairOrbits, representatives
from exactsp.prove.solvers.combination import Column, Cone, Polyhedron
from exactsp.prove.units import in_units
from exactsp.prove.work import Work

MAX_VARIABLES = 1500  # unknowns, tops and slopes
MAX_WORK = 10_000_000
LOG_BITS = 40


class Unmetered(Meter):
    """The search has a budget of its own."""

    def charge(self, products: int = 0, bits: int = 0, sums: int = 0) -> None:
        pass


@contextmanager
def giving_up() -> Iterator[None]:
    """What is beyond this method is not bad input."""
    try:
        yield
    except InputError as error:
        raise Undecided(str(error)) from None
    except OverflowError:
        raise Undecided("its numbers are too large for floating point") from None


def has_logs(form: Form) -> bool:
    return any(isinstance(key, int) and key != ONE for key in form)


def without_logs(form: Form, above: bool) -> Form:
    """The form with a rational constant, which errs upwards or downwards if it must."""
    if not has_logs(form):
        return form
    number: Form = {key: x for key, x in form.items() if isinstance(key, int)}
    meter = Unmetered()
    constant = as_rational(number, meter)
    rational: dict[Key, Rational] = {name: form[name] for name in unknowns(form)}
    rational[ONE] = enclose(number, LOG_BITS, meter)[above] if constant is None else constant
    return rational


def written(numbers: Mapping[str, Rational]) -> dict[str, str]:
    return {name: write(x) for name, x in sorted(numbers.items()) if x}


class DescentModel:
    """The problem is in `units`. Column 0 is the constant; then come unknowns, tops and slopes."""

    def __init__(
        self,
        setting: Setting,
        effort: int | None = None,
        turn: Callable[[int], None] = lambda work: None,
    ) -> None:
        """`turn` is called between cases with the work done since, and may raise to end a proof."""
        RULES[QuadraticBound.name].admit(setting)
        meter = Meter()
        posed, self.units = in_units(setting, meter)
        self.problem = problem = Problem(posed, meter)
        problem.meter, self.work = Unmetered(), Work(min(effort or MAX_WORK, MAX_WORK))
        self._turn, self._reported = turn, 0
        self.is_linear = all(term.atom.piecewise_linear for term in problem.terms)
        self.names = sorted(problem.unknowns)
        tops = [name for site in problem.sites for name in site.top or () if name in problem.tops]
        self.slopes = dict.fromkeys(
            name for site in problem.sites for g in site.slopes for name in g
        )
        self.keys: list[Key] = [ONE, *self.names, *tops, *self.slopes]
        if len(self.keys) > MAX_VARIABLES:
            raise Undecided(f"it has more than {MAX_VARIABLES:,} unknowns and slopes")
        self.column = {key: i for i, key in enumerate(self.keys)}
        self.affine = len(self.keys) - len(self.slopes)  # the number of columns before the slopes
        self._rows: dict[int, tuple[Form, Any]] = {}

    def pause(self) -> None:
        work, self._reported = self.work.spent - self._reported, self.work.spent
        self._turn(work)

    def row(self, form: Form) -> Any:
        if id(form) not in self._rows:  # keeping the form keeps its id from being used again
            row = np.zeros(len(self.keys))
            for key, x in without_logs(form, above=True).items():
                row[self.column[key]] = x
            self._rows[id(form)] = form, row
        return self._rows[id(form)][1]

    def rows(self, forms: Iterable[Form]) -> Any:
        return np.array([self.row(form) for form in forms]).reshape(-1, len(self.keys))

    @staticmethod
    def plain(form: Form) -> Form:
        """The form with integers where it has them, since those are many times faster."""
        return {key: x.numerator if x.denominator == 1 else x for key, x in form.items()}

    def values(self, form: Form) -> list[Rational]:
        """A form in p, at each point mass."""
        plain = self.plain(form)
        return [self.problem.at(plain, y) for y in self.problem.spelled]

    def inequalities(self, about_p: Facts) -> list[list[Rational]]:
        """The values of forms that are not negative on the closure, and that cut the simplex."""
        forms = []
        for form, relation in about_p.values():
            values = self.values(form)
            forms += [values, [-x for x in values]] if relation == EQUAL else [values]
        return [values for values in forms if min(values) < 0]

    def distribution(self, counts: Iterable[int]) -> Distribution:
        return Distribution(dict(zip(self.problem.spelled, counts, strict=True)))

    def without_slopes(self, facts: Facts) -> dict[str, Fact]:
        return {name: x for name, x in facts.items() if self.slopes.keys().isdisjoint(x.form)}

    @cached_property
    def weights(self) -> Any:
        """Of each term, in the loss of each structure."""
        terms = range(len(self.problem.terms))
        return np.array(
            [[x.get(k, 0) for k in terms] for x in self.problem.weights.values()], float
        )

    @cached_property
    def has_log_thresholds(self) -> bool:
        limits = [t for term in self.problem.expansion.constraints for t in term.options]
        return any(map(has_logs, [*self.problem.scores.values(), *limits]))

    @cached_property
    def domain(self) -> dict[str, Fact]:
        return self.without_slopes(self.problem.always)

    @cached_property
    def orbits(self) -> PairOrbits:
        return representatives(self.problem, self._turn)

    def point(self, values: Mapping[str, Rational]) -> dict[str, str]:
        return written({name: x for name, x in values.items() if name in self.problem.unknowns})

    def stationary(self, program: Risk) -> list[list[str]]:
        """Slopes that bound a risk from below; the best, if it is piecewise linear."""
        columns: dict[object, Column] = {}
        goal: dict[object, Rational] = {
            name: -program.rest[name] for name in unknowns(program.rest)
        }
        exact = all(term.atom.piecewise_linear for term in program.terms)
        for k, (weight, atom, options) in enumerate(program.terms):
            goal[k] = int(atom.shifts)
            for j, t in enumerate(options):
                entries: dict[object, Rational] = {name: weight * t[name] for name in unknowns(t)}
                entries[k] = int(atom.shifts)
                cost = -weight * t.get(ONE, 0) if exact else 0
                columns[k, j] = Column(entries, atom.signed, size=int(not exact), cost=cost)
        found = Cone(columns, self.work).cheapest(goal)
        if found is None:
            raise Undecided("the loss of some structure is not bounded below")
        return [
            [write(found.multipliers.get((k, j), 0)) for j in range(len(term.options))]
            for k, term in enumerate(program.terms)
        ]

    @cached_property
    def premises(self) -> Json:
        """The evidence that optima exist, and the symmetries."""
        symmetries = self.orbits[1]  # first, since a search may end the proof in their turns
        constraints = self.problem.expansion.constraints
        facts = {
            f"{k} {j}": Fact({key: -x for key, x in t.items()}, EQUAL if atom.signed else ">=")
            for k, (_, atom, options) in enumerate(constraints)
            for j, t in enumerate(without_logs(t, above=True) for t in options)
        }
        lowest = Polyhedron(facts, self.work).lowest({}) if facts else None
        return {
            "point": self.point(lowest.point if lowest else {}),
            "floors": [self.stationary(program) for program in self.problem.risks.values()],
            "symmetries": symmetries,
        }

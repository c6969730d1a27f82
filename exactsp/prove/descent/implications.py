"""Which lemmas a case implies. Floats find them, and each that is used gets an exact reason."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from exactsp.kernel.atoms.atom import Lemma
from exactsp.kernel.base import Json, Meter
from exactsp.kernel.base.bounds import log_bounds
from exactsp.kernel.facts import ABOVE, EQUAL, Fact, Facts
from exactsp.kernel.forms import ONE
from exactsp.kernel.rules.descent.lemmas import read_lemma
from exactsp.kernel.rules.descent.problem import UNIT, Case
from exactsp.notation import write
from exactsp.prove import Undecided
from exactsp.prove.convex.forms import Logarithms
from exactsp.prove.descent.model import LOG_BITS, DescentModel, without_logs
from exactsp.prove.solvers.approximate import Approximate
from exactsp.prove.solvers.combination import Column, Cone
from exactsp.prove.solvers.highs import Entries

BOX, TOLERANCE = 1e5, 1e-6


class Lemmas:
    """Candidates, with the distinct premises among them as the rows of a matrix."""

    def __init__(self, model: DescentModel) -> None:
        self.model = model
        self.written: list[Json] = []
        self.lemmas: list[Lemma] = []
        self.needs: list[list[int]] = []  # the premises of each
        self.premises: list[Fact] = []
        self.rows, self.strict = np.zeros((0, model.affine)), np.zeros(0, dtype=bool)

    def extended(self, case: Case, written: Sequence[Json]) -> "Lemmas":
        model = self.model
        model.work.charge(100 * len(written))
        lemmas = [read_lemma(model.problem, case, {**x, "because": []}) for x in written]
        numbers: dict[object, int] = {}
        premises: list[Fact] = []
        needs: list[list[int]] = []
        for lemma in lemmas:
            needs.append([])
            for premise in lemma.premises:
                if not model.has_log_thresholds:  # a split on a rational form can enter a product
                    premise = premise._replace(form=without_logs(premise.form, above=False))
                key = frozenset(premise.form.items()), premise.relation
                if key not in numbers:
                    numbers[key] = len(self.premises) + len(premises)
                    premises.append(premise)
                needs[-1].append(numbers[key])
        more = Lemmas(model)
        more.written, more.lemmas = [*self.written, *written], self.lemmas + lemmas
        more.needs, more.premises = self.needs + needs, self.premises + premises
        more.rows = np.vstack([self.rows, model.rows(x.form for x in premises)[:, : model.affine]])
        more.strict = np.array([x.relation == ABOVE for x in more.premises], dtype=bool)
        return more

    def holding(self, points: Any) -> Any:
        """Which premises hold at all of the points."""
        values = (self.rows @ points.T).min(axis=1, initial=np.inf)
        return np.where(self.strict, values > TOLERANCE, values >= -TOLERANCE)


@dataclass
class Implied:
    """A premise, with the facts of the first case that implied it."""

    model: DescentModel
    premise: Fact
    facts: Facts

    @cached_property
    def reason(self) -> dict[str, str]:
        strict = self.premise.relation == ABOVE
        logs = Logarithms([self.premise.form, *(fact.form for fact in self.facts.values())])
        columns: dict[object, Column] = {}
        for n in logs.near:  # logarithms that do not cancel are enclosed
            low, high = log_bounds(n, LOG_BITS, Meter())
            columns[n, "above"] = Column({n: 1, ONE: -low, 0: int(strict)})
            columns[n, "below"] = Column({n: -1, ONE: high, 0: int(strict)})
        for place, (name, (form, relation)) in enumerate(self.facts.items()):
            entries: dict[object, Any] = dict(logs.reduced(form).items())
            entries[0] = int(strict and relation == ABOVE)
            # A reason that needs no late split lets the search undo that split.
            size = 2 ** min(place, 200).bit_length() if name.startswith("split") else 1
            columns[name] = Column(entries, relation == EQUAL, size)
        scale: dict[object, Any] = {key: -x for key, x in logs.reduced(self.premise.form).items()}
        columns[0] = Column(scale | {0: int(not strict)})
        found = Cone(columns, self.model.work).cheapest({0: 1})
        if found is None or 0 not in found.multipliers:
            raise Undecided("a comparison is too close for floating point")
        factor = found.multipliers.pop(0)
        used = [name for name in self.facts if name in found.multipliers and name != UNIT]
        return {name: write(found.multipliers[name] / factor) for name in used}


class Implications:
    """The premises that hold at all points of a case, scaled so that a strict fact is 1 or more."""

    def __init__(
        self, model: DescentModel, case: Case, lemmas: Lemmas, wider: "Implications | None"
    ) -> None:
        self.lemmas, self.facts = lemmas, model.without_slopes(case.about_w)
        rows = model.rows(fact.form for fact in self.facts.values())[:, : model.affine]
        relations = np.array([fact.relation for fact in self.facts.values()])
        low, high = 1.0 * (relations == ABOVE), np.where(relations == EQUAL, 0, np.inf)
        box = np.full(model.affine, BOX)
        self.program = Approximate(Entries.of(rows), (-box, box), (low, high), model.work)
        self.premises: dict[int, Implied] = dict(wider.premises) if wider else {}
        first = self.program.minimise(np.eye(1, model.affine)[0])
        self.is_empty = first is None
        self.points = [] if self.is_empty else [first]
        if not self.is_empty:
            for point in wider.points if wider else ():
                values = rows @ point
                if (values >= low - TOLERANCE).all() and (values <= high + TOLERANCE).all():
                    self.points.append(point)
            self._imply(model)
        else:  # where no product can show that, as with logarithms, the lemmas clash instead
            anything = {i: Implied(model, x, self.facts) for i, x in enumerate(lemmas.premises)}
            self.premises = anything | self.premises

    def _imply(self, model: DescentModel) -> None:
        """Each premise is implied, or fails at a point, which may then refute many others."""
        lemmas = self.lemmas
        alive = lemmas.holding(np.array(self.points))
        for i in map(int, np.flatnonzero(alive)):
            if alive[i] and i not in self.premises:
                point = self.program.minimise(lemmas.rows[i])
                if point is None:
                    continue
                alive &= lemmas.holding(point[None])
                if alive[i]:
                    self.premises[i] = Implied(model, lemmas.premises[i], self.facts)
                else:
                    self.points.append(point)

    @cached_property
    def known(self) -> dict[str, int]:
        """The lemmas that hold, by name."""
        needs = enumerate(self.lemmas.needs) if self.premises else ()
        return {f"lemma {n}": n for n, some in needs if all(i in self.premises for i in some)}

    def with_lemmas(self, case: Case) -> Case:
        about_p: dict[str, Fact] = {}
        about_w: dict[str, Fact] = {}
        for name, n in self.known.items():
            side = about_p if "tied" in self.lemmas.written[n] else about_w
            side[name] = self.lemmas.lemmas[n].conclusion
        return case.extended(about_p, about_w)

    def evidence(self, name: str) -> Json:
        n = self.known[name]
        reasons = [self.premises[i].reason for i in self.lemmas.needs[n]]
        return {**self.lemmas.written[n], "because": reasons}

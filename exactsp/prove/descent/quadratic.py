"""Quadratic regret bounds: in each case, the direction of least curvature.

The square root of the curvature is a seminorm of the direction, so cutting planes minimise it.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from exactsp.kernel.atoms.exp import Exp
from exactsp.kernel.base import Json, Rational
from exactsp.kernel.claim import Bound
from exactsp.kernel.forms import Form, minus
from exactsp.kernel.risk import Term
from exactsp.kernel.rules.descent.bounds import QuadraticBound, curvature
from exactsp.kernel.rules.descent.cases import Cases
from exactsp.kernel.rules.descent.identity import check_descent
from exactsp.kernel.rules.descent.problem import Case
from exactsp.prove import Undecided
from exactsp.prove.convex.forms import rate
from exactsp.prove.descent.by_costs import by_costs
from exactsp.prove.descent.cases import Multipliers, by_cases, closing
from exactsp.prove.descent.exps import exps
from exactsp.prove.descent.model import DescentModel
from exactsp.prove.descent.products import GAIN, Products, coefficients, shortfall
from exactsp.prove.descent.search import Coordinate, DescentSearch, direction_in
from exactsp.prove.solvers.combination import Column

ROOT, ALONG = "root of the curvature", "length along a direction"
MAX_CUTS, CLOSE = 120, 1e-8
DENOMINATORS = (1, 2, 6, 30, 200, 5000)


class Bend(NamedTuple):
    """A term's curvature is shift · (its first rate)² + spread · (the range of its rates)².

    Where a factor is None, there is no bound unless that quantity is 0.
    """

    shift: Rational | None
    spread: Rational | None

    @classmethod
    def of(cls, term: Term, exps_move: bool) -> "Bend":
        if exps_move and isinstance(term.atom, Exp):  # they count together, by the steepest
            return cls(0, None)
        others = len(term.options) - 1
        spread = term.atom.curvature([0] + [1] * others)
        return cls(term.atom.curvature([1] * (1 + others)), spread)


class QuadraticSearch(DescentSearch):
    def __init__(self, model: DescentModel) -> None:
        super().__init__(model)
        self.exps = exps(model)
        self.most = Fraction(self.exps["most"] if self.exps else 0)
        self.bends = [Bend.of(term, bool(self.exps)) for term in model.problem.terms]
        self.exponents = [x.options[0] for x in model.problem.terms if isinstance(x.atom, Exp)]
        self.exp_rates = model.rows(self.exponents)[:, 1 : 1 + len(model.names)]
        self.rates = [
            model.rows(t.options)[:, 1 : 1 + len(model.names)] for t in model.problem.terms
        ]
        self.held = list(self._find_held())
        for key, column in self.moves.items():  # a row for each form that is held
            rows = {i: t[key.unknown] for i, t in enumerate(self.held) if key.unknown in t}
            self.moves[key] = column._replace(entries={**column.entries, **rows})

    def _require_room(self) -> None:
        """Some direction of bounded curvature must change the ranking."""
        model, (first, *others) = self.model, self.model.problem.scores
        held = model.rows(self.held)[:, 1:]
        both = np.vstack([held, model.rows(model.problem.lead(z, first) for z in others)[:, 1:]])
        if held.any() and np.linalg.matrix_rank(held) == np.linalg.matrix_rank(both):
            raise Undecided("it is not piecewise linear, and a kink leaves its curvature unbounded")

    def _find_held(self) -> Iterator[Form]:
        """The forms that a direction must leave unchanged."""
        problem = self.model.problem
        for (_, _, (first, *others)), bend in zip(problem.terms, self.bends, strict=True):
            if bend.shift is None:
                yield first
            if bend.spread is None:
                yield from (minus(t, first, problem.meter) for t in others)

    def bound(self) -> tuple[Bound, Json]:
        """The best that the proof allows. If no case can occur, any constant does."""
        self._require_room()
        problem, constants = self.model.problem, []
        found = by_costs(self.model, self.moves) or by_cases(self.model, False, self.prove)
        evidence = {"rule": QuadraticBound.name, **found}
        for leaf in Cases(problem, evidence).leaves:
            direction, gain = leaf.direction, check_descent(problem, leaf)
            if bend := curvature(problem, direction, self.most):
                constants.append(gain**2 / (2 * bend))
            if self.exps and any(rate(t, direction) for t in self.exponents):
                evidence["exps"] = self.exps
        return Bound(min(constants, default=Fraction(1)), 2, False), evidence

    def identity(self, case: Case) -> tuple[Multipliers | None, Products]:
        extras = shortfall(self.model) | {ROOT: Column({})} | self.moves
        products = Products(self.model, case.about_p, case.about_w, extras, gain=True)
        if (multipliers := closing(products)) is None:
            return None, products
        return min([multipliers, *self._flatter(products)], key=self._per_gain), products

    def _per_gain(self, multipliers: Multipliers) -> Fraction:
        bend = curvature(self.model.problem, direction_in(multipliers), self.most)
        return bend / multipliers[GAIN] ** 2

    def _root(self, direction: Any) -> tuple[float, Any]:
        """The square root of the curvature, and its gradient."""
        values, gradients = [], []
        for rates, (shift, spread) in zip(self.rates, self.bends, strict=True):
            moved = rates @ direction
            widest = rates[moved.argmax()] - rates[moved.argmin()]
            gradient = (
                float(shift or 0) * moved[0] * rates[0]
                + float(spread or 0) * np.ptp(moved) * widest
            )
            values.append(gradient @ direction)
            gradients.append(gradient)
        alpha = self.model.weights[(self.model.weights @ np.array(values)).argmax()]
        gradient = alpha @ np.array(gradients)
        if self.most:
            steepest = self.exp_rates[np.abs(self.exp_rates @ direction).argmax()]
            gradient = gradient + float(self.most) * (steepest @ direction) * steepest
        root = float(np.sqrt(max(0, gradient @ direction)))
        return root, gradient / (root or 1)

    def _flatter(self, products: Products) -> Iterator[Multipliers]:
        """Exact identities near the direction of least curvature."""
        moves = list(self.moves)
        best, least = None, np.inf
        for _ in range(MAX_CUTS if self.bends else 0):
            if (found := products.minimise(ROOT)) is None:
                break
            direction = np.array([found[move] for move in moves])
            root, gradient = self._root(direction)
            if root < least:
                best, least = direction, root
            if least <= found[ROOT] * (1 + CLOSE) + CLOSE:
                break
            products.require_non_negative({ROOT: 1, **dict(zip(moves, -gradient, strict=True))})
        if best is None:
            return
        # The scale is free, so the entries are rounded as fractions of the largest.
        unit = np.abs(best).max(initial=0) or 1
        rounded = ([Fraction(x / unit).limit_denominator(n) for x in best] for n in DENOMINATORS)
        for entries in dict.fromkeys(map(tuple, rounded)):
            if exact := self._along(dict(zip(self.model.names, entries, strict=True)), products):
                yield exact
                if self._per_gain(exact) <= least**2 * (1 + 10 * CLOSE):
                    return

    def _along(self, direction: Mapping[str, Fraction], wider: Products) -> Multipliers | None:
        """The identity of greatest gain for one direction."""
        problem = self.model.problem
        if any(rate(form, direction) for form in self.held):
            return None
        along = Column(coefficients(problem.derivative(direction), -1), cost=1)
        products = Products(self.model, wider.about_p, wider.about_w, {ALONG: along}, gain=True)
        if (found := products.minimise(ALONG)) is None:
            return None
        products.sparsest(ALONG, 0, found[ALONG] * (1 + CLOSE))
        if (multipliers := products.exactly(sparse=False)) is None:
            return None
        length = multipliers.pop(ALONG, 0)
        return multipliers | {Coordinate(name): length * x for name, x in direction.items()}

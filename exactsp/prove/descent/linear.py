"""Linear regret bounds for piecewise-linear losses: the best constant, and where it is met.

Where one trial point is optimal throughout a piece of the simplex, the least ratio of excess risk
to regret is at a vertex. So pieces are cut until an identity reaches the least ratio at any vertex.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations
from typing import Any, NamedTuple

from exactsp.kernel.base import Json, Rational, limits
from exactsp.kernel.claim import Bound
from exactsp.kernel.facts import EQUAL
from exactsp.kernel.forms import ONE, Form, Key
from exactsp.kernel.rules.descent.bounds import LinearBound
from exactsp.kernel.rules.descent.problem import REGRET, UNIT, Case
from exactsp.kernel.spaces import Structure
from exactsp.notation import write_distribution
from exactsp.prove import Undecided
from exactsp.prove.descent.cases import branch, by_cases, empty, written_products
from exactsp.prove.descent.least_risk import LeastRisk
from exactsp.prove.descent.model import DescentModel, has_logs
from exactsp.prove.descent.products import GAIN, SCALE, TOO_CLOSE, Monomial, Products, coefficients
from exactsp.prove.solvers.algebra import primitive, solve
from exactsp.prove.solvers.combination import Column
from exactsp.prove.solvers.polytope import FormInP, Polytope, Vertex, centre, crossing, dot

CONSTANT, CLOSE = "constant", 1e-8
VANISHING = "the search found ratios of excess risk to regret that approach 0"


class TrialKey(NamedTuple):
    """One coordinate of a trial point, or one of its tops."""

    key: Key


class LeastRatio(NamedTuple):
    ratio: Fraction  # of excess risk to regret
    p: Vertex
    predicted: Structure


class LinearPiece(NamedTuple):
    case: Case
    closure: Polytope
    simplex: Sequence[Vertex]  # it holds the piece, and its facets are facts of the case


class LinearSearch:
    """`example` has the least ratio that was seen."""

    def __init__(self, model: DescentModel) -> None:
        self.model, self.problem, self.least = model, model.problem, LeastRisk(model)
        self.losses = self.least.losses
        forms = [*self.losses.values(), *self.problem.scores.values()]
        if any(map(has_logs, [*forms, *(fact.form for fact in model.domain.values())])):
            raise Undecided("it holds a logarithm, so its best constant need not be rational")
        self.example: LeastRatio | None = None
        self.gains: list[Fraction] = []
        self.extras = self._trial_columns()
        # The constants cancel against those of the loss at the trial point.
        self.goal = {key: x for key, x in coefficients(self.losses).items() if key.key != ONE}
        self.goal |= {
            name: -fact.form.get(ONE, 0) for name, fact in model.domain.items() if name != UNIT
        }

    def _trial_columns(self) -> dict[Any, Column]:
        """R(v) joins the products, and v meets the facts of the domain, each in a row."""
        facts = {name: fact for name, fact in self.model.domain.items() if name != UNIT}
        columns: dict[Any, Column] = {CONSTANT: Column({SCALE: -1}, cost=-1)}
        for key in self.model.keys[1 : self.model.affine]:
            entries: dict[Any, Rational] = {
                Monomial(i, ONE): x.get(key, 0) for i, x in enumerate(self.losses.values())
            }
            entries |= {name: fact.form.get(key, 0) for name, fact in facts.items()}
            columns[TrialKey(key)] = Column(entries, free=True)
        return columns | {
            f"slack {name}": Column({name: -1})
            for name, fact in facts.items()
            if fact.relation != EQUAL
        }

    def bound(self) -> tuple[Bound, Json]:
        model, problem = self.model, self.problem
        evidence = {"rule": LinearBound.name, **by_cases(model, False, self._prove)}
        constant, example = min(self.gains, default=Fraction(1)), self.example
        if example is None or example.ratio > constant:
            return Bound(constant, 1, False), evidence
        p = model.distribution(example.p)
        sharp = {
            "distribution": write_distribution(problem.space, p),
            "w": model.point(self.least.at(example.p, example.predicted).point),
            "predicted": problem.outputs.spell(example.predicted),
            "slopes": model.stationary(problem.expansion.risk(p, problem.meter)),
        }
        return Bound(example.ratio, 1, True), evidence | {"sharp": sharp}

    def _prove(self, case: Case) -> Json:
        closure = whole = Polytope.simplex(len(self.losses), self.model.work)
        for form in self.model.inequalities(case.about_p):
            closure = closure.cut(form)
        return self._grow(LinearPiece(case, closure, list(whole.vertices)), 0)

    def _reaches(self, gain: float) -> bool:
        return self.example is not None and gain >= self.example.ratio * (1 - CLOSE)

    def _examine(self, piece: LinearPiece, gain: float) -> None:
        """Look for a smaller ratio at the vertices, until the gain is known to be enough."""
        regret, z = self.model.values(piece.case.about_p[REGRET].form), piece.case.pair[0]
        for p in sorted(piece.closure.vertices, key=sum):
            if not self._reaches(gain) and dot(regret, p) > 0:
                ratio = self.least.excess(p, z) / dot(regret, p)
                if not ratio:
                    raise Undecided(VANISHING)
                if self.example is None or ratio < self.example.ratio:
                    self.example = LeastRatio(ratio, p, z)

    def _grow(self, piece: LinearPiece, depth: int) -> Json:
        model, case = self.model, piece.case
        about_w = model.without_slopes(case.about_w)
        products = Products(model, case.about_p, about_w, self.extras, self.goal, gain=True)
        found = products.minimise(CONSTANT, -1)
        if found is None and (node := empty(model, case)):
            return node
        gain = found[CONSTANT] if found else -1
        self._examine(piece, gain)
        # Late in the budget any positive constant will do, and the bound is then not sharp.
        if self._reaches(gain) or (gain > CLOSE and model.work.spent > model.work.limit // 2):
            return self._leaf(products, gain)
        if depth == limits.MAX_DEPTH:
            raise Undecided("its cases nest too deeply")
        values, simplices = self._cut(piece)
        form: Form = dict(zip(self.problem.spelled.values(), values, strict=True))

        def side(narrower: Case, sign: int) -> Json:
            closure = piece.closure.cut([sign * x for x in values])
            part = LinearPiece(narrower, closure, simplices[sign < 0])
            return empty(model, narrower) or self._grow(part, depth + 1)

        return branch(model, case, "p", form, depth, side)

    def _leaf(self, products: Products, gain: float) -> Json:
        products.sparsest(CONSTANT, gain * (1 - CLOSE), gain * (1 + CLOSE))
        multipliers = products.exactly(sparse=False)
        if multipliers is None or GAIN not in multipliers:
            raise Undecided(TOO_CLOSE)
        self.gains.append(multipliers[GAIN])
        point: dict[Any, Fraction] = {
            key.key: x for key, x in multipliers.items() if type(key) is TrialKey
        }
        # The program's tops may be above the true ones, which the kernel takes.
        for y, true in zip(self.losses, self.least.losses_at(point), strict=True):
            loose = sum(x * point.get(key, int(key == ONE)) for key, x in self.losses[y].items())
            if loose > true:
                pair = (f"p {self.problem.spelled[y]}", UNIT)
                multipliers[pair] = multipliers.get(pair, 0) + loose - true
        return {
            "trial": self.model.point(point),
            "lemmas": {},
            "products": written_products(multipliers),
        }

    def _cut(self, piece: LinearPiece) -> tuple[FormInP, list[Sequence[Vertex]]]:
        """A form in p, and a simplex for each of its sides."""
        least, vertices = self.least, piece.closure.vertices
        central = least.tangent(centre(vertices))
        worst = max(vertices, key=lambda p: (dot(central, p) - least.at(p).value) / sum(p))
        if dot(central, worst) > least.at(worst).value:
            plane = primitive(a - b for a, b in zip(central, least.tangent(worst), strict=True))
            return plane, [piece.simplex] * 2
        return self._bisect(piece)

    def _bisect(self, piece: LinearPiece) -> tuple[FormInP, list[Sequence[Vertex]]]:
        """Products of facts prove all that is true on a simplex, so cut towards simplices."""
        for form in self.model.inequalities(piece.case.about_p):
            for a, b in permutations(piece.simplex, 2):
                if dot(form, a) > 0 > dot(form, b):
                    values = [[dot(form, x) if x in (a, b) else 0] for x in piece.simplex]
                    plane = primitive(x for (x,) in solve(piece.simplex, values))
                    middle = crossing(form, a, b)
                    return plane, [
                        [middle if x == end else x for x in piece.simplex] for end in (b, a)
                    ]
        raise Undecided(TOO_CLOSE)

"""Linear regret bounds for piecewise-linear losses: the best constant, and where it is met.

Where one trial point is optimal throughout a cell of distributions, the least ratio of excess risk
to regret is at a vertex. So cells are cut until an identity reaches the least ratio at any vertex.
"""

from collections.abc import Generator, Mapping, Sequence
from fractions import Fraction
from itertools import permutations
from typing import Any, NamedTuple

from exactsp.kernel.base import Json, Rational, limits
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.facts import EQUAL
from exactsp.kernel.forms import ONE, Form, Key, linear
from exactsp.kernel.rules.convex.duality import Path
from exactsp.kernel.rules.descent.bounds import losses
from exactsp.kernel.rules.descent.cases import BITS
from exactsp.kernel.rules.descent.problem import REGRET, UNIT, Case
from exactsp.kernel.spaces import Structure
from exactsp.notation import write_distribution, write_form_in_p
from exactsp.prove import Undecided
from exactsp.prove.descent.model import Model, has_logs
from exactsp.prove.descent.products import GAIN, SCALE, Monomial, Products, coefficients
from exactsp.prove.descent.search import empty, roots, sides, uses, written_products
from exactsp.prove.solvers.algebra import primitive, solve
from exactsp.prove.solvers.combination import Column, Polyhedron
from exactsp.prove.solvers.polytope import Linear, Point, Polytope, crossing, dot

CONSTANT, CLOSE = "constant", 1e-8


class Trial(NamedTuple):
    """One coordinate of a trial point, or one of its tops."""

    key: Key


class Example(NamedTuple):
    ratio: Fraction  # of excess risk to regret
    p: Distribution
    w: Mapping[str, Fraction]
    predicted: Structure


class Cell(NamedTuple):
    case: Case
    closure: Polytope
    simplex: Sequence[Point]  # it holds the cell, and its facets are facts of the case


class LinearSearch:
    """`example` has the least ratio that was seen."""

    def __init__(self, model: Model) -> None:
        self.model, self.problem, self.losses = model, model.problem, losses(model.problem)
        forms = [*self.losses.values(), *self.problem.scores.values()]
        if any(map(has_logs, [*forms, *(fact.form for fact in model.domain.values())])):
            raise Undecided("it holds a logarithm, so its best constant need not be rational")
        self.domain = Polyhedron(model.domain, model.work)
        self.example: Example | None = None
        self.gains: list[Fraction] = []
        self._optima: dict[Point, tuple[Fraction, dict[str, Fraction]]] = {}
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
            columns[Trial(key)] = Column(entries, free=True)
        return columns | {
            f"slack {name}": Column({name: -1})
            for name, fact in facts.items()
            if fact.relation != EQUAL
        }

    def _lowest(self, region: Polyhedron, p: Point) -> tuple[Fraction, dict[str, Fraction]]:
        """The least risk times the total count, and a point that has it."""
        risk = linear(list(zip(p, self.losses.values(), strict=True)), self.problem.meter)
        if (lowest := region.lowest(risk)) is None:
            raise Undecided("the risk is not bounded below")
        return lowest

    def _optimum(self, p: Point) -> tuple[Fraction, dict[str, Fraction]]:
        if p not in self._optima:
            self._optima[p] = self._lowest(self.domain, p)
        return self._optima[p]

    def _losses_at(self, point: Mapping[str, Rational]) -> list[Fraction]:
        path = Path({"w": self.model.point(point), "d": {}}, self.problem.meter)
        return [path.ceiling(program, BITS) for program in self.problem.programs.values()]

    def evidence(self) -> Generator[None, None, Json]:
        model, cases = self.model, []
        premises, size = model.premises, len(self.losses)
        for keys, some in roots(model, tie=False):
            proofs = []
            for case in some:
                if (node := empty(model, case)) is None:
                    self._region = Polyhedron(model.without_slopes(case.about_w), model.work)
                    self._seen: set[Point] = set()
                    closure = whole = Polytope.simplex(size, model.work)
                    for form in self._inequalities(case):
                        closure = closure.cut(form)
                    node = yield from self._grow(Cell(case, closure, list(whole.vertices)), 0)
                proofs.append(node)
            cases.append(keys | {"proofs": proofs})
        return premises | {"cases": cases}

    def _inequalities(self, case: Case) -> list[Linear]:
        forms = []
        for form, relation in case.about_p.values():
            values = self.model.values(form)
            forms += [values, [-x for x in values]] if relation == EQUAL else [values]
        return [values for values in forms if min(values) < 0]

    def _reaches(self, gain: float) -> bool:
        return self.example is not None and gain >= self.example.ratio * (1 - CLOSE)

    def _examine(self, cell: Cell, gain: float) -> None:
        """Look for a smaller ratio at the vertices, until the gain is known to be enough."""
        regret = self.model.values(cell.case.about_p[REGRET].form)
        for p in sorted(cell.closure.vertices, key=sum):
            if self._reaches(gain):
                return
            if p not in self._seen and dot(regret, p) > 0:
                self._seen.add(p)
                risk, w = self._lowest(self._region, p)
                ratio = (risk - self._optimum(p)[0]) / dot(regret, p)
                distribution = Distribution(dict(zip(self.losses, p, strict=True)))
                if not ratio:
                    raise Undecided(
                        "the search found ratios of excess risk to regret that approach 0"
                    )
                if self.example is None or ratio < self.example.ratio:
                    self.example = Example(ratio, distribution, w, cell.case.pair[0])

    def _grow(self, cell: Cell, depth: int) -> Generator[None, None, Json]:
        yield
        model, case = self.model, cell.case
        about_w = model.without_slopes(case.about_w)
        products = Products(model, case.about_p, about_w, self.extras, self.goal, gain=True)
        found = products.minimise(CONSTANT, -1)
        if found is None and (node := empty(model, case)):
            return node
        gain = found[CONSTANT] if found else -1
        self._examine(cell, gain)
        # Late in the budget any positive constant will do, and the bound is then not sharp.
        if self._reaches(gain) or (gain > CLOSE and model.work.spent > model.work.limit // 2):
            return self._leaf(products, gain)
        if depth == limits.MAX_DEPTH:
            raise Undecided("its cases nest too deeply")
        values, simplices = self._cut(cell)
        form: Form = dict(zip(self.problem.spelled.values(), values, strict=True))
        name = f"split {depth + 1}"
        node = {"split": name, "on": "p", "form": write_form_in_p(form)}
        for (side, fact), simplex in zip(sides(model, form).items(), simplices, strict=True):
            closure = cell.closure.cut(model.values(fact.form))
            narrower = case.extended({name: fact}, {})
            node[side] = empty(model, narrower) or (
                yield from self._grow(Cell(narrower, closure, simplex), depth + 1)
            )
            if not uses(node[side], name):
                return dict(node[side])
        return node

    def _leaf(self, products: Products, gain: float) -> Json:
        products.sparsest(CONSTANT, gain * (1 - CLOSE), gain * (1 + CLOSE))
        multipliers = products.exactly(self.extras, self.goal, sparse=False)
        if multipliers is None or GAIN not in multipliers:
            raise Undecided("a case is too close for floating point")
        self.gains.append(multipliers[GAIN])
        point: dict[Any, Fraction] = {
            key.key: x for key, x in multipliers.items() if type(key) is Trial
        }
        # The program's tops may be above the true ones, which the kernel takes.
        for y, true in zip(self.losses, self._losses_at(point), strict=True):
            loose = sum(x * point.get(key, int(key == ONE)) for key, x in self.losses[y].items())
            if loose > true:
                pair = (f"p {self.problem.spelled[y]}", UNIT)
                multipliers[pair] = multipliers.get(pair, 0) + loose - true
        return {
            "trial": self.model.point(point),
            "lemmas": {},
            "products": written_products(multipliers),
        }

    def _cut(self, cell: Cell) -> tuple[Linear, list[Sequence[Point]]]:
        """A form in p, and a simplex for each of its sides."""
        vertices = list(cell.closure.vertices)
        centre = tuple(
            primitive(
                sum(Fraction(p[i], sum(p)) for p in vertices) for i in range(len(self.losses))
            )
        )
        central = self._losses_at(self._optimum(centre)[1])
        worst = max(vertices, key=lambda p: (dot(central, p) - self._optimum(p)[0]) / sum(p))
        if dot(central, worst) > self._optimum(worst)[0]:
            other = self._losses_at(self._optimum(worst)[1])
            return primitive(a - b for a, b in zip(central, other, strict=True)), [cell.simplex] * 2
        return self._bisect(cell)

    def _bisect(self, cell: Cell) -> tuple[Linear, list[Sequence[Point]]]:
        """Products of facts prove all that is true on a simplex, so cut towards simplices."""
        for form in self._inequalities(cell.case):
            for a, b in permutations(cell.simplex, 2):
                if dot(form, a) > 0 > dot(form, b):
                    values = [[dot(form, x) if x in (a, b) else 0] for x in cell.simplex]
                    plane = primitive(x for (x,) in solve(cell.simplex, values))
                    middle = crossing(form, a, b)
                    return plane, [
                        [middle if x == end else x for x in cell.simplex] for end in (b, a)
                    ]
        raise Undecided("a case is too close for floating point")

    def sharpness(self, example: Example) -> Json:
        problem = self.problem
        return {
            "distribution": write_distribution(problem.space, example.p),
            "w": self.model.point(example.w),
            "predicted": problem.outputs.spell(example.predicted),
            "slopes": self.model.stationary(problem.expansion.program(example.p, problem.meter)),
        }

"""The tree of cases for a proof by descent. It is grown a step at a time."""

from collections.abc import Generator, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from exactsp.kernel.base import Json, Rational, limits
from exactsp.kernel.facts import ABOVE, Fact, minus
from exactsp.kernel.forms import ONE, Form, unknowns
from exactsp.kernel.rules.descent.problem import Case
from exactsp.notation import write
from exactsp.prove import Undecided
from exactsp.prove.descent import splits
from exactsp.prove.descent.candidates import candidates
from exactsp.prove.descent.model import Model, written
from exactsp.prove.descent.products import SCALE, Monomial, Products, coefficients
from exactsp.prove.descent.region import TOLERANCE, Lemmas, Region
from exactsp.prove.solvers.combination import Column

SHORTFALL = "shortfall"


class Open(Undecided):
    """A case that no split helps to close, with a distribution that may fail in it."""

    def __init__(self, p: list[float]) -> None:
        super().__init__("one case stays open, whatever the splits")
        self.p = p


class Move(NamedTuple):
    """One coordinate of a direction."""

    unknown: str


def shortfall(model: Model) -> Column:
    """A constant that is added to the left side. A case is closed if none is needed."""
    return Column({Monomial(i, ONE): -1 for i in range(len(model.problem.spelled))})


def written_products(multipliers: Mapping[Any, Rational]) -> list[list[str]]:
    return [[write(x), *pair] for pair, x in multipliers.items() if type(pair) is tuple]


def leaf(multipliers: Mapping[Any, Rational], region: Region | None) -> Json:
    products = written_products(multipliers)
    direction = {key.unknown: x for key, x in multipliers.items() if type(key) is Move}
    used = dict.fromkeys(name for _, *pair in products for name in pair)
    return {
        "direction": written(direction),
        "lemmas": {name: region.evidence(name) for name in used if region and name in region.known},
        "products": products,
    }


def closing(products: Products) -> dict[Any, Fraction] | None:
    """The exact multipliers of an identity, if there is one."""
    found = products.minimise(SHORTFALL)
    if found is None:
        raise Undecided("a linear program failed in floating point")
    if found[SHORTFALL] > TOLERANCE / 10:
        return None
    products.sparsest(SHORTFALL, 0, 0)
    extras = {name: column for name, column in products.extras.items() if name != SHORTFALL}
    if (multipliers := products.exactly(extras, products.goal)) is None:
        raise Undecided("a case is too close for floating point")
    return multipliers


def empty(model: Model, case: Case) -> Json | None:
    """A leaf, if the facts of a case contradict each other."""
    about_w, extras = model.without_slopes(case.about_w), {SHORTFALL: shortfall(model)}
    multipliers = closing(Products(model, case.about_p, about_w, extras, {SCALE: 1}, gain=False))
    return multipliers and leaf(multipliers, None)


def uses(node: Json, name: str) -> bool:
    if "split" in node:
        return uses(node["positive"], name) or uses(node["otherwise"], name)
    reasons = [reason for lemma in node["lemmas"].values() for reason in lemma["because"]]
    return any(name in names for names in (*reasons, *node["products"]))


def sides(model: Model, form: Form) -> dict[str, Fact]:
    return {"positive": Fact(form, ABOVE), "otherwise": Fact(minus({}, form, model.problem.meter))}


def roots(model: Model, tie: bool) -> Iterator[tuple[Json, list[Case]]]:
    """For each pair that stands for its orbit: its evidence without `proofs`, and its cases."""
    problem = model.problem
    alternatives = problem.setting.given.alternatives()
    for pair in model.orbits[0]:
        predicted, better = map(problem.outputs.spell, pair)
        cases = [problem.case(pair, facts, tie) for facts in alternatives]
        yield {"predicted": predicted, "better": better}, cases


class Descent:
    """Its generators yield before each case that they try, and raise `Undecided` if they fail."""

    def __init__(self, model: Model, tie: bool = False) -> None:
        self.model, self.tie = model, tie

    @cached_property
    def moves(self) -> dict[Any, Column]:
        problem = self.model.problem
        return {
            Move(name): Column(coefficients(problem.derivative({name: 1}), -1), True, size=10)
            for name in self.model.names
        }

    def attempt(self, case: Case, region: Region) -> tuple[Json | None, Products]:
        """A leaf for a case with its lemmas, or else the program that found none."""
        extras = {SHORTFALL: shortfall(self.model), **self.moves}
        products = Products(self.model, case.about_p, case.about_w, extras, {SCALE: 1}, gain=False)
        multipliers = closing(products)
        return multipliers and leaf(multipliers, region), products

    def evidence(self) -> Generator[None, None, Json]:
        """All but the name of the rule."""
        model, cases, lemmas = self.model, [], None
        premises = model.premises
        listed = candidates(model.problem)
        for keys, some in roots(model, self.tie):
            proofs = []
            for case in some:
                yield
                if (node := empty(model, case)) is None:
                    lemmas = lemmas or Lemmas(model).extended(model, case, listed)
                    node = yield from self._grow(
                        case, Region(model, case, self._with_ties(lemmas, case), None), 0
                    )
                proofs.append(node)
            cases.append(keys | {"proofs": proofs})
        return premises | {"cases": cases}

    def _with_ties(self, lemmas: Lemmas, case: Case) -> Lemmas:
        outputs = self.model.problem.outputs
        others = [x for x in outputs.structures if x not in case.pair] if self.tie else []
        return lemmas.extended(self.model, case, [{"tied": outputs.spell(x)} for x in others])

    def _grow(self, case: Case, region: Region, depth: int) -> Generator[None, None, Json]:
        model = self.model
        if region.is_empty and (node := empty(model, case)):
            return node
        known = region.with_lemmas(case)
        node, products = self.attempt(known, region)
        if node:
            return node
        moments = products.moments()
        form = splits.split(model, known, region, moments)
        if form is None or depth == limits.MAX_DEPTH:
            raise Open(moments[:, 0].tolist())
        name = f"split {depth + 1}"
        node = {"split": name, "on": "w", "form": _written_form(form)}
        for side, fact in sides(model, form).items():
            yield
            narrower = case.extended({}, {name: fact})
            node[side] = yield from self._grow(
                narrower, Region(model, narrower, region.lemmas, region), depth + 1
            )
            if not uses(node[side], name):  # it closes the other side too
                return dict(node[side])
        return node


def _written_form(form: Form) -> Json:
    scores = written({name: form[name] for name in unknowns(form)})
    return {"scores": scores} | ({"offset": write(form[ONE])} if form.get(ONE) else {})

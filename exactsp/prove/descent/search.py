"""A proof by descent: in each case a direction along which the risk falls, or a split."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from exactsp.kernel.base import Json, Rational, limits
from exactsp.kernel.rules.descent.problem import Case
from exactsp.kernel.rules.descent.rule import Descent
from exactsp.prove import Undecided
from exactsp.prove.descent import cases, splits
from exactsp.prove.descent.candidates import candidates
from exactsp.prove.descent.implications import Implications, Lemmas
from exactsp.prove.descent.model import DescentModel, written
from exactsp.prove.descent.products import Products, coefficients, shortfall
from exactsp.prove.descent.restore import restored
from exactsp.prove.descent.thresholds import at_thresholds
from exactsp.prove.solvers.combination import Column


class OpenCase(Undecided):
    """A case that no split helps to close, with a distribution that may fail in it."""

    def __init__(self, p: list[float]) -> None:
        super().__init__("one case stays open, whatever the splits")
        self.p = p


class Coordinate(NamedTuple):
    """Of a direction."""

    unknown: str


def direction_in(multipliers: Mapping[Any, Rational]) -> dict[str, Rational]:
    return {key.unknown: x for key, x in multipliers.items() if type(key) is Coordinate}


def evidence(model: DescentModel, tie: bool) -> Json:
    """That the loss is consistent, or with `tie` never worse than a tie. Raises `Undecided`."""
    found = cases.by_cases(model, tie, DescentSearch(model).prove)
    return {"rule": Descent.name, **restored(model, found)}


class DescentSearch:
    def __init__(self, model: DescentModel) -> None:
        self.model, self._lemmas = model, Lemmas(model)

    @cached_property
    def moves(self) -> dict[Any, Column]:
        derivative = self.model.problem.derivative
        return {
            Coordinate(name): Column(coefficients(derivative({name: 1}), -1), free=True, size=10)
            for name in self.model.names
        }

    def identity(self, case: Case) -> tuple[cases.Multipliers | None, Products]:
        """For a case with its lemmas: the multipliers if there are any, and their program."""
        extras = shortfall(self.model) | self.moves
        products = Products(self.model, case.about_p, case.about_w, extras)
        return cases.closing(products), products

    def prove(self, case: Case) -> Json:
        model, outputs = self.model, self.model.problem.outputs
        if not self._lemmas.written:  # these read the same in every case
            self._lemmas = self._lemmas.extended(case, candidates(model.problem))
        others = [x for x in outputs.structures if x not in case.pair] if case.tie else []
        own = [{"tied": outputs.spell(x)} for x in others]
        own += at_thresholds(model, case, self._lemmas.written)
        lemmas = self._lemmas.extended(case, own)
        return self._grow(case, Implications(model, case, lemmas, None), 0)

    def _grow(self, case: Case, implied: Implications, depth: int) -> Json:
        model = self.model
        if implied.is_empty and (node := cases.empty(model, case)):
            return node
        known = implied.with_lemmas(case)
        multipliers, products = self.identity(known)
        if multipliers:
            terms = cases.written_products(multipliers)
            used = dict.fromkeys(name for _, *pair in terms for name in pair)
            return {
                "direction": written(direction_in(multipliers)),
                "lemmas": {name: implied.evidence(name) for name in used if name in implied.known},
                "products": terms,
            }
        moments = products.moments()
        form = splits.split(model, known, implied, moments)
        if form is None or depth == limits.MAX_DEPTH:
            raise OpenCase(moments[:, 0].tolist())

        def side(narrower: Case, sign: int) -> Json:
            more = Implications(model, narrower, implied.lemmas, implied)
            return self._grow(narrower, more, depth + 1)

        return cases.branch(model, case, "w", form, depth, side)

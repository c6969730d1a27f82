"""A theorem that does not rest on the rounding of a float."""

from collections.abc import Callable

from exactsp.api.theorem import T, Theorem
from exactsp.kernel.base import Meter, Rational
from exactsp.kernel.claim import Setting
from exactsp.kernel.formulas.formula import Algebra
from exactsp.kernel.quantifiers import read_defined
from exactsp.model.criterion import how_read
from exactsp.model.undefined import sample_points
from exactsp.notation import write_formula
from exactsp.prove import instance
from exactsp.prove.screen import screened


def steady(ask: Callable[[], T], pose: Callable[[], Setting] | None = None) -> T:
    """The theorem of `ask`. If that searches, `pose` gives its setting, to try the same example."""

    def agrees(theorem: Theorem) -> bool:
        claim = theorem.kernel.claim
        if pose and claim.kind == "instance":
            again = Theorem(instance.prove(pose(), claim.distributions[0]))
        else:
            again = ask()
        # A bound's constant moves with the floats, but only a little.
        pairs = zip(_constants(theorem), _constants(again), strict=False)
        is_near = all(20 * max(moved - first, first - moved) <= first for first, moved in pairs)
        return _answer(again) == _answer(theorem) and is_near

    def described() -> T:
        theorem = ask()
        vars(theorem)["reading"] = how_read()
        return theorem

    return screened(described, agrees)


def _constants(theorem: Theorem) -> list[Rational]:
    """A bound's constant. If it is a formula, its values at some points, closed ends included."""
    claim = theorem.kernel.claim
    quantifiers = claim.setting.quantifiers
    if not (claim.formula_bound and quantifiers):
        return [theorem.constant or 0]
    box = quantifiers.box_in(Algebra(Meter()))
    constant = read_defined(box, write_formula(claim.formula_bound))
    return [box.at(point).enclose(constant).low.value for point in sample_points(box.sides)]


def _answer(theorem: Theorem) -> tuple[object, ...]:
    return theorem.verdict, theorem.bayes, theorem.predicted, theorem.power

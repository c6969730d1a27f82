"""At what cost is a loss consistent? A bound on the regret, from the excess risk."""

from contextlib import suppress
from itertools import islice
from typing import Any

from exactsp.api.constant import AnyBound, write_constant
from exactsp.api.decide import Inconclusive, decision, is_any_marginal, one_case, surveyed
from exactsp.api.inquiry import Inquiry
from exactsp.api.quantified import Quantified
from exactsp.api.setting import AnyGiven, AnyLoss, Asked, Costs
from exactsp.api.space import Space
from exactsp.api.target import AnyTarget
from exactsp.api.theorem import Theorem, posed_on
from exactsp.kernel import verify as checker
from exactsp.kernel.base import InputError, Meter, quote, require
from exactsp.kernel.claim import Bound, Setting
from exactsp.kernel.formulas.formula import Algebra, Formula
from exactsp.kernel.formulas.intervals import ZERO
from exactsp.kernel.formulas.lower import least
from exactsp.kernel.losses import FormulaLoss
from exactsp.kernel.losses.loss import AnyMarginal
from exactsp.kernel.quantifiers import K, Quantifiers, Sizes
from exactsp.kernel.rules import RULES
from exactsp.kernel.rules.descent.refutation import NoBound
from exactsp.model.criterion import has_divisor
from exactsp.model.expression import Expression
from exactsp.model.numbers import Numeric, exact
from exactsp.model.parameters import Parameters
from exactsp.notation import brief
from exactsp.prove import Undecided, hunt, stated
from exactsp.prove.hunt import Request
from exactsp.prove.narrowing import write_region
from exactsp.prove.search.points import Region
from exactsp.records import Account, Point, Survey

REFUTING_POINTS, REFUTING_BUDGET = 10, 100  # cases of a quantified question, and candidates in each
ONLY_GREATEST = (
    "it fails for the loss divided by its greatest weight, but a batch is divided by its mean "
    'weight, which depends on the distribution; with reduction="sum" there is no divisor'
)
ONLY_CONVEX = (
    "the rules for bounds need a convex loss, with scores that are affine in w or in its "
    "softmaxes, and this formula is not seen to be of that kind"
)


def bound(
    space: Space,
    loss: AnyLoss = "separable",
    *,
    target: AnyTarget | None = None,
    decoder: str = "map",
    cost: Costs | None = None,
    given: AnyGiven | None = None,
    budget: int | None = None,
    at_least: tuple[Any, Numeric] | None = None,
) -> Theorem:
    """Prove that the excess risk is at least `constant` · regret ^ `power`, or raise `Undecided`.

    If the loss is not consistent, the constant is 0, and the theorem is the example. `budget` caps
    the candidates for that example, and the work on the bound in proportion.

    With `at_least=(constant, power)`, the theorem proves or refutes that bound, as `holds` says.

    For many sizes or with parameters, either constant may be a formula in them.
    """
    require(isinstance(space, Space), "bound takes a space, as made by exactsp.space")
    asked = Asked(space.least, loss, target, decoder, cost, given)
    return answer(asked, Request(budget), space.sizes, at_least)


def stated_bound(at_least: object) -> AnyBound:
    if not isinstance(at_least, tuple | list) or len(at_least) != 2:
        cure = 'write a constant and a power, such as ("1/2", 2)'
        raise InputError(f"at_least is {quote(at_least)}; {cure}")
    constant = write_constant(at_least[0], "the constant of the bound")
    power = exact(at_least[1], "the power of the bound")
    stated = AnyBound(constant, int(power), sharp=False)
    if (number := stated.formula(Algebra(Meter()), {}).number) is not None:
        require(number > 0, f"the constant of the bound must be positive, not {brief(number)}")
    require(power in (1, 2), f"the power of the bound must be 1 or 2, not {brief(power)}")
    return stated


def answer(
    asked: Asked, request: Request, sizes: Sizes | None = None, at_least: object = None
) -> Theorem:
    cure = "a bound needs one loss, such as nll"
    require(not is_any_marginal(asked.loss), f"{AnyMarginal.name} is for decide; {cure}")
    # A tie already rules out every bound, but the smallest example is one that fails strictly.
    request = request._replace(ties_suffice=not request.smallest)
    return Bounding(asked, request, sizes, at_least).run()


class Bounding(Inquiry[Theorem]):
    def __init__(
        self, asked: Asked, request: Request, sizes: Sizes | None, at_least: object
    ) -> None:
        super().__init__(asked, request, sizes)
        self.at_least = at_least

    def _ask(self) -> Theorem:
        """Over its greatest divisor, a formula's excess risk may be less than the criterion's."""
        theorem = super()._ask()
        if not has_divisor():
            return theorem
        if theorem.holds is False and theorem.kernel.rule != NoBound.name:
            raise Undecided(f"{_failure(self.at_least)}: {ONLY_GREATEST}")
        if theorem.holds and theorem.sharp:
            return posed_on(self.asked.space, Theorem(stated.without_sharpness(theorem.kernel)))
        return theorem

    def _stated(self) -> AnyBound | None:
        """It may hold a float, and so is read in each trial."""
        return None if self.at_least is None else stated_bound(self.at_least)

    def at_one_point(self, setting: Setting) -> Theorem:
        point, claimed = self.point or Point(setting.space.size, {}), self._stated()
        if claimed and not self.point:
            constant = _constant_on(claimed, Region(None, {}), point.size)
            require(constant.number is not None, "the constant of the bound must be rational")
        question = claimed.at(point) if claimed else None
        return _bound_or_example(self.hunted(setting), self.request.budget, question)

    def quantified(self, question: Quantified) -> Theorem:
        from exactsp.prove.exchange.bound import prove

        claimed, size = self._stated(), self.asked.space.size
        constant = _constant_on(claimed, question.region, size) if claimed else None
        _require_same_ranges(self.at_least, question.region)
        try:
            if claimed and claimed.power != 2:
                raise Undecided("for a quantified question, only bounds of the power 2 are proved")
            return Theorem(prove(question.setting(), constant))
        except Undecided as error:
            obstacle = error
        try:
            question.prove()
        except Undecided as error:
            return self._by_an_example(question, question.survey(error, self.request), obstacle)
        return self._by_scores(
            question, f"the loss is consistent, but {_failure(claimed)}", obstacle
        )

    def _by_an_example(self, question: Quantified, survey: Survey, obstacle: Undecided) -> Theorem:
        claimed = self._stated()
        try:
            point, found = surveyed(survey, question)
        except Inconclusive as error:
            if error.interrupted:
                raise
            known = f"no counterexample was found, and {_failure(claimed)}"
            return self._by_scores(question, known, obstacle)
        example = found.example or found
        if claimed:
            example = Theorem(stated.refuted_by(example.kernel, claimed.at(point)))
        self.settle_on(question, point)
        return one_case(
            posed_on(self.asked.space, example), point, None if claimed else found.search
        )

    def _by_scores(self, question: Quantified, known: str, obstacle: Undecided) -> Theorem:
        """A stated bound may be false where the loss is consistent."""
        claimed, candidates = self._stated(), self.request.budget or REFUTING_BUDGET
        for point in islice(question.points(), REFUTING_POINTS if claimed else 0):
            with suppress(InputError, Undecided):
                setting = question.setting_at(point)
                if claimed and not isinstance(setting.loss, FormulaLoss):
                    refuted = Theorem(stated.refutation(setting, claimed.at(point), candidates))
                    self.settle_on(question, point)
                    return one_case(posed_on(setting.space, refuted), point)
        raise Undecided(f"{known}: {obstacle}")


def _constant_on(claimed: AnyBound, region: Region, size: int) -> Formula:
    """It must be positive wherever the question ranges."""
    box = Quantifiers({"size": size} | write_region(region), Meter()).box
    constant = claimed.formula(box.algebra, {} if region.sizes else {K: size})
    for name in sorted(constant.unknowns - set(box.sides)):
        raise InputError(
            f"the constant of the bound has {name}, on which the question does not depend"
        )
    cure = "leave out an end of a range where it is 0"
    require(least(constant, box) > ZERO, f"the constant is not seen to be positive; {cure}")
    return constant


def _require_same_ranges(at_least: Any, region: Region) -> None:
    """Or the bound might be refuted at a value that its own parameter does not take."""
    if at_least and isinstance(at_least[0], Expression):
        met = Parameters(quantifies=True)
        met(at_least[0].expand())
        for own in met.left:
            same = region.ranges.get(own.name, own.side) == own.side
            require(same, f"{own.name} has one range in the bound, and another in the question")


def _failure(question: object) -> str:
    return "the bound was neither proved nor refuted" if question else "no regret bound was proved"


def _bound_or_example(account: Account, budget: int | None, question: Bound | None) -> Theorem:
    try:
        example, known = decision(account).example, "the loss is consistent, but"
    except Inconclusive as error:
        if error.search.interrupted and not error.example:
            raise
        example, known = error.example, "no counterexample was found, and"
    if example and not question:
        return example
    failure = _failure(question)
    if account.interrupted and not example:
        stopped = Undecided(f"{known} {failure}: it was interrupted")
        stopped.interrupted = True
        raise stopped
    setting = account.own.setting
    try:
        if example and question:
            known = "the loss is not consistent, but"
            found = stated.refuted_by(example.kernel, question)
        else:
            found = _by_any_rule(setting, question, budget)
        return posed_on(setting.space, Theorem(found))
    except Undecided as error:
        raise Undecided(f"{known} {failure}: {error}") from None


def _by_any_rule(setting: Setting, question: Bound | None, budget: int | None) -> checker.Theorem:
    try:
        if isinstance(setting.loss, FormulaLoss):
            raise Undecided(ONLY_CONVEX)
        return stated.settle(setting, question, budget) if question else hunt.bound(setting, budget)
    except Undecided as error:
        quadratic = not question or question.power == 2
        unlimited = not (budget or error.interrupted)  # no budget caps the work of an exchange
        if quadratic and unlimited and RULES["exchange"].applies(setting):
            from exactsp.prove.exchange.bound import prove

            with suppress(Undecided):
                return prove(setting, question.constant if question else None)
        raise

"""Is a loss consistent on a space at all? A rule for every distribution, or a counterexample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from exactsp.api.implied import Threshold, quick_cost, quick_threshold
from exactsp.api.inquiry import Inquiry
from exactsp.api.quantified import Quantified, is_any_cost
from exactsp.api.setting import AnyGiven, AnyLoss, Asked, Costs, make_setting
from exactsp.api.space import Space
from exactsp.api.target import AnyTarget
from exactsp.api.theorem import Theorem, posed_on
from exactsp.kernel.base import Meter, require
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import read_distribution
from exactsp.kernel.losses import LOSSES
from exactsp.kernel.losses.built_in import Nll
from exactsp.kernel.losses.loss import AnyMarginal
from exactsp.kernel.quantifiers import Sizes
from exactsp.model.names import name_of
from exactsp.prove import Undecided, instance, twins
from exactsp.prove.hunt import Progress, Request
from exactsp.prove.search.points import small_sizes
from exactsp.read.sizes import resized
from exactsp.records import Account, Point, Survey
from exactsp.render import implied
from exactsp.render.account import describe
from exactsp.render.document import Passage
from exactsp.render.survey import case, describe_survey


@dataclass(frozen=True)
class Search:
    """What a search covered. This rests on the search; the kernel does not check it."""

    candidates: int
    exhausted: int
    """On the space itself, every corpus up to this total count was tried, if it is given."""
    minimal: bool
    """Every corpus of a smaller total count was decided, and none fails strictly."""
    interrupted: bool
    description: str


class Decision(Theorem):
    """The theorem that `decide` proved, with how it was found."""

    search: Search | None
    """None if the answer is a proof of all that was asked, or twins."""
    parameters: dict[str, Fraction]
    """If it is about one value of each parameter, as a counterexample is: those, by name."""

    def __init__(self, certificate: object, search: Search | None = None) -> None:
        super().__init__(certificate)
        vars(self).update(search=search, parameters={})

    @property
    def example(self) -> Theorem | None:
        """The counterexample, or the distribution that ties."""
        setting, witness = self.kernel.claim.setting, self.certificate["evidence"].get("witness")
        if witness is None:
            return self if self.kernel.claim.kind == "instance" else None
        p = read_distribution(setting.space, witness, Meter())
        example = posed_on(self._space, Theorem(instance.prove(setting, p)))
        vars(example).update(case=self.case, reading=self.reading)
        return example

    @property
    def counts(self) -> dict[str, int] | None:
        """That example as a corpus: how often each structure occurs."""
        return None if (example := self.example) is None else counts_of(example)

    @property
    def twins(self) -> list[dict[str, int]] | None:
        """The two corpora behind the verdict `not-consistent`."""
        return (
            [counts_of(self, 0), counts_of(self, 1)] if self.kernel.claim.kind == "twins" else None
        )

    @cached_property
    def implied_cost(self) -> Theorem | None:
        """Beside a counterexample to a loss of your own: its implied cost, if that is quick."""
        return quick_cost(self, self._space)

    @cached_property
    def threshold(self) -> Threshold | None:
        """Likewise its threshold, on two structures."""
        return quick_threshold(self, self._space)

    def _beside(self) -> list[Passage]:
        if self.search and self.search.interrupted:
            return []
        cost, ends = self.implied_cost, self.threshold.theorems if self.threshold else ()
        return implied.beside(cost.kernel if cost else None, [x.kernel for x in ends])


class Inconclusive(Undecided):
    """`decide` found neither a proof nor a counterexample.

    For a quantified question, `proved` has theorems on some of its sizes, or on narrower ranges.
    """

    def __init__(
        self,
        search: Search,
        example: Theorem | None,
        setting: Setting | None,
        proved: Sequence[Theorem] = (),
    ) -> None:
        tie = "only ties were found, and no rule excludes worse" if example else "nothing was found"
        if proved:
            tie = "only a part of the claim was proved"
        elif search.interrupted and not example:
            tie = "nothing was proved"
        super().__init__(f"{tie}. {search.description}")
        self.search, self.example, self.kernel = search, example, setting
        self.interrupted, self.proved = search.interrupted, list(proved)
        self.counts = None if example is None else counts_of(example)


def counts_of(theorem: Theorem, which: int = 0) -> dict[str, int]:
    spell = theorem.kernel.claim.setting.space.spell
    counts = theorem.kernel.claim.distributions[which].counts
    return {spell(y): counts[y] for y in sorted(counts, key=lambda y: -counts[y])}


def decide(
    space: Space,
    loss: AnyLoss = "separable",
    *,
    target: AnyTarget | None = None,
    decoder: str = "map",
    cost: Costs | None = None,
    given: AnyGiven | None = None,
    smallest: bool = False,
    unique_mode: bool = False,
    budget: int | None = None,
    progress: Progress | None = None,
) -> Decision:
    """Answer for every distribution on `space`, or raise `Inconclusive`, a kind of `Undecided`.

    The space may have many sizes, the target may be `"any"`, and the loss may have parameters. A
    proof then covers them all, and a counterexample or a tie is about one case.

    `given` keeps only some distributions: `"majority"`, `"full-support"`, or those that meet the
    linear conditions that a function of p returns.

    `smallest` asks for the corpus of least total count that fails strictly, and `unique_mode`
    for one with a single mode. `budget` caps the candidates, and a proof's work with them. The loss
    `any-marginal` asks for twins; where there are none, the answer is the theorem that `nll` is
    consistent.
    """
    require(isinstance(space, Space), "decide takes a space, as made by exactsp.space")
    asked = Asked(space.least, loss, target, decoder, cost, given)
    return answer(asked, Request(budget, smallest, unique_mode, progress), space.sizes)


def answer(asked: Asked, request: Request, sizes: Sizes | None = None) -> Decision:
    if is_any_marginal(asked.loss):
        require(not callable(asked.target) and not is_any_cost(asked.target), twins.ONLY_FOR)
        cure = "name a loss, such as separable"
        require(asked.given is None, f"{AnyMarginal.name} takes no given; {cure}")
        asked = asked._replace(loss=Nll.name)  # without twins, this loss of that form is consistent
        for size in small_sizes(sizes) if sizes else [asked.space.size]:
            space = resized(asked.space, size)
            if found := twins.prove(make_setting(*asked._replace(space=space))):
                return posed_on(space, Decision(found))
    return Deciding(asked, request, sizes).run()


def is_any_marginal(loss: AnyLoss) -> bool:
    names = (*LOSSES, AnyMarginal.name)
    return not callable(loss) and name_of(loss, "loss", names) == AnyMarginal.name


class Deciding(Inquiry[Decision]):
    def at_one_point(self, setting: Setting) -> Decision:
        account = self.hunted(setting)
        return decision(account, ties_suffice=self.point is not None)

    def quantified(self, question: Quantified) -> Decision:
        try:
            return Decision(question.prove())
        except Undecided as error:
            survey = question.survey(error, self.request)
        point, found = surveyed(survey, question)
        self.settle_on(question, point)
        return found


def decision(account: Account, *, ties_suffice: bool = False) -> Decision:
    """Raises `Inconclusive` if the account holds no answer."""
    own, space = account.own, account.own.setting.space
    if account.proof:
        return posed_on(space, Decision(account.proof))
    search = _search(account)
    if account.failure:
        return posed_on(space, Decision(account.failure, search))
    tie = posed_on(space, Decision(account.tie)) if account.tie else None
    if tie and ties_suffice:
        return tie
    raise Inconclusive(search, tie, own.setting)


def _search(account: Account) -> Search:
    exhausted, words = account.own.exhausted, describe(account)
    return Search(account.candidates, exhausted, account.minimal, account.interrupted, words)


def surveyed(survey: Survey, question: Quantified) -> tuple[Point, Decision]:
    """Raises `Inconclusive` if the survey met no failure and no tie."""
    words = describe_survey(survey)
    search = Search(survey.candidates, 0, False, survey.interrupted, words)
    if not survey.found:
        if survey.refusals and not survey.hunts and not survey.interrupted:
            point, error = survey.refusals[0]
            raise type(error)(f"at {case(point)}: {error}")
        raise Inconclusive(search, None, None, list(map(Theorem, survey.proved)))
    point, account = survey.found
    if account.failure:
        search = replace(search, exhausted=account.own.exhausted, minimal=account.minimal)
    return point, one_case(decision(account, ties_suffice=True), point, search)


def one_case(theorem: Theorem, point: Point, search: Search | None = None) -> Decision:
    """A theorem about one point, as the answer to a quantified question."""
    found = Decision(theorem.kernel, search)
    vars(found).update(vars(theorem), search=search, parameters=dict(point.values))
    vars(found)["case"] = f"This is the case of {case(point)}."
    return found

"""Is a loss consistent on a space at all? A rule for every distribution, or a counterexample."""

from dataclasses import dataclass
from functools import partial

from exactsp.api.setting import AnyGiven, AnyLoss, Asked, Costs, make_setting
from exactsp.api.space import Space
from exactsp.api.steady import steady
from exactsp.api.target import AnyTarget
from exactsp.api.theorem import Theorem, posed_on
from exactsp.kernel import spaces
from exactsp.kernel.base import Meter, require
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import read_distribution
from exactsp.kernel.given import Given
from exactsp.kernel.losses import LOSSES
from exactsp.kernel.losses.built_in import Nll
from exactsp.kernel.losses.loss import AnyMarginal
from exactsp.model.names import name_of
from exactsp.prove import Undecided, hunt, instance, twins
from exactsp.prove.hunt import Progress, Request
from exactsp.read.target import Target, on_space
from exactsp.records import Account
from exactsp.render.account import describe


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
    """None if the answer is a proof for every distribution, or twins."""

    def __init__(self, certificate: object, search: Search | None = None) -> None:
        super().__init__(certificate)
        vars(self)["search"] = search

    @property
    def example(self) -> Theorem | None:
        """The counterexample, or the distribution that ties."""
        setting, witness = self.kernel.claim.setting, self.certificate["evidence"].get("witness")
        if witness is None:
            return self if self.kernel.claim.kind == "instance" else None
        p = read_distribution(setting.space, witness, Meter())
        return posed_on(self._space, Theorem(instance.prove(setting, p)))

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


class Inconclusive(Undecided):
    """`decide` found neither a proof nor a counterexample."""

    def __init__(self, search: Search, example: Theorem | None, setting: Setting) -> None:
        tie = "only ties were found, and no rule excludes worse" if example else "nothing was found"
        if search.interrupted and not example:
            tie = "nothing was proved"
        super().__init__(f"{tie}. {search.description}")
        self.search, self.example, self.kernel = search, example, setting
        self.interrupted = search.interrupted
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

    `given` keeps only some distributions: `"majority"`, `"full-support"`, or those that meet the
    linear conditions that a function of p returns.

    `smallest` asks for the corpus of least total count that fails strictly, and `unique_mode`
    for one with a single mode. `budget` caps the candidates, and a proof's work with them. The loss
    `any-marginal` asks for twins; where there are none, the answer is the theorem that `nll` is
    consistent.
    """
    require(isinstance(space, Space), "decide takes a space, as made by exactsp.space")
    asked = Asked(space.kernel, loss, target, decoder, cost, given)
    return answer(asked, Request(budget, smallest, unique_mode, progress))


def answer(asked: Asked, request: Request) -> Decision:
    if is_any_marginal(asked.loss):
        require(not callable(asked.target), twins.ONLY_FOR)
        cure = "name a loss, such as separable"
        require(asked.given is None, f"{AnyMarginal.name} takes no given; {cure}")
        asked = asked._replace(loss=Nll.name)  # without twins, this loss of that form is consistent
        if found := twins.prove(make_setting(*asked)):
            return posed_on(asked.space, Decision(found))
    return steady(lambda: decision(hunted(asked, request)), partial(make_setting, *asked))


def is_any_marginal(loss: AnyLoss) -> bool:
    names = (*LOSSES, AnyMarginal.name)
    return not callable(loss) and name_of(loss, "loss", names) == AnyMarginal.name


def hunted(asked: Asked, request: Request) -> Account:
    """The search may ask the same on a shorter sentence. A table of costs has no meaning there."""
    counted = request.budget is None or (type(request.budget) is int and request.budget > 0)
    require(counted, "the budget must be a positive count of candidates")
    if isinstance(asked.target, Target):
        asked = asked._replace(target=on_space(asked.target, asked.space))

    def shorter(seed: spaces.Space, given: Given) -> Setting:
        return make_setting(*asked._replace(space=seed, given=given))

    return hunt.decide(make_setting(*asked), request, shorter if asked.costs is None else None)


def decision(account: Account) -> Decision:
    """Raises `Inconclusive` if the account holds no answer."""
    own, space = account.own, account.own.setting.space
    if account.proof:
        return posed_on(space, Decision(account.proof))
    words = describe(account)
    search = Search(account.candidates, own.exhausted, account.minimal, account.interrupted, words)
    if account.failure:
        return posed_on(space, Decision(account.failure, search))
    tie = posed_on(space, Decision(account.tie)) if account.tie else None
    raise Inconclusive(search, tie, own.setting)

"""Is a loss consistent on a space at all? A rule for every distribution, or a counterexample."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from exactsp import families, notation
from exactsp.api.hunt import Hunt, Search, require_budget
from exactsp.api.setting import AnyCosts, AnyGiven, AnyLoss, Costs, make_setting
from exactsp.api.space import Space
from exactsp.api.steady import steady
from exactsp.api.target import AnyTarget, on_seed
from exactsp.api.theorem import Theorem, posed_on
from exactsp.kernel import spaces
from exactsp.kernel import verify as checker
from exactsp.kernel.base import InputError, Meter, TooLarge, require
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution, read_distribution
from exactsp.kernel.given import Conditions, FullSupport, Given
from exactsp.kernel.losses import LOSSES
from exactsp.kernel.losses.loss import AnyMarginal
from exactsp.kernel.losses.smooth import Nll
from exactsp.kernel.rules import RULES
from exactsp.kernel.targets import F1
from exactsp.model.names import name_of
from exactsp.prove import Undecided, every, instance
from exactsp.prove.long import evidence as long
from exactsp.prove.search import padding
from exactsp.prove.search.trials import Progress
from exactsp.prove.twins import twins

_FOR_TWINS = f"{AnyMarginal.name} is for the target zero-one with the decoder map"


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
    own = space.kernel
    return answer(own, loss, target, decoder, cost, smallest, unique_mode, budget, progress, given)


def answer(
    space: spaces.Space,
    loss: AnyLoss,
    target: AnyTarget | None,
    decoder: str,
    costs: AnyCosts | None,
    smallest: bool,
    unique_mode: bool,
    budget: int | None,
    progress: Progress | None,
    given: AnyGiven | None = None,
) -> Decision:
    require_budget(budget)
    names = (*LOSSES, AnyMarginal.name)
    if not callable(loss) and name_of(loss, "loss", names) == AnyMarginal.name:
        require(not callable(target), _FOR_TWINS)
        require(given is None, f"{AnyMarginal.name} takes no given; name a loss, such as separable")
        loss = Nll.name  # without twins, this loss of that form is consistent
        if found := _twins(make_setting(space, loss, target, decoder, costs)):
            return posed_on(space, Decision(found))
    pose = partial(make_setting, space, loss, target, decoder, costs, given)

    def ask() -> Decision:
        return settle(Hunt(pose(), loss, budget, smallest, unique_mode, progress), target, costs)

    return steady(ask, pose)


def settle(hunt: Hunt, target: AnyTarget | None, costs: AnyCosts | None) -> Decision:
    """By a rule that needs no search, or else by the hunt."""
    setting, space, loss = hunt.setting, hunt.setting.space, hunt.loss
    if evidence := every.find(setting):
        return posed_on(space, Decision(every.accept(setting, "all", evidence)))
    if isinstance(setting.target, F1) and not long.applies(setting):
        families.structures(space)  # an example on fewer words could not be proved here

    def smaller() -> Iterator[Setting]:
        for seed, condition in _seeds(setting.given) if costs is None else ():
            with suppress(InputError):  # a user's functions need not make sense on fewer words
                yield make_setting(
                    seed, loss, on_seed(target, space), setting.decoder.name, None, condition
                )

    search = hunt.run(smaller)
    if hunt.proof:
        return posed_on(space, Decision(hunt.proof))
    if hunt.failure:
        return posed_on(space, Decision(hunt.failure, search))
    raise Inconclusive(search, posed_on(space, Decision(hunt.tie)) if hunt.tie else None, setting)


def _seeds(given: Given) -> Iterator[tuple[spaces.Space, Given]]:
    """Shorter spaces, each with what a corpus there must meet to be given once it is padded."""
    if isinstance(given, FullSupport):
        return  # padding leaves structures out
    for seed in padding.seeds(given.space):
        if isinstance(given, Conditions):
            from exactsp.prove.search.region import restricted

            with suppress(Undecided, TooLarge):
                if condition := restricted(given, seed):
                    yield seed, condition
        else:
            yield seed, type(given)(seed)


def _twins(setting: Setting) -> checker.Theorem | None:
    space, rule = setting.space, RULES["twins"]
    require(rule.applies(setting), _FOR_TWINS)
    if (pair := twins(space)) is None:
        return None
    any_loss = Setting(space, AnyMarginal(), setting.target, setting.decoder)
    both = [notation.write_distribution(space, p) for p in pair]
    return every.accept(any_loss, both, {"rule": rule.name})


def simplex(setting: Setting) -> tuple[int, dict[tuple[int, int, int], str]]:
    """The kernel's verdict on a grid over the distributions on three structures."""
    steps = 48 if setting.loss.ranks_by_product or setting.decoder.decode else 24
    verdicts = {}
    for a in range(steps + 1):
        for b in range(steps + 1 - a):
            point = (a, b, steps - a - b)
            p = Distribution(dict(zip(setting.space.structures, point, strict=True)))
            verdicts[point] = "not given"
            if setting.given.holds(p, Meter()):
                verdicts[point] = "undecided"
                with suppress(Undecided):
                    verdicts[point] = instance.verdict(setting, p)
    return steps, verdicts

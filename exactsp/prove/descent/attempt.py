"""A proof by descent that advances in steps, so that a search can run beside it."""

import json
from collections.abc import Generator, Iterator, Sequence
from fractions import Fraction

from exactsp.kernel.base import Json, Rational
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.rules.descent import rule
from exactsp.kernel.verify import Theorem
from exactsp.prove import Undecided
from exactsp.prove.descent.model import MAX_WORK, Model, giving_up
from exactsp.prove.descent.restore import restored
from exactsp.prove.descent.search import Descent, Open
from exactsp.prove.every import accept
from exactsp.prove.solvers.algebra import primitive

TOTALS = (3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30, 50, 100, 1000)


def rounded(p: Sequence[float]) -> list[tuple[int, ...]]:
    """Counts near a distribution, the smallest first. One is exact, if its denominator is small."""
    near: list[Sequence[Rational]] = [[max(0, round(x * total)) for x in p] for total in TOTALS]
    near.append([Fraction(max(0, x)).limit_denominator(10_000) for x in p])
    return sorted(
        {tuple(primitive(counts)) for counts in near if any(counts)},
        key=lambda x: (sum(x), x),
    )


class Attempt:
    """First `consistent`, and if that fails or a tie is seen, "never worse than a tie"."""

    def __init__(self, setting: Setting, effort: int = MAX_WORK) -> None:
        self.setting, self.effort = setting, effort
        self.model: Model | None = None
        self.theorem: Theorem | None = None  # that the loss is consistent
        self.no_worse: Json | None = None  # evidence that lacks only a witness
        self.suspects: list[Distribution] = []  # from the cases that stayed open
        self.tie_seen = self.finished = False
        self.failure = ""  # why there is no proof
        self._on_symmetries = 0  # work that delays the next step, but is not part of the effort
        self._steps = self._run()

    @property
    def spent(self) -> int:
        return self._on_symmetries + self.model.work.spent if self.model else 0

    def step(self) -> None:
        try:
            with giving_up():
                next(self._steps)
        except StopIteration:
            self.finished = True
        except Undecided as error:
            self.finished, self.failure = True, str(error)

    def _run(self) -> Iterator[None]:
        self.model = model = Model(self.setting, self.effort)
        for work in model.find_orbits():
            self._on_symmetries += work
            yield
        if evidence := (yield from self._search(model, tie=False)):
            self.theorem = accept(self.setting, "all", evidence)
        else:
            yield
            self.no_worse = yield from self._search(model, tie=True)

    def _search(self, model: Model, tie: bool) -> Generator[None, None, Json | None]:
        steps = Descent(model, tie).evidence()
        try:
            while tie or not self.tie_seen:
                next(steps)
                yield
        except StopIteration as done:
            return {"rule": rule.Descent.name, **restored(model, done.value)}
        except Open as error:
            structures, self.failure = self.setting.space.structures, str(error)
            self.suspects += [
                Distribution(dict(zip(structures, x, strict=True))) for x in rounded(error.p)
            ]
        return None

    def with_witness(self, tie: Theorem) -> Theorem | None:
        """The theorem that the loss ties and is never worse, if the second half is proved."""
        if self.no_worse is None:
            return None
        instance = json.loads(tie.text)
        witness = {"witness": instance["claim"]["distribution"], "tie": instance["evidence"]}
        return accept(self.setting, "all", self.no_worse | witness)

"""What the prover and the proof scripts hand to the renderers. The kernel has not checked it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from exactsp.kernel.base import Json
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.losses import Loss
from exactsp.kernel.spaces import Space, Structure
from exactsp.kernel.verify import Theorem


class Posed(NamedTuple):
    """The question that a derivation answers."""

    space: Space
    loss: Loss
    p: Mapping[Structure, Any]  # SymPy expressions, over the support


@dataclass(frozen=True, repr=False)
class Derivation:
    """An optimum found by solving the stationarity conditions, with the steps.

    Values are SymPy expressions. Parts are named `slot=value`, such as `2=I`.
    """

    risk: Any
    """The risk, in the symbols `w[part]`."""
    gradient: dict[str, Any]
    """Its derivatives on the options that the optimum keeps, in the symbols `u[part]` = exp w."""
    gauge: list[Any]
    """The equations that choose one among the equivalent optima."""
    equations: list[Any]
    """The stationarity conditions with denominators cleared; each equals 0."""
    weights: dict[str, Any]
    """The solution u. It is 0 for a part that no kept option holds."""
    direction: dict[str, int]
    """d, if the infimum is reached only along log u + t·d."""
    products: dict[str, Any]
    """For each structure u^y, the exponential of its score; 0 if d drops it."""
    optimum: dict[str, Any] | None = None
    """w, where it was solved for directly. The gradient and the equations are then in w too."""
    posed: Posed | None = None
    """What was asked, for a log-sum-exp loss. It is no part of the public API."""

    @property
    def scores(self) -> dict[str, Any]:
        """The optimal scores w = log u."""
        from sympy import log, oo

        if self.optimum is not None:
            return self.optimum
        return {part: log(x) if x != 0 else -oo for part, x in self.weights.items()}

    def __repr__(self) -> str:
        return "Derivation(" + ", ".join(f"w[{k}] = {x}" for k, x in self.scores.items()) + ")"


@dataclass
class Findings:
    """What one search on one space has seen. It stays valid if the search is interrupted."""

    setting: Setting
    candidates: int = 0
    exhausted: int = 0  # every corpus up to this total was tried
    undecided: list[int] = field(default_factory=list)  # the totals of those without a verdict
    failure: Distribution | None = None
    tie: Distribution | None = None
    seeming_tie: Distribution | None = None  # in floats, where no rule proves one
    ran_out: bool = False  # of corpora that meet what is given
    tired: bool = False  # its budget is spent


@dataclass
class Account:
    """How `decide` went. `proof`, or else `failure`, or else `tie`, holds what was proved."""

    own: Findings  # on the space itself
    suspected: Findings  # among the distributions that the proof's open cases suggest
    smallest: bool
    unique_mode: bool
    seeds: list[Findings] = field(default_factory=list)  # on shorter sentences
    proof: Theorem | None = None  # for every distribution
    failure: Theorem | None = None
    source: Findings | None = None  # of the failure
    tie: Theorem | None = None
    no_worse: Json | None = None  # evidence for the verdict `tie` that lacks only a witness
    obstacle: str = ""  # to a proof by descent
    unmet: str = ""  # the hypothesis that a proof by exchange lacks
    too_large: bool = False  # the space, to enumerate
    work: int = 0  # in the prover's units
    interrupted: bool = False

    @property
    def candidates(self) -> int:
        return sum(found.candidates for found in (*self.seeds, self.own))

    @property
    def minimal(self) -> bool:
        own = self.own
        if own is not self.source or not own.failure:
            return False
        total = own.failure.total
        return own.exhausted == total - 1 and all(other >= total for other in own.undecided)


class Point(NamedTuple):
    """One case of a quantified question."""

    size: int
    values: Mapping[str, Fraction]  # of the parameters
    cost: int | None = None  # for the target `any`, the number of a table


@dataclass
class Survey:
    """How `decide` went on a quantified question for which it found no proof."""

    obstacle: str  # to that proof
    hunts: list[tuple[Point, Account]] = field(default_factory=list)
    refusals: list[tuple[Point, Exception]] = field(default_factory=list)
    found: tuple[Point, Account] | None = None  # a failure, or else the first tie
    proved: list[Theorem] = field(default_factory=list)  # on parts of the range
    interrupted: bool = False

    @property
    def candidates(self) -> int:
        return sum(account.candidates for _, account in self.hunts)

    @property
    def fails(self) -> bool:
        return bool(self.found and self.found[1].failure)


class CalibrationPoint(NamedTuple):
    """At p the output has at least this regret, and predicting it costs so much excess risk."""

    regret: Fraction
    low: Fraction
    high: Fraction
    p: Distribution
    output: Structure


class Calibration(NamedTuple):
    points: list[CalibrationPoint]
    exhaustive: bool  # no other distribution has less excess risk


@dataclass(frozen=True)
class Identity:
    """Two sides that `same` found equal."""

    what: str
    by_sympy: bool


@dataclass
class Result:
    """What running a proof gave."""

    name: str
    kind: str
    text: str
    steps: list[Theorem | Derivation | Identity] = field(default_factory=list)
    failure: Exception | None = None
    by_coq: bool = False

    @property
    def paragraphs(self) -> list[str]:
        return [" ".join(paragraph.split()) for paragraph in self.text.split("\n\n")]

    @property
    def title(self) -> str:
        return self.paragraphs[0]

    @property
    def remark(self) -> str:
        return " ".join(self.text.split())

    @property
    def theorems(self) -> dict[str, Theorem]:
        found = [step for step in self.steps if isinstance(step, Theorem)]
        if len(found) == 1:
            return {self.name: found[0]}
        return {f"{self.name}-{i}": theorem for i, theorem in enumerate(found, 1)}

    @property
    def spaces(self) -> list[Space]:
        """Those of its derivations and theorems."""
        posed = [step.posed for step in self.steps if isinstance(step, Derivation)]
        derived = [question.space for question in posed if question]
        return derived + [theorem.claim.setting.space for theorem in self.theorems.values()]

    @property
    def checked_by(self) -> list[str]:
        by_sympy = any(
            isinstance(step, Derivation) or (isinstance(step, Identity) and step.by_sympy)
            for step in self.steps
        )
        checkers = {"sympy": by_sympy, "kernel": bool(self.theorems), "coq": self.by_coq}
        return [name for name, used in checkers.items() if used]

"""What an audit found."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from exactsp import jsontext
from exactsp.api.theorem import Theorem
from exactsp.kernel.base import Rational
from exactsp.kernel.targets import Hamming

VERDICTS = ("consistent", "tie", "inconsistent", "undecided")


class IllFormed(NamedTuple):
    """An annotation that was left out. For annotations in memory, `line` is its position."""

    file: str
    line: int
    reason: str


@dataclass(frozen=True)
class Sentence:
    """A sentence with its pooled annotations, and the kernel's verdict on them."""

    words: tuple[str, ...]
    counts: dict[str, int]
    verdict: str = "undecided"
    bayes: list[str] | None = None
    predicted: list[str] | None = None
    regret: Fraction | None = None
    reason: str | None = None
    """Why it is undecided."""
    weights: dict[str, Fraction] | None = None
    """The total weight of each structure, if the annotations have weights."""
    _certificate: str | None = field(default=None, repr=False)

    @property
    def probabilities(self) -> dict[str, Fraction]:
        """The distribution that was judged: the weights', or else the counts'."""
        masses = self.weights or self.counts
        total = sum(masses.values())
        return {y: Fraction(mass, total) for y, mass in masses.items()}

    @property
    def disputed(self) -> bool:
        return len(self.counts) > 1

    @property
    def single_annotation(self) -> bool:
        return sum(self.counts.values()) == 1

    @property
    def mode_probability(self) -> Fraction:
        return max(self.probabilities.values())

    @property
    def single_mode(self) -> bool:
        masses: list[Rational] = list((self.weights or self.counts).values())
        return masses.count(max(masses)) == 1

    @property
    def theorem(self) -> Theorem | None:
        """The theorem, kept for the sentences that are `tie` or `inconsistent`."""
        return None if self._certificate is None else Theorem(jsontext.load(self._certificate))


class Answer(NamedTuple):
    """What the comparison needs of one sentence in one setting."""

    verdict: str
    regret: Fraction | None = None
    ill_formed: bool = False  # some tie-break gives an output that is not a structure

    @property
    def is_known(self) -> bool:
        """A verdict alone is not enough: a regret that is not proved would be summed as 0."""
        return self.regret is not None or self.ill_formed


def regret_of(judged: Iterable[Sentence | Answer], verdict: str) -> Fraction:
    """The sum of the proved regrets of the sentences with one verdict."""
    return sum((x.regret for x in judged if x.verdict == verdict and x.regret), Fraction(0))


def verdict_counts(judged: Iterable[Sentence | Answer]) -> dict[str, int]:
    verdicts = [x.verdict for x in judged]
    return {verdict: verdicts.count(verdict) for verdict in VERDICTS}


class Performance(NamedTuple):
    """How a loss and a decoder fare under one target. The counts are over all sentences."""

    loss: str
    decoder: str
    target: str
    regret: Fraction  # over the common sentences, but for those with an ill-formed output
    consistent: int
    tie: int
    inconsistent: int
    undecided: int
    ill_formed_outputs: int
    strict_regret: Fraction  # the part of `regret` from inconsistent sentences
    tie_regret: Fraction  # the rest, which a lucky tie-break would avoid


class Confidence(NamedTuple):
    """A difference in points, with its paired 95% interval: a statistic, not a theorem."""

    points: Fraction
    low: Fraction
    high: Fraction


class Difference(NamedTuple):
    """How much more `cell` loses than `least`."""

    cell: Performance
    least: Performance
    differing: int  # sentences on which their regrets differ
    total: Confidence
    strict: Confidence  # in strict failures alone


@dataclass(frozen=True)
class Standings:
    """Losses and decoders side by side, on the sentences for which every cell has an answer."""

    metrics: dict[str, str]
    """The field's name for each target."""
    rows: list[list[Performance]]
    """For each loss and decoder, a cell for each target."""
    sentences: int
    words: int
    left_out: int
    single_annotation: int
    """How many of the compared sentences have a single annotation."""
    differences: dict[str, list[Difference]] = field(default_factory=dict)
    """For each target, the other ranked rows against the one that loses least, nearest first."""

    def size(self, cell: Performance) -> int:
        """What the cell's regret is averaged over."""
        return self.words if cell.target == Hamming.name else self.sentences

    def points(self, cell: Performance) -> Fraction | None:
        """The points of the metric, out of 100, that are lost; None if no sentence is common."""
        return 100 * cell.regret / self.size(cell) if self.sentences else None

    @staticmethod
    def ranks(row: Sequence[Performance]) -> bool:
        """A row that skips its ill-formed outputs skips its hardest sentences."""
        return not any(cell.ill_formed_outputs for cell in row)

    def winners(self, target: str) -> list[Performance]:
        """The least cell and its equals on every sentence, if the data tell them from the rest."""
        differences = self.differences.get(target, [])
        rest = [x for x in differences if x.differing]
        if not rest or any(x.total.low <= 0 for x in rest):
            return []
        return [rest[0].least, *(x.cell for x in differences if not x.differing)]


@dataclass(frozen=True, repr=False)
class Results:
    """The question, the verdict on each sentence, and what was left out."""

    space: str
    loss: str
    target: str
    decoder: str
    annotations: int
    repaired: int
    """How many stray I tags `repair` turned into B."""
    ill_formed: list[IllFormed]
    sentences: list[Sentence]
    warnings: list[str]
    metric: str
    """The field's name for the target."""
    comparison: Standings | None
    read_as: list[str]
    """How the columns, keys and comments of the files were read: a line for each way."""

    @property
    def regret(self) -> Fraction:
        """The sum of the regrets that are proved."""
        return sum((s.regret for s in self.sentences if s.regret), Fraction(0))

    @property
    def strict_regret(self) -> Fraction:
        """The part of that sum from inconsistent sentences."""
        return regret_of(self.sentences, "inconsistent")

    @property
    def tie_regret(self) -> Fraction:
        """The rest, which a lucky tie-break would avoid."""
        return regret_of(self.sentences, "tie")

    @property
    def single_annotation(self) -> int:
        """How many of the sentences in that sum have a single annotation."""
        return sum(s.single_annotation for s in self.sentences if s.regret is not None)

    @property
    def without_regret(self) -> int:
        """How many sentences have no proved regret, and so are missing from that sum."""
        return sum(sentence.regret is None for sentence in self.sentences)

    @property
    def totals(self) -> dict[str, int]:
        return {
            "annotations": self.annotations,
            "ill_formed": len(self.ill_formed),
            "repaired": self.repaired,
            "sentences": len(self.sentences),
            "disputed": sum(sentence.disputed for sentence in self.sentences),
            **verdict_counts(self.sentences),
            "inconsistent_single_mode": sum(sentence.single_mode for sentence in self.failures),
        }

    @property
    def failures(self) -> list[Sentence]:
        """The inconsistent sentences, worst regret first."""
        failing = [sentence for sentence in self.sentences if sentence.verdict == "inconsistent"]
        return sorted(failing, key=lambda s: (s.regret is None, -(s.regret or 0), len(s.words)))

    def __repr__(self) -> str:
        totals = ", ".join(f"{key}={count}" for key, count in self.totals.items())
        return f"<Audit of {self.loss} on {self.space}: {totals}>"

"""The last step of every rule on one distribution: from a prediction to a verdict."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from .base import Rational, require
from .spaces import Structure


class Listing(NamedTuple):
    """A set of structures. If it is not known to be `complete`, there may be other members."""

    members: Sequence[Structure]
    complete: bool = True


class Bayes(NamedTuple):
    listing: Listing
    excess: Callable[[Structure], Rational]  # expected cost above the least, times `scale`
    scale: int


class Ranking(NamedTuple):
    """Bounds, times `scale`, on a number that rises with the score. Who is absent cannot win."""

    measure: str  # which number it is
    slots: Sequence[int]
    low: Mapping[Structure, Rational]
    high: Mapping[Structure, Rational]
    scale: int = 1
    lead: Rational = 0  # ⟨d, y⟩, if a ray ranked them

    def contenders(self) -> list[Structure]:
        """The structures that may be first."""
        bar = max(self.low.values())
        return [y for y, high in self.high.items() if high >= bar]


class Prediction(NamedTuple):
    """What an optimum predicts: exactly `candidates` if `fixed`, and otherwise some of them."""

    candidates: Sequence[Structure]
    fixed: bool = True
    rankings: Sequence[Ranking] = ()  # what was compared, for each block
    listing: Listing | None = None  # given if `candidates` holds only the best and the worst
    ill_formed: bool = False  # some outputs are not in Y, and so are not among `candidates`


class Outcome(NamedTuple):
    verdict: str
    bayes: Listing
    prediction: Prediction
    regret: Fraction | None  # of the worst predicted structure
    risk: Fraction | None
    every_optimum_fails: bool = False  # `inconsistent` says only that some optimum does
    risk_bounds: tuple[Fraction, Fraction] | None = None

    @property
    def predicted(self) -> Listing | None:
        """None if the evidence bounds the prediction without fixing it."""
        if not self.prediction.fixed:
            return None
        return self.prediction.listing or Listing(self.prediction.candidates)


def verdict_of(hit: bool, miss: bool) -> str:
    """`hit`: some predicted output is in the Bayes set. `miss`: some is not."""
    if not hit:
        return "inconsistent"
    return "tie" if miss else "consistent"


def judge(bayes: Bayes, prediction: Prediction, risk: Fraction | None = None) -> Outcome:
    """The outcome, if every optimum makes this prediction."""
    require(prediction.candidates or prediction.ill_formed, "the evidence leaves no prediction")
    excesses = [bayes.excess(y) for y in prediction.candidates]
    verdict = verdict_of(0 in excesses, prediction.ill_formed or any(excesses))
    undecided = verdict == "tie" and not prediction.fixed
    require(not undecided, "the evidence does not tell the Bayes set from its rivals")
    known = verdict == "consistent" or (prediction.fixed and not prediction.ill_formed)
    regret = Fraction(max(excesses), bayes.scale) if known else None
    return Outcome(verdict, bayes.listing, prediction, regret, risk, verdict == "inconsistent")

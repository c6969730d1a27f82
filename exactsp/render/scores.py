"""The numbers behind a prediction: those that the kernel compared, or else labelled as not."""

from collections.abc import Sequence
from fractions import Fraction
from math import prod

from exactsp.kernel.base import Meter
from exactsp.kernel.forms import enclose
from exactsp.kernel.outcome import Outcome, Ranking
from exactsp.kernel.rules.convex.attained import Attained
from exactsp.kernel.rules.convex.proof import Optimum
from exactsp.kernel.rules.long.blocks import Blocks
from exactsp.kernel.rules.long.inference import Inference
from exactsp.kernel.spaces import Structure
from exactsp.kernel.verify import Theorem

Bounds = tuple[Fraction, Fraction]
ZERO = Fraction(0), Fraction(0)

# For each measure: a column heading, and what the number is.
MEASURES = {
    "product": ("exp(score)", "the exponential of the optimal score; 0 if the score falls to -inf"),
    "relative-product": (
        "weight",
        "exp(score) at the optimum, over a factor that all the leading scores share as they run "
        "to infinity; 0 if the score falls infinitely far behind them",
    ),
    "infinite": (
        "score",
        "+inf for the one structure that leaves all others infinitely far behind",
    ),
    "trial-product": (
        "trial weight",
        "a weight at the certificate's trial point, which need not be an optimum; the "
        "verdict rests on bounds, not on these numbers",
    ),
    "probability": ("model", "the probability that every optimum gives the structure"),
    "duel": ("model", "the probability, at every optimum, of beating the first mode in a duel"),
    "likelihood": ("exp(-loss)", "the model's likelihood of the structure, at every optimum"),
    "likelihood-power": ("likelihood", "one fixed power of exp(-loss), at every optimum"),
    "score": ("score", "the score at the deciding minimiser"),
    "optimal-score": ("score", "the score at the deciding optimum"),
    "trial-score": (
        "trial score",
        "the score at the certificate's trial point, which need not be an optimum (the verdict "
        "rests on bounds, not on these numbers)",
    ),
    "marginal-sum": ("sum of marginals", "the sum of the marginals of the structure's parts"),
}
OTHER = "value", "a number that rises with the score"
SIGNED = ("optimal-score", "trial-score")  # scores themselves, so 0 does not stand for -inf
RUNNING = ", less a term that all the leading scores share as they run to infinity"
BEHIND = "; -inf if it falls infinitely far behind the leaders"
UNCHECKED = "; worked out for display, and the best of the other structures may be missing"


def _at_point(optimum: Optimum) -> Ranking:
    path, leaders = optimum.path, optimum.leaders
    bounds = {z: enclose(path.value(score), 64, Meter()) for z, score in leaders.items()}
    low, high = ({z: pair[end] for z, pair in bounds.items()} for end in (0, 1))
    measure = "optimal-score" if isinstance(optimum, Attained) else "trial-score"
    lead = path.rate(next(iter(leaders.values())))
    return Ranking(measure, range(optimum.outputs.slots), low, high, lead=lead)


class Scores:
    """For any structure, bounds on a number that rises with its score."""

    def __init__(self, theorem: Theorem, outcome: Outcome) -> None:
        self.p, self.rankings = theorem.claim.distributions[0], outcome.prediction.rankings
        if isinstance(theorem.parsed, Optimum):
            self.rankings = [_at_point(theorem.parsed)]
        self.exhaustive = theorem.rule not in (Blocks.name, Inference.name)
        """Whether the kernel compared all of Y."""
        self.ranked: Sequence[Structure] = (
            theorem.claim.setting.target.outputs.structures
            if self.exhaustive
            else [*outcome.prediction.candidates, *self.p.counts]
        )
        self._of_marginals = theorem.rule == Inference.name or (
            self.exhaustive and not self.rankings
        )
        loss = theorem.claim.setting.loss
        self._masses = loss.masses(self.p, Meter()) if loss.token_wise else self.p.part_counts
        self.measure = self._measure(theorem.claim.setting.decoder.by_score)
        self.heading, meaning = MEASURES.get(self.measure, OTHER)
        if self.measure in SIGNED:
            meaning += RUNNING if self.rankings[0].lead else ""
            meaning += BEHIND if any(map(self.behind, self.ranked)) else ""
        self.meaning = meaning if self.exhaustive else meaning + UNCHECKED
        ranked_slots = {slot for ranking in self.rankings for slot in ranking.slots}
        self._agreed = [i for i in range(len(self.p.part_counts)) if i not in ranked_slots]
        self._scales = [self._scale(ranking) for ranking in self.rankings]

    def _measure(self, by_score: bool) -> str:
        if self._of_marginals:
            return "product" if by_score else "marginal-sum"
        inexact = [ranking.measure for ranking in self.rankings if ranking.measure != "product"]
        lead = sum(ranking.lead for ranking in self.rankings)
        if inexact or lead == 0:
            return inexact[0] if inexact else "product"
        alone = all(len(ranking.low) == 1 for ranking in self.rankings)
        return "infinite" if lead > 0 and alone else "relative-product"

    def _scale(self, ranking: Ranking) -> Fraction:
        """Beside a block that has probabilities, a block's exact products are normalised."""
        mixed = ranking.measure == "product" and self.measure == "probability"
        return Fraction(sum(ranking.low.values()) if mixed else ranking.scale)

    def behind(self, y: Structure) -> bool:
        """Whether its score is infinitely far below the best, so that `of` says nothing."""
        return self.measure in SIGNED and y not in self.rankings[0].low

    def of(self, y: Structure) -> Bounds:
        p = self.p
        if self.measure in SIGNED:
            (ranking,) = self.rankings
            return Fraction(ranking.low.get(y, 0)), Fraction(ranking.high.get(y, 0))
        if self.measure == "marginal-sum":  # greedy's outputs need not be in Y
            total = Fraction(p.agreement(y), p.total)
            return total, total
        if self._of_marginals:
            shares = zip(self._masses, y, strict=True)
            product = prod(
                [Fraction(row.get(value, 0), sum(row.values())) for row, value in shares],
                start=Fraction(1),
            )
            return product, product
        if any(y[slot] not in p.part_counts[slot] for slot in self._agreed):
            return ZERO
        low = high = Fraction(1)
        for ranking, scale in zip(self.rankings, self._scales, strict=True):
            own = tuple([y[slot] for slot in ranking.slots])
            if own not in ranking.low:
                return ZERO
            top = ranking.high[own] / scale
            low *= ranking.low[own] / scale
            high *= min(top, Fraction(1)) if self.measure in ("probability", "duel") else top
        return low, high

"""The numbers behind a prediction, the outputs that matter, and the inequality that decides."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, cached_property
from heapq import nlargest
from itertools import chain
from math import ceil, floor, prod
from typing import NamedTuple

from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.kernel.base import Meter
from exactsp.kernel.forms import ONE, enclose, minus
from exactsp.kernel.outcome import Outcome, Ranking
from exactsp.kernel.rules.boxes import Separation
from exactsp.kernel.rules.convex.attained import Attained
from exactsp.kernel.rules.convex.proof import Optimum
from exactsp.kernel.rules.long.blocks import Blocks
from exactsp.kernel.rules.long.inference import Inference
from exactsp.kernel.spaces import Structure
from exactsp.kernel.verify import Theorem
from exactsp.render.proof.optimum import exponential

ROWS = 10
SIGNED = ("optimal-score", "trial-score")  # scores themselves, so 0 does not stand for -inf


class Inequality(NamedTuple):
    """value(best) ≤ left < right ≤ value(rival), or likewise with = or >."""

    best: Structure
    rival: Structure
    left: Fraction
    relation: str
    right: Fraction
    exact: bool


def _ranking_at(optimum: Optimum) -> Ranking:
    """Under log-sum-exps the scores are logarithms, so their exponentials may be exact."""
    path, slots = optimum.path, range(optimum.outputs.slots)
    scores = {z: path.value(score) for z, score in optimum.leaders.items()}
    lead, exact = path.rate(next(iter(optimum.leaders.values()))), isinstance(optimum, Attained)
    if exact and {term.atom for term in optimum.risk.terms} == {LOG_SUM_EXP}:
        shift = next(iter(scores.values())).get(ONE, 0)
        shifted = {z: minus(score, {ONE: shift}, optimum.meter) for z, score in scores.items()}
        products = {z: x for z, score in shifted.items() if (x := exponential(score))}
        if len(products) == len(scores):
            measure = "relative-product" if shift else "product"
            return Ranking(measure, slots, products, products, lead=lead)
    bounds = {z: enclose(score, 64, optimum.meter) for z, score in scores.items()}
    low, high = ({z: pair[end] for z, pair in bounds.items()} for end in (0, 1))
    return Ranking("optimal-score" if exact else "trial-score", slots, low, high, lead=lead)


class Summary:
    """`bounds` gives, for any output, bounds on the `measure`, which rises with its score."""

    def __init__(self, theorem: Theorem, outcome: Outcome) -> None:
        self.outcome, self.setting = outcome, theorem.claim.setting
        self.p = p = theorem.claim.distributions[0]
        self.rankings = outcome.prediction.rankings
        if isinstance(theorem.parsed, Optimum):
            self.rankings = [_ranking_at(theorem.parsed)]
        self.exhaustive = theorem.rule not in (Blocks.name, Inference.name)  # it compared all of Y
        self.of_marginals = theorem.parsed is None
        loss = self.setting.loss
        self.masses = loss.masses(p, Meter()) if loss.token_wise else p.part_counts
        self.measure = self._measure()
        self.bounds = cache(self._bounds)
        self.predicted = outcome.predicted.members if outcome.predicted else ()
        ranked: Sequence[Structure] = [*outcome.prediction.candidates, *p.counts]
        if self.exhaustive:
            ranked = self.setting.target.outputs.structures
        self.known = list(dict.fromkeys(chain(self.predicted, outcome.bayes.members, ranked)))

    def _measure(self) -> str:
        if self.of_marginals:
            return "product" if self.setting.decoder.by_score else "marginal-sum"
        inexact = [ranking.measure for ranking in self.rankings if ranking.measure != "product"]
        lead = sum(ranking.lead for ranking in self.rankings)
        if inexact or lead == 0:
            return inexact[0] if inexact else "product"
        alone = all(len(ranking.low) == 1 for ranking in self.rankings)
        return "infinite" if lead > 0 and alone else "relative-product"

    def shares(self, y: Structure) -> list[Fraction]:
        """The marginal of each of its parts; for a token-wise loss, its share of the targets."""
        rows = zip(self.masses, y, strict=True)
        return [Fraction(row.get(value, 0), sum(row.values())) for row, value in rows]

    def behind(self, z: Structure) -> bool:
        """Whether its score is infinitely far below the best, so that its bounds say nothing."""
        return self.measure in SIGNED and z not in self.rankings[0].low

    @cached_property
    def _scales(self) -> list[Fraction]:
        """Beside a block that has probabilities, a block's exact products are normalised."""
        mixed = self.measure == "probability"
        return [
            Fraction(sum(each.low.values()) if mixed and each.measure == "product" else each.scale)
            for each in self.rankings
        ]

    def _bounds(self, z: Structure) -> tuple[Fraction, Fraction]:
        if self.measure == "marginal-sum":  # greedy's outputs need not be in Y
            total = Fraction(self.p.agreement(z), self.p.total)
            return total, total
        if self.of_marginals:
            product = prod(self.shares(z), start=Fraction(1))
            return product, product
        agreed = set(range(len(z))).difference(*(ranking.slots for ranking in self.rankings))
        low = high = Fraction(all(z[slot] in self.p.part_counts[slot] for slot in agreed))
        for ranking, scale in zip(self.rankings, self._scales, strict=True):
            own = tuple([z[slot] for slot in ranking.slots])
            top = ranking.high.get(own, 0) / scale
            low *= ranking.low.get(own, 0) / scale
            high *= min(top, Fraction(1)) if self.measure in ("probability", "duel") else top
        return low, high

    def _rank(self, z: Structure) -> tuple[bool, Fraction]:
        return not self.behind(z), self.bounds(z)[1]

    def expected_cost(self, z: Structure) -> Fraction:
        cost = self.setting.target.cost
        return Fraction(sum(n * cost(y, z) for y, n in self.p.counts.items()), self.p.total)

    @cached_property
    def rows(self) -> list[Structure]:
        """The leaders by score, with the Bayes set, the prediction and the likeliest structures."""
        p, are_structures = self.p, self.setting.target.outputs is self.setting.space
        wanted = chain(
            self.inequality[:2] if self.inequality else (),
            self.outcome.bayes.members[:3],
            self.predicted[:3],
            nlargest(3, p.counts, key=p.counts.__getitem__) if are_structures else (),
            nlargest(ROWS, self.known, key=self._rank),
        )
        chosen = sorted(list(dict.fromkeys(wanted))[:ROWS])
        merit = {z: p[z] if are_structures else -self.expected_cost(z) for z in chosen}
        return sorted(chosen, key=lambda z: (self._rank(z), merit[z]), reverse=True)

    @cached_property
    def inequality(self) -> Inequality | None:
        """The Bayes set's best structure against the best of the others, if both are known."""
        verdict, listing = self.outcome.verdict, self.outcome.bayes
        bayes = set(listing.members)
        others = [z for z in self.known if z not in bayes]
        # Unless the verdict is `consistent`, the best of the others is a predicted structure.
        rival_known = self.exhaustive or verdict != "consistent"
        compared = self.measure not in ("infinite", "trial-score")
        if not (others and rival_known and listing.complete and compared):
            return None
        best, rival = max(sorted(bayes), key=self._rank), max(others, key=self._rank)
        if self.behind(best) or self.behind(rival):
            return None
        ours, theirs = self.bounds(best), self.bounds(rival)
        exact = ours[0] == ours[1] and theirs[0] == theirs[1]
        if verdict == "inconsistent" and ours[1] < theirs[0]:
            left, right = (ours[1], theirs[0]) if exact else _round_apart(ours[1], theirs[0])
            return Inequality(best, rival, left, "<", right, exact)
        if verdict == "consistent" and theirs[1] < ours[0]:
            right, left = (theirs[1], ours[0]) if exact else _round_apart(theirs[1], ours[0])
            return Inequality(best, rival, left, ">", right, exact)
        if verdict == "tie" and exact and ours == theirs:
            return Inequality(best, rival, ours[0], "=", theirs[0], True)
        return None


def inequality(theorem: Theorem) -> Inequality | None:
    if not theorem.outcome or isinstance(theorem.parsed, Separation):  # boxes compare no scores
        return None
    return Summary(theorem, theorem.outcome).inequality


def _round_apart(low: Fraction, high: Fraction) -> tuple[Fraction, Fraction]:
    """Short decimals with low ≤ first < second ≤ high."""
    scale = 1000
    while ceil(low * scale) >= floor(high * scale):
        scale *= 10
    return Fraction(ceil(low * scale), scale), Fraction(floor(high * scale), scale)

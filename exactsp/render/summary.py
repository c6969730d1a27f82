"""The rows that matter and the inequality that decides, for every format alike."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from fractions import Fraction
from functools import cache, cached_property
from heapq import nlargest
from itertools import chain
from math import ceil, floor
from typing import NamedTuple

from exactsp.families import family
from exactsp.kernel.outcome import Outcome
from exactsp.kernel.spaces import Structure
from exactsp.kernel.verify import Theorem
from exactsp.notation import decimal, write
from exactsp.render import words
from exactsp.render.names import names_in
from exactsp.render.scores import Bounds, Scores

ROWS = 10
SLOTS, SLOT = 8, 24  # names of slots in a heading, and characters of each


class Row(NamedTuple):
    structure: Structure
    probability: Fraction  # for an output that is no structure, its expected cost
    value: str
    role: str


class Inequality(NamedTuple):
    """value(best) ≤ left < right ≤ value(rival), or likewise with = or >."""

    best: Structure
    rival: Structure
    left: Fraction
    relation: str
    right: Fraction
    exact: bool

    @property
    def integers(self) -> tuple[int, int]:
        """The two sides over their least common denominator."""
        ratio = Fraction(self.left.denominator, self.right.denominator)
        return self.left.numerator * ratio.denominator, self.right.numerator * ratio.numerator


class Summary:
    def __init__(self, theorem: Theorem, outcome: Outcome) -> None:
        self.outcome, self.p = outcome, theorem.claim.distributions[0]
        self.setting = theorem.claim.setting
        self.has_outputs = words.has_outputs(self.setting)
        self.scores = Scores(theorem, outcome)
        self._bounds = cache(self.scores.of)
        self._predicted = outcome.predicted.members if outcome.predicted else ()
        known = chain(self._predicted, outcome.bayes.members, self.scores.ranked)
        self._known = list(dict.fromkeys(known))

    def _upper(self, y: Structure) -> Fraction:
        return self._bounds(y)[1]

    def _rank(self, y: Structure) -> tuple[bool, Fraction]:
        return not self.scores.behind(y), self._upper(y)

    @property
    def headings(self) -> tuple[str, str, str]:
        if self.has_outputs:
            return "output", "expected cost", self.scores.heading
        slots = family(self.setting.space).slot_names(self.setting.space)
        shown = [names_in(self.setting).show(name, SLOT) for name in slots[:SLOTS]]
        names = " ".join(shown) + (" ..." if len(slots) > SLOTS else "")
        return f"structure ({names})" if names else "structure", "probability", self.scores.heading

    def expected_cost(self, z: Structure) -> Fraction:
        cost = self.setting.target.cost
        return Fraction(sum(n * cost(y, z) for y, n in self.p.counts.items()), self.p.total)

    @cached_property
    def rows(self) -> list[Row]:
        """The leaders by score, with the Bayes set, the prediction and the likeliest structures."""
        p, bayes = self.p, self.outcome.bayes.members
        wanted = chain(
            self.inequality[:2] if self.inequality else (),
            bayes[:3],
            self._predicted[:3],
            () if self.has_outputs else nlargest(3, p.counts, key=p.counts.__getitem__),
            nlargest(ROWS, self._known, key=self._rank),
        )
        chosen = sorted(list(dict.fromkeys(wanted))[:ROWS])
        weights = {y: self.expected_cost(y) if self.has_outputs else p[y] for y in chosen}
        sign = -1 if self.has_outputs else 1
        chosen.sort(key=lambda y: (self._rank(y), sign * weights[y]), reverse=True)
        roles = {"predicted": set(self._predicted), "Bayes": set(bayes)}
        return [
            Row(
                y, weights[y], self._value(y), ", ".join(role for role in roles if y in roles[role])
            )
            for y in chosen
        ]

    def _value(self, y: Structure) -> str:
        if self.scores.measure == "infinite":
            return "+inf" if self._upper(y) else ""
        return "-inf" if self.scores.behind(y) else interval(self._bounds(y))

    @cached_property
    def inequality(self) -> Inequality | None:
        """The Bayes set's best structure against the best of the others, if both are known."""
        verdict, listing = self.outcome.verdict, self.outcome.bayes
        bayes = set(listing.members)
        others = [y for y in self._known if y not in bayes]
        # Unless the verdict is `consistent`, the best of the others is a predicted structure.
        rival_known = self.scores.exhaustive or verdict != "consistent"
        compared = self.scores.measure not in ("infinite", "trial-product", "trial-score")
        if not (others and rival_known and listing.complete and compared):
            return None
        best, rival = max(sorted(bayes), key=self._rank), max(others, key=self._rank)
        if self.scores.behind(best) or self.scores.behind(rival):
            return None
        ours, theirs = self._bounds(best), self._bounds(rival)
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


def summarise(theorem: Theorem) -> Summary | None:
    """None for a claim that has no single distribution."""
    return Summary(theorem, theorem.outcome) if theorem.outcome else None


def _round_apart(low: Fraction, high: Fraction) -> tuple[Fraction, Fraction]:
    """Short decimals with low ≤ first < second ≤ high."""
    scale = 1000
    while ceil(low * scale) >= floor(high * scale):
        scale *= 10
    return Fraction(ceil(low * scale), scale), Fraction(floor(high * scale), scale)


def number(x: Fraction, width: int = 24) -> str:
    """Exact if it is short, and otherwise marked as rounded."""
    spelled = write(x)
    return spelled if len(spelled) <= width else f"≈{decimal(x)}"


def interval(bounds: Bounds) -> str:
    """One number if the bounds agree to the digits shown; otherwise both, rounded outwards."""
    low, high = bounds
    if low == high:
        return number(low)
    if Decimal(decimal(low)) == Decimal(decimal(high)):
        return f"≈{decimal(low)}"
    digits = 3 if (high - low) * 1000 > abs(high) else 6
    return f"{decimal(low, digits, ROUND_FLOOR)} to {decimal(high, digits, ROUND_CEILING)}"

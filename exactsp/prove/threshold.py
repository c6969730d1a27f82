"""On two structures: two close distributions, on which a loss predicts one and then the other."""

from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from exactsp.kernel.base import quote
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.verify import Theorem
from exactsp.notation import decimal
from exactsp.prove import Undecided, instance
from exactsp.prove.slopes import slopes

WIDTH, GRID = Fraction(1, 1000), 20_000
FIRST, SECOND = 0, 1
UNCLEAR = "both may be predicted, or no proof was found"
SCAN = [Fraction(n, 2000) for n in (0, 2000, 1, 1999, 200, 1800, 600, 1400, 900, 1100)]


class Crossing:
    """The setting has the 0-1 cost. Each p is the probability of the second structure."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.theorems: dict[Fraction, Theorem] = {}
        self._sides: dict[Fraction, int | None] = {}

    def side(self, p: Fraction) -> int | None:
        """The structure that every optimum predicts, if the kernel proves that of one."""
        if p not in self._sides:
            self._sides[p] = None
            counts = p.denominator - p.numerator, p.numerator
            given = Distribution(dict(zip(self.setting.space.structures, counts, strict=True)))
            with suppress(Undecided):
                self.theorems[p] = instance.prove(self.setting, given)
                self._sides[p] = _predicted(self.theorems[p], p)
        return self._sides[p]

    def guessed(self) -> tuple[Fraction, Fraction] | None:
        """Where the slopes of the two losses cancel at a tie, if the prediction changes there."""
        rates = slopes(self.setting)
        if not rates or min(rates[0][1], rates[1][0]) <= 0:
            return None
        return self._around(rates[0][1] / (rates[0][1] + rates[1][0]))

    def find(self) -> tuple[Fraction, Fraction]:
        if found := self.guessed():
            return found
        low, high = self._bracket()
        while high - low > WIDTH:
            middle = _rounded((low + high) / 2)
            if self.side(middle) is None and (found := self._around(middle)):
                return found
            # Next to a tie, or where both may be predicted, a point off the middle may still tell.
            points = [middle, *(_rounded(low + (high - low) * n / 8) for n in (3, 5, 1, 7))]
            p = next((p for p in points if self.side(p) is not None), None)
            if p is None:
                raise Undecided(
                    f"{self._says(low)}, and {self._says(high)}; "
                    f"at the points tried between them, {UNCLEAR}"
                )
            low, high = (p, high) if self.side(p) == FIRST else (low, p)
        return low, high

    def _around(self, p: Fraction) -> tuple[Fraction, Fraction] | None:
        """The ends stay as far from p as they may, since a proof is harder near a tie."""
        low = _rounded(p) - WIDTH / 2
        high = low + WIDTH
        # At 1/2 both structures are right, so that a verdict tells nothing.
        low += Fraction(low == 1 / 2, GRID)
        high -= Fraction(high == 1 / 2, GRID)
        low, high = max(low, Fraction(0)), min(high, Fraction(1))
        return (low, high) if self.side(low) == FIRST and self.side(high) == SECOND else None

    def _bracket(self) -> tuple[Fraction, Fraction]:
        for p in SCAN:
            self.side(p)
            known = sorted(q for q, side in self._sides.items() if side is not None)
            for low, high in pairwise(known):
                if (self.side(low), self.side(high)) == (FIRST, SECOND):
                    return low, high
        if not known:
            raise Undecided(f"at each probability tried, {UNCLEAR}")
        if len(known) > 1 and self.side(known[0]) != self.side(known[-1]):
            cause = "the prediction changes the other way"
        else:
            cause = "no change of the prediction was found"
        ends = dict.fromkeys([known[0], known[-1]])
        raise Undecided(f"{cause}: {', and '.join(map(self._says, ends))}")

    def _says(self, p: Fraction) -> str:
        space = self.setting.space
        names = [quote(space.spell(y)) for y in space.structures]
        predicted = names[self.side(p) == SECOND]
        return f"{predicted} is predicted where {names[SECOND]} has probability {decimal(p)}"


def _rounded(p: Fraction) -> Fraction:
    return Fraction(round(p * GRID), GRID)


def _predicted(theorem: Theorem, p: Fraction) -> int | None:
    likelier = int(2 * p > 1)
    if 2 * p == 1 or theorem.outcome is None:
        return None
    if theorem.verdict == "consistent":
        return likelier
    return 1 - likelier if theorem.outcome.every_optimum_fails else None

"""Dominance: why a structure cannot win at any optimum, when optima differ in what they predict.

Evidence for a loser z is an identity  Σ λ_y (y − z) = Σ c (a_kj − a_ki)  with λ, c > 0 and
every j kept. The right side has a known lower bound on all optima. If that is positive, some
rival y beats z. If it is zero, then whenever z wins, every rival wins with it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..base import InputError, Meter, fields, quote, require
from ..outcome import Bayes, Outcome
from ..risk import Block, Risk, Shares
from ..spaces import Space, Structure

Steps = Sequence[tuple[int, int, int, int]]  # each k, j, i and c
Rivals = Mapping[Structure, int]  # each y, with λ_y


class Losers:
    def __init__(self, outputs: Space, bayes: Bayes) -> None:
        self.outputs, self.bayes = outputs, bayes
        self.beaten: set[Structure] = set()  # predicted by no optimum
        self.escorted: set[Structure] = set()  # predicted only with a member of the Bayes set

    def add(self, z: Structure, rivals: Iterable[Structure], lead: int) -> None:
        """The rivals' lead over z has at least the sign of `lead`, at every optimum."""
        if lead > 0:
            self.beaten.add(z)
        elif lead == 0 and any(self.bayes.excess(y) == 0 for y in rivals):
            self.escorted.add(z)
        else:
            raise InputError(f"the steps do not show that {quote(self.outputs.spell(z))} loses")

    def cover(self, outcome: Outcome) -> Outcome:
        """One optimum gave the outcome. Unless it is `inconsistent`, no other may do worse."""
        if outcome.verdict == "inconsistent":
            members, complete = self.bayes.listing
            return outcome._replace(every_optimum_fails=complete and self.beaten >= set(members))
        covered = self.beaten | set(self.bayes.listing.members)
        if outcome.verdict == "tie":
            covered |= self.escorted
        for z in self.outputs.structures:
            if z not in covered:
                raise InputError(f"another optimum may predict {quote(self.outputs.spell(z))}")
        return outcome


def read_reasons(
    block: Block, risk: Risk, kept: Shares, value: object, meter: Meter
) -> Iterator[tuple[Structure, Rivals, Steps]]:
    """Each loser with its reason, once the identity is checked."""
    vectors, terms = block.vectors, risk.terms
    for spelling, entry in fields.table(value, "losers").items():
        reason = fields.record(entry, "the reason for a loser", ("rivals", "steps"))
        listed = fields.table(reason["rivals"], "rivals")
        z, *others = block.space.parse_all([spelling, *listed], meter)
        rivals = dict(zip(others, map(_times, listed.values()), strict=True))
        steps = [_step(kept, step) for step in fields.array(reason["steps"], "steps")]
        difference = [(times, vectors[y]) for y, times in rivals.items()]
        difference.append((-sum(rivals.values()), vectors[z]))
        for k, j, i, times in steps:
            difference += [(-times, terms[k].options[j]), (times, terms[k].options[i])]
        if meter.combine(difference):
            raise InputError(f"the steps for {quote(spelling)} miss rivals − loser")
        yield z, rivals, steps


def _step(kept: Shares, value: object) -> tuple[int, int, int, int]:
    term, start, end, times = fields.array(value, "a step", 4)
    k = fields.index(term, "the term of a step", 0, len(kept))
    j, i = (fields.index(x, "an option of a step", 0, len(kept[k])) for x in (start, end))
    require(kept[k][j], "a step must start from a kept option")
    return k, j, i, _times(times)


def _times(value: object) -> int:
    times = fields.integer(value, "a multiplier")
    require(times > 0, "a multiplier must be positive")
    return times

"""Evidence for the rule `boxes`: a good point, a floor, and a higher bound for each loser."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import floor, inf, log10

from exactsp import families, progress
from exactsp.kernel.base import Json, Meter, quote
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.formulas.formula import Formula, Undefined
from exactsp.kernel.formulas.intervals import ZERO, End
from exactsp.kernel.outcome import verdict_of
from exactsp.kernel.rules.boxes import leads
from exactsp.kernel.spaces import Structure
from exactsp.notation import write
from exactsp.prove import Unbounded, Undecided
from exactsp.prove.boxes.landscape import OUTSIDE, ROUGH, Landscape, Survey
from exactsp.prove.boxes.lower import FINITE, Below, at_least
from exactsp.prove.boxes.multipliers import components
from exactsp.prove.boxes.unbounded import is_unbounded
from exactsp.prove.coordinates import propose
from exactsp.prove.formulas import Array, Floats
from exactsp.prove.work import Work

MAX_OUTPUTS, MAX_UNKNOWNS, MAX_COUPLED = 256, 64, 10
MAX_RIVALS, RESTARTS = 24, 3
FLOOR_WORK, OPTIONAL_WORK = 3_000_000, 4_000_000
Point = dict[str, Fraction]


class Prover:
    """For one setting, on any number of distributions."""

    def __init__(self, setting: Setting) -> None:
        if families.larger_than(setting.target.outputs, MAX_OUTPUTS):
            raise Undecided(f"boxes take at most {MAX_OUTPUTS} outputs")
        self.setting, (self.keys, self.coordinates) = setting, propose(setting)
        self.landscape, self.spell = Landscape(self.coordinates), setting.target.outputs.spell
        if (count := len(self.landscape.reach)) > MAX_UNKNOWNS:
            raise Undecided(f"too many unknowns: {count}, and boxes take {MAX_UNKNOWNS}")

    def risk(self, p: Distribution) -> Formula:
        return self.coordinates.algebra.sum([(self.coordinates.gold[y], p[y]) for y in p.counts])

    def guess(self, p: Distribution, work: Work) -> str:
        """The verdict that floats suggest."""
        excess = self.setting.target.bayes(p, Meter()).excess
        survey = self.landscape.survey(self.risk(p), work, tolerance=ROUGH)
        excesses = list(map(excess, survey.reachable()))
        return verdict_of(0 in excesses, any(excesses))

    def require_bounded(self) -> None:
        """Raises `Unbounded` if the loss is seen to be, for some true structure."""
        for y, loss in self.coordinates.gold.items():
            if self.coordinates.box.enclose(loss).low.infinite:
                what = f"the loss for {quote(self.setting.space.spell(y))}"
                self._refuse_unbounded(loss, self.landscape.survey(loss, Work()), what)

    def _refuse_unbounded(self, risk: Formula, survey: Survey, what: str) -> None:
        if is_unbounded(risk, self.coordinates, self.landscape, survey.place):
            raise Unbounded(f"{what} is unbounded below, so it has no optimum")

    def evidence(self, p: Distribution, work: Work, *, verdict_only: bool = False) -> Json:
        progress.report("minimising the risk")
        risk, hints = self.risk(p), list[Array]()
        survey = self.landscape.survey(risk, work)
        if not survey.risk < OUTSIDE:
            raise Undecided("no scores were found that meet the constraints and have a finite risk")
        floor = self._floor(risk, survey)
        for _ in range(RESTARTS):
            try:
                found = self._separation(risk, p, survey, work, verdict_only)
                return {"rule": "boxes", **self.keys, "floor": floor, **found}
            except Below as below:  # the point was not good enough
                hints += [survey.place, self.landscape.place(below.point)]
                survey = self.landscape.survey(risk, work, hints)
        raise Undecided(_both_sides("a Bayes output", "a wrong one"))

    def _floor(self, risk: Formula, survey: Survey) -> Json:
        box, facts = self.coordinates.box, self.coordinates.facts
        with suppress(Undefined):
            if box.enclose(risk).low >= FINITE:
                return {}
        self._refuse_unbounded(risk, survey, "the risk of this loss")
        try:
            return at_least(risk, box, facts, FINITE, Work(FLOOR_WORK))
        except Undecided:
            raise Undecided("the risk is not seen to be bounded below") from None

    def _separation(
        self, risk: Formula, p: Distribution, survey: Survey, work: Work, verdict_only: bool
    ) -> Json:
        excess, reachable = self.setting.target.bayes(p, Meter()).excess, survey.reachable()
        right, wrong = ([z for z in reachable if bool(excess(z)) == bad] for bad in (False, True))
        if right and wrong:
            good, bad = quote(self.spell(right[0])), quote(self.spell(wrong[0]))
            raise Undecided(_both_sides(f"the Bayes output {good}", f"the wrong output {bad}"))
        if not reachable:
            raise Undecided("the scores at the optimum are too large for floats")
        others = sorted(survey.lows.keys() - reachable, key=lambda z: (survey.lows[z], z))
        needed = [z for z in others if bool(excess(z)) == bool(right)]
        if needed and (count := max(map(len, components([risk])), default=0)) > MAX_COUPLED:
            raise Undecided(
                f"too many unknowns: the risk couples {count}, and boxes take {MAX_COUPLED}"
            )
        gap = min([survey.lows[z] - survey.risk for z in others], default=inf)
        point, ceiling = self._point(risk, survey, min(gap / 1000, survey.unit / 10_000))
        goal, losers = End(0, ceiling.value, 2), {}
        for i, z in enumerate(needed):
            progress.report("bounding the risk of each output", i, len(others))
            losers[self.spell(z)] = self._needed(risk, z, survey, goal, work)
        if len(reachable) == 1 and not verdict_only:  # beating the rest fixes the prediction
            rest, spare = [z for z in others if z not in needed], Work(OPTIONAL_WORK)
            with suppress(Undecided):
                proofs = [self._loser(risk, z, reachable[0], goal, spare) for z in rest]
                losers |= dict(zip(map(self.spell, rest), proofs, strict=True))
        return {"point": {name: write(x) for name, x in point.items()}, "losers": losers}

    def _point(self, risk: Formula, survey: Survey, slack: float) -> tuple[Point, End]:
        """The shortest whose risk is within the slack of the least, or else the best."""
        floats, found = Floats([risk]), []
        for point in self._rounded(survey):
            there = self.coordinates.box.at(point)
            if all(there.enclose(x).low >= ZERO for x in self.coordinates.facts.values()):
                height = floats({name: float(x) for name, x in point.items()})[0]
                if height < inf and not (ceiling := there.enclose(risk).high).infinite:
                    found.append((point, ceiling))
                    if height <= survey.risk + max(slack, survey.tolerance / 5):
                        break
        if not found:
            raise Undecided("no rational scores were found near the optimum")
        return min(found, key=lambda pair: pair[1])

    def _rounded(self, survey: Survey) -> Iterator[Point]:
        floats = self.landscape.point(survey.place)
        for digits in range(1, 16):
            point = {name: _decimal(floats[name], digits) for name in self.landscape.reals}
            for row in self.landscape.rows:
                shares = [floats[name] if name else 1 - floats[row[1]] for name in row]
                short = [_decimal(x, digits - 1 - floor(log10(x))) for x in shares]
                short[shares.index(max(shares))] += 1 - sum(short)
                point |= {name: x for name, x in zip(row, short, strict=True) if name}
            if all(self.coordinates.box.sides[name].holds(x) for name, x in point.items()):
                yield point

    def _needed(self, risk: Formula, z: Structure, survey: Survey, goal: End, work: Work) -> Json:
        try:
            return self._loser(risk, z, survey.reachable()[0], goal, work)
        except Below:
            raise
        except Undecided as error:
            gap = survey.lows[z] - survey.risk
            seen = f"; the least excess that floats found is {gap:.1g}" if gap < OUTSIDE / 2 else ""
            raise Undecided(
                f"the risk is not seen to be above its infimum where {quote(self.spell(z))} is "
                f"first: {error}{seen}"
            ) from None

    def _loser(self, risk: Formula, z: Structure, best: Structure, goal: End, work: Work) -> Json:
        """Its rivals are the best output, and those whose scores differ least from its own."""
        scores, facts, rivals = self.coordinates.scores, dict(self.coordinates.facts), {}
        ahead = {y: scores[z] - x for y, x in scores.items() if y != z}
        nearest = sorted(ahead, key=lambda y: (y != best, len(ahead[y].unknowns)))
        for y in nearest[:MAX_RIVALS]:
            name, fact = _simplest(list(leads(self.spell(y), ahead[y]).items()))
            facts[name], rivals[name] = fact, self.spell(y)
        proof = at_least(risk, self.coordinates.box, facts, goal, work)
        used = set(_facts_in(proof))
        return {"rivals": [y for name, y in rivals.items() if name in used], "proof": proof}


def _both_sides(right: str, wrong: str) -> str:
    return (
        f"both sides seem to reach the infimum of the risk, or all but reach it: {right} and "
        f"{wrong}; boxes prove no tie"
    )


def _decimal(x: float, places: int) -> Fraction:
    return round(Fraction(float(x)), places)


def _simplest(facts: Sequence[tuple[str, Formula]]) -> tuple[str, Formula]:
    """The one that couples the fewest unknowns, and then the shallowest."""

    def rank(fact: tuple[str, Formula]) -> tuple[int, int]:
        terms = fact[1].terms
        return max([len(x.unknowns) for x in terms], default=0), fact[1].depth

    return min(facts, key=rank)


def _facts_in(proof: Json) -> Iterator[str]:
    if "split" in proof:
        yield from _facts_in(proof["below"])
        yield from _facts_in(proof["above"])
    yield from [proof["empty"]] if "empty" in proof else proof.get("less", ())

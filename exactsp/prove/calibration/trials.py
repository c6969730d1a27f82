"""Distributions that should have little excess risk for their regret, for any loss.

A path picks one distribution for each regret: a corner of those that have it, or a mean of corners.
At a few regrets the paths are compared, and the best is mixed with the next ones. The winners are
then followed through the other regrets.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from math import lcm
from typing import NamedTuple

from exactsp.kernel.forms import Form
from exactsp.prove import Undecided
from exactsp.prove.calibration.excess import Excess
from exactsp.prove.calibration.regions import Region, Sample
from exactsp.prove.solvers.algebra import primitive
from exactsp.prove.solvers.polytope import Point

OBJECTIVES = 12  # for the corners of one region
NUDGE = Fraction(1, 100)
ROUNDS, PROGRESS = 3, Fraction(1, 1000)  # of mixing, and the least gain that earns another


class Path(NamedTuple):
    region: Region
    objectives: Sequence[Form]  # one that is repeated has more weight

    def at(self, regret: Fraction) -> Point | None:
        found = [self.region.corner(regret, objective) for objective in self.objectives]
        shares = [[Fraction(x, sum(p)) for x in p] for p in found if p]
        return tuple(primitive(map(sum, zip(*shares, strict=True)))) if shares else None

    def mixed(self, other: "Path") -> "Path":
        """Half of each."""
        mine, theirs = list(self.objectives), list(other.objectives)
        common = lcm(len(mine), len(theirs))
        return Path(self.region, mine * (common // len(mine)) + theirs * (common // len(theirs)))


class Trial(NamedTuple):
    sample: Sample
    path: Path


def _paths(region: Region) -> list[Path]:
    """First the corner that most favours structures that tell the outputs apart, then the mean."""
    telling = [y for y in region.spelled if region.regret.get(y)]
    others = [y for y in region.spelled if y not in telling]
    objectives: list[Form] = [dict.fromkeys(telling, sign) for sign in (-1, 1)]
    objectives += [{y: sign} for y in (*telling, *others) for sign in (-1, 1)]
    # With ties broken alike at every regret, a path does not jump between corners.
    nudges = {y: NUDGE / (k + 2) for k, y in enumerate(region.spelled)}
    objectives = [
        {y: form.get(y, 0) + x for y, x in nudges.items()} for form in objectives[:OBJECTIVES]
    ]
    corners = [Path(region, [objective]) for objective in objectives]
    return [corners[0], Path(region, objectives), *corners[1:]]


def _distinct(paths: Sequence[Path], level: Fraction) -> Iterator[tuple[Path, Point]]:
    seen = set()
    for path in paths:
        p = path.at(level) if level <= path.region.most_regret else None
        if p and (p, path.region.output) not in seen:
            seen.add((p, path.region.output))
            yield path, p


def _ranked(excess: Excess, paths: Sequence[Path], level: Fraction, breadth: int) -> list[Trial]:
    tried = []
    for path, p in islice(_distinct(paths, level), breadth):
        z = path.region.output
        with suppress(Undecided):  # the other candidates may do
            tried.append(Trial(Sample(excess.estimate(p, z), level, p, z), path))
    return sorted(tried, key=lambda trial: trial.sample)


def _explore(excess: Excess, paths: Sequence[Path], level: Fraction, breadth: int) -> list[Trial]:
    """The best corner, improved by mixing, if there is any."""
    corners = _ranked(excess, paths, level, breadth)
    best = corners[:1]
    for _ in range(ROUNDS if corners else 0):
        ((sample, path),) = best
        others = [x.path for x in corners if x.path.region is path.region and x.path is not path]
        mixtures = [path.mixed(other) for other in others]
        better = _ranked(excess, mixtures, level, breadth // 2)[:1]
        if not better or better[0].sample.excess > sample.excess * (1 - PROGRESS):
            break
        best = better
    return best


def samples(
    excess: Excess, regions: Sequence[Region], levels: Sequence[Fraction], breadth: int
) -> list[Sample]:
    """At most one for each level. It compares `breadth` corners at each of three levels."""
    # Take the regions in turns, so that each has its share of the breadth.
    paths = [path for turn in zip(*map(_paths, regions), strict=True) for path in turn]
    probes = [levels[1], levels[len(levels) // 2 - 1], levels[-3]]
    winners = [trial for level in probes for trial in _explore(excess, paths, level, breadth)]
    followed, found = [trial.path for trial in winners], []
    for level in levels:
        best = _ranked(excess, followed, level, breadth) or _ranked(excess, paths, level, breadth)
        found += [trial.sample for trial in best[:1]]
    return found

"""Distributions that should have little excess risk for their regret, for any loss.

A track picks one distribution for each regret: a corner of those that have it, or a mean of
corners. At a few regrets the tracks are compared, and the best is mixed with the next ones. The
winners are then followed through the other regrets.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from math import lcm
from typing import NamedTuple

from exactsp.prove import Undecided
from exactsp.prove.calibration.excess import Excess
from exactsp.prove.calibration.regions import Dot, Objective, RegretRegion
from exactsp.prove.solvers.polytope import Vertex, centre

OBJECTIVES = 12  # for the corners of one region
NUDGE = Fraction(1, 100)
ROUNDS, PROGRESS = 3, Fraction(1, 1000)  # of mixing, and the least gain that earns another


class Track(NamedTuple):
    region: RegretRegion
    objectives: Sequence[Objective]  # one that is repeated has more weight

    def at(self, regret: Fraction) -> Vertex | None:
        found = [self.region.corner(regret, objective) for objective in self.objectives]
        return centre(filter(None, found)) or None

    def mixed(self, other: "Track") -> "Track":
        """Half of each."""
        mine, theirs = list(self.objectives), list(other.objectives)
        common = lcm(len(mine), len(theirs))
        return Track(self.region, mine * (common // len(mine)) + theirs * (common // len(theirs)))


class Tried(NamedTuple):
    sample: Dot
    track: Track


def _tracks(region: RegretRegion) -> list[Track]:
    """First the corner that most favours structures that tell the outputs apart, then the mean."""
    telling = [y for y in region.spelled if region.regret.get(y)]
    others = [y for y in region.spelled if y not in telling]
    forms = [dict.fromkeys(telling, sign) for sign in (-1, 1)]
    forms += [{y: sign} for y in (*telling, *others) for sign in (-1, 1)]
    # With ties broken alike at every regret, a track does not jump between corners.
    nudges = {y: NUDGE / (k + 2) for k, y in enumerate(region.spelled)}
    objectives = [
        tuple(form.get(y, 0) + x for y, x in nudges.items()) for form in forms[:OBJECTIVES]
    ]
    corners = [Track(region, [objective]) for objective in objectives]
    return [corners[0], Track(region, objectives), *corners[1:]]


def tracks_of(regions: Sequence[RegretRegion]) -> list[Track]:
    """The regions take turns, so that each has its share of the breadth."""
    return [track for turn in zip(*map(_tracks, regions), strict=True) for track in turn]


def _distinct(tracks: Sequence[Track], level: Fraction) -> Iterator[tuple[Track, Vertex]]:
    seen = set()
    for track in tracks:
        p = track.at(level) if level <= track.region.most_regret else None
        if p and (p, track.region.output) not in seen:
            seen.add((p, track.region.output))
            yield track, p


def _ranked(excess: Excess, tracks: Sequence[Track], level: Fraction, breadth: int) -> list[Tried]:
    tried = []
    for track, p in islice(_distinct(tracks, level), breadth):
        z = track.region.output
        with suppress(Undecided):  # the other candidates may do
            tried.append(Tried(Dot(excess.estimate(p, z), level, p, z), track))
    return sorted(tried, key=lambda trial: trial.sample)


def explore(excess: Excess, tracks: Sequence[Track], level: Fraction, breadth: int) -> list[Tried]:
    """The best corner, improved by mixing, if there is any."""
    corners = _ranked(excess, tracks, level, breadth)
    best = corners[:1]
    for _ in range(ROUNDS if corners else 0):
        ((sample, track),) = best
        others = [
            x.track for x in corners if x.track.region is track.region and x.track is not track
        ]
        mixtures = [track.mixed(other) for other in others]
        better = _ranked(excess, mixtures, level, breadth // 2)[:1]
        if not better or better[0].sample.excess > sample.excess * (1 - PROGRESS):
            break
        best = better
    return best


def samples(
    excess: Excess, regions: Sequence[RegretRegion], levels: Sequence[Fraction], breadth: int
) -> list[Dot]:
    """At most one for each level. It compares `breadth` corners at each of three levels."""
    tracks = tracks_of(regions)
    probes = [levels[1], levels[len(levels) // 2 - 1], levels[-3]]
    winners = [trial for level in probes for trial in explore(excess, tracks, level, breadth)]
    followed, found = [trial.track for trial in winners], []
    for level in levels:
        best = _ranked(excess, followed, level, breadth) or _ranked(excess, tracks, level, breadth)
        found += [trial.sample for trial in best[:1]]
    return found

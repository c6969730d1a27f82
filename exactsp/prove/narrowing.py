"""Where a quantified claim has no proof, the same claim on fewer sizes or narrower ranges may."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from exactsp.kernel.base import InputError, Json, Meter
from exactsp.kernel.claim import Setting, read_claim
from exactsp.kernel.formulas.intervals import End, Interval
from exactsp.kernel.quantifiers import HIGHS, LOWS, Sizes
from exactsp.kernel.verify import Theorem
from exactsp.notation import write, write_setting
from exactsp.progress import report
from exactsp.prove import Undecided
from exactsp.prove.search.points import Region, values_in
from exactsp.records import Point

MAX_ATTEMPTS = 48
E = TypeVar("E")


class Narrowing:
    """Only the quantifiers change, so each theorem is about the same loss."""

    def __init__(self, setting: Setting, prove: Callable[[Setting], Theorem]) -> None:
        self.whole, self._prove = Region.of(setting.quantifiers), prove
        self._claim = write_setting(setting) | {"kind": "all", "distribution": "all"}
        self._known: dict[str, Theorem | None] = {}

    def attempt(self, region: Region) -> Theorem | None:
        key = repr(region)
        if key not in self._known and len(self._known) < MAX_ATTEMPTS:
            report("looking for a proof on a part of the range")
            self._known[key] = None
            claim = self._claim | write_region(region) | {"verdict": "consistent"}
            with suppress(InputError, Undecided):
                meter = Meter()
                setting = read_claim(claim, meter).setting
                meter.running = False
                self._known[key] = self._prove(setting)
        return self._known.get(key)

    def interior(self) -> Theorem | None:
        """Without the closed ends of the ranges, where a loss most often degenerates."""
        opened = {name: _opened(side) for name, side in self.whole.ranges.items()}
        same = opened == self.whole.ranges
        return None if same else self.attempt(self.whole._replace(ranges=opened))

    def around(self, point: Point) -> Theorem | None:
        """Each end in turn is moved away from the point, as far as there is a proof."""
        if not self.whole.holds(point):
            return None
        sizes = self.whole.sizes and Sizes(point.size, point.size)
        ranges = {name: Interval.point(point.values[name]) for name in self.whole.ranges}
        region = Region(sizes, ranges)
        if not self.attempt(region):
            return None
        if self.whole.sizes:
            region = self._more_sizes(region, point.size, self.whole.sizes.most)
        for name, side in self.whole.ranges.items():
            stops = sorted(values_in(side))
            lows = [End(0, x, nudge) for x in reversed(stops) for nudge in (1, 0)]
            lows = [end for end in lows if side.low < end < ranges[name].low] + [side.low]
            region = self._furthest(region, lows, partial(_with_end, region, name, "low"))
            highs = [End(0, x, nudge) for x in stops for nudge in (-1, 0)]
            highs = [end for end in highs if ranges[name].high < end < side.high] + [side.high]
            region = self._furthest(region, highs, partial(_with_end, region, name, "high"))
        return self.attempt(region)

    def _more_sizes(self, region: Region, least: int, most: int | None) -> Region:
        def up_to(last: int | None) -> Region:
            return region._replace(sizes=Sizes(least, last))

        # First the number of digits, since a threshold is often a power of 10.
        nines = [10**i - 1 for i in range(1, 19) if least < 10**i - 1 < (most or 10**18)]
        found = self._furthest(region, [*nines, most], up_to)
        last = found.sizes and found.sizes.most
        if not last or last == most or not self.attempt(up_to(last + 1)):
            return found
        limit = min(10 ** len(str(last + 1)), most or 10**18)
        return self._furthest(up_to(last + 1), range(last + 1, limit + 1), up_to)

    def _furthest(self, proved: Region, ends: Sequence[E], to: Callable[[E], Region]) -> Region:
        """The last end if it can be had, and otherwise by bisection."""
        good, bad, trial = -1, len(ends), len(ends) - 1
        while bad - good > 1:
            if self.attempt(to(ends[trial])):
                good, proved = trial, to(ends[trial])
            else:
                bad = trial
            trial = (good + bad) // 2
        return proved


def _with_end(region: Region, name: str, which: str, end: End) -> Region:
    side = region.ranges[name]._replace(**{which: end})
    return region._replace(ranges={**region.ranges, name: side})


def _opened(side: Interval) -> Interval:
    opened = Interval(side.low._replace(nudge=1), side.high._replace(nudge=-1))
    return opened if opened.low <= opened.high else side


def write_region(region: Region) -> Json:
    keys: Json = {}
    if region.sizes:
        least, most = region.sizes
        keys["size"] = {"from": least} | ({"to": most} if most else {})
    for name, side in region.ranges.items():
        keys.setdefault("parameters", {})[name] = {
            key: write(end.value)
            for end, nudges in zip(side, (LOWS, HIGHS), strict=True)
            for key, nudge in nudges.items()
            if not end.infinite and end.nudge == nudge
        }
    return keys

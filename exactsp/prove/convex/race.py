"""Reasons why outputs lose: by look-up where it can, so that a large space needs few programs.

If z − y is a sum of steps, those and a reason for y are a reason for z.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

from exactsp.kernel.base import Rational
from exactsp.kernel.spaces import Structure
from exactsp.prove.convex.optima import Contest, Lead, OptimalSet, StepSum

# These bound only what look-up tries. Whatever it misses is left to a linear program.
ANCHORS, SOURCES, ROUTES = 4, 100, 100
FAR_BEHIND = 10**6  # stands in for the gain of a step to an option at −∞

Route = tuple[Rational, StepSum]  # steps, and the least by which they fall at any optimum


class Race:
    """Some rivals against one output after another. High scorers should come first in both."""

    def __init__(self, optima: OptimalSet, rivals: Sequence[Structure]) -> None:
        self.optima, self.rivals, self._keys = optima, rivals, optima.output_keys
        self._outputs = {key: z for z, key in self._keys.items()}
        self._known = {y: Lead(0, {y: 1}, []) for y in rivals}
        self._sources = list(rivals[:SOURCES])  # from which every single step is tried
        self._routes: dict[Rational, Route] = {}  # which are tried from every output
        self._contests: dict[bool, Contest] = {}

    def run(self, z: Structure, *, level: bool = False) -> Lead:
        """A lead that is positive, or with `level` perhaps 0. Failing that, the least lead."""
        if not (lead := self._look_up(z, level)):
            lead = self._solve(z)
            if lead.size >= 0:
                self._sources.append(z)
            if len(lead.rivals) == 1:
                (y,) = lead.rivals
                gain = lead.size - self._head_start(y, z)
                self._routes[self._keys[z] - self._keys[y]] = gain, lead.steps
        if lead.size >= 0:
            self._known[z] = lead
        return lead

    def _head_start(self, y: Structure, z: Structure) -> Rational:
        scores, constant = self.optima.model.scores, self.optima.logs.constant
        return constant(scores[y]) - constant(scores[z])

    def _look_up(self, z: Structure, level: bool) -> Lead | None:
        self.optima.model.work.charge(10 + (len(self._sources) + len(self._routes)) // 8)
        for y, (gain, steps) in self._routes_to(z):
            lead = Lead(gain + self._head_start(y, z), {y: 1}, steps)
            if lead.size <= self.optima.noise:
                if not (first := self._known.get(y)):
                    continue
                lead = Lead(first.size + lead.size, first.rivals, [*first.steps, *steps])
            if lead.size > self.optima.noise or (level and lead.size == 0):
                if len(self._routes) < ROUTES:
                    self._routes.setdefault(self._keys[z] - self._keys[y], (gain, steps))
                return lead
        return None

    def _routes_to(self, z: Structure) -> Iterator[tuple[Structure, Route]]:
        key, single = self._keys[z], self._single_steps
        for y in self._sources:
            if route := single.get(key - self._keys[y]):
                yield y, route
        for change, route in self._routes.items():
            if (start := self._outputs.get(key - change)) is not None:
                yield start, route

    @cached_property
    def _single_steps(self) -> dict[Rational, Route]:
        """The best for each difference: from an option with a large slope to one of its term."""
        optima, best = self.optima, dict[Rational, Route]({0: (0, [])})
        keys, offsets, slopes = optima.option_keys, optima.offsets, optima.slopes
        for (_, atom, _), span in zip(optima.model.terms, optima.model.spans, strict=True):
            touching = [j for j in span if slopes[j] or atom.signed]
            touching.sort(key=slopes.__getitem__, reverse=True)
            if optima.noise and touching and optima.room(touching[0]) < optima.noise:
                continue
            options = [*span] if atom.shifts else [*span, None]
            for i in touching[:ANCHORS] + ([] if atom.shifts else [None]):
                optima.model.work.charge(len(options))
                for j in options:
                    gain = offsets[j] - offsets[i] if j in offsets else FAR_BEHIND
                    if (key := keys[j] - keys[i]) not in best or gain > best[key][0]:
                        best[key] = gain, [((j, i), 1)]
        return best

    def _lead(self, z: Structure, *, far: bool) -> Lead:
        if far not in self._contests:
            halfspaces = self.optima.halfspaces(far=far)
            self._contests[far] = Contest(self.optima, self.rivals, halfspaces, far=far)
        return self._contests[far].lead(z)

    def _solve(self, z: Structure) -> Lead:
        """Far along a ray first, and then at its start."""
        if not self.optima.dropped:
            return self._lead(z, far=False)
        far = self._lead(z, far=True)
        if far.size > 0:
            return far._replace(size=FAR_BEHIND)
        start = far._replace(point=self.optima.point) if far.size else self._lead(z, far=False)
        return start._replace(d=far.point)

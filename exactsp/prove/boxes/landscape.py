"""The risk in floats: where it is least, and how low it gets where each output is first."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from exactsp.kernel.coordinates import Coordinates
from exactsp.kernel.formulas.formula import Formula
from exactsp.kernel.spaces import Structure
from exactsp.prove.coordinates import unknowns_read
from exactsp.prove.formulas import Array, Floats
from exactsp.prove.work import Work

SAMPLES, STARTS, STEPS, PATIENCE = 400, 10, 60, 3
LOGIT, REAL = 16, 10_000  # the search keeps within these
LENGTHS = 2.0 ** np.array([-12, -8, -5, -3, -2, -1, 0, 1, 2, 4, 7])  # of a quasi-Newton step
JUMPS = 10.0 ** np.arange(1, -7, -0.5)  # of a random one, which gets past a kink
OUTSIDE = 1e30  # times 1 + by how much a constraint is broken
FINE, ROUGH = 1e-9, 1e-5  # tolerances, in the unit of the risk
PRICE = 4  # of a step of a formula, on a hundred points


class Survey(NamedTuple):
    place: Array  # of the least risk that was seen: logits, and reals
    risk: float
    unit: float  # about how much the risk varies
    tolerance: float  # risks that differ by less count as equal
    lows: dict[Structure, float]  # the least that was seen where each output is first

    def reachable(self) -> list[Structure]:
        return [z for z, low in self.lows.items() if low <= self.risk + self.tolerance]


class Landscape:
    """A place has a logit for each option of each softmax, and then the other unknowns."""

    def __init__(self, coordinates: Coordinates) -> None:
        self.outputs, (first, *_) = list(coordinates.scores), coordinates.scores.values()
        self.rows = [[q.name for q in row] for row in coordinates.softmaxes]  # "" is 1 − the other
        self.reals = sorted(unknowns_read(coordinates).difference(*self.rows))
        self.logits = sum(map(len, self.rows))
        self.reach = np.repeat([LOGIT, REAL], [self.logits, len(self.reals)])
        self.leads = Floats([x - first for x in coordinates.scores.values()])
        facts = coordinates.facts.items()
        self.constraints = [x for name, x in facts if name.startswith("constraint")]

    def point(self, places: Array) -> dict[str, Array]:
        """The last axis is that of the unknowns."""
        point = {name: places[..., self.logits + i] for i, name in enumerate(self.reals)}
        start = 0
        for row in self.rows:
            weights = np.exp(places[..., start : start + len(row)])
            total, start = weights.sum(axis=-1), start + len(row)
            point |= {name: weights[..., j] / total for j, name in enumerate(row) if name}
        return point or {"": places.sum(axis=-1)}

    def place(self, point: Mapping[str, float]) -> Array:
        logits: list[float] = []
        for row in self.rows:
            shares = [point.get(name, 1 / len(row)) for name in row]
            logs = np.log(np.maximum(shares if row[0] else [1 - shares[1], shares[1]], 1e-99))
            logits += list(logs - logs.max() + LOGIT)
        place = np.array([*logits, *(point.get(name, 0) for name in self.reals)])
        return place.clip(-self.reach, self.reach)

    def survey(
        self, risk: Formula, work: Work, hints: Sequence[Array] = (), tolerance: float = FINE
    ) -> Survey:
        with np.errstate(all="ignore"):
            return _Descent(self, risk, work).run(hints, tolerance)


class _Descent:
    """BFGS from several starts at once. Every place that it tries counts towards `lows`."""

    def __init__(self, landscape: Landscape, risk: Formula, work: Work) -> None:
        self.landscape, self.work, self.random = landscape, work, np.random.default_rng(0)
        self.floats = Floats([risk, *landscape.constraints])
        self.lows = np.full(len(landscape.outputs), inf)
        self.size = len(landscape.reach)

    def _risks(self, places: Array, noting: bool = True) -> Array:
        landscape = self.landscape
        steps = 30 + self.floats.size + 2 * self.size + noting * landscape.leads.size
        self.work.charge(PRICE * steps * (1 + places[..., :1].size // 200))
        risks, *slacks = self.floats(point := landscape.point(places))
        for slack in slacks:
            risks = np.where(slack >= 0, risks, np.maximum(risks, OUTSIDE) - OUTSIDE * slack)
        risks = np.where(np.isfinite(risks), risks, inf)
        if noting:
            leads = landscape.leads(point).reshape(len(self.lows), -1)
            first = np.where(leads >= leads.max(axis=0), risks.ravel(), inf)
            self.lows = np.minimum(self.lows, first.min(axis=1))
        return risks

    def run(self, hints: Sequence[Array], tolerance: float) -> Survey:
        reach = self.landscape.reach
        scales = self.random.choice([0.1, 0.5, 1, 2, 4, 10], (SAMPLES, 1))
        samples = (self.random.normal(size=(SAMPLES, self.size)) * scales).clip(-reach, reach)
        risks = self._risks(samples)
        usual = risks[risks < OUTSIDE]
        unit = float(np.median(usual) - usual.min() or 1) if len(usual) else 1.0
        lows = np.sort(self.lows[self.lows < inf])[: STARTS - 3]  # a start for each good output
        best = [np.flatnonzero(risks == low)[0] for low in lows]
        starts = list(dict.fromkeys([*best, *range(STARTS)]))[:STARTS]
        places = np.array([*hints, np.zeros(self.size), *samples[starts]])
        tolerance *= unit
        places, risks = self._descend(places, unit, tolerance)
        place = self._nearest(places[risks.argmin()], risks.min() + tolerance / 10)
        self._probe(place)
        seen = dict(zip(self.landscape.outputs, self.lows.tolist(), strict=True))
        return Survey(place, float(risks.min()), unit, tolerance, seen)

    def _nearest(self, place: Array, ceiling: float) -> Array:
        """Reals that ran off are drawn back, as far as the risk allows."""
        logits, factors = self.landscape.logits, 2.0 ** np.arange(-12, 0.1, 0.5)[:, None]
        reals, limits = place[logits:], factors * REAL
        drawn = np.vstack([reals * factors, reals.clip(-limits, limits)])
        drawn = drawn[abs(drawn).sum(axis=1).argsort(kind="stable")]
        places = np.hstack([np.tile(place[:logits], (len(drawn), 1)), drawn])
        return next(iter(places[self._risks(places) <= ceiling]), place)

    def _descend(self, places: Array, unit: float, tolerance: float) -> tuple[Array, Array]:
        reach, each, eye = self.landscape.reach, np.arange(len(places)), np.eye(self.size)
        risks, slopes, idle = self._risks(places), self._slopes(places), 0
        inverses = np.tile(eye / unit, (len(places), 1, 1))
        for _ in range(STEPS + 4 * self.size):
            ways = -(inverses @ slopes[..., None]).transpose(0, 2, 1)
            jumps = self.random.normal(size=(len(places), len(JUMPS), self.size)) * JUMPS[:, None]
            jumps *= self.random.random(jumps.shape) < 2 / 3  # some keep to a kink along an axis
            moves = np.hstack([0 * ways, ways * LENGTHS[:, None], jumps])
            tried = (places[:, None] + np.nan_to_num(moves)).clip(-reach, reach)
            values = self._risks(tried)
            chosen = values.argmin(axis=1)
            step, gains = tried[each, chosen] - places, risks - values[each, chosen]
            places, risks, earlier = tried[each, chosen], values[each, chosen], slopes
            # A start that at this pace will never catch up is not waited for.
            hopeful = gains > np.maximum(tolerance / 30, (risks - risks.min()) / 100)
            idle = 0 if hopeful.any() else idle + 1
            if idle == PATIENCE:
                break
            slopes = self._slopes(places)
            inverses = _updated(inverses, step, slopes - earlier)
        return places, risks

    def _slopes(self, places: Array) -> Array:
        nudges = 1e-5 * np.vstack([np.eye(self.size), -np.eye(self.size)])
        risks = self._risks(places[:, None] + nudges, noting=False)
        slopes = (risks[:, : self.size] - risks[:, self.size :]) / 2e-5
        return np.where(abs(slopes) < OUTSIDE**0.5, slopes, 0)

    def _probe(self, place: Array) -> None:
        """Look for other outputs beside the optimum, and along each axis through it."""
        lengths = np.concatenate([JUMPS, -JUMPS])[:, None, None]
        ways = np.vstack([np.eye(self.size), self.random.normal(size=(8, self.size))])
        self._risks((place + lengths * ways).clip(-self.landscape.reach, self.landscape.reach))


def _updated(inverses: Array, steps: Array, changes: Array) -> Array:
    """The BFGS update, for each start whose step saw a positive curvature."""
    curvatures = (steps * changes).sum(axis=1)[:, None, None]
    turns = np.eye(steps.shape[1]) - steps[:, :, None] * changes[:, None] / curvatures
    new = turns @ inverses @ turns.transpose(0, 2, 1)
    new += steps[:, :, None] * steps[:, None] / curvatures
    sound = (curvatures > 1e-18) & np.isfinite(new).all(axis=(1, 2), keepdims=True)
    return np.where(sound, new, inverses)

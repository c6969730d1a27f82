"""Which products an identity can need. Leaving the others out loses no proof.

Facts tie variables into groups. If the left side holds a group alike at all point masses, its facts
need only the factor 1. If it holds a group of slopes at one point mass y, they need only p(y).
"""

from typing import Any

import numpy as np

ALIKE, ANY = -1, -2  # the owner of a group, if that is not one point mass


def _groups(holds: Any) -> Any:
    """For each variable, the least one that facts tie it to."""
    facts, variables = np.nonzero(holds)
    group = np.arange(holds.shape[1])
    while True:
        least = np.full(len(holds), len(group))
        np.minimum.at(least, facts, group[variables])
        joined = group.copy()
        np.minimum.at(joined, variables, least[facts])
        if (joined == group).all():
            return group
        group = joined


class Coupling:
    """`left` is indexed by point mass, variable and column. Variable 0 is the constant."""

    def __init__(self, facts: Any, left: Any, first_slope: int) -> None:
        holds = facts != 0
        holds[:, 0] = False
        group, count = _groups(holds), holds.shape[1]
        varies = np.bincount(group, (left != left[0]).any(axis=(0, 2)), count) > 0
        users = np.array([np.bincount(group, row.any(axis=1), count) > 0 for row in left])
        single = (users.sum(axis=0) == 1) & (np.arange(count) >= first_slope)
        self.of_variable = np.where(varies, np.where(single, users.argmax(axis=0), ANY), ALIKE)[
            group
        ]
        self.of_variable[0] = ANY
        self.of_fact = self.of_variable[holds.argmax(axis=1)]
        self.truths = len(left)

    def rows(self) -> Any:
        """For each point mass and variable, whether its equation says anything new."""
        owner, truth = self.of_variable, np.arange(self.truths)[:, None]
        return (owner == ANY) | (np.maximum(owner, 0) == truth)

    def products(self, about_p: Any) -> Any:
        """For each fact about p, as its values at the point masses, and each other fact."""
        ones = np.vstack([np.eye(self.truths), np.ones(self.truths)])  # the last is for ALIKE
        equal = (about_p[:, None, :] == ones[None]).all(axis=2)
        return (self.of_fact == ANY) | equal[:, np.maximum(self.of_fact, ALIKE)]

    def complete(self, moments: Any) -> Any:
        """Where an equation was left out, a variable is independent of y."""
        p = moments[:, 0]
        for v in np.flatnonzero(self.of_variable != ANY):
            y = self.of_variable[v]
            mean = moments[0, v] if y == ALIKE else moments[y, v] / (p[y] if p[y] > 1e-12 else 1)
            moments[:, v] = p * mean
        return moments

"""Projections in floating point."""

from typing import Any

import numpy as np

MAX_SWEEPS = 2000
ROUNDING = 1e-12


def onto_hull(x: Any, points: Any) -> Any:
    """The nearest point to x in the convex hull of the rows, by Wolfe's algorithm."""
    shifted = points - x
    lengths = (shifted**2).sum(axis=1)
    active, shares = np.array([lengths.argmin()]), np.ones(1)
    for _ in range(MAX_SWEEPS):
        nearest = shares @ shifted[active]
        gains = nearest @ nearest - shifted @ nearest
        best = gains.argmax()
        if gains[best] <= ROUNDING * np.sqrt(lengths.max()) or best in active:
            break
        active, shares = np.append(active, best), np.append(shares, 0.0)
        while True:
            first, others = points[active[0]], points[active[1:]]
            tail = np.linalg.lstsq((others - first).T, x - first, rcond=None)[0]
            goal = np.append(1 - tail.sum(), tail)
            falling = np.flatnonzero(goal < 0)
            if not falling.size:
                shares = goal
                break
            # Walk towards the goal until a share is 0, and drop that point.
            steps = shares[falling] / (shares[falling] - goal[falling])
            shares = shares + steps.min() * (goal - shares)
            leaving = falling[steps.argmin()]
            active, shares = np.delete(active, leaving), np.delete(shares, leaving)
    return shares @ points[active]


def into_polyhedron(x: Any, rows: Any, offsets: Any, equal: Any) -> Any | None:
    """A point near x where rows · x + offsets ≤ 0, or = 0 where `equal`; None if none is found."""
    inverse = np.linalg.pinv(rows[equal])
    inequalities = np.flatnonzero(~equal & rows.any(axis=1))
    for _ in range(MAX_SWEEPS):
        x = x - inverse @ (rows[equal] @ x + offsets[equal])
        left = rows @ x + offsets
        if (np.where(equal, abs(left), left) <= ROUNDING * (1 + abs(rows) @ abs(x))).all():
            return x
        for i in inequalities:
            if (excess := rows[i] @ x + offsets[i]) > 0:
                # Overshooting lands inside the domain, and not always on its boundary.
                x = x - 1.5 * excess / (rows[i] @ rows[i]) * rows[i]
    return None

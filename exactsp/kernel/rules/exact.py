"""Exact optimum: a rational ray at which a built-in smooth risk is stationary.

The risk is convex, so the ray is an optimum. All optima share their softmaxes, and for the
built-in losses the softmaxes fix the prediction.
"""

from .. import fields
from ..limits import Meter
from ..losses import smooth_risk
from ..outcome import Scores
from ..ray import read_ray
from ..risk import Piece, require_stationary
from ..spaces import Structure


def winners(
    loss: str, piece: Piece, evidence: fields.Json, meter: Meter
) -> tuple[list[Structure], bool, Scores]:
    fields.record(evidence, "the evidence", ("rule", "u", "d"))
    ray = read_ray(piece.space, evidence, meter)
    risk = smooth_risk(loss, piece, meter)
    require_stationary(piece.space, risk, ray.softmaxes(risk, meter), meter)
    first, scores = ray.rank(piece, meter)
    return first, True, scores

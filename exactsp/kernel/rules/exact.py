"""Exact optimum: a rational ray at which a smooth risk is stationary.

The risk is convex, so the ray is an optimum. All optima share their softmaxes, so if those fix the
prediction, all predict what the ray does.
"""

from ..atoms import LOG_SUM_EXP
from ..base import Json, Meter, fields, require
from ..claim import Setting
from ..outcome import Prediction
from ..ray import read_ray
from ..risk import Block, require_stationary
from .rule import BlockRule


class Exact(BlockRule):
    name, since = "exact", 1
    speaks_of_all_optima = True

    def admit(self, setting: Setting) -> None:
        require(setting.loss.atom is LOG_SUM_EXP, "it needs a loss made of log-sum-exps")
        require(setting.loss.softmaxes_rank, "it needs a loss whose softmaxes fix the prediction")
        require(setting.decoder.by_score, "it needs a decoder that takes the highest score")

    def predict(self, setting: Setting, block: Block, evidence: Json, meter: Meter) -> Prediction:
        fields.record(evidence, "the evidence", ("rule", "u", "d"))
        ray = read_ray(block.space, evidence)
        risk = setting.loss.normal_form(block, setting.target, meter)
        require_stationary(block.space, risk, ray.softmaxes(risk, meter), meter)
        ranking = ray.rank(block, meter)
        return Prediction(ranking.contenders(), rankings=[ranking])

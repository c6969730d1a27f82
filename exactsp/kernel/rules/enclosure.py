"""Enclosure: where one softmax stands for each structure's score, its bounds rank them."""

from fractions import Fraction

from ..atoms import LOG_SUM_EXP
from ..base import Json, Meter, fields, require
from ..claim import Setting
from ..optima import Optima
from ..outcome import Prediction, Ranking
from ..risk import Block
from .rule import BlockRule
from .symmetry import read_orbits


class Enclosure(BlockRule):
    name, since = "enclosure", 1
    speaks_of_all_optima = True

    def admit(self, setting: Setting) -> None:
        require(setting.loss.atom is LOG_SUM_EXP, "it needs a loss made of log-sum-exps")
        require(setting.loss.readout, "it needs a loss with one softmax for each structure")
        require(setting.decoder.by_score, "it needs a decoder that takes the highest score")

    def predict(self, setting: Setting, block: Block, evidence: Json, meter: Meter) -> Prediction:
        fields.record(evidence, "the evidence", ("rule", "u", "d", "dual"), ("symmetries",))
        loss = setting.loss
        optima = Optima(block, loss.normal_form(block, setting.target, meter), evidence, meter)
        readouts, low, high = loss.readouts(block), {}, {}
        for y in optima.leaders:
            at = readouts[y]
            low[y], high[y] = (at, at) if isinstance(at, Fraction) else optima.bounds(*at)
        ranking = Ranking(str(loss.readout), block.slots, low, high)
        possible = ranking.contenders()
        one_orbit = read_orbits(optima, evidence, meter)
        return Prediction(possible, optima.radius == 0 or one_orbit(possible), [ranking])

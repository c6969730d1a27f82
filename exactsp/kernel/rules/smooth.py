"""A built-in smooth loss with the decoder map, on the whole of Y."""

from .. import fields
from ..claim import Setting
from ..distribution import Distribution
from ..errors import InputError
from ..limits import Meter
from ..losses import SMOOTH
from ..outcome import Outcome, bayes_set, judge
from ..risk import Piece
from . import enclosure, exact

OPTIMA = {"exact": exact.winners, "enclosure": enclosure.winners}


def check(setting: Setting, p: Distribution, evidence: fields.Json, meter: Meter) -> Outcome:
    loss = setting.loss
    if not isinstance(loss, str) or loss not in SMOOTH or setting.decoder != "map":
        raise InputError("this rule is for a built-in smooth loss with the decoder map")
    piece = Piece.whole(setting.space, p)
    winners, fixed, scores = OPTIMA[evidence["rule"]](loss, piece, evidence, meter)
    return judge(bayes_set(setting, p, meter), winners, fixed, scores)

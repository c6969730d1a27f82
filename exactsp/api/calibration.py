"""The picture of a bound. The prover finds its points, and a renderer draws them."""

from functools import lru_cache
from typing import NamedTuple

from exactsp.kernel.verify import Theorem
from exactsp.prove import Undecided
from exactsp.prove.calibration.points import calibration
from exactsp.render import calibration as drawing


class Picture(NamedTuple):
    body: str  # LaTeX: the picture, or a line that says why there is none
    obstacle: str | None


@lru_cache(maxsize=1)  # it goes into the theorem's file, and then into one of its own
def picture(theorem: Theorem) -> Picture:
    setting, bound = theorem.claim.setting, theorem.claim.bound
    assert bound is not None
    try:
        return Picture(drawing.picture(setting, bound, calibration(setting, bound)), None)
    except Undecided as error:
        return Picture(drawing.omission(str(error)), str(error))

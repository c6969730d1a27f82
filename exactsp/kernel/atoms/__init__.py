"""The convex functions that losses are made of, by name."""

from .atom import Atom
from .domain import NonPositive, Zero
from .exp import Exp
from .log_sum_exp import LogSumExp
from .maximum import Maximum
from .square import Square, SquaredHinge

__all__ = ["ATOMS", "LOG_SUM_EXP", "MAXIMUM", "NON_POSITIVE", "SQUARE", "ZERO", "Atom"]

LOG_SUM_EXP, MAXIMUM, NON_POSITIVE, ZERO = LogSumExp(), Maximum(), NonPositive(), Zero()
SQUARE = Square()
ATOMS = {atom.name: atom for atom in (LOG_SUM_EXP, MAXIMUM, Exp(), SQUARE, SquaredHinge())}

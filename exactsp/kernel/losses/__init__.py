"""The built-in losses, by name."""

from .convex import ConvexLoss
from .loss import CarriedLoss, Loss
from .piecewise import Hinge, Sparsemap, WestonWatkins
from .smooth import Nll, OneVsAll, OneVsEach, Separable
from .table import TableLoss
from .tokenwise import TokenLoss

__all__ = ["LOSSES", "CarriedLoss", "ConvexLoss", "Loss", "TableLoss", "TokenLoss"]

_ALL = (Separable, Nll, OneVsAll, OneVsEach, Hinge, WestonWatkins, Sparsemap)
LOSSES: dict[str, Loss] = {kind.name: kind() for kind in _ALL}

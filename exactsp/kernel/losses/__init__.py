"""The built-in losses, by name."""

from . import built_in
from .convex import ConvexLoss
from .family import FamilyLoss
from .general import FormulaLoss
from .loss import CarriedLoss, Loss
from .schema import BuiltIn
from .tokenwise import TokenLoss

__all__ = [
    "LOSSES",
    "BuiltIn",
    "CarriedLoss",
    "ConvexLoss",
    "FamilyLoss",
    "FormulaLoss",
    "Loss",
    "TokenLoss",
]

LOSSES: dict[str, Loss] = {kind.name: kind() for kind in built_in.ALL}

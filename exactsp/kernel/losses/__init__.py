"""The built-in losses, by name."""

from . import built_in
from .convex import ConvexLoss
from .formula import BuiltIn
from .loss import CarriedLoss, Loss
from .tokenwise import TokenLoss

__all__ = ["LOSSES", "BuiltIn", "CarriedLoss", "ConvexLoss", "Loss", "TokenLoss"]

LOSSES: dict[str, Loss] = {kind.name: kind() for kind in built_in.ALL}

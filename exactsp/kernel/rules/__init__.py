"""The rules, by name."""

from . import every
from .convex.rule import Convex
from .descent.bounds import LinearBound, QuadraticBound
from .descent.rule import Descent
from .enclosure import Enclosure
from .exact import Exact
from .long.blocks import Blocks
from .long.inference import Inference
from .marginals import Marginals
from .piecewise import Piecewise
from .rule import Rule
from .smooth import Smooth, SmoothTable
from .twins import Twins

__all__ = ["RULES", "Rule"]

_INSTANCE = (Exact, Enclosure, SmoothTable, Smooth, Marginals, Piecewise, Blocks, Inference, Convex)
_EVERY = (*every.ALL, QuadraticBound, LinearBound, Twins)
RULES: dict[str, Rule] = {kind.name: kind() for kind in (*_INSTANCE, *_EVERY)}
RULES[Descent.name] = Descent(RULES)

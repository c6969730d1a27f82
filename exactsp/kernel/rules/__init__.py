"""The rules, by name."""

from . import every
from .boxes import Boxes
from .convex.rule import Convex
from .descent.bounds import LinearBound, QuadraticBound
from .descent.refutation import BelowBound, NoBound
from .descent.rule import Descent
from .exchange.bound import ExchangeBound
from .exchange.family import Family
from .exchange.rule import Exchange
from .long.blocks import Blocks
from .long.inference import Inference
from .marginals import Marginals
from .rule import Rule
from .softmax import ByLink, Enclosure, Exact, LeastLoss
from .twins import Twins

__all__ = ["RULES", "Rule"]

_INSTANCE = (Exact, Enclosure, LeastLoss, ByLink, Marginals, Blocks, Inference, Convex, Boxes)
_EVERY = (*every.ALL, QuadraticBound, LinearBound, BelowBound, Exchange, Family, Twins)
RULES: dict[str, Rule] = {kind.name: kind() for kind in (*_INSTANCE, *_EVERY)}
RULES[Descent.name] = Descent(RULES)
RULES[ExchangeBound.name] = ExchangeBound([Exchange(), Family()])
RULES[NoBound.name] = NoBound(RULES)

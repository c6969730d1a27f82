"""Exact proofs about the consistency of structured-prediction losses.

The names below are the whole public API; see docs/api.md. They load on first use, so that
`exactsp verify` pays for nothing but the kernel.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import check as check
    from .api import derive as derive
    from .auditing import audit as audit
    from .auditing import audit_files as audit_files
    from .decision import Decision as Decision
    from .decision import Inconclusive as Inconclusive
    from .decision import decide as decide
    from .derivation import Derivation as Derivation
    from .expression import Expression as Expression
    from .expression import Loss as Loss
    from .expression import Scores as Scores
    from .expression import logsumexp as logsumexp
    from .expression import loss as loss
    from .expression import maximum as maximum
    from .expression import softplus as softplus
    from .findings import Audit as Audit
    from .findings import Sentence as Sentence
    from .kernel.errors import InputError as InputError
    from .kernel.errors import Rejected as Rejected
    from .model import Distribution as Distribution
    from .model import Space as Space
    from .model import SymbolicDistribution as SymbolicDistribution
    from .model import space as space
    from .prove import Undecided as Undecided
    from .script import Steps as Steps
    from .script import proof as proof
    from .script import run as run
    from .script import same as same
    from .theorem import FalseClaim as FalseClaim
    from .theorem import Theorem as Theorem
    from .theorem import verify as verify

_MODULES = {
    "api": ("check", "derive"),
    "auditing": ("audit", "audit_files"),
    "findings": ("Audit", "Sentence"),
    "decision": ("Decision", "Inconclusive", "decide"),
    "derivation": ("Derivation",),
    "expression": ("Expression", "Loss", "Scores", "logsumexp", "loss", "maximum", "softplus"),
    "kernel.errors": ("InputError", "Rejected"),
    "model": ("Distribution", "Space", "SymbolicDistribution", "space"),
    "prove": ("Undecided",),
    "script": ("Steps", "proof", "run", "same"),
    "theorem": ("FalseClaim", "Theorem", "verify"),
}
_HOME = {name: module for module, names in _MODULES.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_HOME)

    def __getattr__(name):
        if name not in _HOME:
            raise AttributeError(f"module 'exactsp' has no attribute {name!r}")
        return getattr(import_module(f".{_HOME[name]}", __name__), name)

    def __dir__():
        return __all__

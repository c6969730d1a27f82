"""Exact proofs about the consistency of structured-prediction losses.

The names below are the whole public API; see docs/api.md. They load on first use, so that
`exactsp verify` pays for nothing but the kernel.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from exactsp.api.bound import bound as bound
    from exactsp.api.check import check as check
    from exactsp.api.check import derive as derive
    from exactsp.api.decide import Decision as Decision
    from exactsp.api.decide import Inconclusive as Inconclusive
    from exactsp.api.decide import decide as decide
    from exactsp.api.evaluate import compare as compare
    from exactsp.api.evaluate import evaluate as evaluate
    from exactsp.api.implied import Threshold as Threshold
    from exactsp.api.implied import implied_cost as implied_cost
    from exactsp.api.implied import threshold as threshold
    from exactsp.api.space import Distribution as Distribution
    from exactsp.api.space import Space as Space
    from exactsp.api.space import SymbolicDistribution as SymbolicDistribution
    from exactsp.api.space import space as space
    from exactsp.api.target import target as target
    from exactsp.api.theorem import FalseClaim as FalseClaim
    from exactsp.api.theorem import Theorem as Theorem
    from exactsp.api.theorem import verify as verify
    from exactsp.corpus.results import Sentence as Sentence
    from exactsp.corpus.running import Audit as Audit
    from exactsp.corpus.running import audit as audit
    from exactsp.corpus.running import audit_files as audit_files
    from exactsp.kernel.base import InputError as InputError
    from exactsp.kernel.base import Rejected as Rejected
    from exactsp.model.expression import Expression as Expression
    from exactsp.model.functions import exp as exp
    from exactsp.model.functions import log as log
    from exactsp.model.functions import logsumexp as logsumexp
    from exactsp.model.functions import maximum as maximum
    from exactsp.model.functions import minimum as minimum
    from exactsp.model.functions import sigmoid as sigmoid
    from exactsp.model.functions import softmax as softmax
    from exactsp.model.functions import softplus as softplus
    from exactsp.model.functions import square as square
    from exactsp.model.loss import Loss as Loss
    from exactsp.model.loss import from_torch as from_torch
    from exactsp.model.loss import loss as loss
    from exactsp.model.parameters import parameter as parameter
    from exactsp.model.scores import Scores as Scores
    from exactsp.prove import Undecided as Undecided
    from exactsp.read.target import Target as Target
    from exactsp.records import Derivation as Derivation
    from exactsp.scripts.script import Steps as Steps
    from exactsp.scripts.script import proof as proof
    from exactsp.scripts.script import run as run
    from exactsp.scripts.script import same as same

_MODULES = {
    "api.bound": ("bound",),
    "api.check": ("check", "derive"),
    "corpus.running": ("Audit", "audit", "audit_files"),
    "corpus.results": ("Sentence",),
    "api.decide": ("Decision", "Inconclusive", "decide"),
    "records": ("Derivation",),
    "api.evaluate": ("compare", "evaluate"),
    "api.implied": ("Threshold", "implied_cost", "threshold"),
    "model.expression": ("Expression",),
    "model.functions": (
        *("exp", "log", "logsumexp", "maximum", "minimum"),
        *("sigmoid", "softmax", "softplus", "square"),
    ),
    "model.loss": ("Loss", "from_torch", "loss"),
    "model.parameters": ("parameter",),
    "model.scores": ("Scores",),
    "kernel.base.errors": ("InputError", "Rejected"),
    "api.space": ("Distribution", "Space", "SymbolicDistribution", "space"),
    "prove": ("Undecided",),
    "scripts.script": ("Steps", "proof", "run", "same"),
    "api.target": ("target",),
    "read.target": ("Target",),
    "api.theorem": ("FalseClaim", "Theorem", "verify"),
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

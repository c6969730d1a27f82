"""A user's loss is sent to another process by name, and that process loads it itself."""

import sys
from dataclasses import dataclass
from multiprocessing.reduction import ForkingPickler
from pkgutil import resolve_name
from typing import Any

from exactsp.model.loss import Loss
from exactsp.model.loss import loss as mark
from exactsp.read.python import load_function

_LOADED: dict[str, "FileLoss"] = {}  # a forked worker inherits these, and runs no file again


@dataclass(frozen=True, repr=False)
class FileLoss(Loss):
    reference: str = ""

    def __reduce__(self) -> tuple[Any, ...]:
        return _once, (self.reference,)


def load(reference: str) -> FileLoss:
    function = load_function(reference)
    marked = function if isinstance(function, Loss) else mark(function)
    _LOADED[reference] = FileLoss(**vars(marked), reference=reference)
    return _LOADED[reference]


def _once(reference: str) -> FileLoss:
    return _LOADED.get(reference) or load(reference)


def _by_name(loss: Loss) -> tuple[Any, ...]:
    """Pickle cannot find a decorated function, as its name now stands for the `Loss`."""
    module, name = (getattr(loss.function, key, "") for key in ("__module__", "__name__"))
    if getattr(sys.modules.get(module), name, None) is loss:
        return resolve_name, (f"{module}:{name}",)
    return Loss, tuple(vars(loss).values())


def make_sendable() -> None:
    """For `multiprocessing` alone: a cluster may lack the module, and has its own pickler."""
    ForkingPickler.register(Loss, _by_name)

"""A user's loss is sent to another process by name, and that process loads it itself."""

import sys
from multiprocessing.reduction import ForkingPickler
from pkgutil import resolve_name
from typing import Any

from exactsp.model.loss import Loss
from exactsp.model.loss import loss as mark
from exactsp.read.python import name_or_function

_LOADED: dict[str, Loss] = {}  # by FILE.py:NAME; a forked worker inherits these


def load(reference: str) -> Loss | str:
    """The name of a built-in loss stays as it is."""
    function = name_or_function(reference, "loss")
    if isinstance(function, str):
        return function
    _LOADED[reference] = function if isinstance(function, Loss) else mark(function)
    return _LOADED[reference]


def _once(reference: str) -> Loss | str:
    return _LOADED.get(reference) or load(reference)


def _by_name(loss: Loss) -> tuple[Any, ...]:
    """Pickle finds no function of a file that was run, nor one whose name stands for its `Loss`."""
    for reference, loaded in _LOADED.items():
        if loaded is loss:
            return _once, (reference,)
    module, name = (getattr(loss.function, key, "") for key in ("__module__", "__name__"))
    if getattr(sys.modules.get(module), name, None) is loss:
        return resolve_name, (f"{module}:{name}",)
    return Loss, tuple(vars(loss).values())


def make_sendable() -> None:
    """For `multiprocessing` alone: a cluster may lack the module, and has its own pickler."""
    ForkingPickler.register(Loss, _by_name)

"""A loss from FILE.py:NAME that can be sent to another process, which loads the file itself."""

from dataclasses import dataclass
from typing import Any

from exactsp.api.loss import Loss
from exactsp.api.loss import loss as mark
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

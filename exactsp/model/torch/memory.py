"""An array of cells beside each storage, so that views and writes in place need no rule."""

import math
from typing import Any

import numpy as np
import torch
from numpy.lib.stride_tricks import as_strided

from exactsp.kernel.base import require
from exactsp.model.expression import lift
from exactsp.model.floats import Reading, read_float
from exactsp.model.torch.cells import Cell, plain
from exactsp.model.torch.rules import Cells, array


def _key(tensor: torch.Tensor) -> int:
    return int(tensor.untyped_storage()._cdata)  # noqa: SLF001


class Memory:
    def __init__(self) -> None:
        self.constants: dict[float, Reading] = {}
        self._own: dict[int, torch.UntypedStorage] = {}  # kept alive, so that no key is used again
        self._cells: dict[int, Cells] = {}  # None in one stands for the tensor's own entry
        self._scored: set[int] = set()
        self._numbers: dict[tuple[type, float], Cell] = {}

    def adopt(self, tensor: torch.Tensor) -> None:
        self._own[_key(tensor)] = tensor.untyped_storage()

    def owns(self, tensor: torch.Tensor) -> bool:
        """Whether it was made during this call."""
        return _key(tensor) in self._own

    def has_cells(self, tensor: torch.Tensor) -> bool:
        return _key(tensor) in self._cells

    def is_scored(self, tensor: torch.Tensor) -> bool:
        return _key(tensor) in self._scored

    def _view(self, tensor: torch.Tensor) -> Cells:
        flat = self._cells[_key(tensor)][tensor.storage_offset() :]
        return as_strided(flat, tensor.shape, [n * flat.itemsize for n in tensor.stride()])

    def write(self, tensor: torch.Tensor, cells: Cells, *, scored: bool) -> None:
        if (key := _key(tensor)) not in self._cells:
            size = tensor.untyped_storage().nbytes() // tensor.element_size()
            self._cells[key] = np.empty(size, object)
        cells = array(cells)
        fits = cells.size == tensor.numel()
        self._view(tensor)[...] = cells.reshape(tensor.shape) if fits else cells
        if scored:
            self._scored.add(key)

    def read(self, x: Any) -> Cells:
        """A tensor, or any other argument of an operation."""
        if not isinstance(x, torch.Tensor):
            return self._number(x) if isinstance(x, float | bool | complex) else x
        cells = self._view(x).copy() if self.has_cells(x) else np.empty(x.shape, object)
        flat = cells.reshape(-1)
        if unread := [i for i, cell in enumerate(flat) if cell is None]:
            entries = (x.float() if x.dtype == torch.bfloat16 else x).numpy(force=True).reshape(-1)
            for i in unread:
                flat[i] = self._number(entries[i])
        return cells

    def _number(self, x: Any) -> Cell:
        require(not isinstance(x, complex | np.complexfloating), "it has a complex number")
        if not isinstance(x, float | np.floating):
            return int(x)
        if not math.isfinite(x):
            return float(x)
        if -2048 < x < 2048 and x == int(x):
            return int(x)
        if read_float(x).value.denominator == 1:  # a guard such as 1 − 1e-7 in float32 is not 1
            x = float(x)
        if (key := (type(x), float(x))) not in self._numbers:
            self._numbers[key] = plain(lift(x))
            self.constants[float(str(x))] = read_float(x)
        return self._numbers[key]

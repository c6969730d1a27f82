"""A space's scores and structures, as the batches that a criterion is called on."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import torch

from exactsp.kernel.base import InputError, require
from exactsp.kernel.spaces import Space, Structure
from exactsp.kernel.spaces.chains import Multilabel
from exactsp.kernel.spaces.simple import Multiclass
from exactsp.model.expression import Expression
from exactsp.model.graph import Sum
from exactsp.model.torch.calling import arguments, differentiated, single, undisturbed
from exactsp.model.torch.tracing import Raised, Traced, raised, trace
from exactsp.model.torch.verifying import verify_against
from exactsp.notation import parts_of

SPREAD = 1.5  # of random scores


@contextmanager
def one_thread() -> Iterator[None]:
    """A forked worker would wait for ever for the threads that its parent had started."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


class Rows:
    def __init__(self, criterion: Any, space: Space) -> None:
        self.criterion, self.space = criterion, space
        self._dtype = torch.float32
        self._random = np.random.default_rng(0)
        self._possible = np.zeros((space.slots, len(space.names)), dtype=bool)
        for part in parts_of(space):
            self._possible[part] = True

    def _shaped(self, tables: Any) -> Any:
        """From a table of slots by values for each row."""
        if isinstance(self.space, Multiclass):
            return tables[:, 0, :]
        return tables[:, :, 1] if isinstance(self.space, Multilabel) else tables

    def _unknowns(self, rows: Sequence[int]) -> Any:
        """Row 0 has the space's own scores. Row 1 has others, as if of further slots."""
        tables = np.full((len(rows), *self._possible.shape), -math.inf, dtype=object)
        for place, row in enumerate(rows):
            for slot, value in parts_of(self.space):
                symbol = slot + row * self.space.slots, value
                tables[place, slot, value] = Expression(Sum(((symbol, 1),)))
        return self._shaped(tables)

    def random(self, count: int) -> Any:
        tables = self._random.normal(0, SPREAD, (count, *self._possible.shape))
        return self._shaped(np.where(self._possible, tables, -math.inf))

    def _target(self, golds: Sequence[Structure]) -> Any:
        kind = torch.float32 if isinstance(self.space, Multilabel) else torch.int64
        columns = [y[0] for y in golds] if isinstance(self.space, Multiclass) else golds
        return torch.tensor(columns, dtype=kind)

    def traced(self, golds: Sequence[Structure], rows: Sequence[int], *, test: bool) -> Traced:
        given = self.criterion, self._unknowns(rows), self._target(golds)
        try:
            traced = trace(*given)
        except Raised as error:
            cause = f"{self._shapes(golds)}, {str(error).rstrip('.')}"
            raise InputError(f"{cause}; {self._cure()}") from None
        except InputError as error:
            self._require_a_value(golds)
            raise InputError(f"{self._shapes(golds)}, {error}") from None
        self._dtype = traced.dtype
        if test:
            verify_against(*given, traced)
        return traced

    def value(self, scores: Any, golds: Sequence[Structure]) -> float:
        """Of the real call."""
        with undisturbed(self.criterion):
            _, logits, target = arguments(scores, self._target(golds), self._dtype)
            try:
                return float(single(self.criterion(logits, target)).item())
            except (Exception, SystemExit) as error:
                raise InputError(f"{self._shapes(golds)}, {raised(error)}") from None

    def call(self, scores: Any, golds: Sequence[Structure]) -> tuple[float, Any]:
        """The real value, and its gradient in the scores that are not masked."""
        with undisturbed(self.criterion):
            try:
                value, slope = differentiated(
                    self.criterion, scores, self._target(golds), self._dtype
                )
            except (Exception, SystemExit) as error:
                raise InputError(f"{self._shapes(golds)}, {raised(error)}") from None
        return value, slope[np.isfinite(scores).reshape(-1)]

    def _require_a_value(self, golds: Sequence[Structure]) -> None:
        value = 0.0
        with suppress(InputError):
            value = self.value(self.random(len(golds)), golds)
        require(
            not math.isnan(value),
            f"it is nan on a batch of only {self.space.spell(golds[0])}; if that is ignored or has "
            'the weight 0, use reduction="sum", which is defined on every batch',
        )

    def _shapes(self, golds: Sequence[Structure]) -> str:
        logits, target = self._shaped(self._possible[None]), self._target(golds)
        kind = "floats" if target.is_floating_point() else "integers"
        return (
            f"given logits of shape {(len(golds), *logits.shape[1:])} and a target of {kind} of "
            f"shape {tuple(target.shape)}"
        )

    def _cure(self) -> str:
        size = self.space.size if isinstance(self.space, Multilabel) else len(self.space.names)
        is_module = isinstance(self.criterion, torch.nn.Module)
        for name, held in self.criterion.named_buffers() if is_module else ():
            if held.dim() == 1 and len(held) not in (1, size):
                return f"its {name} has {len(held)} entries, so ask about that one size"
        return "for other shapes, pass from_torch a lambda that rearranges these"

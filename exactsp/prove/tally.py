"""The work of all the solvers that run within a block, however deep they are called."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass
class Tally:
    spent: int = 0

    @contextmanager
    def counting(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Tally | None] = ContextVar("tally", default=None)


def count(units: int) -> None:
    if tally := _current.get():
        tally.spent += units

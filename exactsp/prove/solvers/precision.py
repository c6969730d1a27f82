"""FLINT has one precision for the whole process, so threads take turns with it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

_TURN = threading.RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """All arithmetic on `arb` belongs inside this block."""
    with _TURN, ctx.workprec(bits):
        yield

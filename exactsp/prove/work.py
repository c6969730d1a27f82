"""The prover's effort. It is counted, not timed, so every machine gives up alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from exactsp.prove import Undecided

MAX_WORK = 30_000_000


class Work:
    """A unit is about one operation on small numbers in Python, or hundreds in compiled code."""

    def __init__(self, limit: int | None = None) -> None:
        self.spent, self.limit = 0, limit or MAX_WORK

    def charge(self, units: int, bits: int = 0) -> None:
        units *= 1 + bits // 512 + (bits // 2048) ** 2
        self.spent += units
        if total := _total.get():
            total.spent += units
        if cap := _cap.get():
            cap.spent += units
            cap.require_within_limit()
        self.require_within_limit()

    def require_within_limit(self) -> None:
        if self.spent > self.limit:
            raise Undecided(
                f"the search for evidence is past its limit of {self.limit:,} units of work"
            )

    @contextmanager
    def totalling(self) -> Iterator[None]:
        """Add up the work of all the solvers that run in the block, each under its own limit."""
        token = _total.set(self)
        try:
            yield
        finally:
            _total.reset(token)


@contextmanager
def capped(limit: int) -> Iterator[None]:
    """All the solvers that run in the block share this limit, besides their own."""
    token = _cap.set(Work(limit))
    try:
        yield
    finally:
        _cap.reset(token)


_total: ContextVar[Work | None] = ContextVar("total", default=None)
_cap: ContextVar[Work | None] = ContextVar("cap", default=None)

"""Theorems as Coq files. Nothing here is trusted: a reader checks the statement, Coq the rest."""

from exactsp.kernel.base import InputError


class NotCovered(InputError):
    """The message names the part of the theorem that has no counterpart in Coq's library."""


def at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise NotCovered(f"it has more than {limit:,} {what}, the limit of Coq export")

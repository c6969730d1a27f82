"""Long stages say what they are doing, to whoever listens, and can be stopped."""

import _thread
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

Listener = Callable[[str], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(stage: str, done: int | None = None, total: int | None = None) -> None:
    """Name the work that starts now, with a count if it has one. Cheap enough for any loop."""
    listener = _listener.get()
    if listener is None:
        return
    if done is not None:
        stage += f": {done:,}" if total is None else f": {done:,} of {total:,}"
    listener(stage)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the reports of this thread to `listener`, which may stop the work by raising."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def for_at_most(seconds: float) -> Iterator[None]:
    """Leave the block after so long, or at Ctrl-C. For what is worth finishing after a Ctrl-C."""
    timer = threading.Timer(seconds, _thread.interrupt_main)
    if threading.current_thread() is not threading.main_thread():
        timer.cancel()  # Ctrl-C never reaches another thread, and the main one is not ours to stop
    with suppress(KeyboardInterrupt):
        try:
            timer.start()
            yield
        finally:
            timer.cancel()
            timer.join()  # so that it cannot go off after the block

"""A long call into FLINT, in a process of its own. Python sees Ctrl-C only between calls."""

import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from exactsp.prove import Undecided

T = TypeVar("T")
LONG = 20_000_000  # products times bits: below this, no call takes near a second


def apart(call: Callable[[], T], size: int) -> T:
    """Its result, which must be picklable. What else it changes may be lost."""
    # Only the main thread sees Ctrl-C, so another gains nothing for the risks of a fork.
    is_main = threading.current_thread() is threading.main_thread()
    if size < LONG or not is_main or not hasattr(os, "fork"):
        return call()
    import multiprocessing

    if multiprocessing.current_process().daemon:  # a worker, which its parent kills at Ctrl-C
        return call()
    ours, theirs = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=_serve, args=(call, ours, theirs))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # the child keeps it blocked
    try:
        with theirs:
            child.start()
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        result, error = ours.recv()
    except (EOFError, OSError):
        raise Undecided("a solver's process failed, perhaps for lack of memory") from None
    finally:
        if child.pid:
            child.kill()
            child.join()
        ours.close()
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    if error:
        raise error
    return result  # type: ignore[no-any-return]


def _serve(call: Callable[[], object], parents: Any, pipe: Any) -> None:
    parents.close()  # so that the send fails, and does not wait, if the parent has gone
    reply: tuple[object, Exception | None]
    try:
        reply = call(), None
    except Exception as error:
        reply = None, error
    with suppress(OSError):
        pipe.send(reply)

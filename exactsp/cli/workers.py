"""Worker processes that can be stopped at any moment.

The standard `ProcessPoolExecutor` cannot: its threads race with a killed worker, and may then print
a traceback or wait for ever. Here each worker has a pipe of its own, and there are no such threads.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from types import FrameType
from typing import Any, TypeVar

from exactsp.kernel.base import InputError

T = TypeVar("T")
Reply = list[Any] | Exception  # the results of a chunk, or its first error
STOPS = (signal.SIGINT, signal.SIGTERM)
DIED = "a worker died, perhaps for lack of memory; try --jobs 1"
DEFAULT_MOST = 8
WINDOWS_MOST = 61  # Windows cannot wait for more pipes at once


def count(jobs: int | None) -> int:
    """How many processes to use for `--jobs`."""
    if jobs is None:
        known = hasattr(os, "sched_getaffinity")
        cores = len(os.sched_getaffinity(0)) if known else os.cpu_count()
        return min(cores or 1, DEFAULT_MOST)
    return min(jobs, WINDOWS_MOST) if sys.platform == "win32" else jobs


def _hold_signals(hold: bool) -> None:
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK if hold else signal.SIG_UNBLOCK, STOPS)


def _follow_parent() -> None:
    """A parent that is killed outright cannot stop its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_chunk(message: bytes) -> Reply:
    try:
        function, chunk = pickle.loads(message)  # this may run a user's file, and fail
        return [function(*arguments) for arguments in chunk]
    except Exception as error:
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return error


def _serve(pipe: Connection, thresholds: tuple[int, int, int]) -> None:
    gc.set_threshold(*thresholds)  # only a fork inherits them
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches everyone; the parent answers it
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _hold_signals(False)
    threading.Thread(target=_follow_parent, daemon=True).start()
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            pipe.send(_run_chunk(pipe.recv_bytes()))


class Workers(Executor):
    """Offers `map` alone, one call at a time. A process starts when there is work for it."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.processes: list[multiprocessing.Process] = []
        self.idle: list[Connection] = []

    def _start(self) -> Connection:
        ours, theirs = multiprocessing.Pipe()
        arguments = theirs, gc.get_threshold()
        process = multiprocessing.Process(target=_serve, args=arguments, daemon=True)
        if os.name == "posix" and multiprocessing.get_start_method() != "fork":
            resource_tracker.ensure_running()  # or it starts below, and lets the signals through
        gc.freeze()  # or a forked worker copies every page as it looks for garbage
        _hold_signals(True)  # until the worker is on our list, and has its own handlers
        try:
            process.start()
            self.processes.append(process)
        except OSError as error:
            raise InputError(f"a worker cannot start: {error.strerror}; lower --jobs") from None
        finally:
            _hold_signals(False)
        theirs.close()
        return ours

    def map(
        self,
        fn: Callable[..., T],
        *iterables: Iterable[Any],
        timeout: float | None = None,
        chunksize: int = 1,
    ) -> Iterator[T]:
        """In the order of the chunks, whichever is finished first."""
        items = list(zip(*iterables, strict=False))
        chunks = [items[i : i + chunksize] for i in range(0, len(items), chunksize)]
        unsent = list(enumerate(chunks))[::-1]
        busy: dict[Any, int] = {}  # by pipe
        finished: dict[int, Reply] = {}

        def exchange(patience: float | None) -> None:
            """Collect what is finished, and hand out more."""
            pipe: Any
            for pipe in wait(list(busy), patience):
                finished[busy.pop(pipe)] = pipe.recv()
                self.idle.append(pipe)
            while unsent and (self.idle or len(self.processes) < self.most):
                pipe = self.idle.pop() if self.idle else self._start()
                busy[pipe], chunk = unsent.pop()
                pipe.send((fn, chunk))

        for number in range(len(chunks)):
            try:
                exchange(0)
                while number not in finished:
                    exchange(None)
            except (EOFError, OSError):
                raise InputError(DIED) from None
            if isinstance(reply := finished.pop(number), Exception):
                raise reply
            yield from reply

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Workers hold nothing that must be saved, so they are simply killed."""
        for process in self.processes:
            process.kill()
        for process in self.processes:
            process.join()


@contextmanager
def workers(jobs: int | None) -> Iterator[Executor | None]:
    """An executor, or None for one process. No worker outlives the block, even at SIGTERM."""
    if count(jobs) == 1:
        yield None
        return
    pool = Workers(count(jobs))

    def terminate(number: int, frame: FrameType | None) -> None:
        pool.shutdown()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    # Only the main thread may set a handler, and one that somebody else has set is theirs.
    ours = threading.current_thread() is threading.main_thread()
    ours = ours and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    if ours:
        signal.signal(signal.SIGTERM, terminate)
    try:
        with pool:
            yield pool
    finally:
        if ours:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)

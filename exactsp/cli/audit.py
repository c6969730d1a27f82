"""`audit`."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from exactsp.cli.audit_input import reading_options
from exactsp.cli.common import (
    PATH,
    UNDECIDED,
    json_option,
    note,
    print_json,
    progress_line,
    read_loss,
    save,
    setting_options,
)
from exactsp.kernel.base import InputError

if TYPE_CHECKING:
    from concurrent.futures import Executor

LISTED = 10  # ill-formed annotations on the terminal


@contextmanager
def _pool(jobs: int) -> "Iterator[Executor | None]":
    if jobs == 1:
        yield None
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import active_children

    # Ctrl-C reaches every process; only this one should answer it.
    pool = ProcessPoolExecutor(
        jobs, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    try:
        yield pool
    except BaseException as error:
        for child in active_children():
            child.terminate()
        if isinstance(error, BrokenExecutor):
            raise InputError("a worker died, perhaps for lack of memory; try --jobs 1") from None
        raise
    finally:
        pool.shutdown()


@click.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option("--space", required=True, metavar="NAME", help="bio, bioes or a space of trees.")
@setting_options
@reading_options
@click.option("--jobs", type=click.IntRange(1, 256), metavar="N", help="Processes; one a core.")
@click.option("--out", type=PATH, metavar="DIR", help="Write the report and certificates here.")
@json_option
def audit(
    files: tuple[Path, ...],
    loss: str | None,
    target: str | None,
    decoder: str | None,
    jobs: int | None,
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> int:
    """Prove, for each sentence in FILES, whether a loss would learn its commonest annotation."""
    from exactsp.corpus.running import audit_files, enumerates
    from exactsp.read.corpus.files import files_in

    chosen = read_loss(loss or "separable")
    if enumerates(options["space"], chosen, target or "zero-one", decoder or "map"):
        note("note: this loss lists every structure; long sentences will be slow or undecided")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # A loss loaded from a file cannot be sent to another process.
    with (
        _pool(1 if callable(chosen) else jobs or min(cores or 1, 8)) as pool,
        progress_line() as show,
    ):
        found = audit_files(
            files,
            loss=chosen,
            target=target or "zero-one",
            decoder=decoder or "map",
            executor=pool,
            progress=lambda stage, done, total: show(f"{stage}: {done:,} of {total:,}"),
            **options,
        )
    for warning in found.warnings:
        note(f"warning: {warning}")
    for file, line, reason in found.ill_formed[:LISTED]:
        note(f"{file}: line {line}: ill formed, left out: {reason}")
    if len(found.ill_formed) > LISTED:
        note(f"and {len(found.ill_formed) - LISTED:,} more; --out and --json list them all")
    if out:
        from exactsp.corpus import report

        save(out, report.files(found), files_in(files))
    if as_json:
        left_out = [entry._asdict() for entry in found.ill_formed]
        print_json(found.totals | {"left_out": left_out, "warnings": found.warnings})
    else:
        from exactsp.corpus.terminal import summary
        from exactsp.render import terminal

        terminal.show(summary(found))
    return UNDECIDED if found.totals["undecided"] else 0

"""What the commands share: exit codes, messages, progress, and the keys of `--json`."""

import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import click

from exactsp import progress
from exactsp.families import family
from exactsp.kernel.base import fields
from exactsp.kernel.product import LISTED
from exactsp.notation import write
from exactsp.render.names import visible
from exactsp.render.views import formula_keys

if TYPE_CHECKING:
    from exactsp.api.theorem import Theorem
    from exactsp.kernel.claim import Bound
    from exactsp.write.folder import Output

FALSE, BAD_INPUT, UNDECIDED, INTERRUPTED = 1, 2, 3, 130


def note(message: str) -> None:
    click.echo(visible(message), err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def save(output: "Output", files: Mapping[str, bytes], *, partial: bool = False) -> None:
    names = output.save(files, partial=partial)
    if (stem := output.free_stem()) != output.stem:
        note(f"note: the name {output.stem} went to another question, so this one is {stem}")
    listed = ", ".join(names) if len(names) <= 3 else f"{len(names)} files"
    note(f"wrote {listed} to {output.folder}")


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Progress on standard error, once work takes a while: one line in place, or a few in a log."""
    live = sys.stderr.isatty()
    due, shown = time.monotonic() + (0.5 if live else 2), False

    def show(message: str) -> None:
        nonlocal due, shown
        if time.monotonic() >= due:
            due, shown = time.monotonic() + (0.1 if live else 5), True
            line = visible(message)
            if live:  # a line that wraps could not be erased
                width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
                line = f"\r\x1b[K{line[: width - 1]}"
            click.echo(line, err=True, nl=not live)

    try:
        yield show
    finally:
        if live and shown:
            click.echo("\r\x1b[K", err=True, nl=False)


@contextmanager
def working(stage: str) -> Iterator[Callable[[str], None]]:
    """A progress line with the prover's reports. The function that it gives renames the stage.

    A thread keeps the line going through work that reports nothing, such as the kernel's.
    """
    start, detail, finished = time.monotonic(), "", threading.Event()

    def rename(name: str) -> None:
        nonlocal stage, detail
        stage, detail = name, ""

    def listen(report: str) -> None:
        nonlocal detail
        detail = f"; {report}"

    def tick() -> None:
        with suppress(OSError):  # the answer matters more than the progress
            while not finished.wait(0.1):
                show(f"{stage}{detail} ({time.monotonic() - start:.0f} s)")

    with progress_line() as show, progress.listening(listen):
        ticker = threading.Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield rename
        finally:
            finished.set()
            ticker.join()


def show_reading(theorem: "Theorem | None") -> None:
    """The formula of a PyTorch criterion, and how it was read."""
    from exactsp.render import console
    from exactsp.render.formats import terminal

    if theorem and theorem.reading:
        terminal.show(console.reading(theorem.kernel, theorem.reading))


def bound_keys(theorem: "Theorem") -> fields.Json:
    constant = theorem.written_bound and theorem.written_bound.spelled
    keys = {"constant": constant, "power": theorem.power, "sharp": theorem.sharp}
    if theorem.holds is False and (bound := theorem.kernel.claim.bound):
        return keys | stated_keys(bound, theorem.holds)
    return keys


def stated_keys(bound: "Bound", holds: bool | None) -> fields.Json:
    return {"at_least": {"constant": write(bound.constant), "power": bound.power}, "holds": holds}


def answer(theorem: "Theorem") -> fields.Json:
    """The keys that `--json` gives for a theorem."""
    keys: fields.Json = {"verdict": theorem.verdict, "statement": theorem.statement}
    keys |= formula_keys(theorem.kernel)
    if theorem.reading:
        keys["reading_unchecked"] = theorem.reading
    if theorem.holds is not None:
        keys |= bound_keys(theorem)
    space = theorem.kernel.claim.setting.space
    if names := family(space).slot_names(space):
        keys["slots"] = list(names)
    if theorem.bayes is not None:
        regret = None if theorem.regret is None else write(theorem.regret)
        keys |= {"bayes": theorem.bayes, "predicted": theorem.predicted, "regret": regret}
    if outcome := theorem.kernel.outcome:
        predicted = outcome.predicted
        whole = predicted is not None and predicted.complete and len(predicted.members) <= LISTED
        keys["complete"] = {"bayes": outcome.bayes.complete, "predicted": whole}
    if theorem.risk is not None:
        keys["risk"] = write(theorem.risk)
    elif outcome and outcome.risk_bounds:
        keys["risk_bounds"] = [write(x) for x in outcome.risk_bounds]
    return keys

"""The command line: one message and exit code for each way to fail."""

import gc
import os
import sys

import click

from exactsp.cli.commands import cli
from exactsp.cli.common import BAD_INPUT, FALSE, INTERRUPTED, UNDECIDED, note
from exactsp.kernel.base import InputError, Rejected
from exactsp.prove import Undecided
from exactsp.render.streams import exit_on_failed_write


def run(arguments: list[str] | None = None) -> int:
    try:
        return int(cli.main(arguments, "exactsp", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except Rejected as error:
        note(str(error))
        return FALSE
    except InputError as error:
        note(f"error: {error}")
        return BAD_INPUT
    except Undecided as error:
        note(f"undecided: {error}")
        return UNDECIDED
    except click.Abort:
        note("interrupted")
        return INTERRUPTED


def main() -> None:
    # The matrices are small: threads only slow the start, and may reorder sums.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("SYMPY_CACHE_SIZE", "20000")  # the proofs share many subexpressions
    if sys.stderr is None:  # it was closed, as by `2>&-`
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    with exit_on_failed_write():
        status = run()
    gc.freeze()  # or the interpreter walks all of SymPy's objects on its way out
    sys.exit(status)

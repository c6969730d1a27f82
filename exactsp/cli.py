"""The command line. Each command imports what it needs, so that `verify` starts at once."""

import gc
import json
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from .kernel import fields
from .kernel.errors import InputError, Rejected, require
from .prove import Undecided
from .render.words import visible

if TYPE_CHECKING:
    from .kernel.claim import Setting
    from .read.problem import Problem
    from .theorem import Theorem

FALSE, BAD_INPUT, UNDECIDED, INTERRUPTED = 1, 2, 3, 130
F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
out_option = click.option("--out", type=PATH, metavar="DIR", help="Write the certificates here.")


def setting_options(command: F) -> F:
    for name, text in (
        ("--decoder", "map (default), marginal or greedy."),
        ("--target", "zero-one (default), hamming or cost."),
        ("--loss", "A name from `exactsp list` (default: separable), or FILE.py:NAME."),
    ):
        command = click.option(name, metavar="NAME", help=text)(command)
    return command


def note(message: str) -> None:
    click.echo(visible(message), err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def save(out: Path, files: Mapping[str, bytes], inputs: list[Path]) -> None:
    from .output import write_files

    write_files({out / name: data for name, data in files.items()}, inputs)
    names = ", ".join(files) if len(files) <= 5 else f"{len(files)} files"
    note(f"wrote {names} to {out}")


def choose_setting(
    problem: "Problem", loss: str | None, target: str | None, decoder: str | None
) -> "Setting":
    """The problem's setting, as the flags override it."""
    from .api import make_setting
    from .kernel.claim import TARGETS
    from .read.python import load_function
    from .read.structures import name_of

    chosen = load_function(loss) if loss and ".py" in loss.lower() else loss or problem.loss
    goal = name_of(target or problem.target, "target", TARGETS)
    if problem.costs is not None and goal != "cost" and target is None:
        note(f'note: [cost] is unused, as the target is {goal}; set target = "cost" to use it')
    costs = problem.costs if goal == "cost" else None
    return make_setting(problem.space, chosen, goal, decoder or problem.decoder, costs)


def answer(theorem: "Theorem") -> fields.Json:
    """The keys that `--json` gives for a theorem."""
    keys: fields.Json = {"verdict": theorem.verdict, "statement": theorem.statement}
    if theorem.bayes is not None:
        regret = None if theorem.regret is None else fields.write(theorem.regret)
        keys |= {"bayes": theorem.bayes, "predicted": theorem.predicted, "regret": regret}
    if theorem.risk is not None:
        keys["risk"] = fields.write(theorem.risk)
    return keys


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="exactsp")
def cli() -> None:
    """Exact proofs about the consistency of structured-prediction losses.

    Exit status: 0 an answer was proved, 1 a certificate or claim is false, 2 bad input,
    3 undecided.
    """


@cli.command()
@click.option("--all", "beyond", is_flag=True, help="Also the results beyond the paper.")
@out_option
@json_option
def paper(beyond: bool, out: Path | None, as_json: bool) -> int:
    """Check every claim of Corro (2023)."""
    from . import paper as scripts
    from .script import status

    results = list(scripts.results(beyond))
    if out:
        save(out, scripts.files(results), [])
    if as_json:
        claims = [
            {"name": r.name, "kind": r.kind, "holds": not r.failure, "checked_by": r.checked_by}
            | {"statement": r.remark}
            | ({"reason": str(r.failure)} if r.failure else {})
            for r in results
        ]
        print_json({"claims": claims})
    else:
        from .render import text

        text.show(text.paper(results))
    return status(results)


@cli.command("list")
@json_option
def list_names(as_json: bool) -> int:
    """Show the spaces, losses, targets and decoders."""
    from .render import catalogue, text

    if as_json:
        print_json(catalogue.as_json())
    else:
        text.show(text.catalogue())
    return 0


@cli.command()
@click.argument("file", type=PATH)
@setting_options
@out_option
@json_option
def check(file: Path, out: Path | None, as_json: bool, **flags: str | None) -> int:
    """Prove whether a loss is consistent on the distribution in FILE."""
    from .prove import instance
    from .read.problem import read_problem
    from .theorem import Theorem

    problem = read_problem(file)
    if problem.p is None:
        raise InputError(f"{file}: it has no [distribution] or [counts]; add one")
    setting = choose_setting(problem, **flags)
    try:
        theorem = instance.prove(setting, problem.p, Theorem)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    except Undecided as error:
        if as_json:
            unknown = dict.fromkeys(("predicted", "regret"))
            bayes = instance.bayes_if_known(setting, problem.p)
            print_json({"verdict": "undecided", "reason": str(error), "bayes": bayes, **unknown})
        else:
            click.echo(visible(f"undecided: {error}"))
        return UNDECIDED
    if out:
        files = {"cert.json": theorem._render("json"), "tex": theorem._render("latex")}
        save(out, {f"{file.stem}.{ending}": data for ending, data in files.items()}, [file])
    if as_json:
        print_json(answer(theorem))
    else:
        from .render import text

        text.show(text.explain(theorem))
    return 0


@cli.command()
@click.argument("certificates", nargs=-1, required=True, type=PATH)
@json_option
def verify(certificates: tuple[Path, ...], as_json: bool) -> int:
    """Re-check CERTIFICATES with the kernel alone."""
    from . import theorem as theorems
    from .render import words

    results = []
    status = 0
    for path in certificates:
        result: fields.Json = {"file": str(path)}
        try:
            theorem = theorems.verify(path)
        except InputError as error:
            rejected = isinstance(error, Rejected)
            status = max(status, FALSE if rejected else BAD_INPUT)
            result |= {"ok": False, "reason": str(error)}
            note(f"{path}: rejected: {error}" if rejected else f"error: {error}")
        else:
            result |= {"ok": True, "claim": theorem.certificate["claim"], **answer(theorem)}
            if not as_json:
                lines = [f"{path}: accepted", *(f"  {line}" for line in words.proved(theorem))]
                click.echo("\n".join(map(visible, lines)))
        results.append(result)
    if as_json:
        print_json({"results": results})
    return status


@cli.command()
@click.argument("certificate", type=PATH)
@click.option("--to", required=True, type=click.Choice(["latex", "pdf"], case_sensitive=False))
@click.option("--out", required=True, type=PATH, metavar="FILE", help="The file to write.")
@json_option
def export(certificate: Path, to: str, out: Path, as_json: bool) -> int:
    """Verify CERTIFICATE, then render it."""
    from . import theorem as theorems

    require(out.name, "--out must name a file")
    try:
        theorem = theorems.verify(certificate)
    except Rejected as error:
        raise Rejected(f"{certificate}: rejected: {error}") from None
    save(out.parent, {out.name: theorem._render(to)}, [certificate])
    if as_json:
        print_json({"file": str(out), **answer(theorem)})
    return 0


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
    gc.set_threshold(200_000)  # imports and enumerations make many objects, and little garbage
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    sys.exit(run())

"""`verify` and `export`."""

import re
import sys
from pathlib import Path

import click

from exactsp.cli.common import (
    BAD_INPUT,
    FALSE,
    PATH,
    answer,
    json_option,
    note,
    print_json,
    save,
    working,
)
from exactsp.kernel.base import InputError, Rejected, fields, require
from exactsp.render.plain import spell_signs, visible


@click.command()
@click.argument("certificates", nargs=-1, required=True, type=PATH)
@click.option("--full", is_flag=True, help="Print all of the claim and its proof, however long.")
@json_option
def verify(certificates: tuple[Path, ...], full: bool, as_json: bool) -> int:
    """Re-check CERTIFICATES with the kernel alone."""
    from exactsp.api import theorem as theorems
    from exactsp.render import verified

    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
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
                lines = [
                    f"{path}: accepted",
                    *(f"  {line}" for line in verified.lines(theorem.kernel, full)),
                ]
                click.echo(spell_signs("\n".join(map(visible, lines)), encoding))
        results.append(result)
    if as_json:
        print_json({"results": results})
    return status


@click.command()
@click.argument("certificate", type=PATH)
@click.option("--to", required=True, type=click.Choice(["latex", "pdf", "coq"], False))
@click.option("--out", required=True, type=PATH, metavar="FILE", help="The file to write.")
@click.option("--short", is_flag=True, help="In LaTeX or PDF, give only what decides the theorem.")
@json_option
def export(certificate: Path, to: str, out: Path, short: bool, as_json: bool) -> int:
    """Verify CERTIFICATE, then render it."""
    from exactsp.api import theorem as theorems
    from exactsp.api.export import export as render
    from exactsp.api.folder import Output
    from exactsp.api.output import refuse_targets, write_files

    require(out.name, "--out must name a file")
    refuse_targets([out], [certificate])
    output = None
    if out.is_file() or not out.exists():  # a pipe or a terminal has nothing to lose
        real = out.resolve() if out.is_symlink() else out
        output = Output(real.parent, "export", [real.name], clears=False, mark=real.name)
        output.check()
    try:
        with working("checking the certificate"):
            theorem = theorems.verify(certificate)
    except Rejected as error:
        raise Rejected(f"{certificate}: rejected: {error}") from None
    with working(f"writing {out.name}"):
        rendered = render(theorem.kernel, to, short=short)
    if output:
        save(output, {real.name: rendered})
    else:
        write_files({out: rendered})
    if to == "coq" and not re.fullmatch(r"[^\W\d][\w']*\.v", out.name):
        note(f"note: coqc takes only names such as theorem_2.v, so rename {out.name} first")
    if as_json:
        print_json({"file": str(out), **answer(theorem)})
    return 0

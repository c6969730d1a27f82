"""`paper` and `list`."""

import re
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING

import click

from exactsp.cli.common import json_option, out_option, print_json, save, working

if TYPE_CHECKING:
    from exactsp.api.folder import Output


def _output(out: Path, beyond: bool) -> "Output":
    """A run without --all leaves the other results alone."""
    from exactsp.api.folder import Output
    from exactsp.api.paper import proofs
    from exactsp.api.script import stated

    folders = ["paper", "beyond", "published"] if beyond else ["paper"]
    claims = "|".join(stated(test).name for folder in folders for test in proofs(folder))
    # A claim's theorems are numbered if it has several, which only its proof will show.
    named = rf"({claims})(-\d+)?\.(cert\.json|tex|toml)|({claims.replace('-', '_')})(_\d+)?\.v"
    names = [name for name in glob("*", root_dir=out) if re.fullmatch(named, name)]
    output = Output(out, "paper", ["paper.tex", *sorted(names)], clears=False)
    output.check()
    return output


@click.command()
@click.option("--all", "beyond", is_flag=True, help="Also the results beyond the paper.")
@click.option("--coq", is_flag=True, help="Have Coq check the theorems that it covers, too.")
@out_option
@json_option
def paper(beyond: bool, coq: bool, out: Path | None, as_json: bool) -> int:
    """Check every claim of Corro (2023)."""
    from exactsp.api import paper as scripts
    from exactsp.api.script import status

    if coq:
        from exactsp.render.coqc import require_coqc

        require_coqc()
    output = _output(out, beyond) if out else None
    results = []
    with working("checking the claims") as show:
        for result in scripts.results(beyond):
            results.append(result)
            show(f"checking the claims: {len(results)} done")
        if coq:
            show("running coqc")
            scripts.run_coq(results, show)
        show("writing the certificates")
        files = scripts.files(results) if out else {}
    if output:
        save(output, files)
    if as_json:
        claims = [
            {"name": r.name, "kind": r.kind, "holds": not r.failure, "checked_by": r.checked_by}
            | {"statement": r.remark}
            | ({"reason": str(r.failure)} if r.failure else {})
            for r in results
        ]
        print_json({"claims": claims})
    else:
        from exactsp.render import proofs, terminal

        terminal.show(proofs.paper(results))
    return status(results)


@click.command("list")
@json_option
def list_names(as_json: bool) -> int:
    """Show the spaces, losses, targets and decoders."""
    from exactsp.render import catalogue, terminal, text

    if as_json:
        print_json(catalogue.as_json())
    else:
        terminal.show(text.names())
    return 0

"""`paper`."""

import re
from glob import glob
from pathlib import Path

from exactsp.cli.common import print_json, save, working
from exactsp.coq.compiler import require_coqc
from exactsp.scripts import paper
from exactsp.scripts.script import stated, status
from exactsp.write.folder import Output


def _output(out: Path, beyond: bool) -> Output:
    """A run without --all leaves the other results alone."""
    folders = ["paper", "beyond", "published"] if beyond else ["paper"]
    claims = "|".join(stated(test).name for folder in folders for test in paper.proofs(folder))
    # A claim's theorems are numbered if it has several, which only its proof will show.
    named = rf"({claims})(-\d+)?\.(cert\.json|tex|toml)|({claims.replace('-', '_')})(_\d+)?\.v"
    names = [name for name in glob("*", root_dir=out) if re.fullmatch(named, name)]
    output = Output(out, "paper", ["paper.tex", *sorted(names)], clears=False)
    output.check()
    return output


def run(beyond: bool, coq: bool, out: Path | None, as_json: bool) -> int:
    if coq:
        require_coqc()
    output = _output(out, beyond) if out else None
    results = []
    with working("checking the claims") as show:
        for result in paper.results(beyond):
            results.append(result)
            show(f"checking the claims: {len(results)} done")
        if coq:
            show("running coqc")
            paper.run_coq(results, show)
        show("writing the certificates")
        files = paper.files(results) if out else {}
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
        from exactsp.render import console
        from exactsp.render.formats import terminal

        terminal.show(console.paper(results))
    return status(results)

"""`export`."""

import re
from pathlib import Path

from exactsp.api.export import export
from exactsp.api.theorem import verify
from exactsp.cli.common import answer, note, print_json, save, working
from exactsp.kernel.base import Rejected, require
from exactsp.write.files import refuse_targets, write_files
from exactsp.write.folder import Output


def run(certificate: Path, to: str, out: Path, short: bool, as_json: bool) -> None:
    require(out.name, "--out must name a file")
    refuse_targets([out], [certificate])
    output = None
    if out.is_file() or not out.exists():  # a pipe or a terminal has nothing to lose
        real = out.resolve() if out.is_symlink() else out
        output = Output(real.parent, "export", [real.name], clears=False, mark=real.name)
        output.check()
    try:
        with working("checking the certificate"):
            theorem = verify(certificate)
    except Rejected as error:
        raise Rejected(f"{certificate}: rejected: {error}") from None
    with working(f"writing {out.name}"):
        rendered = export(theorem.kernel, to, short=short)
    if output:
        save(output, {real.name: rendered})
    else:
        write_files({out: rendered})
    if to == "coq" and not re.fullmatch(r"[^\W\d][\w']*\.v", out.name):
        note(f"note: coqc takes only names such as theorem_2.v, so rename {out.name} first")
    if as_json:
        print_json({"file": str(out), **answer(theorem)})

"""`export`."""

import re
from collections.abc import Sequence
from pathlib import Path

from exactsp.api.theorem import read_certificate
from exactsp.cli.common import answer, note, print_json, save, working
from exactsp.kernel.base import Rejected, quote, require
from exactsp.render.page import Citation
from exactsp.write.export import Style, export
from exactsp.write.files import refuse_targets, write_files
from exactsp.write.folder import Output


def _pairs(flag: str, given: Sequence[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in given:
        key, _, value = text.partition("=")
        require(key and value.strip(), f"{flag} takes KEY=VALUE, and not {quote(text)}")
        require(key not in pairs, f"{flag} gives {quote(key)} twice")
        pairs[key] = value
    return pairs


def run(
    certificate: Path,
    to: str,
    out: Path,
    short: bool,
    name: Sequence[str],
    symbol: Sequence[str],
    as_json: bool,
) -> None:
    style = Style(short, _pairs("--name", name), _pairs("--symbol", symbol))
    require(out.name, "--out must name a file")
    refuse_targets([out], [certificate])
    output = None
    if out.is_file() or not out.exists():  # a pipe or a terminal has nothing to lose
        real = out.resolve() if out.is_symlink() else out
        output = Output(real.parent, "export", [real.name], clears=False, mark=real.name)
        output.check()
    try:
        with working("checking the certificate"):
            theorem, content = read_certificate(certificate)
    except Rejected as error:
        raise Rejected(f"{certificate}: rejected: {error}") from None
    with working(f"writing {out.name}"):
        citation = Citation(certificate.name.removesuffix(".gz"), content)  # it is unpacked
        rendered = export(theorem.kernel, to, style=style, citation=citation)
    if output:
        save(output, {real.name: rendered})
    else:
        write_files({out: rendered})
    if to == "coq" and not re.fullmatch(r"[^\W\d][\w']*\.v", out.name):
        note(f"note: coqc takes only names such as theorem_2.v, so rename {out.name} first")
    if as_json:
        print_json({"file": str(out), **answer(theorem)})

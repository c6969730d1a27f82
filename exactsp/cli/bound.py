"""`bound`."""

from pathlib import Path
from typing import Any

from exactsp.api import bound
from exactsp.api.decide import Decision, counts_of
from exactsp.api.theorem import Theorem
from exactsp.cli.common import UNDECIDED, answer, bound_keys, note, print_json, save, working
from exactsp.cli.every import Invocation, search_keys, theorem_endings
from exactsp.kernel.base import Json
from exactsp.prove import Undecided
from exactsp.render import page
from exactsp.render.formats.latex import Setter
from exactsp.write.folder import Output
from exactsp.write.latex import picture

# They keep these files apart from those of `decide`.
ENDINGS = ["-bound.cert.json", "-bound.tex", "-calibration.tex", *theorem_endings("-no-bound")]


def _files(asked: Invocation, output: Output, theorem: Theorem) -> dict[str, bytes]:
    claim = theorem.kernel.claim
    if not claim.bound:
        return asked.files(output, "-no-bound", theorem)
    files = asked.files(output, "-bound", theorem)
    drawn = picture(claim.setting, claim.bound)
    if isinstance(drawn, str):
        note(f"note: the calibration function is not drawn: {drawn}")
    else:
        files["-calibration.tex"] = page.document([Setter().passages([drawn])]).encode()
    return files


def run(out: Path | None, as_json: bool, **flags: Any) -> int:
    asked = Invocation("bound", flags)
    output = out and asked.reserve(out, ENDINGS)
    theorem = None
    try:
        theorem = asked.ask(bound.answer, "bounding")
    except Undecided as error:
        keys: Json = {"verdict": "undecided", "reason": str(error)}
        keys |= dict.fromkeys(("constant", "power", "sharp"))
    else:
        keys = answer(theorem) | bound_keys(theorem)
        if not theorem.constant:
            keys["counts"] = counts_of(theorem)
        if isinstance(theorem, Decision):
            keys |= search_keys(theorem.search)
        if output:
            with working("writing the certificate and the picture"):
                files = _files(asked, output, theorem)
            save(output, files)
    if as_json:
        print_json(keys)
    else:
        from exactsp.render import console
        from exactsp.render.formats import terminal

        terminal.show(console.bound(theorem.kernel if theorem else None, keys))
    return 0 if theorem else UNDECIDED

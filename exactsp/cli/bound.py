"""`bound`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from exactsp.api import bound
from exactsp.api.decide import Decision, counts_of
from exactsp.api.theorem import Theorem
from exactsp.cli.common import (
    UNDECIDED,
    answer,
    bound_keys,
    note,
    print_json,
    save,
    show_reading,
    stated_keys,
    working,
)
from exactsp.cli.every import Invocation, case_keys, search_keys, theorem_endings
from exactsp.kernel.base import Json, quote, require
from exactsp.kernel.claim import Bound
from exactsp.prove import Undecided
from exactsp.render import page
from exactsp.render.formats.latex import Setter
from exactsp.render.names import visible
from exactsp.write.folder import Output
from exactsp.write.latex import picture

# They keep these files apart from those of `decide`.
ENDINGS = ["-bound.cert.json", "-bound.tex", "-calibration.tex", *theorem_endings("-no-bound")]
STATED_ENDINGS = [*ENDINGS[:3], *theorem_endings("-refuted")]


def _stated(text: str) -> Bound:
    constant, comma, power = text.rpartition(",")
    cure = "write the constant and the power, as in --at-least 1/2,2"
    require(comma and "," not in constant, f"--at-least is {quote(text)}; {cure}")
    stated = bound.stated_bound((constant, power))
    return Bound(stated.value(), stated.power, sharp=False)


def _files(asked: Invocation, output: Output, theorem: Theorem) -> dict[str, bytes]:
    claim = theorem.kernel.claim
    if theorem.holds is None:
        return asked.files(output, "-no-bound", theorem)
    if theorem.verdict == "refuted":
        return asked.files(output, "-refuted", theorem)
    files = asked.files(output, "-bound", theorem)
    if not claim.bound:  # a formula has no one picture
        return files
    drawn = picture(claim.setting, claim.bound)
    if isinstance(drawn, str):
        note(f"note: the calibration function is not drawn: {drawn}")
    else:
        files["-calibration.tex"] = page.document([Setter().passages([drawn])]).encode()
    return files


def run(out: Path | None, as_json: bool, at_least: str | None, **flags: Any) -> int:
    stated = None if at_least is None else _stated(at_least)
    asked = Invocation("bound", flags)
    output = out and asked.reserve(out, STATED_ENDINGS if stated else ENDINGS, stated)
    theorem = None
    try:
        theorem = asked.ask(partial(bound.answer, at_least=stated and stated[:2]), "bounding")
    except Undecided as error:
        keys: Json = {"verdict": "undecided", "reason": str(error)}
        keys |= dict.fromkeys(("constant", "power", "sharp"))
    else:
        keys = answer(theorem) | bound_keys(theorem) | case_keys(theorem)
        if theorem.verdict != "consistent" and not theorem.constant:
            keys["counts"] = counts_of(theorem)
        if isinstance(theorem, Decision):
            keys |= search_keys(theorem.search)
        if output:
            with working("writing the certificate and the picture"):
                files = _files(asked, output, theorem)
            save(output, files)
    if stated:
        keys |= stated_keys(stated, theorem.holds if theorem else None)
    if as_json:
        print_json(keys)
    else:
        from exactsp.render import console
        from exactsp.render.formats import terminal

        terminal.show(console.bound(theorem.kernel if theorem else None, keys))
        show_reading(theorem)
        if theorem and theorem.case and "search" not in keys:
            click.echo(visible(theorem.case))
    return 0 if theorem else UNDECIDED

"""`verify`."""

import sys
from pathlib import Path

import click

from exactsp.api.theorem import verify
from exactsp.cli.common import BAD_INPUT, FALSE, answer, note, print_json
from exactsp.kernel.base import InputError, Rejected, fields
from exactsp.migrate.opening import as_given
from exactsp.render.names import spell_signs, visible
from exactsp.render.views import verified


def run(certificates: tuple[Path, ...], full: bool, as_json: bool) -> int:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    results: list[fields.Json] = []
    status = 0
    for path in certificates:
        try:
            theorem = verify(path)
        except InputError as error:
            rejected = isinstance(error, Rejected)
            status = max(status, FALSE if rejected else BAD_INPUT)
            results.append({"file": str(path), "ok": False, "reason": str(error)})
            note(f"{path}: rejected: {error}" if rejected else f"error: {error}")
            continue
        claim = as_given(theorem.kernel)["claim"]
        results.append({"file": str(path), "ok": True, "claim": claim, **answer(theorem)})
        if not as_json:
            lines = [f"{path}: accepted", *verified(theorem.kernel, full)]
            click.echo(spell_signs("\n  ".join(map(visible, lines)), encoding))
    if as_json:
        print_json({"results": results})
    return status

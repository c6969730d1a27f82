"""`bound`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from exactsp.cli.common import (
    UNDECIDED,
    answer,
    bound_keys,
    choose,
    note,
    print_json,
    read_given,
    save,
    working,
)
from exactsp.cli.every import (
    question_options,
    read_question,
    reserve,
    theorem_endings,
    theorem_files,
)
from exactsp.kernel.base import Json
from exactsp.prove import Undecided

if TYPE_CHECKING:
    from exactsp.api.theorem import Theorem
    from exactsp.kernel.spaces import Space

# They keep these files apart from those of `decide`.
ENDINGS = ["-bound.cert.json", "-bound.tex", "-calibration.tex", *theorem_endings("-no-bound")]


def _keys(theorem: "Theorem") -> Json:
    from dataclasses import asdict

    from exactsp.api.decide import Decision, counts_of

    keys = answer(theorem) | bound_keys(theorem)
    if not theorem.constant:
        keys["counts"] = counts_of(theorem)
    if isinstance(theorem, Decision) and theorem.search:
        keys |= {"minimal": theorem.search.minimal, "search": asdict(theorem.search)}
    return keys


def _files(space: "Space", theorem: "Theorem") -> dict[str, bytes]:
    from exactsp.api.calibration import picture
    from exactsp.render import latex

    if not theorem.constant:
        return theorem_files(space, {"-no-bound": theorem})
    files = theorem_files(space, {"-bound": theorem})
    drawn = picture(theorem.kernel)
    if drawn.obstacle:
        note(f"note: the calibration function is not drawn: {drawn.obstacle}")
    else:
        files["-calibration.tex"] = latex.document([drawn.body]).encode()
    return files


def _show(theorem: "Theorem | None", keys: Json, as_json: bool) -> None:
    if as_json:
        print_json(keys)
        return
    from exactsp.render import bound as text
    from exactsp.render import terminal

    terminal.show(text.answer(theorem.kernel if theorem else None, keys))


@click.command()
@question_options
def bound(
    file: Path | None,
    given: str | None,
    smallest: bool,
    unique_mode: bool,
    budget: int | None,
    out: Path | None,
    as_json: bool,
    **flags: str | None,
) -> int:
    """Prove that a small excess risk means a small regret.

    The bound is: excess risk >= constant * regret^power, on every distribution. If the loss is
    not consistent, the constant is 0, and the answer is an example.
    """
    from exactsp.api import bound as bounding

    problem = read_question(file, flags)
    chosen = choose(problem, **flags)
    condition = read_given(given)
    output = out and reserve(out, ENDINGS, file, problem.space, chosen, given, condition)
    try:
        with working("bounding") as show:
            theorem = bounding.answer(
                problem.space,
                *chosen,
                smallest,
                unique_mode,
                budget,
                lambda what, candidates: show(f"{what}: {candidates:,} candidates tried"),
                condition,
            )
    except Undecided as error:
        unknown = dict.fromkeys(("constant", "power", "sharp"))
        _show(None, {"verdict": "undecided", "reason": str(error), **unknown}, as_json)
        return UNDECIDED
    if output:
        with working("writing the certificate and the picture"):
            files = _files(problem.space, theorem)
        save(output, files)
    _show(theorem, _keys(theorem), as_json)
    return 0

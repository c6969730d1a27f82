"""`decide`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from exactsp.cli.common import (
    UNDECIDED,
    answer,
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

if TYPE_CHECKING:
    from exactsp.api.theorem import Theorem
    from exactsp.kernel.claim import Setting

ENDINGS = [*theorem_endings("", "-tie"), "-1.toml", "-2.toml", "-simplex.tex"]


def _simplex(setting: "Setting") -> dict[str, bytes]:
    """The picture, if there are just three structures."""
    from exactsp.api.decide import simplex
    from exactsp.families import larger_than
    from exactsp.kernel.losses.loss import AnyMarginal
    from exactsp.render import latex

    three = larger_than(setting.space, 2) and not larger_than(setting.space, 3)
    if not three or isinstance(setting.loss, AnyMarginal):
        return {}
    return {"-simplex.tex": latex.simplex(setting, *simplex(setting)).encode()}


@click.command()
@question_options
def decide(
    file: Path | None,
    given: str | None,
    smallest: bool,
    unique_mode: bool,
    budget: int | None,
    out: Path | None,
    as_json: bool,
    **flags: str | None,
) -> int:
    """Prove a loss consistent on every distribution, or find a counterexample.

    With --loss any-marginal, find twins: two distributions that no loss of the form
    Omega(w) - <w, y> can both get right.
    """
    from dataclasses import asdict

    from exactsp.api import decide as decision

    problem = read_question(file, flags)
    chosen = choose(problem, **flags)
    condition = read_given(given)
    output = out and reserve(out, ENDINGS, file, problem.space, chosen, given, condition)
    theorem = None
    try:
        with working("deciding") as show:
            theorem = decision.answer(
                problem.space,
                *chosen,
                smallest,
                unique_mode,
                budget,
                lambda what, candidates: show(f"{what}: {candidates:,} candidates tried"),
                condition,
            )
        search, example, setting = theorem.search, theorem.example, theorem.kernel.claim.setting
        keys = answer(theorem)
    except decision.Inconclusive as error:
        search, example, setting = error.search, error.example, error.kernel
        keys = {"verdict": "undecided", "reason": str(error)}
    theorems: dict[str, Theorem] = {"": theorem} if theorem else {}
    if example:
        keys["counts"] = decision.counts_of(example)
        if example is not theorem:
            theorems["-tie"] = example
    if theorem and theorem.twins:
        keys["twins"] = theorem.twins
    elif "marginal" in str(chosen[0]).lower() and isinstance(chosen[0], str):
        note("note: this space has no twins, and one loss of that form is consistent on it: nll")
    if search:
        keys |= {"minimal": search.minimal, "search": asdict(search)}
    if output:
        interrupted = bool(search and search.interrupted)
        with working("writing the certificates"):
            files = theorem_files(problem.space, theorems)
            if not interrupted:
                files |= _simplex(setting)
        # A run that gave up must not remove the proof of one that did not.
        save(output, files, partial=interrupted or not theorem)
    if as_json:
        print_json(keys)
    else:
        from exactsp.render import terminal, text

        terminal.show(text.decision([x.kernel for x in theorems.values()], keys))
    return 0 if theorem else UNDECIDED

"""`decide`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from exactsp.cli.common import (
    PATH,
    UNDECIDED,
    answer,
    choose,
    given_in_file_names,
    given_option,
    json_option,
    note,
    out_option,
    print_json,
    read_given,
    save,
    setting_options,
    working,
)
from exactsp.kernel.base import InputError, require

if TYPE_CHECKING:
    from exactsp.api.theorem import Theorem
    from exactsp.kernel.claim import Setting
    from exactsp.kernel.spaces import Space
    from exactsp.read.problem import Problem


def _problem(file: Path | None, **keys: str | None) -> "Problem":
    from exactsp.read.problem import Problem, read_problem
    from exactsp.read.structures import make_space

    given = {key: value for key, value in keys.items() if value is not None}
    if file is None:
        require("space" in given, "name a space with --space and --size, or give --problem FILE")
        space = make_space(keys["space"], keys["size"], keys["labels"])
        return Problem(space, None, "separable", "zero-one", "map", None)
    problem = read_problem(file, given)
    if problem.p is not None:
        note(f"note: the distribution in {file} is unused; decide answers for every distribution")
    return problem


def _files(
    space: "Space",
    setting: "Setting",
    theorems: "Mapping[str, Theorem]",
    given: str | None,
    draw: bool,
) -> dict[str, bytes]:
    from exactsp.api.decide import simplex
    from exactsp.api.export import export
    from exactsp.families import larger_than
    from exactsp.kernel.losses import CarriedLoss
    from exactsp.kernel.losses.loss import AnyMarginal
    from exactsp.render import files, latex

    loss = "own-loss" if isinstance(setting.loss, CarriedLoss) else setting.loss.name
    extras = [
        x for x in (setting.target.name, setting.decoder.name) if x not in ("zero-one", "map")
    ]
    extras += given_in_file_names(given)
    name = "-".join([setting.space.name, str(setting.space.size), loss, *extras])
    written = {}
    for suffix, theorem in theorems.items():
        written[f"{name}{suffix}.cert.json"] = export(theorem.kernel, "json")
        written[f"{name}{suffix}.tex"] = export(theorem.kernel, "latex")
        claim = theorem.kernel.claim
        for i in range(len(claim.distributions)):
            twin = f"-{i + 1}" if claim.kind == "twins" else ""
            try:
                problem = files.problem_text(claim, which=i, space=space)
            except InputError as error:
                note(f"note: no .toml is written: {error}")
            else:
                written[f"{name}{suffix}{twin}.toml"] = problem.encode()
    three = larger_than(setting.space, 2) and not larger_than(setting.space, 3)
    if draw and three and not isinstance(setting.loss, AnyMarginal):
        written[f"{name}-simplex.tex"] = latex.simplex(setting, *simplex(setting)).encode()
    return written


@click.command()
@click.option("--space", metavar="NAME", help="A name from `exactsp list`.")
@click.option("--size", metavar="N", help="Words, positions or classes.")
@click.option("--labels", metavar="A,B", help="Entity types, arc labels or classes.")
@click.option(
    "--problem", "file", type=PATH, metavar="FILE", help="Take these from a problem file."
)
@setting_options
@given_option
@click.option("--smallest", is_flag=True, help="Find the failing corpus of least total count.")
@click.option("--unique-mode", is_flag=True, help="Try only corpora with a single mode.")
@click.option("--budget", type=click.IntRange(1), metavar="N", help="Try at most N candidates.")
@out_option
@json_option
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

    problem = _problem(file, **{key: flags.pop(key) for key in ("space", "size", "labels")})
    chosen = choose(problem, **flags)
    condition = read_given(given)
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
    if out:
        with working("writing the certificates"):
            files = _files(
                problem.space, setting, theorems, given, draw=not (search and search.interrupted)
            )
        save(out, files, [file] if file else [])
    if as_json:
        print_json(keys)
    else:
        from exactsp.render import terminal, text

        terminal.show(text.decision([x.kernel for x in theorems.values()], keys))
    return 0 if theorem else UNDECIDED

"""The options and files that `decide` and `bound` share: both ask about every distribution."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from exactsp.cli.common import (
    PATH,
    F,
    given_in_file_names,
    given_option,
    json_option,
    note,
    out_option,
    setting_options,
)
from exactsp.kernel.base import InputError, require

if TYPE_CHECKING:
    from exactsp.api.theorem import Theorem
    from exactsp.kernel.claim import Setting
    from exactsp.kernel.spaces import Space
    from exactsp.read.problem import Problem

_OPTIONS = (
    click.option("--space", metavar="NAME", help="A name from `exactsp list`."),
    click.option("--size", metavar="N", help="Words, positions or classes."),
    click.option("--labels", metavar="A,B", help="Entity types, arc labels or classes."),
    click.option(
        "--problem", "file", type=PATH, metavar="FILE", help="Take these from a problem file."
    ),
    setting_options,
    given_option,
    click.option("--smallest", is_flag=True, help="Find the failing corpus of least total count."),
    click.option("--unique-mode", is_flag=True, help="Try only corpora with a single mode."),
    click.option("--budget", type=click.IntRange(1), metavar="N", help="Try at most N candidates."),
    out_option,
    json_option,
)


def question_options(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def read_question(file: Path | None, flags: dict[str, str | None]) -> "Problem":
    """The problem that a file and the flags pose. It takes the space's flags out of `flags`."""
    from exactsp.read.problem import Problem, read_problem
    from exactsp.read.structures import make_space

    keys = {key: flags.pop(key) for key in ("space", "size", "labels")}
    given = {key: value for key, value in keys.items() if value is not None}
    if file is None:
        require("space" in given, "name a space with --space and --size, or give --problem FILE")
        space = make_space(keys["space"], keys["size"], keys["labels"])
        return Problem(space, None, "separable", "zero-one", "map", None)
    problem = read_problem(file, given)
    if problem.p is not None:
        command = click.get_current_context().info_name
        note(
            f"note: the distribution in {file} is unused; {command} answers for every distribution"
        )
    return problem


def file_stem(setting: "Setting", given: str | None) -> str:
    from exactsp.kernel.losses import CarriedLoss

    loss = "own-loss" if isinstance(setting.loss, CarriedLoss) else setting.loss.name
    extras = [
        x for x in (setting.target.name, setting.decoder.name) if x not in ("zero-one", "map")
    ]
    extras += given_in_file_names(given)
    return "-".join([setting.space.name, str(setting.space.size), loss, *extras])


def theorem_files(space: "Space", name: str, theorems: "Mapping[str, Theorem]") -> dict[str, bytes]:
    """For each theorem, under its suffix: the certificate, its LaTeX, and its problems."""
    from exactsp.api.export import export
    from exactsp.render import files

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
    return written

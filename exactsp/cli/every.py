"""The options and files that `decide` and `bound` share: both ask about every distribution."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from exactsp.cli.common import (
    PATH,
    F,
    given_option,
    json_option,
    note,
    out_option,
    setting_options,
)
from exactsp.kernel.base import InputError, require

if TYPE_CHECKING:
    from exactsp.api.folder import Output
    from exactsp.api.setting import AnyGiven
    from exactsp.api.theorem import Theorem
    from exactsp.cli.common import Chosen
    from exactsp.kernel.spaces import Space
    from exactsp.read.problem import Problem

NAME_LENGTH = 30  # of a function, in the name of a file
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


def reserve(
    out: Path,
    endings: Sequence[str],
    file: Path | None,
    space: "Space",
    chosen: "Chosen",
    given: str | None,
    condition: "AnyGiven | None",
) -> "Output":
    """The place of the answer, checked before the work starts. It is named after the question."""
    from exactsp.api.folder import Output
    from exactsp.api.setting import make_setting
    from exactsp.kernel.losses import LOSSES
    from exactsp.kernel.losses.loss import AnyMarginal
    from exactsp.model.names import name_of
    from exactsp.model.rounding import as_written
    from exactsp.notation import write_setting

    loss, target, decoder, costs = chosen
    name = None if callable(loss) else name_of(loss, "loss", (*LOSSES, AnyMarginal.name))
    one = "nll" if name == AnyMarginal.name else loss
    with as_written():
        setting = make_setting(space, one, target, decoder, costs, condition)
    words = [space.name, str(space.size), name or _own(setting.loss.name)]
    words += [
        x for x in (setting.target.name, setting.decoder.name) if x not in ("zero-one", "map")
    ]
    if given:
        own = callable(condition)
        words += ["given", _own(given.rpartition(":")[2]) if own else str(setting.given.source)]
    question = [click.get_current_context().info_name, write_setting(setting)]
    output = Output(out, question, endings, stem="-".join(words), inputs=[file] if file else [])
    output.check()
    return output


def _own(name: str) -> str:
    """A user's name, as a part of a file's."""
    return "-".join(["own", *re.findall(r"\w+", name[:NAME_LENGTH])])


def theorem_endings(*suffixes: str) -> list[str]:
    return [suffix + ending for suffix in suffixes for ending in (".cert.json", ".tex", ".toml")]


def theorem_files(space: "Space", theorems: "Mapping[str, Theorem]") -> dict[str, bytes]:
    """For each theorem, under its suffix: the certificate, its LaTeX, and its problems."""
    from exactsp.api.export import export, problem

    written = {}
    for suffix, theorem in theorems.items():
        written[f"{suffix}.cert.json"] = export(theorem.kernel, "json")
        written[f"{suffix}.tex"] = export(theorem.kernel, "latex")
        claim = theorem.kernel.claim
        for i in range(len(claim.distributions)):
            twin = f"-{i + 1}" if claim.kind == "twins" else ""
            try:
                written[f"{suffix}{twin}.toml"] = problem(claim, which=i, space=space)
            except InputError as error:
                note(f"note: no .toml is written: {error}")
    return written

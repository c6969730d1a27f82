"""`check`."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from exactsp.cli.common import (
    PATH,
    UNDECIDED,
    answer,
    choose,
    json_option,
    out_option,
    print_json,
    save,
    setting_options,
    working,
)
from exactsp.kernel.base import InputError, require
from exactsp.prove import Undecided
from exactsp.render.words import visible

if TYPE_CHECKING:
    from exactsp.api.folder import Output
    from exactsp.kernel.claim import Setting
    from exactsp.read.problem import Problem

FORMATS = {".cert.json": "json", ".tex": "latex"}


def _poser(problem: "Problem", flags: dict[str, str | None]) -> Callable[[], "Setting"]:
    from exactsp.api.setting import make_setting, resolve_target
    from exactsp.kernel.claim import Setting
    from exactsp.kernel.decoders import DECODERS
    from exactsp.kernel.losses.loss import AnyMarginal
    from exactsp.model.names import name_of
    from exactsp.read.problem import carried_loss

    if flags["loss"] or not problem.own_loss:
        require(
            flags["loss"] or problem.loss != AnyMarginal.name,
            f"{AnyMarginal.name} stands for many losses, and check needs one; "
            "pass --loss separable, --loss nll or another",
        )
        return partial(make_setting, problem.space, *choose(problem, **flags))
    _, target, decoder, costs = choose(problem._replace(own_loss=None), **flags)
    source, chosen = problem.own_loss, DECODERS[name_of(decoder, "decoder", DECODERS)]

    def pose() -> Setting:
        goal = resolve_target(problem.space, target, costs).target
        return Setting(problem.space, carried_loss(source, goal), goal, chosen)

    return pose


def _reserve(out: Path, file: Path, setting: "Setting") -> "Output":
    """The files follow an edit of the distribution, but not a change of the setting or the file."""
    from exactsp.api.folder import Output
    from exactsp.notation import write_setting

    same_drive = file.absolute().drive == out.absolute().drive
    source = os.path.relpath(file, out) if same_drive else os.path.abspath(file)
    question = ["check", source, write_setting(setting)]
    output = Output(out, question, FORMATS, stem=file.stem, inputs=[file])
    output.check()
    return output


@contextmanager
def _naming(file: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


@click.command()
@click.argument("file", type=PATH)
@setting_options
@out_option
@json_option
def check(file: Path, out: Path | None, as_json: bool, **flags: str | None) -> int:
    """Prove whether a loss is consistent on the distribution in FILE."""
    from exactsp.api.steady import steady
    from exactsp.api.theorem import Theorem
    from exactsp.model.rounding import as_written
    from exactsp.prove import instance
    from exactsp.read.problem import read_problem

    problem = read_problem(file)
    if (p := problem.p) is None:
        raise InputError(f"{file}: it has no [distribution] or [counts]; add one")
    with _naming(file), working("reading the question"):
        pose = _poser(problem, flags)
        written = as_written()(pose)
        setting = written() if out else None
    output = _reserve(out, file, setting) if out and setting else None
    try:
        with _naming(file), working("proving"):
            theorem = steady(lambda: Theorem(instance.prove(pose(), p())))
    except Undecided as error:
        if as_json:
            unknown = dict.fromkeys(("predicted", "regret"))
            bayes = instance.bayes_if_known(setting or written(), p())
            print_json({"verdict": "undecided", "reason": str(error), "bayes": bayes, **unknown})
        else:
            click.echo(visible(f"undecided: {error}"))
        return UNDECIDED
    if output:
        from exactsp.api.export import export

        with working("writing the certificate"):
            files = {ending: export(theorem.kernel, to) for ending, to in FORMATS.items()}
        save(output, files)
    if as_json:
        print_json(answer(theorem))
    else:
        from exactsp.render import terminal, text

        terminal.show(text.explain(theorem.kernel))
    return 0

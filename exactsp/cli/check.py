"""`check`."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from exactsp.api.setting import fixed_setting, resolve_target
from exactsp.api.steady import steady
from exactsp.api.theorem import Theorem
from exactsp.cli.common import UNDECIDED, answer, print_json, save, show_reading, working
from exactsp.cli.problems import choose
from exactsp.kernel.base import InputError, require
from exactsp.kernel.claim import Setting
from exactsp.kernel.decoders import DECODERS
from exactsp.kernel.losses.loss import AnyMarginal
from exactsp.model.names import name_of
from exactsp.model.rounding import as_written
from exactsp.notation import write_setting
from exactsp.prove import Undecided, instance
from exactsp.read.problem import ProblemFile, carried_loss, read_problem
from exactsp.read.text import naming
from exactsp.render.names import visible
from exactsp.write.folder import Output

ENDINGS = [".cert.json", ".tex"]


def _poser(problem: ProblemFile, flags: dict[str, str | None]) -> Callable[[], Setting]:
    if flags["loss"] or not problem.own_loss:
        require(
            flags["loss"] or problem.loss != AnyMarginal.name,
            f"{AnyMarginal.name} stands for many losses, and check needs one; "
            "pass --loss separable, --loss nll or another",
        )
        return partial(fixed_setting, problem.space, *choose(problem, **flags))
    _, target, decoder, costs = choose(problem._replace(own_loss=None), **flags)
    source, chosen = problem.own_loss, DECODERS[name_of(decoder, "decoder", DECODERS)]

    def pose() -> Setting:
        goal = resolve_target(problem.space, target, costs).target
        return Setting(problem.space, carried_loss(source, goal, chosen), goal, chosen)

    return pose


def _reserve(out: Path, file: Path, setting: Setting) -> Output:
    """The files follow an edit of the distribution, but not a change of the setting or the file."""
    same_drive = file.absolute().drive == out.absolute().drive
    source = os.path.relpath(file, out) if same_drive else os.path.abspath(file)
    question = ["check", source, write_setting(setting)]
    output = Output(out, question, ENDINGS, stem=file.stem, inputs=[file])
    output.check()
    return output


def run(file: Path, out: Path | None, as_json: bool, **flags: str | None) -> int:
    problem = read_problem(file)
    if (p := problem.p) is None:
        raise InputError(f"{file}: it has no [distribution] or [counts]; add one")
    with naming(file), working("reading the question"):
        pose = _poser(problem, flags)
        written = as_written()(pose)
        setting = written() if out else None
    output = _reserve(out, file, setting) if out and setting else None
    try:
        with naming(file), working("proving"):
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
        from exactsp.write.export import certified

        with working("writing the certificate"):
            files = certified(theorem.kernel, output.free_stem())
        save(output, files)
    if as_json:
        print_json(answer(theorem))
    else:
        from exactsp.render import console
        from exactsp.render.formats import terminal

        terminal.show(console.explain(theorem.kernel))
        show_reading(theorem)
    return 0

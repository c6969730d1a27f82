"""`check`."""

from pathlib import Path

import click

from ..kernel.errors import InputError
from ..prove import Undecided
from ..render.words import visible
from .common import (
    PATH,
    UNDECIDED,
    answer,
    choose,
    json_option,
    out_option,
    print_json,
    save,
    setting_options,
)


@click.command()
@click.argument("file", type=PATH)
@setting_options
@out_option
@json_option
def check(file: Path, out: Path | None, as_json: bool, **flags: str | None) -> int:
    """Prove whether a loss is consistent on the distribution in FILE."""
    from ..api import make_setting
    from ..prove import instance
    from ..read.problem import read_problem
    from ..theorem import Theorem

    problem = read_problem(file)
    if problem.p is None:
        raise InputError(f"{file}: it has no [distribution] or [counts]; add one")
    chosen = choose(problem, **flags)
    try:
        setting = make_setting(problem.space, *chosen)
        theorem = instance.prove(setting, problem.p, Theorem)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    except Undecided as error:
        if as_json:
            unknown = dict.fromkeys(("predicted", "regret"))
            bayes = instance.bayes_if_known(setting, problem.p)
            print_json({"verdict": "undecided", "reason": str(error), "bayes": bayes, **unknown})
        else:
            click.echo(visible(f"undecided: {error}"))
        return UNDECIDED
    if out:
        files = {"cert.json": theorem._render("json"), "tex": theorem._render("latex")}
        save(out, {f"{file.stem}.{ending}": data for ending, data in files.items()}, [file])
    if as_json:
        print_json(answer(theorem))
    else:
        from ..render import text

        text.show(text.explain(theorem))
    return 0

"""`check`."""

from pathlib import Path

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
from exactsp.kernel.base import InputError
from exactsp.prove import Undecided
from exactsp.render.words import visible


@click.command()
@click.argument("file", type=PATH)
@setting_options
@out_option
@json_option
def check(file: Path, out: Path | None, as_json: bool, **flags: str | None) -> int:
    """Prove whether a loss is consistent on the distribution in FILE."""
    from exactsp.api.setting import make_setting
    from exactsp.api.theorem import Theorem
    from exactsp.prove import instance
    from exactsp.read.problem import read_problem

    problem = read_problem(file)
    if problem.p is None:
        raise InputError(f"{file}: it has no [distribution] or [counts]; add one")
    chosen = choose(problem, **flags)
    try:
        with working("proving"):
            setting = make_setting(problem.space, *chosen)
            theorem = Theorem(instance.prove(setting, problem.p))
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
        from exactsp.api.export import export

        with working("writing the certificate"):
            endings = {"cert.json": "json", "tex": "latex"}
            files = {ending: export(theorem.kernel, to) for ending, to in endings.items()}
        save(out, {f"{file.stem}.{ending}": data for ending, data in files.items()}, [file])
    if as_json:
        print_json(answer(theorem))
    else:
        from exactsp.render import terminal, text

        terminal.show(text.explain(theorem.kernel))
    return 0

"""The commands and their flags. Each one's work is in a module that loads only when it runs."""

from importlib import import_module
from pathlib import Path
from typing import Any

import click
from click import Argument, Option

from exactsp.render.streams import exit_on_failed_write

PATH = click.Path(path_type=Path)


class _Commands(click.Group):
    """Meets a closed pipe before click does, which would exit with 1, our status for "false"."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with exit_on_failed_write():  # --help and --version print here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with exit_on_failed_write():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="exactsp")
def cli() -> None:
    """Exact proofs about the consistency of structured-prediction losses.

    Exit status: 0 an answer was proved, 1 a certificate or claim is false, 2 bad input or
    a failed write, 3 undecided.
    """


def _command(name: str, text: str, *parameters: click.Parameter) -> None:
    """`run`, in the module of that name, gets the flags and returns the exit status."""

    def run(**flags: Any) -> Any:
        return import_module(f"exactsp.cli.{name}").run(**flags)

    as_json = Option(["--json", "as_json"], is_flag=True, help="Print one JSON object.")
    cli.add_command(click.Command(name, callback=run, params=[*parameters, as_json], help=text))


def _flag(name: str, text: str) -> Option:
    return Option([name], is_flag=True, help=text)


def _option(name: str, value: str, text: str, **keys: Any) -> Option:
    return Option([name], metavar=value, help=text, **keys)


LOSS = _option(
    "--loss", "NAME", "A name from `exactsp list` (default: separable), or FILE.py:NAME."
)
TARGET = _option("--target", "NAME", "zero-one (default), hamming, f1, cost, any, or FILE.py:NAME.")
DECODER = _option("--decoder", "NAME", "map (default), marginal, greedy or minimum-risk.")
OUT = _option("--out", "DIR", "Write the certificates here.", type=PATH)
EVERY_DISTRIBUTION = (
    _option("--space", "NAME", "A name from `exactsp list`."),
    _option("--size", "N", "Words, positions or classes; or any, or a range as in 2..1000."),
    _option("--labels", "A,B", "Entity types, arc labels or classes."),
    _option("--problem", "FILE", "Take these from a problem file.", type=PATH),
    LOSS,
    TARGET,
    DECODER,
    _option("--given", "NAME", "Only some distributions: majority, full-support, or FILE.py:NAME."),
    _flag("--smallest", "Find the failing corpus of least total count."),
    _flag("--unique-mode", "Try only corpora with a single mode."),
    _option("--budget", "N", "Try at most N candidates.", type=click.IntRange(1)),
    OUT,
)

_command(
    "paper",
    "Check every claim of Corro (2023).",
    Option(["--all", "beyond"], is_flag=True, help="Also the results beyond the paper."),
    _flag("--coq", "Have Coq check the theorems that it covers, too."),
    OUT,
)
_command("list", "Show the spaces, losses, targets and decoders.")
_command(
    "check",
    "Prove whether a loss is consistent on the distribution in FILE.",
    Argument(["file"], type=PATH),
    LOSS,
    TARGET,
    DECODER,
    OUT,
)
_command(
    "decide",
    """Prove a loss consistent on every distribution, or find a counterexample.

    With --loss any-marginal, find twins: two distributions that no loss of the form
    Omega(w) - <w, y> can both get right.
    """,
    *EVERY_DISTRIBUTION,
)
_command(
    "bound",
    """Prove that a small excess risk means a small regret.

    The bound is: excess risk >= constant * regret^power, on every distribution. If the loss is
    not consistent, the constant is 0, and the answer is an example.
    """,
    *EVERY_DISTRIBUTION,
    _option("--at-least", "C,P", "Prove or refute one bound: its constant and power, as in 1/2,2."),
)
_command(
    "audit",
    "Prove, for each sentence in FILES, whether a loss would learn its best annotation.",
    Argument(["files"], nargs=-1, required=True, type=PATH),
    _option("--space", "NAME", "bio, bioes or a space of trees.", required=True),
    LOSS,
    _option("--target", "NAME", "zero-one (default), hamming, or for tags f1."),
    DECODER,
    _flag("--compare", "Add a table of losses, decoders and metrics."),
    Option(["--labelled", "--labeled"], is_flag=True, help="Keep the labels of arcs."),
    _option("--scheme", "NAME", "iob2, bioes, bmes or bilou (detected), or iob1."),
    _option("--column", "N", "The annotation's column, by name or from 1; several as 2,3."),
    _flag("--annotators", "Each column of tags or heads is an annotator's."),
    _option("--token-column", "N", "The column of the words, from 1."),
    _option(
        "--align",
        "BY",
        "Match sentences by their words (default), position or id.",
        default="words",
    ),
    _option("--sentence-column", "N", "The column that tells sentences apart."),
    _option("--weights", "KEY", "The column, key or comment of the weights."),
    _option("--ignore", "KEY", "Columns, keys or comments not to read.", multiple=True),
    _option("--labels", "O,B-X,...", "All the labels; the ids 0, 1, ... stand for them."),
    _flag("--repair", "Turn a stray I into B, and count the changes."),
    _option("--jobs", "N", "Processes; one a core.", type=click.IntRange(1, 256)),
    _option("--out", "DIR", "Write the report and certificates here.", type=PATH),
)
_command(
    "verify",
    "Re-check CERTIFICATES with the kernel alone.",
    Argument(["certificates"], nargs=-1, required=True, type=PATH),
    _flag("--full", "Print all of the claim and its proof, however long."),
)
_command(
    "export",
    "Verify CERTIFICATE, then render it.",
    Argument(["certificate"], type=PATH),
    Option(["--to"], required=True, type=click.Choice(["latex", "pdf", "coq"], False)),
    _option("--out", "FILE", "The file to write.", required=True, type=PATH),
    _flag("--short", "In LaTeX or PDF, give only what decides the theorem."),
    _option("--name", "WHAT=TEXT", "Your words for the loss, problem or target.", multiple=True),
    _option("--symbol", "OURS=LATEX", "Your symbol for a letter or a name.", multiple=True),
)

"""The flags that say how `audit` reads its files."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

_FLAGS = (
    click.option("--labelled", "--labeled", is_flag=True, help="Keep the labels of arcs."),
    click.option(
        "--scheme", metavar="NAME", help="iob2, bioes, bmes or bilou (detected), or iob1."
    ),
    click.option(
        "--column", metavar="N", help="The annotation's column, by name or from 1; several as 2,3."
    ),
    click.option(
        "--annotators", is_flag=True, help="Each column of tags or heads is an annotator's."
    ),
    click.option("--token-column", metavar="N", help="The column of the words, from 1."),
    click.option(
        "--align",
        default="words",
        metavar="BY",
        help="Match sentences by their words (default), position or id.",
    ),
    click.option("--sentence-column", metavar="N", help="The column that tells sentences apart."),
    click.option("--weights", metavar="KEY", help="The column, key or comment of the weights."),
    click.option(
        "--ignore", metavar="KEY", multiple=True, help="Columns, keys or comments not to read."
    ),
    click.option(
        "--labels", metavar="O,B-X,...", help="All the labels; the ids 0, 1, ... stand for them."
    ),
    click.option("--repair", is_flag=True, help="Turn a stray I into B, and count the changes."),
)


def reading_options(command: Callable[..., int]) -> Callable[..., int]:
    """Add the flags. The command gets them as the keywords of `audit_files`."""

    @wraps(command)
    def with_keywords(annotators: bool, column: str | None, **others: Any) -> int:
        return command(column=column or ("2-" if annotators else None), **others)

    flagged: Callable[..., int] = with_keywords
    for flag in reversed(_FLAGS):
        flagged = flag(flagged)
    return flagged

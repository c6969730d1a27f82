"""`audit`."""

from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from exactsp.cli.audit_input import reading_options
from exactsp.cli.common import (
    PATH,
    UNDECIDED,
    json_option,
    note,
    print_json,
    progress_line,
    save,
    setting_options,
)
from exactsp.kernel.base import fields
from exactsp.notation import write

if TYPE_CHECKING:
    from exactsp.api.setting import AnyLoss
    from exactsp.corpus.audit import Audit

LISTED = 10  # ill-formed annotations on the terminal


def _read_loss(name: str) -> "AnyLoss":
    if ".py" not in name.lower():
        return name
    from exactsp.corpus import file_loss

    return file_loss.load(name)


def _json(found: "Audit") -> fields.Json:
    from exactsp.corpus import wording

    keys: fields.Json = {
        **found.totals,
        "regret": write(found.regret),
        "strict_regret": write(found.strict_regret),
        "tie_regret": write(found.tie_regret),
        "single_annotation": found.single_annotation,
        "without_regret": found.without_regret,
    }
    if comparison := found.comparison:
        cells = [cell for row in comparison.rows for cell in row]
        keys["comparison"] = [_record(cell) for cell in cells]
        keys["compared"] = {
            "sentences": comparison.sentences,
            "words": comparison.words,
            "left_out": comparison.left_out,
            "single_annotation": comparison.single_annotation,
            "nll": wording.about_nll(found.space),
        }
        keys["statistics"] = {
            "note": wording.INTERVALS,
            "differences": [
                {
                    "cell": cells.index(x.cell),
                    "least": cells.index(x.least),
                    "differing": x.differing,
                    "total": _record(x.total),
                    "strict": _record(x.strict),
                }
                for differences in comparison.differences.values()
                for x in differences
            ],
            "winners": {x: [*map(cells.index, comparison.winners(x))] for x in comparison.metrics},
        }
    left_out = [entry._asdict() for entry in found.ill_formed]
    return keys | {"read_as": found.read_as, "left_out": left_out, "warnings": found.warnings}


def _record(record: NamedTuple) -> fields.Json:
    return {key: write(x) if isinstance(x, Fraction) else x for key, x in record._asdict().items()}


@click.command()
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option("--space", required=True, metavar="NAME", help="bio, bioes or a space of trees.")
@partial(setting_options, targets="zero-one (default), hamming, or for tags f1.")
@click.option("--compare", is_flag=True, help="Add a table of losses, decoders and metrics.")
@reading_options
@click.option("--jobs", type=click.IntRange(1, 256), metavar="N", help="Processes; one a core.")
@click.option("--out", type=PATH, metavar="DIR", help="Write the report and certificates here.")
@json_option
def audit(
    files: tuple[Path, ...],
    space: str,
    loss: str | None,
    target: str | None,
    decoder: str | None,
    jobs: int | None,
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> int:
    """Prove, for each sentence in FILES, whether a loss would learn its best annotation."""
    from exactsp.cli.workers import workers
    from exactsp.corpus import folder
    from exactsp.corpus.question import ask, enumerates
    from exactsp.corpus.running import audit_files
    from exactsp.read.corpus.files import files_in

    question = ask(space, _read_loss(loss or "separable"), target or "zero-one", decoder or "map")
    output = folder.output(out, files_in(files)) if out else None
    if output:
        output.check()
    if enumerates(question):
        note("note: this loss lists every structure; long sentences will be slow or undecided")
    with workers(jobs) as pool, progress_line() as show:
        found = audit_files(
            files,
            space,
            question.loss,
            target=question.target,
            decoder=question.decoder,
            executor=pool,
            progress=lambda stage, done, total: show(f"{stage}: {done:,} of {total:,}"),
            **options,
        )
    for warning in found.warnings:
        note(f"warning: {warning}")
    for file, line, reason in found.ill_formed[:LISTED]:
        note(f"{file}: line {line}: ill formed, left out: {reason}")
    if len(found.ill_formed) > LISTED:
        note(f"and {len(found.ill_formed) - LISTED:,} more; --out and --json list them all")
    if output:
        from exactsp.corpus import report

        save(output, report.files(found))
    if as_json:
        print_json(_json(found))
    else:
        from exactsp.corpus.terminal import summary
        from exactsp.render import terminal

        terminal.show(summary(found))
    return UNDECIDED if found.totals["undecided"] else 0

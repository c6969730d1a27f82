"""`audit`."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

from exactsp.cli.common import UNDECIDED, note, print_json, progress_line, save
from exactsp.cli.workers import workers
from exactsp.corpus import file_loss, report, running, wording
from exactsp.corpus.question import ask, enumerates
from exactsp.corpus.results import Results
from exactsp.kernel.base import Json
from exactsp.notation import write
from exactsp.read.corpus.files import files_in

LISTED = 10  # ill-formed annotations on the terminal
SUMS = ("regret", "strict_regret", "tie_regret", "single_annotation", "without_regret")
SIZES = ("sentences", "words", "left_out", "single_annotation")


def _keys(record: Any, names: Iterable[str] = ()) -> Json:
    """Some attributes, or all the fields of a named tuple."""
    values = {name: getattr(record, name) for name in names or record._fields}
    return {key: write(x) if isinstance(x, Fraction) else x for key, x in values.items()}


def _json(found: Results) -> Json:
    keys = found.totals | _keys(found, SUMS)
    if comparison := found.comparison:
        cells = [cell for row in comparison.rows for cell in row]
        keys["comparison"] = [_keys(cell) for cell in cells]
        keys["compared"] = _keys(comparison, SIZES) | {"nll": wording.about_nll(found.space)}
        keys["statistics"] = {
            "note": wording.INTERVALS,
            "differences": [
                {
                    "cell": cells.index(x.cell),
                    "least": cells.index(x.least),
                    "differing": x.differing,
                    "total": _keys(x.total),
                    "strict": _keys(x.strict),
                }
                for differences in comparison.differences.values()
                for x in differences
            ],
            "winners": {x: [*map(cells.index, comparison.winners(x))] for x in comparison.metrics},
        }
    left_out = [_keys(entry) for entry in found.ill_formed]
    return keys | {"read_as": found.read_as, "left_out": left_out, "warnings": found.warnings}


def run(
    files: tuple[Path, ...],
    loss: str | None,
    annotators: bool,
    jobs: int | None,
    out: Path | None,
    as_json: bool,
    **flags: Any,
) -> int:
    """The other `flags` are keywords of `audit_files`."""
    chosen = file_loss.load(loss or "separable")
    question = ask(flags["space"], chosen, flags["target"] or "zero-one", flags["decoder"] or "map")
    flags |= {"loss": chosen, "target": question.target, "decoder": question.decoder}
    flags["column"] = flags["column"] or ("2-" if annotators else None)
    output = report.output(out, files_in(files)) if out else None
    if output:
        output.check()
    if enumerates(question):
        note("note: this loss lists every structure; long sentences will be slow or undecided")
    with workers(jobs) as pool, progress_line() as show:
        found = running.audit_files(
            files,
            executor=pool,
            progress=lambda stage, done, total: show(f"{stage}: {done:,} of {total:,}"),
            **flags,
        )
    for warning in found.warnings:
        note(f"warning: {warning}")
    for file, line, reason in found.ill_formed[:LISTED]:
        note(f"{file}: line {line}: ill formed, left out: {reason}")
    if len(found.ill_formed) > LISTED:
        note(f"and {len(found.ill_formed) - LISTED:,} more; --out and --json list them all")
    if output:
        save(output, report.files(found))
    if as_json:
        print_json(_json(found))
    else:
        from exactsp.corpus.terminal import summary
        from exactsp.render.formats import terminal

        terminal.show(summary(found))
    return UNDECIDED if found.totals["undecided"] else 0

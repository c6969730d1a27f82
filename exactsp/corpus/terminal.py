"""An audit, as the terminal shows it."""

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from exactsp.corpus import contrast, tallies, wording
from exactsp.corpus.results import VERDICTS, Results, Standings
from exactsp.render.document import Code, Paragraph, plural
from exactsp.render.formats.terminal import literal, renderable, table


def summary(found: Results) -> RenderableType:
    read = plural(found.annotations, "annotation")
    repaired = f", {plural(found.repaired, 'tag')} repaired" if found.repaired else ""
    rows = [(name, *map("{:,}".format, own)) for name, own in tallies.by_dispute(found).items()]
    grid = table(("", "sentences", *VERDICTS), rows)
    for column in grid.columns[1:]:
        column.justify = "right"
    parts: list[RenderableType] = [
        literal(f"{found.loss} on {found.space} ({found.target}, {found.decoder})", "bold"),
        Text(f"{read}, {len(found.ill_formed):,} ill formed{repaired}"),
        *map(literal, found.read_as),
        "",
        grid,
        "",
        *map(literal, wording.total_regret(found)),
    ]
    shortest = sorted(found.failures, key=lambda s: (not s.single_mode, len(s.words)))[:3]
    if shortest:
        parts += ["", Text("The shortest failures, those with a single mode first:", "bold")]
    for sentence in shortest:
        pair = contrast.closest(sentence)
        lines = {"sentence": " ".join(sentence.words)}
        for key, values in (("should predict", pair.bayes), ("predicts", pair.predicted)):
            if values:
                lines[key] = f"{' '.join(values)}  ({wording.support(sentence, values)})"
            else:
                lines[key] = "something else; the evidence does not fix what"
        parts += ["", renderable(Paragraph(Code(text), key) for key, text in lines.items())]
    if reason := next((s.reason for s in found.sentences if s.reason), None):
        parts += ["", literal(f"The first undecided sentence: {reason}")]
    if found.comparison:  # last, where the eye rests
        parts += ["", _compared(found.comparison, found.space)]
    return Group(*parts)


def _compared(comparison: Standings, space: str) -> RenderableType:
    parts: list[RenderableType] = []
    for i, (title, headings, lines) in enumerate(wording.tables(comparison)):
        rows = [[literal(entry, "bold" if wins else "") for entry, wins in line] for line in lines]
        grid = table(headings, rows)
        for column in grid.columns[2:]:
            column.justify = "right"
        parts += [Text(f"{title}:", "bold"), "", grid, ""]
        if i == 0:
            parts += [*map(literal, wording.scope(comparison, space)), ""]
    parts += [Text(f"{wording.INTERVALS}:", "bold"), ""]
    for conclusion, differences in wording.conclusions(comparison).items():
        parts += [literal(conclusion), *(Padding.indent(literal(x), 2) for x in differences)]
    return Group(*parts, "", *map(literal, wording.notes(comparison)))

"""What the terminal and the report both say about regret."""

from collections.abc import Sequence
from fractions import Fraction

from exactsp.corpus.results import Cell, Comparison, Findings, Sentence
from exactsp.kernel.targets import F1, Hamming
from exactsp.notation import decimal
from exactsp.render.words import plural

HEADING = "Points lost against the best possible prediction, under the worst tie-break"
OWN_F1 = "Span F1 is each sentence's F1, averaged, and not the corpus's."
SHORT = 10**4  # a fraction with a larger denominator is shown rounded


def number(x: Fraction) -> str:
    """Exactly if that is short, and otherwise rounded."""
    return str(x) if x.denominator < SHORT else f"about {_rounded(x)}"


def _rounded(x: Fraction) -> str:
    return f"{round(x):,}" if x >= 1000 else decimal(x, 4)


def points(x: Fraction | None) -> str:
    """To three places; only an exact zero is shown as 0."""
    if not x:
        return "-" if x is None else "0"
    if x < Fraction(1, 1000):
        return "<0.001"
    whole, places = divmod(round(1000 * x), 1000)
    return f"{whole}.{places:03}"


def support(sentence: Sentence, structure: Sequence[str]) -> str:
    """How much of the sentence's distribution a structure has."""
    spelled = " ".join(structure)
    if sentence.weights:
        return f"probability {number(sentence.probabilities.get(spelled, Fraction(0)))}"
    total = sum(sentence.counts.values())
    return f"{sentence.counts.get(spelled, 0)} of {plural(total, 'annotation')}"


def total_regret(found: Findings) -> str:
    known = [sentence for sentence in found.sentences if sentence.regret is not None]
    if not known:
        return "No regret is proved."
    if found.target == Hamming.name:
        size, unit = sum(len(sentence.words) for sentence in known), "word"
    else:
        size, unit = len(known), "sentence"
    text = (
        f"Total regret {number(found.regret)} over {plural(size, unit)}: "
        f"{points(100 * found.regret / size)} points of {found.metric}."
    )
    if found.without_regret:
        text += f" That leaves out {plural(found.without_regret, 'sentence')} of unknown regret."
    return f"{text} {OWN_F1}" if found.target == F1.name else text


def _ranked(row: Sequence[Cell]) -> bool:
    """A row that skips its ill-formed outputs skips its hardest sentences."""
    return not any(cell.ill_formed_outputs for cell in row)


def least(comparison: Comparison, column: int) -> list[Cell]:
    """The cells of a column that lose least, among those that can be ranked."""
    cells = [row[column] for row in comparison.rows if _ranked(row) and comparison.sentences]
    best = min((cell.regret for cell in cells), default=None)
    return [cell for cell in cells if cell.regret == best]


def headings(comparison: Comparison) -> list[str]:
    return ["loss", "decoder", *comparison.metrics.values(), "ill-formed outputs"]


def lines(comparison: Comparison) -> list[list[tuple[str, bool]]]:
    """The table: each entry, and whether it is the least of its column."""
    winners = [least(comparison, column) for column in range(len(comparison.metrics))]
    table = []
    for row in comparison.rows:
        line = [(row[0].loss, False), (row[0].decoder, False)]
        for cell, best in zip(row, winners, strict=True):
            shown = points(comparison.points(cell))
            line.append((shown if _ranked(row) else f"({shown})", cell in best))
        table.append([*line, (f"{_ill_formed(row):,}", False)])
    return table


def _ill_formed(row: Sequence[Cell]) -> int:
    return max(cell.ill_formed_outputs for cell in row)


def _setting(cell: Cell) -> str:
    return f"{cell.loss} with {cell.decoder}"


def conclusions(comparison: Comparison) -> list[str]:
    """For each metric, which setting loses least."""
    if not comparison.sentences:
        return ["No sentence has a proved regret in every row, so there is nothing to compare."]
    said = []
    for column, metric in enumerate(comparison.metrics.values()):
        best = least(comparison, column)
        *others, last = map(_setting, best)
        if len(best) == len(comparison.rows):
            who = "every setting loses the same"
        elif others:
            who = f"{', '.join(others)} and {last} tie for the least loss"
        else:
            who = f"{last} loses least"
        lost = f"{points(comparison.points(best[0]))} points" if best[0].regret else "nothing"
        said.append(f"On {metric}, {who}: {lost}.")
    return said


def notes(comparison: Comparison) -> list[str]:
    """What the figures are divided by, and what they leave out."""
    sentences = plural(comparison.sentences, "sentence")
    said = [
        f"Points are out of 100: of {plural(comparison.words, 'word')} for "
        f"{comparison.metrics[Hamming.name]}, and otherwise of {sentences}."
    ]
    if F1.name in comparison.metrics:
        said.append(OWN_F1)
    if comparison.left_out:
        said.append(
            f"Every row leaves out {plural(comparison.left_out, 'sentence')} for which some row "
            "has no proved regret."
        )
    for row in comparison.rows:
        if not _ranked(row):
            said.append(
                f"Figures in brackets are not ranked: {_setting(row[0])} may give an ill-formed "
                f"output for {plural(_ill_formed(row), 'sentence')}, whose loss they leave out."
            )
    return said

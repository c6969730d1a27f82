"""What the terminal and the report both say about regret."""

from collections.abc import Sequence
from fractions import Fraction

from exactsp.corpus.results import Confidence, Difference, Performance, Results, Sentence, Standings
from exactsp.families import family
from exactsp.kernel.spaces import SPACES
from exactsp.kernel.spaces.chains import Bigrams
from exactsp.kernel.targets import F1, Hamming
from exactsp.notation import decimal
from exactsp.render.document import plural

HEADING = "Points lost against the best possible prediction, under the worst tie-break"
PARTS = "The same points, as strict failures + ties that a lucky tie-break would avoid"
INTERVALS = "Which loses least, by paired 95% intervals over sentences (a statistic, not a theorem)"
OWN_F1 = "Span F1 is each sentence's F1, averaged, and not the corpus's."
Figures = list[list[tuple[str, bool]]]  # each entry of a table, and whether it wins its column
SHORT = 10**4  # a fraction with a larger denominator is shown rounded


def number(x: Fraction) -> str:
    """Exactly if that is short, and otherwise rounded."""
    if x.denominator < SHORT:
        return str(x)
    return f"about {round(x):,}" if x >= 1000 else f"about {decimal(x, 4)}"


def points(x: Fraction | None) -> str:
    """To three places; only an exact zero is shown as 0."""
    if not x:
        return "-" if x is None else "0"
    if x < 0:
        return f"-{points(-x)}".replace("-<", ">-")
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


def single(count: int, sentences: int) -> str:
    """Such sentences thin an average, so this stands beside each."""
    verb = "have" if count > 1 else "has"
    how_many = f"{count:,}" if count else "None"
    return f"{how_many} of {plural(sentences, 'sentence')} {verb} a single annotation."


def total_regret(found: Results) -> list[str]:
    known = [sentence for sentence in found.sentences if sentence.regret is not None]
    if not known:
        return ["No regret is proved."]
    if found.target == Hamming.name:
        size, unit = sum(len(sentence.words) for sentence in known), "word"
    else:
        size, unit = len(known), "sentence"
    total, strict, ties = (
        points(100 * x / size) for x in (found.regret, found.strict_regret, found.tie_regret)
    )
    said = [
        f"Total regret {number(found.regret)} over {plural(size, unit)}: "
        f"{total} points of {found.metric}."
    ]
    if found.regret:
        said.append(f"Strict failures cost {strict}, and ties {ties} under the worst tie-break.")
    said.append(single(found.single_annotation, len(known)))
    if found.without_regret:
        left_out = plural(found.without_regret, "sentence")
        said.append(f"The total leaves out {left_out} of unknown regret.")
    return [*said, OWN_F1] if found.target == F1.name else said


def tables(comparison: Standings) -> list[tuple[str, list[str], Figures]]:
    """The points lost; and if any are, their two parts. Each has a title and headings."""
    totals, parts = [], []
    for row in comparison.rows:
        form = "{}" if comparison.ranks(row) else "({})"
        total = [(row[0].loss, False), (row[0].decoder, False)]
        part = total.copy()
        for cell in row:
            wins = cell in comparison.winners(cell.target)
            total.append((form.format(points(comparison.points(cell))), wins))
            part.append((form.format(_parts(comparison, cell)), False))
        totals.append([*total, (f"{_ill_formed(row):,}", False)])
        parts.append(part)
    headings = ["loss", "decoder", *comparison.metrics.values()]
    first = HEADING, [*headings, "ill-formed outputs"], totals
    lost = any(cell.regret for row in comparison.rows for cell in row)
    return [first, (PARTS, headings, parts)] if lost else [first]


def _parts(comparison: Standings, cell: Performance) -> str:
    if not cell.regret:
        return "0"
    size = comparison.size(cell)
    return " + ".join(points(100 * x / size) for x in (cell.strict_regret, cell.tie_regret))


def _ill_formed(row: Sequence[Performance]) -> int:
    return max(cell.ill_formed_outputs for cell in row)


def _setting(cell: Performance) -> str:
    return f"{cell.loss} with {cell.decoder}"


def conclusions(comparison: Standings) -> dict[str, list[str]]:
    """For each metric, whether a setting wins; and the differences on which that rests."""
    if not comparison.sentences:
        return {"No sentence has a proved regret in every row, so there is nothing to compare.": []}
    said = {}
    for target, metric in comparison.metrics.items():
        differences = comparison.differences[target]
        least = differences[0].least
        lost = f"{points(comparison.points(least))} points" if least.regret else "nothing"
        if winners := comparison.winners(target):
            verb = "lose" if winners[1:] else "loses"
            verdict = f"{' and '.join(map(_setting, winners))} {verb} least: {lost}."
            shown = [x for x in differences if x.differing]
        elif any(x.differing for x in differences):
            verdict = f"the data show no winner. Against {_setting(least)}, which loses {lost}:"
            shown = differences
        else:
            ranked = "" if all(map(comparison.ranks, comparison.rows)) else "ranked "
            verdict, shown = f"every {ranked}setting loses the same: {lost}.", []
        said[f"On {metric}, {verdict}"] = [_difference(x) for x in shown]
    return said


def _difference(x: Difference) -> str:
    if not x.differing:
        return f"{_setting(x.cell)} loses the same on every sentence."
    where = f"they differ on {plural(x.differing, 'sentence')}"
    strict = "" if x.strict == x.total else f" In strict failures alone: {_interval(x.strict)}."
    return f"{_setting(x.cell)} loses {_interval(x.total)} more; {where}.{strict}"


def _interval(x: Confidence) -> str:
    return f"{points(x.points)} [{points(x.low)}, {points(x.high)}]"


def about_nll(space: str) -> str:
    """Which CRF the row `nll` is: not the one that a reader would train."""
    if family(space).annotates == "trees":
        return (
            "Here nll is a tree CRF over the same per-word scores of heads as separable. Like a "
            "CRF without transitions, it scores no pair of arcs, so this says nothing of "
            "higher-order parsers."
        )
    if SPACES[space] is Bigrams:
        return (
            "Here every loss scores pairs of adjacent tags, freely at each word. So nll is a CRF "
            "with transitions, but not with one shared matrix of them, and separable is no "
            "per-word softmax over tags."
        )
    return (
        "Here nll is a CRF without transitions: it has the same per-word scores as separable, "
        "normalised over the well-formed sequences. This says nothing of a CRF that learns "
        "transitions."
    )


def scope(comparison: Standings, space: str) -> list[str]:
    """What stands right beside the figures, lest they be misread."""
    counted = single(comparison.single_annotation, comparison.sentences)
    return [counted, about_nll(space)] if comparison.sentences else [about_nll(space)]


def notes(comparison: Standings) -> list[str]:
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
        if not comparison.ranks(row):
            said.append(
                f"Figures in brackets are not ranked: {_setting(row[0])} may give an ill-formed "
                f"output for {plural(_ill_formed(row), 'sentence')}, whose loss they leave out."
            )
    return said

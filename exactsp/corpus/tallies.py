"""An audit's verdicts, counted by kind of sentence."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from exactsp.corpus.results import VERDICTS, Findings, Sentence


def verdict_table(audit: Findings) -> list[tuple[str, list[int]]]:
    disputed = [sentence for sentence in audit.sentences if sentence.disputed]
    groups = {
        "all": audit.sentences,
        "disputed": disputed,
        "disputed, one mode": [sentence for sentence in disputed if sentence.single_mode],
        "disputed, several modes": [sentence for sentence in disputed if not sentence.single_mode],
    }
    return [(name, _tally(group)) for name, group in groups.items()]


def _tally(sentences: Sequence[Sentence]) -> list[int]:
    verdicts = [sentence.verdict for sentence in sentences]
    return [len(verdicts), *map(verdicts.count, VERDICTS)]


def _bands(
    audit: Findings, key: Callable[[Sentence], Fraction | int], bands: dict[str, Fraction | int]
) -> list[tuple[str, list[int]]]:
    """Disputed sentences, each in the first band whose upper end it does not exceed."""
    groups: dict[str, list[Sentence]] = {name: [] for name in bands}
    for sentence in audit.sentences:
        if sentence.disputed:
            groups[next(name for name, end in bands.items() if key(sentence) <= end)].append(
                sentence
            )
    return [(name, _tally(group)) for name, group in groups.items() if group]


def by_length(audit: Findings) -> list[tuple[str, list[int]]]:
    ends = {"1–5": 5, "6–10": 10, "11–20": 20, "21–30": 30, "31–50": 50, "over 50": 10**9}
    return _bands(audit, lambda sentence: len(sentence.words), dict(ends))


def by_mode(audit: Findings) -> list[tuple[str, list[int]]]:
    ends = {f"{10 * (k - 1)}–{10 * k}%": Fraction(k, 10) for k in range(1, 6)}
    return _bands(audit, lambda sentence: sentence.mode_probability, {**ends, "over 50%": 1})

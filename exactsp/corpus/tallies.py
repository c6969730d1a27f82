"""An audit's verdicts, counted by kind of sentence."""

from collections.abc import Callable
from itertools import groupby

from exactsp.corpus.results import Results, Sentence, verdict_counts
from exactsp.kernel.base import Rational

Tallies = dict[str, list[int]]  # for each kind: how many sentences, and how many of each verdict
LENGTHS = {"1–5": 5, "6–10": 10, "11–20": 20, "21–30": 30, "31–50": 50, "over 50": 10**9}
MODES = {"0–10%": 10, "10–20%": 20, "20–30%": 30, "30–40%": 40, "40–50%": 50, "over 50%": 100}


def _tallies(groups: dict[str, list[Sentence]]) -> Tallies:
    return {name: [len(own), *verdict_counts(own).values()] for name, own in groups.items()}


def by_dispute(audit: Results) -> Tallies:
    disputed = [sentence for sentence in audit.sentences if sentence.disputed]
    groups = {
        "all": audit.sentences,
        "disputed": disputed,
        "disputed, one mode": [sentence for sentence in disputed if sentence.single_mode],
        "disputed, several modes": [sentence for sentence in disputed if not sentence.single_mode],
    }
    return _tallies(groups)


def _bands(audit: Results, key: Callable[[Sentence], Rational], ends: dict[str, int]) -> Tallies:
    """Disputed sentences, each in the first band whose upper end it does not exceed."""
    disputed = sorted((sentence for sentence in audit.sentences if sentence.disputed), key=key)
    bands = groupby(disputed, lambda x: next(name for name in ends if key(x) <= ends[name]))
    return _tallies({name: list(own) for name, own in bands})


def by_length(audit: Results) -> Tallies:
    return _bands(audit, lambda sentence: len(sentence.words), LENGTHS)


def by_mode(audit: Results) -> Tallies:
    return _bands(audit, lambda sentence: 100 * sentence.mode_probability, MODES)

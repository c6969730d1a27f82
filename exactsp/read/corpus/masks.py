"""Corpora whose words are withheld. By their words, all sentences of one length would be one."""

import re

from exactsp.read.corpus.annotations import SEPARATOR, Source, at
from exactsp.read.corpus.roles import ALIGN

_NAME = "TOK|TOKEN|WORD|MASK|MASKED|REDACTED"
_MASK = re.compile(rf"_+|[\[<](?:{_NAME})[\]>]", re.IGNORECASE)
# A real sentence is sometimes a row of these, so they are masks only if most sentences are.
_LIKELY_MASK = re.compile(rf" ?|[-*#?.█]+|xx+|X+|\[\w+\]|<\w+>|{_NAME}|UNK")
LENGTHS = 3  # masked sentences of so many lengths are a masked part of a corpus
HARM = "all sentences of one length would be taken for one"


def _is_masked(words: list[str]) -> bool:
    """Punctuation is sometimes left as it is."""
    others = [word for word in words if not _MASK.fullmatch(word)]
    return 2 * len(others) < len(words) and not re.search(r"\w", "".join(others))


def check(source: Source, *, refuse: bool) -> None:
    masked, likely, repeated = [], [], []
    lengths = set()
    for annotation in source.annotations:
        first, _, rest = annotation.sentence.partition(SEPARATOR)
        if not (rest.startswith(first) or first[0] in "_[<"):
            continue  # a quick look rules out nearly all
        words = annotation.sentence.split(SEPARATOR)
        if _is_masked(words):
            masked.append(annotation.line)
            lengths.add(len(words))
        elif len(words) > 1 and len(set(words)) == 1:
            repeated.append(annotation.line)
            likely += [annotation.line] if _LIKELY_MASK.fullmatch(words[0]) else []
    half = len(source.annotations) / 2
    if len(lengths - {1}) >= LENGTHS or len(masked + likely) > half:
        if refuse:
            raise at(min(masked + likely), f"the words are masked, so {HARM}; {ALIGN}")
        source.warnings["masks"] = f"the words look masked, and if so, {HARM}"
    elif refuse:
        some_masked = len(set(masked)) > 1 and lengths != {1}
        if some_masked or (len(repeated) > half and len(set(repeated)) > 1):
            source.warnings["masks"] = f"some words look masked, and if so, {HARM}; {ALIGN}"

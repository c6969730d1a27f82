"""A failing sentence's two structures side by side."""

from typing import NamedTuple

from exactsp.corpus.results import Sentence


class Contrast(NamedTuple):
    """A value for each word. `predicted` is None if an enclosure does not fix it."""

    bayes: list[str]
    predicted: list[str] | None
    differs: list[bool]


def closest(sentence: Sentence) -> Contrast:
    """The closest pair, so that the differences shown are all needed."""
    bayes = [y.split(" ") for y in sentence.bayes or ()]
    pairs = [
        Contrast(y, z, [a != b for a, b in zip(y, z, strict=True)])
        for z in (z.split(" ") for z in sentence.predicted or ())
        for y in bayes
    ]
    alone = Contrast(bayes[0], None, [False] * len(bayes[0]))
    return min(pairs, key=lambda pair: sum(pair.differs), default=alone)


def attachments(sentence: Sentence, pair: Contrast) -> list[tuple[str, str, str]]:
    """Each word on which two trees differ, with its head in the one and in the other."""

    def word(position: int) -> str:
        return f"“{sentence.words[position - 1]}” ({position})" if position else "the root"

    def head(value: str) -> str:
        position, _, label = value.partition(":")
        return word(int(position)) + (f" as {label}" if label else "")

    values = enumerate(zip(pair.bayes, pair.predicted or pair.bayes, strict=True), 1)
    return [(word(i), head(good), head(bad)) for i, (good, bad) in values if good != bad]

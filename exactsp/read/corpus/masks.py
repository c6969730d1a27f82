"""Corpora whose words are withheld. By their words, all sentences of one length would be one."""

import re

from exactsp.read.corpus.annotations import SEPARATOR, Annotation, Source, at
from exactsp.read.corpus.roles import ALIGN

_MASK = re.compile(r"_+|\[\w+\]|<\w+>", re.IGNORECASE)
# Real sentences are sometimes a row of these, so they are masks only if most sentences are.
_MAYBE_MASK = re.compile(r" ?|[-*#?.█]+|x{2,}|X|(?i:x{2,}|mask(ed)?|tok(en)?|word|unk|redacted)")
LENGTHS = 3  # masked sentences of so many lengths are a masked part of the corpus


def _repeated(annotation: Annotation) -> str | None:
    """The word that the sentence consists of, if it has no other."""
    first, _, rest = annotation.sentence.partition(SEPARATOR)
    if rest and not rest.startswith(first):
        return None
    return first if set(annotation.sentence.split(SEPARATOR)) == {first} else None


def check(source: Source, *, refuse: bool) -> None:
    words = [(x, word) for x in source.annotations if (word := _repeated(x)) is not None]
    masked = [x for x, word in words if _MASK.fullmatch(word)]
    long = [x for x, _ in words if SEPARATOR in x.sentence]
    likely = masked + [x for x, word in words if _MAYBE_MASK.fullmatch(word)]
    lengths = {x.sentence.count(SEPARATOR) for x in masked} - {0}
    total = len(source.annotations)
    is_masked = len(lengths) >= LENGTHS or (2 * len(likely) > total and bool(masked or long))
    cause = "masked, so all sentences of one length would be taken for one"
    if is_masked and refuse:
        raise at(likely[0].line, f"the words are {cause}; {ALIGN}")
    some_masked = len({x.line for x in masked if SEPARATOR in x.sentence}) > 1
    if is_masked or some_masked or (2 * len(long) > total and len({x.line for x in long}) > 1):
        cure = ALIGN if refuse else "give each sentence words of its own"
        source.warnings["masks"] = f"some sentences repeat one word, as if {cause}; if so, {cure}"

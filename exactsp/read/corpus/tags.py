"""One tag as people spell it, and a sentence's tags as an annotation."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from exactsp.kernel.base import quote
from exactsp.read.corpus.annotations import SEPARATOR, Annotation

MISSING = "?"
NOT_GIVEN = {"", "-", MISSING, "NA", "N/A", "#N/A", "<NA>", "nan", "NaN", "None", "null"}
NO_HEAD = {"_", "-1", *NOT_GIVEN}
SKIPPED = "-100"  # PyTorch's index for a position that the loss ignores
_TYPE = r"[^\s,\ud800-\udfff]+(?: [^\s,\ud800-\udfff]+)*"
_PREFIX_FIRST = re.compile(rf"(?P<prefix>[BIESLUMbieslum])(?:[-_](?P<type>{_TYPE}))?")
_PREFIX_LAST = re.compile(r"(?P<type>\w[\w.-]*)[-_](?P<prefix>[BIESLUM])")
_SEVERAL = re.compile(r".[,;|#+/ ] ?(?:[BIESLUM]-.|O$)")
_SCORED = re.compile(r"[/:|] ?[0-9]*\.[0-9]+$")
_SPECIAL = re.compile(r"\[[A-Z]+\]|</?\w+>")  # [CLS], <pad>


@lru_cache(maxsize=4096)
def tag_of(text: str, ids: Sequence[str] | None = None) -> str | None:
    """The canonical spelling of a tag or of a tag's id; None if it is neither."""
    if text in NOT_GIVEN:
        return MISSING
    text = whole(text)
    if text in ("O", "o", SKIPPED):
        return text.upper()
    if ids and re.fullmatch("[0-9]{1,6}", text):
        return ids[int(text)] if int(text) < len(ids) else None
    match = _PREFIX_FIRST.fullmatch(text) or _PREFIX_LAST.fullmatch(text)
    if match is None or _SEVERAL.search(text) or _SCORED.search(text):
        return None
    prefix = match["prefix"].upper().replace("M", "I")  # BMES calls the inside the middle
    return f"{prefix}-{match['type'].replace(' ', '_')}" if match["type"] else prefix


def whole(text: str) -> str:
    """pandas writes the integers of a column with gaps as 3.0."""
    return text[:-2] if re.fullmatch(r"-?[0-9]+\.0", text) else text


def is_given(text: str, ids: Sequence[str] | None = None) -> bool:
    """Whether the text is a tag, and not the mark of a missing one."""
    return tag_of(text, ids) not in (None, MISSING)


def text_of(value: object) -> str:
    """A tag or a head, from JSON or Python, as a file would spell it."""
    text = unicodedata.normalize("NFC", str(value).strip())
    return MISSING if text in NOT_GIVEN else whole(text)


def why_not(text: str, ids: Sequence[str] | None) -> str:
    """Why `tag_of` does not take the text."""
    if whole(text).lstrip("-").isdecimal():
        cure = f"--labels names ids 0 to {len(ids) - 1}" if ids else "give --labels O,B-PER,I-PER"
        return f"the tag id {quote(text)} has no name; {cure}"
    cause = f"{quote(text)} is not a tag such as B-PER or O"
    if _SCORED.search(text):
        return f"{cause}, but a tag and a number; put a tab between them"
    if text.startswith(("[", "{")) or _SEVERAL.search(text) or re.match("[BIESLUM]-.*,", text):
        return f"{cause}, but a list; nested or multiple tags are not supported, so keep one"
    if re.fullmatch(r"\(.+[*)]|\*\)*", text):
        return f"{cause}; spans in brackets are not supported, so convert them to BIO"
    if text.startswith('"'):
        return f"{cause}; quoted cells are read only between tabs, or in a .csv file"
    if text == "_":
        return f"{cause}; write O for a word outside mentions, or ? for a missing tag"
    if re.fullmatch(r"[^\W\d][\w /-]+", text):
        return f"{cause}; a type without a prefix, as in the IO scheme, is not supported"
    return cause


def tagged(blank: Annotation, tags: Sequence[str]) -> list[Annotation]:
    """The sentence of `blank` with these tags, or nothing if the annotator passed it by."""
    if not set(tags) - {MISSING, SKIPPED}:
        return []
    if SKIPPED not in tags:
        return [blank._replace(structure=" ".join(tags))]
    pairs = list(zip(blank.sentence.split(SEPARATOR), tags, strict=True))
    sentence = SEPARATOR.join(word for word, tag in pairs if tag != SKIPPED)
    structure = " ".join(tag for tag in tags if tag != SKIPPED)
    # Skipped pieces of words still tell sentences apart: "Ada ##m" is not "Ada ##ir".
    pieces = [word for word, tag in pairs if tag != SKIPPED or not _SPECIAL.fullmatch(word)]
    whole = SEPARATOR.join(pieces)
    key = blank.key or (None if whole == sentence else f"{sentence}\n{whole}")
    return [blank._replace(sentence=sentence, structure=structure, key=key)]

"""What a file says of a whole sentence, in comments, keys or columns: its id, and its numbers."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache

from exactsp.kernel.base import InputError, quote, require
from exactsp.model.numbers import Bare, exact
from exactsp.read.corpus.annotations import Annotation, Options, at

ID_KEYS = ("sent_id", "sentence_id", "id")
BARE = "comment"  # the key of a comment that holds only numbers, as NCRF++ writes them
COMMENT = re.compile(r"# ?[\w. ]+ = ")  # a line that is surely no word and its tags
NUMBER = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+|/[0-9]+)?%?")
WEIGHT_KEY = re.compile(r"(?:.*\.)?(?:p|probs?|probability|probabilities|weights?|counts?)")
_NO_WEIGHT = re.compile(r"(?:.*[\W_])?(?:id|text)")
_PAIR = re.compile(r"([^=:]*)[=:](.*?)(?:[,;\s](?=[\w.]+ ?=)|$)")
# With no sign between key and value, as MultiCoNER writes its ids.
_SPACED = re.compile(r"(id|sent_id)\s+([^\s=:]+).*|([^\W\d]\w*) +(-?[0-9]*\.[0-9]\S*)")


def in_comments(comments: Iterable[str]) -> dict[str, str]:
    keys = {}
    for comment in comments:
        text = comment.lstrip("#").strip()
        if match := _SPACED.fullmatch(text):
            keys[(match[1] or match[3]).lower()] = match[2] or match[4]
        elif _PAIR.match(text):
            pairs = _PAIR.findall(text)[: 1 if text.lower().startswith("text") else None]
            keys |= {key.strip().lower(): value.strip(",; \t") for key, value in pairs}
        elif _numbers_in(text):
            keys[BARE] = text
    return keys


@lru_cache(maxsize=256)  # annotations side by side ask for the same list
def _numbers_in(text: str) -> tuple[str, ...]:
    items = tuple(text.split())
    return items if all(map(NUMBER.fullmatch, items)) else ()


def weight_of(value: object) -> Fraction:
    weight = exact(Bare(value) if isinstance(value, str) else value, "the weight", count=True)
    cure = "use 0 or more, and probabilities in place of their logarithms"
    require(weight >= 0, f"the weight {quote(str(value))} is negative; {cure}")
    return weight


def described(
    annotation: Annotation,
    keys: Mapping[str, str],
    position: int,
    options: Options,
    place: tuple[int, int] = (0, 1),
) -> Annotation:
    """With its key and its numbers. It has a `place` among so many annotations side by side."""
    if options.align == "position":
        annotation = annotation._replace(key=str(position))
    elif options.align == "id":
        ids = [keys[key] for key in ID_KEYS if keys.get(key)]
        if not ids:
            raise at(annotation.line, "the sentence has no sent_id or id; try --align position")
        annotation = annotation._replace(key=ids[0])
    numbers = {}
    for key, value in keys.items():
        listed = _numbers_in(value)
        if key != options.weights and (key in options.ignored or _NO_WEIGHT.fullmatch(key)):
            continue
        if key == BARE and len(listed) == 2 > place[1] and listed[0].isdecimal():
            listed = listed[1:]  # CRF++ writes the rank first
        if len(listed) == place[1]:
            numbers[key] = listed[place[0]]
        elif len(listed) > 1 and key == BARE and "." in value:
            cause = f"a comment has {len(listed)} numbers for {place[1]} annotations"
            raise at(annotation.line, f"{cause}; if they are no weights, give --ignore {BARE}")
        elif (
            len(listed) == 1 or key == options.weights or (WEIGHT_KEY.fullmatch(key) and not listed)
        ):
            numbers[key] = value
    if options.weights is None:
        return annotation._replace(numbers=numbers or None)
    return weighted(annotation._replace(numbers=numbers), options.weights)


def weighted(annotation: Annotation, key: str) -> Annotation:
    try:
        value = (annotation.numbers or {}).get(key)
        require(value, f"the sentence has no {quote(key)}; each needs one weight for all its words")
        return annotation._replace(weight=weight_of(value), numbers=None)
    except InputError as error:
        raise at(annotation.line, str(error)) from None

"""A sentence's id and weight, from its comments or its JSON keys."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction

from exactsp.kernel.base import InputError, quote, require
from exactsp.read.corpus.annotations import Annotation, Options, Source, at
from exactsp.read.numbers import exact

ID_KEYS = ("sent_id", "sentence_id", "id")
WEIGHT_KEYS = ("weight", "prob", "count")
_WEIGHT_COMMENT = re.compile(rf"# *({'|'.join(WEIGHT_KEYS)}) *[=:]", re.IGNORECASE)
COMMENT = re.compile(r"# ?[\w. ]+ = ")  # a line that is surely no word and its tags
_PAIR = re.compile(r"#+\s*([^=:]*)[=:](.*)")
_BARE_ID = re.compile(r"#+\s*(id|sent_id)\s+([^\s=:]+).*")  # as in MultiCoNER


def in_comments(comments: Iterable[str]) -> dict[str, str]:
    """The pairs `# key = value`."""
    matches = (_BARE_ID.fullmatch(comment) or _PAIR.fullmatch(comment) for comment in comments)
    return {match[1].strip().lower(): match[2].strip() for match in matches if match}


def weight_of(value: object) -> Fraction:
    weight = exact(value, "the weight", count=True)
    cure = "use 0 or more, and probabilities in place of their logarithms"
    require(weight >= 0, f"the weight {quote(str(value))} is negative; {cure}")
    return weight


def is_wanted(options: Options) -> bool:
    return options.align != "words" or options.weights is not None


def described(
    annotation: Annotation, keys: Mapping[str, object], position: int, options: Options
) -> Annotation:
    """The annotation with the key and the weight that the options ask for."""
    if options.align == "position":
        annotation = annotation._replace(key=str(position))
    elif options.align == "id":
        ids = [str(keys[key]) for key in ID_KEYS if keys.get(key) not in (None, "")]
        if not ids:
            raise at(annotation.line, "the sentence has no sent_id or id; try --align position")
        annotation = annotation._replace(key=ids[0])
    if options.weights is None:
        return annotation
    if options.weights.lower() not in keys:
        cause = f"the sentence has no {quote(options.weights)}; with --weights, each needs one"
        raise at(annotation.line, cause)
    try:
        return annotation._replace(weight=weight_of(keys[options.weights.lower()]))
    except InputError as error:
        raise at(annotation.line, str(error)) from None


def weight_comments(text: str) -> list[str]:
    match = _WEIGHT_COMMENT.search(text)
    return [match[1].lower()] if match else []


def warn_of_weights(source: Source, keys: Iterable[str], options: Options) -> None:
    for key in keys if options.weights is None else ():
        if key in WEIGHT_KEYS:
            unused = f"its {quote(key)} is not used, so each annotation counts once"
            source.warnings.setdefault("weights", f"{unused}; to use it, give --weights {key}")

"""JSON Lines with tokens and their tags, as Hugging Face datasets save them."""

import json
from decimal import Decimal
from typing import Any

from exactsp.kernel.base import quote
from exactsp.read.corpus import metadata
from exactsp.read.corpus.annotations import Annotation, Options, Source, at, sentence_of
from exactsp.read.corpus.tags import tag_of, tagged, text_of, why_not

WORD_KEYS = ("tokens", "words")
TAG_KEYS = ("ner_tags", "tags", "labels", "ner")


def read(text: str, options: Options, source: Source) -> None:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        source.sentences += 1
        keys = _record(line, number)
        tokens, given = _lists(keys, number)
        blank = Annotation(sentence_of(tokens), "", number)
        blank = metadata.described(blank, keys, source.sentences, options)
        source.annotations += tagged(blank, [_tag(value, options, number) for value in given])
        metadata.warn_of_weights(source, keys, options)


def _record(line: str, number: int) -> dict[str, Any]:
    try:
        record = json.loads(line, parse_float=Decimal)  # a weight keeps every digit
    except (ValueError, ArithmeticError, RecursionError) as error:
        record, cause = None, getattr(error, "msg", "too long or too deep")
    else:
        cause = "it is a single value"
    if isinstance(record, dict):
        return {key.lower(): value for key, value in record.items()}
    if line.lstrip().startswith("["):
        cause = "this is a JSON array, a layout that is not supported"
    cure = 'save it as JSON Lines, with "tokens" and "ner_tags" for each sentence'
    raise at(number, f"not one JSON object on one line: {cause}; {cure}")


def _lists(keys: dict[str, Any], number: int) -> tuple[list[str], list[object]]:
    words = [key for key in WORD_KEYS if isinstance(keys.get(key), list)]
    tags = [key for key in TAG_KEYS if isinstance(keys.get(key), list)]
    if not words or not tags:
        wanted = 'an object with the lists "tokens" and "ner_tags" (or "tags" or "labels")'
        cause = f"expected {wanted}, but its keys are {quote(', '.join(keys))}"
        if keys.keys() & {"spans", "entities", "ents"} or (tags and "text" in keys):
            cause += "; spans with offsets are not supported"
        raise at(number, cause)
    tokens, given = keys[words[0]], keys[tags[0]]
    if tags[0] != "ner_tags" and any(keys[key] != given for key in tags):
        raise at(
            number, f'it has both "{tags[0]}" and "{tags[1]}"; call the one to read "ner_tags"'
        )
    if len(tokens) != len(given):
        raise at(number, f"it has {len(tokens)} tokens but {len(given)} tags")
    if not all(isinstance(token, str) for token in tokens):
        raise at(number, "each token must be a string")
    return tokens, given


def _tag(value: object, options: Options, number: int) -> str:
    text = text_of(value)
    if tag := tag_of(text, options.ids):
        return tag
    raise at(number, why_not(text, options.ids))

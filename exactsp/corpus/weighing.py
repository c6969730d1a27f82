"""Whether the numbers beside the annotations are their weights. Only all files together tell."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from exactsp.kernel.base import InputError, quote
from exactsp.read.corpus.annotations import Source
from exactsp.read.corpus.metadata import WEIGHT_KEY, weight_of, weighted

COUNT_DIGITS = 8  # a longer integer is a hash or a time
Beside = list[tuple[str, str]]  # for one sentence, each annotation's structure and number


def weigh(sources: Sequence[Source], passed: str | None) -> bool:
    """Give the sources their weights, if they have any. `passed` names one without numbers."""
    if (key := _weights_key(sources)) is None:
        return False
    cure = f"to count each annotation once, give --ignore {key}"
    if passed:
        raise InputError(f"{passed}: it has no {quote(key)}, as {sources[0].name} has; {cure}")
    for source in sources:
        source.roles[key] = "weights"
        try:
            source.annotations = [weighted(annotation, key) for annotation in source.annotations]
        except InputError as error:
            raise InputError(f"{source.name}: {error}; {cure}") from None
    return True


def _weights_key(sources: Sequence[Source]) -> str | None:
    numbers: dict[str, dict[str, Beside]] = defaultdict(lambda: defaultdict(list))
    holders: dict[str, str] = {}
    for source in sources:
        for annotation in source.annotations:
            for key, value in (annotation.numbers or {}).items():
                sentence = annotation.key or annotation.sentence
                numbers[key][sentence].append((annotation.structure, value))
                holders.setdefault(key, source.name)
    varying = [key for key, found in numbers.items() if _could_weigh([*found.values()])]
    named = [key for key in numbers if WEIGHT_KEY.fullmatch(key)]
    if not varying:
        return named[0] if named else None
    named = [key for key in named if key in varying]
    plain = named or [key for key in varying if all(map(_sums_to_one, numbers[key].values()))]
    if len(plain) == 1:
        return plain[0]
    key = (plain or varying)[0]
    values = (value for beside in numbers[key].values() for _, value in beside)
    cure = f"if so, give --weights {key}"
    if any(value.startswith("-") for value in values):
        cure = "if they are logarithms, put the probabilities in their place"
    raise InputError(
        f"{holders[key]}: the numbers in {'column ' * key.isdecimal()}{quote(key)} differ between "
        f"the annotations of a sentence, and could be their weights; {cure}, and to count each "
        f"annotation once, give --ignore {','.join(varying)}"
    )


def _could_weigh(sentences: list[Beside]) -> bool:
    """Not if a sentence has one value, nor if integers only tell its annotations apart."""
    rows = [[value for _, value in beside] for beside in sentences]
    if all(len(set(row)) == 1 for row in rows):
        return False
    values = [value.removeprefix("-") for row in rows for value in row]
    if not all(map(str.isdecimal, values)):
        return True
    if max(map(len, values)) > COUNT_DIGITS:
        return False
    rising = all(int(a) < int(b) for row in rows for a, b in pairwise(row))
    # A tally lists each structure once, and a list of annotators lists each of them once.
    are_tallies = all(len({y for y, _ in beside}) == len(beside) for beside in sentences)
    are_names = 2 * sum(len(set(row)) == len(row) for row in rows) > len(rows)
    return not rising and (are_tallies or not are_names)


def _sums_to_one(beside: Beside) -> bool:
    try:
        return 99 <= sum(100 * weight_of(value) for _, value in beside) <= 101
    except InputError:
        return False

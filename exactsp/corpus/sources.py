"""What is wrong with a source, or looks wrong, when it is set beside the others."""

import re
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import replace
from itertools import chain, takewhile

from exactsp.kernel.base import InputError, quote
from exactsp.read.corpus.annotations import Options, Source, fault_of
from exactsp.read.corpus.roles import HEADS, TAGS, UNUSED, WORDS

FEW = 10  # so few annotations may all be slips, and so few mentions show no scheme
NAMED = 3  # further files in one warning
SHOWN = 10  # columns of one role
IOB1 = "most mentions start with I, as in IOB1; if so, give --scheme iob1"
STRAYS = "most mentions start with I, unlike the corpus's; see --repair"


class Pooled:
    """What is kept of a source once its annotations are pooled."""

    def __init__(self, source: Source, keys: Set[str], space: str) -> None:
        self.source, self.keys = replace(source, annotations=[]), keys
        self.annotations = len(source.annotations)
        each = (x.fault or fault_of(space, x.structure) or "" for x in source.annotations)
        faults = list(takewhile(bool, each))
        self.unusable = None  # why, if none of its annotations is well formed
        if faults and len(faults) == self.annotations:
            first = f"at line {source.annotations[0].line}, {faults[0]}"
            self.unusable = f"none of its annotations is well formed; {first}"
        # Those annotations are few, and wrong rather than absent.
        self.excusable = len(faults) < FEW and not any(" has no " in fault for fault in faults)


def check(pooled: Sequence[Pooled], options: Options) -> list[str]:
    """Refuse sources that cannot be audited together, and give the warnings for the rest."""
    sources = [own.source for own in pooled]
    is_iob1 = sum(x.strays for x in sources) > sum(x.opened for x in sources)
    some_usable = any(own.keys and not own.unusable for own in pooled)
    for own, source in zip(pooled, sources, strict=True):
        if own.unusable and not (some_usable and own.excusable):
            cure = f"; {IOB1}" if source.strays > source.opened else ""
            raise InputError(f"{source.name}: {own.unusable}{cure}")
        if is_iob1 and source.strays > source.opened:
            source.warnings["iob1"] = IOB1
        elif source.strays > max(source.opened, FEW) and not options.repair:
            source.warnings["strays"] = STRAYS
        if own.unusable:
            source.warnings["unusable"] = own.unusable
    if options.align == "position":
        _require_equal_lengths([source for source in sources if source.sentences])
    _warn_of_overlap(pooled, options)
    return _grouped(sources)


def _require_equal_lengths(sources: Sequence[Source]) -> None:
    for source in sources:
        if source.sentences != sources[0].sentences:
            raise InputError(
                f"{source.name} has {source.sentences:,} sentences, but {sources[0].name} has "
                f"{sources[0].sentences:,}; --align position needs the same sentences in each file"
            )


def _warn_of_overlap(pooled: Sequence[Pooled], options: Options) -> None:
    """A file that tokenises differently has its annotations pooled with nobody's."""
    holders = Counter(chain.from_iterable(own.keys for own in pooled))
    common = {key for key, count in holders.items() if count > 1}
    suspects = "ids" if options.align == "id" else "tokens or sentence breaks"
    for own in pooled if len(pooled) > 1 else ():
        shared, total = len(common & own.keys), len(own.keys)
        if 2 * shared < total and own.annotations < 2 * total:  # else it has its own rivals
            own.source.warnings["overlap"] = (
                f"only {shared:,} of its {total:,} sentences occur in another file; "
                f"are its {suspects} different?"
            )


def read_as(sources: Sequence[Source]) -> list[str]:
    """A line for each layout of the words and the annotations."""
    layouts: dict[object, list[Source]] = {}
    for source in filter(lambda source: source.roles, sources):
        read = tuple(pair for pair in source.roles.items() if pair[1] in (WORDS, TAGS, HEADS))
        layouts.setdefault(read, []).append(source)
    lines = []
    for first, *others in list(layouts.values())[:SHOWN]:
        keys: dict[str, dict[str, None]] = {WORDS: {}, TAGS: {}, HEADS: {}}
        for source in (first, *others):
            for key, role in source.roles.items():
                keys.setdefault(role, {})[key] = None
        unused = list(keys.pop(UNUSED, {}))
        parts = [f"{role} in {_listed(list(own))}" for role, own in keys.items() if own]
        parts += [f"{UNUSED}: {_listed(unused)}"] if unused else []
        which = f" of {first.name}{f' and {len(others):,} more' * bool(others)}"
        lines.append(f"Columns{which * (len(layouts) > 1)}: {'; '.join(parts)}")
    return lines


def _listed(keys: list[str]) -> str:
    shown = [key if re.fullmatch(r"[\w.#-]{1,30}", key) else quote(key) for key in keys[:SHOWN]]
    return ", ".join(shown) + f" and {len(keys) - SHOWN:,} more" * (len(keys) > SHOWN)


def _grouped(sources: Sequence[Source]) -> list[str]:
    """One warning of each kind, in the words of the first file that has it."""
    grouped = []
    for kind in dict.fromkeys(kind for source in sources for kind in source.warnings):
        first, *others = (source for source in sources if kind in source.warnings)
        message = f"{first.name}: {first.warnings[kind]}"
        if others:
            more = f" and {len(others) - NAMED:,} more files" if len(others) > NAMED else ""
            message += f" (likewise {', '.join(x.name for x in others[:NAMED])}{more})"
        grouped.append(message)
    return grouped

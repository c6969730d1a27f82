"""What is wrong with a source, or looks wrong, when it is set beside the others."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain

from exactsp.kernel.base import InputError, quote
from exactsp.read.corpus.annotations import HEADS, TAGS, UNUSED, WORDS, Options, Source
from exactsp.read.corpus.faults import fault_of

FEW = 10  # so few annotations may all be slips, and so few mentions show no scheme
NAMED = 3  # further files in one warning
SHOWN = 10  # columns of one role


@dataclass
class Summary:
    """What is kept of a source once its annotations are pooled."""

    source: Source
    keys: Set[str]
    annotations: int
    unusable: str | None  # why, if none of its annotations is well formed
    excusable: bool  # those annotations are few, and wrong rather than absent


def summarise(source: Source, keys: Set[str], options: Options) -> Summary:
    annotations, source.annotations = source.annotations, []
    faults = []
    for annotation in annotations:
        fault = annotation.fault or fault_of(options.space, annotation.structure)
        if fault is None:
            return Summary(source, keys, len(annotations), None, True)
        faults.append(fault)
    if not faults:
        return Summary(source, keys, len(annotations), None, True)
    absent = any(" has no " in fault for fault in faults)
    reason = f"none of its annotations is well formed; at line {annotations[0].line}, {faults[0]}"
    return Summary(source, keys, len(annotations), reason, len(faults) < FEW and not absent)


def check(summaries: Sequence[Summary], options: Options) -> list[str]:
    """Refuse sources that cannot be audited together, and give the warnings for the rest."""
    sources = [summary.source for summary in summaries]
    is_iob1 = sum(x.strays for x in sources) > sum(x.opened for x in sources)
    iob1 = "most mentions start with I, as in IOB1"
    some_usable = any(summary.keys and not summary.unusable for summary in summaries)
    for summary in summaries:
        source = summary.source
        if summary.unusable and not (some_usable and summary.excusable):
            cure = f"; {iob1}; if so, give --scheme iob1" if source.strays > source.opened else ""
            raise InputError(f"{source.name}: {summary.unusable}{cure}")
        if is_iob1 and source.strays > source.opened:
            source.warnings["iob1"] = f"{iob1}; if so, give --scheme iob1"
        elif source.strays > max(source.opened, FEW) and not options.repair:
            source.warnings["strays"] = (
                "most mentions start with I, unlike the corpus's; see --repair"
            )
        if summary.unusable:
            source.warnings["unusable"] = summary.unusable
    if options.align == "position":
        _require_equal_lengths([source for source in sources if source.sentences])
    _warn_of_overlap(summaries, options)
    return _grouped({source.name: source.warnings for source in sources})


def _require_equal_lengths(sources: Sequence[Source]) -> None:
    for source in sources:
        if source.sentences != sources[0].sentences:
            raise InputError(
                f"{source.name} has {source.sentences:,} sentences, but {sources[0].name} has "
                f"{sources[0].sentences:,}; --align position needs the same sentences in each file"
            )


def _warn_of_overlap(summaries: Sequence[Summary], options: Options) -> None:
    """A file that tokenises differently has its annotations pooled with nobody's."""
    holders = Counter(chain.from_iterable(summary.keys for summary in summaries))
    common = {key for key, count in holders.items() if count > 1}
    suspects = "ids" if options.align == "id" else "tokens or sentence breaks"
    for summary in summaries if len(summaries) > 1 else ():
        shared, total = len(common & summary.keys), len(summary.keys)
        if 2 * shared < total and summary.annotations < 2 * total:  # else it has its own rivals
            summary.source.warnings["overlap"] = (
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


def _grouped(warnings: Mapping[str, Mapping[str, str]]) -> list[str]:
    """One warning of each kind, in the words of the first file that has it."""
    names: dict[str, list[str]] = {}
    for name, own in warnings.items():
        for kind in own:
            names.setdefault(kind, []).append(name)
    grouped = []
    for kind, (first, *others) in names.items():
        message = f"{first}: {warnings[first][kind]}"
        if others:
            more = f" and {len(others) - NAMED:,} more files" if len(others) > NAMED else ""
            message += f" (likewise {', '.join(others[:NAMED])}{more})"
        grouped.append(message)
    return grouped

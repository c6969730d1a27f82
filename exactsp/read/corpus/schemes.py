"""Tagging schemes: IOB1, IOB2, BIOES, BMES and BILOU, brought to the space's own."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from exactsp.read.corpus.annotations import Annotation, Options, Source, fault_of
from exactsp.read.corpus.tags import MISSING

SCHEMES = ("iob2", "iob1", "bioes", "bmes", "bilou")


def _strays(tags: Sequence[str]) -> list[int]:
    """Where an I opens a mention."""
    pairs = enumerate(pairwise(["O", *tags]))
    return [i for i, (before, tag) in pairs if tag[0] == "I" and before not in (tag, "B" + tag[1:])]


def _close(tags: Sequence[str]) -> list[str]:
    """IOB2 to BIOES."""
    return [
        tag if tag == "O" or after[0] == "I" else {"B": "S", "I": "E"}.get(tag[0], tag[0]) + tag[1:]
        for tag, after in zip(tags, [*tags[1:], "O"], strict=True)
    ]


def _rename(tags: Sequence[str], prefixes: dict[str, str]) -> list[str]:
    return [prefixes.get(tag[0], tag[0]) + tag[1:] for tag in tags]


def _fault(space: str, tags: Sequence[str]) -> str | None:
    if MISSING in tags:
        return f"word {tags.index(MISSING) + 1} has no tag"
    return fault_of(space, " ".join(tags))


def detect(annotations: Sequence[Annotation]) -> str:
    """In BIOES and BILOU every B has its closing tag; a stray one does not change the scheme."""
    prefixes = Counter(tag[0] for a in annotations for tag in a.structure.split())
    closers = {"bioes": prefixes["E"] + prefixes["S"], "bilou": prefixes["L"] + prefixes["U"]}
    scheme = max(closers, key=closers.__getitem__)
    return scheme if closers[scheme] and 2 * closers[scheme] >= prefixes["B"] else "iob2"


def convert(source: Source, options: Options) -> None:
    """Respell the source's annotations in the space's scheme, and find their faults."""
    scheme = options.scheme or detect(source.annotations)
    closed = scheme in ("bioes", "bmes", "bilou")
    for index, annotation in enumerate(source.annotations):
        if annotation.fault:
            continue
        tags = annotation.structure.split(" ")
        if scheme == "bilou":
            tags = _rename(tags, {"L": "E", "U": "S"})
        places = _strays(tags)
        if options.scheme is None and not closed:
            source.strays += len(places)
            source.opened += sum(tag[0] == "B" for tag in tags)
        if scheme == "iob1" or options.repair:
            for i in places:
                tags[i] = "B" + tags[i][1:]
        # The file's own scheme judges an annotation: converting first could hide a fault.
        fault = _fault("bioes" if closed else "bio", tags)
        if fault is None and options.repair and scheme != "iob1":
            source.repaired += len(places)
        if fault is None and closed != (options.space == "bioes"):
            tags = _rename(tags, {"E": "I", "S": "B"}) if closed else _close(tags)
        source.annotations[index] = annotation._replace(structure=" ".join(tags), fault=fault)

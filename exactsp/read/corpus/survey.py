"""Give every column, key and kind of comment of a table its role, and read its annotations.

What could change the result is read where its meaning is plain, and otherwise the user is asked.
"""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from exactsp.kernel.base import InputError, quote, require
from exactsp.read.corpus import breaks, metadata, roles
from exactsp.read.corpus.annotations import (
    HEADS,
    SEPARATOR,
    TAGS,
    UNUSED,
    WORDS,
    Annotation,
    Options,
    Source,
)
from exactsp.read.corpus.faults import fault_of
from exactsp.read.corpus.table import Block, Table
from exactsp.read.corpus.tags import NO_HEAD, NOT_GIVEN, tag_of, whole

ANNOTATION_NAMES = (*roles.TAG_NAMES, "head")
EVIDENCE = 20  # fewer cells do not show that a column is no annotation
_RANGE = re.compile(r"([0-9]{1,4})(-([0-9]{1,4})?)?")
_DECIMAL = re.compile(r"-?[0-9]*[.,][0-9]|[0-9]+%")


def free_columns(table: Table, words: int, options: Options) -> list[int]:
    """Those that no flag and no name has given another role."""
    taken = {*options.ignored, options.weights, options.sentence_column, *roles.SENTENCE_NAMES}
    return [x for x in _not_in(table, taken) if x != words]


def _not_in(table: Table, keys: Container[str | None]) -> list[int]:
    return [x for x in range(table.width) if table.key(x) not in keys and str(x + 1) not in keys]


def is_constant(table: Table, position: int) -> bool:
    """Whether the column says one thing of each sentence, if only beside one of its words."""
    return all(len(set(block.column(position)) - {""}) <= 1 for block in table.blocks)


def annotations(
    table: Table, words: int, holding: Sequence[int], kind: str, options: Options, source: Source
) -> Iterator[tuple[Annotation, Block, int]]:
    """Each annotation, but for its structure, with the block and the column that hold that.

    `holding` are the columns that could be annotations of this `kind`.
    """
    if options.weights and options.weights.isdecimal():
        options = replace(options, weights=table.key(table.position(options.weights, "--weights")))
    found, holding = _group_rows(table, words, holding, options)
    named, some_may_lack = _named(table, words, holding, options)
    chosen = named or [x for x in holding if holding[1:] and _matters(table, x, kind)] or holding
    # Two columns may be gold and predicted, and more of tags may be layers.
    are_annotators = named or (kind == HEADS and len(chosen) > 2)
    found |= {words: WORDS} | dict.fromkeys(chosen, kind)
    source.roles |= {table.key(x): found.get(x, UNUSED) for x in range(table.width)}
    source.roles |= {options.weights: "weights"} if options.weights else {}
    _note_constants(table, found, holding, options)
    names = {x: table.key(x) for x in sorted({*holding, *chosen})}
    for block in table.blocks:
        source.sentences += 1
        keys = metadata.in_comments(block.comments)
        kinds = chain(block.keys, *block.own.values()) if table.has_records else keys
        source.roles |= {key: UNUSED for key in kinds if key not in source.roles}
        blank = Annotation(SEPARATOR.join(block.column(words)), "", block.rows[0].line)
        width = block.width
        places = {x: i for i, x in enumerate(x for x in names if x < width or not some_may_lack)}
        for x in chosen if are_annotators else _agreed(table, block, chosen, kind, options):
            if x in places and not (table.has_records and not any(block.column(x))):
                own = keys | block.keys | block.own.get(names[x], {})
                place = places[x], len(places)
                yield metadata.described(blank, own, source.sentences, options, place), block, x


def _group_rows(
    table: Table, words: int, holding: Sequence[int], options: Options
) -> tuple[dict[int, str], list[int]]:
    """The roles of the columns that group the rows, and those of `holding` that are left.

    Other numbers look like tag ids or heads. They are told from those by a column that is
    surely an annotation, as a flag, its name or its spelling shows.
    """
    named, is_open = _named(table, words, holding, options)
    sure = named if named and not is_open else [x for x in holding if _is_sure(table, x)]
    unsure = sorted({*holding} - {*sure})
    found = {}
    if not table.has_records:
        rising = [x for x in unsure if len(table.blocks) == 1 and roles.only_rises(table, x)]
        unsure = [x for x in unsure if not (sure and x in rising)]
        taken = {words, *sure, *unsure}
        others = [x for x in _not_in(table, options.ignored) if x not in taken]
        lookalikes = [x for x in holding if "O" not in table.values(x)]
        found = breaks.insert(table, words, others, lookalikes, options)
        if not sure and len(rising) == len(table.blocks) == 1 < len(unsure):
            raise breaks.in_doubt(table, rising[0], "list the annotations with --column")
    if sure and unsure:
        usual = _share_outside(table, sure[-1], options)
        unsure = [x for x in unsure if not _is_unlike(table, x, usual, options)]
    return found, sorted({*sure, *unsure} - set(found)) or list(holding)


def _is_sure(table: Table, position: int) -> bool:
    has_numbers = any(whole(cell).isdecimal() for cell in table.values(position))
    return table.key(position) in ANNOTATION_NAMES or not has_numbers


def _is_unlike(table: Table, position: int, outside: float, options: Options) -> bool:
    """Whether the numbers speak of whole sentences, or have far fewer O than the tags have."""
    if is_constant(table, position) and any(len(block.rows) > 2 for block in table.blocks):
        return table.values(position) != {"0"}  # an annotator may mark nothing
    is_long = sum(cell not in NOT_GIVEN for cell in table.column(position)) >= EVIDENCE
    return is_long and 2 * _share_outside(table, position, options) < outside


def _share_outside(table: Table, position: int, options: Options) -> float:
    tags = [tag_of(cell, options.ids) for cell in table.column(position) if cell not in NOT_GIVEN]
    return tags.count("O") / max(len(tags), 1)


def _note_constants(
    table: Table, found: dict[int, str], holding: Sequence[int], options: Options
) -> None:
    """A column that is the same for all the words is a key of their sentence."""
    taken = {*holding, *(x for x, role in found.items() if role in (WORDS, TAGS, HEADS))}
    free = [x for x in _not_in(table, options.ignored) if x not in taken]
    constant = [x for x in free if is_constant(table, x)]
    decimals = [x for x in constant if any(map(_DECIMAL.match, table.values(x)))]
    # Each column of annotations may have a probability.
    owners = dict(zip(decimals, holding, strict=True)) if len(decimals) == len(holding) > 1 else {}
    told = [x for x in constant if x in decimals or found.get(x) != breaks.SENTENCES]
    for block in table.blocks:
        values = {x: max(block.column(x)) for x in told}
        for x, owner in owners.items():
            block.own[table.key(owner)] = {table.key(decimals[0]): values.pop(x) or "0"}
        block.keys = {table.key(x): value for x, value in values.items()} | block.keys


def _named(
    table: Table, words: int, holding: Sequence[int], options: Options
) -> tuple[list[int], bool]:
    """The columns of `--column`, and whether it has an open range. `2-` stands for them all."""
    positions, is_open = [], False
    for item in options.columns.split(",") if options.columns else ():
        match = _RANGE.fullmatch(item.replace(" ", ""))
        if match is None or item in table.names:
            positions.append(table.position(item.strip().lower(), "--column"))
        elif not 1 <= int(match[1]) <= int(match[3] or match[1]):
            raise InputError(f"--column is {quote(item)}; write 3, 2,4 or 2-, counting from 1")
        elif match[2] == "-":
            start, is_open = int(match[1]) - 1, True
            positions += [x for x in holding if x >= start or start == 1] or [start]
        else:
            positions += range(int(match[1]) - 1, int(match[3] or match[1]))
    cause = f"--column must name annotations, but column {words + 1} is the token"
    require(words not in positions, f"{cause}; if it is not, give --token-column")
    return list(dict.fromkeys(positions)), is_open


def _matters(table: Table, position: int, kind: str) -> bool:
    """Not numbers that make no tree, nor tags with gaps, as Universal NER's older ones have."""
    columns = [block.column(position) for block in table.blocks]
    if kind == HEADS:
        return any(not fault_of("multi-root", " ".join(map(whole, x))) for x in columns)
    given = [{cell not in NOT_GIVEN for cell in cells} for cells in columns]
    return given.count({True, False}) <= given.count({True})


def _agreed(
    table: Table, block: Block, columns: list[int], kind: str, options: Options
) -> list[int]:
    """One of the columns, if all that annotate the sentence say the same."""
    if len(columns) == 1:
        return columns
    given = [x for x in columns if set(block.column(x)) - NO_HEAD]
    cells = map(block.column, given)
    if len({tuple(tag_of(y, options.ids) or whole(y) for y in own) for own in cells}) > 1:
        keys = [table.key(x) for x in columns]
        likeliest = next((key for key in keys if key in ANNOTATION_NAMES), keys[-1])
        raise InputError(
            f"columns {', '.join(keys[:5])}{' and more' * (len(keys) > 5)} hold {kind}; give "
            f"--annotators if each is an annotator's, or choose one, as in --column {likeliest}"
        )
    return given[:1] or columns[:1]

"""Give every column, key and kind of comment of a table its role, and read its annotations.

What could change the result is read where its meaning is plain, and otherwise the user is asked.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from exactsp.kernel.base import InputError, quote, require
from exactsp.read.corpus import breaks, metadata, roles
from exactsp.read.corpus.annotations import (
    HEADS,
    SEPARATOR,
    UNUSED,
    WORDS,
    Annotation,
    Options,
    Source,
)
from exactsp.read.corpus.table import Block, Table
from exactsp.read.corpus.tags import NOT_GIVEN

_RANGE = re.compile(r"([0-9]{1,4})(-([0-9]{1,4})?)?")


def free_columns(table: Table, words: int, options: Options) -> list[int]:
    """Those that no flag and no name has given another role."""
    taken = {*options.ignored, options.weights, options.sentence_column, *roles.SENTENCE_NAMES}
    return [x for x in range(table.width) if x != words and not taken & {table.key(x), str(x + 1)}]


def annotations(
    table: Table, words: int, holding: Sequence[int], kind: str, options: Options, source: Source
) -> Iterator[tuple[Annotation, Block, int]]:
    """Each annotation, but for its structure, with the block and the column that hold that.

    `holding` are the columns that could be annotations of this `kind`.
    """
    ignored = [x for x in range(table.width) if {table.key(x), str(x + 1)} & {*options.ignored}]
    named, some_may_lack = _named(table, words, holding, options)
    others = [x for x in range(table.width) if x not in (words, *holding, *named, *ignored)]
    found = {} if table.has_records else breaks.insert(table, words, others, options)
    _require_no_counter(table, holding, options)
    chosen = named or _unasked(table, holding, kind)
    constant = [x for x in others if breaks.is_constant(table, x)]
    found |= {words: WORDS} | dict.fromkeys(chosen, kind)
    source.roles |= {table.key(x): found.get(x, UNUSED) for x in range(table.width)}
    if options.weights and options.weights.isdecimal():
        options = replace(options, weights=table.key(table.position(options.weights, "--weights")))
    source.roles |= {options.weights: "weights"} if options.weights else {}
    decimals = [x for x in constant if all("." in cell for cell in table.values(x) - {""})]
    told = [x for x in constant if x in decimals or found.get(x) != breaks.SENTENCES]
    for block in table.blocks:
        source.sentences += 1
        first = block.rows[0]
        keys = metadata.in_comments(block.comments)
        kinds = [*keys, *block.keys] if table.has_records else keys
        source.roles |= {key: UNUSED for key in kinds if key not in source.roles}
        keys |= {table.key(x): first.cell(x) for x in told} | block.keys
        if len(decimals) == len(holding) > 1:  # a probability for each column of annotations
            listed = [keys.pop(table.key(x)) or "0" for x in decimals]
            keys[table.key(decimals[0])] = " ".join(listed)
        blank = Annotation(SEPARATOR.join(block.column(words)), "", first.line)
        width = block.width
        beside = sorted(x for x in {*holding, *chosen} if x < width or not some_may_lack)
        for x in (x for x in chosen if x in beside):
            place = beside.index(x), len(beside)
            yield metadata.described(blank, keys, source.sentences, options, place), block, x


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


def _require_no_counter(table: Table, holding: Sequence[int], options: Options) -> None:
    """Among tag ids or heads, the numbers of the sentences look like one more annotation."""
    is_listed = options.columns is not None and not options.columns.endswith("-")
    if len(table.blocks) > 1 or is_listed or table.has_records:
        return
    rising = [x for x in holding if roles.never_falls(table, x) and roles.repeats(table, x)]
    if len(rising) == 1 < len(holding) and len(table.values(rising[0])) > 1:
        raise breaks.in_doubt(table, rising[0], "if not, list the annotations with --column")


def _unasked(table: Table, holding: Sequence[int], kind: str) -> list[int]:
    """Without `--column`. Two columns may be gold and predicted, and more of tags may be layers."""
    if kind == HEADS and len(holding) > 2:
        return list(holding)
    whole = [x for x in holding if not _is_partial(table, x)] or list(holding)
    distinct = {tuple(row.cell(x) for row in table.rows): x for x in reversed(whole)}
    keys = [table.key(x) for x in whole]
    require(
        len(distinct) == 1,
        f"columns {', '.join(keys[:5])}{' and more' * (len(keys) > 5)} hold {kind}; give "
        f"--annotators if each is an annotator's, or choose one, as in --column {keys[-1]}",
    )
    return list(distinct.values())


def _is_partial(table: Table, position: int) -> bool:
    """Whether most sentences that it annotates have gaps, as in Universal NER's older tags."""
    given = [{cell not in NOT_GIVEN for cell in block.column(position)} for block in table.blocks]
    return given.count({True, False}) > given.count({True})

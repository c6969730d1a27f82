"""A word and its tags on each line; a blank line ends a sentence."""

import re
from typing import NamedTuple

from exactsp.kernel.base import InputError, quote, require
from exactsp.read.corpus import breaks, metadata, roles, tagged_table
from exactsp.read.corpus.annotations import SEPARATOR, Annotation, Options, Source, at
from exactsp.read.corpus.table import Block, Table, usual_width
from exactsp.read.corpus.tags import MISSING, is_given, tag_of, tagged, why_not


class Feature(NamedTuple):
    """The key that holds the tag in a column such as CoNLL-U's MISC."""

    key: str
    absent: str  # the tag of a word that lacks the key

    def read(self, cell: str) -> str:
        pairs = (feature.partition("=") for feature in cell.split("|"))
        return next((value for key, _, value in pairs if key == self.key), self.absent)


def read(text: str, options: Options, source: Source) -> None:
    table = tagged_table.read(text, options)
    if not table.blocks:
        return
    _require_whole_rows(table, options)
    words = roles.words_column(table, options)
    breaks.insert(table, words)
    positions = _positions(table, words, options, source)
    width = table.width
    features = {x: _feature(table, x) for x in {x for some in positions for x in some}}
    for block, chosen in zip(table.blocks, positions, strict=True):
        source.sentences += 1
        blank = Annotation(SEPARATOR.join(block.column(words)), "", block.rows[0].line)
        keys = metadata.in_comments(block.comments)
        blank = metadata.described(blank, keys, source.sentences, options)
        for position in chosen:
            cells = _cells(block, position, width)
            if feature := features[position]:
                cells = [feature.read(cell) for cell in cells]
            tags = [tag_of(cell, options.ids) or "" for cell in cells]
            if "" in tags:
                raise _not_a_tag(table, block, position, cells, options)
            source.annotations += tagged(blank, tags)
    metadata.warn_of_weights(source, metadata.weight_comments(text), options)


def _positions(table: Table, words: int, options: Options, source: Source) -> list[list[int]]:
    """The columns of tags in each sentence, which may have more annotators than the next."""
    if options.columns is None:
        return [[roles.tags_column(table, words, options, source)]] * len(table.blocks)
    named = roles.spans(options.columns)
    if skipped := roles.untagged(table, named, words, options):
        source.warnings["untagged"] = f"{roles.listed(sorted(skipped))} no tags to read"
    chosen = (roles.chosen(named, words, block.width) for block in table.blocks)
    return [[x for x in some if x not in skipped] for some in chosen]


def _require_whole_rows(table: Table, options: Options) -> None:
    """Between spaces, a cell too many or too few moves the others into the wrong columns."""
    if len({len(row.cells) for row in table.rows}) == 1 and table.width > 1:
        return
    usual = usual_width(table.blocks)
    for block in table.blocks:
        for row in block.rows:
            if row.spaced and metadata.COMMENT.match(row.text):
                raise at(row.line, "a comment stands inside a sentence; is a blank line missing?")
            if len(row.cells) == 1:
                cause = f"a tag is missing from {quote(row.cells[0])}"
                if re.search(".[,;].", row.text):
                    cause += "; set columns apart with tabs or spaces, or name the file .csv"
                raise at(row.line, cause)
        if options.columns == "2":
            continue  # nothing can come between the word and its tag unseen
        alone = len(block.rows) == 1
        width = usual if alone else usual_width([block])
        if any(len(row.cells) == usual for row in block.rows):
            width = usual
        for row in block.rows:
            if not row.spaced or len(row.cells) == width:
                continue
            if alone and all(tag_of(cell, options.ids) for cell in row.cells[1:]):
                continue
            cause = f"{quote(row.text)} has {len(row.cells)} columns, but other rows have {width}"
            cure = "if a word or a tag holds a space, set columns apart with tabs"
            raise at(row.line, f"{cause}; write ? for a missing tag, and {cure}")


def _feature(table: Table, position: int) -> Feature | None:
    values = table.values(position)
    keys = [] if any(map(is_given, values)) else roles.tag_features(values)
    if not keys:
        return None
    require(len(keys) == 1, f"the keys {', '.join(keys)} all hold tags; keep one of them")
    spells_outside = any(f"{keys[0]}=O" in value.split("|") for value in values)
    return Feature(keys[0], MISSING if spells_outside else "O")


def _cells(block: Block, position: int, width: int) -> list[str]:
    for row in block.rows if position != roles.LAST else ():
        if position >= (len(row.cells) if row.spaced else width):
            cause = f"column {position + 1} is missing from {quote(' '.join(row.cells))}"
            raise at(row.line, f"{cause}; write ? for a missing tag")
    return block.column(position)


def _not_a_tag(
    table: Table, block: Block, position: int, cells: list[str], options: Options
) -> InputError:
    i = next(i for i, cell in enumerate(cells) if tag_of(cell, options.ids) is None)
    row, cell = block.rows[i], cells[i]
    cause = why_not(cell, options.ids)
    own = position % len(row.cells)
    tags = [x for x in range(1, table.width) if roles.holds_tags(table.values(x), options)]
    if table.width == 10 and row.cells[0].isdecimal() and not tags and position == roles.LAST:
        cause = "this is CoNLL-U with no tags in MISC; for its trees, give --space single-root"
    elif tags and not any(map(is_given, table.values(own))) and not cell.isdecimal():
        cause = f"{quote(cell)} is not a tag such as B-PER or O; column {own + 1} has none"
        cause += f", but --column {tags[0] + 1} has"
    return at(row.line, cause)
